"""A one-off label on a carton in front of the camera."""

from random import Random

import cv2
import numpy as np

from edge_app.label.base import Box, Image
from edge_app.simulator.freeform.design import Design
from edge_app.simulator.labels import scene
from edge_app.simulator.labels.lettering import region, write
from edge_app.simulator.labels.printing import finish
from edge_app.simulator.labels.symbols import SymbolKind, draw_modules

# A seed is a layout, so these ranges split the data by layout.
TRAINING_SEEDS = range(1_000_000)
VALIDATION_SEEDS = range(1_000_000, 2_000_000)
TEST_SEEDS = range(2_000_000, 3_000_000)
_LARGEST_PX = 1100
_STOCK = (240, 243, 244)


def photograph(design: Design, random: Random) -> tuple[Image, scene.Pose]:
    """The frame, and the map from the design's pixels to it."""
    ink = np.zeros(design.size[::-1], np.uint8)
    for piece in design.pieces:
        write(ink, piece.pen, piece.text, piece.x, piece.baseline)
    for rule in design.rules:
        region(ink, rule)[:] = 255
    for symbol in design.symbols:
        _draw_symbol(region(ink, symbol), design.encoded)
    zoom = min(1.0, _LARGEST_PX / max(design.size))
    ink = cv2.resize(ink, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    size = ink.shape[1], ink.shape[0]
    pose = scene.make_pose(size, random, Box(0, 0, scene.WIDTH, scene.HEIGHT), turns=0, tilt=0.7)
    frame = scene.carton(random, scene.bounds(pose, size))
    scene.lay(frame, finish(ink, random.choice(["thermal", "laser"]), random), pose, _STOCK)
    return scene.photograph(frame, random, harshness=0.8), pose @ np.diag([zoom, zoom, 1])


def _draw_symbol(ink: Image, content: str) -> None:
    kind: SymbolKind = "gs1_data_matrix" if ink.shape[1] < 1.2 * ink.shape[0] else "code_128"
    modules = draw_modules(content, kind, content.startswith("("), scale=8)
    ink[:] = cv2.resize(modules, ink.shape[::-1], interpolation=cv2.INTER_AREA)
