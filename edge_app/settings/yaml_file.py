"""YAML files that people edit, to and from pydantic models.

YAML guesses types: 0012 becomes 10, 13.60 loses a digit, 06:00 is 360 and NO is false. Here
every scalar stays the text that was typed, and the model's field decides what it means.
"""

import os
import re
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from edge_app.errors import UserError
from edge_app.label.base import NAME_PATTERN
from edge_app.messages.message import Message, listed

MAX_BYTES = 256 * 1024
_NOTHING = ("", "~", "null")
_MAX_ERRORS_SHOWN = 5
# Web pages and Chinese keyboards put these where YAML needs a space or a colon.
_LOOKALIKE = re.compile(r"^[ -]*(?:\w+:?)?[\xa0\u3000：]", re.MULTILINE)

Model = TypeVar("Model", bound=BaseModel)


def load_yaml(path: Path, model: type[Model]) -> Model:
    return parse_yaml(read_text(path, MAX_BYTES), model, str(path))


def read_text(path: Path, max_bytes: int) -> str:
    try:
        if path.stat().st_size > max_bytes:
            raise UserError("{} is larger than the limit of {:,} kB", path, max_bytes // 1024)
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise UserError("{} cannot be read: {}", path, error.strerror) from None
    except UnicodeDecodeError:
        raise UserError("{} is not UTF-8 text; save it again as UTF-8", path) from None


def parse_yaml(text: str, model: type[Model], origin: str) -> Model:
    try:
        return _parse(text, model, origin)
    except UserError as error:
        if lookalike := _LOOKALIKE.search(text):
            line = text.count("\n", 0, lookalike.end()) + 1
            hint = "has a no-break or full-width space or colon; retype it as a plain one"
            raise UserError(
                "{}\n{}", error, Message("{}, line {}: {}", origin, line, hint)
            ) from None
        raise


def _parse(text: str, model: type[Model], origin: str) -> Model:
    try:
        root = yaml.compose(text, Loader=_PlainLoader) or yaml.MappingNode("", [])
        return _validate(root, model, origin)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        problem = listed("{}, {}", [each for each in (error.context, error.problem) if each])
        if "'\\t'" in problem:
            problem = "YAML allows no tab here; use spaces"
        raise UserError("{}, line {}: {}", origin, mark.line + 1 if mark else 1, problem) from None
    except yaml.YAMLError:
        raise UserError("{} holds control characters; save it as UTF-8 text", origin) from None
    except RecursionError:
        raise UserError("{} is nested too deeply", origin) from None


class _PlainLoader(yaml.BaseLoader):
    def compose_node(self, parent: yaml.Node | None, index: Any) -> Any:
        event = self.peek_event()  # type: ignore[no-untyped-call]
        # These would swallow a value such as !A12 or &B, and aliases can multiply without bound.
        if event.anchor or getattr(event, "tag", None):
            raise _refusal("put a value that starts with &, * or ! in quotes", event.start_mark)
        return super().compose_node(parent, index)


def _refusal(problem: str, mark: Any) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=mark)


def _validate(root: yaml.Node, model: type[Model], origin: str) -> Model:
    settled: dict[yaml.Node, object] = {}
    while True:
        try:
            return model.model_validate(_plain(root, settled))
        except ValidationError as failure:
            errors = failure.errors()
        meanings = {
            node: meaning
            for error in errors
            if (meaning := _other_meaning(error)) is not None
            and (node := _follow(root, error["loc"])[0]) not in settled
        }
        if not meanings:
            lines = [_describe(root, error, origin) for error in _causes(errors)]
            raise UserError(listed("{}\n{}", lines[:_MAX_ERRORS_SHOWN]))
        settled.update(meanings)


def _plain(node: yaml.Node, settled: dict[yaml.Node, object]) -> object:
    if node in settled:
        return settled[node]
    if isinstance(node, yaml.ScalarNode):
        return None if node.style is None and node.value in _NOTHING else node.value
    if isinstance(node, yaml.SequenceNode):
        return [_plain(item, settled) for item in node.value]
    mapping: dict[str, object] = {}
    for key, value in node.value:
        if not isinstance(key, yaml.ScalarNode):
            raise _refusal("a key must be a plain word", key.start_mark)
        if key.value in mapping:
            raise _refusal(Message("{}: this key is given twice", key.value), key.start_mark)
        mapping[key.value] = _plain(value, settled)
    return mapping


def _other_meaning(error: ErrorDetails) -> object:
    """What a scalar means where pydantic does not convert it: an empty section, or a choice."""
    typed = error["input"]
    if typed is None:
        return {"model_type": {}, "dict_type": {}, "tuple_type": [], "list_type": []}.get(
            error["type"]
        )
    if error["type"] != "literal_error" or not isinstance(typed, str):
        return None
    return int(typed) if typed.isdecimal() and len(typed) < 10 else typed.lower()


def _causes(errors: list[ErrorDetails]) -> list[ErrorDetails]:
    """Misspelt keys first: they explain the keys that are then missing."""
    return sorted(errors, key=lambda error: error["type"] != "extra_forbidden")


def _follow(node: yaml.Node, location: Sequence[int | str]) -> tuple[yaml.Node, str, int]:
    """The deepest node on the way, its key and its line. A union's tags are not in the file."""
    key, line = "", node.start_mark.line if node.start_mark else 0
    for step in location:
        if isinstance(node, yaml.SequenceNode) and isinstance(step, int) and step < len(node.value):
            node = node.value[step]
            key, line = f"{key}[{step + 1}]", node.start_mark.line
        elif isinstance(node, yaml.MappingNode):
            for name, value in node.value:
                if name.value == step:
                    node, key, line = value, f"{key}.{step}", name.start_mark.line
    return node, key.lstrip("."), line + 1


def _describe(root: yaml.Node, error: ErrorDetails, origin: str) -> str:
    node, key, line = _follow(root, error["loc"])
    problem = str(error["ctx"]["error"]) if error["type"] == "value_error" else error["msg"]
    if error["type"] == "extra_forbidden":
        problem = "unknown key"
    elif error["type"] == "missing":
        problem = Message("{} is missing", error["loc"][-1])
    elif error["type"] == "union_tag_not_found":
        problem = Message("{} is missing", error.get("ctx", {}).get("discriminator"))
    elif error["type"] in ("model_type", "model_attributes_type", "dict_type"):
        problem = "expected lines of the form 'key: value' here"
    elif error["type"] in ("tuple_type", "list_type", "named_tuple_type"):
        problem = "expected a list, such as [a, b]"
    elif isinstance(node, yaml.ScalarNode):
        if error.get("ctx", {}).get("pattern") == NAME_PATTERN:
            problem = "use only letters, digits, _ and -, and at most 64 of them"
        if not ("@" in node.value or key.endswith("url")):  # An address may hold a password.
            problem = Message("{} (found {!r})", problem, node.value[:40])
    problem = Message("{}: {}", key, problem) if key else problem
    return Message("{}, line {}: {}", origin, line, problem)


def dump_yaml(model: BaseModel, exclude: set[str] | None = None) -> str:
    """Defaults are written out, so that the file means the same when a release changes one."""
    content = model.model_dump(mode="json", exclude=exclude)
    return yaml.dump(
        content, Dumper=_Dumper, sort_keys=False, allow_unicode=True, default_flow_style=None
    )


class _Dumper(yaml.SafeDumper):
    def choose_scalar_style(self) -> str:
        # In any other style, PyYAML writes some line breaks that read back as spaces.
        is_plain_text = str(getattr(self.event, "value", "")).isprintable()
        return super().choose_scalar_style() if is_plain_text else '"'


def write_atomically(path: Path, data: bytes) -> None:
    with replacing(path) as file:
        file.write(data)


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A binary file that takes its name only when complete.

    Whoever watches the folder, or starts after a power cut, sees the old one or the new one.
    """
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    make_durable(path.parent)


def make_durable(path: Path) -> None:
    """Put a file's content on the disk, or a rename in a folder."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
