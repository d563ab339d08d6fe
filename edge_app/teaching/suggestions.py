"""The fields that a photo seems to hold, for a person to confirm."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from edge_app.errors import UserError
from edge_app.judge.values import spoken
from edge_app.label.base import Box
from edge_app.messages.message import Message
from edge_app.naming.doubts import naming_doubt
from edge_app.naming.fusion import fuse
from edge_app.naming.naming import Findings, Namer
from edge_app.naming.untaught_values import meanings_of
from edge_app.reader.geometry import project, side_lengths
from edge_app.reader.models import Models
from edge_app.reader.survey import Survey
from edge_app.teaching.fields import field_spec
from edge_app.teaching.request import AmbiguousFormat, FieldRequest, understand
from edge_app.teaching.teach import OwnPhotoFails, teach

_SMALLEST_PX = 15
"""Of the photo: the least height of a value that is proposed."""


@dataclass(frozen=True)
class Suggestion:
    request: FieldRequest
    box: Box
    """On the flat picture."""


def suggest(findings: Findings, namer: Namer) -> tuple[list[Suggestion], list[str]]:
    """With a note on each value that is left out.

    Prose seldom varies. A time becomes variable print: nothing would confirm its value, and it
    is mostly too small to be read on every carton.
    """
    decisions = fuse(findings.claims, namer.matrix)
    suggestions, notes = [], []
    for name, field in findings.fields(namer.matrix).items():
        type = findings.spec.fields[name]
        if type in ("text", "time") or not meanings_of(type, field.text):
            continue
        span = findings.extent(decisions[name].claim, name)
        if doubt := naming_doubt(findings, decisions[name], span, namer.matrix):
            notes.append(f"{field.text} may be the {spoken(name)}, but {doubt.detail}.")
            continue
        box = findings.page.box(span.tokens)
        if side_lengths(project(findings.survey.to_photo, box.corners))[1] < _SMALLEST_PX:
            notes.append(f"{name} was left out: it is too small to be read surely.")
            continue
        request = FieldRequest(name, _with_both_marks(field.text), near=box.centre)
        if type == "date":
            # On the 5th of May, either order gives the same date and only one is right.
            pattern, *others = findings.patterns(name, request.text)
            request = replace(request, type=type, pattern=None if others else pattern)
        try:
            # A format that goes without saying must not outlast a correction of the text.
            with suppress(UserError):
                plain = replace(request, pattern=None)
                request = (
                    plain if understand(plain).format == understand(request).format else request
                )
            field_spec(findings.survey, understand(decided(request)), namer.models)
        except UserError:
            notes.append(f"{name} was left out: {field.text} does not read the same way twice.")
            continue
        suggestions.append(Suggestion(request, box))
    requests = [each.request for each in suggestions]
    unfit = _unfit(findings.survey, requests, namer.models) if requests else []
    notes += [
        Message("{} was left out: it is not read soundly on this photo.", name) for name in unfit
    ]
    return [each for each in suggestions if each.request.name not in unfit], notes


def _with_both_marks(text: str) -> str:
    """A date such as 14MAY-25 has lost a mark, which must not become part of its format."""
    parts = re.fullmatch("([0-9]{1,2})([-/.]?)([A-Za-z]{3})([-/.]?)([0-9]{2,4})", text)
    return (parts[2] or parts[4]).join(parts.group(1, 3, 5)) if parts else text


def decided(request: FieldRequest) -> FieldRequest:
    """With any one of its formats. Whoever confirms it is asked which."""
    try:
        understand(request)
    except AmbiguousFormat as doubt:
        return replace(request, pattern=doubt.patterns[0])
    return request


def _unfit(survey: Survey, requests: Sequence[FieldRequest], models: Models) -> list[str]:
    """The fields for which teaching would be refused."""
    try:
        teach("trial", survey, [*map(decided, requests)], models)
    except OwnPhotoFails as failure:
        rest = [each for each in requests if each.name not in failure.fields]
        is_worth_it = 0 < len(rest) < len(requests)
        return sorted(failure.fields) + (_unfit(survey, rest, models) if is_worth_it else [])
    except UserError:
        pass  # The fault is the label's, and teaching will name it.
    return []
