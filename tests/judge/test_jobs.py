import pytest

from edge_app.errors import UserError
from edge_app.judge.any_layout import make_any_layout_job
from edge_app.judge.jobs import make_job
from edge_app.label.formats import FieldFormat
from edge_app.label.job import AnyLayout
from tests.judge.labels import (
    CASE,
    GTIN,
    SYMBOL,
    VALUES,
    codes,
    decimal,
    inspect,
    integer,
    recipe_of,
)


@pytest.mark.parametrize(
    ("name", "typed", "expected"),
    [
        ("production_date", "14-mar-28", {"production_date": "2028-03-14"}),
        ("production_date", "2028-03-14", {"production_date": "2028-03-14"}),
        ("production_date", "2028/3/14", {"production_date": "2028-03-14"}),
        ("production_date", "Mar 14, 2028", {"production_date": "2028-03-14"}),
        ("production_date", "14.03.2028 00:00", {"production_date": "2028-03-14"}),
        ("(11)", "14 March 2028", {"(11)": "2028-03-14"}),
        ("net_weight", "12,50 kg", {"net_weight": "12.50"}),
        ("batch", " Ｋ２０４ ", {"batch": "K204"}),
        ("GTIN", GTIN[1:], {"(01)": GTIN}),
        ("10", "K204", {"(10)": "K204"}),
        ("(11)", "280314", {"(11)": "2028-03-14"}),
        ("(11)", "280300", {"(11)": "2028-03"}),
        ("(3103)", "12.5", {"(3103)": "12.5"}),
    ],
)
def test_either_spelling_makes_a_job_that_the_label_meets(name, typed, expected):
    job = make_job([CASE], "case", {name: typed})
    assert job.expected == expected
    assert make_job([CASE], "case", job.expected) == job
    assert codes(inspect(CASE, VALUES, SYMBOL, job=job)) == []


@pytest.mark.parametrize(
    "typed", [{"gtin": "4006381333931"}, {"(3101)": "13"}, {"net_weight": "12"}, {"10": "K20"}]
)
def test_another_value_is_rejected(typed):
    job = make_job([CASE], None, typed)
    assert codes(inspect(CASE, VALUES, SYMBOL, job=job)) == ["unexpected_value"]


@pytest.mark.parametrize(
    ("recipe", "typed", "cause"),
    [
        ("tray", {}, "no recipe 'tray'; taught so far: case"),
        ("case", {"lot": "K204"}, "no field 'lot'.*batch"),
        ("case", {"batch": "K2040"}, "shape A999"),
        ("case", {"net_weight": "1,250"}, "write 1250 or 1.2500"),
        ("case", {"net_weight": "1.250"}, "write 1250 or 1.2500"),
        ("case", {"(3101)": "1.250"}, "write 1250 or 1.2500"),
        ("case", {"net_weight": "12.55"}, "more decimals than the label prints"),
        ("case", {"net_weight": "1,25,0"}, "decimal number such as"),
        ("case", {"production_date": "03/04/2028"}, "2028-03-04 or 2028-04-03"),
        ("case", {"batch": ""}, "shape A999"),
        ("case", {"production_date": "14/03/28"}, "DD-MMM-YY"),
        ("case", {"gtin": "04012345678902"}, "check digit"),
        ("case", {"gtin": GTIN + "10A"}, "too long"),
        ("case", {"(3101)": "000125"}, "give the value"),
        ("case", {"gtin": GTIN, "01": "4006381333931"}, "two values"),
    ],
)
def test_a_bad_job_is_refused_with_its_cause(recipe, typed, cause):
    with pytest.raises(UserError, match=cause):
        make_job([CASE], recipe, typed)


def test_a_date_that_two_recipes_would_read_differently_is_not_guessed():
    recipes = [
        recipe_of({"made": FieldFormat(type="date", pattern=pattern)})
        for pattern in ("DD/MM/YY", "MM/DD/YY")
    ]
    with pytest.raises(UserError, match="name the recipe"):
        make_job(recipes, None, {"made": "01/02/28"})
    with pytest.raises(UserError, match="without a barcode"):
        make_job(recipes, None, {"gtin": GTIN})


@pytest.mark.parametrize(
    ("format", "typed", "value"),
    [
        *((decimal("206.3"), typed, "1168.5") for typed in ("1.168,5", "1,168.5", "1 168,5 kg")),
        (decimal("2.063"), "1,250", "1.250"),
        (decimal("2.063"), "1.250", "1.250"),
        (FieldFormat(type="decimal", thousands=".", examples=["2.5"]), "1.250", "1250"),
        (FieldFormat(type="decimal", thousands=",", examples=["2.5"]), "1,250", "1250"),
        (FieldFormat(type="decimal", thousands=".", examples=["2.063"]), "1,250", "1.2500"),
        (integer("12"), "1,234,567", "1234567"),
        (integer("12"), "024.0", "24"),
        (
            FieldFormat(type="code", shapes=["A9999-999"], examples=["D1-1"]),
            "k8791-220",
            "K8791-220",
        ),
        (FieldFormat(type="code", shapes=["A9"], examples=["d1"]), "k8", "k8"),
        (FieldFormat(type="text", examples=["ACME"]), "Bolt Ltd", "BOLT LTD"),
    ],
)
def test_a_value_is_settled_by_how_the_label_prints_it(format, typed, value):
    recipe = recipe_of({"field": format})
    assert make_job([recipe], None, {"field": typed}).expected == {"field": value}
    assert make_job([recipe], None, {"field": value}).expected == {"field": value}


@pytest.mark.parametrize("name", ["net_weight", "pieces", "(3102)", "(37)"])
def test_no_weight_or_count_is_below_zero(name):
    with pytest.raises(UserError, match="'-3' is below zero"):
        make_any_layout_job(AnyLayout(require=("batch",)), {name: "-3"})


@pytest.mark.parametrize(("typed", "expected"), [("k4072", "K4072"), ("Ka72", "Ka72")])
def test_with_no_recipe_a_code_in_small_letters_gets_capitals(typed, expected):
    job = make_any_layout_job(AnyLayout(require=("batch",)), {"batch": typed})
    assert job.expected == {"batch": expected}
