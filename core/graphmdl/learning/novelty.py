"""How well a summary describes graphs that it was not made from, and which parts of them it cannot."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import networkx
import numpy as np

from graphmdl.arrays import Floats, Int32s, Int64s
from graphmdl.formats.combining import with_direction
from graphmdl.formats.member_names import member_names, written_order
from graphmdl.insight.holders import MOST_MATCHES, description_of
from graphmdl.learning.classifier import cover_anew
from graphmdl.learning.codes import CoverCode, Covered, singleton_count
from graphmdl.learning.numbering import canonically_numbered
from graphmdl.learning.samples import read_samples
from graphmdl.matching.counting import Finder
from graphmdl.model.description import Description, once_per_description
from graphmdl.model.graph import Graph
from graphmdl.model.pattern import Pattern
from graphmdl.model.view import View
from graphmdl.search.selection.covering import table_order
from graphmdl.text import counted

_MOST_DESCRIBED = 24  # Vertices of a part.

_Label = tuple[str, str]  # "vertex" or "edge", and the label itself.


class Part(NamedTuple):
    """Connected edges and labels that no pattern of the summary matches."""

    description: str
    vertices: list[str]  # Their ids.
    bits: float


class Novelty(NamedTuple):
    member: str
    score: float  # The bits that it takes for each of its vertices and edges.
    rank: float | None  # The fraction of the summary's own members that score lower, if it has several.
    bits: float
    unexplained: list[Part]  # The costliest first.

    def as_json(self) -> dict[str, Any]:
        return self._asdict() | {"unexplained": [part._asdict() for part in self.unexplained]}


@dataclass(frozen=True, eq=False)
class _Reference:
    """A summary's table, with the codes and scores of its own graph when covered as new ones are."""

    patterns: list[Pattern]
    code: CoverCode
    scores: Floats  # Sorted.


def novelty(summary: Description, source: Any, **reading: Any) -> list[Novelty]:
    """Score new graphs against a summary, in their own order.

    Each has a `score`, which is higher the less it is like the mined graphs, a `rank` among those, and the
    parts that are `unexplained` by any pattern.

    Parameters
    ----------
    summary : the result of `mine`. The new graphs are seen through its view.
    source : a file, a graph, or a list of graphs, molecules or SMILES.
    reading : the keywords of `read`.

    Examples
    --------
    >>> acid, bromide = graphmdl.novelty(graphmdl.mine("examples/molecules.csv"), ["CCCC(=O)O", "BrC(Br)Br"])
    >>> bromide.score > acid.score
    True
    """
    given = View.of_run(summary.run).apply(read_samples(source, **reading))
    graph, reference = (
        canonically_numbered(with_direction(given, summary.graph.directed)),
        _reference(summary),
    )
    covered, _ = cover_anew(graph, reference.patterns, None)
    bits = reference.code.data_bits(covered)
    scores, names = _scores(graph, bits), member_names(graph)
    ranks = reference.scores.searchsorted(scores) / len(reference.scores)
    parts: list[list[Part]] = [[] for _ in names]
    for member, part in _unexplained(covered, reference.code, summary):
        parts[member].append(part)
    return [
        Novelty(
            names[member],
            float(scores[member]),
            float(ranks[member]) if summary.graph.is_collection else None,
            float(bits[member]),
            sorted(parts[member], key=lambda part: -part.bits),
        )
        for member in written_order(graph).tolist()
    ]


@once_per_description
def _reference(summary: Description) -> _Reference:
    graph = canonically_numbered(summary.graph)
    covered, used = cover_anew(graph, table_order(summary), None)
    code = CoverCode.learn(covered, np.ones(graph.member_count, bool), len(used) + singleton_count(graph))
    return _Reference(used, code, np.sort(_scores(graph, code.data_bits(covered))))


def _scores(graph: Graph, bits: Floats) -> Floats:
    members = graph.member_codes
    scores: Floats = bits / np.bincount(np.r_[members, members[graph.sources]])
    return scores


def _unexplained(covered: Covered, code: CoverCode, summary: Description) -> Iterator[tuple[int, Part]]:
    """Each part, with its member."""
    graph, left, bits = covered.graph, networkx.MultiDiGraph(), np.zeros(covered.graph.vertex_count)
    matched = _matched(graph, table_order(summary))
    for pattern in sorted(each for each in covered.cover if each.is_singleton):
        is_left = np.ones(len(covered.cover[pattern]), bool)
        for kind, places in _labelled_places(pattern, covered.cover[pattern], graph):
            is_left &= ~np.isin(places, np.concatenate([places[:0], *matched[kind]]))
        images = covered.cover[pattern][is_left]
        np.add.at(bits, images[:, 0], code.embedding_bits(covered, pattern)[is_left])
        left.add_nodes_from(images.ravel().tolist())
        for first, second, label in pattern.edges:
            left.add_edges_from(images[:, [first, second]].tolist(), label=label)
    for vertices in map(sorted, networkx.weakly_connected_components(left)):
        place = {vertex: index for index, vertex in enumerate(vertices)}
        edges = [(place[a], place[b], label) for a, b, label in left.edges(vertices, data="label")]
        if len(vertices) > _MOST_DESCRIBED:
            words = f"{counted(len(vertices), 'vertex', 'vertices')} and {counted(len(edges), 'edge')}"
        else:
            words = description_of(
                Pattern.of([graph.labels[v] for v in vertices], edges, graph.directed), summary.graph
            )
        ids = [graph.ids[vertex] for vertex in vertices]
        yield int(covered.members[vertices[0]]), Part(words, ids, float(bits[vertices].sum()))


def _matched(graph: Graph, patterns: list[Pattern]) -> dict[_Label, list[Int64s]]:
    """By label, the places where some embedding of these patterns has it."""
    finder, matched = Finder(graph), defaultdict(list)
    counts = finder.count(patterns)
    for held in np.flatnonzero(counts.supports).tolist():
        images = finder.matches(patterns[held], counts.holders(held), MOST_MATCHES)
        for label, places in _labelled_places(patterns[held], images, graph):
            matched[label].append(np.unique(places))
    return matched


def _labelled_places(pattern: Pattern, images: Int32s, graph: Graph) -> Iterator[tuple[_Label, Int64s]]:
    """Each label of a pattern, with a number for the vertex or pair that it is on in each embedding."""
    wide = images.astype(np.int64)
    for vertex, labels in enumerate(pattern.vertices):
        yield from ((("vertex", label), wide[:, vertex]) for label in labels)
    for first, second, label in pattern.edges:
        ends = wide[:, [first, second]]
        sources, targets = (ends if graph.directed else np.sort(ends)).T
        yield ("edge", label), sources * graph.vertex_count + targets
