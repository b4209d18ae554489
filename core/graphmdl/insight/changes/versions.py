"""Two versions of a graph side by side, and which of their vertices are known to be the same."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from graphmdl.arrays import Coded, Flags, Int32s, Int64s, offsets
from graphmdl.model.graph import Graph, edge_keys

NONE = -1  # The partner of a vertex that has none.
_MOST_CANDIDATES = 8  # Features that are followed in search of a similar item, and holders of each.

Item = TypeVar("Item")


class Versions:
    """Both graphs as one: the old vertices and edges come first, and the new ones are numbered on."""

    def __init__(self, old: Graph, new: Graph) -> None:
        self.old, self.new = old, new
        self.directed = old.directed and new.directed
        self.first_new = old.vertex_count
        self.labels = _joined(old.labels, new.labels)
        self.types = _joined(old.edge_labels, new.edge_labels)
        self.sources = np.concatenate((old.sources, new.sources + self.first_new))
        self.targets = np.concatenate((old.targets, new.targets + self.first_new))
        self.partners = np.full(len(self.labels), NONE, np.int64)

    def id_of(self, vertex: int) -> str:
        return self.old.ids[vertex] if vertex < self.first_new else self.new.ids[vertex - self.first_new]

    def pair(self, olds: int | Int64s, news: int | Int64s) -> None:
        self.partners[olds], self.partners[news] = news, olds

    def sides(self, flags: Flags) -> tuple[Int64s, Int64s]:
        """The old and the new vertices among the flagged ones."""
        vertices = np.flatnonzero(flags)
        return vertices[vertices < self.first_new], vertices[vertices >= self.first_new]

    @property
    def identities(self) -> Int64s:
        """A number for each vertex that it shares with its partner alone."""
        own = np.arange(len(self.partners))
        return np.where(self.partners == NONE, own, np.minimum(own, self.partners))

    def lone_edges(self) -> Flags:
        """Of each edge: whether the other version lacks it. Of parallel edges, the surplus ones are lone."""
        identities = self.identities
        sources, targets = identities[self.sources], identities[self.targets]
        if not self.directed:
            sources, targets = np.minimum(sources, targets), np.maximum(sources, targets)
        keys = edge_keys(sources, targets, self.types.codes, len(identities), len(self.types.values))
        olds, news = paired_by_key(keys[: self.old.edge_count], keys[self.old.edge_count :])
        is_lone = np.ones(len(keys), bool)
        is_lone[olds] = is_lone[news + self.old.edge_count] = False
        return is_lone

    @cached_property
    def arcs(self) -> tuple[Int64s, Int32s, Int32s]:
        """`starts`, `ways` and `ends`: each vertex's edges, as a code of type and way, and an end."""
        origins = np.concatenate((self.sources, self.targets))
        order = np.argsort(origins, kind="stable")
        ways = np.concatenate((2 * self.types.codes, 2 * self.types.codes + self.directed))
        ends = np.concatenate((self.targets, self.sources))
        return offsets(np.bincount(origins, minlength=len(self.partners))), ways[order], ends[order]

    def around(self, vertex: int) -> list[tuple[int, int]]:
        """The way and the other end of each of a vertex's edges."""
        starts, ways, ends = self.arcs
        span = slice(starts[vertex], starts[vertex + 1])
        return list(zip(ways[span].tolist(), ends[span].tolist(), strict=True))

    def bearings(self, vertex: int) -> set[tuple[int, int]]:
        """A vertex's edges to paired vertices, in terms that are the same in both versions."""
        partners = self.partners
        return {
            (way, min(end, int(partners[end]))) for way, end in self.around(vertex) if partners[end] != NONE
        }


def paired_by_key(olds: NDArray[Any], news: NDArray[Any]) -> tuple[Int64s, Int64s]:
    """Places in two arrays of keys that pair the first of each key with the first, and so on."""
    old_order, new_order = np.argsort(olds, kind="stable"), np.argsort(news, kind="stable")
    olds, news = olds[old_order], news[new_order]
    places = olds.searchsorted(news) + np.arange(len(news)) - news.searchsorted(news)
    is_paired = places < olds.searchsorted(news, "right")
    return old_order[places[is_paired]], new_order[is_paired]


def equal_pairs(
    olds: Iterable[Item], news: Iterable[Item], key: Callable[[Item], Hashable]
) -> Iterator[tuple[Item, Item]]:
    """The same as `paired_by_key`, for a few items whose keys are not numbers."""
    waiting: defaultdict[Hashable, deque[Item]] = defaultdict(deque)
    for old in olds:
        waiting[key(old)].append(old)
    for new in news:
        if alike := waiting.get(key(new)):
            yield alike.popleft(), new


def similar_pairs(
    olds: Sequence[int], news: Sequence[int], features: Callable[[int], set[Any]]
) -> Iterator[tuple[int, int]]:
    """Pairs of items that share at least half of their features, the most similar first."""
    held = {item: features(item) for item in (*olds, *news)}
    holders = defaultdict(list)
    for old in olds:
        for feature in held[old]:
            holders[feature].append(old)
    scored = []
    for new in news:
        # Candidates come from the rarest features, so that the work does not grow with the square.
        rarest = sorted((holders[each] for each in held[new] if each in holders), key=len)[:_MOST_CANDIDATES]
        for old in {old for some in rarest for old in some[:_MOST_CANDIDATES]}:
            similarity = 2 * len(held[old] & held[new]) / (len(held[old]) + len(held[new]))
            if similarity >= 0.5:
                scored.append((-similarity, old, new))
    taken: set[int] = set()
    for _, old, new in sorted(scored):
        if taken.isdisjoint((old, new)):
            taken.update((old, new))
            yield old, new


def _joined(first: Coded[Any], second: Coded[Any]) -> Coded[Any]:
    codes = np.concatenate((first.codes, second.codes + len(first.values)))
    return Coded([*first.values, *second.values], codes).sorted()
