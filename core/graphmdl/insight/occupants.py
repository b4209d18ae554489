"""Who really stands at each vertex of a pattern, and what can truly be said of all of them.

A pattern may leave a vertex's labels to other embeddings, so its own labels do not tell a city from a
country. Here the graph's vertices are put into *sorts*, by their label set and their inferred kind, and the
sorts are read off the embeddings.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from graphmdl.arrays import Coded, Flags, Int32s, Int64s, groups, spans
from graphmdl.insight.wording import ANY, label_name, name_of_labels
from graphmdl.model.graph import Graph, Labels
from graphmdl.schema.kinds import Membership
from graphmdl.schema.records import EdgeTest, Kind

Sorts = frozenset[int]
Role = tuple[str, bool]  # An edge label, and whether the edge is outgoing.

_MOST_CHOICES = 5  # A place with more kinds than this is called a vertex.
_MOST_STEPS = 20


class Place(NamedTuple):
    """What a shape says of one of its vertices. Its text, its picture and its Cypher all say just this."""

    labels: Labels = ()  # The vertex has all of these.
    choices: Labels = ()  # It has one of these labels, or else it is of one of the inferred kinds.
    inferred: tuple[str, ...] = ()

    @property
    def alternatives(self) -> list[str]:
        return [*map(label_name, self.choices), *(f"({name})" for name in self.inferred)]

    @property
    def name(self) -> str:
        """Such as `City`, `Lake|River`, or `(has occupation)` for an inferred kind."""
        kinds, name = self.alternatives, name_of_labels(self.labels, most=None)
        return "|".join(kinds) + name.removeprefix(ANY) if kinds else name

    @property
    def as_labels(self) -> Labels:
        """Labels that differ for any two places: the choices are spelled as one more label."""
        return (*self.labels, repr(self[1:])) if self.choices or self.inferred else self.labels


class Occupancy(NamedTuple):
    """All that decides where a pattern's vertex may be folded to."""

    general: frozenset[int]  # The most general kinds that stand there, by number.
    roles: frozenset[Role]  # Those that their sorts have anywhere in the graph.
    kinds: frozenset[str]  # Those that all of the vertices there are of.
    values: Labels  # The pattern's labels made from values, which users ask for in order to see them.


class KindTest(NamedTuple):
    """What tells an inferred kind from the other vertices that could stand at one place of a shape."""

    has: tuple[EdgeTest, ...]
    lacks: tuple[EdgeTest, ...]
    lacks_labels: bool


class _Sort(NamedTuple):
    labels: Labels
    inferred: str | None


class Occupants:
    """The sorts of a graph's vertices. `kinds` are those of its schema, if it has one."""

    def __init__(self, graph: Graph, kinds: Sequence[Kind] = ()) -> None:
        self.graph, self._codes = graph, graph.labels.codes
        self._inferred = {kind.name: kind for kind in kinds if kind.label is None}
        self._sorts = [_Sort(labels, None) for labels in graph.labels.values]
        if self._inferred:
            names = Membership(graph, list(self._inferred.values())).specific
            pairs = Coded(
                [_Sort(labels, name) for labels in graph.labels.values for name in names.values],
                graph.labels.codes * len(names.values) + names.codes,
            ).compact()
            self._sorts, self._codes = list(pairs.values), pairs.codes
        self._sizes = Counter[str]()
        for labels, count in zip(graph.labels.values, graph.labels.counts().tolist(), strict=True):
            self._sizes.update(dict.fromkeys(labels, count))
        general = Coded.of(map(self._most_general, self._sorts))
        self._general, self._general_count = general.codes.tolist(), len(general.values)
        self._type_codes = {label: code for code, label in enumerate(graph.edge_labels.values)}
        self._occupancies: dict[tuple[Sorts, Labels], Occupancy] = {}
        self._histograms: dict[tuple[Place, str, bool, Place], Int64s] = {}

    def at(self, images: Int32s) -> list[Sorts]:
        """The sorts in each column of these embeddings."""
        count, found = len(self._sorts), [set[int]() for _ in range(images.shape[1])]
        for key in _distinct(self._codes[images] + count * np.arange(len(found)), count * len(found)):
            found[key // count].add(key % count)
        return list(map(frozenset, found))

    def occupancy(self, sorts: Sorts, own_labels: Labels) -> Occupancy:
        values = tuple(label for label in own_labels if label.startswith(".") and "=" in label)
        if (sorts, values) not in self._occupancies:
            kinds = ((*labels, inferred or "") for labels, inferred in map(self._sorts.__getitem__, sorts))
            self._occupancies[sorts, values] = Occupancy(
                general=frozenset(map(self._general.__getitem__, sorts)),
                roles=frozenset().union(*map(self._roles.__getitem__, sorts)),
                kinds=frozenset.intersection(*map(frozenset, kinds)),
                values=values,
            )
        return self._occupancies[sorts, values]

    def place(self, sorts: Sorts) -> Place:
        """The labels that all of these sorts have or, in a single directed graph, their few kinds."""
        shared = self._shared(sorts)
        plain = Place(self._without_broader(shared))
        if not self.graph.directed or self.graph.is_collection or any(map(self._is_telling, shared)):
            return plain
        by_general: dict[int, list[int]] = defaultdict(list)
        for sort in sorts:
            by_general[self._general[sort]].append(sort)
        choices, inferred = [], set[str]()
        for group in by_general.values():
            if name := self._sorts[group[0]].inferred:
                inferred.add(name)
            elif telling := [label for label in self._shared(group) if self._is_telling(label)]:
                choices.append(min(telling, key=self._sizes.__getitem__))
        is_any = not choices and len(by_general) == self._general_count
        if is_any or len(by_general) > min(_MOST_CHOICES, len(choices) + len(inferred)):
            return plain
        made = tuple(label for label in shared if label.startswith("."))
        return Place(made, tuple(sorted(choices)), tuple(name for name in self._inferred if name in inferred))

    def fitting(self, place: Place) -> Flags:
        """Whether each vertex of the graph is what the place says."""
        return np.array([_fits(sort, place) for sort in self._sorts])[self._codes]

    def histogram(self, near: Place, edge_label: str, outgoing: bool, far: Place) -> Int64s:
        """How many of the vertices that fit `near` have 0, 1, 2... such edges to one that fits `far`."""
        if (key := (near, edge_label, outgoing, far)) not in self._histograms:
            starts, stops = self._ends(edge_label, outgoing)
            degrees = np.bincount(starts[self.fitting(far)[stops]], minlength=self.graph.vertex_count)
            self._histograms[key] = np.bincount(degrees[self.fitting(near)])
        return self._histograms[key]

    def is_of(self, vertices: Int32s, sorts: Sorts) -> Flags:
        return np.isin(self._codes[vertices], list(sorts))

    def steps(self, starts: Int32s, edge_label: str, outgoing: bool) -> tuple[Int64s, Int32s]:
        """The first few such edges of each of these vertices: its place among them, and the far end."""
        near, far = self._ends(edge_label, outgoing)
        is_start = np.zeros(self.graph.vertex_count, bool)
        is_start[starts] = True
        edges = np.flatnonzero(is_start[near])
        edges = edges[np.argsort(near[edges], kind="stable")]
        firsts, lasts = near[edges].searchsorted(starts), near[edges].searchsorted(starts, "right")
        counts = np.minimum(lasts - firsts, _MOST_STEPS)
        return np.arange(len(starts)).repeat(counts), far[edges[spans(firsts, counts)]]

    def _ends(self, edge_label: str, outgoing: bool) -> tuple[Int32s, Int32s]:
        edges = self._edges[self._type_codes[edge_label]]
        sources, targets = self.graph.sources[edges], self.graph.targets[edges]
        return (sources, targets) if outgoing else (targets, sources)

    def overlap(self, one: Place, other: Place) -> bool:
        """Whether some vertex of the graph fits both places."""
        return any(_fits(sort, one) and _fits(sort, other) for sort in self._sorts)

    def kinds_at(self, vertices: Int32s) -> set[str]:
        """The names of all kinds that some of these vertices are of."""
        sorts = map(self._sorts.__getitem__, _distinct(self._codes[vertices], len(self._sorts)))
        return {name for labels, inferred in sorts for name in (*labels, inferred) if name}

    def tests(self, place: Place, edges: Iterable[EdgeTest]) -> list[KindTest]:
        """A test for each inferred kind of a place whose vertex has these edges.

        A kind's definition rules out all earlier kinds. Most of that goes without saying in this graph.
        """
        given, tests, order = set(edges), [], list(self._inferred)
        for name in place.inferred:
            own = tuple(filter(None, [self._inferred[name].test]))
            needed = given.union(own)
            others = {
                sort.inferred
                for sort, roles in zip(self._sorts, self._roles, strict=True)
                if needed <= roles and not _fits(sort, place._replace(labels=()))
            }
            earlier = (self._inferred[other].test for other in order[: order.index(name)] if other in others)
            has = tuple(test for test in own if test not in given)
            tests.append(KindTest(has, tuple(filter(None, earlier)), lacks_labels=None in others))
        return tests

    def _shared(self, sorts: Iterable[int]) -> Labels:
        label_sets = (frozenset(self._sorts[sort].labels) for sort in sorts)
        return tuple(sorted(frozenset.intersection(*label_sets)))

    def _is_telling(self, label: str) -> bool:
        """Whether a label names a kind: it is not made from a property, and not every vertex has it."""
        return not label.startswith(".") and self._sizes[label] < self.graph.vertex_count

    def _most_general(self, sort: _Sort) -> tuple[str | None, str | None]:
        telling = filter(self._is_telling, sort.labels)
        return max(telling, key=self._sizes.__getitem__, default=None), sort.inferred

    def _without_broader(self, labels: Labels) -> Labels:
        """`Article` says as much as `Article:Publication` where every article is a publication.

        Of labels that the same vertices have, the first is kept, as in the schema's links.
        """
        real = [label for label in labels if not label.startswith(".")]
        if len(real) < 2:
            return labels
        narrowest: dict[Sorts, str] = {}
        for label in sorted(real, key=self._sizes.__getitem__):
            if not any(narrower <= self._sorts_with[label] for narrower in narrowest):
                narrowest[self._sorts_with[label]] = label
        kept = set(narrowest.values())
        return tuple(label for label in labels if label in kept or label.startswith("."))

    @cached_property
    def _sorts_with(self) -> dict[str, Sorts]:
        """Those that have each label."""
        having = defaultdict(list)
        for code, sort in enumerate(self._sorts):
            for label in sort.labels:
                having[label].append(code)
        return {label: frozenset(codes) for label, codes in having.items()}

    @cached_property
    def _edges(self) -> dict[int, Int64s]:
        return dict(groups(self.graph.edge_labels.codes))

    @cached_property
    def _roles(self) -> list[set[Role]]:
        """Those of each sort."""
        graph, roles = self.graph, [set[Role]() for _ in self._sorts]
        labels = graph.edge_labels.values
        for outgoing, ends in (True, graph.sources), (False, graph.targets):
            keys = self._codes[ends].astype(np.int64) * len(labels) + graph.edge_labels.codes
            for key in _distinct(keys, len(roles) * len(labels)):
                roles[key // len(labels)].add((labels[key % len(labels)], outgoing))
        return roles


def _fits(sort: _Sort, place: Place) -> bool:
    is_chosen = sort.inferred in place.inferred or not set(place.choices).isdisjoint(sort.labels)
    return set(place.labels).issubset(sort.labels) and (is_chosen or not (place.choices or place.inferred))


def _distinct(keys: Int32s | Int64s, bound: int) -> list[int]:
    """The distinct keys, all below the bound. Marking them is faster than sorting, unless they are sparse."""
    if bound > 1000 + 8 * keys.size:
        return list(np.unique(keys).tolist())
    is_found = np.zeros(bound, bool)
    is_found[keys] = True
    return list(np.flatnonzero(is_found).tolist())
