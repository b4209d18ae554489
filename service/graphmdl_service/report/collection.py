"""What the report adds for a collection: who holds each shape, and what sets the classes apart."""

import base64
from collections import Counter
from collections.abc import Mapping
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from graphmdl.arrays import Int32s, Int64s
from graphmdl.drawing import svg
from graphmdl.drawing.diagram import Line
from graphmdl.drawing.molecules import Atom, molecule
from graphmdl.drawing.patterns import pattern_svg
from graphmdl.formats.member_names import member_names
from graphmdl.insight.chemistry import AROMATIC, BONDS, holds_molecules
from graphmdl.insight.holders import Holders, holders_by_key, holders_of, natural_order
from graphmdl.insight.sentences import Sentence, Sentences
from graphmdl.insight.shapes import Shape
from graphmdl.learning.contrast.findings import Contrast, Contrasts, contrasts_of
from graphmdl.model.graph import Graph
from graphmdl.model.pattern import Pattern
from graphmdl.options import MiningOptions
from graphmdl.summary import Summary

_LISTED = 12  # Holders that a card names in its markup. The script adds the rest.
_MOST_CLASSES = 12  # That a card or a contrast shows.


class ClassShare(NamedTuple):
    name: str
    held: int
    size: int


class Held(NamedTuple):
    """Who holds one shape or contrast."""

    total: int
    first_names: list[str]
    bits: str  # In base 64: for each of `Collection.names`, whether it is a holder.
    classes: list[ClassShare]
    smarts: str | None
    sentences: list[Sentence]


class ContrastCard(NamedTuple):
    contrast: Contrast
    picture: Markup
    held: Held


class _Members(NamedTuple):
    """Those of the graph that holders were found in."""

    places: Int64s  # Of each, in `Collection.names`.
    sentences: Sentences


class Collection:
    def __init__(self, summary: Summary, words: Mapping[int, str]) -> None:
        """`words` holds the names of vertices, by number."""
        self.summary, self.graph = summary, summary.graph
        self.names = sorted(member_names(self.graph), key=natural_order)
        self.classes = [self.graph.classes.get(name, "") for name in self.names]
        self._class_sizes = Counter(filter(None, self.classes))
        self._place_of = {name: place for place, name in enumerate(self.names)}
        self._word_of = {self.graph.ids[vertex]: word for vertex, word in words.items()}
        self._members = self._members_of(self.graph)
        is_molecular = holds_molecules(self.graph)
        self.noun = "molecule" if is_molecular else "sentence" if self._members.sentences else "graph"
        self.is_kekulized = is_molecular and _is_kekulized(self.graph)

    def held(self, shape: Shape) -> Held:
        return self._held(holders_by_key(self.summary)[shape.key], self._members)

    @cached_property
    def contrasts(self) -> Contrasts | None:
        """None unless there are classes to compare."""
        return contrasts_of(self.graph, MiningOptions()) if len(self._class_sizes) > 1 else None

    @property
    def contrast_cards(self) -> list[ContrastCard]:
        if not self.contrasts:
            return []
        members = self._members_of(self.contrasts[0].holders.graph)  # Those that have a class.
        return [
            ContrastCard(each, self._picture(each.holders), self._held(each.holders, members, each.enriched))
            for each in self.contrasts
        ]

    def _picture(self, holders: Holders) -> Markup:
        """A fragment without carbon is drawn as a formula too, since it was found in molecules."""
        pattern = holders.pattern
        if not holders.smarts:
            return Markup(pattern_svg(pattern))
        bonds = [Line(*edge, svg.INK, 1.5) for edge in pattern.edges]
        return Markup(molecule(list(map(Atom, pattern.vertices)), bonds).whole(holders.description))

    def _members_of(self, graph: Graph) -> _Members:
        words = {v: self._word_of[id] for v, id in enumerate(graph.ids) if id in self._word_of}
        return _Members(
            np.array([self._place_of[name] for name in member_names(graph)]), Sentences(graph, words)
        )

    def _held(self, holders: Holders, members: _Members, examples_among: Int32s | None = None) -> Held:
        is_holder = np.zeros(len(self.names), bool)
        is_holder[members.places[holders.members]] = True
        held = Counter(compress(self.classes, is_holder.tolist())) if self._class_sizes else Counter()
        shown = sorted(self._class_sizes, key=lambda name: -held[name] / self._class_sizes[name])[
            :_MOST_CLASSES
        ]
        return Held(
            total=len(holders),
            first_names=[self.names[place] for place in np.flatnonzero(is_holder)[:_LISTED]],
            bits=base64.b64encode(np.packbits(is_holder).tobytes().rstrip(b"\0")).decode(),
            classes=[ClassShare(name, held[name], self._class_sizes[name]) for name in sorted(shown)],
            smarts=holders.smarts,
            sentences=members.sentences.examples(holders, examples_among) if members.sentences else [],
        )


def _is_kekulized(graph: Graph) -> bool:
    """Whether rings that chemists take for aromatic have single and double bonds."""
    label_of = {BONDS[label].order: label for label in graph.edge_labels.values}
    if AROMATIC.order in label_of or not {1, 2} <= label_of.keys():
        return False
    rings = [
        Pattern.of([()] * size, [(v, (v + 1) % size, label_of[1 + v % 2]) for v in range(size)], False)
        for size in (5, 6)
    ]
    return any(holders_of(graph, rings))
