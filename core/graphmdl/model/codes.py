"""What the description length takes from the graph itself, apart from any cover."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from graphmdl.arrays import Floats
from graphmdl.model.graph import Graph


class GraphCodes(NamedTuple):
    """All that is needed to price a pattern. With these, a part of a graph is priced as the whole is."""

    directed: bool
    code_bits: Floats  # Of each item code: edge labels at the even places, and vertex labels at the odd ones.
    most_parallel: int  # The most edges between one pair of vertices.
    has_loop: bool
    item_count: int  # Edges and vertex labels together.


_known: WeakKeyDictionary[Graph, GraphCodes] = WeakKeyDictionary()


def codes_of(graph: Graph) -> GraphCodes:
    """A graph's codes. They are counted once, and kept for as long as the graph lives."""
    if graph not in _known:
        _known[graph] = _counted(graph)
    return _known[graph]


def _counted(graph: Graph) -> GraphCodes:
    by_kind = graph.edge_labels.counts(), np.bincount(graph.label_lists[1])
    code_bits = np.zeros(2 * max(map(len, by_kind)))
    for kind, counts in enumerate(by_kind):
        code_bits[kind : 2 * len(counts) : 2] = np.log2(counts.sum() / counts)
    sources, targets = graph.sources, graph.targets
    repeats = np.flatnonzero((sources[1:] == sources[:-1]) & (targets[1:] == targets[:-1]))
    run_starts = np.flatnonzero(np.diff(repeats, prepend=-2) > 1)
    most_parallel = 1 + int(np.diff(run_starts, append=len(repeats)).max(initial=0))
    item_count = graph.edge_count + len(graph.label_lists[1])
    return GraphCodes(graph.directed, code_bits, most_parallel, bool((sources == targets).any()), item_count)
