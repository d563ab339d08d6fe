"""What a recipe catches, measured by spoiling its own good photos."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np

from edge_app.approval.defects import Defect, Part, defects_of
from edge_app.approval.replay import of_a_photo
from edge_app.approval.spoiling import Kind
from edge_app.inspector import Inspector
from edge_app.label.base import Image
from edge_app.label.inspection import Inspection
from edge_app.label.job import Job
from edge_app.label.reasons import Code, Reason
from edge_app.label.recipe import TaughtLabel
from edge_app.reader.geometry import bounds, crop
from edge_app.reader.images import encode_jpeg
from edge_app.reader.locate.outlines import shared_area
from edge_app.reader.models import Models
from edge_app.teaching.changes import changes, renamed_fields

Progress = Callable[[int, int], None]
"""Told how many defects have been settled, of how many."""
Version = tuple[TaughtLabel, Models]
_A_PICTURE = 12
_SHOWN_PX = 96
_APART = (3, 1)
"""In text heights, along a line and across it: room round each defect that shares a picture."""
_KINDS: dict[Kind, str] = {
    "replaced": "a character replaced in",
    "erased": "a piece erased from",
    "added": "a character added to",
    "sign_lost": "a sign or point lost from",
    "blot": "a blot on",
    "clipped_top": "the top cut off",
    "further_line": "a further word on",
}
_UNCOMPARED = (
    "No good picture passes both this version and the one in service, "
    "so it may miss defects that are now caught"
)
_PLACES = {"field": "the field {}", "mark": "the mark at {}", "bare": "the bare stock at {}"}


@dataclass(frozen=True)
class Miss:
    kind: Kind
    part: Part
    place: str
    is_new: bool
    """The version in service catches it."""
    jpeg: bytes
    """The sound print beside the spoiled."""

    def __str__(self) -> str:
        return f"{_KINDS[self.kind]} {_PLACES.get(self.part, '{!r}').format(self.place)}"


@dataclass
class Proof:
    photos: int = 0
    tried: Counter[Part] = field(default_factory=Counter)
    missed: Counter[Part] = field(default_factory=Counter)
    """Both leave out the print that the recipe says is free."""
    misses: list[Miss] = field(default_factory=list)
    unbacked: list[str] = field(default_factory=list)
    """The fields that the job was told the values of, as no barcode holds them."""
    warnings: list[str] = field(default_factory=list)
    """Why having no new misses does not show that nothing is lost."""

    @property
    def new_misses(self) -> list[Miss]:
        return [each for each in self.misses if each.is_new]

    def __str__(self) -> str:
        tried, caught = self.tried.total(), self.tried.total() - self.missed.total()
        if not tried:
            return "Nothing is proved: the recipe passes none of its good pictures"
        return f"It catches {caught} of {tried} painted defects ({1000 * caught // tried / 10}%)"


def prove(
    new: Version,
    old: Version | None,
    photos: Iterable[Image],
    rounds: int = 1,
    progress: Progress = lambda done, total: None,
) -> Proof:
    """Spoil the first photos that the recipe passes, one in each round, and inspect them.

    What is missed is tried on the `old` version too, so a photo that both pass is preferred.
    """
    after, before = _Prover(*new), _Prover(*old) if old else None
    usable: list[tuple[Image, _Prover | None]] = []
    for photo in map(after.close_up, photos):
        if not after.inspect(photo).reasons:
            usable.append((photo, before if before and not before.inspect(photo).reasons else None))
        if sum(earlier is before for _, earlier in usable) == rounds:
            break
    usable.sort(key=lambda pair: pair[1] is None)
    proof = Proof(photos=min(rounds, len(usable)))
    if old and not any(earlier for _, earlier in usable) and _may_lose_unseen(new, old):
        proof.warnings.append(_UNCOMPARED)
    for turn in range(rounds * bool(usable)):
        photo, earlier = usable[turn % len(usable)]
        _prove_on(photo, after, earlier, turn, proof, progress)
    return proof


def _may_lose_unseen(new: Version, old: Version) -> bool:
    """Rules, serials and names change nothing that is read, so their differences say it all."""
    if new[0].recipe.awaits_upgrade:  # It passes nothing.
        return False
    paths = (each.path.split(".") for each in changes(old[0], new[0]))
    is_read_alike = all(path[0] in ("rules", "serials") or path[2:] == ["name"] for path in paths)
    return new[1] is not old[1] or not is_read_alike


def _prove_on(
    photo: Image,
    after: "_Prover",
    before: "_Prover | None",
    turn: int,
    proof: Proof,
    progress: Progress,
) -> None:
    seen, earlier = (
        after.inspect(photo),
        (before.label, before.inspect(photo).reading) if before else None,
    )
    defects = [*defects_of(photo, (after.label, seen.reading), earlier, turn, after.models)]
    # A flawless other value is a defect only to a job. Dropping a barcode's link must still show.
    was = (before or after).label.recipe
    names = renamed_fields(was, after.label.recipe)
    linked = {names.get(name, name) for name, spec in was.fields.items() if spec.link}
    told = {name: f.value for name, f in seen.fields.items() if f.value and name not in linked}
    missed = after.missed(photo, defects, told, progress)
    still_missed = missed
    if before and earlier:
        known = {
            n: f.value for n, f in earlier[1].fields.items() if f.value and not was.fields[n].link
        }
        still_missed = before.missed(photo, missed, known, lambda done, total: None)
    proof.unbacked = [name for name in told if not after.label.recipe.fields[name].link]
    proof.tried.update(each.part for each in defects if not each.is_chosen)
    proof.missed.update(each.part for each in missed if not each.is_chosen)
    for each in missed:
        if (is_new := each not in still_missed) or not each.is_chosen:
            pair = np.hstack([each.patch.sound, 0 * each.patch.sound[:, :4], each.patch.spoiled])
            jpeg = encode_jpeg(
                cv2.resize(pair, (_SHOWN_PX * pair.shape[1] // len(pair), _SHOWN_PX))
            )
            proof.misses.append(Miss(each.kind, each.part, each.place, is_new, jpeg))


class _Prover:
    def __init__(self, label: TaughtLabel, models: Models) -> None:
        self.label, self.models = label.anywhere(), models
        self._inspector = Inspector([self.label], models)
        self._inspector.most_findings = None

    def inspect(self, frame: Image, expected: dict[str, str] | None = None) -> Inspection:
        return of_a_photo(self._inspector.inspect(frame, Job(expected=expected or {}), now=None))

    def close_up(self, photo: Image) -> Image:
        """The label and what is round it. The rest of a large photo only costs time."""
        is_large = photo.shape[0] * photo.shape[1] > 2_000_000 and not self.models.lens
        if not (is_large and (corners := self.inspect(photo).reading.corners)):
            return photo
        box = bounds(corners)
        close = np.ascontiguousarray(crop(photo, box.grown(box.width / 4, box.height / 4)))
        return photo if self.inspect(close).reasons else close

    def missed(
        self, photo: Image, defects: Sequence[Defect], expected: dict[str, str], progress: Progress
    ) -> list[Defect]:
        """Several defects share a picture. One is caught if a reason lies on it, or if it is alone
        on a reject, and missed only if its picture passes."""
        missed: list[Defect] = []
        pictures: list[list[Defect]] = []
        waiting = list(defects)
        while waiting or pictures:
            if not pictures:
                waiting, pictures = [], list(_sharing(waiting))
            shared, frame = pictures.pop(), photo.copy()
            for defect in shared:
                defect.patch.paint_on(frame)
            reasons = self.inspect(frame, expected).reasons
            blamed = {_blamed(reason, shared) for reason in reasons}
            rest = [defect for defect in shared if defect not in blamed]
            if not reasons:
                missed += shared
            elif len(rest) < len(shared):
                waiting += rest
            elif len(shared) > 1:
                pictures += [shared[::2], shared[1::2]]
            progress(len(defects) - len(waiting) - sum(map(len, pictures)), len(defects))
        return [defect for defect in defects if defect in missed]


def _sharing(defects: Sequence[Defect]) -> Iterator[list[Defect]]:
    """In groups that lie too far apart to help or hide each other."""
    rooms, left = {each: each.patch.corners(*_APART) for each in defects}, list(defects)

    def is_apart(first: Defect, second: Defect) -> bool:
        is_one_value = first.part in ("field", "barcode") and first.place == second.place
        return not (is_one_value or shared_area(rooms[first], second.patch.corners()))

    while left:
        shared: list[Defect] = []
        for each in left:
            if len(shared) < _A_PICTURE and all(is_apart(each, other) for other in shared):
                shared.append(each)
        left = [each for each in left if each not in shared]
        yield shared


def _blamed(reason: Reason, shared: Sequence[Defect]) -> Defect | None:
    """The one defect that a reason lies on. A reason about many, or about the label, names none."""
    if reason.corners is None or reason.code in (Code.BLURRED, Code.TWO_LABELS):
        return None
    under = [e for e in shared if shared_area(np.array(reason.corners), e.patch.corners(0.3, 0.1))]
    return under[0] if len(under) == 1 else None
