"""Writing the files of one export into a draft folder, in one pass over the records."""

import os
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cache, partial
from importlib.metadata import version
from itertools import chain
from pathlib import Path
from typing import IO

from openpyxl import Workbook
from sqlalchemy import select

from edge_app.records import tables
from edge_app.records.audit import AuditFilter
from edge_app.records.export import columns, epcis
from edge_app.records.export.manifest import PICTURE_LIST, SUFFIX, Manifest, listed
from edge_app.records.export.summary import Summary
from edge_app.records.export.workbook import Sheets, Table
from edge_app.records.lookups import MATCH_PREFIX, names_of
from edge_app.records.queries import Filter
from edge_app.records.reader import CHUNK, Reader
from edge_app.records.retention import IS_SMALL
from edge_app.records.rows import Mark, RecordDetail
from edge_app.settings.records_config import ExportConfig
from edge_app.settings.yaml_file import make_durable, write_atomically

# A large flush at the end would hold up the line's own commits on the same disk.
_SYNC_EVERY = 1000


@dataclass(frozen=True)
class Contents:
    name: str
    matching: Filter
    head: Mark
    """Nothing after it goes out, whatever the station writes meanwhile."""
    follows: Mark | None = None
    """For a nightly export: what has gone out before."""


def write_files(reader: Reader, contents: Contents, config: ExportConfig, draft: Path) -> Manifest:
    with ExitStack() as opened, _scratch_files_in(draft):
        return _Files(reader, contents, config, draft, opened).write()


class _Files:
    def __init__(
        self, reader: Reader, contents: Contents, config: ExportConfig, draft: Path, to: ExitStack
    ) -> None:
        self._reader, self._contents, self._config = reader, contents, config
        self._draft, self._resources = draft, to
        self._open_files: list[IO[str]] = []
        self._tables: list[Table] = []
        self._created = datetime.now().astimezone()
        self._book, self._summary = Workbook(write_only=True), Summary()
        to.callback(self._close_sheets)
        self._events = epcis.Document(self._open(".jsonld"), self._created)
        self._models: defaultdict[str, set[str]] = defaultdict(set)
        self._checksums: IO[str] | None = None
        self._pictures = self._pictures_missing = 0

    def write(self) -> Manifest:
        contents, station = self._contents, self._reader.station_name()
        self._write_cartons()
        if contents.follows:
            self._write_updates(contents.follows)
        self._write_audit()
        self._events.finish()
        page = self._summary.page(station, contents.name, contents.head, self._config.language)
        self._open(".html").write(page)
        self._book.save(self._path(".xlsx"))
        make_durable(self._path(".xlsx"))
        self._sync()
        rows: dict[Path, int | None] = {table.path: table.rows for table in self._tables}
        rows |= {self._path(".xlsx"): None, self._path(".html"): None}
        rows[self._path(".jsonld")] = self._events.events
        if self._checksums:
            rows[Path(self._checksums.name)] = self._pictures
            make_durable(self._path(".pictures"))
        manifest = Manifest(
            created=self._created,
            station=station,
            chain_start=self._reader.chain_start(),
            software_version=version("labelgate"),
            range=contents.matching.model_dump(mode="json", exclude_none=True),
            records=self._tables[0].rows,
            chain_head=contents.head,
            follows=contents.follows,
            models={name: sorted(hashes) for name, hashes in self._models.items()},
            pictures_missing=self._pictures_missing,
            files=tuple(listed(path, count) for path, count in rows.items()),
        )
        write_atomically(self._path(SUFFIX), f"{manifest.model_dump_json(indent=2)}\n".encode())
        return manifest

    def _write_cartons(self) -> None:
        keys = self._reader.keys(self._contents.matching)
        fields = _field_names(self._reader, keys)
        measures = columns.field_columns(sum(not name.startswith(MATCH_PREFIX) for name in fields))
        table = self._table(".csv", "Cartons", columns.carton_headings(fields), measures)
        labels = cache(
            partial(self._table, ".labels.csv", "Labels", columns.label_headings(fields), measures)
        )
        for detail in self._reader.details(chain.from_iterable(keys), self._contents.head):
            names = names_of(detail)
            table.add(columns.carton_cells(detail, fields))
            for row in columns.label_rows(detail, fields):
                labels().add(row)
            self._events.add(epcis.event(detail, names, self._config))
            self._summary.add(detail, names.batch)
            for view in detail.pictures or [None]:
                self._add_picture(detail.of_view(view))
            for name, digest in detail.record.model_hashes.items():
                self._models[name].add(digest)
            if table.rows % _SYNC_EVERY == 0:
                self._sync()

    def _write_updates(self, before: Mark) -> None:
        """What has happened since to the cartons of earlier exports."""
        table = self._table(".updates.csv", "Updates", columns.UPDATE_HEADINGS)
        head = self._contents.head
        restated: set[int] = set()
        for source in (tables.outcomes, tables.images, tables.reviews):
            first, last = getattr(before, source.name), getattr(head, source.name)
            went_out = source.c.inspection_id <= before.inspections
            if source is tables.images:
                went_out &= ~IS_SMALL
            for event in self._reader.rows(source, first, last, went_out):
                then, now = (self._detail(event.inspection_id, mark) for mark in (before, head))
                table.add(columns.update_cells(source.name, event, now))
                if source is tables.images:
                    self._add_picture(now.of_view(event.view))
                elif now.outcome != then.outcome and now.record.id not in restated:
                    restated.add(now.record.id)
                    self._events.add(epcis.event(now, names_of(now), self._config))

    def _write_audit(self) -> None:
        table = self._table(".audit.csv", "Audit trail", columns.AUDIT_HEADINGS)
        matching, follows = self._contents.matching, self._contents.follows
        span = AuditFilter(since=matching.since, before=matching.before).clauses()
        first = follows.audit if follows else 0
        for entry in self._reader.rows(tables.audit, first, self._contents.head.audit, *span):
            table.add(columns.audit_cells(entry))

    def _detail(self, key: int, as_of: Mark) -> RecordDetail:
        return next(self._reader.details([key], as_of))

    def _add_picture(self, detail: RecordDetail) -> None:
        if not (self._config.with_pictures and detail.image):
            return
        source = self._reader.path.parent / detail.image
        if not source.is_file():
            self._pictures_missing += 1
            return
        if self._checksums is None:
            self._checksums = self._open(PICTURE_LIST)
            self._path(".pictures").mkdir()
        copy = self._path(".pictures") / source.name
        try:
            os.link(source, copy)
        except OSError:
            shutil.copyfile(source, copy)
            make_durable(copy)
        self._checksums.write(f"{detail.image_sha256}  {copy.relative_to(self._draft)}\n")
        self._pictures += 1

    def _table(
        self, suffix: str, title: str, headings: Sequence[str], measures: Container[int] = ()
    ) -> Table:
        # Without the byte-order mark Excel reads the file in the local code page.
        file = self._open(suffix, "utf-8-sig")
        self._tables.append(Table(file, headings, Sheets(self._book, title, headings, measures)))
        return self._tables[-1]

    def _path(self, suffix: str) -> Path:
        return self._draft / f"{self._contents.name}{suffix}"

    def _open(self, suffix: str, encoding: str = "utf-8") -> IO[str]:
        file = self._path(suffix).open("w", encoding=encoding, newline="")
        self._open_files.append(self._resources.enter_context(file))
        return file

    def _sync(self) -> None:
        for file in self._open_files:
            file.flush()
            os.fsync(file.fileno())

    def _close_sheets(self) -> None:
        """Close the sheets after a failure, or openpyxl complains when they are collected."""
        for sheet in self._book.worksheets:
            with suppress(Exception):
                sheet.close()


def _field_names(reader: Reader, keys: Sequence[range]) -> list[str]:
    """The fields in order of appearance, then the catalog's columns, without GS1 elements."""
    values, names = tables.field_values.c, dict[str, None]()
    query = select(values.name).distinct().where(~values.name.startswith("("))
    for run in keys:
        for first in run[:: 50 * CHUNK]:
            window = values.inspection_id.between(first, min(first + 50 * CHUNK, run.stop) - 1)
            with reader.reading() as connection:
                names |= dict.fromkeys(connection.scalars(query.where(window)))
    return sorted(names, key=lambda name: name.startswith(MATCH_PREFIX))


@contextmanager
def _scratch_files_in(folder: Path) -> Iterator[None]:
    """openpyxl spools each sheet to a temporary file, and /tmp may be memory."""
    usual, tempfile.tempdir = tempfile.tempdir, str(folder)
    try:
        yield
    finally:
        tempfile.tempdir = usual
