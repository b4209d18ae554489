"""Starting from an earlier summary: which of its embeddings still hold."""

from collections.abc import Iterator
from itertools import repeat
from typing import NamedTuple

import numpy as np

from graphmdl.arrays import Flags, Int64s, offsets
from graphmdl.errors import InputError
from graphmdl.model.alphabet import Alphabet
from graphmdl.model.cover import Block, edge_singletons, graph_keys, spelled_keys, vertex_singletons
from graphmdl.model.description import Description
from graphmdl.model.graph import Graph


class Resumed(NamedTuple):
    kept: list[Block]  # The embeddings that still hold,
    loose: list[Block]  # and singletons for the rest of the graph.
    kept_edges: int
    broken_edges: int  # Of the earlier embeddings that no longer hold.


def resumed_cover(graph: Graph, previous: Description, most_vertices: int) -> Resumed:
    if previous.graph.directed != graph.directed:
        raise InputError("the earlier summary and the graph are not both directed or both undirected")
    blocks = list(_translated(graph, previous, most_vertices))
    spelled = [spelled_keys(graph, block) for block in blocks]
    embedding_count = sum(len(block.images) for block in blocks)
    edge_keys, label_keys = graph_keys(graph)
    edges, edge_owners = _claims([keys for keys, _ in spelled])
    labels, label_owners = _claims([keys for _, keys in spelled])
    has_edge = np.bincount(edge_owners, minlength=embedding_count) > 0
    alone = ~has_edge[label_owners]

    holds = np.ones(embedding_count, bool)
    edge_places = _places(edge_keys, edges, exclusive=True)
    label_places = _places(label_keys, labels, exclusive=False)
    holds[edge_owners[edge_places < 0]] = holds[label_owners[label_places < 0]] = False
    holds[label_owners[alone][_places(label_keys, labels[alone], exclusive=True) < 0]] = False

    loose_edges = _all_but(len(edge_keys), edge_places[holds[edge_owners]])
    loose_labels = _all_but(len(label_keys), label_places[holds[label_owners]])
    starts = offsets(np.array([len(block.images) for block in blocks]))
    kept = [
        Block(items, images[holds[start:][: len(images)]])
        for (items, images), start in zip(blocks, starts, strict=False)
    ]
    loose = [*edge_singletons(graph, loose_edges), *vertex_singletons(graph, loose_labels)]
    kept_edges = graph.edge_count - int(loose_edges.sum())
    kept = [block for block in kept if len(block.images)]
    return Resumed(kept, loose, kept_edges, previous.graph.edge_count - kept_edges)


def _translated(graph: Graph, previous: Description, most_vertices: int) -> Iterator[Block]:
    """The earlier embeddings whose vertices and labels the graph has, in its numbers."""
    if previous.graph.ids == graph.ids:
        renumber = np.arange(graph.vertex_count, dtype=np.int32)
    else:
        number = dict(zip(graph.ids, range(graph.vertex_count), strict=True))
        renumber = np.fromiter(map(number.get, previous.graph.ids, repeat(-1)), np.int32)
    alphabet = Alphabet.of_graph(graph)
    for row in previous.patterns:
        if (
            row.pattern.size
            and len(row.vertices) <= most_vertices
            and alphabet.spells(row.vertices, row.edges)
        ):
            images = renumber[row.images]
            yield Block(np.array(alphabet.encode(row.vertices, row.edges)), images[(images >= 0).all(axis=1)])


def _claims(keys: list[Int64s]) -> tuple[Int64s, Int64s]:
    """All blocks' keys in one sorted array, and the embedding that claims each."""
    flat = np.concatenate([np.zeros(0, np.int64), *(rows.ravel() for rows in keys)])
    widths = np.repeat([rows.shape[1] for rows in keys], [len(rows) for rows in keys]).astype(int)
    order = np.argsort(flat)
    return flat[order], np.repeat(np.arange(len(widths)), widths)[order]


def _places(keys: Int64s, claims: Int64s, exclusive: bool) -> Int64s:
    """Where each claim stands among the keys, or -1. Equal exclusive claims need as many equal keys."""
    places = np.searchsorted(keys, claims)
    if exclusive:
        places += np.arange(len(claims)) - np.searchsorted(claims, claims)
    return np.where(np.append(keys, -1)[places.clip(max=len(keys))] == claims, places, -1)


def _all_but(count: int, places: Int64s) -> Flags:
    flags = np.ones(count, bool)
    flags[places] = False
    return flags
