"""The picture that a good label would give, put together from the reference's layers.

The stock with its artwork is one layer, and each block of print is another that lies on it. They
are logarithms of brightness, so layers add.
"""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from edge_app.label.base import Image
from edge_app.reader.compare.planes import grey_of, logarithm
from edge_app.reader.geometry import crop
from edge_app.reader.register.golden import Golden
from edge_app.reader.register.layout import Layout


@dataclass(frozen=True)
class _Layers:
    ground: Image
    blocks: list[Image]


def expected_picture(layout: Layout) -> Image:
    """The reference in grey, without its values, and with each block where it was found."""
    layers = _layers(layout.golden)
    picture = np.roll(layers.ground, layout.top_shift, axis=0)
    ink = np.zeros_like(picture)
    for block, box in zip(layers.blocks, layout.boxes, strict=True):
        under = crop(ink, box)
        if under.shape == block.shape:
            # Where two rules cross, the ink is no stronger.
            np.copyto(under, block, where=np.abs(block) > np.abs(under))
    return grey_of(picture + ink)


@lru_cache(maxsize=8)
def _layers(golden: Golden) -> _Layers:
    picture = ~golden.grey if golden.is_inverted else golden.grey
    log, holes = logarithm(picture), golden.varies.copy()
    # Artwork runs on into an area that is ignored.
    for box in golden.ignored:
        crop(holes, box.grown(3, 3))[:] = False
    masks = [block.ink > 0 for block in golden.blocks]
    for block, mask in zip(golden.blocks, masks, strict=True):
        crop(holes, block.box)[mask] = True
    # With the fringe of each value.
    for slot in golden.slots:
        crop(holes, slot.box.grown(3, 3))[:] = True
    ground = _filled(log, holes)
    pairs = zip(golden.blocks, masks, strict=True)
    ink = log - ground
    return _Layers(ground, [crop(ink, block.box) * mask for block, mask in pairs])


def _filled(picture: Image, holes: Image) -> Image:
    """The picture with each hole filled from what lies nearest round it."""
    known = (~holes).astype(np.float32)
    total, weight = np.full_like(picture, 1e-6 * picture.mean()), np.full_like(picture, 1e-6)
    for side, share in ((7, 1), (21, 0.03), (101, 0.001)):
        total += share * cv2.blur(picture * known, (side, side))
        weight += share * cv2.blur(known, (side, side))
    return np.where(holes, total / weight, picture)
