import time
from datetime import date, datetime, timedelta, timezone, tzinfo
from decimal import ROUND_HALF_UP, Decimal
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge_app.judge.calendar_days import day_code, expiry_date, production_days
from edge_app.judge.recipe_check import recipe_faults
from edge_app.label.job import Job
from edge_app.label.rules import (
    AllowedRule,
    DateOrderRule,
    ExpiryRule,
    JulianRule,
    KgLbRule,
    ProductionDayRule,
    RangeRule,
    Serial,
    TareRule,
)
from tests.judge.labels import (
    DATE,
    GTIN,
    MONTH,
    NOON,
    TEXT,
    code,
    codes,
    decimal,
    inspect,
    integer,
    recipe_of,
    symbol,
    symbol_spec,
)


def apply(rule, now=NOON, **fields):
    recipe = recipe_of({name: format for name, (format, _) in fields.items()}, rules=[rule])
    return codes(inspect(recipe, {name: value for name, (_, value) in fields.items()}, now=now))


@pytest.mark.parametrize(
    ("format", "low", "high", "inside", "outside"),
    [
        (decimal(), "9,5", "20", ["9.5", "20.00"], ["9.49", "20.1", "100.0"]),
        (integer(), None, "24", ["0", "24"], ["25"]),
        (code("9999"), "0098", "0120", ["0098", "0100"], ["0097", "1000"]),
        (DATE, "01-JAN-28", None, ["2028-01-01"], ["2027-12-31"]),
    ],
)
def test_range(format, low, high, inside, outside):
    rule = RangeRule(field="it", min=low, max=high)
    assert all(apply(rule, it=(format, value)) == [] for value in inside)
    assert all(apply(rule, it=(format, value)) == ["out_of_range"] for value in outside)


def test_allowed_values_are_compared_by_type():
    rule = AllowedRule(field="it", values=("5", "12.50"))
    assert apply(rule, it=(decimal("5.0"), "12.5")) == []
    assert apply(rule, it=(decimal("5.0"), "12.6")) == ["not_allowed"]
    assert apply(rule, it=(TEXT, "12.5")) == ["not_allowed"]


@pytest.mark.parametrize(
    ("gross", "window", "passes"),
    [
        ("12.6", {}, True),
        ("12.5", {}, False),
        ("11.0", {}, False),
        ("13.3", {"min": "0.8", "max": "1.2"}, True),
        ("13.7", {"min": "0.8", "max": "1.2"}, True),
        ("13.2", {"min": "0.8"}, False),
        ("13.8", {"max": "1.2"}, False),
    ],
)
def test_tare(gross, window, passes):
    rule = TareRule(gross="gross", net="net", **window)
    result = apply(rule, gross=(decimal(), gross), net=(decimal(), "12.5"))
    assert result == ([] if passes else ["tare"])


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.integers(1_000, 300_000), st.sampled_from(["0.1", "0.01"]))
def test_kg_and_lb_rounded_from_one_weight_agree_and_a_pound_off_does_not(grams, step):
    def printed(weight):
        return decimal(), str(weight.quantize(Decimal(step), ROUND_HALF_UP))

    kg = Decimal(grams) / 1000
    lb = kg / Decimal("0.45359237")
    rule = KgLbRule(kg="kg", lb="lb")
    assert apply(rule, kg=printed(kg), lb=printed(lb)) == []
    assert apply(rule, kg=printed(kg), lb=printed(lb + 1)) == ["unit_mismatch"]


@pytest.mark.parametrize(
    ("later", "days", "passes"),
    [
        ((DATE, "2028-03-14"), {}, True),
        ((DATE, "2028-03-13"), {}, False),
        ((DATE, "2028-03-14"), {"min_days": 1}, False),
        ((DATE, "2028-03-17"), {"max_days": 3}, True),
        ((DATE, "2028-03-18"), {"max_days": 3}, False),
        ((MONTH, "2028-03"), {}, True),
        ((MONTH, "2028-02"), {}, False),
    ],
)
def test_date_order(later, days, passes):
    result = apply(DateOrderRule(earlier="a", later="b", **days), a=(DATE, "2028-03-14"), b=later)
    assert result == ([] if passes else ["date_order"])


@pytest.mark.parametrize(
    ("clock", "shift", "allowed"),
    [
        ("2028-12-31T23:59", {}, {"2028-12-31"}),
        ("2029-01-01T00:09", {}, {"2028-12-31", "2029-01-01"}),
        ("2029-01-01T00:10", {}, {"2029-01-01"}),
        ("2029-01-01T05:59", {"rollover": "06:00"}, {"2028-12-31"}),
        ("2029-01-01T06:00", {"rollover": "6:00", "grace_minutes": 0}, {"2029-01-01"}),
        ("2028-12-31T21:59", {"rollover": "22:00", "rollover_early": True}, {"2028-12-31"}),
        ("2028-12-31T22:30", {"rollover": "22:00", "rollover_early": True}, {"2029-01-01"}),
    ],
)
def test_production_day_follows_the_local_clock(clock, shift, allowed):
    now, rule = datetime.fromisoformat(clock + "+08:00"), ProductionDayRule(field="made", **shift)
    days = ("2028-12-30", "2028-12-31", "2029-01-01", "2029-01-02")
    assert {day for day in days if not apply(rule, now, made=(DATE, day))} == allowed


class SpringForward(tzinfo):
    """02:00 becomes 03:00."""

    def utcoffset(self, moment):
        return self.dst(moment)

    def dst(self, moment):
        return timedelta(hours=moment.hour >= 3)

    def fromutc(self, moment):
        return moment + timedelta(hours=moment.hour >= 2)


def test_the_grace_keeps_its_length_when_the_clocks_change():
    rule = ProductionDayRule(field="made", rollover="02:00", grace_minutes=30)
    for minute, expected in ((20, []), (40, ["wrong_date"])):
        now = datetime(2028, 3, 26, 3, minute, tzinfo=SpringForward())
        assert apply(rule, now, made=(DATE, "2028-03-25")) == expected


@pytest.mark.parametrize(
    ("rule", "field"),
    [
        (ProductionDayRule(field="it"), (DATE, "2028-03-14")),
        (ExpiryRule(field="it", days=1), (DATE, "2028-03-15")),
        (JulianRule(field="it"), (code("999"), "074")),
    ],
)
def test_a_rule_about_today_fails_on_a_wrong_or_untrusted_clock(rule, field):
    assert apply(rule, it=field) == []
    assert apply(rule, None, it=field) == ["clock_untrusted"]
    assert apply(rule, datetime(1970, 1, 1, tzinfo=timezone.utc), it=field) != []


@pytest.mark.parametrize(
    ("produced", "life", "expiry"),
    [
        ("2027-01-31", {"months": 1}, "2027-02-28"),
        ("2028-01-31", {"months": 1}, "2028-02-29"),
        ("2027-01-31", {"months": 1, "month_end": "first_of_next"}, "2027-03-01"),
        ("2012-08-31", {"months": 6, "month_end": "carry"}, "2013-03-03"),
        ("2028-02-29", {"months": 12}, "2029-02-28"),
        ("2027-01-30", {"months": 1, "days": 2}, "2027-03-02"),
        ("2027-01-30", {"months": 1, "days": 2, "days_first": True}, "2027-03-01"),
        ("2027-03-01", {"months": 12, "days": -1}, "2028-02-29"),
    ],
)
def test_expiry_arithmetic(produced, life, expiry):
    assert str(expiry_date(ExpiryRule(field="it", **life), date.fromisoformat(produced))) == expiry


def test_expiry_follows_the_printed_date_and_needs_no_clock():
    rule, made = ExpiryRule(field="use_by", produced="made", months=6), (DATE, "2020-08-31")
    assert apply(rule, None, made=made, use_by=(DATE, "2021-02-28")) == []
    assert apply(rule, None, made=made, use_by=(MONTH, "2021-02")) == []
    assert apply(rule, None, made=made, use_by=(DATE, "2021-03-01")) == ["wrong_expiry"]


@pytest.mark.parametrize(
    ("day", "style", "expected"),
    [
        ("2028-02-29", {}, "060"),
        ("2028-02-29", {"leap_day": 366}, "366"),
        ("2028-03-01", {"leap_day": 366}, "060"),
        ("2027-03-01", {"leap_day": 366, "pattern": "YJJJ"}, "7060"),
        ("2028-12-31", {"pattern": "JJJYY"}, "36628"),
    ],
)
def test_day_codes(day, style, expected):
    assert day_code(JulianRule(field="it", **style), date.fromisoformat(day)) == expected


def test_a_day_code_may_lie_inside_a_batch():
    rule = JulianRule(field="batch", date="made", pattern="YJJJ", position=2)
    made = (DATE, "2028-01-05")
    assert apply(rule, made=made, batch=(code("A9999A"), "L8005B")) == []
    assert apply(rule, made=made, batch=(code("A9999A"), "L8006B")) == ["wrong_day_code"]
    assert apply(JulianRule(field="day", date="made"), made=made, day=(integer(), "5")) == []


@pytest.mark.parametrize(
    ("format", "sound", "suspect"),
    [
        (decimal("12.5"), ["9.8", "4.2", "99.9"], ["2.5", "122.5", "12.55", "-12.5"]),
        (decimal("208.5"), ["150.0", "99.0"], ["20.5", "2008.5"]),
        (decimal("9.8", "12.25"), ["1.25", "36.0"], ["102.2", "9.825"]),
        (integer("24"), ["2", "240"], ["2440"]),
        (integer("4000"), ["400"], ["40"]),
    ],
)
def test_an_unconfirmed_number_must_look_like_the_taught_ones(format, sound, suspect):
    recipe = recipe_of({"it": format})
    assert all(codes(inspect(recipe, {"it": value})) == [] for value in sound)
    assert all(codes(inspect(recipe, {"it": value})) == ["number_shape"] for value in suspect)


def test_a_barcode_a_job_or_a_range_vouches_for_an_unusual_number():
    formats, values = {"it": decimal("12.5")}, {"it": "122.5"}
    barcode = symbol(f"01{GTIN}3101001225")
    assert codes(inspect(recipe_of(formats, {"it": "3101"}), values, barcode)) == []
    assert codes(inspect(recipe_of(formats), values, job=Job(expected=values))) == []
    assert apply(RangeRule(field="it", max="200"), it=(formats["it"], "122.5")) == []


def test_a_serial_may_count_through_any_length():
    recipe = recipe_of({"it": integer("5")}, serials=[Serial(source="it")])
    assert codes(inspect(recipe, {"it": "859"})) == []


def test_what_does_not_bear_on_a_number_does_not_vouch_for_it():
    optional = {"main": symbol_spec(required=False)}
    recipe = recipe_of({"it": decimal("12.5")}, {"it": "3101"}, barcodes=optional)
    assert codes(inspect(recipe, {"it": "122.5"})) == ["number_shape"]
    assert apply(RangeRule(field="it", min="1"), it=(decimal("12.5"), "122.5")) == ["number_shape"]
    assert apply(RangeRule(field="it", max="99"), it=(decimal("12.55"), "12.5")) == ["number_shape"]


def test_kg_and_lb_may_change_precision_together_but_not_alone():
    rule, kg, lb = KgLbRule(kg="kg", lb="lb"), decimal("22.42"), decimal("49.43")
    assert apply(rule, kg=(kg, "19.6"), lb=(lb, "43.3")) == []
    assert apply(rule, kg=(kg, "19.6"), lb=(lb, "43.28")) == ["number_shape"]


@pytest.mark.parametrize(
    ("parts", "fault"),
    [
        ({"rules": [RangeRule(field="nett", min="1")]}, "rules[1]: there is no field 'nett'"),
        ({"rules": [RangeRule(field="net", min="one")]}, "'one' is not a decimal number"),
        ({"rules": [RangeRule(field="net", min="10", max="9")]}, "min is above max"),
        ({"rules": [ProductionDayRule(field="net")]}, "this rule needs date"),
        ({"rules": [TareRule(gross="net", net="net")]}, "with itself"),
        ({"rules": [ExpiryRule(field="day", produced="month", days=9)]}, "without a day"),
        ({"serials": [Serial(source="21")]}, "serials[1]: '21' is neither"),
        ({"links": {"net": "3109"}}, "fields.net.link: '3109'"),
        ({"links": {"net": "3102"}, "barcodes": {}}, "there is no barcode 'main'"),
    ],
)
def test_faults_in_a_recipe_name_their_key(parts, fault):
    (found,) = recipe_faults(recipe_of({"net": decimal(), "day": DATE, "month": MONTH}, **parts))
    assert fault in found


@pytest.mark.parametrize("zone", [None, ZoneInfo("Europe/Berlin")], ids=["the computer's", "named"])
@pytest.mark.parametrize("rollover", ["00:00", "02:00", "02:30", "03:00"])
@pytest.mark.parametrize("night", ["2027-03-27T22:00+00:00", "2027-10-30T21:00+00:00"])
def test_a_date_that_has_run_out_never_comes_back(night, rollover, zone):
    rule = ProductionDayRule(field="made", rollover=rollover, grace_minutes=20)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "Europe/Berlin")
        time.tzset()
        moments = (datetime.fromisoformat(night) + timedelta(minutes=n) for n in range(420))
        days = [production_days(rule, moment.astimezone(zone)) for moment in moments]
    time.tzset()
    assert [each[0] for each in days] == sorted(each[0] for each in days)
    assert sum(len(each) == 2 for each in days) == 20
