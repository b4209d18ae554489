"""Where things go, as Graphviz decides. It is told only sizes, so no user's text is ever written as DOT."""

import json
import threading
from collections.abc import Sequence
from typing import Any, NamedTuple

from graphmdl.drawing.svg import Point
from graphmdl.errors import GraphMDLError

Size = tuple[float, float]

POINTS_AN_INCH = 72
_DIRS = "none", "forward", "both"
_SYSTEM_LIBRARIES = "libexpat1 libglib2.0-0 libx11-6 libxext6 libxrender1"
_graphviz = threading.Lock()  # It keeps global state.


class Span(NamedTuple):
    """An edge to be routed."""

    source: int
    target: int
    label: Size | None = None
    heads: int = 0  # Arrowheads: none, one at the target, or one at each end.


class Route(NamedTuple):
    curve: list[Point]  # The start, then three points for each cubic piece.
    heads: list[tuple[Point, Point]]  # Each arrowhead's base and tip.
    label: Point | None


class Layout(NamedTuple):
    width: float
    height: float
    centres: list[Point]
    routes: list[Route]


def lay_out(
    boxes: Sequence[Size],
    edges: Sequence[Span],
    *,
    program: str = "dot",
    settings: str = "",
    margin: float = 10,
) -> Layout:
    """`settings` are DOT statements."""
    lines = ['node[shape=box fixedsize=true label=""] edge[arrowsize=0.8]', settings]
    lines += [
        f"{n}[width={w / POINTS_AN_INCH:.3f} height={h / POINTS_AN_INCH:.3f}]"
        for n, (w, h) in enumerate(boxes)
    ]
    lines += [
        f"{a}->{b}[id={n} dir={_DIRS[heads]} {_blank_label(size)}]"
        for n, (a, b, size, heads) in enumerate(edges)
    ]
    pygraphviz = _pygraphviz()
    with _graphviz:
        placed = json.loads(
            pygraphviz.AGraph(string=f"digraph{{{' '.join(lines)}}}").draw(format="json0", prog=program)
        )
    left, bottom, right, top = map(float, placed["bb"].split(","))

    def point(words: str) -> Point:
        x, y = map(float, words.split(",")[-2:])
        return x - left + margin, top - y + margin

    centres = [point(node["pos"]) for node in sorted(placed["objects"], key=lambda node: int(node["name"]))]
    routes = []
    for edge, (a, b, *_) in zip(
        sorted(placed.get("edges", []), key=lambda e: int(e["id"])), edges, strict=True
    ):
        words = edge.get("pos", "").split()
        tips = [word for word in words if word[0] in "se"]  # Those of the arrowheads come first.
        curve = list(map(point, words[len(tips) :])) or [centres[a], centres[a], centres[b], centres[b]]
        heads = [(curve[0 if tip[0] == "s" else -1], point(tip)) for tip in tips]
        routes.append(Route(curve, heads, point(edge["lp"]) if "lp" in edge else None))
    return Layout(right - left + 2 * margin, top - bottom + 2 * margin, centres, routes)


def _pygraphviz() -> Any:
    """Imported only to draw, since its wheel needs libraries that a slim system lacks."""
    try:
        import pygraphviz
    except ImportError as error:
        raise GraphMDLError(
            f"cannot draw pictures, since Graphviz does not load ({error}): on Debian or Ubuntu, "
            f"run `apt install {_SYSTEM_LIBRARIES}`"
        ) from error
    return pygraphviz


def _blank_label(size: Size | None) -> str:
    if size is None:
        return ""
    box = f'fixedsize="true" width="{size[0]:.0f}" height="{size[1]:.0f}" border="0"'
    return f"label=<<table {box}><tr><td></td></tr></table>>"
