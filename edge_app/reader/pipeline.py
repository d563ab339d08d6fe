"""From a frame to a Reading. Nothing here sees the job, so nothing can be steered toward it."""

import math
import time
from collections.abc import Sequence

from edge_app.label.base import Image
from edge_app.label.reading import UNKNOWN_LABEL, Flaw, Reading
from edge_app.label.reasons import Code
from edge_app.messages.message import Message
from edge_app.reader.checks import with_cause
from edge_app.reader.code_only import read_code
from edge_app.reader.companions import find_companions, shared_out
from edge_app.reader.fields import read_fields
from edge_app.reader.geometry import Points
from edge_app.reader.identify import identify
from edge_app.reader.locate.placement import in_picture, on_carton
from edge_app.reader.locate.search import InView, find_labels
from edge_app.reader.models import Models
from edge_app.reader.register.layout import Layout
from edge_app.reader.stopwatch import Stopwatch
from edge_app.reader.template import Template
from edge_app.reader.variable import read_variable

_NO_LABEL = Flaw(code=Code.NO_LABEL, detail="no label is in view")
_PARTLY_IN_VIEW = Flaw(code=Code.NO_LABEL, detail="the only label is partly outside the picture")
_OUT_OF_TIME = Flaw(code=Code.LATE, detail="the reading was stopped to meet the deadline")


def read(
    frame: Image,
    templates: Sequence[Template],
    models: Models,
    favoured: str | None = None,
    deadline: float = math.inf,
) -> Reading:
    """Locate, identify, read and check the label. `favoured` is tried first, and wins a tie.

    After the `deadline`, by time.monotonic(), no new step starts and the reading is marked late.
    """
    watch = Stopwatch()
    labels = [template for template in templates if not template.recipe.code]
    # A date on a label that was not recognised must never pass as a can's.
    codes = [
        t
        for t in templates
        if t.recipe.code and (t.recipe.name == favoured or not (favoured or labels))
    ]
    if codes:
        return _read_codes(frame, codes, models, watch)

    found = find_labels(frame, labels, models, favoured)
    watch.lap("locate")
    if not found.layouts:
        return _none_found(found, watch)
    # A label that the frame's border cuts may be the next carton's, so it never passes this one.
    layout = max(
        found.layouts, key=lambda e: (e.registration.is_in_view, _name(e) == favoured, e.fit)
    )
    return _read_label(frame, layout, found.sheets, labels, models, favoured, deadline, watch)


def read_all(
    frame: Image,
    templates: Sequence[Template],
    models: Models,
    due: Sequence[str],
    deadline: float = math.inf,
) -> list[Reading]:
    """Each taught label that is wholly in view, or one reading that says why there is none.

    `due` has the recipe's name of each label that should be there.
    """
    if len(due) < 2:
        return [read(frame, templates, models, next(iter(due), None), deadline)]
    watch, readings = Stopwatch(), []
    labels = [template for template in templates if not template.recipe.code]
    found = find_labels(frame, labels, models, due[0], len(due))
    watch.lap("locate")
    whole = [layout for layout in found.layouts if layout.registration.is_in_view]
    others = shared_out(found.sheets, [each.registration.outline for each in whole])
    for layout, sheets in zip(whole, others, strict=True):
        favoured = _name(layout) if _name(layout) in due else due[0]
        readings += [_read_label(frame, layout, sheets, labels, models, favoured, deadline, watch)]
        watch = Stopwatch()
    return readings or [_none_found(found, watch)]


def _none_found(found: InView, watch: Stopwatch) -> Reading:
    flaw = _PARTLY_IN_VIEW if found.layouts else UNKNOWN_LABEL if found.has_stock else _NO_LABEL
    return Reading(flaws=(flaw,), timings_ms=watch.timings_ms())


def _read_label(
    frame: Image,
    layout: Layout,
    sheets: Sequence[Points],
    labels: Sequence[Template],
    models: Models,
    favoured: str | None,
    deadline: float,
    watch: Stopwatch,
) -> Reading:
    flaws = [] if layout.registration.is_in_view else [_PARTLY_IN_VIEW]
    if time.monotonic() > deadline:
        return Reading(flaws=(*flaws, _OUT_OF_TIME), timings_ms=watch.timings_ms())
    match, *twins = identify(frame, layout, labels, models, favoured)
    watch.lap("identify")
    if twins:
        tie = _tie([each.name for each in (match, *twins)])
        return Reading(flaws=(*flaws, tie), timings_ms=watch.timings_ms())

    is_late, label = time.monotonic() > deadline, match.label
    registration = label.layout.registration
    companions = models.pool.submit(find_companions, label, sheets, models)
    varying = [span for span in label.spans if span.ink and not (span.slot.name or is_late)]
    reading_variable = [models.pool.submit(read_variable, label, span, models) for span in varying]
    fields = {} if is_late else read_fields(label, models)
    flaws += [flaw for _, flaw in companions.result()]
    flaws += with_cause(label, match.findings, fields.values())
    variable = tuple(each.result() for each in reading_variable)
    watch.lap("fields")
    corners = registration.corners(registration.template.extent)
    return Reading(
        label_type=match.name,
        corners=corners,
        in_picture=in_picture(frame, corners),
        on_carton=on_carton(frame, corners),
        fields=fields,
        barcodes=label.barcodes,
        variable=variable,
        coverage=label.coverage,
        flaws=(_OUT_OF_TIME, *flaws) if is_late else tuple(flaws),
        timings_ms=watch.timings_ms(),
    )


def _name(layout: Layout) -> str:
    return layout.registration.template.recipe.name


def _read_codes(
    frame: Image, templates: Sequence[Template], models: Models, watch: Stopwatch
) -> Reading:
    read = {each.recipe.name: read_code(frame, each, models) for each in templates}
    watch.lap("fields")
    found = [name for name, fields in read.items() if all(field.value for field in fields.values())]
    if len(templates) > 1 and len(found) != 1:
        flaw = _tie(found) if found else UNKNOWN_LABEL
        return Reading(flaws=(flaw,), timings_ms=watch.timings_ms())
    name = (found or [*read])[0]
    return Reading(label_type=name, fields=read[name], timings_ms=watch.timings_ms())


def _tie(twins: Sequence[str]) -> Flaw:
    names = " or ".join(twins[:3])
    return Flaw(
        code=Code.UNKNOWN_LABEL, detail=Message("nothing on the label says whether it is {}", names)
    )
