"""Timing frame to verdict, stage by stage, beside stock OCR and its recogniser alone."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from time import perf_counter, sleep
from typing import Any, TypeVar

import numpy as np

from edge_app.inspector import Inspector
from edge_app.label.base import Image
from edge_app.reader.geometry import cut_out
from edge_app.reader.models import Models
from edge_app.reader.template import Template
from edge_app.simulator.labels import defects_for, make_layout, render_carton, teach_layout

STOCK = "RapidOCR's defaults"
FAST, FULL = "frame to verdict", "with reading: full"
EXPERT = "its recogniser alone"
"""On each field's crop, with no search and no check."""
_FIRST_SEED = 100_000

Result = TypeVar("Result")


@dataclass(frozen=True)
class Stock:
    read_frame: Callable[[Image], object]
    read_crops: Callable[[list[Image]], object]


@dataclass(frozen=True)
class Trial:
    template: Template
    frame: Image
    is_sound: bool


@dataclass(frozen=True)
class Row:
    frames: str
    """`sound`, or `all` with the defective ones."""
    what: str
    count: int
    median_ms: float
    p99_ms: float
    speed_up: tuple[float, float] | None
    """Stock OCR's median, over this median and over this p99."""


def rendered_trials(layouts: int, sound_frames: int, models: Models) -> Iterator[Trial]:
    """Of each layout, so many sound 1280x1024 frames, and one with each defect."""
    for seed in range(_FIRST_SEED, _FIRST_SEED + layouts):
        layout = make_layout(seed)
        template = Template(teach_layout(layout, models))
        for number, defect in enumerate([*[None] * sound_frames, *defects_for(layout)], start=1):
            yield Trial(template, render_carton(layout, number, defect).frame, defect is None)


def stock_ocr() -> Stock:
    from rapidocr import RapidOCR
    from rapidocr.ch_ppocr_rec import TextRecInput

    ocr: Any = RapidOCR(params={"Global.log_level": "error"})
    return Stock(ocr, lambda crops: ocr.text_rec(TextRecInput(img=crops)))


def measure(trials: Iterable[Trial], models: Models, stock: Stock | None) -> list[Row]:
    """Each contender takes each frame in turn, so that they share the machine's moods."""
    times: dict[tuple[str, str], list[float]] = defaultdict(list)
    template = None
    for trial in trials:
        # A station too has seen a recipe's label once before its first carton.
        if trial.template is not template:
            template = trial.template
            _time_frame(trial, models, None if times else stock)
        for what, took in _time_frame(trial, models, stock).items():
            if trial.is_sound:
                times["sound", what].append(took)
            if what in (FAST, FULL, STOCK):
                times["all", what].append(took)

    figures = {key: np.percentile(took, [50, 99]) for key, took in times.items()}
    rows = []
    for (frames, what), (median, p99) in figures.items():
        speed_up = None
        if stock and what in (FAST, FULL, EXPERT):
            theirs = figures[frames, STOCK]
            speed_up = float(theirs[0] / median), float(theirs[0] / p99)
        count = len(times[frames, what])
        rows.append(Row(frames, what, count, float(median), float(p99), speed_up))
    return sorted(rows, key=lambda row: row.frames, reverse=True)


def table(rows: Iterable[Row]) -> str:
    lines = [f"{'frames':38}{'p50 ms':>9}{'p99 ms':>9}   speed-up at p50, p99"]
    for row in rows:
        gain = "{:10.1f}x{:7.1f}x".format(*row.speed_up) if row.speed_up else ""
        label = f"{row.count:4} {row.frames:6} {row.what}"
        lines.append(f"{label:38}{row.median_ms:9.1f}{row.p99_ms:9.1f}{gain}")
    return "\n".join(lines)


def _time_frame(trial: Trial, models: Models, stock: Stock | None) -> dict[str, float]:
    quick, full = Inspector([trial.template], models), Inspector([trial.template], models, "full")
    inspection, fast = _timed(partial(quick.inspect, trial.frame))
    times = {FAST: fast}
    stages = inspection.reading.timings_ms.items()
    times |= {f"  {stage}": took for stage, took in stages if stage != "total"}
    times[FULL] = _timed(partial(full.inspect, trial.frame))[1]
    if stock:
        times[STOCK] = _timed(partial(stock.read_frame, trial.frame))[1]
        places = (field.corners for field in inspection.reading.fields.values() if field.corners)
        crops = [cut_out(trial.frame, corners, margin=0.2) for corners in places]
        if trial.is_sound and crops:
            times[EXPERT] = _timed(partial(stock.read_crops, crops))[1]
        sleep(0.1)  # Its threads spin for a moment after it returns.
    return times


def _timed(work: Callable[[], Result]) -> tuple[Result, float]:
    start = perf_counter()
    return work(), (perf_counter() - start) * 1000
