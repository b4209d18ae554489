"""Building a graph piece by piece."""

from collections.abc import Iterable, Sequence
from itertools import compress, repeat
from typing import NamedTuple

import numpy as np

from graphmdl.arrays import Coded, Int32s, offsets
from graphmdl.model.graph import NO_LABEL, Graph, Labels, Properties

_NO_PROPERTIES: Properties = {}


class _Edges(NamedTuple):
    sources: Int32s
    targets: Int32s
    labels: Coded[str]
    properties: Sequence[Properties] | None


class GraphBuilder:
    """Collects vertices and edges, one at a time or as whole columns."""

    def __init__(self) -> None:
        self.numbers: dict[str, int] = {}
        self.labels: list[Labels] = []
        self.properties: list[Properties] = []
        self.members: list[str] = []
        self.classes: dict[str, str] = {}
        self.sources: list[int] = []
        self.targets: list[int] = []
        self.edge_labels: list[str] = []
        self.edge_properties: list[Properties] = []
        self.notes: list[str] = []
        self._batches: list[_Edges] = []

    def add_vertex(
        self, id: str, labels: Iterable[str] = (), properties: Properties | None = None, member: str = ""
    ) -> int:
        """Return the vertex's number. An id that is already there gains the labels and properties."""
        number = self.numbers.setdefault(id, len(self.labels))
        if number == len(self.labels):
            self.labels.append(tuple(labels))
            self.properties.append(properties or _NO_PROPERTIES)
            self.members.append(member)
        else:
            self.labels[number] += tuple(name for name in labels if name not in self.labels[number])
            if properties:
                self.properties[number] = {**self.properties[number], **properties}
        return number

    def add_vertices(
        self, ids: Sequence[str], labels: Sequence[Labels], properties: Sequence[Properties]
    ) -> None:
        """The ids must be new and distinct."""
        self.numbers.update(zip(ids, range(len(self.labels), len(self.labels) + len(ids)), strict=True))
        self.labels += labels
        self.properties += properties
        self.members += [""] * len(ids)

    def number_vertices(self, ids: Sequence[str]) -> Int32s:
        """The numbers of distinct ids. A new one becomes a vertex without labels."""
        found = np.fromiter(map(self.numbers.get, ids, repeat(-1)), np.int32, len(ids))
        is_new, first = found < 0, len(self.labels)
        new = list(compress(ids, is_new.tolist()))
        self.add_vertices(new, [()] * len(new), [_NO_PROPERTIES] * len(new))
        found[is_new] = np.arange(first, first + len(new))
        return found

    def add_edges(
        self, sources: Int32s, targets: Int32s, labels: Coded[str], properties: Sequence[Properties] | None
    ) -> None:
        self._batches.append(_Edges(sources, targets, labels, properties))

    def add_edge(
        self, source: int, target: int, label: str = NO_LABEL, properties: Properties | None = None
    ) -> None:
        self.sources.append(source)
        self.targets.append(target)
        self.edge_labels.append(label)
        self.edge_properties.append(properties or _NO_PROPERTIES)

    def build(self, directed: bool) -> Graph:
        ends = np.array(self.sources, np.int32), np.array(self.targets, np.int32)
        batches = [_Edges(*ends, Coded.of(self.edge_labels), self.edge_properties), *self._batches]
        starts = offsets(np.array([len(batch.labels.values) for batch in batches])).tolist()
        edge_labels = Coded(
            [label for batch in batches for label in batch.labels.values],
            np.concatenate(
                [batch.labels.codes + start for batch, start in zip(batches, starts, strict=False)]
            ),
        )
        edge_properties: list[Properties] = []
        if any(any(batch.properties or ()) for batch in batches):
            for batch in batches:
                edge_properties += batch.properties or [_NO_PROPERTIES] * len(batch.sources)
        return Graph.build(
            directed=directed,
            ids=list(self.numbers),
            labels=Coded.of(self.labels),
            sources=np.concatenate([batch.sources for batch in batches]),
            targets=np.concatenate([batch.targets for batch in batches]),
            edge_labels=edge_labels,
            members=Coded.of(self.members) if any(self.members) else None,
            classes=self.classes,
            properties=self.properties if any(self.properties) else None,
            edge_properties=edge_properties or None,
            notes=self.notes,
        )
