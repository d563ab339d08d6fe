"""Large tables and pictures for limits.py. Each function writes one in a folder, and names it."""

import io
import sqlite3
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain, repeat
from pathlib import Path
from random import Random

import cv2
import numpy as np
import PIL.Image
from openpyxl import Workbook
from openpyxl.utils import get_column_letter

from edge_app.label.recipe import TaughtLabel
from edge_app.reader.template import on_a_carton
from edge_app.settings.recipes import load_recipes, save_recipe
from edge_app.simulator.labels import make_layout
from edge_app.simulator.labels.carton import teaching_carton

LAYOUT = make_layout(1, "thermal", "en")
PRINTED = teaching_carton(LAYOUT).printed
_MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
_STRINGS = "application/vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"


def _rows(count: int, columns: int, note_length: int = 16, last: int = 0) -> Iterator[list[str]]:
    """Every cell differs. One has a Chinese letter, which doubles the size of a Python string.

    `last` is the length of a cell in one more row.
    """
    yield ["batch", "box_number", *(f"备注 {n}" for n in range(2, columns))]
    for row in range(count):
        notes = (f"n{row}-{n}".ljust(note_length, "x") for n in range(2, columns))
        yield [f"K{row:07}", f"{row % 100_000:05}", *notes]
    if last:
        yield ["K", "1", *["x"] * (columns - 3), "x" * last]


def csv(folder: Path, count: int, columns: int = 3, note_length: int = 16, last: int = 0) -> Path:
    with (path := folder / "products.csv").open("w", encoding="utf-8") as file:
        file.writelines(",".join(row) + "\n" for row in _rows(count, columns, note_length, last))
    return path


def repeated(folder: Path, text: str, count: int) -> Path:
    (path := folder / "products.csv").write_text("batch,box_number\n" + text * count)
    return path


def sqlite(folder: Path, count: int, columns: int = 3, last: int = 0) -> str:
    rows, path = _rows(count, columns, last=last), folder / "erp.db"
    with closing(sqlite3.connect(path)) as erp, erp:
        erp.execute(f"CREATE TABLE products ({','.join(map(repr, next(rows)))})")
        erp.executemany(f"INSERT INTO products VALUES ({','.join('?' * columns)})", rows)
    return f"sqlite:///{path}"


def xlsx(folder: Path, count: int, columns: int = 3, merges: int = 0, last: int = 0) -> Path:
    """As Excel saves one, with its text in a part of its own. openpyxl would take minutes."""
    letters = [get_column_letter(n + 1) for n in range(columns)]

    def sheet() -> Iterator[str]:
        yield f"<worksheet {_MAIN}><sheetData>"
        for row in range(count + 1 + bool(last)):
            cells = (
                f'<c r="{letter}{row + 1}" t="s"><v>{row * columns + n}</v></c>'
                for n, letter in enumerate(letters)
            )
            yield f'<row r="{row + 1}">{"".join(cells)}</row>'
        areas = "".join(f'<mergeCell ref="C{2 * n + 2}:C{2 * n + 3}"/>' for n in range(merges))
        yield f"</sheetData><mergeCells>{areas}</mergeCells></worksheet>"

    texts = ("".join(f"<si><t>{c}</t></si>" for c in row) for row in _rows(count, columns, 0, last))
    parts = _small_workbook()
    listed = f'<Override PartName="/xl/texts.xml" ContentType="{_STRINGS}"/><Override'
    return _zipped(
        folder,
        {name: [text] for name, text in parts.items()}
        | {
            "[Content_Types].xml": [parts["[Content_Types].xml"].replace("<Override", listed, 1)],
            "xl/worksheets/sheet1.xml": sheet(),
            "xl/texts.xml": chain([f"<sst {_MAIN}>"], texts, ["</sst>"]),
        },
    )


def swollen(folder: Path, tag: str, surplus: str, count: int) -> Path:
    """A small workbook with `surplus` so many times at the end of the first such element."""
    parts = {}
    for name, text in _small_workbook().items():
        start, end, rest = text.partition(f"</{tag}>")
        thousands, ones = divmod(count if end else 0, 1000)
        parts[name] = chain([start], repeat(surplus * 1000, thousands), [surplus * ones, end, rest])
    return _zipped(folder, parts)


def _small_workbook() -> dict[str, str]:
    book, data = Workbook(), io.BytesIO()
    book.active.append(["batch"])
    book.save(data)
    with zipfile.ZipFile(data) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def _zipped(folder: Path, parts: dict[str, Iterable[str]]) -> Path:
    path = folder / "products.xlsx"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, pieces in parts.items():
            with io.TextIOWrapper(archive.open(name, "w"), "utf-8") as part:
                part.writelines(pieces)
    return path


def blank(folder: Path, kind: str, mode: str, side_px: int) -> Path:
    PIL.Image.new(mode, (side_px, side_px)).save(path := folder / f"blank.{kind.lower()}")
    return path


def padded_jpeg(folder: Path, size_bytes: int) -> Path:
    with (path := blank(folder, "JPEG", "RGB", 640)).open("ab") as file:
        file.truncate(size_bytes)
    return path


def carton(folder: Path, megapixels: float, mode: str = "RGB") -> Path:
    frame = teaching_carton(LAYOUT).frame
    scale = (1e6 * megapixels / frame.shape[0] / frame.shape[1]) ** 0.5
    picture = PIL.Image.fromarray(cv2.resize(frame[..., ::-1], None, fx=scale, fy=scale))
    path = folder / ("carton.jpg" if mode == "RGB" else "carton.png")
    (picture.convert("I") if mode == "I;16" else picture).convert(mode).save(path, compress_level=1)
    return path


def page(folder: Path, megapixels: float) -> Path:
    """The type keeps its size, so that the words grow with the pixels."""
    side, random = round((1e6 * megapixels) ** 0.5), Random(0)
    picture = np.full((side, side), 240, np.uint8)
    for y in range(50, side - 20, 40):
        words = ("".join(random.choices("aeiounrstlm", k=6)) for _ in range(side // 110 - 1))
        text = "LOT K4072-118" if y == 50 else " ".join(words)
        cv2.putText(picture, text, (30, y), cv2.FONT_HERSHEY_SIMPLEX, 0.9, 20, 2, cv2.LINE_AA)
    cv2.imwrite(str(path := folder / "page.png"), picture)
    return path


def alike(folder: Path, count: int) -> Path:
    """Teaches the folder's station so many recipes that differ in a number, and shows the last."""
    (taught,) = load_recipes(station := folder / "station")
    for number in range(count):
        text, place = f"TYPE {100 + number}", (480, 660)
        picture = cv2.putText(
            taught.reference, text, place, cv2.FONT_HERSHEY_SIMPLEX, 1, (20,) * 3, 2
        )
        recipe = taught.recipe.model_copy(update={"name": f"type-{number}"})
        last = save_recipe(station, TaughtLabel(recipe, picture), None)
    cv2.imwrite(str(path := folder / "carton.png"), on_a_carton(last))
    return path
