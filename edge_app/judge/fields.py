"""Whether a field was read beyond doubt and has its taught form."""

from collections.abc import Iterator, Mapping
from typing import Any

from edge_app.judge.values import describe, is_canonical, title
from edge_app.label.limits import Limits
from edge_app.label.reading import FieldReading
from edge_app.label.reasons import Code, Reason
from edge_app.label.recipe import FieldSpec, Recipe
from edge_app.messages.message import Message

_HEADROOM = 1.25
_ENOUGH_FIELDS = 3


def field_reasons(name: str, field: FieldReading, spec: FieldSpec) -> list[Reason]:
    """The first kind of trouble only: a blotted field's shape tells the operator nothing."""

    def reason(code: Code, template: str, *values: object, **more: Any) -> Reason:
        message = Message(template, title(name), *values)
        return Reason(code=code, field=name, message=message, read=field.text or None, **more)

    if field.flaws:
        return [
            reason(flaw.code, "{}: {}", flaw.detail, score=flaw.score, limit=flaw.limit)
            for flaw in field.flaws
        ]
    if field.value is None and not field.text:
        return [reason(Code.MISSING_FIELD, "{} is missing")]
    doubts = [
        reason(code, template, score, limit, score=score, limit=limit)
        for code, template, score, limit in _doubts(field, spec.limits)
    ]
    if doubts and field.value is None:
        return [reason(Code.UNREADABLE, "{} cannot be read")]
    if doubts:
        return doubts
    if field.value is None or not is_canonical(spec.format, field.value):
        form = describe(spec.format)
        template = "{} reads {}, which is not {}"
        return [reason(Code.FORMAT, template, field.text, form, expected=form)]
    return []


def fading_reasons(fields: Mapping[str, FieldReading], recipe: Recipe) -> Iterator[Reason]:
    """A field's own limit must leave room for glare, but glare does not wash out a whole label."""
    pairs = [(fields[name].contrast, spec.limits.contrast) for name, spec in recipe.fields.items()]
    if len(pairs) >= _ENOUGH_FIELDS and all(seen < _HEADROOM * least for seen, least in pairs):
        darkest = max(seen for seen, _ in pairs)
        yield Reason(
            code=Code.FADED, message=Message("The whole label is faint: {:.0%} at most", darkest)
        )


def _doubts(field: FieldReading, limits: Limits) -> Iterator[tuple[Code, str, float, float]]:
    if field.contrast < limits.contrast:
        faint = "{} is faint: its contrast is {:.0%}, under {:.0%}"
        yield Code.FADED, faint, field.contrast, limits.contrast
    if field.confidence < limits.confidence:
        unclear = "{} has an unclear character: {:.0%} sure, under {:.0%}"
        yield Code.UNCERTAIN, unclear, field.confidence, limits.confidence
    elif field.margin < limits.margin:
        narrow = "{} has a character that could be another: it leads by {:.0%}, under {:.0%}"
        yield Code.UNCERTAIN, narrow, field.margin, limits.margin
