"""Whether a field was read beyond doubt and has its taught form."""

from collections.abc import Iterator, Mapping

from edge_app.judge.values import describe, is_canonical, title
from edge_app.label.reading import FieldReading, Reading
from edge_app.label.reasons import Code, Reason
from edge_app.label.recipe import FieldSpec, Limits, Recipe

_HEADROOM = 1.25
_ENOUGH_FIELDS = 3
_PLAIN_DAMAGE = 0.999


def field_reasons(name: str, field: FieldReading, spec: FieldSpec) -> list[Reason]:
    """The first kind of trouble only: a blotted field's shape tells the operator nothing."""

    def reason(code: Code, predicate: str, expected: str | None = None) -> Reason:
        message = title(name) + predicate
        return Reason(
            code=code, field=name, message=message, read=field.text or None, expected=expected
        )

    if field.flaws:
        return [reason(flaw.code, f": {flaw.detail}") for flaw in field.flaws]
    if field.value is None and not field.text:
        return [reason(Code.MISSING_FIELD, " is missing")]
    doubts = [reason(code, predicate) for code, predicate in _doubts(field, spec.limits)]
    if doubts and field.value is None:
        return [reason(Code.UNREADABLE, " cannot be read")]
    if doubts:
        return doubts
    if field.value is None or not is_canonical(spec.format, field.value):
        form = describe(spec.format)
        return [reason(Code.FORMAT, f" reads {field.text}, which is not {form}", form)]
    return []


def is_clear(reading: Reading, recipe: Recipe) -> bool:
    """Whether every field and barcode was read. It may still be the wrong one."""
    has_barcodes = recipe.barcodes.keys() <= {barcode.name for barcode in reading.barcodes}
    return has_barcodes and len(_clear_values(reading, recipe)) == len(recipe.fields)


def is_spoiled(field: FieldReading) -> bool:
    """Whether its print is at fault, so that no better fit of the label could clear it."""
    codes = {flaw.code for flaw in field.flaws}
    is_plainly_damaged = Code.DAMAGED_PRINT in codes and field.damage >= _PLAIN_DAMAGE
    return Code.CAPTION not in codes and (is_plainly_damaged or Code.MISSING_FIELD in codes)


def supersedes(second: Reading, first: Reading, recipe: Recipe) -> bool:
    """Whether a second look read everything, and contradicts nothing that the first was sure of."""
    is_agreed = _clear_values(first, recipe).items() <= _clear_values(second, recipe).items()
    return is_agreed and is_clear(second, recipe)


def unclear(fields: Mapping[str, FieldReading], recipe: Recipe) -> list[str]:
    return [name for name, read in fields.items() if field_reasons(name, read, recipe.fields[name])]


def _clear_values(reading: Reading, recipe: Recipe) -> dict[str, str | None]:
    doubted = unclear(reading.fields, recipe)
    return {name: field.value for name, field in reading.fields.items() if name not in doubted}


def fading_reasons(fields: Mapping[str, FieldReading], recipe: Recipe) -> Iterator[Reason]:
    """A field's own limit must leave room for glare, but glare does not wash out a whole label."""
    pairs = [(fields[name].contrast, spec.limits.contrast) for name, spec in recipe.fields.items()]
    if len(pairs) >= _ENOUGH_FIELDS and all(seen < _HEADROOM * least for seen, least in pairs):
        darkest = max(seen for seen, _ in pairs)
        yield Reason(code=Code.FADED, message=f"The whole label is faint: {darkest:.0%} at most")


def _doubts(field: FieldReading, limits: Limits) -> Iterator[tuple[Code, str]]:
    if field.contrast < limits.contrast:
        yield (
            Code.FADED,
            f" is faint: its contrast is {field.contrast:.0%}, under {limits.contrast:.0%}",
        )
    if field.confidence < limits.confidence:
        yield (
            Code.UNCERTAIN,
            f" has an unclear character: {field.confidence:.0%} sure, "
            f"under {limits.confidence:.0%}",
        )
    elif field.margin < limits.margin:
        yield (
            Code.UNCERTAIN,
            f" has a character that could be another: it leads by {field.margin:.0%}, "
            f"under {limits.margin:.0%}",
        )
