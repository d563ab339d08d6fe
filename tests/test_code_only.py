"""Date codes that are found by their format, with no label."""

import cv2
import numpy as np
import pytest

from edge_app.reader.pipeline import read
from edge_app.reader.template import Template
from edge_app.simulator.labels.lettering import Pen, write
from edge_app.simulator.labels.typefaces import InkJet
from edge_app.teaching.request import FieldRequest
from edge_app.teaching.teach import teach_code
from tests.drawn import faults_of, frame, inspect, label, lesson, values_of


def can(*lines, angle=0):
    ink = np.zeros((480, 480), np.uint8)
    for row, text in enumerate(lines):
        write(ink, Pen(InkJet(1.0, 1.05), 21), text, 140, 220 + 30 * row)
    lid = cv2.circle(np.full_like(ink, 40), (240, 240), 215, 215, cv2.FILLED)
    turned = cv2.warpAffine(ink, cv2.getRotationMatrix2D((240, 240), angle, 1), (480, 480))
    return cv2.GaussianBlur(cv2.subtract(lid, turned // 3 * 2), (0, 0), 0.9)


@pytest.fixture(scope="module")
def code(models):
    requests = [
        FieldRequest("date", "2027/03/14"),
        FieldRequest("line", "L{362}", "code"),
        FieldRequest("time", "17:18"),
    ]
    return Template(
        teach_code("can", {"can": can("2027/03/14", "L362 17:18")}, requests, models).taught
    )


@pytest.mark.parametrize("angle", [0, 70, 200])
def test_a_code_is_read_at_any_angle_and_any_time_of_day(code, models, angle):
    inspection = inspect(can("2028/11/30", "L104 23:59", angle=angle), code, models)
    assert inspection.reasons == ()
    assert values_of(inspection) == {"date": "2028-11-30", "line": "104", "time": "23:59"}


@pytest.mark.parametrize(
    ("lines", "fault"),
    [
        (["L362 17:18"], ("date", "missing_field")),
        (["2027/13/14", "L362 17:18"], ("date", "missing_field")),
        (["2027/03/14", "L362 17:18", "", "2027/03/15"], ("date", "readings_disagree")),
    ],
)
def test_no_code_and_two_that_differ_are_rejects(code, models, lines, fault):
    assert fault in faults_of(inspect(can(*lines), code, models))


@pytest.mark.slow
def test_a_station_with_labels_looks_for_a_code_only_when_the_job_says_so(code, models):
    both = [Template(lesson(frame(label()), models).taught), code]
    assert read(can("2027/03/14", "L362 17:18"), both, models).label_type is None
    assert read(can("2027/03/14", "L362 17:18"), both, models, "can").label_type == "can"


@pytest.mark.parametrize("own", [(), ("2027/03/14",)], ids=["blank", "half"])
def test_a_neighbours_code_passes_no_can(models, own):
    def in_a_row(middle, neighbour):
        return np.hstack([neighbour[:, 110:], middle, can()[:, :370]])

    whole = can("2027/03/14", "L362 17:18")
    requests = [FieldRequest("date", "2027/03/14"), FieldRequest("line", "L{362}", "code")]
    taught = teach_code("can", {"can": in_a_row(whole, can())}, requests, models).taught
    assert inspect(in_a_row(whole, can("2027/03/15", "L361 17:17")), taught, models).reasons == ()
    assert ("line", "missing_field") in faults_of(
        inspect(in_a_row(can(*own), whole), taught, models)
    )
