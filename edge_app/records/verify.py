"""Whether the records are whole."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from sqlalchemy import Connection, func, select

from edge_app.records import loss, tables
from edge_app.records.database import StorageError
from edge_app.records.export.manifest import Manifest, file_problems, read_manifest, sha256_of
from edge_app.records.reader import Reader
from edge_app.records.retention import IS_KEPT
from edge_app.records.state import Restores
from edge_app.records.verify_chain import chain_problems, head_problem
from edge_app.settings.recipe_versions import version_hash

LAST_CARTON_ID = 32767
MOST_PROBLEMS = 100
_OF_LABELS = """
SELECT json_extract(value, '$.reading.label_type'), json_extract(value, '$.recipe_version'),
    json_extract(value, '$.recipe_hash') AS hash, min(inspections.id)
FROM inspections, json_each(inspection, '$.labels')
WHERE recipe_version IS NULL AND hash IS NOT NULL GROUP BY 1, 2, 3
"""


@dataclass(frozen=True)
class Findings:
    records: int
    problems: list[str]


def verify(
    reader: Reader, manifests: Sequence[Path] = (), pictures: bool = True, recipes: bool = True
) -> Findings:
    checks = [
        _file_problems(reader),
        chain_problems(reader),
        _loss_problems(reader),
        _carton_id_problems(reader),
        *([_recipe_problems(reader)] if recipes else []),
        _manifest_problems(reader, {path: read_manifest(path) for path in manifests}),
        *([_picture_problems(reader)] if pictures else []),
    ]
    problems: list[str] = []
    try:
        for check in checks:
            problems += islice(check, MOST_PROBLEMS)
        return Findings(reader.count(), problems)
    except StorageError as error:
        return Findings(0, [*problems, str(error)])
    except (ValueError, TypeError) as error:  # A column holds what the station never writes.
        return Findings(0, [*problems, f"A stored row is damaged: {error}"])


def _loss_problems(reader: Reader) -> Iterator[str]:
    mark = loss.read_mark(reader.path.parent)
    with reader.reading() as connection:
        is_whole = loss.reaches(connection, mark)
    if not is_whole:
        yield f"The station committed link {mark.position}, which this file lacks: records are lost"


def _recipe_problems(reader: Reader) -> Iterator[str]:
    column = tables.inspections.c
    recipe = (column.label_type, column.recipe_version, column.recipe_hash)
    query = select(*recipe, func.min(column.id)).where(column.recipe_hash.is_not(None))
    with reader.reading() as connection:
        applied = [
            *connection.execute(query.group_by(*recipe)),
            *connection.exec_driver_sql(_OF_LABELS),
        ]
    for name, version, digest, first in applied:
        if (kept := version_hash(reader.path.parent, name, version)) != digest:
            fate = "has been changed" if kept else "is missing"
            yield f"Version {version} of recipe {name}, which judged record {first}, {fate}"


def _manifest_problems(reader: Reader, manifests: dict[Path, Manifest]) -> Iterator[str]:
    for path, manifest in manifests.items():
        if problem := head_problem(reader, manifest.chain_head, path.name):
            yield problem
        yield from file_problems(path, manifest)


def _picture_problems(reader: Reader) -> Iterator[str]:
    restores = (restore for _, restore in reader.state(Restores).restores)
    left_behind = max((each.head.images for each in restores if not each.has_pictures), default=0)
    for image in reader.rows(tables.images, 0, reader.mark().images, IS_KEPT):
        name = f"The picture of record {image.inspection_id}, {image.path},"
        try:
            if sha256_of(reader.path.parent / image.path) != image.sha256:
                yield f"{name} has been changed"
        except FileNotFoundError:
            was_purged_meanwhile = not any(
                reader.rows(tables.images, image.id - 1, image.id, IS_KEPT)
            )
            if image.id > left_behind and not was_purged_meanwhile:
                yield f"{name} is missing"
        except OSError as error:
            yield f"{name} cannot be read: {error.strerror}"


def _file_problems(reader: Reader) -> Iterator[str]:
    with reader.reading() as connection:
        problems = list(islice(_sqlite_problems(connection), MOST_PROBLEMS))
    yield from problems


def _sqlite_problems(connection: Connection) -> Iterator[str]:
    for line in connection.exec_driver_sql("PRAGMA integrity_check").scalars().all():
        if line != "ok":
            yield f"The file is damaged: {line}"
    for table, row, parent, _ in connection.exec_driver_sql("PRAGMA foreign_key_check").all():
        yield f"A row of {table}{f' ({row})' if row else ''} refers to a missing row of {parent}"
    # SQLite remembers how many keys it has handed out, so a cut-off tail shows too.
    issued = {
        row.name: row.seq for row in connection.exec_driver_sql("SELECT * FROM sqlite_sequence")
    }
    triggers = "SELECT name FROM sqlite_master WHERE type = 'trigger'"
    guards = set(connection.exec_driver_sql(triggers).scalars())
    for name, table in tables.metadata.tables.items():
        if not {f"{name}_no_update", f"{name}_no_delete"} <= guards:
            yield f"The append-only guard of {name} has been removed"
        present = connection.execute(select(func.count()).select_from(table)).scalar_one()
        if present < issued.get(name, 0):
            yield f"{issued[name] - present} of {issued[name]} rows of {name} have been removed"


def _carton_id_problems(reader: Reader) -> Iterator[str]:
    with reader.reading() as connection:
        sequences = connection.execute(select(tables.sequences.c.id, tables.sequences.c.run_id))
        runs = dict(sequences.all())
    for sequence_id, run_id in runs.items():
        query = select(tables.inspections.c.carton_id).filter_by(sequence_id=sequence_id)
        with reader.reading() as connection:
            problems = list(id_problems(connection.scalars(query.order_by("id"))))
        yield from (f"Run {run_id}: {problem}" for problem in problems)


def id_problems(carton_ids: Iterable[int]) -> Iterator[str]:
    """The breaks in IDs that should each be one more than the last, wrapping round to 1."""
    previous = None
    for carton_id in carton_ids:
        step = 1 if previous is None else (carton_id - previous) % LAST_CARTON_ID
        if step == 0:
            yield f"carton ID {carton_id} is recorded twice"
        elif step > LAST_CARTON_ID // 2:
            yield f"carton ID {carton_id} follows {previous}, with no restart of the PLC"
        elif step > 1:
            first, last = _wrapped(carton_id - step + 1), _wrapped(carton_id - 1)
            missing = f"ID {first} is" if step == 2 else f"IDs {first} to {last} are"
            yield f"carton {missing} missing"
        previous = carton_id


def _wrapped(number: int) -> int:
    return (number - 1) % LAST_CARTON_ID + 1
