"""Records as the screen shows them."""

from datetime import datetime
from pathlib import Path
from urllib.parse import quote

from edge_app.judge.causes import likeliest_first
from edge_app.label.base import Frozen, View
from edge_app.label.inspection import Inspection, SerialGap, Verdict
from edge_app.label.match import CatalogRow
from edge_app.label.reading import Reading
from edge_app.label.reasons import Code, Kind, Reason
from edge_app.label.wording import Said
from edge_app.messages.message import without_id
from edge_app.records.picture_files import find_picture, small_path
from edge_app.records.rows import Outcome, RecordDetail, Review

_EXPECT_A_PHRASE = (
    Code.FORMAT, Code.NUMBER_SHAPE, Code.OUT_OF_RANGE, Code.NOT_ALLOWED, Code.WRONG_TIME,
    Code.TARE, Code.DATE_ORDER,
)  # fmt: skip


class Finding(Reason):
    remedy: Said
    expected_phrase: Said | None
    """`expected`, where that is no value but a phrase, such as a range."""


class Judged(Frozen):
    """A verdict, whether or not it was recorded."""

    verdict: Verdict
    kind: Kind | None
    reasons: list[Finding]
    """The likeliest cause first."""
    reading: Reading
    recipe_version: int | None
    gaps: tuple[SerialGap, ...]
    match: CatalogRow | None
    nearest: tuple[CatalogRow, ...]
    picture: str | None
    """The path of the whole frame, in whose pixels the reading's corners are given."""
    reference: str | None
    """The path of the taught label, in whose pixels a reason's `taught_box` is given."""


class LabelInView(Judged):
    place: tuple[int, int] | None


class SeenView(Frozen):
    name: View
    picture: str | None
    small_picture: str | None
    labels: list[LabelInView]


class Carton(Judged):
    id: int
    carton_id: int
    time: datetime
    is_test: bool
    job_id: int | None
    order: str | None
    outcome: Outcome | None
    review: Review | None
    small_picture: str | None = None
    """The path of the flattened label, for a pass whose frame was not kept."""
    views: list[SeenView] = []
    """Of a carton with views, or of a tray. Its `picture` is then of the first view at fault."""
    doubts: tuple[str, ...] = ()
    """In a search: why it is not certain to belong."""


def _finding(reason: Reason) -> Finding:
    phrases = (*getattr(reason.message, "arguments", ()), reason.expected)
    phrase = next(each for each in phrases if each == reason.expected)
    if phrase and not reason.message_id:
        phrase = without_id(phrase)
    return Finding(
        **dict(reason),
        remedy=reason.code.remedy,
        expected_phrase=phrase if reason.code in _EXPECT_A_PHRASE else None,
    )


def judged(inspection: Inspection, picture: str | None, reference: str | None) -> Judged:
    return Judged(
        verdict=inspection.verdict,
        kind=inspection.kind,
        reasons=[*map(_finding, likeliest_first(inspection))],
        reading=inspection.reading,
        recipe_version=inspection.recipe_version,
        gaps=inspection.gaps,
        match=inspection.match,
        nearest=inspection.nearest,
        picture=picture,
        reference=reference,
    )


def picture_path(record_id: int, view: View = None, kind: str = "picture") -> str:
    return f"/api/cartons/{record_id}/{kind}" + (f"?view={quote(view)}" if view else "")


def _reference_path(label: Inspection) -> str | None:
    name, version = label.label_type, label.recipe_version
    return f"/api/recipes/{quote(name)}/picture?version={version}" if name and version else None


def _view(station: Path, detail: RecordDetail, view: View) -> SeenView:
    key, labels = detail.record.id, detail.record.inspection.labels
    has_small = detail.of_view(view).small_image and small_path(station, key, view).is_file()
    return SeenView(
        name=view,
        picture=picture_path(key, view) if find_picture(station, key, view) else None,
        small_picture=picture_path(key, view, "label") if has_small else None,
        labels=[
            LabelInView(**dict(judged(each, None, _reference_path(each))), place=each.place)
            for each in labels
            if each.view == view
        ],
    )


def carton(station: Path, detail: RecordDetail, doubts: tuple[str, ...] = ()) -> Carton:
    record, inspection = detail.record, detail.record.inspection
    views = [
        _view(station, detail, each) for each in inspection.views or [inspection.parts[0].view]
    ]
    main = next((each for each in views if each.name == inspection.main_view), views[0])
    return Carton(
        **dict(judged(inspection, main.picture, _reference_path(inspection))),
        **record.model_dump(include={"id", "carton_id", "time", "is_test", "job_id"}),
        order=detail.order,
        outcome=detail.outcome,
        review=detail.review,
        small_picture=main.small_picture,
        views=views if inspection.views or inspection.labels else [],
        doubts=doubts,
    )
