"""Following many routes at once, level by level, so that steps which they share are taken once.

Neo4j answers from the data as it is now. So each answer is checked against the graph as it was read, and
what is not in there is dropped: whatever others write, only true embeddings come out.
"""

from collections.abc import Callable, Iterator, Mapping
from functools import cache

import numpy as np

from graphmdl.arrays import Flags, Int32s, Int64s, groups
from graphmdl.matching.indexed_graph import MORE_FOR_EACH_LABEL, MOST_EMBEDDINGS
from graphmdl.model.graph import Labels, edge_keys
from graphmdl_cypher.database import Database
from graphmdl_cypher.embeddings.routes import Order, Route, Step
from graphmdl_cypher.embeddings.stepping import UNKNOWN, Move, Stepper
from graphmdl_cypher.graphs.reading import Snapshot
from graphmdl_cypher.matching import Scope

_MOST_CELLS = 1 << 21  # Of one table.
_ROWS_A_QUERY = 100_000  # Sent, and at most returned. It keeps queries short, so that a run stops promptly.

_Prefix = tuple[Labels, tuple[Step, ...]]  # How a route begins.


class Finder:
    def __init__(self, database: Database, snapshot: Snapshot, scope: Scope) -> None:
        graph = self._graph = snapshot.graph
        self._stepper = Stepper(database, scope, snapshot.handles, graph.directed)
        self._code_of = {label: code for code, label in enumerate(graph.edge_labels.values)}
        self._edge_keys = self._keys(graph.sources, graph.targets, graph.edge_labels.codes)
        distinct = np.flatnonzero(np.diff(self._edge_keys, prepend=-1))
        self._edges_with = {code: distinct[rows] for code, rows in groups(graph.edge_labels.codes[distinct])}
        self._degrees = np.bincount(np.r_[graph.sources, graph.targets], minlength=graph.vertex_count)
        label_count = graph.edge_count + len(graph.label_lists[1])
        self._most_rows = MOST_EMBEDDINGS + MORE_FOR_EACH_LABEL * label_count
        self._label_sets_with = cache(self._find_label_sets)

    def find(self, routes: Mapping[int, Route], has_ended: Callable[[], bool]) -> dict[int, Int32s]:
        """All embeddings of each route's pattern, one for each symmetry class.

        A route is left out if a table on its way grows too large, or if it is unfinished once `has_ended`.
        """
        tables: dict[_Prefix, Int32s] = {
            (labels, ()): self._vertices_with(labels)
            for labels in {route.first_labels for route in routes.values()}
        }
        found, depth = {}, 0
        while tables:
            moves: dict[_Prefix, Move] = {}
            for number, (labels, steps, columns, order) in routes.items():
                if len(steps) >= depth and (table := tables.get((labels, steps[:depth]))) is not None:
                    if len(steps) == depth:
                        found[number] = _in_order(table, order)[:, columns]
                    else:
                        moves[labels, steps[: depth + 1]] = Move(table, steps[depth])
            tables, depth = dict(self._advance(moves, has_ended)), depth + 1
        return found

    def _advance(
        self, moves: Mapping[_Prefix, Move], has_ended: Callable[[], bool]
    ) -> Iterator[tuple[_Prefix, Int32s]]:
        for prefix, move in moves.items():
            if not len(move.table):
                yield prefix, np.zeros((0, move.table.shape[1] + move.extends), np.int32)
        for extends in True, False:
            chosen = {key: move for key, move in moves.items() if len(move.table) and move.extends == extends}
            width = max((move.table.shape[1] + 1 for move in chosen.values()), default=1)
            most_rows = min(self._most_rows, _MOST_CELLS // width)
            if extends:
                chosen = {key: move for key, move in chosen.items() if self._fewest_rows(move) <= most_rows}
            for prefixes in self._queries(chosen):
                if has_ended():
                    return
                answers = self._stepper.take([chosen[prefix] for prefix in prefixes], most_rows + 1)
                for prefix, (rows, ends) in zip(prefixes, answers, strict=True):
                    if len(ends) <= most_rows:
                        table, step = chosen[prefix]
                        table = np.c_[table[rows], ends][ends != UNKNOWN] if extends else table[rows]
                        yield prefix, _in_order(table[self._is_true(table, step)], step.order)

    def _queries(self, moves: Mapping[_Prefix, Move]) -> Iterator[list[_Prefix]]:
        prefixes: list[_Prefix] = []
        rows = 0
        for prefix, (table, step) in moves.items():
            own_rows = len(table) + int(self._degrees[table[:, step.start]].sum())
            if prefixes and rows + own_rows > _ROWS_A_QUERY:
                yield prefixes
                prefixes, rows = [], 0
            prefixes.append(prefix)
            rows += own_rows
        if prefixes:
            yield prefixes

    def _fewest_rows(self, move: Move) -> int:
        """A lower bound on what an extension gives, so that a hopeless one is not even sent."""
        graph, (table, step) = self._graph, move
        if step.copies > 1:
            return 0
        edges = self._edges_with[self._code_of[step.label]]
        ends = np.stack((graph.sources[edges], graph.targets[edges]))
        if not graph.directed:
            ends = np.c_[ends, ends[::-1, ends[0] != ends[1]]]
        near, far = ends[::-1] if step.is_reversed else ends
        fits = self._label_sets_with(step.end_labels)[graph.labels.codes[far]]
        choices = np.bincount(near[fits], minlength=graph.vertex_count)[table[:, step.start]]
        return int((choices - table.shape[1]).clip(0).sum())

    def _is_true(self, table: Int32s, step: Step) -> Flags:
        """Whether the graph that was read has the step's edges and labels."""
        graph, starts, ends = self._graph, table[:, step.start], table[:, step.end]
        pair = (ends, starts) if step.is_reversed else (starts, ends)
        sources, targets = pair if graph.directed else (np.minimum(*pair), np.maximum(*pair))
        keys = self._keys(sources, targets, np.full(len(table), self._code_of[step.label], np.int32))
        copies = np.searchsorted(self._edge_keys, keys, "right") - np.searchsorted(self._edge_keys, keys)
        has_labels: Flags = self._label_sets_with(step.end_labels)[graph.labels.codes[ends]]
        return has_labels & (copies >= step.copies)

    def _keys(self, sources: Int32s, targets: Int32s, codes: Int32s) -> Int64s:
        return edge_keys(sources, targets, codes, self._graph.vertex_count, len(self._code_of))

    def _vertices_with(self, labels: Labels) -> Int32s:
        """As a table of one column."""
        return np.argwhere(self._label_sets_with(labels)[self._graph.labels.codes]).astype(np.int32)

    def _find_label_sets(self, labels: Labels) -> Flags:
        wanted = set(labels)
        return np.array([wanted.issubset(held) for held in self._graph.labels.values], bool)


def _in_order(table: Int32s, order: Order) -> Int32s:
    for lower, upper in order:
        table = table[table[:, lower] < table[:, upper]]
    return table
