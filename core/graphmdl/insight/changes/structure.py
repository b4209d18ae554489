"""Pairing vertices whose ids mean nothing, such as atoms and blank nodes, by what surrounds them."""

from collections.abc import Callable, Hashable, Sequence

import numpy as np
from numpy.typing import NDArray

from graphmdl.arrays import Flags, Int64s
from graphmdl.insight.changes.versions import NONE, Versions, equal_pairs, paired_by_key

Colours = NDArray[np.uint64]

_DEPTH = 8  # Of the neighbourhood that a vertex's last colour stands for.
_FEW_NEIGHBOURS = (
    16  # So many are paired one at a time, each choice guiding the next. More are paired at once.
)
_MIXERS = np.array([0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB], np.uint64)


def mixed(first: NDArray[np.integer], second: NDArray[np.integer]) -> Colours:
    """A hash of each pair of numbers."""
    hashes: Colours = (first.astype(np.uint64) + np.uint64(1)) * _MIXERS[0] + second.astype(np.uint64)
    for mixer in _MIXERS[1:]:
        hashes = (hashes ^ (hashes >> np.uint64(29))) * mixer
    return hashes ^ (hashes >> np.uint64(32))


def refined_colours(versions: Versions, is_loose: Flags, names: Int64s) -> list[Colours]:
    """For each depth from 0, a colour that loose vertices share if their surroundings agree that far.

    Any other vertex has a colour of its own, which only its partner shares. `names` holds codes of names.
    """
    starts, ways, ends = versions.arcs
    origins = np.repeat(np.arange(len(is_loose)), np.diff(starts))
    kept = is_loose[origins]
    origins, ways, ends = origins[kept], ways[kept], ends[kept]
    fixed = mixed(versions.identities, np.ones(len(is_loose), np.int64))
    colours = [np.where(is_loose, mixed(versions.labels.codes, 2 * names), fixed)]
    for _ in range(_DEPTH):
        sums = np.zeros(len(is_loose), np.uint64)
        np.add.at(sums, origins, mixed(colours[-1][ends], ways))
        colours.append(np.where(is_loose, mixed(colours[-1], sums), fixed))
    return colours


def pair_by_structure(versions: Versions, groups: Int64s, colours: Sequence[Colours]) -> None:
    """Pair vertices within their groups. A vertex whose group is NONE is left alone."""
    is_loose, keys = groups != NONE, mixed(groups, colours[-1])
    olds, news = versions.sides(is_loose)
    old_places, new_places = paired_by_key(keys[olds], keys[news])
    versions.pair(olds[old_places], news[new_places])

    # Vertices of one colour were paired in their order. Where edges are left over, that may be the cause.
    is_lone = versions.lone_edges()
    is_doubtful = is_loose & np.isin(
        groups, groups[np.r_[versions.sources[is_lone], versions.targets[is_lone]]]
    )
    is_inner = is_loose[versions.sources] & is_loose[versions.targets]
    has_loose_neighbour = np.zeros(len(groups), bool)
    has_loose_neighbour[np.r_[versions.sources[is_inner], versions.targets[is_inner]]] = True
    _, codes, counts = np.unique(keys, return_inverse=True, return_counts=True)
    versions.partners[is_doubtful & has_loose_neighbour & (counts[codes] > 2)] = NONE
    _Growth(versions, groups, colours).run()


class _Growth:
    """Pairs the neighbours of paired vertices, and starts anew at the likeliest pair where that ends."""

    def __init__(self, versions: Versions, groups: Int64s, colours: Sequence[Colours]) -> None:
        self.versions, self.groups, self.colours = versions, groups, colours
        self.partners = versions.partners
        self.in_members = versions.old.is_collection or versions.new.is_collection

    def run(self) -> None:
        olds, news = (
            side.tolist() for side in self.versions.sides((self.groups != NONE) & (self.partners == NONE))
        )
        ends = {end for old in olds for _, end in self.versions.around(old)}
        self._spread_from([end for end in sorted(ends) if self.partners[end] != NONE])
        # A blank node with nothing but its label in common is another one. In a member, it is the same.
        for colours in reversed(self.colours[not self.in_members :]):
            olds, news = self._unpaired(olds), self._unpaired(news)
            keys = {vertex: (int(self.groups[vertex]), int(colours[vertex])) for vertex in (*olds, *news)}
            waiting: dict[Hashable, list[int]] = {}
            for new in reversed(news):
                waiting.setdefault(keys[new], []).append(new)
            for old in olds:
                alike = waiting.get(keys[old], [])
                while alike and self.partners[old] == NONE:
                    if self.partners[new := alike.pop()] == NONE:
                        self.versions.pair(old, new)
                        self._spread_from([old])

    def _unpaired(self, vertices: Sequence[int]) -> list[int]:
        return [v for v in vertices if self.partners[v] == NONE and self.groups[v] != NONE]

    def _spread_from(self, olds: Sequence[int]) -> None:
        """Depth first, so that a ring closes before a choice between equals is made elsewhere."""
        stack = list(olds)
        while stack:
            if paired := self._pair_next_to(stack[-1]):
                stack.extend(paired)
            else:
                stack.pop()

    def _distances(self, start: int) -> frozenset[tuple[int, int]]:
        """How far the nearby paired vertices are. In fused rings, only this tells equal neighbours apart."""
        reached, frontier, found = {start}, [start], set[tuple[int, int]]()
        for distance in range(_DEPTH):
            found.update((distance, paired) for v in frontier for _, paired in self.versions.bearings(v))
            ends = {end for vertex in frontier for _, end in self.versions.around(vertex)}
            frontier = self._unpaired(list(ends - reached))
            reached.update(frontier)
            if len(frontier) > _FEW_NEIGHBOURS:
                break
        return frozenset(found)

    def _pair_next_to(self, old: int) -> list[int]:
        """Pair those neighbours of a vertex and of its partner that are most alike, and give the old ones."""
        olds, news = (
            [(way, end) for way, end in self.versions.around(vertex) if self._unpaired([end])]
            for vertex in (old, int(self.partners[old]))
        )
        if not (olds and news):
            return []
        bearings = {end: frozenset(self.versions.bearings(end)) for _, end in (*olds, *news)}
        labels = self.versions.labels.codes
        is_a_choice = 1 < len(olds) <= _FEW_NEIGHBOURS
        distances = {end: self._distances(end) if is_a_choice else bearings[end] for end in bearings}
        likenesses: list[Callable[..., Hashable]] = [
            lambda arc: (bearings[arc[1]], distances[arc[1]], self.colours[-1][arc[1]]),
            *(lambda arc, c=colours: (bearings[arc[1]], c[arc[1]]) for colours in reversed(self.colours)),
            *(lambda arc, c=colours: (arc[0], c[arc[1]]) for colours in reversed(self.colours)),
            lambda arc: (arc[0], labels[arc[1]]),
            lambda arc: bearings[arc[1]],  # Its labels changed.
            lambda arc: labels[arc[1]] if self.in_members else arc,  # Its edge's label changed.
        ]
        for likeness in likenesses:
            paired = []
            for (_, first), (_, second) in equal_pairs(olds, news, likeness):
                if self.partners[first] == self.partners[second] == NONE:
                    self.versions.pair(first, second)
                    paired.append(first)
                    if len(olds) <= _FEW_NEIGHBOURS:
                        break
            if paired:
                return paired
        return []
