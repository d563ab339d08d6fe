"""Teach each label type of a dataset from one of its photos, then evaluate the whole dataset.

The dataset's truth.jsonl must give each value's `printed` text. This goes through the command
line, as a user would.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

LABELGATE = str(Path(sys.executable).with_name("labelgate"))


def rows_of(dataset):
    return [json.loads(line) for line in (dataset / "truth.jsonl").read_bytes().splitlines()]


def teach_from(dataset, photos, station, spellings=(), without=()):
    """`spellings` are NAME=TEMPLATE, such as pieces={%s}PC, for values inside something longer."""
    templates = dict(spelling.split("=", 1) for spelling in spellings)
    for row in rows_of(dataset):
        if row["image"] in photos:
            fields = [
                f"--field={name}={templates.get(name, '%s') % text}"
                for name, text in row["printed"].items()
                if name not in without
            ]
            command = [LABELGATE, "teach", row["label_type"], dataset / row["image"], *fields]
            subprocess.run([*command, "--station", station], check=True, stdout=subprocess.DEVNULL)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", type=Path)
    parser.add_argument("photos", nargs="+", help="the file to teach each label type from")
    parser.add_argument("--spell", action="append", default=[], metavar="NAME=TEMPLATE")
    parser.add_argument("--without", action="append", default=[], metavar="FIELD")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as station:
        teach_from(options.dataset, options.photos, station, options.spell, options.without)
        subprocess.run([LABELGATE, "evaluate", options.dataset, "--station", station], check=False)


if __name__ == "__main__":
    main()
