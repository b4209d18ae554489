"""Links: between which kinds each type of edge runs, and how many edges each end has.

A link is stated once, between the kinds that hold most edges of its type. It gives way to links between
smaller kinds only where these say clearly more, as City to Country and Country to Continent do for Place to
Place.
"""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphmdl.arrays import Floats, Int64s
from graphmdl.model.graph import edge_keys
from graphmdl.schema.bits import choice_bits
from graphmdl.schema.kinds import Membership, distinct_kinds
from graphmdl.schema.properties import properties_of
from graphmdl.schema.records import Degrees, Link
from graphmdl.schema.sets import Sets, run_starts, tally
from graphmdl.threads import slices, spread

_BITS_TO_SPLIT = 1.0  # Smaller kinds must save this much on each edge: they rule out half of the pairs.
_STRAY_SHARE = 0.02
_MOST_TRIED = 8  # Of the kinds of one vertex, the smallest and the largest may end a link.
_DEEPEST_SPLIT = 3
_MOST_PAIRS = 300_000  # How many pairs of kinds are weighed, over all blocks, before splitting stops.

Ends = tuple[int, int]  # The numbers of two kinds.


class _Block(NamedTuple):
    """The edges of one type between two cells, with the kinds at each end, the smallest first."""

    sources: Sequence[int]
    targets: Sequence[int]
    edges: int


class Links(NamedTuple):
    links: list[Link]
    edge_bits: Floats  # What each edge of the graph costs, if only its type and the kinds are known.


def links_of(membership: Membership) -> Links:
    graph, kinds = membership.graph, membership.kinds
    tails, heads, types = graph.sources, graph.targets, graph.edge_labels.codes
    if not graph.directed:  # An undirected edge is read in both directions, as two arcs.
        turned = np.flatnonzero(tails != heads)
        tails, heads, types = (
            np.r_[tails, heads[turned]],
            np.r_[heads, tails[turned]],
            np.r_[types, types[turned]],
        )
    chosen, arcs = _choose(membership, tails, heads, types)
    if not chosen:
        return Links([], np.zeros(0))
    source_sizes, target_sizes = membership.sets.sizes[np.array([ends for _, ends in chosen])].T
    outgoing, incoming = _degrees(arcs, tails, source_sizes), _degrees(arcs, heads, target_sizes)

    members = arcs if graph.directed else _either_way(arcs, turned)
    is_loop, is_parallel = graph.sources == graph.targets, np.zeros(graph.edge_count, bool)
    columns = graph.sources, graph.targets, graph.edge_labels.codes
    is_parallel[1:] = np.logical_and.reduce([column[1:] == column[:-1] for column in columns])
    parallel, loops = (
        np.bincount(members.pairs(np.flatnonzero(flags))[1], minlength=len(chosen)).tolist()
        for flags in (is_parallel, is_loop)
    )
    sizes, properties = members.sizes.tolist(), properties_of(graph.edge_properties, members)
    links = [
        Link(kinds[source].name, graph.edge_labels.values[type], kinds[target].name, *counts)
        for (type, (source, target)), *counts in zip(
            chosen, sizes, outgoing, incoming, parallel, loops, properties, strict=True
        )
    ]
    areas = (source_sizes * target_sizes).tolist()
    bits = [choice_bits(area, size) / size for area, size in zip(areas, sizes, strict=True)]
    least_bits = np.array([min(map(bits.__getitem__, each), default=0) for each in members.of_cell])
    edge_bits = np.minimum(least_bits, _bits_by_label_sets(membership, members))[members.cells]
    return Links(sorted(links, key=lambda link: -link.edges), edge_bits)


def _bits_by_label_sets(membership: Membership, members: Sets) -> Floats:
    """What an edge of each block costs if the block is a link of its own. No rule is to be paid for less."""
    graph, vertices = membership.graph, membership.sets
    an_edge = np.zeros(len(members.of_cell), np.int64)
    an_edge[members.cells] = np.arange(graph.edge_count)
    source_sizes, target_sizes = (
        vertices.cell_sizes[vertices.cells[ends[an_edge]]] for ends in (graph.sources, graph.targets)
    )
    blocks = zip((source_sizes * target_sizes).tolist(), members.cell_sizes.clip(min=1).tolist(), strict=True)
    return np.array([_link_bits(len(membership.kinds), area, edges) / edges for area, edges in blocks])


@lru_cache(maxsize=4096)
def _link_bits(kind_count: int, area: int, edges: int) -> float:
    """A link costs its ends, its count, its four bounds, and the choice of its edges among `area` pairs."""
    return 2 * math.log2(kind_count) + 5 * math.log2(edges + 1) + choice_bits(area, edges)


def _choose(
    membership: Membership, tails: NDArray[Any], heads: NDArray[Any], types: NDArray[Any]
) -> tuple[list[tuple[int, Ends]], Sets]:
    """The type and the ends of each link, and the links that each arc lies in."""
    graph, cells, cell_count = membership.graph, membership.sets.cells, len(membership.sets.of_cell)
    type_count = len(graph.edge_labels.values)
    keys, block_of_arc = _factorize(edge_keys(cells[tails], cells[heads], types, cell_count, type_count))
    sizes = np.bincount(block_of_arc).tolist()
    kinds_of = distinct_kinds(membership)
    half = _MOST_TRIED // 2
    tried = [each[:half] + each[half:][-half:] for each in kinds_of]
    widths = np.array(list(map(len, tried)))
    if (
        widths[keys // type_count // cell_count] * widths[keys // type_count % cell_count]
    ).sum() > _MOST_PAIRS:
        tried = [each[-1:] for each in kinds_of]  # Labels combine too freely to tell: take the largest kinds.
    cells_by_type: defaultdict[int, list[tuple[int, ...]]] = defaultdict(list)
    for block, key in enumerate(keys.tolist()):
        cells_by_type[key % type_count].append((block, *divmod(key // type_count, cell_count)))

    chooser = _Chooser(membership.sets.sizes.tolist())
    chosen: list[tuple[int, Ends]] = []
    links_of_block: list[list[int]] = [[] for _ in sizes]
    for type, blocks in sorted(cells_by_type.items()):
        cover = chooser.cover(
            [_Block(tried[a], tried[b], sizes[block]) for block, a, b in blocks if graph.directed or a <= b]
        )
        number_of: defaultdict[int, dict[int, int]] = defaultdict(dict)
        for source, target in dict.fromkeys(cover if graph.directed else map(_sorted_ends, cover)):
            number_of[source][target] = len(chosen)
            chosen.append((type, (source, target)))
        for block, a, b in blocks:
            by_target = [number_of[source] for source in kinds_of[a] if source in number_of]
            links_of_block[block] = [each[kind] for each in by_target for kind in kinds_of[b] if kind in each]
    return chosen, Sets(len(chosen), block_of_arc, links_of_block)


def _sorted_ends(ends: Ends) -> Ends:
    return min(ends), max(ends)


class _Chooser:
    """Chooses the ends of the links of one type."""

    def __init__(self, kind_sizes: Sequence[int]) -> None:
        self.kind_sizes = kind_sizes
        self.pairs_weighed = 0

    def cover(self, blocks: Sequence[_Block], depth: int = 0) -> dict[Ends, int]:
        """Pairs of kinds that together hold all the blocks, each with the edges that it was chosen for."""
        cover: defaultdict[Ends, int] = defaultdict(int)
        if all(len(block.sources) == len(block.targets) == 1 for block in blocks):
            for block in blocks:
                cover[block.sources[0], block.targets[0]] += block.edges
            return cover
        for ends, own in self._widest_first(blocks):
            for each, edges in self._split_if_better(ends, own, depth).items():
                cover[each] += edges
        return cover

    def _widest_first(self, blocks: Sequence[_Block]) -> list[tuple[Ends, list[_Block]]]:
        """A greedy set cover. Of pairs that hold as many edges, the one of smaller kinds is taken."""
        held: defaultdict[Ends, list[int]] = defaultdict(list)
        for number, block in enumerate(blocks):
            for ends in product(block.sources, block.targets):
                held[ends].append(number)
        self.pairs_weighed += sum(map(len, held.values()))
        uncovered = [block.edges for block in blocks]

        def rank(ends: Ends) -> tuple[int, int, Ends]:
            return -sum(map(uncovered.__getitem__, held[ends])), self._area(ends), ends

        queue, cover = sorted(map(rank, held)), []
        while queue:
            stale = heapq.heappop(queue)
            if (fresh := rank(ends := stale[2])) == stale:
                cover.append((ends, [blocks[number] for number in held[ends] if uncovered[number]]))
                for number in held[ends]:
                    uncovered[number] = 0
            elif fresh[0]:
                heapq.heappush(queue, fresh)
        return cover

    def _split_if_better(self, ends: Ends, blocks: Sequence[_Block], depth: int) -> dict[Ends, int]:
        edges = sum(block.edges for block in blocks)
        best = {ends: edges}
        if len(blocks) == 1 or depth == _DEEPEST_SPLIT:
            return best
        bits_to_beat = self._bits(best, blocks)
        for source, target in (ends[0], None), (None, ends[1]), ends:
            narrowed = [
                _Block(_below(source, block.sources), _below(target, block.targets), block.edges)
                for block in blocks
            ]
            if narrowed != blocks and self.pairs_weighed < _MOST_PAIRS:
                split = self.cover(narrowed, depth + 1)
                # A split that pairs the smaller kinds off, one to one, tells which goes with which.
                pairs_off = all(len(set(side)) == len(split) for side in zip(*split, strict=True))
                bits = self._bits(split, blocks) + (0 if pairs_off else _BITS_TO_SPLIT * edges)
                if bits < bits_to_beat:
                    best, bits_to_beat = split, bits
        return best

    def _bits(self, cover: dict[Ends, int], blocks: Sequence[_Block]) -> float:
        """A link pays for edges that it shares with others too, unless it is only there for a few strays."""
        held = Counter[Ends]()
        for block in blocks:
            held.update(dict.fromkeys(cover.keys() & product(block.sources, block.targets), block.edges))
        few = _STRAY_SHARE * sum(cover.values())
        paid_for = {ends: held[ends] if own > few else own for ends, own in cover.items()}
        return sum(
            _link_bits(len(self.kind_sizes), self._area(ends), edges) for ends, edges in paid_for.items()
        )

    def _area(self, ends: Ends) -> int:
        return self.kind_sizes[ends[0]] * self.kind_sizes[ends[1]]


def _below(kind: int | None, kinds: Sequence[int]) -> Sequence[int]:
    """The kinds that are smaller than one of them, or else that one. None leaves them all."""
    return kinds if kind is None else kinds[: kinds.index(kind) or 1]


def _factorize(keys: Int64s) -> tuple[Int64s, NDArray[Any]]:
    """The distinct keys in order, and the place of each key among them."""
    if keys.max(initial=0) > 4 * len(keys):
        return np.unique(keys, return_inverse=True)
    is_used = np.bincount(keys) > 0
    return np.flatnonzero(is_used), (np.cumsum(is_used, dtype=np.int32) - 1)[keys]


def _either_way(arcs: Sets, turned: Int64s) -> Sets:
    """The links of each undirected edge: those of its two arcs. The edges come first, then those `turned`."""
    forward = arcs.cells[: len(arcs.cells) - len(turned)]
    reverse_block = np.arange(len(arcs.of_cell))
    reverse_block[forward[turned]] = arcs.cells[len(forward) :]
    of_cell = [
        sorted({*arcs.of_cell[block], *arcs.of_cell[other]})
        for block, other in enumerate(reverse_block.tolist())
    ]
    return Sets(arcs.count, forward, of_cell)


def _degrees(arcs: Sets, ends: NDArray[Any], kind_sizes: Int64s) -> list[Degrees]:
    """For one end of all links at once, from the links and the vertex of each arc."""
    width = int(ends.max()) + 1

    def keys_of(rows: slice) -> Int64s:
        places, links = arcs.pairs(rows)
        keys: Int64s = links * width + ends[rows][places]
        return keys

    keys, degrees = tally(np.concatenate(list(spread(keys_of, slices(len(ends))))), overwrite=True)
    width_of_degrees = int(degrees.max()) + 1
    keys //= width
    keys *= width_of_degrees
    keys += degrees
    keys, frequencies = tally(keys, overwrite=True)
    links, degrees = np.divmod(keys, width_of_degrees)  # A histogram for each link, by ascending degree.
    starts = run_starts(links)
    having = np.add.reduceat(frequencies, starts)
    commonest = np.lexsort((-frequencies, links))[starts]
    columns = (
        having,
        np.where(having == kind_sizes, degrees[starts], 0),
        np.maximum.reduceat(degrees, starts),
        degrees[commonest],
        frequencies[commonest],
    )
    return list(map(Degrees, *(column.tolist() for column in columns)))
