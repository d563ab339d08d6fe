"""From a frame and a job to a verdict. The line, every command and every trial come this way."""

import math
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Literal

from edge_app.catalog.index import Index
from edge_app.catalog.search import printed_lines
from edge_app.judge.any_layout import judge_any_layout
from edge_app.judge.cartons import judge_carton
from edge_app.judge.catalog import catalog_values, with_lookup
from edge_app.judge.contents import label_elements
from edge_app.judge.verdict import judge
from edge_app.label.base import Image
from edge_app.label.carton import Carton, CartonJob, View
from edge_app.label.inspection import Inspection
from edge_app.label.job import Job
from edge_app.label.reading import Depth, Flaw, Reading
from edge_app.label.reasons import Code
from edge_app.label.recipe import TaughtLabel
from edge_app.naming.any_layout import read_any_layout
from edge_app.naming.naming import Findings, Namer, load_namer, with_findings
from edge_app.naming.review import reviewed
from edge_app.reader.images import BadImage
from edge_app.reader.models import Models
from edge_app.reader.pipeline import read, read_all
from edge_app.reader.stopwatch import Stopwatch
from edge_app.reader.template import Template

Moment = datetime | Literal["now"] | None
"""In the plant's time zone. None is a clock that is not trusted."""
_NO_JOB = Job()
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
        frame: Image | BadImage,
        job: Job = _NO_JOB,
        now: Moment = "now",
        deadline: float = math.inf,
    ) -> Inspection:
        """After the `deadline`, by time.monotonic(), no new step starts and the carton is late."""
        return self.judge(self._read(frame, job, deadline), job, now, self.catalog)

    def inspect_carton(
        self,
        frames: Mapping[View, Image | BadImage],
        job: CartonJob,
        now: Moment = "now",
        deadline: float = math.inf,
    ) -> Carton:
        """The same for several views or labels. A view that is not among the `frames` rejects."""
        seen: dict[View, list[Inspection]] = {}
        for view, names in job.views.items():
            jobs = {name: job.jobs[name] for name in names}
            seen[view] = [
                self.judge(each, jobs.get(each.label_type or "", jobs[names[0]]), now, self.catalog)
                for each in self._read_view(frames.get(view), names * job.count, deadline)
            ]
        return judge_carton(seen, job, self.recipes)

    def _read_view(
        self, frame: Image | BadImage | None, due: Sequence[str], deadline: float
    ) -> list[Reading]:
        if frame is None:
            return [Reading(flaws=(Flaw(code=Code.NO_IMAGE, detail="there is no picture"),))]
        if isinstance(frame, BadImage):
            return [self._read(frame, _NO_JOB, deadline)]
        readings = read_all(frame, self.templates, self.models, due, deadline)
        return [self._finished(each, frame) for each in readings]

    def _read(self, frame: Image | BadImage, job: Job, deadline: float) -> Reading:
        """The reader is told what kind of label is due, and never a value."""
        if isinstance(frame, BadImage):
            flaw = Flaw(code=Code.BAD_IMAGE, detail=str(frame))
            return Reading(flaws=(flaw,))
        if job.any_layout:
            return read_any_layout(frame, job.any_layout, self.namer, deadline)
        return self._finished(read(frame, self.templates, self.models, job.recipe, deadline), frame)

    def _finished(self, reading: Reading, frame: Image) -> Reading:
        reading = reading.model_copy(update={"flaws": reading.flaws[: self.most_findings]})
        own = next((t for t in self.templates if t.recipe.name == reading.label_type), None)
        if own and self.depth == "full":
            return reviewed(reading, frame, own, self.models)
        return reading

    def judge(self, reading: Reading, job: Job, now: Moment, catalog: Index | None) -> Inspection:
        """The second half of `inspect`, for a replay that holds one reading against two things."""
        watch = Stopwatch()
        moment = datetime.now().astimezone() if isinstance(now, str) else now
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
