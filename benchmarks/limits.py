"""Tables and pictures past their limits, and at ten times their usual size.

    python benchmarks/limits.py refusals [--only WORD]    # 1 GB of scratch files
    python benchmarks/limits.py growth [--only WORD]

Each case is the real command in a process of its own, so Python's start is in its time. A refusal
must name its limit within 5 s and 500 MB. Ten times the work may take ten times the time and
memory, beyond what the command takes for next to no work. Exits 1 if a case fails.
"""

import argparse
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

import large_files as files
from live_line import WITH_PEAK, apart, teach_layouts

MOST_S, MOST_MB = 5, 500
NOISE_S, NOISE_MB, NOISE_SHARE = 0.5, 30, 1.25
GIVE_UP_S = 200

LOAD, INSPECT = ("catalog", "load"), ("inspect",)
TEACH = ("teach", "new", f"--field=batch={files.PRINTED['batch']}")
TEACH_PAGE = ("teach", "new", "--field=batch=K4072-118")

# The command, what writes its file, with which arguments, and the words that name the limit.
REFUSALS = {
    "CSV of 1,000,001 rows": (LOAD, files.csv, (1_000_001,), "1,000,000 rows"),
    "CSV of 1,000,001 rows, 190 MB": (LOAD, files.csv, (1_000_001, 3, 160), "1,000,000 rows"),
    "CSV of 201 columns, 190 MB": (LOAD, files.csv, (48_000, 201), "200 columns"),
    "CSV whose last cell is too long": (LOAD, files.csv, (999_999, 3, 160, 2001), "2,000 char"),
    "CSV of 210 MB": (LOAD, files.csv, (900_000, 3, 210), "200 MB"),
    "CSV of one line, 190 MB": (LOAD, files.repeated, ("a,", 95_000_000), "a row of more"),
    "CSV of 190,000,000 empty lines": (LOAD, files.repeated, ("\n", 190_000_000), "1,000,000 rows"),
    "SQLite, 1,000,001 rows": (LOAD, files.sqlite, (1_000_001, 20), "1,000,000 rows"),
    "SQLite, 201 columns": (LOAD, files.sqlite, (48_000, 201), "200 columns"),
    "SQLite whose last cell is too long": (LOAD, files.sqlite, (999_999, 10, 2001), "2,000 char"),
    "SQLite, a cell of 200 MB": (LOAD, files.sqlite, (10, 3, 200_000_000), "2,000 char"),
    "XLSX whose last cell is too long": (LOAD, files.xlsx, (999_999, 3, 0, 2001), "2,000 char"),
    "XLSX of 1,000,001 rows": (LOAD, files.xlsx, (1_000_001, 5), "1,000,000 rows"),
    "XLSX of 201 columns": (LOAD, files.xlsx, (20_000, 201), "200 columns"),
    "XLSX that unpacks to 600 MB": (LOAD, files.swollen, ("row", " ", 600_000_000), "500 MB"),
    "XLSX, 100,000,000 cells in a row": (LOAD, files.swollen, ("row", "<c/>", 10**8), "columns"),
    "XLSX, a cell of 400 MB": (LOAD, files.swollen, ("t", "x", 400_000_000), "characters"),
    "XLSX, 50,000,000 empty rows": (
        LOAD,
        files.swollen,
        ("sheetData", "<row/>", 5 * 10**7),
        "rows",
    ),
    "XLSX, a row numbered 2,000,000,000": (
        LOAD,
        files.swollen,
        ("sheetData", '<row r="2000000000"/>', 1),
        "rows",
    ),
    "XLSX, 800,000 styles": (LOAD, files.swollen, ("cellXfs", "<xf/>", 800_000), "styles"),
    **{
        f"{kind} of 101 megapixels": (INSPECT, files.blank, (kind, mode, 10_050), "100 megapixels")
        for kind, mode in (
            ("JPEG", "RGB"),
            ("PNG", "RGBA"),
            ("TIFF", "L"),
            ("BMP", "L"),
            ("WEBP", "L"),
        )
    },
    "PNG of 900 megapixels": (INSPECT, files.blank, ("PNG", "1", 30_000), "100 megapixels"),
    "PNG of 101 megapixels, to `teach`": (TEACH, files.blank, ("PNG", "L", 10_050), "100 megapix"),
    "A small JPEG with 1 GB after it": (INSPECT, files.padded_jpeg, (10**9,), ""),
}
# The command, what writes its file, and the arguments for the least, usual and tenfold work.
GROWTH = {
    "CSV, 100,000 rows": (LOAD, files.csv, [(10,), (100_000,), (1_000_000,)]),
    "CSV, 20 columns": (LOAD, files.csv, [(10,), (10_000, 20), (10_000, 200)]),
    "SQLite, 100,000 rows": (LOAD, files.sqlite, [(10,), (100_000,), (1_000_000,)]),
    "XLSX, 20,000 rows": (LOAD, files.xlsx, [(10,), (20_000,), (200_000,)]),
    "XLSX, 2,000 merged cells": (
        LOAD,
        files.xlsx,
        [(10,), (4000, 3, 2000), (40_000, 3, 20_000)],
    ),
    "`inspect`, a JPEG of 5 megapixels": (INSPECT, files.carton, [(1,), (5,), (50,)]),
    "`inspect`, an RGBA PNG of 9.9": (INSPECT, files.carton, [(1,), (9.9, "RGBA"), (99, "RGBA")]),
    "`inspect`, a 16-bit PNG of 9.9": (INSPECT, files.carton, [(1,), (9.9, "I;16"), (99, "I;16")]),
    "`inspect`, a page of text of 1.3": (INSPECT, files.page, [(0.1,), (1.3,), (13,)]),
    "`inspect`, 20 alike recipes and another job": (
        (*INSPECT, "--recipe=type-0"),
        files.alike,
        [(2,), (20,), (200,)],
    ),
    "`inspect`, 20 alike recipes and no job": (INSPECT, files.alike, [(2,), (20,), (200,)]),
    "`teach`, a JPEG of 5 megapixels": (TEACH, files.carton, [(1,), (5,), (50,)]),
    "`teach`, a page of text of 1.3": (TEACH_PAGE, files.page, [(0.1,), (1.3,), (13,)]),
}


@dataclass(frozen=True)
class Cost:
    cpu_s: float
    peak_mb: float
    status: int
    said: str

    def __str__(self) -> str:
        return f"{'over ' * (self.status < 0)}{self.cpu_s:.1f} s, {self.peak_mb:.0f} MB"


def cost_of(taught: Path, command: tuple, write, arguments: tuple) -> Cost:
    """In a copy of the station. The time is the CPU's, which other work hardly changes."""
    with TemporaryDirectory() as scratch, TemporaryFile("w+") as output:
        station = shutil.copytree(taught, Path(scratch, "station"))
        source = apart(write, Path(scratch), *arguments)
        call = ["prlimit", f"--cpu={GIVE_UP_S}", sys.executable, "-c", WITH_PEAK, *command, source]
        process = subprocess.Popen(
            [*call, "--station", station], stdin=subprocess.DEVNULL, stdout=output, stderr=output
        )
        _, status, used = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        words = output.read().split()
    peak_kb = int(words.pop()) if process.returncode >= 0 else used.ru_maxrss
    cpu_s = used.ru_utime + used.ru_stime
    return Cost(cpu_s, peak_kb * 1024 / 1e6, process.returncode, " ".join(words))


def refusal(taught: Path, command: tuple, write, arguments: tuple, words: str) -> tuple[str, bool]:
    cost = cost_of(taught, command, write, arguments)
    if cost.status not in (1, 2) or words not in cost.said or "Traceback" in cost.said:
        return f"{cost} | {cost.said[-150:]}", False
    return str(cost), cost.cpu_s <= MOST_S and cost.peak_mb <= MOST_MB


def growth(taught: Path, command: tuple, write, sizes: list[tuple]) -> tuple[str, bool]:
    least, usual, large = costs = [cost_of(taught, command, write, each) for each in sizes]

    def is_in_step(measure: str, noise: float) -> bool:
        start, one, ten = (getattr(each, measure) for each in costs)
        return ten - start <= 10 * NOISE_SHARE * max(one - start, noise)

    figures = f"{least} | {usual} | {large}"
    # A carton may be rejected, and a page refused as no label.
    is_done = large.status in ((0,) if command in (LOAD, TEACH) else (0, 1))
    if not is_done or "Traceback" in large.said:
        return f"{figures} | {large.said[-150:]}", False
    return figures, is_in_step("cpu_s", NOISE_S) and is_in_step("peak_mb", NOISE_MB)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("part", choices=["refusals", "growth"])
    parser.add_argument("--only", default="", help="the cases with this in their name")
    options, failures = parser.parse_args(), 0
    cases, measure = (REFUSALS, refusal) if options.part == "refusals" else (GROWTH, growth)
    with TemporaryDirectory() as station:
        apart(teach_layouts, Path(station), [files.LAYOUT])
        for name, case in cases.items():
            if options.only in name:
                figures, holds = measure(Path(station), *case)
                failures += not holds
                print(f"| {name} | {figures} |", "" if holds else "FAILS", flush=True)
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()
