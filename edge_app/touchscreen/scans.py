"""The values that a scanned GS1 code gives a job."""

from edge_app.catalog.ties import element_of, field_named
from edge_app.errors import UserError
from edge_app.judge.elements import InvalidContent
from edge_app.judge.gs1 import parse_digital_link, parse_gs1
from edge_app.judge.jobs import make_job, may_hold
from edge_app.label.job import Job
from edge_app.label.recipe import Recipe

_OF_ONE_CARTON = ("00", "21")
_USUAL_FIELDS = {"10": "batch", "11": "production_date", "17": "expiry_date"}


def scanned_job(text: str, *recipes: Recipe) -> Job:
    """Serials, measures, and whatever this label does not show are left out."""
    content = text[3:] if text.startswith("]") else text
    try:
        elements = (parse_gs1 if content[:1].isdecimal() else parse_digital_link)(content)
    except InvalidContent:
        raise UserError("That is neither a known order nor a GS1 code") from None
    values = {
        place: element.value
        for element in elements
        if element.ai not in _OF_ONE_CARTON and element.type in ("code", "date")
        for recipe in recipes
        if (place := _place_of(element.ai, recipe))
    }
    if not values:
        raise UserError("That code holds nothing that this label shows")
    return make_job(recipes, recipes[0].name if len(recipes) == 1 else None, values)


def _place_of(ai: str, recipe: Recipe) -> str | None:
    """The field that prints this element, or else the element itself if a barcode holds it."""
    links = {name: field.link for name, field in recipe.fields.items()}
    linked = [name for name, link in links.items() if link and link.element == ai and not link.part]
    free = [name for name, link in links.items() if not (link and link.element)]
    named = [name for name in free if ai != "01" and element_of(name) == f"({ai})"]
    if field := next(iter(linked + named), None) or field_named(_USUAL_FIELDS.get(ai, ""), free):
        return field
    taught = {each for barcode in recipe.barcodes.values() for each in barcode.elements}
    return f"({ai})" if ai in taught or (not taught and may_hold(recipe, ai)) else None
