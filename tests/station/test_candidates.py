"""An approval and a rollback on a running line."""

from hashlib import sha256
from itertools import groupby

import onnx
import pytest

from edge_app.approval.candidates.commands import ApproveCandidate, RollBack
from edge_app.approval.candidates.files import new_candidate
from edge_app.engines.weights import OWN_RECOGNIZER, find_weights
from edge_app.reader.networks import dictionary_of, with_dictionary
from edge_app.settings.recipes import recipe_file
from tests.approval.gate import note_replay
from tests.records.cartons import labelgate
from tests.station.rig import BATCH, wait_until


@pytest.mark.slow
def test_a_running_line_changes_its_recogniser_and_changes_back(ready_rig):
    rig, stock = ready_rig(), find_weights(None).recognizer
    model = onnx.load(stock)
    model.doc_string = "Another file"
    other = with_dictionary(model, dictionary_of(stock, model))
    with new_candidate(rig.station) as draft:
        draft.write(OWN_RECOGNIZER, other)
    note_replay(rig.station, 1)
    rig.feed(1)
    for command in (ApproveCandidate, RollBack):
        rig.send(command(who="test", why="To see", number=1))
        assert not rig.status().ready
        rig.wait_for_ready()
        rig.feed(1)
    rig.finish()
    used = [digest for digest, _ in groupby(r.model_hashes["recognizer"] for r in rig.records())]
    first, second = (sha256(each).hexdigest() for each in (stock.read_bytes(), other))
    assert used == [first, second, first]


@pytest.mark.slow
def test_an_edit_that_checks_less_waits_for_its_approval(ready_rig):
    rig = ready_rig()
    name = rig.stock.recipe
    path = recipe_file(rig.station, name)
    path.write_text(path.read_text().replace("confidence: 0.", "confidence: 0.0"))
    refused = labelgate(rig.station, "line", "reload")
    assert refused.exit_code == 2 and "confidence limit of batch" in refused.stdout
    assert rig.status().edited_recipes == ()

    labelgate(rig.station, "job", "start", name, "--expect", f"batch={BATCH}")
    wait_until(lambda: rig.status().edited_recipes == (name,), "the edit to be noticed")
    assert not rig.status().ready
    assert labelgate(rig.station, "line", "reload", "--yes").exit_code == 0
    rig.wait_for_ready()
    rig.feed(1)
    rig.finish()
    assert rig.records()[-1].inspection.recipe_version == 2
