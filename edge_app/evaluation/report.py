"""The figures of a whole dataset."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import get_args

import numpy as np

from edge_app.evaluation.branches import Comparison, compare
from edge_app.evaluation.intervals import Interval, Score, exact_interval, ratio_of
from edge_app.evaluation.marking import Failure, Marked, Value
from edge_app.label.base import Frozen
from edge_app.label.formats import FieldType
from edge_app.label.reasons import Reason


class Share(Frozen):
    count: int
    of: int
    rate: float | None = None
    """None when there was nothing to count."""
    interval: Interval | None = None


class Marginal(Frozen):
    exact: int
    refused: int
    passed_wrong: int


class StageTime(Frozen):
    frames: int
    """How many went through the stage."""
    p50: float
    p99: float
    max: float


class Misread(Frozen):
    field: str
    true: str
    read: str | None


class FailedImage(Frozen):
    image: str
    failure: Failure
    defect: str | None
    misread: list[Misread]
    reasons: tuple[Reason, ...]


class Report(Frozen):
    images: int
    exact: Share
    fields: dict[str, Share]
    micro_f1: Score | None
    naming: Comparison | None
    """The branches and their fusers, with no recipe. None if they were not tried."""
    marginal: Marginal
    unscored_fields: list[str]
    identified: Share
    passed: Share
    passed_wrong: Share
    false_rejects: Share
    false_rejects_by_code: dict[str, int]
    escapes: Share
    escapes_by_defect: dict[str, Share]
    untaught_passed: Share
    timings_ms: dict[str, StageTime]
    failures: list[FailedImage]
    """The gravest first."""


def summarise(cartons: Sequence[Marked], known: Mapping[str, FieldType] | None = None) -> Report:
    """`known` is the fields that the tagger can name."""
    outcomes = [carton.naming for carton in cartons if carton.naming]
    sound = [carton for carton in cartons if carton.role == "sound"]
    defective = [carton for carton in cartons if carton.role == "defective"]
    scored = [[value for value in carton.values if not value.is_marginal] for carton in sound]
    names = dict.fromkeys(value.field for carton in sound for value in carton.values)
    return Report(
        images=len(cartons),
        exact=_exact(scored),
        fields={
            name: _share([v.is_exact for values in scored for v in values if v.field == name])
            for name in names
        },
        micro_f1=_micro_f1(scored),
        naming=compare(outcomes, known) if known and outcomes else None,
        marginal=_marginal(sound),
        unscored_fields=sorted({name for c in sound for name in c.truth.fields} - names.keys()),
        identified=_share([_is_identified(carton) for carton in sound]),
        passed=_share([carton.passed for carton in sound]),
        passed_wrong=_share([carton.failure == "passed_wrong" for carton in sound]),
        false_rejects=_share([carton.is_false_reject for carton in sound]),
        false_rejects_by_code=_false_rejects_by_code(sound),
        escapes=_share([carton.passed for carton in defective]),
        escapes_by_defect={
            defect: _share([carton.passed for carton in defective if carton.truth.defect == defect])
            for defect in sorted({carton.truth.defect or "" for carton in defective})
        },
        untaught_passed=_share([carton.passed for carton in cartons if carton.role == "untaught"]),
        timings_ms=_timings(cartons),
        failures=_failures(cartons),
    )


def _share(events: Sequence[bool]) -> Share:
    count, of = sum(events), len(events)
    if not of:
        return Share(count=0, of=0)
    return Share(count=count, of=of, rate=count / of, interval=exact_interval(count, of))


def _exact(scored: list[list[Value]]) -> Share:
    tallies = [(sum(value.is_exact for value in values), len(values)) for values in scored]
    if (score := ratio_of(tallies)) is None:
        return Share(count=0, of=0)
    count, of = map(sum, zip(*tallies, strict=True))
    return Share(count=count, of=of, rate=score.value, interval=score.interval)


def _micro_f1(scored: list[list[Value]]) -> Score | None:
    """Twice the exact values, over the true values plus those that were read."""
    tallies = [
        (2 * sum(v.is_exact for v in values), len(values) + sum(v.read is not None for v in values))
        for values in scored
    ]
    return ratio_of(tallies)


def _marginal(sound: list[Marked]) -> Marginal:
    values = [(v, carton.passed) for carton in sound for v in carton.values if v.is_marginal]
    exact = sum(value.is_exact for value, _ in values)
    wrong = sum(passed and value.is_wrong for value, passed in values)
    return Marginal(exact=exact, refused=len(values) - exact - wrong, passed_wrong=wrong)


def _is_identified(carton: Marked) -> bool:
    found = carton.inspection.reading.label_type
    return found is not None and carton.truth.label_type in (None, found)


def _false_rejects_by_code(sound: list[Marked]) -> dict[str, int]:
    codes: Counter[str] = Counter()
    for carton in sound:
        reasons = [r for r in carton.inspection.reasons if r.field not in carton.truth.marginal]
        codes.update(sorted({reason.code.value for reason in reasons}))
    return dict(codes.most_common())


def _timings(cartons: Sequence[Marked]) -> dict[str, StageTime]:
    stages: dict[str, list[float]] = {}
    for carton in cartons:
        for stage, taken_ms in carton.inspection.reading.timings_ms.items():
            stages.setdefault(stage, []).append(taken_ms)
    summary = {}
    for stage in sorted(stages, key=lambda stage: stage == "total"):
        p50, p99, most = np.percentile(stages[stage], [50, 99, 100]).round(1).tolist()
        summary[stage] = StageTime(frames=len(stages[stage]), p50=p50, p99=p99, max=most)
    return summary


def _failures(cartons: Sequence[Marked]) -> list[FailedImage]:
    return [
        FailedImage(
            image=carton.truth.image,
            failure=failure,
            defect=carton.truth.defect,
            misread=[
                Misread(field=value.field, true=value.true, read=value.read)
                for value in carton.values
                if not value.is_exact
            ],
            reasons=carton.inspection.reasons,
        )
        for failure in get_args(Failure)
        for carton in cartons
        if carton.failure == failure
    ]
