"""The small patterns that features and contrasts are chosen from, beside the grown ones."""

import math

import numpy as np

from graphmdl.errors import InputError
from graphmdl.insight.chemistry import atom_kind, holds_molecules
from graphmdl.model.graph import Graph
from graphmdl.model.pattern import Pattern
from graphmdl.options import MiningOptions, Watch
from graphmdl.search.frequent.driver import frequent_subgraphs, warm_up

_LEAST_SHARE, _FEWEST_HOLDERS = 0.01, 3
_MOST_PATTERNS = 20_000
_MOST_VERTICES = 7
_MOST_WALKS = 200  # From one vertex, as long as a pattern. It bounds the embeddings that are listed.


def small_patterns(graph: Graph, options: MiningOptions) -> list[Pattern]:
    """Each label and edge alone, and the small subgraphs that one member in a hundred holds.

    Where those are too many, they must be held by more.
    """
    patterns = [Pattern.of([[label]], [], graph.directed) for label in graph.label_names]
    patterns += [Pattern.of([[], []], [(0, 1, label)], graph.directed) for label in graph.edge_labels.values]
    most_vertices = min(_most_vertices(graph), options.most_vertices(True))
    support = max(_FEWEST_HOLDERS, math.ceil(_LEAST_SHARE * graph.member_count))
    warm_up()
    while graph.edge_count and support <= graph.member_count and most_vertices >= 2:
        bounded = MiningOptions(
            jobs=options.jobs, max_vertices=most_vertices, min_support=support, max_candidates=_MOST_PATTERNS
        )
        try:
            frequent = frequent_subgraphs(graph, bounded, Watch())
        except InputError:
            support, most_vertices = 2 * support, max(2, most_vertices - 1)
            continue
        if not frequent.is_complete:
            raise KeyboardInterrupt
        patterns += frequent.patterns(graph)
        break
    if holds_molecules(graph):
        return [pattern for pattern in patterns if pattern.is_singleton or names_its_elements(pattern)]
    return patterns


def names_its_elements(pattern: Pattern) -> bool:
    """False where an atom has a charge and no element: chemists do not think of fragments that way."""
    return all(kind.element or not kind.charge for kind in filter(None, map(atom_kind, pattern.vertices)))


def _most_vertices(graph: Graph) -> int:
    """The more ways a walk can go on from a vertex, the smaller the patterns."""
    branching = float(np.square(graph.degrees).sum() / max(graph.degrees.sum(), 1))
    steps = math.log(_MOST_WALKS) / math.log(max(branching, 2))
    return min(_MOST_VERTICES, max(2, 1 + int(steps)))
