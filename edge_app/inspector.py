"""From a carton's frames and a job to a verdict. The line and every command come this way."""

import math
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Literal

from edge_app.catalog.index import Index
from edge_app.catalog.search import printed_lines
from edge_app.judge.any_layout import judge_any_layout
from edge_app.judge.carton_jobs import job_of_label
from edge_app.judge.cartons import judge_carton
from edge_app.judge.catalog import catalog_values, with_lookup
from edge_app.judge.contents import label_elements
from edge_app.judge.verdict import judge
from edge_app.label.base import Image, View
from edge_app.label.inspection import Inspection
from edge_app.label.job import MOST_VIEWS, Job
from edge_app.label.reading import Depth, Flaw, Reading
from edge_app.label.reasons import Code
from edge_app.label.recipe import TaughtLabel
from edge_app.naming.any_layout import read_any_layout
from edge_app.naming.naming import Findings, Namer, load_namer, with_findings
from edge_app.naming.review import reviewed
from edge_app.reader.images import BadImage
from edge_app.reader.models import Models
from edge_app.reader.pipeline import read_all
from edge_app.reader.stopwatch import Stopwatch
from edge_app.reader.template import Template

Moment = datetime | Literal["now"] | None
"""In the plant's time zone. None is a clock that is not trusted."""
Frames = Mapping[View, Image | BadImage]
"""A view that the job names, and that is not among them, rejects."""
Seen = Mapping[View, Sequence[Reading]]
_NO_JOB = Job()
_NO_PICTURE = Flaw(code=Code.NO_IMAGE, detail="there is no picture")
_VIEWS = ThreadPoolExecutor(MOST_VIEWS - 1)
"""Not the models' pool, for which each view waits."""
_MOST_FINDINGS = 6
"""Of the whole label, the gravest first. A wrong label has dozens, which help nobody."""


class Inspector:
    """Inspects frames against some taught labels. It records nothing, so it knows no serials."""

    def __init__(
        self,
        labels: Iterable[TaughtLabel | Template],
        models: Models,
        depth: Depth = "fast",
        catalog: Index | None = None,
        station: Path | None = None,
    ) -> None:
        """A `station` may have its own tagger and matrix, for labels with no recipe."""
        self.templates = [each if isinstance(each, Template) else Template(each) for each in labels]
        self.recipes = {template.recipe.name: template.recipe for template in self.templates}
        self.models, self.depth, self.catalog, self._station = models, depth, catalog, station
        self.most_findings: int | None = _MOST_FINDINGS

    @cached_property
    def namer(self) -> Namer:
        return load_namer(self.models, self._station)

    def inspect(
        self,
        frames: Image | BadImage | Frames,
        job: Job = _NO_JOB,
        now: Moment = "now",
        deadline: float = math.inf,
    ) -> Inspection:
        """After the `deadline`, by time.monotonic(), no new step starts and the carton is late."""
        return self.judge(self.read(frames, job, deadline), job, now, self.catalog)

    def read(self, frames: Image | BadImage | Frames, job: Job, deadline: float = math.inf) -> Seen:
        """The reader is told what kinds of label are due, and never a value."""
        given: Frames = frames if isinstance(frames, Mapping) else {None: frames}

        def read_view(view: View) -> list[Reading]:
            frame, models = given.get(view), self.models.through(view)
            if frame is None:
                return [Reading(flaws=(_NO_PICTURE,))]
            if isinstance(frame, BadImage):
                return [Reading(flaws=(Flaw(code=Code.BAD_IMAGE, detail=str(frame)),))]
            if job.any_layout:
                return [read_any_layout(frame, job.any_layout, self.namer, deadline)]
            due = job.due.get(view, job.recipes) * job.count
            found = read_all(frame, self.templates, models, due, deadline)
            return [self._finished(each, frame, models) for each in found]

        first, *others = views = [*job.due] or [None]
        beside = _VIEWS.map(read_view, others)
        return dict(zip(views, (read_view(first), *beside), strict=True))

    def _finished(self, reading: Reading, frame: Image, models: Models) -> Reading:
        reading = reading.model_copy(update={"flaws": reading.flaws[: self.most_findings]})
        own = next((t for t in self.templates if t.recipe.name == reading.label_type), None)
        if own and self.depth == "full":
            return reviewed(reading, frame, own, models)
        return reading

    def judge(self, seen: Seen, job: Job, now: Moment, catalog: Index | None) -> Inspection:
        """The second half of `inspect`, for a replay that holds one reading against two things."""
        moment = datetime.now().astimezone() if isinstance(now, str) else now
        if not job.due:
            return self._judge_label(seen[None][0], job, moment, catalog)

        def judge_label(reading: Reading, due: Sequence[str]) -> Inspection:
            name = next((each for each in due if each == reading.label_type), due[0])
            own = job_of_label(job, name, [*self.recipes.values()])
            return self._judge_label(reading, own, moment, catalog)

        labels = {view: [judge_label(e, due) for e in seen[view]] for view, due in job.due.items()}
        return judge_carton(labels, job, self.recipes)

    def _judge_label(
        self, reading: Reading, job: Job, moment: datetime | None, catalog: Index | None
    ) -> Inspection:
        watch = Stopwatch()
        if job.any_layout:
            found = judge_any_layout(reading, job, moment, catalog)
        else:
            found = judge(reading, self.recipes.get(reading.label_type or ""), job, moment, catalog)
        if not reading.timings_ms:
            return found
        watch.lap("judge")
        timed = found.reading.model_copy(update={"timings_ms": watch.added_to(reading.timings_ms)})
        return found.model_copy(update={"reading": timed})

    def named(self, reject: Inspection, findings: Findings | None, watch: Stopwatch) -> Inspection:
        """An unknown label's reject, with the fields that the namer found and its catalog row."""
        reading = with_findings(reject.reading, findings, self.namer, watch)
        reject = judge(reading, None, _NO_JOB, None)
        if self.catalog is None or findings is None:
            return reject
        encoded = catalog_values({}, label_elements(findings.survey.barcodes).values())
        rows = self.catalog.look_up_print(printed_lines(findings.page), encoded)
        return with_lookup(reject, self.catalog, rows)
