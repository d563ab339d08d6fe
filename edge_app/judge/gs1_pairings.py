"""Which GS1 elements need or exclude each other, across all the symbols of one label.

These are the pairings of GS1's Barcode Syntax Dictionary. Each set of AIs is a regular expression.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import combinations

from edge_app.judge.elements import Element, family
from edge_app.messages.message import Message

_TRADE_MEASURE = "3[12]..|35[0-267].|36[014-6]."
_NEEDS = {
    "1[01356]": "01 02 03 8006 8026",
    "17": "01 02 03 255 8006 8026",
    "20|24[0-2]|422|7001": "01 02 8006 8026",
    f"30|{_TRADE_MEASURE}|42[3-7]|700[235-9]|701[01]|703.|800[58]": "01 02",
    "22|235|243|337.|392.|71.|8001|8014|8200": "01",
    "21": "01 03 8006",
    "25[01]|702[01]|7240|8012": "01 8006",
    "723.": "01 8004",
    "33[0-6].|34..|35[3-5].|36[237-9].|8009": "00 01",
    "37|403|43(?!03|13)..|7041": "00",
    "02|8026": "37",
    "37": "02 8026",
    "12|391.|415": "8020",
    "250": "21",
    "254": "414",
    "390.": "255 8020",
    "39[235].": "30 31.. 32.. 35.. 36..",
    "394.|8111": "255",
    "427": "422",
    "4303": "4302",
    "4313": "4312",
    "7004": "01+10",
    "7020": "416",
    "7022": "7021",
    "724[12]|725[3-6]|8019": "8017 8018",
    "725[0-279]": "8018",
    "7258": "8018+7259",
    "8007|8020": "415",
    "8011": "8010",
    "8030": "00 01+21 253 255 8003 8004 8006+21 8010+8011 8017 8018",
    "8040": "01+21",
    "804[1-3]": "01+21+8040",
}
"""Each needs one of the partners, or all that a plus joins."""
_EXCLUDES = {
    "01": "02|03|37|255|8006",
    "03": "02|37",
    "21": "235",
    "255": "02|415|8006|8020|8026",
    "390.": "39[14].|8111",
    "392.": "39[35].",
    "395.": "393.|8005",
    "394.": "8111",
    "421": "420|4307",
    "426": "42[2-5]",
    "4330": "4331",
    "4332": "4333",
    "7250": "7251",
    "7256|7259": "725[3-5]",
    "7256": "7259",
    "8006": "37|8026",
    "8017": "8018",
    "8026": "02",
}


def pairing_faults(
    elements: Sequence[Element], needs_measure: bool = True, taught: Collection[str] = ()
) -> list[str]:
    """The `taught` AIs stand together on every good label, whatever GS1 says of that."""
    accepted = set(_pairings(taught))
    faults = [*_repeats(elements)]
    faults += (each for each in _pairings([e.ai for e in elements]) if each not in accepted)
    faults += _unmeasured(elements) if needs_measure else ()
    return list(dict.fromkeys(faults))


def _unmeasured(elements: Sequence[Element]) -> Iterator[str]:
    """A GTIN-14 that starts with 9 names an item only together with its measure."""
    if not any(re.fullmatch(f"30|8001|{_TRADE_MEASURE}", element.ai) for element in elements):
        for element in elements:
            if element.ai in ("01", "02") and element.data.startswith("9"):
                yield Message(
                    "({}) starts with 9, so it needs a count or a measure with it", element.ai
                )


def _repeats(elements: Sequence[Element]) -> Iterator[str]:
    for first, second in combinations(dict.fromkeys(elements), 2):
        if family(first.ai) == family(second.ai):
            yield Message("{} conflicts with {}", *(f"({e.ai}){e.data}" for e in (first, second)))


def _pairings(ais: Collection[str]) -> Iterator[str]:
    def present(pattern: str) -> list[str]:
        return [ai for ai in ais if re.fullmatch(pattern, ai)]

    for needy, partners in _NEEDS.items():
        for ai in present(needy):
            if not any(all(map(present, each.split("+"))) for each in partners.split()):
                yield Message("({}) needs {} with it", ai, _named(partners))
    for one, others in _EXCLUDES.items():
        for ai in present(one):
            yield from (
                Message("({}) may not stand with ({})", ai, other) for other in present(others)
            )


def _named(partners: str) -> str:
    if partners.startswith(("01 02", "30 ")):
        return "a GTIN" if partners.startswith("01") else "a count or a measure"
    return " / ".join(f"({each.replace('+', ')+(')})" for each in partners.split())
