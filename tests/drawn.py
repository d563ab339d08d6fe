"""Labels drawn word by word, for tests that need exact control of what is printed where."""

from functools import cache

import cv2
import numpy as np
import PIL.Image
import PIL.ImageDraw
import PIL.ImageFont
import zxingcpp

from edge_app.inspector import Inspector
from edge_app.label.job import Job
from edge_app.teaching.request import FieldRequest
from edge_app.teaching.survey import survey
from edge_app.teaching.teach import teach

FONT = PIL.ImageFont.load_default(34)
BOARD = (95, 140, 185)
ROWS = {
    "batch": ("BATCH:", "K4072-118"),
    "net_weight": ("NET WEIGHT:", "208.5"),
    "gross_weight": ("GROSS WEIGHT:", "221.3"),
    "packed": ("PACKED ON:", "14-MAY-26"),
    "pieces": ("COUNT:", "6"),
}
VALUES = {name: value for name, (_, value) in ROWS.items()}
VALUE_X = 320


def row_y(name):
    return 90 + 54 * list(ROWS).index(name)


def label(barcode=None, captions=(), shift=0, title="HARBOUR MILLS FINE FLOUR", **values):
    """Grey artwork, 255 where there is no ink. `shift` moves every row down."""
    picture = PIL.Image.new("L", (720, 480), 255)
    pen = PIL.ImageDraw.Draw(picture)
    pen.text((30, 20), title, 25, FONT)
    for name, (caption, value) in ROWS.items():
        y = row_y(name) + shift
        pen.text((30, y), dict(captions).get(name, caption), 25, FONT)
        pen.text((VALUE_X, y), values.get(name, value), 25, FONT)
    pen.text((30, 420), "Keep dry. Store off the floor.", 25, FONT)
    artwork = np.array(picture)
    if barcode:
        symbol = zxingcpp.create_barcode(
            barcode, zxingcpp.BarcodeFormat.DataMatrix, gs1=True, force_square=True
        )
        modules = np.array(symbol.to_image(scale=6))
        artwork[100 : 100 + len(modules), 540 : 540 + len(modules)] = modules
    return artwork


@cache
def _noise(height, width):
    return np.random.default_rng(0).normal(0, 2, (height, width, 1)).astype(np.float32)


def frame(*artworks, turns=0, stock=(236, 238, 238), left=250):
    """Labels side by side on a carton, a little askew. No `stock` prints on the carton itself."""
    canvas = np.full((900, 500 + 800 * max(1, len(artworks)), 3), BOARD, np.float32)
    for index, artwork in enumerate(artworks):
        place = canvas[200:680, 250 + 800 * index : 970 + 800 * index]
        if artwork is not None:
            place[:] = np.array(stock or BOARD) * artwork[..., None] / 255
    tilt = np.array([[0.98, -0.05, 30 + left - 250], [0.05, 0.99, -20], [1e-5, 2e-5, 1]])
    seen = cv2.warpPerspective(canvas, tilt, canvas.shape[1::-1], borderValue=BOARD)
    seen = cv2.GaussianBlur(seen, (0, 0), 0.7)
    seen += _noise(*seen.shape[:2])
    return np.ascontiguousarray(np.rot90(seen.clip(0, 255).astype(np.uint8), turns))


def lesson(photo, models, more=(), choices=None, **texts):
    requests = [FieldRequest(name, text) for name, text in (texts or VALUES).items()]
    return teach(
        "flour", survey(photo, models), requests, models, dict(enumerate(more, 2)), choices
    )


def inspect(photo, template, models, depth="fast", expected=None):
    return Inspector([template], models, depth).inspect(photo, Job(expected=expected or {}))


def values_of(inspection):
    return {name: field.value for name, field in inspection.reading.fields.items()}


def faults_of(inspection):
    return {(reason.field, reason.code.value) for reason in inspection.reasons}
