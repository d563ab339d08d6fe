"""The exported tables: their headings, and each row's cells."""

import json
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from sqlalchemy import Row

from edge_app.label.barcodes import BarcodeReading
from edge_app.messages.catalogs import NAMES
from edge_app.records.belonging import Found
from edge_app.records.lookups import MATCH_PREFIX
from edge_app.records.question import is_bypassed
from edge_app.records.rows import RecordDetail

Cell = str | int | None


def _quality(barcode: BarcodeReading) -> str:
    quality = barcode.quality
    return (quality.caveat or str(quality.overall)) if quality else ""


def _shown(values: list[str], found: Found) -> str | None:
    """The first, or all of a tray's."""
    return " | ".join(values if found.detail.record.inspection.is_tray else values[:1]) or None


_COLUMNS: dict[str, Callable[[RecordDetail], Cell]] = {
    "record_id": lambda row: row.record.id,
    "station_name": lambda row: row.station,
    "run_id": lambda row: row.run_id,
    "carton_id": lambda row: row.record.carton_id,
    "inspected_at": lambda row: row.record.time.isoformat(timespec="milliseconds"),
    "verdict": lambda row: row.record.inspection.verdict,
    "reason_codes": lambda row: " ".join(
        dict.fromkeys(each.code.value for each in row.record.inspection.reasons)
    ),
    "reasons": lambda row: " | ".join(each.message for each in row.record.inspection.reasons),
    "is_test": lambda row: str(row.record.is_test).lower(),
    "job_id": lambda row: row.record.job_id,
    "job_order": lambda row: row.order,
    "label_type": lambda row: row.record.inspection.reading.label_type,
    "recipe_version": lambda row: row.record.inspection.recipe_version,
    "recipe_hash": lambda row: row.record.recipe_hash,
    "software_version": lambda row: row.software_version,
    "models": lambda row: " ".join(
        f"{name}:{digest[:12]}" for name, digest in row.record.model_hashes.items()
    ),
    "barcodes": lambda row: " | ".join(
        each.text for each in row.record.inspection.reading.barcodes
    ),
    "barcode_quality": lambda row: " | ".join(
        map(_quality, row.record.inspection.reading.barcodes)
    ),
    "text_as_read": lambda row: " | ".join(
        f"{name}: {field.raw}"
        for name, field in row.record.inspection.reading.fields.items()
        if field.raw and field.raw != field.value
    ),
    "catalog_sha256": lambda row: row.record.inspection.catalog,
    "catalog_row": lambda row: match.number if (match := row.record.inspection.match) else None,
    "outcome": lambda row: row.outcome,
    "review": lambda row: row.review.decision if row.review else None,
    "reviewed_by": lambda row: row.review.who if row.review else None,
    "review_reason": lambda row: row.review.why if row.review else None,
    "source_file": lambda row: row.record.source,
    "image_file": lambda row: row.image,
    "image_sha256": lambda row: row.image_sha256,
    "record_hash": lambda row: row.hash,
}
_BEFORE_FIELDS = list(_COLUMNS).index("verdict") + 1

_TRACED: dict[str, Callable[[Found], Cell]] = {
    "station": lambda found: found.detail.station,
    "inspected_at": lambda found: found.detail.record.time.isoformat(timespec="seconds"),
    "verdict": lambda found: (
        "bypassed" if is_bypassed(found.detail) else found.detail.record.inspection.verdict
    ),
    "batch": lambda found: _shown(found.names.batches, found),
    "serial": lambda found: _shown(found.names.serials, found),
    "uncertain": lambda found: " ".join(found.doubts),
    "uncertain_why": lambda found: " | ".join(NAMES["doubt"][doubt] for doubt in found.doubts),
    "values": lambda found: " | ".join(f"{n}: {value}" for n, value in found.names.values),
}
TRACE_HEADINGS = (
    *("station", "record_id", "inspected_at", "batch", "serial", "verdict", "reason_codes"),
    *("outcome", "review", "is_test", "image_file", "record_hash", "uncertain", "uncertain_why"),
    *("job_order", "label_type", "values", "reasons", "reviewed_by", "review_reason"),
)
UPDATE_HEADINGS = ["record_id", "record_hash", "time", "event", "value", "who", "why", "sha256"]
AUDIT_HEADINGS = ["entry_id", "time", "who", "action", "subject", "old", "new", "why"]


def carton_headings(fields: Iterable[str]) -> list[str]:
    # No field's name holds a colon, so the longer heading cannot collide in its turn.
    names = [f"field:{name}" if name.casefold() in _COLUMNS else name for name in fields]
    headings = list(_COLUMNS)
    headings[_BEFORE_FIELDS:_BEFORE_FIELDS] = names
    return headings


def field_columns(count: int) -> range:
    return range(_BEFORE_FIELDS, _BEFORE_FIELDS + count)


def carton_cells(detail: RecordDetail, fields: Iterable[str]) -> list[Cell]:
    """`fields` may name the matched row's columns too."""
    inspection = detail.record.inspection
    values = {name: field.value for name, field in inspection.reading.fields.items()}
    if inspection.match:
        values |= {MATCH_PREFIX + name: cell for name, cell in inspection.match.cells.items()}
    cells = [cell(detail) for cell in _COLUMNS.values()]
    cells[_BEFORE_FIELDS:_BEFORE_FIELDS] = [values.get(name) for name in fields]
    return cells


def label_headings(fields: Iterable[str]) -> list[str]:
    places = [f"label:{name}" for name in ("view", "row", "column")]
    return [*carton_headings(fields), *places]


def label_rows(detail: RecordDetail, fields: Iterable[str]) -> Iterator[list[Cell]]:
    """A carton's cells for each of its labels. Its verdict is that of the whole carton."""
    for label in detail.record.inspection.labels:
        cells = carton_cells(detail.of_label(label), fields)
        cells[_BEFORE_FIELDS - 1] = detail.record.inspection.verdict
        yield [*cells, label.view, *(label.place or (None, None))]


def trace_cells(found: Found) -> list[Cell]:
    return [
        _TRACED[name](found) if name in _TRACED else _COLUMNS[name](found.detail)
        for name in TRACE_HEADINGS
    ]


def update_cells(source: str, event: Row[Any], detail: RecordDetail) -> list[Cell]:
    """`event` is a row of outcomes, images or reviews, and `source` names which."""
    values = event._asdict()
    return [
        detail.record.id,
        detail.hash,
        event.time.isoformat(timespec="milliseconds"),
        source.removesuffix("s"),
        values.get("outcome") or values.get("decision") or values.get("path"),
        *(values.get(name) for name in ("who", "why", "sha256")),
    ]


def audit_cells(entry: Row[Any]) -> list[Cell]:
    old, new = (
        None if value is None else json.dumps(value, ensure_ascii=False)
        for value in (entry.old, entry.new)
    )
    time = entry.time.isoformat(timespec="milliseconds")
    return [entry.id, time, entry.who, entry.action, entry.subject, old, new, entry.why]


_UNPRINTABLE = re.compile("[\x00-\x1f\x7f\ufffe\uffff]")
_NEGATIVE = re.compile(r"-[0-9]+(\.[0-9]+)?")
_FORMULA_SIGNS = tuple("=+-@")


def visible(text: str) -> str:
    """Escape control characters. XML cannot hold them, and they split a CSV's rows."""
    if text.isprintable():
        return text
    return _UNPRINTABLE.sub(lambda match: f"\\x{ord(match[0]):02x}", text)


def csv_cell(value: Cell) -> Cell:
    """What no spreadsheet takes for a formula."""
    if not isinstance(value, str):
        return value
    # In much of Europe, Excel splits a line at its semicolons.
    return ";".join(map(_inert, visible(value).split(";")))


def _inert(text: str) -> str:
    is_formula = (
        unicodedata.normalize("NFKC", text).replace('"', "").lstrip().startswith(_FORMULA_SIGNS)
    )
    return f"'{text}" if is_formula and not _NEGATIVE.fullmatch(text) else text
