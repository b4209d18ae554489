"""The `mine` command."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from graphmdl.errors import InputError
from graphmdl.formats.options import ReadOptions
from graphmdl.options import MAX_CANDIDATES, Matcher, MiningOptions, Start
from graphmdl_service.cli.candidates import MaxCandidates, tell_of_candidates
from graphmdl_service.cli.groups import with_options
from graphmdl_service.cli.progress import showing_progress
from graphmdl_service.cli.reading import read_files, reading_options, view_options
from graphmdl_service.cli.results import print_summary
from graphmdl_service.cli.sources import Source, write_report
from graphmdl_service.cli.targets import check_targets
from graphmdl_service.cli.terminal import tell

if TYPE_CHECKING:
    from graphmdl.model.view import View


def mining_options(
    seed: Annotated[int, typer.Option(metavar="N", help="The same seed gives the same result.")] = 0,
    jobs: Annotated[int | None, typer.Option(metavar="N", help="Threads. Default: all cores.")] = None,
    time_limit: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="Stop by then, with the best result so far.")
    ] = None,
    improve_for: Annotated[
        float, typer.Option(metavar="SECONDS", help="Search on for this long, for a shorter description.")
    ] = 0,
    max_vertices: Annotated[
        int | None, typer.Option(metavar="N", help="Of a pattern. Default: 16, or 64 in a collection.")
    ] = None,
    start: Annotated[Start, typer.Option(help="The covers that growing starts from.")] = "both",
    min_support: Annotated[
        str | None, typer.Option(metavar="20%", help="Select among frequent subgraphs, in place of growing.")
    ] = None,
    max_candidates: MaxCandidates = MAX_CANDIDATES,
) -> MiningOptions:
    return MiningOptions(
        seed, jobs, time_limit, improve_for, max_vertices, start, min_support, max_candidates
    )


@with_options(options=mining_options, reading=reading_options, view=view_options)
def mine(
    options: MiningOptions,
    reading: ReadOptions,
    view: "View",
    files: Annotated[
        list[str] | None, typer.Argument(metavar="FILE...", help="Files, folders, or one neo4j:// address.")
    ] = None,
    graph: Annotated[
        str | None, typer.Option(metavar="NAME", help="Mine a graph in Neo4j, on the workers.")
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the summary, as JSON.")] = None,
    report: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the report, as HTML.")] = None,
    candidates: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Select among these patterns, in place of growing.")
    ] = None,
    matcher: Annotated[
        Matcher | None, typer.Option(help="With --graph: who finds candidates' embeddings. Default: cypher.")
    ] = None,
    previous: Annotated[
        Path | None, typer.Option("--from", metavar="FILE", help="Start from this earlier summary.")
    ] = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="With --graph: start from the current result.")
    ] = False,
    starts: Annotated[
        int, typer.Option(min=1, metavar="N", help="With --graph: publish the best of N searches.")
    ] = 1,
    link: Annotated[
        bool, typer.Option("--link", help="With --graph: link embeddings to attached nodes.")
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
    options.check_search(bool(candidates), bool(previous or resume))
    database = next((name for name in files if name.startswith(("neo4j", "bolt")) and "://" in name), None)
    if database and len(files) > 1:
        raise InputError("a database is mined on its own, without files")
    if (graph or database) and reading != ReadOptions():
        raise InputError("options for reading, such as --undirected, go with files: give them to `load`")
    if key and not database:
        raise InputError("--key goes with a neo4j:// address, or with `attach`")
    if matcher == "cypher" and not graph:
        raise InputError("--matcher cypher goes with --graph: files are matched in memory")
    if matcher == "cypher" and not candidates and options.min_support is None:
        raise InputError(
            "--matcher cypher goes with --candidates or --min-support: growing is done in memory"
        )
    check_targets([path for path in (out, report) if path], [*files, *filter(None, [candidates])])
    if report and previous:  # Only --out may replace the earlier summary.
        check_targets([report], [previous])
    if graph:
        from graphmdl_service.cli.remote import mine_remote

        if previous:
            raise InputError("--from is for files: with --graph, --resume starts from the current result")
        if not wait and (out or report):
            raise InputError("--out and --report need the result: leave out --no-wait")
        summary = mine_remote(
            graph,
            options,
            view,
            link=link,
            starts=starts,
            wait=wait,
            previous=resume,
            candidates=candidates,
            matcher=matcher or "cypher",
        )
    elif resume or starts > 1 or link or not wait:
        raise InputError("--resume, --starts, --link and --no-wait go with --graph")
    else:
        from graphmdl.mining import mine_graph
        from graphmdl.summary import read_summary
        from graphmdl_service.cli.remote import read_database

        earlier = read_summary(previous) if previous else None
        viewed = read_database(database, view, key) if database else view.apply(read_files(files, reading))
        with showing_progress() as watch:
            summary = view.noted_in(mine_graph(viewed, options, watch, earlier, candidates))
    if summary is None:
        return
    tell_of_candidates(summary.run)
    if out:
        summary.save(out)
        tell(f"wrote the summary to {out}")
    if report:
        title = graph or ("database" if database else Path(files[0]).name.partition(".")[0])
        write_report(summary, report, title=title, queries=Source(None, graph).queries() if graph else None)
        tell(f"wrote the report to {report}")
    print_summary(summary)
