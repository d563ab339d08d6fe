"""Bent rendered labels, of layouts that nothing was tuned on: values, passes and escapes.

Each layout is taught from one flat picture. Good cartons are inspected with no job, so that only
the reading stands between a wrong value and a pass. Exits 1 if a target is missed.
docs/results.md has the method and the figures.
"""

import argparse
import time
from collections import Counter
from pathlib import Path
from random import Random

import cv2
from escapes import rate

from edge_app.errors import UserError
from edge_app.inspector import Inspector
from edge_app.label.job import Job
from edge_app.reader.annotate import annotate
from edge_app.reader.images import save_image
from edge_app.reader.models import load_models
from edge_app.reader.template import Template
from edge_app.simulator.labels import Defect, defects_for, make_layout, render_carton, teach_layout
from edge_app.simulator.labels.bending import Bending, Shape

FIRST_HELD_OUT_LAYOUT = 103_000
LINES = (0.2, 1.0)
LEAST_EXACT = 0.97
LEAST_PASSED = 0.9
# Bending one label pushes a second out of the frame.
NOT_BENT = (Defect.NO_LABEL, Defect.TWO_LABELS)


def try_layout(layout, models, options):
    template = Template(teach_layout(layout, models))
    random = Random(layout.seed)
    kinds = [defect for defect in defects_for(layout) if defect not in NOT_BENT]
    defects = [kinds[(layout.seed * options.bad + n) % len(kinds)] for n in range(options.bad)]
    counts = Counter(layouts=1)
    for index, defect in enumerate([None] * options.good + defects):
        bending = Bending(
            list(Shape)[(layout.seed + index) % len(Shape)], random.uniform(*options.lines)
        )
        carton = render_carton(layout, index, defect, bending=bending)
        job = Job(expected=carton.expected) if defect else Job()
        started = time.process_time()
        inspection = Inspector([template], models).inspect(carton.frame, job)
        passed = inspection.verdict == "pass"
        if defect:
            counts.update(bad=1, escapes=int(passed))
            if passed:
                twin = Inspector([template], models).inspect(
                    render_carton(layout, index, defect).frame, job
                )
                counts.update(hidden=int(twin.verdict != "pass"))
            failed = passed
        else:
            values = {name: field.value for name, field in inspection.reading.fields.items()}
            exact = sum(values.get(name) == value for name, value in carton.fields.items())
            wrong = passed and exact < len(carton.fields)
            counts.update(values=len(carton.fields), exact=exact, wrong=int(wrong))
            counts.update(cpu_ms=1000 * (time.process_time() - started))
            for group in ("all", bending.shape.value, "mild" if bending.lines < 0.6 else "strong"):
                counts.update({f"good {group}": 1, f"passed {group}": int(passed)})
            failed = wrong or not passed
        if failed and options.out:
            name = f"{layout.seed}_{index}_{defect.value if defect else 'good'}"
            save_image(options.out / f"{name}.jpg", annotate(carton.frame, inspection))
            reasons = (reason.message for reason in inspection.reasons)
            print(name, bending.shape.value, f"{bending.lines:.2f}", *reasons, flush=True)
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, help="for pictures of the failures")
    parser.add_argument("--first-layout", type=int, default=FIRST_HELD_OUT_LAYOUT)
    parser.add_argument("--layouts", type=int, default=40)
    parser.add_argument("--good", type=int, default=8, help="cartons a layout")
    parser.add_argument("--bad", type=int, default=4, help="cartons a layout")
    parser.add_argument("--lines", type=float, nargs=2, default=LINES, help="how far print strays")
    options = parser.parse_args()
    if options.out:
        options.out.mkdir(parents=True, exist_ok=True)
    cv2.setNumThreads(1)
    models = load_models(None, threads=1)
    counts = Counter()
    for seed in range(options.first_layout, options.first_layout + options.layouts):
        try:
            counts.update(try_layout(make_layout(seed), models, options))
        except UserError as error:
            print(f"Layout {seed} could not be taught: {error}")

    good = counts["good all"]
    print(f"{counts['layouts']} layouts, {counts['cpu_ms'] / good:.0f} ms of CPU a good carton")
    for group in (*(shape.value for shape in Shape), "mild", "strong"):
        print(f"  {group:8} {counts[f'passed {group}']} of {counts[f'good {group}']} passed")
    print("Good labels passed:", rate(counts["passed all"], good))
    print("Passed with a wrong value:", rate(counts["wrong"], good))
    print("Exact values:", rate(counts["exact"], counts["values"]))
    if counts["bad"]:
        print("Escapes:", rate(counts["escapes"], counts["bad"]))
        print("Of those, rejected when the same label is flat:", counts["hidden"])
    raise SystemExit(
        counts["escapes"] + counts["wrong"] > 0
        or counts["passed all"] < LEAST_PASSED * good
        or counts["exact"] < LEAST_EXACT * counts["values"]
    )


if __name__ == "__main__":
    main()
