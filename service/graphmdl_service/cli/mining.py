"""The `mine` command. It mines files or a neo4j:// address in this process, and a named graph on workers."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from graphmdl.errors import InputError
from graphmdl.formats.options import ReadOptions
from graphmdl.threads import using_threads
from graphmdl_service.cli.candidates import tell_of_candidates
from graphmdl_service.cli.groups import with_options
from graphmdl_service.cli.progress import showing_progress
from graphmdl_service.cli.reading import read_files, reading_options
from graphmdl_service.cli.remote import database_among, mine_remote, read_database
from graphmdl_service.cli.requests import run_request
from graphmdl_service.cli.results import print_summary
from graphmdl_service.cli.sources import Source, write_report
from graphmdl_service.cli.targets import Force, claim_targets
from graphmdl_service.cli.terminal import tell

if TYPE_CHECKING:
    from graphmdl.model.graph import Graph
    from graphmdl.summary import Summary
    from graphmdl_cypher.records import RunRequest


@dataclass(frozen=True)
class Outputs:
    """The files that a result is written to."""

    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the summary, as JSON.")] = None
    report: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the report, as HTML.")] = None
    force: Force = False

    def claim(self, inputs: list[str | Path | None], previous: Path | None) -> None:
        """Refuse a file that may not be replaced. Only --out may replace the earlier summary."""
        claim_targets("summary", [self.out], inputs, self.force)
        claim_targets("report", [self.report], [*inputs, previous, self.out], self.force)

    def write(self, summary: "Summary", title: str, graph: str | None = None) -> None:
        """Write the files, and print the result. `graph` is its name, if it is stored in Neo4j."""
        tell_of_candidates(summary.run)
        if self.out:
            summary.save(self.out)
            tell(f"wrote the summary to {self.out}")
        if self.report:
            queries = Source(None, graph).queries() if graph else None
            write_report(summary, self.report, title=title, queries=queries)
            tell(f"wrote the report to {self.report}")
        print_summary(summary)


@with_options(outputs=Outputs, request=run_request, reading=reading_options)
def mine(
    outputs: Outputs,
    request: "RunRequest",
    reading: ReadOptions,
    files: Annotated[
        list[str] | None, typer.Argument(metavar="FILE...", help="Files, folders, or one neo4j:// address.")
    ] = None,
    graph: Annotated[
        str | None, typer.Option(metavar="NAME", help="Mine a graph in Neo4j, on the workers.")
    ] = None,
    previous: Annotated[
        Path | None, typer.Option("--from", metavar="FILE", help="Start from this earlier summary.")
    ] = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="With --graph: start from the current result.")
    ] = False,
    key: Annotated[
        str | None, typer.Option(metavar="PROPERTY", help="With neo4j://: the property that names nodes.")
    ] = None,
    wait: Annotated[bool, typer.Option(help="With --graph: follow the run to its end.")] = True,
) -> None:
    """Find the patterns that describe a graph best."""
    files = files or []
    if bool(files) == bool(graph):
        raise InputError("give either files or --graph NAME")
    address = database_among(files)
    if (graph or address) and reading != ReadOptions():
        raise InputError("options for reading, such as --undirected, go with files: give them to `load`")
    if key and not address:
        raise InputError("--key goes with a neo4j:// address, or with `attach`")
    if graph and previous:
        raise InputError("--from is for files: with --graph, --resume starts from the current result")
    if not graph and (resume or request.starts > 1 or request.link or not wait):
        raise InputError("--resume, --starts, --link and --no-wait go with --graph")
    request = replace(request, previous=bool(previous or resume))
    outputs.claim([*files, request.candidates], previous)
    if graph:
        _mine_on_workers(graph, request, outputs, wait)
        return
    with using_threads(request.options.jobs):
        if address:
            summary = _mine_here(lambda: read_database(address, request.view, key), request, previous)
            outputs.write(summary, "database")
        else:
            summary = _mine_here(lambda: request.view.apply(read_files(files, reading)), request, previous)
            outputs.write(summary, Path(files[0]).name.partition(".")[0])


def _mine_on_workers(graph: str, request: "RunRequest", outputs: Outputs, wait: bool) -> None:
    if request.matcher == "cypher" and not request.selects:
        raise InputError(
            "--matcher cypher goes with --candidates or --min-support: growing is done in memory"
        )
    if not wait and (outputs.out or outputs.report):
        raise InputError("--out and --report need the result: leave out --no-wait")
    if summary := mine_remote(graph, request, wait):
        outputs.write(summary, graph, graph)


def _mine_here(read: Callable[[], "Graph"], request: "RunRequest", previous: Path | None) -> "Summary":
    """`read` gives the graph in its view. It may take long, so all that can be refused comes before it."""
    if request.matcher == "cypher":
        raise InputError("--matcher cypher goes with --graph: files are matched in memory")
    from graphmdl.mining import mine_graph
    from graphmdl.summary import read_summary

    earlier = read_summary(previous) if previous else None
    graph = read()
    with showing_progress() as watch:
        return request.view.noted_in(mine_graph(graph, request.options, watch, earlier, request.candidates))
