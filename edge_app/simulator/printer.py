"""The demo's label printer. Like a real one, it prints what it was last given, job or no job."""

import csv
import queue
import shutil
import time
from collections import deque
from collections.abc import Collection, Iterable
from datetime import date, timedelta
from pathlib import Path
from random import Random

from edge_app.errors import UserError
from edge_app.label.base import Image, View
from edge_app.label.job import Job
from edge_app.reader.images import save_image
from edge_app.settings.recipes import load_recipes
from edge_app.settings.yaml_file import write_atomically
from edge_app.simulator.belt import Parcel
from edge_app.simulator.labels import Defect, Layout, make_layout, render_carton
from edge_app.simulator.labels.content import fill_shape
from edge_app.simulator.labels.date_code import DATE_CODE, render_date_code
from edge_app.station.channel import send
from edge_app.station.commands import GetStatus
from edge_app.station.status import Status

LAYOUTS = {
    "case_en": make_layout(1, "thermal", "en"),
    "carton_zh": make_layout(3, "laser", "zh"),
}
TOP = "top"
CAMERAS = ("left", "right", TOP, "front")
"""The top has a date code, and each of the others the label."""
Frames = dict[View, Image]
_UNTAUGHT = make_layout(5, "thermal", "en")
_DEFECTS = (
    Defect.BARCODE_MISMATCH, Defect.BLOT, Defect.NO_LABEL, Defect.FADED, Defect.DEAD_BARCODE,
    Defect.STICKER, Defect.LOST_DECIMAL_POINT, Defect.DEAD_LINES, Defect.CUT_OFF,
)  # fmt: skip
_BAD_EVERY = 7
_FIRST_BAD = 3
_LONGEST_PAUSE_S = 300
"""A browser that was closed in a pause must not stop the demo for good."""
MEMORY = "demo-printer.json"
TEST_CARTONS = {
    None: None,
    "wrong_value": None,
    "wrong_label": None,
    "duplicate": None,
    "mismatch": Defect.BARCODE_MISMATCH,
    "no_label": Defect.NO_LABEL,
    "damaged_print": Defect.BLOT,
    "dead_barcode": Defect.DEAD_BARCODE,
}


def batch_of(layout: Layout, order: int = 0) -> str:
    return fill_shape(layout.product.fields["batch"].form, Random(f"{layout.name} {order}"))


def write_orders(station: Path, cameras: Collection[str]) -> None:
    """For the changeover screen's pick list."""
    with (station / "orders.csv").open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        table.writerow(["order", "recipe", "batch", "production_date"])
        for number, (name, layout) in enumerate([*LAYOUTS.items()] * 2, start=1):
            views = " ".join(f"{view}={own}" for view, (own,) in views_for(name, cameras).items())
            table.writerow(
                [f"PO-{4100 + number}", views or name, batch_of(layout, number), date.today()]
            )


class Printer:
    def __init__(
        self,
        station: Path,
        folder: Path,
        first_box: int,
        limit: int | None,
        cameras: Collection[View] = (None,),
    ) -> None:
        self._cameras = cameras
        self._station, self._folder, self._limit = station, folder, limit
        self._box = first_box
        self._last_good: tuple[Layout, int] | None = None
        self._printed = 0
        self._memory = memory = station / MEMORY
        self.loaded = Job.model_validate_json(memory.read_bytes()) if memory.exists() else None
        """What it prints, also after a restart. A new printer takes the station's first job."""
        self._paused_until = 0.0
        self._asked_for: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        self._pictures: deque[Path] = deque()

    def load(self, job: Job) -> None:
        write_atomically(self._memory, job.model_dump_json().encode())
        self.loaded = job

    def pause(self, is_paused: bool) -> None:
        self._paused_until = time.monotonic() + _LONGEST_PAUSE_S * is_paused

    def _may_produce(self, status: Status) -> bool:
        return status.ready and not status.test_mode and time.monotonic() >= self._paused_until

    def ask_for(self, kind: str | None) -> None:
        if kind not in TEST_CARTONS:
            raise UserError("The simulated printer cannot make a {!r} carton", kind)
        self._asked_for.put(kind)

    def next_parcel(self) -> Parcel | None:
        if self._printed == self._limit:
            return None
        try:
            before = send(self._station, GetStatus())
            if self.loaded is None and before.job:
                self.load(before.job)
            loaded = self.loaded
            if not before.ready or loaded is None:
                return None
            if not self._asked_for.empty():
                return self._parcel(*self._test_carton(loaded, self._asked_for.get()))
            if not self._may_produce(before):
                return None
            layout = self._layout(loaded, self._printed + 1)
            frames, fault = self._production_carton(layout, loaded)
            # Rendering takes a while, in which a test may have begun or the printer been set.
            now = send(self._station, GetStatus())
            is_wanted = self._may_produce(now) and self.loaded is loaded
            if is_wanted and fault is None:
                self._last_good = (layout, self._box)
            return self._parcel(frames, fault) if is_wanted else None
        except UserError:
            return None

    def _production_carton(self, layout: Layout, job: Job) -> tuple[Frames, str | None]:
        self._box += 1
        bad_so_far, place = divmod(self._printed + 1, _BAD_EVERY)
        defect = _DEFECTS[bad_so_far % len(_DEFECTS)] if place == _FIRST_BAD else None
        return self._render(layout, job, self._box, defect), defect and defect.value

    def _test_carton(self, job: Job, kind: str | None) -> tuple[Frames, str | None]:
        layout, box = self._layout(job, 0), self._box + 1
        if kind == "duplicate":
            layout, box = self._last_good or (layout, box)
        elif kind == "wrong_label":
            layout, job = _UNTAUGHT, Job()
        elif kind == "wrong_value":
            yesterday = str(_day(job) - timedelta(days=1))
            job = Job(expected={"batch": batch_of(layout, -1), "production_date": yesterday})
        return self._render(layout, job, box, TEST_CARTONS[kind]), kind

    def _layout(self, job: Job, count: int) -> Layout:
        name = next((each for each in job.recipes if each != DATE_CODE), None)
        if name is None:
            return [*LAYOUTS.values()][count // 2 % len(LAYOUTS)]
        if name in LAYOUTS:
            return LAYOUTS[name]
        # A recipe taught on the screen is of whichever label has its proportions.
        height, width = load_recipes(self._station, name)[0].reference.shape[:2]
        return min(
            LAYOUTS.values(), key=lambda each: abs(each.size[0] / each.size[1] - width / height)
        )

    def _render(self, layout: Layout, job: Job, box: int, defect: Defect | None) -> Frames:
        """A defect is on one side, and the sides take turns."""
        batch = job.expected.get("batch") or batch_of(layout)
        box %= 10 ** len(layout.product.fields["box_number"].form)
        seed, day = self._box + self._printed, _day(job)
        sides = [each for each in self._cameras if each != TOP]
        frames: Frames = {TOP: render_date_code(day, seed)} if TOP in self._cameras else {}
        for side, camera in enumerate(sides):
            own = defect if side == self._printed % len(sides) else None
            frames[camera] = render_carton(
                layout, seed, own, box_number=box, batch=batch, day=day, side=side
            ).frame
        return frames

    def _parcel(self, frames: Frames, fault: str | None) -> Parcel:
        self._printed += 1
        carton = self._folder / f"{self._printed:05}-{fault or 'good'}"
        self._pictures.append(save_carton(carton, frames))
        if len(self._pictures) > 3:
            oldest = self._pictures.popleft()
            shutil.rmtree(oldest) if oldest.is_dir() else oldest.unlink()
        return Parcel(self._pictures[-1], is_bad=fault is not None)


def save_carton(path: Path, frames: Frames) -> Path:
    """As the belt carries it: one JPEG, or a folder with one for each camera."""
    if None in frames:
        save_image(path := path.with_suffix(".jpg"), frames[None])
        return path
    path.mkdir(exist_ok=True)
    for camera, frame in frames.items():
        save_image(path / f"{camera}.jpg", frame)
    return path


def views_for(recipe: str, cameras: Iterable[str]) -> dict[str, tuple[str, ...]]:
    return {camera: (DATE_CODE if camera == TOP else recipe,) for camera in cameras}


def _day(job: Job) -> date:
    return date.fromisoformat(job.expected.get("production_date") or str(date.today()))
