"""A label with small print that matters: a sign, a point, an allergen and two barcodes."""

import numpy as np
import PIL.Image
import PIL.ImageDraw
import PIL.ImageFont
import zxingcpp

from edge_app.reader.images import save_image
from tests.drawn import frame
from tests.records.cartons import labelgate

FONT = PIL.ImageFont.load_default(26)
FIELDS = {"batch": "M3307", "net": "9.6", "box_number": "41807"}
LINES = {
    "title": "FENBY FROZEN BEANS 500 g",
    "batch": "Batch:    M3307",
    "net": "NET WEIGHT    9.6 kg",
    "box": "Box:    41807",
    "store": "Store at -20 C or below",
    "salt": "Fibre 2.5 g in a serving",
    "allergen": "Packed near mustard",
    "more": "",
}


def symbol(content, format, scale):
    made = zxingcpp.create_barcode(content, format, force_square=True)
    return np.array(made.to_image(scale=scale, add_quiet_zones=False))


def artwork(matrix_at=(560, 110), content="TR70412", under_bars=None, **lines):
    picture = PIL.Image.new("L", (720, 480), 255)
    pen = PIL.ImageDraw.Draw(picture)
    for row, text in enumerate((LINES | lines).values()):
        pen.text((30, 22 + 40 * row), text, 25, FONT)
    pen.text((110, 430), under_bars or content, 25, FONT)
    ink, (x, y) = np.array(picture), matrix_at
    bars = symbol(content, zxingcpp.BarcodeFormat.Code128, 3)[0]
    ink[360:420, 50 : 50 + len(bars)] = bars
    matrix = symbol("PLANT 7", zxingcpp.BarcodeFormat.DataMatrix, 6)
    ink[y : y + len(matrix), x : x + len(matrix)] = matrix
    return ink


def photo(**changes):
    return frame(artwork(**changes))


def nicked():
    """The stem of the T in NET is gone."""
    ink = artwork()
    ink[114:132, 64:78] = 255
    return frame(ink)


def saved(folder, picture):
    path = folder / f"{len([*folder.glob('*.png')])}.png"
    save_image(path, picture)
    return path


def teach(station, *pictures, options=None):
    """At the command line."""
    fields = [f"--field={name}={text}" for name, text in FIELDS.items()]
    paths = [saved(station, each) for each in pictures]
    return labelgate(station, "teach", "beans", *paths, *(fields if options is None else options))
