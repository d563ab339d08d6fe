import hashlib
import json
from datetime import timedelta

import openpyxl
import pytest

from edge_app.label.reasons import Code
from edge_app.records.database import StorageError
from edge_app.records.export import files, workbook
from edge_app.records.export.delivery import export
from edge_app.records.queries import Filter
from edge_app.settings.records_config import ExportConfig
from tests.records.cartons import NOON, add_many, add_picture, beside, carton, labelgate, rows_of


def run_export(station, *options):
    return labelgate(station, "export", "--out", station / "out", *options)


def written(station, suffix):
    (manifest,) = (station / "out").glob("*.manifest.json")
    return beside(manifest, suffix)


def exported(station, *options):
    result = run_export(station, *options)
    assert result.exit_code == 0, result.output
    return rows_of(written(station, ".csv"))


def cells(station):
    """Of the workbook's first carton, by heading."""
    headings, first, *_ = openpyxl.load_workbook(written(station, ".xlsx"))["Cartons"].rows
    return {heading.value: cell for heading, cell in zip(headings, first, strict=True)}


def test_one_row_a_carton_with_every_field(writer, tmp_path):
    add_many(writer, [carton(1, {"batch": "007"}), carton(2, {"issuer": '华南, "A"'}, Code.FADED)])
    first, second = exported(tmp_path)
    assert (first["verdict"], first["batch"], first["issuer"]) == ("pass", "007", "")
    assert (second["verdict"], second["issuer"]) == ("reject", '华南, "A"')
    assert second["reason_codes"] == "faded"
    assert first["inspected_at"] == "2026-03-01T12:00:00.000+08:00"


def test_the_manifest_vouches_for_a_table_of_many_chunks(writer, tmp_path):
    add_many(writer, (carton(number) for number in range(1, 202)))
    assert [int(row["carton_id"]) for row in exported(tmp_path)] == list(range(1, 202))
    manifest = json.loads(written(tmp_path, ".manifest.json").read_text())
    assert (manifest["records"], manifest["files"][0]["rows"]) == (201, 201)
    assert manifest["chain_head"]["hash"] == writer.reader.detail(201).hash
    others = (path for path in (tmp_path / "out").iterdir() if path.suffix != ".json")
    hashes = {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in others}
    assert {entry["name"]: entry["sha256"] for entry in manifest["files"]} == hashes
    assert {name.rpartition(".")[2] for name in hashes} == {"csv", "xlsx", "jsonld", "html"}


def test_label_text_is_never_a_formula_or_markup(writer, tmp_path):
    texts = ["=1+1", "+1", "-1+1", "@SUM(A1)", " =1", "＝1"]
    fields = {f"text_{index}": text for index, text in enumerate(texts)}
    others = {"temperature": "-18.0", "note": "\r=1", "error": "#N/A", "batch": "<script>"}
    writer.add(carton(1, fields | others))
    writer.audit("=1", "=2", why="=3")
    (row,) = exported(tmp_path)
    assert [row[name] for name in fields] == [f"'{text}" for text in texts]
    assert (row["temperature"], row["note"]) == ("-18.0", "\\x0d=1")
    assert rows_of(written(tmp_path, ".audit.csv"))[0]["why"] == "'=3"
    assert [cells(tmp_path)[name].value for name in fields] == texts
    book = openpyxl.load_workbook(written(tmp_path, ".xlsx"))
    types = {cell.data_type for sheet in book for line in sheet.rows for cell in line}
    assert types == {"s", "n"}
    page = written(tmp_path, ".html").read_text()
    assert ("<script" in page, "&lt;script&gt;" in page) == (False, True)


def test_the_workbook_keeps_chinese_zeros_and_long_codes_and_can_sum_weights(writer, tmp_path):
    texts = {"issuer": "华南卷烟厂", "box": "000042", "sscc": "1" * 18, "lot": "01.50", "e": "1E5"}
    writer.add(carton(1, texts | {"net_weight": "13.60"}))
    exported(tmp_path)
    found = cells(tmp_path)
    assert {name: found[name].value for name in texts} == texts
    assert (found["net_weight"].value, found["net_weight"].number_format) == (13.6, "0.00")


def test_a_full_sheet_goes_on_in_the_next(writer, tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "ROWS_A_SHEET", 3)
    add_many(writer, map(carton, range(1, 6)))
    exported(tmp_path)
    sheets = openpyxl.load_workbook(written(tmp_path, ".xlsx")).worksheets[:3]
    assert [[row[0] for row in sheet.values][1:] for sheet in sheets] == [[1, 2], [3, 4], [5]]


def test_what_is_written_meanwhile_stays_out(writer, tmp_path, monkeypatch):
    record, field_names = writer.add(carton(1)), files._field_names

    def as_the_line_runs_on(*arguments):
        writer.add_outcome(record.id, "passed_exit")
        writer.add(carton(2))
        return field_names(*arguments)

    monkeypatch.setattr(files, "_field_names", as_the_line_runs_on)
    assert [row["outcome"] for row in exported(tmp_path)] == [""]


def test_pictures_go_along_when_asked_for(writer, tmp_path):
    first, second = (add_picture(writer, writer.add(carton(number))) for number in (1, 2))
    second.unlink()
    for _ in range(2):
        assert "1 pictures are no longer" in run_export(tmp_path, "--pictures").output
    digest, name = written(tmp_path, ".pictures.sha256").read_text().split()
    assert (tmp_path / "out" / name).read_bytes() == first.read_bytes()
    assert digest == hashlib.sha256(first.read_bytes()).hexdigest()


def test_a_field_named_like_a_column_keeps_its_own(writer, tmp_path):
    writer.add(carton(1, {"verdict": "A", "carton_id": "B"}))
    (row,) = exported(tmp_path)
    assert (row["verdict"], row["field:verdict"], row["field:carton_id"]) == ("pass", "A", "B")


def test_a_range(writer, tmp_path):
    add_many(writer, (carton(day, time=NOON + timedelta(days=day)) for day in range(1, 9)))
    rows = exported(tmp_path, "--since", "2026-03-03T04:00Z", "--until", "2026-03-05T12:00+08:00")
    assert [row["carton_id"] for row in rows] == ["2", "3"]


def test_a_range_of_one_day_holds_that_day(writer, tmp_path):
    local_noon = NOON.replace(tzinfo=None).astimezone()
    add_many(writer, (carton(day, time=local_noon + timedelta(days=day)) for day in (1, 2, 3)))
    rows = exported(tmp_path, "--since", "2026-03-03", "--until", "2026-03-03")
    assert [row["carton_id"] for row in rows] == ["2"]


def test_no_records_give_a_table_of_headings(writer, tmp_path):
    assert exported(tmp_path) == []


def test_wrong_calls_name_the_cause(writer, tmp_path):
    (tmp_path / "out").touch()
    (tmp_path / "empty").mkdir()
    for result, words in [
        (run_export(tmp_path), "Cannot export to"),
        (run_export(tmp_path, "--since", "1/3/26"), "--since '1/3/26' is not"),
        (run_export(tmp_path / "empty"), "no station has run there"),
        (run_export(tmp_path, "--new"), "--new takes its folder"),
        (labelgate(tmp_path, "export"), "Name a folder with --out"),
    ]:
        assert result.exit_code == 2
        assert words in result.output


def test_an_export_that_fails_leaves_no_file(writer, tmp_path):
    add_many(writer, (carton(number) for number in (1, 2, 3)))
    with writer.together() as connection:
        connection.exec_driver_sql("DROP TRIGGER inspections_no_update")
        connection.exec_driver_sql("UPDATE inspections SET inspection = '{' WHERE id = 2")
    with pytest.raises(StorageError, match="damaged"):
        export(writer.reader, tmp_path / "out", Filter(), ExportConfig())
    assert list((tmp_path / "out").iterdir()) == []
