"""Labels for fitting the decision matrix, from the designer that the tagger never trains on."""

import json
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from random import Random

from edge_app.evaluation.dataset import TRUTH_NAME
from edge_app.reader.images import save_image
from edge_app.simulator.labels import Layout, make_layout, render_carton
from edge_app.simulator.labels.layout import Run

_FOREIGN_EVERY = 2
"""Of the English layouts with a GS1 barcode, one in so many."""


def write_other_source(seeds: Iterable[int], folder: Path) -> None:
    with (folder / TRUTH_NAME).open("w", encoding="utf-8") as truth:
        for seed in seeds:
            layout = make_layout(seed)
            has_elements = layout.language == "en" and layout.symbol and layout.symbol.is_gs1
            if has_elements and seed % _FOREIGN_EVERY == 0:
                layout = in_unknown_language(layout)
            carton = render_carton(layout, 0)
            save_image(folder / f"{seed}.jpg", carton.frame)
            print(json.dumps({"image": f"{seed}.jpg", "fields": carton.fields}), file=truth)


def in_unknown_language(layout: Layout) -> Layout:
    """With each caption's letters changed for others of about their width."""
    random, kinds = Random(layout.seed), ("aeou", "bcdghknpsvxz", "fjlrt")
    letters = "".join(kinds)
    others = "".join("".join(random.sample(kind, len(kind))) for kind in kinds)
    cipher = str.maketrans(letters + letters.upper(), others + others.upper())

    def foreign(run: Run) -> Run:
        text = re.sub("[A-Za-z]{3,}", lambda word: word[0].translate(cipher), run.text)
        return replace(run, text=text) if run.role == "caption" else run

    return layout.with_runs(foreign)
