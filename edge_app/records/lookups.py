"""What a record is found by, and what names its carton."""

import re
from collections import defaultdict
from collections.abc import Collection
from typing import Any, NamedTuple

from sqlalchemy import Table

from edge_app.judge.contents import label_elements
from edge_app.label.inspection import Inspection
from edge_app.records import tables
from edge_app.records.rows import RecordDetail

BATCH_SOURCES = ("batch", "(10)", "(1T)")
MATCH_PREFIX = "match:"
"""Before the heading of a catalog's column. No field's name holds a colon."""
BOX_SOURCES = ("box_number", "(21)", "(00)", "(S)", "(3S)")
_NAMING = (
    *("00", "01", "10", "15", "17", "21"),
    *("LIC", "P", "1P", "9N", "1T", "Q", "D", "9D", "10D", "14D", "S", "3S"),
)
_COUNTER = re.compile("[0-9]{1,18}$")


def label_values(inspection: Inspection) -> dict[str, str | None]:
    """Each field's value, and the elements that identify or date a carton, as in (10)."""
    reading = inspection.reading
    elements = label_elements(reading.barcodes)
    return {
        **{name: field.value for name, field in reading.fields.items()},
        **{f"({ai})": elements[ai].value for ai in _NAMING if ai in elements},
    }


def all_values(inspection: Inspection) -> list[tuple[str, str | None]]:
    """The same of every label, each pair once."""
    labels = inspection.labels or (inspection,)
    return [*dict.fromkeys(pair for label in labels for pair in label_values(label).items())]


def lookups(inspection: Inspection, is_test: bool) -> dict[Table, list[dict[str, Any]]]:
    """The rows by which a record is found again."""
    serials = {(serial.scope, serial.value): serial for serial in inspection.serials}
    # Only their headings, for the export: a cell is not a value that the carton was seen to bear.
    cells = (heading for e in inspection.parts if e.match for heading in e.match.cells)
    values: defaultdict[str, list[str | None]] = defaultdict(list)
    for name, value in all_values(inspection):
        values[name].append(value)
    values.update({MATCH_PREFIX + heading: [None] for heading in cells})
    return {
        tables.field_values: [
            {"name": name, "rank": rank, "value": value}
            for name, own in values.items()
            for rank, value in enumerate(own)
        ],
        tables.reason_codes: [
            {"code": code.value} for code in {reason.code for reason in inspection.reasons}
        ],
        tables.serials: [
            serial.model_dump(include={"scope", "value", "sequence", "number"})
            for serial in serials.values()
            if not is_test
        ],
    }


class Names(NamedTuple):
    values: list[tuple[str, str]]
    """Those of `all_values` that were read."""
    batches: list[str]
    """In print and in the barcode, which differ on a bad label."""
    job_batch: str | None
    serials: list[str]

    @property
    def batch(self) -> str | None:
        """The carton's batch, or the job's if none was read."""
        return self.batches[0] if self.batches else self.job_batch


def names_of(detail: RecordDetail) -> Names:
    inspection = detail.record.inspection
    values = [(name, value) for name, value in all_values(inspection) if value]
    expected = detail.job.expected if detail.job else {}
    serials = [serial.value for serial in inspection.serials]
    return Names(
        values,
        _among(values, BATCH_SOURCES),
        next(iter(_among(expected.items(), BATCH_SOURCES)), None),
        list(dict.fromkeys(serials + _among(values, BOX_SOURCES))),
    )


def box_numbers(inspection: Inspection, names: Names) -> dict[str, set[int]]:
    """A carton's numbers by source: its serials, and box numbers that no serial rule counts."""
    read = [(name, number_in(name, value)) for name, value in names.values if name in BOX_SOURCES]
    numbers: dict[str, set[int]] = {}
    for source, number in read + [(each.source, each.number) for each in inspection.serials]:
        if number is not None:
            numbers.setdefault(source, set()).add(number)
    return numbers


def number_in(source: str, value: str) -> int | None:
    """The digits that it ends in, but for an SSCC's check digit."""
    counter = _COUNTER.search((value[:-1] if source == "(00)" else value).replace(" ", ""))
    return int(counter[0]) if counter else None


def _among(values: Collection[tuple[str, str]], names: tuple[str, ...]) -> list[str]:
    return list(dict.fromkeys(value for name in names for own, value in values if own == name))
