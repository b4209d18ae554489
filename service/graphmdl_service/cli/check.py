"""The `check` command."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple

import typer

from graphmdl.errors import InputError
from graphmdl.formats.options import ReadOptions
from graphmdl_service.cli.groups import with_options
from graphmdl_service.cli.reading import read_files, reading_options, view_options
from graphmdl_service.cli.remote import Inputs, LiveGraph, database_among, read_database
from graphmdl_service.cli.sources import AsJson
from graphmdl_service.cli.targets import Force, claim_targets
from graphmdl_service.cli.terminal import print_json, tell

if TYPE_CHECKING:
    from graphmdl.model.graph import Graph
    from graphmdl.model.view import View
    from graphmdl.schema.records import Schema
    from graphmdl_cypher.matching import Scope

EXIT_ON_VIOLATIONS = 3
_LISTED = 20  # Cases and suggestions of one statement: more than the text shows.


class _Subject(NamedTuple):
    """A graph to check, and where queries about it look. A summary file also brings a schema and names."""

    graph: "Graph"
    scope: "Scope"
    schema: "Schema | None" = None
    names: Mapping[int, str] | None = None


@with_options(reading=reading_options, view=view_options)
def check(
    reading: ReadOptions,
    view: "View",
    inputs: Inputs = None,
    graph: LiveGraph = None,
    against: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A schema or summary file. Default: what is nearly always true."),
    ] = None,
    accepted: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Pass over the violations that --accept wrote here.")
    ] = None,
    accept: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Accept all present violations, by writing them here.")
    ] = None,
    key: Annotated[
        str | None, typer.Option(metavar="PROPERTY", help="With neo4j://: the property that gives ids.")
    ] = None,
    top: Annotated[int, typer.Option(min=1, metavar="N", help="Show so many broken statements.")] = 20,
    as_json: AsJson = False,
    force: Force = False,
) -> None:
    """Name what is wrong or missing in a graph. Exits with 3 if anything is. Nothing is mined or changed."""
    from graphmdl.checking.checker import check_graph
    from graphmdl.inspecting import holds_accepted, read_accepted, read_standard, write_accepted
    from graphmdl_cypher.checking.queries import with_queries
    from graphmdl_service.cli.printing_violations import print_verdict

    inputs = inputs or []
    if bool(inputs) == bool(graph):
        raise InputError("give either files or --graph NAME")
    is_update = accept is not None and holds_accepted(accept)
    claim_targets("check", [accept], [*inputs, against], force or is_update)
    standard = read_standard(against) if against else None
    known_file = accepted or (accept if is_update else None)
    known = read_accepted(known_file) if known_file else None
    subject = _subject(inputs, graph, reading, view, key, standard.schema if standard else None)
    name_by = subject.scope.view.name_by
    verdict = check_graph(
        subject.graph,
        standard,
        accepted=known,
        own=subject.schema,
        name_by=name_by,
        names=subject.names,
        knows_properties=subject.names is None,
    )
    if as_json:
        print_json(with_queries(verdict.as_json(), subject.scope))
    else:
        print_verdict(with_queries(verdict.as_json(most=_LISTED), subject.scope), top)
    if accept:
        write_accepted(verdict, accept)
        tell(f"wrote the violations to {accept}; later checks pass over them with --accepted {accept}")
    elif verdict.findings:
        raise typer.Exit(EXIT_ON_VIOLATIONS)


def _subject(
    inputs: list[str],
    graph: str | None,
    reading: ReadOptions,
    view: "View",
    key: str | None,
    against: "Schema | None",
) -> _Subject:
    from graphmdl.surveying import holds_a_schema
    from graphmdl_cypher.matching import Scope

    address, is_summary = database_among(inputs), len(inputs) == 1 and holds_a_schema(Path(inputs[0]))
    if key and not address:
        raise InputError("--key goes with a neo4j:// address, or with `attach`")
    if (graph or address or is_summary) and reading != ReadOptions():
        raise InputError("options for reading, such as --undirected, go with a graph's files")
    if against and not is_summary:
        view = view.over(against.view)
    if graph:
        from graphmdl_service import Client

        with Client() as client:
            stored = client.graph(graph)
            return _Subject(client.read(graph, view).graph, stored.scope(view.over(stored.view)))
    if address:
        return _Subject(read_database(address, view, key), Scope(attached=True, view=view))
    if is_summary:
        return _of_summary(inputs[0], view)
    return _Subject(view.apply(read_files(inputs, reading)), Scope(view=view))


def _of_summary(path: str, view: "View") -> _Subject:
    from graphmdl.insight.findings import findings_of, names_of
    from graphmdl.model.view import View
    from graphmdl.schema.results import result_schema
    from graphmdl.summary import read_summary
    from graphmdl_cypher.matching import Scope

    if view != View():
        raise InputError("a summary file holds the view that was mined, and no other")
    summary = read_summary(path)
    names = names_of(summary, findings_of(summary))
    return _Subject(summary.graph, Scope.of_run(summary.run), result_schema(summary), names)
