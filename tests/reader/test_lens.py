"""Lens calibration, from photos made through a known lens with OpenCV's own model."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from typer.testing import CliRunner

from edge_app.cli.main import app
from edge_app.errors import UserError
from edge_app.inspector import Inspector
from edge_app.label.base import Box
from edge_app.reader.geometry import box_to_quad, lattice, project, warp
from edge_app.reader.lens import Lens, through_lens
from edge_app.reader.locate.search import find_labels
from edge_app.reader.register.flat import register
from edge_app.reader.register.layout import find_layout
from edge_app.reader.template import Template
from edge_app.settings.lens import LENS_FILE, load_lens, save_lens
from edge_app.simulator.labels import make_layout, render_carton, teach_layout

SIZE = (640, 512)
BARREL = np.array([-0.3, 0.09, 0.002, -0.001])
PLACES = [(30, 30), (330, 25), (25, 275), (335, 280), (180, 150), (200, 20)]


def camera(size):
    return np.array(
        [[0.9 * size[0], 0, 0.51 * size[0]], [0, 0.9 * size[0], 0.49 * size[1]], [0, 0, 1]]
    )


def true_places(points, size):
    pixels = np.asarray(points, np.float64).reshape(-1, 1, 2)
    return cv2.undistortPoints(pixels, camera(size), BARREL, P=camera(size))[:, 0]


def through_barrel(picture):
    size = picture.shape[1::-1]
    sparse = lattice(*(np.arange(side // 4) * 4 + 1.5 for side in size))
    sources = true_places(sparse, size).reshape(sparse.shape).astype(np.float32)
    dense = cv2.resize(sources, size)
    return cv2.remap(picture, dense, None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)


def photos(folder, places, tilt=0.25):
    squares = np.kron(np.indices((7, 10)).sum(axis=0) % 2, np.ones((28, 28))) * 200 + 25
    board = np.pad(squares, 8, constant_values=225).astype(np.uint8)
    box, random = Box(0, 0, *board.shape[::-1]), np.random.default_rng(0)
    folder.mkdir()
    for number, place in enumerate(places):
        flat = np.pad(np.subtract(box.corners, box.centre), ((0, 0), (0, 1)))
        middle = np.linalg.solve(camera(SIZE), (*np.add(place, box.centre), 1)) * camera(SIZE)[0, 0]
        turn = random.uniform(-tilt, tilt, 3) * (1, 1, 0.2)
        quad = cv2.projectPoints(flat, turn, middle, camera(SIZE), None)[0][:, 0]
        picture = warp(board, np.linalg.inv(box_to_quad(box, quad)), SIZE)
        cv2.imwrite(str(folder / f"{number}.png"), through_barrel(picture))
    return folder


def calibrate(folder, *options):
    arguments = ["calibrate", "lens", str(folder), "--station", str(folder.parent), *options]
    return CliRunner().invoke(app, arguments)


@pytest.mark.parametrize(("tilt", "corners"), [(0.25, "9x6"), (0, "6 X 9")])
def test_straight_lines_come_out_straight(tmp_path, tilt, corners):
    """Boards that all lie flat on the belt are enough."""
    result = calibrate(photos(tmp_path / "boards", PLACES, tilt), "--corners", corners)
    assert result.exit_code == 0, result.output
    plane = lattice(np.linspace(100, 620, 9), np.linspace(80, 490, 9)).reshape(-1, 2)

    def crookedness(in_frame):
        true = true_places(in_frame - 0.5, SIZE)
        return np.abs(project(cv2.findHomography(plane, true)[0], plane) - true).max()

    assert crookedness(plane) > 10
    assert crookedness(load_lens(tmp_path).distorted(plane)) < 0.5


@pytest.mark.parametrize(
    ("places", "options", "cause"),
    [
        (PLACES[:2], [], "is in 2 of the photos"),
        (PLACES[:1], ["--corners", "7x5"], "is in 0 of the photos"),
        ([(180, 150)] * 5, [], "of the frame"),
        ([], ["--corners", "nine"], "such as 9x6"),
        ([], [], "no images"),
    ],
)
def test_photos_that_cannot_fix_the_lens_are_refused(tmp_path, places, options, cause):
    result = calibrate(photos(tmp_path / "boards", places), *options)
    assert (result.exit_code, load_lens(tmp_path)) == (2, None)
    assert cause in result.output


def test_photos_of_two_sizes_are_refused(tmp_path):
    folder = photos(tmp_path / "boards", PLACES[:1])
    cv2.imwrite(str(folder / "other.png"), np.zeros((100, 200), np.uint8))
    assert "is 200x100 pixels" in calibrate(folder).output


def known_lens(size):
    (focal, _, x), (_, _, y), _ = camera(size)
    radial, tangential = BARREL.reshape(2, 2).tolist()
    return Lens(
        frame_px=size, centre_px=(x, y), focal_px=focal, radial=radial, tangential=tangential
    )


def test_a_broken_file_is_named(tmp_path):
    path = save_lens(tmp_path, known_lens(SIZE))
    assert load_lens(tmp_path) == known_lens(SIZE)
    path.write_text(path.read_text().replace("radial", "radiall"))
    with pytest.raises(UserError, match=f"{LENS_FILE.name}, line .*radiall"):
        load_lens(tmp_path)


def test_another_cameras_picture_is_left_alone():
    photo = np.zeros((300, 400), np.uint8)
    frame, picture = through_lens(photo, known_lens(SIZE))
    assert frame.warp is None and picture is photo


def test_what_is_far_outside_the_frame_never_folds_back_into_it():
    lens = known_lens(SIZE).model_copy(update={"radial": (-0.3, -0.1)})
    frame, _ = through_lens(np.zeros(SIZE[::-1], np.uint8), lens)
    assert not any(frame.shows([(x, 300)]) for x in range(1000, 3000, 25))


def misfit(frame, template, models, lens):
    grey, _ = through_lens(frame, lens)
    (layout,) = find_labels(frame, [template], replace(models, lens=lens)).layouts
    return 1 - find_layout(register(grey, template, layout.registration.to_frame)).fit


def test_a_label_is_flat_again_through_the_lens(models):
    layout = make_layout(505)
    template = Template(teach_layout(layout, models))
    carton = render_carton(layout, 5)
    frame, size = through_barrel(carton.frame), carton.frame.shape[1::-1]
    lens = known_lens(size)
    inspection = Inspector([template], replace(models, lens=lens)).inspect(frame)
    assert inspection.reasons == ()
    for name, field in inspection.reading.fields.items():
        assert field.value == carton.fields[name]
        assert np.abs(true_places(field.corners, size) - carton.regions[name])[0].max() < 4
    assert misfit(frame, template, models, lens) < misfit(frame, template, models, None) / 2
