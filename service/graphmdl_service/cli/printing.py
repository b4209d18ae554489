"""Results as text for the terminal. This runs after every `mine`, so it imports nothing heavy."""

import textwrap
from collections.abc import Sequence
from operator import itemgetter

from graphmdl.insight.code_table import code_table
from graphmdl.insight.headline import cautions, ratio_in_words, shapes_in_words, size_in_words
from graphmdl.insight.holders import holders_of
from graphmdl.insight.neighbours import neighbour_counts
from graphmdl.insight.shapes import Shape, leading_schema, shapes_holding
from graphmdl.insight.wording import percent, times
from graphmdl.schema.text import schema_text
from graphmdl.summary import Summary
from graphmdl.text import counted, plain
from graphmdl_service.cli.terminal import print_table

_FEWEST_SHAPES, _MOST_SHAPES, _MOST_LINES = 5, 10, 17
_WIDTH, _WIDEST_OUTLINE = 110, 64


def print_shapes(summary: Summary, top: int | None, with_holders: bool = False) -> None:
    """The schema, where it leads, and then by default the shapes that hold most edges.

    Counting their holders in a collection takes another pass over the graph.
    """
    shapes = summary.shapes
    shown = shapes[: top or min(max(shapes_holding(shapes), _FEWEST_SHAPES), _MOST_SHAPES)]
    for caution in cautions(summary):
        print(f"{caution}\n")
    if schema := leading_schema(summary):
        print(*map(plain, schema_text(schema).split("\n")), sep="\n")
        print(f"{shapes_in_words(summary)} Each counts with its parts.")
        print("The counts beside their edges are of the whole graph.\n")
    else:
        print(f"{size_in_words(summary)}. {shapes_in_words(summary)}\n")
    is_counted = with_holders and summary.graph.is_collection
    held = [len(each) for each in holders_of(summary.graph, [s.pattern for s in shown])] if is_counted else []
    if shown[0].outline.molecular:
        rows = (
            [
                at + 1,
                percent(s.share),
                *map("{:,}".format, [s.usage, *held[at : at + 1]]),
                s.key,
                s.description,
            ]
            for at, s in enumerate(shown)
        )
        print_table(
            ["#", "bonds", "uses", *["holders"] * is_counted, "key", "fragment (* is any atom)"], rows
        )
        print()
    else:
        _print_outlines(shown, held, is_whole=top is not None)
    if rest := shapes[len(shown) :]:
        share = percent(sum(shape.share for shape in rest))
        print(f"{counted(len(rest), 'more shape')}, with {share} of the edges: see `graphmdl show --top N`.")
    print(textwrap.fill(ratio_in_words(summary), _WIDTH, break_on_hyphens=False))


def print_code_table(summary: Summary, top: int | None) -> None:
    figures = "key", "shape", "share", "usage", "code_bits", "vertices", "edges", "ports"
    columns = (*figures, *["holders"] * summary.graph.is_collection, "description")
    records = (
        record | {"share": percent(record["share"]), "code_bits": f"{record['code_bits']:.1f}"}
        for record in code_table(summary)[:top]
    )
    print_table([name.replace("_", " ") for name in columns], map(itemgetter(*columns), records))


def _print_outlines(shapes: Sequence[Shape], held: Sequence[int], is_whole: bool) -> None:
    for rank, shape in enumerate(shapes, 1):
        uses = f"{counted(len(shape.rows), 'pattern')} used {times(shape.usage)} in the cover"
        uses += f", {counted(held[rank - 1], 'holder')}" if held else ""
        print(f"{rank:>2}. {percent(shape.share)} of edges, {uses}, key {shape.key}")
        lines = _family_lines(shape) if shape.is_family else shape.outline.lines
        if len(lines) > _MOST_LINES and not is_whole:
            lines[_MOST_LINES - 1 :] = [f"  and {len(lines) - _MOST_LINES + 1} more lines"]
        print(*(f"    {plain(line)}" for line in lines), sep="\n", end="\n\n")


def _family_lines(shape: Shape) -> list[str]:
    root, *branches = shape.outline.lines
    width = min(max(map(len, branches), default=0), _WIDEST_OUTLINE)
    counts = neighbour_counts(shape)
    lines = [root, *(f"{words:<{width}}  {count}" for words, count in zip(branches, counts, strict=True))]
    if implied := [words for words, _ in shape.left_out]:
        lines.append(f"  Left out, as implied by rules: {', '.join(implied)}")
    return lines
