"""Seeded days of restarts, lost files, job changes, tests, bypasses and restores, in any order.

The belt never stops for the station. `Plant` keeps its own account of what people and the PLC have
asked for, and every pass that reaches the PLC is held against that account.
"""

import json
import shutil
import sqlite3
from collections import Counter
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from random import Random

import pytest

from edge_app.catalog.shelf import Shelf
from edge_app.errors import UserError
from edge_app.label.job import Job
from edge_app.label.rules import AllowedRule, Serial
from edge_app.plc.registers import PlcCommand, Verdict
from edge_app.reader.images import load_image
from edge_app.reader.lens import Lens
from edge_app.reader.pipeline import read
from edge_app.reader.template import Template
from edge_app.records import database
from edge_app.records.backup import back_up, restore
from edge_app.records.reader import Reader
from edge_app.records.recovery import accept_loss
from edge_app.records.verify import verify
from edge_app.settings.catalog_config import CatalogConfig
from edge_app.settings.config import CONFIG_NAME
from edge_app.settings.lens import lens_file, save_lens
from edge_app.settings.recipes import load_recipes, recipe_file, save_recipe
from edge_app.station import commands
from edge_app.station.modes import TEST_MODE_S
from edge_app.station.quality import commands as quality
from edge_app.station.quality.procedures import first_carton
from tests.station.bench import TRAVEL_S, Bench

BATCHES = {1: "K42-1187", 2: "K42-1188"}
NOT_A_JOB = 3
NOT_IN_CATALOG, FORBIDDEN, LOOSENED = "K42-1189", "K42-1190", "K42-1191"
"""Only the catalog refuses the first, and only a rule of the recipe the second."""
ANY = "any"
LENS = Lens(frame_px=(32, 32), centre_px=(16, 16), focal_px=50, radial=(0, 0))


@pytest.fixture(scope="module")
def sample(stock, models):
    """A label with no barcode, so that its reading can be given any batch and serial."""
    [taught] = load_recipes(stock.station)
    reading = read(load_image(stock.parcels[0].picture), [Template(taught)], models)
    changes = {
        "fields": {k: f.model_copy(update={"link": None}) for k, f in taught.recipe.fields.items()},
        "barcodes": {},
        "zones": (),
        "rules": (
            AllowedRule(field="batch", values=(*BATCHES.values(), NOT_IN_CATALOG, LOOSENED)),
        ),
        "serials": (Serial(source="box_number"),),
    }
    label = replace(taught, recipe=taught.recipe.model_copy(update=changes))
    return label, reading.model_copy(update={"barcodes": (), "variable": ()})


class Plant:
    def __init__(self, folder, sample, seed, monkeypatch, cameras=()):
        self.random, self.folder, self.tally = Random(seed), folder, Counter()
        self.label, self.reading = sample
        self.name, self.station = self.label.recipe.name, folder / "station"
        save_recipe(self.station, self.label, None)
        self.cameras, self.lens_of = cameras, next(iter(cameras), None)
        self.views = dict.fromkeys(cameras, self.name)
        self.kind = {"views": self.views} if cameras else {"recipe": self.name}
        jobs = {n: {**self.kind, "expected": {"batch": b}} for n, b in BATCHES.items()}
        line = {"stop_after_rejects": None}
        config = {"jobs": jobs, "line": line, "cameras": {name: {} for name in cameras}}
        (self.station / CONFIG_NAME).write_text(json.dumps(config))
        self.bench = Bench(self.station, monkeypatch)
        self.box = self.reading.fields["box_number"].value
        self.boxes_used = 0
        # The account.
        self.job = None
        self.unsigned = []
        self.has_catalog = self.has_lens = self.is_loosened = self.has_failed_test = False
        self.test = None
        self.shipped = set()
        self.backup = None
        self.bench.start()
        self.bench.wait(0.3)

    @property
    def lens(self):
        return self.station / lens_file(self.lens_of)

    def ask(self, command, **arguments):
        """Whether the station did it."""
        try:
            self.bench.send(command(who="test", why="To see", **arguments))
        except UserError:
            return False
        return True

    def rows(self, query, *arguments):
        """From the file that is in the folder now."""
        address = f"file:{self.station}/records.db?mode=ro"
        with closing(sqlite3.connect(address, uri=True)) as file:
            return file.execute(query, arguments).fetchall()

    def new_box(self):
        self.boxes_used += 1
        return str(10 ** (len(self.box) - 1) + self.boxes_used)

    def send(self, batch, box=None, then=None):
        """One carton, all the way. Returns it, having held any pass against the account."""
        box = box or self.new_box()
        fields = dict(self.reading.fields)
        for name, value in (("batch", batch), ("box_number", box)):
            fields[name] = fields[name].model_copy(update={"value": value, "text": value})
        self.bench.in_view = self.reading.model_copy(update={"fields": fields})
        carton = self.bench.plc.trigger(self.bench.now)
        self.bench.wait(0.15)
        if then:
            then()
        self.bench.wait(0.15)
        if carton.verdict == Verdict.PASS:
            self.check_pass(carton, batch, box)
        self.bench.wait(TRAVEL_S - 0.15)
        return carton

    def check_pass(self, carton, batch, box):
        recorded = self.rows(
            "SELECT is_test, "
            "coalesce(recipe_hash, json_extract(inspection, '$.labels[2].recipe_hash')) "
            "FROM inspections JOIN field_values ON inspection_id = id "
            "WHERE verdict = 'pass' AND carton_id = ? AND name = 'box_number' AND value = ?",
            *(carton.id, box),
        )
        assert recorded, "a pass without a record"
        is_test, recipe_hash = recorded[-1]
        assert recipe_hash, "a pass that does not say by which recipe"
        assert self.job in (batch, ANY), "a pass under the wrong job"
        assert batch != FORBIDDEN or self.is_loosened == "confirmed", "a rule went missing"
        assert batch != NOT_IN_CATALOG or not self.has_catalog, "the catalog went missing"
        assert not self.bench.faults, "a pass that a camera did not see"
        assert self.lens.exists() or not self.has_lens, "the lens went missing"
        assert not self.has_failed_test, "a pass after a failed test"
        assert box not in self.shipped, "a serial passed twice"
        assert bool(is_test) == (self.test is not None), "production and tests are mixed up"
        if not is_test:
            assert "clearance" not in self.unsigned, "no line clearance"
            assert self.unsigned != ["approval"], "no approval of the first carton"
            self.unsigned = self.unsigned[1:]
            self.shipped.add(box)
        self.tally["passes"] += 1

    # Cartons

    def good_batch(self):
        return self.job if self.job not in (None, ANY) else BATCHES[1]

    def production(self):
        self.bench.wait(0.2)
        if self.test is not None:
            return self.test_carton()
        for batch in (self.good_batch(), *BATCHES.values(), NOT_IN_CATALOG, FORBIDDEN):
            self.send(batch)
        if self.shipped:
            self.send(self.good_batch(), self.random.choice(sorted(self.shipped)))
        return None

    def camera_fails(self):
        """It gives no picture, or that of the carton before."""
        if self.test is None and self.bench.in_view:
            fault = self.random.choice(["dead", self.bench.in_view])
            self.bench.faults = {self.random.choice(self.cameras): fault}
            self.send(self.good_batch())
            self.bench.faults = {}
            self.tally["camera faults"] += 1

    def replies_are_lost(self):
        """And with them the disposition, by a restart of the PLC."""
        if self.test is None:
            box, cut = self.new_box(), partial(setattr, self.bench, "replies_arrive", False)
            self.send(self.good_batch(), box, then=cut)
            self.plc_restarts()
            self.bench.replies_arrive = True
            self.bench.wait(0.3)
            self.send(self.good_batch(), box)

    # Restarts

    def station_dies(self):
        self.bench.kill()
        self.test = None

    def station_starts(self):
        if not self.bench.is_running:
            with suppress(UserError):
                self.bench.start()
                self.bench.wait(0.3)

    def station_dies_with_a_carton_in_flight(self):
        if self.test is None:
            self.send(self.good_batch(), then=self.station_dies)
            self.station_starts()

    def station_restarts(self):
        self.station_dies()
        self.station_starts()

    def plc_restarts(self):
        """A command that was never heard dies with the PLC, which asks for its job again."""
        plc = self.bench.plc
        is_unheard = plc.block().command_sequence != plc.station.command_sequence
        plc.restart()
        if is_unheard:
            self.plc_asks_for(PlcCommand.LOAD_JOB, self.random.choice([*BATCHES]))

    def cable_is_cut(self):
        self.bench.is_linked = False
        self.plc_commands()
        self.bench.wait(self.random.choice([0.1, 1.5]))
        self.bench.is_linked = True
        self.bench.wait(0.2)

    # Jobs

    def plc_commands(self):
        for _ in range(self.random.choice([1, 1, 2])):
            command = self.random.choice([PlcCommand.LOAD_JOB] * 3 + [*PlcCommand])
            self.plc_asks_for(command, self.random.choice([*BATCHES, NOT_A_JOB]))

    def plc_asks_for(self, command, number):
        self.bench.plc.command(command, number)
        if command in (PlcCommand.LOAD_JOB, PlcCommand.END_JOB):
            self.job_changed(BATCHES.get(number) if command == PlcCommand.LOAD_JOB else None)
        self.bench.wait(0.2)

    def job_changed(self, job, unsigned=()):
        self.job, self.unsigned, self.test = job, list(unsigned), None

    def person_starts_a_job(self, origin=None):
        batch = self.random.choice([*BATCHES.values(), ANY, ANY])
        job = Job(views=self.views) if batch == ANY else Job(**self.kind, expected={"batch": batch})
        origin = origin or self.random.choice(["screen", "command_line"])
        if self.ask(commands.StartJob, job=job, origin=origin):
            steps = ["clearance", "first carton", "approval"]
            self.job_changed(batch, steps if origin == "screen" else [])

    def person_ends_the_job(self):
        if self.ask(commands.EndJob):
            self.job_changed(None)

    def person_signs(self):
        status = self.bench.status() if self.bench.is_running else None
        if not (status and status.job_id and self.unsigned):
            return
        if self.unsigned[0] == "clearance":
            is_signed = self.ask(quality.SignLineClearance, job_id=status.job_id)
        else:
            with Reader(self.station) as reader:
                first = first_carton(reader, status.job_id)
            sign = {"job_id": status.job_id, "record_id": first.record.id if first else 0}
            is_signed = self.ask(quality.ApproveFirstCarton, **sign)
        if is_signed:
            self.unsigned = self.unsigned[1:] if self.unsigned[0] == "clearance" else []

    # Challenge tests and bypasses

    def test_starts(self):
        if self.ask(quality.StartChallenge, plan=["wrong_value", "good"]):
            self.test = ["wrong_value", "good"]
            self.tally["tests"] += 1

    def test_is_interrupted(self):
        self.test_starts()
        self.random.choice([self.person_starts_a_job, self.plc_commands, self.station_restarts])()
        self.production()

    def test_carton(self):
        kind, is_botched = self.test[0], self.random.random() < 0.4
        is_good = (kind == "good") != is_botched
        other = next(batch for batch in BATCHES.values() if batch != self.good_batch())
        was_ready = self.bench.status().ready
        carton = self.send(self.good_batch() if is_good else other)
        if kind != "good" and carton.verdict == Verdict.PASS:
            self.has_failed_test, self.test = True, None
            self.tally["failed tests"] += 1
        elif was_ready and self.bench.status().test_mode:
            record_id = self.bench.status().last_record_id
            self.ask(quality.CheckTestCarton, record_id=record_id, in_reject_bin=kind != "good")
            self.test = self.test[1:] or None
        else:
            self.test_is_abandoned()

    def test_is_abandoned(self):
        if self.ask(quality.AbandonChallenge) or self.bench.is_running:
            self.test = None

    def test_times_out(self):
        self.bench.now += TEST_MODE_S
        self.bench.wait(0.3)
        self.test = None

    def quality_resets(self):
        self.bench.wait(0.1)
        stop = self.bench.is_running and self.bench.status().stop
        if self.ask(commands.ResetStop) and stop.cause == "test_failed":
            self.has_failed_test = False

    def bypass(self):
        if self.ask(commands.StartBypass, minutes=1):
            assert self.send(FORBIDDEN).verdict != Verdict.PASS
            self.random.choice([self.test_times_out, self.station_restarts])()
            self.tally["bypasses"] += 1

    # Files

    def catalog_is_loaded(self):
        table = self.folder / "plan.csv"
        table.write_text("\n".join(["batch", *BATCHES.values(), FORBIDDEN]))
        shelf = Shelf(self.station, CatalogConfig(), [self.label.recipe])
        with suppress(UserError):
            edition = shelf.keep(shelf.read(CatalogConfig(source=str(table))), {})
            self.has_catalog |= self.ask(commands.UseCatalog, edition=edition)

    def catalog_is_removed(self):
        self.has_catalog &= not self.ask(commands.UseCatalog, edition=None)

    def lens_is_calibrated(self):
        save_lens(self.station, LENS, self.lens_of)
        self.station_restarts()
        self.has_lens |= self.bench.is_running

    def file_is_lost(self):
        pattern = self.random.choice(
            [
                "catalog/in-force.json",
                "catalog",
                str(lens_file(self.lens_of)),
                "recipes/.versions",
                ".records.mark",
            ]
        )
        for path in self.station.glob(pattern):
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        self.bench.wait(1.1)

    def history_is_lost_and_a_rule_loosened(self):
        if not self.is_loosened:
            shutil.rmtree(self.station / "recipes/.versions", ignore_errors=True)
            path = recipe_file(self.station, self.name)
            path.write_text(path.read_text().replace(LOOSENED, FORBIDDEN))
            self.is_loosened = "secretly"
            self.bench.wait(1.1)

    def person_reloads(self):
        if self.ask(commands.ReloadRecipes):
            self.is_loosened = self.is_loosened and "confirmed"
            self.has_lens = self.lens.exists()

    def records_are_lost(self):
        path, older = self.station / "records.db", self.folder / "older.db"
        for file in self.station.glob("records.db*"):
            file.unlink()
        if (how := self.random.randrange(3)) == 1:
            path.touch()
        elif how == 2 and older.exists():
            shutil.copy(older, path)
        self.production()
        self.station_restarts()
        self.production()
        if not self.bench.is_running:
            accept_loss(self.station, "test", "To see")
            self.went_back()
            self.tally["losses"] += 1

    def went_back(self):
        """A person has chosen to go on from older records, and to check the set-up."""
        self.job_changed(None)
        self.shipped, self.has_failed_test = set(), False
        self.has_catalog = (self.station / "catalog/in-force.json").exists()
        self.has_lens = False
        is_loose = FORBIDDEN in recipe_file(self.station, self.name).read_text()
        self.is_loosened = is_loose and "confirmed"
        self.station_starts()

    def backup_is_made(self):
        self.backup = self.folder / "backup.zip"
        self.backup.unlink(missing_ok=True)
        back_up(self.station, self.backup, with_pictures=False, despite_damage=False)
        database.snapshot(self.station / "records.db", self.folder / "older.db")

    def backup_is_restored(self):
        if self.backup:
            self.station_dies()
            shutil.rmtree(self.station)
            restore(self.backup, self.station, "test")
            self.went_back()
            self.tally["restores"] += 1

    def all_is_mended(self):
        """The station must then pass a good carton, or it would be safe by being useless."""
        self.station_starts()
        self.test_is_abandoned()
        self.person_reloads()
        self.catalog_is_loaded()
        self.person_starts_a_job("command_line")
        self.bench.wait(0.3)
        for _ in range(2):
            self.quality_resets()
        self.bench.wait(0.3)
        assert self.send(self.good_batch()).verdict == Verdict.PASS, self.bench.status().hold
        with Reader(self.station) as reader:
            assert verify(reader, pictures=False, recipes=False).problems == []


EVENTS = {
    Plant.all_is_mended: 7,
    Plant.plc_commands: 4,
    Plant.person_starts_a_job: 3,
    Plant.test_starts: 3,
    Plant.test_is_interrupted: 2,
    Plant.replies_are_lost: 2,
    Plant.person_signs: 2,
    Plant.station_restarts: 3,
    Plant.station_dies: 2,
    Plant.station_starts: 2,
    Plant.file_is_lost: 3,
    **dict.fromkeys(
        [
            Plant.plc_restarts, Plant.cable_is_cut,
            Plant.person_ends_the_job, Plant.test_is_abandoned, Plant.test_times_out,
            Plant.quality_resets, Plant.bypass, Plant.catalog_is_loaded, Plant.catalog_is_removed,
            Plant.lens_is_calibrated, Plant.history_is_lost_and_a_rule_loosened,
            Plant.person_reloads, Plant.records_are_lost, Plant.backup_is_made,
            Plant.backup_is_restored, Plant.station_dies_with_a_carton_in_flight,
        ],
        1,
    ),
}  # fmt: skip


def live_a_day(plant, count):
    events = EVENTS | ({Plant.camera_fails: 8} if plant.cameras else {})
    for event in plant.random.choices([*events], [*events.values()], k=count):
        print(event.__name__)
        event(plant)
        if plant.random.random() < 0.6:
            print("production")
            plant.production()
    plant.all_is_mended()
    print(dict(plant.tally))


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in range(1, 5))]
)
def test_no_pass_lacks_a_record_its_job_or_a_check(seed, sample, tmp_path, monkeypatch):
    plant = Plant(tmp_path, sample, seed, monkeypatch)
    try:
        live_a_day(plant, 60)
    finally:
        plant.bench.kill()


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_the_same_with_three_cameras(seed, sample, tmp_path, monkeypatch):
    plant = Plant(tmp_path, sample, seed, monkeypatch, ("left", "right", "top"))
    try:
        live_a_day(plant, 60)
    finally:
        plant.bench.kill()
    assert plant.tally["passes"] and plant.tally["camera faults"]


@pytest.fixture
def plant(sample, tmp_path, monkeypatch):
    plant = Plant(tmp_path, sample, 0, monkeypatch)
    plant.all_is_mended()
    yield plant
    plant.bench.kill()


@pytest.mark.parametrize("fate", ["unreported", "binned", "purged"])
def test_a_reject_must_reach_the_bin_across_a_restart(plant, fate):
    bench = plant.bench

    def meanwhile():
        if fate != "binned":
            bench.plc.on_belt.clear()
        if fate == "purged":
            bench.plc.command(PlcCommand.FLUSH)
            bench.wait(0.2)
        plant.station_restarts()

    plant.send(FORBIDDEN, then=meanwhile)
    bench.wait(31)
    stop = bench.status().stop
    assert (stop and stop.cause) == ("reject_unconfirmed" if fate == "unreported" else None)


def test_a_lost_gpu_raises_an_alarm_and_the_line_runs_on(plant):
    plant.bench.lost_gpu = "The CPU reads in place of the GPU"
    plant.station_restarts()
    status = plant.bench.status()
    assert status.ready
    assert [alarm.message for alarm in status.alarms if alarm.active] == [plant.bench.lost_gpu]
