"""A result as files."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal
from urllib.parse import quote

from fastapi import APIRouter, Response

from graphmdl.formats.writing import patterns_graph, write_graph
from graphmdl.insight.code_table import code_table_csv
from graphmdl.model.graph import Graph
from graphmdl.model.rewriting import rewritten_graph
from graphmdl.summary import Summary
from graphmdl_service.api import remembered
from graphmdl_service.api.parameters import Since, Table, TheClient

router = APIRouter(prefix="/api/graphs/{graph}/downloads", tags=["results"])

Download = Literal[
    "summary.json",
    "report.html",
    "code-table.csv",
    "decoded.graphml",
    "decoded.gspan",
    "decoded.jsonl",
    "rewritten.graphml",
    "rewritten.gspan",
    "rewritten.jsonl",
    "patterns.graphml",
    "patterns.gspan",
    "patterns.jsonl",
]
_GRAPHS: dict[str, Callable[[Summary], Graph]] = {
    "decoded": Summary.decoded_graph,
    "rewritten": rewritten_graph,
    "patterns": lambda summary: patterns_graph(summary.patterns),
}
_BYTES = "application/octet-stream"


@router.get("/{file}", response_class=Response, responses={200: {"content": {_BYTES: {}}}})
def download(client: TheClient, table: Table, file: Download, since: Since = None) -> Response:
    """What `mine --out`, `report`, `decode` and `export` write. `since` is for the report."""
    if file == "report.html":
        content = remembered.report(client, table.graph, table.run, since, None).encode()
    else:
        content = _content(remembered.summary(client, table.graph, table.run), file)
    name = quote(f"{table.graph}.{file}", safe="")
    disposition = f"attachment; filename=\"{file}\"; filename*=UTF-8''{name}"
    return Response(content, media_type=_BYTES, headers={"Content-Disposition": disposition})


def _content(summary: Summary, file: Download) -> bytes:
    if file == "code-table.csv":
        return code_table_csv(summary).encode()
    with TemporaryDirectory(prefix="graphmdl-download-") as folder:
        path = Path(folder, file)
        if file == "summary.json":
            summary.save(path)
        else:
            write_graph(_GRAPHS[path.stem](summary), path)
        return path.read_bytes()
