"""Covers as arrays: their singletons, their length in bits, and the proof that they lose nothing."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from graphmdl.arrays import Flags, Int32s, Int64s, groups, offsets
from graphmdl.errors import LossyCoverError
from graphmdl.model.canonical import Form
from graphmdl.model.graph import Graph, edge_keys
from graphmdl.model.items import (
    CODE_MASK,
    FIRST_SHIFT,
    MOST_VERTICES,
    SECOND_SHIFT,
    VERTEX_MASK,
    edge_item,
    label_item,
)
from graphmdl.model.ledger import Ledger, count_usage, model_bits, total_bits
from graphmdl.threads import batches, slices, sort_in_place, spread

_Counts = tuple[Int64s, int, Int64s]  # A pattern's items, its usage, and how often each vertex is a port.
_baselines: WeakKeyDictionary[Graph, float] = WeakKeyDictionary()


class Block(NamedTuple):
    """A pattern, as sorted items in a graph's alphabet, with its embeddings: a row of vertices each."""

    items: Int64s
    images: Int32s


class Length(NamedTuple):
    total: float
    model: float


def singleton_cover(graph: Graph) -> list[Block]:
    """The cover whose length is the baseline."""
    return [*edge_singletons(graph), *vertex_singletons(graph)]


def edge_singletons(graph: Graph, chosen: Flags | slice = slice(None)) -> Iterator[Block]:
    ends = np.stack((graph.sources[chosen], graph.targets[chosen]), axis=1)
    if not graph.directed:
        is_port = graph.item_counts > 1
        ends = np.where(is_port[ends[:, :1]], ends, ends[:, ::-1])
    for kind, rows in groups(2 * graph.edge_labels.codes[chosen] + (ends[:, 0] != ends[:, 1])):
        label, second = divmod(kind, 2)
        yield Block(np.array([edge_item(0, second, label)]), ends[rows, : second + 1])


def vertex_singletons(graph: Graph, chosen: Flags | slice = slice(None)) -> Iterator[Block]:
    """For the chosen places of `graph.label_lists`, and for every isolated vertex with no label."""
    vertices = labelled_vertices(graph)[chosen]
    for label, rows in groups(graph.label_lists[1][chosen]):
        yield Block(np.array([label_item(0, label)]), vertices[rows, None])
    bare = np.flatnonzero(graph.item_counts == 0).astype(np.int32)
    if len(bare):
        yield Block(np.zeros(0, np.int64), bare[:, None])


def renumbered(graph: Graph, blocks: Iterable[Block]) -> Iterator[Block]:
    """The blocks in canonical numbering, so that isomorphic patterns have equal items."""
    form = Form(graph.directed, MOST_VERTICES, 0)
    for items, images in blocks:
        canonical, number = form.canonicalize(images.shape[1], items)
        yield Block(canonical.copy(), images[:, number.argsort()])


def labelled_vertices(graph: Graph) -> Int32s:
    """The vertex of each place of `graph.label_lists`."""
    return np.repeat(np.arange(graph.vertex_count, dtype=np.int32), np.diff(graph.label_lists[0]))


def uses_of_vertices(graph: Graph, images: Iterable[Int32s]) -> Int64s:
    """How many embeddings hold each vertex. Those with two or more are the port vertices."""
    uses = np.zeros(graph.vertex_count, np.int64)
    for rows in images:
        np.add.at(uses, rows.ravel(), 1)
    return uses


def length_of(graph: Graph, cover: Sequence[Block], is_port: Flags | None = None) -> Length:
    """The description length of a cover. `is_port` spares counting the uses of vertices again."""
    if is_port is None:
        is_port = uses_of_vertices(graph, (block.images for block in cover)) > 1
    counts = ((items, len(images), is_port[images].sum(axis=0)) for items, images in cover)
    return _length(graph, counts, int(is_port.sum()))


def baseline_bits(graph: Graph) -> float:
    """The length of `singleton_cover`, from counts alone. It is kept for as long as the graph lives."""
    if graph not in _baselines:
        is_port = graph.item_counts > 1
        _baselines[graph] = _length(graph, _singleton_counts(graph, is_port), int(is_port.sum())).total
    return _baselines[graph]


def _singleton_counts(graph: Graph, is_port: Flags) -> Iterator[_Counts]:
    label_count = len(graph.edge_labels.values)

    def count_edges(rows: slice) -> Int64s:
        """By label, by whether they have two ends, and by whether the first and the second is a port."""
        sources, targets = graph.sources[rows], graph.targets[rows]
        first, second = is_port[sources], is_port[targets]
        if not graph.directed:
            first, second = first | second, first & second
        kinds = 8 * graph.edge_labels.codes[rows] + 4 * (sources != targets) + 2 * first + second
        return np.bincount(kinds, minlength=8 * label_count)

    edges = sum(spread(count_edges, slices(graph.edge_count)), np.zeros(8 * label_count, np.int64))
    for kind, counts in enumerate(edges.reshape(-1, 2, 2)):
        label, second = divmod(kind, 2)
        if usage := int(counts.sum()):
            port_usage = np.array([counts[1].sum(), counts[:, 1].sum()])
            yield np.array([edge_item(0, second, label)]), usage, port_usage[: second + 1]
    starts, labels = graph.label_lists
    usages = np.bincount(labels)
    inner = np.bincount(labels[starts[:-1][~is_port & (starts[1:] > starts[:-1])]], minlength=len(usages))
    for label in np.flatnonzero(usages).tolist():
        yield np.array([label_item(0, label)]), int(usages[label]), usages[label, None] - inner[label]
    if bare := int((graph.item_counts == 0).sum()):
        yield np.zeros(0, np.int64), bare, np.zeros(1, np.int64)


def _length(graph: Graph, counts: Iterable[_Counts], port_vertices: int) -> Length:
    ledger = Ledger(graph)
    for items, usage, port_usage in counts:
        pattern = ledger.add_pattern(len(port_usage), items)
        count_usage(ledger, pattern, usage)
        first_role = ledger.patterns["first_role"][pattern]
        ledger.port_usage[first_role : first_role + len(port_usage)] += port_usage
    ledger.port_edges, ledger.port_vertices = ledger.port_usage.sum(), port_vertices
    return Length(total_bits(ledger), model_bits(ledger))


def spelled_edges(block: Block, directed: bool) -> tuple[Int32s, Int32s, Int64s]:
    """The sources and the targets of each embedding's edges, and the label of each column."""
    items, images = block
    edges = items[items & 1 == 0]
    sources, targets = images[:, edges >> FIRST_SHIFT], images[:, edges >> SECOND_SHIFT & VERTEX_MASK]
    if not directed:
        sources, targets = np.minimum(sources, targets), np.maximum(sources, targets)
    return sources, targets, (edges & CODE_MASK) >> 1


def spelled_labels(graph: Graph, block: Block) -> Int64s:
    """Each embedding's vertex labels as places in `graph.label_lists`, or -1 where the vertex lacks one."""
    items, images = block
    starts, labels = graph.label_lists
    spelled = items[items & 1 == 1]
    vertices, wanted = images[:, spelled >> FIRST_SHIFT], (spelled & CODE_MASK) >> 1
    places, ends = starts[vertices], starts[1:][vertices]
    while len(spelled) and (is_wide := ends - places > 1).any():  # Bisect the labels of each vertex.
        middles = (places + ends) >> 1
        is_above = labels.take(middles, mode="clip") > wanted
        places = np.where(is_wide & ~is_above, middles, places)
        ends = np.where(is_wide & is_above, middles, ends)
    return np.where((places < ends) & (labels.take(places, mode="clip") == wanted), places, -1)


def spelled_keys(graph: Graph, block: Block) -> tuple[Int64s, Int64s]:
    """The edges and the vertex labels that each embedding spells, in the terms of `graph_keys`."""
    labels = block.items[block.items & 1 == 1]
    vertices = block.images[:, labels >> FIRST_SHIFT].astype(np.int64)
    return _spelled_edge_keys(graph, block), vertices * len(graph.label_names) + ((labels & CODE_MASK) >> 1)


def _spelled_edge_keys(graph: Graph, block: Block) -> Int64s:
    return edge_keys(*spelled_edges(block, graph.directed), graph.vertex_count, len(graph.edge_labels.values))


def graph_keys(graph: Graph) -> tuple[Int64s, Int64s]:
    """One integer for each edge, and one for each place of `graph.label_lists`. Both come sorted."""
    sizes = graph.vertex_count, len(graph.edge_labels.values)
    return (
        edge_keys(graph.sources, graph.targets, graph.edge_labels.codes, *sizes),
        labelled_vertices(graph).astype(np.int64) * len(graph.label_names) + graph.label_lists[1],
    )


def verify(graph: Graph, cover: Sequence[Block]) -> Int64s:
    """Decode the cover, and raise unless that gives the graph. Return `uses_of_vertices`."""
    pieces = [Block(items, images[rows]) for items, images in cover for rows in slices(*images.shape)]
    ends = offsets(
        np.array([len(images) * np.count_nonzero(items & 1 == 0) for items, images in pieces], int)
    )
    keys, is_spelled = np.empty(ends[-1], np.int64), np.zeros(len(graph.label_lists[1]), bool)

    def decode(numbers: range) -> None:
        for number in numbers:
            in_order = np.sort(pieces[number].images, axis=1)
            if (in_order[:, 1:] == in_order[:, :-1]).any():
                raise LossyCoverError("an embedding holds one vertex twice")
            keys[ends[number] : ends[number + 1]] = _spelled_edge_keys(graph, pieces[number]).ravel()
            places = spelled_labels(graph, pieces[number])
            is_false.append(bool((places < 0).any()))
            is_spelled[places[places >= 0]] = True

    def has_edges(rows: slice) -> bool:
        edges = graph.sources[rows], graph.targets[rows], graph.edge_labels.codes[rows]
        return np.array_equal(
            keys[rows], edge_keys(*edges, graph.vertex_count, len(graph.edge_labels.values))
        )

    is_false: list[bool] = []
    list(spread(decode, batches([piece.images.size for piece in pieces])))
    sort_in_place(keys)
    if len(keys) != graph.edge_count or not all(spread(has_edges, slices(len(keys)))):
        raise LossyCoverError("the cover does not use each edge of the graph exactly once")
    if any(is_false) or not is_spelled.all():
        raise LossyCoverError("the cover does not give each vertex its labels")
    uses = uses_of_vertices(graph, (block.images for block in cover))
    if not uses.all():
        raise LossyCoverError("the cover leaves out a vertex")
    return uses
