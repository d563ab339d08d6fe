"""What the station knows about a source of frames."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Protocol

from edge_app.errors import UserError
from edge_app.label.base import Image, View
from edge_app.label.reading import Flaw


class CameraError(UserError):
    """The camera cannot be opened or has gone. Close it, and open it again to retry."""


class EndOfSource(Exception):
    """A folder or a video has no more cartons."""


@dataclass(frozen=True)
class Frame:
    """One carton's picture, or the reason why there is none."""

    image: Image | None
    taken_at: float
    """By time.monotonic(): when it was exposed if the camera tells, else when it arrived."""
    name: str = ""
    fault: Flaw | None = None
    missed: int = 0
    """Frames that the camera took before this one and lost. Each was a carton."""
    spare: int = 0
    """Frames that nobody had asked for, thrown away before this one."""
    is_dated_by_arrival: bool = False
    """The camera chose the moment, and gave no usable time stamp."""


class Camera(Protocol):
    def grab(self, wait_s: float = 0.1) -> Frame | None:
        """The next carton.

        With the PLC's trigger, this call is the trigger and always gives a frame. A camera that
        finds cartons by itself gives None when none came within about `wait_s`.
        """
        ...

    def preview(self) -> Image | None:
        """A recent picture for setting the camera up. It uses no carton up."""
        ...

    def close(self) -> None: ...


Openers = Mapping[View, Callable[[], Camera]]
"""For each camera. It is called in that camera's process, so it must survive pickling."""
