"""Whole sentences as examples of a pattern, with its words marked."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from graphmdl.arrays import Flags, Int32s, offsets
from graphmdl.formats.member_names import member_names
from graphmdl.insight.holders import Holders
from graphmdl.insight.shapes import shapes_of
from graphmdl.model.description import Description
from graphmdl.model.graph import Graph
from graphmdl.model.pattern import Pattern

EXAMPLES = 3
_MOST_WORDS = 50_000  # That a result keeps, beside those of an example for each of its first shapes.
_MOST_SHAPES = 1000
_GOOD_LENGTH = 12  # In words: a shorter sentence is often a mere heading.


class Word(NamedTuple):
    text: str
    is_marked: bool  # Whether it is one of the pattern's.
    is_head: bool
    role: str  # Of a marked word: its relation to its head, and its labels.


class Sentence(NamedTuple):
    name: str
    words: list[Word]

    def __str__(self) -> str:
        """The pattern's words are in brackets, and its head in double ones."""
        depths = (word.is_marked + word.is_head for word in self.words)
        return " ".join("[" * n + word.text + "]" * n for word, n in zip(self.words, depths, strict=True))


def holds_sentences(graph: Graph) -> bool:
    """Whether the members' vertices are numbered words, which have a form if properties are at hand."""
    return (
        graph.is_collection
        and graph.ids[0].rpartition(":")[2] == "1"
        and np.bincount(graph.targets if graph.directed else [0], minlength=1).max() <= 1
        and (graph.properties is None or "form" in graph.properties[0])
    )


def worded_vertices(summary: Description) -> list[int]:
    """The vertices whose words a result keeps: whole sentences, and all of them unless they are very many."""
    graph = summary.graph
    if not holds_sentences(graph):
        return []
    members = graph.member_codes
    is_kept = np.cumsum(np.bincount(members)) <= _MOST_WORDS
    for shape in shapes_of(summary)[:_MOST_SHAPES]:
        is_kept[members[shape.rows[0].images[0, 0]]] = True
    return list(np.flatnonzero(is_kept[members]).tolist())


class Sentences:
    """The sentences of a collection whose words are all known."""

    def __init__(self, graph: Graph, words: Mapping[int, str]) -> None:
        self.graph, self._words = graph, words
        self._lengths = np.bincount(graph.member_codes)
        self._starts = offsets(self._lengths)
        known = np.bincount(graph.member_codes[list(words)], minlength=graph.member_count)
        self._is_known: Flags = (known == self._lengths) & holds_sentences(graph)

    @classmethod
    def of_properties(cls, graph: Graph) -> "Sentences":
        forms = enumerate(held.get("form") for held in graph.properties or ())
        return cls(graph, {vertex: str(form) for vertex, form in forms if form is not None})

    def __bool__(self) -> bool:
        return bool(self._is_known.any())

    def examples(self, holders: Holders, among: Int32s | None = None) -> list[Sentence]:
        """A few holders of a readable length. They must have been found in this graph."""
        members = holders.members if among is None else among
        members = members[self._is_known[members]]
        chosen = members[np.argsort(abs(self._lengths[members] - _GOOD_LENGTH), kind="stable")[:EXAMPLES]]
        images = holders.finder.matches(holders.pattern, chosen, 1).tolist()
        return [self._marked(holders.pattern, image) for image in images]

    def _marked(self, pattern: Pattern, image: Sequence[int]) -> Sentence:
        graph, member = self.graph, int(self.graph.member_codes[image[0]])
        relations = {image[word]: label for _, word, label in pattern.edges if pattern.directed}
        words = []
        for vertex in sorted(range(*self._starts[member : member + 2]), key=lambda v: len(graph.ids[v])):
            is_marked = vertex in image
            role = " ".join(filter(None, (relations.get(vertex), *graph.labels[vertex]))) if is_marked else ""
            is_head = is_marked and pattern.directed and vertex not in relations
            words.append(Word(self._words[vertex], is_marked, is_head, role))
        return Sentence(member_names(graph)[member], words)
