"""Translating with the catalogs beside this file. `en.po` rewords a few messages for the screen."""

import json
import re
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal, get_args

from edge_app.messages.message import Message, capitalised, without_id

Language = Literal["en", "zh"]
FOLDER = Path(__file__).parent
NAMES: dict[str, dict[str, str]] = json.loads((FOLDER / "names.json").read_bytes())
"""What the stored codes are called, by their kind. The screen has the same names."""
_PLACE = re.compile(r"\{(\d)(:words)?\}")
_SHORT = 8


@cache
def catalog(language: Language) -> dict[str, str]:
    # Imported late: most commands translate nothing.
    from babel.messages.pofile import read_po

    with (FOLDER / f"{language}.po").open("rb") as file:
        return {str(each.id): str(each.string) for each in read_po(file) if each.id and each.string}


def translate(text: str, language: Language) -> str:
    """In a translation `{0}` is an argument, and `{0:words}` one that is no value but words."""
    id, arguments = (text.id, text.arguments) if isinstance(text, Message) else (text, ())
    is_old = not id
    if is_old and "\n" in text:
        return "\n".join(translate(without_id(line), language) for line in text.split("\n"))
    if not arguments:
        known = _look_up(text, language) or _look_up(text.replace("_", " "), language)
        if known or not (is_old and (message := _recognised(text))):
            return known or text
        id, arguments = message.id, message.arguments

    def argument(place: re.Match[str]) -> str:
        value = arguments[int(place[1])]
        if not (place[2] or isinstance(value, Message)):
            return value
        return translate(without_id(value) if is_old else value, language)

    wording = _look_up(id, language)
    return _PLACE.sub(argument, wording) if wording else text


def in_all_languages(text: str) -> dict[str, str]:
    return {language: translate(text, language) for language in get_args(Language)}


def name_of(kind: str, code: str, language: Language) -> str:
    """A code that has no name is given as it is."""
    return word(NAMES[kind].get(code, code), language)


def word(text: str, language: Language) -> str:
    """For what a person may have typed: only a whole entry, such as a usual reason, is changed."""
    return catalog(language).get(text, text)


def _look_up(id: str, language: Language) -> str | None:
    """A clause may have become a sentence, and a field's name a title."""
    spellings = (id, id[:1].lower() + id[1:], capitalised(id))
    return next(filter(None, map(catalog(language).get, spellings)), None)


@lru_cache(maxsize=4096)
def _recognised(text: str) -> Message | None:
    """The message behind text that was stored with no ID, found by matching its English."""
    folded = text.lower()
    for id, literals, pattern in _templates():
        if all(each in folded for each in literals) and (found := re.fullmatch(pattern, text)):
            return Message(id, *found.groups())
    joined = re.fullmatch(r"(.+?)(: |\. (?=[A-Z]))(.+)", text)
    return Message(f"{{}}{joined[2]}{{}}", joined[1], joined[3]) if joined else None


@cache
def _templates() -> list[tuple[str, list[str], str]]:
    """Those that open with their own words come first, and then those that say most themselves."""
    ids = (id for id in catalog("zh") if "{}" in id and re.search("[A-Za-z]", id))
    templates = []
    for id in sorted(ids, key=lambda id: (id.startswith("{}"), -len(id.replace("{}", "")))):
        first, *others = literals = id.lower().split("{}")
        # An opening argument must not swallow a clause that leads up to the message.
        opening = r"(\S+)" if len("".join(literals)) < _SHORT else "(.*?)" if first else "([^:]*?)"
        pattern = f"(?i){re.escape(first)}{opening}{'(.*?)'.join(map(re.escape, others))}"
        templates.append((id, literals, pattern))
    return templates
