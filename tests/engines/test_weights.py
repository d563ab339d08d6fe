import shutil
from hashlib import sha256
from types import SimpleNamespace

import huggingface_hub
import onnx
import pytest
import yaml

from edge_app.engines import weights
from edge_app.engines.weights import find_weights
from edge_app.errors import UserError
from edge_app.reader.models import load_models


@pytest.fixture(scope="module")
def official(tmp_path_factory):
    """The weights at hand, laid out as PaddlePaddle publishes them."""
    found = find_weights(None)
    folder = tmp_path_factory.mktemp("official")
    for kind in ("det", "rec"):
        (folder / f"PP-OCRv6_small_{kind}_onnx").mkdir()
    (folder / "PP-OCRv6_small_det_onnx/inference.onnx").symlink_to(found.detector)
    recognizer = onnx.load(found.recognizer)
    description = folder / "PP-OCRv6_small_rec_onnx/inference.yml"
    if inside := [p.value for p in recognizer.metadata_props if p.key == "character"]:
        characters = inside[0].removesuffix("\n").split("\n")
        description.write_bytes(
            yaml.safe_dump({"PostProcess": {"character_dict": characters}}, encoding="utf-8")
        )
    else:
        description.symlink_to(found.recognizer.with_name("inference.yml"))
    del recognizer.metadata_props[:]
    onnx.save(recognizer, description.with_name("inference.onnx"))
    return folder


class Hub:
    """Serves the files at hand under the pinned names, or fails with `error`."""

    def __init__(self, official, cache):
        self.official, self.cache, self.error, self.downloads = official, cache, None, 0

    def __call__(self, repository, name, revision, local_files_only=False, force_download=False):
        assert len(revision) == 40
        cached = self.cache / repository.split("/")[1] / name
        if not local_files_only:
            if self.error:
                raise self.error
            self.downloads += 1
            cached.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(self.official / cached.relative_to(self.cache), cached)
        return cached


@pytest.fixture
def hub(official, tmp_path, monkeypatch):
    hub = Hub(official, tmp_path / "hub")
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", hub)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    for kind, name in weights._SHA256:
        content = (official / f"PP-OCRv6_small_{kind}_onnx" / name).read_bytes()
        monkeypatch.setitem(weights._SHA256, (kind, name), sha256(content).hexdigest())
    return hub


def test_the_hub_is_asked_once_and_again_only_for_a_damaged_file(hub):
    found = find_weights(None, announce=pytest.fail)
    assert found == find_weights(None) == find_weights(hub.cache)
    found.detector.write_text("cut short")
    load_models(find_weights(None, announce=pytest.fail))
    assert hub.downloads == 4


def test_rapidocr_stands_in_and_each_reason_is_told_once(hub):
    told = []
    for hub.error in (ConnectionError(), ConnectionError(), OSError(28, "No space left on device")):
        assert "rapidocr" in str(find_weights(None, told.append).detector)
    assert ["cannot be reached" in line for line in told] == [True, False]
    assert "No space left on device" in told[1]


def test_swapped_files_fail_the_self_test():
    found = find_weights(None)
    with pytest.raises(UserError, match="do not work"):
        load_models(weights.Weights(found.recognizer, found.recognizer))


def test_a_named_folder_never_falls_back(tmp_path):
    with pytest.raises(UserError, match="exactly one"):
        find_weights(tmp_path)
    with pytest.raises(UserError, match="does not exist"):
        find_weights(tmp_path / "absent")


def test_a_file_that_is_not_the_published_one_is_never_used(hub, monkeypatch):
    monkeypatch.setitem(weights._SHA256, ("det", "inference.onnx"), "0" * 64)
    monkeypatch.setattr(weights, "find_spec", lambda name: None)
    with pytest.raises(UserError, match=r"not the published file.*LABELGATE_MODELS"):
        find_weights(None)


def test_a_hub_that_refuses_is_not_called_unreachable(hub):
    told, refusal, hub.error = [], OSError(), FileNotFoundError("not in the cache")
    refusal.response, hub.error.__cause__ = SimpleNamespace(status_code=403), refusal
    find_weights(None, told.append)
    assert "status 403" in told[0]
