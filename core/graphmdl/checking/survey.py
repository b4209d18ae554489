"""Finding the violations of a statement in a graph. `graphmdl_cypher.checking` does the same in Neo4j."""

from collections import defaultdict
from collections.abc import Sequence, Set
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphmdl.arrays import Flags, Int64s, groups
from graphmdl.checking.statements import Statement, Trait
from graphmdl.errors import InputError
from graphmdl.model.graph import Graph, edge_keys
from graphmdl.schema.kinds import Membership, meeting
from graphmdl.schema.paths import Cases, Paths
from graphmdl.schema.properties import Column, columns_of
from graphmdl.schema.records import EdgeTest, Kind, Rule
from graphmdl.schema.wording import rule_in_words

Ends = tuple[str, str]  # The kinds at the two ends of a link.

_MOST_WALKS = 100_000_000  # Of one rule. They take a few gigabytes to list.
_NO_ROWS = np.zeros(0, np.int64)


class Block(NamedTuple):
    """The edges of one type between vertices of just the same kinds."""

    source_kinds: frozenset[str]
    target_kinds: frozenset[str]
    arcs: Int64s


class Breach(NamedTuple):
    """Where a statement fails."""

    cases: NDArray[Any]  # A row for each: one vertex, or the two ends of an edge.
    tested: int  # The vertices, edges or pairs that the statement is about.
    # Of each case: its degree, its value's type, or a code of its value.
    details: Sequence[Any] | None = None


def among(cases: NDArray[Any], others: NDArray[Any]) -> Flags:
    """Whether each case is one of some others."""
    keys, other_keys = (each[:, 0].astype(np.int64) << 32 | each[:, -1] for each in (cases, others))
    return np.isin(keys, other_keys)


class Survey:
    """A graph, sorted by the kinds of a schema. An undirected edge is read both ways, as two arcs."""

    def __init__(self, graph: Graph, kinds: Sequence[Kind]) -> None:
        self.graph, self.membership = graph, Membership(graph, kinds)
        self.edges, self.tails, self.heads = np.arange(graph.edge_count), graph.sources, graph.targets
        if not graph.directed:
            turned = np.flatnonzero(graph.sources != graph.targets)
            self.edges = np.r_[self.edges, turned]
            self.tails = np.r_[graph.sources, graph.targets[turned]]
            self.heads = np.r_[graph.targets, graph.sources[turned]]
        self._blocks_from: dict[str, defaultdict[str, list[Block]]] = {}  # By type and source kind.
        self._cases_of: dict[Rule, Cases] = {}

    @cached_property
    def kinds_of_cell(self) -> list[frozenset[str]]:
        kinds = self.membership.kinds
        return [frozenset(kinds[number].name for number in each) for each in self.membership.sets.of_cell]

    @cached_property
    def blocks(self) -> dict[str, list[Block]]:
        """By edge type."""
        cells, kinds, types = self.membership.sets.cells, self.kinds_of_cell, self.graph.edge_labels
        keys = edge_keys(
            cells[self.tails], cells[self.heads], types.codes[self.edges], len(kinds), len(types.values)
        )
        blocks = defaultdict(list)
        for key, arcs in groups(keys):
            ends, type = divmod(key, len(types.values))
            blocks[types.values[type]].append(
                Block(kinds[ends // len(kinds)], kinds[ends % len(kinds)], arcs)
            )
        return dict(blocks)

    @cached_property
    def columns(self) -> dict[str, Column]:
        return dict(columns_of(self.graph.properties))

    @cached_property
    def edge_columns(self) -> dict[str, Column]:
        return dict(columns_of(self.graph.edge_properties))

    def breach_of(self, statement: Statement) -> Breach:
        if statement.rule:
            cases = self.cases_of(statement.rule)
            return Breach(np.c_[cases.sources[~cases.holds], cases.targets[~cases.holds]], len(cases.sources))
        if statement.property is not None:
            return self._of_property(statement)
        if statement.check in ("missing_link", "surplus_link"):
            return self._of_cardinality(statement)
        if statement.type is not None:
            return self._of_edges(statement)
        is_of_kind = is_odd = self.membership.vertices_of(statement.kind)
        if statement.other is not None:
            is_odd = is_odd & ~self.membership.vertices_of(statement.other)
        for trait in statement.has:
            is_odd = is_odd & self.having(trait)
        for trait in statement.lacks:
            is_odd = is_odd & ~self.having(trait)
        return Breach(np.flatnonzero(is_odd)[:, None], int(is_of_kind.sum()))

    def blocks_between(self, source: str | None, type: str, target: str | None) -> list[Block]:
        """None stands for any kind."""
        if type not in self._blocks_from:
            self._blocks_from[type] = defaultdict(list)
            for block in self.blocks.get(type, ()):
                for kind in block.source_kinds:
                    self._blocks_from[type][kind].append(block)
        blocks = self.blocks.get(type, []) if source is None else self._blocks_from[type][source]
        return [block for block in blocks if target is None or target in block.target_kinds]

    def arcs_of(self, link: Statement) -> Int64s:
        source, target = (link.kind, link.other) if link.forward else (link.other, link.kind)
        blocks, known = self.blocks_between(source, str(link.type), target), set(link.known)
        return np.concatenate([_NO_ROWS, *(each.arcs for each in blocks if not self.links_of(each, known))])

    def edges_of(self, link: Statement) -> Int64s:
        """In the graph's order."""
        edges = np.sort(self.edges[self.arcs_of(link)], kind="stable")
        return edges if self.graph.directed else edges[np.diff(edges, prepend=-1) != 0]

    def links_of(self, block: Block, links: Set[Ends]) -> set[Ends]:
        """Those of the links between these pairs of kinds that hold a block."""
        found: set[Ends] = set()
        for tails, heads in [block[:2]] if self.graph.directed else [block[:2], block[1::-1]]:
            if len(tails) * len(heads) <= len(links):
                found.update(ends for ends in product(tails, heads) if ends in links)
            else:
                found.update(ends for ends in links if ends[0] in tails and ends[1] in heads)
        return found

    def degrees(self, end: Statement) -> tuple[Int64s, Int64s]:
        """The vertices of the kind at one end of a link, and how many of its edges each has."""
        vertices = np.flatnonzero(self.membership.vertices_of(end.kind))
        ends = (self.tails if end.forward else self.heads)[self.arcs_of(end)]
        return vertices, np.bincount(ends, minlength=self.graph.vertex_count)[vertices]

    def having(self, trait: Trait) -> Flags:
        if trait.sort != "property":
            return meeting(self.graph, EdgeTest(trait.name, trait.sort == "out"))
        has = np.zeros(self.graph.vertex_count, bool)
        has[self.columns[trait.name].rows if trait.name in self.columns else _NO_ROWS] = True
        return has

    def cases_of(self, rule: Rule) -> Cases:
        if rule not in self._cases_of:
            if (cases := self._paths.cases(rule, _MOST_WALKS)) is None:
                raise InputError(
                    f"the rule {rule_in_words(rule)} has over {_MOST_WALKS:,} paths in this graph: "
                    'narrow it with kinds, or give it "enforce": false'
                )
            self._cases_of[rule] = cases._replace(walks=[])
        return self._cases_of[rule]

    @cached_property
    def _paths(self) -> Paths:
        return Paths(self.membership)

    def _of_cardinality(self, statement: Statement) -> Breach:
        vertices, degrees = self.degrees(statement)
        if statement.check == "missing_link":
            is_odd, tested = degrees < statement.bound, len(vertices)
        else:
            is_odd, tested = degrees > statement.bound, int(np.count_nonzero(degrees))
        return Breach(vertices[is_odd][:, None], tested, degrees[is_odd].tolist())

    def _of_edges(self, statement: Statement) -> Breach:
        ends = self._ends(self.edges_of(statement))
        if statement.check == "duplicate_edge":
            return Breach(ends[1:][(ends[1:] == ends[:-1]).all(axis=1)], len(ends))
        return Breach(ends, self._type_counts[str(statement.type)])

    @cached_property
    def _type_counts(self) -> dict[str, int]:
        types = self.graph.edge_labels
        return dict(zip(types.values, types.counts().tolist(), strict=True))

    def _ends(self, edges: Int64s) -> NDArray[Any]:
        return np.stack((self.graph.sources[edges], self.graph.targets[edges]), axis=1)

    def _of_property(self, statement: Statement) -> Breach:
        if statement.type is None:
            is_owner, columns = self.membership.vertices_of(statement.kind), self.columns
        else:
            is_owner, columns = np.zeros(self.graph.edge_count, bool), self.edge_columns
            is_owner[self.edges[self.arcs_of(statement)]] = True
        column = columns.get(str(statement.property))
        places = np.flatnonzero(is_owner[column.rows]) if column else _NO_ROWS
        rows, details, tested = column.rows[places] if column else _NO_ROWS, None, len(places)
        if statement.check == "missing_property":
            tested = int(is_owner.sum())
            is_owner[rows] = False
            rows = np.flatnonzero(is_owner)
        elif column and statement.check == "mistyped_property":
            is_odd = np.array([name not in statement.types for name in column.types.values])
            places = places[is_odd[column.types.codes[places]]]
            places = places[np.argsort(column.rows[places])]
            rows, details = column.rows[places], list(column.types.take(places))
        elif column:
            values = column.values[places]
            shared = np.flatnonzero((values >= 0) & (np.bincount(values + 1)[values + 1] > 1))
            shared = shared[np.lexsort((rows[shared], values[shared]))]  # Sharers stand together.
            rows, details = rows[shared], values[shared].tolist()
        return Breach(rows[:, None] if statement.type is None else self._ends(rows), tested, details)
