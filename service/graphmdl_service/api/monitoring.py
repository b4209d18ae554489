"""Health, and metrics for Prometheus."""

import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPMethod
from threading import Condition
from typing import Any, Literal, get_args

from cachetools import TTLCache, cached
from fastapi import APIRouter, Request, Response
from prometheus_client import CollectorRegistry, Histogram, ProcessCollector, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from graphmdl.errors import GraphMDLError
from graphmdl_cypher.alerts import count_alerts
from graphmdl_cypher.records import Status
from graphmdl_service.api.guard import HEALTH
from graphmdl_service.api.parameters import TheClient
from graphmdl_service.client import Client

open_router = APIRouter(tags=["monitoring"])
router = APIRouter(tags=["monitoring"])

_TEXT_FORMAT = "text/plain; version=0.0.4"


@dataclass(frozen=True)
class Health:
    status: Literal["ok", "down"]
    neo4j: bool
    redis: bool
    worker: bool
    scheduler: bool


@cached(TTLCache(1, ttl=1), condition=Condition())
def health_of(client: Client) -> Health:
    """Anyone may ask, so the servers are asked once a second at most."""
    found = client.health()
    return Health("ok" if found["neo4j"] and found["redis"] else "down", **found)


@open_router.get(HEALTH, responses={503: {"model": Health}})
def get_health(client: TheClient, response: Response) -> Health:
    """503 unless Neo4j and Redis answer. This route alone needs no token."""
    health = health_of(client)
    response.status_code = 200 if health.status == "ok" else 503
    return health


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
def get_metrics(request: Request) -> Response:
    """In Prometheus's text format. It answers while Neo4j or Redis is down, too."""
    return Response(generate_latest(request.app.state.metrics), media_type=_TEXT_FORMAT)


def create_registry(client: Client) -> CollectorRegistry:
    registry = CollectorRegistry()
    ProcessCollector(registry=registry)
    registry.register(_StoredFigures(client))
    return registry


class _StoredFigures(Collector):
    def __init__(self, client: Client) -> None:
        self.client = client

    def collect(self) -> Iterator[GaugeMetricFamily]:
        health = health_of(self.client)
        parts = {(part,): is_up for part, is_up in vars(health).items() if part != "status"}
        yield _gauge("up", "Whether a part of the service answers.", ["part"], parts)
        if health.neo4j:
            with suppress(GraphMDLError):
                yield from self._of_graphs()

    def _of_graphs(self) -> Iterator[GaugeMetricFamily]:
        graphs, counts = self.client.graphs(), self.client.run_counts()
        yield GaugeMetricFamily("graphmdl_graphs", "Graphs, loaded or attached.", len(graphs))
        yield GaugeMetricFamily("graphmdl_schedules", "Schedules.", len(self.client.schedules()))
        waiting = count_alerts(self.client.database)
        yield GaugeMetricFamily("graphmdl_alerts_waiting", "Alerts that the webhook has not taken.", waiting)
        for field, meaning in (
            ("ratio", "The current result's compression ratio."),
            ("vertices", "As loaded, or as last mined."),
            ("edges", "As loaded, or as last mined."),
            ("violations", "The statements that were broken at the current result."),
            ("new_violations", "Those of them with a case that the check before had not found."),
            ("is_outdated", "1 if the graph was loaded anew since its current result."),
        ):
            known = {(each.name,): value for each in graphs if (value := getattr(each, field)) is not None}
            yield _gauge(f"graph_{field}", meaning, ["graph"], known)
        runs = {(graph.name, status): 0 for graph in graphs for status in get_args(Status)}
        runs |= {(each.graph, each.status): each.runs for each in counts}
        yield _gauge("runs", "Stored runs.", ["graph", "status"], runs)
        times = {(each.graph, each.status): each.last_queued_at.timestamp() for each in counts}
        yield _gauge(
            "last_run_timestamp_seconds", "When the last such run was queued.", ["graph", "status"], times
        )


def _gauge(name: str, meaning: str, labels: list[str], values: Mapping[Any, float]) -> GaugeMetricFamily:
    gauge = GaugeMetricFamily(f"graphmdl_{name}", meaning, labels=labels)
    for key, value in values.items():
        gauge.add_metric(key, value)
    return gauge


class Timing:
    """Times requests. Its labels are routes, not paths, so that no client can add to their number."""

    def __init__(self, app: ASGIApp, registry: CollectorRegistry) -> None:
        self.app = app
        self.seconds = Histogram(
            "graphmdl_http_request_duration_seconds",
            "Until the response begins.",
            ["method", "route", "status"],
            registry=registry,
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        start = time.perf_counter()

        async def send_timed(message: Message) -> None:
            if message["type"] == "http.response.start":
                method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "other"
                route = getattr(scope.get("route"), "path", "none")
                self.seconds.labels(method, route, message["status"]).observe(time.perf_counter() - start)
            await send(message)

        await self.app(scope, receive, send_timed)
