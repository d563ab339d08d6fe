"""A carton's top, with a date from an ink jet straight on the board."""

from datetime import date
from random import Random

import numpy as np

from edge_app.label.base import Box, Image
from edge_app.label.recipe import TaughtLabel
from edge_app.reader.models import Models
from edge_app.simulator.labels import scene
from edge_app.simulator.labels.lettering import Pen, write
from edge_app.simulator.labels.typefaces import InkJet
from edge_app.teaching.request import FieldRequest
from edge_app.teaching.teach import teach_code

DATE_CODE = "date_code"
"""Its recipe's name."""
_PATTERN = "%Y/%m/%d"
_SEEN = np.s_[272:752, 320:960]
"""Its camera is close, and has fewer pixels."""


def render_date_code(day: date, seed: int) -> Image:
    random, ink = Random(f"top {seed}"), np.zeros((70, 400), np.uint8)
    write(ink, Pen(InkJet(1.0, 1.05), 28), f"{day:{_PATTERN}}", 10, 50)
    frame = scene.carton(random, Box(0, 0, scene.WIDTH, scene.HEIGHT))
    place = scene.shifted(np.eye(3), random.uniform(420, 520), random.uniform(420, 540))
    scene.lay(frame, ink, place, None)
    return scene.photograph(frame, random, harshness=0.5)[_SEEN].copy()


def teach_date_code(models: Models) -> TaughtLabel:
    day = date(2026, 3, 24)
    request = FieldRequest(name="production_date", text=f"{day:{_PATTERN}}", type="date")
    return teach_code(DATE_CODE, {"top": render_date_code(day, 0)}, [request], models).taught
