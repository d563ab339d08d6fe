"""A message keeps its ID from the judge to the screen and the files. Old records have none."""

import csv
import io
import json
import pickle
import re
import zipfile
from pathlib import Path

import pytest
from openpyxl import load_workbook

from edge_app.judge.fields import field_reasons
from edge_app.label.formats import FieldFormat
from edge_app.label.reading import FieldReading
from edge_app.label.reasons import Code, Reason
from edge_app.label.recipe import FieldSpec
from edge_app.messages.catalogs import translate
from edge_app.messages.message import Message, without_id
from edge_app.records import tables
from edge_app.records.verify import verify
from edge_app.station.state import JobRefusal
from edge_app.station.status import Hold
from tests.records.cartons import carton, labelgate, rows_of
from tests.touchscreen.office import Office

TRANSLATED = {"Labelgate-Translate": "1"}


def add_reject(office, *reasons):
    record = carton(office.reader.last_id() + 1)
    # As from the reader's process.
    inspection = pickle.loads(pickle.dumps(record.inspection.rejected(*reasons)))
    return office.records.add(record.model_copy(update={"inspection": inspection})).id


def misshapen(text):
    spec = FieldSpec(format=FieldFormat(type="code", shapes=["A999", "A99"]), box=(0, 0, 40, 10))
    field = FieldReading(text=text, confidence=1, margin=1, contrast=1)
    return field_reasons("batch", field, spec)


@pytest.mark.parametrize("text", ["Yes", "5 to 6", "{0} {}", "x, which is not y", "a: b. C"])
def test_a_value_stays_as_it_was_read_whatever_it_looks_like(office, text):
    path = f"/api/cartons/{add_reject(office, *misshapen(text))}"
    (plain,) = office.browser().get(path).json()["reasons"]
    english = f"Batch reads {text}, which is not a code of the shape A999 or A99"
    assert (plain["message"], plain["remedy"]) == (english, Code.FORMAT.remedy)
    assert plain["message_id"] == "{} reads {}, which is not {}"
    assert plain["arguments"][:2] == ["Batch", text]

    (both,) = office.browser().get(path, headers=TRANSLATED).json()["reasons"]
    assert both["message"] == {"en": english, "zh": f"批号读作 {text}，不是形如 A999 或 A99 的代码"}
    assert both["expected_phrase"]["zh"] == "形如 A999 或 A99 的代码"


def test_a_record_is_translated_by_its_id_and_not_by_its_english(office):
    stored = {"message": "Reworded", "message_id": "{} is missing", "arguments": ["Batch"]}
    path = f"/api/cartons/{add_reject(office, Reason(code=Code.MISSING_FIELD, **stored))}"
    (reason,) = office.browser().get(path, headers=TRANSLATED).json()["reasons"]
    assert reason["message"] == {"en": "Reworded", "zh": "缺少批号"}


def test_refusals_and_alarms_come_translated_from_the_station(office):
    quality = office.browser("quality")
    refused = quality.post(
        "/api/bypass/start", json={"minutes": 90, "why": "Repair"}, headers=TRANSLATED
    )
    assert refused.json()["detail"]["zh"] == "旁路最长 60 分钟"
    invalid = quality.get("/api/cartons?limit=500", headers=TRANSLATED)
    assert invalid.json()["why"]["zh"] == "不得大于 200"
    assert quality.get("/api/users", headers=TRANSLATED).json()["detail"].keys() == {"en", "zh"}

    office.alarms.follow("job", Message("Job {} could not be loaded: {}", "4: a", "No job"))
    (alarm,) = quality.get("/api/line", headers=TRANSLATED).json()["status"]["alarms"]
    assert alarm["message"]["zh"].startswith("无法加载作业 4: a：")
    (alarm,) = quality.get("/api/line").json()["status"]["alarms"]
    assert alarm["message"] == "Job 4: a could not be loaded: No job"


def test_a_recall_and_the_audit_trail_are_downloaded_in_chinese(office, tmp_path):
    key = add_reject(office, *misshapen("=1+1"))
    review = {"record_id": key, "decision": "confirmed", "why": "The print is faulty"}
    quality = office.browser("quality")
    assert quality.post("/api/reviews", json=review).status_code == 200
    office.records.audit("station", "bypass_ended", why="Its time ran out")
    office.records.audit("Li (command line)", "bypass_started", why="5 to 6")

    with zipfile.ZipFile(io.BytesIO(quality.get("/api/recall?language=zh").content)) as recall:
        (row,) = csv.DictReader(io.StringIO(recall.read("recall.csv").decode("utf-8-sig")))
        book = load_workbook(io.BytesIO(recall.read("recall.xlsx")))
    assert row["发现的问题"] == "批号读作 =1+1，不是形如 A999 或 A99 的代码"
    assert row["批号"] == "B007"
    in_english = {"检测站", "时间", "批号", "记录哈希", "配方", "复核人", "发现的问题"}
    latin = {name for name, cell in row.items() if any(c.isascii() and c.isalpha() for c in cell)}
    assert latin - in_english == {translate("Values", "zh")}
    assert not any(text.isascii() for text in [*row, *book.sheetnames])
    assert ("发现的问题", "没有重复") in book["说明"].values

    assert labelgate(office.station, "trace", "--out", tmp_path / "r", "--language", "zh").output
    assert rows_of(tmp_path / "r/recall.csv") == [row]

    text = quality.get("/api/audit/download?language=zh").content.decode("utf-8-sig")
    _, *entries = csv.reader(io.StringIO(text))
    assert not any(entry[3].isascii() for entry in entries)
    assert "Li （命令行）" in {entry[2] for entry in entries}
    whys = {entry[7] for entry in entries}
    assert {row["复核理由"], translate("Its time ran out", "zh"), "5 to 6"} <= whys


def test_an_exports_summary_is_in_the_configs_language(office, tmp_path):
    office.records.add(carton(1, {"batch": "<b>{0}"}, Code.FADED))
    (office.station / "conveyor_config.yaml").write_text("export: {language: zh}")
    assert labelgate(office.station, "export", "--out", tmp_path / "out").exit_code == 0
    (page,) = (path.read_text(encoding="utf-8") for path in tmp_path.glob("out/*.html"))
    body = re.sub("<[^>]+>", " ", page.partition("</style>")[2].partition("<footer>")[0])
    assert translate("Faded print", "zh") in body
    assert re.findall(r"\S*[A-Za-z]\S*", body) == ["标签检测：line", "PLC", "&lt;b&gt;{0}"]


# As releases up to 0.2.0 stored them.
WITHOUT_IDS = {
    "Net weight reads 9.5; it should be at most 9": "净重读作 9.5；应为 至多 9",
    "Batch: a blot covers part of it": "批号：墨污遮住了一部分",
    "Batch reads Yes; the job expects No": "批号读作 Yes；作业要求 No",
    "Box number 7 already passed, as record 3": "箱号 7 此前已合格，见记录 3",
    "Order PO-1: batch: '77' is not a code of the shape A999 or A99": (
        "订单 PO-1：批号：'77' 不是形如 A999 或 A99 的代码"
    ),
    "The running job could not continue: Gross weight reads 5; it should be 6 to 8": (
        "正在运行的作业将无法继续：毛重读作 5；应为 6 至 8"
    ),
    "The link to the PLC is down: it does not answer at plc:502": (
        "与 PLC 的连接已中断：plc:502 没有应答"
    ),
    "The camera lost this picture. The PLC restarted": "相机丢失了这张图像。PLC 已重启",
    "Words that nobody has put in to the list": "Words that nobody has put in to the list",
}


def test_sentences_without_an_id_are_chinese_and_their_values_stay():
    assert {text: translate(without_id(text), "zh") for text in WITHOUT_IDS} == WITHOUT_IDS


def test_the_audit_trail_keeps_the_id_of_the_stations_own_reason(office):
    why = Message("Job {} could not be loaded: {}", "4: a", Message("the config has no job {}", 4))
    office.records.audit("PLC", "job_ended", "job 3", why=why)
    # As 0.2.0 stored it.
    office.records.audit("PLC", "job_ended", "job 2", why="Job 5 could not be loaded: No job")
    office.records.audit("Li", "catalog_loaded", "test 1 to 2.csv")
    quality = office.browser("quality")

    old, new = quality.get("/api/audit?who=PLC", headers=TRANSLATED).json()
    chinese = f"无法加载作业 4: a：{translate(why.arguments[1], 'zh')}"
    assert (new["why"], new["new"]) == ({"en": why, "zh": chinese}, None)
    assert old["why"]["zh"].startswith("无法加载作业 5：")

    text = quality.get("/api/audit/download?language=zh").content.decode("utf-8-sig")
    whys = {entry[4]: entry[7] for entry in csv.reader(io.StringIO(text))}
    wanted = {"作业 3": chinese, "作业 2": old["why"]["zh"], "test 1 to 2.csv": ""}
    assert wanted.items() <= whys.items()


def test_a_refused_job_keeps_its_id_over_a_restart_and_an_old_one_stays_readable(office):
    why = Message("Job {} could not be loaded: {}", "4: a", "No job")
    office.records.store(JobRefusal(message=why))
    assert office.reader.state(JobRefusal).message.arguments == ("4: a", "No job")

    old = {"after_job": 0, "message": "Job 5 could not be loaded: No job"}
    office.records.append(tables.states, name=JobRefusal.NAME, value=old)
    hold = Hold(code="no_job", message=office.reader.state(JobRefusal).message)
    sent = Hold.model_validate_json(hold.model_dump_json())
    assert translate(sent.message, "zh").startswith("无法加载作业 5：")


@pytest.mark.parametrize("revision", ["0001", "0002"])
def test_a_released_stations_reject_reads_in_both_languages(revision, tmp_path):
    frozen = Path(__file__).parents[1] / f"records/formats/{revision}.zip"
    assert labelgate(tmp_path, "restore", frozen).exit_code == 0
    office = Office(tmp_path)
    with office.parts:
        (row,) = office.reader.rows(tables.inspections, 1, 2)
        stored = row.inspection["reasons"]
        assert stored and "message_id" not in json.dumps(stored)
        shown = office.browser().get("/api/cartons/2", headers=TRANSLATED).json()["reasons"]
        assert {each["message"]["en"] for each in shown} == {each["message"] for each in stored}
        assert not any(each["message"]["zh"][0].isascii() for each in shown)
        assert verify(office.reader).problems == []
