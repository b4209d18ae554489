"""The `schema` command."""

import inspect
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from graphmdl.errors import InputError
from graphmdl.formats.options import ReadOptions
from graphmdl.text import plain
from graphmdl_service.cli.groups import with_options
from graphmdl_service.cli.reading import read_files, reading_options, view_options
from graphmdl_service.cli.remote import Inputs, LiveGraph, database_among, read_database
from graphmdl_service.cli.targets import Force, claim_targets
from graphmdl_service.cli.terminal import tell
from graphmdl_service.schema_formats import SchemaFormat, format_schema

if TYPE_CHECKING:
    from graphmdl.model.view import View
    from graphmdl.schema.records import Schema
    from graphmdl_cypher.matching import Scope

_FORMAT_OF_ENDING: dict[str, SchemaFormat] = {
    ".json": "json",
    ".ttl": "shacl",
    ".shacl": "shacl",
    ".cypher": "cypher",
    ".cql": "cypher",
    ".mmd": "mermaid",
    ".mermaid": "mermaid",
}


def _reading_options(input_format: str | None, **others: Any) -> ReadOptions:
    return reading_options(format=input_format, **others)


# Here `--format` is that of the output, so the option for reading gets another name.
vars(_reading_options)["__signature__"] = inspect.Signature(
    [
        option.replace(name="input_format") if option.name == "format" else option
        for option in inspect.signature(reading_options).parameters.values()
    ]
)


@with_options(reading=_reading_options, view=view_options)
def schema(
    reading: ReadOptions,
    view: "View",
    inputs: Inputs = None,
    graph: LiveGraph = None,
    run: Annotated[
        str | None, typer.Option(metavar="ID", help="With --graph: the schema that this run stored.")
    ] = None,
    format: Annotated[
        SchemaFormat | None, typer.Option(help="Default: by the ending of --out, or else text.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="The same as --format json.")] = False,
    whole: Annotated[bool, typer.Option("--all", help="Do not cut a long text to a page.")] = False,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Default: standard output.")] = None,
    force: Force = False,
) -> None:
    """Show a graph's kinds, links and rules, with exact counts. Nothing is mined."""
    inputs = inputs or []
    if bool(inputs) == bool(graph):
        raise InputError("give either files or --graph NAME")
    if run and not graph:
        raise InputError("--run goes with --graph")
    if as_json and format not in (None, "json"):
        raise InputError(f"give either --json or --format {format}")
    by_ending = _FORMAT_OF_ENDING.get(Path(out.name.lower().removesuffix(".gz")).suffix) if out else None
    claim_targets("schema", [out], inputs, force)
    found, scope = _of_stored_graph(graph, run, reading, view) if graph else _of_inputs(inputs, reading, view)
    text = format_schema(
        found, "json" if as_json else format or by_ending or "text", scope, whole or bool(out)
    )
    if out:
        from graphmdl.formats.writing import write_text

        write_text(out, text)
        tell(f"wrote the schema to {out}")
    else:
        print("\n".join(map(plain, text.split("\n"))) if sys.stdout.isatty() else text, end="")


def _of_stored_graph(
    graph: str, run: str | None, reading: ReadOptions, view: "View"
) -> tuple["Schema", "Scope"]:
    from graphmdl_service import Client

    _refuse_reading(reading, "give them to `load`")
    with Client() as client:
        return client.schema(graph, run, view), client.scope(graph, run, view)


def _of_inputs(inputs: list[str], reading: ReadOptions, view: "View") -> tuple["Schema", "Scope"]:
    from graphmdl.model.view import View
    from graphmdl.schema.inference import schema_of
    from graphmdl.surveying import holds_a_schema, stored_schema
    from graphmdl_cypher.matching import Scope

    if address := database_among(inputs):
        _refuse_reading(reading, "a database needs none")
        return schema_of(read_database(address, view)), Scope(attached=True, view=view)
    if len(inputs) == 1 and holds_a_schema(Path(inputs[0])):
        _refuse_reading(reading, "a summary file needs none")
        if view != View():
            raise InputError("a summary file holds the schema of the view that was mined, and of no other")
        found, run = stored_schema(inputs[0])
        return found, Scope.of_run(run) if run else Scope(view=found.view)
    try:
        return schema_of(view.apply(read_files(inputs, reading))), Scope(view=view)
    except InputError as error:
        raise InputError(str(error).replace("--format", "--input-format")) from None


def _refuse_reading(reading: ReadOptions, advice: str) -> None:
    if reading != ReadOptions():
        raise InputError(f"options for reading, such as --undirected, go with a graph's files: {advice}")
