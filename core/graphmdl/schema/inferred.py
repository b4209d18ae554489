"""Kinds for vertices without labels, chosen by description length.

A vertex is described by which (type, direction) pairs it has an edge of, each as an independent coin of its
kind. The test that shortens this most splits off a kind, and so on for the rest until no test pays.
"""

import math
from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphmdl.arrays import Flags, Floats
from graphmdl.model.graph import Graph
from graphmdl.schema.kinds import Membership, unlabelled
from graphmdl.schema.records import EdgeTest, Kind

# Tests are chosen among the commonest, and on a sample of the vertices. The kinds are then counted in full.
_MOST_TESTS, _MOST_SAMPLED = 512, 50_000
_MOST_KINDS = 30  # A large graph would pay for hundreds, which nobody reads.
_FEWEST_VERTICES = 3  # Fewer are odd vertices, and not a kind.


def inferred_kinds(graph: Graph, taken_names: Collection[str]) -> list[Kind]:
    """In the order of their tests. The last takes the rest, if any vertex is left."""
    vertices = np.flatnonzero(unlabelled(graph))
    if not len(vertices):
        return []
    tests = _chosen_tests(graph, vertices)
    rest = "other" if tests else "unlabelled" if taken_names else "vertex"
    kinds, names = [], set(taken_names)
    for test in [*tests, None]:
        name = _name_of(test) if test else rest
        while name in names:
            name += "'"
        names.add(name)
        kinds.append(Kind(name, None, test, 0))
    counts = Membership(graph, kinds).sets.sizes.tolist()
    return [replace(kind, count=count) for kind, count in zip(kinds, counts, strict=True) if count]


def _name_of(test: EdgeTest) -> str:
    return f"{'has' if test.forward else 'target of'} {test.type or 'edge'}"


def _chosen_tests(graph: Graph, vertices: NDArray[Any]) -> list[EdgeTest]:
    if len(vertices) > _MOST_SAMPLED:
        vertices = np.random.default_rng(0).choice(vertices, _MOST_SAMPLED, replace=False)
    tests, meets = _test_results(graph, vertices)
    together, left = _co_occurrences(meets), len(vertices)
    chosen: list[EdgeTest] = []
    while left and tests and len(chosen) < _MOST_KINDS - 1:
        counts = together.diagonal()
        inside = _coin_bits(together, counts[:, None]).sum(axis=1)
        outside = _coin_bits(counts - together, (left - counts)[:, None]).sum(axis=1)
        savings = _coin_bits(counts, left).sum() - inside - outside - _coin_bits(counts, left)
        savings[counts < _FEWEST_VERTICES] = 0
        best = int(np.argmax(savings.round(6)))
        if savings[best] <= math.log2(len(tests)):  # What it costs to name the test.
            break
        chosen.append(tests[best])
        together = together - _co_occurrences(meets[meets[:, best]])
        meets = meets[~meets[:, best]]
        left = len(meets)
    return chosen


def _test_results(graph: Graph, vertices: NDArray[Any]) -> tuple[list[EdgeTest], Flags]:
    """The commonest tests, and whether each of these vertices meets each."""
    row_of = np.full(graph.vertex_count, -1, np.int32)
    row_of[vertices] = np.arange(len(vertices))
    types = graph.edge_labels
    rows = np.concatenate((row_of[graph.sources], row_of[graph.targets]))
    numbers = np.concatenate((2 * types.codes, 2 * types.codes + graph.directed))[rows >= 0]
    counts = np.bincount(numbers, minlength=2 * len(types.values))
    commonest = np.argsort(-counts, kind="stable")[: min(_MOST_TESTS, np.count_nonzero(counts))]
    column_of = np.full(len(counts), len(commonest))
    column_of[commonest] = np.arange(len(commonest))
    meets = np.zeros((len(vertices), len(commonest) + 1), bool)
    meets[rows[rows >= 0], column_of[numbers]] = True
    return [EdgeTest(types.values[each // 2], each % 2 == 0) for each in commonest.tolist()], meets[:, :-1]


def _co_occurrences(meets: Flags) -> Floats:
    """How many vertices meet each two tests. Such counts are exact in single precision."""
    ones = meets.astype(np.float32)
    return (ones.T @ ones).astype(np.float64)


def _coin_bits(heads: Any, tosses: Any) -> Floats:
    """The bits to tell which tosses came up heads, with those for the bias of a coin that ever does."""

    def weighted(count: Any) -> Any:
        return count * np.log2(np.maximum(count, 1))

    bias = (heads > 0) * np.log2(tosses + 1)
    bits: Floats = weighted(tosses) - weighted(heads) - weighted(tosses - heads) + bias
    return bits
