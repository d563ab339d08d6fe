"""From a hidden draft to the receiver's folder, and the export on demand."""

import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from edge_app.errors import UserError
from edge_app.records.export.files import Contents, write_files
from edge_app.records.export.manifest import SUFFIX, Manifest
from edge_app.records.queries import Filter
from edge_app.records.reader import Reader
from edge_app.records.retention import RESERVE_BYTES
from edge_app.settings.records_config import ExportConfig
from edge_app.settings.yaml_file import make_durable

_BYTES_A_RECORD = 4000
"""In all formats, with the workbook's scratch file."""


def export(reader: Reader, folder: Path, matching: Filter, config: ExportConfig) -> Manifest:
    """The matching records as they stand now. The nightly export takes no notice of it."""
    head = reader.mark()
    matching = matching.model_copy(update={"up_to_id": head.inspections})
    keys = reader.keys(matching)
    span = f"{keys[0][0]}-{keys[-1][-1]}" if keys else "none"
    contents = Contents(export_name(reader, span), matching, head)
    draft = folder / f".draft-{uuid.uuid4().hex}"
    with naming_the_folder(folder):
        folder.mkdir(parents=True, exist_ok=True)
        manifest = prepare(reader, contents, config, draft)
        publish(draft)
    return manifest


def export_name(reader: Reader, span: str) -> str:
    station = re.sub(r"\W+", "_", reader.station_name())[:40]
    return f"records-{station}-{span}"


@contextmanager
def naming_the_folder(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UserError("Cannot export to {}: {}", folder, error.strerror or error) from error


def prepare(reader: Reader, contents: Contents, config: ExportConfig, draft: Path) -> Manifest:
    """A complete draft, safe on the disk, or none."""
    is_our_disk = draft.parent.stat().st_dev == reader.path.stat().st_dev
    needed = _BYTES_A_RECORD * sum(map(len, reader.keys(contents.matching)))
    if is_our_disk and shutil.disk_usage(draft.parent).free < needed + RESERVE_BYTES:
        raise UserError("Cannot export to {}: the room is needed for new records", draft.parent)
    draft.mkdir()
    try:
        manifest = write_files(reader, contents, config, draft)
        make_durable(draft.parent)
    except BaseException:
        shutil.rmtree(draft, ignore_errors=True)
        raise
    return manifest


def publish(draft: Path) -> None:
    """The manifest appears last. After a crash, calling it again moves the rest."""
    folder = draft.parent
    for manifest in draft.glob(f"*{SUFFIX}"):
        (folder / manifest.name).unlink(missing_ok=True)
    for path in sorted(draft.iterdir(), key=lambda path: path.name.endswith(SUFFIX)):
        if (folder / path.name).is_dir():
            shutil.rmtree(folder / path.name)
        path.replace(folder / path.name)
        make_durable(folder)
    draft.rmdir()
