"""Whether a symbol is printed well enough."""

from edge_app.judge.contents import is_retail
from edge_app.judge.values import spoken
from edge_app.label.barcodes import BarcodeReading, BarcodeSpec, Caveat, Parameter, Quality
from edge_app.messages.message import Message

_USUAL_FALL = 2.4
"""The most that light and focus cost a sound symbol in a picture that can be graded."""
_SCANNED_MODULES = 6
"""A retail symbol with such a quiet zone is short of GS1's, and often designed so."""
_CAVEATS: dict[Caveat, str] = {
    "too_few_pixels": "the picture has too few pixels a module to grade it",
    "blur": "the picture is too blurred to grade it",
    "uneven_light": "the light on it is too uneven to grade it",
}
_OF_SHAPE: set[Parameter] = {"quiet_zone", "axial_nonuniformity"}
_OF_TONE: set[Parameter] = {"contrast", "minimum_reflectance"}
_STILL_GRADED: dict[Caveat, set[Parameter]] = {
    "too_few_pixels": _OF_SHAPE | _OF_TONE,
    "blur": _OF_SHAPE | _OF_TONE,
    "uneven_light": _OF_SHAPE,
}
"""Blur leaves wide bars as dark as they are. Glare pales them, and moves their edges too."""


def print_grade(barcode: BarcodeReading) -> float | None:
    """The overall grade, unless the picture was too poor to give the print's own."""
    return barcode.quality.overall if barcode.quality and not barcode.quality.caveat else None


def least_grade(spec: BarcodeSpec) -> float:
    """The grade below which a symbol rejects."""
    if spec.min_quality is not None:
        return spec.min_quality
    return round(max(0, (spec.taught_quality or 0) - _USUAL_FALL), 1)


def quality_fault(barcode: BarcodeReading, spec: BarcodeSpec) -> str | None:
    quality = barcode.quality
    if quality is None or quality.overall >= least_grade(spec):
        return None
    if spec.min_quality is not None:
        said = describe_quality(quality)
        return Message("The barcode's {}; the recipe needs {}", said, spec.min_quality)
    if quality.caveat:
        quality = _as_far_as_graded(quality, quality.caveat)
    own = min((grade for name, grade in quality.grades.items() if name != "quiet_zone"), default=4)
    is_scannable = is_retail(barcode) and quality.measured.get("quiet_zone", 0) > _SCANNED_MODULES
    is_only_tight = is_scannable and quality.grades["quiet_zone"] < least_grade(spec) <= own
    if quality.overall >= least_grade(spec) or is_only_tight:
        return None
    said = describe_quality(quality)
    return Message("The barcode's {}; it was taught at {}", said, spec.taught_quality)


def _as_far_as_graded(quality: Quality, caveat: Caveat) -> Quality:
    """The quality by those parameters that are the print's own, in spite of the caveat."""
    grades = {name: each for name, each in quality.grades.items() if name in _STILL_GRADED[caveat]}
    changes = {"grades": grades, "overall": min(grades.values(), default=4), "caveat": None}
    return quality.model_copy(update=changes)


def describe_quality(quality: Quality) -> str:
    weakest = min(quality.grades, key=quality.grades.__getitem__)
    grade = quality.overall
    if quality.caveat:
        return Message("in-line quality is {} of 4, but {}", grade, _CAVEATS[quality.caveat])
    if grade < 4:
        return Message("in-line quality is {} of 4, weakest in {}", grade, spoken(weakest))
    return Message("in-line quality is {} of 4", grade)


def accepting(spec: BarcodeSpec, barcode: BarcodeReading) -> BarcodeSpec:
    """The taught symbol, with one more good photo of it."""
    grades = [each for each in (spec.taught_quality, print_grade(barcode)) if each is not None]
    return spec.model_copy(update={"taught_quality": min(grades, default=None)})
