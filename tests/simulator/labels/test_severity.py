from decimal import Decimal
from random import Random

import numpy as np
import pytest

from edge_app.simulator.labels import make_layout, marks, misprints, wording
from edge_app.simulator.labels.content import draw_values
from edge_app.simulator.labels.lettering import Pen, region, write
from edge_app.simulator.labels.printing import Order
from edge_app.simulator.labels.typefaces import InkJet, shipped_font

FACES = [shipped_font("sans"), shipped_font("serif"), InkJet(1.15)]


def attempts(mark):
    """The ink before and after, the value, and what the mark returned."""
    for seed in range(150):
        ink = np.zeros((80, 280), np.uint8)
        value = write(ink, Pen(FACES[seed % 3], 24), "B2718.40", 30, 52)
        before = ink.copy()
        yield before, ink, value, mark(ink, value, Random(seed))


@pytest.mark.parametrize(
    ("mark", "least", "most"),
    [
        (marks.void, 0.3, 0.75),
        (marks.scratch, 0.3, 0.75),
        (marks.dead_columns, 0.25, 0.75),
        (marks.dead_rows, 0.12, 0.9),
        (marks.cut_off, 0.35, 1),
    ],
)
def test_a_mark_takes_its_share_of_a_character_or_nothing(mark, least, most):
    made = 0
    for before, after, value, span in attempts(mark):
        if span is None:
            assert np.array_equal(before, after)
            continue
        made += 1
        kept = min(region(after, c).sum() / region(before, c).sum() for c in value.characters)
        assert least <= 1 - kept <= most
    assert made >= 15


def test_a_blot_adds_ink_inside_the_value():
    blotted = [attempt for attempt in attempts(marks.blot) if attempt[3]]
    assert len(blotted) >= 15
    for before, after, value, _ in blotted:
        assert np.count_nonzero(region(after > before, value.box)) >= 0.1 * value.height**2


@pytest.mark.parametrize(
    "spoil", [misprints.drop_digit, misprints.double_digit, misprints.confuse_character]
)
def test_no_misprint_is_merely_another_good_label(spoil):
    checked = 0
    for layout in map(make_layout, range(15)):
        for seed in range(40):
            random = Random(seed)
            values = draw_values(layout.product, random)
            right = dict(values.printed)
            order = Order(values, values.canonical)
            name = spoil(layout, order, random)
            if name is None or name in order.gaps:
                assert values.printed == right
                continue
            checked += 1
            plan, wrong = layout.product.fields[name], values.printed[name]
            assert wrong != right[name]
            if name not in misprints.fixed_fields(layout) and not plan.has_fixed_length:
                assert Decimal(wrong.replace(",", ".")) > 5 * Decimal(values.canonical[name])
    assert checked > 200


@pytest.mark.parametrize("name", ["chinese_sans", "chinese_serif"])
def test_the_font_subsets_hold_every_character_of_the_wording(name):
    face = shipped_font(name)
    missing = face.glyph("龘").ink
    for character in set(repr(wording.CHINESE)) - {" "}:
        assert not np.array_equal(face.glyph(character).ink, missing), character
