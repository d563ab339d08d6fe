"""The limits that reject a label. A new recipe starts from calibration/thresholds.json."""

import json
from typing import Annotated, Literal

from pydantic import Field

from edge_app.label.base import Box, Frozen, Point
from edge_app.packaged import CALIBRATION

THRESHOLDS_FILE = CALIBRATION / "thresholds.json"
_FITTED = json.loads(THRESHOLDS_FILE.read_bytes())

Fraction = Annotated[float, Field(ge=0, le=1)]
Positive = Annotated[float, Field(gt=0)]


class Limits(Frozen):
    """The bounds that a field's reading must keep."""

    confidence: Fraction = _FITTED["field"]["confidence"]
    margin: Fraction = _FITTED["field"]["margin"]
    contrast: Fraction = _FITTED["field"]["contrast"]
    spacing: float = Field(default=_FITTED["field"]["spacing"], ge=1)
    """The most, in pitches, from one character of a number or a code to the next."""
    damage: Fraction = _FITTED["field"]["damage"]
    """The damage network's score from which the print is rejected."""


class LabelLimits(Frozen):
    """How far the rest of the label may differ from the reference."""

    changed: Positive = _FITTED["label"]["changed"]
    """The comparison's score from which fixed text is taken to be changed or missing."""
    doubted: Positive = _FITTED["label"]["doubted"]
    """Less than `changed`, from which the text is read to see if a letter is another."""
    added: Positive = _FITTED["label"]["added"]
    """The same on bare stock, rules and large marks, where a speck or a nick changes nothing."""
    colour: Positive = _FITTED["label"]["colour"]
    """Colour lost or gained in one place, as a share of the stock's brightness."""
    stock_colour: Positive = _FITTED["label"]["stock_colour"]
    """The whole stock's change of colour, which must leave room for the white balance."""
    ink_colour: Positive = _FITTED["label"]["ink_colour"]
    """The whole print's change of hue. From black to pure red is 1."""
    blur_px: Positive = _FITTED["label"]["blur_px"]
    """More blur than the reference has, as a sigma, with small print 15 pixels high."""


class Tolerance(Frozen):
    """A place where good labels came near to the label's limit, or broke it."""

    check: Literal["print", "colour", "outline"] = "print"
    box: Box
    limit: Positive


class PlacementLimits(Frozen):
    """Where on the carton, or in the picture, the label must be."""

    against: Literal["picture", "carton"] = "picture"
    angle_deg: float = Field(default=0, ge=-180, le=180)
    max_skew_deg: Positive | None = None
    """Either way from `angle_deg`."""
    centre: Point = (0.5, 0.5)
    """As shares of the width and the height."""
    max_shift: float | None = Field(default=None, gt=0, le=1)
    """From `centre` along either axis, as such a share."""
