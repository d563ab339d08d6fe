"""USB, network and GStreamer cameras, which run freely and cannot be triggered."""

import queue
import re
import sys
import threading
import time

import cv2
import numpy as np

from edge_app.cameras.camera import CameraError
from edge_app.cameras.device import Shot
from edge_app.label.base import Image
from edge_app.settings.camera_config import CameraConfig

_LOCAL_LATENCY_MS = 70
_NETWORK_LATENCY_MS = 400
_MIN_OPEN_TIMEOUT_MS = 3000
_QUEUED_FRAMES = 8
_SHORTEST_STALL_S = 0.15
_SETTLING_S = 0.5
# Some cameras send each picture several times, to fill their frame rate.
_LONGEST_REPEAT_S = 0.25
# Left to choose, JetPack's OpenCV takes GStreamer, which sets neither exposure nor gain.
_USB_BACKEND = cv2.CAP_V4L2 if sys.platform == "linux" else cv2.CAP_ANY
_V4L2_MANUAL_EXPOSURE = 1
_V4L2_EXPOSURE_STEP_US = 100


class Pace:
    """Notices a stall. The frames that follow one are a backlog, older than they seem."""

    def __init__(self) -> None:
        self._usual_wait_s = _SHORTEST_STALL_S
        self._current_from = 0.0

    def is_current(self, wait_began: float, arrived: float) -> bool:
        wait_s = arrived - wait_began
        if wait_s > max(_SHORTEST_STALL_S, 3 * self._usual_wait_s):
            self._current_from = arrived + wait_s
        self._usual_wait_s += 0.1 * (wait_s - self._usual_wait_s)
        return arrived >= self._current_from


class OpenCvDevice:
    """A thread reads every frame as it comes; otherwise the driver would hand out old ones."""

    def __init__(self, config: CameraConfig) -> None:
        source = config.source or "0"
        self._name = re.sub(r"(?<=://)\S*@|\?\S*|(?<=user-pw=)\S*", "", source)  # No passwords.
        self._capture = _open(source, self._name, config)
        usual_ms = _NETWORK_LATENCY_MS if "://" in source else _LOCAL_LATENCY_MS
        self._latency_s = (usual_ms if config.latency_ms is None else config.latency_ms) / 1000
        self._wants_all = False
        self._fired_at: float | None = None
        self._before: Image | None = None
        """The latest frame since the trigger that was too early for it."""
        self._pace = Pace()
        self._lock = threading.Lock()
        self._shots: queue.Queue[Shot] = queue.Queue(_QUEUED_FRAMES)
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._drain, daemon=True)
        self._thread.start()
        # Frames pile up while a stream is opened, and a USB camera's first ones are dark.
        self._stopped.wait(_SETTLING_S)
        self._wants_all = config.trigger == "motion"

    def _drain(self) -> None:
        try:
            while not self._stopped.is_set():
                began = time.monotonic()
                if not self._capture.grab():
                    return
                is_current = self._pace.is_current(began, time.monotonic())
                with self._lock:
                    if self._wants_all:
                        self._deliver(Shot(self._retrieve()))
                    elif self._fired_at is not None:
                        self._answer_trigger(began - self._fired_at - self._latency_s, is_current)
        finally:
            self._stopped.set()
            self._capture.release()

    def _answer_trigger(self, overdue_s: float, is_current: bool) -> None:
        """Takes the first new picture that postdates the trigger.

        `overdue_s` is from the trigger and its latency until the wait for this frame began. From
        zero on, the frame that was being exposed at the trigger is an earlier one.
        """
        image = self._retrieve()
        if image is not None and (overdue_s < 0 or self._before is None):
            self._before = image
        elif image is None or self._before is None or not is_current:
            if overdue_s >= 0:
                self._deliver(Shot(None))
        elif not np.array_equal(image, self._before):
            self._deliver(Shot(image))
        elif overdue_s > _LONGEST_REPEAT_S:
            self._deliver(Shot(image, is_repeat=True))

    def _retrieve(self) -> Image | None:
        is_whole, image = self._capture.retrieve()
        return image if is_whole else None

    def _deliver(self, shot: Shot) -> None:
        self._fired_at = self._before = None
        if not self._shots.full():
            self._shots.put(shot)

    def fire(self) -> None:
        with self._lock:
            self._fired_at, self._before = time.monotonic(), None

    def fetch(self, timeout_s: float) -> Shot | None:
        deadline = time.monotonic() + timeout_s + (self._latency_s if timeout_s else 0)
        while not self._stopped.is_set():
            try:
                return self._shots.get(timeout=min(0.05, max(0, deadline - time.monotonic())))
            except queue.Empty:
                if time.monotonic() >= deadline:
                    return None
        raise CameraError("The camera {} has stopped sending frames", self._name)

    def flush(self) -> None:
        # Only opening the camera again empties the driver's and the network's buffers.
        raise CameraError("The camera {} has stalled", self._name)

    def close(self) -> None:
        self._stopped.set()
        self._thread.join(timeout=1)


def _open(source: str, name: str, config: CameraConfig) -> cv2.VideoCapture:
    is_usb = source.isdecimal() or source.startswith("/dev/")
    wanted = (config.width, config.height, config.exposure_us, config.gain)
    if not is_usb and any(value is not None for value in wanted):
        raise CameraError(
            "camera: size, exposure and gain cannot be set over a stream or a pipeline; "
            "set them in the camera or the pipeline, and remove them from the config"
        )
    timeouts = [
        *(cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, max(config.timeout_ms, _MIN_OPEN_TIMEOUT_MS)),
        *(cv2.CAP_PROP_READ_TIMEOUT_MSEC, config.timeout_ms),
    ]
    if is_usb:
        capture = cv2.VideoCapture(int(source) if source.isdecimal() else source, _USB_BACKEND)
    elif re.match(r"\w+://", source):
        # Each further thread of the decoder would hold back a frame.
        capture = cv2.VideoCapture(source, cv2.CAP_FFMPEG, [*timeouts, cv2.CAP_PROP_N_THREADS, 1])
    elif "!" not in source:
        raise CameraError(
            "camera.source: {!r} is not a camera's number, device, address or pipeline; for "
            "recordings, use the folder or video driver",
            name,
        )
    elif cv2.videoio_registry.hasBackend(cv2.CAP_GSTREAMER):
        capture = cv2.VideoCapture(source, cv2.CAP_GSTREAMER)
    else:
        raise CameraError("This OpenCV has no GStreamer; use the system's, as docs/cameras.md says")
    if not capture.isOpened():
        raise CameraError("The camera {} cannot be opened; check its cable and camera.source", name)
    if is_usb:
        _configure(capture, config)
    return capture


def _configure(capture: cv2.VideoCapture, config: CameraConfig) -> None:
    # Uncompressed, USB 2 carries only 5 frames of 1080p a second. A camera without MJPG ignores it.
    capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
    settings: list[tuple[str, int, float | None]] = [
        ("width", cv2.CAP_PROP_FRAME_WIDTH, config.width),
        ("height", cv2.CAP_PROP_FRAME_HEIGHT, config.height),
        ("gain", cv2.CAP_PROP_GAIN, config.gain),
    ]
    if config.exposure_us is not None:
        steps = max(1, round(config.exposure_us / _V4L2_EXPOSURE_STEP_US))
        settings.append(("exposure_us", cv2.CAP_PROP_AUTO_EXPOSURE, _V4L2_MANUAL_EXPOSURE))
        settings.append(("exposure_us", cv2.CAP_PROP_EXPOSURE, steps))
    given = [(key, prop, value) for key, prop, value in settings if value is not None]
    for _, prop, value in given:
        capture.set(prop, value)
    # A driver takes the nearest value that it has, and still reports success.
    for key, prop, value in given:
        if abs(capture.get(prop) - value) > 0.02 * value + 0.5:
            capture.release()
            raise CameraError("camera.{}: the camera does not take {}", key, getattr(config, key))
