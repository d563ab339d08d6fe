"""Each format that has been released still opens. formats/freeze.py makes the files."""

from pathlib import Path

import pytest

from edge_app.inspector import Inspector
from edge_app.judge.serials import admit
from edge_app.label.reasons import Code
from edge_app.reader.images import load_image
from edge_app.records.database import REVISIONS
from edge_app.records.retention import active_holds
from edge_app.records.rows import NewRecord
from edge_app.records.verify import verify
from edge_app.records.writer import Writer
from edge_app.settings.config import load_config
from edge_app.settings.recipes import load_recipes, recipe_names
from tests.records.cartons import NOON, labelgate


@pytest.mark.slow
@pytest.mark.parametrize("revision", REVISIONS)
def test_a_frozen_station_opens_and_goes_on_working(revision, tmp_path, models):
    result = labelgate(tmp_path, "restore", Path(__file__).parent / f"formats/{revision}.zip")
    assert result.exit_code == 0, result.output
    assert load_config(tmp_path, required=True).name == "line-1"
    if revision == "0001":  # Its recipe is of format 1.
        assert labelgate(tmp_path, "recipes", "upgrade").exit_code == 0
        # Its "Ref" line varies, which an upgrade does not learn from one stored pass.
        (picture,) = tmp_path.glob("images/passes/*/1.jpg")
        (name,) = recipe_names(tmp_path)
        assert labelgate(tmp_path, "teach", name, picture, "--add", "--yes").exit_code == 0
    (label,) = load_recipes(tmp_path)
    with Writer(tmp_path) as writer:
        first, *_ = details = list(writer.reader.stream())
        assert [each.record.inspection.verdict for each in details] == ["pass", "reject", "pass"]
        assert (first.order, details[1].review.decision) == ("PO-1", "confirmed")
        with writer.reader.reading() as connection:
            assert [hold.why for hold in active_holds(connection)] == ["Recall"]

        frame, job = load_image(tmp_path / first.image), writer.reader.latest_job().job
        again = Inspector([label], models).inspect(frame, job, NOON)
        stored = writer.add(NewRecord(carton_id=4, time=NOON, inspection=again), admit)
        assert {reason.code for reason in stored.inspection.reasons} == {Code.DUPLICATE_SERIAL}
        assert verify(writer.reader).problems == []
    assert "Wrote 1 records" in labelgate(tmp_path, "export", "--new").output
