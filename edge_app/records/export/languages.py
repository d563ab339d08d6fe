"""The tables of a recall and of the audit trail, for people who read another language.

In English they keep their codes and keys, which programs rely on.
"""

import re
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Row

from edge_app.messages.catalogs import Language, name_of, translate, word
from edge_app.messages.message import Message
from edge_app.records.belonging import Found
from edge_app.records.export.columns import TRACE_HEADINGS, Cell, audit_cells, trace_cells
from edge_app.records.rows import MACHINES, AuditEntry

_KINDS = {
    "verdict": "verdict",
    "reason": "reason",
    "reason_codes": "reason",
    "outcome": "outcome",
    "review": "decision",
}
_SUBJECT = re.compile("(after record|record|job|test|hold|candidate|user|recipe) (.+)")
"""A subject is a key that entries are looked up by: a kind and which one, or else a name."""


def headings_in(language: Language, headings: Sequence[str]) -> Sequence[str]:
    return headings if language == "en" else [name_of("column", h, language) for h in headings]


def cell_in(language: Language, heading: str, cell: Cell) -> Cell:
    """The names of the codes in it, if its column holds codes."""
    if language == "en" or heading not in _KINDS or not isinstance(cell, str):
        return cell
    return " | ".join(name_of(_KINDS[heading], code, language) for code in cell.split())


def trace_cells_in(language: Language, found: Found) -> list[Cell]:
    if language == "en":
        return trace_cells(found)
    record, review = found.detail.record, found.detail.review
    worded: dict[str, Cell] = {
        "is_test": word("Yes" if record.is_test else "No", language),
        "uncertain": word("Yes" if found.doubts else "No", language),
        "uncertain_why": " | ".join(name_of("doubt", each, language) for each in found.doubts),
        "reasons": " | ".join(translate(r.message, language) for r in record.inspection.reasons),
        "review_reason": word(review.why, language) if review else None,
    }
    cells = zip(TRACE_HEADINGS, trace_cells(found), strict=True)
    return [worded.get(heading, cell_in(language, heading, cell)) for heading, cell in cells]


def audit_cells_in(language: Language, entry: Row[Any]) -> list[Cell]:
    """The old and new values stay as they were stored."""
    if language == "en":
        return audit_cells(entry)
    key, time, _, _, _, old, new, _ = audit_cells(entry)
    who = entry.who
    for way_in in ("(command line)", "(token)"):
        who = who.replace(way_in, word(way_in, language))
    why, subject = word(entry.why, language), entry.subject
    if who in MACHINES:
        who = word(MACHINES[who], language)
        why = translate(AuditEntry(**entry._mapping).why, language)
    if not entry.action.startswith("catalog_"):
        parts = _SUBJECT.fullmatch(subject)
        subject = translate(Message(parts[1] + " {}", parts[2]) if parts else subject, language)
    return [key, time, who, name_of("action", entry.action, language), subject, old, new, why]
