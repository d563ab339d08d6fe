"""A long run at full rate: no missed deadline, a record for each carton, and level memory.

    python benchmarks/soak.py codes --out soak-codes      # 20,000 can ends at 1,200 a minute
    python benchmarks/soak.py labels --out soak-labels    # 10,000 cartons at 600 a minute
    python benchmarks/soak.py views --out soak-views      # 3,000 under three cameras, at 200

Every frame is different and is rendered beforehand, and one in ten is bad. The labels are of four
five-field layouts, with a change of job every 250. Times are taken at the simulated PLC, which
shares the station's cores. The cans have `readers: 2`. A second run in a folder reuses its frames.
"""

import argparse
import json
import os
import shutil
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from datetime import date
from functools import partial
from pathlib import Path
from random import Random

import cv2
import numpy as np
from live_line import LiveLine, apart, command, resident_mb, teach_layouts, took_ms

from edge_app.label.job import Job
from edge_app.plc.registers import Verdict
from edge_app.reader.images import save_image
from edge_app.reader.models import load_models
from edge_app.records.reader import Reader
from edge_app.records.verify import verify
from edge_app.settings.recipes import save_recipe
from edge_app.simulator.belt import Parcel
from edge_app.simulator.labels import defects_for, make_layout, render_carton
from edge_app.simulator.labels.date_code import render_date_code, teach_date_code
from edge_app.simulator.labels.lettering import Pen, write
from edge_app.simulator.labels.typefaces import InkJet
from edge_app.simulator.printer import batch_of, save_carton, views_for

DAY = date(2026, 6, 15)
BAD_SHARE = 0.1
MOST_GROWTH, MOST_MB = 0.05, 1000


class Product:
    deadline_ms, cameras = 250, ()

    def frames(self, number, defect):
        return {None: self.frame(number, defect)}


class Labels(Product):
    cartons, per_minute, job_length, readers = 10_000, 600, 250, 0
    _layouts = tuple(map(make_layout, (5, 3, 9, 12)))

    def teach(self, station):
        if len(apart(teach_layouts, station, self._layouts)) < len(self._layouts):
            sys.exit("A layout could not be taught")

    def _layout(self, number):
        return self._layouts[number // self.job_length % len(self._layouts)]

    def job(self, number):
        layout = self._layout(number)
        expected = {"batch": batch_of(layout), "production_date": str(DAY)}
        return Job(recipe=layout.name, expected=expected)

    def defect(self, number, random):
        return random.choice(defects_for(self._layout(number)))

    def frame(self, number, defect, side=0):
        layout = self._layout(number)
        values = {"box_number": 10_000 + number, "batch": batch_of(layout), "day": DAY}
        return render_carton(layout, number, defect, side=side, **values).frame


class Views(Labels):
    """The label on two sides, and a date code on top. A bad carton has one bad side."""

    cartons, per_minute, deadline_ms, cameras = 3000, 200, 500, ("left", "right", "top")

    def teach(self, station):
        super().teach(station)
        apart(teach_top, station)

    def job(self, number):
        one = super().job(number)
        return Job(views=views_for(one.recipe, self.cameras), expected=one.expected)

    def frames(self, number, defect):
        spoiled = [defect, None] if number % 2 else [None, defect]
        left, right = (self.frame(number, each, side) for side, each in enumerate(spoiled))
        return {"left": left, "right": right, "top": render_date_code(DAY, number)}


def teach_top(station):
    save_recipe(station, teach_date_code(load_models(None)), None)


class Codes(Product):
    """Two ink-jet lines on a can's end, at any angle, under a grey 640x480 camera."""

    cartons = job_length = 20_000
    per_minute, readers = 1200, 2

    def teach(self, station):
        save_image(station / "can.png", self.frame(0, None))
        fields = [f"date={DAY:%Y/%m/%d}", "line:code=L{362}", "time:time=06:00"]
        fields = [f"--field={field}" for field in fields]
        command(station, "teach", "can", station / "can.png", "--code-only", *fields)

    def job(self, number):
        return Job(recipe="can", expected={"date": str(DAY), "line": "362"})

    def defect(self, number, random):
        return random.choice(["other_date", "line_missing", "no_code", "smear"])

    def frame(self, number, defect):
        random, minute = np.random.default_rng(number), 360 + number // 20
        day = DAY.replace(day=16) if defect == "other_date" else DAY
        lines = [f"{day:%Y/%m/%d}", f"L362 {minute // 60 % 24:02}:{minute % 60:02}"]
        ink = np.zeros((480, 640), np.uint8)
        for row, text in enumerate(lines[: {"line_missing": 1, "no_code": 0}.get(defect, 2)]):
            write(ink, Pen(InkJet(1.0, 1.05), 21), text, 220, 230 + 30 * row)
        if defect == "smear":
            cv2.circle(ink, (int(random.integers(240, 360)), 222), 13, 255, cv2.FILLED)
        x, y = np.add((320, 240), random.integers(-15, 16, 2)).tolist()
        turn = cv2.getRotationMatrix2D((320, 240), random.uniform(0, 360) * bool(number), 1)
        turn[:, 2] += x - 320, y - 240
        lid = cv2.circle(np.full_like(ink, 40), (x, y), 215, int(random.integers(195, 225)), -1)
        seen = cv2.subtract(lid, cv2.warpAffine(ink, turn, (640, 480)) // 3 * 2)
        seen = cv2.GaussianBlur(seen, (0, 0), random.uniform(0.7, 1.0))
        return (seen + 2 * random.standard_normal(seen.shape, np.float32)).clip(0, 255).astype("u1")


PRODUCTS = {"codes": Codes, "labels": Labels, "views": Views}


def render(product, folder, number):
    random = Random(number)
    defect = product.defect(number, random) if random.random() < BAD_SHARE else None
    path = folder / f"{number}-{getattr(defect, 'value', defect) or 'good'}"
    if not (saved := path if product.cameras else path.with_suffix(".jpg")).exists():
        save_carton(path, product.frames(number, defect))
    return Parcel(saved, is_bad=defect is not None)


def at_the_plc(left):
    times_ms = [each for each in map(took_ms, left) if each] or [np.nan]
    missed = [each for each in left if each.verdict in (Verdict.NONE, Verdict.NOT_INSPECTED)]
    refused = [each for each in left if each.verdict in (Verdict.FAIL, Verdict.UNREADABLE)]
    return {
        "cartons": len(left),
        "a_minute": round(60 / np.median(np.diff([each.triggered_at for each in left]))),
        "missed_deadlines": len(missed),
        "first_missed": [carton.name for carton in missed[:10]],
        **{f"p{n}_ms": np.percentile(times_ms, n).round() for n in (50, 99, 100)},
        "bad": sum(bool(carton.is_bad) for carton in left),
        "escapes": [carton.name for carton in left if carton.has_escaped],
        "false_rejects": sum(not carton.is_bad for carton in refused),
    }


def memory_figures(samples, settled):
    """The median over the last quarter of the settling run, against as many cartons at the end."""

    def median_mb(end):
        window = [sizes for count, sizes in samples if end - settled / 4 <= count <= end]
        return {name: np.median([each.get(name, 0) for each in window]) for name in window[-1]}

    before, after = median_mb(settled), median_mb(samples[-1][0])
    return {
        "settled_and_final_mb": {
            name: [round(before[name]), round(after[name])] for name in before
        },
        "growth": round(sum(after.values()) / sum(before.values()) - 1, 4),
        "peak_mb": round(max(sum(sizes.values()) for _, sizes in samples)),
    }


def soak(product, parcels, station, options):
    samples = []
    with LiveLine(
        station,
        options.per_minute,
        options.deadline_ms,
        product.job(0),
        cameras=product.cameras,
        readers=options.readers,
    ) as line:
        processes = line.processes()

        def cpu_s():
            return Counter({f"{p.name()} {p.pid}": sum(p.cpu_times()[:2]) for p in processes})

        def sample():
            samples.append((len(line.left), resident_mb(processes)))

        before = cpu_s()
        for first in range(0, len(parcels), product.job_length):
            line.start_job(product.job(first))
            line.run(parcels[first : first + product.job_length], sample)
        if not all(process.is_running() for process in processes):
            sys.exit("A process was restarted, so the memory was not measured")
        spent = {name: round(1000 * s / len(parcels), 1) for name, s in (cpu_s() - before).items()}
    (options.out / "memory.json").write_text(json.dumps(samples))
    settled = min(options.settled, len(parcels) // 2)
    return at_the_plc(line.left) | memory_figures(samples, settled) | {"cpu_ms_a_carton": spent}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("product", choices=PRODUCTS)
    parser.add_argument("--out", type=Path, required=True, help="its station/ is replaced")
    parser.add_argument("--cartons", type=int)
    parser.add_argument("--per-minute", type=float)
    parser.add_argument("--deadline-ms", type=int)
    parser.add_argument("--readers", type=int, help="as in the config")
    parser.add_argument("--settled", type=int, default=1000, help="cartons before memory is held")
    parser.add_argument("--only-render", action="store_true")
    options = parser.parse_args()
    product = PRODUCTS[options.product]()
    options.deadline_ms = options.deadline_ms or product.deadline_ms
    options.per_minute = options.per_minute or product.per_minute
    options.readers = product.readers if options.readers is None else options.readers
    station, frames = (options.out.resolve() / name for name in ("station", options.product))
    frames.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor() as pool:
        numbers = range(options.cartons or product.cartons)
        parcels = list(pool.map(partial(render, product, frames), numbers, chunksize=100))
    if options.only_render:
        return
    shutil.rmtree(station, ignore_errors=True)
    station.mkdir()
    product.teach(station)
    os.sync()  # Or the first commits would wait for the frames to reach the disk.
    result = soak(product, parcels, station, options)
    with Reader(station) as reader:
        reasons = (why for each in reader.stream() for why in each.record.inspection.reasons)
        causes = Counter(why.message for why in reasons if why.code.kind == "not_inspected")
        result |= {"records": reader.count(), "verify": verify(reader).problems}
    result |= {"not_inspected": causes, "cores": os.cpu_count(), "load": os.getloadavg()[0]}
    (options.out / "result.json").write_text(json.dumps(result, indent=1))
    print(*(f"{name}: {json.dumps(value)}" for name, value in result.items()), sep="\n")
    is_whole = result["records"] == len(parcels) and not result["verify"]
    is_lean = result["growth"] < MOST_GROWTH and result["peak_mb"] < MOST_MB
    sys.exit(0 if is_whole and is_lean and not result["missed_deadlines"] else 1)


if __name__ == "__main__":
    main()
