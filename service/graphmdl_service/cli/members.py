"""The commands about the members of a collection: `holders` and `novelty`."""

from pathlib import Path
from typing import Annotated

import typer

from graphmdl.errors import InputError
from graphmdl.formats.options import ReadOptions
from graphmdl_service.cli.groups import with_options
from graphmdl_service.cli.reading import read_files, reading_options
from graphmdl_service.cli.sources import AsJson, Source
from graphmdl_service.cli.terminal import print_json, print_table, tell

_SHOWN_PARTS = 3


@with_options(source=Source)
def holders(
    source: Source,
    pattern: Annotated[
        str, typer.Option("--of", metavar="KEY", help="A pattern's or shape's key, or a fragment as SMILES.")
    ],
    as_json: AsJson = False,
) -> None:
    """List the members of a collection that contain a pattern, with its matches in each."""
    from graphmdl.insight.holders import MOST_MATCHES, holders_in
    from graphmdl.text import counted

    graph = source.summary.graph
    if not graph.is_collection:
        raise InputError("this is a single graph, which has no members: `graphmdl query` lists matches")
    found = holders_in(source.summary, pattern)
    matches = found.matches()
    if as_json:
        print_json(found.as_json() | {"holders_by_class": found.classes, "matches": matches})
        return
    tell(f"{counted(len(found), 'holder')} of {found.description}, among {graph.member_count:,}")
    rows = (
        [
            name,
            *([graph.classes.get(name, "")] if graph.classes else []),
            f"{len(own):,}{'+' * (len(own) == MOST_MATCHES)}",
            " ".join(id.removeprefix(f"{name}:") for id in own[0]),
        ]
        for name, own in matches.items()
    )
    print_table(["member", *["class"] * bool(graph.classes), "matches", "the first is at"], rows)


@with_options(source=Source, reading=reading_options)
def novelty(
    source: Source,
    files: Annotated[list[Path], typer.Option("--of", metavar="FILE", help="The new graphs.")],
    reading: ReadOptions,
    top: Annotated[int | None, typer.Option(min=1, metavar="N", help="Default: all.")] = None,
    as_json: AsJson = False,
) -> None:
    """Rank new graphs by how badly a summary describes them, with the parts that it cannot explain."""
    from graphmdl.insight.wording import percent
    from graphmdl.learning.novelty import novelty as scored

    ranked = sorted(scored(source.summary, read_files(files, reading)), key=lambda each: -each.score)[:top]
    if as_json:
        print_json({"members": [each.as_json() for each in ranked]})
        return
    rows = (
        [
            each.member,
            f"{each.score:.2f}",
            "-" if each.rank is None else percent(each.rank),
            "; ".join(part.description for part in each.unexplained[:_SHOWN_PARTS])
            + "; ..." * (len(each.unexplained) > _SHOWN_PARTS),
        ]
        for each in ranked
    )
    print_table(["member", "score", "mined ones below it", "in no pattern"], rows)
