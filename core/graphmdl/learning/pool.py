"""The small patterns that features and contrasts are chosen from, beside the grown ones."""

import math
from dataclasses import replace

import numpy as np

from graphmdl.arrays import Coded
from graphmdl.errors import InputError
from graphmdl.insight.chemistry import atom_kind, holds_molecules
from graphmdl.insight.degrees import with_degrees
from graphmdl.model.graph import Graph, Labels
from graphmdl.model.pattern import Pattern
from graphmdl.options import MiningOptions, Watch
from graphmdl.search.frequent.driver import frequent_subgraphs, warm_up

_LEAST_SHARE, _MOST_VERTICES = 0.01, 7
_LEAST_DEGREE_SHARE, _MOST_DEGREE_VERTICES = 0.003, 4
_FEWEST_HOLDERS = 2
_MOST_PATTERNS = 20_000
_MOST_WALKS = 200  # From one vertex, as long as a pattern. It bounds the embeddings that are listed.


def small_patterns(graph: Graph, options: MiningOptions) -> list[Pattern]:
    """Each label and edge alone, and the small subgraphs that one member in a hundred holds."""
    patterns = [Pattern.of([[label]], [], graph.directed) for label in graph.label_names]
    patterns += [Pattern.of([[], []], [(0, 1, label)], graph.directed) for label in graph.edge_labels.values]
    patterns += _frequent(graph, options, _LEAST_SHARE, _MOST_VERTICES)
    if holds_molecules(graph):
        return [pattern for pattern in patterns if pattern.is_singleton or names_its_elements(pattern)]
    return patterns


def degree_patterns(graph: Graph, options: MiningOptions) -> list[Pattern]:
    """Still smaller subgraphs, whose vertices have all their labels and their degrees.

    No other pattern can tell the end of a chain from its middle.
    """
    labels = with_degrees(graph).labels
    # The miner tries subsets of a vertex's labels, so it gets each whole set as one label.
    numbers = Coded[Labels]([(str(code),) for code in range(len(labels.values))], labels.codes).sorted()
    frequent = _frequent(replace(graph, labels=numbers), options, _LEAST_DEGREE_SHARE, _MOST_DEGREE_VERTICES)
    return [Pattern.of([names], [], graph.directed) for names in labels.values] + [
        Pattern.of([labels.values[int(code)] for (code,) in each.vertices], each.edges, each.directed)
        for each in frequent
    ]


def _frequent(graph: Graph, options: MiningOptions, share: float, most_vertices: int) -> list[Pattern]:
    """Where the frequent subgraphs are too many, they must be smaller and be held by more members."""
    most_vertices = min(most_vertices, _affordable_vertices(graph), options.most_vertices(True))
    support = max(_FEWEST_HOLDERS, math.ceil(share * graph.member_count))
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
        return frequent.patterns(graph)
    return []


def names_its_elements(pattern: Pattern) -> bool:
    """False where an atom has a charge and no element: chemists do not think of fragments that way."""
    return all(kind.element or not kind.charge for kind in filter(None, map(atom_kind, pattern.vertices)))


def _affordable_vertices(graph: Graph) -> int:
    """The more ways a walk can go on from a vertex, the smaller the patterns."""
    branching = float(np.square(graph.degrees).sum() / max(graph.degrees.sum(), 1))
    steps = math.log(_MOST_WALKS) / math.log(max(branching, 2))
    return max(2, 1 + int(steps))
