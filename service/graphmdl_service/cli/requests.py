"""The options that make up the request for a run, which `mine` and `schedule add` share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from graphmdl.options import MAX_CANDIDATES, Matcher, MiningOptions, Start
from graphmdl_service.cli.candidates import MaxCandidates
from graphmdl_service.cli.groups import with_options
from graphmdl_service.cli.reading import view_options

if TYPE_CHECKING:
    from graphmdl.model.view import View
    from graphmdl_cypher.records import RunRequest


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
    chance: Annotated[
        bool,
        typer.Option(
            "--chance",
            help="Also mine a shuffled copy with the same kinds and degrees, and give both ratios.",
        ),
    ] = False,
) -> MiningOptions:
    return MiningOptions(
        seed, jobs, time_limit, improve_for, max_vertices, start, min_support, max_candidates, chance=chance
    )


@with_options(options=mining_options, view=view_options)
def run_request(
    options: MiningOptions,
    view: "View",
    candidates: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Select among these patterns, in place of growing.")
    ] = None,
    matcher: Annotated[
        Matcher | None, typer.Option(help="With --graph: who finds candidates' embeddings. Default: cypher.")
    ] = None,
    starts: Annotated[
        int, typer.Option(min=1, metavar="N", help="With --graph: publish the best of N searches.")
    ] = 1,
    link: Annotated[
        bool, typer.Option("--link", help="With --graph: link embeddings to attached nodes.")
    ] = False,
) -> "RunRequest":
    from graphmdl_cypher.records import RunRequest

    return RunRequest(options, view, link=link, starts=starts, candidates=candidates, matcher=matcher)
