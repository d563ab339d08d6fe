"""The alarm list. No I/O but the log."""

import logging
from datetime import datetime

from edge_app.station.status import Alarm, AlarmCode

log = logging.getLogger(__name__)


class Alarms:
    def __init__(self) -> None:
        self._alarms: dict[AlarmCode, Alarm] = {}

    @property
    def listed(self) -> tuple[Alarm, ...]:
        return tuple(self._alarms.values())

    def follow(self, code: AlarmCode, message: str | None) -> None:
        """For a cause that lasts: its message while it does, and None otherwise."""
        alarm = self._alarms.get(code)
        if message and not (alarm and alarm.active):
            self._raise(code, message, active=True)
        elif message and alarm and alarm.message != message:
            self._alarms[code] = alarm.model_copy(update={"message": message})
        elif not message and alarm and alarm.active:
            log.info("The %s alarm's cause has ended", code)
            self._keep(alarm.model_copy(update={"active": False}))

    def note(self, code: AlarmCode, message: str) -> None:
        """For something that happened once."""
        if code not in self._alarms:
            self._raise(code, message, active=False)

    def acknowledge(self, code: AlarmCode) -> None:
        if alarm := self._alarms.get(code):
            self._keep(alarm.model_copy(update={"acknowledged": True}))

    def _raise(self, code: AlarmCode, message: str, active: bool) -> None:
        log.warning("%s", message)
        since = datetime.now().astimezone()
        self._alarms[code] = Alarm(code=code, message=message, since=since, active=active)

    def _keep(self, alarm: Alarm) -> None:
        self._alarms[alarm.code] = alarm
        if alarm.acknowledged and not alarm.active:
            del self._alarms[alarm.code]
