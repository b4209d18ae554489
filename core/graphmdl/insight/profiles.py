"""Profiles: what is really found at each vertex of a shape."""

from typing import NamedTuple

import numpy as np

from graphmdl.arrays import Int64s
from graphmdl.insight.shapes import Shape
from graphmdl.model.graph import Labels

_EXAMPLES = 3


class Profile(NamedTuple):
    distinct: int  # How many vertices of the graph stand here in the cover.
    labels: list[tuple[Labels, float]]  # Each label set, with the fraction of those vertices that have it.
    port_share: float  # The fraction of times that the vertex here is a port.
    examples: list[int]  # The vertices that stand here most often.


def example_matches(shape: Shape) -> list[list[int]]:
    """A few occurrences of the whole shape, spread over the graph."""
    return list(shape.matches[:: -(-len(shape.matches) // _EXAMPLES)].tolist())


def profiles_of(shape: Shape) -> list[Profile]:
    labels, profiles = shape.graph.labels, []
    for place, port_share in enumerate(shape.port_shares):
        vertices, uses = np.unique(shape.images_at(place), return_counts=True)
        codes, counts = np.unique(labels.codes[vertices], return_counts=True)
        found = [
            (labels.values[codes[at]], float(counts[at] / len(vertices))) for at in _largest_first(counts)
        ]
        examples = vertices[_largest_first(uses)[:_EXAMPLES]].tolist()
        profiles.append(Profile(len(vertices), found, port_share, examples))
    return profiles


def _largest_first(counts: Int64s) -> Int64s:
    return np.argsort(-counts, kind="stable")
