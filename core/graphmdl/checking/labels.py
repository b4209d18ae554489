"""Mislabelled vertices: those that have the traits of another kind, and none that marks their own."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from graphmdl.arrays import Int64s
from graphmdl.checking.novelties import Strays
from graphmdl.checking.statements import Evidence, Statement, Trait
from graphmdl.checking.survey import Survey
from graphmdl.schema.records import Schema

_MOST_TRAITS = 3
_MOST_EXAMINED = 2000  # Suspects. They only tell which pairs of kinds are then searched in full.


class _Profiles:
    """For each kind, the traits that nearly all its vertices have, and those that any of them may have."""

    def __init__(self, schema: Schema, strays: Strays, new_kinds: set[str], has_properties: bool) -> None:
        self.usual: defaultdict[str, set[Trait]] = defaultdict(set)
        self.possible: defaultdict[str, set[Trait]] = defaultdict(set)
        self.schema = schema
        for link in schema.links:
            if link[:3] not in strays and new_kinds.isdisjoint((link.source, link.target)):
                self._note(link.source, Trait("out", link.type), link.outgoing.having)
                self._note(
                    link.target, Trait("in" if schema.directed else "out", link.type), link.incoming.having
                )
        for kind in schema.kinds if has_properties else ():
            for each in kind.properties if kind.name not in new_kinds else ():
                if not (each.holders == 1 < kind.count - 1 or Evidence(kind.count, each.holders).is_enough):
                    self._note(kind.name, Trait("property", each.key), each.holders)
        for kind in sorted(schema.kinds, key=lambda kind: (-kind.count, len(kind.within))):
            for wider in kind.within if kind.name not in new_kinds else ():
                self.usual[kind.name] |= self.usual[wider]
                self.possible[kind.name] |= self.possible[wider]

    def _note(self, kind: str, trait: Trait, having: int) -> None:
        count = self.schema.kind[kind].count
        self.possible[kind].add(trait)
        if count > 2 and (count - having <= 1 or Evidence(count, count - having).is_enough):
            self.usual[kind].add(trait)


def mislabellings(
    survey: Survey, schema: Schema, strays: Strays, new_kinds: set[str], suspects: Int64s
) -> Iterator[Statement]:
    """A statement for each pair of kinds that some suspect seems to be confused between."""
    if not len(suspects):
        return
    profiles = _Profiles(schema, strays, new_kinds, bool(survey.graph.properties))
    labelled = [kind.name for kind in schema.kinds if kind.label is not None and profiles.usual[kind.name]]
    holders = Counter(trait for kind in labelled for trait in profiles.usual[kind])
    widespread = {trait for trait, count in holders.items() if count > max(len(labelled) // 2, 1)}
    found: dict[tuple[str, str], Statement] = {}
    for own, cell, traits in _portraits(survey, suspects[:_MOST_EXAMINED]):
        kinds = survey.kinds_of_cell[cell]
        if own not in new_kinds and survey.membership.kinds[survey.membership.number[own]].label is None:
            continue  # An inferred kind follows from a vertex's edges, so it cannot be wrong.
        fitting = []
        for kind in labelled:
            if kind not in kinds and profiles.usual[kind] <= traits:
                has = profiles.usual[kind].difference(*(profiles.possible[each] for each in kinds))
                lacks = profiles.usual[own] - profiles.possible[kind]
                # One odd trait alone is more simply explained as one wrong edge.
                if len(has) >= 2 - (own in new_kinds) and lacks.isdisjoint(traits) and not has <= widespread:
                    fit = len(has), len(traits & profiles.possible[kind]), schema.kind[kind].count
                    fitting.append((fit, kind, _most_telling(has), _most_telling(lacks)))
        if fitting:
            _, kind, present, absent = max(fitting)
            found.setdefault(
                (own, kind), Statement("mislabelled", own, other=kind, has=present, lacks=absent)
            )
    yield from found.values()


def _most_telling(traits: set[Trait]) -> tuple[Trait, ...]:
    """A few suffice to find the vertex. Edges sort before properties."""
    return tuple(sorted(traits)[:_MOST_TRAITS])


def _portraits(survey: Survey, vertices: Int64s) -> list[tuple[str, int, frozenset[Trait]]]:
    """The distinct combinations of smallest kind, cell and traits among some vertices."""
    graph, membership = survey.graph, survey.membership
    traits: dict[int, set[Trait]] = {vertex: set() for vertex in vertices.tolist()}
    is_chosen = np.zeros(graph.vertex_count, bool)
    is_chosen[vertices] = True
    types = graph.edge_labels.values
    for ends, leads_out in (graph.sources, True), (graph.targets, not graph.directed):
        edges = np.flatnonzero(is_chosen[ends])
        for key in np.unique(
            ends[edges].astype(np.int64) * len(types) + graph.edge_labels.codes[edges]
        ).tolist():
            traits[key // len(types)].add(Trait("out" if leads_out else "in", types[key % len(types)]))
    for vertex, own in traits.items():
        held = graph.properties[vertex] if graph.properties else {}
        own.update(Trait("property", key) for key, value in held.items() if value is not None)
    portraits = (
        (str(membership.specific[vertex]), int(membership.sets.cells[vertex]), frozenset(own))
        for vertex, own in traits.items()
    )
    return list(dict.fromkeys(portraits))
