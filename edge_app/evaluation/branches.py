"""Each branch alone and each way of fusing them, scored on labels that have no recipe."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import fuzz

from edge_app.evaluation.baselines import Baselines
from edge_app.evaluation.intervals import Score, ratio_of
from edge_app.evaluation.matching import is_right, tally
from edge_app.label.base import Frozen
from edge_app.label.formats import FieldType
from edge_app.naming.fusion import NO_FIELD, Claim, DecisionMatrix, fuse
from edge_app.naming.naming import Findings
from edge_app.naming.page import Span
from edge_app.naming.untaught_values import meanings_of
from edge_app.reader.ocr.lookalikes import loosely

MATRIX = "+ decision matrix"
_LEAST_LIKENESS = 70
_SILENT_IMAGE = 0.7
"""How sure the image branch is that print which it does not name is no field."""
_CONFUSIONS_SHOWN = 8


@dataclass(frozen=True)
class Outcome:
    """Of one label."""

    true: Mapping[str, str]
    read: dict[str, dict[str, str | None]]
    """By method, then by field."""
    confusions: list[tuple[str, str]]


class Row(Frozen):
    micro_f1: Score | None
    numeric_exact: Score | None


class Confusion(Frozen):
    true: str
    named: str
    count: int


class Comparison(Frozen):
    labels: int
    fields: list[str]
    branches: dict[str, Row]
    fusers: dict[str, Row]
    confusions: list[Confusion]


_STEPS = ("image only", "text only", "+ correction", MATRIX)


def try_methods(
    findings: Findings | None,
    true: Mapping[str, str],
    matrix: DecisionMatrix,
    baselines: Baselines | None,
) -> Outcome:
    if findings is None:
        return Outcome(true, {}, [(name, NO_FIELD) for name in true])

    def values(spans: Sequence[Span], max_edits: int | None) -> dict[str, str | None]:
        return {span.name: findings.read(span, max_edits).value for span in spans}

    steps = (
        values(findings.image, None),
        values(findings.text, None),
        values(findings.text, matrix.max_edits),
        {name: field.value for name, field in findings.fields(matrix).items()},
    )
    read = dict(zip(_STEPS, steps, strict=True))
    if baselines and findings.claims:
        for suffix, fusers in (("", baselines.plain), (", temperature scaled", baselines.scaled)):
            for method, fused in fusers.fuse(*probabilities_of(findings)).items():
                read[method + suffix] = values(_likeliest(findings, fused), matrix.max_edits)
    return Outcome(true, read, _confusions(findings, true, matrix, read[MATRIX]))


def probabilities_of(findings: Findings) -> tuple[NDArray[Any], NDArray[Any]]:
    """The text branch's and the image branch's, with a row for each claim."""
    classes, claims = findings.spec.classes, findings.claims
    text = [findings.probabilities[list(claim.spans[0].tokens)].mean(axis=0) for claim in claims]
    image = np.zeros((len(claims), len(classes)))
    for row, claim in zip(image, claims, strict=True):
        score = claim.image.score if claim.image else _SILENT_IMAGE
        row[:] = (1 - score) / (len(classes) - 1)
        row[classes.index(claim.names[1])] = score
    return np.reshape(text, image.shape), image


def _likeliest(findings: Findings, fused: NDArray[Any]) -> list[Span]:
    classes, claims = findings.spec.classes, findings.claims
    best = {classes[fused[row].argmax()]: claims[row] for row in fused.max(axis=1).argsort()}
    return [findings.extent(claim, name) for name, claim in best.items() if name]


def true_classes(findings: Findings, true: Mapping[str, str]) -> dict[Claim, str]:
    """What each claim's print really is: a true value goes to the print most like it."""

    def likeness(claim: Claim, name: str) -> float:
        type = findings.spec.fields[name]
        texts = [findings.page.text(span.tokens) for span in claim.spans]
        if any(is_right(type, m, true[name]) for text in texts for m in meanings_of(type, text)):
            return 101 + (name in claim.names)
        # Another date, or another weight, is very like the true one and is still not it.
        is_another = type in ("date", "decimal") and all(meanings_of(type, t) for t in texts)
        likest = max(fuzz.ratio(loosely(text), loosely(true[name])) for text in texts)
        is_unread = type == "date" and name in claim.names
        return 0 if is_another else max(likest, _LEAST_LIKENESS * is_unread)

    names = [name for name in true if name in findings.spec.fields]
    pairs = [(likeness(claim, name), claim, name) for claim in findings.claims for name in names]
    classes: dict[Claim, str] = {}
    for score, claim, name in sorted(pairs, key=lambda pair: -pair[0]):
        if score >= _LEAST_LIKENESS and claim not in classes and name not in classes.values():
            classes[claim] = name
    return classes


def _confusions(
    findings: Findings,
    true: Mapping[str, str],
    matrix: DecisionMatrix,
    read: Mapping[str, str | None],
) -> list[tuple[str, str]]:
    classes, decisions = true_classes(findings, true), fuse(findings.claims, matrix)
    confusions = []
    for name, decision in decisions.items():
        if name not in true or not is_right(findings.spec.fields[name], read[name], true[name]):
            really = classes.get(decision.claim, NO_FIELD)
            trouble = "(unread)" if read[name] is None else "(misread)"
            confusions.append((really, trouble if really == name else name))
    explained = {really for really, _ in confusions} | decisions.keys()
    return confusions + [(name, NO_FIELD) for name in true if name not in explained]


def compare(outcomes: Sequence[Outcome], known: Mapping[str, FieldType]) -> Comparison:
    # A field that the dataset never gives may be on its labels all the same.
    types = {name: type for name, type in known.items() if any(name in o.true for o in outcomes)}
    numeric = {name: type for name, type in types.items() if type != "text"}

    def row(method: str) -> Row:
        pairs = [(outcome.read.get(method, {}), outcome.true) for outcome in outcomes]
        exact = [(tally(numeric, r, t)[0] // 2, len(numeric.keys() & t.keys())) for r, t in pairs]
        return Row(
            micro_f1=ratio_of([tally(types, *pair) for pair in pairs]),
            numeric_exact=ratio_of(exact),
        )

    methods = dict.fromkeys(method for outcome in outcomes for method in outcome.read)
    confusions = Counter(
        pair for outcome in outcomes for pair in outcome.confusions if types.keys() & set(pair)
    )
    return Comparison(
        labels=len(outcomes),
        fields=list(types),
        branches={method: row(method) for method in _STEPS},
        fusers={method: row(method) for method in methods if method not in _STEPS},
        confusions=[
            Confusion(true=true, named=named, count=count)
            for (true, named), count in confusions.most_common(_CONFUSIONS_SHOWN)
        ],
    )
