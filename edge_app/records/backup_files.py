"""Which of a station's files go into a backup."""

import os
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path

from edge_app.errors import UserError
from edge_app.settings.config import Config, load_config

_WHOLE = ("recipes", "calibration", "catalog", "models", "candidates")
"""Every file in these is taken, wherever a link leads."""
_NOT_WANTED = (
    "images",
    "exports",
    "backups",
    "engines",
    "records.db*",
    ".records.*",
    "backup.json",
)
"""At the top: what is taken in another way, or can be made again."""
_PASSING = ("*.tmp", "*.lock", ".draft-*", "*.before-restore")
_BULKY = ("*.jp*g", "*.png", "*.bmp", "*.tif*", "*.webp", "*.mp4", "*.avi", "*.mkv", "*.zip")
"""Photos, films and older backups that people leave in a station's folder."""


class StationFiles:
    """All in the folder that cannot be made again, but for the records and their pictures."""

    def __init__(self, station: Path) -> None:
        self._station = station.absolute()
        self._config = Config()
        with suppress(UserError):  # A station with a faulty config is still worth keeping.
            self._config = load_config(self._station)
        self.left_out: list[str] = []
        """Once they have been listed: what the station needs, and the backup lacks."""

    def listed(self) -> list[Path]:
        """The files to back up, as paths from the station's folder."""
        found = set(self._loose(self._station))
        for folder in _WHOLE:
            found.update(self._whole(self._station / folder))
        for path in self._named():
            if inside := self._inside(path):
                found.update(self._whole(inside))
            else:
                self.left_out.append(f"{path}, which lies outside the station")
        return sorted(path.relative_to(self._station) for path in found)

    def _named(self) -> Iterator[Path]:
        config, source = self._config, self._config.catalog.source or ""
        table = Path(source) if source and ":" not in source else None
        tls = (config.screen.certificate, config.screen.private_key, config.mqtt.ca_certificate)
        named = (config.models, *tls, table)
        return (self._station / path.expanduser() for path in named if path)

    def _inside(self, path: Path) -> Path | None:
        for root in (self._station, self._station.resolve()):
            if (plain := Path(os.path.normpath(path))).is_relative_to(root) and plain != root:
                return self._station / plain.relative_to(root)
        return None

    def _whole(self, path: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
        if _is_like(path, _PASSING):
            return
        if path.is_file():
            yield path
        elif path.is_dir() and path.resolve() not in above:
            for child in path.iterdir():
                yield from self._whole(child, (*above, path.resolve()))
        elif path.is_symlink() and not path.exists():
            self.left_out.append(f"{path}, a link that leads nowhere")

    def _loose(self, folder: Path) -> Iterator[Path]:
        unwanted = _PASSING + _BULKY + (_NOT_WANTED + _WHOLE if folder == self._station else ())
        for path in folder.iterdir():
            if _is_like(path, unwanted):
                continue
            if path.is_file():
                yield path
            elif path.is_dir() and self._is_the_stations(path):
                yield from self._loose(path)

    def _is_the_stations(self, folder: Path) -> bool:
        """Whether a folder is not a mount, a link, exports, a Python environment or another
        station."""
        is_elsewhere = folder.is_symlink() or folder.is_mount() or not os.access(folder, os.R_OK)
        if is_elsewhere or folder.name.startswith("."):
            return False
        marks = ("pyvenv.cfg", "records.db", "*.manifest.json")
        is_another = any(_is_like(path, marks) for path in folder.iterdir())
        return not (is_another or folder == self._config.export.target(self._station))


def _is_like(path: Path, patterns: tuple[str, ...]) -> bool:
    return any(fnmatch(path.name.lower(), pattern) for pattern in patterns)
