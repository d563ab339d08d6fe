"""What a one-off label says. A name in braces stands for the value of that field."""

import re
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import cache
from pathlib import Path
from random import Random

import yaml

from edge_app.simulator.labels.content import BATCH_SHAPES, fill_shape, spell_date
from edge_app.simulator.labels.wording import Language

_SHARES = {
    "batch": 0.85, "box_number": 0.75, "gross_weight": 0.7, "net_weight": 0.92,
    "production_date": 0.9, "expiry_date": 0.35, "pieces": 0.3,
}  # fmt: skip
_DECOYS = ("code", "code", "code", "short", "short", "word", "word", "date", "date", "weight",
           "weight", "phone", "time", "number", "digits")  # fmt: skip
_SHORT_SHAPES = ("9", "99", "A", "A9", "A9A", "999", "2029", "AA", "99/99")
_PHONE_SHAPES = ("999-9999999", "+99 9 9999 9999", "(999) 999-9999", "99999999999", "9999-99999999")
_BLANK_SHARE = 0.02


@cache
def vocabulary() -> dict[str, dict[str, list[str]]]:
    raw = yaml.safe_load(Path(__file__).with_name("vocabulary.yaml").read_text(encoding="utf-8"))
    return {
        language: {key: [part.strip() for part in text.split("|")] for key, text in lists.items()}
        for language, lists in raw.items()
    }


@dataclass
class Copy:
    """Writes one label's words in one house style, and keeps the truth about them."""

    random: Random
    language: Language
    printed: dict[str, str] = field(default_factory=dict)
    canonical: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        random = self.random
        self.is_bilingual = self.language == "zh" and self.chance(0.25)
        self._capitals = self.chance(0.55)
        self._title_case = self.chance(0.5)
        self._date_pattern = self.pick("dates")
        self._day = date(2022, 1, 1) + timedelta(days=random.randrange(4000))
        self._unit = self.pick("weight_units")
        self._unit_place = random.choice(["value", "value", "value", "caption", "caption", "none"])
        self._unit_space = random.choice(["", " ", " ", "  "])
        self._with_pounds = (
            self.language == "en" and self._unit.lower() == "kg" and self.chance(0.4)
        )
        self._pounds_form = random.choice(
            ["K  P", "K   P", "K P", "K / P", "K (P)", "P (K)", "P  K"]
        )
        self._decimals = random.choice([1, 1, 1, 2, 2, 3, 0])
        self._mark = (
            "," if self.language == "en" and self._decimals < 3 and self.chance(0.12) else "."
        )
        self._net = 10 ** random.uniform(0.2, 2.9)

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def pick(self, key: str, language: Language | None = None) -> str:
        return self.random.choice(vocabulary()[language or self.language][key])

    def cased(self, text: str) -> str:
        parts = re.split(r"(\{\w+\})", text)
        parts[::2] = [part.upper() if self._capitals else part for part in parts[::2]]
        return "".join(parts)

    def entries(self) -> list[tuple[str, str]]:
        """Captions and their values, fields and decoys alike. A caption may be empty."""
        names = [name for name, share in _SHARES.items() if self.chance(share)] or ["batch"]
        if self.chance(0.5):
            names.sort(key=lambda name: "weight" in name)
        entries = self._weights([name for name in names if "weight" in name])
        at = next((index for index, name in enumerate(names) if "weight" in name), 0)
        others = [self._entry(name) for name in names if "weight" not in name]
        entries = [*others[:at], *entries, *others[at:]]
        for _ in range(self.random.choice([0, 1, 1, 2, 2, 3, 4, 5])):
            kind = self.random.choice(_DECOYS)
            decoy = self._caption(f"other_{kind}"), self._decoy(kind)
            entries.insert(self.random.randint(0, len(entries)), decoy)
        if self.chance(0.5):
            self.random.shuffle(entries)
        return entries

    def prose(self, name: str, text: str) -> str:
        """Makes the text a field's value, or the next line of it."""
        text = self.cased(text)
        key = f"{name}__{len(self.printed)}"
        self.printed[key] = text
        self.canonical[name] = f"{self.canonical.get(name, '')} {text}".strip()
        return f"{{{key}}}"

    def firm(self) -> str:
        parts = [self.pick("firm_start") + self.pick("firm_end")]
        parts += [self.pick("firm_middle")] * self.chance(0.3)
        parts += [self.pick("firm_trade") for _ in range(1 + self.chance(0.25))]
        parts += [self.pick("firm_form")] * (self.language == "zh" or self.chance(0.55))
        return self._joined(parts)

    def title(self) -> str:
        goods = [self.pick("quality")] * self.chance(0.75) + [self.pick("goods")]
        if self.chance(0.5 if self.language == "zh" else 0.15):
            goods = [*goods[-1:] * self.chance(0.4), self.pick("headings")]
        text = self._joined(goods)
        return text[0].upper() + text[1:]

    def filled(self, key: str) -> str:
        """A phrase in which 9 is any digit, a lone A any letter, and ~ a place."""
        phrase = re.sub(
            r"(?<![0-8:])9+(?![0-8])|(?<![A-Za-z])A+(?![A-Za-z])",
            lambda slots: fill_shape(slots[0], self.random),
            self.pick(key),
        )
        return phrase.replace("~", self.pick("words"))

    def barcode_lines(self) -> list[str]:
        """The print under a barcode, which repeats values and is none of them."""
        random, known = self.random, self.canonical
        if self.chance(0.25):
            plain = known.get(random.choice(["batch", "box_number", "", ""]))
            return [plain or fill_shape(random.choice(["9" * 13, "9 999999 999999"]), random)]
        elements = {
            f"310{self._decimals}": f"{round(self._net * 10**self._decimals):06}",
            random.choice(["11", "13", "15", "17"]): f"{self._day:%y%m%d}",
            "10": known.get("batch") or self._code(),
            "21": known.get("box_number") or self._serial(),
        }
        chosen = [("01", fill_shape("9" * 14, random))]
        chosen += random.sample(list(elements.items()), random.randint(1, 4))
        space = random.choice(["", "", " "])
        return [f"({identifier}){space}{value}" for identifier, value in chosen]

    def _joined(self, words: list[str]) -> str:
        return ("" if self.language == "zh" else " ").join(words)

    def _caption(self, key: str) -> str:
        caption = self.pick(key)
        if self.is_bilingual:
            caption += self.random.choice([" ", "/", ""]) + self.pick(key, "en")
        if self._title_case:
            caption = re.sub(r"(?<= )[a-z]", lambda letter: letter[0].upper(), caption)
        return self.cased(caption)

    def _value(self, name: str, printed: str, canonical: str | None = None) -> str:
        self.printed[name], self.canonical[name] = printed, canonical or printed
        return f"{{{name}}}"

    def _entry(self, name: str) -> tuple[str, str]:
        caption = self._caption(name)
        if self.chance(_BLANK_SHARE):
            return caption, ""
        if name == "batch":
            return caption, self._value(name, self._code())
        if name == "box_number":
            return caption, self._value(name, self._serial())
        if name == "pieces":
            count = self._value(name, str(round(10 ** self.random.uniform(0, 2.5))))
            unit = self.random.choice(["", " "]) + self.pick("count_units")
            if self.chance(0.25):
                return "", count + unit
            return caption, count + unit * self.chance(0.5)
        shelf_days = self.random.randint(20, 730) if name == "expiry_date" else 0
        day = self._day + timedelta(days=shelf_days)
        time = f" {self._decoy('time')}" * self.chance(0.08)
        return caption, self._value(name, self._date(day), day.isoformat()) + time

    def _weights(self, names: list[str]) -> list[tuple[str, str]]:
        amounts = {
            "net_weight": self._net,
            "gross_weight": self._net * self.random.uniform(1.03, 1.2),
        }
        if self.chance(0.4):
            names = names[::-1]
        numbers = {name: f"{amounts[name]:.{self._decimals}f}" for name in names}
        values = [
            self._value(n, text.replace(".", self._mark), text) for n, text in numbers.items()
        ]
        unit = self._unit_space + self._unit
        if len(names) == 2 and not self.is_bilingual and self.chance(0.04):
            return [("/".join(map(self._caption, names)), "/".join(values) + unit)]
        entries = []
        for name, value in zip(names, values, strict=True):
            caption = self._caption(name)
            if self._with_pounds:
                pounds = f"{amounts[name] * 2.2046:.{self._decimals}f}".replace(".", self._mark)
                pounds += self._unit_space + self.random.choice(["lb", "lb", "LB", "lbs"])
                sides = {"K": value + unit, "P": pounds}
                value = "".join(sides.get(mark, mark) for mark in self._pounds_form)
            elif self._unit_place == "caption":
                caption += self.random.choice(["(%s)", " (%s)", " (%s)", " %s", "/%s"]) % self._unit
            elif self._unit_place == "value":
                value += unit
                if len(names) == 1 and name == "net_weight" and self.chance(0.15):
                    caption, value = "", value + self.cased(" net") * (self.language == "en")
            entries.append((caption, value))
        return entries

    def _date(self, day: date) -> str:
        return spell_date(self._date_pattern, day, self._title_case and not self._capitals)

    def _code(self) -> str:
        random = self.random
        if self.chance(0.4):
            return fill_shape(random.choice(BATCH_SHAPES), random)
        if self.chance(0.2):
            stamp = f"{self._day:%Y%m%d}"[random.choice([0, 2]) :]
            start, end = random.choice(["", "", "A", "AA"]), random.choice(["", "99", "-99", "A"])
            return fill_shape(start, random) + stamp + fill_shape(end, random)
        parts = ["A" * random.randint(0, 3), random.choice(["", "", "", "-"])]
        parts += [
            "9" * random.randint(3, 7),
            random.choice(["", "", "-99", "-999", "/9", "A", "A99"]),
        ]
        return fill_shape("".join(parts).lstrip("-"), random)

    def _serial(self) -> str:
        if self.chance(0.15):
            return self._code()
        return fill_shape(
            "9" * self.random.choice([1, 2, 3, 4, 4, 5, 6, 6, 7, 8, 8, 10]), self.random
        )

    def _decoy(self, kind: str) -> str:
        random = self.random
        if kind == "date":
            return self._date(self._day + timedelta(days=random.randint(-9, 9)))
        if kind == "weight":
            number = f"{self._net * random.uniform(0.03, 0.5):.{self._decimals}f}"
            unit = (self._unit_space + self._unit) * (self._unit_place == "value")
            return number.replace(".", self._mark) + unit
        if kind == "time":
            return f"{random.randrange(24):02}:{random.randrange(60):02}"
        if kind == "number":
            return f"{random.uniform(0, 99):.{random.randint(1, 2)}f}" + random.choice(
                ["", "", "%"]
            )
        if kind == "code":
            return self._code() if self.chance(0.5) else self._serial()
        if kind == "word":
            return self.cased(self.pick("words"))
        shapes = {"short": _SHORT_SHAPES, "phone": _PHONE_SHAPES, "digits": ("9" * 13, "9" * 18)}
        return fill_shape(random.choice(shapes[kind]), random)
