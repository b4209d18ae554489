"""How many neighbours the vertices of a shape really have. These counts are of the whole graph."""

import numpy as np

from graphmdl.arrays import Flags, groups
from graphmdl.insight.occupants import Occupants, Place
from graphmdl.insight.shapes import Shape
from graphmdl.schema.records import Degrees, Kind
from graphmdl.schema.wording import end_in_words


class Neighbours:
    """Counts the edges of a label between all vertices that fit two places, in a single directed graph."""

    def __init__(self, occupants: Occupants) -> None:
        self._occupants, self._graph = occupants, occupants.graph
        types = self._graph.edge_labels
        self._edges = {types.values[code]: edges for code, edges in groups(types.codes)}
        self._told: dict[tuple[Place, str, bool, Place], str] = {}

    def along(self, shape: Shape) -> list[str]:
        """For each branch of the shape's outline, a clause such as `every Crime has exactly 1`."""
        clauses = []
        for branch in shape.outline.branches:
            near, far = shape.places[branch.start], shape.places[branch.end]
            key = near, branch.label, branch.forward, far
            if key not in self._told:
                self._told[key] = self._in_words(*key)
            clauses.append(self._told[key])
        return clauses

    def _in_words(self, near: Place, label: str, forward: bool, far: Place) -> str:
        ends = self._graph.sources, self._graph.targets
        starts, stops = (column[self._edges[label]] for column in (ends if forward else ends[::-1]))
        is_near: Flags = self._occupants.fitting(near)
        counted = starts[is_near[starts] & self._occupants.fitting(far)[stops]]
        counts = np.bincount(np.bincount(counted, minlength=len(is_near))[is_near])
        mode, total = 1 + int(counts[1:].argmax()), int(counts.sum())
        least = int(np.flatnonzero(counts)[0])
        degrees = Degrees(total - int(counts[0]), least, len(counts) - 1, mode, int(counts[mode]))
        return end_in_words(Kind(near.name, near.name, None, total), degrees)
