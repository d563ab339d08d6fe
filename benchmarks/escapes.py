"""Escapes, false rejects and exact values on rendered layouts that nothing was tuned on.

Each layout is taught from one picture, and inspected under a job that fixes its batch and date.
Exits 1 if a target is missed.
"""

import argparse
import json
import multiprocessing
from collections import Counter
from functools import cache, partial
from pathlib import Path

import cv2
from rich.progress import track

from edge_app.errors import UserError
from edge_app.evaluation.intervals import exact_interval
from edge_app.inspector import Inspector
from edge_app.label.job import Job
from edge_app.reader.annotate import annotate
from edge_app.reader.images import save_image
from edge_app.reader.models import load_models
from edge_app.reader.template import Template
from edge_app.simulator.labels import (
    Conditions,
    Defect,
    defects_for,
    make_layout,
    render_carton,
    teach_layout,
)

FIRST_HELD_OUT_LAYOUT = 340_000
MOST_FALSE_REJECTS = 0.002
LEAST_EXACT = 0.98
DENSE_EVERY = 5
HARD = Conditions(motion_px=7, glare=True)


@cache
def models():
    cv2.setNumThreads(1)
    return load_models(None, threads=1, announce=lambda message: None)


def try_layout(seed, good, bad, hard, out):
    layout = make_layout(seed, dense=seed % DENSE_EVERY == 0)
    try:
        template = Template(teach_layout(layout, models()))
    except UserError as error:
        print(f"Layout {seed} could not be taught: {error}")
        return Counter(untaught=1)
    # Misprints are the hardest kind to see, so they get three shares.
    kinds = [*defects_for(layout), Defect.MISPRINT, Defect.MISPRINT]
    defects = [kinds[(seed * bad + index) % len(kinds)] for index in range(bad)]
    counts = Counter(layouts=1)
    for index, defect in enumerate([None] * good + defects):
        try:
            carton = render_carton(layout, index, defect, conditions=HARD if hard else None)
        except RuntimeError:  # A crowded label has no room for added words.
            continue
        inspection = Inspector([template], models()).inspect(
            carton.frame, Job(expected=carton.expected)
        )
        passed = inspection.verdict == "pass"
        if defect:
            counts.update({"bad": 1, f"bad {defect.value}": 1})
            counts.update({"escapes": passed, f"escapes {defect.value}": passed})
            failed = passed
        else:
            values = {name: field.value for name, field in inspection.reading.fields.items()}
            exact = sum(values.get(name) == value for name, value in carton.fields.items())
            codes = {reason.code.value for reason in inspection.reasons}
            wrong_pass = passed and exact < len(carton.fields)
            counts.update(good=1, values=len(carton.fields), exact=exact)
            counts.update(false_rejects=not passed, wrong_passes=wrong_pass)
            counts.update({f"reject {code}": 1 for code in codes})
            counts.update(by_print=any(not code.startswith("barcode") for code in codes))
            failed = wrong_pass or not passed
        if failed:
            name = f"{seed}_{index}_{defect.value if defect else 'good'}"
            save_image(out / f"{name}.jpg", annotate(carton.frame, inspection))
            print(name, carton.spoiled or "", *(r.message for r in inspection.reasons), flush=True)
    return counts


def rate(count, trials):
    low, high = exact_interval(count, trials)
    return f"{count} of {trials}: {count / trials:.2%} (95% interval {low:.2%} to {high:.2%})"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True, help="for pictures of the failures")
    parser.add_argument("--first-layout", type=int, default=FIRST_HELD_OUT_LAYOUT)
    parser.add_argument("--layouts", type=int, default=200)
    parser.add_argument("--good", type=int, default=10, help="cartons a layout")
    parser.add_argument("--bad", type=int, default=25, help="cartons a layout")
    parser.add_argument("--hard", action="store_true", help="7 px of motion blur, and glare")
    parser.add_argument("--processes", type=int, default=2)
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)

    seeds = range(options.first_layout, options.first_layout + options.layouts)
    trial = partial(
        try_layout, good=options.good, bad=options.bad, hard=options.hard, out=options.out
    )
    counts = Counter()
    with multiprocessing.get_context("spawn").Pool(options.processes) as pool:
        for result in track(pool.imap_unordered(trial, seeds), "Layouts", len(seeds)):
            counts.update(result)
            (options.out / "counts.json").write_text(json.dumps(counts, indent=1, sort_keys=True))

    print(f"{counts['layouts']} layouts taught, {counts['untaught']} refused")
    for defect in Defect:
        escapes, bad = counts[f"escapes {defect.value}"], counts[f"bad {defect.value}"]
        print(f"  {defect.value:20} {escapes} of {bad}")
    print("Escapes:", rate(counts["escapes"], max(1, counts["bad"])))
    print("False rejects:", rate(counts["false_rejects"], counts["good"]))
    print("  for more than the barcode:", rate(counts["by_print"], counts["good"]))
    print("Good labels passed with a wrong value:", rate(counts["wrong_passes"], counts["good"]))
    print("Exact values:", rate(counts["exact"], counts["values"]))
    raise SystemExit(
        counts["escapes"] + counts["wrong_passes"] > 0
        or counts["false_rejects"] > MOST_FALSE_REJECTS * counts["good"]
        or counts["exact"] < LEAST_EXACT * counts["values"]
    )


if __name__ == "__main__":
    main()
