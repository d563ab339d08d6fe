"""A run over a folder or a video. It has no belt, so nothing is late and nobody is waited for."""

import logging
from dataclasses import replace

from edge_app.errors import UserError
from edge_app.plc.handshake import Commanded, Event, Restarted, Result
from edge_app.plc.interlock import Stop
from edge_app.station.line import Line
from edge_app.station.plc_side import PlcSide
from edge_app.station.quality.procedures import Procedures
from edge_app.station.quality.unchecked import Texts, described
from edge_app.station.readiness import Facts
from edge_app.station.status import Hold

log = logging.getLogger(__name__)

PLC_PATIENCE_S = 10
_PREFETCH_BELOW_BYTES = 160 * 2**20
"""For each reader: a 24 MP photo that is being read, and one whose picture is being saved."""


def _is_from_before(event: Event) -> bool:
    return isinstance(event, Restarted) or (isinstance(event, Commanded) and event.was_standing)


class ListeningPlc(PlcSide):
    """It is told each verdict, and needs no heartbeat."""

    _offered: tuple[Result | None, float] = (None, 0.0)

    def _is_worth_waiting_for(self) -> bool:
        return False

    @property
    def stop(self) -> Stop | None:
        return None

    def _handle(self, events: list[Event]) -> None:
        super()._handle([event for event in events if not _is_from_before(event)])

    def problem(self, now: float) -> str | None:
        is_answering = now - self.handshake.heard_at < self._run.config.plc.timeout_ms / 1000 + 1
        return None if is_answering else super().problem(now)

    def step(self, now: float) -> None:
        """It is waited for once, and not again while it stays silent."""
        self._handle(self.handshake.expire(now))
        result, since = self._offered
        if result is not self.handshake.result:
            self._offered = (self.handshake.result, now)
        elif result and (now - since > PLC_PATIENCE_S or (self.undelivered and self.problem(now))):
            self.flush()


class Replay(Line):
    _plc_side = ListeningPlc
    _warned_of: Texts | None = None

    def _hold(self, facts: Facts) -> Hold | None:
        return super()._hold(
            replace(
                facts, camera=self._flow.cameras.failure, link=None, is_enabled=True, set_up=None
            )
        )

    def _no_job(self) -> str | None:
        """With none, each label is judged by its own recipe, as `inspect` does."""
        return self._misfit()

    def _awaited_choice(self) -> Hold | None:
        if (texts := self._unchecked()) and texts != self._warned_of:
            self._warned_of = texts
            log.warning("%s", described(texts))
        return None

    def _refusal(self) -> Hold | None:
        return Hold(code="no_job", message=misfit) if (misfit := self._misfit()) else None

    def _announce(self, held: Hold | None) -> None:
        pass

    def _follow_procedures(self) -> Procedures:
        return Procedures()

    def _may_grab(self, now: float) -> bool:
        """The source waits for every stage after it."""
        results = self._plc.handshake.results_waiting if self._plc else 0
        places = self._run.pace.queue_size
        most_bytes = (places - 1) * _PREFETCH_BELOW_BYTES
        has_room = len(self._flow) < places and self._flow.held_bytes < most_bytes
        return has_room and results < 4 and self._hold(self._facts(now)) is None

    @property
    def is_inspecting(self) -> bool:
        return False

    def raise_if_fatal(self) -> None:
        if not (self._set_up.labels or self._is_any_layout):
            raise UserError(
                f"No label has been taught in {self._run.folder}: run `labelgate teach`"
            )
        super().raise_if_fatal()
        facts = self._facts(0)
        # Opened again, a folder would start over and record its cartons twice.
        if (why := self._flow.cameras.failure) and not self._is_shutting_down:
            raise UserError("{} cannot be read: {}", self._run.config.first_camera.source, why)
        refusal = self._jobs.new_refusal or self._misfit()
        if problem := facts.storage or refusal or facts.recipe or facts.catalog:
            raise UserError(problem)
