"""The codes that one class learns. They are smoothed, so that what it has not seen costs finite bits."""

import inspect
import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from graphmdl.arrays import Flags, Floats, Int64s
from graphmdl.learning.tables import Cover
from graphmdl.model.cover import uses_of_vertices
from graphmdl.model.graph import Graph
from graphmdl.model.ledger import universal_bits
from graphmdl.model.pattern import Pattern


class Covered:
    """A collection with a cover, in which each member has its own port vertices."""

    def __init__(self, graph: Graph, cover: Cover) -> None:
        self.graph, self.cover, self.members = graph, cover, graph.member_codes
        self.is_port = uses_of_vertices(graph, cover.values()) > 1
        self.port_counts = np.bincount(self.members[self.is_port], minlength=graph.member_count)

    def owners(self, pattern: Pattern) -> Int64s:
        """The member of each embedding."""
        return self.members[self.cover[pattern][:, 0]].astype(np.int64)


@dataclass(frozen=True, eq=False)
class CoverCode:
    """The usages of patterns and ports in a class. One is added to each when it is turned into bits."""

    usage: dict[Pattern, int]
    port_usage: dict[Pattern, Int64s]  # Of each vertex of the pattern, since any may be a port in new graphs.
    total: int  # With the ones that are added.

    @classmethod
    def learn(cls, covered: Covered, in_class: Flags, code_count: int) -> "CoverCode":
        """`code_count` is the number of patterns that get a code, used or not."""
        usage, port_usage = {}, {}
        for pattern, images in covered.cover.items():
            if len(own := images[in_class[covered.owners(pattern)]]):
                usage[pattern], port_usage[pattern] = len(own), covered.is_port[own].sum(axis=0)
        return cls(usage, port_usage, sum(usage.values()) + code_count)

    def embedding_bits(self, covered: Covered, pattern: Pattern) -> Floats:
        """Of each embedding: its pattern, its number of ports, and each port with its port vertex."""
        width, is_port = len(pattern.vertices), covered.is_port[covered.cover[pattern]]
        ports = self.port_usage.get(pattern, np.zeros(width)) + 1
        naming_a_port = np.log2(covered.port_counts[covered.owners(pattern)].clip(1))
        shared = math.log2(self.total / (self.usage.get(pattern, 0) + 1)) + math.log2(width + 1)
        bits: Floats = shared + (is_port * np.log2(ports.sum() / ports)).sum(axis=1)
        bits += is_port.sum(axis=1) * naming_a_port
        return bits

    def data_bits(self, covered: Covered) -> Floats:
        """Of each member."""
        bits = port_count_bits(covered)
        for pattern in sorted(covered.cover):  # One order of sums, whatever else is in the collection.
            bits += np.bincount(covered.owners(pattern), self.embedding_bits(covered, pattern), len(bits))
        return bits


def singleton_count(graph: Graph) -> int:
    """Labels, edges, loops, the bare vertex, and one for all singletons with a label that is new."""
    return len(graph.label_names) + 2 * len(graph.edge_labels.values) + 2


def port_count_bits(covered: Covered) -> Floats:
    return np.array(list(map(inspect.unwrap(universal_bits), covered.port_counts.tolist())), float)


class SizeCode(NamedTuple):
    """For a graph's number of vertices: a log-logistic distribution, whose tails forgive an odd size."""

    centre: float
    scale: float

    @classmethod
    def learn(cls, sizes: Int64s) -> "SizeCode":
        """As if one more graph had been e times off the centre, so that equal sizes leave some spread."""
        logarithms = np.log(sizes)
        variance = (logarithms.var() * len(sizes) + 1) / (len(sizes) + 1)
        return cls(float(logarithms.mean()), math.sqrt(3 * variance) / math.pi)

    def bits(self, sizes: Int64s) -> Floats:
        low, high = ((np.log(sizes + half) - self.centre) / self.scale for half in (-0.5, 0.5))
        # The distribution's mass between the two, in a form that does not underflow.
        nats: Floats = np.logaddexp(0, -high) + np.logaddexp(0, low) - np.log(-np.expm1(low - high))
        return nats / math.log(2)
