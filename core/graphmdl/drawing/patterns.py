"""Pictures of one pattern or shape."""

import math
import textwrap
from collections import defaultdict
from collections.abc import Collection, Sequence

from graphmdl.display import svg_of
from graphmdl.drawing import svg
from graphmdl.drawing.diagram import Line, Node, diagram
from graphmdl.drawing.molecules import Atom, molecule
from graphmdl.insight.chemistry import is_molecular
from graphmdl.insight.occupants import Place
from graphmdl.insight.outline import Outline
from graphmdl.insight.shapes import Shape
from graphmdl.insight.wording import ANY, PROPERTIES, name_of_labels, percent
from graphmdl.model.alphabet import Edge
from graphmdl.model.description import Row
from graphmdl.model.pattern import Pattern

_INSET_WIDTH, _NOTE_LETTERS = 170, 26
_FADED = "#ccd2dc"


@svg_of.register(Pattern)
def pattern_svg(pattern: Pattern, port_shares: Sequence[float] = ()) -> str:
    molecular = is_molecular(pattern.directed, pattern.vertices, (edge[2] for edge in pattern.edges))
    outline = Outline(pattern, molecular=molecular)
    return _picture(outline, port_shares or [0] * len(pattern.vertices), svg.Palette()).whole(outline.title)


@svg_of.register(Row)
def row_svg(row: Row) -> str:
    usages = {port.vertex: port.usage for port in row.ports}
    return pattern_svg(row.pattern, [usages.get(v, 0) / row.usage for v in range(len(row.vertices))])


@svg_of.register(Shape)
def shape_svg(shape: Shape, palette: svg.Palette | None = None) -> str:
    return shape_picture(shape, svg.Palette() if palette is None else palette).whole(shape.outline.title)


def shape_picture(shape: Shape, palette: svg.Palette, faded: Collection[Edge] = ()) -> svg.Picture:
    """A family shows no ports, which tell only of the cover. Its lines are as thick as their shares."""
    outline = shape.outline
    if outline.molecular:
        return _picture(outline, shape.port_shares, palette)
    port_shares = [0.0] * len(shape.places) if shape.is_family else shape.port_shares
    nodes = [_node(place, share, palette) for place, share in zip(shape.places, port_shares, strict=True)]
    for vertex in (vertex for vertex, node in enumerate(nodes) if node.name == ANY and not node.notes):
        nodes[vertex] = nodes[vertex]._replace(notes=_usual_labels(shape, vertex))
    for vertex, number in outline.numbers.items() if shape.is_family else ():
        nodes[vertex] = nodes[vertex]._replace(name=f"{nodes[vertex].name} #{number}")
    lines = _weighted_lines(shape, faded) if shape.is_family else [Line(*edge) for edge in shape.edges]
    return diagram(nodes, lines, shape.graph.directed, 600 if shape.is_family else 520)


def shape_node(shape: Shape, name: str, colour: tuple[str, str], is_linked: bool = True) -> Node:
    """A shape as one box of a larger picture."""
    outline, target = shape.outline, f"shape-{shape.key}" if is_linked else ""
    if outline.molecular:
        formula = _picture(outline, [0] * len(shape.vertices), svg.Palette())
        inset = formula.scaled(min(0.6, _INSET_WIDTH / formula.width))
        return Node(name, colour=colour, is_round=False, target=target, inset=inset)
    notes = textwrap.wrap(
        outline.title, _NOTE_LETTERS, max_lines=3, placeholder=" ...", break_long_words=False
    )
    return Node(name, notes, colour, is_round=False, target=target)


def port_numbers(port_shares: Sequence[float]) -> dict[int, str]:
    """The numbers by which a molecule's picture tells its ports apart."""
    ports = (vertex for vertex, share in enumerate(port_shares) if share)
    return {vertex: str(number) for number, vertex in enumerate(ports, 1)}


def _picture(outline: Outline, port_shares: Sequence[float], palette: svg.Palette) -> svg.Picture:
    pattern = outline.pattern
    if outline.molecular:
        numbers = port_numbers(port_shares)
        atoms = [
            Atom(labels, port_shares[v], numbers.get(v, "")) for v, labels in enumerate(pattern.vertices)
        ]
        return molecule(atoms, [Line(*edge, svg.INK, 1.5) for edge in pattern.edges])
    places = map(Place, pattern.vertices)
    nodes = [_node(place, share, palette) for place, share in zip(places, port_shares, strict=True)]
    return diagram(nodes, [Line(*edge) for edge in pattern.edges], pattern.directed)


def _node(place: Place, port_share: float, palette: svg.Palette) -> Node:
    """A place's name, spread over as many lines as it needs."""
    head, brace, properties = Place(place.labels).name.partition(PROPERTIES)
    first, *others = place.alternatives or [head]
    notes = [*(f"or {other}" for other in others), *textwrap.wrap(brace.lstrip() + properties, _NOTE_LETTERS)]
    kind = next((label for label in place.labels if label in palette), first)
    return Node(first, notes, svg.GREY if first == ANY or others else palette[kind], port_share)


def _usual_labels(shape: Shape, vertex: int) -> list[str]:
    """A hint for a place that may hold any vertex, if most of its uses have the same labels."""
    labels = shape.graph.labels.take(shape.images_at(vertex))
    counts = labels.counts()
    usual, share = labels.values[int(counts.argmax())], counts.max() / len(labels)
    return [f"{name_of_labels(usual)} in {percent(share)} of uses"] if usual and share > 0.5 else []


def _weighted_lines(shape: Shape, faded: Collection[Edge]) -> list[Line]:
    """The edges between two vertices are styled alike, so that they can be drawn as one line."""
    between: dict[frozenset[int], list[Edge]] = defaultdict(list)
    for edge in shape.edges:
        between[frozenset(edge[:2])].append(edge)
    most, lines = max(shape.covered.values(), default=1), []
    for edges in between.values():
        width = 0.8 + 2.4 * math.sqrt(max(map(shape.covered.__getitem__, edges)) / most)
        colour = _FADED if all(edge in faded for edge in edges) else svg.MUTED
        lines += [Line(*edge, colour, width) for edge in edges]
    return lines
