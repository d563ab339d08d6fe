"""The exceptions that are shown to people as they are."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from edge_app.messages.message import Message

Errors = type[Exception] | tuple[type[Exception], ...]


class UserError(Exception):
    """A wrong call, file or setting. The message names the cause and, where it can, the remedy."""

    places: Sequence[Sequence[tuple[float, float]]] = ()
    """The corners of each place on the photo that it is about."""

    def __init__(self, message: str, *arguments: object) -> None:
        super().__init__(Message(message, *arguments) if arguments else message)

    def at(self, *places: Sequence[tuple[float, float]]) -> "UserError":
        self.places = places
        return self


class Refusal(UserError):
    """The call was right, and what it was given is not good enough. Commands exit 1, not 2."""


class ChoiceNeeded(UserError):
    """The same call will work once it names one of `choices`."""

    def __init__(self, message: str, choices: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.choices = choices


class ConsentNeeded(UserError):
    """A change would check less, in each of the ways that are `listed`. Nothing was saved."""

    def __init__(self, listed: Sequence[str]) -> None:
        super().__init__("\n  ".join(["Nothing was saved. This needs a yes (--yes):", *listed]))
        self.listed = listed


@contextmanager
def raising(
    kind: type[Exception], errors: Errors, template: str = "{}", *arguments: object
) -> Iterator[None]:
    """Turn these errors into one of ours. The error is the template's last argument."""
    try:
        yield
    except errors as error:
        raise kind(Message(template, *arguments, error)) from error


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn a failure to read a file into a message that names it."""
    try:
        yield
    except OSError as error:
        raise UserError("{} cannot be read: {}", error.filename or path, error.strerror) from error


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn a failure to write a file, or in a folder, into a message that names it."""
    try:
        yield
    except OSError as error:
        raise UserError("{} cannot be written: {}", path, error.strerror) from error
