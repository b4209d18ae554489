"""The commands that show a result."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from graphmdl_service.cli.groups import with_options
from graphmdl_service.cli.sources import AsJson, Source
from graphmdl_service.cli.targets import Force, claim_targets
from graphmdl_service.cli.terminal import print_json

if TYPE_CHECKING:
    from graphmdl.summary import Summary


@with_options(source=Source)
def show(
    source: Source,
    top: Annotated[int | None, typer.Option(min=1, metavar="N", help="Show this many, in full.")] = None,
    patterns: Annotated[bool, typer.Option("--patterns", help="Show the code table.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show what a mined graph is made of."""
    from graphmdl.insight.documents import result_document
    from graphmdl_service.cli.printing import print_code_table, print_shapes

    if as_json:
        print_json(result_document(source.summary, top))
    elif patterns:
        print_code_table(source.summary, top)
    else:
        print_shapes(source.summary, top, with_holders=True)


@with_options(source=Source)
def report(
    source: Source,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Default: the source's name, as .html.")
    ] = None,
    since: Annotated[
        str | None,
        typer.Option(metavar="OLD", help="Also show what changed since this summary file, or this run."),
    ] = None,
    title: Annotated[str | None, typer.Option(metavar="TEXT", help="Default: the source's name.")] = None,
    force: Force = False,
) -> None:
    """Write the report: one HTML file that needs no network."""
    out = out or (source.file.parent if source.file else Path()) / f"{Path(source.title).name}.html"
    claim_targets("report", [out], [source.file, since], force)
    source.write_report(out, title, source.reported_changes(since))


def print_summary(summary: "Summary", top: int | None = None) -> None:
    from graphmdl_service.cli.printing import print_shapes

    print_shapes(summary, top)
