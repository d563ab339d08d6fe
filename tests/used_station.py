"""A station that has recorded three cartons."""

import shutil
from datetime import date
from hashlib import sha256

import pytest

from edge_app.inspector import Inspector
from edge_app.label.job import Job
from edge_app.reader.images import save_image
from edge_app.reader.template import Template
from edge_app.records.picture_files import kept_path
from edge_app.records.rows import NewRecord
from edge_app.records.writer import Writer
from edge_app.settings.recipes import save_recipe
from edge_app.simulator.labels import Defect, make_layout, render_carton, teach_layout
from tests.records.cartons import NOON

LAYOUT = make_layout(1, "thermal", "en")


@pytest.fixture(scope="session")
def cartons():
    """Records 1 and 2 are sound, and 3 disagrees with its barcode."""
    defects = {0: None, 1: None, 3: Defect.BARCODE_MISMATCH}
    return [render_carton(LAYOUT, n, each, day=date(2026, 3, 1)) for n, each in defects.items()]


@pytest.fixture(scope="session")
def used_station(tmp_path_factory, cartons, models):
    station = tmp_path_factory.mktemp("used")
    template = Template(save_recipe(station, teach_layout(LAYOUT, models), None))
    with Writer(station) as writer:
        writer.start_run("line")
        for number, carton in enumerate(cartons, start=1):
            inspection = Inspector([template], models).inspect(carton.frame, Job())
            writer.add(NewRecord(carton_id=number, time=NOON, inspection=inspection))
            path = kept_path(station, number, inspection.verdict != "pass")
            path.parent.mkdir(parents=True, exist_ok=True)
            save_image(path, carton.frame)
            name = path.relative_to(station).as_posix()
            writer.add_image(number, name, sha256(path.read_bytes()).hexdigest())
    return station


@pytest.fixture
def station(used_station, tmp_path):
    return shutil.copytree(used_station, tmp_path / "station")
