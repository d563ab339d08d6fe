"""When a printed text says what the job or the catalog does, word for word.

Likeness would not do: dry and dairy milk, or bisulphate and bisulphite, are very much alike.
"""

import re
from collections.abc import Sequence
from itertools import groupby

from rapidfuzz.distance import Levenshtein

from edge_app.label.formats import normalise

CHINESE = re.compile("[\u3400-\u9fff]")
_SHORT_FORMS = {
    "and": "&",
    "company": "co",
    "corporation": "corp",
    "incorporated": "inc",
    "limited": "ltd",
    "有限责任公司": "有限公司",
}
_LONG_FORM = re.compile("|".join(f"(?<![a-z]){form}(?![a-z])" for form in _SHORT_FORMS), re.I)
_SAME_INK = str.maketrans({"×": "x", "ß": "ss", "ẞ": "SS"})
_PUNCTUATION = r"\s.,;:!?'\"‘’“”()\[\]_/·。、-"
# A mark within or before a number counts, and so does a grade's minus, as in "A-".
_PIECE = re.compile(
    r"(?:-|(?<![\w)%])\.)?[0-9]+(?: ?[.,:/-] ?[0-9]+)*"
    rf"|(?<=\b[A-Za-z])-(?!\w)|[^0-9{_PUNCTUATION}]+"
)
_WORD = re.compile(rf"\s*(?:{CHINESE.pattern}|(?:(?!{CHINESE.pattern})\S)+)")
_MOST_PLACES = 3


def spelling(text: str) -> str:
    """A key that ignores case, spaces, punctuation and short forms such as Ltd."""
    return _bare(text).casefold()


def _bare(text: str) -> str:
    plain = normalise(text).translate(_SAME_INK)
    plain = _LONG_FORM.sub(lambda form: _SHORT_FORMS.get(form[0].lower(), form[0]), plain)
    pieces = (piece.replace(" ", "") for piece in _PIECE.findall(plain))
    # Two numbers stay apart: 6 12 is not 612.
    return "".join(f"{p.replace(',', '.')} " if p[-1].isdigit() else p for p in pieces) or text


def says(printed: str, expected: str) -> bool:
    """Whether the two are spelled alike, and what is expected in capitals is printed so."""
    ours, theirs = _bare(printed), _bare(expected)
    if ours.casefold() != theirs.casefold():
        return False
    capitals = "".join("A" if each.isupper() else " " for each in theirs)
    return all(ours[slice(*run.span())].isupper() for run in re.finditer("AA+", capitals))


def differing_words(printed: str, expected: str) -> tuple[str, str]:
    """Of each text, the first few places in which they differ, with a word on either side."""
    ours, theirs = (_WORD.findall(normalise(text)) for text in (printed, expected))
    keys = ([_bare(word).strip() for word in words] for words in (ours, theirs))
    places = []
    for is_equal, run in groupby(Levenshtein.opcodes(*keys), lambda step: step.tag == "equal"):
        steps = [*run]
        here = slice(steps[0].src_start, steps[-1].src_end)
        there = slice(steps[0].dest_start, steps[-1].dest_end)
        places += [] if is_equal else [(here, there)]
    places = [(a, b) for a, b in places if not says("".join(ours[a]), "".join(theirs[b]))]
    if not places:
        return printed, expected
    here_all, there_all = zip(*places[:_MOST_PLACES], strict=True)
    return _excerpt(ours, here_all), _excerpt(theirs, there_all)


def _excerpt(words: Sequence[str], places: Sequence[slice]) -> str:
    shown = {index for place in places for index in range(place.start - 1, place.stop + 1)}
    text = "".join(word if index in shown else "\n" for index, word in enumerate(words))
    return re.sub(r"\n+ ?", " … ", text).strip()
