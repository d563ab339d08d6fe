"""The networks as a station's config, lens and approvals choose them."""

from pathlib import Path

from edge_app.engines.weights import Weights, find_weights, with_own
from edge_app.reader.models import Announce, Models, load_models
from edge_app.settings.config import Config
from edge_app.settings.lens import load_lens


def weights_of(station: Path, config: Config, folder: Path | None, announce: Announce) -> Weights:
    """A `folder` with the OCR models takes the place of the config's."""
    return with_own(find_weights(folder or config.models, announce), station)


def models_of(station: Path, config: Config, folder: Path | None, announce: Announce) -> Models:
    choice, lens = config.engine_choice(station), load_lens(station)
    weights = weights_of(station, config, folder, announce)
    return load_models(weights, config.threads, announce, choice, lens)
