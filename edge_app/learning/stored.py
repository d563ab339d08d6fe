"""A station's cartons that still have their picture, and what people have said of them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from hashlib import sha256
from itertools import chain, islice
from pathlib import Path
from typing import Literal, cast

import cv2
import numpy as np
from sqlalchemy import ColumnElement, select, text

from edge_app.judge.contents import label_elements
from edge_app.label.base import Corners, Image
from edge_app.label.inspection import Inspection, Label
from edge_app.label.job import Job
from edge_app.label.reading import Reading
from edge_app.reader.images import BadImage, decode_image
from edge_app.records import tables
from edge_app.records.database import FILE_NAME
from edge_app.records.loss import had_records
from edge_app.records.picture_files import SMALL_FOLDER, find_picture, recent_pictures, with_records
from edge_app.records.reader import Reader
from edge_app.records.rows import Record, RecordDetail

CONFIRMED = "values_confirmed"
SOUND = "The label is right and readable"
# As the touchscreen words it in each language. A concession overturns a reject too.
SOUND_REASONS = (SOUND, "标签正确且清晰可读")
_ALL = 10**6
_PAINTED_SHARE = 1.04
_AMONG_ITS_LABELS = """(recipe_version IS NULL AND EXISTS (
    SELECT 1 FROM json_each(inspection, '$.labels')
    WHERE json_extract(value, '$.reading.label_type') = :name))"""

Group = Literal["reviewed", "reject", "pass"]


@dataclass(frozen=True)
class Stored:
    detail: RecordDetail
    path: Path
    printed: dict[str, str]
    """The fields that a reviewer has spelled out."""
    part: str = ""
    """Where a record has several labels, its number and this label's."""
    others: tuple[Corners | None, ...] = ()
    """The other labels in its picture."""

    @property
    def name(self) -> str:
        return self.part or str(self.record.id)

    @property
    def record(self) -> Record:
        return self.detail.record

    def is_of(self, recipe: str) -> bool:
        """Whether it was read as this recipe, or as none where that was due."""
        read, job = self.record.inspection.label_type, self.detail.job or Job()
        return read == recipe or (read is None and job.admits(recipe))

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
            return self._without_others(decode_image(data)) if is_whole else None
        except (OSError, BadImage):
            return None

    def _without_others(self, frame: Image) -> Image:
        """They are painted over, so that this one can be judged alone, and in its true place."""
        for corners in filter(None, self.others):
            middle = np.mean(corners, axis=0)
            outline = np.rint(middle + _PAINTED_SHARE * (corners - middle)).astype(np.int32)
            around = frame[
                np.clip(outline[:, 1], 0, len(frame) - 1),
                np.clip(outline[:, 0], 0, frame.shape[1] - 1),
            ]
            cv2.fillConvexPoly(frame, outline, np.median(around, axis=0).tolist())
        return frame


@contextmanager
def records_of(station: Path) -> Iterator[Reader | None]:
    """Open the station's records, or yield None in a folder where nothing has run yet."""
    if (station / FILE_NAME).exists() or had_records(station):
        with Reader(station) as reader:
            yield reader
    else:
        yield None


def stored_labels(station: Path, detail: RecordDetail, printed: dict[str, str]) -> list[Stored]:
    """Each as a carton of its own, the rejected first. A view with no label counts as one."""
    carton, key = detail.record.inspection, detail.record.id
    if not (carton.views or carton.labels):
        return [Stored(detail, path, printed)] if (path := find_picture(station, key)) else []
    empty = (view for view in carton.views if all(each.view != view for each in carton.labels))
    labels = [*carton.labels, *(_nothing_in(carton, view) for view in empty)]
    return [
        Stored(
            _alone(detail, label),
            path,
            {} if label.place else printed,
            f"{key}.{number}",
            tuple(e.reading.corners for e in labels if e is not label and e.view == label.view),
        )
        for number, label in sorted(enumerate(labels, 1), key=lambda each: not each[1].reasons)
        if (path := find_picture(station, key, label.view))
    ]


def _nothing_in(carton: Inspection, view: str) -> Label:
    reasons = tuple(each for each in carton.reasons if each.view == view)
    return Label(reading=Reading(), reasons=reasons, view=view)


def _alone(detail: RecordDetail, label: Label) -> RecordDetail:
    """With its own share of the job. A reject that is confirmed says nothing of a sound label."""
    job, review = detail.job, detail.review
    if job:
        due = job.due.get(label.view, ())
        shown = {*label.fields, *(f"({ai})" for ai in label_elements(label.barcodes))}
        job = Job(
            recipe=label.label_type if label.label_type in due else next(iter(due), None),
            expected={k: v for k, v in job.expected.items() if k in shown or not label.label_type},
        )
    if review and review.decision == "confirmed" and label.verdict == "pass":
        review = None
    return detail.of_label(label).model_copy(update={"job": job, "review": review})


def stored_cartons(station: Path, reader: Reader) -> Iterator[Stored]:
    """Newest first. Most passes have no picture, so it starts from the pictures."""
    frames = (station.glob(f"images/{each}/*.jpg") for each in ("recent", "rejects/*", "passes/*"))
    printed = _printed(reader)
    for key in sorted({key for key, _ in with_records(chain(*frames))}, reverse=True):
        if detail := reader.detail(key):
            yield from stored_labels(station, detail, printed.get(f"record {key}", {}))


def cartons_of(station: Path, reader: Reader, name: str, group: Group, most: int) -> list[Stored]:
    """The newest that were read as this recipe, or as none while its job ran. No test cartons."""
    record, images, jobs = tables.inspections.c, tables.images.c, tables.jobs.c
    is_reviewed = record.id.in_(select(tables.reviews.c.inspection_id))
    with reader.reading() as connection:
        started = connection.execute(select(jobs.id, jobs.job))
        own_jobs = [key for key, job in started if Job(**job).admits(name)]
        conditions: list[ColumnElement[bool]] = [
            ~record.is_test,
            (record.label_type == name)
            | text(_AMONG_ITS_LABELS).bindparams(name=name)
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
    labels = (
        label
        for key in sorted(keys, reverse=True)
        if (detail := reader.detail(key))
        for label in stored_labels(station, detail, printed.get(f"record {key}", {}))
        if label.is_of(name) and (group == "reviewed" or label.record.inspection.verdict == group)
    )
    return [*islice(labels, most)]


def _printed(reader: Reader) -> dict[str, dict[str, str]]:
    printed: dict[str, dict[str, str]] = {}
    for entry in reversed(reader.audit_trail(_ALL, action=CONFIRMED)):
        printed.setdefault(entry.subject, {}).update(cast(dict[str, str], entry.new))
    return printed
