import shutil
import sqlite3
import zipfile
from contextlib import closing

import pytest

from edge_app.label.job import Job
from edge_app.maintenance.tokens import bearer_of
from edge_app.records import database
from edge_app.records.database import StorageError
from edge_app.records.reader import Reader
from edge_app.records.verify import verify
from edge_app.records.writer import Writer
from tests.records.cartons import add_picture, carton, labelgate
from tests.records.test_verify import tamper

FILES = {
    "conveyor_config.yaml": "name: 一号线",
    "orders.csv": "order,recipe",
    "recipes/case/recipe.yaml": "name: case",
    "recipes/.versions/case/1/recipe.yaml": "name: case",
    "calibration/lens.json": "{}",
}


@pytest.fixture
def spare(tmp_path_factory):
    return tmp_path_factory.mktemp("spare") / "station"


def backed_up(station, *options):
    (station / "usb").mkdir(exist_ok=True)
    result = labelgate(station, "backup", "--out", station / "usb", *options)
    assert result.exit_code == 0, result.output
    return next((station / "usb").iterdir())


@pytest.mark.parametrize("options", [[], ["--pictures"]])
def test_a_running_station_comes_back_on_a_new_box(writer, tmp_path, spare, options):
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
    picture = add_picture(writer, writer.add(carton(1)))
    with writer.together():
        writer.add(carton(2))
        archive = backed_up(tmp_path, *options)
    assert archive.stat().st_mode & 0o077 == 0
    spare.mkdir()
    (spare / "conveyor_config.yaml").write_text("name: new")
    with Writer(spare):
        assert "already using" in labelgate(spare, "restore", archive).output
    assert "1 verified records" in labelgate(spare, "restore", archive).output
    assert {name: (spare / name).read_text(encoding="utf-8") for name in FILES} == FILES
    assert (spare / "conveyor_config.yaml.before-restore").read_text() == "name: new"
    assert (spare / picture.relative_to(tmp_path)).exists() == bool(options)
    with Writer(spare) as restored:
        assert restored.reader.detail(1) == writer.reader.detail(1)
        restored.add(carton(2))
        assert verify(restored.reader).problems == []
        shutil.rmtree(spare / "images", ignore_errors=True)
        assert len(verify(restored.reader).problems) == len(options)
    assert "already has records" in labelgate(spare, "restore", archive).output


def test_it_holds_all_that_the_station_needs_and_names_what_it_cannot(writer, tmp_path, spare):
    elsewhere = spare.with_name("share")
    wanted = [
        *("ocr/det.onnx", "tables/week 9/products.csv", "erp.db", ".tls/key", "tls/station.cer"),
        *("recipes/case/good/1.png", "recipes/case/any.thing", "recipes/linked/recipe.yaml"),
    ]
    unwanted = ["photos/1.jpg", "exports/a.csv", "engines/a.plan", "env/pyvenv.cfg", ".git/HEAD"]
    elsewhere.mkdir()
    (tmp_path / "recipes").mkdir()
    (tmp_path / "recipes/linked").symlink_to(elsewhere)
    (elsewhere / "loop").symlink_to(elsewhere)
    for name in wanted + unwanted:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(name)
    (tmp_path / "conveyor_config.yaml").write_text(
        "screen: {certificate: tls/station.cer, private_key: .tls/key}\n"
        "catalog: {source: ../products.csv}"
    )
    held, other = (add_picture(writer, writer.add(carton(n, {"batch": f"B{n}"}))) for n in (1, 2))
    writer.close()
    labelgate(tmp_path, "hold", "add", "--batch", "B1", "--why", "Recall")
    result = labelgate(tmp_path, "backup", "--out", spare.with_name("a.zip"))
    assert "products.csv, which lies outside the station" in result.output
    assert labelgate(spare, "restore", spare.with_name("a.zip")).exit_code == 0
    assert [(spare / name).read_text() for name in wanted] == wanted
    assert not any((spare / name).exists() for name in [*unwanted, other.relative_to(tmp_path)])
    assert (spare / held.relative_to(tmp_path)).exists()


def test_a_restore_does_not_resume_the_job_of_the_backups_day(writer, tmp_path, spare):
    writer.start_job(Job(recipe="case"), "operator")
    assert labelgate(spare, "restore", backed_up(tmp_path)).exit_code == 0
    with Reader(spare) as reader:
        assert reader.active_job() is None


def test_a_restore_revives_no_revoked_token(writer, tmp_path, spare):
    writer.close()
    secret = labelgate(tmp_path, "tokens", "add", "mes").stdout.strip()
    with Reader(tmp_path) as reader:
        assert bearer_of(reader, secret)
    assert labelgate(spare, "restore", backed_up(tmp_path)).exit_code == 0
    with Reader(spare) as reader:
        assert bearer_of(reader, secret) is None


def test_no_backup_is_written_that_cannot_be_restored_or_to_a_missing_folder(
    writer, tmp_path, spare
):
    writer.add(carton(1))
    for out in (spare, spare / "a.zip"):
        assert "does not exist" in labelgate(tmp_path, "backup", "--out", out).output
    writer.close()
    tamper(writer.path, "UPDATE inspections SET verdict = 'reject'")
    result = labelgate(tmp_path, "backup", "--out", spare.parent)
    assert (result.exit_code, "Record 1 has been edited" in result.output) == (2, True)
    assert list(spare.parent.iterdir()) == []
    result = labelgate(spare, "restore", backed_up(tmp_path, "--despite-damage"))
    assert (result.exit_code, "not whole" in result.output) == (0, True)


def test_a_bad_backup_restores_nothing(writer, tmp_path, spare):
    writer.add(carton(1))
    writer.close()
    edited, cut, foreign = (tmp_path / f"{name}.zip" for name in ("edited", "cut", "foreign"))
    with zipfile.ZipFile(backed_up(tmp_path)) as whole, zipfile.ZipFile(edited, "w") as forged:
        tamper(writer.path, "UPDATE inspections SET verdict = 'reject'")
        forged.writestr("backup.json", whole.read("backup.json"))
        forged.write(writer.path, "records.db")
    cut.write_bytes(edited.read_bytes()[:-100])
    zipfile.ZipFile(foreign, "w").close()
    for archive, words in [
        (edited, "Record 1 has been edited"),
        (cut, "damaged"),
        (foreign, "no Labelgate backup"),
        (tmp_path / "nowhere.zip", "No such file"),
    ]:
        result = labelgate(spare, "restore", archive)
        assert (result.exit_code, words in result.output) == (2, True), result.output
        assert list(spare.iterdir()) == []
    assert "nothing to back up" in labelgate(spare, "backup", "--out", tmp_path).output


@pytest.fixture
def next_release(writer, tmp_path_factory, monkeypatch):
    """Gives this release a further migration, which runs the given lines."""
    writer.add(carton(1))
    writer.close()

    def install(*lines):
        folder = shutil.copytree(database.MIGRATIONS, tmp_path_factory.mktemp("next") / "scripts")
        head = (
            f"from alembic import op\nrevision = '9000'\ndown_revision = '{database.REVISIONS[-1]}'"
        )
        steps = "; ".join(f"op.execute({line!r})" for line in lines)
        (folder / "versions/9000_next.py").write_text(f"{head}\ndef upgrade(): {steps}")
        monkeypatch.setattr(database, "MIGRATIONS", folder)
        monkeypatch.setattr(database, "REVISIONS", [*database.REVISIONS, "9000"])

    return install


def state(path):
    with closing(sqlite3.connect(path)) as file:
        return list(file.iterdump())


def test_a_migration_runs_at_start_after_a_backup_and_keeps_the_chain(next_release, tmp_path):
    before = state(tmp_path / "records.db")
    next_release("ALTER TABLE inspections ADD COLUMN lane INTEGER")
    with Writer(tmp_path) as writer:
        writer.add(carton(2))
        assert verify(writer.reader).problems == []
    (copy,) = (tmp_path / "backups").iterdir()
    assert sorted(state(copy)) == sorted(before)
    assert "lane" in "".join(state(tmp_path / "records.db"))


@pytest.mark.parametrize("can_back_up", [True, False])
def test_a_migration_that_fails_or_has_no_backup_changes_nothing(
    next_release, tmp_path, can_back_up
):
    before = state(tmp_path / "records.db")
    next_release("ALTER TABLE inspections ADD COLUMN lane INTEGER", "DROP TABLE unknown")
    if not can_back_up:
        (tmp_path / "backups").touch()
    with pytest.raises(StorageError, match="unknown" if can_back_up else "backed up first"):
        Writer(tmp_path)
    assert state(tmp_path / "records.db") == before
