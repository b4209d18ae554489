"""Cutting a graph's edges, or a cover's embeddings, into parts. A cut depends on nothing else."""

from collections.abc import Sequence
from copy import copy
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from graphmdl.arrays import Coded, Int32s, Int64s, groups, offsets
from graphmdl.model.cover import Block
from graphmdl.model.graph import Graph, Labels
from graphmdl.search.growing.starts import STARTS
from graphmdl.search.parts.clusters import levels_of, parts_of_vertices
from graphmdl.threads import for_slices

# A port with more embeddings could overfill a part, so an embedding rather goes with a vertex of its own.
_MOST_USES_OF_AN_OWNER = 1024


class Part(NamedTuple):
    """Some embeddings of a large graph's cover, with their vertices numbered from 0."""

    vertices: Int32s  # Their numbers in the whole graph.
    label_sets: Int32s  # Of each vertex, as a code of the whole graph's `labels`.
    border: Int32s  # The vertices that other parts hold too.
    cover: list[Block]

    def in_whole_graph(self, cover: Sequence[Block]) -> list[Block]:
        """A cover of this part, with the vertex numbers of the whole graph."""
        return [Block(items, self.vertices[images]) for items, images in cover]


class Cut(Protocol):
    """Parts that are made on demand, so that only those under search take memory."""

    count: int

    def part(self, number: int) -> Part: ...


class EdgeCut:
    """Each edge goes with its end of lower degree, and so hubs become the borders between parts."""

    def __init__(self, graph: Graph, count: int) -> None:
        self.graph, self.count = graph, count
        self.start = "labelled"
        sources, targets = graph.sources, graph.targets
        parts, edge_parts = _parts_of_edges(graph, count)
        self._edges = _rows_by_part(edge_parts, count)
        # A vertex's home is one of the parts that have an edge of it. Labels that start alone start there.
        parts[sources] = edge_parts
        parts[targets] = edge_parts
        isolated = np.flatnonzero(graph.degrees == 0).astype(np.int32)
        self._homes = parts
        self._isolated = [isolated[rows] for rows in _rows_by_part(parts[isolated], count)]

    def with_start(self, start: str) -> "EdgeCut":
        """The same cut, whose parts are given this one of the `STARTS` as their cover."""
        other = copy(self)
        other.start = start
        return other

    def piece(self, number: int) -> tuple[Int32s, Graph]:
        """A part's vertices, and its edges as a graph of their own."""
        graph, edges = self.graph, self._edges[number]
        vertices, (sources, targets, _) = _renumbered(
            [graph.sources[edges], graph.targets[edges], self._isolated[number]]
        )
        labels, edge_labels = graph.labels.take(vertices), graph.edge_labels.take(edges)
        return vertices, nameless_graph(graph.directed, labels, sources, targets, edge_labels)

    def part(self, number: int) -> Part:
        vertices, piece = self.piece(number)
        is_home = self._homes[vertices] == number
        cover = [
            Block(items, images[is_home[images[:, 0]]] if (items & 1).all() else images)
            for items, images in STARTS[self.start](piece)
        ]
        border = np.flatnonzero(piece.degrees < self.graph.degrees[vertices]).astype(np.int32)
        return Part(vertices, piece.labels.codes, border, [block for block in cover if len(block.images)])


class CoverCut:
    """Each embedding goes with its quietest port, so those that an earlier cut kept apart can meet."""

    def __init__(self, graph: Graph, cover: Sequence[Block], uses: Int64s, count: int) -> None:
        """`uses` tells how many embeddings hold each vertex."""
        self.graph, self.uses, self.count = graph, uses, count
        is_port = uses > 1
        levels = levels_of(np.where(is_port, uses, _MOST_USES_OF_AN_OWNER))

        def link(block: Block) -> tuple[Int32s, Int32s, Int32s]:
            """The owner of each embedding, and the links from owners to the other ports."""
            images = block.images
            owners = images[np.arange(len(images)), levels[images].argmin(axis=1), None]
            is_linked = is_port[images] & (images != owners)
            return owners.ravel(), np.broadcast_to(owners, images.shape)[is_linked], images[is_linked]

        owners, firsts, seconds = zip(*map(link, cover), strict=True)
        weights = np.zeros(len(uses), np.int64)
        for block, own in zip(cover, owners, strict=True):
            np.add.at(weights, own, block.images.shape[1])
        ports = np.concatenate(seconds)
        parts = parts_of_vertices(weights, np.concatenate(firsts), ports, levels[ports], count)
        self._blocks: list[list[tuple[Block, Int64s]]] = [[] for _ in range(count)]
        for block, own in zip(cover, owners, strict=True):
            for number, rows in groups(parts[own]):
                self._blocks[number].append((block, rows))

    def part(self, number: int) -> Part:
        blocks = self._blocks[number]
        vertices, images = _renumbered([block.images[rows] for block, rows in blocks])
        own_uses = np.bincount(np.concatenate([np.zeros(0, np.int32), *images], axis=None))
        border = np.flatnonzero(own_uses < self.uses[vertices]).astype(np.int32)
        cover = [Block(block.items, own) for (block, _), own in zip(blocks, images, strict=True)]
        return Part(vertices, self.graph.labels.codes[vertices], border, cover)


def _parts_of_edges(graph: Graph, count: int) -> tuple[Int32s, NDArray[np.unsignedinteger]]:
    """The part of each vertex and of each edge."""
    sources, targets, levels = graph.sources, graph.targets, levels_of(graph.degrees)
    owners, edge_levels = np.empty_like(sources), np.empty(len(sources), np.uint8)

    def choose_owners(rows: slice) -> None:
        of_sources, of_targets = levels[sources[rows]], levels[targets[rows]]
        owners[rows] = np.where(of_sources <= of_targets, sources[rows], targets[rows])
        edge_levels[rows] = np.maximum(of_sources, of_targets)

    for_slices(len(sources), choose_owners)
    weights = (graph.degrees == 0).astype(np.int64)
    np.add.at(weights, owners, 1)
    parts = parts_of_vertices(weights, sources, targets, edge_levels, count)
    return parts, parts.astype(np.min_scalar_type(count))[owners]


def nameless_graph(
    directed: bool, labels: Coded[Labels], sources: Int32s, targets: Int32s, edge_labels: Coded[str]
) -> Graph:
    """A part as a graph. It keeps all labels of the whole graph, used or not, and so their numbers."""
    return Graph(directed, [""] * len(labels), labels, sources, targets, edge_labels)


def _rows_by_part(parts: NDArray[np.integer], count: int) -> list[Int32s]:
    order = np.argsort(parts, kind="stable").astype(np.int32)
    sizes = np.zeros(count, np.int64)
    np.add.at(sizes, parts, 1)
    return np.split(order, offsets(sizes)[1:-1])


def _renumbered(arrays: Sequence[Int32s]) -> tuple[Int32s, list[Int32s]]:
    """The distinct vertices of these arrays in order, and the arrays as places among them."""
    flat = np.concatenate([np.zeros(0, np.int32), *arrays], axis=None)
    # Sorting each vertex with its place as one number is several times faster than an indirect sort.
    pairs = np.sort(flat.astype(np.int64) << 32 | np.arange(len(flat)))
    in_order = (pairs >> 32).astype(np.int32)
    is_first = np.diff(in_order, prepend=-1) != 0
    numbers = np.empty(len(flat), np.int32)
    numbers[pairs & (1 << 32) - 1] = np.cumsum(is_first, dtype=np.int32) - 1
    pieces = np.split(numbers, np.cumsum([array.size for array in arrays], dtype=np.int64))
    return in_order[is_first], [
        piece.reshape(array.shape) for piece, array in zip(pieces, arrays, strict=False)
    ]
