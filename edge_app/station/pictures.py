"""Saving cartons' pictures, on a thread of its own so that no verdict waits for it."""

import hashlib
import logging
import math
import shutil
import time
from collections import deque
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path

from edge_app.label.base import Corners, Image, View
from edge_app.reader.geometry import cut_out, side_lengths, whole
from edge_app.reader.images import encode_jpeg, to_grey
from edge_app.records.picture_files import kept_path, recent_path, recent_pictures, small_path
from edge_app.records.retention import RESERVE_BYTES, limit_bytes
from edge_app.records.rows import Record
from edge_app.settings.yaml_file import write_atomically
from edge_app.station.frames import SharedFrame
from edge_app.station.recorder import Addition
from edge_app.station.shared import Shared

log = logging.getLogger(__name__)

RECENT = 50
_MAX_WAITING_BYTES = 128 * 2**20
_NOTE_WAITS_S = 0.12
"""On a fast line the next carton's commit comes sooner, and takes the picture's row along."""
_SMALL_SIDE_PX = 640
_SMALL_QUALITY = 50
_SMALL_MARGIN = 0.03


def small_picture(frame: Image, corners: Corners | None) -> bytes:
    """The label upright and grey, or the whole frame if it has no outline, as a JPEG."""
    corners = corners or whole(frame).corners
    width, height = side_lengths(corners)
    shown_height = round(height * min(1, _SMALL_SIDE_PX / max(width, height)))
    label = cut_out(to_grey(frame), corners, max(1, shown_height), _SMALL_MARGIN)
    return encode_jpeg(label, _SMALL_QUALITY)


class Pictures:
    def __init__(self, shared: Shared) -> None:
        run, station = shared.run, shared.run.folder
        self._config, self._passes = run.config.pictures, 0
        self.last_saved_id: int | None = None
        self.waiting_bytes = 0
        # A folder waits for its pictures to be saved.
        self._most_bytes = math.inf if run.is_replay else _MAX_WAITING_BYTES
        self._station, self._shared = station, shared
        self._most_recent = RECENT * len(run.config.all_cameras)
        self._recent = deque(path for _, path in reversed(recent_pictures(station)))
        self._thread = ThreadPoolExecutor(max_workers=1)

    def save(self, record: Record, frames: Mapping[View, SharedFrame]) -> None:
        """Other passes make way for the frames that are kept, when the disk is slow."""
        is_kept = record.inspection.verdict != "pass" or self._is_sampled()
        if self.waiting_bytes < self._most_bytes / (1 if is_kept else 4):
            for view, frame in frames.items():
                self.waiting_bytes += frame.size
                self._thread.submit(self._save, record, view, frame, is_kept)
        elif is_kept or self._config.keep_small:
            log.warning("The disk is too slow: record %d has no picture", record.id)

    def _is_sampled(self) -> bool:
        """The first pass after a start is."""
        self._passes += 1
        every = self._config.keep_every_nth_pass
        return every is not None and (self._passes - 1) % every == 0

    def close(self) -> None:
        self._thread.shutdown()

    def _save(self, record: Record, view: View, frame: SharedFrame, is_kept: bool) -> None:
        station, key, inspection = self._station, record.id, record.inspection
        try:
            disk = shutil.disk_usage(self._station)
            if disk.free > RESERVE_BYTES:
                jpeg = encode_jpeg(frame.pixels())
                if is_kept:
                    path = kept_path(station, key, inspection.verdict != "pass", view)
                    self._save_kept(key, view, jpeg, path)
                self._save_recent(key, view, jpeg)
                # Once the disk is nearly full, what is left of it is for the rejects.
                has_room = disk.free >= limit_bytes(self._config.alarm_below_gb, disk.total)
                if self._config.keep_small and has_room and not is_kept:
                    one, *more = (each for each in inspection.parts if each.view == view)
                    small = small_picture(frame.pixels(), None if more else one.reading.corners)
                    self._save_kept(key, view, small, small_path(station, key, view))
        except Exception as error:  # OpenCV's as well as the disk's: the line goes on without it.
            log.warning("Record %d has no picture: %s", record.id, error)
        self._shared.post(partial(self._release, frame.size))

    def _release(self, size: int) -> None:
        self.waiting_bytes -= size

    def _save_kept(self, record_id: int, view: View, jpeg: bytes, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, jpeg)
        name, digest = path.relative_to(self._station).as_posix(), hashlib.sha256(jpeg).hexdigest()
        note = partial(self._shared.records.add_image, record_id, name, digest, view)
        addition = Addition(note, time.monotonic() + _NOTE_WAITS_S)
        self._shared.post(partial(self._shared.recorder.add, addition))

    def _save_recent(self, record_id: int, view: View, jpeg: bytes) -> None:
        """Save a recent picture. It is not synced, as that would delay the next record's commit."""
        path = recent_path(self._station, record_id, view)
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name("draft")
        draft.write_bytes(jpeg)
        self._recent.append(draft.replace(path))
        self.last_saved_id = record_id
        while len(self._recent) > self._most_recent:
            with suppress(FileNotFoundError):
                self._recent.popleft().unlink()
