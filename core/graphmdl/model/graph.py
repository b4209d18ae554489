"""The labelled graph, as columns in one fixed order."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphmdl.arrays import Coded, Int32s, Int64s, offsets, spans
from graphmdl.errors import InputError
from graphmdl.model.ids import NumberedIds
from graphmdl.threads import for_slices, slices, sort_in_place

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
    """A graph or a collection of graphs, as `read` returns it. Every function that reads a source takes one.

    Vertices are numbered by member and then by id, edges by their ends and then by label, and labels by
    name. So a search sees the same arrays however the graph was written down.

    Attributes
    ----------
    vertex_count, edge_count, member_count : its size.
    directed : whether edges have a direction.
    ids, labels, properties : those of each vertex, by its number.
    sources, targets, edge_labels : those of each edge.
    classes : the class of each member that has one, by name.
    notes : what you should know about how it was read.

    Examples
    --------
    >>> graph = graphmdl.read("examples/sentences.conllu")
    >>> graph.member_count, graph.directed
    (8, True)
    """

    directed: bool
    ids: Sequence[str]  # On a large graph they may be `NumberedIds`, and not a list.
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
        if members is not None:
            members = members.sorted()
        order = _vertex_order(ids, members)
        number = np.empty(len(ids), np.int32)
        number[order] = np.arange(len(ids), dtype=np.int32)
        edge_labels = edge_labels.sorted()
        keys = _renumbered_keys(directed, number, sources, targets, edge_labels)
        if edge_properties is not None:
            edge_properties = _taken(edge_properties, np.argsort(keys, kind="stable"))
        sort_in_place(keys)
        sources, targets, codes = _edges_of_keys(keys, len(ids), len(edge_labels.values))
        del keys
        label_sets = [tuple(sorted(set(names))) for names in labels.values]
        return cls(
            directed=directed,
            ids=_taken(ids, order),
            labels=Coded(label_sets, labels.codes[order]).sorted(),
            sources=sources,
            targets=targets,
            edge_labels=Coded(edge_labels.values, codes),
            members=None if members is None else members.take(order),
            classes=classes or {},
            properties=None if properties is None else _taken(properties, order),
            edge_properties=edge_properties,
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
        if (sizes == 1).all():
            return np.arange(self.vertex_count + 1), flat[self.labels.codes]
        counts = sizes[self.labels.codes]
        return offsets(counts), flat[spans(offsets(sizes)[self.labels.codes], counts)]

    @cached_property
    def degrees(self) -> Int64s:
        """The number of edges on each vertex. A loop counts once."""
        degrees = np.zeros(self.vertex_count, np.int64)
        for rows in slices(self.edge_count):
            sources, targets = self.sources[rows], self.targets[rows]
            np.add.at(degrees, np.concatenate((sources, targets[sources != targets])), 1)
        return degrees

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


def _vertex_order(ids: Sequence[str], members: Coded[str] | None) -> Int64s:
    if isinstance(ids, NumberedIds) and members is not None:
        same = ids.members.sorted()
        if same.values == members.values and np.array_equal(same.codes, members.codes):
            return ids.order()
    ids = ids if isinstance(ids, list) else list(ids)
    order = np.array(sorted(range(len(ids)), key=ids.__getitem__), np.int64)
    return order if members is None else order[np.argsort(members.codes[order], kind="stable")]


def _renumbered_keys(
    directed: bool, number: Int32s, sources: NDArray[Any], targets: NDArray[Any], labels: Coded[str]
) -> Int64s:
    """The `edge_keys`, once each vertex has its new `number`."""
    keys = np.empty(len(sources), np.int64)

    def fill(rows: slice) -> None:
        firsts, seconds = number[sources[rows]], number[targets[rows]]
        if not directed:
            firsts, seconds = np.minimum(firsts, seconds), np.maximum(firsts, seconds)
        keys[rows] = edge_keys(firsts, seconds, labels.codes[rows], len(number), len(labels.values))

    for_slices(len(keys), fill)
    return keys


def _edges_of_keys(keys: Int64s, vertex_count: int, label_count: int) -> tuple[Int32s, Int32s, Int32s]:
    """The sources, targets and labels that `edge_keys` stand for."""
    sources, targets, labels = (np.empty(len(keys), np.int32) for _ in range(3))

    def fill(rows: slice) -> None:
        pairs = keys[rows] // label_count
        firsts = pairs // vertex_count
        sources[rows], targets[rows] = firsts, pairs - firsts * vertex_count
        labels[rows] = keys[rows] - pairs * label_count

    for_slices(len(keys), fill)
    return sources, targets, labels


def _taken(column: Sequence[Any], rows: NDArray[Any]) -> Sequence[Any]:
    if isinstance(column, NumberedIds):
        return column.take(rows)
    return list(map(column.__getitem__, rows.tolist()))
