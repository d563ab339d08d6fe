"""A running station on the terminal. A slow or blocked terminal never holds up a verdict."""

import logging
import queue
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from rich.live import Live
from rich.text import Text

from edge_app.cli.common import console, messages, printable
from edge_app.errors import UserError
from edge_app.records.rows import Record
from edge_app.station.channel import send
from edge_app.station.commands import GetStatus
from edge_app.station.status import Counts

_MOST_LINES_WAITING = 10_000


class Output(logging.Handler):
    """Prints records and the station's log from a thread. What cannot wait is left out."""

    def __init__(self) -> None:
        super().__init__()
        self._lines: queue.Queue[Callable[[], None] | None] = queue.Queue(_MOST_LINES_WAITING)
        self._thread = threading.Thread(target=self._print, daemon=True)

    def __enter__(self) -> "Output":
        self._thread.start()
        log = logging.getLogger("edge_app")
        log.setLevel(logging.INFO)
        log.addHandler(self)
        return self

    def __exit__(self, *_: object) -> None:
        logging.getLogger("edge_app").removeHandler(self)
        self._lines.put(None)
        self._thread.join()

    def emit(self, record: logging.LogRecord) -> None:
        style = "yellow" if record.levelno >= logging.WARNING else None
        text = "\n".join(map(printable, self.format(record).splitlines()))
        self._queue(partial(messages.print, text, style=style))

    def show(self, record: Record) -> None:
        self._queue(lambda: console.print(record_line(record), soft_wrap=True))

    def _queue(self, line: Callable[[], None]) -> None:
        with suppress(queue.Full):
            self._lines.put_nowait(line)

    def _print(self) -> None:
        while line := self._lines.get():
            # rich exits when its pipe breaks, but the cartons still need their verdicts.
            with suppress(OSError, SystemExit):
                line()


def record_line(record: Record) -> Text:
    inspection = record.inspection
    read = (field.value or "?" for field in inspection.reading.fields.values())
    detail = "; ".join(reason.message for reason in inspection.reasons) or "  ".join(read)
    took = "" if record.latency_ms is None else f"{record.latency_ms:.0f} ms"
    recipes = dict.fromkeys(each.label_type for each in inspection.parts)
    words = (record.source, *recipes, detail)
    return Text.assemble(
        f"{record.carton_id:>5} ",
        ("PASS  ", "green") if inspection.verdict == "pass" else ("REJECT", "bold red"),
        (f" {took:>7}  ", "dim"),
        printable("  ".join(filter(None, words))),
    )


def summary(counts: Counts) -> str:
    cartons = "1 carton" if counts.triggers == 1 else f"{counts.triggers} cartons"
    tests = f"; and {counts.test} in tests" if counts.test else ""
    return (
        f"{cartons}: {counts.passed} passed, {counts.rejected} rejected, "
        f"{counts.not_inspected} not inspected{tests}"
    )


def status_bar(station: Path) -> Live:
    """Stays under the scrolling records, on a terminal."""

    def render() -> Text:
        try:
            status = send(station, GetStatus())
        except UserError:
            return Text()
        state = status.hold.message if status.hold else status.state.capitalize()
        p99 = f" | p99 {status.latency_p99_ms:.0f} ms" if status.latency_p99_ms else ""
        text = f" {state} | {summary(status.counts)}{p99} | Ctrl-C stops "
        return Text(printable(text), style="reverse", no_wrap=True, overflow="ellipsis")

    return Live(get_renderable=render, console=console, refresh_per_second=2, transient=True)


@contextmanager
def stopping_on_signals(stop: Callable[[], None]) -> Iterator[None]:
    numbers = (signal.SIGINT, signal.SIGTERM)
    before = [signal.signal(number, lambda *_: stop()) for number in numbers]
    try:
        yield
    finally:
        for number, handler in zip(numbers, before, strict=True):
            signal.signal(number, handler)
