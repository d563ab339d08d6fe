"""A recipe made ready for matching: its embedding, and patches and keypoints of its print."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import cv2
import numpy as np

from edge_app.engines.engine import Engine
from edge_app.label.base import Box, Image
from edge_app.label.recipe import CodeSearch, TaughtLabel
from edge_app.reader.embedding import embed, ink_square
from edge_app.reader.geometry import Matrix, Points, Pyramid, bounds, crop, whole
from edge_app.reader.images import to_grey
from edge_app.reader.ink import darkness

_FINE_TEXT_PX = 10
_FINE_SIDE_PX = (360, 800)
_PATCH_PX = (40, 20)
_MAX_ANCHORS = 40
_SKETCH_PX = 200
_OPEN_REFERENCES = 32
"""Each takes up to 3 MB."""
FEATURE_SIDE_PX = 320


@dataclass(frozen=True)
class Level:
    """The anchors at one resolution."""

    zoom: float
    boxes: list[Box]
    patches: list[Image]


class Template:
    """A recipe's matching data. Each part is made when first used; large ones are not kept."""

    def __init__(self, taught: TaughtLabel, any_row_may_close: bool = False) -> None:
        """Teaching lets any row close up, until it has learned which lines are optional."""
        self.any_row_may_close = any_row_may_close
        self.taught, self.recipe = taught, taught.recipe
        self.text_height = self.recipe.text_height_px
        self._embedding: Points | None = None

    @property
    def reference(self) -> Pyramid:
        """The reference picture in grey, inverted if the stock is dark."""
        return _open_reference(self)

    @cached_property
    def extent(self) -> Box:
        return whole(self.reference.image)

    def embedding(self, engine: Engine) -> Points:
        if self._embedding is None:
            square = ink_square(self.reference, np.array(self.extent.corners))
            self._embedding = embed(square, engine)
        return self._embedding

    @property
    def printed(self) -> Box:
        return self._anchored[0]

    @property
    def fine(self) -> Level:
        return self._anchored[1]

    @property
    def coarse(self) -> Level:
        return self._anchored[2]

    @cached_property
    def _anchored(self) -> tuple[Box, Level, Level]:
        long_side = max(self.extent)
        fine_side = np.clip(long_side * _FINE_TEXT_PX / self.text_height, *_FINE_SIDE_PX)
        zoom = float(fine_side) / long_side
        ink = self.ink(self.reference, np.eye(3), self.extent, zoom)
        inside = _inside_the_edge(ink)
        boxes = _choose_anchors(ink, inside * self._fixed_mask(ink, zoom))
        small = self.ink(self.reference, np.eye(3), self.extent, zoom / 2)
        halves = [box.scaled(0.5) for box in boxes]
        return (
            _printed_part(ink * inside).scaled(1 / zoom),
            Level(zoom, boxes, [crop(ink, box).copy() for box in boxes]),
            Level(zoom / 2, halves, [crop(small, box).copy() for box in halves]),
        )

    def ink(self, source: Pyramid, to_source: Matrix, box: Box, zoom: float) -> Image:
        """Ink alone, a little blurred so that stroke weight and dot pattern do not matter."""
        flat = source.sample(to_source, box, zoom)
        return cv2.GaussianBlur(darkness(flat, self.text_height * zoom), (0, 0), 0.8)

    @cached_property
    def sketch(self) -> Image:
        """The ink of the printed part, small."""
        zoom = _SKETCH_PX / max(self.printed.width, self.printed.height)
        return darkness(self.reference.sample(np.eye(3), self.printed, zoom), 12)

    @cached_property
    def features(self) -> tuple[Points, Points]:
        """Places in the reference, and their descriptors."""
        zoom = FEATURE_SIDE_PX / max(self.extent.width, self.extent.height)
        flat = self.reference.sample(np.eye(3), self.extent, zoom)
        points, descriptors = keypoints(flat, self._fixed_mask(flat, zoom))
        return points / zoom, descriptors.astype(np.uint8)

    @property
    def has_rooms(self) -> bool:
        return any(spec.room for spec in self.recipe.fields.values())

    @property
    def variable_boxes(self) -> list[Box]:
        """The boxes in which the print need not be as in the reference."""
        recipe = self.recipe
        return [
            *(box for spec in recipe.fields.values() for box in spec.boxes),
            *(spec.box for spec in recipe.barcodes.values()),
            *(zone.box for zone in recipe.zones if zone.kind != "fixed"),
        ]

    def _fixed_mask(self, picture: Image, zoom: float) -> Image:
        mask = np.ones_like(picture)
        for box in self.variable_boxes:
            crop(mask, box.scaled(zoom).grown(2, 1))[:] = 0
        return mask


@lru_cache(maxsize=_OPEN_REFERENCES)
def _open_reference(template: Template) -> Pyramid:
    grey = Pyramid(to_grey(template.taught.reference))
    return grey.inverted() if template.recipe.dark_stock else grey


def ink_channel(picture: Image, search: CodeSearch) -> Pyramid:
    """The picture in the one colour that shows the ink best."""
    if search.channel == "grey" or picture.ndim == 2:
        plane = Pyramid(to_grey(picture))
    else:
        plane = Pyramid(cv2.extractChannel(picture, ("blue", "green", "red").index(search.channel)))
    return plane.inverted() if search.light_ink else plane


def keypoints(grey: Image, mask: Image | None = None) -> tuple[Points, Points]:
    ink = cv2.normalize(darkness(grey, 20), np.empty_like(grey), 0, 255, cv2.NORM_MINMAX)
    found, descriptors = cv2.SIFT.create(nfeatures=max(grey.shape) * 3 // 2).detectAndCompute(
        ink, mask
    )
    if not found:
        return np.empty((0, 2)), np.empty((0, 128), np.float32)
    return np.array([keypoint.pt for keypoint in found]), descriptors


def _inside_the_edge(ink: Image) -> Image:
    mask = np.zeros_like(ink)
    mask[3:-3, 3:-3] = 1
    return mask


def _printed_part(ink: Image) -> Box:
    rows, columns = np.nonzero(ink > 0.4 * np.percentile(ink, 99.5))
    return bounds(np.stack([columns, rows], axis=1)) if len(rows) else whole(ink)


def _choose_anchors(ink: Image, allowed: Image) -> list[Box]:
    """Patches with structure in both directions, spread over the whole label."""
    width, height = _PATCH_PX
    cornerness = cv2.blur(cv2.cornerMinEigenVal(ink, 5), (width // 2, height // 2))
    clear = cv2.erode(
        allowed, np.ones((height + 3, width + 3), np.uint8), borderValue=(0,), borderType=0
    )
    floor = 0.08 * float(np.percentile(cornerness, 99))
    strength = cornerness * clear
    centres: list[tuple[int, int]] = []
    while len(centres) < 6 * _MAX_ANCHORS:
        _, best, _, (x, y) = cv2.minMaxLoc(strength)
        if best <= max(floor, 1e-7):
            break
        # Even, so that the coarse level's patch covers the same print.
        centres.append((x // 2 * 2, y // 2 * 2))
        crop(strength, Box(x, y, x, y).grown(0.7 * width, 0.7 * height))[:] = 0
    return [Box(x, y, x, y).grown(width / 2, height / 2) for x, y in _spread(centres)]


def _spread(points: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Farthest-point sampling."""
    if len(points) <= _MAX_ANCHORS:
        return points
    array = np.array(points)
    distance = np.full(len(points), np.inf)
    chosen = []
    for _ in range(_MAX_ANCHORS):
        index = int(distance.argmax())
        chosen.append(points[index])
        distance = np.minimum(distance, np.linalg.norm(array - array[index], axis=1))
    return chosen


def on_a_carton(taught: TaughtLabel) -> Image:
    """A frame that shows the reference."""
    reference, recipe = taught.reference, taught.recipe
    rim = max(reference.shape) // 8
    board = (
        (200.0 if recipe.dark_stock else 70.0,) * 3 if recipe.has_edge else cv2.mean(reference[:4])
    )
    return cv2.copyMakeBorder(reference, rim, rim, rim, rim, cv2.BORDER_CONSTANT, value=board)
