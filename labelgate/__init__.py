"""Label inspection for other programs. docs/library.md is the manual."""

from edge_app.errors import ConsentNeeded, Refusal, UserError
from edge_app.label.barcodes import BarcodeReading
from edge_app.label.inspection import Inspection, Label
from edge_app.label.reading import FieldReading
from edge_app.label.reasons import Code, Reason
from edge_app.library.inspecting import Inspector
from edge_app.library.teaching import Taught, teach

__all__ = [
    "BarcodeReading",
    "Code",
    "ConsentNeeded",
    "FieldReading",
    "Inspection",
    "Inspector",
    "Label",
    "Reason",
    "Refusal",
    "Taught",
    "UserError",
    "teach",
]
