"""From a pattern to the Cypher that finds its embeddings. No connection is needed.

An embedding is injective, may carry more labels and edges than the pattern, and has a relationship of its
own for each of the pattern's edges. Of embeddings that differ by a symmetry, the query returns one.

A small pattern is one MATCH. A larger one is matched in stages that `WITH DISTINCT` keeps apart, since
Neo4j's planner needs seconds for dozens of relationships at once. Three or more equal leaves of one vertex
are collected and then chosen by position: matching them one by one would try every order at a hub.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from graphmdl.model.graph import Graph
from graphmdl.model.view import PropertyTest, View
from graphmdl_cypher.names import (
    ANY_OWN_LABEL,
    identifier,
    literal,
    property_of,
    stored_name,
    stored_type,
    variables,
)

if TYPE_CHECKING:  # These import Numba, which `graphmdl schema` does without.
    from graphmdl.insight.occupants import KindTest
    from graphmdl.insight.shapes import Shape
    from graphmdl.model.alphabet import Edge
    from graphmdl.model.pattern import Pattern
    from graphmdl_cypher.overlaps import Overlaps

DEFAULT_LIMIT = 25
_EDGES_UNSTAGED = 6  # If no two have one type: the planner must keep each such pair apart.
_EDGES_A_STAGE = 4
_FEWEST_LEAVES = 3
_WIDTH = 100  # A line that has reached this takes no more.


@dataclass(frozen=True)
class Scope:
    """Where a query looks. By default: at every node of the database, named as `load` names them."""

    loaded: str | None = None  # Only in the loaded graph of this name, at its present version.
    attached: bool = False  # Only in the data that is not ours.
    view: View = field(default_factory=View)
    overlaps: Overlaps | None = None  # Without these, any two vertices could fall on one node.

    @classmethod
    def of_run(cls, run: Mapping[str, Any]) -> Scope:
        """The scope that fits a summary, from its `run`."""
        attached = bool(run.get("attached"))
        return cls(None if attached else run.get("graph"), attached, View.of_run(run))

    def fitted_to(self, graph: Graph) -> Scope:
        """A scope whose queries leave out the inequalities that this graph cannot break."""
        from graphmdl_cypher.overlaps import Overlaps

        return self if self.overlaps else replace(self, overlaps=Overlaps(graph))

    def name(self, label_or_key: str) -> str:
        return label_or_key if self.attached else stored_name(label_or_key)

    def type(self, edge_label: str) -> str:
        return edge_label if self.attached else stored_type(edge_label)


def pattern_query(pattern: Pattern, scope: Scope | None = None, limit: int | None = DEFAULT_LIMIT) -> str:
    """A pattern's Cypher: a query without parameters that returns a column for each of its vertices.

    Parameters
    ----------
    pattern : a `Pattern`.
    scope : where the query looks, as `Client.scope` gives it. By default, at a whole database.
    limit : the most rows, or None for all.

    Examples
    --------
    >>> pattern = graphmdl.Pattern.of([["Station"], ["Town"]], [(0, 1, "inTown")], directed=True)
    >>> print(graphmdl_service.pattern_query(pattern, limit=5))
    MATCH (station:Station)-[:inTown]->(town:Town)
    WHERE station <> town
    RETURN DISTINCT station, town
    LIMIT 5
    """
    return with_limit(_Compiler(pattern, scope or Scope()).query(), limit)


def shape_query(shape: Shape, scope: Scope | None = None, limit: int | None = DEFAULT_LIMIT) -> str:
    """A query for just what a shape's text and picture say, with one node a column."""
    return with_limit(_ShapeCompiler(shape, (scope or Scope()).fitted_to(shape.graph)).query(), limit)


def with_limit(query: str, limit: int | None) -> str:
    """One of these queries with another limit, or with none."""
    return re.sub(r"\nLIMIT \d+\Z", "", query) + ("" if limit is None else f"\nLIMIT {limit:d}")


def returning(query: str, columns: str, limit: int | None) -> str:
    """One of these queries, giving expressions over `nodes`, the list of a match's nodes, in their place."""
    body, _, names = with_limit(query, None).rpartition("\nRETURN DISTINCT ")
    return with_limit(f"{body}\nWITH DISTINCT {names} WITH [{names}] AS nodes RETURN {columns}", limit)


class _Compiler:
    def __init__(self, pattern: Pattern, scope: Scope) -> None:
        self.pattern, self.scope = pattern, scope
        self.form = pattern  # Its vertices' labels differ wherever the query tells the vertices apart.
        self.copies = Counter(pattern.edges)
        self.meanings = [[scope.view.meaning(label) for label in labels] for labels in pattern.vertices]
        self.names = variables([[name for name in each if isinstance(name, str)] for each in self.meanings])
        self.edges_at: dict[int, list[Edge]] = defaultdict(list)
        for edge in self.copies:
            for end in set(edge[:2]):
                self.edges_at[end].append(edge)
        self.lines: list[str] = []
        self.bound: list[int] = []
        self.conditions: list[str] = []  # Of the clause being written.
        self.unscoped: dict[str, int] = {}  # Its new variables and their vertices, not yet tied to the graph.

    def query(self) -> str:
        if self.scope.loaded is not None:
            name = literal(self.scope.loaded)
            self.lines.append(f"MATCH (graph:MdlGraph {{name: {name}}}) WITH graph.version AS version")
        fans = self._fans()
        waiting = list(fans)
        self.anchor, edges = self._walk({leaf for fan in fans for leaf in fan})
        for place, stage in enumerate(_stages(self.anchor, edges)):
            if place:
                self.lines.append("WITH DISTINCT *")
            self.lines.append("MATCH " + (",\n      ".join(self._paths(stage)) or self._bind(self.anchor)))
            self._end_clause()
            for fan in [fan for fan in waiting if self._hub(fan[0]) in self.bound]:
                waiting.remove(fan)
                self._collect(fan)
        for fan in fans:
            self._choose(fan)
        return "\n".join([*self.lines, f"RETURN DISTINCT {', '.join(self.names)}"])

    def _hub(self, leaf: int) -> int:
        first, second, _ = self.edges_at[leaf][0]
        return first + second - leaf

    def _kind(self, edge: Edge, end: int) -> tuple[object, ...]:
        """What an edge and its other end look like from one end."""
        first, second, label = edge
        other = first + second - end
        return end, label, self.pattern.directed and first == end, self.form.vertices[other]

    def _fans(self) -> list[list[int]]:
        """The groups of equal leaves on one vertex."""
        groups: dict[object, list[int]] = defaultdict(list)
        for leaf, edges in sorted(self.edges_at.items()):
            if len(edges) == 1 and self._hub(leaf) != leaf:
                groups[self._kind(edges[0], self._hub(leaf)), self.copies[edges[0]]].append(leaf)
        return [leaves for leaves in groups.values() if len(leaves) >= _FEWEST_LEAVES]

    def _walk(self, left_out: set[int]) -> tuple[int, list[Edge]]:
        """A vertex to start from, and an order of the edges in which a wrong choice fails early.

        Rings close at once. Edges that have no like at their vertex come before those that multiply rows.
        """
        vertices = [vertex for vertex in range(len(self.names)) if vertex not in left_out]
        anchor = max(vertices, key=lambda vertex: (bool(self.meanings[vertex]), len(self.edges_at[vertex])))
        likes = Counter(self._kind(edge, end) for end, edges in self.edges_at.items() for edge in edges)
        reached, order = {anchor: 0}, []
        left = [edge for edge in self.copies if left_out.isdisjoint(edge[:2])]

        def urgency(edge: Edge) -> tuple[int, int]:
            ends = [end for end in edge[:2] if end in reached]
            return (0, 0) if len(ends) == 2 else (likes[self._kind(edge, ends[0])], -reached[ends[0]])

        while left:
            edge = min((edge for edge in left if edge[0] in reached or edge[1] in reached), key=urgency)
            left.remove(edge)
            order.append(edge)
            for end in edge[:2]:
                reached.setdefault(end, len(reached))
        return anchor, order

    def _paths(self, edges: Sequence[Edge]) -> Iterable[str]:
        """The edges, chained into paths as a person would write them."""
        left = list(edges)
        while left:
            degrees = Counter(end for edge in left for end in edge[:2])
            sources = {edge[0] for edge in left}
            at = min(degrees, key=lambda vertex: (degrees[vertex] % 2 == 0, vertex not in sources))
            path = self._bind(at)
            while onward := [edge for edge in left if at in edge[:2]]:
                edge = min(onward, key=lambda edge: edge[0] != at)
                left.remove(edge)
                other = edge[0] + edge[1] - at
                path += self._arrow(edge, at, "r") + self._bind(other)
                self._require_copies(edge, at, self.names[other])
                at = other
                if len(path) > _WIDTH - 30:
                    break
            yield path

    def _arrow(self, edge: Edge, start: int, prefix: str) -> str:
        stored = self.scope.type(edge[2])
        variable = f"{prefix}_{self.pattern.edges.index(edge)}"
        name = identifier(stored)
        body = f"[:{name}]" if name else f"[{variable} WHERE type({variable}) = {literal(stored)}]"
        if not self.pattern.directed and edge[0] != edge[1]:
            return f"-{body}-"
        return f"-{body}->" if edge[0] == start else f"<-{body}-"

    def _require_copies(self, edge: Edge, start: int, end: str) -> None:
        if self.copies[edge] > 1:
            path = f"({self.names[start]}){self._arrow(edge, start, 'copy')}({end})"
            self.conditions.append(f"COUNT {{ {path} }} >= {self.copies[edge]}")

    def _bind(self, vertex: int) -> str:
        if vertex in self.bound:
            return f"({self.names[vertex]})"
        node = self._node(vertex, self.names[vertex])
        self._set_apart(vertex)
        return node

    def _node(self, vertex: int, variable: str) -> str:
        """A node with the vertex's labels."""
        scope, labels = self.scope, ""
        for meaning in self.meanings[vertex]:
            if isinstance(meaning, PropertyTest):
                self.conditions.append(_property_test(variable, scope.name(meaning.key), meaning.value))
            elif name := identifier(scope.name(meaning)):
                labels += f":{name}"
            else:
                self.conditions.append(has_label(variable, scope.name(meaning)))
        labels += self._choices(vertex, variable)
        if not scope.view.keeps(meaning for meaning in self.meanings[vertex] if isinstance(meaning, str)):
            choices = [has_label(variable, scope.name(label)) for label in scope.view.labels]
            self.conditions.append(choices[0] if len(choices) == 1 else f"({' OR '.join(choices)})")
        if scope.loaded is not None and vertex == self.anchor:
            return f"({variable}{labels or ':MdlVertex'} {{_mdl_version: version}})"
        self.unscoped[variable] = vertex
        return f"({variable}{labels})"

    def _choices(self, vertex: int, variable: str) -> str:
        """Require a vertex to be of one of several kinds, by the labels returned or by a condition."""
        return ""

    def _may_coincide(self, first: int, second: int) -> bool:
        return not self.scope.overlaps or self.scope.overlaps.allow(self.pattern, first, second)

    def _keep_in_scope(self) -> None:
        """Each node is tested, since users can draw a relationship from their graph to any node.

        The anchor has a test of its own, which ends a match in another graph before it has grown.
        """
        groups: dict[tuple[bool, str], list[str]] = defaultdict(list)
        for variable, vertex in self.unscoped.items():
            if test := self._scope_test(vertex):
                groups[vertex == self.anchor, test].append(variable)
        for (_, test), names in groups.items():
            each = f"all(n IN [{', '.join(names)}] WHERE {test.format('n')})"
            self.conditions.append(each if names[1:] else test.format(names[0]))
        self.unscoped = {}

    def _scope_test(self, vertex: int) -> str | None:
        scope = self.scope
        if scope.loaded is not None:
            return "{}._mdl_version = version"
        if scope.view.labels or any(isinstance(meaning, str) for meaning in self.meanings[vertex]):
            return "NOT {}:MdlVertex" if scope.attached else None
        if scope.attached:
            return "NOT {}:" + ANY_OWN_LABEL
        return None if self.copies else "NOT {}:" + ANY_OWN_LABEL.removeprefix("MdlVertex|")

    def _rank(self, variable: str) -> str:
        return f"elementId({variable})" if self.scope.loaded is None else f"{variable}._mdl_id"

    def _set_apart(self, vertex: int, known_apart: Sequence[int] = ()) -> None:
        """Bind a vertex, and make it differ from the earlier ones. An order also removes a symmetry."""
        others = [other for other in self.bound if other not in known_apart]
        for lower, upper in self.form.symmetry_constraints:
            if vertex in (lower, upper) and (other := lower + upper - vertex) in others:
                others.remove(other)
                self.conditions.append(f"{self._rank(self.names[lower])} < {self._rank(self.names[upper])}")
        name, names = self.names[vertex], [self.names[v] for v in others if self._may_coincide(v, vertex)]
        if len(names) > 2:
            self.conditions.append(f"NOT {name} IN [{', '.join(names)}]")
        else:
            self.conditions += [f"{other} <> {name}" for other in names]
        self.bound.append(vertex)

    def _collect(self, fan: Sequence[int]) -> None:
        hub, edge, leaves = self._hub(fan[0]), self.edges_at[fan[0]][0], f"{self.names[fan[0]]}s"
        path = f"({self.names[hub]}){self._arrow(edge, hub, 'r')}{self._node(fan[0], 'leaf')}"
        self._require_copies(edge, hub, "leaf")
        self._keep_in_scope()
        where = f" WHERE {' AND '.join(self.conditions)}" if self.conditions else ""
        self.lines.append(f"WITH *, COLLECT {{ MATCH {path}{where}")
        self.lines.append(
            f"                  RETURN DISTINCT leaf ORDER BY {self._rank('leaf')} }} AS {leaves}"
        )
        self.conditions = [f"size({leaves}) >= {len(fan)}"]
        self._end_clause()

    def _choose(self, fan: Sequence[int]) -> None:
        leaves, lowest = f"{self.names[fan[0]]}s", "0"
        for place, leaf in enumerate(fan):
            self.lines.append(
                f"UNWIND range({lowest}, size({leaves}) - {len(fan) - place}) AS at_{leaf} "
                f"WITH *, {leaves}[at_{leaf}] AS {self.names[leaf]}"
            )
            self._set_apart(leaf, known_apart=fan)
            self._end_clause()
            lowest = f"at_{leaf} + 1"

    def _end_clause(self) -> None:
        self._keep_in_scope()
        for place, condition in enumerate(self.conditions):
            if place and len(self.lines[-1] + condition) < _WIDTH:
                self.lines[-1] += f" AND {condition}"
            else:
                self.lines.append(f"  AND {condition}" if place else f"WHERE {condition}")
        self.conditions = []


class _ShapeCompiler(_Compiler):
    """Adds what a pattern cannot say: that a vertex has one of several labels, or is of an inferred kind."""

    def __init__(self, shape: Shape, scope: Scope) -> None:
        super().__init__(shape.pattern, scope)
        self.shape = shape
        self.form = replace(shape.pattern, vertices=tuple(place.as_labels for place in shape.places))

    def _choices(self, vertex: int, variable: str) -> str:
        labels = [self.scope.name(label) for label in self.shape.places[vertex].choices]
        names, tests = list(filter(None, map(identifier, labels))), self.shape.kind_tests(vertex)
        if not tests and len(names) == len(labels):
            return f":{'|'.join(names)}" if names else ""
        options = [[has_label(variable, label)] for label in labels]
        options += [self._kind_conditions(variable, test) for test in tests]
        if len(options) == 1:
            self.conditions += options[0]
        elif all(options):
            either = (f"({' AND '.join(option)})" if option[1:] else option[0] for option in options)
            self.conditions.append("(" + "\n    OR ".join(either) + ")")
        return ""

    def _kind_conditions(self, variable: str, test: KindTest) -> list[str]:
        conditions = [self._has_edge(variable, *edge) for edge in test.has]
        conditions += [f"NOT {self._has_edge(variable, *edge)}" for edge in test.lacks]
        if test.lacks_labels:
            conditions.append(f"labels({variable}) IN [[], ['MdlVertex']]")
            conditions += [
                f"{property_of(variable, self.scope.name(k))} IS NULL" for k in self.scope.view.values
            ]
        return conditions

    def _has_edge(self, variable: str, label: str, forward: bool) -> str:
        stored = self.scope.type(label)
        body = f"[:{name}]" if (name := identifier(stored)) else f"[r_ WHERE type(r_) = {literal(stored)}]"
        return f"EXISTS {{ ({variable}){f'-{body}->' if forward else f'<-{body}-'}() }}"

    def _may_coincide(self, first: int, second: int) -> bool:
        one, other = self.shape.places[first], self.shape.places[second]
        if not (one.choices or one.inferred or other.choices or other.inferred) or not self.shape.occupants:
            return super()._may_coincide(first, second)
        return self.shape.occupants.overlap(one, other) and super()._may_coincide(first, second)


def _stages(anchor: int, edges: list[Edge]) -> list[list[Edge]]:
    """A vertex has all its edges to earlier ones before a later stage multiplies its rows at a hub."""
    if len(edges) == len({edge[2] for edge in edges}) <= _EDGES_UNSTAGED:
        return [edges]
    reached, steps = {anchor}, defaultdict[int, "list[Edge]"](list)
    for edge in edges:
        reached.update(edge[:2])
        steps[len(reached)].append(edge)
    stages: list[list[Edge]] = []
    room = 0
    for step in steps.values():
        if len(step) <= room:
            stages[-1] += step
            room -= len(step)
        else:
            stages += [step[at : at + _EDGES_A_STAGE] for at in range(0, len(step), _EDGES_A_STAGE)]
            room = _EDGES_A_STAGE - len(step)
    return stages


def has_label(variable: str, label: str) -> str:
    return f"{variable}:{name}" if (name := identifier(label)) else f"{literal(label)} IN labels({variable})"


def _property_test(variable: str, key: str, value: object) -> str:
    held = property_of(variable, key)
    if value is None:
        return f"{held} IS NOT NULL"
    # Added to the empty list, one value becomes a list and a list stays one.
    if value != value:
        return f"any(value IN [] + {held} WHERE value <> value)"
    return f"{literal(value)} IN [] + {held}"
