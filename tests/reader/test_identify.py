from itertools import product

import cv2
import numpy as np
import pytest

from edge_app.label.base import Box
from edge_app.label.recipe import TaughtLabel, Zone
from edge_app.reader import identify
from edge_app.reader.compare.seen import examine
from edge_app.reader.embedding import NETWORK
from edge_app.reader.geometry import Pyramid, cut_out
from edge_app.reader.images import to_grey
from edge_app.reader.locate.outlines import Scene
from edge_app.reader.locate.shortlist import shortlist
from edge_app.reader.pipeline import read
from edge_app.reader.template import Template
from edge_app.simulator.labels import make_layout, render_carton
from edge_app.teaching.twins import twins_of
from tests.drawn import BOARD, FONT, ROWS, frame, label, lesson

TITLES = {
    "fine": "HARBOUR MILLS FINE FLOUR",
    "rye": "HARBOUR MILLS RYE FLOUR",
    "plus": "HARBOUR MILLS FINE FLOUR PLUS",
    "type_550": "HARBOUR MILLS TYPE 550",
    "type_650": "HARBOUR MILLS TYPE 650",
}


@pytest.fixture(scope="module")
def teach(models):
    """Another recipe of the flour label's layout. Its fields are the same, so one lesson serves."""
    recipe = lesson(
        frame(label()), models, batch=ROWS["batch"][1], net_weight="208.5"
    ).taught.recipe

    def taught(name, artwork, **changes):
        photo = frame(artwork)
        corners = Scene(photo).stock()[0]
        corners = np.roll(corners, -corners.sum(axis=1).argmin(), axis=0)
        flat = np.float32([(0, 0), (800, 0), (800, 533), (0, 533)])
        to_flat = cv2.getPerspectiveTransform(corners, flat)
        reference = cv2.warpPerspective(to_grey(photo), to_flat, (800, 533))
        return Template(TaughtLabel(recipe.model_copy(update={"name": name, **changes}), reference))

    return taught


@pytest.fixture(scope="module")
def family(teach):
    return {name: teach(name, label(title=title)) for name, title in TITLES.items()}


def named(photo, templates, models, favoured=None):
    reading = read(photo, list(templates), models, favoured)
    return reading.label_type, sorted({flaw.code.value for flaw in reading.flaws})


def stamped(artwork, text):
    """With print that changes from carton to carton, but is no field."""
    return cv2.putText(artwork, text, (520, 400), cv2.FONT_HERSHEY_SIMPLEX, 1, 25, 2, cv2.LINE_AA)


@pytest.mark.parametrize("name", TITLES)
def test_twins_are_told_apart_whatever_the_job(family, models, name):
    photo = frame(label(title=TITLES[name], batch="B1111-000", net_weight="97.3"), turns=1)
    job = "type_550" if name == "type_650" else "fine"
    assert named(photo, family.values(), models, job) == (name, [])


@pytest.fixture
def examined(monkeypatch):
    layouts = []
    monkeypatch.setattr(identify, "examine", lambda *a: layouts.append(a[1]) or examine(*a))
    return layouts


def test_of_many_alike_recipes_a_jobs_reject_is_held_against_few(teach, models, examined):
    titles = {f"type_{n}": f"HARBOUR MILLS TYPE {n}" for n in range(550, 560)}
    many = [teach(name, label(title=title)) for name, title in titles.items()]
    photo = frame(label(title=titles["type_558"], batch="B1111-000"), turns=1)
    assert named(photo, many, models, "type_550") == ("type_558", [])
    assert len(examined) == 5


@pytest.mark.slow
def test_with_no_job_a_few_tries_find_one_of_many_products_and_sizes(teach, models, examined):
    def photo(flour, grams, **values):
        return label(title=f"{flour} FLOUR", captions={"pieces": f"COUNT {grams}g:"}, **values)

    kinds = list(product(("WHEAT", "SPELT", "MAIZE", "BARLEY"), (250, 350, 500, 550, 750, 800)))
    many = [teach(f"{flour}_{grams}", photo(flour, grams)) for flour, grams in kinds]
    for flour, grams in kinds:
        examined.clear()
        seen = frame(photo(flour, grams, batch="B1111-000"), turns=1)
        assert named(seen, many, models) == (f"{flour}_{grams}", [])
        assert len(examined) <= 8
    twins = [*many, Template(many[17].taught)]
    assert named(frame(photo(*kinds[17])), twins, models) == (None, ["unknown_label"])


def test_a_tie_of_three_ends_the_search(family, models, examined):
    copies = [Template(family["fine"].taught) for _ in range(20)]
    assert named(frame(label()), copies, models) == (None, ["unknown_label"])
    assert len(examined) == 3


def test_a_twin_whose_telling_word_is_gone_is_rejected_even_for_its_job(family, models):
    artwork = label()
    left = 30 + round(FONT.getlength("HARBOUR MILLS "))
    cv2.rectangle(artwork, (left, 20), (left + 190, 62), 60, cv2.FILLED)
    reading = read(frame(artwork), [family["fine"], family["rye"]], models, favoured="fine")
    assert reading.flaws


def test_a_label_taught_twice_is_the_jobs_and_else_nobodys(teach, models):
    zones = (Zone(kind="variable", box=Box(577, 418, 680, 446)),)
    times = {"old": "10:47", "new": "23:58"}
    both = [teach(name, stamped(label(), time), zones=zones) for name, time in times.items()]
    photo = frame(stamped(label(), "06:12"))
    assert named(photo, both, models, "old") == ("old", [])
    assert named(photo, both, models, "new") == ("new", [])
    assert named(photo, both, models) == (None, ["unknown_label"])


def test_teaching_knows_a_twin_that_no_fixed_print_tells_apart(teach, family, models):
    again, others = teach("again", label(batch="B1111-000")), [t.taught for t in family.values()]
    assert twins_of(again.taught, others, models) == ["fine"]


def test_the_embedding_picks_the_type_and_the_way_up(family, models):
    cartons = [render_carton(make_layout(seed), 0) for seed in range(4)]
    others = [
        Template(TaughtLabel(family["fine"].recipe, flat))
        for flat in (cut_out(to_grey(carton.frame), carton.corners) for carton in cartons)
    ]
    for seed, template in enumerate(others):
        carton = render_carton(make_layout(seed), 1)
        corners, photo = np.array(carton.corners), Pyramid(to_grey(carton.frame))
        outline = np.roll(corners, seed, axis=0)
        best, *_ = shortlist(photo, outline, [family["fine"], *others], models.own(NETWORK))
        assert best.template is template
        assert np.array_equal(best.corners, corners)
        assert named(carton.frame, family.values(), models, "fine")[0] is None


def test_a_label_in_the_same_house_style_is_rejected(family, models):
    artwork = label(title="QUAY ROAD SUGAR REFINERY")
    artwork[245:] = label()[245:, ::-1]
    assert named(frame(artwork), [family["fine"]], models, "fine")[1]


@pytest.mark.parametrize("colour", [BOARD, (236, 238, 238)], ids=["notch", "tag"])
def test_a_label_with_a_broken_outline_is_still_named(family, models, colour):
    photo = cv2.rectangle(frame(label()), (740, 330), (1150, 560), colour, cv2.FILLED)
    assert named(photo, [family["fine"]], models)[0] == "fine"


def test_a_second_label_of_another_known_type_is_seen(family, models):
    photo = frame(label(), label(title=TITLES["rye"]))
    assert named(photo, family.values(), models, "fine")[1] == ["two_labels"]


def test_references_are_not_kept_in_memory(family, models):
    fetched = []

    def fetch():
        fetched.append(1)
        return family["fine"].taught.reference

    templates = [Template(TaughtLabel(family["fine"].recipe, fetch)) for _ in range(40)]
    assert not fetched
    for template in [*templates, *templates]:
        template.embedding(models.own(NETWORK))
    assert len(fetched) == 40
    assert templates[0].reference.image.size and len(fetched) == 41
