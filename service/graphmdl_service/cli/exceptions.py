"""The `exceptions` command."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from graphmdl_service.cli.groups import with_options
from graphmdl_service.cli.sources import AsJson, Source
from graphmdl_service.cli.terminal import print_json

if TYPE_CHECKING:
    pass


@with_options(source=Source)
def exceptions(
    source: Source,
    kind: Annotated[
        Literal["edges", "vertices", "members"] | None, typer.Option(help="Default: all.")
    ] = None,
    limit: Annotated[int, typer.Option(min=1, metavar="N", help="Of each kind.")] = 10,
    as_json: AsJson = False,
) -> None:
    """List the edges, vertices and collection members that the patterns explain worst."""
    from graphmdl.insight.documents import exceptions_document, worst_of
    from graphmdl_service.cli.printing_changes import print_exceptions

    if as_json:
        print_json(exceptions_document(source.summary, limit, kind))
    else:
        print_exceptions({name: some for name, some in worst_of(source.summary, limit, kind).items() if some})
