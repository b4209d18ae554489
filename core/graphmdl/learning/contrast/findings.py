"""Contrasts, as users get them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from graphmdl.arrays import Int32s
from graphmdl.errors import InputError
from graphmdl.formats.member_names import member_names
from graphmdl.insight.holders import Holders
from graphmdl.insight.wording import listed
from graphmdl.learning.classifier import distinct_classes
from graphmdl.learning.contrast.search import Candidate, Search
from graphmdl.learning.contrast.statistics import odds_ratio
from graphmdl.learning.samples import labelled_collection, with_classes
from graphmdl.model.graph import Graph
from graphmdl.model.pattern import Pattern
from graphmdl.options import MiningOptions, Watch
from graphmdl.text import counted

TOP, LEVEL = 10, 0.05
_EXAMPLES = 3


class Example(NamedTuple):
    member: str
    vertices: list[str]  # The ids of one match, in the order of the pattern's vertices.


@dataclass(frozen=True, eq=False, repr=False)
class Contrast:
    """A pattern that the members of one class hold more often than the others do."""

    holders: Holders
    enriched_in: str
    enriched: Int32s  # The holders in that class.
    holders_by_class: dict[str, int]
    odds_ratio: float  # Of holding the pattern: in that class, against all others.
    log10_p_value: float  # Corrected for the search. The p-value itself may be too small for a float.
    examples: list[Example]  # The smallest holders in that class.

    @property
    def pattern(self) -> Pattern:
        return self.holders.pattern

    @property
    def p_value(self) -> float:
        return float(10**self.log10_p_value)

    @property
    def figures(self) -> str:
        """The odds ratio and the p-value, in words."""
        return f"odds ratio {self.odds_ratio:,.{int(self.odds_ratio < 10)}f}, p = {self._p_value_text}"

    @property
    def _p_value_text(self) -> str:
        """To two digits, such as `0.012` or `3.1e-400`."""
        if self.log10_p_value > -4:
            return f"{self.p_value:.2g}"
        exponent = math.floor(self.log10_p_value)
        digits, carry = f"{10 ** (self.log10_p_value - exponent):.1e}".split("e")
        return f"{digits}e{exponent + int(carry)}"

    def as_json(self) -> dict[str, Any]:
        return self.holders.as_json() | {
            "class": self.enriched_in,
            "holders_by_class": self.holders_by_class,
            "odds_ratio": self.odds_ratio,
            "p_value": self.p_value,
            "log10_p_value": self.log10_p_value,
            "examples": [example._asdict() for example in self.examples],
        }

    def __repr__(self) -> str:
        return f"<{self.holders.description} in {self.enriched_in!r}: {self.figures}>"


@dataclass(frozen=True)
class Contrasts:
    """The significant contrasts, the strongest first. It can be indexed and iterated like a list of them."""

    patterns: list[Contrast]
    classes: dict[str, int]  # The number of members in each.
    level: float  # Of significance.
    tested: int  # Patterns.

    @property
    def headline(self) -> str:
        count, sizes = len(self), listed([f"{name} ({size:,})" for name, size in self.classes.items()])
        subject = (
            f"{counted(count, 'pattern')} {'sets' if count == 1 else 'set'}" if count else "No pattern sets"
        )
        searched = counted(self.tested, "pattern")
        return f"{subject} {sizes} apart at p < {self.level:g}, corrected for a search of {searched}."

    def as_json(self) -> dict[str, Any]:
        return {
            "graphs": sum(self.classes.values()),
            "classes": self.classes,
            "alpha": self.level,
            "tested": self.tested,
            "patterns": [contrast.as_json() for contrast in self.patterns],
        }

    def __len__(self) -> int:
        return len(self.patterns)

    def __iter__(self) -> Iterator[Contrast]:
        return iter(self.patterns)

    def __getitem__(self, rank: int) -> Contrast:
        return self.patterns[rank]


def contrast(
    source: Any,
    y: Any = None,
    *,
    top: int = TOP,
    alpha: float = LEVEL,
    max_vertices: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    **reading: Any,
) -> Contrasts:
    """The few patterns that set classes apart, none of them saying what an earlier one says.

    Parameters
    ----------
    source : a collection that holds classes, a dictionary with a collection for each class, or a list of
        graphs, molecules or SMILES.
    y : the class of each item of such a list.
    top : the most patterns that are listed.
    alpha : the chance that any pattern is listed when none is related to the classes.
    max_vertices, seed, jobs : as for `mine`.
    reading : the keywords of `read`.

    Examples
    --------
    >>> graphmdl.contrast("examples/molecules.csv").as_json()["patterns"][0]["smarts"]
    '[O-]-[N+]=O'
    """
    options = MiningOptions(seed, jobs, max_vertices=max_vertices)
    return contrasts_of(labelled_collection(source, y, reading), options, top, alpha)


def contrasts_of(
    graph: Graph, options: MiningOptions, top: int = TOP, level: float = LEVEL, watch: Watch | None = None
) -> Contrasts:
    """Among those members of a collection that have a class."""
    if not 0 < level < 1 or top < 1:
        raise InputError("the significance level lies between 0 and 1, and at least 1 pattern is listed")
    graph, member_classes = with_classes(graph)
    names = distinct_classes(member_classes)
    classes = names.searchsorted(member_classes)
    sizes = dict(zip(names.tolist(), np.bincount(classes).tolist(), strict=True))
    search = Search(graph, classes, options, watch or Watch())
    found = [_contrast(each, search, sizes) for each in islice(search.contrasts(level), top)]
    return Contrasts(found, sizes, level, search.tested)


def _contrast(found: Candidate, search: Search, sizes: dict[str, int]) -> Contrast:
    graph, classes, name = (
        search.finder.graph,
        search.evidence.classes[found.holders],
        list(sizes)[found.enriched],
    )
    held = dict(zip(sizes, np.bincount(classes, minlength=len(sizes)).tolist(), strict=True))
    odds = odds_ratio(held[name], sizes[name], len(classes) - held[name], graph.member_count - sizes[name])
    own = found.holders[classes == found.enriched]
    smallest = own[np.argsort(np.bincount(graph.member_codes)[own], kind="stable")[:_EXAMPLES]]
    images = search.finder.matches(found.pattern, smallest, 1).tolist()
    examples = [
        Example(member_names(graph)[member], [graph.ids[vertex] for vertex in image])
        for member, image in zip(smallest.tolist(), images, strict=True)
    ]
    holders = Holders(found.pattern, found.holders, search.finder)
    return Contrast(holders, name, own, held, odds, -float(found.evidence) / math.log(10), examples)
