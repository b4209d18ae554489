"""The few path rules that shorten the description of the edges, chosen greedily.

A rule saves the bits of each edge that it could rebuild and that no earlier rule could. It costs its own
spelling, and the choice of the cases in which it holds. No edge may come to depend on itself, so each cycle
of the schema is told once, and all implied edges could be deleted and then rebuilt.
"""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from graphmdl.arrays import Flags, Floats, Int32s, Int64s
from graphmdl.schema.bits import choice_bits
from graphmdl.schema.candidates import FEWEST_EDGES, Candidate, candidate_rules
from graphmdl.schema.kinds import Membership, distinct_kinds
from graphmdl.schema.paths import Cases, Paths
from graphmdl.schema.records import LEAST_CONFIDENCE, MOST_STEPS, Rule
from graphmdl.schema.sets import find, run_starts

# Rules are for reading, and a large graph has hundreds that save a few bits. So each must also save this
# share of all edges' bits, times the square of its length.
_READING_SHARE = 0.0005
_WALKS_AN_EDGE = 16  # A path with more walks for each edge of the rule's type runs through hubs.
_OPTIMISM = 3  # A sample misses paths through hubs, so a candidate is counted ahead of its turn.
_PATIENCE = 10  # A type is left alone once so many of its candidates were counted and none was chosen.
_MOST_COUNTED = 400
_MOST_ROUNDS = 8  # Of rebuilding edges from rebuilt edges.


class _Counted(NamedTuple):
    """A rule that is confident enough, with what is needed to tell its saving at any time."""

    rule: Rule
    spelling: float  # In bits, as is how much better than chance it predicts its cases.
    beyond_chance: float
    # Places in the relation of its type: the edge that each walk gives, and those that it needs.
    given: Int64s
    needed: list[Int64s]

    @property
    def cost(self) -> float:
        return self.spelling + math.log2(self.rule.cases) + choice_bits(self.rule.cases, self.rule.holds)


def rules_of(membership: Membership, edge_bits: Floats) -> list[Rule]:
    """In the order of the bits that they save. `edge_bits` is what each edge costs without any rule."""
    candidates = candidate_rules(membership)
    return _Selection(membership, edge_bits).run(candidates) if candidates else []


class _Selection:
    def __init__(self, membership: Membership, edge_bits: Floats) -> None:
        self.membership, self.paths, self.edge_bits = membership, Paths(membership), edge_bits
        self.all_bits = float(edge_bits.sum())
        self.kinds_of_cell = distinct_kinds(membership)
        self.is_implied = np.zeros(len(edge_bits), bool)
        self.depends_on: defaultdict[str, set[str]] = defaultdict(set)  # Types, through any chain of rules.
        self.counted: dict[Rule, _Counted | None] = {}
        self.fan_outs: dict[str, float] = {}

    def run(self, candidates: list[Candidate]) -> list[Rule]:
        """A candidate waits in the queue with an estimate, and once it is counted, with its exact saving.

        Both only shrink as rules are chosen, so each is worked out again only when it leads the queue.
        """
        candidates = sorted(candidates, key=lambda each: self._plainness(each.rule))
        queue = sorted((-self._estimate(each), place) for place, each in enumerate(candidates))
        chosen: list[Rule] = []
        generalized: dict[int, Rule] = {}
        tried = Counter[str]()  # Of each type, since a rule was last chosen for it.
        while queue:
            promised, place = heapq.heappop(queue)
            rule = generalized.get(place, candidates[place].rule)
            if self._is_circular(rule):
                continue
            if place in generalized:
                if (saving := self._saving(rule)) == -promised:
                    chosen.append(self._accept(rule, saving))
                    tried[rule.type] = 0
                    continue
            elif tried[rule.type] == _PATIENCE or len(generalized) == _MOST_COUNTED:
                continue
            elif (saving := self._estimate(candidates[place])) == -promised > 0:
                tried[rule.type] += 1
                generalized[place] = self._generalized(rule)
                saving = self._saving(generalized[place])
            if saving > 0:
                heapq.heappush(queue, (-saving, place))
        return sorted(chosen, key=lambda rule: -rule.bits)

    def _plainness(self, rule: Rule) -> tuple[int, int, float]:
        """Of rules that save as much, the plainest wins: short, forward, and with few edges for each x."""
        if rule.type not in self.fan_outs:
            sources = self.paths.relation(rule.type).sources
            self.fan_outs[rule.type] = len(sources) / len(run_starts(sources))
        return len(rule.path), sum(not step.forward for step in rule.path), self.fan_outs[rule.type]

    def _estimate(self, candidate: Candidate) -> float:
        """A generous guess at a candidate's saving, from the sampled edges that no chosen rule gives."""
        bits = (self.edge_bits[candidate.edges] * ~self.is_implied[candidate.edges]) @ candidate.weights
        return round(
            _OPTIMISM
            * (candidate.hit_rate / LEAST_CONFIDENCE * float(bits) - self._reading_bits(candidate.rule)),
            6,
        )

    def _reading_bits(self, rule: Rule) -> float:
        return _READING_SHARE * len(rule.path) ** 2 * self.all_bits

    def _is_circular(self, rule: Rule) -> bool:
        return any(rule.type in self.depends_on[step.type] for step in rule.path if step.type != rule.type)

    def _generalized(self, rule: Rule) -> Rule:
        """A confident rule, with each kind widened or dropped where that saves more."""
        best = self._saving(rule)
        for place in range(len(rule.kinds) if self._count(rule) else 0):
            for wider in self._wider_kinds(rule.kinds[place]):
                trial = _with_kinds(rule, (*rule.kinds[:place], wider, *rule.kinds[place + 1 :]))
                if (saving := self._saving(trial)) > best:
                    rule, best = trial, saving
        return rule

    def _wider_kinds(self, name: str | None) -> Iterator[str | None]:
        if name is not None:
            yield from self.membership.kinds[self.membership.number[name]].within
            yield None

    def _saving(self, rule: Rule) -> float:
        if counted := self._count(rule):
            edges = self._newly_implied(counted)
            if len(edges) >= FEWEST_EDGES * len(rule.path):
                return round(float(self.edge_bits[edges].sum()) - counted.cost - self._reading_bits(rule), 6)
        return -math.inf

    def _accept(self, rule: Rule, saving: float) -> Rule:
        counted = self._count(rule)
        assert counted is not None
        edges = self._newly_implied(counted)
        self.is_implied[edges] = True
        below = {step.type for step in rule.path}.union(*(self.depends_on[step.type] for step in rule.path))
        for type, others in [*self.depends_on.items(), (rule.type, self.depends_on[rule.type])]:
            if type == rule.type or rule.type in others:
                others |= below - {type}
        return replace(counted.rule, bits=round(saving + self._reading_bits(rule)), implies=len(edges))

    def _count(self, rule: Rule) -> _Counted | None:
        if rule not in self.counted:
            # A kind that rules out no walk changes only the spelling, so the walks are not counted again.
            plain = _with_kinds(rule, self.paths.effective_kinds(rule))
            if plain == rule:
                self.counted[rule] = self._counted_anew(rule)
            else:
                counted, spelling = self._count(plain), self._spelling_bits(rule)
                pays = counted and counted.beyond_chance > spelling
                self.counted[rule] = counted._replace(spelling=spelling) if counted and pays else None
        return self.counted[rule]

    def _counted_anew(self, rule: Rule) -> _Counted | None:
        relation = self.paths.relation(rule.type)
        cases = self.paths.cases(rule, _WALKS_AN_EDGE * len(relation.keys))
        if cases is None:
            return None
        case_count, holds = len(cases.places), int(cases.holds.sum())
        if holds < max(FEWEST_EDGES * len(rule.path), LEAST_CONFIDENCE * case_count):
            return None
        spelling = self._spelling_bits(rule)
        if (beyond_chance := self._bits_beyond_chance(rule, cases)) <= spelling:
            return None
        given = cases.places[cases.case_of_walk]
        walks = [column[given >= 0] for column in cases.walks]
        needed = [
            find(relation.keys, self.paths.keys(*((tails, heads) if step.forward else (heads, tails))))
            for step, tails, heads in zip(rule.path, walks, walks[1:], strict=False)
            if step.type == rule.type
        ]
        named = _with_kinds(rule, tuple(map(self._common_kind, cases.walks)))
        if len(rule.path) == MOST_STEPS and _walks_own_link(named):
            return None  # Such a rule only says that alike vertices have alike edges.
        named = replace(named, cases=case_count, holds=holds)
        return _Counted(named, spelling, beyond_chance, given[given >= 0], needed)

    def _spelling_bits(self, rule: Rule) -> float:
        step_bits = math.log2(2 * len(self.membership.graph.edge_labels.values))
        kind_bits = math.log2(len(self.membership.kinds) + 1)
        return sum(1 + step_bits + (kind is not None) * kind_bits for kind in rule.kinds)

    def _bits_beyond_chance(self, rule: Rule, cases: Cases) -> float:
        """How much better the rule predicts its cases than the degrees of their ends do.

        Without this test, any path to a value that most vertices have would pass for a rule.
        """
        relation, count = self.paths.relation(rule.type), self.paths.vertex_count
        is_source, is_target = np.zeros((2, count), bool)
        is_source[cases.sources] = is_target[cases.targets] = True
        between = is_source[relation.sources] & is_target[relation.targets]
        outgoing, incoming = (np.bincount(ends[between], minlength=count) for ends in relation[:2])
        chances = (outgoing[cases.sources] * incoming[cases.targets] / between.sum()).clip(max=1)
        expected, found = float(chances.mean()), float(cases.holds.mean())
        if found <= expected:
            return 0.0
        shares = (found, expected), (1 - found, 1 - expected)
        return len(chances) * sum(share * math.log2(share / chance) for share, chance in shares if share)

    def _common_kind(self, vertices: np.ndarray) -> str | None:
        """The smallest labelled kind that all these vertices are of."""
        cells = np.flatnonzero(np.bincount(self.membership.sets.cells[vertices])).tolist()
        first, *others = map(self.kinds_of_cell.__getitem__, cells)
        shared = set(first).intersection(*others)
        kinds = (self.membership.kinds[number] for number in first if number in shared)
        return next((kind.name for kind in kinds if kind.label is not None), None)

    def _newly_implied(self, counted: _Counted) -> Int32s:
        """The edges of the graph that a rule could rebuild from those of its type that still stand."""
        edges = self.paths.relation(counted.rule.type).edges
        stands = ~self.is_implied[edges]
        usable = np.logical_and.reduce([stands[places] for places in (counted.given, *counted.needed)])
        given, needed = counted.given[usable], [places[usable] for places in counted.needed]
        return edges[_rebuildable(len(edges), given, needed)]


def _rebuildable(count: int, given: Int64s, needed: list[Int64s]) -> Flags:
    """Which edges can be deleted, where each walk rebuilds the edge `given` from the edges `needed`."""
    is_open = np.zeros(count, bool)
    is_open[given] = True
    if not needed:
        return is_open
    rebuilt = np.zeros(count, bool)
    for _ in range(_MOST_ROUNDS):
        ready = is_open[given] & ~np.logical_or.reduce([is_open[places] for places in needed])
        if not ready.any():
            break
        rebuilt[given[ready]], is_open[given[ready]] = True, False
    # The rest depend on each other, as the two edges of a symmetric pair do. Later ones follow from earlier.
    in_order = np.logical_and.reduce([~is_open[places] | (places < given) for places in needed])
    rebuilt[given[is_open[given] & in_order]] = True
    return rebuilt


def _walks_own_link(rule: Rule) -> bool:
    """Whether a step has the type of the rule's edge, and the kinds at its ends too."""
    return any(
        step.type == rule.type
        and (start, step.to)[:: 1 if step.forward else -1] == (rule.source, rule.kinds[-1])
        for step, start in zip(rule.path, rule.kinds, strict=False)
    )


def _with_kinds(rule: Rule, kinds: tuple[str | None, ...]) -> Rule:
    path = tuple(step._replace(to=kind) for step, kind in zip(rule.path, kinds[1:], strict=True))
    return Rule(kinds[0], rule.type, path)
