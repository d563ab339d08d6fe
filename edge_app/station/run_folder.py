"""Where a running station keeps its socket and locks. It imports nothing slow."""

from pathlib import Path


def run_folder(station: Path) -> Path:
    return station / ".run"
