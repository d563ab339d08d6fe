"""The networks as a station's config, lens and approvals choose them."""

from pathlib import Path

from edge_app.engines.weights import Weights, find_weights, with_own
from edge_app.errors import UserError
from edge_app.label.base import View
from edge_app.reader.models import Announce, Models, load_models
from edge_app.settings.config import Config
from edge_app.settings.lens import load_lenses


def weights_of(station: Path, config: Config, folder: Path | None, announce: Announce) -> Weights:
    """A `folder` with the OCR models takes the place of the config's."""
    return with_own(find_weights(folder or config.models, announce), station)


def models_of(station: Path, config: Config, folder: Path | None, announce: Announce) -> Models:
    choice, lenses = config.engine_choice(station), load_lenses(station, config.cameras)
    weights = weights_of(station, config, folder, announce)
    return load_models(weights, config.threads, announce, choice, lenses)


def through_camera(models: Models, camera: View) -> Models:
    """For photos of that camera. Where it matters to the lens, it must be named."""
    if camera not in models.lenses and (camera or any(models.lenses.values())):
        names = ", ".join(filter(None, models.lenses)) or "-"
        raise UserError("Name the cameras from among these: {}", names)
    return models.through(camera)
