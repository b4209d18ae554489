"""What a result says, in a few plain sentences that claim no more than is known."""

from graphmdl.insight.shapes import leading_schema, shapes_holding, shapes_of
from graphmdl.insight.wording import percent
from graphmdl.model.description import Description
from graphmdl.schema import wording as schema_wording
from graphmdl.text import counted

_NOISE = 0.03  # Ratios that differ by less than this share of themselves are what two seeds can give.


def size_in_words(summary: Description) -> str:
    graph = summary.graph
    if schema := leading_schema(summary):
        return schema_wording.size_in_words(schema)
    member, vertex, vertices, edge = "graph", "vertex", "vertices", "directed " * graph.directed + "edge"
    if shapes_of(summary)[0].outline.molecular:
        member, vertex, vertices, edge = "molecule", "atom", "atoms", "bond"
    members = f"{counted(graph.member_count, member)} with " if graph.is_collection else ""
    return f"{members}{counted(graph.vertex_count, vertex, vertices)} and {counted(graph.edge_count, edge)}"


def shapes_in_words(summary: Description) -> str:
    shapes = shapes_of(summary)
    leading = shapes_holding(shapes)
    if not leading:
        return "It has no edges, so its shapes are single vertices."
    if len(shapes) == 1:
        return "In the cover, one shape holds all of the edges."
    if leading == len(shapes):
        return f"In the cover, {leading:,} shapes hold all of the edges."
    share = percent(sum(shape.share for shape in shapes[:leading]))
    verb = "holds" if leading == 1 else "hold"
    return f"In the cover, {leading:,} of {counted(len(shapes), 'shape')} {verb} {share} of the edges."


def ratio_in_words(summary: Description) -> str:
    if all(row.pattern.is_singleton for row in summary.patterns):
        return "No pattern was found that describes it in fewer bits than listing each edge and label."
    return (
        f"Written with {counted(len(summary.patterns), 'pattern')}, the graph takes {percent(summary.ratio)} "
        f"of the bits of a plain list of its edges and labels (the ratio), and nothing is lost. "
        f"{chance_in_words(summary)}"
    )


def chance_ratio(summary: Description) -> float | None:
    """The ratio of a shuffled copy with the same kinds and degrees, if one was mined."""
    ratio = summary.run.get("chance_ratio")
    return ratio if isinstance(ratio, float) else None


def chance_in_words(summary: Description) -> str:
    """What the ratio shows, which only a comparison can tell."""
    chance = chance_ratio(summary)
    if chance is None:
        return "Random graphs shrink too, so that alone shows no structure: `mine --chance` compares."
    copy = f"A shuffled copy with the same kinds and degrees takes {percent(chance)}"
    if summary.run.get("stopped_early") or summary.run.get("chance_stopped_early"):
        return f"{copy}, but a search was stopped early, so the two may not compare."
    if summary.ratio > (1 - _NOISE) * chance:
        return f"{copy}, so the patterns show no more than its kinds and degrees do."
    return f"{copy}, so the graph has structure beyond its kinds and degrees."


def cautions(summary: Description) -> list[str]:
    """What a reader must know before trusting the result."""
    sentences = {
        "is_outdated": "This result describes an earlier version of the graph, which was loaded anew since.",
        "stopped_early": "The search was stopped early, so a full run may find better patterns and shapes.",
    }
    return [sentence for fact, sentence in sentences.items() if summary.run.get(fact)]
