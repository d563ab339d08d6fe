"""The time for a carton with three views, against that for one of its views, side by side."""

import argparse
from datetime import date
from statistics import median
from time import perf_counter

from edge_app.inspector import Inspector
from edge_app.label.job import Job
from edge_app.reader.models import load_models
from edge_app.simulator.labels import make_layout, render_carton, teach_layout
from edge_app.simulator.labels.date_code import DATE_CODE, render_date_code, teach_date_code

MOST_TIMES = 2.2
DAY = date(2026, 6, 15)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-layout", type=int, default=420_000)
    parser.add_argument("--layouts", type=int, default=6)
    parser.add_argument("--cartons", type=int, default=12, help="of each layout")
    options = parser.parse_args()
    models, times = load_models(None), {}
    top = teach_date_code(models)
    for layout in map(
        make_layout, range(options.first_layout, options.first_layout + options.layouts)
    ):
        inspector = Inspector([teach_layout(layout, models), top], models)
        for seed in range(options.cartons + 1):
            a, b, c = (render_carton(layout, seed, day=DAY, side=side).frame for side in range(3))
            sides, code = dict.fromkeys("abc", layout.name), render_date_code(DAY, seed)
            cartons = {
                "one label": (a, Job(recipe=layout.name)),
                "three labels": ({"a": a, "b": b, "c": c}, Job(views=sides)),
                "two and a date code": (
                    {"a": a, "b": b, "c": code},
                    Job(views=sides | {"c": DATE_CODE}),
                ),
            }
            for name, (frames, job) in cartons.items():
                started = perf_counter()
                inspector.inspect(frames, job)
                # The first pays for lazy set-up.
                times.setdefault(name, []).extend([perf_counter() - started] * bool(seed))
    ratios = {name: median(each) / median(times["one label"]) for name, each in times.items()}
    for name, each in times.items():
        print(f"{name:20} {1000 * median(each):4.0f} ms at the median, {ratios[name]:.2f} times")
    raise SystemExit(max(ratios.values()) > MOST_TIMES)


if __name__ == "__main__":
    main()
