"""What training strips say. They are short, because a strip costs by its width."""

import string
from datetime import date, timedelta
from random import Random

from edge_app.label.dates import spell_date
from edge_app.simulator.labels.content import fill_shape
from edge_app.simulator.labels.wording import CHINESE, ENGLISH

# Every seventh of the 3,755 common characters of GB 2312.
_HANZI = [
    bytes([0xB0 + index // 94, 0xA1 + index % 94]).decode("gb2312") for index in range(0, 3755, 7)
]
_UNITS = (*[""] * 14, "kg", " kg", "KG", " KG", " lb", " LB", "g", "PC", " pcs", "%")


def latin_value(random: Random) -> str:
    """Often with a letter among its digits, so that neighbours say little about a character."""
    text = _usual_value(random)
    digits = [place for place, character in enumerate(text) if character.isdigit()]
    if not digits or random.random() > 0.3:
        return text
    place = random.choice(digits)
    return text[:place] + random.choice(string.ascii_uppercase + "BDGSZ" * 4) + text[place + 1 :]


def _usual_value(random: Random) -> str:
    choice = random.random()
    if choice < 0.04:
        return fill_shape("99" + " " * random.randint(1, 4) + random.choice(["9/9", "A9"]), random)
    if choice < 0.09:
        # A coder gives a separator a whole cell, and not always the middle of it.
        separator = random.choice(":::./-").join(random.choices(["", "", " "], k=2))
        return fill_shape(f"99{separator}99", random)
    if choice < 0.26:
        return fill_shape("9" * random.randint(1, 7), random)
    if choice < 0.43:
        return _number(random) + random.choice(_UNITS)
    if choice < 0.62:
        return _part_of(_date(random, ENGLISH.date_patterns), random)
    if choice < 0.82:
        alphabet = string.digits * 4 + string.ascii_uppercase + "---// .:"
        code = "".join(random.choices(alphabet, k=random.randint(2, 6)))
        return random.choice(string.ascii_uppercase + string.digits) + code.rstrip()
    return word(random) if choice < 0.91 else _with_symbols(random)


def chinese_value(random: Random) -> str:
    if random.random() < 0.45:
        return _number(random) + random.choice(CHINESE.weight_units + CHINESE.count_units)
    return _part_of(_date(random, CHINESE.date_patterns), random)


def chinese_words(random: Random) -> str:
    return "".join(random.choices(_HANZI, k=random.randint(2, 4)))


def word(random: Random) -> str:
    letters = "".join(random.choices(string.ascii_lowercase + "aeinorst", k=random.randint(2, 6)))
    return random.choice([letters.title(), letters.title(), letters.upper()]) + random.choice(
        ["", "", ":", "."]
    )


def _with_symbols(random: Random) -> str:
    """Brackets come in pairs, and slight marks are rare: alone they are a character's remains."""
    text = random.choice([word(random), word(random).upper(), _number(random)])[:4]
    if random.random() < 0.15:
        return text.join(random.choice(["()", "()", "()", "[]", "<>", "{}", '""']))
    characters = list(text)
    for symbol in random.choices(
        "!',;?\\^_`|~" + "#$%&+=@/" * 3 + "*" * 22, k=random.randint(1, 2)
    ):
        spaced = random.choice([symbol, symbol, f" {symbol}", f"{symbol} "])
        characters.insert(random.randint(0, len(characters)), spaced)
    return "".join(characters).strip()


def _number(random: Random) -> str:
    whole = random.randrange(10 ** random.randint(1, 3))
    return f"{whole}{random.choice('..,')}{fill_shape('9' * random.randint(1, 2), random)}"


def _date(random: Random, patterns: tuple[str, ...]) -> str:
    day = date(2020, 1, 1) + timedelta(days=random.randrange(7000))
    return spell_date(random.choice(patterns), day, title_case=random.random() < 0.4)


def _part_of(text: str, random: Random) -> str:
    start = random.randrange(max(len(text) - 4, 1))
    return text[start : start + random.randint(5, 9)].strip(" ./-").lstrip("年月")
