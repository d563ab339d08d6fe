"""Tell rendered label types apart, each taught from one picture, and keep strangers out.

Teaching takes most of the time, so name a --station to keep the recipes for the next run.
"""

import argparse
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from statistics import mean, median

import cv2
import numpy as np

from edge_app.errors import UserError
from edge_app.reader.embedding import NETWORK, embed, ink_square
from edge_app.reader.geometry import Pyramid
from edge_app.reader.images import to_grey
from edge_app.reader.models import load_models
from edge_app.reader.pipeline import read
from edge_app.reader.template import Template
from edge_app.settings.recipes import load_recipes, recipe_names, save_recipe
from edge_app.simulator.labels import Defect, Layout, make_layout, render_carton, teach_layout
from edge_app.teaching.twins import twins_of

FALSE_POSITIVE_RATE = 1e-4
SIBLING_SEEDS_APART = 1_000_000
PARTS = ("accuracy", "twins", "time")


def taught(layout, station, models):
    if layout.name not in recipe_names(station):
        save_recipe(station, teach_layout(layout, models), None)
    return Template(*load_recipes(station, layout.name))


def enrol(first, count, station, models):
    known, seed = {}, first
    while len(known) < count:
        layout = make_layout(seed)
        try:
            known[layout.name] = layout, taught(layout, station, models)
        except UserError as error:
            print(f"Layout {seed} could not be taught: {error}")
        seed += 1
    return list(known.values()), seed


def likenesses(carton, templates, models):
    """By the embedding alone, from the label's true corners, whichever way up suits best."""
    engine = models.own(NETWORK)
    square = ink_square(Pyramid(to_grey(carton.frame)), np.array(carton.corners))
    seen = np.stack([embed(np.rot90(square, turns), engine) for turns in range(4)])
    return (seen @ np.array([template.embedding(engine) for template in templates]).T).max(axis=0)


def outcome(reading, name):
    if reading.label_type is None:
        return "unknown"
    return "right" if reading.label_type == name else "WRONG"


def accuracy(known, cartons, strangers, models):
    templates = [template for _, template in known]
    named, same, different, first = Counter(), [], [], 0
    for index, (layout, _) in enumerate(known):
        for seed in range(cartons):
            carton = render_carton(layout, seed)
            result = outcome(read(carton.frame, templates, models), layout.name)
            named[result] += 1
            if result != "right":
                print(f"  {layout.name}, carton {seed}: {result}")
            scores = likenesses(carton, templates, models)
            first += scores.argmax() == index
            same.append(scores[index])
            different += np.delete(scores, index).tolist()
    print(f"{len(known)} types, {len(same)} cartons: {dict(named)}")
    threshold = np.quantile(different, 1 - FALSE_POSITIVE_RATE, method="higher")
    print(
        f"The embedding alone: top-1 {first} of {len(same)}; true positives "
        f"{np.mean(same > threshold):.1%} at {FALSE_POSITIVE_RATE} of {len(different)} false pairs"
    )
    accepted = 0
    for seed in strangers:
        label_type = read(render_carton(make_layout(seed), 0).frame, templates, models).label_type
        if label_type:
            accepted += 1
            print(f"  stranger {seed} taken for {label_type}")
    print(f"Strangers accepted: {accepted} of {len(strangers)}")


def reworded(layout: Layout, change: Callable[[str], str], sibling: int) -> Layout:
    """The same design with its first fixed line changed. Each sibling has cartons of its own."""
    fixed = (run for run in layout.runs(with_optional=False) if "{" not in run.text)
    first = next(run for run in fixed if run.role == "other" and len(run.text) > 4)
    twin = layout.with_runs(lambda r: replace(r, text=change(r.text)) if r is first else r)
    return replace(twin, seed=layout.seed + sibling * SIBLING_SEEDS_APART)


def another_word(text: str) -> str:
    """The first word backward; in Chinese, the first three characters."""
    length = len(text.split()[0]) if text.isascii() else 3
    return text[:length][::-1] + text[length:]


def ending_in(mark: str) -> Callable[[str], str]:
    return lambda text: f"{text[:-2].rstrip()} {mark}"


def twins(known, station, cartons, models):
    """Each layout becomes a taught family of four, and is taught once more as it is."""
    results = {kind: Counter() for kind in ("one word", "one digit", "taught twice")}
    warned = Counter()
    for layout, template in known:
        changes = (another_word, ending_in("3"), ending_in("8"), str)
        layouts = [layout, *(reworded(layout, c, n) for n, c in enumerate(changes, 1))]
        try:
            *family, again = [taught(each, station, models) for each in layouts]
        except UserError as error:
            print(f"A twin of {layout.name} could not be taught: {error}")
            continue
        for index, each in enumerate(layouts[:4]):
            for seed in range(cartons):
                # The job is for the sibling, as when the wrong roll is in the printer.
                frame, job = render_carton(each, seed).frame, layouts[index ^ 1].name
                result = outcome(read(frame, family, models, favoured=job), each.name)
                results["one word" if index < 2 else "one digit"][result] += 1
                if result != "right":
                    print(f"  {each.name}, carton {seed}: {result}")
        for seed in range(cartons):
            frame, job = render_carton(layout, seed).frame, again.recipe.name
            reading = read(frame, [template, again], models, favoured=job)
            results["taught twice"][outcome(reading, job)] += 1
        pairs = (template, family[1]), (family[2], family[3]), (template, again)
        for kind, (one, other) in zip(results, pairs, strict=True):
            warned[kind] += bool(twins_of(one.taught, [other.taught], models))
    for kind, counts in results.items():
        print(f"Twins, {kind}: {dict(counts)}; teaching warned of {warned[kind]} of {len(known)}")


def speed(known, frames, models):
    """In CPU time on one thread. Every frame is of another type, so no reference is at hand."""
    started = time.process_time()
    templates = [Template(template.taught) for _, template in known]
    for template in templates:
        template.embedding(models.own(NETWORK))
    print(f"Enrolling {len(templates)} recipes: {time.process_time() - started:.2f} s")
    chosen = list(zip(known, templates, strict=True))[:frames]

    def timed(frame, among):
        started = time.process_time()
        reading = read(frame, among, models)
        return 1000 * (time.process_time() - started), reading.timings_ms

    among_all, alone, stages = [], [], {"sound": [], "hand": []}
    for (layout, _), template in chosen:
        frame = render_carton(layout, 0).frame
        # A station with one recipe has all of it at hand, which the first reading sees to.
        only = [Template(template.taught)]
        alone.append([timed(frame, only)[0] for _ in range(2)][-1])
        milliseconds, laps = timed(frame, templates)
        among_all.append(milliseconds)
        stages["sound"].append(laps)
        stages["hand"].append(timed(render_carton(layout, 0, Defect.HAND).frame, templates)[1])
    print(
        f"A reading takes {mean(alone):.1f} ms of CPU with one recipe and {mean(among_all):.1f} "
        f"with {len(templates)}: {sum(among_all) / sum(alone) - 1:+.1%}"
    )
    for kind, laps in stages.items():
        for stage in ("locate", "identify", "total"):
            each = [lap[stage] for lap in laps]
            print(f"  {kind}, {stage}: median {median(each):.1f} ms by the clock, most {max(each)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=103_000, help="the first layout's seed")
    parser.add_argument("--types", type=int, default=200)
    parser.add_argument("--cartons", type=int, default=2, help="of each type")
    parser.add_argument("--strangers", type=int, default=1000)
    parser.add_argument("--families", type=int, default=6, help="of twins")
    parser.add_argument("--only", choices=PARTS, action="append")
    parser.add_argument("--station", type=Path)
    options = parser.parse_args()
    cv2.setNumThreads(1)
    models, parts = load_models(None, threads=1), options.only or PARTS
    with tempfile.TemporaryDirectory() as temporary:
        station = options.station or Path(temporary)
        known, unused = enrol(options.first, options.types, station, models)
        if "accuracy" in parts:
            accuracy(known, options.cartons, range(unused, unused + options.strangers), models)
        if "twins" in parts:
            twins(known[: options.families], station / "twins", options.cartons, models)
        if "time" in parts:
            speed(known, min(40, options.types), models)


if __name__ == "__main__":
    main()
