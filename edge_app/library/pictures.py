"""Pictures as a calling program gives them."""

import logging
from os import PathLike
from pathlib import Path

import numpy as np

from edge_app.label.base import Image
from edge_app.reader.images import BadImage, check_size, load_image

Picture = Image | str | PathLike[str]
"""An image file's path, or 8-bit pixels: height x width x 3 in BGR order, or height x width."""

announce = logging.getLogger("labelgate").info


def pixels_of(picture: Picture) -> Image:
    """Raises BadImage, whose message names the cause."""
    if isinstance(picture, str | PathLike):
        return load_image(Path(picture))
    if not isinstance(picture, np.ndarray):
        raise BadImage(f"a picture is an array or a path, not {type(picture).__name__}")
    if picture.dtype != np.uint8 or picture.ndim < 2 or picture.shape[2:] not in ((), (1,), (3,)):
        raise BadImage(f"the array is {picture.dtype} {picture.shape}, not 8-bit BGR or grey")
    check_size(*picture.shape[1::-1])
    return np.ascontiguousarray(picture[..., 0] if picture.shape[2:] == (1,) else picture)


def pixels_or_fault(picture: Picture) -> Image | BadImage:
    try:
        return pixels_of(picture)
    except BadImage as error:
        return error
