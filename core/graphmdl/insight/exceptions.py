"""Exceptions: the edges, vertices and collection members that the code table explains worst."""

from collections import Counter
from collections.abc import Mapping
from functools import cached_property
from typing import Literal, NamedTuple, get_args

import numpy as np

from graphmdl.arrays import Floats, Int64s
from graphmdl.insight.chemistry import BONDS, is_molecular
from graphmdl.insight.costs import costs_of
from graphmdl.insight.wording import ANY, arrow, counted, name_of_labels, times, told_from_a_count
from graphmdl.model.description import Description

Kind = Literal["edges", "vertices", "members"]
KINDS: tuple[Kind, ...] = get_args(Kind)

_FEW = 5  # A pattern or label that is used no more often is rare.
_RARE_SHARE = 0.02  # So is what holds for no more of the edges with one label.
_FEWEST_PEERS = 20  # With fewer of its like, a thing is compared with all.


class Outlier(NamedTuple):
    ids: tuple[str, ...]  # An edge's source and target, a vertex's id, or a member's name.
    label: str  # An edge's label, a vertex's labels, or a member's class.
    subject: str  # The thing in words, by name where names are known.
    bits: float  # For each edge, so that a hub or a large member is not an exception for its size.
    usual_bits: float  # The median among its like.
    reason: str


class Exceptions:
    def __init__(self, summary: Description, names: Mapping[int, str] | None = None) -> None:
        self.summary, self.graph, self.names = summary, summary.graph, names or {}
        self.costs, graph = costs_of(summary), summary.graph
        self._molecular = is_molecular(graph.directed, graph.labels.values, graph.edge_labels.values)
        self._is_single = np.array([len(row.edges) == 1 for row in summary.patterns])
        self._is_rare = np.array([row.usage <= _FEW for row in summary.patterns]) & ~self._is_single

    def worst(self, kind: Kind, limit: int) -> list[Outlier]:
        describe = {"edges": self._edge, "vertices": self._vertex, "members": self._member}[kind]
        return [describe(number) for number in self.ranked(kind)[:limit].tolist()]

    def ranked(self, kind: Kind) -> Int64s:
        """The numbers of those that take more bits than the median, worst first."""
        bits = self.bits(kind).round(6)  # Rounding errors must not decide between equals.
        above = np.flatnonzero(bits > (np.median(bits) if len(bits) else 0))
        return above[np.argsort(-bits[above], kind="stable")]

    def bits(self, kind: Kind) -> Floats:
        if kind == "edges":
            return self.costs.edge_bits
        return self._vertex_bits if kind == "vertices" else self._member_bits

    @cached_property
    def _vertex_bits(self) -> Floats:
        graph, (edge_bits, bits, _) = self.graph, self.costs
        bits = bits + np.bincount(graph.sources, edge_bits, len(bits))
        bits += np.bincount(graph.targets, edge_bits * (graph.sources != graph.targets), len(bits))
        return bits / np.maximum(graph.degrees, 1)

    @cached_property
    def _member_bits(self) -> Floats:
        graph = self.graph
        if graph.members is None:
            return np.zeros(0)
        owners, count = graph.members.codes[graph.sources], graph.member_count
        bits = np.bincount(graph.members.codes, self.costs.vertex_bits) + np.bincount(
            owners, self.costs.edge_bits, count
        )
        per_edge: Floats = bits / np.maximum(np.bincount(owners, minlength=count), 1)
        return per_edge

    def _edge(self, edge: int) -> Outlier:
        graph, row = self.graph, self.summary.patterns[self.costs.edge_rows[edge]]
        source, target, label = int(graph.sources[edge]), int(graph.targets[edge]), graph.edge_labels[edge]
        alike = np.flatnonzero(graph.edge_labels.codes == graph.edge_labels.codes[edge])
        oddity = self._oddity(edge, alike)
        if len(row.edges) > 1 and row.usage > _FEW:
            reason = f"it joins a pattern that is used {times(row.usage)} to the rest of the graph"
        elif len(row.edges) > 1:
            reason = f"its pattern is used only {times(row.usage)}"
        elif row.usage > _FEW or oddity:
            reason = "it is in no larger pattern"
        else:
            reason = f"it is in no larger pattern, and an edge like it stands alone only {times(row.usage)}"
        link = arrow(self._called(label), graph.directed)
        return Outlier(
            (graph.ids[source], graph.ids[target]),
            label,
            f"{self._named(source)} {link} {self._named(target)}",
            *_beside_peers(self.costs.edge_bits, edge, alike),
            _sentence([oddity, reason]),
        )

    def _oddity(self, edge: int, alike: Int64s) -> str:
        """What sets an edge apart from the others with its label, if anything does."""
        graph, kinds = self.graph, self.graph.labels.codes
        source, target = graph.sources[edge], graph.targets[edge]
        sources, targets = graph.sources[alike], graph.targets[alike]
        noun = f"{self._called(graph.edge_labels[edge])} {'bond' if self._molecular else 'edge'}".lstrip()
        if len(alike) <= _FEW:
            return f"the graph has only {counted(len(alike), noun)}"
        same = (kinds[sources] == kinds[source]) & (kinds[targets] == kinds[target])
        if not graph.directed:
            same |= (kinds[sources] == kinds[target]) & (kinds[targets] == kinds[source])
        if (count := int(same.sum())) <= max(_RARE_SHARE * len(alike), 1):
            first, second = (name_of_labels(graph.labels[end]) for end in (source, target))
            way = f"from {first} to {second}" if graph.directed else f"between {first} and {second}"
            return f"only {count:,} of {counted(len(alike), noun)} {'runs' if count == 1 else 'run'} {way}"
        for side, vertex, ends in [("source", source, sources), ("target", target, targets)] * graph.directed:
            counts = np.bincount(ends)
            if counts[vertex] > 1 and (counts > 1).sum() <= _RARE_SHARE * (counts > 0).sum():
                return f"its {side} has {counted(counts[vertex], noun)}, where nearly all others have one"
        return ""

    def _vertex(self, vertex: int) -> Outlier:
        graph = self.graph
        edges = np.flatnonzero((graph.sources == vertex) | (graph.targets == vertex))
        peers = np.flatnonzero(graph.labels.codes == graph.labels.codes[vertex])
        reasons = self._reasons(edges)
        if len(peers) <= _FEW:
            reasons.insert(0, f"the graph has only {counted(len(peers), 'such vertex', 'such vertices')}")
        if len(edges) and self.costs.vertex_bits[vertex]:
            reasons.append("no larger pattern gives its label")
        return Outlier(
            (graph.ids[vertex],),
            ":".join(graph.labels[vertex]),
            self._named(vertex),
            *_beside_peers(self._vertex_bits, vertex, peers),
            _sentence(reasons),
        )

    def _member(self, member: int) -> Outlier:
        graph = self.graph
        assert graph.members is not None
        name, inside = graph.members.values[member], graph.members.codes == member
        reasons = self._reasons(np.flatnonzero(inside[graph.sources]))
        if alone := int(np.count_nonzero(self.costs.vertex_bits[inside])):
            reasons.append(f"{counted(alone, 'vertex has', 'vertices have')} a label in no larger pattern")
        return Outlier(
            (name,),
            graph.classes.get(name, ""),
            f"{'molecule' if self._molecular else 'graph'} {name}",
            *_beside_peers(self._member_bits, member, np.arange(graph.member_count)),
            _sentence(reasons),
        )

    def _reasons(self, edges: Int64s) -> list[str]:
        """Why the edges of one vertex or member are costly."""
        if not len(edges):
            return ["it has no edges, so no pattern holds it"]
        reasons, rows = [], self.costs.edge_rows[edges]
        for flags, place in (self._is_single, "in no larger pattern"), (self._is_rare, "in a rare pattern"):
            if count := int(flags[rows].sum()):
                label, most = Counter(self.graph.edge_labels.take(edges[flags[rows]])).most_common(1)[0]
                detail = f" ({'mostly ' * (most < count)}{self._called(label)})" * (2 * most > count)
                whole = {1: "its one edge", 2: "both its edges"}.get(count, f"all its {count:,} edges")
                part = whole if count == len(edges) else f"{count:,} of its {len(edges):,} edges"
                reasons.append(f"{part}{detail * bool(label)} {'is' if count == 1 else 'are'} {place}")
        return reasons or ["its patterns have many ports to name, for the few edges that they cover"]

    def _called(self, edge_label: str) -> str:
        return BONDS[edge_label].name if self._molecular else told_from_a_count(edge_label)

    def _named(self, vertex: int) -> str:
        kind = name_of_labels(self.graph.labels[vertex])
        name = f'"{self.names[vertex]}"' if vertex in self.names else self.graph.ids[vertex]
        return name if kind == ANY else f"{kind} {name}"


def _beside_peers(bits: Floats, number: int, peers: Int64s) -> tuple[float, float]:
    return float(bits[number]), float(np.median(bits[peers] if len(peers) >= _FEWEST_PEERS else bits))


def _sentence(reasons: list[str]) -> str:
    text = "; ".join(filter(None, reasons))
    return f"{text[0].upper()}{text[1:]}."
