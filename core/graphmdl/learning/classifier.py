"""One code table for each class. A graph belongs to the class that describes it in the fewest bits."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphmdl.arrays import Floats
from graphmdl.errors import InputError
from graphmdl.formats.combining import with_direction
from graphmdl.formats.member_names import member_names, written_order
from graphmdl.learning.codes import CoverCode, Covered, SizeCode, singleton_count
from graphmdl.learning.numbering import canonically_numbered
from graphmdl.learning.samples import members_where
from graphmdl.learning.tables import find_tables, pooled
from graphmdl.model.graph import Graph
from graphmdl.model.pattern import Pattern
from graphmdl.options import MiningOptions, Watch
from graphmdl.search.selection.covering import cover_with


@dataclass(frozen=True, eq=False, repr=False)
class ClassTable:
    patterns: list[Pattern]  # In the order in which they cover, without singletons.
    code: CoverCode
    class_bits: float  # To name the class.
    size_code: SizeCode | None

    def size_bits(self, graph: Graph) -> Floats:
        sizes = np.bincount(graph.member_codes)
        return self.size_code.bits(sizes) if self.size_code else np.zeros(len(sizes))

    def bits(self, covered: Covered) -> Floats:
        return self.class_bits + self.size_bits(covered.graph) + self.code.data_bits(covered)


@dataclass(frozen=True, eq=False, repr=False)
class Classifier:
    classes: NDArray[Any]  # Sorted.
    tables: list[ClassTable]
    directed: bool

    @classmethod
    def learn(
        cls,
        graph: Graph,
        member_classes: NDArray[Any],
        options: MiningOptions,
        published: bool = False,
        watch: Watch | None = None,
    ) -> "Classifier":
        """From a collection, and the class of each of its members.

        Each class's table holds the patterns found in any class, with codes of its own. As `published`, it
        holds only those found in the class, and the bits are the data's alone.
        """
        classes, graph = distinct_classes(member_classes), canonically_numbered(graph)
        is_in = [member_classes == name for name in classes]
        parts = [members_where(graph, in_class) for in_class in is_in]
        found = find_tables(parts, options, watch or Watch())
        singletons, tables = singleton_count(graph), []
        if published:
            for part, patterns in zip(parts, found, strict=True):
                covered, used = cover_anew(part, patterns, options.jobs)
                code = CoverCode.learn(covered, np.ones(part.member_count, bool), len(used) + singletons)
                tables.append(ClassTable(used, code, 0.0, None))
        else:
            covered, used = cover_anew(graph, pooled(found), options.jobs)
            sizes = np.bincount(covered.members)
            for in_class in is_in:
                code = CoverCode.learn(covered, in_class, len(used) + singletons)
                tables.append(
                    ClassTable(used, code, -math.log2(in_class.mean()), SizeCode.learn(sizes[in_class]))
                )
        return cls(classes, tables, graph.directed)

    def covers(self, graph: Graph, jobs: int | None = None) -> Iterator[tuple[ClassTable, Covered]]:
        """Each table with its cover of the graph. Tables with the same patterns share one."""
        graph, patterns = canonically_numbered(with_direction(graph, self.directed)), None
        for table in self.tables:
            if table.patterns != patterns:
                patterns, covered = table.patterns, Covered(graph, cover_with(graph, table.patterns, jobs))
            yield table, covered

    def bits(self, graph: Graph, jobs: int | None = None) -> Floats:
        """A row for each member, and a column for each class."""
        return np.column_stack([table.bits(covered) for table, covered in self.covers(graph, jobs)])

    def best(self, bits: Floats) -> NDArray[Any]:
        """The class of each row of bits. Of equals, the first."""
        chosen: NDArray[Any] = self.classes[bits.argmin(axis=1)]
        return chosen

    def records(self, graph: Graph, jobs: int | None = None) -> list[dict[str, Any]]:
        """Each member's name, predicted class and bits, as plain JSON values."""
        bits, names, classes = self.bits(graph, jobs), member_names(graph), self.classes.tolist()
        predicted = self.best(bits).tolist()
        return [
            {
                "member": names[member],
                "predicted": predicted[member],
                "bits": dict(zip(classes, bits[member].tolist(), strict=True)),
            }
            for member in written_order(graph).tolist()
        ]


def distinct_classes(member_classes: NDArray[Any]) -> NDArray[Any]:
    classes = np.unique(member_classes)
    if len(classes) < 2:
        raise InputError(f"there is only one class, {classes.tolist()[0]!r}: classifying takes two or more")
    return classes


def cover_anew(graph: Graph, patterns: list[Pattern], jobs: int | None) -> tuple[Covered, list[Pattern]]:
    """The cover, and the patterns that it uses.

    Codes are learned from this cover and not from the search's, since new graphs will be covered this way.
    """
    cover = cover_with(graph, patterns, jobs)
    return Covered(graph, cover), [pattern for pattern in patterns if pattern in cover]
