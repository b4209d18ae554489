"""A directed graph's arcs, indexed for many short walks at once.

Each edge gives two arcs. An arc's *step* is twice the number of its type, plus one if it runs backward.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphmdl.arrays import Int32s, Int64s, spans
from graphmdl.model.graph import Graph, edge_keys
from graphmdl.schema.sets import find, run_starts
from graphmdl.threads import for_slices, sort_in_place

_FIBONACCI = np.uint64(0x9E3779B97F4A7C15)  # The multiplier of Fibonacci hashing.


class Moves(NamedTuple):
    """Arcs out of some vertices."""

    origins: Int64s  # The place of each arc's tail among those vertices.
    steps: Int64s
    heads: Int64s
    fan_outs: Int64s  # How many arcs of that step the tail has.


class Neighbours:
    def __init__(self, graph: Graph) -> None:
        self.vertex_count, self.step_count = graph.vertex_count, 2 * len(graph.edge_labels.values)
        vertex_count, step_count = self.vertex_count, self.step_count
        # A run is the arcs of one step out of one vertex.
        by_step = _sorted_arcs(
            graph, lambda tails, heads, steps: (tails * step_count + steps) * vertex_count + heads
        )
        self._heads = np.empty(len(by_step), np.int32)
        for_slices(len(by_step), lambda rows: _divide(by_step[rows], vertex_count, self._heads[rows]))
        starts = run_starts(by_step)
        self._run_keys = by_step[starts]
        self._run_bounds = np.empty(len(starts) + 1, np.min_scalar_type(-len(by_step) - 1))
        self._run_bounds[:-1], self._run_bounds[-1] = starts, len(by_step)
        by_step = starts = np.zeros(0, np.int64)  # On a large graph, these would double the memory.

        self._by_ends = _sorted_arcs(
            graph, lambda tails, heads, steps: edge_keys(tails, heads, steps, vertex_count, step_count)
        )
        # Most pairs that are looked up have no arc, and this filter says so without a search.
        self._filter_bits = min(len(self._by_ends).bit_length() + 3, 27)
        self._may_be_joined = np.zeros(1 << self._filter_bits, bool)
        for_slices(
            len(self._by_ends),
            lambda rows: self._may_be_joined.put(self._hashed(self._by_ends[rows] // step_count), True),
        )

    def steps_between(self, tails: NDArray[Any], heads: NDArray[Any]) -> tuple[Int64s, Int64s]:
        """For each arc that joins one of these pairs: the pair's place, and the arc's step."""
        pairs = tails.astype(np.int64) * self.vertex_count + heads
        places = np.flatnonzero(self._may_be_joined[self._hashed(pairs)])
        lowest = pairs[places] * self.step_count
        starts = np.searchsorted(self._by_ends, lowest)
        counts = np.searchsorted(self._by_ends, lowest + self.step_count) - starts
        return places.repeat(counts), self._by_ends[spans(starts, counts)] % self.step_count

    def moves(self, vertices: Int64s, widest: Int64s, most: int) -> Moves:
        """The arcs out of these vertices, but for steps that fan out more than `widest` allows each.

        If that gives more than `most` arcs, the steps that come nearest to that are left out too.
        """
        firsts = np.searchsorted(self._run_keys, vertices * self.step_count)
        counts = np.searchsorted(self._run_keys, (vertices + 1) * self.step_count) - firsts
        counts = (
            counts.clip(max=max(8 * most // max(len(vertices), 1), 1)) if counts.sum() > 8 * most else counts
        )
        origins, runs = np.arange(len(vertices)).repeat(counts), spans(firsts, counts)
        sizes = self._run_sizes(runs)
        kept = np.flatnonzero(sizes <= widest[origins])
        if sizes[kept].sum() > most:
            strain = sizes[kept] / widest[origins[kept]]
            kept = kept[np.argsort(strain, kind="stable")]
            kept = np.sort(kept[np.cumsum(sizes[kept]) <= most])
        origins, runs, sizes = origins[kept], runs[kept], sizes[kept]
        heads = self._heads[spans(self._run_bounds[runs], sizes)].astype(np.int64)
        steps = self._run_keys[runs] % self.step_count
        return Moves(origins.repeat(sizes), steps.repeat(sizes), heads, sizes.repeat(sizes))

    def fan_outs(self, vertices: Int64s, steps: Int64s) -> Int64s:
        """How many arcs of each step leave each vertex, which must have one."""
        return self._run_sizes(find(self._run_keys, vertices * self.step_count + steps))

    def random_heads(self, vertices: Int64s, steps: Int64s, random: np.random.Generator) -> Int64s:
        """Where a random arc of each step leads from each vertex, or -1 if the vertex has none, or is -1."""
        runs = find(self._run_keys, vertices * self.step_count + steps)
        picks = self._run_bounds[:-1][runs] + (random.random(len(runs)) * self._run_sizes(runs)).astype(
            np.int64
        )
        return np.where(runs >= 0, self._heads[picks], -1).astype(np.int64)

    def has_arcs(self, tails: Int64s, steps: Int64s, heads: Int64s) -> NDArray[np.bool_]:
        return find(self._by_ends, (tails * self.vertex_count + heads) * self.step_count + steps) >= 0

    def _run_sizes(self, runs: Int64s) -> Int64s:
        return self._run_bounds[1:][runs].astype(np.int64) - self._run_bounds[:-1][runs]

    def _hashed(self, pairs: Int64s) -> Int64s:
        return ((pairs.view(np.uint64) * _FIBONACCI) >> np.uint64(64 - self._filter_bits)).view(np.int64)


def _sorted_arcs(graph: Graph, key_of: Callable[[Int64s, Int64s, Int64s], Int64s]) -> Int64s:
    """A key for each arc that is no loop, made from its tail, its head and its step."""
    keys = np.empty((graph.edge_count, 2), np.int64)

    def fill(rows: slice) -> None:
        columns = graph.sources, graph.targets, graph.edge_labels.codes
        sources, targets, types = (column[rows].astype(np.int64) for column in columns)
        keys[rows, 0] = key_of(sources, targets, 2 * types)
        keys[rows, 1] = key_of(targets, sources, 2 * types + 1)
        keys[rows][sources == targets] = -1

    for_slices(graph.edge_count, fill)
    in_order = keys.ravel()
    sort_in_place(in_order)
    return in_order[np.searchsorted(in_order, 0) :]


def _divide(numbers: Int64s, divisor: int, remainders: Int32s) -> None:
    """Replace numbers with their quotients, and fill in the remainders."""
    quotients = numbers // divisor
    remainders[:], numbers[:] = numbers - quotients * divisor, quotients
