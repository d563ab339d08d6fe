"""The pictures that the README and docs/getting-started.md work with."""

from dataclasses import replace
from datetime import date
from pathlib import Path

from edge_app.errors import UserError
from edge_app.reader.images import save_image
from edge_app.simulator.labels import Defect, Layout, make_layout, render_carton, teaching_carton

_FIRST_BOX = 1626401


def write_samples(folder: Path) -> None:
    """`photo.jpg` to teach from, and in `photos/` four good and four bad cartons of its batch."""
    layout = _reworded(make_layout(101, "thermal", "en"), "{grade}", "Extra")
    taught = teaching_carton(layout)
    batch, day = taught.fields["batch"], date.fromisoformat(taught.fields["production_date"])
    cartons = (
        ("good", layout, None, batch),
        ("wrong-pack-size", _reworded(layout, "500 g", "600 g"), None, batch),
        ("good", layout, None, batch),
        ("blot", layout, Defect.BLOT, batch),
        ("good", layout, None, batch),
        ("barcode-differs", layout, Defect.BARCODE_MISMATCH, batch),
        ("old-batch", layout, None, "X12156F"),
        ("good", layout, None, batch),
    )
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if any(folder.iterdir()):
            raise UserError(f"{folder} is not empty; name a new or empty folder")
        (folder / "photos").mkdir()
        save_image(folder / "photo.jpg", taught.frame)
        for index, (name, design, defect, lot) in enumerate(cartons):
            box = _FIRST_BOX + index
            carton = render_carton(design, index, defect, box_number=box, batch=lot, day=day)
            save_image(folder / "photos" / f"{index + 1}-{name}.jpg", carton.frame)
    except OSError as error:
        raise UserError(f"{folder} cannot hold the samples: {error.strerror}") from None


def _reworded(layout: Layout, old: str, new: str) -> Layout:
    return layout.with_runs(lambda run: replace(run, text=run.text.replace(old, new)))
