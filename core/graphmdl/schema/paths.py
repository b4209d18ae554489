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


class Relation(NamedTuple):
    """The distinct pairs of different vertices that edges of one type join, in ascending order."""

    sources: Int32s
    targets: Int32s
    keys: Int64s  # `source * vertex_count + target`.
    edges: Int64s  # The first edge of the graph that joins each pair.


class Cases(NamedTuple):
    """The distinct pairs that a rule's path joins, and the walks that join them."""

    sources: Int32s
    targets: Int32s
    places: Int64s  # Of each pair in the relation of the rule's type, or -1 where the edge is missing.
    walks: list[Int32s]  # A column for each vertex of the path.
    case_of_walk: Int64s

    @property
    def holds(self) -> Flags:
        return self.places >= 0


class Paths:
    """Follows rules in one graph. Parallel edges count once, and loops are never part of a path."""

    def __init__(self, membership: Membership) -> None:
        graph = membership.graph
        self.membership, self.vertex_count = membership, graph.vertex_count
        self._edges_of = {
            graph.edge_labels.values[code]: rows for code, rows in groups(graph.edge_labels.codes)
        }
        self._relations: dict[str, Relation] = {}
        self._reversed: dict[str, tuple[Int32s, Int32s]] = {}

    def relation(self, type: str) -> Relation:
        if type not in self._relations:
            graph, edges = self.membership.graph, self._edges_of.get(type, np.zeros(0, np.int64))
            sources, targets = graph.sources[edges], graph.targets[edges]
            keys = self.keys(sources, targets)
            kept = run_starts(keys)
            kept = kept[sources[kept] != targets[kept]]
            self._relations[type] = Relation(sources[kept], targets[kept], keys[kept], edges[kept])
        return self._relations[type]

    def keys(self, sources: NDArray[Any], targets: NDArray[Any]) -> Int64s:
        keys: Int64s = sources.astype(np.int64) * self.vertex_count + targets
        return keys

    def cases(self, rule: Rule, most_walks: float = math.inf) -> Cases | None:
        """None if there would be more walks than `most_walks`, which is known before any is listed."""
        if (steps := self._live_arcs(rule, most_walks)) is None:
            return None
        walks = list(steps[0])
        for tails, heads in steps[1:]:
            counts = np.bincount(tails, minlength=self.vertex_count)
            ahead = counts[walks[-1]]
            reached = heads[spans((np.cumsum(counts) - counts)[walks[-1]], ahead)]
            walks = [column.repeat(ahead) for column in walks]
            is_new = np.logical_and.reduce([column != reached for column in walks[:-1]])
            walks = [column[is_new] for column in (*walks, reached)]
        keys, case_of_walk = np.unique(self.keys(walks[0], walks[-1]), return_inverse=True)
        sources, targets = (ends.astype(np.int32) for ends in np.divmod(keys, self.vertex_count))
        return Cases(sources, targets, find(self.relation(rule.type).keys, keys), walks, case_of_walk)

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
