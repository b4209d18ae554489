"""Maps between small directed graphs that keep every edge: onto a graph's own core, or into another graph.

A graph is its own core unless it has a retraction, a map onto a part that leaves that part in place. The
search tries to move each vertex in turn, and follows only the moves that this forces. It never tries a
permutation, so symmetry costs nothing. Sets of vertices are bit masks.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from graphmdl.model.alphabet import Edge

Places = dict[int, int]  # Where each vertex may still go.

_MOST_GUESSES = 2000  # A map into another graph that needs more is given up, which only costs a card.


def retraction(edges: Sequence[Edge], allowed: Sequence[int]) -> list[int]:
    """For each vertex, the vertex of the core that it folds onto.

    `allowed` has a mask for each vertex, of those that it may fold onto. It includes the vertex itself.
    """
    if all(options.bit_count() == 1 for options in allowed):
        return list(range(len(allowed)))
    return _Retraction(edges, allowed, Target(edges)).onto_core()


def homomorphism(edges: Sequence[Edge], allowed: Sequence[int], target: "Target") -> list[int] | None:
    """For each vertex, one of those allowed to it, such that the target has all of the edges."""
    search = _Search(edges, allowed, target)
    if not all(search.places.values()) or not search.narrow(search.places, set(search.places)):
        return None
    open_choices = [search.places]
    for _ in range(_MOST_GUESSES):
        if not open_choices:
            break
        places = open_choices.pop()
        undecided = next((vertex for vertex, options in places.items() if options.bit_count() > 1), None)
        if undecided is None:
            return list(map(_lowest, places.values()))
        for to in _members(places[undecided]):
            if search.narrow(tried := places | {undecided: 1 << to}, {undecided}):
                open_choices.append(tried)
    return None


class _Relation(dict[int, int]):
    """Where edges of one label lead, in one direction, from a set of vertices."""

    def __missing__(self, vertices: int) -> int:
        reached = 0
        for vertex in _members(vertices):
            reached |= self.get(1 << vertex, 0)
        self[vertices] = reached
        return reached


class Target:
    """A graph that others are mapped into."""

    def __init__(self, edges: Iterable[Edge]) -> None:
        self.relations: dict[tuple[str, bool], _Relation] = defaultdict(_Relation)
        self.having: dict[tuple[str, bool], int] = defaultdict(int)  # The vertices with such an edge.
        self.looped: dict[str, int] = defaultdict(int)
        for source, target, label in edges:
            for near, far, role in (source, target, (label, True)), (target, source, (label, False)):
                self.relations[role][1 << near] = self.relations[role].get(1 << near, 0) | 1 << far
                self.having[role] |= 1 << near
            if source == target:
                self.looped[label] |= 1 << source


class _Search:
    def __init__(self, edges: Sequence[Edge], allowed: Sequence[int], into: Target) -> None:
        self.links: list[list[tuple[int, _Relation]]] = [[] for _ in allowed]
        self.places = dict(enumerate(allowed))
        for source, target, label in edges:
            for near, far, role in (source, target, (label, True)), (target, source, (label, False)):
                self.links[near].append((far, into.relations[role]))
                self.places[near] &= into.having[role]
            if source == target:
                self.places[source] &= into.looped[label]

    def narrow(self, places: Places, changed: set[int]) -> bool:
        """Drop the places that no place of a neighbour agrees with. False if a vertex has none left."""
        while changed:
            vertex = changed.pop()
            for neighbour, relation in self.links[vertex]:
                if places.get(neighbour, 0) & ~relation[places[vertex]]:
                    places[neighbour] &= relation[places[vertex]]
                    if not places[neighbour]:
                        return False
                    changed.add(neighbour)
        return True


class _Retraction(_Search):
    def onto_core(self) -> list[int]:
        image, places = list(self.places), self.places
        if all(options.bit_count() == 1 for options in places.values()):
            return image
        self.narrow(places, set(places))
        for vertex in range(len(image)):
            if vertex not in places or places[vertex] == 1 << vertex:
                continue
            if found := self._complete(self._without(places, 1 << vertex)):
                moved = {v: _lowest(options) for v, options in found.items() if not options & 1 << v}
                image = [moved.get(to, to) for to in image]
                gone = sum(1 << v for v in moved)
                places = {v: options & ~gone for v, options in places.items() if v not in moved}
                self.narrow(places, set(places))
            else:  # It is part of the core.
                places[vertex] = 1 << vertex
                self.narrow(places, {vertex})
        return image

    def _complete(self, places: Places | None) -> Places | None:
        """Choose a place for every vertex that cannot stay where it is. All others then stay."""
        if places is None:
            return None
        staying = sum(options & 1 << vertex for vertex, options in places.items())
        if any(options & ~staying for options in places.values()):
            return self._complete(self._without(places, ~staying))
        movers = [
            vertex
            for vertex, options in places.items()
            if not options & 1 << vertex and (options.bit_count() > 1 or places[_lowest(options)] != options)
        ]
        if not movers:
            return places
        mover = min(movers, key=lambda vertex: places[vertex].bit_count())
        for to in _members(places[mover]):
            tried = places | {mover: 1 << to, to: 1 << to}
            if self.narrow(tried, {mover, to}) and (found := self._complete(tried)):
                return found
        return None

    def _without(self, places: Places, banned: int) -> Places | None:
        left = {vertex: options & ~banned for vertex, options in places.items()}
        changed = {vertex for vertex, options in places.items() if options & banned}
        return left if all(left.values()) and self.narrow(left, changed) else None


def _lowest(vertices: int) -> int:
    return (vertices & -vertices).bit_length() - 1


def _members(vertices: int) -> Iterator[int]:
    while vertices:
        yield _lowest(vertices)
        vertices &= vertices - 1
