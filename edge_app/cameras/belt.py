"""Telling cartons from the empty belt, in a thumbnail of each frame."""

from collections.abc import Iterator

import cv2
import numpy as np

from edge_app.label.base import Image
from edge_app.settings.camera_config import MotionConfig

_THUMBNAIL_SIDE_PX = 96
_LEARNING_RATE = 0.05
# Cleats, rollers and seams of a moving belt are thinner than this; a carton is not.
_THIN = np.ones((5, 5), np.uint8)
_RIM = np.ones((3, 3), np.uint8)
_MIN_GAP_PX = 4
_MAX_GAIN = 2.5
_WHITE = 240


class Belt:
    """Learns the empty belt from the first frame on, and follows slow changes of light."""

    def __init__(self, config: MotionConfig, first: Image) -> None:
        self._config = config
        self._empty = _thumbnail(first)
        self._previous = self._empty.copy()
        self._is_belt: Image = np.ones(self._empty.shape[:2], bool)
        self._gain: Image = np.ones(3, np.float32)

    def find_cartons(self, frame: Image) -> tuple[list[Image], list[Image]]:
        """A mask for each thing on the belt, and for each place that turns out to be belt."""
        picture = self._in_learned_light(_thumbnail(frame))
        changed = self._changed(picture, self._empty) & ~_same_texture(picture, self._empty)
        is_still = ~self._changed(picture, self._previous)
        self._previous = picture
        masks, ghosts = [], []
        covered = np.zeros(changed.shape, np.uint8)
        for mask in _shapes(changed, self._config.travel == "vertical"):
            place = cv2.dilate(mask, _THIN) > 0
            if is_still[mask > 0].mean() > 0.7 and self._is_ghost(mask, picture):
                self._empty[place] = picture[place]
                ghosts.append(mask > 0)
            else:
                masks.append(mask > 0)
                covered[place] = 1
        self._is_belt = covered == 0
        self._empty[self._is_belt] += _LEARNING_RATE * (picture - self._empty)[self._is_belt]
        return masks, ghosts

    def _changed(self, picture: Image, before: Image) -> Image:
        is_changed: Image = np.abs(picture - before).max(axis=2) > self._config.min_contrast
        return is_changed

    def _in_learned_light(self, picture: Image) -> Image:
        """Undo flicker and the camera's automatic exposure, which change the whole picture."""
        ratios = (picture + 1) / (self._empty + 1)
        if self._is_belt.mean() > 0.15:
            gain = np.median(ratios[self._is_belt], axis=0)
        else:
            # A carton fills the view, or the light has changed while one did.
            gain = np.median(ratios, axis=(0, 1))
            if self._changed(picture / gain, self._empty).mean() > 0.01:
                gain = self._gain
        self._gain = np.clip(gain, 1 / _MAX_GAIN, _MAX_GAIN)
        # What is burnt white in both pictures does not follow the gain.
        is_burnt = (picture > _WHITE) & (self._empty * np.maximum(self._gain, 1) > _WHITE)
        return np.where(is_burnt, self._empty, picture / self._gain).astype(np.float32)

    def _is_ghost(self, mask: Image, picture: Image) -> bool:
        """Whether this is where a carton stood in the first frame: its outline is only there."""
        rim = cv2.morphologyEx(mask, cv2.MORPH_GRADIENT, _RIM) > 0
        if not rim.any():
            return False
        learned, present = (
            cv2.morphologyEx(image, cv2.MORPH_GRADIENT, _RIM).max(axis=2)[rim]
            for image in (self._empty, picture)
        )
        weak_learned, strong_present = np.percentile(learned, 30), np.percentile(present, 70)
        return bool(weak_learned > max(self._config.min_contrast, strong_present))


def _same_texture(picture: Image, empty: Image) -> Image:
    """Where the belt's own pattern still shows, under a shadow or in other light."""

    def local_mean(image: Image) -> Image:
        return cv2.blur(image, _THIN.shape)

    def covariance(first: Image, second: Image) -> Image:
        result: Image = local_mean(first * second) - local_mean(first) * local_mean(second)
        return result

    now, then = picture.mean(axis=2), empty.mean(axis=2)
    # The added variance keeps noise on a plain surface from counting as a pattern.
    spread = np.sqrt((covariance(now, now) + 10) * (covariance(then, then) + 10))
    is_same: Image = covariance(now, then) > 0.85 * spread
    return is_same


def _shapes(changed: Image, is_vertical: bool) -> Iterator[Image]:
    """Everything that lies side by side across the belt is one carton, as for a light curtain.

    Parts of a carton have the colour of what is behind it, so its outline is the convex hull.
    """
    solid = cv2.morphologyEx(changed.astype(np.uint8), cv2.MORPH_OPEN, _THIN)
    rows, columns = np.nonzero(solid)
    points = np.column_stack([columns, rows]).astype(np.int32)
    along = rows if is_vertical else columns
    occupied = np.unique(along)
    for run in np.split(occupied, np.flatnonzero(np.diff(occupied) > _MIN_GAP_PX) + 1):
        if run.size:
            hull = cv2.convexHull(points[np.isin(along, run)])
            yield cv2.fillConvexPoly(np.zeros_like(solid), hull, (1,))


def _thumbnail(frame: Image) -> Image:
    step = max(1, max(frame.shape[:2]) // (4 * _THUMBNAIL_SIDE_PX))
    scale = _THUMBNAIL_SIDE_PX / max(frame.shape[:2])
    size = (max(1, round(frame.shape[1] * scale)), max(1, round(frame.shape[0] * scale)))
    small = cv2.resize(frame[::step, ::step], size, interpolation=cv2.INTER_AREA)
    return (small if small.ndim == 3 else cv2.cvtColor(small, cv2.COLOR_GRAY2BGR)).astype(
        np.float32
    )
