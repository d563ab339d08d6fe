"""Faults against the real station, with a belt that never stops for it.

After each fault `recovers` wants Ready within 10 s and then a pass. `finish` checks that no bad
carton passed, that no verdict landed on another carton, and that triggers equal records.
"""

import os
import random
import resource
import signal
import socket
import struct
import time

import psutil
import pytest

from edge_app.plc import rtu
from edge_app.plc.registers import StationBit, Verdict
from tests.station.rig import LINK, wait_until

pytestmark = pytest.mark.slow
SERIAL_LINKS = ["rtu_master", "rtu_slave", "ascii"]
noise = random.Random(4)


@pytest.fixture
def running(ready_rig):
    def start(**options):
        rig = ready_rig(**options)
        rig.run_belt()
        rig.wait_for_a_pass()
        return rig

    return start


def cut(cable, data, source, target):
    pass


def garbage(cable, data, source, target):
    spoiled = bytearray(data)
    if noise.random() < 0.3:
        spoiled[noise.randrange(len(data))] ^= 1 << noise.randrange(8)
    cable.put(noise.randbytes(noise.randrange(12)) + spoiled, target)


def split(cable, data, source, target):
    for start in range(0, len(data), 9):
        cable.put(data[start : start + 9], target)
        time.sleep(0.002)


def in_halves(cable, data, source, target):
    cable.put(data[: len(data) // 2], target)
    time.sleep(0.002)
    cable.put(data[len(data) // 2 :], target)


def echoed(cable, data, source, target):
    cable.put(data, source)
    cable.put(data, target)


def late(cable, data, source, target):
    if noise.random() < 0.15:
        time.sleep(0.3)
    cable.put(data, target)


def another_slave(cable, data, source, target):
    """Unit 9's traffic, whole and cut off, with words that would be a pass and a new trigger."""
    words = struct.pack(">17H", *[1] * 17)
    request = rtu.framed(9, struct.pack(">BHHB", rtu.WRITE, 20, 17, 34) + words)
    reply = rtu.framed(9, bytes([rtu.READ, 20]) + words[:20])
    foreign = noise.choice([request, reply, request[:7], rtu.framed(9, request[1:6])])
    cable.put(foreign + data, target)


@pytest.mark.parametrize("link", SERIAL_LINKS)
def test_a_bad_wire(running, link):
    rig = running(link=link)
    for fault in (split, echoed, another_slave):
        rig.cable.fault = fault
        rig.wait_for_a_pass()
    for fault in (garbage, late, cut):
        rig.cable.fault = fault
        rig.let_pass(5)
        rig.cable.fault = None
        rig.recovers()
    rig.finish()
    assert "missed_trigger" in rig.codes()


@pytest.mark.parametrize("link", ["rtu_master", "rtu_slave"])
def test_the_adapter_is_pulled_and_replugged(running, link):
    rig = running(link=link)
    rig.cable.close()
    wait_until(lambda: rig.status().plc == "down", "the link to be missed")
    assert not rig.status().ready
    rig.cable.plug_in()
    rig.recovers()
    rig.finish()
    assert "missed_trigger" in rig.codes()


@pytest.mark.parametrize("link", ["opcua", "s7", "ethernet_ip"])
def test_a_bad_network_and_a_restart_of_each_end(running, link):
    rig = running(link=link, last_id=32760)

    def held_up(cable, data, source, target):
        while cable.fault:
            time.sleep(0.01)
        cable.put(data, target)

    def cut_in_mid_message(cable, data, source, target):
        cable.put(data[:-3], target)
        target.shutdown(socket.SHUT_WR)
        cable.fault = None

    rig.cable.fault = in_halves
    rig.wait_for_a_pass()
    for fault in (late, held_up, cut, cut_in_mid_message):
        rig.cable.fault = fault
        rig.let_pass(4)
        rig.cable.fault = None
        rig.recovers()
    rig.cable.close()
    wait_until(lambda: rig.status().plc == "down", "the link to be missed")
    rig.cable.plug_in()
    rig.recovers()
    wait_until(lambda: restart_with_a_carton_in_flight(rig), "a carton in flight")
    rig.recovers()
    rig.kill()
    rig.start()
    rig.recovers()
    rig.finish()
    assert "missed_trigger" in rig.codes()


def restart_with_a_carton_in_flight(rig):
    with rig.plc.program() as program:
        newest = program.on_belt[-1] if program.on_belt else None
        if newest and program.station.accepted_id == newest.id:
            program.restart()
            return True
    return False


@pytest.mark.parametrize("link", [LINK, "tcp"])
def test_the_plc_restarts(running, link):
    rig = running(link=link)
    for _ in range(2):
        wait_until(lambda: restart_with_a_carton_in_flight(rig), "a carton in flight")
        rig.recovers()
    rig.finish()
    assert [carton.id for carton in rig.left].count(1) == 3


@pytest.mark.parametrize("worker", ["camera", "reader"])
def test_a_worker_hangs_then_crashes(running, worker):
    rig = running()
    hung = rig.worker(worker)
    hung.suspend()
    wait_until(lambda: not rig.signals(StationBit.READY), "Ready to fall")
    assert rig.signals(StationBit.FAULT)
    heartbeat = rig.seen().heartbeat
    wait_until(lambda: not hung.is_running() or rig.seen().heartbeat != heartbeat, "the kill")
    assert not hung.is_running(), "the heartbeat hid a hung worker"
    rig.recovers()

    rig.worker(worker).kill()
    wait_until(lambda: not rig.signals(StationBit.READY), "Ready to fall")
    rig.recovers()
    assert worker in rig.alarms()
    rig.finish()


def test_a_second_reader_reads_on_while_the_first_is_held_up(running):
    rig = running(readers=2, line={"deadline_ms": 4000, "queue_size": 32})
    held, other = rig.workers("reader")
    before_s = other.cpu_times().user
    held.suspend()
    rig.let_pass(6)
    held.resume()
    assert other.cpu_times().user > before_s + 0.03
    rig.recovers()
    rig.finish()


def test_a_camera_that_stalls_briefly_does_not_picture_the_next_carton(running):
    rig = running()
    for _ in range(3):
        rig.worker("camera").suspend()
        rig.let_pass(2)
        rig.worker("camera").resume()
        rig.recovers()
    rig.finish()
    assert "no_image" in rig.codes()


def test_extra_and_lost_frames(running):
    rig = running(camera={"driver": "basler", "trigger": "hardware"})
    pulse = rig.belt.pulse
    for pulses in (2, 0):
        rig.belt.pulse = lambda *carton, count=pulses: [pulse(*carton) for _ in range(count)]
        rig.let_pass(3)
        rig.belt.pulse = pulse
        rig.recovers()
    wait_until(lambda: {"spare_frame", "no_image"} <= rig.alarms(), "both to be noticed")
    rig.finish()


def test_each_of_three_cameras_may_fail_in_its_own_way(running):
    rig = running(has_views=True, line={"stop_after_rejects": None, "hang_timeout_s": 30})
    rig.worker("camera-top").suspend()
    # Its picture is due only after its delay, so a count of cartons would not do.
    wait_until(lambda: "no_image" in rig.codes(), "a picture to be missed")
    rig.worker("camera-top").resume()
    rig.worker("camera-right").kill()
    wait_until(lambda: rig.status().cameras["right"] == "down", "the camera to be missed")
    rig.recovers()

    reach, last = rig.belt.reach, {}

    def a_frame_behind(carton, camera):
        shown, last[camera] = last.get(camera, carton), carton
        return reach(shown if camera == "right" else carton, camera)

    def swapped(carton, camera):
        other = {"left": "top", "top": "left"}.get(camera, camera)
        return reach(carton / f"{other}.jpg", camera)

    def frozen(carton, camera):
        return camera == "left" or reach(carton, camera)

    rig.to_feed = 0
    wait_until(lambda: len(rig.left) == len(rig.fed), "the belt to empty")
    for fault in (a_frame_behind, swapped, frozen):
        rig.belt.reach = fault
        cartons = rig.feed(3)[fault is a_frame_behind :]
        rig.misled |= {carton.id for carton in cartons}
        assert Verdict.PASS not in [carton.verdict for carton in cartons]
    rig.belt.reach = reach
    rig.run_belt()
    rig.recovers()
    rig.finish()
    assert {"no_image", "labels_disagree"} <= rig.codes()


def test_the_supervisor_freezes_and_is_killed(running):
    rig = running()
    os.kill(rig.process.pid, signal.SIGSTOP)
    rig.let_pass(4)
    os.kill(rig.process.pid, signal.SIGCONT)
    rig.recovers()

    children = psutil.Process(rig.process.pid).children()
    rig.process.kill()
    rig.process.wait()
    rig.let_pass(2)
    rig.start()
    rig.recovers()
    assert rig.status().job.expected, "the job was forgotten"
    assert not [c for c in children if c.is_running() and c.status() != psutil.STATUS_ZOMBIE]
    rig.finish()


def test_the_disk_fills(running):
    rig = running()
    unlimited = resource.prlimit(rig.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(rig.process.pid, resource.RLIMIT_FSIZE, (1, unlimited[1]))
    wait_until(lambda: rig.status().storage == "down", "the disk to be missed")
    first, saved = len(rig.fed), len(rig.records())
    rig.let_pass(5)
    assert len(rig.records()) == saved
    assert not rig.signals(StationBit.READY)
    resource.prlimit(rig.process.pid, resource.RLIMIT_FSIZE, unlimited)
    rig.recovers()
    rig.finish()
    assert Verdict.PASS not in [carton.verdict for carton in rig.left[first : first + 4]]


def test_twice_the_sustainable_rate(running):
    # Full reading on one core is slow enough that the reader is the limit, not the link.
    rig = running(reading="full", threads=1, line={"queue_size": 2, "deadline_ms": 2500})
    usual = rig.belt.per_minute
    took_ms = min(record.latency_ms for record in rig.records() if record.latency_ms)
    rig.belt.per_minute = max(2 * usual, 2 * 60_000 / took_ms)
    rig.let_pass(25)
    wait_until(lambda: "overload" in rig.alarms(), "the alarm")
    rig.belt.per_minute = usual / 2
    rig.recovers()
    rig.finish()
    assert "overload" in rig.codes()


def test_ids_wrap_round_even_while_the_cable_is_cut(ready_rig):
    rig = ready_rig(last_id=32764)
    rig.feed(1)
    rig.cable.fault = cut
    rig.feed(4)
    rig.cable.fault = None
    rig.run_belt()
    rig.recovers()
    rig.finish()
    assert [record.carton_id for record in rig.records()][:5] == [32765, 32766, 32767, 1, 2]
