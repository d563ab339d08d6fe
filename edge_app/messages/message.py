"""A sentence that remembers what it was made from, so that it can be put into another language."""

from collections.abc import Sequence
from string import Formatter
from typing import Any


class Message(str):
    """English text with an ID and arguments: `Message("{} reads {}", name, value)`.

    As in gettext, the ID is the English template, here with a bare `{}` for each argument.
    Text with no arguments is its own ID, and can stay a plain string.
    """

    id: str
    arguments: tuple[str, ...]

    def __new__(cls, template: str, *values: object) -> "Message":
        fields = [field[2:] for field in Formatter().parse(template) if field[1] is not None]
        arguments = (_spelt(value, *field) for value, field in zip(values, fields, strict=True))
        return _made(template.format(*values), id_of(template), tuple(arguments))

    def __str__(self) -> "Message":
        """So that `str(error)` keeps the ID."""
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return _made, (self[:], self.id, self.arguments)


def id_of(template: str) -> str:
    return "".join(
        text + "{}" * (name is not None) for text, name, *_ in Formatter().parse(template)
    )


def _spelt(value: object, spec: str | None, conversion: str | None) -> str:
    value = Formatter().convert_field(value, conversion)
    return format(value, spec) if spec else str(value)


def _made(text: str, id: str, arguments: tuple[str, ...]) -> Message:
    message = str.__new__(Message, text)
    message.id, message.arguments = id, arguments
    return message


def without_id(text: str) -> Message:
    """English text as releases up to 0.2.0 stored it. Its ID is empty."""
    return _made(text, "", ())


def capitalised(clause: str) -> str:
    text = clause[:1].upper() + clause[1:]
    return _made(text, clause.id, clause.arguments) if isinstance(clause, Message) else text


def listed(template: str, parts: Sequence[str]) -> str:
    """The parts, joined by a template such as "{} or {}"."""
    half = len(parts) // 2  # By halves, so that a long list does not nest deeply.
    if not half:
        return parts[0] if parts else ""
    return Message(template, listed(template, parts[:half]), listed(template, parts[half:]))


def as_json(text: str) -> dict[str, Any]:
    id, arguments = (text.id, text.arguments) if isinstance(text, Message) else (text, ())
    inner = [as_json(each) if isinstance(each, Message) else each for each in arguments]
    return {"message": text[:], "message_id": id, "arguments": inner}


def from_json(stored: dict[str, Any]) -> Message:
    arguments = (
        from_json(each) if isinstance(each, dict) else each for each in stored["arguments"]
    )
    return _made(stored["message"], stored["message_id"], tuple(arguments))


def verbatim(name: str) -> Message:
    """A user's own name for a thing, in a place where words would be translated."""
    return Message("{}", name)
