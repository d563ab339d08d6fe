"""A belt that carries pictures past the cameras and a photo-eye."""

import os
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from edge_app.cameras.carton_folders import files_in
from edge_app.label.base import View
from edge_app.settings.camera_config import CameraConfig
from edge_app.simulator.belt_camera import TRIGGER_WIRE, VIEW, place_of
from edge_app.simulator.plc import SimulatedPlc

_LOOK_AGAIN_S = 0.05


@dataclass(frozen=True)
class Parcel:
    picture: Path
    """For named cameras, a folder with CAMERA.jpg."""
    is_bad: bool | None = None


class Belt:
    def __init__(
        self,
        folder: Path,
        plc: SimulatedPlc,
        supply: Callable[[], Parcel | None],
        per_minute: float,
        cameras: Mapping[View, CameraConfig] | None = None,
    ) -> None:
        """`supply` gives the next carton, or None while there is none."""
        self.per_minute = per_minute
        self.waits_for_ready = True
        """False is the worst case: a belt that runs on, whatever the station says."""
        self._folder, self._plc, self._supply = folder, plc, supply
        self.delays_s: dict[View, float] = {
            name: each.delay_ms / 1000 for name, each in (cameras or {}).items()
        } or {None: 0}
        for place in (place_of(folder, camera) for camera in self.delays_s):
            place.mkdir(parents=True, exist_ok=True)
            with suppress(FileExistsError):
                os.mkfifo(place / TRIGGER_WIRE)
        self._closing = False
        self._thread = threading.Thread(target=self._run, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def close(self) -> None:
        self._closing = True
        if self._thread.is_alive():
            self._thread.join()
        for camera in self.delays_s:
            (place_of(self._folder, camera) / VIEW).unlink(missing_ok=True)

    def show(self, picture: Path, camera: View = None) -> None:
        draft = place_of(self._folder, camera) / "arriving"
        draft.unlink(missing_ok=True)
        draft.symlink_to(picture.resolve())
        draft.replace(draft.with_name(VIEW))

    def pulse(self, picture: Path, camera: View = None) -> None:
        """The photo-eye's wire to the camera's own trigger input, if a camera listens there."""
        with suppress(OSError):
            wire = os.open(
                place_of(self._folder, camera) / TRIGGER_WIRE, os.O_WRONLY | os.O_NONBLOCK
            )
            with os.fdopen(wire, "wb") as file:
                file.write(b"%f %s\n" % (time.monotonic(), os.fsencode(picture.resolve())))

    def _run(self) -> None:
        due = time.monotonic()
        while not self._closing:
            now = time.monotonic()
            if now < due:
                time.sleep(min(due - now, _LOOK_AGAIN_S))
            elif self._may_feed(now) and (parcel := self._supply()):
                self._pass_camera(parcel)
                # It keeps its beat, but never makes up for lost time with a burst.
                pitch_s = 60 / self.per_minute
                due = max(due + pitch_s, time.monotonic() + 0.9 * pitch_s)
            else:
                due = now + _LOOK_AGAIN_S

    def _may_feed(self, now: float) -> bool:
        with self._plc.program() as program:
            return program.may_feed(now) or not self.waits_for_ready

    def _pass_camera(self, parcel: Parcel) -> None:
        with self._plc.program() as program:
            for camera, delay_s in self.delays_s.items():
                if delay_s:
                    threading.Timer(delay_s, self.reach, (parcel.picture, camera)).start()
                else:
                    self.reach(parcel.picture, camera)
            program.trigger(time.monotonic(), parcel.picture.name, parcel.is_bad)

    def reach(self, picture: Path, camera: View) -> None:
        if camera and picture.is_dir():
            picture = next(iter(files_in(picture, camera)), picture / camera)
        if not self._closing:
            self.show(picture, camera)
            self.pulse(picture, camera)
