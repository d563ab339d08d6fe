import pytest

from edge_app.errors import UserError
from edge_app.teaching.request import AmbiguousFormat, FieldRequest, understand


@pytest.mark.parametrize(
    ("name", "text", "type", "value"),
    [
        ("box_number", "00412", "code", "00412"),
        ("batch", "25-01-07", "code", "25-01-07"),
        ("anything", "259307", "code", "259307"),
        ("pieces", "{2}PC", "integer", "2"),
        ("net_weight", "12,5 kg", "decimal", "12.5"),
        ("net_weight", "１２．５", "decimal", "12.5"),
        ("net_weight", "1,234.5", "decimal", "1234.5"),
        ("packed", "14-May-25", "date", "2025-05-14"),
        ("packed", "25/12/2026", "date", "2026-12-25"),
        ("packed", "2026-03-04", "date", "2026-03-04"),
        ("packed", "2026年3月4日", "date", "2026-03-04"),
        ("production_date", "20261126", "date", "2026-11-26"),
        ("issuer", "云岭烟叶", "text", "云岭烟叶"),
    ],
)
def test_types_are_inferred(name, text, type, value):
    wanted = understand(FieldRequest(name, text))
    assert (wanted.format.type, wanted.value) == (type, value)


def test_day_and_month_are_never_guessed():
    with pytest.raises(AmbiguousFormat, match="--format 'packed=DD/MM/YYYY'") as asked:
        understand(FieldRequest("packed", "03/04/2026"))
    assert asked.value.patterns == ["DD/MM/YYYY", "MM/DD/YYYY"]
    spelled = FieldRequest("packed", "03/04/2026", pattern="MM/DD/YYYY")
    assert understand(spelled).value == "2026-03-04"


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (FieldRequest("net", "1,234"), "whole or have decimals"),
        (FieldRequest("net", "heavy", "decimal"), "not a valid decimal"),
        (FieldRequest("packed", "31/02/2026", "date"), "not a date"),
        (FieldRequest("packed", "03/04/26", "date", "DD/DD/YY"), "not a date pattern"),
        (FieldRequest("batch", "A12", pattern="999"), "not a valid code"),
        (FieldRequest("pieces", "{2}{3}"), "one pair of braces"),
        (FieldRequest("../x", "2"), "field name"),
    ],
)
def test_a_wrong_request_names_its_cause(given, cause):
    with pytest.raises(UserError, match=cause):
        understand(given)
