"""Families: the cores of a single directed graph, gathered under the few that the others are parts of.

A core is a *part* of a head if it maps into the head and the edges that rules add to it. Heads are picked
greedily, by the edges that their parts cover. One that mostly repeats an earlier one is then grafted onto it.
"""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from graphmdl.insight.cores import Core, Hosts, closure, merged
from graphmdl.insight.folding import Target, homomorphism
from graphmdl.insight.grafting import grafted
from graphmdl.insight.occupants import Occupants
from graphmdl.model.alphabet import Edge
from graphmdl.schema.records import Rule

_HEADS_A_ROUND = 150
_FEWEST_USES = 3  # A core that is used less is a head only for what the others leave over.
_SIZE_POWER = 0.1
_GRAFTED_HEADS = 24  # Only the first heads are compared with each other.


def families_of(cores: Sequence[Core], occupants: Occupants, rules: Sequence[Rule]) -> list[Core]:
    """The heads, each with all members of its family."""
    heads = sorted(_Gathering(merged(cores), rules).heads(), key=lambda head: -head.covered)
    kept: list[Core] = []
    for head in heads[:_GRAFTED_HEADS]:
        for place, stock in enumerate(kept):
            if grown := grafted(stock, head, occupants):
                kept[place] = grown
                break
        else:
            kept.append(head)
    if len(kept) == len(heads[:_GRAFTED_HEADS]):
        return heads
    return list(_Gathering(kept + heads[_GRAFTED_HEADS:], rules).heads())


class _Gathering:
    def __init__(self, cores: Sequence[Core], rules: Sequence[Rule]) -> None:
        self._rules = rules
        self._left = dict.fromkeys(sorted(cores, key=lambda core: -core.covered))
        self._closures: dict[Core, dict[Edge, int]] = {}
        # Each core is listed under its rarest edge label or kind, which any head of it must have too.
        traits = {core: [*sorted(core.types), *sorted(core.general)] for core in self._left}
        frequency = Counter(trait for each in traits.values() for trait in each)
        self._by_trait: dict[object, list[Core]] = defaultdict(list)
        for core, own in traits.items():
            self._by_trait[min(own, key=frequency.__getitem__)].append(core)

    def heads(self) -> Iterator[Core]:
        cores = list(self._left)
        common = [c for c in cores if c.edges and sum(row.usage for row, _ in c.members) >= _FEWEST_USES]
        for candidates in common, cores:
            left = filter(self._left.__contains__, candidates)
            while heads := list(islice(left, _HEADS_A_ROUND)):
                yield from self._round(heads)

    def _round(self, heads: Sequence[Core]) -> Iterator[Core]:
        """A head's worth only falls as others take its parts, so it is worked out only when it leads."""
        suspects = [self._suspects(head) for head in heads]
        parts: dict[int, dict[Core, list[int]]] = {}
        queue = sorted((-_worth(head, suspects[place]), place) for place, head in enumerate(heads))
        while queue:
            claimed, place = heapq.heappop(queue)
            if (head := heads[place]) not in self._left:
                continue
            suspects[place] = [core for core in suspects[place] if core in self._left]
            if place not in parts and _worth(head, suspects[place]) == -claimed:
                parts[place] = self._parts(head, suspects[place])
                suspects[place] = list(parts[place])
            if (worth := _worth(head, suspects[place])) < -claimed:
                heapq.heappush(queue, (-worth, place))
            else:
                yield self._family(head, [(core, parts[place][core]) for core in suspects[place]])

    def _suspects(self, head: Core) -> list[Core]:
        """The other cores that have no edge label and no kind that the head could not give."""
        types = set(head.types)
        while more := {r.type for r in self._rules if all(step.type in types for step in r.path)} - types:
            types |= more
        return [
            core
            for trait in (*sorted(types), *sorted(head.general))
            for core in self._by_trait.get(trait, ())
            if core.types <= types and core.general <= head.general
            if core in self._left and core is not head
        ]

    def _parts(self, head: Core, suspects: Sequence[Core]) -> dict[Core, list[int]]:
        hosts = Hosts(head.occupancies, head.edges)
        self._closures[head] = closure(head, self._rules) if suspects else {}
        target, parts = Target([*head.edges, *self._closures[head]]), {}
        for core in suspects:
            allowed = hosts.allowed(core.occupancies)
            if all(allowed) and (image := homomorphism(core.edges, allowed, target)):
                parts[core] = image
        return parts

    def _family(self, head: Core, parts: Sequence[tuple[Core, Sequence[int]]]) -> Core:
        for core in head, *(core for core, _ in parts):
            del self._left[core]
        reached = {(to[a], to[b], label) for core, to in parts for a, b, label in core.edges}
        implied = {edge: rule for edge, rule in self._closures[head].items() if edge in reached}
        return replace(head, implied={**head.implied, **implied}).taking(parts)


def _worth(head: Core, parts: Sequence[Core]) -> float:
    """The edges that its family covers, less if it is large, and much less if it says one thing twice."""
    covered = head.covered + sum(core.covered for core in parts)
    size = max(len(head.edges), 1)
    return float(covered / size**_SIZE_POWER * (1 - (head.repeats / size) ** 2))
