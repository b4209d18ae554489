"""Numbering each member's vertices by its structure alone.

A greedy cover depends on the order of the vertices. In this order, isomorphic members get the same one.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from graphmdl.arrays import Int64s, offsets
from graphmdl.model.canonical import Form
from graphmdl.model.cover import labelled_vertices
from graphmdl.model.graph import Graph, edge_keys
from graphmdl.model.items import FIRST_SHIFT, MOST_VERTICES, SECOND_SHIFT

_MOST_ITEMS = 32 * MOST_VERTICES  # A member with more edges and labels, or vertices, keeps its own order.


def canonically_numbered(graph: Graph) -> Graph:
    """The same graph without its properties. Its ids are kept, and so they are no longer sorted."""
    number = _canonical_numbers(graph)
    order, sources, targets = number.argsort(), number[graph.sources], number[graph.targets]
    if not graph.directed:
        sources, targets = np.minimum(sources, targets), np.maximum(sources, targets)
    labels = graph.edge_labels
    edges = edge_keys(sources, targets, labels.codes, graph.vertex_count, len(labels.values)).argsort()
    return replace(
        graph,
        ids=list(map(graph.ids.__getitem__, order.tolist())),
        labels=graph.labels.take(order),
        sources=sources[edges].astype(np.int32),
        targets=targets[edges].astype(np.int32),
        edge_labels=labels.take(edges),
        properties=None,
        edge_properties=None,
    )


def _canonical_numbers(graph: Graph) -> Int64s:
    members, labelled = graph.member_codes, labelled_vertices(graph)
    number, first_vertex = np.arange(graph.vertex_count), offsets(np.bincount(members))
    inside = members[graph.sources] == members[graph.targets]
    firsts, seconds = np.r_[graph.sources[inside], labelled], np.r_[graph.targets[inside], labelled]
    codes = np.r_[
        _codes(graph.edge_labels.values)[graph.edge_labels.codes[inside]],
        _codes(graph.label_names)[graph.label_lists[1]] + 1,
    ]
    owners = members[firsts]
    starts = first_vertex[owners]
    items = (firsts - starts) << FIRST_SHIFT | (seconds - starts) << SECOND_SHIFT | codes
    items = items[owners.argsort(kind="stable")]
    item_spans = pairwise(offsets(np.bincount(owners, minlength=graph.member_count)).tolist())
    form = Form(graph.directed, MOST_VERTICES, 0)
    for (start, end), (first, last) in zip(pairwise(first_vertex.tolist()), item_spans, strict=True):
        if end - start <= MOST_VERTICES and last - first <= _MOST_ITEMS:
            number[start:end] = start + form.canonicalize(end - start, items[first:last])[1]
    return number


def _codes(labels: Sequence[str]) -> Int64s:
    """Even codes that come from the labels' text, so that they do not depend on the other members."""
    digests = (hashlib.blake2b(label.encode(errors="surrogatepass"), digest_size=4) for label in labels)
    return np.array([int.from_bytes(digest.digest()) >> 2 << 1 for digest in digests], np.int64)
