"""Dealing vertices out to parts, so that those linked by quiet vertices stay together."""

import numpy as np
from numpy.typing import NDArray

from graphmdl.arrays import Int32s, Int64s
from graphmdl.jit import entry, kernel

Levels = NDArray[np.uint8]

_CLUSTERS_A_PART = 8  # A cluster has at most this share of a part's weight, so parts come out about equal.


def levels_of(counts: NDArray[np.integer]) -> Levels:
    """How busy each vertex is, on a logarithmic scale with four steps to a doubling."""
    levels: Levels = (4 * np.log2(counts + 1, dtype=np.float32) + 0.25).astype(np.uint8)
    return levels


def parts_of_vertices(
    weights: Int64s, firsts: Int32s, seconds: Int32s, levels: Levels, part_count: int
) -> Int32s:
    """The part of each vertex, such that the parts have about equal weights.

    The links `firsts[i]`, `seconds[i]` join vertices into clusters, those of the lowest level first, for as
    long as a cluster stays small. Whole clusters then fill one part after another. `weights` is overwritten.
    """
    total = max(1, int(weights.sum()))
    leaders = np.arange(len(weights), dtype=np.int32)
    order = np.argsort(levels, kind="stable")
    _join(leaders, weights, firsts, seconds, order, total // (part_count * _CLUSTERS_A_PART))
    parts = (np.cumsum(weights) - weights) * part_count // total
    return parts.clip(max=part_count - 1).astype(np.int32)[leaders]


@entry
def _join(
    leaders: Int32s, weights: Int64s, firsts: Int32s, seconds: Int32s, order: Int64s, most_weight: int
) -> None:
    """Union-find. In the end each vertex points to its cluster's lowest one, which has all the weight."""
    for index in range(len(order)):
        first, second = _leader(leaders, firsts[order[index]]), _leader(leaders, seconds[order[index]])
        if first != second and weights[first] + weights[second] <= most_weight:
            low, high = min(first, second), max(first, second)
            leaders[high] = low
            weights[low] += weights[high]
            weights[high] = 0
    for vertex in range(len(leaders)):
        leaders[vertex] = leaders[leaders[vertex]]


@kernel
def _leader(leaders: Int32s, vertex: int) -> int:
    while leaders[vertex] != vertex:
        leaders[vertex] = leaders[leaders[vertex]]
        vertex = leaders[vertex]
    return vertex
