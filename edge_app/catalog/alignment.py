"""The learned matcher, after Juno: spans and attributes in one space, attention, and a vote.

The sentence encoder is too slow for a carton's deadline, so `labelgate train match` distils it
into one vector for each trigram. That is why a station needs only numpy for this.
"""

import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from edge_app.catalog.blocking import trigrams
from edge_app.errors import UserError, writing
from edge_app.settings.yaml_file import replacing

Floats = NDArray[np.floating]
BUCKETS = 2**15
LAYOUT_FEATURES = 3
SPANS_KEPT = 25
"""For each column, as in the paper."""
LEAST_ATTENTION = 0.02
"""A column with a smaller share is pruned."""


@dataclass(frozen=True)
class Alignment:
    vectors: Floats
    """One for each bucket of trigrams."""
    span_layer: Floats
    attribute_layer: Floats
    columns: NDArray[np.str_]
    span_attention: Floats
    """Columns by dimensions: what the spans that hold each column look like, and where they lie."""
    column_attention: Floats
    weights: Floats
    """Of the spans' vote, and of the letter-by-letter evidence."""
    top_1: Floats
    """On pairs that were held out: of this model, and of fuzzy matching alone."""

    @property
    def is_better(self) -> bool:
        return bool(self.top_1[0] > self.top_1[1])

    def scores(
        self,
        spans: Mapping[str, tuple[int, int]],
        texts: Mapping[str, Sequence[str]],
        evidence: Floats,
    ) -> NDArray[np.float64]:
        """One for each row. `evidence` is columns by rows, in the order of `texts`."""
        placed = _unit(self._encoded(list(spans)) @ self.span_layer)
        seen = np.hstack([placed, layout_of(spans)])
        total = np.zeros(evidence.shape[1])
        for place, (name, values) in enumerate(texts.items()):
            column = self.columns.tolist().index(name)
            if (share := self.column_attention[column]) < LEAST_ATTENTION:
                continue
            attention = -np.logaddexp(0, -seen @ self.span_attention[column])
            kept = np.argsort(-attention)[:SPANS_KEPT]
            attributes = _unit(self._encoded(values) @ self.attribute_layer)
            votes = self.weights[0] * (placed[kept] @ attributes.T) + attention[kept, None]
            total += share * (np.logaddexp.reduce(votes) + self.weights[1] * evidence[place])
        return total

    def _encoded(self, texts: Sequence[str]) -> Floats:
        buckets, starts = buckets_of(texts)
        parts = np.split(buckets, starts[1:])
        return np.array([self.vectors[part].sum(axis=0) for part in parts])

    def save(self, path: Path) -> None:
        with writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path) as file:
                np.savez(file, **vars(self))


def layout_of(spans: Mapping[str, tuple[int, int]]) -> NDArray[np.float32]:
    """Spans by features: a constant, how far down each starts, and its count of lines."""
    return np.array([(1, first / 10, count / 4) for first, count in spans.values()], np.float32)


def buckets_of(texts: Sequence[str]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Trigram buckets, and each text's first index. An empty cell has its own, as in the paper."""
    hashes, starts = trigrams([text or " " for text in texts])
    return (hashes % BUCKETS).astype(np.intp), starts


def _unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
    return scaled


def load_alignment(path: Path) -> Alignment:
    try:
        with np.load(path) as arrays:
            return Alignment(**{field.name: arrays[field.name] for field in fields(Alignment)})
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
        raise UserError(
            "{} cannot be loaded ({}): run `labelgate train match`", path, error
        ) from None
