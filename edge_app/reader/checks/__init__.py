"""The checks on a registered label, one to a file.

A check is a function from what was seen to its findings. It never sees the job. To add one, write
its file and name it in one of these lists.
"""

from collections.abc import Callable, Iterable

from edge_app.label.reading import FieldReading, Flaw
from edge_app.label.reasons import Code
from edge_app.reader.checks import (
    blur,
    colour,
    fixed_print,
    gaps,
    outline,
    overprint,
    pale_print,
    print_damage,
    symbols,
    variable_print,
)
from edge_app.reader.compare.seen import SeenLabel
from edge_app.reader.values import SeenField

LABEL_CHECKS: tuple[Callable[[SeenLabel], Iterable[Flaw]], ...] = (
    blur.check,
    outline.check,
    symbols.check,
    fixed_print.check,
    overprint.check,
    variable_print.check,
    pale_print.check,
    colour.check,
)
FIELD_CHECKS: tuple[Callable[[SeenField], Iterable[Flaw]], ...] = (
    print_damage.check,
    gaps.check,
)


def check_label(label: SeenLabel) -> list[Flaw]:
    return [finding for check in LABEL_CHECKS for finding in check(label)]


def with_cause(
    label: SeenLabel, findings: list[Flaw], fields: Iterable[FieldReading]
) -> list[Flaw]:
    """Blur is named first when it is the likely cause of the other findings."""
    fails = findings or any(field.flaws for field in fields)
    if not fails or any(each.code is Code.BLURRED for each in findings):
        return findings
    return [*blur.check(label, share=0.6), *findings]


def check_field(field: SeenField) -> list[Flaw]:
    return [finding for check in FIELD_CHECKS for finding in check(field)]
