"""The `contrast` command."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from graphmdl.formats.options import ReadOptions
from graphmdl.options import MiningOptions
from graphmdl.text import plain
from graphmdl_service.cli.classify import read_classes
from graphmdl_service.cli.groups import with_options
from graphmdl_service.cli.progress import showing_progress
from graphmdl_service.cli.reading import reading_options, view_options
from graphmdl_service.cli.sources import AsJson
from graphmdl_service.cli.terminal import print_json

if TYPE_CHECKING:
    from graphmdl.learning.contrast.findings import Contrasts
    from graphmdl.model.view import View


@with_options(reading=reading_options, view=view_options)
def contrast(
    inputs: Annotated[
        list[Path], typer.Argument(metavar="INPUT...", help="One that holds classes, or one for each class.")
    ],
    reading: ReadOptions,
    view: "View",
    top: Annotated[int, typer.Option(min=1, metavar="N", help="List at most so many patterns.")] = 10,
    alpha: Annotated[
        float, typer.Option(metavar="P", help="The chance of listing any pattern if none tells the classes.")
    ] = 0.05,
    max_vertices: Annotated[int | None, typer.Option(metavar="N", help="Of a pattern. Default: 64.")] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="The same seed gives the same result.")] = 0,
    jobs: Annotated[int | None, typer.Option(metavar="N", help="Threads. Default: all cores.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show the few patterns that set classes apart."""
    from graphmdl.learning.contrast.findings import contrasts_of

    options, graph = MiningOptions(seed, jobs, max_vertices=max_vertices), read_classes(inputs, reading, view)
    with showing_progress(stoppable=False) as watch:
        contrasts = contrasts_of(graph, options, top, alpha, watch)
    if as_json:
        print_json(contrasts.as_json())
    else:
        _print_contrasts(contrasts, top)


def _print_contrasts(contrasts: "Contrasts", top: int) -> None:
    from graphmdl.insight.sentences import Sentences
    from graphmdl.insight.wording import percent

    print(plain(contrasts.headline))
    sentences = Sentences.of_properties(contrasts[0].holders.graph) if contrasts else None
    for rank, found in enumerate(contrasts, 1):
        shares = (
            f"{name} {held:,} of {contrasts.classes[name]:,} ({percent(held / contrasts.classes[name])})"
            for name, held in found.holders_by_class.items()
        )
        lines = [
            f"more often in {found.enriched_in}: {found.figures}",
            f"held by {'; '.join(shares)}",
            *([f"SMARTS {smarts}"] if (smarts := found.holders.smarts) else []),
        ]
        if sentences:
            lines += [f"{each.name}: {each}" for each in sentences.examples(found.holders, found.enriched)]
        else:
            lines.append(f"such as {', '.join(example.member for example in found.examples)}")
        print(f"\n{rank:>2}. {plain(found.holders.description)}")
        print(*(f"    {plain(line)}" for line in lines), sep="\n")
    if len(contrasts) == top:
        print("\nThere may be more: see --top.")
