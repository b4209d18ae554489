"""Shapes: what the code table says, with each idea told once. They change neither the cover nor the bits."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from inspect import signature
from typing import Any

import numpy as np

from graphmdl.arrays import Int32s
from graphmdl.display import Drawable, TableRow
from graphmdl.insight.chemistry import is_molecular
from graphmdl.insight.cores import Core, Member, core_of
from graphmdl.insight.families import families_of
from graphmdl.insight.occupants import KindTest, Occupants, Place, Sorts
from graphmdl.insight.outline import Outline
from graphmdl.insight.wording import ANY, listed, repeated
from graphmdl.model.alphabet import Edge
from graphmdl.model.description import Description, Row, once_per_description
from graphmdl.model.graph import Graph, Labels
from graphmdl.model.pattern import Pattern
from graphmdl.schema.records import EdgeTest, Schema
from graphmdl.schema.results import result_schema

MOST_EDGES = 0.8  # The share of edges that headlines speak of.


class Shape(Drawable, TableRow):
    """A small graph that occurs in the data, and the patterns that are it, repeat it, or are parts of it."""

    COLUMNS = ("key", "description", "share", "usage", "vertices", "one_of", "edges")

    def __init__(
        self,
        key: str,
        places: tuple[Place, ...],  # What it says of each of its vertices.
        edges: tuple[Edge, ...],
        rows: tuple[Row, ...],  # Those that cover the most edges come first.
        folds: tuple[tuple[int, ...], ...],  # For each row, the shape's vertex that each of its own falls on.
        matches: Int32s,  # Some occurrences of the whole shape in the graph: one line of vertices each.
        graph: Graph,
        implied: Mapping[Edge, int] | None = None,  # Edges left out, with their rules' places.
        occupants: Occupants | None = None,  # Those that its places were read from.
    ) -> None:
        self.key, self.places, self.edges, self.rows, self.folds = key, places, edges, rows, folds
        self.matches, self.graph, self.implied, self.occupants = matches, graph, implied or {}, occupants

    def replaced(self, **changes: Any) -> "Shape":
        """A copy with other values for some of the constructor's arguments."""
        return type(self)(**{name: getattr(self, name) for name in _ARGUMENTS} | changes)

    @classmethod
    def unfolded(cls, row: Row, graph: Graph) -> "Shape":
        """One pattern as it is, to be named and drawn like a shape."""
        places, identity = tuple(map(Place, row.vertices)), tuple(range(len(row.vertices)))
        return cls(row.key, places, row.edges, (row,), (identity,), row.images, graph)

    @property
    def vertices(self) -> tuple[Labels, ...]:
        """The labels that each vertex must have."""
        return tuple(place.labels for place in self.places)

    @property
    def is_family(self) -> bool:
        """Whether parts are gathered under it, as they are in a single directed graph."""
        return bool(self.occupants) and _has_families(self.graph)

    @property
    def one_of(self) -> list[list[str]]:
        """For each vertex, the kinds that it must be one of, where `vertices` does not say it all."""
        return [[*place.choices, *place.inferred] for place in self.places]

    @cached_property
    def pattern(self) -> Pattern:
        """Its vertices and edges, in the shape's own order."""
        return Pattern(self.vertices, self.edges, self.graph.directed)

    @property
    def usage(self) -> int:
        """How many embeddings its patterns have in the cover."""
        return sum(row.usage for row in self.rows)

    @property
    def edge_count(self) -> int:
        """How many edges of the graph those embeddings cover."""
        return sum(row.usage * len(row.edges) for row in self.rows)

    @property
    def share(self) -> float:
        """The fraction of the graph's edges that it covers."""
        return self.edge_count / max(self.graph.edge_count, 1)

    @cached_property
    def covered(self) -> Counter[Edge]:
        """How many edges of the graph fall on each of its edges, the implied ones included."""
        counts = Counter[Edge]()
        for row, onto in zip(self.rows, self.folds, strict=True):
            for source, target, label in row.edges:
                counts[onto[source], onto[target], label] += row.usage
        return counts

    @property
    def left_out(self) -> list[tuple[str, int]]:
        """The implied edges in words, each with the number of its rule, counted from 1."""
        shown, rules = {label for *_, label in self.edges}, dict[str, int]()
        for (source, target, label), rule in self.implied.items():
            words = f"{label} to {self.places[target].name}" if label in shown else label
            rules.setdefault(f"{label} back" if (target, source, label) in self.edges else words, rule + 1)
        return sorted(rules.items(), key=lambda pair: pair[::-1])

    @property
    def repeats(self) -> list[tuple[int, int]]:
        """For each vertex, the fewest and the most vertices of one pattern that fall on it.

        This tells how the cover was cut, and not how many neighbours a vertex has.
        """
        counts = [Counter(onto) for onto in self.folds]
        return [(min(n[v] for n in counts), max(n[v] for n in counts)) for v in range(len(self.places))]

    @property
    def port_shares(self) -> list[float]:
        """For each vertex, the fraction of its uses in which it is a port."""
        as_port, in_all = np.zeros((2, len(self.places)))
        for row, onto in self._joined():
            np.add.at(in_all, list(onto), row.usage)
            for port in row.ports:
                as_port[onto[port.vertex]] += port.usage
        return list((as_port / in_all).tolist())

    def images_at(self, vertex: int) -> Int32s:
        """The graph's vertices that stand at one vertex of the shape, once for each time that they do."""
        return np.concatenate(
            [
                row.images[:, own]
                for row, onto in self._joined()
                for own, to in enumerate(onto)
                if to == vertex
            ]
        )

    def kinds_found(self) -> set[str]:
        """The names of the kinds of all vertices that stand in it, in the cover."""
        if not self.occupants:
            return set()
        return self.occupants.kinds_at(np.concatenate([row.images.ravel() for row in self.rows]))

    def kind_tests(self, vertex: int) -> list[KindTest]:
        """A test for each inferred kind that a vertex may be of."""
        ends = (
            (end, EdgeTest(label, way)) for a, b, label in self.edges for end, way in ((a, True), (b, False))
        )
        edges = [test for end, test in ends if end == vertex]
        return self.occupants.tests(self.places[vertex], edges) if self.occupants else []

    def _joined(self) -> list[Member]:
        return _with_edges(map(Member, self.rows, self.folds))

    @cached_property
    def outline(self) -> Outline:
        return Outline(self.pattern, [place.name for place in self.places], _is_molecular(self.graph))

    @cached_property
    def description(self) -> str:
        """One line, such as `a Crime with an Officer (INVESTIGATED_BY) and a Location (OCCURRED_AT)`."""
        return self.outline.description

    @property
    def variants(self) -> "dict[Row, Shape]":
        """Each of its patterns as it is, with the names of the shape's vertices that it falls on."""
        return {
            row: _Variant.of(row, [self.places[vertex] for vertex in onto], self.graph)
            for row, onto in zip(self.rows, self.folds, strict=True)
        }

    def as_json(self) -> dict[str, Any]:
        return {
            "key": self.key,
            "patterns": [row.key for row in self.rows],
            "vertices": self.vertices,
            "one_of": self.one_of,
            "edges": self.edges,
            "implied": [{"edge": edge, "rule": rule} for edge, rule in self.implied.items()],
            "share": self.share,
            "usage": self.usage,
            "repeats": self.repeats,
        }

    def __repr__(self) -> str:
        return f"<Shape {self.key}, {self.share:.1%} of edges: {self.description}>"


_ARGUMENTS = tuple(signature(Shape).parameters)


class _Variant(Shape):
    """One pattern of a shape."""

    @classmethod
    def of(cls, row: Row, places: Sequence[Place], graph: Graph) -> Shape:
        named = (Place(own) if own else place for own, place in zip(row.vertices, places, strict=True))
        variant = cls.unfolded(row, graph)
        return variant.replaced(places=tuple(named)) if row.edges else variant

    @cached_property
    def description(self) -> str:
        """A pattern that repeats a part is told by what one use holds: its counts are not per neighbour."""
        if not self.graph.directed or not self.outline.has_repeats:
            return self.outline.description
        counts = Counter(self.outline.names[vertex] for vertex in self.outline.roles)
        parts = [repeated(name, counts[name]) for name in sorted(counts, key=ANY.__eq__)]
        types = [label for label in dict.fromkeys(label for *_, label in self.edges) if label]
        return f"a piece of {listed(parts)}" + (f", joined by {listed(types)}" if types else "")


def leading_schema(summary: Description) -> Schema | None:
    """The schema that a result is told by: that of a single directed graph, and none for any other."""
    return result_schema(summary) if _has_families(summary.graph) else None


@once_per_description
def shapes_of(summary: Description) -> tuple[Shape, ...]:
    """Those that cover the most edges come first. No two say the same."""
    graph = summary.graph
    if _is_molecular(graph):
        return tuple(Shape.unfolded(row, graph) for row in summary.patterns)
    schema = leading_schema(summary)
    occupants = Occupants(graph, schema.kinds if schema else ())
    sorts = {row: occupants.at(row.images) for row in summary.patterns}
    if schema:
        cores = [core_of(row, sorts[row], occupants, schema.rules) for row in summary.patterns]
        families = families_of(cores, occupants, schema.rules)
    elif graph.directed:
        families = [core_of(row, sorts[row], occupants, ()) for row in summary.patterns]
    else:  # Folding would turn a ring into one edge.
        families = [
            Core((), row.edges, {}, row.images, [Member(row, range(len(row.vertices)))]) for row in sorts
        ]
    shapes: dict[str, Shape] = {}
    for family in families:
        shape = _shape_of(family, _places(family, sorts, occupants), occupants)
        shapes[shape.key] = _united(shapes[shape.key], shape) if shape.key in shapes else shape
    rank_of = {row: rank for rank, row in enumerate(summary.patterns)}
    in_order = (_with_rows_ranked(shape, rank_of) for shape in shapes.values())
    return tuple(sorted(in_order, key=lambda shape: (-shape.edge_count, rank_of[shape.rows[0]])))


def shapes_holding(shapes: Sequence[Shape], share: float = MOST_EDGES) -> int:
    """How many of the first shapes it takes to cover this share of the edges."""
    covered = np.cumsum([0, *(shape.edge_count for shape in shapes)])
    return int(np.searchsorted(covered, share * covered[-1]))


def _has_families(graph: Graph) -> bool:
    return graph.directed and not graph.is_collection


def _is_molecular(graph: Graph) -> bool:
    return is_molecular(graph.directed, graph.labels.values, graph.edge_labels.values)


def _with_edges(members: Iterable[Member]) -> list[Member]:
    """A label that is written alone does not show that its vertex has the shape's edges."""
    members = list(members)
    return [member for member in members if member.row.edges] or members


def _places(family: Core, sorts: Mapping[Row, Sequence[Sorts]], occupants: Occupants) -> list[Place]:
    found = [set[int]() for _ in range(family.matches.shape[1])]
    for row, onto in _with_edges(family.members):
        for own, vertex in zip(sorts[row], onto, strict=True):
            found[vertex] |= own
    return [occupants.place(frozenset(each)) for each in found]


def _shape_of(family: Core, places: Sequence[Place], occupants: Occupants) -> Shape:
    """The family in canonical numbering, so that equal shapes get one key."""
    graph = occupants.graph
    form, given = Pattern.numbered([place.as_labels for place in places], family.edges, graph.directed)
    to = np.argsort(given).tolist()
    implied = {(to[a], to[b], label): rule for (a, b, label), rule in family.implied.items()}
    return Shape(
        key=form.key,
        places=tuple(places[vertex] for vertex in given),
        edges=form.edges,
        rows=tuple(row for row, _ in family.members),
        folds=tuple(tuple(to[vertex] for vertex in onto) for _, onto in family.members),
        matches=family.matches[:, given],
        graph=graph,
        implied={edge: implied[edge] for edge in sorted(implied) if edge not in form.edges},
        occupants=occupants,
    )


def _united(first: Shape, second: Shape) -> Shape:
    rows, folds = first.rows + second.rows, first.folds + second.folds
    return first.replaced(rows=rows, folds=folds, implied={**second.implied, **first.implied})


def _with_rows_ranked(shape: Shape, rank_of: Mapping[Row, int]) -> Shape:
    members = sorted(zip(shape.rows, shape.folds, strict=True), key=lambda pair: rank_of[pair[0]])
    rows, folds = zip(*members, strict=True)
    return shape.replaced(rows=rows, folds=folds)
