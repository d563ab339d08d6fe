"""The command that only a simulated line knows."""

from edge_app.station.commands import Command, Done


class FeedCarton(Command[Done]):
    """Put one carton on the belt next, as a person does in a challenge test."""

    defect: str | None = None
