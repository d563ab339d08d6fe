"""One verdict on all of a carton's labels: those due are there, no others are, and they agree."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import combinations, pairwise

from edge_app.judge.contents import label_elements
from edge_app.judge.values import NUMBERS, title
from edge_app.label.base import View
from edge_app.label.inspection import Inspection, Label
from edge_app.label.job import Job
from edge_app.label.reading import FieldReading, Reading
from edge_app.label.reasons import Code, Reason
from edge_app.label.recipe import Recipe
from edge_app.messages.message import Message

Value = Decimal | str
"""As it is compared: 13.6 is 13.60, and spaces do not count."""


def judge_carton(
    seen: Mapping[View, Sequence[Inspection]], job: Job, recipes: Mapping[str, Recipe]
) -> Inspection:
    """`seen` has each view's labels, each judged alone, or the reject that says why it has none."""
    labels = [label for view in job.due for label in _labels(view, seen.get(view, ()), job)]
    labels = [each.rejected(*_repeats(each, labels)) for each in labels]
    groups = [
        [each for each in labels if (each.view, each.label_type) == (view, name)]
        for view, names in job.due.items()
        for name in names
    ]
    reasons = [why.of(each.view, each.place) for each in labels for why in each.reasons]
    reasons += [reason for view in job.due for reason in _miscounts(view, labels, job)]
    # A doubted value may be a misread, and is not called wrong.
    sound = [g for g in groups if len(g) == job.count and not any(each.reasons for each in g)]
    reasons += [
        reason for pair in combinations(sound, 2) for reason in _differences(*pair, recipes)
    ]
    found = [each for each in labels if each.reading.corners or each.label_type]
    rows = [each.match for each in labels if each.match]
    return Inspection(
        reading=_merged(labels, recipes),
        reasons=tuple(reasons),
        serials=tuple({(s.scope, s.value): s for each in labels for s in each.serials}.values()),
        catalog=next(filter(None, (each.catalog for each in labels)), None),
        match=rows[0] if rows and rows.count(rows[0]) == len(rows) else None,
        views=tuple(job.views),
        labels=tuple(found),
    )


def _labels(view: View, seen: Sequence[Inspection], job: Job) -> list[Label]:
    """Those of a tray are in the order in which one reads."""
    if job.count == 1 or not all(each.reading.corners for each in seen):
        return [Label(**dict(each), view=view) for each in seen]
    rows, columns = (
        _ranks([[corner[axis] for corner in each.reading.corners or ()] for each in seen])
        for axis in (1, 0)
    )
    places = sorted(zip(rows, columns, range(len(seen)), strict=True))
    return [Label(**dict(seen[n]), view=view, place=(row, column)) for row, column, n in places]


def _ranks(spans: Sequence[Sequence[float]]) -> list[int]:
    """Each one's row, from 1, by its corners along an axis. Half a label further is the next."""
    middles = [sum(each) / len(each) for each in spans]
    step = min((max(each) - min(each) for each in spans), default=0) / 2
    starts = [after for before, after in pairwise(sorted(middles)) if after - before > step]
    return [1 + sum(start <= middle for start in starts) for middle in middles]


def _miscounts(view: View, labels: Sequence[Label], job: Job) -> Iterator[Reason]:
    own = [each for each in labels if each.view == view]
    # With one reject and nothing else, the view has said what is wrong with it.
    if len(own) == 1 and own[0].reasons and own[0].label_type not in job.due[view]:
        return
    counts = Counter(each.label_type for each in own)
    for name in job.due[view]:
        if counts[name] != job.count:
            message = Message("Labels of {} in view: {}, and not {}", name, counts[name], job.count)
            yield Reason(
                code=Code.NO_LABEL if counts[name] < job.count else Code.TWO_LABELS,
                message=message,
                read=str(counts[name]),
                expected=str(job.count),
            ).of(view)


def _repeats(label: Label, labels: Sequence[Label]) -> Iterator[Reason]:
    """Each pack of a tray has a serial of its own."""
    for other in labels:
        is_alike = (other.view, other.label_type) == (label.view, label.label_type)
        if other is label or not (is_alike and other.place):
            continue
        for serial in (each for each in label.serials if each in other.serials):
            yield Reason(
                code=Code.DUPLICATE_SERIAL,
                field=serial.source,
                message=Message(
                    "The serial {} is also in row {}, column {}", serial.value, *other.place
                ),
                read=serial.value,
            )


def _differences(
    first: Sequence[Label], second: Sequence[Label], recipes: Mapping[str, Recipe]
) -> Iterator[Reason]:
    """A tray's packs cannot be paired between views, so each view must show the same values."""
    # Labels of two kinds may rightly name two trade items.
    are_alike = first[0].label_type == second[0].label_type
    ours, theirs = (
        [(_encoded(each) if are_alike else {}) | _values(each, recipes) for each in group]
        for group in (first, second)
    )
    for name in (name for name in ours[0] if name in theirs[0]):
        own, other = (Counter(each.get(name) for each in group) for group in (ours, theirs))
        if own != other:
            read, expected = (str(next(iter(a - b))) for a, b in ((own, other), (other, own)))
            here, there = (
                _named(group[0], first[0].view == second[0].view) for group in (first, second)
            )
            message = Message(
                "{} is {} on {}, and {} on {}", title(name), read, here, expected, there
            )
            yield Reason(
                code=Code.LABELS_DISAGREE,
                field=name,
                message=message,
                read=read,
                expected=expected,
                view=first[0].view,
            )


def _named(label: Label, shares_its_view: bool) -> str | None:
    return label.label_type if shares_its_view else label.view


def _encoded(label: Inspection) -> dict[str, Value]:
    return {f"({e.ai})": e.value for e in label_elements(label.barcodes).values()}


def _values(label: Inspection, recipes: Mapping[str, Recipe]) -> dict[str, Value]:
    """Of its fields that were read, and of its serials."""
    recipe = recipes.get(label.label_type or "")
    values: dict[str, Value] = {serial.source: serial.value for serial in label.serials}
    for name, spec in recipe.fields.items() if recipe else ():
        if value := label.fields.get(name, FieldReading()).value:
            values[name] = Decimal(value) if spec.format.type in NUMBERS else value.replace(" ", "")
    return values


def _merged(labels: Sequence[Label], recipes: Mapping[str, Recipe]) -> Reading:
    values = [_values(each, recipes) for each in labels]
    fields: dict[str, FieldReading] = {}
    for name, field in (item for each in labels for item in each.fields.items()):
        own = {value.get(name) for value, e in zip(values, labels, strict=True) if name in e.fields}
        if len(own) == 1 and None not in own:
            fields.setdefault(name, field)
    # The views are read side by side, and the labels of one view in turn.
    by_view: defaultdict[View, dict[str, float]] = defaultdict(dict)
    for label in labels:
        for step, ms in label.reading.timings_ms.items():
            by_view[label.view][step] = round(by_view[label.view].get(step, 0) + ms, 1)
    return Reading(
        label_type=next(filter(None, (each.label_type for each in labels)), None),
        fields=fields,
        barcodes=tuple(code for each in labels for code in each.barcodes),
        depth=labels[0].reading.depth if labels else "fast",
        timings_ms=max(by_view.values(), key=lambda each: each.get("total", 0), default={}),
    )
