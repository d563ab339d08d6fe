"""Variable print that is not free: a barcode's text line, and an optional line of one wording."""

from collections.abc import Iterator, Mapping, Sequence

from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from edge_app.label.barcodes import BarcodeReading
from edge_app.label.reading import VariablePrint
from edge_app.label.reasons import Code, Reason
from edge_app.label.recipe import Recipe, Zone
from edge_app.reader.ocr.lookalikes import loosely

_MOST_UNSURE = 0.2
"""Of a line's characters. With more that differ, it has not been compared."""


def variable_reasons(
    seen: Sequence[VariablePrint], recipe: Recipe, barcodes: Mapping[str, BarcodeReading]
) -> Iterator[Reason]:
    """A barcode that is not among the sound `barcodes` has its own reason."""
    for line in seen:
        zone = recipe.zones[line.zone]
        if zone.reads == "anything" or (zone.reads != "text" and zone.barcode not in barcodes):
            continue
        wanted = zone.text if zone.reads == "text" else barcodes[zone.barcode or ""].text
        if code := disagreement(line, wanted, is_part=zone.reads == "part_of_barcode"):
            yield _reason(code, line, zone, wanted)


def disagreement(line: VariablePrint, wanted: str, is_part: bool = False) -> Code | None:
    """Letters and digits are compared. An unsure one may be any of its rivals, or none."""
    kept = [(i, loosely(c)[:1]) for i, c in enumerate(line.text) if c.isalnum()]
    own, other = "".join(c for _, c in kept), loosely("".join(filter(str.isalnum, wanted)))
    if is_part and len(own) < len(other) and (match := fuzz.partial_ratio_alignment(own, other)):
        other = other[match.dest_start : match.dest_end]
    unsure = {n: loosely(line.unsure[i]) for n, (i, _) in enumerate(kept) if i in line.unsure}
    edits, doubts = Levenshtein.editops(own, other), 0
    for edit in edits:
        # The place of a character that was dropped is known only as far as its neighbours.
        if unsure.keys().isdisjoint({edit.src_pos, edit.src_pos - (edit.tag == "insert")}):
            return Code.MISMATCH
        doubts += edit.tag == "replace" and other[edit.dest_pos] not in unsure[edit.src_pos]
    return Code.UNREADABLE if doubts or len(edits) > _MOST_UNSURE * len(other) else None


def _reason(code: Code, line: VariablePrint, zone: Zone, wanted: str) -> Reason:
    if zone.reads == "text":
        code, message = Code.CHANGED_PRINT, f"An optional line reads {line.text}, not {wanted}"
    elif code is Code.UNREADABLE:
        message = "The barcode's text cannot be read"
    else:
        message = f"The barcode's text reads {line.text}; the barcode says {wanted}"
    return Reason(
        code=code,
        message=message,
        read=line.text,
        expected=wanted,
        corners=line.corners,
        taught_box=zone.box,
    )
