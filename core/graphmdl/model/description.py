"""A graph's description: a code table, and the cover that rewrites the graph with it."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, wraps
from itertools import chain
from typing import Any, NamedTuple, Self, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from graphmdl.arrays import Coded, Flags, Int32s, T, offsets, spans
from graphmdl.display import Drawable, TableRow
from graphmdl.errors import InputError, LossyCoverError
from graphmdl.model.alphabet import Alphabet, Edge
from graphmdl.model.cover import Block, baseline_bits, length_of, verify
from graphmdl.model.graph import Graph, Labels
from graphmdl.model.pattern import Pattern

Derived = TypeVar("Derived")


class Bits(NamedTuple):
    total: float
    model: float
    data: float
    baseline: float


class Port(NamedTuple):
    vertex: int
    usage: int
    bits: float


class Row(Drawable, TableRow):
    """One row of the code table: a pattern, its codes, and its embeddings in the cover."""

    COLUMNS = ("key", "usage", "code_bits", "vertices", "edges", "ports")

    def __init__(
        self, pattern: Pattern, images: Int32s, code_bits: float, ports: tuple[Port, ...], ids: Sequence[str]
    ) -> None:
        self.pattern, self.code_bits, self.ports = pattern, code_bits, ports
        self.images = images  # One row of vertex numbers for each embedding, sorted.
        self.ids = ids  # Of the whole graph.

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
        return len(self.images)

    @property
    def embeddings(self) -> list[list[str]]:
        """Each as the user's ids, in the order of the pattern's vertices."""
        return [[self.ids[vertex] for vertex in image] for image in self.images.tolist()]

    def __repr__(self) -> str:
        return f"<{self.key}: {len(self.vertices)} vertices, {len(self.edges)} edges, usage {self.usage:,}>"


@dataclass(frozen=True, eq=False, repr=False)
class Description:
    """The record of a result. Users hold it as a `Summary`, which adds the ways to read and save it."""

    graph: Graph
    patterns: tuple[Row, ...]  # Singletons included; those that cover the most edges come first.
    bits: Bits
    is_port: Flags  # Of each vertex.
    run: Mapping[str, Any] = field(default_factory=dict)  # How it was made, as plain JSON values.
    findings: Mapping[str, Any] = field(default_factory=dict)  # Stored ones: see `findings_of`.
    stored_schema: Mapping[str, Any] | None = None  # As JSON, if the result was read back with one.

    @classmethod
    def of_cover(
        cls, graph: Graph, cover: Iterable[tuple[Pattern, Int32s]], run: Mapping[str, Any] | None = None
    ) -> Self:
        """Measure a cover, after proving that it rebuilds the graph."""
        parts: dict[Pattern, list[Int32s]] = {}
        for pattern, images in cover:
            if len(images):
                parts.setdefault(pattern, []).append(images)
        images_of = {pattern: sorted_rows(np.concatenate(arrays)) for pattern, arrays in parts.items()}
        table = sorted(images_of, key=lambda p: (-len(p.edges) * len(images_of[p]), -len(images_of[p]), p))
        alphabet = Alphabet.of_graph(graph)
        if not all(alphabet.spells(pattern.vertices, pattern.edges) for pattern in table):
            raise LossyCoverError("the cover has a label that the graph lacks")
        blocks = [
            Block(np.array(alphabet.encode(p.vertices, p.edges), np.int64), images_of[p]) for p in table
        ]
        is_port = verify(graph, blocks) > 1
        total, model = length_of(graph, blocks, is_port)
        bits = Bits(total, model, total - model, baseline_bits(graph))
        embedding_count = sum(map(len, images_of.values()))
        rows = (
            Row(pattern, images, math.log2(embedding_count / len(images)), _ports(is_port[images]), graph.ids)
            for pattern, (_, images) in zip(table, blocks, strict=True)
        )
        return cls(graph, tuple(rows), bits, is_port, run or {})

    @classmethod
    def of_blocks(cls, graph: Graph, cover: Iterable[Block], run: Mapping[str, Any] | None = None) -> Self:
        alphabet = Alphabet.of_graph(graph)
        described = ((*alphabet.decode(images.shape[1], items), images) for items, images in cover)
        return cls.of_cover(graph, _canonical(described, graph.directed), run)

    @classmethod
    def of_embeddings(
        cls,
        directed: bool,
        table: Iterable[tuple[Sequence[Sequence[str]], Sequence[Edge], Sequence[Sequence[str]]]],
        member_of: Mapping[str, str] | None = None,
        classes: Mapping[str, str] | None = None,
        run: Mapping[str, Any] | None = None,
    ) -> Self:
        """From a stored result alone: each pattern's vertices, edges and embeddings as ids."""
        table = list(table)
        if any({*map(len, embeddings)} - {len(vertices)} for vertices, _, embeddings in table):
            raise InputError("an embedding has not as many vertices as its pattern")
        ids, members, numbers = _numbered(
            list(chain.from_iterable(chain.from_iterable(embeddings for *_, embeddings in table))), member_of
        )
        ends = np.cumsum([len(vertices) * len(embeddings) for vertices, _, embeddings in table], dtype=int)
        described = (
            (vertices, edges, flat.reshape(len(embeddings), len(vertices)))
            for (vertices, edges, embeddings), flat in zip(table, np.split(numbers, ends), strict=False)
        )
        cover = list(_canonical(described, directed))
        return cls.of_cover(_decoded(directed, ids, cover, members, classes), cover, run)

    @property
    def ratio(self) -> float:
        """The description's length, as a fraction of the length with singletons alone."""
        return self.bits.total / self.bits.baseline

    @cached_property
    def by_key(self) -> Mapping[str, Row]:
        return {row.key: row for row in self.patterns}

    def decoded_graph(self) -> Graph:
        """The graph, rebuilt from the cover."""
        graph = self.graph
        cover = [(row.pattern, row.images) for row in self.patterns]
        return _decoded(graph.directed, graph.ids, cover, graph.members, graph.classes)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {len(self.patterns):,} patterns, ratio {self.ratio:.1%}>"


def once_per_description(derive: Callable[[Description], Derived]) -> Callable[[Description], Derived]:
    """Keep what a function derives from a description for as long as that description lives."""
    derived: WeakKeyDictionary[Description, Derived] = WeakKeyDictionary()

    @wraps(derive)
    def remembering(description: Description) -> Derived:
        if description not in derived:
            derived[description] = derive(description)
        return derived[description]

    return remembering


def _canonical(
    described: Iterable[tuple[Sequence[Sequence[str]], Sequence[Edge], Int32s]], directed: bool
) -> Iterable[tuple[Pattern, Int32s]]:
    for vertices, edges, images in described:
        pattern, given = Pattern.numbered(vertices, edges, directed)
        yield pattern, images[:, given]


def sorted_rows(images: Int32s) -> Int32s:
    # Big-endian bytes sort as the numbers do, and one sort is faster than one for each column.
    rows, width = np.ascontiguousarray(images, ">i4"), images.shape[1]
    if width <= 2:  # Such a row is one number, and those sort faster still.
        numbers = rows.view(f">i{4 * width}").ravel().astype(f"i{4 * width}")
        numbers.sort()
        return numbers.astype(f">i{4 * width}").view(">i4").reshape(-1, width).astype(np.int32)
    return images[np.argsort(rows.view(f"S{4 * width}").ravel())]


def _ports(is_port: Flags) -> tuple[Port, ...]:
    usages = is_port.sum(axis=0).tolist()
    total = sum(usages)
    return tuple(
        Port(vertex, usage, math.log2(total / usage)) for vertex, usage in enumerate(usages) if usage
    )


def _numbered(
    mentions: list[str], member_of: Mapping[str, str] | None
) -> tuple[list[str], Coded[str] | None, Int32s]:
    """The distinct ids in the order of a `Graph`, their members, and the vertex that each mention is."""
    order = np.array(sorted(range(len(mentions)), key=mentions.__getitem__), np.int64)
    in_order, is_first = np.array(mentions, object)[order], np.ones(len(order), bool)
    is_first[1:] = in_order[1:] != in_order[:-1]
    ids, numbers = in_order[is_first], np.empty(len(order), np.int32)
    numbers[order] = np.cumsum(is_first) - 1
    if member_of is None:
        return ids.tolist(), None, numbers
    members = Coded.of(map(member_of.__getitem__, ids.tolist())).sorted()
    order = np.argsort(members.codes, kind="stable")
    return ids[order].tolist(), members.take(order), np.argsort(order).astype(np.int32)[numbers]


def _decoded(
    directed: bool,
    ids: Sequence[str],
    cover: Sequence[tuple[Pattern, Int32s]],
    members: Coded[str] | None,
    classes: Mapping[str, str] | None,
) -> Graph:
    usages = [len(images) for _, images in cover]
    ends = (images[:, [end for edge in p.edges for end in edge[:2]]] for p, images in cover)
    sources, targets = _flat(ends).reshape(-1, 2).T
    labels = _repeated([pattern.vertices for pattern, _ in cover], usages)
    return Graph.build(
        directed=directed,
        ids=ids,
        labels=_united(labels, _flat(images for _, images in cover), len(ids)),
        sources=sources,
        targets=targets,
        edge_labels=_repeated([[label for *_, label in pattern.edges] for pattern, _ in cover], usages),
        members=members,
        classes=classes,
    )


def _flat(arrays: Iterable[Int32s]) -> Int32s:
    return np.concatenate([np.zeros(0, np.int32), *arrays], axis=None)


def _repeated(runs: Sequence[Sequence[T]], times: Sequence[int]) -> Coded[T]:
    """Each run of values so many times over, end to end."""
    lengths = np.array([len(run) for run in runs], np.int64)
    places = spans(np.repeat(offsets(lengths)[:-1], times), np.repeat(lengths, times))
    return Coded.of(chain.from_iterable(runs)).take(places)


def _united(given: Coded[Labels], vertices: Int32s, vertex_count: int) -> Coded[Labels]:
    """Each vertex's labels, where `vertices[i]` is given those of `given[i]`."""
    has_labels = np.array([bool(names) for names in given.values], bool)[given.codes]
    given, vertices = given.take(has_labels), vertices[has_labels]
    codes = np.full(vertex_count, len(given.values), np.int32)
    codes[vertices] = given.codes
    differs = codes[vertices] != given.codes
    unions: dict[int, frozenset[str]] = {}
    for vertex, names in zip(vertices[differs].tolist(), given.take(differs), strict=True):
        unions[vertex] = (unions.get(vertex) or frozenset(given.values[codes[vertex]])).union(names)
    mixed = Coded.of(unions.values())
    codes[list(unions)] = len(given.values) + 1 + mixed.codes
    return Coded([*given.values, (), *map(tuple, mixed.values)], codes)
