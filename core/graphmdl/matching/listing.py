"""Listing the embeddings of patterns in a whole graph: the smallest tuple of each symmetry class, sorted."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from graphmdl.arrays import Flags, Int32s, Int64s
from graphmdl.jit import Bundle, entry, kernel
from graphmdl.jit.sorting import sort_by_key
from graphmdl.matching.catalogue import Catalogue, constraints
from graphmdl.matching.halting import Halt
from graphmdl.matching.host import Host
from graphmdl.matching.indexed_graph import MOST_EMBEDDINGS, IndexedGraph
from graphmdl.matching.matcher import Matcher, matched_vertex, next_match, start_at
from graphmdl.matching.plans import NO_PATTERN, RAREST, Plans, add_plan
from graphmdl.matching.walker import Walker, first_from, follow, image_of, next_one

_STEPS_A_VERTEX = 1 << 22  # Past these, patterns are not matched together, but one by one.
_MOST_NUMBERS = 1 << 26  # So too past this many in their tuples.
_NO_MEMBERS = np.zeros(0, np.int64)


class Found(NamedTuple):
    """A pattern's embeddings, except in the members where it is crowded."""

    tuples: Int32s
    crowded: Int64s

    @classmethod
    def of(cls, indexed: IndexedGraph, tuples: Int32s) -> "Found":
        """From all of its embeddings."""
        if len(tuples) <= MOST_EMBEDDINGS:
            return cls(tuples, _NO_MEMBERS)
        members = indexed.member_of[tuples[:, 0]]
        is_crowded = np.bincount(members, minlength=indexed.member_count) > indexed.most_embeddings
        return cls(tuples[~is_crowded[members]], np.flatnonzero(is_crowded))


class Lister(Bundle):
    """One thread's workspace."""

    catalogue: Catalogue
    indexed: IndexedGraph
    host: Host
    halt: Halt
    walker: Walker
    log: Int32s  # The matches so far: each its pattern and then its tuple.
    logged: int
    is_crowded: Flags
    ends: Int64s  # Of each pattern: where its tuples end.
    order: Int32s  # Places in the log.
    keys: Int64s

    def __init__(self, catalogue: Catalogue, indexed: IndexedGraph, halt: Halt) -> None:
        self.catalogue, self.indexed, self.host, self.halt = catalogue, indexed, indexed.host, halt
        self.walker = Walker(catalogue, indexed, halt)
        self.allocate(_MOST_NUMBERS, "log")

    def keep_to(self, copies: Int32s, thinned: Host) -> None:
        """From now on, use only so many copies of each item. The host must have just those."""
        self.walker.left, self.host = copies, thinned

    def each(self, patterns: Int32s) -> Iterator[Found]:
        """The numbers must ascend. If matching all at once gets out of hand, each is matched on demand."""
        plans = Plans(self.catalogue.ledger)
        plans.make_room(patterns)
        plan_all(plans, self.catalogue, patterns)
        if not _match_all(self, Matcher(plans, self.host)):
            return map(self.alone, patterns.tolist())
        return (Found.of(self.indexed, tuples) for tuples in self._sorted(patterns))

    def alone(self, pattern: int) -> Found:
        self.walker.make_room(pattern)
        self.allocate(self.indexed.member_count, "is_crowded")
        self.logged = member = 0
        while (member := _walk_members(self, pattern, member)) < self.indexed.member_count:
            self.reserve(len(self.log) + 1, "log")
        return Found(self._sorted(np.array([pattern], np.int32))[0], np.flatnonzero(self.is_crowded))

    def _sorted(self, patterns: Int32s) -> list[Int32s]:
        self.allocate(self.catalogue.ledger.pattern_count, "ends")
        self.reserve(self.logged // 2, "order", "keys")
        flat = np.empty(self.logged, np.int32)
        _sort_log(self, patterns, flat)
        ends = self.ends[patterns].tolist()
        widths = self.catalogue.ledger.patterns["vertex_count"][patterns].tolist()
        return [flat[a:b].reshape(-1, width) for a, b, width in zip([0, *ends], ends, widths, strict=False)]


@entry
def plan_all(plans: Plans, catalogue: Catalogue, patterns: Int32s) -> None:
    for index in range(len(patterns)):
        add_plan(plans, patterns[index], constraints(catalogue, patterns[index]))


@entry
def _match_all(lister: Lister, matcher: Matcher) -> bool:
    log, logged = lister.log, 0
    for vertex in range(matcher.host.vertex_count):
        start_at(matcher, vertex)
        matcher.budget = _STEPS_A_VERTEX
        pattern = next_match(matcher)
        while pattern != NO_PATTERN:
            width = lister.catalogue.ledger.patterns[pattern].vertex_count
            if logged + width >= _MOST_NUMBERS:
                return False
            log[logged] = pattern
            for role in range(width):
                log[logged + 1 + role] = matched_vertex(matcher, role)
            logged += width + 1
            pattern = next_match(matcher)
        if matcher.budget <= 0 or lister.halt.raised:
            return False
    lister.logged = logged
    return True


@entry
def _walk_members(lister: Lister, pattern: int, first_member: int) -> int:
    """Return the member for which the log has no room, if there is one."""
    indexed, walker, log = lister.indexed, lister.walker, lister.log
    follow(walker, pattern, RAREST)
    for member in range(first_member, indexed.member_count):
        logged, allowed = lister.logged, indexed.most_embeddings[member]
        for vertex in range(indexed.first_vertex[member], indexed.first_vertex[member + 1]):
            found = allowed >= 0 and first_from(walker, vertex)
            while found and allowed >= 0:
                if logged + walker.count >= len(log):
                    return member
                log[logged] = pattern
                for role in range(walker.count):
                    log[logged + 1 + role] = image_of(walker, role)
                logged, allowed = logged + walker.count + 1, allowed - 1
                found = next_one(walker)
        lister.is_crowded[member] = allowed < 0
        if allowed >= 0:
            lister.logged = logged
    member_count: int = indexed.member_count
    return member_count


@entry
def _sort_log(lister: Lister, patterns: Int32s, flat: Int32s) -> None:
    """Write the tuples into `flat`, pattern by pattern."""
    log, ends, records = lister.log, lister.ends, lister.catalogue.ledger.patterns
    place = rows = written = 0
    while place < lister.logged:
        ends[log[place]] += 1
        place += records[log[place]].vertex_count + 1
    for index in range(len(patterns)):
        ends[patterns[index]], rows = rows, rows + ends[patterns[index]]
    place = rows = 0
    while place < lister.logged:
        lister.order[ends[log[place]]] = place + 1
        ends[log[place]] += 1
        place += records[log[place]].vertex_count + 1
    for index in range(len(patterns)):
        width, end = records[patterns[index]].vertex_count, ends[patterns[index]]
        _sort_rows(lister, rows, end, width)
        for row in range(rows, end):
            for role in range(width):
                flat[written + role] = log[lister.order[row] + role]
            written += width
        ends[patterns[index]], rows = written, end


@kernel
def _sort_rows(lister: Lister, start: int, end: int, width: int) -> None:
    """Column by column. A row's key holds the start of its run of equal rows, and then its next vertex."""
    keys, order = lister.keys, lister.order
    for row in range(start, end):
        keys[row] = lister.indexed.member_of[lister.log[order[row]]]
    for column in range(width):
        run, tied = start, False
        while run < end:
            after = run + 1
            while after < end and keys[after] == keys[run]:
                after += 1
            for row in range(run, after):
                keys[row] = run << 32 | (lister.log[order[row] + column] if after > run + 1 else 0)
            if after > run + 1:
                sort_by_key(keys, order, run, after)
                tied = True
            run = after
        if not tied:
            return
