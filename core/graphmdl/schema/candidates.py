"""Rules worth counting, found from a sample of the edges.

For each sampled edge, the short paths between its ends are listed. A path that turns up for several edges is
a candidate, both for any vertices and for the kinds that it met. Random walks along each candidate then weed
out those that mostly lead elsewhere. No number from here is reported.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphmdl.arrays import Coded, Flags, Floats, Int64s, offsets, spans
from graphmdl.model.graph import Graph, edge_keys
from graphmdl.schema.kinds import Membership
from graphmdl.schema.neighbours import Neighbours
from graphmdl.schema.records import Rule, Step
from graphmdl.schema.sets import run_starts

FEWEST_EDGES = 10  # For each step of its path, a rule must give this many edges, or it may be an accident.

_SAMPLED_A_STRATUM = 32  # A stratum is the edges of one type between two most specific kinds.
_MOST_STRATA = 300
_FEWEST_WITNESSED = 3  # A candidate was seen for this many sampled edges.
# A walk is followed while its steps together fan out at most this many times as much as the sampled edge.
_WIDEST = 32
_WALKS_AN_EDGE, _FEWEST_WALKS, _MOST_WALKS = 2, 80_000, 500_000  # The budget for each way of walking.
_KEPT_A_STRATUM = 16  # The best candidates of each length, with kinds and without.
_TRIAL_WALKS = 16  # In each direction.
_LEAST_HIT_RATE = 0.55  # Well under the least confidence, since the walks are few.


class Candidate(NamedTuple):
    rule: Rule
    edges: Int64s  # The sampled edges of the graph that it would give.
    weights: Floats  # How many edges each of them stands for.
    hit_rate: float  # An estimate of its confidence.


class _Sample(NamedTuple):
    edges: Int64s
    sources: Int64s
    targets: Int64s
    types: Int64s
    strata: Int64s
    weights: Floats  # How many edges each stands for.


class _Witnesses(NamedTuple):
    """Paths of one length, each between the ends of a sampled edge."""

    samples: Int64s
    steps: list[Int64s]
    vertices: list[Int64s]

    def take(self, rows: Int64s) -> "_Witnesses":
        steps, vertices = ([column[rows] for column in columns] for columns in (self.steps, self.vertices))
        return _Witnesses(self.samples[rows], steps, vertices)

    def reversed(self) -> "_Witnesses":
        return _Witnesses(self.samples, [step ^ 1 for step in self.steps[::-1]], self.vertices[::-1])


def candidate_rules(membership: Membership) -> list[Candidate]:
    graph, random = membership.graph, np.random.default_rng(0)
    # Rules name only kinds with a label, since a query for an inferred one is long and hard to read.
    labelled = {kind.name for kind in membership.kinds if kind.label is not None}
    named = Coded.of([None, *(name if name in labelled else None for name in membership.specific.values)])
    kinds = named.codes[1:][membership.specific.codes].astype(np.int64)  # 0 stands for any vertex.
    sample = _sampled_edges(graph, kinds, len(named.values), random)
    if not len(sample.edges):
        return []
    neighbours, types = Neighbours(graph), graph.edge_labels.values
    budget = min(max(_WALKS_AN_EDGE * graph.edge_count, _FEWEST_WALKS), _MOST_WALKS)
    found: dict[Rule, Candidate] = {}
    for witnesses in _witnesses(neighbours, sample, budget):
        for seen in [np.zeros_like(kinds), kinds] if labelled else [kinds]:
            for rows, hit_rate in _promising(neighbours, sample, witnesses, seen, random):
                samples = witnesses.samples[rows]
                source, *reached = (named.values[seen[column[rows[0]]]] for column in witnesses.vertices)
                steps = (divmod(int(column[rows[0]]), 2) for column in witnesses.steps)
                path = (
                    Step(types[type], not back, to) for (type, back), to in zip(steps, reached, strict=True)
                )
                rule = Rule(source, types[sample.types[samples[0]]], tuple(path))
                found.setdefault(
                    rule, Candidate(rule, sample.edges[samples], sample.weights[samples], hit_rate)
                )
    return list(found.values())


def _sampled_edges(graph: Graph, kinds: Int64s, kind_count: int, random: np.random.Generator) -> _Sample:
    sources, targets, types = graph.sources, graph.targets, graph.edge_labels
    strata = edge_keys(kinds[sources], kinds[targets], types.codes, kind_count, len(types.values))
    order = np.argsort(strata.astype(np.min_scalar_type(strata.max(initial=0))), kind="stable")
    starts = run_starts(strata[order])
    sizes = np.diff(starts, append=len(order))
    largest = np.argsort(-sizes, kind="stable")[:_MOST_STRATA]
    largest = largest[types.counts()[types.codes[order[starts[largest]]]] >= FEWEST_EDGES]
    starts, sizes = starts[largest], sizes[largest]
    counts = sizes.clip(max=_SAMPLED_A_STRATUM)
    # Each stratum is cut into equal slices, and one edge is drawn from each.
    weights = (sizes / counts).repeat(counts)
    slices = spans(np.zeros_like(counts), counts)
    edges = order[starts.repeat(counts) + ((slices + random.random(len(slices))) * weights).astype(np.int64)]
    proper = sources[edges] != targets[edges]
    edges = edges[proper]
    x, y, own_types = (column[edges].astype(np.int64) for column in (sources, targets, types.codes))
    return _Sample(edges, x, y, own_types, strata[edges], weights[proper])


def _witnesses(neighbours: Neighbours, sample: _Sample, budget: int) -> Iterator[_Witnesses]:
    """Paths of one, two and three steps.

    All steps but one are walked, from either end, and that one is looked up, so it may leave a hub.
    """
    x, y = sample.sources, sample.targets
    rows, steps = neighbours.steps_between(x, y)
    yield _distinct([_Witnesses(rows, [steps], [x[rows], y[rows]])], keep=steps != 2 * sample.types[rows])

    own_steps = 2 * sample.types
    widest = _WIDEST * np.minimum(neighbours.fan_outs(x, own_steps), neighbours.fan_outs(y, own_steps + 1))
    from_x, from_y = (neighbours.moves(ends, widest, budget) for ends in (x, y))
    twos, threes = [], []
    for first, start, end, is_reversed in (from_x, x, y, False), (from_y, y, x, True):
        rows, last = neighbours.steps_between(first.heads, end[first.origins])
        samples = first.origins[rows]
        two = _Witnesses(
            samples, [first.steps[rows], last], [start[samples], first.heads[rows], end[samples]]
        )
        second = neighbours.moves(first.heads, widest[first.origins] // first.fan_outs, budget)
        rows, last = neighbours.steps_between(second.heads, end[first.origins[second.origins]])
        before = second.origins[rows]
        samples = first.origins[before]
        vertices = [start[samples], first.heads[before], second.heads[rows], end[samples]]
        three = _Witnesses(samples, [first.steps[before], second.steps[rows], last], vertices)
        twos.append(two.reversed() if is_reversed else two)
        threes.append(three.reversed() if is_reversed else three)
    yield _distinct(twos)

    # The middle step is looked up between each move from x and each move from y.
    counts = np.bincount(from_y.origins, minlength=len(y))
    partners = counts[from_x.origins]
    by_fan_out = np.argsort(from_x.fan_outs * partners, kind="stable")
    partners[by_fan_out[np.cumsum(partners[by_fan_out]) > budget]] = 0
    left, right = np.arange(len(partners)).repeat(partners), spans(offsets(counts)[from_x.origins], partners)
    rows, middle = neighbours.steps_between(from_x.heads[left], from_y.heads[right])
    left, right = left[rows], right[rows]
    samples = from_x.origins[left]
    vertices = [x[samples], from_x.heads[left], from_y.heads[right], y[samples]]
    threes.append(_Witnesses(samples, [from_x.steps[left], middle, from_y.steps[right] ^ 1], vertices))
    yield _distinct(threes)


def _distinct(parts: list[_Witnesses], keep: Flags | bool = True) -> _Witnesses:
    """The parts as one, without the paths that visit a vertex twice."""
    steps = [np.concatenate(columns) for columns in zip(*(part.steps for part in parts), strict=True)]
    vertices = [np.concatenate(columns) for columns in zip(*(part.vertices for part in parts), strict=True)]
    samples = np.concatenate([part.samples for part in parts])
    return _Witnesses(samples, steps, vertices).take(np.flatnonzero(_are_distinct(vertices) & keep))


def _are_distinct(vertices: list[Int64s]) -> Flags:
    differ = [one != other for place, one in enumerate(vertices) for other in vertices[:place]]
    are_distinct: Flags = np.logical_and.reduce(differ)
    return are_distinct


def _promising(
    neighbours: Neighbours, sample: _Sample, witnesses: _Witnesses, kinds: Int64s, random: np.random.Generator
) -> Iterator[tuple[Int64s, float]]:
    """The witnesses and the hit rate of each candidate that does well in its trial walks."""
    columns = [
        sample.types[witnesses.samples],
        *witnesses.steps,
        *(kinds[each] for each in witnesses.vertices),
    ]
    sample_bits = len(sample.types).bit_length()
    keys = _hashed(columns) >> sample_bits << sample_bits | witnesses.samples
    order = np.argsort(keys, kind="stable")
    rows = order[run_starts(keys[order])]  # One witness for each candidate and sampled edge.
    starts = run_starts(keys[rows] >> sample_bits)
    if not len(starts):
        return
    counts = np.diff(starts, append=len(rows))
    edges = np.add.reduceat(sample.weights[witnesses.samples[rows]], starts)
    common = np.flatnonzero(
        (counts >= _FEWEST_WITNESSED) & (edges >= FEWEST_EDGES * len(witnesses.steps) / 2)
    )
    hit_rates = np.ones(len(starts))
    for is_reversed in False, True:
        turns = np.arange(_TRIAL_WALKS) * counts[common, None] // _TRIAL_WALKS
        trial = witnesses.take(rows[(starts[common, None] + turns).ravel()])
        own_steps = 2 * sample.types[trial.samples] + is_reversed
        outcomes = _walk(neighbours, trial.reversed() if is_reversed else trial, own_steps, kinds, random)
        arrivals, hits = (flags.reshape(-1, _TRIAL_WALKS).sum(axis=1) for flags in outcomes)
        hit_rates[common] = np.minimum(hit_rates[common], (hits + _LEAST_HIT_RATE) / (arrivals + 1))
        common = common[hit_rates[common] >= _LEAST_HIT_RATE]
    strata = sample.strata[witnesses.samples[rows[starts[common]]]]
    order = np.lexsort((-(edges * hit_rates)[common], strata))
    ranks = np.arange(len(order)) - np.searchsorted(strata[order], strata[order])
    for each in common[order[ranks < _KEPT_A_STRATUM]].tolist():
        yield rows[starts[each] : starts[each] + counts[each]], float(hit_rates[each])


def _walk(
    neighbours: Neighbours, like: _Witnesses, own_steps: Int64s, kinds: Int64s, random: np.random.Generator
) -> tuple[Flags, Flags]:
    """Walk at random like each witness: whether the walk arrives, and whether it has the edge as well."""
    walk, arrived = [like.vertices[0]], np.ones(len(own_steps), bool)
    for step, witnessed in zip(like.steps, like.vertices[1:], strict=True):
        walk.append(neighbours.random_heads(walk[-1], step, random))
        arrived &= (walk[-1] >= 0) & (kinds[walk[-1]] == kinds[witnessed])
    arrived &= _are_distinct(walk)
    return arrived, arrived & neighbours.has_arcs(walk[0], own_steps, walk[-1])


def _hashed(columns: list[NDArray[Any]]) -> Int64s:
    """Rows that collide, which is most unlikely, only cost a candidate."""
    multipliers = np.random.default_rng(0).integers(1 << 63, size=len(columns)) | 1
    hashes: Int64s = multipliers @ np.stack(columns)
    return hashes
