"""Messages as parts of models: they keep their IDs, and may go out translated."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import Annotated, Any

from pydantic import (
    JsonValue,
    PlainSerializer,
    ValidationInfo,
    WrapValidator,
    computed_field,
    model_validator,
)

from edge_app.label.base import Frozen
from edge_app.messages.message import Message, as_json, from_json, without_id

WORDING: ContextVar[Callable[[str], Any]] = ContextVar("wording", default=str.__str__)
"""What becomes of a message in JSON. It stays English unless a request asks for translations."""

Clause = Annotated[
    str, WrapValidator(lambda text, check: text if isinstance(text, Message) else check(text))
]
"""Part of a message that is yet to be made. It keeps its ID until then, and is English in JSON."""

Said = Annotated[
    Clause, PlainSerializer(lambda text: WORDING.get()(text), return_type=Any, when_used="json")
]
"""Text that the station has worded, as against a value or what a person typed."""


class Worded(Frozen):
    """Its message is stored with its ID and arguments, beside the English text."""

    message: Said

    @computed_field  # type: ignore[prop-decorator]
    @property
    def message_id(self) -> str:
        return str(as_json(self.message)["message_id"])

    @computed_field  # type: ignore[prop-decorator]
    @property
    def arguments(self) -> list[JsonValue]:
        return list(as_json(self.message)["arguments"])

    @model_validator(mode="before")
    @classmethod
    def _restore(cls, given: Any, info: ValidationInfo) -> Any:
        if not (isinstance(given, dict) and isinstance(given.get("message"), str)):
            return given
        if not {"message_id", "arguments"} <= given.keys():
            is_stored = info.mode == "json"
            return given | {"message": without_id(given["message"])} if is_stored else given
        rest = {key: each for key, each in given.items() if key not in ("message_id", "arguments")}
        return rest | {"message": from_json(given)}
