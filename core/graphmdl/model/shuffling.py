"""A copy of a graph that keeps its kinds and degrees, and is otherwise left to chance."""

from dataclasses import replace

import numpy as np

from graphmdl.arrays import Flags, Int32s, Int64s
from graphmdl.model.graph import Graph, edge_keys

_ROUNDS = 16  # In each, every edge is offered one swap.


def shuffled(graph: Graph, seed: int = 0) -> Graph:
    """Each vertex keeps its labels, and its number of edges of each label and direction to each label set.

    Two edges swap their targets if they are alike in label, in the label sets of their ends and in their
    member, unless that would make a loop or repeat an edge. The copy has no properties.
    """
    random, kinds = np.random.default_rng(seed % (1 << 64)), graph.labels.codes
    sources, targets, types = graph.sources.copy(), graph.targets.copy(), graph.edge_labels.codes

    def keys_of(starts: Int64s, ends: Int64s) -> Int64s:
        """Of the edges from the sources of some edges to the targets of others."""
        first, second = sources[starts], targets[ends]
        if not graph.directed:
            first, second = np.minimum(first, second), np.maximum(first, second)
        return edge_keys(first, second, types[starts], graph.vertex_count, len(graph.edge_labels.values))

    def turn(edges: Flags) -> None:
        sources[edges], targets[edges] = targets[edges], sources[edges]

    if not graph.directed:
        turn(kinds[sources] > kinds[targets])
    every, movable = np.arange(graph.edge_count), np.flatnonzero(sources != targets)
    classes = _numbered(types, kinds[sources], kinds[targets], graph.member_codes[sources])
    for _ in range(_ROUNDS):
        if not graph.directed:
            turn((kinds[sources] == kinds[targets]) & (random.random(graph.edge_count) < 0.5))
        order = movable[np.argsort(classes[movable] + 0.5 * random.random(len(movable)))]
        order = order[random.integers(2) :]  # So that a class of two does not always straddle two pairs.
        one, other = order[: len(order) // 2 * 2].reshape(-1, 2).T
        is_sound = classes[one] == classes[other]
        is_sound &= (sources[one] != targets[other]) & (sources[other] != targets[one])
        one, other = one[is_sound], other[is_sound]
        keys = np.concatenate((keys_of(one, other), keys_of(other, one), keys_of(every, every)))
        is_new = _is_alone(keys)[: 2 * len(one)].reshape(2, -1).all(axis=0)
        one, other = one[is_new], other[is_new]
        targets[one], targets[other] = targets[other], targets[one]
    if not graph.directed:
        turn(sources > targets)
    order = np.argsort(keys_of(every, every), kind="stable")
    return replace(
        graph,
        sources=sources[order],
        targets=targets[order],
        edge_labels=graph.edge_labels.take(order),
        properties=None,
        edge_properties=None,
    )


def _numbered(*columns: Int32s) -> Int64s:
    """A number for each row, which equal rows share."""
    numbers = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        numbers = np.unique(numbers * (int(column.max(initial=0)) + 1) + column, return_inverse=True)[1]
    return numbers


def _is_alone(keys: Int64s) -> Flags:
    _, places, counts = np.unique(keys, return_inverse=True, return_counts=True)
    is_alone: Flags = counts[places] == 1
    return is_alone
