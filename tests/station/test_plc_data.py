"""A job's values and each carton's weight from the PLC, and the values that it reads back."""

import time
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal

import pytest

from edge_app.label.rules import ScaleRule
from edge_app.plc.registers import CommandStatus, PlcCommand, StationBit, Verdict
from edge_app.settings.recipes import load_recipes, save_recipe
from edge_app.station.channel import NotRunning
from edge_app.station.read_back import values_read
from tests.judge.labels import CASE, GTIN, SYMBOL, VALUES, clear, inspect
from tests.station.rig import BATCH, wait_until


def test_a_value_in_doubt_is_not_read_back_but_a_wrong_one_is():
    printed = VALUES | {"box_number": clear("0017", confidence=0.1), "batch": "K999"}
    values = values_read(inspect(CASE, printed, SYMBOL))
    assert "box_number" not in values
    assert (values["batch"], values["(10)"], values["(01)"]) == ("K999", "K204", GTIN)


@pytest.fixture
def rig(build_rig, stock):
    data = {"weights": True, "expected": ["batch"], "read_back": ["box_number", "net_weight"]}
    line = {"stop_after_rejects": None}
    jobs = {1: {"recipe": stock.recipe}}
    rig = build_rig(plc=data | {"station_block": 50}, jobs=jobs, line=line)
    (label,) = load_recipes(rig.station)
    rules = (*label.recipe.rules, ScaleRule(field="net_weight", unit="kg"))
    weighed = replace(label, recipe=label.recipe.model_copy(update={"rules": rules}))
    save_recipe(rig.station, weighed, None)
    rig.start()
    rig.wait_for_ready()
    return rig


def present(rig, grams):
    """A good carton, until it is inspected. Returns what the PLC got, and the reasons."""
    picture = rig.stock.parcels[0].picture
    while True:
        rig.wait_for_ready()
        with rig.plc.program() as program:
            rig.belt.show(picture)
            carton = program.trigger(time.monotonic(), picture.name, grams=grams)
        wait_until(lambda carton=carton: carton.disposition, "the carton to leave")
        records = [record for record in rig.records() if record.carton_id == carton.id]
        if carton.verdict in (Verdict.PASS, Verdict.FAIL) or (carton.values.get("box_number")):
            return carton, {why.code.value for why in records[0].inspection.reasons}


@pytest.mark.slow
def test_the_plc_gives_the_batch_and_the_weight_and_reads_the_box_number(rig, stock):
    carton, codes = present(rig, None)
    assert (carton.verdict, codes) == (Verdict.NOT_INSPECTED, {"no_weight"})
    assert carton.values["box_number"] == stock.box_numbers[carton.name]
    grams = int(1000 * Decimal(carton.values["net_weight"]))
    assert present(rig, grams + 500)[1] == {"wrong_weight"}

    assert rig.command(PlcCommand.LOAD_JOB, 1, {"batch": "K42-9999"}) == CommandStatus.DONE
    assert present(rig, grams)[1] == {"unexpected_value"}
    assert rig.command(PlcCommand.LOAD_JOB, 1, {}) == CommandStatus.FAILED
    assert not rig.signals(StationBit.READY)
    assert rig.command(PlcCommand.LOAD_JOB, 1, {"batch": "-"}) == CommandStatus.DONE
    assert rig.status().job.expected == {}
    assert rig.command(PlcCommand.LOAD_JOB, 1, {"batch": BATCH}) == CommandStatus.DONE
    assert present(rig, grams)[0].verdict == Verdict.PASS
    assert rig.records()[-1].inspection.scale_grams == grams

    rig.kill()
    with rig.plc.program() as program:
        program.command(PlcCommand.LOAD_JOB, 1, {"batch": "K42-2000"})
    session_id = rig.seen().session_id
    rig.start()
    wait_until(lambda: rig.seen().session_id != session_id, "the station")

    def has_no_job():
        with suppress(NotRunning):  # The PLC hears from it before its command channel opens.
            return rig.status().job is None

    wait_until(has_no_job, "the last batch's job to end")
