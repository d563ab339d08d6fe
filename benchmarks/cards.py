"""Grades conformance cards as `inspect` does, and holds each against its certificate.

The folder has the pictures and truth.jsonl, whose rows give `image`, `parameter`, `percent` and
`grade`. Exits 1 if more than one card gets another grade.
"""

import argparse
import json
import tempfile
from pathlib import Path

import labelgate

PARAMETERS = {"spots": "defects", "voids": "defects"}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    cards = [json.loads(line) for line in (folder / "truth.jsonl").read_text().splitlines()]
    wrong = 0
    with tempfile.TemporaryDirectory() as station, labelgate.Inspector(station) as inspector:
        for card in cards:
            (barcode,) = inspector.inspect(folder / card["image"]).reading.barcodes
            name = PARAMETERS.get(card["parameter"], card["parameter"].split()[-1])
            quality = barcode.quality
            own, overall = ("FDCBA"[int(each)] for each in (quality.grades[name], quality.overall))
            wrong += {own, overall} != {card["grade"]}
            print(
                "{image} {parameter}: certified {percent} {grade},".format(**card),
                f"measured {100 * quality.measured[name]:.1f} {own}, overall {overall}",
            )
    print(f"{len(cards) - wrong} of {len(cards)} get their certified grade")
    raise SystemExit(wrong > 1)


if __name__ == "__main__":
    main()
