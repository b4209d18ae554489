"""The labelled graph, as columns in one fixed order."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphmdl.arrays import Coded, Int32s, Int64s, offsets, spans
from graphmdl.errors import InputError

NO_LABEL = ""  # The label of an edge that was given none.

Labels = tuple[str, ...]
Properties = Mapping[str, Any]


@dataclass(frozen=True)
class Vocabulary:
    """What the short names of a graph that was read from RDF stand for."""

    iris: Mapping[str, str]  # Of each vertex label, edge label and property key. A blank node has none.
    # For each property key, the datatype IRIs and the language tags (as `@en`) of its literals, sorted.
    literal_kinds: Mapping[str, tuple[str, ...]]
    type_predicate: str  # The IRI of the predicate that gave the vertex labels, or "" if none did.


@dataclass(frozen=True, eq=False, repr=False)
class Graph:
    """A graph or a collection of graphs. Make one with `Graph.build` or `GraphBuilder`.

    Vertices are numbered by member and then by id, edges by their ends and then by label, and labels by
    name. So a search sees the same arrays however the graph was written down.
    """

    directed: bool
    ids: Sequence[str]
    labels: Coded[Labels]
    sources: Int32s  # In an undirected graph, the lower end.
    targets: Int32s
    edge_labels: Coded[str]
    members: Coded[str] | None = None
    classes: Mapping[str, str] = field(default_factory=dict)  # Of members, by name.
    properties: Sequence[Properties] | None = None
    edge_properties: Sequence[Properties] | None = None
    notes: tuple[str, ...] = ()  # What the user should know about how it was read.
    vocabulary: Vocabulary | None = None  # Only of a graph that was read from RDF.
    member_order: Sequence[str] = ()  # Where the input names its members: the names, in its order.

    @classmethod
    def build(
        cls,
        *,
        directed: bool,
        ids: Sequence[str],
        labels: Coded[Labels],
        sources: NDArray[Any],
        targets: NDArray[Any],
        edge_labels: Coded[str],
        members: Coded[str] | None = None,
        classes: Mapping[str, str] | None = None,
        properties: Sequence[Properties] | None = None,
        edge_properties: Sequence[Properties] | None = None,
        notes: Iterable[str] = (),
        member_order: Sequence[str] = (),
        vocabulary: Vocabulary | None = None,
    ) -> "Graph":
        """Put columns given in any order into the fixed one. Ids must be distinct."""
        order = np.array(sorted(range(len(ids)), key=ids.__getitem__), np.int64)
        if members is not None:
            members = members.sorted()
            order = order[np.argsort(members.codes[order], kind="stable")]
        number = np.empty(len(ids), np.int32)
        number[order] = np.arange(len(ids))
        sources, targets = number[sources], number[targets]
        if not directed:
            sources, targets = np.minimum(sources, targets), np.maximum(sources, targets)
        edge_labels = edge_labels.sorted()
        edge_order = np.argsort(
            edge_keys(sources, targets, edge_labels.codes, len(ids), len(edge_labels.values)), kind="stable"
        )
        label_sets = [tuple(sorted(set(names))) for names in labels.values]
        return cls(
            directed=directed,
            ids=_taken(ids, order),
            labels=Coded(label_sets, labels.codes[order]).sorted(),
            sources=sources[edge_order],
            targets=targets[edge_order],
            edge_labels=edge_labels.take(edge_order),
            members=None if members is None else members.take(order),
            classes=classes or {},
            properties=None if properties is None else _taken(properties, order),
            edge_properties=None if edge_properties is None else _taken(edge_properties, edge_order),
            notes=tuple(notes),
            member_order=tuple(member_order),
            vocabulary=vocabulary,
        )

    @property
    def vertex_count(self) -> int:
        return len(self.ids)

    @property
    def edge_count(self) -> int:
        return len(self.sources)

    @property
    def member_count(self) -> int:
        return 1 if self.members is None else len(self.members.values)

    @property
    def member_codes(self) -> Int32s:
        """The member of each vertex. A single graph is its own one member."""
        return self.members.codes if self.members else np.zeros(self.vertex_count, np.int32)

    @property
    def is_collection(self) -> bool:
        return self.member_count > 1

    @cached_property
    def label_names(self) -> list[str]:
        """The distinct vertex labels, sorted. Arrays refer to a label by its place here."""
        return sorted({name for names in self.labels.values for name in names})

    @cached_property
    def label_lists(self) -> tuple[Int64s, Int32s]:
        """`starts` and `labels`, such that vertex `v` has `labels[starts[v] : starts[v + 1]]`."""
        number = {name: index for index, name in enumerate(self.label_names)}
        sizes = np.array([len(names) for names in self.labels.values], np.int64)
        flat = np.array([number[name] for names in self.labels.values for name in names], np.int32)
        counts = sizes[self.labels.codes]
        return offsets(counts), flat[spans(offsets(sizes)[self.labels.codes], counts)]

    @cached_property
    def degrees(self) -> Int64s:
        """The number of edges on each vertex. A loop counts once."""
        ends = np.concatenate((self.sources, self.targets[self.sources != self.targets]))
        return np.bincount(ends, minlength=self.vertex_count)

    @property
    def item_counts(self) -> Int64s:
        """The number of edges and labels on each vertex: so many singletons hold it."""
        counts: Int64s = self.degrees + np.diff(self.label_lists[0])
        return counts

    def edges(self) -> Iterator[tuple[int, int, str]]:
        return zip(self.sources.tolist(), self.targets.tolist(), self.edge_labels, strict=True)

    def part(self, keep_vertices: NDArray[np.bool_], keep_edges: NDArray[np.bool_] | None = None) -> "Graph":
        """The chosen vertices, with those of the chosen edges that join them."""
        joined = keep_vertices[self.sources] & keep_vertices[self.targets]
        vertices = np.flatnonzero(keep_vertices)
        edges = np.flatnonzero(joined if keep_edges is None else joined & keep_edges)
        number = (np.cumsum(keep_vertices) - 1).astype(np.int32)
        members = None if self.members is None else self.members.take(vertices).sorted()
        return Graph(
            directed=self.directed,
            ids=_taken(self.ids, vertices),
            labels=self.labels.take(vertices).sorted(),
            sources=number[self.sources[edges]],
            targets=number[self.targets[edges]],
            edge_labels=self.edge_labels.take(edges).sorted(),
            members=members,
            classes={m: self.classes[m] for m in (members.values if members else ()) if m in self.classes},
            properties=None if self.properties is None else _taken(self.properties, vertices),
            edge_properties=None if self.edge_properties is None else _taken(self.edge_properties, edges),
            notes=self.notes,
            member_order=self.member_order,
            vocabulary=self.vocabulary,
        )

    def __repr__(self) -> str:
        kind = "directed" if self.directed else "undirected"
        members = f"{self.member_count:,} graphs, " if self.is_collection else ""
        return f"<Graph: {members}{self.vertex_count:,} vertices, {self.edge_count:,} edges, {kind}>"


def edge_keys(
    sources: NDArray[Any], targets: NDArray[Any], labels: NDArray[Any], vertex_count: int, label_count: int
) -> Int64s:
    """One integer an edge, which sorts by source, target and label."""
    if vertex_count**2 * label_count >= 1 << 63:
        raise InputError(f"{label_count:,} edge labels are too many for {vertex_count:,} vertices")
    keys: Int64s = (sources.astype(np.int64) * vertex_count + targets) * label_count + labels
    return keys


def _taken(column: Sequence[Any], rows: NDArray[Any]) -> list[Any]:
    return list(map(column.__getitem__, rows.tolist()))
