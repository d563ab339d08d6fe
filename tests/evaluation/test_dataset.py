import pytest

from edge_app.errors import UserError
from edge_app.evaluation.dataset import load_dataset

ROW = '{"image": "1.jpg", "fields": {"net": "20.10"}}'


@pytest.fixture
def load(tmp_path):
    def load(content):
        (tmp_path / "1.jpg").touch()
        (tmp_path / "truth.jsonl").write_bytes(content.encode())
        return load_dataset(tmp_path)

    return load


@pytest.mark.parametrize(
    "content",
    [
        f"\ufeff{ROW}\r\n\r\n",
        '{"image": "1.jpg", "fields": {"net": 20.10}}',
        '{"image": "1.jpg", "fields": {"net": "20.10"}, "defect": "", "marginal": null}',
        '{"image": "1.jpg", "fields": {"net": "20.10"}, "note": "a\u2028b"}',
    ],
)
def test_other_spellings_of_a_row_mean_the_same(load, content):
    assert load(content) == load(ROW)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("\n", "lists no images"),
        (f"{ROW}\n{ROW}", "line 2: '1.jpg' is listed twice"),
        (ROW.replace("1.jpg", "2.jpg"), "line 1: there is no image '2.jpg'"),
        (ROW[:-1], "line 1: not one whole JSON object"),
        (f"[\n{ROW}\n]", "line 1: .* each line must be one object"),
        (f"[{ROW}]", "line 1: each line must be one object"),
        ('{"fields": {"a": "1"}}', "line 1: image: Field required"),
        ('{"image": "1.jpg"}', "needs its fields, or a defect"),
        ('{"image": "1.jpg", "fields": {"a": ["1"]}}', "fields.a: .*string"),
        ('{"image": "1.jpg", "fields": {"a": "1", "a": "2"}}', "'a' is given twice"),
        (ROW[:-1] + ', "Defects": "blot"}', "did you mean 'defect'"),
        (ROW[:-1] + ', "marginal": ["nett"]}', "marginal: 'nett'"),
        (ROW[:-1] + ', "time": "2028-03-14T12:00"}', "time: .*timezone"),
    ],
)
def test_a_bad_row_is_named_by_its_line(load, content, message):
    with pytest.raises(UserError, match=f"truth.jsonl.*{message}"):
        load(content)


def test_a_folder_without_truth_says_so(tmp_path):
    with pytest.raises(UserError, match=r"truth\.jsonl cannot be read"):
        load_dataset(tmp_path)
    with pytest.raises(UserError, match="not a folder"):
        load_dataset(tmp_path / "absent")
