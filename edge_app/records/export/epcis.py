"""A carton as an EPCIS 2.0 event. docs/export.md gives the mapping."""

import json
import re
import uuid
from collections import Counter
from datetime import datetime
from enum import IntEnum
from typing import IO, Any
from urllib.parse import quote

from edge_app.label.inspection import Inspection, SerialNumber
from edge_app.label.reasons import Code
from edge_app.records.lookups import BATCH_SOURCES, Names, label_values
from edge_app.records.rows import RecordDetail
from edge_app.settings.records_config import ExportConfig

_CONTEXT = [
    "https://ref.gs1.org/standards/epcis/2.0.0/epcis-context.jsonld",
    {"labelgate": "urn:labelgate:epcis:"},
]
_GS1 = "https://id.gs1.org"
_GS1_LOT = re.compile(r"""[!"%-?A-Z_a-z]{1,20}""")
_DISPOSITIONS = {None: "conformant", "not_inspected": "unknown"}
_ANOTHER_CARTONS = (Code.DUPLICATE_SERIAL, Code.LABELS_DISAGREE)


class _Rank(IntEnum):
    """The kinds of name, the best first."""

    GS1_OBJECT, GS1_CLASS, OWN_OBJECT, OWN_CLASS = range(4)


def event(detail: RecordDetail, names: Names, config: ExportConfig) -> dict[str, Any]:
    """A function of the record and its outcome alone, so that an ID always means one event."""
    record = detail.record
    inspection, plant = record.inspection, config.plant_uri
    has_left = inspection.verdict == "pass" and detail.outcome == "passed_exit"
    time = record.time.isoformat(timespec="milliseconds")
    key = uuid.uuid5(uuid.NAMESPACE_URL, f"urn:labelgate:event:{detail.hash}:{detail.outcome}")
    step: dict[str, Any] = {
        "action": "OBSERVE",
        "bizStep": "inspecting",
        "disposition": _DISPOSITIONS.get(inspection.kind, "non_conformant"),
    }
    if has_left and config.commission and not record.is_test:
        step = {"action": "ADD", "bizStep": "commissioning", "disposition": "active"}
        if master_data := _master_data(names, inspection.is_tray):
            step["ilmd"] = master_data
    extensions = {
        "batch": names.batches[0] if names.batches else None,
        "jobBatch": names.job_batch,
        "serials": names.serials,
        "order": detail.order,
        "verdict": inspection.verdict,
        "reasons": [reason.code.value for reason in inspection.reasons],
        "outcome": detail.outcome,
        "isTest": record.is_test,
        "recordId": record.id,
        "recordHash": detail.hash,
    }
    return {
        "type": "ObjectEvent",
        "eventID": key.urn,
        "eventTime": time,
        "eventTimeZoneOffset": re.split(r"(?=[+-]\d\d:)", time)[1][:6],
        **_what(detail, plant),
        **step,
        **_where(detail.station, config),
        **{f"labelgate:{name}": value for name, value in extensions.items() if value},
    }


def _where(station: str, config: ExportConfig) -> dict[str, dict[str, str]]:
    if config.gln is None:
        # The Core Business Vocabulary's forms for a location with no GLN.
        mark = "/" if config.plant_uri.startswith("http") else ":"
        return {"readPoint": {"id": mark.join([config.plant_uri, "loc", quote(station, safe="")])}}
    site = _uri(_GS1, "414", config.gln)
    point = _uri(site, "254", config.gln_extension) if config.gln_extension else site
    return {"readPoint": {"id": point}, "bizLocation": {"id": site}}


def _what(detail: RecordDetail, plant: str) -> dict[str, Any]:
    """The best names that its labels give. Each pack of a tray is an object."""
    record = detail.record
    inspection, itself = record.inspection, {"epcList": [_uri(plant, "record", detail.hash)]}
    # Their serial may be another carton's, whose state this event must not change.
    if record.is_test or any(reason.code in _ANOTHER_CARTONS for reason in inspection.reasons):
        return itself
    named = [(found, e) for e in inspection.parts if (found := _name_of(e, plant))]
    if not named:
        return itself
    (rank, _), first = min(named, key=lambda each: each[0][0])
    if rank in (_Rank.GS1_OBJECT, _Rank.OWN_OBJECT):
        return {"epcList": [*dict.fromkeys(uri for (own, uri), _ in named if own == rank)]}
    # The other views and labels show the same packs again.
    alike = (
        uri for (_, uri), e in named if (e.view, e.label_type) == (first.view, first.label_type)
    )
    return {"quantityList": [{"epcClass": k, "quantity": n} for k, n in Counter(alike).items()]}


def _name_of(label: Inspection, plant: str) -> tuple[_Rank, str] | None:
    values = label_values(label)
    gtin, serial, sscc = (values.get(source) for source in ("(01)", "(21)", "(00)"))
    if gtin and serial:
        return _Rank.GS1_OBJECT, _uri(_GS1, "01", gtin, "21", serial)
    if sscc:
        return _Rank.GS1_OBJECT, _uri(_GS1, "00", sscc)
    if gtin:
        lot = values.get("(10)") or values.get("batch") or ""
        return _Rank.GS1_CLASS, _uri(
            _GS1, "01", gtin, *(["10", lot] if _GS1_LOT.fullmatch(lot) else [])
        )
    if label.serials:
        return _Rank.OWN_OBJECT, _serial_uri(plant, label.serials[0])
    batch = next(filter(None, map(values.get, BATCH_SOURCES)), None)
    return (_Rank.OWN_CLASS, _uri(plant, "batch", batch)) if batch else None


def _serial_uri(plant: str, serial: SerialNumber) -> str:
    """A number is unique only within its scope, such as "box_number batch=K42 on case"."""
    limits = serial.scope.replace(" on ", " label=").split(" ")[1:]
    steps = [step for limit in limits for step in limit.split("=", 1)]
    return _uri(plant, "carton", *steps, serial.source, serial.value)


def _uri(root: str, *steps: str) -> str:
    return "/".join([root, *(quote(step, safe="") for step in steps)])


def _master_data(names: Names, is_tray: bool) -> dict[str, str]:
    """It holds for every object of the event, so not what differs between a tray's packs."""
    is_one_lot = len(names.batches) == 1 or (names.batches and not is_tray)
    data = {"cbvmda:lotNumber": names.batches[0]} if is_one_lot else {}
    for source, name in (("(15)", "bestBeforeDate"), ("(17)", "itemExpirationDate")):
        # Day 00 gives a month, which these cannot hold.
        days = [value for own, value in names.values if own == source]
        if [*map(len, days)] == [len("YYYY-MM-DD")]:
            data[f"cbvmda:{name}"] = days[0]
    return data


class Document:
    """An EPCISDocument that is written an event at a time, one to a line."""

    def __init__(self, file: IO[str], created: datetime) -> None:
        self.events = 0
        self._file = file
        empty = {
            "@context": _CONTEXT,
            "type": "EPCISDocument",
            "schemaVersion": "2.0",
            "creationDate": created.isoformat(timespec="seconds"),
            "epcisBody": {"eventList": []},
        }
        file.write(json.dumps(empty).removesuffix("]}}"))

    def add(self, event: dict[str, Any]) -> None:
        self._file.write(f"{',' if self.events else ''}\n{json.dumps(event, ensure_ascii=False)}")
        self.events += 1

    def finish(self) -> None:
        self._file.write("\n]}}\n")
