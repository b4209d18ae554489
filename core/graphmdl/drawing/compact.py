"""Layouts that fill a page, for diagrams with a few hubs and many leaves.

Layers that follow the arrows put all of a hub's neighbours side by side, which makes one very long layer. So
the layers here may also follow the distance from the busiest box, to both sides of it.
"""

from collections import Counter
from collections.abc import Sequence

from graphmdl.drawing.layout import Layout, Route, Size, Span, lay_out


def compact_layout(boxes: Sequence[Size], edges: Sequence[Span], room: Size) -> Layout:
    """The layout that has to shrink least to fit the room. Too much height counts less, as pages scroll."""
    layers = _layers(len(boxes), edges)
    is_turned = [layers[edge.source] > layers[edge.target] for edge in edges]
    layouts = [
        _laid_out(boxes, edges, turns, f"rankdir={direction} nodesep=0.16 ranksep=0.3")
        for turns in ([False] * len(edges), is_turned)
        for direction in ("LR", "TB")
    ]
    return min(layouts, key=lambda each: max(1, each.width / room[0]) ** 3 * max(0.7, each.height / room[1]))


def _layers(count: int, edges: Sequence[Span]) -> list[int]:
    """Each box's distance from the busiest box of its part, signed so that both sides get about as many."""
    around: list[list[int]] = [[] for _ in range(count)]
    for source, target, *_ in edges:
        around[source].append(target)
        around[target].append(source)
    layers: dict[int, int] = {}
    for hub in sorted(range(count), key=lambda box: -len(around[box])):
        if hub in layers:
            continue
        depth, branch, queue = {hub: 0}, {hub: hub}, [hub]
        for box in queue:
            for other in (other for other in around[box] if other not in depth):
                depth[other], branch[other] = depth[box] + 1, other if box == hub else branch[box]
                queue.append(other)
        side, loads = {hub: 0}, {-1: 0, 1: 0}
        for first, size in Counter(branch[box] for box in queue[1:]).most_common():
            ties = sum(
                side.get(branch[other], 0) for box in queue if branch[box] == first for other in around[box]
            )
            side[first] = min(loads, key=lambda each: loads[each] - 2 * each * ties)
            loads[side[first]] += size
        layers |= {box: depth[box] * side[branch[box]] for box in queue}
    return [layers[box] for box in range(count)]


def _laid_out(boxes: Sequence[Size], edges: Sequence[Span], turns: Sequence[bool], settings: str) -> Layout:
    """A turned edge is laid out backwards, with room for a head at each end, and then keeps the right one."""
    spans = [
        Span(edge.target, edge.source, edge.label, 2 * bool(edge.heads)) if is_turned else edge
        for edge, is_turned in zip(edges, turns, strict=True)
    ]
    layout = lay_out(boxes, spans, settings=settings)
    routes = [
        _without_last_head(route) if is_turned and edge.heads == 1 else route
        for route, edge, is_turned in zip(layout.routes, edges, turns, strict=True)
    ]
    return layout._replace(routes=routes)


def _without_last_head(route: Route) -> Route:
    first_heads = [head for head in route.heads if head[0] == route.curve[0]]
    tips = [tip for base, tip in route.heads if base != route.curve[0]]
    return route._replace(curve=[*route.curve, *tips * 3], heads=first_heads)
