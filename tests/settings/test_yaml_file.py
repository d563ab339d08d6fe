from typing import Literal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge_app.errors import UserError
from edge_app.label.base import Frozen
from edge_app.settings.yaml_file import MAX_BYTES, dump_yaml, load_yaml, parse_yaml


class Port(Frozen):
    baud: int = 9600
    stop_bits: Literal[1, 2] = 1
    echo: bool = False
    parity: Literal["none", "even"] = "none"


class Settings(Frozen):
    batch: str | None = None
    port: Port = Port()
    spares: tuple[Port, ...] = ()


@pytest.fixture
def load(tmp_path):
    def load(content):
        path = tmp_path / "line.yaml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_yaml(path, Settings)

    return load


@pytest.mark.parametrize(
    "typed", ["0012", "13.60", "06:00", "NO", "on", "1e3", "2028-03-14", "0x1F", "1_000", "NULL"]
)
def test_text_stays_as_typed(load, typed):
    assert load(f"batch: {typed}").batch == typed


def test_the_field_decides_what_a_scalar_means(load):
    assert load("port: {baud: 019200, stop_bits: 2, echo: yes, parity: Even}").port == Port(
        baud=19200, stop_bits=2, echo=True, parity="even"
    )


def test_a_windows_file_reads_like_a_clean_one(load):
    assert load("\ufeff---\r\nbatch: 批0012\r\nport:\r\n  baud: 300\r\n") == load(
        "batch: 批0012\nport: {baud: 300}"
    )


@pytest.mark.parametrize("content", ["", "# nothing\n", "---\n", "port:\n#  baud: 1\nspares:\n"])
def test_what_is_commented_out_takes_its_default(load, content):
    assert load(content) == Settings()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("batch: a\nport:\n  bauds: 1", "line 3: port.bauds: unknown key"),
        ("port:\n  baud: fast", "line 2: port.baud: .*integer.*'fast'"),
        ("port:\n  baud:", "line 2: port.baud: .*integer"),
        ("port: {stop_bits: 3}", "port.stop_bits: .*1 or 2"),
        ("spares:\n- {}\n- baud: x", r"line 3: spares\[2\].baud"),
        ("port:\n  baud: 1\n  baud: 2", "line 3: baud: this key is given twice"),
        ("port:\n\tbaud: 1", "line 2: .*use spaces"),
        ("port: [1", "line 1: .*expected"),
        ("port:\n  baud:300", "port: expected lines of the form"),
        ("batch: a\nport:\xa0{}", "(?s:.*)line 2: has a no-break"),
        ("port:\n  baud：300", "(?s:.*)line 2: .*full-width"),
        ("- a", "expected lines of the form"),
        ("batch: !A12", "in quotes"),
        ("batch: &B", "in quotes"),
        ("batch: a\n---\nbatch: b", "single document"),
        ("? [a]\n: b", "plain word"),
        ("batch: é".encode("cp1252"), "UTF-8"),
        ("batch: a".encode("utf-16-le"), "UTF-8"),
        pytest.param("batch: " + "[" * 2000, "nested too deeply", id="deep"),
        pytest.param("#" * (MAX_BYTES + 1), "larger than the limit", id="large"),
    ],
)
def test_an_error_names_the_file_and_the_key(load, content, message):
    with pytest.raises(UserError, match=f"line.yaml.*{message}"):
        load(content)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(UserError, match=r"absent\.yaml cannot be read: No such file"):
        load_yaml(tmp_path / "absent.yaml", Settings)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.none() | st.text() | st.text("nul~ :#!&*'0.\n\x85\u2028"))
def test_what_is_written_reads_back_the_same(batch):
    written = Settings(batch=batch, spares=(Port(stop_bits=2),) * 2)
    assert parse_yaml(dump_yaml(written), Settings, "text") == written
