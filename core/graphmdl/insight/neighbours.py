"""How many neighbours the vertices of a shape really have. These counts are of the whole graph."""

import numpy as np

from graphmdl.insight.shapes import Shape
from graphmdl.schema.records import Degrees, Kind
from graphmdl.schema.wording import end_in_words


def neighbour_counts(shape: Shape) -> list[str]:
    """For each branch of a family's outline, a clause such as `every Crime has exactly 1`."""
    assert shape.occupants
    clauses = []
    for branch in shape.outline.branches:
        near, far = shape.places[branch.start], shape.places[branch.end]
        counts = shape.occupants.histogram(near, branch.label, branch.forward, far)
        mode, total = 1 + int(counts[1:].argmax()), int(counts.sum())
        least = int(np.flatnonzero(counts)[0])
        degrees = Degrees(total - int(counts[0]), least, len(counts) - 1, mode, int(counts[mode]))
        clauses.append(end_in_words(Kind(near.name, near.name, None, total), degrees))
    return clauses
