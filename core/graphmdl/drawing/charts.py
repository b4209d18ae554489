"""Pictures of a whole summary: how quickly shapes explain the edges, and how they connect."""

import math
from itertools import accumulate

from graphmdl.drawing import svg
from graphmdl.drawing.diagram import Line, Node, diagram
from graphmdl.drawing.patterns import shape_node
from graphmdl.insight.overview import overview_of
from graphmdl.insight.shapes import shapes_holding, shapes_of
from graphmdl.insight.wording import ANY, percent
from graphmdl.model.description import Description
from graphmdl.text import counted

_SHAPE = (svg.COLOURS[0][0], "#f3f7fe")
_WIDTH, _HEIGHT, _LEFT, _RIGHT, _TOP, _BOTTOM = 440, 220, 44, 424, 12, 178
_MOST_LINEAR = 12  # With more shapes, their axis is logarithmic.


def curve_svg(summary: Description) -> str:
    """The share of edges in the first so many shapes."""
    shares, (strong, tint) = list(accumulate(shape.share for shape in shapes_of(summary))), svg.COLOURS[0]
    count, leading = len(shares), max(shapes_holding(shapes_of(summary)), 1)

    def at(shapes: int, share: float) -> svg.Point:
        along = shapes / count if count <= _MOST_LINEAR else math.log(shapes, count)
        return round(_LEFT + along * (_RIGHT - _LEFT)), _BOTTOM - share * (_BOTTOM - _TOP)

    heights = dict([(_LEFT, _BOTTOM), *(at(shapes, share) for shapes, share in enumerate(shares, 1))])
    curve = svg.points(*heights.items())
    parts = [svg.element("path", d=f"M{curve} {_RIGHT} {_BOTTOM}H{_LEFT}Z", fill=tint)]
    for share in 0, 0.25, 0.5, 0.75, 1:
        y = at(1, share)[1]
        parts.append(svg.path(f"M{_LEFT} {y}H{_RIGHT}", svg.LINE, opacity=0.3))
        parts.append(svg.text((_LEFT - 6, y), percent(share), 11, text_anchor="end", fill=svg.MUTED))
    steps = (1, 2, 5) if count < 1000 else (1,)
    ticks = range(count + 1) if count <= _MOST_LINEAR else [s * 10**p for p in range(7) for s in steps]
    parts += [
        svg.text((at(n, 0)[0], _BOTTOM + 12), f"{n:,}", 11, fill=svg.MUTED) for n in ticks if n <= count
    ]
    x, y = at(leading, shares[leading - 1])
    words = f"{counted(leading, 'shape')}: {percent(shares[leading - 1])}"
    has_room_right = x < (_LEFT + _RIGHT) / 2 or (y < _TOP + 20 and x + svg.width_of(words) < _RIGHT)
    beside = (x + 8, y + 16) if has_room_right else (x - 10, max(y - 9, _TOP + 8))
    parts += [
        svg.text(((_LEFT + _RIGHT) / 2, _HEIGHT - 10), "number of shapes, largest first", 11, fill=svg.MUTED),
        svg.path(f"M{curve}", strong, 2),
        svg.element("circle", cx=x, cy=y, r=4.5, fill=strong, stroke=svg.PAPER, stroke_width=1.5),
        svg.text(beside, words, text_anchor="start" if has_room_right else "end", font_weight=600),
    ]
    return svg.Picture(_WIDTH, _HEIGHT, "".join(parts)).whole(f"Edges explained against shapes. {words}")


def overview_svg(summary: Description, linked: int) -> str:
    """Each shape's strongest link, and the strongest others. The first `linked` shapes lead to cards."""
    shapes, (ranks, links) = shapes_of(summary), overview_of(summary)
    nodes = [
        shape_node(shapes[rank], f"Shape {rank + 1} · {percent(shapes[rank].share)}", _SHAPE, rank < linked)
        for rank in ranks
    ]
    if len(ranks) < len(shapes):
        share = percent(1 - sum(shapes[rank].share for rank in ranks))
        nodes.append(
            Node(counted(len(shapes) - len(ranks), "other shape"), [f"{share} of edges"], is_round=False)
        )
    lines, joined = [], set[int]()
    for place, link in enumerate(sorted(links, key=lambda link: link.second == len(ranks))):
        if not {link.first, link.second} <= joined or (place < len(ranks) and link.second < len(ranks)):
            joined |= {link.first, link.second}
            label = f"{link.ports:,} {link.kind}" + " etc." * (link.kind_ports < link.ports)
            label = counted(link.ports, "port") if link.kind == ANY else label
            width = 1 + 4 * math.sqrt(link.ports / links[0].ports)
            tooltip = f"They meet at {counted(link.ports, 'port')}, of which {link.kind_ports:,} {link.kind}"
            lines.append(Line(link.first, link.second, label, "#f3b58f", width, tooltip))
    return diagram(nodes, lines, False, 1150).whole("How the shapes connect", has_links=True)
