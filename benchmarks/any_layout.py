"""Passes, wrong values, escapes and time with --any-layout, requiring every field of each label.

With no folder it renders layouts of the designer that the tagger never trains on, with seeds that
the matrix was not fitted on. Exits 1 if a target is missed. docs/results.md has the figures.
"""

import argparse
import time
from collections import Counter
from pathlib import Path
from random import Random
from statistics import median

from escapes import rate

from edge_app.evaluation.dataset import load_dataset, load_photo, renamed
from edge_app.inspector import Inspector
from edge_app.judge.any_layout import REQUIRABLE, make_any_layout_job
from edge_app.label.job import AnyLayout
from edge_app.reader import quick_survey
from edge_app.reader.models import load_models
from edge_app.simulator.freeform.photo import TEST_SEEDS
from edge_app.simulator.labels import Defect, defects_for, make_layout, render_carton
from edge_app.simulator.labels.bending import Bending, Shape

LEAST_PASSED = 0.9
MUST_REJECT = (Defect.BLANK_FIELD, Defect.BLOT)
MAY_ESCAPE = (
    Defect.CUT_OFF, Defect.VOID, Defect.DROPPED_DIGIT, Defect.LOST_DECIMAL_POINT, Defect.FADED,
    Defect.STICKER, Defect.BARCODE_MISMATCH, Defect.DEAD_BARCODE, Defect.TWO_LABELS,
)  # fmt: skip


def rendered(options):
    for seed in TEST_SEEDS[options.first : options.first + options.layouts]:
        layout, bending = make_layout(seed), None
        defects = [None, MUST_REJECT[seed % 2], MAY_ESCAPE[seed % len(MAY_ESCAPE)]]
        if options.bent:
            bending = Bending(list(Shape)[seed % len(Shape)], Random(seed).uniform(*options.bent))
            defects = [None] * layout.has_edge
        for defect in (each for each in defects if each in (None, *defects_for(layout))):
            carton = render_carton(layout, 0, defect, bending=bending)
            yield layout.name, carton.frame, carton.fields, defect and defect.value


def stored(folder, names):
    for row in renamed(load_dataset(folder), names):
        true = {name: value for name, value in row.true_values.items() if name not in row.marginal}
        yield row.image, load_photo(folder, row), true, row.defect


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="*", help="datasets with a truth.jsonl")
    parser.add_argument("--rename", nargs="*", default=[], metavar="THEIRS=OURS")
    parser.add_argument("--layouts", type=int, default=100)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--bent", type=float, nargs=2, help="by between so many line heights")
    parser.add_argument("--no-unwarping", action="store_true")
    parser.add_argument("--threads", type=int, default=0)
    options = parser.parse_args()
    if options.no_unwarping:
        quick_survey.departure = lambda *_: 0
    inspector, counts, times = Inspector([], load_models(None, options.threads)), Counter(), []
    names = dict(pair.split("=") for pair in options.rename)
    sources = [stored(folder, names) for folder in options.folders] or [rendered(options)]
    for name, frame, fields, defect in (carton for source in sources for carton in source):
        true = {field: value for field, value in fields.items() if field in REQUIRABLE}
        job = make_any_layout_job(AnyLayout(require=tuple(true) or ("batch",)), {})
        started = time.perf_counter()
        inspection = inspector.inspect(frame, job, None)
        times.append(1000 * (time.perf_counter() - started))
        passed, read = inspection.verdict == "pass", inspection.reading.fields
        is_wrong = passed and not defect and any(read[n].value != v for n, v in true.items())
        counts.update({defect: 1, (defect, "passed"): passed, "wrong": is_wrong})
        if is_wrong or passed == bool(defect):
            reasons = (reason.message for reason in inspection.reasons[:2])
            print(name, defect or "sound", inspection.verdict, "WRONG" * is_wrong, *reasons)
    print("Sound labels passed:", rate(counts[None, "passed"], counts[None]))
    print("Passed with a wrong value:", counts["wrong"])
    for defect in sorted(key[0] for key in counts if isinstance(key, tuple) and key[0]):
        print(f"  {defect}: {counts[defect, 'passed']} of {counts[defect]} passed")
    mean = sum(times) / len(times)
    print(f"Median {median(times):.0f} ms, most {max(times):.0f}: {60_000 / mean:.0f} a minute")
    raise SystemExit(
        counts[None, "passed"] < LEAST_PASSED * counts[None]
        or counts["wrong"] + sum(counts[defect.value, "passed"] for defect in MUST_REJECT) > 0
    )


if __name__ == "__main__":
    main()
