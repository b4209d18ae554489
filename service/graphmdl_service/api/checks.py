"""The routes that tell what is wrong with a graph."""

from dataclasses import dataclass
from typing import Any

from fastapi import APIRouter
from pydantic import Field

from graphmdl.model.view import View
from graphmdl_service.api.parameters import Body, GraphName, Table, TheClient

router = APIRouter(prefix="/api/graphs/{graph}", tags=["checks"])


class Check(Body):
    against: dict[str, Any] | None = None
    """The JSON of a schema. Default: what is nearly always true of the graph itself."""
    accepted: dict[str, Any] | None = None
    """The JSON of known violations, which are left out."""
    view: View = Field(default_factory=View)


@dataclass(frozen=True)
class StoredViolations:
    run: str
    is_outdated: bool  # The graph was loaded anew since, so these are of an earlier version.
    violations: list[dict[str, Any]]


@router.post("/check")
def check_graph(client: TheClient, graph: GraphName, body: Check | None = None) -> dict[str, Any]:
    """Check the graph as it is now, as `graphmdl check --json` does. Nothing is stored."""
    body = body or Check()
    return client.check(graph, body.against, body.view, accepted=body.accepted)


@router.get("/violations")
def list_violations(client: TheClient, table: Table) -> StoredViolations:
    """Those that a run stored with its result, the new ones first."""
    return StoredViolations(table.run, table.is_outdated, client.violations(table.graph, table.run))
