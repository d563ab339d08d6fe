"""The training loop, with its losses: supervision, Vancl's consistency and distillation."""

import colorsys
import math
from collections.abc import Iterator, Sequence
from random import Random
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional

from edge_app.naming.tagger_inputs import Inputs, inputs_of, padded, windows
from edge_app.naming.text_branch import TaggerSpec, stitched
from edge_app.training.encoder import DEVICE, word_runs
from edge_app.training.progress import Track, silently
from edge_app.training.text.examples import Example
from edge_app.training.text.network import WIDTH, Network

_BATCH_TOKENS = 1600
_RATE, _PRETRAINED_RATE, _SECOND_STAGE_RATE = 3e-3, 5e-5, 0.1
_SECOND_STAGE_STEPS = 0.08
_SPECIFIC_SHARE = 0.08
_GRAM_DROPOUT = 0.08
_TEMPERATURE = 3
_TASK_WEIGHT, _SOFT_WEIGHT, _HIDDEN_WEIGHT = 0.5, 0.4, 0.1
_CONSISTENCY_WEIGHT = 1.0


class Answers(NamedTuple):
    """Of a network for one page: a row a token."""

    logits: NDArray[Any]
    hidden: NDArray[Any]


Guidance = dict[int, Answers]
"""What a student is to imitate, by the id of the example."""


class _Sample(NamedTuple):
    example: Example
    window: range


class Corpus:
    """Examples, with their inputs worked out once for every network that needs them."""

    def __init__(
        self, general: Sequence[Example], specific: Sequence[Example], spec: TaggerSpec
    ) -> None:
        self.general, self.specific, self.spec = general, specific, spec
        self._inputs: dict[tuple[int, range], tuple[Example, Inputs]] = {}

    def inputs(self, example: Example, window: range) -> Inputs:
        key = id(example), window
        if key not in self._inputs:
            inputs = inputs_of(example.page, window, self.spec.sees)
            if not self.spec.sees:
                inputs = inputs._replace(patches=np.zeros((len(window), 0), np.float32))
            # The example is kept too, so that its id is never another's.
            self._inputs[key] = example, inputs
        return self._inputs[key][1]

    def batch(self, samples: Sequence[_Sample]) -> tuple[list[Any], list[list[str]]]:
        # Few distinct lengths, because the CPU's kernels are compiled for each.
        size = 8 * math.ceil(max(len(sample.window) for sample in samples) / 8)
        arrays = zip(*(padded(self.inputs(*sample), size) for sample in samples), strict=True)
        texts = [[example.page.tokens[i].text for i in window] for example, window in samples]
        return [torch.from_numpy(np.stack(array)).to(DEVICE) for array in arrays], texts


def fit(
    network: Network,
    corpus: Corpus,
    steps: int,
    seed: int,
    guidance: Guidance | None = None,
    track: Track = silently,
) -> None:
    random, size = Random(seed), network.variant.window
    general = _endless(corpus.general or corpus.specific, size, random)
    specific = _endless(corpus.specific or corpus.general, size, random)
    if network.meanings is not None:
        pages = [each.page.tokens for each in (*corpus.general, *corpus.specific)]
        runs = (word_runs([t.text for t in page], [t.phrase for t in page]) for page in pages)
        network.meanings.encoder.learn([run for page in runs for run in page])
    adapter = torch.nn.Linear(WIDTH, WIDTH).to(DEVICE)
    named = [(name, p) for name, p in network.to(DEVICE).named_parameters() if p.requires_grad]
    own = [*(p for name, p in named if ".pretrained." not in name), *adapter.parameters()]
    groups = [(own, _RATE), ([p for name, p in named if ".pretrained." in name], _PRETRAINED_RATE)]
    optimizer = torch.optim.AdamW([{"params": p} for p, _ in groups], weight_decay=0.05, fused=True)
    has_stages = network.variant.has("two-stage")
    first = steps - math.ceil(_SECOND_STAGE_STEPS * steps) * has_stages
    network.train()
    for step in track(range(steps), "Distilling" if guidance else network.variant.name):
        if step < first:
            pace = _pace(step, first)
            is_specific = not has_stages and random.random() < _SPECIFIC_SHARE
        else:
            pace, is_specific = _SECOND_STAGE_RATE * _pace(step - first, steps - first), True
        for group, (_, rate) in zip(optimizer.param_groups, groups, strict=True):
            group["lr"] = rate * pace
        samples = next(specific if is_specific else general)
        with torch.autocast(DEVICE.type, torch.bfloat16):
            loss = _loss(network, corpus, samples, guidance, adapter)
        optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
    network.eval()


def _pace(step: int, steps: int) -> float:
    return min((step + 1) / (0.06 * steps), (steps - step) / (0.6 * steps), 1)


def _endless(examples: Sequence[Example], size: int, random: Random) -> Iterator[list[_Sample]]:
    samples = [_Sample(each, window) for each in examples for window in windows(each.page, size)]
    while True:
        samples.sort(key=lambda sample: len(sample.window) * random.uniform(0.85, 1.15))
        batches = list(_batches(samples))
        random.shuffle(batches)
        yield from batches


def _batches(samples: Sequence[_Sample]) -> Iterator[list[_Sample]]:
    """The samples come short ones first, so a batch has little padding."""
    batch: list[_Sample] = []
    for sample in samples:
        batch.append(sample)
        if len(batch) % 4 == 0 and len(batch) * len(sample.window) >= _BATCH_TOKENS * 0.85:
            yield batch
            batch = []
    if batch:
        yield batch


def _loss(
    network: Network,
    corpus: Corpus,
    samples: Sequence[_Sample],
    guidance: Guidance | None,
    adapter: Any,
) -> Any:
    (grams, neighbours, phrases, measures, patches), texts = corpus.batch(samples)
    present = phrases > 0
    columns = {name: column for column, name in enumerate(corpus.spec.classes)}
    tags = [columns.get(example.names[i], 0) for example, window in samples for i in window]
    labels = torch.tensor(tags, device=DEVICE)
    # A word with some of its pieces lost stands in for the words that were never seen.
    grams = grams * (torch.rand(grams.shape, device=DEVICE) > _GRAM_DROPOUT)
    inputs = grams, neighbours, phrases, measures, patches, texts

    def flow(paint: Any = None) -> tuple[Any, Any, Any]:
        hidden = network.hidden(*inputs, paint)[present]
        logits = network.samples(hidden).float()
        task = functional.cross_entropy(logits.flatten(0, 1), labels.repeat(len(logits)))
        return task, logits.mean(dim=0), hidden

    loss, logits, hidden = flow()
    if guidance is not None:
        taught = [[a[list(w)] for a in guidance[id(example)]] for example, w in samples]
        soft, states = (
            torch.from_numpy(np.concatenate(part)).to(logits) for part in zip(*taught, strict=True)
        )
        loss = distillation_loss(loss, logits, soft, adapter(hidden).float(), states)
    if network.variant.vancl:
        paint = torch.zeros((*present.shape, 3), device=DEVICE)
        paint[present] = _palette(len(columns))[labels]
        painted_loss, painted_logits, _ = flow(paint)
        gap = divergence(network.variant.vancl, logits, painted_logits)
        loss = loss + painted_loss + _CONSISTENCY_WEIGHT * gap
    return loss


def distillation_loss(task: Any, logits: Any, soft: Any, hidden: Any, states: Any) -> Any:
    softened = _kl(*((each / _TEMPERATURE).log_softmax(dim=-1) for each in (soft, logits)))
    return (
        _TASK_WEIGHT * task
        + _SOFT_WEIGHT * _TEMPERATURE**2 * softened
        + _HIDDEN_WEIGHT * functional.mse_loss(hidden, states)
    )


def divergence(kind: str, first_logits: Any, second_logits: Any) -> Any:
    first, second = first_logits.log_softmax(dim=-1), second_logits.log_softmax(dim=-1)
    if kind == "kl":
        return (_kl(first, second) + _kl(second, first)) / 2
    middle = torch.logaddexp(first, second) - math.log(2)
    return (_kl(first, middle) + _kl(second, middle)) / 2


def _kl(log_p: Any, log_q: Any) -> Any:
    return (log_p.exp() * (log_p - log_q)).sum(dim=-1).mean()


def _palette(classes: int) -> Any:
    """Black, which is not painted, for no field, and then hues round the wheel."""
    hues = [colorsys.hsv_to_rgb(index / (classes - 1), 1, 1) for index in range(classes - 1)]
    return torch.tensor([(0, 0, 0), *hues], dtype=torch.float32, device=DEVICE)


def answers_of(network: Network, corpus: Corpus, examples: Sequence[Example]) -> list[Answers]:
    size, classes = network.variant.window, len(corpus.spec.classes)
    samples = [_Sample(each, window) for each in examples for window in windows(each.page, size)]
    found: dict[int, dict[range, NDArray[Any]]] = {id(example): {} for example in examples}
    with torch.no_grad(), torch.autocast(DEVICE.type, torch.bfloat16):
        for batch in _batches(sorted(samples, key=lambda sample: len(sample.window))):
            (grams, neighbours, phrases, measures, patches), texts = corpus.batch(batch)
            hidden = network.hidden(grams, neighbours, phrases, measures, patches, texts)
            both = torch.cat([network.head(hidden), hidden], dim=2).half().cpu().numpy()
            for (example, window), rows in zip(batch, both, strict=True):
                found[id(example)][window] = rows
    wholes = (stitched(e.page, size, classes + WIDTH, found[id(e)].__getitem__) for e in examples)
    return [Answers(w[:, :classes].copy(), w[:, classes:].astype(np.float16)) for w in wholes]
