"""Noticing graphs that are labelled in another way than those that were learned from."""

from typing import NamedTuple

import numpy as np

from graphmdl.arrays import Flags, Int32s
from graphmdl.formats.files import listed
from graphmdl.model.graph import Graph
from graphmdl.text import counted


class KnownLabels(NamedTuple):
    vertex_labels: frozenset[str]
    edge_labels: frozenset[str]

    @classmethod
    def of(cls, graph: Graph) -> "KnownLabels":
        return cls(frozenset(graph.label_names), frozenset(graph.edge_labels.values))

    def warning(self, graph: Graph) -> str:
        """A sentence if some members have more new labels than known ones, on vertices or on edges."""
        members, label_sets, edge_labels = graph.member_codes, graph.labels, graph.edge_labels
        is_new = [bool(names) and self.vertex_labels.isdisjoint(names) for names in label_sets.values]
        if count := _mostly(np.array(is_new, bool)[label_sets.codes], members):
            return _sentence(count, graph, "vertex", {*graph.label_names} - self.vertex_labels)
        is_new = [label not in self.edge_labels for label in edge_labels.values]
        if count := _mostly(np.array(is_new, bool)[edge_labels.codes], members[graph.sources]):
            return _sentence(count, graph, "edge", {*edge_labels.values} - self.edge_labels)
        return ""


def _mostly(flags: Flags, owners: Int32s) -> int:
    """How many owners have the flag more often than not."""
    return int((2 * np.bincount(owners, flags) > np.bincount(owners)).sum())


def _sentence(count: int, graph: Graph, kind: str, unseen: set[str]) -> str:
    subject = f"{count:,} of {counted(graph.member_count, 'graph')} {'has' if count == 1 else 'have'}"
    labels = f"{kind} labels that training never saw ({listed(sorted(unseen))})"
    return f"{subject} mostly {labels}, so expect no useful answer there"
