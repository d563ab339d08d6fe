"""The whole way from a line's cartons to an approved recogniser, by the commands that a user calls.

A rendered label is filled in by a 5x5 ink jet. The simulator stands in for the reviewer, and says
only whether each reject was sound. Needs the training extra.
"""

import argparse
import json
import subprocess
from dataclasses import replace
from datetime import date, timedelta
from itertools import cycle
from pathlib import Path

from live_line import LABELGATE

from edge_app.approval.reviews import ReviewCarton
from edge_app.evaluation.dataset import TRUTH_NAME
from edge_app.learning.stored import SOUND
from edge_app.maintenance.control import submit
from edge_app.reader.images import save_image
from edge_app.reader.models import load_models
from edge_app.records.queries import Filter
from edge_app.records.reader import Reader
from edge_app.settings.config import CONFIG_NAME
from edge_app.settings.recipes import save_recipe
from edge_app.simulator.labels import Defect, defects_for, make_layout, render_carton, teach_layout
from tests.odd_faces import FiveByFive

CONFIG = "threads: 1\npictures: {keep_every_nth_pass: 1}\n"


def render(layout, folder, first_seed, defects):
    folder.mkdir(parents=True)
    rows = []
    for seed, defect in enumerate(defects, start=first_seed):
        day = date(2026, 1, 1) + timedelta(days=seed % 360)
        carton = render_carton(layout, seed, defect, day=day)
        save_image(folder / f"{seed:05}.jpg", carton.frame)
        row = {"image": f"{seed:05}.jpg", "fields": carton.fields, "defect": defect}
        rows.append(row | {"expected": carton.expected})
    (folder / TRUTH_NAME).write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return {row["image"]: row for row in rows}


def review(station, truth):
    with Reader(station) as reader:
        rejects = [each.record for each in reader.stream(Filter(verdict="reject"))]
    for record in rejects:
        defect = truth[Path(record.source).name]["defect"]
        decision, why = ("confirmed", defect.value) if defect else ("overturned", SOUND)
        submit(
            station, ReviewCarton(who="simulator", record_id=record.id, decision=decision, why=why)
        )


def in_five_by_five(run):
    """The values are filled in by another printer."""
    return replace(run, pen=replace(run.pen, face=FiveByFive())) if run.role == "value" else run


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True, help="a new folder")
    parser.add_argument("--layout", type=int, default=1)
    parser.add_argument("--cartons", type=int, default=150, help="sound ones, to learn from")
    parser.add_argument("--tried", type=int, default=100, help="sound and defective ones, each")
    options = parser.parse_args()
    out, station = options.out, options.out / "station"

    def labelgate(*arguments, **how):
        print("$ labelgate", *arguments, flush=True)
        return subprocess.run([*LABELGATE, *map(str, arguments), "--station", station], **how)

    def evaluate():
        report = json.loads(labelgate("evaluate", out / "fresh", "--json", stdout=-1).stdout)
        for figure in ("exact", "false_rejects", "passed_wrong", "escapes"):
            print(f"  {figure}: {report[figure]['count']} of {report[figure]['of']}", flush=True)

    layout = make_layout(options.layout, "dot_matrix", "en").with_runs(in_five_by_five)
    save_recipe(station, teach_layout(layout, load_models(None, threads=1)), None)
    (station / CONFIG_NAME).write_text(CONFIG)
    kinds = defects_for(layout)
    truth = render(layout, out / "line", 0, [None] * options.cartons + kinds)
    spoilers = cycle([*kinds, *[Defect.MISPRINT] * (len(kinds) // 2)])
    fresh = [None] * options.tried + [next(spoilers) for _ in range(options.tried)]
    render(layout, out / "fresh", 10_000, fresh)

    evaluate()
    labelgate("run", "--source", out / "line", "--no-plc", stdout=subprocess.DEVNULL, check=True)
    review(station, truth)
    labelgate("crops", "--out", out / "crops", "--most", 300, check=True)
    labelgate("train", "recognizer", out / "crops", check=True)
    labelgate("candidates", "replay", 1)
    if labelgate("candidates", "approve", 1, "--why", "Fewer false rejects").returncode:
        raise SystemExit(1)
    evaluate()


if __name__ == "__main__":
    main()
