"""Cartons whose label is curled, creased or wrapped on a drum.

The sheet is lifted into three dimensions without stretching, and seen through a pinhole. Nothing
here is shared with the training of the unwarper, which perturbs a flat mesh.
"""

import math
from dataclasses import dataclass
from enum import Enum
from random import Random

import cv2
import numpy as np

from edge_app.label.base import Box, Image
from edge_app.reader.geometry import Points, bounds, lattice, project
from edge_app.simulator.labels.layout import Layout
from edge_app.simulator.labels.scene import HEIGHT, WIDTH, Pose

_STEP_PX = 4
_PROFILE_PX = np.arange(-1700.0, 1700.0, 2)
_STEEPEST = math.radians(50)
"""A facet turns no further than this from the carton's side."""
_BEYOND_PX = 40


class Shape(str, Enum):
    CURL = "curl"
    """One end or corner lifts off."""
    DRUM = "drum"
    FOLD = "fold"
    """Over an edge: two flat facets."""
    CREASES = "creases"
    """Two to four ridges that cross."""
    WAVES = "waves"
    """Cockled by damp."""


@dataclass(frozen=True)
class Bending:
    shape: Shape
    lines: float
    """How far print strays from the best flat fit at most, in heights of the values' text.
    A sheet that would have to turn too steeply for that strays less."""


@dataclass(frozen=True)
class _Profile:
    """A cylindrical bend: the sheet's angle to the carton, along one direction across it."""

    direction: Points
    angles: Points


class Sheet:
    """One label's shape, as the camera sees it."""

    def __init__(self, layout: Layout, pose: Pose, bending: Bending, random: Random) -> None:
        self._pose, self._size = pose, np.array(layout.size)
        self._profiles = _profiles(bending.shape, self._size, random)
        # Straight from above, a lifted sheet would hardly seem to move.
        heading, distance = random.uniform(0, math.tau), random.uniform(1.6, 3) * max(layout.size)
        aside = distance * math.tan(math.radians(random.uniform(12, 30)))
        self._camera = np.array([aside * math.cos(heading), aside * math.sin(heading), distance])
        self._light = np.array([random.uniform(-0.5, 0.5), random.uniform(-0.5, 0.5)])
        self._printed = Box(0, 0, *layout.size).grown(-layout.margin, -layout.margin)
        self._strength, self._scale, self._shift = 0.0, 1.0, np.zeros(2)
        line_px = next(run.pen.height for run in layout.runs() if run.role == "value")
        for halving in range(1, 9):
            self._strength += 0.5**halving
            if self.straying_px() > bending.lines * line_px:
                self._strength -= 0.5**halving
        # It keeps within the flat label's place, and so within the frame.
        whole = lattice(*(np.linspace(0, side, 15) for side in layout.size)).reshape(-1, 2)
        taken = bounds(self._seen(whole)[0])
        self._scale = min(1.0, *(self._size / (taken.width, taken.height)))
        self._shift = self._scale * (self._size / 2 - taken.centre)

    def straying_px(self) -> float:
        left, top, right, bottom = self._printed
        flat = lattice(np.linspace(left, right, 15), np.linspace(top, bottom, 15)).reshape(-1, 2)
        seen = self._seen(flat)[0]
        best_flat = cv2.findHomography(flat, seen)[0]
        return float(np.linalg.norm(project(best_flat, flat) - seen, axis=1).max())

    def moved(self, points: Points) -> Points:
        """Where points of the frame go when the label bends."""
        return project(self._pose, self._seen(project(np.linalg.inv(self._pose), points))[0])

    def bend(self, frame: Image) -> Image:
        """The carton's side goes with its label."""
        xs, ys = ((np.arange(side // _STEP_PX) + 0.5) * _STEP_PX for side in (WIDTH, HEIGHT))
        wanted = project(np.linalg.inv(self._pose), lattice(xs, ys))
        nodes = lattice(*(np.linspace(-side, 2 * side, 300) for side in self._size))
        offsets, brightness = self._seen(nodes.reshape(-1, 2))
        table = np.dstack([offsets.reshape(nodes.shape) - nodes, brightness.reshape(300, 300)])
        table = table.astype(np.float32)
        flat = wanted = wanted.reshape(len(ys), len(xs), 2).astype(np.float32)
        for _ in range(14):
            cells = ((flat / self._size + 1) * 299 / 3).astype(np.float32)
            looked_up = cv2.remap(table, cells, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
            flat = 0.2 * flat + 0.8 * (wanted - looked_up[..., :2])
        sources = project(self._pose, flat).reshape(flat.shape).astype(np.float32) - 0.5
        dense = cv2.resize(sources, (WIDTH, HEIGHT))
        bent = cv2.remap(frame, dense, None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
        gain = cv2.resize(cv2.convertScaleAbs(looked_up[..., 2], alpha=200), (WIDTH, HEIGHT))
        return cv2.multiply(bent, cv2.cvtColor(gain, cv2.COLOR_GRAY2BGR), scale=1 / 200)

    def _seen(self, flat: Points) -> tuple[Points, Points]:
        """Where points of the flat label seem to be on the carton's side, and how bright."""
        half = self._size / 2
        held = (flat - half).clip(-half - _BEYOND_PX, half + _BEYOND_PX)
        place, height, slope = held.copy(), np.zeros(len(held)), np.zeros_like(held)
        for profile in self._profiles:
            angles = self._strength * profile.angles
            across = held @ profile.direction
            shortening, rise = (
                np.interp(across, _PROFILE_PX, 2 * (sums - sums[len(sums) // 2]))
                for sums in (np.cumsum(np.cos(angles) - 1), np.cumsum(np.sin(angles)))
            )
            place += shortening[:, None] * profile.direction
            height += rise
            slope += np.interp(across, _PROFILE_PX, angles)[:, None] * profile.direction
        foot, distance = self._camera[:2], self._camera[2]
        seen = foot + (place - foot) * (distance / (distance - height))[:, None]
        brightness = np.cos(np.linalg.norm(slope - self._light, axis=1).clip(0, 1.1))
        brightness /= np.cos(np.linalg.norm(self._light))
        return flat - held + self._scale * seen + self._shift, brightness.clip(0, 1.04)


def _profiles(shape: Shape, size: Points, random: Random) -> list[_Profile]:
    count = {Shape.CREASES: random.randint(2, 4), Shape.WAVES: 2}.get(shape, 1)
    profiles = []
    for _ in range(count):
        heading = random.uniform(0, math.tau)
        if shape in (Shape.DRUM, Shape.FOLD):
            heading = random.choice([0, 0, math.pi / 2]) + random.gauss(0, 0.08)
        direction = np.array([math.cos(heading), math.sin(heading)])
        across = _PROFILE_PX / (np.abs(direction) @ size / 2)
        angles = _angles(shape, across, random).clip(-1, 1) * _STEEPEST / math.sqrt(count)
        profiles.append(_Profile(direction, angles))
    return profiles


def _angles(shape: Shape, across: Points, random: Random) -> Points:
    """As a share of the steepest. The label reaches from -1 to 1 `across`."""
    at, sign = random.uniform(-0.5, 0.5), random.choice([-1, 1])
    if shape is Shape.CURL:
        return np.asarray((across - at).clip(0) / (1 - at))
    if shape is Shape.DRUM:
        return np.asarray(0.3 * at - across)
    if shape is Shape.FOLD:
        return np.asarray(-0.7 * np.tanh((across - at) * 60) + random.uniform(-0.3, 0.3))
    if shape is Shape.CREASES:
        # A sharp ridge, whose flanks settle back on to the carton.
        flanks = np.exp(-(((across - at) / random.uniform(0.3, 0.9)) ** 2))
        return np.asarray(sign * np.tanh((across - at) * 60) * flanks)
    return np.asarray(0.8 * np.sin(math.pi * (across / random.uniform(0.5, 1) + 2 * at)))
