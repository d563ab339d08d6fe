"""Label inspection for other programs. docs/library.md is the manual."""

from edge_app.errors import Refusal, UserError
from edge_app.label.barcodes import BarcodeReading
from edge_app.label.inspection import Inspection
from edge_app.label.reading import FieldReading
from edge_app.label.reasons import Code, Reason
from edge_app.library.inspecting import Inspector

__all__ = [
    "BarcodeReading",
    "Code",
    "FieldReading",
    "Inspection",
    "Inspector",
    "Reason",
    "Refusal",
    "UserError",
]
