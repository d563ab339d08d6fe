"""Which taught labels are in a frame, and where: a shortlist by look, confirmed by fixed print."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from edge_app.label.base import Box, Image
from edge_app.reader.embedding import NETWORK
from edge_app.reader.geometry import Matrix, Points, Pyramid, whole
from edge_app.reader.lens import through_lens
from edge_app.reader.locate.cluster import Cluster
from edge_app.reader.locate.guesses import from_box, from_keypoints
from edge_app.reader.locate.outlines import Scene
from edge_app.reader.locate.shortlist import Candidate, likely, shortlist, shortlist_print
from edge_app.reader.models import Models
from edge_app.reader.register.flat import GOOD_SCORE, Registration, register
from edge_app.reader.register.layout import Layout, find_layout
from edge_app.reader.register.unwarp import unbent
from edge_app.reader.template import FEATURE_SIDE_PX, Template, keypoints

SAME_LABEL = 0.62
"""The least fit of a label that is of the recipe's type, however damaged."""
_SPARE_OUTLINES = 4
_MAX_CLUSTERS = 3
_SKETCHED = 2
_KEYPOINT_TYPES = 4
_LEAST_INK = 60
_LEAST_SKETCH = 0.5
_WORTH_UNBENDING = 0.4
_NEGATIVE = (255 * 64 / (np.arange(256) + 48)).clip(0, 255).astype(np.uint8)
"""Keeps ratios of brightness, so that a grey mark on black stands out as much as it seems to."""


class Guess(NamedTuple):
    template: Template
    to_frame: Matrix


class InView(NamedTuple):
    layouts: list[Layout]
    """The taught labels, whole or not."""
    sheets: list[Points]
    """The outlines of all that is wholly in view and like a label, taught or not."""
    has_stock: bool


def find_labels(
    frame: Image,
    templates: Sequence[Template],
    models: Models,
    favoured: str | None = None,
    due: int = 1,
) -> InView:
    """It looks for so many labels as are `due`, and for one too many."""
    found: list[Layout] = []
    sheets, has_stock = [], False
    grey, picture = through_lens(frame, models.lens)
    for is_dark in sorted({False, *(template.recipe.dark_stock for template in templates)}):
        # Dark stock is found, and read, in the negative.
        scene = Scene(cv2.LUT(picture, _NEGATIVE) if is_dark else picture)
        outlines = scene.stock()
        has_stock |= bool(outlines)
        if alike := [each for each in templates if each.recipe.dark_stock == is_dark]:
            search = _Search(grey.inverted() if is_dark else grey, scene, alike, models, favoured)
            found += search.run(outlines, due)
        if not is_dark or any(each.registration.template.recipe.dark_stock for each in found):
            sheets += scene.whole_labels()
    whole = [each.registration.outline for each in found if each.registration.is_in_view]
    return InView(found, whole + sheets, has_stock)


class _Search:
    """The search of one frame: by outline, then by clusters of print, then by keypoints."""

    def __init__(
        self,
        frame: Pyramid,
        scene: Scene,
        templates: Sequence[Template],
        models: Models,
        favoured: str | None,
    ) -> None:
        self._frame, self._scene, self._templates, self._models = frame, scene, templates, models
        self._engine, self._favoured = models.own(NETWORK), favoured
        self._layouts: list[Layout] = []

    @property
    def found(self) -> list[Registration]:
        return [layout.registration for layout in self._layouts]

    def run(self, outlines: Sequence[Points], due: int) -> list[Layout]:
        """Find the labels, by the cheapest method first."""
        for outline in outlines[: _SPARE_OUTLINES + 2 * due]:
            self._by_outline(outline)
        # Keypoints are matched with a few types only, and the favoured one is always among them.
        few = len(self._templates) <= _KEYPOINT_TYPES
        known = [each for each in self._templates if few or each.recipe.name == self._favoured]
        for _ in range(due + 1):
            if not self._among_print(known):
                break
        return self._layouts

    def _by_outline(self, outline: Points) -> None:
        if self._are_taken(outline.mean(axis=0)[None]).any():
            return
        listed = shortlist(self._frame, outline, self._templates, self._engine)
        ranked = likely(listed)
        # A room that is full on one label and empty on the next makes the two look unlike.
        ranked += [e for e in listed[len(ranked) :] if e.likeness > -1 and e.template.has_rooms]
        edged = [candidate for candidate in ranked if candidate.template.recipe.has_edge]
        may_be_bent = bool(edged) and edged[0].likeness >= _WORTH_UNBENDING
        edged.sort(key=lambda each: each.template.recipe.name != self._favoured)
        self._take_best([Guess(each.template, each.to_frame) for each in edged], may_be_bent)

    def _among_print(self, known: Sequence[Template]) -> bool:
        """Find one label with no edge, or a broken one. Returns whether one was added."""
        regions: list[Cluster] = []
        ranked: list[Candidate] = []
        for cluster, candidates in self._clusters():
            # A box that looks less like a label than one that failed is no better a start.
            to_beat = ranked[0].likeness if ranked else 0
            better = [each for each in likely(candidates) if each.likeness > to_beat]
            if self._take_best(self._by_correlation(better[:_SKETCHED]), may_be_bent=True):
                return True
            ranked = sorted([*ranked, *candidates], key=lambda each: -each.likeness)
            regions += [] if any(map(cluster.lies_in, regions)) else [cluster]
        seen = [each.template for each in self.found] + [each.template for each in ranked]
        types = dict.fromkeys([*known, *seen])
        return any(self._by_keypoints(each.box, list(types)) for each in regions[:2])

    def _clusters(self) -> Iterator[tuple[Cluster, list[Candidate]]]:
        """The clusters of print that no label explains yet, each with its candidates."""
        frame, scene, taken = self._frame, self._scene, [each.outline for each in self.found]
        # With one label in hand, only about as much print again could be a second one.
        in_view = [each for each in self.found if each.is_in_view]
        least_ink = max([_LEAST_INK, *(0.3 * scene.ink_inside(each.outline) for each in in_view)])
        clusters = scene.print_clusters(taken, least_ink)
        clusters = [c for c in clusters if not (in_view and scene.is_cut_by_the_border(c))]
        # Clutter may have more ink than the label, but not several times as much.
        large = [c for c in clusters[:_MAX_CLUSTERS] if len(c.marks) > 0.3 * len(clusters[0].marks)]
        # Captions may stand far from their values.
        if len(large) > 1 and not in_view:
            large.append(Cluster(np.vstack([each.marks for each in large]), large[0].pixel_px))
        for each in large:
            yield each, shortlist_print(frame, each.corners, self._templates, self._engine)

    def _by_correlation(self, candidates: Sequence[Candidate]) -> Iterator[Guess]:
        for each in candidates:
            correlation, guess = from_box(self._frame, each.template, each.part, each.corners)
            if correlation >= _LEAST_SKETCH:
                yield Guess(each.template, guess)

    def _by_keypoints(self, region: Box, templates: Sequence[Template]) -> bool:
        long_side = max(region.width, region.height)
        # A cluster that spans the frame is mostly clutter, and the label in it is small.
        side_px = FEATURE_SIDE_PX * max(1, 2.5 * long_side / max(whole(self._frame.image)) - 0.7)
        zoom = min(2.0, side_px / long_side)
        points, descriptors = keypoints(self._frame.sample(np.eye(3), region, zoom))
        points = points / zoom + (region.left, region.top)
        free = ~self._are_taken(points)
        matched = [
            (*match, template)
            for template in templates[:_KEYPOINT_TYPES]
            if (match := from_keypoints(template, points[free], descriptors[free], zoom))
        ]
        matched.sort(key=lambda match: -match[0])
        best = [Guess(t, guess) for count, guess, t in matched[:2] if count > 0.7 * matched[0][0]]
        return self._take_best(best, may_be_bent=bool(best) and matched[0][0] >= 10)

    def _take_best(self, guesses: Iterable[Guess], may_be_bent: bool) -> bool:
        """Register the guesses, likeliest first, and keep the best. Returns whether one was
        added."""
        best = None
        for template, guess in guesses:
            if best is None and may_be_bent:
                best = Registration(template, self._frame, guess, -1)
            flat = register(self._frame, template, guess)
            best = flat if flat and (best is None or flat.score > best.score) else best
            if best and best.score >= GOOD_SCORE:
                break
        if best is None:
            return False
        layout = unbent(find_layout(best))
        if layout.fit < SAME_LABEL or self._are_taken(best.outline.mean(axis=0)[None]).any():
            return False
        self._layouts.append(layout)
        return True

    def _are_taken(self, points: Points) -> Points:
        taken = np.zeros(len(points), bool)
        for outline in (each.outline for each in self.found):
            inward = (np.roll(outline, -1, axis=0) - outline)[:, ::-1] * (-1, 1)
            taken |= (((points[:, None] - outline) * inward).sum(axis=2) > 0).all(axis=1)
        return taken
