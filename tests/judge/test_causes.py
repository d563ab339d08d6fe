import pytest

from edge_app.inspector import Inspector
from edge_app.judge.causes import likeliest_first
from edge_app.judge.verdict import judge
from edge_app.label.job import Job
from edge_app.label.reading import Flaw
from edge_app.label.reasons import Code
from edge_app.simulator.labels import Defect, render_carton, teach_layout
from edge_app.simulator.printer import LAYOUTS
from tests.judge.labels import CASE, NOON, SYMBOL, VALUES, reading_of


# Most are what the reader finds on rendered labels, in its order.
@pytest.mark.parametrize(
    ("found", "cause"),
    [
        ("added_print missing_print faded faded gap covered faded", "faded"),
        ("added_print faded", "faded"),
        ("missing_print changed_print faded clipped clipped", "clipped"),
        ("missing_print added_print wrong_colour covered covered", "covered"),
        ("changed_print missing_print damaged_print clipped gap", "damaged_print"),
        ("missing_print wrong_colour broken_outline", "broken_outline"),
        ("faded faded faded blurred", "blurred"),
        ("added_print missing_print missing_print", "missing_print"),
        ("blurred late", "late"),
    ],
)
def test_a_reject_leads_with_what_explains_the_rest(found, cause):
    flaws = tuple(Flaw(code=Code(code), detail="it is so") for code in found.split())
    reading = reading_of(VALUES, SYMBOL).model_copy(update={"flaws": flaws})
    inspection = judge(reading, CASE, Job(), NOON)
    ranked = likeliest_first(inspection)
    assert ranked[0].code == cause
    assert sorted(each.code for each in ranked) == sorted(found.split())


@pytest.mark.slow
@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_the_demos_faded_cartons_lead_with_faded_print(layout, models):
    inspector = Inspector([teach_layout(layout, models)], models)
    frames = (render_carton(layout, seed, Defect.FADED).frame for seed in range(44, 50))
    assert [likeliest_first(inspector.inspect(each))[0].code for each in frames] == ["faded"] * 6
