"""The covers that a fresh search starts from. Neither always wins."""

import numpy as np

from graphmdl.arrays import Coded, Flags, Int64s, groups
from graphmdl.model.alphabet import Alphabet
from graphmdl.model.cover import Block, edge_singletons, labelled_vertices, vertex_singletons
from graphmdl.model.graph import Graph, Labels
from graphmdl.search.growing.unions import MOST_ITEMS
from graphmdl.search.tuning import TUNING


def labelled_cover(graph: Graph) -> list[Block]:
    """Each edge with all labels of both its ends. A very large set of labels is a pattern of its own."""
    is_whole = _sizes(graph.labels) > TUNING.most_labels_copied
    ends = np.stack((graph.sources, graph.targets), axis=1)
    if not graph.directed:  # Equal kinds of edge in one direction, and else the port first.
        rank = 2 * graph.labels.codes[ends] + (graph.degrees[ends] < 2)
        ends = np.where(rank[:, :1] > rank[:, 1:], ends[:, ::-1], ends)
    columns = *graph.labels.codes[ends].T, graph.edge_labels.codes, ends[:, 0] != ends[:, 1]
    sizes = len(graph.labels.values), len(graph.labels.values), len(graph.edge_labels.values) or 1, 2
    alphabet, blocks = Alphabet.of_graph(graph), []
    for kind, rows in groups(np.asarray(np.ravel_multi_index(columns, sizes))):
        images = ends[rows, : 1 + kind % 2]
        vertices = [
            () if is_whole[code] else graph.labels.values[code] for code in graph.labels.codes[images[0]]
        ]
        items = alphabet.encode(vertices, [(0, kind % 2, graph.edge_labels[rows[0]])])
        blocks.append(Block(np.array(items), images))
    return [*blocks, *_label_blocks(graph, is_whole, graph.degrees == 0)]


def near_singleton_cover(graph: Graph) -> list[Block]:
    """Singletons, but a common or a very large set of labels is one pattern: merging would take long."""
    sizes = _sizes(graph.labels)
    is_whole = (graph.labels.counts() >= TUNING.common_label_set) & (sizes > 1) | (sizes > MOST_ITEMS)
    return [*edge_singletons(graph), *_label_blocks(graph, is_whole, np.ones(graph.vertex_count, bool))]


def _sizes(labels: Coded[Labels]) -> Int64s:
    return np.array([len(names) for names in labels.values])


def _label_blocks(graph: Graph, is_whole: Flags, is_wanted: Flags) -> list[Block]:
    """One pattern for each label set that `is_whole`, and singletons for the other wanted vertices."""
    alphabet, labels = Alphabet.of_graph(graph), graph.labels
    whole = [
        Block(np.array(alphabet.encode([labels.values[code]], [])), vertices[:, None].astype(np.int32))
        for code, vertices in groups(labels.codes)
        if is_whole[code]
    ]
    is_apart = is_wanted & ~is_whole[labels.codes]
    return [*whole, *vertex_singletons(graph, is_apart[labelled_vertices(graph)])]


STARTS = {"labelled": labelled_cover, "singletons": near_singleton_cover}
