"""Whether the label lies where its recipe says it must."""

from collections.abc import Iterator

from edge_app.label.limits import PlacementLimits
from edge_app.label.reading import Reading
from edge_app.label.reasons import Code, Reason
from edge_app.messages.message import Message


def placement_reasons(reading: Reading, limits: PlacementLimits | None) -> Iterator[Reason]:
    if limits is None:
        return

    def reason(message: str, score: float | None = None, limit: float | None = None) -> Reason:
        return Reason(
            code=Code.MISPLACED, message=message, corners=reading.corners, score=score, limit=limit
        )

    seen = reading.on_carton if limits.against == "carton" else reading.in_picture
    if seen is None:
        yield reason("The carton's outline was not found, so the label's place is unknown")
        return
    skew = round(abs((seen.angle_deg - limits.angle_deg + 180) % 360 - 180), 1)
    if limits.max_skew_deg is not None and skew > limits.max_skew_deg:
        message = Message(
            "The label is skewed by {:g} degrees, over {:g}", skew, limits.max_skew_deg
        )
        yield reason(message, skew, limits.max_skew_deg)
    shift = round(max(abs(a - b) for a, b in zip(seen.centre, limits.centre, strict=True)), 3)
    if limits.max_shift is not None and shift > limits.max_shift:
        message = Message(
            "The label is out of place by {:.0%}, over {:.0%}", shift, limits.max_shift
        )
        yield reason(message, shift, limits.max_shift)
