import pytest

from edge_app.errors import UserError
from edge_app.packaged import DEFAULT_CONFIG
from edge_app.settings.config import CONFIG_NAME, Config, ensure_config, load_config


def test_the_packaged_config_shows_the_defaults(tmp_path):
    ensure_config(tmp_path)
    camera, plc = {"trigger_edge": "rising"}, {"stop_bits": 2, "certificates": tmp_path / "opcua"}
    assert load_config(tmp_path, required=True) == Config(camera=camera, plc=plc)


def test_a_config_that_leaves_the_framing_and_the_edge_out_keeps_them_as_released():
    plc = Config().plc
    assert (plc.parity, plc.stop_bits, Config().camera.trigger_edge) == ("none", 1, None)


def keys(model):
    for name, value in model:
        yield name
        if hasattr(value, "model_dump"):
            yield from keys(value)


def test_the_packaged_config_names_every_key():
    text = DEFAULT_CONFIG.read_text()
    assert [key for key in keys(Config()) if f"{key}:" not in text] == []


def test_an_existing_config_is_left_alone(tmp_path):
    (tmp_path / CONFIG_NAME).write_text("name: mine")
    ensure_config(tmp_path)
    assert load_config(tmp_path).name == "mine"


def test_a_missing_config_gives_defaults_unless_it_is_required(tmp_path):
    assert load_config(tmp_path) == Config()
    with pytest.raises(UserError, match=CONFIG_NAME):
        load_config(tmp_path, required=True)


def test_paths_are_from_the_station(tmp_path):
    (tmp_path / CONFIG_NAME).write_text("models: weights\nplc: {port: pty}")
    config = load_config(tmp_path)
    assert (config.models, config.plc.port) == (tmp_path / "weights", str(tmp_path / "pty"))


def test_a_numbered_job_keeps_its_values_as_typed(tmp_path):
    (tmp_path / CONFIG_NAME).write_text("jobs:\n  7: {recipe: a, expected: {batch: 0012}}")
    assert load_config(tmp_path).jobs[7].expected == {"batch": "0012"}


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("plc: {baudrate: 9600}", "plc.baudrate"),
        ("plc: {link: profinet}", "plc.link"),
        ("plc: {station_block: 5}", "overlap"),
        ("plc: {unit: 0}", "unit"),
        ("line: {deadline_ms: soon}", "line.deadline_ms"),
        ("line: {deadline_ms: 100}", "picture_window_ms"),
        ("jobs: {0: {recipe: a}}", "jobs.0"),
        ("jobs: {1: {recipe: a}, 01: {recipe: b}}", "1 and 01 are the same job number"),
    ],
)
def test_a_bad_setting_is_named_with_its_file(tmp_path, text, named):
    (tmp_path / CONFIG_NAME).write_text(text)
    with pytest.raises(UserError, match=rf"{CONFIG_NAME}.*{named}"):
        load_config(tmp_path)
