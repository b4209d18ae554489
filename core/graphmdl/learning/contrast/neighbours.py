"""The patterns that are one edge or one label away from a pattern. Classes play no part here."""

from collections.abc import Iterator

import numpy as np

from graphmdl.arrays import Int32s, offsets
from graphmdl.insight.chemistry import holds_molecules
from graphmdl.learning.pool import names_its_elements
from graphmdl.matching.counting import Finder
from graphmdl.model.alphabet import Edge
from graphmdl.model.graph import Labels
from graphmdl.model.pattern import Pattern

_MOST_HOLDERS, _MOST_MATCHES = 64, 8  # That are looked at for ways to extend a pattern.
_MOST_EDGES = 32  # Of one vertex.

_Extension = tuple[int, Labels, Edge | None]  # Labels for an old or a new vertex, and perhaps an edge.


class Neighbours:
    def __init__(self, finder: Finder, most_vertices: int) -> None:
        self.finder, self.graph, self.most_vertices = finder, finder.graph, most_vertices
        ends = np.r_[self.graph.sources, self.graph.targets]
        self._edges = ends.argsort(kind="stable") % max(self.graph.edge_count, 1)
        self._first_edge = offsets(np.bincount(ends, minlength=self.graph.vertex_count))
        self._is_molecular = holds_molecules(self.graph)

    def larger(self, pattern: Pattern, holders: Int32s) -> list[Pattern]:
        """With one more edge or label, as some of these holders have it."""
        spread = holders[:: -(-len(holders) // _MOST_HOLDERS)]
        images = self.finder.matches(pattern, spread, _MOST_MATCHES).tolist()
        grown = set()
        for vertex, labels, edge in {each for image in images for each in self._extensions(pattern, image)}:
            vertices = [*pattern.vertices, ()][: max(len(pattern.vertices), vertex + 1)]
            vertices[vertex] += labels
            if len(vertices) <= self.most_vertices:
                grown.add(Pattern.of(vertices, [*pattern.edges, *filter(None, [edge])], pattern.directed))
        return self._readable(grown)

    def smaller(self, pattern: Pattern) -> list[Pattern]:
        """Without one edge, or without the labels of one vertex."""
        vertices, edges, shrunk = pattern.vertices, pattern.edges, set()
        for place in range(len(edges)):
            rest = edges[:place] + edges[place + 1 :]
            ends = sorted({end for edge in rest for end in edge[:2]})
            renumbered = [(ends.index(first), ends.index(second), label) for first, second, label in rest]
            if ends:
                shrunk.add(Pattern.of([vertices[end] for end in ends], renumbered, pattern.directed))
        for place in range(len(vertices)):
            shrunk.add(Pattern.of([*vertices[:place], (), *vertices[place + 1 :]], edges, pattern.directed))
        return self._readable({each for each in shrunk - {pattern} if each.size and each.is_connected})

    def closed(self, pattern: Pattern, holders: Int32s) -> Pattern:
        """Extended for as long as it loses no holder: what all of them have in common there."""
        while True:
            larger = self.larger(pattern, holders[:1])
            supports = self.finder.count(larger, members=holders).supports
            kept = [each for each, support in zip(larger, supports, strict=True) if support == len(holders)]
            if not kept:
                return pattern
            pattern = min(kept, key=lambda each: len(each.vertices))

    def _extensions(self, pattern: Pattern, image: list[int]) -> Iterator[_Extension]:
        graph, new = self.graph, len(image)
        place_of = {vertex: place for place, vertex in enumerate(image)}
        for place, vertex in enumerate(image):
            yield from (
                (place, (name,), None) for name in graph.labels[vertex] if name not in pattern.vertices[place]
            )
            for edge in self._edges[self._first_edge[vertex] : self._first_edge[vertex + 1]][:_MOST_EDGES]:
                source, target = int(graph.sources[edge]), int(graph.targets[edge])
                ends = [place_of.get(source, new), place_of.get(target, new)]
                first, second = ends if graph.directed else sorted(ends)
                added = first, second, graph.edge_labels[edge]
                if new in ends:
                    labels = graph.labels[source + target - vertex]
                    yield from ((new, labels[at : at + 1], added) for at in range(max(len(labels), 1)))
                elif added not in pattern.edges:
                    yield place, (), added

    def _readable(self, patterns: set[Pattern]) -> list[Pattern]:
        return sorted(filter(names_its_elements, patterns) if self._is_molecular else patterns)
