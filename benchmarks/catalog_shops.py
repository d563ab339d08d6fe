"""A table of the receipts' shops, padded with look-alikes. Rules make all of it."""

import re
from collections import Counter
from random import Random

from rapidfuzz import fuzz

from edge_app.catalog.blocking import letters
from edge_app.catalog.table import Table

KINDS = ("branch", "neighbour", "namesake", "next door")
_LEGAL_FORM = re.compile(r"\b(?:SDN|BHD|S/B)\b")


def is_one_shop(first, second) -> bool:
    """Brackets part sister companies, and an address's end may name a chain's branch."""
    names, addresses = zip(first, second, strict=True)
    brackets = [letters("".join(re.findall(r"\(.*?\)", name))) for name in names]
    short, long = sorted(map(letters, addresses), key=len)
    return (
        brackets[0] == brackets[1]
        and fuzz.ratio(*(letters(_LEGAL_FORM.sub("", name)) for name in names)) >= 85
        and fuzz.partial_ratio(short[:50], long) >= 85
        and fuzz.partial_ratio(short[-12:], long) >= 75
    )


def merged_shops(truths):
    """Each shop in its commonest spelling, and each receipt's shop."""
    spelt = [(t.true_values["company"], t.true_values.get("address", "")) for t in truths]
    shops, shop_of = [], {}
    for spelling, _ in Counter(spelt).most_common():
        same = (place for place, shop in enumerate(shops) if is_one_shop(shop, spelling))
        shop_of[spelling] = next(same, len(shops))
        if shop_of[spelling] == len(shops):
            shops.append(spelling)
    return shops, [shop_of[spelling] for spelling in spelt]


def padded(shops, size, kinds=KINDS, seed=0):
    """The table, shuffled, and each shop's row in it."""
    random = Random(seed)
    words = sorted({word for name, _ in shops for word in re.findall("[A-Z]{3,}", name)})

    def renamed(name):
        parts = name.split()
        parts[random.randrange(len(parts))] = random.choice(words)
        return " ".join(parts)

    def renumbered(address):
        numbers = list(re.finditer("[0-9]+", address))
        if not numbers:
            return f"{random.randrange(1, 999)} {address}"
        start, end = random.choice(numbers).span()
        digits = max(2, end - start)
        return f"{address[:start]}{random.randrange(1, 10**digits)}{address[end:]}"

    makers = {
        "branch": lambda name, _: (name, renumbered(random.choice(shops)[1])),
        "neighbour": lambda _, address: (renamed(random.choice(shops)[0]), renumbered(address)),
        "namesake": lambda name, address: (renamed(name), address),
        "next door": lambda name, address: (name, renumbered(address)),
    }
    rows = {letters("".join(shop)): shop for shop in shops}
    while len(rows) < size:
        row = makers[random.choice(kinds)](*random.choice(shops))
        rows.setdefault(letters("".join(row)), row)
    shuffled = random.sample(list(rows.values()), len(rows))
    names, addresses = map(list, zip(*shuffled, strict=True))
    table = Table("shops", {"company": names, "address": addresses}, list(range(2, len(rows) + 2)))
    real = set(shops)
    places = {row: place for place, row in enumerate(shuffled) if row in real}
    return table, [places[shop] for shop in shops]
