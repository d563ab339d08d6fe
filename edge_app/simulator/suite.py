"""The rendered cartons that every candidate is replayed on."""

from collections.abc import Iterator
from datetime import datetime
from itertools import cycle, islice

from edge_app.approval.cases import Case, Standing
from edge_app.inspector import Inspector
from edge_app.label.job import Job
from edge_app.reader.models import Models
from edge_app.simulator.labels import Defect, Style, defects_for, make_layout, render_carton
from edge_app.simulator.labels.lesson import teach_layout

_STYLES: tuple[Style, ...] = ("thermal", "dot_matrix", "laser")
_FIRST_LAYOUT = 1
_SOUND_A_LAYOUT = 5


def rendered_cases(layouts: int, models: Models) -> Iterator[Case]:
    """The simulator's defect suite, under a job that fixes the batch and the date."""
    now = datetime.now().astimezone()
    for seed, style in enumerate(islice(cycle(_STYLES), layouts), start=_FIRST_LAYOUT):
        layout = make_layout(seed, style)
        taught = Inspector([teach_layout(layout, models)], models)
        defects = [*[None] * _SOUND_A_LAYOUT, *defects_for(layout), *[Defect.MISPRINT] * 2]
        for index, defect in enumerate(defects):
            carton = render_carton(layout, index, defect)
            name = f"{layout.name}, carton {index}" + (f", with {defect.value}" if defect else "")
            standing: Standing = "defective" if defect else "sound"
            job = Job(expected=carton.expected)
            yield Case("rendered", name, carton.frame, job, now, standing, carton.fields, taught)
