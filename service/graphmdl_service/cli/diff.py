"""The `diff` command."""

from pathlib import Path
from typing import Annotated

import typer

from graphmdl.errors import InputError
from graphmdl_service.cli.sources import AsJson, GraphName, RunId, Source
from graphmdl_service.cli.targets import Force, claim_targets
from graphmdl_service.cli.terminal import print_json


def diff(
    files: Annotated[list[Path] | None, typer.Argument(metavar="OLD.json NEW.json")] = None,
    graph: GraphName = None,
    run: RunId = None,
    since: Annotated[
        str | None, typer.Option(metavar="ID", help="With --graph. Default: the run before.")
    ] = None,
    top: Annotated[int, typer.Option(min=1, metavar="N", help="Of each kind of change.")] = 5,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the new one's report too.")
    ] = None,
    as_json: AsJson = False,
    force: Force = False,
) -> None:
    """Show what changed between two results: in the data, in the schema, and in the shapes."""
    from graphmdl_service.cli.printing_changes import print_diff

    if graph and not files:
        new = Source(None, graph, run)
    elif files and len(files) == 2 and not (graph or since):
        new, since = Source(files[1], None, run), str(files[0])
    else:
        raise InputError("give either two summary files, the older first, or --graph NAME")
    claim_targets("report", [report], files or (), force)
    changes = new.changes(since)
    if report:
        new.write_report(report, None, changes)
    if as_json:
        print_json(changes)
    else:
        print_diff(changes, top)
