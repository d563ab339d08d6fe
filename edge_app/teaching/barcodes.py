"""What a recipe keeps of the barcodes on its teaching photo."""

from collections.abc import Iterator, Mapping, Sequence
from typing import get_args

from edge_app.errors import Refusal, UserError
from edge_app.judge.barcode_quality import print_grade
from edge_app.judge.barcodes import label_faults, symbol_fault
from edge_app.judge.contents import holds_gs1, label_elements
from edge_app.judge.proposals import unlinked_in
from edge_app.label.barcodes import BarcodeReading, BarcodeSpec, Charset, syntax_of
from edge_app.label.base import Box
from edge_app.label.recipe import FieldSpec
from edge_app.messages.message import Message
from edge_app.reader.barcodes.decode import place_of
from edge_app.reader.barcodes.lookalikes import symbol_like
from edge_app.reader.geometry import bounds, project
from edge_app.reader.survey import Survey


def teach_barcodes(
    survey: Survey, ignored: Sequence[Box] = (), values: Sequence[str] = ()
) -> tuple[dict[str, BarcodeReading], dict[str, BarcodeSpec]]:
    """Each symbol as it was read and as it is taught, by its name in the recipe. `ignored` holds
    the places on the flat label where nothing is to be checked, and `values` are the typed ones."""
    placed = [(barcode, place_of(barcode, survey.to_photo)) for barcode in survey.barcodes]
    settled = [*ignored, *(box for _, box in placed)]
    # A dotted Chinese character is on a grid, as a matrix is.
    words = [
        cell.grown(2, cell.height / 4)
        for line in survey.lines
        for cell, character in zip(line.cells, line.characters, strict=True)
        if character.glyph.confidence > 0.9
    ]
    for box in symbol_like(survey.flat):
        if any(all(map(cell.contains, box.grown(-3, -3).corners)) for cell in words):
            continue
        if not any(other.contains(box.centre) or box.contains(other.centre) for other in settled):
            on_photo = bounds(project(survey.to_photo, box.corners))
            place = ",".join(f"{x:.0f}" for x in on_photo)
            raise UserError(
                "What looks like a barcode at {} cannot be read. Teach from a sharp photo of a "
                "good label, or leave it unchecked with --ignore {}",
                place,
                place,
            ).at(on_photo.corners)
    kept = [pair for pair in placed if not any(zone.contains(pair[1].centre) for zone in ignored)]
    named = {f"barcode_{n}" if n > 1 else "barcode": pair for n, pair in enumerate(kept, 1)}
    printed = "".join([*values, *(line.packed for line in survey.lines)])
    specs = {name: _spec(barcode, box, printed) for name, (barcode, box) in named.items()}
    barcodes = {name: barcode.as_taught(specs[name]) for name, (barcode, _) in named.items()}
    # What a recipe was taught with is never a fault again, so it must be none now.
    untaught = [spec.model_copy(update={"elements": ()}) for spec in specs.values()]
    faults = [*filter(None, map(symbol_fault, barcodes.values(), untaught))]
    for fault in faults or label_faults([*barcodes.values()], untaught):
        reason = Message("The barcode is not valid: {}", fault)
        raise Refusal("The recipe would reject its own photo: {}", reason)
    return barcodes, specs


def barcode_notes(
    seen: Sequence[BarcodeReading], fields: Mapping[str, FieldSpec], values: Mapping[str, str]
) -> Iterator[str]:
    """What is left unchecked of the taught symbols, as they were `seen` on the first photo."""
    barcodes = {each.name: each for each in seen if each.name}
    for key, barcode in barcodes.items():
        if barcode.syntax is None and syntax_of(barcode.symbology, barcode.raw):
            yield Message(
                "Not checked: the parts of {}, which looks like HIBC or ISO 15434 and is not.", key
            )
    for name, spec in fields.items():
        for key in unlinked_in(spec.format, values[name], spec.link, barcodes):
            yield Message(
                "Not checked: {} also stands in {}, and the two are not compared.", name, key
            )


def _spec(barcode: BarcodeReading, box: Box, printed: str) -> BarcodeSpec:
    spec = BarcodeSpec(
        symbology=barcode.symbology,
        box=box.rounded(),
        is_gs1=holds_gs1(barcode),
        standard=barcode.standard if label_elements([barcode]) else None,
        charset=None if holds_gs1(barcode) else _charset(barcode.raw.encode("latin-1"), printed),
        length=len(barcode.raw) if barcode.symbology.startswith("ITF") else None,
        marking=barcode.marking,
        taught_quality=print_grade(barcode),
    )
    elements = label_elements([barcode]) if spec.is_gs1 or spec.standard else ()
    return spec.model_copy(update={"elements": tuple(elements)})


def _charset(content: bytes, printed: str) -> Charset:
    """The one in which most of the content is printed on the label; else the first that fits."""

    def worth(charset: Charset) -> tuple[int, bool]:
        text = content.decode(charset, "replace")
        return sum(each in printed for each in text if not each.isascii()), "\ufffd" not in text

    charsets: tuple[Charset, ...] = get_args(Charset)
    return max(charsets, key=worth)
