"""Counting the embeddings of many patterns in each member of a collection, without listing them."""

import sys
from collections.abc import Callable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from graphmdl.arrays import Int32s, Int64s, offsets, spans
from graphmdl.errors import InputError
from graphmdl.jit import Bundle, entry, kernel
from graphmdl.matching.catalogue import Catalogue, Drafts
from graphmdl.matching.halting import Halt, Phase, Result, Task
from graphmdl.matching.indexed_graph import IndexedGraph
from graphmdl.matching.listing import plan_all
from graphmdl.matching.matcher import Matcher, next_match, start_at
from graphmdl.matching.plans import NO_PATTERN, RAREST, Plans
from graphmdl.matching.walker import Walker, first_from, follow, image_of, next_one
from graphmdl.model.alphabet import Alphabet
from graphmdl.model.graph import Graph
from graphmdl.model.pattern import Pattern
from graphmdl.options import Watch

_BARE, _ABSENT = (
    -2,
    -1,
)  # In place of a pattern's number: a bare vertex, and one with a label that the graph lacks.
_STEPS_A_MEMBER, _STEPS_A_PATTERN = 1 << 16, 1 << 10  # Past both together, patterns are walked one by one.
_FEWEST_MEMBERS_A_THREAD = 256
_LOG_STEP = 1 << 16


class Counts(NamedTuple):
    """A sparse table: pattern `p` is in `members[starts[p] : starts[p + 1]]`, which ascend."""

    starts: Int64s
    members: Int32s
    counts: Int32s  # Beside each member.

    @property
    def supports(self) -> Int64s:
        """Of each pattern: how many members hold it."""
        return np.diff(self.starts)

    @property
    def owners(self) -> Int64s:
        """The pattern beside each member."""
        return np.repeat(np.arange(len(self.starts) - 1), self.supports)

    def take(self, patterns: Int64s) -> "Counts":
        """Of these patterns alone, in this order."""
        places = spans(self.starts[patterns], self.supports[patterns])
        return Counts(offsets(self.supports[patterns]), self.members[places], self.counts[places])

    def holders(self, pattern: int) -> Int32s:
        return self.members[self.starts[pattern] : self.starts[pattern + 1]]


class Finder:
    """Looks for patterns in one graph. Embeddings that differ only by a symmetry count once."""

    def __init__(self, graph: Graph, jobs: int | None = None) -> None:
        self.graph, self.jobs = graph, jobs
        self._indexed, self._catalogue = IndexedGraph(graph), Catalogue(graph)
        self._alphabet = Alphabet.of_graph(graph)
        self._first_vertex = offsets(np.bincount(graph.member_codes))

    def count(self, patterns: Sequence[Pattern], most: int = 1, members: Int32s | None = None) -> Counts:
        """The embeddings of connected patterns in each member, or in these, counted up to `most`."""
        sizes = np.diff(self._first_vertex)
        members = np.arange(len(sizes), dtype=np.int32) if members is None else members
        numbers = self._numbers(patterns)
        found, holders, counts = self._tallies(np.unique(numbers[numbers >= 0]), members, most)
        # After the catalogue's patterns come the bare vertex, and one that stands for all that are absent.
        known = self._catalogue.ledger.pattern_count
        order = np.argsort(found.astype(np.min_scalar_type(known)), kind="stable")
        supports = np.r_[np.bincount(found, minlength=known), len(members), 0]
        bare_counts = sizes[members].clip(max=most).astype(np.int32)
        table = Counts(offsets(supports), np.r_[holders[order], members], np.r_[counts[order], bare_counts])
        return table.take(np.where(numbers >= 0, numbers, numbers + known + 2))

    def matches(self, pattern: Pattern, members: Int32s, most: int = sys.maxsize) -> Int32s:
        """A row of vertices for each embedding in these members, up to `most` in each."""
        if not pattern.size:
            each = [np.arange(*self._first_vertex[m : m + 2], dtype=np.int32)[:most] for m in members]
            return np.concatenate([members[:0], *each]).reshape(-1, 1)
        number = int(self._numbers([pattern])[0])
        if number == _ABSENT:
            return np.zeros((0, len(pattern.vertices)), np.int32)
        phase = Phase(Watch(), 1)
        tally = self._tally(np.array([number], np.int32), most, phase.halt)

        def list_all(members: Int32s) -> None:
            done = 0
            while done < len(members) and not phase.halted:
                tally.reserve(max(2 * len(tally.log), 1024 * len(pattern.vertices)), "log")
                done += _list_members(tally, members[done:])

        _run(phase, list_all, [np.ascontiguousarray(members, np.int32)])
        _, given = Pattern.numbered(pattern.vertices, pattern.edges, pattern.directed)
        return tally.log[: tally.logged].reshape(-1, len(given))[:, np.argsort(given)]

    def _numbers(self, patterns: Sequence[Pattern]) -> Int32s:
        if any(pattern.edges and pattern.directed != self.graph.directed for pattern in patterns):
            raise InputError("the pattern and the graph must both be directed, or both undirected")
        is_spelled = [p.size > 0 and self._alphabet.spells(p.vertices, p.edges) for p in patterns]
        spelled = [pattern for pattern, keep in zip(patterns, is_spelled, strict=True) if keep]
        items = [self._alphabet.encode(pattern.vertices, pattern.edges) for pattern in spelled]
        columns = [len(pattern.vertices) for pattern in spelled], list(map(len, items)), list(chain(*items))
        numbers = np.array([_ABSENT if pattern.size else _BARE for pattern in patterns], np.int32)
        drafts = Drafts(*(np.array(column, np.int64) for column in columns))
        numbers[np.array(is_spelled, bool)] = self._catalogue.add(drafts)
        return numbers

    def _tallies(self, numbers: Int32s, members: Int32s, most: int) -> Int32s:
        """Three rows: patterns, members that hold them, and the counts there."""
        if not len(numbers) or not len(members):
            return np.zeros((3, 0), np.int32)
        plans, phase = Plans(self._catalogue.ledger), Phase(Watch(), self.jobs)
        plans.make_room(numbers)
        plan_all(plans, self._catalogue, numbers)

        def count_in(members: Int32s) -> Int32s:
            tally, done = self._tally(numbers, most, phase.halt), 0
            matcher = Matcher(plans, self._indexed.host)
            while done < len(members) and not phase.halted:
                tally.reserve(tally.logged + 3 * len(numbers) + _LOG_STEP, "log")
                done += _count_members(tally, matcher, members[done:])
            return tally.log[: tally.logged]

        threads = max(1, min(phase.threads, len(members) // _FEWEST_MEMBERS_A_THREAD))
        parts = np.array_split(np.ascontiguousarray(members, np.int32), threads)
        return np.concatenate(_run(phase, count_in, parts)).reshape(-1, 3).T

    def _tally(self, numbers: Int32s, most: int, halt: Halt) -> "Tally":
        walker = Walker(self._catalogue, self._indexed, halt)
        walker.plans.make_room(numbers)
        return Tally(walker, self._first_vertex, numbers, most)


def _run(phase: Phase, work: Callable[[Task], Result], tasks: list[Task]) -> list[Result]:
    """Counts that were cut short would mislead, so Ctrl-C stays an interrupt."""
    results = phase.map(work, tasks)
    if phase.watch.should_stop:
        raise KeyboardInterrupt
    return results


class Tally(Bundle):
    """One thread's workspace."""

    walker: Walker
    first_vertex: Int64s  # Of each member, and then the end.
    patterns: Int32s
    most: int
    counts: Int64s  # Of each pattern, in the present member.
    met: Int32s  # The patterns whose count is not 0.
    met_count: int
    log: Int32s
    logged: int

    def __init__(self, walker: Walker, first_vertex: Int64s, patterns: Int32s, most: int) -> None:
        self.walker, self.first_vertex, self.patterns, self.most = walker, first_vertex, patterns, most
        self.allocate(walker.catalogue.ledger.pattern_count, "counts", "met")


@entry
def _count_members(tally: Tally, matcher: Matcher, members: Int32s) -> int:
    """Log each pattern with the member and its count there. Return for how many members the log had room."""
    log = tally.log
    for done in range(len(members)):
        if tally.logged + 3 * len(tally.patterns) > len(log) or tally.walker.halt.raised:
            return done
        if not _count_together(tally, matcher, members[done]):
            _count_apart(tally, members[done])
        for index in range(tally.met_count):
            pattern, place = tally.met[index], tally.logged
            log[place], log[place + 1] = pattern, members[done]
            log[place + 2] = min(tally.counts[pattern], tally.most)
            tally.logged, tally.counts[pattern] = place + 3, 0
        tally.met_count = 0
    return len(members)


@kernel
def _count_together(tally: Tally, matcher: Matcher, member: int) -> bool:
    """All patterns in one walk, which gives up where it takes too many steps."""
    matcher.budget = _STEPS_A_MEMBER + _STEPS_A_PATTERN * len(tally.patterns)
    for vertex in range(tally.first_vertex[member], tally.first_vertex[member + 1]):
        start_at(matcher, vertex)
        pattern = next_match(matcher)
        while pattern != NO_PATTERN:
            _add_one(tally, pattern)
            pattern = next_match(matcher)
    return matcher.budget > 0


@kernel
def _count_apart(tally: Tally, member: int) -> None:
    """Count anew each pattern that may have more. A walk of its own can stop as soon as it has enough."""
    walker = tally.walker
    for index in range(len(tally.patterns)):
        pattern, count = tally.patterns[index], 0
        if tally.counts[pattern] >= tally.most:
            continue
        follow(walker, pattern, RAREST)
        for vertex in range(tally.first_vertex[member], tally.first_vertex[member + 1]):
            is_found = count < tally.most and first_from(walker, vertex)
            while is_found:
                count += 1
                is_found = count < tally.most and next_one(walker)
        while tally.counts[pattern] < count:
            _add_one(tally, pattern)


@kernel
def _add_one(tally: Tally, pattern: int) -> None:
    if not tally.counts[pattern]:
        tally.met[tally.met_count] = pattern
        tally.met_count += 1
    tally.counts[pattern] += 1


@entry
def _list_members(tally: Tally, members: Int32s) -> int:
    """Log the embeddings of the one pattern. Return for how many of the members the log had room."""
    walker = tally.walker
    follow(walker, tally.patterns[0], RAREST)
    for index in range(len(members)):
        logged, count = tally.logged, 0
        for vertex in range(tally.first_vertex[members[index]], tally.first_vertex[members[index] + 1]):
            is_found = count < tally.most and first_from(walker, vertex)
            while is_found:
                if logged + walker.count > len(tally.log):
                    return index
                for role in range(walker.count):
                    tally.log[logged + role] = image_of(walker, role)
                logged, count = logged + walker.count, count + 1
                is_found = count < tally.most and next_one(walker)
        tally.logged = logged
    return len(members)
