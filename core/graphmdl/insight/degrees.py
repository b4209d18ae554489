"""Degrees as labels. A pattern's vertex with the label `degree=2` matches only a vertex with two edges."""

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from graphmdl.arrays import Coded
from graphmdl.model.graph import Graph
from graphmdl.model.pattern import Pattern

DEGREE = re.compile(r"degree=([0-9]+)")


def with_degrees(graph: Graph) -> Graph:
    """The graph, with each vertex's number of edges among its labels."""
    sets = graph.labels.values
    pairs, codes = np.unique(graph.degrees * len(sets) + graph.labels.codes, return_inverse=True)
    values = [
        tuple(sorted({*sets[pair % len(sets)], f"degree={pair // len(sets)}"})) for pair in pairs.tolist()
    ]
    return replace(graph, labels=Coded(values, codes.astype(np.int32)).sorted())


def fit_for(graph: Graph, patterns: Iterable[Pattern]) -> Graph:
    """With degrees as labels if these patterns ask for any."""
    names = {name for pattern in patterns for labels in pattern.vertices for name in labels}
    return with_degrees(graph) if any(map(DEGREE.fullmatch, names - set(graph.label_names))) else graph
