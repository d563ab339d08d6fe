"""What adapting the recogniser to one rendered print style gains, and what it costs the others.

Both recognisers are loaded as a station loads them. Exits 1 if a target is missed.
docs/results.md has the method and the figures. Needs the training extra.
"""

import argparse
import json
import time
from pathlib import Path
from random import Random

import cv2
import numpy as np
import torch

from edge_app.engines.weights import Weights, find_weights
from edge_app.learning.crops import Crop, load_crops, packed
from edge_app.reader.geometry import cut_out
from edge_app.reader.images import load_image, to_grey
from edge_app.reader.models import load_models
from edge_app.reader.ocr.recognizer import spell
from edge_app.simulator.labels.misprints import CONFUSABLE_PAIRS
from edge_app.simulator.labels.typefaces import FontFile
from edge_app.training.recognizer.adapt import Effort, adapt
from edge_app.training.recognizer.rehearsal import label_value, ordinary_print, printed_line
from tests.odd_faces import FiveByFive, Stencil

STYLES = {"5x5": FiveByFive(), "stencil": Stencil()}
USUAL_VALUES = ("B5286-093", "18.06.2026")
"""A batch and a date that fill a fifth of the crops, as on a line that prints them all day."""
CROPS, MOST_COST_POINTS = 300, 0.2
UNREHEARSED_FONTS = (
    "DejaVuSans.ttf", "DejaVuSerif.ttf", "DejaVuSansMono.ttf", "NimbusSans-Regular.otf",
    "NimbusSansNarrow-Bold.otf", "NimbusMonoPS-Regular.otf", "URWGothic-Book.otf", "C059-Roman.otf",
)  # fmt: skip


def misprint(value, random):
    while True:
        place = random.randrange(len(value))
        if twins := [p.replace(value[place], "") for p in CONFUSABLE_PAIRS if value[place] in p]:
            return value[:place] + random.choice(twins) + value[place + 1 :]


def own_style(face, held_out, random):
    """The crops to learn from; those to test on, which share no text with them; and misprints."""
    taught = [*USUAL_VALUES * (CROPS // 10)]
    taught += [label_value(random).upper() for _ in range(CROPS - len(taught))]
    fresh = (label_value(random).upper() for _ in range(2 * held_out))
    tested = [text for text in fresh if packed(text) not in map(packed, taught)][:held_out]
    wrong = [misprint(value, random) for value in USUAL_VALUES * (held_out // 4)]
    return ([printed_line(face, text, random) for text in each] for each in (taught, tested, wrong))


def other_styles(count, fonts, data):
    random = Random("other styles")
    rehearsed = [printed_line(*ordinary_print(random), random) for _ in range(count)]
    sets = {"Rendered, rehearsed fonts": rehearsed}
    faces = [FontFile(path) for name in UNREHEARSED_FONTS for path in sorted(fonts.rglob(name))]
    if faces:
        sets[f"Rendered, {len(faces)} other fonts"] = [
            printed_line(random.choice(faces), label_value(random), random) for _ in range(count)
        ]
    if data:
        sets["Real receipts"] = receipt_lines(data / "receipts", count, random)
        sets["Real dot matrix"] = load_crops(data / "dotmatrix")
    return sets


def receipt_lines(folder, count, random):
    """Short lines with a digit and no letter: the transcripts do not keep the case."""
    rows = [json.loads(line) for line in (folder / "truth.jsonl").read_text().splitlines()]
    lines = [(row["image"], line) for row in rows for line in row["lines"] if is_number(line)]
    crops, opened = [], {}
    for image, line in sorted(random.sample(lines, count), key=lambda pair: pair[0]):
        if image not in opened:
            opened = {image: to_grey(load_image(folder / image))}
        corners = np.reshape(line["quad"], (4, 2))
        crops.append(Crop(cut_out(opened[image], corners, margin=0.1), line["text"]))
    return crops


def is_number(line):
    text = line["text"]
    return 3 <= len(text) <= 20 and any(map(str.isdigit, text)) and not any(map(str.isalpha, text))


def readings(weights, sets):
    recognizer = load_models(weights, threads=1).recognizer
    return {
        name: np.array([packed(spell(recognizer.read(crop.picture))) for crop in crops])
        for name, crops in sets.items()
    }


def compare(name, before, after):
    """Of which crops each read exactly. Returns the change in points."""
    changes = 100 * (after.astype(float) - before)
    spread = 1.96 * changes.std() / len(changes) ** 0.5
    print(
        f"{name:28} {len(before):5} crops: {before.mean():7.2%} to {after.mean():7.2%}, "
        f"{(changes > 0).sum()} gained, {(changes < 0).sum()} lost, "
        f"{changes.mean():+.2f} +- {spread:.2f} points"
    )
    return changes.mean()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True, help="for the adapted ONNX file")
    parser.add_argument("--style", choices=STYLES, default="5x5")
    parser.add_argument("--data", type=Path, help="holds receipts/ and dotmatrix/")
    parser.add_argument("--fonts", type=Path, default=Path("/usr/share/fonts"))
    parser.add_argument("--held-out", type=int, default=1000, help="crops of the style")
    parser.add_argument("--others", type=int, default=2000, help="crops of each other set")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    stock, random = find_weights(None), Random(f"{options.style} {options.seed}")
    taught, tested, misprints = own_style(STYLES[options.style], options.held_out, random)

    started = time.process_time()
    model = adapt(stock.recognizer, taught, Effort(), options.seed)
    print(f"Adapted from {len(taught)} crops in {time.process_time() - started:.0f} s of one core")
    options.out.write_bytes(model)

    others = other_styles(options.others, options.fonts, options.data)
    sets = {"Held out": tested, "Misprints": misprints} | others
    read = [readings(w, sets) for w in (stock, Weights(stock.detector, options.out))]
    exact = {
        name: [each[name] == [packed(crop.text) for crop in crops] for each in read]
        for name, crops in sets.items()
    }
    for name, pair in exact.items():
        compare(name, *pair)
    change = compare("All other styles", *np.hstack([exact[name] for name in others]))
    before, after = (int(np.isin(each["Misprints"], USUAL_VALUES).sum()) for each in read)
    print(f"Misprints read as the usual value: {before} before, {after} after")
    was, now = (1 - each.mean() for each in exact["Held out"])
    raise SystemExit(
        int(was <= 0.1 or now > was / 2 or change < -MOST_COST_POINTS or after > before)
    )


if __name__ == "__main__":
    main()
