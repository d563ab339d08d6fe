"""A picture too blurred to show a changed letter."""

from collections.abc import Iterator

from edge_app.label.reading import Flaw
from edge_app.label.reasons import Code
from edge_app.reader.compare.seen import SeenLabel


def check(label: SeenLabel, share: float = 1) -> Iterator[Flaw]:
    """A `share` below 1 lowers the limit, to name blur as the cause on a label that fails
    anyway."""
    blur_px, limit = label.alignment.blur_px, share * label.recipe.limits.blur_px
    if blur_px > limit:
        whole = label.golden.label
        yield label.finding(Code.BLURRED, "the picture is blurred", whole, blur_px, limit)
