"""The routes of graphs."""

from dataclasses import dataclass, fields
from typing import Annotated, Any, BinaryIO

from fastapi import APIRouter, Depends, Form, Query, Request, UploadFile
from pydantic import Field

from graphmdl.formats.options import FORMATS
from graphmdl.model.view import View
from graphmdl_cypher.graphs.catalog import check_name
from graphmdl_cypher.records import StoredGraph
from graphmdl_service.api.parameters import Body, GraphName, TheClient
from graphmdl_service.api.uploads import Preview, preview_upload, read_upload

router = APIRouter(prefix="/api/graphs", tags=["graphs"])
preview_router = APIRouter(prefix="/api/preview", tags=["graphs"])
servers_router = APIRouter(prefix="/api/servers", tags=["graphs"])


class Reading(Body):
    format: str | None = Field(None, description=f"Default: by file name. {', '.join(FORMATS)}.")
    directed: bool | None = None
    skip_invalid: bool = False
    """Leave out unusable records, and list them in the notes."""
    vertex_label: str | None = None
    """The attribute, column or predicate that labels vertices; empty for none."""
    edge_label: str | None = None
    source_column: str | None = None
    """A column is given by its name, or by its number from 1."""
    target_column: str | None = None
    source_label: str | None = None
    target_label: str | None = None
    ids_by_label: bool | None = None
    id_column: str | None = None
    type_table: str | None = None
    """The name of one of the files: a table of ids and their types."""
    name_table: str | None = None
    sheets: str | None = None
    header: bool | None = None
    delimiter: str | None = None
    smiles_column: str | None = None
    class_column: str | None = None
    name_column: str | None = None
    kekule: bool = False


class Files(Reading):
    files: list[UploadFile] = Field(min_length=1)
    """Read together as one graph. Each may be gzipped."""

    def contents(self) -> list[tuple[str, BinaryIO]]:
        return [(each.filename or "", each.file) for each in self.files]

    def options(self) -> dict[str, Any]:
        return self.model_dump(include=set(Reading.model_fields))


class Upload(Files):
    keys: bool = False
    values: list[str] = Field(default_factory=list)
    labels: list[str] = Field(default_factory=list)
    types: list[str] = Field(default_factory=list)
    name_by: list[str] = Field(default_factory=list)
    shared_database: bool = False
    """Load even into a database that holds other data."""


class Attachment(Body):
    view: View = Field(default_factory=View)
    key: str | None = None
    """The property that names nodes in results. Default: a unique one, or the element id."""
    server: str | None = None
    """One of `/api/servers`: the data is read there, and nothing is written there."""


@dataclass(frozen=True)
class LoadedGraph(StoredGraph):
    notes: tuple[str, ...] = ()  # What the user should know about how the files were read.


async def _emptied(request: Request) -> dict[str, str]:
    """FastAPI takes an empty field for a missing one, but for these it means "none"."""
    form = await request.form()
    return {
        name: ""
        for name in ("vertex_label", "edge_label", "class_column", "name_column")
        if form.get(name) == ""
    }


@router.get("")
def list_graphs(client: TheClient) -> list[StoredGraph]:
    return client.graphs()


@router.get("/{graph}")
def get_graph(client: TheClient, graph: GraphName) -> StoredGraph:
    return client.graph(graph)


@router.put("/{graph}")
def upload_graph(
    client: TheClient,
    graph: GraphName,
    upload: Annotated[Upload, Form(media_type="multipart/form-data")],
    emptied: Annotated[dict[str, str], Depends(_emptied)],
) -> LoadedGraph:
    """Load files into Neo4j, in place of the graph's earlier version. Its runs and results stay."""
    check_name(graph)
    source = read_upload(upload.contents(), client.settings.max_upload, **upload.options() | emptied)
    view = View(**upload.model_dump(include={field.name for field in fields(View)}))
    loaded = client.load(graph, source, view, shared_database=upload.shared_database)
    return LoadedGraph(**vars(loaded), notes=source.notes)


@preview_router.put("")
def preview_files(
    client: TheClient,
    upload: Annotated[Files, Form(media_type="multipart/form-data")],
    emptied: Annotated[dict[str, str], Depends(_emptied)],
) -> Preview:
    """Show how files would be read, or why they cannot be. Nothing is stored."""
    return preview_upload(upload.contents(), client.settings.max_upload, **upload.options() | emptied)


@router.post("/{graph}/attach")
def attach_graph(client: TheClient, graph: GraphName, attachment: Attachment | None = None) -> StoredGraph:
    """Give a name to the data that is already in Neo4j, to mine it where it is."""
    attachment = attachment or Attachment()
    return client.attach(graph, attachment.view, key=attachment.key, server=attachment.server)


@router.delete("/{graph}", status_code=204)
def drop_graph(client: TheClient, graph: GraphName) -> None:
    """Delete a graph's runs, results, schedules and loaded nodes. Attached data stays."""
    client.drop(graph)


@router.delete("/{graph}/results")
def drop_older_results(client: TheClient, graph: GraphName, keep: Annotated[int, Query(ge=0)]) -> list[str]:
    """Delete all results but the newest `keep`, and list their runs."""
    return client.drop(graph, keep=keep)


@servers_router.get("")
def list_servers(client: TheClient) -> list[str]:
    """The names of the read-only servers whose data can be attached. Only the operator can add one."""
    return client.servers()
