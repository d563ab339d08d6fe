"""Real photos of bent pages (Inv3DReal), flattened five ways and held against the flat page.

The folder has one folder a page: flat.jpg, words.json, fields.json and the photos. Each page's
flat.jpg is its reference, with the words in its fields marked as variable print.
docs/results.md has the method and the figures.
"""

import argparse
import json
import re
from collections import Counter, defaultdict
from pathlib import Path

import cv2
import numpy as np

from edge_app.label.base import Box
from edge_app.label.formats import FieldFormat
from edge_app.label.recipe import FieldSpec, Recipe, TaughtLabel
from edge_app.reader.geometry import Pyramid, box_to_quad, crop, project, side_lengths, whole
from edge_app.reader.images import load_image, to_grey
from edge_app.reader.ink import darkness
from edge_app.reader.models import load_models
from edge_app.reader.ocr.recognizer import spell
from edge_app.reader.register.docunet import NETWORK, guess_bend
from edge_app.reader.register.flat import Registration
from edge_app.reader.register.layout import find_layout
from edge_app.reader.register.unwarp import unbent
from edge_app.reader.template import Template

METHODS = (
    "perspective of the print",
    "refinement",
    "perspective of the refinement's corners",
    "perspective of DocUNet's corners",
    "DocUNet",
)
# The DocUNet benchmark's picture size and level weights.
COMPARED_PIXELS = 598_400
LEVEL_WEIGHTS = (0.0448, 0.2856, 0.3001, 0.2363, 0.1333)
KEYPOINT_SIDE_PX = 1000
DETECTION_SIDE_PX = 1088


def boxes_in(path):
    rows = json.loads(path.read_bytes())
    return [(r, Box(0, 0, r["width"], r["height"]).moved(r["left"], r["top"])) for r in rows]


def tightened(flat, box):
    """Teaching boxes a value's ink, and the dataset boxes its whole line."""
    rows = np.flatnonzero(np.ptp(crop(flat, box), axis=1) > 40)
    if len(rows) < max(8, box.width / 100):
        return box
    return box._replace(top=box.top + int(rows[0]), bottom=box.top + int(rows[-1]) + 1)


def template_of(page):
    flat = to_grey(load_image(page / "flat.jpg"))
    fields = [box for _, box in boxes_in(page / "fields.json")]
    variable = [
        tightened(flat, box)
        for _, box in boxes_in(page / "words.json")
        if any(field.contains(box.centre) for field in fields)
    ]
    specs = {
        f"word_{number}": FieldSpec(format=FieldFormat(type="text"), box=box)
        for number, box in enumerate(variable)
    }
    return Template(TaughtLabel(Recipe(name=page.name, fields=specs), flat)), flat


def features(grey, hidden=()):
    """Keypoints of the ink, and their descriptors."""
    zoom = KEYPOINT_SIDE_PX / max(grey.shape)
    ink = darkness(cv2.resize(grey, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA), 20)
    ink = cv2.convertScaleAbs(ink, alpha=200 / max(np.percentile(ink, 99.5), 1))
    mask = np.ones_like(ink)
    for box in hidden:
        crop(mask, box.scaled(zoom))[:] = 0
    points, descriptors = cv2.SIFT.create(nfeatures=2500).detectAndCompute(ink, mask)
    return (np.array([point.pt for point in points]) + 0.5) / zoom, descriptors


def best_perspective(taught, grey):
    """From the page to the picture: the best fit to its fixed print."""
    points, descriptors = features(grey)
    pairs = cv2.BFMatcher().knnMatch(taught[1], descriptors, k=2)
    matches = [best for best, second in pairs if best.distance < 0.8 * second.distance]
    if len(matches) < 8:
        return None
    flat, seen = taught[0][[m.queryIdx for m in matches]], points[[m.trainIdx for m in matches]]
    _, near = cv2.estimateAffine2D(flat, seen, ransacReprojThreshold=0.04 * max(grey.shape))
    flat, seen = flat[near.ravel() > 0], seen[near.ravel() > 0]
    if len(flat) < 6:
        return None
    return cv2.findHomography(flat, seen, cv2.RANSAC, 0.012 * max(grey.shape))[0]


def flattened(photo, template, taught, engine):
    """The page by each method, and how far its print lies from the refinement's, in widths."""
    frame, extent = Pyramid(photo), template.extent
    to_photo = best_perspective(taught, photo)
    if to_photo is None:
        to_photo = box_to_quad(extent, whole(photo).corners)

    def way(to_frame, bend=None):
        return Registration(template, frame.through(bend), to_frame, 0)

    def by_network(to_frame):
        bend = guess_bend(frame, to_frame, extent, engine)
        return way(bend.to_frame, bend)

    def placed(way, points):
        return way.frame.in_pixels(project(way.to_frame, points))

    def by_corners(bent):
        return way(box_to_quad(extent, placed(bent, extent.corners)))

    flat = way(to_photo)
    layouts = (unbent(find_layout(start)) for start in (flat, by_network(to_photo)))
    refined = max(layouts, key=lambda layout: layout.fit).registration
    # Of the reference, the network has only where to look.
    alone = by_network(by_corners(refined).to_frame)
    ways = (flat, refined, by_corners(refined), by_corners(alone), alone)
    words = [spec.box.centre for spec in template.recipe.fields.values()]
    width = side_lengths(placed(flat, extent.corners))[0]
    errors = [np.linalg.norm(placed(w, words) - placed(refined, words), axis=1) for w in ways]
    pages = [each.frame.sample(each.to_frame, extent, cubic=True) for each in ways]
    return pages, [each.mean() / width for each in errors]


def ms_ssim(first, second):
    """As the DocUNet benchmark has it: a weighted sum of SSIM over five levels."""
    zoom = (COMPARED_PIXELS / first.size) ** 0.5
    a, b = (
        cv2.resize(each, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA).astype(np.float32)
        for each in (first, second)
    )
    total = 0
    for weight in LEVEL_WEIGHTS:
        mean_a, mean_b, power, product = (
            cv2.GaussianBlur(each, (11, 11), 1.5) for each in (a, b, a * a + b * b, a * b)
        )
        squares, both = mean_a**2 + mean_b**2, mean_a * mean_b
        light = (2 * both + 2.55**2) / (squares + 2.55**2)
        structure = (2 * (product - both) + 7.65**2) / (power - squares + 7.65**2)
        total += weight * float((light * structure).mean())
        a, b = cv2.pyrDown(a), cv2.pyrDown(b)
    return total


def words_of(text):
    return Counter(re.findall(r"[^\W_]+", text.casefold()))


def read_words(page, models):
    source, lines = Pyramid(page), []
    for found in models.detector.find(page, DETECTION_SIDE_PX):
        # The page is upright, so the line's top is the side that runs most to the right.
        sides = np.roll(found, -1, axis=0) - found
        quad = np.roll(found, -(sides[:, 0] / np.linalg.norm(sides, axis=1)).argmax(), axis=0)
        box = Box(0, 0, *side_lengths(quad))
        framed = box.grown(0.2 * box.height, 0.1 * box.height)
        line = source.sample(box_to_quad(box, quad), framed, 48 / framed.height)
        lines.append(spell(models.recognizer.read(line)))
    return words_of(" ".join(lines))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--pages", type=int, help="only the first so many")
    parser.add_argument(
        "--no-ocr", action="store_true", help="leave out word recall, the slow part"
    )
    parser.add_argument("--out", type=Path, help="for the flattened pages, side by side")
    options = parser.parse_args()
    cv2.setNumThreads(1)
    models = load_models(None, threads=1)
    scores = defaultdict(list)
    for page in sorted(p.parent for p in options.folder.glob("*/flat.jpg"))[: options.pages]:
        template, flat = template_of(page)
        taught = features(flat, [spec.box for spec in template.recipe.fields.values()])
        true = words_of(" ".join(row["text"] for row, _ in boxes_in(page / "words.json")))
        for path in sorted(set(page.glob("*.jpg")) - {page / "flat.jpg"}):
            photo = to_grey(load_image(path))
            pages, errors = flattened(photo, template, taught, models.own(NETWORK))
            found = [Counter() if options.no_ocr else read_words(each, models) for each in pages]
            row = [ms_ssim(flat, each) for each in pages] + errors
            row += [(true & words).total() / true.total() for words in found]
            print(page.name, path.stem, *(f"{score:.3f}" for score in row), flush=True)
            for group in (path.stem, "all"):
                scores[group].append(row)
            if options.out:
                options.out.mkdir(parents=True, exist_ok=True)
                small = cv2.resize(np.hstack(pages), None, None, 0.3, 0.3, cv2.INTER_AREA)
                cv2.imwrite(str(options.out / f"{page.name}_{path.name}"), small)

    print(f"MS-SSIM, distance of the words and word recall, each for: {'; '.join(METHODS)}")
    for group, rows in sorted(scores.items()):
        print(f"{group:14}", *(f"{mean:.3f}" for mean in np.mean(rows, axis=0)))
    rows = np.array(scores["all"])
    for better, worse in ((1, 0), (4, 2), (4, 3)):
        gains = rows[:, better] - rows[:, worse]
        error = gains.std(ddof=1) / len(gains) ** 0.5
        print(f"{METHODS[better]} over {METHODS[worse]}: {gains.mean():.3f} ± {error:.3f} MS-SSIM")


if __name__ == "__main__":
    main()
