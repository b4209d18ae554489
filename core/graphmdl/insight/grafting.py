"""Grafting: a head that repeats another but for an edge or two gives those edges to that one."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from graphmdl.arrays import Int32s
from graphmdl.insight.cores import Core, Hosts, folded
from graphmdl.insight.occupants import Occupants, Sorts
from graphmdl.model.alphabet import Edge

_MOST_ADDED_EDGES, _MOST_EDGES = 2, 12  # What one graft may add, and how large it may make a head.
_FEWEST_MATCHES, _MOST_MATCHES = 3, 500


def grafted(stock: Core, scion: Core, occupants: Occupants) -> Core | None:
    """Two heads joined at one vertex, if half of the second then folds away and the graph has the whole."""
    room = min(_MOST_ADDED_EDGES, len(scion.edges) // 2, _MOST_EDGES - len(stock.edges))
    count, size = len(stock.occupancies), len(scion.occupancies)
    for at, joint in _joints(stock, scion, room):
        glued = [at if vertex == joint else count + vertex - (vertex > joint) for vertex in range(size)]
        found = [*stock.occupancies, *scion.occupancies[:joint], *scion.occupancies[joint + 1 :]]
        edges = [*stock.edges, *((glued[a], glued[b], label) for a, b, label in scion.edges)]
        # A match that lists the vertices themselves tells which of them the folding keeps.
        whole, to = folded(Core(found, edges, {}, np.arange(len(found), dtype=np.int32)[None], []))
        if len(whole.edges) - len(stock.edges) > room:
            continue
        kept = whole.matches[0].tolist()
        added = [(kept[a], kept[b], label) for a, b, label in whole.edges]
        added = [edge for edge in added if edge not in stock.edges]
        sorts = dict(zip(glued, occupants.at(scion.matches[:_MOST_MATCHES]), strict=True))
        matches = _extended(stock.matches[:_MOST_MATCHES], added, sorts, kept, occupants)
        if len(matches) >= _FEWEST_MATCHES:
            return replace(whole, matches=matches).taking([(stock, to), (scion, [to[v] for v in glued])])
    return None


def _joints(stock: Core, scion: Core, room: int) -> Iterator[tuple[int, int]]:
    """The vertices of each at which to try: next to the edges that the stock lacks, unless those are many."""
    if room < max(1, sum(label not in stock.types for *_, label in scion.edges)):
        return
    allowed = Hosts(stock.occupancies, stock.edges).allowed(scion.occupancies)
    lacked = [
        (a, b)
        for a, b, label in scion.edges
        if not any(own == label and allowed[a] >> x & allowed[b] >> y & 1 for x, y, own in stock.edges)
    ]
    if len(lacked) <= room:
        for joint in sorted({end for ends in lacked for end in ends} or range(len(allowed))):
            for at, found in enumerate(stock.occupancies):
                # Each kind at the joint must have the edges of both.
                if allowed[joint] >> at & 1 and found.general == scion.occupancies[joint].general:
                    yield at, joint


def _extended(
    matches: Int32s, edges: list[Edge], sorts: dict[int, Sorts], wanted: Sequence[int], occupants: Occupants
) -> Int32s:
    """The matches, continued through the graph along these edges. The result has the `wanted` vertices."""
    column_of = {vertex: vertex for vertex in range(matches.shape[1]) if vertex in wanted}
    while edges:
        if not (edge := next((e for e in edges if e[0] in column_of or e[1] in column_of), None)):
            return matches[:0]
        edges.remove(edge)
        near, far = edge[:2] if edge[0] in column_of else edge[1::-1]
        lines, reached = occupants.steps(matches[:, column_of[near]], edge[2], outgoing=near == edge[0])
        if far in column_of:
            matches = matches[np.unique(lines[reached == matches[lines, column_of[far]]])]
        else:
            is_fit = occupants.is_of(reached, sorts[far]) & (matches[lines] != reached[:, None]).all(axis=1)
            lines, firsts = np.unique(lines[is_fit], return_index=True)
            column_of[far] = matches.shape[1]
            matches = np.column_stack((matches[lines], reached[is_fit][firsts]))
    return matches[:, [column_of[vertex] for vertex in wanted]]
