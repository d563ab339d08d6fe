"""`import labelgate`, as docs/library.md has it."""

import re
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest

import labelgate
from tests.peas import FIELDS, photo, saved
from tests.station.rig import LABELGATE


@pytest.fixture(scope="module")
def station(tmp_path_factory):
    folder = tmp_path_factory.mktemp("library") / "line1"
    taught = labelgate.teach(folder, "beans", [photo()], fields=FIELDS)
    assert taught.version == 1 and taught.proof.tried.total() > 60
    assert any("must agree with the barcode" in note for note in taught.notes)
    return folder


@pytest.fixture(scope="module")
def inspector(station):
    with labelgate.Inspector(station) as opened:
        yield opened


def test_arrays_and_paths_are_inspected_under_a_job(inspector, tmp_path):
    frame = photo()
    for picture in (frame, cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY), str(saved(tmp_path, frame))):
        result = inspector.inspect(
            picture, recipe="beans", expect={"batch": "M3307", "net": "9.6 kg"}
        )
        assert (result.verdict, result.fields["batch"].value) == ("pass", "M3307")
    (reason,) = inspector.inspect(frame, expect={"batch": "M3308"}).reasons
    assert (reason.code, reason.field) == (labelgate.Code.UNEXPECTED_VALUE, "batch")


@pytest.mark.parametrize(
    "picture",
    [None, "nowhere.jpg", np.zeros((99, 99)), np.zeros((99, 99, 4), "u1"), np.zeros((0, 0), "u1")],
)
def test_what_is_no_picture_is_a_reject(inspector, picture):
    assert [each.code.value for each in inspector.inspect(picture).reasons] == ["bad_image"]


@pytest.mark.parametrize(
    ("job", "cause"),
    [
        ({"recipe": "peas"}, "no recipe 'peas'"),
        ({"expect": {"lot": "1"}}, "no field 'lot'"),
        ({"expect": {"net": "9.6 lb"}}, "is not in kg"),
    ],
)
def test_a_job_that_no_label_could_meet_is_an_error(inspector, job, cause):
    with pytest.raises(labelgate.UserError, match=cause):
        inspector.inspect(photo(), **job)


@pytest.mark.slow
def test_a_change_that_checks_less_needs_a_yes(station):
    with pytest.raises(labelgate.ConsentNeeded, match=r"would now pass .* 'mustard'"):
        labelgate.teach(station, "beans", photo(allergen="Packed near walnuts"), add=True)


@pytest.mark.slow
def test_the_readmes_five_lines_run(tmp_path):
    readme = (Path(__file__).parents[1] / "README.md").read_text("utf-8")
    (program,) = re.findall(r"^```python\n(.*?)^```", readme, re.S | re.M)
    assert len([line for line in program.split("\n") if line]) == 5
    subprocess.run([*LABELGATE, "samples", tmp_path / "try"], check=True)
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=tmp_path / "try", capture_output=True, text=True
    )
    assert done.stdout.startswith("pass"), done.stderr
