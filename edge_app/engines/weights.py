"""Finding the OCR weights: a named folder, the installer's, the hub, or rapidocr's copy."""

import errno
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path

from edge_app.errors import UserError

INSTALLED = Path(sys.prefix, "share/labelgate/ocr")
OWN_DETECTOR, OWN_RECOGNIZER = "models/ocr/detector.onnx", "models/ocr/recognizer.onnx"
"""Where a station keeps those that were approved for it."""
_REPOSITORIES = {kind: f"PaddlePaddle/PP-OCRv6_small_{kind}_onnx" for kind in ("det", "rec")}
_REVISIONS = {
    "det": "28fe5895c24fd108c19eb3e8479f4ab385fbfc62",
    "rec": "b8f84f0b80c529de40b4fbb3544b84fa7233a513",
}
_SHA256 = {
    ("det", "inference.onnx"): "d73e0058b7a8086bbd57f3d10b8bcd4ff95363f67e06e2762b5e814fe9c9410e",
    ("rec", "inference.onnx"): "5435fd747c9e0efe15a96d0b378d5bd157e9492ed8fd80edf08f30d02fa24634",
    ("rec", "inference.yml"): "ab078671bb49f06228eadccd34f1bb501e157f7a047095ffb943ba81512c77d1",
}


class _NotFetched(Exception):
    """The message is a clause that says why."""


@dataclass(frozen=True)
class Weights:
    detector: Path
    recognizer: Path


def find_weights(folder: Path | None, announce: Callable[[str], None] = print) -> Weights:
    if folder is not None:
        return _in_folder(folder)
    if INSTALLED.is_dir():
        return _in_folder(INSTALLED)
    try:
        files = {key: _from_hub(*key) for key in _SHA256}
        return Weights(files["det", "inference.onnx"], files["rec", "inference.onnx"])
    except _NotFetched as error:
        why = str(error)
    rapidocr = find_spec("rapidocr")
    if rapidocr is None or rapidocr.origin is None:
        raise UserError(
            f"There are no OCR weights: {why}. Fix that, or "
            f"download {' and '.join(_REPOSITORIES.values())} into one folder and name it with "
            "--models, LABELGATE_MODELS or `models` in the config; or install rapidocr."
        )
    if _is_news(why):
        announce(f"Using the PP-OCRv6 weights inside rapidocr, because {why}.")
    return _in_folder(Path(rapidocr.origin).parent / "models")


def with_own(weights: Weights, station: Path) -> Weights:
    """A station's approved networks take the place of the stock ones."""
    detector, recognizer = station / OWN_DETECTOR, station / OWN_RECOGNIZER
    return Weights(
        detector if detector.exists() else weights.detector,
        recognizer if recognizer.exists() else weights.recognizer,
    )


def _from_hub(kind: str, name: str) -> Path:
    """The pinned file. The network is used only if the cache has no sound copy."""
    with suppress(_NotFetched):
        return _fetch(kind, name, download=False)
    return _fetch(kind, name, download=True)


def _fetch(kind: str, name: str, download: bool) -> Path:
    from huggingface_hub import constants, hf_hub_download

    try:
        saved = hf_hub_download(
            _REPOSITORIES[kind],
            name,
            revision=_REVISIONS[kind],
            local_files_only=not download,
            force_download=download,
        )
        path = Path(saved)
        found = sha256(path.read_bytes()).hexdigest()
    except Exception as error:  # The client's errors share no base class across its versions.
        if trouble := _disk_error(error):
            raise _NotFetched(f"{constants.HF_HUB_CACHE} cannot be written ({trouble})") from error
        if status := _http_status(error):
            raise _NotFetched(f"huggingface.co or a proxy refuses, with status {status}") from error
        raise _NotFetched("huggingface.co cannot be reached") from error
    if found != _SHA256[kind, name]:
        raise _NotFetched(f"the downloaded {path} is not the published file")
    return path


def _http_status(error: BaseException | None) -> int | None:
    while error and getattr(error, "response", None) is None:
        error = error.__cause__
    return getattr(getattr(error, "response", None), "status_code", None)


def _disk_error(error: Exception) -> str | None:
    """The disk error in the message, if any: the client reports a full disk as a RuntimeError."""
    troubles = map(os.strerror, (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EACCES))
    return next((trouble for trouble in troubles if trouble in str(error)), None)


def _is_news(why: str) -> bool:
    """True once for each reason, so that it is not repeated at every command."""
    with suppress(OSError, RuntimeError):  # There may be no home folder.
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        note = cache / "labelgate/why-rapidocr.txt"
        if note.exists() and note.read_bytes() == os.fsencode(why):
            return False
        note.parent.mkdir(parents=True, exist_ok=True)
        note.write_bytes(os.fsencode(why))
    return True


def _in_folder(folder: Path) -> Weights:
    if not folder.is_dir():
        raise UserError(f"The models folder {folder} does not exist")

    def only(kind: str) -> Path:
        found = sorted([*folder.glob(f"*{kind}*/inference.onnx"), *folder.glob(f"*{kind}*.onnx")])
        if len(found) != 1:
            raise UserError(
                f"{folder} must hold exactly one *{kind}*.onnx or *{kind}*/inference.onnx, "
                f"but holds {len(found)}"
            )
        return found[0]

    return Weights(only("det"), only("rec"))
