"""The full depth: the text branch reviews a taught label's fields. It can doubt a field, and
never mends one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from edge_app.label.base import Box, Image
from edge_app.label.formats import same_value
from edge_app.label.reading import Branches, FieldReading, Flaw, Reading
from edge_app.label.reasons import Code
from edge_app.label.recipe import FieldSpec
from edge_app.messages.message import Message
from edge_app.naming.correction import CREDIBLE
from edge_app.naming.fusion import DecisionMatrix
from edge_app.naming.naming import conflict, load_namer
from edge_app.naming.page import Page, Span, page_of
from edge_app.naming.text_branch import best_spans
from edge_app.reader.geometry import Pyramid, bounds, box_to_quad, project
from edge_app.reader.images import to_grey
from edge_app.reader.lines import Line, find_lines, recognised
from edge_app.reader.models import Models
from edge_app.reader.ocr.strip import text_of
from edge_app.reader.stopwatch import Stopwatch
from edge_app.reader.template import Template
from edge_app.reader.values import candidate_of

_DETECTION_SIDE_PX = 704


def reviewed(reading: Reading, frame: Image, template: Template, models: Models) -> Reading:
    if reading.corners is None or reading.is_cut_short:
        return reading
    watch, grey, extent = Stopwatch(), Pyramid(to_grey(frame)), template.extent
    to_frame = box_to_quad(extent, reading.corners)
    lines = find_lines(grey, to_frame, extent, _DETECTION_SIDE_PX, models)
    tagged = tag_lines(lines, grey.sample(to_frame, extent), models)
    fields = dict(reading.fields)
    for name, field in reading.fields.items():
        if field.corners:
            box = bounds(project(np.linalg.inv(to_frame), field.corners))
            fields[name] = tagged.reviewed(field, template.recipe.fields[name], box)
    watch.lap("detection")
    timings = watch.added_to(reading.timings_ms)
    return reading.model_copy(update={"fields": fields, "depth": "full", "timings_ms": timings})


@dataclass(frozen=True)
class Tagged:
    """Boxes are in the flat label's pixels."""

    lines: Sequence[Line]
    page: Page
    spans: list[Span]
    types: dict[str, str]
    matrix: DecisionMatrix

    def name_at(self, box: Box) -> str | None:
        """What the text branch calls the print in a box."""
        inside = {i for i, token in enumerate(self.page.tokens) if box.contains(token.box.centre)}
        shares = [(len(inside & set(span.tokens)) / len(span.tokens), span) for span in self.spans]
        share, span = max(shares, key=lambda pair: pair[0], default=(0, None))
        return span.name if span and share > 0.5 else None

    def reviewed(self, field: FieldReading, spec: FieldSpec, box: Box) -> FieldReading:
        text, image = self.name_at(box), spec.known_as
        pair, flaws = self.matrix.measured(text, image), []
        # A tagger that did not know product names called them titles.
        if text == image or (text, image) == ("product_name", "section_1"):
            branches = Branches(text=text, image=image, winner="both")
        elif None in (text, image) or (pair and pair.winner == "image"):
            # A tagger that does not know the print says nothing against its taught place.
            branches = Branches(text=text, image=image, winner="image")
        else:
            branches = Branches(text=text, image=image, winner="neither")
            flaws.append(conflict(text, image))
        if not field.flaws and (rival := self._rival(field, spec, box)):
            detail = Message("it reads {} and also {}", field.text, rival)
            flaws.append(Flaw(code=Code.READINGS_DISAGREE, detail=detail))
        return field.model_copy(update={"branches": branches, "flaws": (*field.flaws, *flaws)})

    def _rival(self, field: FieldReading, spec: FieldSpec, box: Box) -> str | None:
        """The whole line's reading of the same ink, if that is well-formed and another value."""
        if field.value is None or spec.format.type == "text":
            return None
        for line in self.lines:
            cells = zip(line.characters, line.cells, strict=True)
            pairs = [pair for pair in cells if box.contains(pair[1].centre)]
            if not pairs or pairs[-1][1].right - pairs[0][1].left < box.width - box.height / 3:
                continue
            other = candidate_of([character for character, _ in pairs], spec)
            is_credible = other.is_well_formed and other.confidence >= CREDIBLE
            if is_credible and not same_value(spec.format.type, other.value or "", field.value):
                return text_of(other.characters)
        return None


def tag_lines(lines: Sequence[Line], flat: Image, models: Models) -> Tagged:
    """Tag with the shipped tagger, so that training another never changes a recipe's verdict."""
    namer, read = load_namer(models), recognised(lines, models)
    page, spec = page_of(read, flat), namer.tagger.spec
    spans = best_spans(page, namer.tagger.probabilities(page), spec) if read else []
    return Tagged(read, page, spans, dict(spec.fields), namer.matrix)
