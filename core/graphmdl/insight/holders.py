"""Holders: the members of a collection that contain a pattern, whether or not the cover uses it there."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from graphmdl.arrays import Int32s
from graphmdl.errors import InputError
from graphmdl.formats.files import Reading
from graphmdl.formats.member_names import member_names
from graphmdl.formats.options import ReadOptions
from graphmdl.formats.reading import read
from graphmdl.insight.chemistry import holds_molecules
from graphmdl.insight.degrees import fit_for
from graphmdl.insight.outline import Outline
from graphmdl.insight.shapes import Shape, shapes_of
from graphmdl.insight.smiles import is_fragment, smarts_of
from graphmdl.matching.counting import Finder
from graphmdl.model.description import Description, Row, once_per_description
from graphmdl.model.graph import Graph
from graphmdl.model.pattern import Pattern
from graphmdl.text import counted

MOST_MATCHES = 1000  # In one member, by default: the leaves of a hub can be chosen in endless ways.
_KEY = re.compile("[0-9a-f]{16}")


@dataclass(frozen=True, eq=False, repr=False)
class Holders:
    """The members that contain a pattern. Its length is their number, and iterating gives their names."""

    pattern: Pattern
    members: Int32s  # Their numbers in the graph, ascending.
    finder: Finder

    @property
    def graph(self) -> Graph:
        return self.finder.graph

    @cached_property
    def names(self) -> list[str]:
        """With 2 before 10."""
        return sorted(map(member_names(self.graph).__getitem__, self.members.tolist()), key=natural_order)

    @property
    def classes(self) -> dict[str, int]:
        """The number of holders in each class that has any, the highest first."""
        return dict(Counter(filter(None, map(self.graph.classes.get, self.names))).most_common())

    @property
    def description(self) -> str:
        return description_of(self.pattern, self.graph)

    @property
    def smarts(self) -> str | None:
        """Of a pattern in molecules: the SMARTS that matches just these."""
        is_chemical = holds_molecules(self.graph) and is_fragment(self.pattern)
        return smarts_of(self.pattern, self.graph) if is_chemical else None

    def matches(self, most: int = MOST_MATCHES) -> dict[str, list[list[str]]]:
        """By holder, up to `most` of its matches, each as ids in the order of the pattern's vertices.

        Matches that differ only by a symmetry of the pattern count once.
        """
        graph, names = self.graph, member_names(self.graph)
        images = self.finder.matches(self.pattern, self.members, most)
        found: dict[str, list[list[str]]] = {name: [] for name in self.names}
        for member, image in zip(graph.member_codes[images[:, 0]].tolist(), images.tolist(), strict=True):
            found[names[member]].append([graph.ids[vertex] for vertex in image])
        return found

    def as_json(self) -> dict[str, Any]:
        """The pattern, and how many hold it."""
        pattern = self.pattern
        return {
            "key": pattern.key,
            "description": self.description,
            **({"smarts": smarts} if (smarts := self.smarts) else {}),
            "vertices": pattern.vertices,
            "edges": pattern.edges,
            "holders": len(self),
        }

    def __len__(self) -> int:
        return len(self.members)

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __repr__(self) -> str:
        return f"<{counted(len(self), 'holder')} of {self.description}>"


def holders_of(graph: Graph, patterns: Sequence[Pattern], jobs: int | None = None) -> list[Holders]:
    """For each of these patterns, found in one pass over the graph."""
    if not all(pattern.is_connected for pattern in patterns):
        raise InputError("a pattern must be connected")
    finder = Finder(fit_for(graph, patterns), jobs)
    counts = finder.count(patterns)
    return [Holders(pattern, counts.holders(place), finder) for place, pattern in enumerate(patterns)]


@once_per_description
def holders_by_key(summary: Description) -> dict[str, Holders]:
    """Of each pattern and each shape of a summary."""
    patterns = {shape.key: shape.pattern for shape in shapes_of(summary)}
    patterns |= {row.key: row.pattern for row in summary.patterns}
    return dict(zip(patterns, holders_of(summary.graph, list(patterns.values())), strict=True))


def holders_in(summary: Description, wanted: Any) -> Holders:
    """Of a pattern, row, shape or key; or of a fragment, as a NetworkX graph, a molecule or a SMILES."""
    if isinstance(wanted, str) and (_KEY.fullmatch(wanted) or not holds_molecules(summary.graph)):
        if wanted not in holders_by_key(summary):
            raise InputError(f"the summary has no pattern or shape with the key {wanted!r}")
        return holders_by_key(summary)[wanted]
    if isinstance(wanted, Row | Shape):
        if (known := holders_by_key(summary).get(wanted.key)) and known.pattern == wanted.pattern:
            return known
        wanted = wanted.pattern
    return holders_of(summary.graph, [pattern_of(wanted, summary.graph.directed)])[0]


def pattern_of(given: Any, directed: bool) -> Pattern:
    """A `Pattern` as it is; or all of a small graph, a molecule or a SMILES as one."""
    if isinstance(given, Pattern):
        return given
    if isinstance(given, str):
        from graphmdl.formats.molecules import read_molecules

        graph = read_molecules([given], Reading(ReadOptions()))
    else:
        graph = read(given, directed=directed)
    return Pattern.of(list(graph.labels), graph.edges(), directed)


def holder_facts(summary: Description, key: str) -> dict[str, Any]:
    """What a listing says of a pattern or shape in a collection: `holders`, and for molecules `smarts`."""
    if not summary.graph.is_collection:
        return {}
    holders = holders_by_key(summary)[key]
    return {"holders": len(holders)} | ({"smarts": smarts} if (smarts := holders.smarts) else {})


def smarts_text(summary: Description) -> str:
    """A line for each pattern, with its SMARTS and its key, as chemistry toolkits read them."""
    if not holds_molecules(summary.graph):
        raise InputError("SMARTS is for molecules, and these labels are not elements and bonds")
    return "".join(f"{smarts_of(row.pattern, summary.graph)}\t{row.key}\n" for row in summary.patterns)


def description_of(pattern: Pattern, graph: Graph) -> str:
    """A pattern in one line, with no labels but its own: a formula, if it fits this graph of molecules."""
    return Outline(pattern, molecular=holds_molecules(graph) and is_fragment(pattern)).description


def natural_order(name: str) -> list[tuple[int, str]]:
    """A key that sorts the numbers within names by their value."""
    parts = re.split(r"([0-9]+)", name.casefold())
    return [(len(part) * (place % 2), part) for place, part in enumerate(parts)]
