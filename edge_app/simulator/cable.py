"""A null-modem cable made of two ptys."""

import os
import select
import threading
import tty
from contextlib import suppress
from pathlib import Path


class Cable:
    """Its ends are the links `station_end` and `plc_end` in a folder. It starts plugged in."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.station_end, self.plc_end = folder / "station_end", folder / "plc_end"
        self._thread: threading.Thread | None = None
        self.plug_in()

    def plug_in(self) -> None:
        self._ptys = [_open_pty(end) for end in (self.station_end, self.plc_end)]
        self.to_station, self.to_plc = (master for master, _ in self._ptys)
        self._is_plugged = True
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def close(self) -> None:
        """Like pulling a USB adapter: the devices vanish."""
        if self._thread is None:
            return
        self._is_plugged = False
        self._thread.join()
        self._thread = None
        for end, descriptors in zip((self.station_end, self.plc_end), self._ptys, strict=True):
            end.unlink(missing_ok=True)
            for descriptor in descriptors:
                os.close(descriptor)

    def carry(self, data: bytes, source: int, target: int) -> None:
        self.put(data, target)

    def put(self, data: bytes, target: int) -> None:
        # With nobody listening the pty fills up; a wire would lose the bytes too.
        with suppress(BlockingIOError):
            os.write(target, data)

    def _run(self) -> None:
        other = {self.to_station: self.to_plc, self.to_plc: self.to_station}
        while self._is_plugged:
            for source in select.select(list(other), [], [], 0.05)[0]:
                with suppress(BlockingIOError):
                    self.carry(os.read(source, 4096), source, other[source])


def _open_pty(link: Path) -> tuple[int, int]:
    """We keep the device open too, or its master would fail whenever no user has it open."""
    master, device = os.openpty()
    tty.setraw(device)
    os.set_blocking(master, False)
    link.unlink(missing_ok=True)
    link.symlink_to(os.ttyname(device))
    return master, device
