"""Carrying over the property counts of results that were stored before shapes were gathered into families.

Such a result holds no properties, only how often each is filled at the vertices of its own shapes, which
were its patterns folded by their labels alone. Those shapes are worked out again here.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from graphmdl.arrays import Int32s
from graphmdl.insight.folding import retraction
from graphmdl.insight.shapes import Shape
from graphmdl.model.description import Description
from graphmdl.model.pattern import Pattern

Filled = dict[str, float]  # The fraction of the vertices that have each property.


class Carried(NamedTuple):
    filled: Filled
    among: int  # How many of the vertices at the place it was counted on.


def carried_over(
    summary: Description, shapes: Sequence[Shape], stored: Mapping[str, Sequence[Filled]]
) -> dict[str, list[Carried]]:
    """For each vertex of each shape, the counts of the largest earlier place that lies wholly within it."""
    folded = {row: folded_by_labels(row.pattern) for row in summary.patterns}
    columns: dict[tuple[str, int], list[Int32s]] = defaultdict(list)
    for row, (core, onto) in folded.items():
        for own, vertex in enumerate(onto if len(stored.get(core.key, ())) == len(core.vertices) else ()):
            columns[core.key, vertex].append(row.images[:, own])
    standing = {place: np.unique(np.concatenate(arrays)) for place, arrays in columns.items()}

    def best(shape: Shape, vertex: int) -> Carried:
        earlier = {
            (folded[row][0].key, folded[row][1][own])
            for row, onto in zip(shape.rows, shape.folds, strict=True)
            for own, to in enumerate(onto)
            if to == vertex
        }
        is_here = np.zeros(summary.graph.vertex_count, bool)
        is_here[shape.images_at(vertex)] = True
        for key, place in sorted(earlier & standing.keys(), key=lambda each: (-len(standing[each]), each)):
            if is_here[standing[key, place]].all():
                return Carried(stored[key][place], len(standing[key, place]))
        return Carried({}, 0)

    return {shape.key: [best(shape, vertex) for vertex in range(len(shape.places))] for shape in shapes}


def folded_by_labels(pattern: Pattern) -> tuple[Pattern, list[int]]:
    """A pattern's core by its own labels, and the core's vertex that each of its vertices folds onto."""
    if not pattern.directed:
        return pattern, list(range(len(pattern.vertices)))
    label_sets = list(map(set, pattern.vertices))
    allowed = [sum(1 << to for to, has in enumerate(label_sets) if needs <= has) for needs in label_sets]
    image = retraction(pattern.edges, allowed)
    kept = {vertex: index for index, vertex in enumerate(sorted(set(image)))}
    edges = [(kept[a], kept[b], label) for a, b, label in set(pattern.edges) if a in kept and b in kept]
    core, given = Pattern.numbered([pattern.vertices[vertex] for vertex in kept], edges, directed=True)
    return core, [given.index(kept[vertex]) for vertex in image]
