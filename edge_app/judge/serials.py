"""Duplicate serials and gaps in a sequence."""

import re
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Protocol

from edge_app.judge.barcodes import Barcodes
from edge_app.judge.elements import find_element
from edge_app.judge.values import title
from edge_app.label.inspection import Inspection, SerialGap, SerialNumber
from edge_app.label.reasons import Code, Reason
from edge_app.label.recipe import Recipe
from edge_app.label.rules import Serial, element_named
from edge_app.messages.message import Message

# Eighteen digits fit a database's 64-bit integer.
_COUNTER = re.compile(r"[0-9]{1,18}$")
_NAMES = {"(00)": "The SSCC", "(21)": "The GS1 serial"}


class History(Protocol):
    """The production cartons recorded so far, with the serials that their inspections carry."""

    def passed_as(self, serial: SerialNumber) -> str | None:
        """How to name the passed carton with this scope and value, such as "record 17"."""
        ...

    def nearest_seen(self, serial: SerialNumber) -> int | None:
        """The greatest number of its sequence, up to its own, on any carton, passed or not."""
        ...


def admit(inspection: Inspection, history: History) -> Inspection:
    """Reject a repeat of a passed carton, and note skipped numbers.

    Only a pass uses a serial up, so a reject that comes again is rework. A reject's number still
    counts as seen: otherwise one bad label would make a gap, and with it the next reject.
    """
    reasons, gaps = [], []
    for serial in inspection.serials:
        own = next(label for label in inspection.parts if serial in label.serials)
        if first := next(filter(None, map(history.passed_as, (serial, *serial.formerly))), None):
            reason = _reason(Code.DUPLICATE_SERIAL, serial, "{} already passed, as {}", first)
            reasons.append(reason.of(own.view, own.place))
        elif gap := _gap_before(serial, history, inspection.serials):
            gaps.append(gap)
            if serial.gaps == "reject":
                due = str(gap.first)
                skipped = due if gap.first == gap.last else Message("{} to {}", due, gap.last)
                reason = _reason(Code.SERIAL_GAP, serial, "{} skips {}", skipped, due)
                reasons.append(reason.of(own.view, own.place))
    return inspection.rejected(*reasons).model_copy(update={"gaps": tuple(gaps)})


def _gap_before(
    serial: SerialNumber, history: History, beside: Sequence[SerialNumber]
) -> SerialGap | None:
    """Those `beside` it, in its tray, are not yet in the history."""
    if serial.number is None or serial.gaps == "ignore":
        return None
    nearest = [*map(history.nearest_seen, (serial, *serial.formerly))]
    others = (each.number for each in beside if each.sequence == serial.sequence)
    nearest += [number for number in others if number is not None and number < serial.number]
    seen = max((number for number in nearest if number is not None), default=None)
    if seen is None or serial.number - seen < 2:
        return None
    return SerialGap(
        source=serial.source, scope=serial.scope, first=seen + 1, last=serial.number - 1
    )


def _reason(
    code: Code, serial: SerialNumber, template: str, fault: str, expected: str | None = None
) -> Reason:
    name = _NAMES.get(serial.source, title(serial.source))
    message = Message(template, Message("{} {}", name, serial.value), fault)
    return Reason(
        code=code, field=serial.source, message=message, read=serial.value, expected=expected
    )


def read_serials(
    values: Mapping[str, str], barcodes: Barcodes, recipe: Recipe
) -> tuple[list[SerialNumber], list[Reason]]:
    """The serials among the undoubted `values`, and a reason for each that no barcode holds."""
    serials, absent = [], []
    for serial in recipe.serials:
        parts = {}
        for source in (serial.source, *serial.within):
            ai = element_named(source)
            if ai is None and source in values:
                parts[source] = values[source].replace(" ", "")
            elif ai and (element := find_element(barcodes.elements, ai)):
                parts[source] = element.value
            elif ai and not barcodes.reasons:
                absent.append(source)
        if parts.keys() == {serial.source, *serial.within}:
            serials.append(_under_all_names(serial, parts, recipe))
    reasons = [
        Reason(
            code=Code.BARCODE_INVALID,
            field=source,
            message=Message("No barcode holds {}, which is needed to rule out a duplicate", source),
        )
        for source in dict.fromkeys(absent)
    ]
    return list(dict.fromkeys(serials)), reasons


def _under_all_names(serial: Serial, parts: Mapping[str, str], recipe: Recipe) -> SerialNumber:
    former = {name: spec.former_names for name, spec in recipe.fields.items()}
    spelt = []
    for source, *within in product(*([name, *former.get(name, ())] for name in parts)):
        renamed = serial.model_copy(update={"source": source, "within": within})
        named = dict(zip((source, *within), parts.values(), strict=True))
        spelt.append(_serial_number(renamed, named, recipe.name))
    return spelt[0].model_copy(update={"formerly": tuple(spelt[1:])})


def _serial_number(serial: Serial, parts: Mapping[str, str], recipe_name: str) -> SerialNumber:
    # Scopes are stored, so this spelling is part of the database's format.
    limits = [f"{source}={parts[source]}" for source in sorted(serial.within)]
    scope = " ".join(
        [serial.source, *limits, *([f"on {recipe_name}"] if serial.per_recipe else [])]
    )
    value = parts[serial.source]
    counted = value[:-1] if serial.source == "(00)" else value  # An SSCC ends in a check digit.
    counter = _COUNTER.search(counted)
    return SerialNumber(
        source=serial.source,
        scope=scope,
        value=value,
        sequence=f"{scope} #{counted[: counter.start()] if counter else ''}",
        number=int(counter[0]) if counter else None,
        gaps=serial.gaps,
    )
