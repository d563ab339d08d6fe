"""Where a carton's picture lies: the whole frame, unmarked, as a JPEG named after its record.

A pass whose frame is not kept has a small picture of its flattened label instead.
The picture of a named camera has that name too, as in 17.left.jpg.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path

from edge_app.label.base import View

SMALL_FOLDER = "images/labels"
_RECORDS_A_FOLDER = 10_000


def recent_folder(station: Path) -> Path:
    return station / "images" / "recent"


def recent_path(station: Path, record_id: int, view: View = None) -> Path:
    return recent_folder(station) / file_name(record_id, view)


def kept_path(station: Path, record_id: int, is_reject: bool, view: View = None) -> Path:
    return _numbered(station / "images" / ("rejects" if is_reject else "passes"), record_id, view)


def small_path(station: Path, record_id: int, view: View = None) -> Path:
    return _numbered(station / SMALL_FOLDER, record_id, view)


def _numbered(folder: Path, record_id: int, view: View) -> Path:
    return (
        folder
        / str(record_id // _RECORDS_A_FOLDER * _RECORDS_A_FOLDER)
        / file_name(record_id, view)
    )


def file_name(record_id: int, view: View) -> str:
    return f"{record_id}.{view}.jpg" if view else f"{record_id}.jpg"


def with_records(paths: Iterable[Path]) -> Iterator[tuple[int, Path]]:
    """Those that are named after a record, each after its number."""
    numbered = ((path.name.partition(".")[0], path) for path in paths)
    return ((int(number), path) for number, path in numbered if number.isdecimal())


def find_picture(station: Path, record_id: int, view: View = None) -> Path | None:
    kept = (kept_path(station, record_id, is_reject, view) for is_reject in (True, False))
    places = (*kept, recent_path(station, record_id, view))
    return next((path for path in places if path.is_file()), None)


def all_pictures(station: Path) -> Iterator[tuple[int, Path]]:
    """Each with its record. Not the photos that somebody keeps in a folder called images."""
    for folder in ("images/rejects/*", "images/passes/*", f"{SMALL_FOLDER}/*", "images/recent"):
        yield from with_records(station.glob(f"{folder}/*.jpg"))


def recent_pictures(station: Path) -> list[tuple[int, Path]]:
    """The latest cartons, passed or rejected, newest first. The oldest may vanish at any time."""
    return sorted(with_records(recent_folder(station).glob("*.jpg")), reverse=True)
