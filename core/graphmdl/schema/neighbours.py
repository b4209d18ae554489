"""A directed graph's arcs, indexed for many short walks at once.

Each edge gives two arcs. An arc's *step* is twice the number of its type, plus one if it runs backward.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphmdl.arrays import Int64s, offsets, spans
from graphmdl.model.graph import Graph, edge_keys
from graphmdl.schema.sets import find, run_starts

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
        proper = graph.sources != graph.targets
        sources, targets, types = (
            graph.sources[proper],
            graph.targets[proper],
            graph.edge_labels.codes[proper],
        )
        tails, heads, steps = (
            np.r_[sources, targets],
            np.r_[targets, sources],
            np.r_[2 * types, 2 * types + 1],
        )
        self._by_ends = np.sort(edge_keys(tails, heads, steps, self.vertex_count, self.step_count))
        # Most pairs that are looked up have no arc, and this filter says so without a search.
        self._filter_bits = min(len(tails).bit_length() + 3, 28)
        self._may_be_joined = np.zeros(1 << self._filter_bits, bool)
        self._may_be_joined[self._hashed(self._by_ends // self.step_count)] = True

        # A run is the arcs of one step out of one vertex.
        by_step = np.sort((tails.astype(np.int64) * self.step_count + steps) * self.vertex_count + heads)
        runs = by_step // self.vertex_count
        self._heads = (by_step - runs * self.vertex_count).astype(np.int32)
        self._run_starts = run_starts(runs)
        self._run_keys = runs[self._run_starts]
        self._run_sizes = np.diff(self._run_starts, append=len(runs))
        self._first_run = offsets(np.bincount(self._run_keys // self.step_count, minlength=self.vertex_count))

    def steps_between(self, tails: NDArray[Any], heads: NDArray[Any]) -> tuple[Int64s, Int64s]:
        """For each arc that joins one of these pairs: the pair's place, and the arc's step."""
        pairs = tails.astype(np.int64) * self.vertex_count + heads
        places = np.flatnonzero(self._may_be_joined[self._hashed(pairs)])
        lowest = pairs[places] * self.step_count
        starts = np.searchsorted(self._by_ends, lowest)
        counts = np.searchsorted(self._by_ends, lowest + self.step_count) - starts
        return places.repeat(counts), self._by_ends[spans(starts, counts)] % self.step_count

    def moves(self, vertices: NDArray[Any], widest: Int64s, most: int) -> Moves:
        """The arcs out of these vertices, but for steps that fan out more than `widest` allows each.

        If that gives more than `most` arcs, the steps that come nearest to that are left out too.
        """
        counts = self._first_run[vertices + 1] - self._first_run[vertices]
        counts = (
            counts.clip(max=max(8 * most // max(len(vertices), 1), 1)) if counts.sum() > 8 * most else counts
        )
        origins, runs = np.arange(len(vertices)).repeat(counts), spans(self._first_run[vertices], counts)
        sizes = self._run_sizes[runs]
        kept = np.flatnonzero(sizes <= widest[origins])
        if sizes[kept].sum() > most:
            strain = sizes[kept] / widest[origins[kept]]
            kept = kept[np.argsort(strain, kind="stable")]
            kept = np.sort(kept[np.cumsum(sizes[kept]) <= most])
        origins, runs, sizes = origins[kept], runs[kept], sizes[kept]
        heads = self._heads[spans(self._run_starts[runs], sizes)].astype(np.int64)
        steps = self._run_keys[runs] % self.step_count
        return Moves(origins.repeat(sizes), steps.repeat(sizes), heads, sizes.repeat(sizes))

    def fan_outs(self, vertices: Int64s, steps: Int64s) -> Int64s:
        """How many arcs of each step leave each vertex, which must have one."""
        return self._run_sizes[find(self._run_keys, vertices * self.step_count + steps)]

    def random_heads(self, vertices: Int64s, steps: Int64s, random: np.random.Generator) -> Int64s:
        """Where a random arc of each step leads from each vertex, or -1 if the vertex has none, or is -1."""
        runs = find(self._run_keys, vertices * self.step_count + steps)
        picks = self._run_starts[runs] + (random.random(len(runs)) * self._run_sizes[runs]).astype(np.int64)
        return np.where(runs >= 0, self._heads[picks], -1).astype(np.int64)

    def has_arcs(self, tails: Int64s, steps: Int64s, heads: Int64s) -> NDArray[np.bool_]:
        return find(self._by_ends, (tails * self.vertex_count + heads) * self.step_count + steps) >= 0

    def _hashed(self, pairs: Int64s) -> Int64s:
        return ((pairs.view(np.uint64) * _FIBONACCI) >> np.uint64(64 - self._filter_bits)).view(np.int64)
