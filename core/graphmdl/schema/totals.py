"""Edges that a kind's vertices need, but to any of several kinds: a comment answers a post or a comment.

Each such link is optional when taken alone, so only their total tells that an edge is missing.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from graphmdl.schema.kinds import Membership
from graphmdl.schema.records import Degrees, Link, Total

_NEARLY_ALL = 0.95


def totals_of(membership: Membership, links: Sequence[Link]) -> list[Total]:
    """Of a directed graph: each kind and type where nearly all vertices have an edge, but of no one link."""
    graph, totals = membership.graph, list[Total]()
    having: defaultdict[tuple[str, str, bool], list[int]] = defaultdict(list)
    for link in links if graph.directed else ():
        having[link.source, link.type, True].append(link.outgoing.having)
        having[link.target, link.type, False].append(link.incoming.having)
    for (name, type, forward), counts in having.items():
        kind = membership.kinds[membership.number[name]]
        if kind.label is None or not max(counts) < _NEARLY_ALL * kind.count <= sum(counts):
            continue
        edges = graph.edge_labels.codes == graph.edge_labels.values.index(type)
        ends = (graph.sources if forward else graph.targets)[edges]
        degrees = np.bincount(ends, minlength=graph.vertex_count)[membership.vertices_of(name)]
        histogram = np.bincount(degrees).tolist()
        if (some := kind.count - histogram[0]) >= _NEARLY_ALL * kind.count:
            mode = histogram.index(max(histogram[1:]), 1)
            counted = Degrees(some, int(degrees.min()), len(histogram) - 1, mode, histogram[mode])
            totals.append(Total(name, type, forward, counted))
    return totals
