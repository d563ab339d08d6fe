"""However a job starts, text that nothing confirms passes only by a person's choice."""

import numpy as np
import pytest
import yaml

from edge_app.errors import UserError
from edge_app.label.job import Job
from edge_app.label.recipe import TaughtLabel
from edge_app.plc.registers import PlcCommand, Verdict
from edge_app.records.reader import Reader
from edge_app.settings.config import CONFIG_NAME
from edge_app.settings.recipes import save_recipe
from edge_app.station.commands import StartJob, UseCatalog
from edge_app.station.quality.commands import AcceptUnchecked
from tests.judge.labels import TEXT, code, reading_of, recipe_of
from tests.records.cartons import labelgate, latest_audit
from tests.station.bench import Bench

OPEN = {"case": ("allergens",)}


def teach(station, **formats):
    recipe = recipe_of({"batch": code("A9"), **formats})
    save_recipe(station, TaughtLabel(recipe, np.zeros((40, 120), np.uint8)), None)


@pytest.fixture
def bench(tmp_path, monkeypatch):
    teach(tmp_path, allergens=TEXT)
    jobs = {number: {"recipe": "case"} for number in (1, 2)}
    (tmp_path / CONFIG_NAME).write_text(yaml.safe_dump({"jobs": jobs}))
    bench = Bench(tmp_path, monkeypatch)
    bench.in_view = reading_of({"batch": "B1", "allergens": "MILK"})
    yield bench
    bench.kill()


def passes(bench):
    bench.wait(1)
    carton = bench.plc.trigger(bench.now)
    bench.wait(1)
    return carton.verdict == Verdict.PASS


def accept(bench):
    status = bench.status()
    assert (status.hold.code, status.unchecked) == ("unchecked_text", OPEN)
    bench.send(AcceptUnchecked(who="Li", job_id=status.job_id, texts=status.unchecked))


def start_job(bench, origin="command_line", **expected):
    bench.send(StartJob(who="Li", job=Job(recipe="case", expected=expected), origin=origin))
    bench.wait(1)


def load(station, table, *options):
    (station / "table.csv").write_text(table)
    return labelgate(station, "catalog", "load", str(station / "table.csv"), *options).exit_code


@pytest.mark.parametrize("origin", ["screen", "token"])
def test_the_choice_holds_for_one_job(bench, origin):
    bench.start()
    start_job(bench, origin, allergens="MILK")
    assert bench.status().hold.code == "line_clearance"
    for _ in range(2):
        start_job(bench, origin)
        earlier = bench.status().job_id
        accept(bench)
        assert bench.status().hold.code == "line_clearance"
        start_job(bench, origin, batch="B1")
    with pytest.raises(UserError, match="The job has changed"):
        bench.send(AcceptUnchecked(who="Li", job_id=earlier, texts=OPEN))


def test_for_the_plcs_jobs_it_is_made_once(bench):
    bench.start()
    bench.wait(1)
    bench.plc.command(PlcCommand.LOAD_JOB, 1)
    assert not passes(bench)
    accept(bench)
    assert passes(bench)
    bench.kill()
    bench.start()
    bench.wait(1)
    bench.plc.command(PlcCommand.LOAD_JOB, 2)
    assert passes(bench)
    with Reader(bench.station) as reader:
        assert reader.active_job().number == 2
        entry = latest_audit(reader, "unchecked_accepted")
    assert (entry.who, entry.new) == ("Li", {"texts": {"case": ["allergens"]}, "later_jobs": True})
    start_job(bench)
    assert not passes(bench)


def test_a_recipe_that_run_names_waits_too(bench):
    bench.start("case")
    assert not passes(bench)
    accept(bench)
    assert passes(bench)


def test_the_command_lists_the_text_and_needs_a_yes(bench):
    refused = labelgate(bench.station, "job", "start")
    assert refused.exit_code == 2 and "case: allergens" in " ".join(refused.output.split())
    assert "No job" in labelgate(bench.station, "job", "show").output
    assert labelgate(bench.station, "job", "start", "--expect", "allergens=MILK").exit_code == 0
    assert labelgate(bench.station, "job", "start", "--yes").exit_code == 0
    bench.start()
    assert passes(bench)


@pytest.mark.parametrize(
    ("table", "options"),
    [
        ("batch,allergens\nB1,MILK\n", []),
        ("batch,allergens\nB1,MILK\nB2,\n", ["--accept-fewer"]),
        ("batch,customer\nB1,Acme\n", ["--accept-fewer"]),
    ],
)
def test_what_the_catalog_settled_is_not_asked_again_while_it_is_in_force(bench, table, options):
    assert load(bench.station, table, *options) == 0
    assert labelgate(bench.station, "job", "start", "case").exit_code == 0
    bench.start()
    assert passes(bench)
    bench.send(UseCatalog(who="Li", edition=None))
    assert not passes(bench)
    accept(bench)


def test_a_text_taught_after_the_loading_was_accepted_by_nobody(bench):
    table = "batch,allergens\nB1,MILK\nB2,\n"
    teach(bench.station)
    assert load(bench.station, table) == 0
    teach(bench.station, allergens=TEXT)
    assert load(bench.station, table) == 2
    bench.start()
    start_job(bench)
    accept(bench)
