"""A value, or variable print, that is far paler than the label's fixed print."""

from collections.abc import Iterator

from edge_app.label.reading import Flaw
from edge_app.label.reasons import Code
from edge_app.reader.compare.seen import SeenLabel
from edge_app.reader.geometry import crop
from edge_app.reader.ink import quantile

_PALEST_VALUE = 0.67
_PALEST_ZONE = 0.45
"""Variable print is often tiny, and blur and glare then take more of it."""
_STROKES = 0.95
_UNEVEN = 0.8
"""Of the darkest value: how dark the rest of a sound label's print is at least."""


def check(label: SeenLabel) -> Iterator[Flaw]:
    """Shade keeps the ink's contrast ratio, and glare its difference. Fading lowers both."""
    ink, stock = label.layout.ink, label.layout.stock
    usual_stock = quantile(crop(stock, label.golden.label)[::8, ::8], 0.5)
    shares = {
        span: quantile(crop(ink, span.ink), _STROKES) / (quantile(span.slot.ink, _STROKES) + 1)
        for span in label.spans
        if span.ink and not (span.slot.is_inverse or span.slot.is_optional)
    }
    # A faded band may take in most of the fixed print too.
    darkest = max((share for span, share in shares.items() if span.slot.name), default=0)
    usual = min(max(label.alignment.darkness, _UNEVEN * darkest), 1)
    for span, share in shares.items():
        assert span.ink
        score = share / usual * _glare(quantile(crop(stock, span.ink), 0.5), usual_stock)
        least = _PALEST_VALUE if span.slot.name else _PALEST_ZONE
        # Text that shrinks to fit has thinner strokes.
        least *= min(1, span.ink.height / span.slot.box.height) if span.slot.has_room else 1
        if score < least:
            detail = "print is much paler than the rest"
            yield label.finding(Code.FADED, detail, span.ink, score, least)


def _glare(stock: float, usual: float) -> float:
    """The factor by which glare has paled the ink, estimated from how much brighter the stock is.

    Near white the camera saturates, and the stock shows little of it.
    """
    saturated = min((255 - usual) / (256 - stock), 1.5) if usual > 255 * 0.6 else 1
    return max(1, stock / (usual + 1), saturated)
