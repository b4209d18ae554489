"""The options that say how files are read and viewed, and the command that shows the outcome."""

import os
import shlex
import sys
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from graphmdl.formats.doubts import AmbiguousTable, Options
from graphmdl.formats.options import FORMATS, MAX_BYTES, ReadOptions
from graphmdl.spelling import flag
from graphmdl.text import plain
from graphmdl_service.cli.groups import with_options
from graphmdl_service.cli.terminal import print_json, tell

if TYPE_CHECKING:
    from graphmdl.model.graph import Graph
    from graphmdl.model.view import View

_MOST_SHOWN = 12


def _text(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help)


def reading_options(
    format: Annotated[str | None, _text("NAME", f"Default: by file name. {', '.join(FORMATS)}.")] = None,
    directed: Annotated[
        bool | None, typer.Option("--directed/--undirected", help="Default: as the file or its format says.")
    ] = None,
    skip_invalid: Annotated[
        bool, typer.Option("--skip-invalid", help="Leave out unusable records and list them.")
    ] = False,
    vertex_label: Annotated[
        str | None, _text("NAME", "The attribute, column or predicate that labels vertices; '' for none.")
    ] = None,
    edge_label: Annotated[
        str | None, _text("NAME", "The attribute or column that labels edges; '' for none.")
    ] = None,
    source_column: Annotated[
        str | None, _text("COLUMN", "Where each edge starts: a column's name, or its number from 1.")
    ] = None,
    target_column: Annotated[str | None, _text("COLUMN", "Where each edge ends.")] = None,
    source_label: Annotated[str | None, _text("COLUMN", "What labels each edge's source.")] = None,
    target_label: Annotated[str | None, _text("COLUMN", "What labels each edge's target.")] = None,
    ids_by_label: Annotated[
        bool | None,
        typer.Option("--ids-by-label/--no-ids-by-label", help="Whether each label has ids of its own."),
    ] = None,
    id_column: Annotated[str | None, _text("COLUMN", "The ids in a table of nodes.")] = None,
    type_table: Annotated[str | None, _text("FILE", "A table of ids and their types, beside edges.")] = None,
    name_table: Annotated[str | None, _text("FILE", "A table of ids or labels and their names.")] = None,
    sheets: Annotated[str | None, _text("NAME,...", "Of a workbook. Default: all that are visible.")] = None,
    header: Annotated[
        bool | None, typer.Option("--header/--no-header", help="Whether a table starts with column names.")
    ] = None,
    delimiter: Annotated[str | None, _text("CHAR", "Of tables. Default: found from the first rows.")] = None,
    smiles_column: Annotated[str | None, _text("NAME", "The column of a table that holds SMILES.")] = None,
    class_column: Annotated[
        str | None, _text("NAME", "The column or SDF field that holds each molecule's class.")
    ] = None,
    name_column: Annotated[
        str | None, _text("NAME", "The column or SDF field that names each molecule; '' for row numbers.")
    ] = None,
    kekule: Annotated[
        bool, typer.Option("--kekule", help="Read rings with single and double bonds, and no charges.")
    ] = False,
    max_bytes: Annotated[
        int, typer.Option(min=1, show_default=False, help="Refuse more input, decompressed. Default: 2 GiB.")
    ] = MAX_BYTES,
) -> ReadOptions:
    return ReadOptions(**locals())  # Each parameter is named after a field.


def view_options(
    keys: Annotated[bool, typer.Option("--keys", help="The properties a vertex has become labels.")] = False,
    values: Annotated[list[str] | None, _text("KEY,...", "These properties' values become labels.")] = None,
    labels: Annotated[list[str] | None, _text("LABEL,...", "Keep only vertices with one of these.")] = None,
    types: Annotated[list[str] | None, _text("TYPE,...", "Keep only edges with one of these.")] = None,
    name_by: Annotated[
        list[str] | None, _text("KEY,...", "Show vertices by these properties. Default: name, title, label.")
    ] = None,
) -> "View":
    from graphmdl.model.view import View

    return View(keys, _names(values), _names(labels), _names(types), _names(name_by))


def _names(lists: Sequence[str] | None) -> tuple[str, ...]:
    """Names are separated by commas; one that holds a comma is put in double quotes."""
    import csv

    rows = csv.reader(lists or (), skipinitialspace=True)
    return tuple(dict.fromkeys(name for row in rows for name in row if name))


def read_files(paths: Sequence[Path | str], reading: ReadOptions) -> "Graph":
    """Read files as one graph, and tell the user what they should know about how."""
    from graphmdl.formats.reading import read

    # Arrow's own allocator reserves a gigabyte of address space, which a job under `ulimit -v` needs.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    try:
        graph = read(list(paths), **asdict(reading))
    except AmbiguousTable as doubt:
        first, *rest = doubt.lines(_command_with)
        for line in f"error: {first}", *rest:
            tell(line)
        raise typer.Exit(2) from None
    for note in graph.notes:
        tell(note)
    return graph


def _command_with(options: Options) -> str:
    """The command that is running, with these options added."""
    words = ["graphmdl", *sys.argv[1:]]
    for name, value in options.items():
        words += [flag(name, value)] if isinstance(value, bool) else [flag(name), value]
    return shlex.join(words)


@with_options(reading=reading_options, view=view_options)
def info(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Files or folders.")],
    reading: ReadOptions,
    view: "View",
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Show what files hold, as they would be mined."""
    from graphmdl.formats.describing import describe

    facts = describe(view.apply(read_files(files, reading)))
    if as_json:
        print_json(facts)
        return
    for name, value in facts.items():
        if name != "notes" and not name.endswith("_counts"):
            counts = facts.get(f"{name.removesuffix('es' if name == 'classes' else 's')}_counts")
            shown = ("no", "yes")[value] if isinstance(value, bool) else f"{value:,}"
            print(f"{name.replace('_', ' '):<15}{shown}{f'  ({_commonest(counts)})' if counts else ''}")


def _commonest(counts: dict[str, int]) -> str:
    shown = [f"{plain(name)} {count:,}" for name, count in list(counts.items())[:_MOST_SHOWN]]
    return ", ".join(shown + ["..."] * (len(counts) > _MOST_SHOWN))
