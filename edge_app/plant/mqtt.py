"""Publishing the records and the line's state to an MQTT broker.

A broker cannot say how far it has got, so a bookmark in the station's folder does. It trails what
the broker has acknowledged: one that is killed forgets what it had not yet saved or passed on.
"""

import ssl
import time
from contextlib import suppress
from hashlib import sha256
from typing import Any
from urllib.parse import unquote, urlsplit

from paho.mqtt.client import Client, MQTTv5
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from edge_app.errors import UserError, raising, writing
from edge_app.plant.state import LineState
from edge_app.records import chain
from edge_app.records.feed import Entry, events
from edge_app.records.reader import Reader
from edge_app.records.rows import Mark
from edge_app.records.state import Restores
from edge_app.settings.plant_config import MqttConfig
from edge_app.settings.yaml_file import write_atomically

BOOKMARK = "mqtt-bookmark.json"
TRAIL_S = 5.0
_STATE_EVERY_S = 5.0
_KEEP_ALIVE_S = 10
_ANSWER_WITHIN_S = 10


class Publisher:
    def __init__(self, config: MqttConfig, reader: Reader) -> None:
        self._config, self._reader, self._station = config, reader, reader.path.parent
        self._name = reader.station_name()
        self._topic = config.topic or f"labelgate/{self._name}"
        # The same at every start, so that the broker ends a dead connection before the new begins.
        identity = sha256(f"{reader.chain_start()}{self._name}".encode()).hexdigest()[:14]
        self._client = Client(CallbackAPIVersion.VERSION2, f"labelgate{identity}", protocol=MQTTv5)
        self._client.on_connect = self._client.on_publish = self._note_answer
        self._answers: list[ReasonCode] = []
        self._acknowledged = self._trailing = self._saved = Mark()
        self._trail_at = self._state_at = 0.0
        self._state: LineState | None = None

    def resume(self) -> int:
        address, client = urlsplit(self._config.url or ""), self._client
        is_tls = address.scheme == "mqtts"
        if address.username:
            client.username_pw_set(unquote(address.username), unquote(address.password or ""))
        if is_tls:
            own = self._config.ca_certificate
            with raising(UserError, OSError, "mqtt.ca_certificate: {}"):
                client.tls_set_context(
                    ssl.create_default_context(cafile=own and self._station / own)
                )
        with raising(UserError, (OSError, ValueError), "MQTT: {}"):
            offline = LineState(station=self._name).model_dump_json()
            client.will_set(f"{self._topic}/state", offline, qos=1, retain=True)
            port = address.port or (8883 if is_tls else 1883)
            client.connect(address.hostname or "", port, _KEEP_ALIVE_S)
            self._await(1)
        self._acknowledged = self._trailing = self._saved = self._bookmark()
        return self._saved.position

    def send(self, some: list[Entry], state: LineState) -> None:
        now, timeless = time.monotonic(), state.model_copy(update={"time": None})
        messages = [(kind, event.model_dump_json()) for kind, event in events(some)]
        if timeless != self._state or now >= self._state_at:
            self._state, self._state_at = timeless, now + _STATE_EVERY_S
            messages.append(("state", state.model_dump_json()))
        if messages:
            with raising(UserError, (OSError, ValueError), "MQTT: {}"):
                for kind, text in messages:
                    self._client.publish(f"{self._topic}/{kind}", text, 1, retain=kind == "state")
                self._await(len(messages))
        if some:
            self._acknowledged = Mark(position=some[-1].link.position, hash=some[-1].link.hash)
        # Only an answer shows that the broker has outlived what it acknowledged before.
        if messages and now >= self._trail_at:
            self._save(self._trailing)
            self._trailing, self._trail_at = self._acknowledged, time.monotonic() + TRAIL_S

    def close(self, is_sound: bool) -> None:
        """With no goodbye, so that the broker publishes the last will."""
        if connection := self._client.socket():
            connection.close()
        if is_sound:
            self._save(self._acknowledged)

    def _note_answer(self, _: Client, __: Any, ___: Any, reason: ReasonCode, ____: Any) -> None:
        self._answers.append(reason)

    def _await(self, count: int) -> None:
        """MQTT 5 tells of a message that is refused. Older versions acknowledge it, and drop it."""
        heard, heard_at = 0, time.monotonic()
        while heard < count:
            is_lost = self._client.loop(timeout=0.2)
            if refusal := next((each for each in self._answers[heard:] if each.is_failure), None):
                raise UserError("The broker refuses: {}", refusal)
            if len(self._answers) > heard:
                heard, heard_at = len(self._answers), time.monotonic()
            elif is_lost or time.monotonic() - heard_at > _ANSWER_WITHIN_S:
                raise UserError("The broker does not answer")
        self._answers.clear()

    def _bookmark(self) -> Mark:
        """With none that can be read, everything is sent again."""
        with suppress(OSError, ValueError), self._reader.reading() as connection:
            saved = Mark.model_validate_json((self._station / BOOKMARK).read_bytes())
            if chain.hash_at(connection, saved.position) == saved.hash:
                return saved
            # The station was restored, and its history has been another since a backup.
            heads = [each.head for _, each in self._reader.state(Restores).restores]
            shared = (head for head in heads if head.position < saved.position)
            return min(shared, key=lambda head: head.position, default=Mark())
        return Mark()

    def _save(self, mark: Mark) -> None:
        if mark != self._saved:
            text = mark.model_dump_json(include={"position", "hash"})
            with writing(self._station / BOOKMARK):
                write_atomically(self._station / BOOKMARK, text.encode())
            self._saved = mark
