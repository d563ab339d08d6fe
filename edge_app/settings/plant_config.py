"""The sections of the config on where records are sent. The packaged copy explains each key."""

from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from pydantic import Field, field_validator, model_validator

from edge_app.label.base import Frozen


class PlantDatabaseConfig(Frozen):
    url: str | None = Field(default=None, repr=False)
    alarm_after_s: float = Field(default=60, ge=0, le=86_400)

    @field_validator("url")
    @classmethod
    def _is_postgresql(cls, url: str | None) -> str | None:
        if url is not None and not url.startswith(("postgresql://", "postgres://")):
            raise ValueError("write it as postgresql://USER@HOST/DATABASE")
        return url


class MqttConfig(Frozen):
    url: str | None = Field(default=None, repr=False)
    topic: str | None = Field(default=None, max_length=200)
    ca_certificate: Path | None = None
    alarm_after_s: float = Field(default=60, ge=0, le=86_400)

    @field_validator("url")
    @classmethod
    def _is_a_broker(cls, url: str | None) -> str | None:
        if url is None:
            return None
        with suppress(ValueError):  # Its message may quote the password.
            parts = urlsplit(url)
            has_more = parts.path.strip("/") or parts.query or parts.fragment
            has_host = parts.hostname and parts.port != 0
            if parts.scheme in ("mqtt", "mqtts") and has_host and not has_more:
                return url
        raise ValueError(
            "write it as mqtts://USER:PASSWORD@HOST:PORT, or mqtt://HOST with no TLS. "
            "In a password, write / as %2F, ? as %3F, # as %23 and % as %25"
        )

    @field_validator("topic")
    @classmethod
    def _is_one_topic(cls, topic: str | None) -> str | None:
        if topic is None:
            return None
        if not (topic.strip("/") and topic.isprintable()) or set(topic) & set("+#$"):
            raise ValueError("write a topic such as plant/line-1, with no +, # or $")
        return topic.rstrip("/")

    @model_validator(mode="after")
    def _is_encrypted(self) -> "MqttConfig":
        if self.ca_certificate and self.url and urlsplit(self.url).scheme != "mqtts":
            raise ValueError("ca_certificate needs a url that starts with mqtts://")
        return self
