"""A trace as a table, CSV or JSON. Each prints as it reads, and returns the count of cartons."""

import csv
import json
import sys
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from rich.cells import cell_len

from edge_app.cli.common import messages, printable
from edge_app.messages.catalogs import NAMES
from edge_app.records.export.columns import TRACE_HEADINGS, csv_cell, trace_cells
from edge_app.records.question import Doubt
from edge_app.records.trace import Trace

_ON_SCREEN = (*TRACE_HEADINGS[:9], "uncertain")
_ROWS_ALIGNED = 1000


def as_table(trace: Trace) -> int:
    counts: Counter[str] = Counter()
    doubts: Counter[Doubt] = Counter()

    def rows() -> Iterator[list[str]]:
        for found in trace:
            cells, record = (
                dict(zip(TRACE_HEADINGS, trace_cells(found), strict=True)),
                found.detail.record,
            )
            counts["test" if record.is_test else str(cells["verdict"])] += 1
            if record.is_test:
                cells["verdict"] = f"{cells['verdict']} (test)"
            doubts.update(found.doubts)
            yield [printable(str(cells[name] or "")) for name in _ON_SCREEN]

    remaining = rows()
    while page := list(islice(remaining, _ROWS_ALIGNED)):
        page.insert(0, list(_ON_SCREEN))
        widths = [max(map(cell_len, column)) for column in zip(*page, strict=True)]
        for row in page:
            padded = zip(row, widths, strict=True)
            print("  ".join(cell + " " * (to - cell_len(cell)) for cell, to in padded).rstrip())
    others = "".join(f", {counts[kind]} {kind}" for kind in ("bypassed", "test") if counts[kind])
    print(f"{counts.total()} cartons: {counts['pass']} passed, {counts['reject']} rejected{others}")
    for doubt, count in doubts.items():
        print(f"{count} uncertain, {doubt}: {NAMES['doubt'][doubt]}")
    for line in trace.findings() if counts else ():
        print(printable(line))
    return counts.total()


def as_csv(trace: Trace) -> int:
    table, count = csv.writer(sys.stdout), 0
    table.writerow(TRACE_HEADINGS)
    for found in trace:
        table.writerow(map(csv_cell, trace_cells(found)))
        count += 1
    for line in trace.findings() if count else ():
        messages.print(printable(line))
    return count


def as_json(trace: Trace) -> int:
    count = 0
    print('{"cartons": [', end="")
    for found in trace:
        detail, names = found.detail, found.names
        carton = {
            "verdict": detail.record.inspection.verdict,
            "batch": names.batches[0] if names.batches else None,
            "serials": names.serials,
            "uncertain": found.doubts,
            **detail.model_dump(mode="json"),
        }
        print(f"{',' if count else ''}\n{json.dumps(carton, ensure_ascii=False)}", end="")
        count += 1
    gaps = trace.gaps()
    findings = {
        "gaps": None if gaps is None else [gap.model_dump() for gap in gaps],
        "duplicates": [duplicate.model_dump() for duplicate in trace.duplicates()],
    }
    print(f"\n], {json.dumps(findings, ensure_ascii=False)[1:]}")
    return count
