import pytest

from edge_app.evaluation.dataset import Truth
from edge_app.evaluation.intervals import bootstrap_interval, exact_interval
from edge_app.evaluation.marking import mark
from edge_app.evaluation.report import summarise
from edge_app.judge.verdict import judge
from edge_app.label.job import Job
from edge_app.label.reading import Reading
from tests.judge.labels import DATE, NOON, clear, code, inspect, recipe_of

RECIPE = recipe_of({"batch": code("999"), "made": DATE})
TRUE = {"batch": "007", "made": "2028-03-14"}


def carton(read=None, **truth):
    row = Truth(**{"image": "1.jpg", "label_type": "case", "fields": TRUE} | truth)
    return mark(row, inspect(RECIPE, TRUE | (read or {})), {"case": RECIPE})


def counts(share):
    return share.count, share.of


def test_values_and_cartons_are_counted_by_hand():
    report = summarise(
        [
            carton(),
            carton({"batch": clear(None)}),
            carton({"batch": "001"}),
            carton({"batch": clear(None)}, defect="blot"),
            carton(defect="blot"),
        ]
    )
    assert (counts(report.exact), counts(report.fields["batch"])) == ((4, 6), (1, 3))
    precision, recall = 4 / 5, 4 / 6
    assert report.micro_f1.value == pytest.approx(2 * precision * recall / (precision + recall))
    assert [counts(report.passed_wrong), counts(report.false_rejects)] == [(1, 3), (1, 3)]
    assert counts(report.escapes) == counts(report.escapes_by_defect["blot"]) == (1, 2)
    assert report.false_rejects_by_code == {"missing_field": 1}
    assert [f.failure for f in report.failures] == ["escape", "passed_wrong", "false_reject"]


def test_a_marginal_value_may_be_read_or_refused_but_never_passed_wrong():
    reads = [{}, {"batch": clear("001", confidence=0)}, {"batch": "001"}, {"made": clear(None)}]
    report = summarise([carton(read, marginal=["batch"]) for read in reads])
    assert dict(report.marginal) == {"exact": 2, "refused": 1, "passed_wrong": 1}
    assert counts(report.exact) == (3, 4)
    assert [counts(report.passed_wrong), counts(report.false_rejects)] == [(1, 4), (1, 4)]


@pytest.mark.parametrize("label_type", ["case", None])
def test_the_values_of_a_label_that_was_not_found_count_as_missed(label_type):
    row = Truth(image="1.jpg", label_type=label_type, fields=TRUE, marginal=["batch"])
    report = summarise([mark(row, judge(Reading(), None, Job(), NOON), {"case": RECIPE})])
    assert [counts(s) for s in (report.exact, report.identified)] == [(0, 1), (0, 1)]
    assert counts(report.false_rejects) == (1, 1)


def test_what_was_not_taught_is_reported_apart():
    fields = {"batch": "007", "made": "14-MAR-28", "issuer": "Acme"}
    report = summarise([carton(fields=fields), carton(label_type="tray")])
    assert (counts(report.exact), report.unscored_fields) == ((2, 2), ["issuer"])
    assert counts(report.untaught_passed) == (1, 1)
    assert report.escapes.rate is None


@pytest.mark.parametrize(
    ("count", "trials", "expected"),
    [
        (0, 3000, (0, 1 - 0.025 ** (1 / 3000))),
        (10, 10, (0.025**0.1, 1)),
        (1, 2, (1 - 0.975**0.5, 0.975**0.5)),
        (5, 10, (0.187086, 0.812914)),
    ],
)
def test_exact_intervals(count, trials, expected):
    assert exact_interval(count, trials) == pytest.approx(expected, abs=1e-6)


def test_errors_that_come_together_widen_the_bootstrap():
    together = bootstrap_interval([(5, 5)] * 90 + [(0, 5)] * 10)
    apart = bootstrap_interval([(5, 5)] * 50 + [(4, 5)] * 50)
    assert together[0] < apart[0] < 0.9 < apart[1] < together[1]
    assert together == pytest.approx((0.84, 0.96), abs=0.015)


def test_a_flawless_sample_does_not_claim_certainty():
    assert bootstrap_interval([(5, 5)] * 10) == exact_interval(10, 10)
