"""Boxes joined by lines: the one picture behind patterns, shapes, covers and the overview."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from graphmdl.drawing import svg
from graphmdl.drawing.compact import compact_layout
from graphmdl.drawing.layout import Layout, Route, Size, Span, lay_out

_NOTE_SIZE, _NOTE_HEIGHT, _MOST_STACKED = 11, 14, 6
_MOST_LAYERED_EDGES = 80  # With more, labelled layers take seconds and are unreadable.


class Node(NamedTuple):
    name: str
    notes: Sequence[str] = ()  # Smaller lines below the name.
    colour: tuple[str, str] = svg.GREY
    port_share: float = 0.0  # How often it is a port.
    is_bold: bool = False
    is_round: bool = True
    target: str = ""  # The id of the element that a click leads to.
    inset: svg.Picture | None = None  # In place of the notes.


class Line(NamedTuple):
    source: int
    target: int
    label: str = ""
    colour: str = svg.LINE
    width: float = 1.3
    tooltip: str = ""


def diagram(
    nodes: Sequence[Node], lines: Sequence[Line], directed: bool, room: float = 520, height: float = 0
) -> svg.Picture:
    """`room` is the width to keep to, if possible. Lines that run alike are drawn as one.

    With a `height` to keep to as well, the diagram may be spread around its busiest box.
    """
    bundles: dict[Line, list[str]] = {}
    for line in lines:
        bundles.setdefault(line._replace(label=""), []).append(line.label)
    heads = dict.fromkeys(bundles, int(directed))
    for line in list(bundles):
        back = line._replace(source=line.target, target=line.source)
        if directed and line.source < line.target and bundles.get(back) == bundles[line]:
            heads[line] = 2
            del bundles[back]
    labels = [_stacked(each) for each in bundles.values()]
    edges = [
        Span(line.source, line.target, _text_size(rows) if rows else None, heads[line])
        for line, rows in zip(bundles, labels, strict=True)
    ]
    boxes = list(map(_size, nodes))
    layout = compact_layout(boxes, edges, (room, height)) if height else _fitting_layout(boxes, edges, room)
    parts = [
        *map(_line, bundles, layout.routes),
        *map(_label, labels, layout.routes),
        *map(_node, nodes, layout.centres),
    ]
    return svg.Picture(layout.width, layout.height, "".join(parts))


def port_stroke(share: float) -> dict[str, float | str | None]:
    """Solid for a vertex that is mostly a port, dashed for one that sometimes is."""
    return {
        "stroke": svg.PORT,
        "stroke_width": 2.2 if share >= 0.5 else 1.6,
        "stroke_dasharray": None if share >= 0.5 else "3 4",
    }


def _fitting_layout(boxes: list[Size], edges: list[Span], room: float) -> Layout:
    is_unlabelled = not any(edge.label or edge.heads for edge in edges)
    if is_unlabelled or len(edges) > _MOST_LAYERED_EDGES:
        splines = "true" if len(edges) <= _MOST_LAYERED_EDGES else "false"
        settings = f'overlap=false splines={splines} sep="+10" edge[len=1]'
        return lay_out(boxes, edges, program="neato", settings=settings)
    layouts = []
    for direction in ("LR", "TB") if len(boxes) == 2 else ("TB", "LR"):
        settings = f"rankdir={direction} nodesep=0.22 ranksep=0.32"
        layouts.append(lay_out(boxes, edges, settings=settings))
        if layouts[-1].width <= room:
            break
    return min(layouts, key=lambda layout: layout.width)


def _stacked(labels: list[str]) -> list[str]:
    rows = [f"{label} ×{count}" if count > 1 else label for label, count in Counter(labels).items()]
    if len(rows) > _MOST_STACKED:
        rows[_MOST_STACKED - 1 :] = [", ".join(rows[_MOST_STACKED - 1 :])]
    return list(filter(None, rows))


def _text_size(rows: Sequence[str]) -> Size:
    widest = max((svg.width_of(svg.shortened(row), _NOTE_SIZE) for row in rows), default=0)
    return widest + 8, _NOTE_HEIGHT * len(rows)


def _size(node: Node) -> Size:
    name = svg.width_of(svg.shortened(node.name)) * (1.08 if node.is_bold else 1)
    width, height = node.inset[:2] if node.inset else _text_size(node.notes)
    return max(name + 20, width + 12, 28), 28 + height


def _node(node: Node, centre: svg.Point) -> str:
    (x, y), (width, height) = centre, _size(node)
    (strong, tint), left, top = node.colour, x - width / 2, y - height / 2

    stroke = port_stroke(node.port_share) if node.port_share else {"stroke": strong}
    corner = {"x": left, "y": top, "rx": 14 if node.is_round else 5}
    parts = [
        svg.element("rect", **corner, width=width, height=height, fill=tint, **stroke),
        _short_text((x, top + 14), node.name, 13, font_weight="600" if node.is_bold else None),
    ]
    if node.inset:
        shift = svg.points((x - node.inset.width / 2, top + 24))
        parts.append(svg.element("g", node.inset.markup, transform=f"translate({shift})"))
    else:
        parts.append(_small_rows((x, y + 10), node.notes))
    return svg.element("a", "".join(parts), href=f"#{node.target}") if node.target else "".join(parts)


def _line(line: Line, route: Route) -> str:
    drawn = svg.path(f"M{svg.points(route.curve[0])}C{svg.points(*route.curve[1:])}", line.colour, line.width)
    for (x, y), (tip_x, tip_y) in route.heads:
        scale = (2.6 + line.width / 2) / (math.hypot(tip_x - x, tip_y - y) or 1)
        across, down = (y - tip_y) * scale, (tip_x - x) * scale
        corners = svg.points((tip_x, tip_y), (x + across, y + down), (x - across, y - down))
        drawn += svg.element("path", d=f"M{corners}Z", fill=line.colour)
    return svg.titled(drawn, line.tooltip)


def _label(rows: Sequence[str], route: Route) -> str:
    """With a halo, so that it can be read where a line crosses it."""
    if not route.label:
        return ""
    return svg.element(
        "g", _small_rows(route.label, rows), stroke=svg.PAPER, stroke_width=2.5, paint_order="stroke"
    )


def _small_rows(centre: svg.Point, rows: Sequence[str]) -> str:
    x, top = centre[0], centre[1] - _NOTE_HEIGHT * (len(rows) - 1) / 2
    places = ((x, top + _NOTE_HEIGHT * index) for index in range(len(rows)))
    return "".join(
        _short_text(at, row, _NOTE_SIZE, fill=svg.MUTED) for at, row in zip(places, rows, strict=True)
    )


def _short_text(at: svg.Point, words: str, size: int, **attributes: str | None) -> str:
    """What is cut is there in full as a tooltip."""
    short = svg.shortened(words)
    return svg.titled(svg.text(at, short, size, **attributes), words if short != words else "")
