"""The state of the line: for the screen, for a health check, and for Prometheus."""

import hmac
from collections.abc import Iterator
from typing import get_args

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import PlainTextResponse, StreamingResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from edge_app.label.base import Frozen
from edge_app.station.commands import GetStatus
from edge_app.station.status import AlarmCode, Status
from edge_app.touchscreen.access import LOOK, Screen
from edge_app.touchscreen.live import Live

router = APIRouter(tags=["Line"])


class EventStream(StreamingResponse):
    media_type = "text/event-stream"


class Health(Frozen):
    healthy: bool
    ready: bool


@router.get("/api/line", dependencies=[LOOK], response_model=Live)
async def read_line(screen: Screen) -> Response:
    """Everything on the line view."""
    return Response(await screen.feed.latest(), media_type="application/json")


@router.get("/api/line/events", dependencies=[LOOK], response_class=EventStream)
async def follow_line(request: Request, screen: Screen) -> EventStream:
    """The same as server-sent events, four a second."""
    return EventStream(screen.feed.events(lambda: screen.may_look(request)))


@router.get("/health")
def read_health(screen: Screen, response: Response) -> Health:
    """503 when the station has a fault or does not answer. Needs no sign-in."""
    status = screen.send(GetStatus())
    healthy = status.state != "fault"
    response.status_code = 200 if healthy else 503
    return Health(healthy=healthy, ready=status.ready)


@router.get("/metrics", response_class=PlainTextResponse)
def read_metrics(request: Request, screen: Screen) -> Response:
    """For Prometheus. On the network it needs a session, or screen.metrics_token as a bearer."""
    token, offered = screen.setup.config.metrics_token, request.headers.get("authorization", "")
    has_token = token and hmac.compare_digest(offered.encode(), f"Bearer {token}".encode())
    if not (has_token or screen.may_look(request)):
        raise HTTPException(401, "Sign in first")
    metrics = generate_latest(_Metrics(screen.send(GetStatus())))
    return Response(metrics, media_type=CONTENT_TYPE_LATEST)


class _Metrics(Collector):
    def __init__(self, status: Status) -> None:
        self._status = status

    def collect(self) -> Iterator[Metric]:
        status = self._status
        yield CounterMetricFamily("labelgate_triggers", "Cartons triggered", status.counts.triggers)
        cartons = CounterMetricFamily("labelgate_cartons", "Cartons recorded", labels=["result"])
        for result in ("passed", "rejected", "not_inspected"):
            cartons.add_metric([result], getattr(status.counts, result))
        yield cartons
        parts = GaugeMetricFamily("labelgate_up", "Whether a part works", labels=["part"])
        for part in ("camera", "reader", "plc", "storage"):
            if getattr(status, part) != "unused":
                parts.add_metric([part], getattr(status, part) == "ok")
        yield parts
        alarms = GaugeMetricFamily("labelgate_alarm", "Whether its cause lasts", labels=["code"])
        for code in get_args(AlarmCode):
            alarms.add_metric(
                [code], any(each.active and each.code == code for each in status.alarms)
            )
        yield alarms
        yield GaugeMetricFamily("labelgate_ready", "Whether cartons can pass", status.ready)
        yield GaugeMetricFamily("labelgate_queue_depth", "Cartons in flight", status.queue_depth)
        for name, meaning, milliseconds in (
            ("deadline", "Time allowed for a verdict", status.deadline_ms),
            ("verdict_p99", "Trigger to verdict, latest 1,000 cartons", status.latency_p99_ms),
        ):
            if milliseconds is not None:
                yield GaugeMetricFamily(f"labelgate_{name}_seconds", meaning, milliseconds / 1000)
