"""A result as JSON, as `inspect --json` prints it and the HTTP route returns it."""

from typing import Any

from edge_app.label.inspection import Inspection


def as_json(inspection: Inspection) -> dict[str, Any]:
    found = inspection.parts if inspection.label_type else inspection.labels
    labels = [{"view": each.view, "place": each.place} | _keys(each) for each in found]
    return _keys(inspection) | {"labels": labels}


def _keys(inspection: Inspection) -> dict[str, Any]:
    reading = inspection.reading.model_dump(mode="json")
    return {
        "verdict": inspection.verdict,
        "label_type": reading["label_type"],
        "recipe_version": inspection.recipe_version,
        "reasons": [reason.model_dump(mode="json") for reason in inspection.reasons],
        "fields": reading["fields"],
        "barcodes": reading["barcodes"],
        "variable": reading["variable"],
        "coverage": reading["coverage"],
        "in_picture": reading["in_picture"],
        "on_carton": reading["on_carton"],
        "match": inspection.match.cells if inspection.match else None,
        "match_row": inspection.match.number if inspection.match else None,
        "nearest": [row.model_dump() for row in inspection.nearest],
        "reading": reading["depth"],
        "timings_ms": {"total": 0} | reading["timings_ms"],
    }
