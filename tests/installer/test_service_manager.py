import os
import socket
import subprocess
import sys
import uuid
from pathlib import Path

import pytest

from edge_app.station.service_manager import ServiceManager


def test_systemd_hears_of_the_start_at_once_and_of_life_each_second(monkeypatch):
    name = uuid.uuid4().hex
    monkeypatch.setenv("NOTIFY_SOCKET", f"@{name}")
    manager = ServiceManager()
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(f"\0{name}")
        systemd.setblocking(False)
        manager.report(10.0, False, "Loading\nREADY=1")
        manager.report(10.1, True, "No camera")
        manager.report(10.2, True, "Too soon")
        manager.report(11.2, False, "The reader is restarting")
        starting, started, later = (systemd.recv(999).decode().split("\n") for _ in range(3))
        with pytest.raises(BlockingIOError):
            systemd.recv(999)
    assert starting == ["EXTEND_TIMEOUT_USEC=30000000", "WATCHDOG=1", "STATUS=Loading READY=1"]
    assert started == ["READY=1", "WATCHDOG=1", "STATUS=No camera"]
    assert later[:2] == started[:2]
    manager.report(20, True, "Nobody listens, and the line runs on")


@pytest.mark.slow
def test_a_new_station_with_nothing_wired_starts_and_stops_cleanly(tmp_path):
    (tmp_path / "conveyor_config.yaml").write_text(
        "camera: {source: /dev/labelgate-absent}\nplc: {port: absent}\nscreen: {port: 0}"
    )
    name = uuid.uuid4().hex
    command = [Path(sys.executable).with_name("labelgate"), "run", "--station", tmp_path]
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(f"\0{name}")
        systemd.settimeout(120)
        with subprocess.Popen(command, env=os.environ | {"NOTIFY_SOCKET": f"@{name}"}) as station:
            try:
                while b"READY=1" not in (message := systemd.recv(999)):
                    pass
            finally:
                station.terminate()
    assert (station.returncode, b"STATUS=Not ready" in message) == (0, True)
