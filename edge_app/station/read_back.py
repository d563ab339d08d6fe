"""The values that the PLC is given with a verdict."""

from edge_app.judge.contents import label_elements
from edge_app.label.inspection import Inspection


def values_read(inspection: Inspection) -> dict[str, str]:
    """The values by field or by GS1 element in brackets, also of a reject. None is in doubt."""
    if inspection.labels:
        return _agreed(inspection)
    reading = inspection.reading
    if reading.flaws:  # With two labels in view, say, they may be the neighbour's.
        return {}
    doubted = {why.field for why in inspection.reasons if why.code.kind == "unreadable"}
    fields = {name: field.value for name, field in reading.fields.items() if name not in doubted}
    elements = {f"({ai})": each.value for ai, each in label_elements(reading.barcodes).items()}
    return {name: value for name, value in (fields | elements).items() if value}


def _agreed(carton: Inspection) -> dict[str, str]:
    """Those that no two labels give differently."""
    read = [values_read(label) for label in carton.labels]
    merged = {name: value for each in reversed(read) for name, value in each.items()}
    return {
        name: value
        for name, value in merged.items()
        if name in carton.fields or all(each.get(name, value) == value for each in read)
    }
