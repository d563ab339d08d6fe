"""Records for tests that need no pictures."""

import csv
import hashlib
import json
from datetime import datetime, timedelta, timezone

from typer.testing import CliRunner

from edge_app.cli.main import app
from edge_app.label.barcodes import BarcodeReading
from edge_app.label.inspection import Inspection, SerialNumber
from edge_app.label.reading import FieldReading, Reading
from edge_app.label.reasons import Reason
from edge_app.records import tables
from edge_app.records.rows import NewRecord

NOON = datetime(2026, 3, 1, 12, tzinfo=timezone(timedelta(hours=8)))


def carton(
    carton_id, fields=None, code=None, serial=None, time=NOON, contrast=0.8, gs1=None, **more
):
    fields = fields or {"batch": "B007"}
    readings = {
        name: FieldReading(value=value, text=value or "", contrast=contrast)
        for name, value in fields.items()
    }
    barcodes = [BarcodeReading(symbology="Code128", raw=gs1, text=gs1, is_gs1=True)] if gs1 else []
    inspection = Inspection(
        reading=Reading(label_type="carton", fields=readings, barcodes=barcodes),
        reasons=(Reason(code=code, message="It is wrong"),) if code else (),
        recipe_version=1,
        serials=() if serial is None else (box(serial, fields.get("batch")),),
    )
    return NewRecord(carton_id=carton_id, time=time, inspection=inspection, **more)


def box(number, batch="B007"):
    scope = f"box_number batch={batch}"
    return SerialNumber(
        source="box_number", scope=scope, value=str(number), sequence=f"{scope} #", number=number
    )


def add_many(writer, records):
    with writer.together():
        return [writer.add(record) for record in records]


def records_of(reader):
    return [detail.record for detail in reader.stream()]


def latest_audit(reader, action):
    return next(iter(reader.audit_trail(1, action=action)), None)


def add_picture(writer, record, folder="rejects", **when):
    name, data = f"images/{folder}/0/{record.id}.jpg", f"picture {record.id}".encode()
    path = writer.path.parent / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    digest = hashlib.sha256(data).hexdigest()
    writer.append(tables.images, inspection_id=record.id, path=name, sha256=digest, **when)
    return path


def labelgate(station, *arguments):
    return CliRunner().invoke(app, [*map(str, arguments), "--station", str(station)])


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def beside(manifest, suffix):
    return manifest.with_name(manifest.name.replace(".manifest.json", suffix))


def events_of(manifest):
    return json.loads(beside(manifest, ".jsonld").read_bytes())["epcisBody"]["eventList"]
