"""One carton in front of the camera, and the truth about it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date
from random import Random

from edge_app.label.base import Box, Corners, Image
from edge_app.reader.geometry import project
from edge_app.simulator.labels import covers, fixed_defects, scene
from edge_app.simulator.labels.bending import Bending, Sheet
from edge_app.simulator.labels.conditions import Conditions, worsen
from edge_app.simulator.labels.content import Values, draw_values
from edge_app.simulator.labels.defects import (
    ORDER_DEFECTS,
    PRINT_DEFECTS,
    Defect,
    defects_for,
    without_unit,
)
from edge_app.simulator.labels.layout import Layout
from edge_app.simulator.labels.lettering import Lettering
from edge_app.simulator.labels.misprints import JOB_FIELDS
from edge_app.simulator.labels.printing import Order, Print, finish, print_label
from edge_app.simulator.labels.scene import HEIGHT, WIDTH, Pose

NEIGHBOUR_IN_VIEW = (0.08, 0.3)
"""The share of its width that the next carton's label may show."""
_FRAME = Box(0, 0, WIDTH, HEIGHT)
_COVERS = {Defect.STICKER: covers.sticker, Defect.HAND: covers.hand}
_OTHER_STOCKS = ((190, 170, 245), (170, 235, 170), (245, 205, 150))
_OTHER_INKS = ((30, 30, 215), (40, 150, 30), (220, 70, 20))
_ATTEMPTS = 5000


@dataclass(frozen=True)
class Carton:
    frame: Image
    fields: dict[str, str]
    """The canonical values that the label should show."""
    printed: dict[str, str]
    """The text sent to the printer, without units."""
    defect: Defect | None
    spoiled: str | None
    """The field that the defect is in, if it is in one."""
    corners: Corners | None
    """Of the label."""
    regions: dict[str, Corners]
    """Of each value's ink and unit, before any damage."""
    varying: tuple[tuple[str, Corners], ...] = ()
    optional: tuple[tuple[str, Corners], ...] = ()
    """Each piece of print that is no field and may change, or be absent."""

    @property
    def expected(self) -> dict[str, str]:
        """What a job would fix."""
        return {name: self.fields[name] for name in JOB_FIELDS}


def render_carton(
    layout: Layout,
    seed: int,
    defect: Defect | None = None,
    *,
    box_number: int | None = None,
    batch: str | None = None,
    day: date | None = None,
    bending: Bending | None = None,
    conditions: Conditions | None = None,
    side: int = 0,
) -> Carton:
    """The same seed with and without a defect gives the same carton but for the defect.

    Its other sides have the same label, seen by another camera.
    """
    if defect is not None and defect not in defects_for(layout):
        raise ValueError(f"{layout.name} cannot have the defect {defect.value}")
    printer, camera, fault, shape = (Random(f"{part} {layout.seed} {seed}") for part in "abcd")
    camera = Random(f"side {side} {layout.seed} {seed}") if side else camera
    values = draw_values(layout.product, printer, box_number, batch, day)
    order = Order(values, dict(values.canonical))
    spoiled = None
    if defect in ORDER_DEFECTS:
        spoiled = _insist(lambda: ORDER_DEFECTS[defect](layout, order, fault))
    printed = print_label(layout, order, printer)
    if defect in PRINT_DEFECTS:
        spoiled = _insist(lambda: PRINT_DEFECTS[defect](layout, printed, fault))

    poses = _poses(layout, camera, two=defect is Defect.TWO_LABELS)
    clear = _FRAME if defect is Defect.TWO_LABELS else scene.bounds(poses[0], layout.size)
    frame = scene.carton(camera, clear)
    if defect is not Defect.NO_LABEL:
        bare, stock = frame.copy() if defect is Defect.TORN else frame, layout.stock
        if stock and defect is Defect.STOCK_COLOUR:
            stock = fault.choice(_OTHER_STOCKS)
        colour = fault.choice(_OTHER_INKS) if defect is Defect.INK_COLOUR else (0, 0, 0)
        scene.lay(frame, finish(printed.ink, layout.style, printer), poses[0], stock, colour)
        if defect is Defect.TORN:
            fixed_defects.tear(frame, bare, poses[0], layout.size, fault)
        if defect is Defect.STICKER_ON_PRINT:
            covers.sticker(frame, poses[0], fault.choice(printed.fixed), fault)
        for pose in poses[1:]:
            scene.lay(frame, _another_label(layout, values, printer), pose, layout.stock)
    if defect in _COVERS:
        spoiled = fault.choice(list(printed.values))
        _COVERS[defect](frame, poses[0], without_unit(layout, printed, spoiled), fault)
    sheet = Sheet(layout, poses[0], bending, shape) if bending else None
    frame = sheet.bend(frame) if sheet else frame
    if conditions:
        frame = worsen(frame, scene.bounds(poses[0], layout.size), conditions, shape)
    frame = scene.photograph(frame, camera, harshness=1)
    if defect is Defect.NO_LABEL:
        return Carton(frame, values.canonical, values.printed, defect, None, None, {})
    carton = _with_truth(frame, layout, values, printed, poses[0], sheet)
    return replace(carton, defect=defect, spoiled=spoiled if spoiled in printed.values else None)


def teaching_carton(layout: Layout) -> Carton:
    """A good label as someone would hold it to the camera: upright, sharp and evenly lit."""
    random = Random(f"teaching {layout.seed}")
    values = draw_values(layout.product, random)
    printed = print_label(layout, Order(values, values.canonical), random, steady=True)
    pose = scene.make_pose(layout.size, random, _FRAME, turns=0, tilt=0.2)
    frame = scene.carton(random, _FRAME)
    scene.lay(frame, finish(printed.ink, layout.style, random), pose, layout.stock)
    frame = scene.photograph(frame, random, harshness=0.2)
    return _with_truth(frame, layout, values, printed, pose, None)


def _insist(spoil: Callable[[], str | None]) -> str:
    for _ in range(_ATTEMPTS):
        if spoiled := spoil():
            return spoiled
    raise RuntimeError("no damage of the stated severity fits this label")


def _poses(layout: Layout, random: Random, two: bool) -> list[Pose]:
    """The carton's own label, then any other in view."""
    turns = random.choice([0, 0, 0, 1, 2, 3])
    if two:
        width, height = layout.size[::-1] if turns % 2 else layout.size
        rooms = [_FRAME._replace(right=WIDTH / 2), _FRAME._replace(left=WIDTH / 2)]
        if min(WIDTH / width, HEIGHT / 2 / height) > min(WIDTH / 2 / width, HEIGHT / height):
            rooms = [_FRAME._replace(bottom=HEIGHT / 2), _FRAME._replace(top=HEIGHT / 2)]
        random.shuffle(rooms)
        return [scene.make_pose(layout.size, random, room, turns, tilt=0.4) for room in rooms]
    pose = scene.make_pose(layout.size, random, _FRAME, turns, tilt=1)
    box = scene.bounds(pose, layout.size)
    shown = box.width * random.uniform(*NEIGHBOUR_IN_VIEW)
    step = shown - box.right if box.left > WIDTH - box.right else WIDTH - shown - box.left
    if random.random() < 0.25 and abs(step) > box.width + 90:
        return [pose, scene.shifted(pose, step, random.uniform(-60, 60))]
    return [pose]


def _another_label(layout: Layout, first: Values, random: Random) -> Image:
    """A good label of the same job."""
    day = date.fromisoformat(first.canonical["production_date"])
    values = draw_values(layout.product, random, batch=first.canonical["batch"], day=day)
    printed = print_label(layout, Order(values, values.canonical), random)
    return finish(printed.ink, layout.style, random)


def _with_truth(
    frame: Image, layout: Layout, values: Values, printed: Print, pose: Pose, sheet: Sheet | None
) -> Carton:
    def seen(box: Box) -> Corners:
        flat = project(pose, box.corners)
        first, second, third, fourth = map(tuple, (sheet.moved(flat) if sheet else flat).tolist())
        return first, second, third, fourth

    regions = {name: seen(value.box) for name, value in printed.values.items()}

    def placed(pieces: list[Lettering]) -> tuple[tuple[str, Corners], ...]:
        return tuple((each.text, seen(each.box)) for each in pieces)

    corners = seen(scene.outline(layout.size))
    places = corners, regions, placed(printed.varying), placed(printed.optional)
    return Carton(frame, values.canonical, values.printed, None, None, *places)
