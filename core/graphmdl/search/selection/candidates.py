"""Candidates: from what a user gives to distinct, canonical patterns in a graph's alphabet."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from graphmdl.arrays import Flags, Int32s, Int64s, offsets
from graphmdl.errors import InputError
from graphmdl.formats.reading import read
from graphmdl.matching.catalogue import Catalogue, Drafts, first_disconnected
from graphmdl.model.alphabet import Alphabet
from graphmdl.model.cover import labelled_vertices
from graphmdl.model.description import Row
from graphmdl.model.graph import Graph, Labels
from graphmdl.model.items import FIRST_SHIFT, MOST_VERTICES, SECOND_SHIFT
from graphmdl.model.pattern import Pattern

SKIPPED = -1
_MOST_NAMED = 8  # Vertices, in a message.


@dataclass(frozen=True, eq=False)
class Candidates:
    """The distinct candidates that may occur in a graph. They are numbered from 0, in the order given."""

    graph: Graph
    catalogue: Catalogue
    numbers: Int32s  # Of each one given, or SKIPPED.
    skipped: dict[str, int] = field(default_factory=dict)  # How many, by cause.

    @classmethod
    def of(cls, graph: Graph, given: Any, max_vertices: int | None = None) -> "Candidates":
        """From a list of `Pattern`s, or from whatever `graphmdl.read` reads: each member is a candidate."""
        if isinstance(given, Pattern):
            given = [given]
        elif isinstance(given, list | tuple | set | Iterator):
            given = [item.pattern if isinstance(item, Row) else item for item in given]
        if isinstance(given, list) and all(isinstance(item, Pattern) for item in given):
            drafts, is_spelled = _drafts_of_patterns(graph, given)
        else:
            drafts, is_spelled = _drafts_of_members(graph, _read(given, graph.directed))
        return cls.of_drafts(graph, drafts, is_spelled, max_vertices)

    @classmethod
    def of_drafts(
        cls, graph: Graph, drafts: Drafts, is_spelled: Flags | None = None, max_vertices: int | None = None
    ) -> "Candidates":
        """From connected drafts. Those that are not spelled have a label that the graph lacks."""
        is_kept, skipped = np.ones(len(drafts.item_counts), bool), {}
        for cause, holds in (
            ("absent", is_kept if is_spelled is None else is_spelled),
            ("singletons", drafts.item_counts > 1),
            ("too_large", drafts.vertex_counts <= (max_vertices or MOST_VERTICES)),
        ):
            skipped[cause] = int((is_kept & ~holds).sum())
            is_kept = is_kept & holds
        catalogue, numbers = Catalogue(graph), np.full(len(is_kept), SKIPPED, np.int32)
        numbers[is_kept] = catalogue.add(drafts.where(is_kept))
        skipped["duplicates"] = int(is_kept.sum()) - catalogue.ledger.pattern_count
        return cls(graph, catalogue, numbers, skipped)

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, number: int) -> Pattern:
        """Made on demand. Its vertices are the columns of the candidate's tuples."""
        if not 0 <= number < len(self):
            raise IndexError(number)
        items = self.catalogue.ledger.items_of(number)
        vertices, edges = self._alphabet.decode(self.catalogue.vertex_count(number), items)
        return Pattern(vertices, edges, self.graph.directed)

    @cached_property
    def _count(self) -> int:
        return int(self.numbers.max(initial=SKIPPED)) + 1

    @cached_property
    def _alphabet(self) -> Alphabet:
        return Alphabet.of_graph(self.graph)


def _read(given: Any, directed: bool) -> Graph:
    try:
        return read(given, directed=directed)
    except InputError as error:
        raise InputError(f"the candidates: {error}") from None


def _drafts_of_patterns(graph: Graph, patterns: Sequence[Pattern]) -> tuple[Drafts, Flags]:
    if graph.directed and any(pattern.edges and not pattern.directed for pattern in patterns):
        raise InputError("the graph is directed, and a candidate is not")
    for place, pattern in enumerate(patterns):
        if not pattern.is_connected:
            raise _not_connected(str(place), pattern.vertices)
    alphabet = Alphabet.of_graph(graph)
    is_spelled = [alphabet.spells(pattern.vertices, pattern.edges) for pattern in patterns]
    items = [
        (alphabet if spelled else Alphabet.of_pattern(p.vertices, p.edges)).encode(p.vertices, p.edges)
        for p, spelled in zip(patterns, is_spelled, strict=True)
    ]
    columns = [len(p.vertices) for p in patterns], list(map(len, items)), [x for own in items for x in own]
    return Drafts(*(np.array(column, np.int64) for column in columns)), np.array(is_spelled, bool)


def _drafts_of_members(graph: Graph, members: Graph) -> tuple[Drafts, Flags]:
    member_of = members.member_codes
    vertex_counts = np.bincount(member_of)
    if vertex_counts.max() > MOST_VERTICES:
        raise InputError(f"a candidate has {vertex_counts.max():,} vertices: the most is {MOST_VERTICES:,}")
    if (member_of[members.sources] != member_of[members.targets]).any():
        raise InputError("an edge joins two candidates")
    alphabet, labelled = Alphabet.of_graph(graph), labelled_vertices(members)
    edge_labels = _renamed(members.edge_labels.values, alphabet.edge_number)[members.edge_labels.codes]
    vertex_labels = _renamed(members.label_names, alphabet.vertex_number)[members.label_lists[1]]
    firsts, seconds = np.r_[members.sources, labelled], np.r_[members.targets, labelled]
    codes, owners = np.r_[2 * edge_labels, 2 * vertex_labels + 1], member_of[firsts]
    starts = offsets(vertex_counts)[owners]
    items = (firsts - starts) << FIRST_SHIFT | (seconds - starts) << SECOND_SHIFT | codes.clip(0)
    item_counts = np.bincount(owners, minlength=len(vertex_counts))
    is_spelled = np.bincount(owners[codes < 0], minlength=len(vertex_counts)) == 0
    drafts = Drafts(vertex_counts, item_counts, items[np.argsort(owners, kind="stable")])
    place = first_disconnected(*drafts, np.zeros(MOST_VERTICES, np.int32))
    if place < len(vertex_counts):
        name = members.members.values[place] if members.members else "0"
        raise _not_connected(name, list(members.labels.take(member_of == place)))
    return drafts, is_spelled


def _not_connected(name: str, vertices: Sequence[Labels]) -> InputError:
    shown = [f"({':'.join(labels)})" for labels in vertices[:_MOST_NAMED]] + ["..."] * (
        len(vertices) > _MOST_NAMED
    )
    return InputError(
        f"candidate {name} (counting from 0), with the vertices {' '.join(shown)}, is not connected"
    )


def _renamed(names: Sequence[str], number: dict[str, int]) -> Int64s:
    return np.array([number.get(name, -1) for name in names], np.int64)
