"""Where a rule's path leads: its walks and its cases, counted exactly by joining arrays."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphmdl.arrays import Flags, Int32s, Int64s, groups, spans
from graphmdl.schema.kinds import Membership
from graphmdl.schema.records import Rule
from graphmdl.schema.sets import find, run_starts
from graphmdl.threads import for_slices, slices, sort_in_place, spread


class Relation(NamedTuple):
    """The distinct pairs of different vertices that edges of one type join, in ascending order."""

    sources: Int32s
    targets: Int32s
    keys: Int64s  # `source * vertex_count + target`.
    edges: Int32s  # The first edge of the graph that joins each pair.


class Cases(NamedTuple):
    """The distinct pairs that a rule's path joins, and the walks that join them."""

    sources: Int32s
    targets: Int32s
    places: Int64s  # Of each pair in the relation of the rule's type, or -1 where the edge is missing.
    walks: list[Int32s]  # A column for each vertex of the path.

    @property
    def holds(self) -> Flags:
        return self.places >= 0

    @property
    def case_of_walk(self) -> Int64s:
        def pairs(sources: Int32s, targets: Int32s) -> Int64s:
            return sources.astype(np.int64) << 32 | targets

        return np.searchsorted(pairs(self.sources, self.targets), pairs(self.walks[0], self.walks[-1]))


class Paths:
    """Follows rules in one graph. Parallel edges count once, and loops are never part of a path."""

    def __init__(self, membership: Membership) -> None:
        graph = membership.graph
        self.membership, self.vertex_count = membership, graph.vertex_count
        self._edges_of = {
            graph.edge_labels.values[code]: rows.astype(np.int32)
            for code, rows in groups(graph.edge_labels.codes)
        }
        self._relations: dict[str, Relation] = {}
        self._end_cells: dict[tuple[str, bool], Int64s] = {}
        self._reversed: dict[str, tuple[Int32s, Int32s]] = {}

    def relation(self, type: str) -> Relation:
        if type not in self._relations:
            graph, edges = self.membership.graph, self._edges_of.get(type, np.zeros(0, np.int32))
            sources, targets = graph.sources[edges], graph.targets[edges]
            keys = self.keys(sources, targets)
            kept = run_starts(keys)
            kept = kept[sources[kept] != targets[kept]]
            self._relations[type] = Relation(sources[kept], targets[kept], keys[kept], edges[kept])
        return self._relations[type]

    def keys(self, sources: NDArray[Any], targets: NDArray[Any]) -> Int64s:
        keys: Int64s = sources.astype(np.int64) * self.vertex_count + targets
        return keys

    def effective_kinds(self, rule: Rule) -> tuple[str | None, ...]:
        """The rule's kinds, with None for each that all ends of its step's edges are of anyway."""
        last = rule.path[-1]
        ends = [*((step.type, step.forward) for step in rule.path), (last.type, not last.forward)]
        return tuple(
            None if kind is None or self.membership.cells_of(kind)[self._cells_at(*end)].all() else kind
            for kind, end in zip(rule.kinds, ends, strict=True)
        )

    def _cells_at(self, type: str, at_source: bool) -> Int64s:
        """The cells of the vertices at one end of a type's edges."""
        if (type, at_source) not in self._end_cells:
            relation = self.relation(type)
            cells = self.membership.sets.cells[relation.sources if at_source else relation.targets]
            self._end_cells[type, at_source] = np.flatnonzero(np.bincount(cells))
        return self._end_cells[type, at_source]

    def cases(self, rule: Rule, most_walks: float = math.inf) -> Cases | None:
        """None if there would be more walks than `most_walks`, which is known before any is listed."""
        if (steps := self._live_arcs(rule, most_walks)) is None:
            return None
        walks = list(steps[0])
        for tails, heads in steps[1:]:
            walks = self._extended(walks, tails, heads)
        keys = self.keys(walks[0], walks[-1])
        sort_in_place(keys)
        keys = keys[run_starts(keys)]
        sources, targets = np.empty((2, len(keys)), np.int32)
        places, known = np.empty(len(keys), np.int64), self.relation(rule.type).keys

        def look_up(rows: slice) -> None:
            sources[rows], targets[rows] = np.divmod(keys[rows], self.vertex_count)
            places[rows] = find(known, keys[rows])

        for_slices(len(keys), look_up)
        return Cases(sources, targets, places, walks)

    def _extended(self, walks: list[Int32s], tails: Int32s, heads: Int32s) -> list[Int32s]:
        """The walks, each continued along every arc that leads to a vertex which it has not met."""
        counts = np.bincount(tails, minlength=self.vertex_count)
        ends = np.cumsum(counts)

        def extend(rows: slice) -> list[Int32s]:
            ahead = counts[walks[-1][rows]]
            reached = heads[spans(ends[walks[-1][rows]] - ahead, ahead)]
            longer = [column[rows].repeat(ahead) for column in walks]
            is_new = np.logical_and.reduce([column != reached for column in longer[:-1]])
            return [column[is_new] for column in (*longer, reached)]

        pieces = spread(extend, slices(len(walks[0])) or [slice(0)])
        return [np.concatenate(columns) for columns in zip(*pieces, strict=True)]

    def _live_arcs(self, rule: Rule, most_walks: float) -> Sequence[tuple[Int32s, Int32s]] | None:
        """For each step, its arcs from which the rest of the path can be walked, sorted by their tails."""
        steps: list[tuple[Int32s, Int32s]] = []
        walks_from = None
        for step, start in reversed(list(zip(rule.path, rule.kinds, strict=False))):
            tails, heads = self._arcs(step.type, step.forward)
            weights = self._is_of(step.to, heads) if walks_from is None else walks_from[heads]
            weights = weights * self._is_of(start, tails)
            if weights.sum() > most_walks:
                return None
            live = np.flatnonzero(weights)
            steps.insert(0, (tails[live], heads[live]))
            if len(steps) < len(rule.path):
                walks_from = np.bincount(tails, weights, self.vertex_count)
        return steps

    def _is_of(self, kind: str | None, vertices: Int32s) -> Flags:
        if kind is None:
            return np.ones(len(vertices), bool)
        is_of: Flags = self.membership.cells_of(kind)[self.membership.sets.cells[vertices]]
        return is_of

    def _arcs(self, type: str, forward: bool) -> tuple[Int32s, Int32s]:
        relation = self.relation(type)
        if forward:
            return relation.sources, relation.targets
        if type not in self._reversed:
            keys = np.sort(self.keys(relation.targets, relation.sources))
            tails, heads = np.divmod(keys, self.vertex_count)
            self._reversed[type] = tails.astype(np.int32), heads.astype(np.int32)
        return self._reversed[type]
