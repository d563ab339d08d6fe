"""The doctor's checks of the camera and the PLC link."""

import multiprocessing
import os
import time
from contextlib import closing
from pathlib import Path

from serial.tools import list_ports

from edge_app.cameras.camera import CameraError
from edge_app.cameras.open import open_camera
from edge_app.errors import UserError
from edge_app.maintenance.doctor_findings import Finding, failed, ok, skipped, warning
from edge_app.plc.link import open_transport
from edge_app.plc.registers import PlcBit, PlcBlock
from edge_app.plc.transport import LinkError, Offer, PortBusy, PortLost, Transport, Unfit
from edge_app.settings.camera_config import CameraConfig
from edge_app.settings.plc_config import PlcConfig
from edge_app.station.status import AlarmCode, Health, Status

CAMERA_PATIENCE_S = 30.0
CAMERA_REMEDY = "Check the camera's cable and power, and the config's camera section."
PLC_REMEDY = "Check the cable, and the config's plc section against the PLC's settings."
UNMEASURED = "The camera's delay has not been measured, so a picture may be older than its trigger"
UNMEASURED_REMEDY = "Stop the station, and run `labelgate calibrate delay`."
_LINK_REMEDY = (
    "Check the cable. On GigE, keep packet_bytes within the port's MTU, and raise "
    "net.core.rmem_max and packet_delay: see docs/cameras.md#gige-links."
)
_PRODUCER_REMEDY = (
    "See the maker's steps in docs/cameras.md#hikrobot or docs/cameras.md#daheng. "
    "If they are done, check the cable and the power."
)
_PORTS = Path("/sys/class/net")
# A PLC that has lost its OPC UA server tries again only every few seconds.
CLIENT_PATIENCE_S = 15.0
_DARK, _BRIGHT = 20, 240


def check_camera(config: CameraConfig, station: Path) -> Finding:
    """Test the camera in a process of its own, because a driver can hang."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        try:
            return pool.apply_async(probe_camera, (config, station)).get(CAMERA_PATIENCE_S)
        except multiprocessing.TimeoutError:
            detail = f"The driver gave no answer in {CAMERA_PATIENCE_S:g} s"
            return failed(detail, "Unplug the camera, plug it in again, and retry.")


def probe_camera(config: CameraConfig, station: Path) -> Finding:
    # Such a camera opens, and then looks as if nothing triggered it.
    mtus = [int(each.read_text()) for each in _PORTS.glob("*/mtu") if each.parent.name != "lo"]
    if mtus and (config.packet_bytes or 0) > max(mtus):
        detail = f"packet_bytes is {config.packet_bytes}, but no port's MTU is over {max(mtus)}"
        return failed(detail, _LINK_REMEDY)
    try:
        with closing(open_camera(config, station)) as camera:
            if config.finite:
                return ok(f"Replays the {config.driver} {config.source}")
            frame = camera.grab(wait_s=1)
            if frame and frame.fault:
                remedy = CAMERA_REMEDY if config.driver == "opencv" else _LINK_REMEDY
                return failed(f"It opens, but {frame.fault.detail}", remedy)
            picture = frame.image if frame else camera.preview()
    except CameraError as error:
        return failed(error, _PRODUCER_REMEDY if config.driver == "genicam" else CAMERA_REMEDY)
    if picture is None:
        remedy = "Break the photo-eye's beam again and again while the doctor runs."
        return warning("It opens, but no trigger came to take a picture", remedy)
    detail = f"{picture.shape[1]}x{picture.shape[0]}, mean brightness {picture.mean():.0f} of 255"
    if not _DARK <= picture.mean() <= _BRIGHT:
        return warning(detail, "Check the lens cap and the light, then exposure_us and gain.")
    if frame and frame.is_dated_by_arrival:
        remedy = "Give it a network port of its own, so that no frame is held up on the way."
        return warning(f"{detail}\nIts clock cannot be read: frames are dated by arrival", remedy)
    return ok(detail)


def with_delay(finding: Finding, config: CameraConfig) -> Finding:
    """Warn of a working camera whose delay is only guessed."""
    if finding.result == "ok" and config.guesses_latency:
        return warning(f"{finding.detail}\n{UNMEASURED}", UNMEASURED_REMEDY)
    return finding


def check_plc(config: PlcConfig) -> Finding:
    """The PLC is told only that the station is offline, which is true."""
    if config.link == "none":
        return skipped("The config says that there is no PLC")
    try:
        with closing(open_transport(config)) as transport:
            blocks = _listen(transport, config)
    except UserError as error:
        return failed(error, "Make the bundle with `--extra plc`, or install the extra.")
    except PortBusy as error:
        return failed(
            f"The port is taken: {error}", "Stop the other program, or name another port."
        )
    except PortLost as error:
        return failed(f"No link: {error}", _port_remedy(config))
    except Unfit as error:
        return failed(f"The station listens, but {error}", "See OPC UA in docs/wiring.md.")
    except LinkError as error:
        return failed(f"The port is open, but {error}", _link_remedy(config))
    if not _is_beating(blocks):
        remedy = "Put the PLC in RUN, and check that the config names the block that it writes."
        return failed("The PLC answers, but its heartbeat does not change", remedy)
    if not blocks[-1].bits & PlcBit.ENABLE:
        return warning("The PLC answers, but does not enable the station", "Set its Enable bit.")
    return ok(f"The PLC answers by {config.link}, and its heartbeat runs")


def _listen(transport: Transport, config: PlcConfig) -> list[PlcBlock]:
    blocks: list[PlcBlock] = []
    patience_s = CLIENT_PATIENCE_S if config.link == "opcua" else 0
    give_up = time.monotonic() + patience_s + config.heartbeat_timeout_ms / 1000
    while not _is_beating(blocks):
        is_last_try = time.monotonic() >= give_up
        try:
            block = transport.exchange(Offer).block
            blocks += [block] if block else []
        except LinkError as error:
            if isinstance(error, PortLost | Unfit) or (is_last_try and not blocks):
                raise
        if is_last_try:
            break
        if not config.is_polled:
            time.sleep(config.poll_ms / 1000)
    return blocks


def _is_beating(blocks: list[PlcBlock]) -> bool:
    return len({block.heartbeat for block in blocks}) > 1


def _link_remedy(config: PlcConfig) -> str:
    if not config.is_serial:
        return (
            "Check the network cable, plc.host and plc.tcp_port, and the PLC's set-up for "
            f"{config.link} in docs/wiring.md."
        )
    framing = f"{config.baud} baud, 8{config.parity[0].upper()}{config.stop_bits}"
    standard = "" if config.link == "ascii" else " Modbus's standard is 8E1, or else 8N2."
    return f"{PLC_REMEDY} The station uses {framing}.{standard}"


def _port_remedy(config: PlcConfig) -> str:
    if not config.is_serial:
        return _link_remedy(config)
    if not Path(config.port).exists():
        present = ", ".join(port.device for port in list_ports.comports()) or "none"
        return f"Plug the adapter in, or correct plc.port. Serial ports here: {present}."
    if not os.access(config.port, os.R_OK | os.W_OK):
        return "Add this user to the dialout group, and log in again."
    return PLC_REMEDY


def check_in_use(status: Status, part: AlarmCode, health: Health, remedy: str) -> Finding:
    """A running station holds its devices, so it is asked instead."""
    if health == "unused":
        return skipped("The running station does not use it")
    if health == "starting":
        return warning("The station is still starting", "Run the doctor again in a minute.")
    if health == "down":
        causes = (alarm.message for alarm in status.alarms if alarm.code == part and alarm.active)
        return failed(next(causes, "The running station has lost it"), remedy)
    return ok("In use by the running station")
