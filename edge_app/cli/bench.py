"""labelgate bench"""

import json
import os
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from edge_app.cli.common import (
    JsonOption,
    ModelsOption,
    StationOption,
    messages,
    station_weights,
)


def bench(
    layouts: Annotated[int, typer.Option(min=1, help="How many simulated label types.")] = 2,
    frames: Annotated[int, typer.Option(min=1, help="How many good images of each type.")] = 10,
    stock: Annotated[bool, typer.Option(help="Time RapidOCR too, if it is installed.")] = True,
    as_json: JsonOption = False,
    station: StationOption = Path(),
    models: ModelsOption = None,
) -> None:
    """Measure the time of each inspection stage on this computer. Stop the station first."""
    from edge_app.reader.models import load_models
    from edge_app.settings.config import load_config
    from edge_app.simulator.speed import measure, rendered_trials, stock_ocr, table

    config = load_config(station)
    choice = config.engine_choice(station)
    weights = station_weights(station, models)
    loaded = load_models(weights, config.threads, messages.print, choice)
    if stock and not find_spec("rapidocr"):
        messages.print("Install rapidocr to time stock OCR beside it.")
        stock = False
    with messages.status("Timing rendered 1280x1024 frames"):
        trials = rendered_trials(layouts, frames, loaded)
        rows = measure(trials, loaded, stock_ocr() if stock else None)
    cores = config.threads or os.cpu_count()
    if as_json:
        print(json.dumps({"backend": loaded.backend, "cores": cores, "rows": [*map(asdict, rows)]}))
    else:
        print(f"{loaded.backend}; {cores} cores\n{table(rows)}")
