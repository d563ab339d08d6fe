"""Scores the print-damage network at its threshold: python -m edge_app.training.calibrate"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from random import Random

from edge_app.approval.defects import field_defects
from edge_app.label.base import Box
from edge_app.label.limits import Limits
from edge_app.reader.geometry import Pyramid, box_to_quad, side_lengths
from edge_app.reader.images import to_grey
from edge_app.reader.models import Models, load_models
from edge_app.reader.ocr import strip
from edge_app.reader.ocr.damage import LETTERS, Damage, find_damage, judge_strip
from edge_app.reader.ocr.recognizer import spell
from edge_app.reader.ocr.spelling import spell_out
from edge_app.reader.values import PLAINLY_SURE
from edge_app.simulator.labels import Carton, Defect, defects_for, make_layout, render_carton
from edge_app.training.faces import held_out_faces
from edge_app.training.strips.samples import make_sample

SOUND = "sound"
_DEFECTS = (
    Defect.BLOT,
    Defect.VOID,
    Defect.DEAD_LINES,
    Defect.CUT_OFF,
    Defect.CLIPPED_TOP,
    Defect.STICKER,
)
_PAINTED = ("blot", "clipped_top")
"""These are drawn on the finished frame, by code that training never uses."""
_GOOD_CARTONS = 2
_HELD_OUT_STRIPS = 10_000


def field_damage(carton: Carton, name: str, models: Models, random: Random) -> Damage:
    """A value as a reader would cut it from its frame, a little off, and recognise it."""
    box = Box(0, 0, *side_lengths(carton.regions[name]))
    found = Box(*(side + random.triangular(-0.1, 0.1) * box.height for side in box))
    frame = Pyramid(to_grey(carton.frame))
    line = strip.cut_strip(frame, box_to_quad(box, carton.regions[name]), found, box.height)
    letters = [character.letter for character in line.read_line(models.recognizer)]
    return find_damage(models.damage, line.without_shade, line.line, letters)


def rendered_fields(layouts: range, models: Models) -> Iterator[tuple[str, Damage]]:
    """Every value of some good cartons and one spoiled value of each kind, for each layout."""
    random = Random(0)
    for layout in map(make_layout, layouts):
        for seed in range(_GOOD_CARTONS):
            carton = render_carton(layout, seed)
            for name in carton.regions:
                yield SOUND, field_damage(carton, name, models, random)
        name = random.choice(list(carton.regions))
        for each in field_defects(carton.frame, carton.regions[name], name, random, models):
            if each.kind in _PAINTED:
                painted = replace(carton, frame=carton.frame.copy())
                each.patch.paint_on(painted.frame)
                yield f"painted {each.kind}", field_damage(painted, name, models, random)
        for seed, defect in enumerate(_DEFECTS):
            if defect in defects_for(layout):
                carton = render_carton(layout, seed, defect)
                assert carton.spoiled is not None
                yield defect.value, field_damage(carton, carton.spoiled, models, random)


def held_out_strips(fonts: Path, models: Models) -> Iterator[tuple[str, Damage]]:
    """Strips as harsh as those of training, in fonts that it never saw. Each gets one look.

    It also prints how the sound ones were spelt.
    """
    random, faces, are_right = Random("held out"), held_out_faces(fonts), []
    for _ in range(_HELD_OUT_STRIPS):
        sample = make_sample(faces, random)
        yield sample.kind or SOUND, judge_strip(models.damage, sample.strip)
        glyphs = [] if sample.kind else spell_out(models.damage, sample.strip)
        if glyphs and sum(chance for _, chance in glyphs[0].choices) >= PLAINLY_SURE:
            are_right.append(spell(glyphs) == "".join(LETTERS[n] for _, n in sample.whole))
    print(f"Spelt surely: {len(are_right)}, of which wrongly: {are_right.count(False)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--layouts", type=int, nargs=2, default=(700, 760), metavar=("FROM", "TO"))
    parser.add_argument("--fonts", type=Path, help="score strips in held-out fonts instead")
    arguments = parser.parse_args()
    fonts, layouts = arguments.fonts, range(*arguments.layouts)
    models = load_models(None, threads=1)
    judged = held_out_strips(fonts, models) if fonts else rendered_fields(layouts, models)
    by_kind = defaultdict(list)
    for kind, damage in judged:
        by_kind[kind].append(damage.score)
    threshold = Limits().damage
    print(f"Threshold {threshold}; the worst sound value scores {max(by_kind[SOUND]):.2f}")
    for kind, found in sorted(by_kind.items()):
        print(f"{kind}: {sum(score >= threshold for score in found)} of {len(found)} flagged")


if __name__ == "__main__":
    main()
