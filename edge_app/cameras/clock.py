"""Turning a camera's time stamps into the station's time."""

import time
from contextlib import suppress

from edge_app.cameras.features import Features, Refused

ERROR_S = 0.02
"""A converted time is right to within this."""
# The command that copies the camera's clock, and where to: the standard's names, then GigE's.
_LATCHES = (
    ("TimestampLatch", "TimestampLatchValue"),
    ("GevTimestampControlLatch", "GevTimestampValue"),
)
_TICK_RATES = ("TimestampTickFrequency", "GevTimestampTickFrequency")
"""Daheng's name, and GigE's. A camera with neither counts nanoseconds."""
_TRIES = 3
_TRIAL_S = 0.1


class CameraClock:
    """The camera is asked for its time at every frame, so the clocks' drift does not matter."""

    def __init__(self, features: Features) -> None:
        self._features = features
        self._ticks_per_s = 1e9
        for name in _TICK_RATES:
            with suppress(Refused):
                self._ticks_per_s = float(features.get(name)) or self._ticks_per_s
        self._latch = next((latch for latch in _LATCHES if self._keeps_time(latch)), None)

    def time_of(self, stamp: int) -> float | None:
        """A frame's time by time.monotonic(). None if the camera has no clock or gave no stamp."""
        reading = self._read(self._latch) if self._latch and stamp else None
        if reading is None:
            return None
        now, ticks = reading
        return now - (ticks - stamp) / self._ticks_per_s if ticks >= stamp else None

    def _keeps_time(self, latch: tuple[str, str]) -> bool:
        if (first := self._read(latch)) is None:
            return False
        time.sleep(_TRIAL_S)
        if (second := self._read(latch)) is None:
            return False
        counted_s = (second[1] - first[1]) / self._ticks_per_s
        return abs(counted_s - (second[0] - first[0])) <= 2 * ERROR_S

    def _read(self, latch: tuple[str, str]) -> tuple[float, int] | None:
        """Our time and the camera's, at one moment. A pause in between spoils the pair."""
        command, value = latch
        with suppress(Refused):
            for _ in range(_TRIES):
                before = time.monotonic()
                self._features.execute(command)
                after = time.monotonic()
                if after - before <= 2 * ERROR_S:
                    return (before + after) / 2, int(self._features.get(value))
        return None
