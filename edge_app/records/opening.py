"""Making the database ready to be written: the lock, its mode, and migrations."""

import fcntl
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path

from edge_app.errors import UserError, raising
from edge_app.records import database, loss
from edge_app.records.database import StorageError


class WriterBusy(StorageError):
    """Another process is writing to this station."""


def lock_file(path: Path) -> Path:
    return path.with_name(f".{path.name}.lock")


def only_writer(path: Path) -> AbstractContextManager[None]:
    return holding(lock_file(path), WriterBusy(f"Another Labelgate is already using {path.parent}"))


@contextmanager
def holding(lock: Path, if_taken: UserError) -> Iterator[None]:
    with ExitStack() as held:
        try:
            fcntl.flock(held.enter_context(lock.open("a")), fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise if_taken from None
        except OSError as error:
            raise StorageError("Cannot write in {}: {}", lock.parent, error.strerror) from error
        yield


def require_no_loss(path: Path, revision: str | None) -> None:
    station = path.parent
    if revision is None and loss.had_records(station):
        raise loss.lost_at_start(station, "is missing or empty")
    if revision is not None and not holds_all(path, station):
        raise loss.lost_at_start(station, "is an older copy, or another station's")


def holds_all(path: Path, station: Path) -> bool:
    """Whether this database has everything that the station is known to have committed."""
    with database.visit(path) as connection:
        return loss.reaches(connection, loss.read_mark(station))


def bring_up_to_date(path: Path, revision: str | None) -> None:
    """Create or migrate it. Take the lock first."""
    _keep_private(path)
    if revision == database.REVISIONS[-1]:
        return
    if revision is not None:
        _back_up(path, revision)
    with database.visit(path, writable=True) as connection:
        database.migrate(connection)


def _keep_private(path: Path) -> None:
    """Make the database private, as it holds PIN hashes. A group's access, if set, stays."""
    with suppress(OSError):
        path.touch(0o600, exist_ok=False)
    for file in (path.with_name(path.name + ending) for ending in ("", "-wal", "-shm")):
        with suppress(OSError):
            if file.stat().st_mode & 0o007:
                file.chmod(0o600)


def _back_up(path: Path, revision: str) -> None:
    """One copy for each format, so that a migration that keeps failing cannot fill the disk."""
    copy = path.parent / "backups" / f"records-format-{revision}.db"
    refusal = "{} needs migrating, but cannot be backed up first: {}. It has been left as it is"
    with raising(StorageError, (OSError, StorageError), refusal, path):
        copy.parent.mkdir(exist_ok=True)
        database.snapshot(path, copy)
