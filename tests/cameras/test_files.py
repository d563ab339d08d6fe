from pathlib import Path

import cv2
import numpy as np
import pytest

from edge_app.cameras.camera import CameraError, EndOfSource
from edge_app.cameras.open import open_camera
from edge_app.errors import UserError
from edge_app.reader.images import save_image
from edge_app.settings.camera_config import CameraConfig
from edge_app.settings.yaml_file import parse_yaml
from tests.cameras.belts import HEIGHT, WIDTH, belt_video, whole_labels
from tests.outside_data import OUTSIDE_DATA

REAL_BELT = OUTSIDE_DATA / "belt.mp4"
GREY = np.full((64, 64), 128, np.uint8)


def replay(path):
    camera, frames = open_camera(CameraConfig.replaying(path), Path()), []
    with pytest.raises(EndOfSource):
        while True:
            frames.append(camera.grab())
    camera.close()
    return [frame for frame in frames if frame]


def test_a_bad_file_is_a_frame_with_its_cause_and_the_folder_goes_on(tmp_path):
    save_image(tmp_path / "1.png", GREY)
    (tmp_path / "2.jpg").touch()
    save_image(tmp_path / "10 箱.png", GREY)
    (tmp_path / "truth.jsonl").touch()
    first, empty, last = replay(tmp_path)
    assert [first.name, empty.name, last.name] == ["1.png", "2.jpg", "10 箱.png"]
    assert (empty.image, empty.fault.code) == (None, "bad_image")
    assert "empty" in empty.fault.detail
    assert (last.fault, last.image.shape[:2]) == (None, (64, 64))


def test_a_relative_source_starts_from_the_station(tmp_path):
    (tmp_path / "frames").mkdir()
    save_image(tmp_path / "frames/1.png", GREY)
    camera = open_camera(CameraConfig(driver="folder", source="frames"), tmp_path)
    assert camera.grab().name == "1.png"
    with pytest.raises(EndOfSource):
        camera.grab()


def test_a_video_gives_one_frame_a_carton(tmp_path):
    path = tmp_path / "皮带.avi"
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), 25, (WIDTH, HEIGHT))
    for frame in belt_video(range(0, 700, 20), 2):
        writer.write(frame)
    writer.release()
    frames = replay(path)
    assert [whole_labels(frame.image) for frame in frames] == [[0], [1]]
    assert frames[0].name.startswith("皮带.avi#")


@pytest.mark.slow
@pytest.mark.skipif(not REAL_BELT.exists(), reason="LABELGATE_TEST_DATA has no belt.mp4")
def test_a_real_belt_gives_its_one_carton_upright():
    (frame,) = replay(REAL_BELT)
    assert frame.image.shape[:2] == (1280, 720)


def test_a_source_with_nothing_to_play_is_refused(tmp_path):
    with pytest.raises(UserError, match="does not exist"):
        CameraConfig.replaying(tmp_path / "absent")
    with pytest.raises(CameraError, match="no image files"):
        open_camera(CameraConfig.replaying(tmp_path), tmp_path)
    (tmp_path / "notes.mp4").write_text("not a video")
    save_image(tmp_path / "still.png", GREY)
    for name in ("notes.mp4", "still.png"):
        with pytest.raises(CameraError, match="not a video"):
            open_camera(CameraConfig.replaying(tmp_path / name), tmp_path)


@pytest.mark.parametrize(
    ("section", "cause"),
    [
        ("driver: folder", "needs a path"),
        ("trigger: hardware", "basler or genicam"),
        ("driver: genicam", "gentl_producer"),
        ("exposure_us: -1", "exposure_us"),
    ],
)
def test_an_impossible_camera_section_is_refused(section, cause):
    with pytest.raises(UserError, match=cause):
        parse_yaml(section, CameraConfig, "camera")
