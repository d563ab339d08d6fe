"""Whether the line is ready, and what follows for the PLC and the screen. No I/O."""

from collections.abc import Iterator
from dataclasses import dataclass

from edge_app.plc.interlock import Stop
from edge_app.plc.registers import Offline, StationBit
from edge_app.station.status import AlarmCode, Hold, State

_FAULTS = ("camera", "reader", "storage", "link")
_OFFLINE = {
    **Offline.__members__,
    **dict.fromkeys(("RECIPE", "SET_UP", "CATALOG"), Offline.NO_JOB),
}
_CLOCK = "The clock has jumped, so no date check passes: set it, then confirm it"


@dataclass(frozen=True)
class Facts:
    """All that readiness depends on. A text says what is wrong, and None that nothing is."""

    is_shutting_down: bool
    is_starting: bool
    is_enabled: bool
    is_bypassed: bool
    is_testing: bool
    is_changing_job: bool
    is_clock_trusted: bool
    storage: str | None
    camera: str | None
    reader: str | None
    link: str | None
    stop: Stop | None
    no_job: str | None
    recipe: str | None
    set_up: str | None
    catalog: str | None
    sign_off: Hold | None
    has_all_test_cartons: bool


def hold(facts: Facts) -> Hold | None:
    """Why Ready is low, or None when it is high."""
    held = (Hold(code=code, message=message) for code, message in _causes(facts) if message)
    return next(held, None)


def _causes(facts: Facts) -> Iterator[tuple[str, str | None]]:
    """The most pressing first."""
    if facts.is_shutting_down:
        yield "shutting_down", "The station is shutting down"
    yield "storage", facts.storage
    if not facts.is_bypassed:
        yield "camera", facts.camera
        yield "reader", facts.reader
        if facts.is_starting:
            yield "starting", "The station is starting"
    yield "link", facts.link
    yield "stopped", facts.stop.message if facts.stop else None
    if not facts.is_enabled:
        yield "disabled", "The PLC has not enabled inspection"
    if facts.is_bypassed:
        return
    yield "no_job", facts.no_job
    yield "recipe", facts.recipe
    yield "set_up", facts.set_up
    if facts.is_changing_job:
        yield "job_change", "The job is being changed"
    yield "catalog", facts.catalog
    if facts.is_testing and facts.has_all_test_cartons:
        yield "test_cartons", "Say at the screen where the test cartons went"
    if facts.sign_off and (bars_a_test(facts) or not facts.is_testing):
        yield facts.sign_off.code, facts.sign_off.message


def bars_a_test(facts: Facts) -> str | None:
    """A test's good carton passes, so it too needs a job and a cleared line."""
    step = facts.sign_off
    return facts.no_job or (step.message if step and step.code != "first_carton" else None)


def lasting_alarms(facts: Facts) -> dict[AlarmCode, str | None]:
    return {
        "storage": facts.storage,
        "camera": facts.camera,
        "reader": facts.reader,
        "plc": facts.link,
        "stop": facts.stop.message if facts.stop else None,
        "recipe": facts.recipe,
        "set_up": facts.set_up,
        "catalog": facts.catalog,
        "clock": None if facts.is_clock_trusted else _CLOCK,
    }


def is_beating(facts: Facts) -> bool:
    """Rule 8: the heartbeat moves only while the workers answer."""
    return facts.is_bypassed or not (facts.camera or facts.reader or facts.is_starting)


def station_bits(facts: Facts, held: Hold | None) -> dict[StationBit, bool]:
    code = held.code if held else None
    return {
        StationBit.ONLINE: code not in ("starting", "shutting_down"),
        StationBit.READY: held is None,
        StationBit.FAULT: code in _FAULTS,
        StationBit.STOP_REQUEST: facts.stop is not None,
        StationBit.TEST_MODE: facts.is_testing,
        StationBit.BYPASS: facts.is_bypassed,
    }


def offline_reason(held: Hold | None) -> Offline:
    return _OFFLINE.get(held.code.upper(), Offline.SIGN_OFF) if held else Offline.NONE


def state(facts: Facts, held: Hold | None) -> State:
    if held is None:
        return "bypass" if facts.is_bypassed else "ready"
    named: tuple[State, ...] = ("starting", "stopped", "shutting_down")
    other: State = "fault" if held.code in _FAULTS else "not_ready"
    return next((each for each in named if each == held.code), other)
