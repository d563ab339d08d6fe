"""The commands that only a simulated line knows."""

from edge_app.label.job import Job
from edge_app.station.commands import Command, Done


class FeedCarton(Command[Done]):
    """Put one carton on the belt next, as a person does in a challenge test."""

    defect: str | None = None


class PauseProduction(Command[Done]):
    """Hold back all but test cartons, as a person does before a challenge test."""

    is_paused: bool


class SetPrinter(Command[Done]):
    """Load the printer with a recipe's layout and these values. No recipe prints all in turn."""

    job: Job
