"""The room that each text field may fill: the blank stock round it, up to other print."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from edge_app.label.base import Box, Image
from edge_app.label.recipe import FieldSpec, TaughtLabel
from edge_app.reader.geometry import bounds, crop
from edge_app.reader.register.golden import Golden, follows
from edge_app.reader.template import Template


def with_rooms(taught: TaughtLabel, names: Collection[str] = ()) -> TaughtLabel:
    """For the text fields of these `names`, or else for all.

    Text that pushes other print along its row, is turned or lies on a panel gets no room.
    """
    fields = dict(taught.recipe.fields)
    texts = [
        name
        for name, spec in fields.items()
        if name in (names or fields)
        and spec.format.type == "text"
        and not (spec.room or spec.turns or spec.inverse)
    ]
    if not texts or taught.recipe.code:
        return taught
    golden = Golden(Template(taught))
    for name in sorted(texts, key=lambda each: fields[each].box.top):
        room = _room_of(name, fields, golden)
        fields[name] = fields[name].model_copy(update={"room": room})
    return replace(taught, recipe=taught.recipe.model_copy(update={"fields": fields}))


def _room_of(name: str, fields: dict[str, FieldSpec], golden: Golden) -> Box | None:
    lines = [golden.on_canvas(box) for box in fields[name].boxes]
    text, height = bounds([line.corners for line in lines]), lines[0].height
    others = [slot.box for slot in golden.slots if slot.name != name]
    words = [block.box for block in golden.blocks if block.is_text]
    after = (box for box in (*words, *others) if box.left > text.left)
    if len(lines) == 1 and any(follows(text, box) for box in after):
        return None
    is_taken = np.ones(golden.grey.shape, bool)
    crop(is_taken, golden.label.grown(-golden.rim_px, -golden.rim_px))[:] = False
    rooms = [golden.on_canvas(spec.room) for spec in fields.values() if spec.room]
    for box in (*others, *rooms, *golden.symbols.values(), *golden.ignored):
        crop(is_taken, box)[:] = True
    for block in golden.blocks:
        crop(is_taken, block.box)[block.ink > golden.level / 4] = True
    # The next line may start below a caption.
    starts = [box.left for box in words if follows(box, lines[0])]
    across = _reach(
        crop(is_taken, text._replace(left=0, right=len(is_taken.T))), text.left, text.right
    )
    down = _reach(
        crop(is_taken, text._replace(top=0, bottom=len(is_taken))).T, text.top, text.bottom
    )
    room = Box(min([across[0], *starts]) - 2, down[0], across[1], down[1]).grown(-2, -2)
    least = text.grown(height / 4, height / 4)
    return golden.on_label(bounds([room.corners, least.corners])).rounded()


def _reach(is_taken: Image, start: float, end: float) -> tuple[float, float]:
    """The free columns round some. The canvas's margin is taken, and so ends them."""
    taken = np.flatnonzero(is_taken.any(axis=0))
    before, after = taken[taken < start], taken[taken >= end]
    return float(before.max(initial=-1) + 1), float(after.min(initial=is_taken.shape[1]))
