"""Patterns: connected graphs in canonical numbering."""

import hashlib
import json
import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from graphmdl.display import Drawable
from graphmdl.errors import InputError
from graphmdl.model.alphabet import Alphabet, Edge
from graphmdl.model.attributes import to_networkx
from graphmdl.model.builder import GraphBuilder
from graphmdl.model.canonical import UNCONSTRAINED, Form
from graphmdl.model.graph import Labels
from graphmdl.model.items import MOST_VERTICES

if TYPE_CHECKING:
    import networkx

_forms = threading.local()


@dataclass(frozen=True, order=True)
class Pattern(Drawable):
    """A small labelled graph. Make one with `Pattern.of`. Two are equal exactly when they are isomorphic.

    Attributes
    ----------
    vertices : the labels of each vertex.
    edges : each as the numbers of its two ends, and its label.
    directed : whether edges have a direction.
    key : a short hash, which is the same in every run and on every machine.

    Examples
    --------
    >>> one = graphmdl.Pattern.of([["Station"], ["Town"]], [(0, 1, "inTown")], directed=True)
    >>> one == graphmdl.Pattern.of([["Town"], ["Station"]], [(1, 0, "inTown")], directed=True)
    True
    """

    vertices: tuple[Labels, ...]
    edges: tuple[Edge, ...]
    directed: bool

    @classmethod
    def of(cls, vertices: Sequence[Iterable[str]], edges: Iterable[Edge], directed: bool) -> "Pattern":
        return cls.numbered(vertices, edges, directed)[0]

    @classmethod
    def numbered(
        cls, vertices: Sequence[Iterable[str]], edges: Iterable[Edge], directed: bool
    ) -> tuple["Pattern", list[int]]:
        """The pattern, and for each of its vertices the given vertex that it stands for."""
        if not 1 <= len(vertices) <= MOST_VERTICES:
            raise InputError(f"a pattern has 1 to {MOST_VERTICES:,} vertices, not {len(vertices):,}")
        label_sets, edges = [set(names) for names in vertices], list(edges)
        if not all(0 <= end < len(vertices) for edge in edges for end in edge[:2]):
            raise InputError("a pattern's edge ends at a vertex that the pattern does not have")
        alphabet = Alphabet.of_pattern(label_sets, edges)
        items, number = _form(directed).canonicalize(len(vertices), alphabet.encode(label_sets, edges))
        return cls(*alphabet.decode(len(vertices), items), directed), number.argsort().tolist()

    @cached_property
    def key(self) -> str:
        """A short hash of the canonical form, the same in every run and on every machine."""
        text = json.dumps([self.directed, self.vertices, self.edges])
        return hashlib.blake2b(text.encode(), digest_size=8).hexdigest()

    @property
    def size(self) -> int:
        """The number of labels, on vertices and edges together."""
        return sum(map(len, self.vertices)) + len(self.edges)

    @property
    def is_singleton(self) -> bool:
        return self.size <= 1

    @property
    def is_connected(self) -> bool:
        neighbours: list[list[int]] = [[] for _ in self.vertices]
        for first, second, _ in self.edges:
            neighbours[first].append(second)
            neighbours[second].append(first)
        reached, frontier = {0}, {0}
        while frontier:
            frontier = {other for vertex in frontier for other in neighbours[vertex]} - reached
            reached |= frontier
        return len(reached) == len(self.vertices)

    @cached_property
    def symmetry_constraints(self) -> tuple[tuple[int, int], ...]:
        """Pairs `(i, j)`, with `i < j`, such that of all embeddings that differ only by a symmetry, just the
        smallest tuple has `image[i] < image[j]` for every pair.
        """
        form = _form(self.directed)
        items = Alphabet.of_pattern(self.vertices, self.edges).encode(self.vertices, self.edges)
        form.canonicalize(len(self.vertices), items)
        above = form.above[: len(self.vertices)].tolist()
        return tuple((lower, vertex) for vertex, lower in enumerate(above) if lower != UNCONSTRAINED)

    def to_networkx(self) -> "networkx.MultiGraph":
        """Vertex `n` is the node `"n"`, with the attributes that `Summary.decode` gives."""
        builder = GraphBuilder()
        for vertex, labels in enumerate(self.vertices):
            builder.add_vertex(str(vertex), labels)
        for edge in self.edges:
            builder.add_edge(*edge)
        return to_networkx(builder.build(self.directed))


def _form(directed: bool) -> Form:
    """This thread's workspace."""
    if not hasattr(_forms, "pair"):
        _forms.pair = Form(False, MOST_VERTICES, 256), Form(True, MOST_VERTICES, 256)
    form: Form = _forms.pair[directed]
    return form
