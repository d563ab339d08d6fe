"""What the supervisor gives every part of a running station."""

from contextlib import ExitStack
from dataclasses import dataclass

from edge_app.records.writer import Writer
from edge_app.station.alarms import Alarms
from edge_app.station.recorder import Recorder
from edge_app.station.run_config import RunConfig
from edge_app.station.worker import Post


@dataclass(frozen=True)
class Shared:
    run: RunConfig
    records: Writer
    recorder: Recorder
    alarms: Alarms
    post: Post
    resources: ExitStack
