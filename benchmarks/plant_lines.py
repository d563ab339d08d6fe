"""How far the plant's page is behind ten stations that make 600 cartons a minute each.

    python benchmarks/plant_lines.py    # needs Debian's postgresql and mosquitto

A station here has no camera and reads nothing: it commits made-up records and their outcomes on
time, and claims the cores for 80 ms of each 100, as a reader does. Its database, its commands and
its forwarding to PostgreSQL and to MQTT are the real ones. A carton's lag is from its trigger until
the stream that a browser follows counts it. It exits 1 if any takes 2 s.
"""

import argparse
import json
import multiprocessing
import queue
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from datetime import datetime
from pathlib import Path
from types import SimpleNamespace

import many_records
import numpy as np

from edge_app.maintenance.priority import InspectionPriority
from edge_app.plant.forwarding import Forwarding
from edge_app.records.writer import Writer
from edge_app.settings.config import Config
from edge_app.station.alarms import Alarms
from edge_app.station.channel import serving_commands
from edge_app.station.commands import GetStatus
from edge_app.station.status import Status

PITCH_S, READING_S, MOST_S = 0.1, 0.08, 2.0


def run_station(folder, number, config, count, start):
    work, ready = queue.SimpleQueue(), Status(state="ready", ready=True)
    with ExitStack() as parts:
        writer = parts.enter_context(Writer(folder))
        writer.start_run(config.name)
        priority = parts.enter_context(closing(InspectionPriority(folder)))
        parts.enter_context(serving_commands(folder, [GetStatus], lambda _: ready))
        run = SimpleNamespace(folder=folder, config=config)
        shared = SimpleNamespace(run=run, alarms=Alarms(), post=work.put, resources=parts)
        forwarding = Forwarding(shared)

        def turn_until(is_due):
            while not is_due():
                while not work.empty():
                    work.get()()
                forwarding.step(time.monotonic(), False)
                time.sleep(0.02)

        turn_until(lambda: start.value)
        for index in range(count):
            trigger = triggered(start.value, number, index)
            time.sleep(max(0, trigger - time.time()))
            priority.claim(True)
            turn_until(lambda at=trigger: time.time() > at + READING_S - 0.01)
            record = many_records.record(number * 10**6 + index + 1)
            moment = datetime.fromtimestamp(trigger).astimezone()
            added = writer.add(record.model_copy(update={"time": moment}))
            priority.claim(False)
            is_pass = added.inspection.verdict == "pass"
            writer.add_outcome(added.id, "passed_exit" if is_pass else "reject_confirmed")
        ended = time.monotonic()
        turn_until(lambda: forwarding.is_finished(ended, True))


def triggered(start, number, index):
    return start + (index + number / 10) * PITCH_S


def watch(client, stations, count, start):
    lags = {number: [] for number in range(stations)}
    with client.stream("GET", "/api/plant/events") as stream:
        for line in stream.iter_lines():
            shown = json.loads(line[5:])["lines"] if line.startswith("data:") else []
            if len(shown) == stations and not start.value:
                start.value = time.time() + 5
            for each in shown:
                number = int(each["state"]["station"].removeprefix("line-"))
                new = range(len(lags[number]), each["cartons"])
                lags[number] += [time.time() - triggered(start.value, number, n) for n in new]
            if all(len(each) == count for each in lags.values()):
                return np.concatenate([*lags.values()])
    raise RuntimeError("The page ended")


def main():
    # Not at the top, which each station's processes import again.
    from tests.plant.mosquitto import Broker
    from tests.plant.page import plant_page
    from tests.records.postgres import running_cluster

    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--stations", type=int, default=10)
    parser.add_argument("--seconds", type=int, default=120, help="under an hour")
    options, spawning = parser.parse_args(), multiprocessing.get_context("spawn")
    count, start = round(options.seconds / PITCH_S), spawning.Value("d", 0)
    with ExitStack() as parts:
        scratch = Path(parts.enter_context(tempfile.TemporaryDirectory()))
        url = parts.enter_context(running_cluster()).new_database()
        broker = parts.enter_context(closing(Broker(scratch)))
        client = parts.enter_context(plant_page(url))
        for number in range(options.stations):
            name = f"line-{number}"
            (scratch / name).mkdir()
            config = Config(name=name, plant_database={"url": url}, mqtt={"url": broker.url})
            arguments = (scratch / name, number, config, count, start)
            station = spawning.Process(target=run_station, args=arguments)
            station.start()
            parts.callback(station.join)
        lags = watch(client, options.stations, count, start)
    p50, p99 = np.percentile(lags, (50, 99))
    print(f"{len(lags)} cartons: lag p50 {p50:.2f} s, p99 {p99:.2f} s, longest {lags.max():.2f} s")
    sys.exit(int(lags.max() >= MOST_S))


if __name__ == "__main__":
    main()
