"""The cameras' lens calibrations on disk."""

from collections.abc import Collection
from pathlib import Path

from edge_app.errors import UserError, writing
from edge_app.label.base import View
from edge_app.reader.lens import Lens, Lenses
from edge_app.settings.yaml_file import dump_yaml, load_yaml, write_atomically

LENS_FILE = Path("calibration", "lens.yaml")


def lens_file(camera: View) -> Path:
    return LENS_FILE.with_stem(f"lens-{camera}") if camera else LENS_FILE


def load_lens(station: Path, camera: View = None) -> Lens | None:
    path = station / lens_file(camera)
    return load_yaml(path, Lens) if path.exists() else None


def load_lenses(station: Path, cameras: Collection[str]) -> Lenses:
    """`cameras` are those that the config names. The only one's lens is also under None."""
    if cameras and (station / LENS_FILE).exists():
        raise UserError(
            "The cameras have names, so rename {} to {}", LENS_FILE, lens_file("CAMERA")
        )
    owners: dict[View, View] = {name: name for name in cameras}
    if len(cameras) < 2:
        owners[None] = next(iter(cameras), None)
    return {view: load_lens(station, name) for view, name in owners.items()}


def save_lens(station: Path, lens: Lens, camera: View = None) -> Path:
    path = station / lens_file(camera)
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, dump_yaml(lens).encode())
    return path
