"""Cores: directed patterns, folded with the kinds that really stand in them, less their implied edges."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

from graphmdl.arrays import Int32s
from graphmdl.insight.folding import retraction
from graphmdl.insight.occupants import Occupancy, Occupants, Role, Sorts
from graphmdl.model.alphabet import Edge
from graphmdl.model.description import Row
from graphmdl.model.graph import Labels
from graphmdl.model.pattern import Pattern
from graphmdl.schema.records import Rule


class Member(NamedTuple):
    row: Row
    onto: Sequence[int]  # For each vertex of the row's pattern, the core's vertex that it falls on.


@dataclass(frozen=True, eq=False)
class Core:
    """A small graph that occurs in the data, with the patterns that map into it."""

    occupancies: Sequence[Occupancy]
    edges: Sequence[Edge]
    implied: Mapping[Edge, int]  # The edges of members that are left out, each with the place of its rule.
    matches: Int32s  # Some of its occurrences.
    members: Sequence[Member]

    @cached_property
    def covered(self) -> int:
        """How many edges of the graph its members cover."""
        return sum(row.usage * len(row.edges) for row, _ in self.members)

    @cached_property
    def types(self) -> frozenset[str]:
        return frozenset(label for *_, label in self.edges)

    @cached_property
    def general(self) -> frozenset[int]:
        return frozenset().union(*(each.general for each in self.occupancies))

    @cached_property
    def repeats(self) -> int:
        """How many of its edges have the label and the kinds of another."""
        general = [each.general for each in self.occupancies]
        return len(self.edges) - len({(general[a], general[b], label) for a, b, label in self.edges})

    def taking(self, parts: Iterable[tuple["Core", Sequence[int]]]) -> "Core":
        """With the members of other cores too, each given with its map into this one."""
        members, implied = list(self.members), dict(self.implied)
        for part, to in parts:
            members += [Member(row, [to[vertex] for vertex in onto]) for row, onto in part.members]
            implied |= _moved(part.implied, to)
        return replace(self, members=members, implied=implied)


def core_of(row: Row, sorts: Sequence[Sorts], occupants: Occupants, rules: Sequence[Rule]) -> Core:
    """Leaving out an implied edge can let more vertices fold, so the two steps take turns."""
    found = list(map(occupants.occupancy, sorts, row.vertices))
    core = Core(found, row.edges, {}, row.images, [Member(row, range(len(found)))])
    while True:
        core, _ = folded(core)
        if not (implied := _implied_edges(core.occupancies, core.edges, rules)):
            return core
        edges = [edge for edge in core.edges if edge not in implied]
        core = replace(core, edges=edges, implied={**core.implied, **implied})


def folded(whole: Core) -> tuple[Core, list[int]]:
    """The smallest part that the whole maps into, and that map."""
    found, edges = whole.occupancies, list(dict.fromkeys(whole.edges))
    image = retraction(edges, Hosts(found, edges).allowed(found))
    kept = {vertex: place for place, vertex in enumerate(sorted(set(image)))}
    edges = [(kept[a], kept[b], label) for a, b, label in edges if a in kept and b in kept]
    matches = whole.matches if len(kept) == len(found) else whole.matches[:, list(kept)]
    to = [kept[vertex] for vertex in image]
    return Core([found[vertex] for vertex in kept], edges, {}, matches, []).taking([(whole, to)]), to


def _moved(implied: Mapping[Edge, int], to: Sequence[int]) -> dict[Edge, int]:
    return {(to[a], to[b], label): rule for (a, b, label), rule in implied.items()}


def _implied_edges(
    found: Sequence[Occupancy], edges: Sequence[Edge], rules: Sequence[Rule]
) -> dict[Edge, int]:
    """The edges whose ends a rule's path joins, along edges that have not been left out themselves."""
    implied: dict[Edge, int] = {}
    types = {label for *_, label in edges}
    for place, rule in _outermost_first(tuple(rules)) if len(edges) > 1 else ():
        if rule.type in types and all(step.type in types for step in rule.path):
            for edge in (edge for edge in edges if edge[2] == rule.type and edge not in implied):
                if edge in _consequences(found, set(edges).difference(implied, [edge]), rule):
                    implied[edge] = place
    return implied


@lru_cache(maxsize=4)
def _outermost_first(rules: tuple[Rule, ...]) -> list[tuple[int, Rule]]:
    """The rules with their places, so ordered that an edge is left out only after it has implied others."""
    left, in_order = dict(enumerate(rules)), []
    while left:
        needed = {step.type for rule in left.values() for step in rule.path if step.type != rule.type}
        place = next((place for place, rule in left.items() if rule.type not in needed), next(iter(left)))
        in_order.append((place, left.pop(place)))
    return in_order


def closure(core: Core, rules: Sequence[Rule]) -> dict[Edge, int]:
    """All edges that the rules would add to a core, each with the place of its rule."""
    implied, count = dict(core.implied), -1
    while count < len(implied):
        count = len(implied)
        for place, rule in enumerate(rules):
            for edge in _consequences(core.occupancies, {*core.edges, *implied}, rule):
                implied.setdefault(edge, place)
    return implied


def _consequences(found: Sequence[Occupancy], edges: Collection[Edge], rule: Rule) -> set[Edge]:
    """The edges that a rule asks for, given these."""

    def is_of(vertex: int, kind: str | None) -> bool:
        return kind is None or kind in found[vertex].kinds

    walks = [[vertex] for vertex in range(len(found)) if is_of(vertex, rule.source)]
    for step in rule.path:
        ways = [(a, b) if step.forward else (b, a) for a, b, label in edges if label == step.type]
        walks = [
            [*walk, far]
            for near, far in ways
            if is_of(far, step.to)
            for walk in walks
            if near == walk[-1] and far not in walk
        ]
        if not walks:
            break
    return {(walk[0], walk[-1], rule.type) for walk in walks}


class Hosts:
    """The vertices of a core, as places for others to fall on.

    A vertex may fall on one that has all of its general kinds, and only edges that its own sorts can have. So
    a city never falls on a country that contains cities, even if both are labelled `Place`.
    """

    def __init__(self, found: Sequence[Occupancy], edges: Sequence[Edge]) -> None:
        self._found, self._roles = found, [set[Role]() for _ in found]
        self._allowed: dict[Occupancy, int] = {}
        for source, target, label in edges:
            self._roles[source].add((label, True))
            self._roles[target].add((label, False))

    def allowed(self, guests: Sequence[Occupancy]) -> list[int]:
        for guest in guests:
            if guest not in self._allowed:
                self._allowed[guest] = sum(
                    1 << vertex
                    for vertex, (host, roles) in enumerate(zip(self._found, self._roles, strict=True))
                    if guest.general <= host.general and roles <= guest.roles and guest.values == host.values
                )
        return [self._allowed[guest] for guest in guests]


def merged(cores: Sequence[Core]) -> list[Core]:
    """One for each class of equal cores."""
    codes: dict[Occupancy, str] = {}
    firsts: dict[Pattern, tuple[Core, list[int]]] = {}
    for core in cores:
        labels = tuple((codes.setdefault(each, str(len(codes))),) for each in core.occupancies)
        form, given = _numbered(labels, core.edges)
        first, first_given = firsts.setdefault(form, (core, given))
        if first is not core:
            to = [vertex for _, vertex in sorted(zip(given, first_given, strict=True))]
            firsts[form] = first.taking([(core, to)]), first_given
    return [core for core, _ in firsts.values()]


def _numbered(labels: tuple[Labels, ...], edges: Sequence[Edge]) -> tuple[Pattern, list[int]]:
    """As `Pattern.numbered`, but quick for a single edge or vertex, of which there may be very many."""
    if len(edges) > 1:
        return Pattern.numbered(labels, edges, directed=True)
    given = list(dict.fromkeys(edges[0][:2])) if edges else [0]
    form = tuple((0, len(given) - 1, label) for *_, label in edges)
    return Pattern(tuple(labels[vertex] for vertex in given), form, directed=True), given
