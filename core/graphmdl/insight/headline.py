"""What a summary says, in a few plain sentences."""

from graphmdl.insight.shapes import shapes_holding, shapes_of
from graphmdl.insight.wording import counted, percent
from graphmdl.model.description import Description


def size_in_words(summary: Description) -> str:
    graph = summary.graph
    member, vertex, vertices, edge = (
        "graph",
        "vertex",
        "vertices",
        "directed edge" if graph.directed else "edge",
    )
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
        return "One shape holds all of the edges."
    share = sum(shape.edge_count for shape in shapes[:leading]) / summary.graph.edge_count
    verb = "holds" if leading == 1 else "hold"
    return f"{leading:,} of its {counted(len(shapes), 'shape')} {verb} {percent(share)} of the edges."


def ratio_in_words(summary: Description) -> str:
    if all(row.pattern.is_singleton for row in summary.patterns):
        return "No pattern was found that describes it in fewer bits than listing each edge and label."
    return (
        f"Written with {counted(len(summary.patterns), 'pattern')}, it takes {percent(summary.ratio)} "
        "of the bits of a plain list of its edges and labels (the ratio). Nothing is lost."
    )
