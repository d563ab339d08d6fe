"""Freeze a small station in today's format. Run it once for a release that adds a migration.

python -m tests.records.formats.freeze
"""

import subprocess
import tempfile
from pathlib import Path

from edge_app.approval.reviews import ReviewCarton
from edge_app.label.job import Job
from edge_app.maintenance.archive_commands import PlaceHold
from edge_app.maintenance.control import submit
from edge_app.reader.images import save_image
from edge_app.reader.models import load_models
from edge_app.records.database import REVISIONS
from edge_app.records.queries import Filter
from edge_app.settings.config import ensure_config
from edge_app.settings.recipes import save_recipe
from edge_app.simulator.labels import Defect, make_layout, render_carton, teach_layout
from edge_app.station.commands import StartJob
from tests.station.rig import BATCH, LABELGATE


def run(station: Path, *arguments: str | Path) -> None:
    subprocess.run([*LABELGATE, *arguments, "--station", station], check=True)


def freeze(station: Path, source: Path) -> None:
    layout = make_layout(1, "thermal", "en")
    ensure_config(station)
    save_recipe(station, teach_layout(layout, load_models(None)), None)
    job = Job(recipe=layout.name, expected={"batch": BATCH})
    submit(station, StartJob(who="operator", job=job, order="PO-1", origin="command_line"))
    for number, defect in ((0, None), (1, Defect.BARCODE_MISMATCH), (3, None)):
        carton = render_carton(layout, number, defect, batch=BATCH, box_number=10_000 + number)
        save_image(source / f"{number}.jpg", carton.frame)
    run(station, "run", "--source", source, "--no-plc")
    submit(station, ReviewCarton(who="quality", record_id=2, decision="confirmed", why="Wrong"))
    submit(station, PlaceHold(who="quality", why="Recall", matching=Filter(made_as=BATCH)))
    run(station, "export", "--new")
    archive = Path(__file__).with_name(f"{REVISIONS[-1]}.zip")
    run(station, "backup", "--pictures", "--out", archive)
    archive.chmod(0o644)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as station, tempfile.TemporaryDirectory() as source:
        freeze(Path(station), Path(source))
