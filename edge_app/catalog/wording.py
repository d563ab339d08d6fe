"""Whether two descriptions say the same thing, however they are spelt.

Likeness alone would not do: salted and unsalted, or grades C2F and C3F, are very much alike.
"""

import re
import unicodedata

from rapidfuzz.distance import OSA, LCSseq

from edge_app.label.formats import normalise

_HAN = "\u3400-\u9fff"
_WORD = re.compile(
    rf"(?:(?<!\w)-)?[0-9]+(?:[.,/-][0-9]+)*|[{_HAN}+%<>]|(?<=\b[a-z])-(?!\w)|[^\W\d_{_HAN}]+"
)
_ACCENT = re.compile("[\u0300-\u036f]")
_ZERO_IN_A_WORD = re.compile("(?<=[a-z]{2})0+(?=[a-z])|(?<=[a-z])0+(?=[a-z]{2})")
_FILLER = re.compile(
    r"\b(?:the|and|of|co|company|corp|corporation|inc|ltd|limited|llc|plc|pty|gmbh)\b"
    "|有限|责任|股份|公司"
)
_LEAST_LETTERS_FOR_A_SLIP = 5


def _plain(text: str) -> str:
    text = normalise(text).casefold()
    if not text.isascii():
        text = _ACCENT.sub("", unicodedata.normalize("NFD", text))
    return _ZERO_IN_A_WORD.sub(lambda zeros: "o" * len(zeros[0]), text) if "0" in text else text


def _words(plain: str) -> list[str]:
    return [word.replace(",", ".") for word in _WORD.findall(plain)]


def spelling(text: str) -> str:
    """The same for texts that differ only in case, accents, spaces and punctuation."""
    return "".join(_words(_plain(text))) or text


def says_the_same(first: str, second: str) -> bool:
    """Every word has its partner. Numbers, short words and Chinese characters must be equal."""
    ours, theirs = (_words(_FILLER.sub(" ", _plain(text))) for text in (first, second))
    if not (ours and theirs):
        return spelling(first) == spelling(second)
    if "".join(ours) == "".join(theirs):
        return True
    if len(ours) != len(theirs) or _marks(ours) != _marks(theirs):
        return False
    for word in sorted(ours, key=lambda word: word not in theirs):
        partners = [word] if word in theirs else [w for w in theirs if _is_variant(word, w)]
        if not partners:
            return False
        theirs.remove(partners[0])
    return True


def _marks(words: list[str]) -> list[str]:
    """Their order counts: 6 x 12 is not 12 x 6."""
    return [word for word in words if len(word) == 1 or not word.isalpha()]


def _is_variant(first: str, second: str) -> bool:
    short, long = sorted((first, second), key=len)
    if not (short.isalpha() and long.isalpha() and short[0] == long[0]):
        return False
    is_contraction = (
        3 <= len(short) < len(long)
        and not re.search("[aeiou]", short[1:])
        and re.search("[aeiou]", long[1:]) is not None
        and short[-1] == long[-1]
        and LCSseq.similarity(short, long) == len(short)
    )
    # A letter more or less is a plural or a slip. Another letter may be another word, as in
    # batter and butter, unless the word is long.
    least = _LEAST_LETTERS_FOR_A_SLIP if len(short) < len(long) else 2 * _LEAST_LETTERS_FOR_A_SLIP
    is_slip = len(short) >= least and OSA.distance(short, long) == 1
    return is_contraction or is_slip or (len(short) >= 3 and long == f"{short}s")
