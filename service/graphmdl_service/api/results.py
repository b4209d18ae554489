"""The routes that read a result."""

from dataclasses import dataclass
from typing import Annotated, Any, Generic, Literal, TypeVar

from fastapi import APIRouter, Query

from graphmdl.insight.documents import exceptions_document
from graphmdl.insight.exceptions import Kind
from graphmdl.insight.violations import violations_of
from graphmdl_cypher.checking.queries import with_queries
from graphmdl_cypher.database import NotFoundError
from graphmdl_cypher.records import CodeTable, Embedding, StoredPattern, StoredShape
from graphmdl_service.api import remembered
from graphmdl_service.api.parameters import PAGE, GraphName, Limit, Offset, RunId, Since, Table, TheClient

router = APIRouter(prefix="/api/graphs/{graph}", tags=["results"])

T = TypeVar("T")


@dataclass(frozen=True)
class Page(Generic[T]):
    """Ask for further pages with this `run`: the current result may change meanwhile."""

    run: str
    total: int
    offset: int
    items: list[T]
    is_outdated: bool  # The graph was loaded anew since, so the result describes an earlier version.


@router.get("/code-table")
def get_code_table(table: Table) -> CodeTable:
    """A result's ratio, bits and counts. Its rows are the patterns."""
    return table


@router.get("/shapes")
def list_shapes(
    client: TheClient, table: Table, offset: Offset = 0, limit: Limit = PAGE
) -> Page[StoredShape]:
    """The largest first, each with its Cypher."""
    shapes = client.shapes(table.graph, table.run, offset=offset, limit=limit)
    return Page(table.run, table.shapes, offset, shapes, table.is_outdated)


@router.get("/shapes/{key}")
def get_shape(client: TheClient, table: Table, key: str) -> StoredShape:
    return _only(client.shapes(table.graph, table.run, key=key), table, f"shape {key!r}")


@router.get("/shapes/{key}/embeddings")
def list_embeddings_of_shape(
    client: TheClient, table: Table, key: str, offset: Offset = 0, limit: Limit = PAGE
) -> Page[Embedding]:
    """Those of each of its patterns, checked against the data as it is now."""
    total = get_shape(client, table, key).usage
    found = client.query(table.graph, key, table.run, offset=offset, limit=limit, as_shape=True)
    return Page(table.run, total, offset, list(found), table.is_outdated)


@router.get("/patterns")
def list_patterns(
    client: TheClient, table: Table, shape: str | None = None, offset: Offset = 0, limit: Limit = PAGE
) -> Page[StoredPattern]:
    """The code table's rows, or one shape's, each with its Cypher."""
    total = table.patterns if shape is None else len(get_shape(client, table, shape).patterns)
    patterns = client.patterns(table.graph, table.run, shape=shape, offset=offset, limit=limit)
    return Page(table.run, total, offset, patterns, table.is_outdated)


@router.get("/patterns/{key}")
def get_pattern(client: TheClient, table: Table, key: str) -> StoredPattern:
    return _only(client.patterns(table.graph, table.run, key=key), table, f"pattern {key!r}")


@router.get("/patterns/{key}/embeddings")
def list_embeddings_of_pattern(
    client: TheClient, table: Table, key: str, offset: Offset = 0, limit: Limit = PAGE
) -> Page[Embedding]:
    """Those in the cover, by your own ids, checked against the data as it is now."""
    total = get_pattern(client, table, key).usage
    found = client.query(table.graph, key, table.run, offset=offset, limit=limit, as_shape=False)
    return Page(table.run, total, offset, list(found), table.is_outdated)


@router.get("/exceptions")
def list_exceptions(
    client: TheClient,
    table: Table,
    kind: Literal["violations", Kind] | None = None,
    limit: Annotated[int, Query(ge=1, le=1000)] = 10,
) -> dict[str, list[dict[str, Any]]]:
    """The violations, and the edges, vertices and collection members that the patterns explain worst."""
    summary = remembered.summary(client, table.graph, table.run)
    found = {} if kind == "violations" else exceptions_document(summary, limit, kind)
    if kind in (None, "violations"):
        verdict = with_queries(violations_of(summary), client.scope(table.graph, table.run))
        found["violations"] = verdict["violations"][:limit]
    return found


@router.get("/diff")
def get_diff(client: TheClient, graph: GraphName, run: RunId = None, since: Since = None) -> dict[str, Any]:
    """What changed in the data, the schema and the shapes. Default: since the result before."""
    return client.diff(graph, run, since)


def _only(found: list[T], table: CodeTable, what: str) -> T:
    if not found:
        raise NotFoundError(f"the result of {table.graph!r} has no {what}")
    return found[0]
