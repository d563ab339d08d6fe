"""What other work costs a running line: verdict times with it and without.

    python benchmarks/beside_the_line.py watchers    # three clients on the live view
    python benchmarks/beside_the_line.py export      # `labelgate export`, again and again
    python benchmarks/beside_the_line.py broker      # the MQTT broker is killed, and stays dead

Rounds go in the order without, with, with, without, so that drift falls on both alike. A client
does what a browser does: it reads every event and fetches each new picture. Times are from the
trigger until the PLC has the verdict. It exits 1 if p99 grows by more than 10%.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

import many_records
import numpy as np
from live_line import LABELGATE, LiveLine, took_ms
from soak import Labels, render

from edge_app.station.channel import send
from edge_app.station.commands import GetStatus
from tests.plant.mosquitto import Broker

A_ROUND, DEADLINE_MS, MOST_GROWTH = 30, 2000, 0.10


def watch(line, leaving):
    seen = {None}
    with line.fetch(f"{line.address}/api/line/events") as events:
        while not leaving.is_set():
            if (event := events.readline()).startswith(b"data:"):
                live = json.loads(event[5:])
                shown = {each["picture"] for each in [live["carton"], *live["rejects"]] if each}
                for path in shown - seen:
                    line.fetch(line.address + path).read()
                seen |= shown


def export(line, leaving):
    """From another session and at the usual priority, as a person would start it."""
    while not leaving.is_set():
        with tempfile.TemporaryDirectory() as out:
            call = [*LABELGATE, "export", "--station", line.station, "--out", out]
            job = subprocess.Popen(call, stdout=subprocess.DEVNULL, start_new_session=True)
            while job.poll() is None and not leaving.wait(0.1):
                pass
            if job.returncode:
                raise RuntimeError("The export failed")
            job.kill()
            job.wait()


def dead_broker(broker, line, leaving):
    broker.kill()
    leaving.wait()
    broker.start()
    # Its catching up must not fall into a round that is the measure.
    newest = send(line.station, GetStatus()).last_record_id
    while broker.retained("labelgate/+/state")["last_record_id"] != newest:
        time.sleep(0.2)


def timed_round(line, parcels, work):
    leaving = threading.Event()
    with ThreadPoolExecutor() as pool:
        workers = [pool.submit(each, line, leaving) for each in work]
        try:
            cartons = line.run(parcels)
        finally:
            leaving.set()
    for worker in workers:
        worker.result()
    return [took_ms(carton) or DEADLINE_MS for carton in cartons]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("work", choices=("watchers", "export", "broker"))
    parser.add_argument("--rounds", type=int, default=24, help="a multiple of four")
    parser.add_argument("--per-minute", type=float, default=300)
    options, labels = parser.parse_args(), Labels()
    work = [watch] * 3 if options.work == "watchers" else [export]
    rounds = {"with": [], "without": []}
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as parts:
        settings = {}
        if options.work == "broker":
            broker = parts.enter_context(closing(Broker(Path(scratch))))
            work, settings = [partial(dead_broker, broker)], {"mqtt": {"url": broker.url}}
        station = Path(scratch, "station")
        station.mkdir()
        labels.teach(station)
        if not settings:  # A broker would be sent them all first.
            many_records.grow(station, 20_000)
        parcels = [render(labels, Path(scratch), n) for n in range(A_ROUND * (options.rounds + 1))]
        warming, *batches = (parcels[n : n + A_ROUND] for n in range(0, len(parcels), A_ROUND))
        with LiveLine(station, options.per_minute, DEADLINE_MS, **settings) as line:
            line.run(warming)
            for number, batch in enumerate(batches):
                phase = "with" if number % 4 in (1, 2) else "without"
                rounds[phase].append(timed_round(line, batch, work if phase == "with" else []))
    for phase, times in rounds.items():
        p50, p99 = np.percentile(times, (50, 99))
        print(f"{np.size(times)} cartons {phase}: p50 {p50:.0f} ms, p99 {p99:.0f} ms")

    def growth(pick):
        return np.divide(*(np.percentile(pick(times), 99) for times in rounds.values())) - 1

    random = np.random.default_rng(0)
    resampled = [growth(lambda times: random.choice(times, len(times))) for _ in range(2000)]
    low, high = np.percentile(resampled, (2.5, 97.5))
    print(f"p99 changes by {growth(np.array):+.0%}, with 95% between {low:+.0%} and {high:+.0%}")
    sys.exit(int(growth(np.array) > MOST_GROWTH))


if __name__ == "__main__":
    main()
