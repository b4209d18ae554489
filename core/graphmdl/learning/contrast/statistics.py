"""How surely patterns are enriched in a class. *Evidence* is minus the natural log of a p-value."""

import math

import numpy as np

from graphmdl.arrays import Floats, Int64s
from graphmdl.matching.counting import Counts

_NEGLIGIBLE = 1e-12  # A term of a sum, as a share of the sum.


class Evidence:
    """Against the hypothesis that holding a pattern says nothing about a member's class."""

    def __init__(self, classes: Int64s) -> None:
        """`classes` numbers the class of each member, from 0."""
        self.classes, self.sizes = classes, np.bincount(classes)
        self._log_factorials = np.array([math.lgamma(n + 1) for n in range(len(classes) + 1)])

    def table(self, counts: Counts) -> Int64s:
        """The holders of each pattern, in a column for each class."""
        return _cross(counts, self.classes, len(self.sizes))

    def alone(self, counts: Counts) -> Floats:
        """By Fisher's exact test, one-sided: a row for each pattern, and a column for each class."""
        held, total = self.table(counts), len(self.classes)
        holders, sizes = np.broadcast_arrays(counts.supports[:, None], self.sizes)
        enriched = held * total > holders * sizes
        evidence = np.zeros(held.shape)
        evidence[enriched] = -self._log_tail(held[enriched], holders[enriched], sizes[enriched])
        return evidence

    def within(self, counts: Counts, strata: Int64s) -> Floats:
        """The same, comparing only members of one stratum, by the test of Cochran, Mantel and Haenszel."""
        sizes = np.bincount(strata)
        rates = np.zeros((len(sizes), len(self.sizes)))
        np.add.at(rates, (strata, self.classes), 1 / sizes[strata])
        holders = _cross(counts, strata, len(sizes))
        excess = (self.table(counts) - holders @ rates - 0.5).clip(0)
        variance = (holders * (sizes - holders) / (sizes - 1).clip(1)) @ (rates * (1 - rates))
        z = excess / np.sqrt(variance.clip(_NEGLIGIBLE))
        # The normal distribution's tail, by a bound that is tight wherever a result could be significant.
        evidence: Floats = z**2 / 2 + np.log((z * math.sqrt(2 * math.pi)).clip(1))
        return evidence

    def _log_tail(self, held: Int64s, holders: Int64s, sizes: Int64s) -> Floats:
        """Of the hypergeometric distribution, from `held` on. Above its mean, the terms only fall."""
        total = len(self.classes)
        first = self._log_choices(sizes, held) + self._log_choices(total - sizes, holders - held)
        first -= self._log_choices(np.array(total), holders)
        term, tail, k = np.ones(len(held)), np.ones(len(held)), held.astype(float)
        while (term > _NEGLIGIBLE * tail).any():
            term *= (sizes - k) * (holders - k) / ((k + 1) * (total - sizes - holders + k + 1))
            tail += term
            k += 1
        log_tail: Floats = first + np.log(tail)
        return log_tail

    def _log_choices(self, among: Int64s, chosen: Int64s) -> Floats:
        logs = self._log_factorials
        choices: Floats = logs[among] - logs[chosen] - logs[among - chosen]
        return choices


def odds_ratio(held: int, size: int, held_elsewhere: int, size_elsewhere: int) -> float:
    """Where a cell of the table is empty, a half is added to each, so that the ratio is finite."""
    cells = held, size - held, held_elsewhere, size_elsewhere - held_elsewhere
    a, b, c, d = (cell + 0.5 * (0 in cells) for cell in cells)
    return a * d / (b * c)


def _cross(counts: Counts, groups: Int64s, group_count: int) -> Int64s:
    cells = counts.owners * group_count + groups[counts.members]
    return np.bincount(cells, minlength=len(counts.supports) * group_count).reshape(-1, group_count)
