"""Exceptions: costly edges, vertices and members that also stand out in a way that a person can look into.

Cost alone says little, since every cover leaves ordinary edges over. What a violation has told is left out.
"""

from collections import Counter
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from graphmdl.arrays import Flags, Floats, Int64s
from graphmdl.checking.statements import CHANCE_IF_NEARLY_TRUE, DEVIATIONS
from graphmdl.insight.chemistry import BONDS, is_molecular
from graphmdl.insight.costs import costs_of
from graphmdl.insight.violations import violations_of
from graphmdl.insight.wording import arrow, name_of_labels
from graphmdl.model.description import Description
from graphmdl.model.graph import edge_keys
from graphmdl.model.naming import told_from_a_count, vertex_in_words
from graphmdl.text import counted

Kind = Literal["edges", "vertices", "members"]
KINDS: tuple[Kind, ...] = get_args(Kind)

_FEW = 5  # A pattern or label that is used no more often is rare.
_FEWEST_PEERS = 20  # With fewer of its like, a thing is compared with all.
_DEVIATION_PER_MAD = 1.4826  # In a normal distribution, the standard deviation is so many median ones.


class Outlier(NamedTuple):
    ids: tuple[str, ...]  # An edge's source and target, a vertex's id, or a member's name.
    label: str  # An edge's label, a vertex's labels, or a member's class.
    subject: str  # The thing in words, by name where names are known.
    bits: float  # For each edge, so that a hub or a large member is not an exception for its size.
    usual_bits: float  # The median among its like.
    reason: str


class _Oddity(NamedTuple):
    """One way to stand out: which edges, vertices or members do, and the words for one of them."""

    flags: Flags
    reason: Callable[[int], str]


class Exceptions:
    def __init__(self, summary: Description, names: Mapping[int, str] | None = None) -> None:
        self.summary, self.graph, self.names = summary, summary.graph, names or {}
        self.costs, graph = costs_of(summary), summary.graph
        self._molecular = is_molecular(graph.directed, graph.labels.values, graph.edge_labels.values)

    def worst(self, kind: Kind, limit: int) -> list[Outlier]:
        describe = {"edges": self._edge, "vertices": self._vertex, "members": self._member}[kind]
        return [describe(number) for number in self.ranked(kind)[:limit].tolist()]

    def ranked(self, kind: Kind) -> Int64s:
        """The numbers of those that stand out and take more bits than the median, worst first."""
        bits = self.bits(kind).round(6)  # Rounding errors must not decide between equals.
        if not len(bits):
            return np.zeros(0, np.int64)
        median = np.median(bits)
        if kind == "members":
            is_odd = bits > median + DEVIATIONS * _DEVIATION_PER_MAD * np.median(abs(bits - median))
        else:
            oddities = self._edge_oddities if kind == "edges" else self._vertex_oddities
            is_odd = np.logical_or.reduce([each.flags for each in oddities]) & ~self._is_told(kind)
        above = np.flatnonzero(is_odd & (bits > median))
        return above[np.argsort(-bits[above], kind="stable")]

    def bits(self, kind: Kind) -> Floats:
        if kind == "edges":
            return self.costs.edge_bits
        return self._vertex_bits if kind == "vertices" else self._member_bits

    def _is_told(self, kind: Kind) -> Flags:
        """Whether each edge or vertex is at a vertex that a violation is first of all about."""
        graph = self.graph
        ids = {case["ids"][0] for each in violations_of(self.summary)["violations"] for case in each["cases"]}
        is_told = np.fromiter(map(ids.__contains__, graph.ids), bool, graph.vertex_count)
        return is_told if kind == "vertices" else is_told[graph.sources] | is_told[graph.targets]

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

    @cached_property
    def _edge_oddities(self) -> list[_Oddity]:
        graph, types = self.graph, self.graph.edge_labels
        of_type = types.counts()[types.codes]
        ends = np.stack((graph.labels.codes[graph.sources], graph.labels.codes[graph.targets]))
        if not graph.directed:
            ends.sort(axis=0)
        keys = edge_keys(ends[0], ends[1], types.codes, len(graph.labels.values), len(types.values))
        _, links, sizes = np.unique(keys, return_inverse=True, return_counts=True)
        alike = sizes[links]

        def noun(edge: int) -> str:
            return f"{self._called(types[edge])} {'bond' if self._molecular else 'edge'}".lstrip()

        def rare_ends(edge: int) -> str:
            first, second = (name_of_labels(graph.labels.values[code]) for code in ends[:, edge])
            way = f"from {first} to {second}" if graph.directed else f"between {first} and {second}"
            verb = "runs" if alike[edge] == 1 else "run"
            return f"only {alike[edge]:,} of {counted(of_type[edge], noun(edge))} {verb} {way}"

        # Between small kinds, a few edges are all that there can be.
        peers = np.minimum(of_type, graph.labels.counts()[ends].min(axis=0))
        is_rare_type = (of_type <= _FEW) & _is_stray(of_type, graph.edge_count) & graph.is_collection
        return [
            _Oddity(is_rare_type, lambda edge: f"the graph has only {counted(of_type[edge], noun(edge))}"),
            _Oddity((alike <= _FEW) & _is_stray(alike, peers), rare_ends),
        ]

    @cached_property
    def _vertex_oddities(self) -> list[_Oddity]:
        graph, labels = self.graph, self.graph.labels
        peers, is_alone = labels.counts()[labels.codes], graph.degrees == 0
        alone = np.bincount(labels.codes[is_alone], minlength=len(labels.values))[labels.codes]
        return [
            _Oddity(
                (peers <= _FEW) & _is_stray(peers, graph.vertex_count) & (is_alone | graph.is_collection),
                lambda v: f"the graph has only {counted(peers[v], 'such vertex', 'such vertices')}",
            ),
            _Oddity(
                is_alone & (alone == 1) & _is_stray(alone, peers),
                lambda v: f"it has no edges, where all {peers[v] - 1:,} others like it have some",
            ),
        ]

    def _edge(self, edge: int) -> Outlier:
        graph = self.graph
        source, target, label = int(graph.sources[edge]), int(graph.targets[edge]), graph.edge_labels[edge]
        alike = np.flatnonzero(graph.edge_labels.codes == graph.edge_labels.codes[edge])
        return Outlier(
            (graph.ids[source], graph.ids[target]),
            label,
            f"{self._named(source)} {arrow(self._called(label), graph.directed)} {self._named(target)}",
            *_beside_peers(self.costs.edge_bits, edge, alike),
            _sentence([next(each.reason(edge) for each in self._edge_oddities if each.flags[edge])]),
        )

    def _vertex(self, vertex: int) -> Outlier:
        graph = self.graph
        peers = np.flatnonzero(graph.labels.codes == graph.labels.codes[vertex])
        return Outlier(
            (graph.ids[vertex],),
            ":".join(graph.labels[vertex]),
            self._named(vertex),
            *_beside_peers(self._vertex_bits, vertex, peers),
            _sentence([each.reason(vertex) for each in self._vertex_oddities if each.flags[vertex]]),
        )

    def _member(self, member: int) -> Outlier:
        graph = self.graph
        assert graph.members is not None
        name, inside = graph.members.values[member], graph.members.codes == member
        reasons = self._unexplained(np.flatnonzero(inside[graph.sources]))
        counts = graph.labels.counts()
        if rare := sorted(
            {name_of_labels(graph.labels.values[c]) for c in graph.labels.codes[inside] if counts[c] <= _FEW}
        ):
            reasons.insert(0, f"it has {', '.join(rare[:_FEW])}, which few others have")
        return Outlier(
            (name,),
            graph.classes.get(name, ""),
            f"{'molecule' if self._molecular else 'graph'} {name}",
            *_beside_peers(self._member_bits, member, np.arange(graph.member_count)),
            _sentence(reasons),
        )

    def _unexplained(self, edges: Int64s) -> list[str]:
        """Which of a member's edges no common pattern holds."""
        if not len(edges):
            return ["it has no edges"]
        rows = map(self.summary.patterns.__getitem__, self.costs.edge_rows[edges].tolist())
        left = edges[[len(row.edges) == 1 or row.usage <= _FEW for row in rows]]
        if not len(left):
            return ["it is pieced together from many small patterns"]
        label, most = Counter(self.graph.edge_labels.take(left)).most_common(1)[0]
        detail = f" ({'mostly ' * (most < len(left))}{self._called(label)})" * (
            2 * most > len(left) and bool(label)
        )
        whole = {1: "its one edge", 2: "both its edges"}.get(len(left), f"all its {len(left):,} edges")
        part = whole if len(left) == len(edges) else f"{len(left):,} of its {len(edges):,} edges"
        return [f"{part}{detail} {'is' if len(left) == 1 else 'are'} in no common pattern"]

    def _called(self, edge_label: str) -> str:
        return BONDS[edge_label].name if self._molecular else told_from_a_count(edge_label)

    def _named(self, vertex: int) -> str:
        return vertex_in_words(self.graph, vertex, self.names.get(vertex))


def _is_stray(few: NDArray[Any], among: NDArray[Any] | int) -> Flags:
    """The test of `Evidence.is_enough`, for many counts at once."""
    is_stray: Flags = few - 0.5 <= CHANCE_IF_NEARLY_TRUE * among
    return is_stray


def _beside_peers(bits: Floats, number: int, peers: Int64s) -> tuple[float, float]:
    return float(bits[number]), float(np.median(bits[peers] if len(peers) >= _FEWEST_PEERS else bits))


def _sentence(reasons: list[str]) -> str:
    text = "; ".join(reasons)
    return f"{text[0].upper()}{text[1:]}."
