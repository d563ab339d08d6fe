"""installer/labelgate_plc.st and the simulated PLC, held to the same scenarios."""

import random
from dataclasses import dataclass
from pathlib import Path

import pytest

from edge_app.plc.registers import (
    CommandStatus,
    Disposition,
    PlcBit,
    PlcBlock,
    PlcCommand,
    StationBit,
    StationBlock,
    Verdict,
    next_id,
)
from edge_app.plc.words import plc_words
from edge_app.settings.plc_config import PlcConfig
from edge_app.simulator.plc_program import PlcProgram
from tests.plc.structured_text import FunctionBlock

SOURCE = (Path(__file__).parents[2] / "installer/labelgate_plc.st").read_bytes()
EXAMPLE = FunctionBlock(SOURCE)
SCAN_MS, MM_A_SCAN = 40, 20
# In scans from the photo-eye.
REJECTOR, BIN, EXIT = 30, 35, 60
PITCH = 10


class Station:
    """Says whatever the scenario wants, and is otherwise a sound one."""

    def __init__(self):
        self.block = StationBlock(session_id=1)
        self.bits, self.is_beating = StationBit.READY, True
        self.command_status = CommandStatus.DONE
        self.results, self.told = [], {}

    def change(self, **words):
        self.block = self.block._replace(**words)

    def answer(self, plc):
        if self.results and plc.acknowledged_id == self.results[0][0]:
            self.results.pop(0)
        if plc.disposition_id:
            self.told[plc.disposition_id] = plc.disposition
        carton_id, verdict = self.results[0] if self.results else (0, 0)
        self.change(
            heartbeat=next_id(self.block.heartbeat) if self.is_beating else self.block.heartbeat,
            bits=int(self.bits | (StationBit.RESULT_VALID if carton_id else 0)),
            verdict=int(verdict),
            result_id=carton_id,
            command_sequence=plc.command_sequence,
            command_status=int(self.command_status),
            disposition_id=plc.disposition_id,
            plc_boot_id=plc.boot_id,
        )
        return self.block


class Line:
    def __init__(self):
        self.station, self.scans, self.went = Station(), 0, {}
        self.has_key, self.rejector_works = False, True

    def run(self, scans=EXIT + 20):
        for _ in range(scans):
            self.scans += 1
            self.scan(self.station.answer(PlcBlock(*self.words()[:10])))

    def carton(self, name, verdict=None, grams=None):
        """It passes the camera, and gets this verdict if any. Returns its ID."""
        self.arrive(name, grams)
        self.run(1)
        carton_id = PlcBlock(*self.words()[:10]).trigger_id
        if verdict:
            self.station.results.append((carton_id, verdict))
        self.run(PITCH - 1)
        return carton_id

    def command(self, command, argument=0):
        self.send(command, argument)
        self.run(3)


@dataclass
class Carton:
    name: str
    arrived: int
    is_struck: bool = False


class ExampleLine(Line):
    def __init__(self):
        super().__init__()
        self.plc, self.cartons = EXAMPLE.start(), []

    may_feed = property(lambda self: self.plc.MayFeed)
    must_stop = property(lambda self: self.plc.StopLine)

    def words(self):
        return list(self.plc.ToStation.values())

    def arrive(self, name, grams):
        self.cartons.append(Carton(name, self.scans + 1))
        self.plc.Grams = -1 if grams is None else grams

    def lift(self, name):
        self.cartons = [carton for carton in self.cartons if carton.name != name]

    def send(self, command, argument):
        self.plc.Execute, self.plc.Command, self.plc.Argument = True, int(command), argument

    def restart(self):
        self.plc = EXAMPLE.start(self.plc)

    def scan(self, block):
        plc, at = self.plc, {(self.scans - c.arrived, c.is_struck): c for c in self.cartons}
        plc.PhotoEye, plc.RejectorEye = (0, False) in at, (REJECTOR, False) in at
        plc.BinEye, plc.ExitEye = (BIN, True) in at, (EXIT, False) in at
        plc.FromStation, plc.BeltMm = dict(enumerate(block)), self.scans * MM_A_SCAN
        plc.Enable, plc.LineRunning, plc.BypassKey = True, True, self.has_key
        EXAMPLE.scan(plc, self.scans * SCAN_MS)
        plc.Execute = plc.FirstScan = False
        if carton := at.get((REJECTOR, False)):
            carton.is_struck = plc.Reject and self.rejector_works
            self.went[carton.name] = "bin" if carton.is_struck else "exit"


class SimulatedLine(Line):
    def __init__(self):
        super().__init__()
        self.plc = PlcProgram((REJECTOR - 0.5) * SCAN_MS / 1000, self._left)

    now = property(lambda self: self.scans * SCAN_MS / 1000)
    may_feed = property(lambda self: self.plc.may_feed(self.now))
    must_stop = property(lambda self: self.plc.must_stop)

    def words(self):
        return plc_words(PlcConfig(weights=True), self.plc.block(), self.plc.grams, {})

    def arrive(self, name, grams):
        self.plc.trigger(self.now + SCAN_MS / 1000, name, grams=grams)

    def lift(self, name):
        self.plc.lose(next(carton for carton in self.plc.on_belt if carton.name == name))

    def send(self, command, argument):
        self.plc.command(command, argument)

    def restart(self):
        self.plc.restart()

    def scan(self, block):
        key = PlcBit.BYPASS_KEY if self.has_key else 0
        self.plc.bits = PlcBit.ENABLE | PlcBit.LINE_RUNNING | key
        self.plc.rejector_works = self.rejector_works
        self.plc.receive(block, self.now)

    def _left(self, carton):
        if carton.disposition != Disposition.LOST:
            is_binned = carton.disposition == Disposition.REJECT_CONFIRMED
            self.went[carton.name] = "bin" if is_binned else "exit"


def started(kind):
    line = kind()
    line.run(5)
    assert line.may_feed
    return line


@pytest.fixture(params=[ExampleLine, SimulatedLine])
def line(request):
    return started(request.param)


def test_a_slip_of_syntax_or_an_undeclared_name_would_be_noticed():
    with pytest.raises(SyntaxError):
        FunctionBlock(SOURCE.replace(b"END_STRUCT;", b"END_STRUCT"))
    with pytest.raises(AssertionError, match="Strike is not declared"):
        FunctionBlock(SOURCE.replace(b"Stroke.Q", b"Strike.Q"))


def test_only_a_timely_pass_with_its_id_lets_a_carton_through(line):
    good, bad = line.carton("good", Verdict.PASS), line.carton("bad", Verdict.FAIL)
    late = line.carton("late")
    line.run(REJECTOR)
    line.station.results.append((late, Verdict.PASS))
    after = line.carton("after")
    line.run()
    assert line.went == {"good": "exit", "bad": "bin", "late": "bin", "after": "bin"}
    assert line.station.told == {good: 1, bad: 2, late: 2, after: 2}
    assert (line.station.results, line.must_stop) == ([], False)


@pytest.mark.parametrize(("has_key", "went"), [(True, "exit"), (False, "bin")])
def test_a_bypass_needs_the_key(line, has_key, went):
    line.has_key = has_key
    line.carton("any", Verdict.BYPASSED)
    line.run()
    assert line.went == {"any": went}


@pytest.mark.parametrize("verdict", [Verdict.PASS, Verdict.BYPASSED])
def test_a_station_whose_heartbeat_stands_is_not_believed(line, verdict):
    line.station.is_beating, line.has_key = False, True
    line.run(55)
    line.carton("any", verdict)
    line.run()
    assert (line.went, line.may_feed) == ({"any": "bin"}, False)


@pytest.mark.parametrize("event", ["the PLC restarts", "the station restarts", "a flush"])
def test_cartons_on_the_belt_lose_their_pass(line, event):
    first = line.carton("on the belt", Verdict.PASS)
    if event == "the PLC restarts":
        line.restart()
    elif event == "the station restarts":
        line.station.change(session_id=2)
    else:
        line.command(PlcCommand.FLUSH)
    line.run(5)
    line.carton("next", Verdict.PASS)
    line.run()
    assert (line.went, line.may_feed) == ({"on the belt": "bin", "next": "exit"}, True)
    assert event != "a flush" or line.station.told[first] == Disposition.LOST


@pytest.mark.parametrize("scans_between", [0, 8])
def test_a_reject_that_escapes_is_not_confirmed_by_the_next(line, scans_between):
    line.rejector_works = False
    escaped = line.carton("escaped", Verdict.FAIL)
    line.run(scans_between)
    binned = line.carton("binned", Verdict.FAIL)
    while "escaped" not in line.went:
        line.run(1)
    line.rejector_works = True
    line.run()
    assert line.station.told == {escaped: 3, binned: 2}
    assert (line.must_stop, line.may_feed) == (True, False)
    line.station.command_status = CommandStatus.FAILED  # It was reset at the station already.
    line.command(PlcCommand.RESET_STOP)
    assert line.may_feed


def test_a_carton_that_is_lifted_off_is_lost_and_shifts_no_verdict(line):
    lifted, bad = line.carton("lifted", Verdict.PASS), line.carton("bad", Verdict.FAIL)
    line.lift("lifted")
    line.run()
    assert (line.went, line.station.told) == ({"bad": "bin"}, {lifted: 4, bad: 2})


def test_nothing_is_fed_until_the_job_that_was_asked_for_is_active(line):
    line.station.change(job_number=2)
    line.station.command_status = CommandStatus.BUSY
    line.command(PlcCommand.LOAD_JOB, 2)
    assert not line.may_feed
    line.station.command_status = CommandStatus.FAILED
    line.run(3)
    assert not line.may_feed
    line.station.command_status = CommandStatus.DONE
    line.command(PlcCommand.LOAD_JOB, 2)
    assert line.may_feed
    line.station.change(job_number=1)
    line.restart()
    line.run(5)
    assert not line.may_feed
    line.command(PlcCommand.END_JOB)
    assert line.may_feed


@pytest.mark.parametrize("bit", [StationBit.STOP_REQUEST, StationBit.OWN_IDS])
def test_a_stop_or_a_replay_holds_the_feed(line, bit):
    line.station.bits |= bit
    line.run(1)
    assert not line.may_feed


def test_a_weight_goes_with_its_carton_only(line):
    weighed = line.carton("weighed", grams=40_250)
    assert line.words()[10:] == [weighed, 40, 250]
    line.carton("not weighed")
    assert line.words()[10] == 0


def test_the_example_rejects_a_carton_that_slipped_or_was_put_on_by_hand():
    line = started(ExampleLine)
    slipped = line.carton("slipped", Verdict.PASS)
    line.cartons[0].arrived += 5
    line.cartons.append(Carton("put on", line.scans - 20))
    line.run()
    assert (line.went, line.station.told) == ({"slipped": "bin", "put on": "bin"}, {slipped: 4})


def play(kind, seed):
    line, dice, fed = started(kind), random.Random(seed), []
    for name in range(14):
        line.has_key = dice.random() < 0.5
        line.carton(name, dice.choice([None, *Verdict, Verdict.PASS, Verdict.PASS]))
        mishap = dice.randrange(12)
        if mishap == 0:
            line.restart()
            line.station.results.clear()
        elif mishap == 1:
            line.station.change(session_id=name + 2)
        elif mishap == 2:
            line.lift(name)
        elif mishap < 5:
            line.station.change(job_number=dice.randrange(2))
            line.station.command_status = dice.choice([CommandStatus.DONE, CommandStatus.FAILED])
            line.command(dice.choice(list(PlcCommand)), 1)
        line.run(3 + dice.randrange(EXIT))
        # The example alone has an exit eye, at which a carton from before a restart stops the line.
        fed.append(line.may_feed if not line.must_stop else None)
    line.run()
    return line.went, fed


@pytest.mark.parametrize("seed", range(8))
def test_both_send_every_carton_the_same_way_through_seeded_mishaps(seed):
    (went, fed), (simulated_went, simulated_fed) = (play(k, seed) for k in Line.__subclasses__())
    assert went == simulated_went
    assert all(ours in (None, theirs) for ours, theirs in zip(fed, simulated_fed, strict=True))


def test_a_plc_that_keeps_its_tags_forgets_its_passes_at_its_first_scan():
    line = started(ExampleLine)
    line.carton("on the belt", Verdict.PASS)
    before, line.plc.FirstScan = PlcBlock(*line.words()[:10]).boot_id, True
    line.run(5)
    line.carton("next", Verdict.PASS)
    line.run()
    assert line.went == {"on the belt": "bin", "next": "exit"}
    assert PlcBlock(*line.words()[:10]).boot_id == before + 1
