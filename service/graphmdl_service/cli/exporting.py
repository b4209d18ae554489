"""The commands that write a result for other tools."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from graphmdl.errors import InputError
from graphmdl.text import plain
from graphmdl_service.cli.groups import with_options
from graphmdl_service.cli.sources import Format, Source
from graphmdl_service.cli.targets import Force, claim_targets
from graphmdl_service.cli.terminal import tell

if TYPE_CHECKING:
    from graphmdl.model.graph import Graph


@with_options(source=Source)
def decode(
    source: Source,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Default: gSpan text on standard output.")
    ] = None,
    format: Format = None,
    force: Force = False,
) -> None:
    """Rebuild the graph from a result alone: its ids, labels and edges."""
    from graphmdl.formats.writers.gspan import gspan_text
    from graphmdl.formats.writing import graph_files

    if out:
        claim_targets("decoded graph", graph_files(out, format), [source.file], force)
        _write_graph(source.summary.decoded_graph(), out, format)
    elif format in (None, "gspan"):
        text = gspan_text(source.summary.decoded_graph())
        print("\n".join(map(plain, text.split("\n"))) if sys.stdout.isatty() else text, end="")
    else:
        raise InputError("--format goes with --out")


@with_options(source=Source)
def export(
    source: Source,
    out: Annotated[Path, typer.Option(metavar="FILE", help="Such as x.graphml, x.gspan, x.csv or x.smarts.")],
    what: Annotated[
        Literal["rewritten", "patterns", "table"] | None,
        typer.Option(help="Default: the code table for a .csv file, else the rewritten graph."),
    ] = None,
    format: Format = None,
    force: Force = False,
) -> None:
    """Write the rewritten graph, the patterns or the code table, for other tools."""
    from graphmdl.formats.writing import graph_files, patterns_graph, write_text
    from graphmdl.insight.code_table import code_table_csv
    from graphmdl.insight.holders import smarts_text
    from graphmdl.model.rewriting import rewritten_graph

    if format == "smarts" or (not format and out.name.lower().endswith((".smarts", ".sma"))):
        claim_targets("export", [out], [source.file], force)
        write_text(out, smarts_text(source.summary))
        tell(f"wrote the patterns to {out}, as SMARTS")
        return
    is_csv = format == "csv" if format else out.name.lower().endswith((".csv", ".csv.gz"))
    what = what or ("table" if is_csv else "rewritten")
    claim_targets("export", [out] if what == "table" else graph_files(out, format), [source.file], force)
    if what == "patterns":
        _write_graph(patterns_graph(source.summary.patterns), out, format)
    elif what == "rewritten":
        _write_graph(rewritten_graph(source.summary), out, format)
    elif is_csv:
        write_text(out, code_table_csv(source.summary))
        tell(f"wrote the code table to {out}")
    else:
        raise InputError(f"{out}: the code table is written as CSV: end the name in .csv")


def _write_graph(graph: "Graph", out: Path, format: str | None) -> None:
    from graphmdl.formats.writing import write_graph

    tell(f"wrote {' and '.join(map(str, write_graph(graph, out, format)))}")
