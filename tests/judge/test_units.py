import pytest

from edge_app.catalog.column import cell_key
from edge_app.errors import UserError
from edge_app.judge.jobs import make_job
from edge_app.label.formats import FieldFormat
from tests.judge.labels import recipe_of


def weight(unit):
    return FieldFormat(type="decimal", examples=["10.7"], unit=unit)


@pytest.mark.parametrize("typed", ["10.7", "10.7 kg", "10,7KGS", "10.7 公斤"])
def test_the_labels_own_unit_may_be_typed(typed):
    assert make_job([recipe_of({"net": weight("kg")})], None, {"net": typed}).expected == {
        "net": "10.7"
    }


@pytest.mark.parametrize(
    ("units", "typed"),
    [
        (["kg"], "10.7 lb"),
        (["kg"], "10.7 g"),
        (["kg"], "10.7 pcs"),
        ([None], "10.7 kg"),
        (["kg", "lb"], "10.7 lb"),
    ],
)
def test_a_unit_that_may_be_another_is_refused_in_a_job_and_in_the_catalog(units, typed):
    formats = [*map(weight, units)]
    with pytest.raises(UserError, match=r"unit|which the label prints"):
        make_job([recipe_of({"net": each}) for each in formats], None, {"net": typed})
    with pytest.raises(ValueError, match=r"unit|which the label prints"):
        cell_key("number", formats, typed)
