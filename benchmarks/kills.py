"""kill -9 of the real `labelgate run`, again and again, on a belt that never stops for it.

    python -m benchmarks.kills --out kills

Half of the kills come at a random moment. The others come within 30 ms of the start of a commit,
where a pass is written and then signalled. After each, and before the station can mend anything,
every pass that was ever offered to the PLC must be in the database, and `verify` must be clean.

With --replay each picture is read once, beforehand, and processes are forked instead of started
anew. The supervisor, the database and the link are the same, but they carry twice the cartons,
and a restart costs a tenth.
"""

import argparse
import json
import multiprocessing
import os
import sys
import time
import zlib
from functools import partial
from pathlib import Path
from random import Random

from edge_app.cli.main import app
from edge_app.engines import weights as weights_module
from edge_app.engines.weights import Weights, find_weights
from edge_app.inspector import Inspector
from edge_app.label.inspection import Inspection
from edge_app.plc.registers import StationBit, StationBlock, Verdict
from edge_app.reader.images import load_image
from edge_app.reader.models import Models, load_models
from edge_app.reader.template import Template
from edge_app.records.reader import Reader
from edge_app.records.verify import verify
from edge_app.settings.recipes import load_recipes
from edge_app.station import readers, supervisor  # noqa: F401  Loaded once, before the forks.
from edge_app.station.frames import SharedFrame
from edge_app.station.reader_service import Loaded
from tests.station.rig import Rig, Stock, wait_until


class ReplayingReader:
    inspections: dict[int, Inspection] = {}

    def __init__(self, *_: object) -> None:
        pass

    def load(self, **_: object) -> Loaded:
        return Loaded({}, None)

    def inspect(self, frame: SharedFrame, **_: object) -> Inspection:
        return self.inspections[zlib.crc32(frame.pixels())]

    def close(self) -> None:
        pass


def read_once(stock: Stock, models: Models) -> dict[int, Inspection]:
    (label,) = load_recipes(stock.station)
    templates, frames = [Template(label)], [load_image(each.picture) for each in stock.parcels]
    return {
        zlib.crc32(frame): Inspector(templates, models).inspect(frame, now=None) for frame in frames
    }


def run_replaying(station: Path, weights: Weights, inspections: dict[int, Inspection]) -> None:
    os.setsid()
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    ReplayingReader.inspections, readers.ReaderService = inspections, ReplayingReader
    weights_module.find_weights = lambda *_: weights
    forking = multiprocessing.get_context("fork")
    multiprocessing.get_context = lambda _: forking
    app(["run", "--simulated-camera", "--station", str(station)])


def start_replaying(rig: Rig, *arguments: object) -> None:
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([name for name in sys.modules if name.startswith("edge_app.")])
    rig.process = context.Process(target=run_replaying, args=(rig.station, *arguments))
    rig.process.start()
    rig.process.wait = rig.process.join


def overhear_passes(rig: Rig) -> set[int]:
    """Every pass on the wire, whether or not the PLC then takes it."""
    offered: set[int] = set()
    with rig.plc.program() as program:
        receive = program.receive

        def overheard(block: StationBlock, *more: object) -> None:
            if block.bits & StationBit.RESULT_VALID and block.verdict == Verdict.PASS:
                offered.add(block.result_id)
            receive(block, *more)

        program.receive = overheard
    return offered


def await_a_commit(log: Path) -> None:
    written = log.stat().st_mtime_ns
    while log.stat().st_mtime_ns == written:
        time.sleep(0.0005)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--out", type=Path, required=True, help="a new folder")
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--replay", action="store_true", help="quicker, with no models")
    options, random = parser.parse_args(), Random(0)
    folder = options.out.resolve()
    (folder / "stock").mkdir(parents=True)
    weights = find_weights(None)
    models = load_models(weights)
    stock = Stock.make(folder / "stock", models)
    rig = Rig(stock, folder, line={"stop_after_rejects": None, "confirm_rejects_s": None})
    start = rig.start
    if options.replay:
        start = partial(start_replaying, rig, weights, read_once(stock, models))
        rig.belt.per_minute *= 2
    offered, lost, problems = overhear_passes(rig), set(), set()
    with rig.parts:
        for kill in range(1, options.kills + 1):
            before = len(offered)
            start()
            if kill == 1:
                rig.wait_for_ready()
                rig.run_belt()
            wait_until(lambda before=before: len(offered) > before, "a pass")
            time.sleep(random.uniform(0, 180 / rig.belt.per_minute))
            if kill % 2:
                await_a_commit(rig.station / "records.db-wal")
                time.sleep(0.03 * random.random() ** 3)
            rig.kill()
            time.sleep(0.1)  # For what is still on the wire.
            with Reader(rig.station) as reader:
                with reader.reading() as connection:
                    query = "SELECT carton_id FROM inspections WHERE verdict = 'pass'"
                    passes = set(connection.exec_driver_sql(query).scalars())
                lost |= offered - passes
                problems.update(verify(reader, pictures=kill == options.kills).problems)
                records = reader.count()
            print(f"Kill {kill}: {len(offered)} passes, {len(lost)} lost", file=sys.stderr)
    result = {
        "kills": options.kills,
        "a_minute": round(rig.belt.per_minute),
        "records": records,
        "passes_told": len(offered),
        "passes_lost": sorted(lost),
        "escapes": sum(carton.has_escaped for carton in rig.left),
        "verify": sorted(problems),
    }
    print(json.dumps(result, indent=2))
    sys.exit(1 if lost or problems or result["escapes"] else 0)


if __name__ == "__main__":
    main()
