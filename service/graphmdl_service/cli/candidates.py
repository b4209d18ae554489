"""The `candidates` command, and what `mine` says about candidates."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from graphmdl.formats.options import ReadOptions
from graphmdl.options import MAX_CANDIDATES, MiningOptions
from graphmdl_service.cli.groups import with_options
from graphmdl_service.cli.progress import showing_progress
from graphmdl_service.cli.reading import read_files, reading_options, view_options
from graphmdl_service.cli.targets import Force, claim_targets
from graphmdl_service.cli.terminal import tell

if TYPE_CHECKING:
    from graphmdl.model.view import View

MaxCandidates = Annotated[
    int, typer.Option(metavar="N", help="With --min-support: more frequent subgraphs are an error.")
]
_FATES = {
    "tried": "tried",
    "absent": "skipped as never occurring",
    "duplicates": "skipped as duplicates",
    "singletons": "skipped as singletons",
    "too_large": "skipped as over --max-vertices",
    "untried": "left untried by the early stop",
}


@with_options(reading=reading_options, view=view_options)
def candidates(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Files or folders.")],
    reading: ReadOptions,
    view: "View",
    min_support: Annotated[
        str, typer.Option(metavar="20%", help="A share or count of the graphs, or of one graph's vertices.")
    ],
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Default: standard output.")] = None,
    max_vertices: Annotated[
        int | None, typer.Option(metavar="N", help="Of a pattern. Default: 16, or 64 in a collection.")
    ] = None,
    max_candidates: MaxCandidates = MAX_CANDIDATES,
    jobs: Annotated[int | None, typer.Option(metavar="N", help="Threads. Default: all cores.")] = None,
    time_limit: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="Stop by then, with the patterns found so far.")
    ] = None,
    force: Force = False,
) -> None:
    """Write the frequent subgraphs as gSpan text, each with its support."""
    options = MiningOptions(
        jobs=jobs,
        time_limit=time_limit,
        max_vertices=max_vertices,
        min_support=min_support,
        max_candidates=max_candidates,
    )
    claim_targets("candidates", [out], files, force)

    from graphmdl.formats.writers.gspan import gspan_text
    from graphmdl.formats.writing import write_text
    from graphmdl.search.frequent.driver import frequent_subgraphs, warm_up
    from graphmdl.text import counted

    graph = view.apply(read_files(files, reading))
    warm_up()
    with showing_progress() as watch:
        watch.limit_to(time_limit)
        frequent = frequent_subgraphs(graph, options, watch)
    text = gspan_text(frequent.as_graph(graph), frequent.supports.tolist())
    if not frequent.is_complete:
        text = f"# incomplete: the search was stopped early\n{text}"
    if out:
        write_text(out, text)
    else:
        sys.stdout.write(text)
    found, written = counted(len(frequent.supports), "pattern"), f", written to {out}" if out else ""
    tell(f"{found} with a support of at least {frequent.least_support:,}{written}")
    _tell_of_cap(frequent.capped_at)
    if not frequent.is_complete:
        tell("the search was stopped early: more patterns may be frequent")


def tell_of_candidates(run: Mapping[str, Any]) -> None:
    """Say what became of a selection's candidates."""
    from graphmdl.text import counted

    if facts := run.get("candidates"):
        fates = [f"{facts[name]:,} {fate}" for name, fate in _FATES.items() if facts[name] or name == "tried"]
        tell(f"{counted(facts['given'], 'candidate')}: {', '.join(fates)}; {facts['selected']:,} selected")
        _tell_of_cap(facts.get("capped_at"))
        if run["stopped_early"] and "least_support" in facts:
            tell("the run was stopped early: more patterns may be frequent")


def _tell_of_cap(most_vertices: int | None) -> None:
    if most_vertices:
        tell(f"patterns end at {most_vertices} vertices: larger ones may be frequent, see --max-vertices")
