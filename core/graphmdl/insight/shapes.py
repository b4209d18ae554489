"""Shapes: the families of patterns that fold onto one core. They change neither the cover nor the bits."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from graphmdl.arrays import Int32s
from graphmdl.display import Drawable
from graphmdl.insight.chemistry import is_molecular
from graphmdl.insight.folding import fold
from graphmdl.insight.outline import Outline
from graphmdl.insight.wording import ANY, Repeat, listed, name_of_labels, name_of_mixture, repeated
from graphmdl.model.alphabet import Edge
from graphmdl.model.description import Description, Row, once_per_description
from graphmdl.model.graph import Graph, Labels
from graphmdl.model.pattern import Pattern

MOST_EDGES = 0.8  # The share of edges that headlines speak of.
_USUAL = 0.8  # Labels that are found this often at a vertex with none give it its name.


@dataclass(frozen=True, eq=False, repr=False)
class Shape(Drawable):
    pattern: Pattern  # The core.
    rows: tuple[Row, ...]  # Those that cover the most edges come first.
    folds: tuple[tuple[int, ...], ...]  # For each row, the shape's vertex that each of its own folds onto.
    graph: Graph

    @classmethod
    def unfolded(cls, row: Row, graph: Graph) -> "Shape":
        """One pattern as it is, to be named and drawn like a shape."""
        return cls(row.pattern, (row,), (tuple(range(len(row.vertices))),), graph)

    @property
    def key(self) -> str:
        return self.pattern.key

    @property
    def vertices(self) -> tuple[Labels, ...]:
        return self.pattern.vertices

    @property
    def edges(self) -> tuple[Edge, ...]:
        return self.pattern.edges

    @property
    def usage(self) -> int:
        return sum(row.usage for row in self.rows)

    @property
    def edge_count(self) -> int:
        """How many edges of the graph its embeddings cover."""
        return sum(row.usage * len(row.edges) for row in self.rows)

    @property
    def share(self) -> float:
        """The fraction of the graph's edges that it covers."""
        return self.edge_count / max(self.graph.edge_count, 1)

    @property
    def repeats(self) -> list[Repeat]:
        """For each vertex, the fewest and the most vertices of one pattern that fold onto it."""
        if not self.pattern.directed:
            return [(1, 1)] * len(self.vertices)
        counts = ([onto.count(vertex) for onto in self.folds] for vertex in range(len(self.vertices)))
        return [(min(each), max(each)) for each in counts]

    @property
    def port_shares(self) -> list[float]:
        """For each vertex, the fraction of times that it is a port."""
        as_port, in_all = np.zeros((2, len(self.vertices)))
        for row, onto in zip(self.rows, self.folds, strict=True):
            np.add.at(in_all, list(onto), row.usage)
            for port in row.ports:
                as_port[onto[port.vertex]] += port.usage
        return list((as_port / in_all).tolist())

    def images_at(self, vertex: int) -> Int32s:
        """The graph's vertices that stand at one vertex of the shape, once for each time that they do."""
        return np.concatenate(
            [
                row.images[:, role]
                for row, onto in zip(self.rows, self.folds, strict=True)
                for role, target in enumerate(onto)
                if target == vertex
            ]
        )

    def labels_at(self, vertex: int) -> list[tuple[Labels, int]]:
        """The label sets really found at a vertex, with their counts, the most frequent first."""
        codes, counts = np.unique(self.graph.labels.codes[self.images_at(vertex)], return_counts=True)
        order = np.argsort(-counts, kind="stable")
        label_sets = map(self.graph.labels.values.__getitem__, codes[order].tolist())
        return list(zip(label_sets, counts[order].tolist(), strict=True))

    @cached_property
    def outline(self) -> Outline:
        """For reading. Where patterns have no label, a vertex is named by those usually found there."""
        graph = self.graph
        molecular = is_molecular(graph.directed, graph.labels.values, graph.edge_labels.values)
        most = 1 if molecular else _USUAL  # A formula has no way to say "usually".
        mixed = {  # A vertex with fewer labels folds onto these, and may stand for something else.
            vertex
            for row, onto in zip(self.rows, self.folds, strict=True)
            for labels, vertex in zip(row.vertices, onto, strict=True)
            if labels != self.vertices[vertex]
        }
        names = [
            name_of_labels(labels)
            if labels and vertex not in mixed
            else name_of_mixture(self.labels_at(vertex), most)
            for vertex, labels in enumerate(self.vertices)
        ]
        return Outline(self.pattern, names, self.repeats, molecular)

    @property
    def description(self) -> str:
        """One line, such as `a Movie with 2 to 6 Person (ACTED_IN) and a Person (DIRECTED)`."""
        return self.outline.description

    @property
    def parts(self) -> str:
        """What one embedding is made of, such as `a Movie and 3 to 7 Person`."""
        names = self.outline.names
        counts = [Counter(names[vertex] for vertex in onto) for onto in self.folds]
        in_order = sorted(self.outline.roles, key=lambda vertex: names[vertex] == ANY)
        ranges = {names[v]: [each[names[v]] for each in counts] for v in in_order}
        return listed([repeated(name, (min(each), max(each))) for name, each in ranges.items()])

    @property
    def variants(self) -> "dict[Row, Shape]":
        """The shape as each of its patterns alone has it, with that pattern's counts."""
        pairs = zip(self.rows, self.folds, strict=True)
        if len(self.rows) == 1:
            return {self.rows[0]: self}
        return {row: Shape(self.pattern, (row,), (onto,), self.graph) for row, onto in pairs}

    def as_json(self) -> dict[str, Any]:
        return {
            "key": self.key,
            "patterns": [row.key for row in self.rows],
            "vertices": self.vertices,
            "edges": self.edges,
            "share": self.share,
            "usage": self.usage,
            "repeats": self.repeats,
        }

    def __repr__(self) -> str:
        return f"<Shape {self.key}, {self.share:.1%} of edges: {self.description}>"


@once_per_description
def shapes_of(summary: Description) -> tuple[Shape, ...]:
    """Those that cover the most edges come first."""
    families: dict[Pattern, dict[Row, tuple[int, ...]]] = {}
    for row in summary.patterns:
        core, onto = fold(row.pattern)
        families.setdefault(core, {})[row] = onto
    shapes = (
        Shape(core, tuple(family), tuple(family.values()), summary.graph) for core, family in families.items()
    )
    return tuple(sorted(shapes, key=lambda shape: -shape.edge_count))


def shapes_holding(shapes: Sequence[Shape], share: float = MOST_EDGES) -> int:
    """How many of the first shapes it takes to cover this share of the edges."""
    covered = np.cumsum([0, *(shape.edge_count for shape in shapes)])
    return int(np.searchsorted(covered, share * covered[-1]))
