import cv2
import numpy as np
import pytest
import zxingcpp

from edge_app.label.barcodes import BarcodeSpec, Marking
from edge_app.label.base import Box
from edge_app.reader.barcodes.decode import place_of
from edge_app.reader.barcodes.lookalikes import symbol_like
from tests.reader.barcodes.symbols import (
    CONTENTS,
    HEIGHT,
    MARGIN,
    X,
    dotted,
    inked,
    modules,
    on_the_line,
    pixels,
    printed,
    survey_of,
    taught,
)


def box_of(ink):
    left, top, width, height = cv2.boundingRect(np.ascontiguousarray(ink))
    return Box(left, top, left + width, top + height)


@pytest.fixture
def attempts(monkeypatch):
    calls, decode = [], zxingcpp.read_barcodes
    monkeypatch.setattr(
        zxingcpp,
        "read_barcodes",
        lambda *args, **options: calls.append(1) or decode(*args, **options),
    )
    return calls


@pytest.mark.parametrize(
    ("symbology", "marking"),
    [
        *((symbology, Marking()) for symbology in ("Code39", "EAN13", "ITF", "Aztec", "PDF417")),
        ("Code128", Marking(inverse=True)),
        ("Code128", Marking(ladder=True)),
        ("QRCode", Marking(inverse=True)),
        ("DataMatrix", Marking(dotted=True)),
        ("DataMatrix", Marking(dotted=True, inverse=True)),
    ],
)
def test_how_a_symbol_is_made_is_learned_and_one_attempt_reads_it(symbology, marking, attempts):
    ink = (dotted if marking.dotted else inked)(modules(symbology))
    ink = np.rot90(ink) if marking.ladder else ink
    label = printed(1 - ink if marking.inverse else ink)
    specs = taught(label)
    (spec,) = specs.values()
    assert spec.marking.model_copy(update={"modules": None}) == marking
    assert spec.box == pytest.approx(box_of(ink), abs=2.1 * X)
    attempts.clear()
    (reading,) = on_the_line(label, specs)
    assert reading.text.startswith(CONTENTS[symbology]) and len(attempts) == 1
    assert reading.quality.overall > 3
    attempts.clear()
    assert on_the_line(printed(0 * ink), specs) == [] and len(attempts) <= 5


def test_the_corners_cover_guard_bars_and_lines_that_did_not_decode():
    ink = inked(modules("EAN13"))
    bottom = MARGIN + HEIGHT
    for start in (0, 46, 92):
        guard = slice(MARGIN + start * X, MARGIN + (start + 3) * X)
        ink[bottom : bottom + 5 * X, guard] = ink[MARGIN, guard]
    whole = box_of(ink)
    ink[: MARGIN + HEIGHT // 2, MARGIN + 20 * X : MARGIN + 25 * X] = 0
    (reading,) = survey_of(printed(ink))
    box = place_of(reading, np.eye(3))
    assert box == pytest.approx(whole, abs=2 * X)
    assert all(box.grown(2, 2).contains(corner) for corner in whole.corners)


@pytest.mark.parametrize("format", ["DataBarExp", "DataBarExpStk"])
def test_the_corners_cover_all_of_a_databar(format):
    content = "(01)09521234567899(10)ABCDEFGHIJ"
    symbol = zxingcpp.create_barcode(content, zxingcpp.BarcodeFormat[format])
    ink = np.pad(np.array(symbol.to_image(scale=3, add_quiet_zones=False)) == 0, 70)
    (reading,) = on_the_line(printed(ink), taught(printed(ink)))
    box = place_of(reading, np.eye(3)).grown(2, 2)
    assert all(map(box.contains, box_of(ink.astype(np.uint8)).corners))


def test_a_recipe_with_no_marking_and_only_scan_lines_for_a_box_still_reads():
    for turns in (0, 1):
        ink = np.rot90(inked(modules("Code128")), turns)
        box = box_of(ink).grown(-turns * 0.45 * HEIGHT, (turns - 1) * 0.45 * HEIGHT)
        (reading,) = on_the_line(printed(ink), {"old": BarcodeSpec(symbology="Code128", box=box)})
        assert (reading.name, reading.text) == ("old", CONTENTS["Code128"])


def test_twin_symbols_keep_their_names_and_an_untaught_one_has_none():
    first, second = (inked(modules("DataMatrix", text))[:, 140:-140] for text in ("AAAA", "BBBB"))
    label, alone = (printed(np.hstack([first, each])) for each in (second, 0 * second))
    specs = taught(label)
    names = {each.text: each.name for each in on_the_line(label, specs)}
    assert specs[names["AAAA"]].box.left < specs[names["BBBB"]].box.left
    assert [each.text for each in on_the_line(alone, specs)] == ["AAAA"]
    wide = ((0, 0), (0, 3000))
    specs = taught(np.pad(alone, wide, mode="edge"))
    found = on_the_line(np.pad(label, wide, mode="edge"), specs)
    assert [(each.text, each.name) for each in found] == [("AAAA", "symbol_0"), ("BBBB", None)]


def on_a_label(ink):
    label = np.zeros((1000, 2000), np.uint8)
    label[: ink.shape[0], : ink.shape[1]] = ink
    return pixels(cv2.GaussianBlur(printed(label), (0, 0), 1))


@pytest.mark.parametrize("symbology", ["Code128", "EAN13", "DataMatrix", "QRCode"])
def test_a_symbol_that_does_not_decode_still_looks_like_one(symbology):
    grid = modules(symbology)
    middle = grid.shape[1] // 2
    grid[:, middle - 4 : middle + 4] = np.random.default_rng(0).integers(2, size=(len(grid), 8))
    grid[:, 1:middle] = grid[:, middle - 1 : 0 : -1]
    label = on_a_label(inked(grid))
    assert not zxingcpp.read_barcodes(label)
    assert {box_of(inked(grid)).contains(box.centre) for box in symbol_like(label)} == {True}


def test_letters_hatching_and_screens_do_not_look_like_symbols():
    words = np.zeros((16, 150), np.uint8)
    cv2.putText(words, "ILLIMITABLE FILL 111", (0, 12), cv2.FONT_HERSHEY_PLAIN, 0.8, 255)
    letters = (words > 127).astype(np.uint8)
    hatching, chequer = np.arange(99)[None] % 2, np.indices((20, 20)).sum(axis=0) % 2
    for ink in (
        inked(letters.repeat(3, axis=0)),
        dotted(np.tile(letters[2:14, :40], (3, 1))),
        inked(hatching.astype(np.uint8)),
        inked(chequer.astype(np.uint8)),
        dotted(np.ones((20, 20), np.uint8)),
    ):
        assert symbol_like(on_a_label(ink)) == []


@pytest.mark.parametrize("symbology", ["DataMatrix", "QRCode"])
def test_a_symbol_in_a_matt_window_amid_glare_is_read(symbology):
    ink = inked(modules(symbology))
    glaring = np.ones(ink.shape, np.float32)
    window = (slice(MARGIN - 2 * X, 2 * X - MARGIN),) * 2
    glaring[window] = printed(ink, dark=0.12, light=0.3)[window]
    (reading,) = on_the_line(glaring, taught(printed(ink)))
    assert reading.text == CONTENTS[symbology]
