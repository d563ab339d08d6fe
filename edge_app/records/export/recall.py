"""A recall to take away: its cartons as CSV and XLSX, and their pictures."""

import io
import shutil
import tempfile
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from openpyxl import Workbook

from edge_app.errors import UserError
from edge_app.label.base import View
from edge_app.messages.catalogs import Language, translate, word
from edge_app.records.export.columns import TRACE_HEADINGS, Cell
from edge_app.records.export.delivery import naming_the_folder, publish
from edge_app.records.export.languages import cell_in, headings_in, trace_cells_in
from edge_app.records.export.manifest import sha256_of
from edge_app.records.export.workbook import Sheets, Table
from edge_app.records.picture_files import find_picture, small_path
from edge_app.records.rows import RecordDetail
from edge_app.records.trace import Trace

LISTS = ("recall.csv", "recall.xlsx")
PICTURES = "pictures"
_HEADINGS = (*TRACE_HEADINGS, "picture", "picture_note")


@dataclass
class Recall:
    counts: Counter[str] = field(default_factory=Counter)
    """Of `cartons`, those that are `uncertain`, and those with `no_picture`."""
    pictures: dict[str, Path] = field(default_factory=dict)
    """By their names in the lists."""


def write_recall(
    trace: Trace, station: Path | None, folder: Path, language: Language = "en"
) -> Recall:
    """`station` has the pictures. It is None for the plant database, which has none."""
    if any((folder / name).exists() for name in (*LISTS, PICTURES)):
        raise UserError(f"{folder} already holds a recall, or a folder {PICTURES}. Name another")
    with naming_the_folder(folder):
        folder.mkdir(parents=True, exist_ok=True)
        draft = Path(tempfile.mkdtemp(prefix=".draft-", dir=folder))
        try:
            recall = write_lists(trace, station, draft, language)
            (draft / PICTURES).mkdir()
            for name, path in recall.pictures.items():
                shutil.copyfile(path, draft / name)
            publish(draft)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    return recall


def write_lists(
    trace: Trace, station: Path | None, folder: Path, language: Language = "en"
) -> Recall:
    recall, book = Recall(), Workbook(write_only=True)
    with (folder / LISTS[0]).open("w", encoding="utf-8-sig", newline="") as file:
        headings = headings_in(language, _HEADINGS)
        table = Table(file, headings, Sheets(book, word("Cartons", language), headings))
        for found in trace:
            each = [_picture(station, found.detail, v) for v in found.detail.pictures or [None]]
            pictures = {f"{PICTURES}/{path.name}": path for path, _ in each if path}
            recall.pictures |= pictures
            notes = " | ".join(dict.fromkeys(word(note, language) for _, note in each))
            table.add([*trace_cells_in(language, found), " | ".join(pictures) or None, notes])
            recall.counts.update(cartons=1, uncertain=bool(found.doubts), no_picture=not pictures)
    about = Sheets(book, word("About", language), headings_in(language, ("what", "value")))
    for what, value in _about(trace, recall, language):
        about.add([*headings_in(language, [what]), cell_in(language, what, value)])
    book.save(folder / LISTS[1])
    return recall


def _about(trace: Trace, recall: Recall, language: Language) -> Iterator[tuple[str, Cell]]:
    yield "made", datetime.now().astimezone().isoformat(timespec="seconds")
    for name, value in trace.question.model_dump(mode="json", exclude_none=True).items():
        yield name, "..".join(map(str, value)) if isinstance(value, list) else str(value)
    yield from ((name, int(recall.counts[name])) for name in ("cartons", "uncertain", "no_picture"))
    yield from (("finding", translate(line, language)) for line in trace.findings())


def _picture(station: Path | None, detail: RecordDetail, view: View) -> tuple[Path | None, str]:
    """A carton's kept picture and a note on it. Recent ones are not used: they may be deleted."""
    record_id, detail = detail.record.id, detail.of_view(view)
    if not (detail.image or detail.small_image):
        return None, "none was kept"
    if station is None:
        return None, "it is on its station"
    if detail.small_image:
        path = small_path(station, record_id, view)
        return (path, "the label, flattened") if path.is_file() else (None, "purged or lost")
    frame = find_picture(station, record_id, view)
    if frame is None or frame != station / str(detail.image):
        return None, "purged or lost"
    is_intact = sha256_of(frame) == detail.image_sha256
    return frame, "the whole frame" if is_intact else "CHANGED since it was kept"


def zipped(files: Iterable[tuple[str, Path]]) -> Iterator[bytes]:
    """A ZIP file in pieces, so that the pictures need no second copy on the station's disk."""
    pipe = _Pipe()
    with zipfile.ZipFile(pipe, "w", strict_timestamps=False) as archive:
        for name, path in files:
            with suppress(FileNotFoundError):  # Purged meanwhile.
                archive.write(path, name)
            yield pipe.take()
    yield pipe.take()


class _Pipe(io.RawIOBase):
    def __init__(self) -> None:
        self._written = bytearray()

    def write(self, data: Any) -> int:
        self._written += data
        return memoryview(data).nbytes

    def take(self) -> bytes:
        taken, self._written = bytes(self._written), bytearray()
        return taken
