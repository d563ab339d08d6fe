"""Finding the OCR weights: a named folder, the installer's, the hub, or rapidocr's copy."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from edge_app.errors import UserError

INSTALLED = Path(sys.prefix, "share/labelgate/ocr")
OWN_DETECTOR, OWN_RECOGNIZER = "models/ocr/detector.onnx", "models/ocr/recognizer.onnx"
"""Where a station keeps those that were approved for it."""
_REPOSITORIES = {kind: f"PaddlePaddle/PP-OCRv6_small_{kind}_onnx" for kind in ("det", "rec")}


@dataclass(frozen=True)
class Weights:
    detector: Path
    recognizer: Path


def find_weights(folder: Path | None, announce: Callable[[str], None] = print) -> Weights:
    if folder is not None:
        return _in_folder(folder)
    if INSTALLED.is_dir():
        return _in_folder(INSTALLED)
    weights = _from_hub(download=False) or _from_hub(download=True)
    if weights is not None:
        return weights
    rapidocr = find_spec("rapidocr")
    if rapidocr is None or rapidocr.origin is None:
        raise UserError(
            "There are no OCR weights, and huggingface.co cannot be reached. On another machine, "
            f"download {' and '.join(_REPOSITORIES.values())} into one folder and name it with "
            "--models, LABELGATE_MODELS or `models` in the config; or install rapidocr."
        )
    announce("huggingface.co cannot be reached: using the PP-OCRv6 weights inside rapidocr.")
    return _in_folder(Path(rapidocr.origin).parent / "models")


def with_own(weights: Weights, station: Path) -> Weights:
    """A station's approved networks take the place of the stock ones."""
    detector, recognizer = station / OWN_DETECTOR, station / OWN_RECOGNIZER
    return Weights(
        detector if detector.exists() else weights.detector,
        recognizer if recognizer.exists() else weights.recognizer,
    )


def _from_hub(download: bool) -> Weights | None:
    from huggingface_hub import hf_hub_download

    def fetch(kind: str, name: str) -> Path:
        return Path(hf_hub_download(_REPOSITORIES[kind], name, local_files_only=not download))

    try:
        fetch("rec", "inference.yml")
        return Weights(fetch("det", "inference.onnx"), fetch("rec", "inference.onnx"))
    except Exception:  # The client's errors share no base class across its versions.
        return None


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
