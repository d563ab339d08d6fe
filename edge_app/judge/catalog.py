"""Comparing a label with the plant's catalog."""

from collections.abc import Iterable, Iterator, Mapping

from edge_app.judge.contents import label_elements
from edge_app.judge.elements import Element
from edge_app.judge.values import spoken, title
from edge_app.label.inspection import Inspection
from edge_app.label.match import Catalog, CatalogRow, Difference, Lookup
from edge_app.label.prose import differing_words
from edge_app.label.reasons import Code, Reason
from edge_app.messages.message import Message, listed

GTIN = "(01)"
_LONGEST_SUMMARY = 80
_ROWS_NAMED = 3


def catalog_values(fields: Mapping[str, str], elements: Iterable[Element]) -> dict[str, str]:
    encoded = {f"({element.ai})": element.value for element in elements}
    # A pallet has no GTIN of its own, and is known by that of what it holds.
    contained = {GTIN: encoded["(02)"]} if "(02)" in encoded else {}
    return {**contained, **encoded, **fields}


def passed_values(inspections: Iterable[Inspection]) -> list[dict[str, str]]:
    readings = (each.reading for each in inspections if each.verdict == "pass")
    return [
        catalog_values(
            {name: field.value for name, field in reading.fields.items() if field.value},
            label_elements(reading.barcodes).values(),
        )
        for reading in readings
    ]


def with_lookup(inspection: Inspection, catalog: Catalog, lookup: Lookup) -> Inspection:
    """The reading is left as it is."""
    found = {"catalog": catalog.digest, "match": lookup.row, "nearest": lookup.nearest}
    is_in_doubt = inspection.kind in ("unreadable", "not_inspected")
    return inspection.model_copy(update=found).rejected(*_reasons(lookup, is_in_doubt))


def _reasons(lookup: Lookup, is_in_doubt: bool) -> Iterator[Reason]:
    for difference in lookup.differences:
        yield _mismatch(difference, lookup.row or lookup.nearest[0])
    # What could not be read explains why no row was found, and has rejected the carton already.
    if lookup.row or lookup.differences or is_in_doubt:
        return
    if not lookup.sought:
        message = "Nothing on this label is tied to a column of the catalog"
        yield Reason(code=Code.NOT_IN_CATALOG, message=message)
        return
    pairs = [Message("{} {}", spoken(_name(source)), value) for source, value in lookup.sought]
    sought = listed("{} and {}", pairs)
    rows = listed("{}; {}", [*map(summary, lookup.nearest[:_ROWS_NAMED])])
    source, value = lookup.sought[0]
    if lookup.is_ambiguous:
        code, message = (
            Code.AMBIGUOUS_MATCH,
            Message("More than one catalog row has {}: {}", sought, rows),
        )
    else:
        code, message = Code.NOT_IN_CATALOG, Message("No catalog row has {}", sought)
        message = Message("No catalog row has {}. Nearest: {}", sought, rows) if rows else message
        for row in lookup.nearest:
            if any(_lost_zeros(value, cell) for cell in row.cells.values()):
                message = _with_zeros_hint(message, row)
                break
    yield Reason(code=code, field=source, message=message, read=value)


def _mismatch(difference: Difference, row: CatalogRow) -> Reason:
    source, read, expected = difference.source, difference.read, difference.expected
    ours, theirs = differing_words(read, expected) if difference.is_text else (read, expected)
    about = (title(_name(source)), ours, row.number)
    message = Message("{} reads {}; catalog row {} has {}", *about, theirs)
    if not expected:
        message = Message("{} reads {}; catalog row {} has none, and another row has that", *about)
    return Reason(
        code=Code.CATALOG_MISMATCH,
        field=source,
        message=_with_zeros_hint(message, row) if _lost_zeros(read, expected) else message,
        read=read,
        expected=expected or None,
    )


def _lost_zeros(read: str, cell: str) -> bool:
    return read != cell and cell.isdigit() and read.lstrip("0") == cell


def _with_zeros_hint(fault: str, row: CatalogRow) -> Message:
    return Message("{}. A spreadsheet may have dropped leading zeros in row {}", fault, row.number)


def _name(source: str) -> str:
    return "GTIN" if source == GTIN else source


def summary(row: CatalogRow) -> str:
    cells = ", ".join(filter(None, row.cells.values()))
    cut = cells if len(cells) <= _LONGEST_SUMMARY else f"{cells[: _LONGEST_SUMMARY - 1]}…"
    return Message("row {} ({})", row.number, cut)
