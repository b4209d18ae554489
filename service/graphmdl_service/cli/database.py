"""The commands for graphs in Neo4j, their runs and their results."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from graphmdl.errors import InputError
from graphmdl.formats.options import ReadOptions
from graphmdl.text import plain
from graphmdl_service.cli.groups import with_options
from graphmdl_service.cli.progress import showing_progress
from graphmdl_service.cli.reading import read_files, reading_options, view_options
from graphmdl_service.cli.terminal import print_json, print_table, tell

if TYPE_CHECKING:
    from graphmdl.model.view import View
    from graphmdl_cypher.records import Run, StoredGraph
    from graphmdl_service.client import Client

GraphName = Annotated[str, typer.Option("--graph", metavar="NAME", help="The graph's name in Neo4j.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]

_MATCHES_SHOWN = 1000
_CANCEL_SECONDS = 10


def _client() -> "Client":
    from graphmdl_service.client import Client

    return Client()


@with_options(reading=reading_options, view=view_options)
def load(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Files or folders.")],
    graph: GraphName,
    reading: ReadOptions,
    view: "View",
    shared_database: Annotated[
        bool, typer.Option("--shared-database", help="Load even into a database that holds other data.")
    ] = False,
) -> None:
    """Write files into Neo4j as one named graph, in place of its earlier version."""
    with _client() as client:
        source = read_files(files, reading)
        tell(f"Loading {graph!r} into {client.target}")
        with showing_progress(stoppable=False) as watch:
            loaded = client.load(graph, source, view, shared_database=shared_database, watch=watch)
    print(plain(f"Loaded {graph!r}: {loaded.vertices:,} nodes, {loaded.edges:,} relationships"))
    if loaded.is_outdated:
        tell("Its result describes the earlier version, until you mine it again")


@with_options(view=view_options)
def attach(
    graph: GraphName,
    view: "View",
    key: Annotated[
        str | None,
        typer.Option(metavar="PROPERTY", help="Names nodes in results. Default: a unique one, or elementId."),
    ] = None,
    server: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="Read it from the server of GRAPHMDL_SOURCE_NAME_URI, and write nothing there.",
        ),
    ] = None,
) -> None:
    """Give a name to the data that is already in Neo4j, to mine it where it is."""
    with _client() as client:
        attached = client.attach(graph, view, key=key, server=server)
        if attached.server:
            print(plain(f"Attached the data of the server {attached.server!r} as {graph!r}"))
            tell(f"That server is only read. Results go to {client.target}")
        else:
            print(plain(f"Attached the data of {client.target} as {graph!r}"))


def graphs(as_json: AsJson = False) -> None:
    """List the graphs in Neo4j."""
    with _client() as client:
        found = client.graphs()
    if as_json:
        print_json([asdict(graph) for graph in found])
        return
    print_table(
        ["name", "kind", "vertices", "edges", "ratio", "run", "note"],
        (
            [
                graph.name,
                f"on {graph.server}" if graph.server else "attached" if graph.attached else "loaded",
                _shown(graph.vertices, ","),
                _shown(graph.edges, ","),
                _shown(graph.ratio, ".1%"),
                graph.current_run or "",
                _note_on_result(graph),
            ]
            for graph in found
        ),
    )


def runs(
    graph: Annotated[str | None, typer.Option(metavar="NAME", help="Default: of every graph.")] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="Only so many.")] = None,
    as_json: AsJson = False,
) -> None:
    """List runs, the newest first."""
    with _client() as client:
        found = client.runs(graph, limit)
    if as_json:
        print(json.dumps([asdict(run) for run in found], indent=2, default=lambda moment: moment.isoformat()))
        return
    print_table(
        ["id", "graph", "status", "queued", "ratio", "seconds", "note"],
        (
            [
                run.id,
                run.graph,
                run.status,
                f"{run.queued_at.astimezone():%Y-%m-%d %H:%M:%S}",
                _shown(run.ratio, ".1%"),
                _shown(sum(run.seconds.values()) or None, ".1f"),
                _note_on_run(run),
            ]
            for run in found
        ),
    )


def query(
    key: Annotated[str, typer.Argument(metavar="KEY", help="Of a pattern or a shape.")],
    graph: GraphName,
    run: Annotated[str | None, typer.Option(metavar="ID", help="Default: the current result.")] = None,
    every: Annotated[
        bool, typer.Option("--all", help="Run its Cypher: matches outside the cover too.")
    ] = False,
    limit: Annotated[
        int | None, typer.Option(min=1, help=f"Default: the whole cover, or {_MATCHES_SHOWN:,} with --all.")
    ] = None,
    shape: Annotated[
        bool | None,
        typer.Option("--shape/--pattern", help="Which is meant, if both have the key. Default: the pattern."),
    ] = None,
    cypher: Annotated[bool, typer.Option("--cypher", help="Print the query, and do not run it.")] = False,
    as_json: AsJson = False,
) -> None:
    """Print a pattern's or a shape's embeddings, one a line, as the ids of their nodes."""
    from graphmdl_cypher.matching import with_limit

    with _client() as client:
        if cypher:
            text = client.cypher(graph, key, run)
            print(with_limit(text, limit) if limit else text)
        elif every:
            limit = limit or _MATCHES_SHOWN
            found = ({"vertices": ids} for ids in client.matches(graph, key, run, limit=limit))
            if _print_embeddings(found, as_json) == limit:
                tell(f"Stopped at {limit:,} matches; --limit raises that")
        else:
            embeddings = client.query(graph, key, run, limit=limit, as_shape=shape)
            _print_embeddings(map(vars, embeddings), as_json)


def cancel(
    run: Annotated[str | None, typer.Argument(metavar="[RUN]", help="A run's id.")] = None,
    graph: Annotated[str | None, typer.Option(metavar="NAME", help="All of this graph's open runs.")] = None,
    keep_best: Annotated[bool, typer.Option("--keep-best", help="Publish the best result so far.")] = False,
) -> None:
    """Stop a queued or running run. The current result stays as it was."""
    if run is None and graph is None:
        raise InputError("name a run, or a graph with --graph")
    with _client() as client:
        if run and graph and client.run(run).graph != graph:
            raise InputError(f"the run {run} is not of the graph {graph!r}")
        ids = [run] if run is not None else [each.id for each in client.runs(graph) if not each.is_over]
        for id in ids:
            client.cancel(id, keep_best=keep_best)
        for id in ids:
            found = client.wait(id, timeout=_CANCEL_SECONDS)
            print(
                plain(f"The run {id} in {client.target} is {found.status if found.is_over else 'stopping'}")
            )
        if not ids:
            tell(f"No run of {graph!r} is queued or running")


def drop(
    graph: Annotated[str | None, typer.Option(metavar="NAME", help="The graph's name in Neo4j.")] = None,
    run: Annotated[str | None, typer.Option(metavar="ID", help="Only this run, with its result.")] = None,
    keep: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="Only the results before the newest N.")
    ] = None,
) -> None:
    """Delete a graph with all that belongs to it, or some of its results. Attached data stays."""
    if graph is None and run is None:
        raise InputError("name a graph with --graph, or a run with --run")
    with _client() as client:
        graph = graph if graph is not None else client.run(str(run)).graph
        dropped = client.drop(graph, run=run, keep=keep)
        part = "" if keep is None else f"{len(dropped):,} of the results of "
        print(plain(f"Dropped {f'the run {run} of ' if run else part}{graph!r} from {client.target}"))


def _note_on_run(run: "Run") -> str:
    new = run.new_violations
    notes = (
        f"{new:,} new violation{'s' * (new > 1)}" if new else "",
        "stopped early" if run.stopped_early else "",
    )
    return run.phase or run.error or ", ".join(filter(None, notes))


def _note_on_result(graph: "StoredGraph") -> str:
    if graph.is_outdated:
        return "the result describes an earlier version: mine it again"
    return "its search was stopped early" if graph.stopped_early else ""


def _shown(number: float | None, style: str) -> str:
    return "" if number is None else format(number, style)


def _print_embeddings(embeddings: Iterable[dict[str, Any]], as_json: bool) -> int:
    """Print them as they come, and return their number. As text, those that no longer match are left out."""
    count = outdated = 0
    for count, embedding in enumerate(embeddings, 1):
        if as_json:
            print("[" if count == 1 else ",", json.dumps(embedding))
        elif embedding.get("is_current", True):
            print("\t".join(map(plain, embedding["vertices"])))
        else:
            outdated += 1
    if as_json:
        print("]" if count else "[]")
    if outdated:
        tell(
            f"Left out {outdated:,} of {count:,} embeddings that no longer match the data; --json lists them"
        )
    return count
