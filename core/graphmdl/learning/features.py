"""Choosing the patterns whose counts describe a graph to other learners."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphmdl.arrays import Floats, Int32s, Int64s
from graphmdl.insight.degrees import fit_for
from graphmdl.insight.holders import description_of
from graphmdl.learning.pool import degree_patterns, small_patterns
from graphmdl.learning.samples import members_where
from graphmdl.learning.tables import find_tables, pooled
from graphmdl.matching.counting import Counts, Finder
from graphmdl.model.graph import Graph
from graphmdl.model.pattern import Pattern
from graphmdl.options import MiningOptions, Watch

MOST_COUNTED = 100  # Embeddings of one pattern in one graph.
_MOST_MEMBERS = 4000  # That features are chosen on.
_MOST_CLASSES = 20  # A target with more values is a quantity.
_CONSIDERED_A_FEATURE = 4  # Patterns that are compared, for each one that is wanted.
_MOST_CORRELATION = 0.9  # Of two features.


def chosen_patterns(
    graph: Graph, y: NDArray[Any] | None, most: int, degrees: bool, options: MiningOptions
) -> list[Pattern]:
    """Of the grown patterns and the small frequent ones, those whose counts tell the most, and no two alike.

    `y` holds a class or a quantity for each member. With `degrees`, patterns may fix their vertices' degrees.
    """
    groups, targets = _groups_and_targets(y, graph.member_count)
    is_drawn = _drawn(groups, options.seed)
    graph, groups, targets = members_where(graph, is_drawn), groups[is_drawn], targets[is_drawn]
    grown = pooled(
        find_tables([members_where(graph, groups == each) for each in np.unique(groups)], options, Watch())
    )
    pool = {*small_patterns(graph, options), *grown, *(degree_patterns(graph, options) if degrees else ())}
    patterns = sorted(pool, key=lambda each: (each.size, each))
    counts = Finder(fit_for(graph, patterns), options.jobs).count(patterns, MOST_COUNTED)
    sizes = np.array([len(pattern.vertices) for pattern in patterns])
    ranked = _ranked(counts, sizes, targets)[: _CONSIDERED_A_FEATURE * most]
    return [patterns[ranked[place]] for place in _unlike(counts.take(ranked), graph.member_count, most)]


def count_table(graph: Graph, patterns: Sequence[Pattern], jobs: int | None) -> Int32s:
    """A row for each member, and a column for each pattern."""
    return _dense(Finder(fit_for(graph, patterns), jobs).count(patterns, MOST_COUNTED), graph.member_count)


def feature_names(patterns: Sequence[Pattern], graph: Graph) -> list[str]:
    """Each pattern in words or as a formula, with its key where that is not enough to tell it apart."""
    names = [description_of(pattern, graph) for pattern in patterns]
    copies = Counter(names)
    return [
        name if copies[name] == 1 else f"{name} ({p.key})" for name, p in zip(names, patterns, strict=True)
    ]


def _groups_and_targets(y: NDArray[Any] | None, member_count: int) -> tuple[Int64s, Floats]:
    """The class of each member, and the columns that features should correlate with."""
    one_group = np.zeros(member_count, np.int64)
    if y is None:
        return one_group, np.zeros((member_count, 0))
    values, numbers = np.unique(y, return_inverse=True)
    if len(values) <= _MOST_CLASSES:
        return numbers, np.eye(len(values))[numbers]
    if y.dtype.kind in "iuf":
        return one_group, numbers[:, None].astype(float)  # Ranks, which an outlier does not sway.
    return one_group, np.zeros((member_count, 0))


def _drawn(groups: Int64s, seed: int) -> NDArray[np.bool_]:
    """A sample in which the classes are as equal in size as they can be, so that a rare one is all there."""
    shuffled = np.random.default_rng(seed % (1 << 63)).permutation(len(groups))
    turns = np.zeros(len(groups))
    for group in np.unique(groups):
        own = shuffled[groups[shuffled] == group]
        turns[own] = np.arange(len(own))
    is_drawn: NDArray[np.bool_] = turns.argsort(kind="stable").argsort() < _MOST_MEMBERS
    return is_drawn


def _ranked(counts: Counts, sizes: Int64s, targets: Floats) -> Int64s:
    """Small patterns first, as they carry over best to new graphs, but a larger one moves up by how surely
    its count varies with a target. Of equals, the one whose count varies more comes first.
    """
    member_count, pattern_count = len(targets), len(counts.supports)
    owners, values = counts.owners, np.log1p(counts.counts)
    sums, squares = (np.bincount(owners, each, pattern_count) for each in (values, values**2))
    spread, relevance = (squares - sums**2 / member_count).clip(0), np.zeros(pattern_count)
    for target in targets.T:
        standard = (target - target.mean()) / (target.std() or 1)
        products = np.bincount(owners, values * standard[counts.members], pattern_count)
        relevance = np.maximum(relevance, products**2)
    merits = (1 + relevance / spread.clip(1e-9)) / sizes**2 * (counts.supports > 1)
    return np.lexsort((-spread.round(6), -merits.round(6)))


def _unlike(counts: Counts, member_count: int, most: int) -> list[int]:
    """In order, each pattern that varies and is not too correlated with one that was taken before."""
    columns = np.log1p(_dense(counts, member_count), dtype=np.float32)
    is_open = np.ptp(columns, axis=0) > 0
    if not is_open.any():
        return list(range(min(most, len(is_open))))
    columns -= columns.mean(axis=0)
    columns /= np.linalg.norm(columns, axis=0).clip(1e-9)
    taken: list[int] = []
    for place, correlations in enumerate(columns.T @ columns):
        if is_open[place] and len(taken) < most:
            taken.append(place)
            is_open &= correlations < _MOST_CORRELATION
    return taken


def _dense(counts: Counts, member_count: int) -> Int32s:
    table = np.zeros((member_count, len(counts.supports)), np.int32)
    table[counts.members, counts.owners] = counts.counts
    return table
