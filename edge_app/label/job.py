"""What is being produced now."""

from edge_app.label.base import Frozen


class Job(Frozen):
    recipe: str | None = None
    """None lets every taught label type through, each against its own recipe."""
    expected: dict[str, str] = {}
    """Field name, or a GS1 element in brackets such as (01), to canonical value."""
