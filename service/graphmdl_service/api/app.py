"""Putting the server together."""

from importlib.metadata import version
from typing import Any

from fastapi import Depends, FastAPI
from fastapi.security import HTTPBearer

from graphmdl_service.api import (
    checks,
    downloads,
    errors,
    graphs,
    monitoring,
    results,
    runs,
    schedules,
    schema,
    sessions,
)
from graphmdl_service.api.credentials import Sessions
from graphmdl_service.api.guard import Guard
from graphmdl_service.client import Client
from graphmdl_service.pages import routes as pages

_FAILURES: dict[int | str, dict[str, Any]] = {
    "4XX": {
        "model": errors.Error,
        "description": "400 bad input, 401 no token, 404 not there, 408 stalled, 409 a clash, 413 too large",
    },
    503: {"model": errors.Error, "description": "Neo4j or Redis cannot be used now"},
}


class _App(FastAPI):
    def openapi(self) -> dict[str, Any]:
        """Tuples are described as lists of a fixed length: some tools cannot read `prefixItems`."""
        document = super().openapi()
        for model in document["components"]["schemas"].values():
            for field in model.get("properties", {}).values():
                if kinds := field.get("items", {}).pop("prefixItems", None):
                    field["items"]["items"] = {"type": sorted({kind["type"] for kind in kinds})}
        return document


def create_app(client: Client) -> FastAPI:
    app = _App(
        title="GraphMDL",
        version=version("graphmdl"),
        summary="Find the few patterns that describe a labelled graph best.",
        docs_url=None,  # Both of these pages would load their scripts from the network.
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
    )
    for kind in *errors.EXPECTED, Exception:
        app.add_exception_handler(kind, errors.error_response)
    app.state.client = client
    app.state.credentials = Sessions(client.settings.token(), client.settings.home / "sessions")
    app.state.metrics = monitoring.create_registry(client)
    # This only tells OpenAPI about the token. The guard checks it, for every route that there is.
    token = Depends(HTTPBearer(scheme_name="token", auto_error=False))
    for part in graphs, schema, runs, results, checks, downloads, schedules, monitoring, sessions, pages:
        app.include_router(part.router, dependencies=[token], responses=_FAILURES)
    for router in graphs.preview_router, graphs.servers_router:
        app.include_router(router, dependencies=[token], responses=_FAILURES)
    app.include_router(monitoring.open_router)
    app.add_middleware(Guard, app.state.credentials, client.settings.max_upload)
    app.add_middleware(monitoring.Timing, app.state.metrics)
    return app
