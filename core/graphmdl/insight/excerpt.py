"""An excerpt of the cover, small enough to draw: one member of a collection, or one neighbourhood."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from graphmdl.arrays import Int32s, Int64s, offsets
from graphmdl.insight.shapes import shapes_of
from graphmdl.model.description import Description, Row

_MEMBER_VERTICES, _MOLECULE_VERTICES, _NEIGHBOURHOOD_VERTICES = 12, 30, 14
_EMBEDDINGS, _NEIGHBOURHOOD_EDGES = 4, 48
_LONGEST_TEXT = 40  # In names.


class Embedding(NamedTuple):
    row: Row
    image: list[int]


class Excerpt(NamedTuple):
    embeddings: list[Embedding]
    member: str | None  # Its name, if the excerpt is one whole member.

    @property
    def vertices(self) -> list[int]:
        return list(dict.fromkeys(vertex for _, image in self.embeddings for vertex in image))

    @property
    def joints(self) -> list[int]:
        """The ports at which its own embeddings meet."""
        uses = Counter(vertex for _, image in self.embeddings for vertex in image)
        return [vertex for vertex, count in uses.items() if count > 1]

    def text(self, names: Mapping[int, str]) -> str:
        """A member's names in the order of their numbered ids, which for a sentence is its words."""
        ids, vertices = self.embeddings[0].row.ids, self.vertices
        if self.member is None or not all(vertex in names for vertex in vertices):
            return ""
        in_order = sorted(vertices, key=lambda vertex: (len(ids[vertex]), ids[vertex]))
        return " ".join(names[v] for v in in_order[:_LONGEST_TEXT]) + " ..." * (len(vertices) > _LONGEST_TEXT)


def excerpt_of(summary: Description) -> Excerpt:
    return _typical_member(summary) or _neighbourhood(summary)


def member_excerpts(summary: Description, members: Iterable[int]) -> list[Excerpt]:
    if summary.graph.members is None:
        return []
    owners = summary.graph.members.take(_first_vertices(summary))
    return [
        Excerpt(_embeddings(summary, np.flatnonzero(owners.codes == m)), owners.values[m]) for m in members
    ]


def _first_vertices(summary: Description) -> Int32s:
    return np.concatenate([row.images[:, 0] for row in summary.patterns])


def _typical_member(summary: Description) -> Excerpt | None:
    """A member with a few embeddings of common patterns, and of a size that draws well."""
    graph = summary.graph
    if graph.members is None or not graph.is_collection:
        return None
    members, count = graph.members.codes, graph.member_count
    usages = [row.usage for row in summary.patterns]
    owners = members[_first_vertices(summary)]
    costs = np.repeat([row.code_bits + 8 * (len(row.edges) < 2) for row in summary.patterns], usages)
    embeddings, sizes = np.bincount(owners, minlength=count), np.bincount(members)
    wanted = _MEMBER_VERTICES if graph.directed else _MOLECULE_VERTICES
    misfit = (
        np.bincount(owners, costs) / embeddings + 3 * abs(embeddings - _EMBEDDINGS) + abs(sizes - wanted) / 2
    )
    misfit[sizes > 2 * wanted] = np.inf
    member = int(misfit.argmin())
    if np.isinf(misfit[member]) or embeddings[member] > 2 * wanted:
        return None
    return member_excerpts(summary, [member])[0]


def _neighbourhood(summary: Description) -> Excerpt:
    """An embedding of the first shape, and embeddings that meet it, of other shapes where there are any."""
    rank_of = {row: rank for rank, shape in enumerate(shapes_of(summary)) for row in shape.rows}
    usages = [row.usage for row in summary.patterns]
    ranks = np.repeat([rank_of[row] for row in summary.patterns], usages)
    sizes = np.repeat([len(row.vertices) for row in summary.patterns], usages)
    edges = np.repeat([len(row.edges) for row in summary.patterns], usages)
    vertices = np.concatenate([row.images.ravel() for row in summary.patterns])
    owners = np.repeat(np.arange(len(sizes)), sizes)
    has_port = np.bincount(owners, summary.is_port[vertices]) > 0
    chosen = [int(np.lexsort((abs(sizes - _NEIGHBOURHOOD_VERTICES // 2), ~has_port, ranks))[0])]
    while len(chosen) < _EMBEDDINGS:
        inside = np.isin(vertices, vertices[np.isin(owners, chosen)])
        room = _NEIGHBOURHOOD_VERTICES + 2 * len(chosen) - len(np.unique(vertices[inside]))
        met = np.bincount(owners, inside)
        fits = (sizes - met <= room) & (edges <= _NEIGHBOURHOOD_EDGES - edges[chosen].sum())
        fitting = np.setdiff1d(np.flatnonzero((met > 0) & fits), chosen)
        if not len(fitting):
            break
        is_repeat = np.isin(ranks[fitting], ranks[chosen])
        is_large = (sizes - met)[fitting] > max(room // 2, 3)
        chosen.append(int(fitting[np.lexsort((ranks[fitting], is_repeat, is_large))[0]]))
    return Excerpt(_embeddings(summary, np.array(chosen)), None)


def _embeddings(summary: Description, numbers: Int64s) -> list[Embedding]:
    """Embeddings are numbered row by row."""
    starts = offsets(np.array([row.usage for row in summary.patterns]))
    rows = np.searchsorted(starts, numbers, side="right") - 1
    return [
        Embedding(summary.patterns[row], summary.patterns[row].images[index].tolist())
        for row, index in zip(rows.tolist(), (numbers - starts[rows]).tolist(), strict=True)
    ]
