"""The route that gives a graph's schema."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Response

from graphmdl_service.api.parameters import GraphName, TheClient
from graphmdl_service.schema_formats import SchemaFormat, format_schema

router = APIRouter(prefix="/api/graphs/{graph}", tags=["graphs"])

_MEDIA_TYPES = {"json": "application/json", "shacl": "text/turtle"}
_ANSWER: dict[str, Any] = {
    "content": {media_type: {} for media_type in (*_MEDIA_TYPES.values(), "text/plain")}
}


@router.get("/schema", response_class=Response, responses={200: _ANSWER})
def get_schema(
    client: TheClient,
    graph: GraphName,
    format: SchemaFormat = "json",
    run: Annotated[str | None, Query(description="A run, for the schema that it stored.")] = None,
) -> Response:
    """The kinds, links and rules of the graph as it is now, with exact counts. Nothing is mined."""
    text = format_schema(client.schema(graph, run), format, client.scope(graph, run), whole=True)
    return Response(text, media_type=_MEDIA_TYPES.get(format, "text/plain"))
