"""What a one-off label says. A name in braces stands for the value of that field."""

import re
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import cache
from pathlib import Path
from random import Random

import yaml
from biip.checksums import gs1_standard_check_digit

from edge_app.label.dates import spell_date
from edge_app.simulator.freeform.kinds import KINDS
from edge_app.simulator.labels.content import BATCH_SHAPES, fill_shape

LANGUAGES = {"en": 48, "zh": 18, "de": 7, "fr": 6, "es": 5, "it": 4, "nl": 3, "pt": 3, "pl": 3,
             "sv": 3}  # fmt: skip
"""With each one's share of the labels."""
_PRODUCT_SHAPES = ("999999", "999999", "99999", "9999999", "AA999", "AA9999", "A99999", "9999-99",
                   "AAA-9999", "99999999", "AA-999A")  # fmt: skip
_DIGITS_SHAPES = ("9" * 13, "9" * 14, "9" * 18, "9 9999999 999999999 9", "9" * 12)
_DAYS_LATER = {"expiry_date": (20, 730), "harvest_date": (-9, 0), "production_date": (0, 0)}
_SHORT_SHAPES = ("9", "99", "A", "A9", "A9A", "999", "2029", "AA", "99/99")
_PHONE_SHAPES = ("999-9999999", "+99 9 9999 9999", "(999) 999-9999", "99999999999", "9999-99999999")
_BLANK_SHARE = 0.03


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
    printed: dict[str, str] = field(default_factory=dict)
    canonical: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        random = self.random
        self.language = random.choices([*LANGUAGES], [*LANGUAGES.values()])[0]
        self.kind = random.choices(KINDS, [kind.share for kind in KINDS])[0]
        self.names = [name for name, share in self.kind.fields.items() if self.chance(share)]
        self._second = "en" if self.language != "en" else random.choice(["fr", "es", "de"])
        self.is_bilingual = self.chance(0.05 if self.language == "en" else 0.22)
        self._capitals = self.chance(0.55)
        self._title_case = self.chance(0.5)
        by_month = self.kind.name in ("pharma", "nameplate") and self.chance(0.65)
        self._date_pattern = self.pick("months" if by_month else "dates")
        self._day = date(2022, 1, 1) + timedelta(days=random.randrange(4000))
        self._unit = self.pick("weight_units")
        self._unit_place = random.choice(["value", "value", "value", "caption", "caption", "none"])
        self._unit_space = random.choice(["", " ", " ", "  "])
        self._with_pounds = (
            self.language == "en" and self._unit.lower() == "kg" and self.chance(0.45)
        )
        self._pounds_form = random.choice(
            ["K  P", "K   P", "K P", "K / P", "K (P)", "P (K)", "P  K"]
        )
        self._decimals = random.choice([1, 1, 1, 2, 2, 3, 0])
        comma_share = {"en": 0.08, "zh": 0}.get(self.language, 0.7)
        self._net = 10 ** random.uniform(-0.7 if self.kind.name == "retail" else 0.2, 3.1)
        self._decimals = self._decimals if self._net > 2 else random.choice([2, 3])
        is_plain = self._decimals < 3 or self._net < 0.8
        self._mark = "," if is_plain and self.chance(comma_share) else "."

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def pick(self, key: str, language: str | None = None) -> str:
        words = vocabulary()
        return self.random.choice(words[language or self.language].get(key) or words["en"][key])

    def cased(self, text: str) -> str:
        parts = re.split(r"(\{\w+\})", text)
        parts[::2] = [part.upper() if self._capitals else part for part in parts[::2]]
        return "".join(parts)

    def entries(self) -> list[tuple[str, str]]:
        """Captions and their values, fields and decoys alike. A caption may be empty."""
        names = self.names
        if self.chance(0.5):
            names.sort(key=lambda name: "weight" in name)
        entries = self._weights([name for name in names if "weight" in name])
        at = next((index for index, name in enumerate(names) if "weight" in name), 0)
        others = [self._entry(name) for name in names if "weight" not in name]
        entries = [*others[:at], *entries, *others[at:]]
        for _ in range(self.random.choice([0, 1, 1, 2, 2, 3, 4, 5])):
            decoy = self._decoy_entry(self.random.choice(self.kind.decoys))
            entries.insert(self.random.randint(0, len(entries)), decoy)
        if self.chance(0.5):
            self.random.shuffle(entries)
        return entries or [self._decoy_entry("bare")]

    def loose_product_code(self) -> str | None:
        """One with no caption, which stands out by its size and its place instead."""
        if "product_code" not in self.names or not self._is_uncaptioned("product_code"):
            return None
        self.names.remove("product_code")
        return self._value("product_code", self._product_code())

    def address(self) -> list[str]:
        lead = [self.pick("address_lead") + ":" * self.chance(0.8)] * self.chance(0.7)
        person = f"{self._made_up_word()} {self._made_up_word()}"
        name = [self.firm() if self.chance(0.6) else person]
        lines = [self.filled("streets"), self.filled("towns")]
        lines += [self.filled("towns")] * self.chance(0.4)
        if self.kind.name != "shipping":
            lead, name, lines = [], [], [", ".join(lines[:2])]
        return [self.cased(line) for line in (*lead, *name, *lines)]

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

    def title(self) -> tuple[str, str]:
        """And the field that it is."""
        if self.chance(0.4 if self.language == "zh" else 0.12):
            goods = [self.pick("goods")] * self.chance(0.4)
            return "section_1", self._joined([*goods, self.pick("headings")])
        return "product_name", self.product_name()

    def product_name(self) -> str:
        if self.kind.name == "pharma":
            return f"{self._made_up_word()} {self.filled('medicines')}"
        if self.kind.name == "nameplate":
            return self.pick("equipment")
        has_quality = self.language in ("en", "zh") and self.chance(0.75)
        words = [self._made_up_word()] * (self.language != "zh" and self.chance(0.2))
        words += [*[self.pick("quality")] * has_quality, self.pick("goods")]
        has_sizes = self.language != "zh" and self.chance(
            0.5 if self.kind.name == "fresh" else 0.12
        )
        words += [self.filled("sizes") for _ in range(self.random.randint(1, 2) * has_sizes)]
        text = self._joined(words)
        return text[0].upper() + text[1:]

    def filled(self, key: str) -> str:
        """A phrase in which 9 is any digit, a lone A any letter, and ~ a place."""
        phrase = re.sub(
            r"(?<![0-8:])9+(?![0-8])|(?<![A-Za-z])A+(?![A-Za-z])",
            lambda slots: fill_shape(slots[0], self.random),
            self.pick(key),
        )
        is_made_up = self.language != "zh" and (key in ("streets", "towns") or self.chance(0.3))
        place = self._made_up_word() if is_made_up else self.pick("words")
        return re.sub("(?<!V)~", place, phrase)

    def made_up_line(self) -> str:
        """Print in words that no list holds, with a number here and there."""
        random = self.random
        if self.language == "zh":
            known = sorted(set("".join(vocabulary()["zh"]["notes"] + vocabulary()["zh"]["goods"])))
            words = [
                "".join(random.choices(known, k=random.randint(2, 6))) + "，" for _ in range(4)
            ]
        else:
            words = [self._made_up_word().lower() for _ in range(5)]
        words = words[: random.randint(1, 5)]
        for _ in range(random.choice([0, 0, 1, 1, 2])):
            number = self._decoy(random.choice(["short", "short", "code", "number"]))
            words.insert(random.randint(0, len(words)), number)
        return self.cased(self._joined(words).capitalize())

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
        digits = str(random.randrange(9)) + fill_shape("9" * 12, random)
        chosen = [("01", f"{digits}{gs1_standard_check_digit(digits)}")]
        chosen += random.sample(list(elements.items()), random.randint(1, 4))
        space = random.choice(["", "", " "])
        return [f"({identifier}){space}{value}" for identifier, value in chosen]

    def _joined(self, words: list[str]) -> str:
        return ("" if self.language == "zh" else " ").join(words)

    def _made_up_word(self) -> str:
        """Stands for the names, places and captions that no list holds."""
        pick = self.random.choice
        syllables = (
            pick([*"bcdfghklmnprstvwz", "st", "ch", "br", "tr", "sh", ""])
            + pick([*"aaeeiouy", "ea", "ou"])
            + pick(["", "", "", *"nrlstmdx", "ng", "ck"])
            for _ in range(pick([1, 2, 2, 3]))
        )
        return "".join(syllables).title()

    def _is_uncaptioned(self, name: str) -> bool:
        return self.chance(self.kind.uncaptioned.get(name, 0))

    def _caption(self, key: str) -> str:
        if self.kind.name == "shipping" and self.chance(0.55):
            key = {"ship_date": "any_date", "gross_weight": "any_weight"}.get(key, key)
        caption = self.pick(key)
        if self.is_bilingual:
            joints = [" ", "/", ""] if self.language == "zh" else ["/", " / ", " / "]
            caption += self.random.choice(joints) + self.pick(key, self._second)
        if self._title_case:
            caption = re.sub(r"(?<= )[a-z]", lambda letter: letter[0].upper(), caption)
        return self.cased(caption)

    def _value(self, name: str, printed: str, canonical: str | None = None) -> str:
        self.printed[name], self.canonical[name] = printed, canonical or printed
        return f"{{{name}}}"

    def _entry(self, name: str) -> tuple[str, str]:
        random, caption = self.random, self._caption(name)
        if self.chance(_BLANK_SHARE):
            return caption, ""
        caption = "" if self._is_uncaptioned(name) else caption
        if name == "product_name":
            is_new = name not in self.canonical
            return (caption, self.prose(name, self.product_name())) if is_new else ("", "")
        if name == "product_code" and self.kind.name == "pharma":
            return "PC", self._value(name, fill_shape("0" + "9" * 13, random))
        if name == "product_code":
            code = self._product_code() if self.chance(0.6) else self._code()
            return caption or self._caption(name), self._value(name, code)
        if name in ("batch", "order_number"):
            is_number = self.chance(0.2 if name == "batch" else 0.6)
            digits = fill_shape("9" * random.randint(4, 10), random)
            return caption, self._value(name, digits if is_number else self._code())
        if name == "box_number":
            return caption, self._box_number()
        if name == "time":
            time = f"{random.randrange(24):02}:{random.randrange(60):02}"
            return caption, self._value(
                name, time + f":{random.randrange(60):02}" * self.chance(0.2)
            )
        if name == "pieces":
            count = self._value(name, str(round(10 ** random.uniform(0, 2.6))))
            unit = random.choice(["", " "]) + self.pick("count_units")
            return caption, count + unit * (not caption or self.chance(0.4))
        day = self._day + timedelta(days=random.randint(*_DAYS_LATER.get(name, (-9, 9))))
        iso = day.isoformat() if "D" in self._date_pattern else day.isoformat()[:7]
        if name == "other_date" and caption and self.chance(0.3):
            caption = self.cased(self._made_up_word())
        value = self._value(name, spell_date(self._date_pattern, day, self._has_small_months), iso)
        if "time" not in self.names and "time" not in self.printed and self.chance(0.06):
            value += " " + self._entry("time")[1]
        return caption, value

    @property
    def _has_small_months(self) -> bool:
        return self._title_case and not self._capitals

    def _box_number(self) -> str:
        if not self.chance(0.8 if self.kind.name == "shipping" else 0.1):
            return self._value("box_number", self._serial())
        total = round(10 ** self.random.uniform(0, 3.2))
        number, word = str(self.random.randint(1, total)), self.cased(self.pick("of"))
        return self._value("box_number", number) + (
            f"/{total}" if word == "/" else f" {word} {total}"
        )

    def _decoy_entry(self, kind: str) -> tuple[str, str]:
        if kind == "blank":
            return self._caption(
                self.random.choice(["batch", "production_date", "expiry_date"])
            ), ""
        if kind == "price":
            price = f"{self.random.uniform(0.5, 60):.2f}".replace(".", self._mark)
            return self._caption("other_number"), f"{price} {self.pick('money')}"
        if kind in ("unknown", "bare"):
            value = self._decoy(self.random.choice(["code", "code", "short", "number"]))
            return self.cased(self._made_up_word()) * (kind == "unknown"), value
        return self._caption(f"other_{kind}"), self._decoy(kind)

    def _weights(self, names: list[str]) -> list[tuple[str, str]]:
        amounts = {
            "net_weight": self._net,
            "gross_weight": self._net * self.random.uniform(1.03, 1.2),
        }
        if self.chance(0.4):
            names = names[::-1]
        numbers = {name: f"{amounts[name]:.{self._decimals}f}" for name in names}
        grouping = "," * (self._mark == "." and self._decimals in (1, 2) and self.chance(0.5))
        spelled = {name: f"{amounts[name]:{grouping}.{self._decimals}f}" for name in names}
        values = [self._value(n, spelled[n].replace(".", self._mark), numbers[n]) for n in names]
        unit = self._unit_space + self._unit
        if len(names) == 2 and not self.is_bilingual and self.chance(0.04):
            return [("/".join(map(self._caption, names)), "/".join(values) + unit)]
        entries = []
        for name, value in zip(names, values, strict=True):
            caption = self._caption(name)
            if self._with_pounds:
                amount = f"{amounts[name] * 2.2046:.{self._decimals}f}"
                pounds = self._value(f"{name}_lb", amount.replace(".", self._mark), amount)
                pounds += self._unit_space + self.random.choice(["lb", "lb", "LB", "lbs"])
                sides = {"K": value + unit, "P": pounds}
                value = "".join(sides.get(mark, mark) for mark in self._pounds_form)
            elif self._unit_place == "caption":
                caption += self.random.choice(["(%s)", " (%s)", " (%s)", " %s", "/%s"]) % self._unit
            elif self._unit_place == "value":
                value += unit
                if len(names) == 1 and self._is_uncaptioned(name):
                    is_said = name == "net_weight" and self.language == "en"
                    caption, value = "", value + self.cased(" net") * is_said
            if caption and self.chance(_BLANK_SHARE):
                value = re.sub(r"\{\w+\}", "", value)
                for lost in (name, f"{name}_lb"):
                    self.canonical.pop(lost, None)
            entries.append((caption, value))
        return entries

    def _product_code(self) -> str:
        return fill_shape(self.random.choice(_PRODUCT_SHAPES), self.random)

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
        if kind == "weight":
            number = f"{self._net * random.uniform(0.03, 0.5):.{self._decimals}f}"
            unit = (self._unit_space + self._unit) * (self._unit_place == "value")
            return number.replace(".", self._mark) + unit
        if kind == "number":
            return f"{random.uniform(0, 99):.{random.randint(1, 2)}f}" + random.choice(
                ["", "", "%"]
            )
        if kind == "code":
            return self._code() if self.chance(0.5) else self._serial()
        if kind == "word":
            return self.cased(self.pick("words"))
        shapes = {"short": _SHORT_SHAPES, "phone": _PHONE_SHAPES, "digits": _DIGITS_SHAPES}
        return fill_shape(random.choice(shapes[kind]), random)
