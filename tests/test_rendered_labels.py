"""A small slice of benchmarks/escapes.py, on layouts that it does not use."""

from datetime import date

import pytest

from edge_app.inspector import Inspector
from edge_app.label.job import Job
from edge_app.reader.template import Template
from edge_app.simulator.labels import Defect, defects_for, make_layout, render_carton, teach_layout
from edge_app.simulator.labels.bending import Bending, Shape
from edge_app.simulator.printer import batch_of
from tests.drawn import faults_of, values_of


def not_yet(reason):
    return pytest.mark.xfail(reason=reason, strict=True, raises=AssertionError)


def inspect(carton, template, models):
    return Inspector([template], models).inspect(carton.frame, Job(expected=carton.expected))


@pytest.mark.parametrize(
    "layout",
    [
        make_layout(3, "laser", "zh"),
        pytest.param(make_layout(5, "thermal", "en"), marks=pytest.mark.slow),
        pytest.param(make_layout(6, "dot_matrix", "en"), marks=pytest.mark.slow),
    ],
    ids=lambda layout: layout.name,
)
def test_good_cartons_pass_and_every_defect_is_rejected(layout, models):
    template = Template(teach_layout(layout, models))
    for seed in range(4):
        carton = render_carton(layout, seed)
        inspection = inspect(carton, template, models)
        assert inspection.reasons == ()
        assert {name: f.value for name, f in inspection.reading.fields.items()} == carton.fields
    cartons = [render_carton(layout, 10, defect) for defect in defects_for(layout)]
    assert [c.defect for c in cartons if inspect(c, template, models).verdict == "pass"] == []


@pytest.mark.slow
def test_a_barcode_wider_than_the_text_is_taught_from_the_bare_carton(models):
    assert teach_layout(make_layout(101_019), models).recipe.barcodes


@pytest.mark.slow
@pytest.mark.parametrize(
    ("layout", "carton"),
    [
        pytest.param(make_layout(101_039), 4, id="an optional line moves the rows unstretched"),
        pytest.param(make_layout(390_079), 0, id="an optional line among tight rows closes up"),
        pytest.param(make_layout(391_015), 0, id="a rule that many others cross is a rule"),
        pytest.param(make_layout(400_095, dense=True), 0, id="no unit pushes across a rule"),
    ],
)
def test_print_that_moves_as_a_printer_moves_it_passes(layout, carton, models):
    template = Template(teach_layout(layout, models))
    assert inspect(render_carton(layout, carton), template, models).reasons == ()


@pytest.mark.slow
def test_a_lone_condensed_seven_is_not_a_one(models):
    layout = make_layout(171)
    inspection = inspect(render_carton(layout, 5), Template(teach_layout(layout, models)), models)
    assert inspection.reading.fields["pieces"].value == "7"


@pytest.mark.slow
@pytest.mark.parametrize(("layout", "seed"), [(104_376, 5), (116_047, 18)])
def test_a_narrow_7_that_also_reads_as_1_never_passes_as_a_1(layout, seed, models):
    carton = render_carton(make_layout(layout), seed)
    inspection = inspect(carton, Template(teach_layout(make_layout(layout), models)), models)
    assert inspection.verdict == "reject" or values_of(inspection) == carton.fields


@pytest.mark.slow
@pytest.mark.parametrize(("layout", "seed"), [(384_118, 11), (383_047, 13)])
def test_a_torn_corner_is_no_bend(layout, seed, models):
    template = Template(teach_layout(make_layout(layout), models))
    carton = render_carton(make_layout(layout), seed, Defect.TORN)
    assert (None, "broken_outline") in faults_of(inspect(carton, template, models))


@pytest.mark.slow
def test_a_fold_does_not_draw_a_tables_rule_on_to_the_next(models):
    layout = make_layout(382_011)
    carton = render_carton(layout, 1, bending=Bending(Shape.FOLD, 0.9))
    assert inspect(carton, Template(teach_layout(layout, models)), models).reasons == ()


def test_a_dot_matrix_v_is_not_a_u(models):
    layout = make_layout(4)
    template = Template(teach_layout(layout, models))
    for batch in ("VUC5807", "UVV5807"):
        inspection = inspect(render_carton(layout, 1, batch=batch), template, models)
        assert inspection.reading.fields["batch"].value == batch


@pytest.mark.slow
def test_a_u_that_the_fit_stretched_is_not_a_v(models):
    layout = make_layout(115_046)
    carton = render_carton(layout, 37, Defect.MISPRINT)
    inspection = inspect(carton, Template(teach_layout(layout, models)), models)
    assert (carton.expected["batch"], values_of(inspection)["batch"]) == ("Z99296V", "Z99296U")
    assert inspection.verdict == "reject"


def test_a_blot_between_a_count_and_its_unit_does_not_pass_as_a_shorter_count(models):
    layout = make_layout(7, "thermal", "zh")
    values = {"box_number": 15_985, "batch": batch_of(layout), "day": date(2026, 6, 15)}
    carton = render_carton(layout, 5985, Defect.BLOT, **values)
    inspection = Inspector([Template(teach_layout(layout, models))], models).inspect(carton.frame)
    assert (carton.printed["pieces"], faults_of(inspection)) == (
        "11",
        {("pieces", "damaged_print")},
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("layout", "seed"),
    [
        pytest.param(382_079, 0, id="a month in small letters"),
        pytest.param(382_067, 2, id="captions far from their values, on the bare carton"),
        pytest.param(449, 7, id="an optional line is absent"),
        pytest.param(370_011, 1, id="the next row is close under an absent line"),
        pytest.param(425, 7, id="5 pcs"),
        pytest.param(48, 2, id="a colon that follows a sliding caption, on coarse board"),
        pytest.param(
            88,
            0,
            id="the stem of a K that touches its value",
            marks=not_yet("strokes of 量 that run together are taken for a change"),
        ),
        pytest.param(96, 0, id="shade makes the stock as dark as the board"),
        pytest.param(139, 2, id="a value in larger type than its caption"),
        pytest.param(300_012, 6, id="a QR Code that the decoder samples badly"),
        pytest.param(310_004, 3, id="a table's far rule, with no edge to go by"),
        pytest.param(422, 6, id="a J with a tail"),
        pytest.param(464, 4, id="two digits centred where one was taught"),
        pytest.param(488, 0, id="a wider date nears the next"),
        pytest.param(480, 1, id="glare on one end"),
        pytest.param(105_064, 0, id="shade across the teaching photo"),
        pytest.param(105_100, 4, id="hairline tops"),
        pytest.param(107_007, 6, id="a leading 1 that reads as I"),
        pytest.param(108_028, 0, id="text that scans as an EAN-13"),
        pytest.param(104_376, 5, id="a narrow 7", marks=not_yet("its readings disagree")),
        pytest.param(
            116_047,
            18,
            id="a 7 after a comma that reads as 1, all but surely",
        ),
        pytest.param(104_331, 5, id="a serif L at the end"),
        pytest.param(104_333, 7, id="the tail of the g in kg"),
        pytest.param(104_342, 4, id="three digits where a lone 1 was taught"),
        pytest.param(104_352, 0, id="sparse dots"),
        pytest.param(104_432, 5, id="a serif T at the start"),
        pytest.param(105_009, 15, id="a 1 that is a plain stroke"),
        pytest.param(106_023, 19, id="glare spoils the outline"),
        pytest.param(109_008, 12, id="a wrong outline that can be bent to fit"),
        pytest.param(109_026, 8, id="a comma and a tail pull the line down"),
        pytest.param(110_014, 8, id="a lone dot-matrix 7"),
        pytest.param(110_050, 0, id="a value in the cell before a caption"),
        pytest.param(110_085, 5, id="bare stock is detected as text"),
        pytest.param(110_088, 19, id="lb reads as Ilb"),
        pytest.param(111_096, 9, id="a longer number nears the next column"),
        pytest.param(112_031, 1, id="right-aligned, taught with values of one width"),
        pytest.param(112_046, 9, id="glare across the bars"),
        pytest.param(113_003, 9, id="a bend could step to the next row, which has the same unit"),
        pytest.param(114_009, 11, id="a short caption lost a letter when it was taught"),
        pytest.param(114_038, 8, id="right-aligned, close to the rule of its cell"),
        pytest.param(114_064, 7, id="a shorter value draws its Chinese caption along"),
    ],
)
def test_sound_labels_that_look_a_little_damaged_pass(layout, seed, models):
    template = Template(teach_layout(make_layout(layout), models))
    carton = render_carton(make_layout(layout), seed)
    inspection = inspect(carton, template, models)
    assert (inspection.reasons, values_of(inspection)) == ((), carton.fields)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("layout", "seed", "defect", "fault"),
    [
        pytest.param(105_050, 34, Defect.TWO_LABELS, (None, "two_labels"), id="on bare board"),
        pytest.param(106_029, 37, Defect.FADED, (None, "faded"), id="all but its unit"),
        pytest.param(108_070, 34, Defect.MISSING_CAPTION, (None, "missing_print"), id="单号"),
        pytest.param(
            108_069, 36, Defect.MISPRINT, ("production_date", "readings_disagree"), id="Z for 2"
        ),
        pytest.param(300_001, 30, Defect.SMEAR, (None, "added_print"), id="a blotted caption"),
        pytest.param(104_364, 13, Defect.DEAD_LINES, ("net_weight", "damaged_print"), id="a row"),
        pytest.param(108_002, 47, Defect.FADED, (None, "faded"), id="all but its end"),
        pytest.param(108_078, 31, Defect.MISSING_CAPTION, (None, "missing_print"), id="限用"),
        pytest.param(
            109_027, 35, Defect.MISSING_CAPTION, (None, "missing_print"), id="after a title"
        ),
    ],
)
def test_faults_that_are_easily_missed_are_seen(layout, seed, defect, fault, models):
    template = Template(teach_layout(make_layout(layout), models))
    carton = render_carton(make_layout(layout), seed, defect)
    faults = faults_of(inspect(carton, template, models))
    if fault not in faults:  # Not an assertion, so that no expected failure hides it.
        pytest.fail(f"{fault} is not among {faults}")
    # A dead row runs across the whole label, and so through the value's caption.
    assert faults == {fault, *[(None, "missing_print")] * (defect is Defect.DEAD_LINES)}


@pytest.mark.slow
def test_soft_focus_is_no_fall_in_barcode_quality(models):
    layout = make_layout(1, "thermal", "en")
    template = Template(teach_layout(layout, models))
    for seed in range(50, 90):
        faults = faults_of(inspect(render_carton(layout, seed), template, models))
        assert "barcode_quality" not in {code for _, code in faults}, seed
