"""Kinds: which vertices each has, and how they nest."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import permutations

import numpy as np

from graphmdl.arrays import Coded, Flags
from graphmdl.model.graph import Graph, Labels
from graphmdl.model.view import View
from graphmdl.schema.records import MOST_COMPARED_KINDS, EdgeTest, Kind
from graphmdl.schema.sets import Sets


def kind_labels(graph: Graph) -> list[Labels]:
    """The graph's sets of labels, without those that `--keys` makes: a schema tells of those as properties.

    A real label may look like one, as `.NET` does. It is told apart by a vertex that lacks the key.
    """
    made = {name for name in graph.label_names if name[:1] == "." and name[:2] != ".." and "=" not in name}
    if made and graph.properties:
        by_keys = View(keys=True)
        for cell, vertex in zip(*np.unique(graph.labels.codes, return_index=True), strict=True):
            made -= set(graph.labels.values[cell]).difference(by_keys.labels_of((), graph.properties[vertex]))
    return [tuple(name for name in labels if name not in made) for labels in graph.labels.values]


def unlabelled(graph: Graph, kinds: Iterable[Kind] = ()) -> Flags:
    """Whether each vertex lacks a label that makes a kind, or that one of `kinds` has."""
    known = {kind.label for kind in kinds}
    cells = zip(kind_labels(graph), graph.labels.values, strict=True)
    return np.array([not own and known.isdisjoint(labels) for own, labels in cells], bool)[graph.labels.codes]


class Membership:
    """Which vertices of a graph each kind has. The kinds may come from the schema of another graph.

    A kind's number is its place in `kinds`. `sets.of_cell` lists a vertex's kinds, the smallest first.
    """

    def __init__(self, graph: Graph, kinds: Sequence[Kind]) -> None:
        self.graph, self.kinds = graph, kinds
        self.number = {kind.name: number for number, kind in enumerate(kinds)}
        of_label = {kind.label: number for number, kind in enumerate(kinds) if kind.label is not None}
        of_cell = [
            sorted((of_label[name] for name in labels if name in of_label), key=lambda k: (kinds[k].count, k))
            for labels in graph.labels.values
        ]
        cells, left = graph.labels.codes.copy(), unlabelled(graph, kinds)
        for kind in sorted((kind for kind in kinds if kind.label is None), key=lambda kind: not kind.test):
            taken = left & meeting(graph, kind.test) if kind.test else left
            cells[taken], left = len(of_cell), left & ~taken
            of_cell.append([self.number[kind.name]])
        self.sets = Sets(len(kinds), cells, of_cell)
        self._cells_of: dict[str, Flags] = {}

    def cells_of(self, name: str) -> Flags:
        """Whether each cell of `sets` lies in a kind."""
        if name not in self._cells_of:
            self._cells_of[name] = self.sets.cells_in(self.number[name])
        return self._cells_of[name]

    def vertices_of(self, name: str | None) -> Flags:
        """Whether each vertex is of a kind. None stands for any vertex."""
        return (
            np.ones(self.graph.vertex_count, bool) if name is None else self.cells_of(name)[self.sets.cells]
        )

    @cached_property
    def specific(self) -> Coded[str | None]:
        """The name of each vertex's smallest kind, or None where it is of no kind."""
        names = Coded.of([self.kinds[kinds[0]].name if kinds else None for kinds in self.sets.of_cell])
        return names.take(self.sets.cells)


def meeting(graph: Graph, test: EdgeTest) -> Flags:
    """Whether each vertex meets a test. In an undirected graph, either end of an edge does."""
    meets = np.zeros(graph.vertex_count, bool)
    if test.type in graph.edge_labels.values:
        edges = graph.edge_labels.codes == graph.edge_labels.values.index(test.type)
        for ends, forward in (graph.sources, True), (graph.targets, False):
            if forward == test.forward or not graph.directed:
                meets[ends[edges]] = True
    return meets


def labelled_kinds(graph: Graph) -> list[Kind]:
    """One kind for each label, the largest first. Of kinds that are equal, the first holds the others."""
    cells_of: defaultdict[str, list[int]] = defaultdict(list)
    labels_of_cell = kind_labels(graph)
    for cell, labels in enumerate(labels_of_cell):
        for label in labels:
            cells_of[label].append(cell)
    cell_sizes = graph.labels.counts().tolist()
    count = {label: sum(map(cell_sizes.__getitem__, cells)) for label, cells in cells_of.items()}
    in_order = sorted(count, key=lambda label: (-count[label], label))
    first_with: dict[tuple[int, ...], str] = {}
    twin = {label: first_with.setdefault(tuple(cells_of[label]), label) for label in in_order}
    label_sets = [{twin[label] for label in labels} for labels in labels_of_cell]
    above = {
        label: set.intersection(*map(label_sets.__getitem__, cells)) - {label}
        for cells, label in first_with.items()
    }
    kinds = []
    for label in in_order:
        if twin[label] != label:
            nearest = {twin[label]}
        else:
            nearest = above[label].difference(*(above[other] for other in above[label]))
        kinds.append(Kind(label, label, None, count[label], tuple(sorted(nearest))))

    compared = set(list(first_with.values())[:MOST_COMPARED_KINDS])
    shared: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for names, size in zip(label_sets, cell_sizes, strict=True):
        for one, other in permutations(sorted(names & compared), 2):
            if other not in above[one] and one not in above[other]:
                shared[one][other] += size
    return [
        replace(kind, overlaps=dict(shared[kind.name].most_common())) if kind.name in shared else kind
        for kind in kinds
    ]


def distinct_kinds(membership: Membership) -> list[list[int]]:
    """The kinds of each cell, the smallest first, without those that have just the vertices of another."""
    kinds, number = membership.kinds, membership.number
    is_twin = [any(kinds[number[name]].count == kind.count for name in kind.within) for kind in kinds]
    return [[kind for kind in of_cell if not is_twin[kind]] for of_cell in membership.sets.of_cell]
