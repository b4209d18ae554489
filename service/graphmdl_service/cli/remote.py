"""What `graphmdl mine` does for a graph in Neo4j."""

import contextlib
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any
from urllib.parse import unquote, urlsplit

import typer

from graphmdl.errors import InputError
from graphmdl_service.cli.progress import showing_progress
from graphmdl_service.cli.terminal import tell

if TYPE_CHECKING:
    from graphmdl.model.graph import Graph
    from graphmdl.model.view import View
    from graphmdl.summary import Summary
    from graphmdl_cypher.records import RunRequest

Inputs = Annotated[
    list[str] | None,
    typer.Argument(metavar="INPUT...", help="Files, folders, a summary file, or one neo4j:// address."),
]
LiveGraph = Annotated[str | None, typer.Option(metavar="NAME", help="A graph in Neo4j, as it is now.")]

_PATIENCE_SECONDS = 45  # Enough for a restart of Neo4j, Redis or a worker.


def mine_remote(graph_name: str, request: "RunRequest", wait: bool) -> "Summary | None":
    """Queue a run and follow it. Without `wait`, print its id and return None."""
    from graphmdl_cypher.database import UnavailableError
    from graphmdl_service.client import Client

    with Client() as client:
        run = client.queue(graph_name, request)
        tell(f"Queued the run {run.id} of {graph_name!r} in {client.target}")
        if not wait:
            try:
                client.require_worker()
            except UnavailableError as error:
                tell(str(error))
            print(run.id)
            return None
        try:
            with showing_progress() as watch:
                run = client.wait(run.id, watch, patience=_PATIENCE_SECONDS)
        except KeyboardInterrupt:
            tell(f"The run may still publish its result; to prevent that: graphmdl cancel {run.id}")
            raise
        if run.status == "finished":
            tell(
                "Published; "
                + ", ".join(f"{phase} {seconds:.1f} s" for phase, seconds in run.seconds.items())
            )
        summary = client.outcome(run)
    _tell_of_matcher(summary.run.get("matcher", {}))
    return summary


def _tell_of_matcher(facts: Mapping[str, Any]) -> None:
    if facts.get("data_changed"):
        tell(
            "The data changed while Cypher matched it: all was matched in memory, in the graph as it was read"
        )
    elif "answered" in facts:
        rest = f", and {facts['in_memory']:,} in memory" if facts["in_memory"] else ""
        tell(f"Candidates matched: {facts['answered']:,} by Cypher{rest}")


def database_among(inputs: Sequence[str]) -> str | None:
    """The neo4j:// address among a command's inputs, if there is one."""
    address = next((name for name in inputs if name.startswith(("neo4j", "bolt")) and "://" in name), None)
    if address and len(inputs) > 1:
        raise InputError("a database is read on its own, without files")
    return address


def read_database(uri: str, view: "View", key: str | None = None) -> "Graph":
    """Read the data at `neo4j://HOST[:PORT][/DATABASE]`, with the view applied. Nothing is written there.

    The login is NEO4J_USERNAME and NEO4J_PASSWORD. The local stack's own is used for the local stack alone.
    """
    from graphmdl.errors import GraphMDLError
    from graphmdl_cypher.graphs.reading import read_attached
    from graphmdl_workers.settings import Settings

    if "@" in uri:
        raise InputError("give the login in NEO4J_USERNAME and NEO4J_PASSWORD, not in the address")
    try:
        address = urlsplit(uri)
        named = {"neo4j_database": unquote(name)} if (name := address.path.strip("/")) else {}
        access = Settings(neo4j_uri=address._replace(path="").geturl(), **named).neo4j()
    except ValueError as error:
        raise InputError(f"{uri}: {str(error).removeprefix('NEO4J_URI: ')}") from None
    if access.auth is None:
        with contextlib.suppress(GraphMDLError):
            if (local := Settings().neo4j()).location == access.location:
                access = local
    with contextlib.closing(access.connect(read_only=True)) as database:
        return read_attached(database, view, key).graph
