"""Filling the templates beside this file. Whatever they are given stays text."""

from functools import partial
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from edge_app.messages.catalogs import Language, name_of, word

_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def render(template: str, language: Language = "en", **values: object) -> str:
    wording = {"t": partial(word, language=language), "named": partial(name_of, language=language)}
    return _TEMPLATES.get_template(template).render(language=language, **wording, **values)
