"""Choosing contrasts, with p-values that are corrected for the whole search.

Every pattern that the search could reach has a share of the significance level, and the shares add up to
at most 1 (a weighted Bonferroni correction). The pool's patterns share it by size. Each pattern keeps half
of its share and passes the other half on to its neighbours. No share depends on the classes, so the
correction holds however the classes steer the search. A pattern's *cost* is minus the log of its share.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from graphmdl.arrays import Floats, Int32s, Int64s
from graphmdl.learning.contrast.neighbours import Neighbours
from graphmdl.learning.contrast.statistics import Evidence
from graphmdl.learning.pool import small_patterns
from graphmdl.learning.samples import sample_of
from graphmdl.learning.tables import find_tables
from graphmdl.matching.counting import Counts, Finder
from graphmdl.model.graph import Graph
from graphmdl.model.pattern import Pattern
from graphmdl.options import MiningOptions, Progress, Watch

_MOST_MINED = 6000  # Members that the pool is made from.
_STARTS = 3  # Of the climbs for one contrast.
_MOST_OVERLAP = 0.5  # The holders that two contrasts share, among those that hold either.
_HALF = math.log(2)


class Candidate(NamedTuple):
    pattern: Pattern
    holders: Int32s
    cost: float
    enriched: int  # The class.
    evidence: float  # Corrected: minus the log of the p-value that is reported.
    merit: float  # The same, or less if the earlier contrasts explain it.


class Search:
    def __init__(self, graph: Graph, classes: Int64s, options: MiningOptions, watch: Watch) -> None:
        self.finder, self.evidence, self.watch = Finder(graph, options.jobs), Evidence(classes), watch
        self.neighbours = Neighbours(self.finder, options.most_vertices(True))
        watch.on_progress(Progress("finding patterns"))
        mined = sample_of(graph, _MOST_MINED, options.seed)
        [grown] = find_tables([mined], options, watch)
        patterns = sorted({*small_patterns(mined, options), *grown}, key=lambda each: (each.size, each))
        counts = self.finder.count(patterns)
        first_with = {counts.holders(place).tobytes(): place for place in reversed(range(len(patterns)))}
        distinct = np.array(sorted(first_with.values()), np.int64)  # Equal holders make one test.
        self.patterns, self.counts = [patterns[place] for place in distinct], counts.take(distinct)
        edges = np.array([len(pattern.edges) for pattern in self.patterns], np.int64)
        self.costs = np.log((edges + 1) * (edges + 2) * np.bincount(edges)[edges])
        self.tested = len(self.patterns)
        self._held: list[Int32s] = []  # The holders of each contrast so far.
        self._strata = np.zeros(graph.member_count, np.int64)  # Members that hold the same ones of them.

    def contrasts(self, level: float) -> Iterator[Candidate]:
        """The significant ones, each telling what those before it do not."""
        promising = np.flatnonzero(self.evidence.alone(self.counts).max(axis=1) > -math.log(level))
        pool = (
            [self.patterns[place] for place in promising],
            self.counts.take(promising),
            self.costs[promising],
        )
        while not self.watch.should_stop:
            self.watch.on_progress(Progress("comparing classes", detail=f"{len(self._held):,} found"))
            best = max(map(self._climbed, self._best(*pool, _STARTS)), key=lambda c: c.merit, default=None)
            if best is None or best.merit < -math.log(level):
                return
            yield best._replace(pattern=self.neighbours.closed(best.pattern, best.holders))
            self._held.append(best.holders)
            self._strata *= 2
            self._strata[best.holders] += 1
            self._strata = np.unique(self._strata, return_inverse=True)[1]
        raise KeyboardInterrupt

    def _climbed(self, present: Candidate) -> Candidate:
        """Step to the best neighbour, for as long as its evidence is worth its higher cost."""
        while present.evidence > 0:
            closed = self.neighbours.closed(present.pattern, present.holders)
            larger = self.neighbours.larger(closed, present.holders)
            patterns = sorted(
                {*larger, *self.neighbours.smaller(closed), *self.neighbours.smaller(present.pattern)}
            )
            costs = np.full(len(patterns), present.cost + _HALF + math.log(max(len(patterns), 1)))
            self.tested += len(patterns)
            better = self._best(patterns, self.finder.count(patterns), costs, 1)
            if not better or better[0].merit <= present.merit:
                break
            present = better[0]
        return present

    def _best(self, patterns: list[Pattern], counts: Counts, costs: Floats, how_many: int) -> list[Candidate]:
        # A pattern keeps half of its share, and is tested in each class.
        correction = costs[:, None] + _HALF + math.log(len(self.evidence.sizes))
        merits = evidence = self.evidence.alone(counts) - correction
        if self._held:
            merits = np.minimum(evidence, self.evidence.within(counts, self._strata) - correction)
        best, classes = [], merits.argmax(axis=1)
        for place in np.argsort(-merits.max(axis=1), kind="stable").tolist():
            holders, at = counts.holders(place), (place, classes[place])
            if len(holders) and not any(_overlap(holders, held) > _MOST_OVERLAP for held in self._held):
                best.append(
                    Candidate(patterns[place], holders, costs[place], int(at[1]), evidence[at], merits[at])
                )
                if len(best) == how_many:
                    break
        return best


def _overlap(some: Int32s, others: Int32s) -> float:
    shared = len(np.intersect1d(some, others, assume_unique=True))
    return shared / (len(some) + len(others) - shared)
