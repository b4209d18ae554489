"""The graph as the miner walks it: only frequent kinds of vertex and edge.

A *type* is a frequent set of labels that a pattern's vertex may carry, and a *node* is a vertex seen as one
of its types. A *move* is a frequent kind of edge, seen from one end: two types, a label and a direction.
"""

from collections.abc import Callable
from typing import Annotated, Any

import numpy as np

from graphmdl.arrays import Int32s, Int64s, groups, offsets, spans
from graphmdl.errors import InputError
from graphmdl.jit import Bundle
from graphmdl.matching.host import NEIGHBOUR_BITS, NEIGHBOUR_MASK
from graphmdl.matching.indexed_graph import IndexedGraph
from graphmdl.model.graph import Graph
from graphmdl.spelling import option

MOVE = np.dtype(
    [
        ("source_type", np.int32),
        ("target_type", np.int32),
        ("kind", np.int32),  # As in `Host`.
        ("is_loop", np.int32),
        ("reverse", np.int32),
    ]
)
ARC = np.dtype(
    [
        ("move", np.int32),
        ("lower_move", np.int32),  # Of the move and its reverse.
        ("node", np.int32),
        ("vertex", np.int32),
        ("copies", np.int32),
    ]
)
_MOST_ARCS = 1 << 26  # Beyond those of the graph itself.


class Moves(Bundle):
    """Loops come first, and then moves from rare to common: that spreads patterns over first moves."""

    moves: Annotated[Any, MOVE]
    first_label: Int64s  # Of each type.
    labels: Int32s
    vertex_of: Int32s  # Of each node.
    first_arc: Int64s
    arcs: Annotated[Any, ARC]
    first_source: Int64s  # Of each move: where its nodes start in `sources`.
    sources: Int64s

    def __init__(
        self, graph: Graph, indexed: IndexedGraph, least: int, limit: int, should_stop: Callable[[], bool]
    ) -> None:
        types = _frequent_types(graph, indexed, least, limit, should_stop)
        self.first_label = offsets(np.array([len(labels) for labels, _ in types], np.int64))
        self.labels = np.array([label for labels, _ in types for label in labels], np.int32)
        vertices = np.concatenate([np.zeros(0, np.int64), *(holders for _, holders in types)])
        order = np.argsort(vertices, kind="stable")
        self.vertex_of = vertices[order]
        type_of = np.repeat(np.arange(len(types)), [len(holders) for _, holders in types])[order]

        sources, targets, kinds, copies = _arcs_between(indexed, self.vertex_of)
        is_link, backwards = sources != targets, indexed.host.directed * (sources != targets)
        sizes = 2, len(types) + 1, len(types) + 1, 2 * len(graph.edge_labels.values) * 2 + 2
        keys, reverse_keys = (
            np.ravel_multi_index((is_link, type_of[one], type_of[other], kind), sizes)
            for one, other, kind in ((sources, targets, kinds), (targets, sources, kinds ^ backwards))
        )
        distinct, first_arcs, numbers = np.unique(keys, return_index=True, return_inverse=True)
        reverse = np.searchsorted(distinct, reverse_keys[first_arcs])
        places = indexed.member_of[self.vertex_of[sources]] if indexed.is_collection else sources
        supports = np.bincount(_distinct_pairs(numbers, places)[0], minlength=len(distinct))
        frequent = np.flatnonzero(np.minimum(supports, supports[reverse]) >= least)
        frequent = frequent[np.lexsort((np.bincount(numbers)[frequent], is_link[first_arcs[frequent]]))]
        renumber = np.full(len(distinct), -1)
        renumber[frequent] = np.arange(len(frequent))

        examples = first_arcs[frequent]
        ends, reverse = (type_of[sources[examples]], type_of[targets[examples]]), renumber[reverse[frequent]]
        self.moves = np.rec.fromarrays((*ends, kinds[examples], ~is_link[examples], reverse), dtype=MOVE)
        kept = renumber[numbers] >= 0
        moves, sources, targets = renumber[numbers[kept]], sources[kept], targets[kept]
        columns = moves, np.minimum(moves, reverse[moves]), targets, self.vertex_of[targets], copies[kept]
        self.arcs = np.rec.fromarrays(columns, dtype=ARC)[np.argsort(sources, kind="stable")]
        self.first_arc = offsets(np.bincount(sources, minlength=len(self.vertex_of)))
        moves, self.sources = _distinct_pairs(moves, sources)
        self.first_source = offsets(np.bincount(moves, minlength=len(frequent)))

    def roots(self) -> list[int]:
        """The moves that a pattern may start with."""
        roots: list[int] = np.flatnonzero(self.moves["reverse"] >= np.arange(len(self.moves))).tolist()
        return roots


def _frequent_types(
    graph: Graph, indexed: IndexedGraph, least: int, limit: int, should_stop: Callable[[], bool]
) -> list[tuple[list[int], Int64s]]:
    """Each frequent set of labels, with the vertices that have it. The empty set, if a vertex has none."""
    starts, labels = graph.label_lists
    counts, linked = np.diff(starts), np.flatnonzero(graph.degrees)
    types: list[tuple[list[int], Int64s]] = [([], linked)]
    room = _MOST_ARCS + len(labels)
    for names, holders in types:  # The list grows.
        if should_stop():
            return []
        places, owners = spans(starts[holders], counts[holders]), np.repeat(holders, counts[holders])
        later = labels[places] > max(names, default=-1)
        owners = owners[later]
        for label, rows in groups(labels[places[later]]):
            members = indexed.member_of[owners[rows]]
            if (1 + np.count_nonzero(np.diff(members)) if indexed.is_collection else len(rows)) >= least:
                types.append(([*names, label], owners[rows]))
                room -= len(rows)
        if len(types) > limit + len(graph.label_names) or room < 0:
            raise _too_many_labels()
    return types if (counts[linked] == 0).any() else types[1:]


def _arcs_between(indexed: IndexedGraph, vertex_of: Int32s) -> tuple[Int64s, Int64s, Int64s, Int32s]:
    """The nodes, kind and copies of each distinct arc of an edge, for each choice of its ends' types."""
    host = indexed.host
    first_arc = host.first_arc[: host.vertex_count + 1]
    sources = np.repeat(np.arange(host.vertex_count), np.diff(first_arc))
    keys, items = host.arc_keys[: len(sources)], host.arc_items[: len(sources)]
    is_new = (np.diff(keys, prepend=-1) != 0) | (np.diff(sources, prepend=-1) != 0)
    arcs = np.flatnonzero(is_new & (host.codes[items] % 2 == 0))
    sources, targets = sources[arcs], keys[arcs] & NEIGHBOUR_MASK
    counts = np.bincount(vertex_of, minlength=host.vertex_count)
    widths = np.where(sources == targets, 1, counts[targets])
    choices = counts[sources] * widths
    if choices.sum() > _MOST_ARCS + len(arcs):
        raise _too_many_labels()
    rows, first_node = np.repeat(np.arange(len(arcs)), choices), offsets(counts)
    one, other = np.divmod(spans(np.zeros(len(arcs), np.int64), choices), widths[rows])
    sources, targets, arcs = sources[rows], targets[rows], arcs[rows]
    other = np.where(sources == targets, one, other)
    return (
        first_node[sources] + one,
        first_node[targets] + other,
        keys[arcs] >> NEIGHBOUR_BITS,
        indexed.copies[items[arcs]],
    )


def _distinct_pairs(firsts: Int64s, seconds: Int64s | Int32s) -> tuple[Int64s, Int64s]:
    pairs = np.sort(firsts << NEIGHBOUR_BITS | seconds)
    pairs = pairs[np.diff(pairs, prepend=-1) != 0]
    return pairs >> NEIGHBOUR_BITS, pairs & NEIGHBOUR_MASK


def _too_many_labels() -> InputError:
    return InputError(
        f"too many combinations of vertex labels are frequent: "
        f"raise {option('min_support')}, or mine fewer labels"
    )
