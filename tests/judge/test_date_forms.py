"""Dates with no year or with the year of another era, and numbers with a plus sign."""

from datetime import date, datetime, timedelta, timezone

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge_app.judge.jobs import make_job
from edge_app.label.dates import canonical_date, parse_date, spell_date, with_year
from edge_app.label.formats import FieldFormat
from edge_app.label.rules import DateOrderRule, ExpiryRule, JulianRule, ProductionDayRule
from edge_app.teaching.request import FieldRequest, understand
from tests.judge.labels import DATE, GTIN, code, codes, inspect, recipe_of, symbol

DAY = FieldFormat(type="date", pattern="DD MMM")
DAYS = st.dates(date(2001, 1, 1), date(2098, 12, 31))


def at_noon(day):
    return datetime(day.year, day.month, day.day, 12, tzinfo=timezone.utc)


@pytest.mark.parametrize(
    ("name", "text", "pattern", "type", "value"),
    [
        ("use_by", "24 NOV", "DD MMM", "date", "--11-24"),
        ("anything", "17 JAN", None, "date", "--01-17"),
        ("anything", "29 Feb", None, "date", "--02-29"),
        ("sell_by", "APR 12", None, "date", "--04-12"),
        ("sell_by", "APR 45", None, "date", "2045-04"),
        ("anything", "3月14日", None, "date", "--03-14"),
        ("use_by", "24/11", "DD/MM", "date", "--11-24"),
        ("use_by", "117.03.14", "RRR.MM.DD", "date", "2028-03-14"),
        ("use_by", "29022571", "DDMMBBBB", "date", "2028-02-29"),
        ("batch", "MD-123", "MD-999", "code", "MD-123"),
        ("batch", "17 JAN", None, "code", "17 JAN"),
        ("power", "+1.50", None, "decimal", "1.50"),
        ("offset", "+2", None, "integer", "2"),
    ],
)
def test_they_are_taught(name, text, pattern, type, value):
    wanted = understand(FieldRequest(name, text, pattern=pattern))
    assert (wanted.format.type, wanted.value) == (type, value)


@settings(derandomize=True, max_examples=200)
@given(DAYS, st.sampled_from(["DD MMM", "M月D日", "RRR.MM.DD", "DDMMBBBB", "DD MMB", "RRRJJJ"]))
def test_a_date_reads_back_as_it_was_spelled(day, pattern):
    value = parse_date(pattern, spell_date(pattern, day))
    assert value == canonical_date(pattern, day)
    assert with_year(value, day + timedelta(days=170)) == str(day)


@settings(derandomize=True, max_examples=60)
@given(st.dates(date(2027, 12, 15), date(2028, 3, 3)), st.integers(1, 300))
def test_calendar_rules_hold_across_new_year_and_the_leap_day(today, life):
    rules = (
        ProductionDayRule(field="packed"),
        ExpiryRule(field="use_by", produced="packed", days=life),
        DateOrderRule(earlier="packed", later="use_by", min_days=life, max_days=life),
        JulianRule(field="batch", date="packed", pattern="YJJJ"),
    )
    recipe = recipe_of({"packed": DAY, "use_by": DAY, "batch": code("9999")}, rules=rules)

    def faults(days):
        use_by = today + timedelta(days=days)
        values = {"packed": f"{today:--%m-%d}", "use_by": f"{use_by:--%m-%d}"}
        return codes(inspect(recipe, values | {"batch": f"{today:%y%j}"[1:]}, now=at_noon(today)))

    assert faults(life) == []
    assert faults(life + 1) == faults(life - 1) == ["wrong_expiry", "date_order"]


@pytest.mark.parametrize(
    ("format", "packed", "use_by", "now", "faults"),
    [
        (DAY, "--12-28", "--01-04", at_noon(date(2027, 12, 28)), []),
        (DAY, "--01-04", "--12-28", at_noon(date(2028, 1, 4)), ["date_order"]),
        (DAY, "--12-28", "--01-04", None, ["clock_untrusted"]),
        (DATE, "2027-12-28", "--01-04", None, []),
        (DATE, "2028-01-04", "--12-28", None, ["date_order"]),
    ],
)
def test_dates_are_in_order_across_new_year(format, packed, use_by, now, faults):
    rule = DateOrderRule(earlier="packed", later="use_by")
    recipe = recipe_of({"packed": format, "use_by": DAY}, rules=(rule,))
    assert codes(inspect(recipe, {"packed": packed, "use_by": use_by}, now=now)) == faults


@pytest.mark.parametrize("typed", ["24 NOV", "24 nov", "Nov 24", "--11-24", "2027-11-24"])
def test_a_job_may_give_the_year_or_not(typed):
    job = make_job([recipe_of({"use_by": DAY})], None, {"use_by": typed})
    assert job.expected == {"use_by": "--11-24"}


def test_a_day_and_month_are_held_against_the_barcode():
    recipe, bars = recipe_of({"use_by": DAY}, {"use_by": "17"}), symbol(f"01{GTIN}17281124")
    assert codes(inspect(recipe, {"use_by": "--11-24"}, bars)) == []
    assert codes(inspect(recipe, {"use_by": "--11-25"}, bars)) == ["mismatch"]
