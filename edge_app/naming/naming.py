"""Naming the fields of a label that has no recipe."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from numpy.typing import NDArray
from pydantic import BaseModel, ValidationError

from edge_app.engines.onnx_runtime import OnnxRuntimeEngine
from edge_app.errors import UserError
from edge_app.label.barcodes import BarcodeReading
from edge_app.label.base import Box, Image
from edge_app.label.dates import parse_date
from edge_app.label.job import DateOrder
from edge_app.label.reading import UNKNOWN_LABEL, FieldReading, Flaw, Reading
from edge_app.label.reasons import Code
from edge_app.messages.message import Message
from edge_app.naming.caption_words import is_continental
from edge_app.naming.correction import Attempt, correct
from edge_app.naming.date_order import likely_patterns
from edge_app.naming.encoded import encoded_values
from edge_app.naming.fusion import Claim, Decision, DecisionMatrix, claims_of, fit_matrix, fuse
from edge_app.naming.page import Page, Span, Token, page_of
from edge_app.naming.text_branch import Tagger, TaggerSpec, best_spans
from edge_app.naming.untaught_image_branch import Caption, find_captions, likeliest, placed_spans
from edge_app.naming.untaught_values import meanings_of, settled
from edge_app.packaged import CALIBRATION, MODELS
from edge_app.reader.geometry import side_lengths, whole
from edge_app.reader.models import Models
from edge_app.reader.ocr.strip import USUAL_FRAMING, Framing, text_of
from edge_app.reader.quick_survey import quick_surveys
from edge_app.reader.stopwatch import Stopwatch
from edge_app.reader.survey import Survey

MATRIX_NAME = "fusion.json"
UNFITTED = fit_matrix([], 0)
_SURE = 0.95
_FRAMINGS = (USUAL_FRAMING, Framing(0.5, 0.12, stretch=1.25))
# A carton's own print may hold one thing that looks like a value.
_LEAST_VALUES = 2
Model = TypeVar("Model", bound=BaseModel)


@dataclass
class Findings:
    """What both branches make of a surveyed label."""

    survey: Survey
    page: Page
    spec: TaggerSpec
    probabilities: NDArray[Any]
    text: list[Span]
    image: list[Span]
    placed: list[Span]
    """All that the image branch found; `image` has its likeliest for each field."""
    captions: list[Caption]
    date_order: DateOrder | None = None
    _attempts: dict[Span, list[Attempt]] = field(default_factory=dict)

    @property
    def claims(self) -> list[Claim]:
        return claims_of(self.text, self.image)

    @property
    def value_count(self) -> int:
        return sum(self.spec.fields[span.name] != "text" for span in self.text)

    @property
    def barcodes(self) -> tuple[BarcodeReading, ...]:
        """The barcodes, with their corners in the frame."""
        return tuple(
            code.model_copy(update={"corners": self.survey.frame.placed(code.corners)})
            for code in self.survey.barcodes
            if code.corners
        )

    def patterns(self, name: str, text: str) -> list[str]:
        """The patterns that a date may have, given the rest of the label."""
        page, types = self.page, self.spec.fields
        dates = (page.text(span.tokens) for span in self.text if types[span.name] == "date")
        is_foreign = any(is_continental(page.text(caption.tokens)) for caption in self.captions)
        return likely_patterns(
            settled("date", text),
            [settled("date", other) for other in dates],
            encoded_values(self.survey.barcodes).get(name, ()),
            self.date_order,
            "ymd" if page.is_chinese else "dmy" if is_foreign else None,
        )

    def extent(self, claim: Claim, name: str) -> Span:
        """Where the branches differ on a value's ends: a well-formed one, the longer code or firm,
        or else the tagger's."""
        spans = [span for span in claim.spans if span.name == name] or claim.spans
        type = self.spec.fields[name]

        def worth(span: Span) -> tuple[bool, int]:
            text = self.page.text(span.tokens)
            runs_on = name == "issuer" or (type == "code" and " " not in text)
            return bool(meanings_of(type, text)), len(text) * runs_on

        best = max(spans, key=worth)
        return Span(name, best.tokens, 0)

    def read(self, span: Span, max_edits: int | None) -> FieldReading:
        """With no `max_edits`, the text stays as it was first read."""
        type = self.spec.fields[span.name]
        best, rival = self._first_attempt(span), None
        is_sure = best.confidence >= _SURE and meanings_of(type, best.text)
        if max_edits is not None and type != "text" and not is_sure:
            best, rival = correct([best, *self._other_attempts(span)], type, max_edits)
        meanings = meanings_of(type, best.text, self.page.is_chinese)
        if type == "date":
            days = (
                parse_date(p, settled(type, best.text)) for p in self.patterns(span.name, best.text)
            )
            meanings = sorted(set(filter(None, days)))
        flaws = []
        if rival:
            detail = Message("it reads {} and also {}", best.text, rival.text)
            flaws.append(Flaw(code=Code.READINGS_DISAGREE, detail=detail))
        if len(meanings) != 1:
            doubt = f"could be {' or '.join(meanings)}" if meanings else f"is not a valid {type}"
            flaws.append(Flaw(code=Code.FORMAT, detail=f"it reads {best.text}, which {doubt}"))
        corners = self.survey.frame.corners(self.survey.to_photo, self.page.box(span.tokens))
        line = self.survey.frame.corners(self.survey.to_photo, self.page.box(span.tokens[:1]))
        return FieldReading(
            value=meanings[0] if len(meanings) == 1 else None,
            text=settled(type, best.text) if meanings else best.text,
            raw=best.text,
            confidence=round(best.confidence, 4),
            character_height_px=round(side_lengths(line)[1], 1),
            corners=corners,
            flaws=tuple(flaws),
        )

    def fields(self, matrix: DecisionMatrix) -> dict[str, FieldReading]:
        decisions = fuse(self.claims, matrix)
        return {
            name: self._decided(name, decisions[name], matrix.max_edits)
            for name in self.spec.fields
            if name in decisions
        }

    def _decided(self, name: str, decision: Decision, max_edits: int) -> FieldReading:
        read = self.read(self.extent(decision.claim, name), max_edits)
        changes: dict[str, object] = {"branches": decision.branches}
        if decision.branches.winner == "neither":
            changes |= {"value": None, "flaws": (conflict(*decision.claim.names), *read.flaws)}
        return read.model_copy(update=changes)

    def _first_attempt(self, span: Span) -> Attempt:
        tokens = [self.page.tokens[index] for index in span.tokens]
        confidences = (
            character.glyph.confidence
            for token in tokens
            for character in self.survey.lines[token.line].characters[token.start : _end(token)]
        )
        return Attempt(self.page.text(span.tokens), min(confidences))

    def _other_attempts(self, span: Span) -> list[Attempt]:
        first, last = self.page.tokens[span.tokens[0]], self.page.tokens[span.tokens[-1]]
        key = span._replace(name="", score=0)
        if key not in self._attempts and first.line == last.line:
            line = self.survey.lines[first.line]
            readings = [line.read_again(first.start, _end(last), each) for each in _FRAMINGS]
            self._attempts[key] = [
                Attempt(text_of(characters), min(c.glyph.confidence for c in characters))
                for characters in readings
                if characters
            ]
        return self._attempts.get(key, [])


def _end(token: Token) -> int:
    return token.start + len(token.text)


def conflict(text: str | None, image: str | None) -> Flaw:
    said = Message(
        "its words make it {}, but its place makes it {}", text or "no field", image or "no field"
    )
    return Flaw(code=Code.READINGS_DISAGREE, detail=said)


@dataclass(frozen=True)
class Namer:
    models: Models
    tagger: Tagger
    matrix: DecisionMatrix

    def examine(self, survey: Survey, date_order: DateOrder | None = None) -> Findings:
        page, spec = page_of(survey.lines, survey.flat), self.tagger.spec
        probabilities, captions = self.tagger.probabilities(page), list(find_captions(page))
        placed = placed_spans(page, captions, encoded_values(survey.barcodes))
        placed = [span for span in placed if span.name in spec.fields]
        text, image = best_spans(page, probabilities, spec), likeliest(placed)
        return Findings(
            survey, page, spec, probabilities, text, image, placed, captions, date_order
        )

    def find(
        self, frame: Image, watch: Stopwatch | None = None, date_order: DateOrder | None = None
    ) -> Findings | None:
        return self.best_of(quick_surveys(frame, self.models), watch, date_order)

    def best_of(
        self,
        surveys: Iterable[Survey],
        watch: Stopwatch | None = None,
        date_order: DateOrder | None = None,
    ) -> Findings | None:
        """The findings of the first part of a frame that holds values, or of the one with most."""
        watch, tried = watch or Stopwatch(), []
        for survey in surveys:
            watch.lap("survey")
            tried.append(self.examine(survey, date_order))
            if tried[-1].value_count >= _LEAST_VALUES:
                break
        return max(tried, key=lambda findings: findings.value_count, default=None)


def with_findings(
    reading: Reading, findings: Findings | None, namer: Namer, watch: Stopwatch
) -> Reading:
    """A reading that matched no recipe, with the fields that can be named. It still rejects."""
    saw_no_label = all(flaw.code is Code.NO_LABEL for flaw in reading.flaws)
    if findings and findings.value_count >= _LEAST_VALUES * saw_no_label:
        survey = findings.survey
        changes = {
            "corners": survey.frame.corners(survey.to_photo, whole(survey.flat)),
            "fields": _with_title(findings.fields(namer.matrix)),
            "barcodes": findings.barcodes,
            "flaws": (UNKNOWN_LABEL,) if saw_no_label else reading.flaws,
            "depth": "full",
        }
        watch.lap("naming")
        reading = reading.model_copy(update=changes)
    return reading.model_copy(update={"timings_ms": watch.added_to(reading.timings_ms)})


def _with_title(fields: dict[str, FieldReading]) -> dict[str, FieldReading]:
    """On a label with no heading, the product's name is the title."""
    return {"section_1": fields["product_name"], **fields} if "product_name" in fields else fields


def load_namer(models: Models, station: Path | None = None) -> Namer:
    """Load the station's own tagger and matrix where it has them, and else the shipped ones."""
    matrix = load_fitted(fitted_file(station, MATRIX_NAME), DecisionMatrix)
    return Namer(models, load_tagger(models, station), matrix)


def load_tagger(models: Models, station: Path | None) -> Tagger:
    path = station / "models" / "tagger.onnx" if station else None
    if path is None or not path.exists():
        return Tagger(models.own("tagger"), load_fitted(MODELS / "tagger.json", TaggerSpec))
    spec = load_fitted(path.with_suffix(".json"), TaggerSpec)
    try:
        tagger = Tagger(OnnxRuntimeEngine(path, threads=1), spec)
        tagger.probabilities(Page([Token("LOT", Box(0, 0, 30, 10), 0, 0, 0, 0, 0)]))
    except Exception as error:  # ONNX Runtime's errors derive from Exception alone.
        cause = str(error).split("\n")[0]
        raise UserError(
            f"{path} does not work, or tagger.json is another model's: {cause}. "
            "Train it again, or remove it to use the shipped one."
        ) from error
    return tagger


def fitted_file(station: Path | None, name: str) -> Path:
    own = station / "calibration" / name if station else None
    return own if own and own.exists() else CALIBRATION / name


def load_fitted(path: Path, model: type[Model]) -> Model:
    try:
        return model.model_validate_json(path.read_bytes().removeprefix(b"\xef\xbb\xbf"))
    except OSError as error:
        raise UserError("{} cannot be read: {}", path, error.strerror) from error
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise UserError(f"{path}: {place}{': ' * bool(place)}{first['msg']}") from error
