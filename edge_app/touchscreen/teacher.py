"""Teaching needs the OCR models, so it runs in a short-lived process of low priority."""

import multiprocessing
import os
import secrets
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Concatenate, NamedTuple, ParamSpec, TypeVar

from edge_app.approval.into_service import Assessment
from edge_app.engines.weights import Weights
from edge_app.errors import UserError
from edge_app.label.base import Corners
from edge_app.label.inspection import Inspection
from edge_app.reader.lens import Lens
from edge_app.station.worker import stay_with_parent
from edge_app.touchscreen.design import Design

IDLE_S = 90
_MOST_DRAFTS = 4
_NICENESS = 5
"""On top of the web process's own. Much more, and teaching would starve on a busy line."""
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Source:
    """All that the process needs to take up a lesson again after it has ended."""

    models: Path | Weights | None
    photo: bytes
    lens: Lens | None = None
    station: Path | None = None
    """Its approved networks take the place of those in `models`."""
    outline: Corners | None = None
    opened: str | None = None
    """The recipe that is being changed, in place of a photo."""
    version: int | None = None
    """Of that recipe. None is its file."""


@dataclass(frozen=True)
class Tried:
    design: Design
    assessment: Assessment
    notes: list[str]
    own: Inspection
    """Of the photo that it is taught from. A recipe that was opened has its reference."""

    @property
    def needs_consent(self) -> bool:
        found = self.assessment
        return bool(found.to_accept or self.notes) and not found.objections


@dataclass
class Draft:
    source: Source
    pictures: dict[str, bytes] = field(default_factory=dict)
    good: list[tuple[str, bytes]] = field(default_factory=list)
    """More good photos, by the names that messages call them."""
    tried: Tried | None = None
    saved: tuple[Design, int] | None = None
    """What was last approved, and its version."""


class _Step(NamedTuple):
    done: int
    total: int


_to_parent: list[Connection] = []


def report_progress(done: int, total: int) -> None:
    """From the teacher's process."""
    for pipe in _to_parent:
        pipe.send(_Step(done, total))


class Teacher:
    def __init__(self, models: Path | Weights | None) -> None:
        self.models = models
        self._drafts: dict[str, Draft] = {}
        self._turn, self._keeping = threading.Lock(), threading.Lock()
        self._pipe: Connection | None = None
        self._process: BaseProcess | None = None
        self._working_on: Source | None = None
        self.progress = (0, 0)

    def keep(self, draft: Draft) -> str:
        key = secrets.token_hex(8)
        with self._keeping:
            self._drafts = dict([*self._drafts.items(), (key, draft)][-_MOST_DRAFTS:])
        return key

    def draft(self, key: str) -> Draft:
        with self._keeping:
            if draft := self._drafts.pop(key, None):
                self._drafts[key] = draft  # The one that is worked on is the last to go.
                return draft
        raise UserError("That photo is no longer held. Take it again")

    def run(
        self,
        work: Callable[Concatenate[Source, Arguments], Result],
        source: Source,
        *arguments: Arguments.args,
        **keywords: Arguments.kwargs,
    ) -> Result:
        with self._turn:
            self._working_on = source
            # The second try is for a process that has ended, as it does when left idle.
            for _ in range(2):
                if self._pipe is None:
                    self._pipe, self._process = _start()
                if self._working_on is None:
                    break
                try:
                    self._pipe.send(partial(work, source, *arguments, **keywords))
                    self.progress = (0, 0)
                    while isinstance(message := self._pipe.recv(), _Step):
                        self.progress = message
                    answer: Result | UserError = message
                except (EOFError, OSError):
                    self._pipe = None
                    continue
                if isinstance(answer, UserError):
                    raise answer
                return answer
        raise UserError("Teaching was interrupted. Try again")

    def cancel(self, source: Source) -> None:
        """End the work on this source. That saves nothing, so its process can just be killed."""
        if self._working_on is source:
            self._working_on = None
            if self._process:
                self._process.kill()


def _start() -> tuple[Connection, BaseProcess]:
    ours, theirs = multiprocessing.Pipe()
    with theirs:
        spawning = multiprocessing.get_context("spawn")
        process = spawning.Process(target=_serve, args=(theirs,), name="teacher", daemon=True)
        process.start()
    threading.Thread(target=process.join, daemon=True).start()
    return ours, process


def _serve(pipe: Connection) -> None:
    os.nice(_NICENESS)
    stay_with_parent()
    _to_parent.append(pipe)
    with suppress(EOFError):
        while pipe.poll(IDLE_S):
            work = pipe.recv()
            try:
                pipe.send(work())
            except UserError as error:
                # A subclass with arguments of its own could not be unpickled.
                pipe.send(UserError(str(error)).at(*error.places))
