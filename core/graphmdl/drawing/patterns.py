"""Pictures of one pattern or shape."""

import textwrap
from collections.abc import Sequence

from graphmdl.display import svg_of
from graphmdl.drawing import svg
from graphmdl.drawing.diagram import Line, Node, diagram
from graphmdl.drawing.molecules import Atom, molecule
from graphmdl.insight.chemistry import is_molecular
from graphmdl.insight.outline import Outline
from graphmdl.insight.shapes import Shape
from graphmdl.insight.wording import ANY, PROPERTIES
from graphmdl.model.description import Row
from graphmdl.model.pattern import Pattern

_INSET_WIDTH, _NOTE_LETTERS = 170, 26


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


def shape_picture(shape: Shape, palette: svg.Palette) -> svg.Picture:
    return _picture(shape.outline, shape.port_shares, palette)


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
    nodes = []
    for vertex, name in enumerate(outline.names):
        head, brace, properties = name.partition(PROPERTIES)
        node = Node(
            name=head,
            notes=textwrap.wrap(brace.lstrip() + properties, _NOTE_LETTERS),
            colour=svg.GREY if head == ANY else palette[head],
            port_share=port_shares[vertex],
        )
        nodes.append(node)
    return diagram(nodes, [Line(*edge) for edge in pattern.edges], pattern.directed)
