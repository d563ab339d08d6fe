"""Which of a reject's reasons to act on first."""

from collections import Counter

from edge_app.label.inspection import Inspection
from edge_app.label.reasons import Code, Reason

_EXPLAINING = (
    Code.NO_LABEL,
    Code.TWO_LABELS,
    Code.WRONG_LABEL,
    Code.BLURRED,
    Code.COVERED,
    Code.BROKEN_OUTLINE,
    Code.DAMAGED_PRINT,
    Code.CLIPPED,
    Code.GAP,
    Code.FADED,
    Code.MISSING_FIELD,
)
"""Each tends to bring about those after it, and the findings that are not listed."""
_WIDESPREAD = 3


def likeliest_first(inspection: Inspection) -> list[Reason]:
    """What makes a label unreadable comes first: it explains whatever else looks wrong."""
    counts, kind = Counter(reason.code for reason in inspection.reasons), inspection.kind
    order = list(_EXPLAINING)
    if counts[Code.FADED] >= _WIDESPREAD:  # Pale print breaks up, and looks like any damage.
        order.insert(order.index(Code.COVERED), Code.FADED)

    def rank(reason: Reason) -> tuple[bool, int, int]:
        code = reason.code
        return code.kind != kind, order.index(code) if code in order else len(order), -counts[code]

    return sorted(inspection.reasons, key=rank)
