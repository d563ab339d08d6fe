"""labelgate engines build"""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from edge_app.cli.common import (
    ModelsOption,
    StationOption,
    console,
    group,
    messages,
    say,
    station_weights,
)
from edge_app.engines.choice import EngineChoice, GpuBackend
from edge_app.errors import UserError

if TYPE_CHECKING:
    from edge_app.engines.weights import Weights

commands = group("engines", "Compile the networks for an NVIDIA GPU.")


@commands.command()
def build(
    backend: Annotated[
        GpuBackend | None, typer.Option(help="Default: the config's, or the best one installed.")
    ] = None,
    precision: Annotated[
        Literal["fp32", "fp16"] | None, typer.Option(help="Default: the config's.")
    ] = None,
    station: StationOption = Path(),
    models: ModelsOption = None,
) -> None:
    """Compile each network that has no valid engine, and check it against ONNX Runtime."""
    from edge_app.settings.config import load_config

    config = load_config(station)
    choice = config.engine_choice(station)
    choice = replace(
        choice, backend=backend or choice.backend, precision=precision or choice.precision
    )
    if not choice.gpu_backends:
        raise UserError(
            "There is nothing to compile with: install TensorRT or TensorRT-RTX, and name it "
            "with --backend or `backend` in the config. ONNX Runtime needs no engines."
        )
    _build(choice.gpu_backends[0], choice, station_weights(station, models))


def _build(name: GpuBackend, choice: EngineChoice, weights: "Weights") -> None:
    from edge_app.engines.cuda import Gpu
    from edge_app.engines.engine import EngineError
    from edge_app.engines.gpu_backend import TensorRtBackend
    from edge_app.reader.models import blaming
    from edge_app.reader.networks import Recognition, all_networks

    gpu, why_not = None, ""
    try:
        gpu = Gpu()
    except EngineError as error:
        why_not = str(error)
    with blaming(weights):
        try:
            if gpu is None and name == "tensorrt":
                raise EngineError(f"{why_not}. Only tensorrt-rtx compiles without one")
            backend = TensorRtBackend(name, gpu, choice, messages.print)
            for network in all_networks(weights, Recognition(weights.recognizer)):
                if gpu is None:
                    backend.compile(network)
                    console.print(f"{network.name}: compiled")
                else:
                    precision = backend.open(network).precision.upper()
                    console.print(f"{network.name}: {precision}, agrees with ONNX Runtime")
        except EngineError as error:
            raise UserError(f"The back end {name} does not work: {error}") from error
    say(f"The engines for {backend.title} are in {choice.folder}")
    if gpu is None:
        messages.print(f"They were not run or checked, because {why_not}.")
