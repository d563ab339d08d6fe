"""Distilling the encoder, then learning the alignment and the attention."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from random import Random
from statistics import mean

import numpy as np
import torch
from torch.nn import functional

from edge_app.catalog.alignment import Alignment
from edge_app.catalog.blocking import letters
from edge_app.catalog.index import Index
from edge_app.catalog.search import Candidates
from edge_app.errors import UserError
from edge_app.training.match.network import DIMENSIONS, Network
from edge_app.training.match.pairs import Pair, is_found, split_by_row

Encode = Callable[[Sequence[str]], torch.Tensor]

_TEXTS_DISTILLED = 2000
_DISTILLING_STEPS = 150
_TEXTS_A_STEP = 256
_LIKENESS_OF_A_PRINTED_TEXT = 0.8


def train_matcher(
    index: Index, pairs: Sequence[Pair], encode: Encode, epochs: int, seed: int
) -> Alignment:
    """Some rows' pairs are held out, to see whether it does better than fuzzy matching."""
    training, held_out = split_by_row(pairs, seed)
    alignment = fit(index, training, encode, epochs, seed).exported()
    top_1 = [mean(is_found(pair, each) for pair in held_out) for each in (alignment, None)]
    return replace(alignment, top_1=np.array(top_1, float))


def fit(index: Index, pairs: Sequence[Pair], encode: Encode, epochs: int, seed: int) -> Network:
    torch.manual_seed(seed)
    random, network = Random(seed), Network(index.descriptive_columns)
    examples = [
        (pair.candidates, pair.candidates.rows.tolist().index(pair.row))
        for pair in pairs
        if pair.candidates and pair.row in pair.candidates.rows
    ]
    if not examples:
        raise UserError("No label's print resembles the text of its row, so nothing can be learned")
    _distil(network, _texts(index, pairs, random), encode)
    _align(network, examples, epochs, random)
    network.eval()
    return network


def _texts(index: Index, pairs: Sequence[Pair], random: Random) -> list[str]:
    """Half from the labels and half from the table."""
    rows = [row for pair in pairs if pair.candidates for row in pair.candidates.rows]
    cells = {index.table.columns[name][row] for name in index.descriptive_columns for row in rows}
    lines = {line for pair in pairs for line in pair.lines}
    sides = (sorted(filter(letters, side)) for side in (lines, cells))
    return [
        text
        for side in sides
        for text in random.sample(side, min(len(side), _TEXTS_DISTILLED // 2))
    ]


def _distil(network: Network, texts: Sequence[str], encode: Encode) -> None:
    taught = encode(texts)
    taught = taught - taught.mean(0)
    axes = torch.linalg.svd(taught, full_matrices=False).Vh[:DIMENSIONS]
    targets = functional.pad(taught @ axes.T, (0, DIMENSIONS - len(axes)))
    packed = list(map(letters, texts))
    optimiser = torch.optim.SparseAdam(list(network.vectors.parameters()), lr=0.003)
    for _ in range(_DISTILLING_STEPS):
        batch = torch.randperm(len(texts))[:_TEXTS_A_STEP]
        ours = network.encode([packed[place] for place in batch.tolist()])
        optimiser.zero_grad()
        (-functional.cosine_similarity(ours, targets[batch]).mean()).backward()
        optimiser.step()


def _align(
    network: Network, examples: list[tuple[Candidates, int]], epochs: int, random: Random
) -> None:
    layers = [network.span_layer, network.attribute_layer]
    optimisers = (
        torch.optim.SparseAdam(list(network.vectors.parameters()), lr=1e-3),
        torch.optim.Adam(layers, lr=1e-4),
        torch.optim.Adam([network.span_attention], lr=0.05),
        torch.optim.Adam([network.column_logits, network.log_weights], lr=0.005),
    )
    for _ in range(epochs):
        for found, true in random.sample(examples, len(examples)):
            network.zero_grad()
            _loss(network, found, true).backward()
            for optimiser in optimisers:
                optimiser.step()


def _loss(network: Network, found: Candidates, true: int) -> torch.Tensor:
    similarities, logits = network.place(found)
    scores = network.vote(similarities, logits, torch.from_numpy(found.evidence).float())
    # The paper's alignment loss: each attribute draws its nearest span closer. Here the other
    # candidates are pushed away by the softmax, and that span teaches the attention.
    nearest, spans = similarities[:, :, true].max(dim=1)
    is_printed = torch.from_numpy(found.likeness[:, true] >= _LIKENESS_OF_A_PRINTED_TEXT)
    attending = functional.cross_entropy(logits, spans, reduction="none")
    aligning = ((1 - nearest + attending) * is_printed).mean()
    return functional.cross_entropy(scores, torch.tensor(true)) + aligning
