"""Naming fields with no recipe, on rendered layouts that nothing was trained or fitted on.

`freeform` is the tagger's own generator, with test seeds. `classic` is the simulator of the other
benchmarks, whose labels the tagger never saw, some with captions in no known language.
This goes through the command line.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from random import Random

from edge_app.evaluation.dataset import TRUTH_NAME
from edge_app.reader.images import save_image
from edge_app.simulator.freeform.design import make_design
from edge_app.simulator.freeform.other_source import write_other_source
from edge_app.simulator.freeform.photo import TEST_SEEDS, photograph

LABELGATE = str(Path(sys.executable).with_name("labelgate"))


def write_dataset(seeds: Iterable[int], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / TRUTH_NAME).open("w", encoding="utf-8") as truth:
        for seed in seeds:
            design = make_design(seed)
            row = {"image": f"freeform_{seed}.jpg", "fields": design.fields}
            save_image(folder / f"freeform_{seed}.jpg", photograph(design, Random(seed))[0])
            print(json.dumps(row, ensure_ascii=False), file=truth)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=["freeform", "classic"])
    parser.add_argument("--layouts", type=int, default=100)
    parser.add_argument("--first", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        write = write_dataset if options.kind == "freeform" else write_other_source
        write(TEST_SEEDS[options.first :][: options.layouts], Path(folder))
        subprocess.run([LABELGATE, "evaluate", folder, "--station", folder], check=True)


if __name__ == "__main__":
    main()
