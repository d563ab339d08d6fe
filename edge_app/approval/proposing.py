"""Making a candidate of files that were made elsewhere."""

from collections.abc import Callable
from pathlib import Path

import onnx

from edge_app.approval.candidates.files import Draft
from edge_app.engines.weights import OWN_DETECTOR, OWN_RECOGNIZER, Weights
from edge_app.errors import UserError, reading
from edge_app.naming.fusion import DecisionMatrix
from edge_app.naming.naming import MATRIX_NAME, load_fitted
from edge_app.reader.models import blaming, load_models
from edge_app.reader.networks import dictionary_of, with_dictionary
from edge_app.settings.recipes import (
    RecipeFile,
    load_recipes,
    recipe_file,
)
from edge_app.settings.yaml_file import load_yaml


def add_ocr(
    draft: Draft,
    in_service: Weights,
    detector: Path | None,
    recognizer: Path | None,
    announce: Callable[[str], None],
) -> None:
    """Each is an ONNX file, or the folder that PaddleOCR exported. They must pass the self-test."""
    detector, recognizer = (path and _onnx_file(path) for path in (detector, recognizer))
    given = Weights(detector or in_service.detector, recognizer or in_service.recognizer)
    load_models(given, threads=1, announce=announce)
    with blaming(given):
        model = onnx.load(given.recognizer)
        whole = with_dictionary(model, dictionary_of(given.recognizer, model))
    if detector:
        draft.write(OWN_DETECTOR, _content(detector))
    if recognizer:
        draft.write(OWN_RECOGNIZER, whole)


def add_matrix(draft: Draft, path: Path) -> None:
    load_fitted(path, DecisionMatrix)
    draft.write(f"calibration/{MATRIX_NAME}", _content(path))


def add_recipe(draft: Draft, station: Path, path: Path) -> None:
    """An edited copy of a recipe.yaml, or one that was taught in another folder."""
    path = path / "recipe.yaml" if path.is_dir() else path
    file = load_yaml(path, RecipeFile)
    part = recipe_file(Path(), file.name)
    for name in file.pictures:
        beside = path.with_name(name)
        picture = beside if beside.exists() else station / part.with_name(name)
        draft.write(part.with_name(name).as_posix(), _content(picture))
    draft.write(part.as_posix(), _content(path))
    try:
        load_recipes(draft.folder)
    except UserError as error:
        raise UserError(str(error).replace(str(draft.folder / part), str(path))) from None


def _onnx_file(path: Path) -> Path:
    file = path / "inference.onnx" if path.is_dir() else path
    if not file.is_file():
        raise UserError("{} does not exist", file)
    return file


def _content(path: Path) -> bytes:
    with reading(path):
        return path.read_bytes()
