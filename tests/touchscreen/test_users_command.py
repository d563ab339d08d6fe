from typer.testing import CliRunner

from edge_app.cli.main import app
from edge_app.maintenance.users import pin_matches
from edge_app.records.reader import Reader
from tests.records.cartons import latest_audit


def users(station, *words, typed=None):
    return CliRunner().invoke(app, ["users", *words, "--station", str(station)], input=typed)


def test_the_first_admin(tmp_path):
    assert users(tmp_path, "add", "质量主管", "--role", "admin", typed="024680\r\n").exit_code == 0
    assert users(tmp_path, "list").output.split() == ["admin", "质量主管"]
    with Reader(tmp_path) as reader:
        (user,) = reader.users()
    assert pin_matches("024680", user.pin_hash) and not pin_matches("24680", user.pin_hash)
    assert b"024680" not in b"".join(path.read_bytes() for path in tmp_path.glob("records.db*"))


def test_it_goes_through_a_running_station(office):
    assert users(office.station, "change", "operator", "--disable", "--why", "Left").exit_code == 0
    assert "operator (disabled)" in users(office.station, "list").output
    assert latest_audit(office.reader, "user_changed").why == "Left"


def test_wrong_calls_name_the_cause(office, tmp_path_factory):
    tmp_path = tmp_path_factory.mktemp("empty")
    for result, words in [
        (users(tmp_path, "add", "a", "--role", "admin", typed=""), "6 to 12 digits"),
        (users(tmp_path, "add", "<b>", "--role", "admin", typed="024680"), "A name has"),
        (users(tmp_path, "change", "nobody", "--disable"), "not a station"),
        (users(office.station, "change", "nobody", "--disable"), "no user of that name"),
    ]:
        assert (result.exit_code, words in result.output) == (2, True)
