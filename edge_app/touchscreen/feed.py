"""Pushing a live view to browsers. One look serves them all."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import suppress

from fastapi import HTTPException

from edge_app.errors import UserError
from edge_app.label.base import Frozen

PERIOD_S = 0.25


class Feed:
    """Nothing is queued: a slow browser gets the newest view when it is ready for one."""

    def __init__(self, look: Callable[[], Frozen]) -> None:
        self._look = look
        self._looking: asyncio.Future[Frozen] | None = None
        self._due = 0.0

    async def latest(self) -> str:
        """As JSON, and never older than one period."""
        if self._looking is None or (self._looking.done() and time.monotonic() >= self._due):
            self._due = time.monotonic() + PERIOD_S
            self._looking = asyncio.ensure_future(asyncio.to_thread(self._look))
        return (await asyncio.shield(self._looking)).model_dump_json()

    async def events(self, may_continue: Callable[[], bool]) -> AsyncIterator[str]:
        """Server-sent events. They stop while the station is silent, which a browser notices."""
        with suppress(HTTPException):  # Its token was revoked.
            while may_continue():
                try:
                    yield f"data: {await self.latest()}\n\n"
                except UserError:
                    yield ": the station does not answer\n\n"
                await asyncio.sleep(max(0.01, self._due - time.monotonic()))
