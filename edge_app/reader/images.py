"""Image files in and out."""

import io
import re
import warnings
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import BinaryIO

import cv2
import numpy as np
import PIL.ExifTags
import PIL.Image
import PIL.ImageOps
import simplejpeg

from edge_app.errors import UserError
from edge_app.label.base import Image
from edge_app.messages.message import Message

MAX_PIXELS = 100_000_000
MIN_SIDE_PX = 32
MAX_SIDE_PX = 32_000
"""OpenCV warps no picture of 32,767 pixels a side."""
MAX_ASPECT = 50
"""A longer strip has no pixels left across it once it is scaled down."""
_METADATA_BYTES = 50_000_000
_BAND_PX = 64
_PNG_LAYOUTS = {"RGB": "RGBX", "RGBA": "RGBA", "I;16": "I;16"}
_FORMATS = ("JPEG", "PNG", "BMP", "TIFF", "WEBP", "PPM")
_SUFFIXES = {".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp", ".pgm", ".ppm"}
_FLIPS: dict[object, int] = {2: 1, 3: -1, 4: 0, 6: 1, 7: -1, 8: 0}
"""OpenCV's flip for an EXIF orientation, after the transposition that 5 to 8 need."""
_DAMAGE = re.compile(r"(?i)premature end|bad huffman|instead of RST|\d\d extraneous .* 0xd9")
"""libjpeg's words for lost bytes. Some cameras leave a few spare ones, which do no harm."""
_TOO_LARGE = Message("the image is larger than the limit of {} megapixels", MAX_PIXELS // 10**6)


class BadImage(UserError):
    pass


def counting_order(name: str) -> list[tuple[str, int]]:
    """For sorting 2.jpg before 10.jpg."""
    return [(text, int(n or -1)) for text, n in re.findall("([^0-9]*)([0-9]*)", name)]


def image_files(folder: Path) -> list[Path]:
    """A folder's images in counting order. Hidden files are left out."""
    images = (
        path
        for path in sorted(folder.iterdir())
        if path.suffix.lower() in _SUFFIXES and not path.name.startswith(".") and not path.is_dir()
    )
    return sorted(images, key=lambda path: counting_order(path.name))


def load_image(path: Path) -> Image:
    try:
        with path.open("rb") as file:
            return _decode(file)
    except OSError as error:
        raise BadImage("the file cannot be opened: {}", error.strerror) from error


def load_or_fault(path: Path) -> Image | BadImage:
    try:
        return load_image(path)
    except BadImage as error:
        return error


def loaded_ahead(paths: Iterable[Path]) -> Iterator[tuple[Path, Image | BadImage]]:
    """Each file's picture, while the next is decoded on another core."""

    def load(path: Path) -> tuple[Path, Image | BadImage]:
        return path, load_or_fault(path)

    with ThreadPoolExecutor(1) as pool:
        loading: deque[Future[tuple[Path, Image | BadImage]]] = deque()
        for path in paths:
            loading.append(pool.submit(load, path))
            if len(loading) > 1:
                yield loading.popleft().result()
        if loading:
            yield loading.popleft().result()


def decode_image(data: bytes) -> Image:
    return _decode(io.BytesIO(data))


def check_size(width: int, height: int) -> None:
    size = f"{width}x{height}"
    if width * height > MAX_PIXELS:
        raise BadImage(_TOO_LARGE)
    if min(width, height) < MIN_SIDE_PX:
        raise BadImage("the image is {} pixels, too small to hold a label", size)
    if max(width, height) > min(MAX_SIDE_PX, MAX_ASPECT * min(width, height)):
        template = "the image is {} pixels; a side may have {:,}, and {} times as many as the other"
        raise BadImage(template, size, MAX_SIDE_PX, MAX_ASPECT)


def _decode(file: BinaryIO) -> Image:
    if not file.read(1):
        raise BadImage("the file is empty")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", PIL.Image.DecompressionBombWarning)
            picture = PIL.Image.open(file, formats=_FORMATS)
            check_size(*picture.size)
            if (pixels := _usual_jpeg(picture, file)) is not None:
                return pixels
            return _deep(picture) if picture.mode.startswith(("I", "F")) else _to_bgr(picture)
    except PIL.Image.DecompressionBombError as error:
        raise BadImage(_TOO_LARGE) from error
    except PIL.UnidentifiedImageError as error:
        raise BadImage("the file is not a JPEG, PNG, BMP, TIFF, WebP or PPM image") from error
    except (OSError, SyntaxError, ValueError) as error:
        raise BadImage("the file is truncated or damaged ({})", error) from error


def _usual_jpeg(picture: PIL.Image.Image, file: BinaryIO) -> Image | None:
    """Decode a plain JPEG to the same pixels as Pillow, three times as fast. Others go to
    Pillow."""
    if picture.format not in ("JPEG", "MPO") or picture.mode not in ("RGB", "L"):
        return None
    file.seek(0)
    # Noise takes about 4 bytes a pixel, and a phone may append a whole video.
    data = file.read(_METADATA_BYTES + 6 * picture.width * picture.height)
    try:
        pixels: Image = simplejpeg.decode_jpeg(data, "BGR", strict=True)
    except ValueError as error:
        # Pillow would fill in what is missing, and say nothing.
        if _DAMAGE.search(str(error)):
            raise
        return None
    orientation = picture.getexif().get(PIL.ExifTags.Base.Orientation)
    if orientation in (5, 6, 7, 8):
        pixels = cv2.transpose(pixels)
    return cv2.flip(pixels, _FLIPS[orientation], pixels) if orientation in _FLIPS else pixels


def _deep(picture: PIL.Image.Image) -> Image:
    """Cameras put 10 or 12 bits into 16, so the range in use is what counts."""
    _load(picture)
    most = max(float(np.asarray(band).max()) for _, band in _bands(picture))
    grey = np.empty((picture.height, picture.width), np.uint8)
    for rows, band in _bands(picture):
        grey[rows] = cv2.convertScaleAbs(np.asarray(band, np.float32), alpha=255 / (most or 1))
    picture.close()
    return cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR)


def _to_bgr(picture: PIL.Image.Image) -> Image:
    """Three bytes a pixel overwrite the four that have been read, so it is never held twice."""
    memory = _load(picture)
    shape = picture.height, picture.width, 3
    for rows, band in _bands(picture):
        if picture.has_transparency_data:
            white = PIL.Image.new("RGBA", band.size, "white")
            band = PIL.Image.alpha_composite(white, band.convert("RGBA"))
        bgr = cv2.cvtColor(np.asarray(band.convert("RGB")), cv2.COLOR_RGB2BGR)
        np.ndarray(shape, np.uint8, memory)[rows] = bgr
    picture.close()
    memory.resize(shape, refcheck=False)
    return memory


def _load(picture: PIL.Image.Image) -> Image:
    """Decode it upright. Returns four bytes for each pixel, in which a usual PNG now lies."""
    # Pages that are never written take no memory.
    memory = np.zeros(4 * picture.width * picture.height, np.uint8)
    layout = _PNG_LAYOUTS.get(picture.mode)
    if picture.format == "PNG" and layout and "transparency" not in picture.info:
        picture.im = PIL.Image.frombuffer(layout, picture.size, memory, "raw", layout, 0, 1).im
    PIL.ImageOps.exif_transpose(picture, in_place=True)
    return memory


def _bands(picture: PIL.Image.Image) -> Iterator[tuple[slice, PIL.Image.Image]]:
    """Converting a whole picture at once would hold it four times over."""
    for top in range(0, picture.height, _BAND_PX):
        bottom = min(top + _BAND_PX, picture.height)
        yield slice(top, bottom), picture.crop((0, top, picture.width, bottom))


def save_image(path: Path, image: Image) -> None:
    path.write_bytes(cv2.imencode(path.suffix, image)[1].tobytes())


def encode_jpeg(image: Image, quality: int = 85) -> bytes:
    return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()


def to_grey(image: Image) -> Image:
    return image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)


def has_colour(image: Image) -> bool:
    """Whether the channels differ: a grey camera's picture may have three equal ones."""
    return image.ndim == 3 and bool(np.ptp(image[::16, ::16], axis=2).max() > 2)
