"""Ranking rows by their descriptive text: blocking, a short list, then a close comparison."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from edge_app.catalog.alignment import Alignment
from edge_app.catalog.blocking import TextColumn, band_keys, letters, trigrams
from edge_app.catalog.column import Rows

if TYPE_CHECKING:
    from edge_app.extract.page import Page

_BLOCK_ROWS = 400
_SHORT_LIST_ROWS = 30
_LONGEST_SPAN_LINES = 4
_MOST_LINES = 120
_LONGEST_COMPARED = 200
_SLACK = 4
# Unrelated texts agree in about half their letters, which must count for nothing.
_CHANCE = 0.5

Scores = NDArray[np.float64]


@dataclass(frozen=True)
class Candidates:
    """Rows that may be a label's, and what a ranker needs to choose between them."""

    rows: Rows
    spans: list[str]
    texts: dict[str, list[str]]
    """Each column's, a row each."""
    likeness: Scores
    """Columns by rows, from 0 to 1: how well the text is found on the label."""

    @property
    def evidence(self) -> Scores:
        """Columns by rows: letters found beyond chance, so that a longer find counts for more."""
        lengths = np.array([list(map(len, texts)) for texts in self.texts.values()])
        beyond_chance = np.maximum(0, self.likeness - _CHANCE) / (1 - _CHANCE)
        evidence: Scores = np.sqrt(lengths) * beyond_chance**2
        return evidence


def printed_lines(page: "Page") -> list[str]:
    rows = groupby(range(len(page.tokens)), key=lambda index: page.tokens[index].row)
    return [page.text(list(indices)) for _, indices in rows]


def spans_of(lines: Sequence[str]) -> list[str]:
    """Runs of lines, as a name or an address may wrap."""
    runs = (
        "".join(lines[first : first + count])
        for first in range(len(lines))
        for count in range(1, _LONGEST_SPAN_LINES + 1)
    )
    return list(dict.fromkeys(runs))


def find_candidates(columns: Mapping[str, TextColumn], printed: Sequence[str]) -> Candidates | None:
    lines = list(filter(None, map(letters, printed)))[:_MOST_LINES]
    if not (lines and columns):
        return None
    spans, page = spans_of(lines), "".join(lines)
    keys = band_keys(spans)
    meetings = np.sum([column.meetings(keys) for column in columns.values()], axis=0)
    rows = np.flatnonzero(meetings).astype(np.int32)
    if not len(rows):
        return None
    rows = _best(rows, meetings[rows], _BLOCK_ROWS)
    on_page = trigrams([page, *lines])[0]
    shares = [_share_found(column.texts_of(rows), on_page) for column in columns.values()]
    rows = _best(rows, np.sum(shares, axis=0), _SHORT_LIST_ROWS)
    texts = {name: column.texts_of(rows) for name, column in columns.items()}
    found = {text: _likeness(text, page) for text in set().union(*texts.values())}
    likeness = np.array([[found[text] for text in each] for each in texts.values()])
    return Candidates(rows, spans, texts, likeness)


def ranked(candidates: Candidates, alignment: Alignment | None) -> list[tuple[int, float]]:
    """Places among the candidates with their scores, the best first."""
    scores = candidates.evidence.sum(axis=0)
    if alignment is not None:
        scores = alignment.scores(candidates.spans, candidates.texts, candidates.evidence)
    return [(int(place), float(scores[place])) for place in np.argsort(-scores, kind="stable")]


def _best(rows: Rows, scores: NDArray[np.generic], count: int) -> Rows:
    return rows if len(rows) <= count else np.sort(rows[np.argpartition(scores, -count)[-count:]])


def _share_found(texts: Sequence[str], on_page: NDArray[np.uint32]) -> Scores:
    """Of each text's trigrams. It is far quicker than an edit distance."""
    hashes, starts = trigrams([text or " " for text in texts])
    lengths = np.diff(starts, append=len(hashes))
    shares: Scores = np.add.reduceat(np.isin(hashes, on_page).astype(float), starts) / lengths
    return shares


def _likeness(text: str, page: str) -> float:
    """One less the edits, for each letter, that turn the text into some stretch of the page."""
    text = text[:_LONGEST_COMPARED]
    found = fuzz.partial_ratio_alignment(text, page, score_cutoff=100 * _CHANCE)
    if not (text and found):
        return 0
    # That stretch is as long as the text, so a letter that OCR added or lost would count twice.
    starts = range(max(0, found.dest_start - _SLACK), found.dest_start + _SLACK + 1)
    ends = range(max(0, found.dest_end - _SLACK), found.dest_end + _SLACK + 1)
    start = min(starts, key=lambda start: Levenshtein.distance(text, page[start : found.dest_end]))
    return 1 - min(Levenshtein.distance(text, page[start:end]) for end in ends) / len(text)
