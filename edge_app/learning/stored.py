"""A station's cartons that still have their picture, and what people have said of them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Literal, cast

from sqlalchemy import ColumnElement, select

from edge_app.label.base import Image
from edge_app.reader.images import BadImage, decode_image
from edge_app.records import tables
from edge_app.records.database import FILE_NAME
from edge_app.records.loss import had_records
from edge_app.records.picture_files import SMALL_FOLDER, find_picture, recent_pictures
from edge_app.records.reader import Reader
from edge_app.records.rows import Record, RecordDetail

CONFIRMED = "values_confirmed"
SOUND = "The label is right and readable"
# As the touchscreen words it in each language. A concession overturns a reject too.
SOUND_REASONS = (SOUND, "标签正确且清晰可读")
_ALL = 10**6

Group = Literal["reviewed", "reject", "pass"]


@dataclass(frozen=True)
class Stored:
    detail: RecordDetail
    path: Path
    printed: dict[str, str]
    """The fields that a reviewer has spelled out."""

    @property
    def record(self) -> Record:
        return self.detail.record

    @property
    def is_confirmed_good(self) -> bool:
        review = self.detail.review
        return (
            review is not None and review.decision == "overturned" and review.why in SOUND_REASONS
        )

    @property
    def is_confirmed_bad(self) -> bool:
        return self.detail.review is not None and not self.is_confirmed_good

    def frame(self) -> Image | None:
        """The carton's picture. None if it was purged, or does not match the record's hash."""
        try:
            data = self.path.read_bytes()
            is_whole = self.detail.image_sha256 in (None, sha256(data).hexdigest())
            return decode_image(data) if is_whole else None
        except (OSError, BadImage):
            return None


@contextmanager
def records_of(station: Path) -> Iterator[Reader | None]:
    """Open the station's records, or yield None in a folder where nothing has run yet."""
    if (station / FILE_NAME).exists() or had_records(station):
        with Reader(station) as reader:
            yield reader
    else:
        yield None


def stored_cartons(station: Path, reader: Reader) -> Iterator[Stored]:
    """Newest first. Most passes have no picture, so it starts from the pictures."""
    kept = (station / "images").glob("*/*/*.jpg")
    paths = dict(recent_pictures(station)) | {int(p.stem): p for p in kept if p.stem.isdecimal()}
    printed = _printed(reader)
    for key in sorted(paths, reverse=True):
        if detail := reader.detail(key):
            yield Stored(detail, paths[key], printed.get(f"record {key}", {}))


def cartons_of(station: Path, reader: Reader, name: str, group: Group, most: int) -> list[Stored]:
    """The newest that were read as this recipe, or as none while its job ran. No test cartons."""
    record, images, jobs = tables.inspections.c, tables.images.c, tables.jobs.c
    is_reviewed = record.id.in_(select(tables.reviews.c.inspection_id))
    with reader.reading() as connection:
        started = connection.execute(select(jobs.id, jobs.job))
        own_jobs = [key for key, job in started if job.get("recipe") in (None, name)]
        conditions: list[ColumnElement[bool]] = [
            ~record.is_test,
            (record.label_type == name)
            | (
                record.label_type.is_(None)
                & (record.job_id.is_(None) | record.job_id.in_(own_jobs))
            ),
            is_reviewed if group == "reviewed" else ~is_reviewed & (record.verdict == group),
        ]
        recent = record.id.in_([key for key, _ in recent_pictures(station)])
        keys = set(connection.scalars(select(record.id).where(recent, *conditions)))
        kept = select(images.inspection_id).join(tables.inspections)
        kept = kept.where(~images.path.startswith(SMALL_FOLDER), *conditions)
        keys |= set(connection.scalars(kept.order_by(images.inspection_id.desc()).limit(most)))
    printed = _printed(reader)
    return [
        Stored(detail, path, printed.get(f"record {key}", {}))
        for key in sorted(keys, reverse=True)[:most]
        if (path := find_picture(station, key)) and (detail := reader.detail(key))
    ]


def _printed(reader: Reader) -> dict[str, dict[str, str]]:
    printed: dict[str, dict[str, str]] = {}
    for entry in reversed(reader.audit_trail(_ALL, action=CONFIRMED)):
        printed.setdefault(entry.subject, {}).update(cast(dict[str, str], entry.new))
    return printed
