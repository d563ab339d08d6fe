"""The picture that shows where teaching was refused."""

import numpy as np

from edge_app.errors import UserError
from edge_app.label.base import Image
from edge_app.reader.annotate import BAD, draw
from edge_app.reader.geometry import bounds, crop
from edge_app.reader.lens import Lens, through_lens

_AROUND = 0.2
"""Of the photo's long side: enough to know the place by, and little enough for a small screen."""


def picture_of_refusal(photo: Image, lens: Lens | None, error: UserError) -> Image:
    """The part of the photo round the error's places, with each outlined."""
    photo, margin = through_lens(photo, lens)[1], _AROUND * max(photo.shape)
    boxes = [bounds(np.array(place)).grown(4, 4) for place in error.places]
    view = bounds([box.corners for box in boxes]).grown(margin, margin / 2).rounded()
    view = view._replace(left=max(view.left, 0), top=max(view.top, 0))
    marks = [(box.moved(-view.left, -view.top).corners, "", BAD) for box in boxes]
    return draw(crop(photo, view), marks, [])
