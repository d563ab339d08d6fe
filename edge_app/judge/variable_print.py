"""Variable print: none may be blotted, and a barcode's text or an optional line must agree."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, pairwise

from edge_app.label.barcodes import BarcodeReading
from edge_app.label.reading import VariablePrint
from edge_app.label.reasons import Code, Reason
from edge_app.label.recipe import Recipe, Zone
from edge_app.messages.message import Message
from edge_app.reader.ocr.lookalikes import loosely

_MOST_UNSURE = 0.2
"""Of a line's characters. With more that differ, it has not been compared."""
_LIKE_A_BRACKET = "1CDJK"
_CERTAIN = 1000.0


def variable_reasons(
    seen: Sequence[VariablePrint], recipe: Recipe, barcodes: Mapping[str, BarcodeReading]
) -> Iterator[Reason]:
    """A barcode that is not among the sound `barcodes` has its own reason."""
    for line in seen:
        zone = recipe.zones[line.zone]
        if line.is_blotted:
            message, place = "A blot covers variable print", line.corners
            yield Reason(code=Code.ADDED_PRINT, message=message, corners=place, taught_box=zone.box)
        if zone.reads == "anything" or (zone.reads != "text" and zone.barcode not in barcodes):
            continue
        wanted = zone.text if zone.reads == "text" else barcodes[zone.barcode or ""].text
        if code := disagreement(line, wanted, is_part=zone.reads == "part_of_barcode"):
            yield _reason(code, line, zone, wanted)


def disagreement(line: VariablePrint, wanted: str, is_part: bool = False) -> Code | None:
    """Letters and digits are compared. An unsure one may be any of its rivals."""
    kept = [(loosely(c)[:1], line.unsure.get(i)) for i, c in enumerate(line.text) if c.isalnum()]
    own, pieces = "".join(c for c, _ in kept), [_bare(each) for each in re.split("[()]", wanted)]
    other, brackets = "".join(pieces), set(accumulate(map(len, pieces[:-1])))
    if own and (own in other if is_part else own == other):
        return None
    # The least cost of taking the line so far for each start of the wanted text. A doubt costs 1.
    slight = 1 / max(_MOST_UNSURE * len(own), 1.5)
    costs = [0.0, *[0.0 if is_part else _CERTAIN] * len(other)]
    for (character, rivals), (_, following) in pairwise([*kept, ("", None)]):
        surplus = _CERTAIN if rivals is None else slight
        is_sure = rivals is None and following is None
        last, costs = costs, []
        for place in range(len(other) + 1):
            is_bracket = place in brackets and character in _LIKE_A_BRACKET
            ways = [last[place] + (0 if is_bracket else surplus)]
            if place:
                due = other[place - 1]
                swapped = _CERTAIN if rivals is None else slight if due in loosely(rivals) else 1
                # Two like characters may run together. Any other that is gone was not read.
                dropped = _CERTAIN if is_sure else slight if due == character else 1
                # A plain 1 and its closing bracket make a D.
                is_same = due == character or (is_bracket and due + character == "1D")
                ways += [last[place - 1] + swapped * (not is_same), costs[-1] + dropped]
            costs.append(min(ways))
    cost = (min(costs) if is_part else costs[-1]) if own else 1
    return None if cost < 1 else Code.UNREADABLE if cost < _CERTAIN else Code.MISMATCH


def _bare(text: str) -> str:
    return loosely("".join(filter(str.isalnum, text)))


def _reason(code: Code, line: VariablePrint, zone: Zone, wanted: str) -> Reason:
    if zone.reads == "text":
        code = Code.CHANGED_PRINT
        message: str = Message("An optional line reads {}, not {}", line.text, wanted)
    elif code is Code.UNREADABLE:
        message = "The barcode's text cannot be read"
    else:
        message = Message("The barcode's text reads {}; the barcode says {}", line.text, wanted)
    return Reason(
        code=code,
        message=message,
        read=line.text,
        expected=wanted,
        corners=line.corners,
        taught_box=zone.box,
    )
