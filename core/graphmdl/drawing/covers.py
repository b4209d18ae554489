"""An excerpt of the cover in colours, and the rewritten graph that it becomes."""

from collections.abc import Mapping

from graphmdl.drawing import svg
from graphmdl.drawing.diagram import Line, Node, diagram
from graphmdl.drawing.molecules import Atom, molecule
from graphmdl.drawing.patterns import shape_node
from graphmdl.insight.excerpt import Excerpt
from graphmdl.insight.shapes import shapes_of
from graphmdl.insight.wording import ANY, name_of_labels
from graphmdl.model.description import Description
from graphmdl.model.naming import name_of_id
from graphmdl.text import counted


def cover_picture(summary: Description, excerpt: Excerpt, names: Mapping[int, str]) -> svg.Picture:
    if shapes_of(summary)[0].outline.molecular:
        return _formula(summary, excerpt, _numbered(excerpt.joints), room=480)
    colour_of = {v: _colour(index) for index, (_, image) in enumerate(excerpt.embeddings) for v in image}
    colour_of |= dict.fromkeys(excerpt.joints, svg.PORT_COLOUR)
    nodes = [_vertex(summary, vertex, names, colour_of[vertex]) for vertex in excerpt.vertices]
    return diagram(nodes, _coloured_edges(excerpt), summary.graph.directed, 700)


def small_formula_svg(summary: Description, excerpt: Excerpt) -> str:
    return _formula(summary, excerpt, {}, room=340).scaled(0.8).whole(f"Molecule {excerpt.member}")


def rewritten_picture(
    summary: Description, excerpt: Excerpt, names: Mapping[int, str], linked: int
) -> svg.Picture:
    """Ports that lead out of the excerpt are only counted. The first `linked` shapes lead to their cards."""
    rank_of = {row: rank for rank, shape in enumerate(shapes_of(summary)) for row in shape.rows}
    place = {vertex: index for index, vertex in enumerate(excerpt.joints)}
    if shapes_of(summary)[0].outline.molecular:
        names = _numbered(excerpt.joints)
    nodes, lines = [_vertex(summary, vertex, names, svg.PORT_COLOUR) for vertex in place], []
    for index, (row, image) in enumerate(excerpt.embeddings):
        colour, rank, box = _colour(index), rank_of[row], len(nodes)
        nodes.append(shape_node(shapes_of(summary)[rank], f"Shape {rank + 1}", colour, rank < linked))
        lines += [Line(box, place[vertex], "", colour[0], 1.6) for vertex in image if vertex in place]
        if others := sum(bool(summary.is_port[vertex]) and vertex not in place for vertex in image):
            lines.append(Line(box, len(nodes), "", colour[0], 1.6))
            nodes.append(Node(counted(others, "port"), ["to the rest"], (svg.PORT, svg.PAPER), 1))
    return diagram(nodes, lines, True, 640 if excerpt.member else 420)


def _formula(summary: Description, excerpt: Excerpt, numbers: Mapping[int, str], room: float) -> svg.Picture:
    labels = summary.graph.labels
    atoms = [Atom(labels[v], v in numbers, numbers.get(v, "")) for v in excerpt.vertices]
    return molecule(atoms, _coloured_edges(excerpt), room)


def _coloured_edges(excerpt: Excerpt) -> list[Line]:
    place = {vertex: index for index, vertex in enumerate(excerpt.vertices)}
    return [
        Line(place[image[source]], place[image[target]], label, _colour(index)[0], 2)
        for index, (row, image) in enumerate(excerpt.embeddings)
        for source, target, label in row.edges
    ]


def _colour(embedding: int) -> tuple[str, str]:
    return svg.COLOURS[embedding % len(svg.COLOURS)]


def _numbered(vertices: list[int]) -> dict[int, str]:
    return {vertex: str(number) for number, vertex in enumerate(vertices, 1)}


def _vertex(summary: Description, vertex: int, names: Mapping[int, str], colour: tuple[str, str]) -> Node:
    kind = name_of_labels(summary.graph.labels[vertex])
    name = names.get(vertex) or name_of_id(summary.graph.ids[vertex])
    return Node(name, [] if kind == ANY else [kind], colour, bool(summary.is_port[vertex]))
