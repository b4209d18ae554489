"""A whole graph as a host, cut into its members."""

import numpy as np

from graphmdl.arrays import Int32s, Int64s, offsets
from graphmdl.jit import Bundle
from graphmdl.matching.host import Host
from graphmdl.model.cover import labelled_vertices
from graphmdl.model.graph import Graph

# A pattern is *crowded* in a member where it has more embeddings than this, plus so many for each label.
MOST_EMBEDDINGS, MORE_FOR_EACH_LABEL = 10_000, 4


class IndexedGraph(Bundle):
    """Each member has one range of vertices and one of items. The first of equal parallel edges stands for
    all of them. Members that edges join count as one graph.
    """

    host: Host
    copies: Int32s  # Of each item: how many equal ones it stands for.
    member_count: int
    member_of: Int32s
    first_vertex: Int64s  # Of each member, and then the end.
    first_item: Int64s
    edge_counts: Int64s
    most_embeddings: Int64s

    def __init__(self, graph: Graph) -> None:
        members = graph.members
        if members is None or (members.codes[graph.sources] != members.codes[graph.targets]).any():
            self.allocate(graph.vertex_count, "member_of")
        else:
            self.member_of = members.codes
        self.first_vertex = offsets(np.bincount(self.member_of))
        self.member_count = len(self.first_vertex) - 1
        self.edge_counts = np.bincount(self.member_of[graph.sources], minlength=self.member_count)

        labelled = labelled_vertices(graph)
        items = np.stack(
            (
                np.r_[graph.sources, labelled],
                np.r_[graph.targets, labelled],
                np.r_[2 * graph.edge_labels.codes, 2 * graph.label_lists[1] + 1],
            )
        )
        items = items[:, np.argsort(self.member_of[items[0]], kind="stable")]
        self.first_item = np.searchsorted(self.member_of[items[0]], np.arange(self.member_count + 1))
        self.most_embeddings = MOST_EMBEDDINGS + MORE_FOR_EACH_LABEL * np.diff(self.first_item)

        host = self.host = Host.of(graph.directed, graph.vertex_count, list(items))
        if host.item_count:
            is_new = np.diff(items, prepend=-1).any(axis=0)
            first_copy = np.flatnonzero(is_new)[np.cumsum(is_new) - 1]
            host.arc_items = first_copy[host.arc_items]
            self.copies = np.bincount(first_copy, minlength=host.item_count).astype(np.int32)

    @property
    def is_collection(self) -> bool:
        return self.member_count > 1
