"""Tiles: the embeddings that could cover a region, each with its cost under the present codes."""

from typing import Annotated, Any

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from graphmdl.arrays import Floats, Int32s
from graphmdl.jit import Bundle, kernel
from graphmdl.jit.hashing import mix
from graphmdl.matching.matcher import NO_ARC, Matcher, matched_vertex, next_match, start_at
from graphmdl.matching.plans import NO_PATTERN
from graphmdl.model.items import unpack
from graphmdl.model.ledger import (
    Ledger,
    log2,
    pattern_code_bits,
    pattern_items,
    port_count_bits,
    port_edge_bits,
    port_vertex_bits,
)
from graphmdl.search.growing.region import MOST_EDGES, MOST_LABELS, MOST_VERTICES, Region
from graphmdl.search.growing.working_cover import NONE, slots_of
from graphmdl.search.tuning import TUNING

_MOST_TILES, _BUCKETS = 2048, 4096

TILE = np.dtype(
    [
        ("edges", np.int64),
        ("labels", np.int64),
        ("other_labels", np.int64),  # Those of its vertices that it leaves to others.
        ("bits", np.float64),
        ("pattern", np.int32),
        ("embedding", np.int32),  # NONE unless it is in the cover now.
        ("next", np.int32),  # In the same bucket; once all are found, with the same lowest edge.
        ("dropped", np.bool_),
    ],
    align=True,
)


class Tiles(Bundle):
    region: Region
    matcher: Matcher
    banned: int  # A pattern, or NONE.

    tiles: Annotated[Any, TILE]
    count: int
    images: Int32s  # MOST_VERTICES for each tile.
    buckets: Int32s  # The tiles by a hash of their edges.
    first_at: Int32s  # For each edge bit, the tiles whose lowest it is.
    prices: Floats  # For each edge bit, its share of what the present cover costs.
    label_costs: Floats  # For each label bit, its singleton's.
    present_bits: float

    def __init__(self, region: Region, matcher: Matcher) -> None:
        self.region, self.matcher, self.banned = region, matcher, NONE
        self.allocate(_MOST_TILES, "tiles")
        self.allocate(_MOST_TILES * MOST_VERTICES, "images")
        self.buckets = np.full(_BUCKETS, NONE, np.int32)
        self.allocate(MOST_EDGES, "first_at", "prices")
        self.allocate(MOST_LABELS, "label_costs")


@kernel
def find_tiles(tiles: Tiles, budget: int) -> bool:
    """False if the budget of steps, or the room, ran out before all were found."""
    region, matcher, ledger = tiles.region, tiles.matcher, tiles.region.cover.ledger
    tiles.count = 0
    for label in range(region.label_count):
        singleton = region.cover.singletons[region.host.codes[region.label_items[label]] >> 1]
        tiles.label_costs[label] = _pattern_bits(ledger, singleton) + port_vertex_bits(ledger)
    _add_present(tiles)
    matcher.budget = budget
    for local in range(region.host.vertex_count):
        start_at(matcher, local)
        while tiles.count < _MOST_TILES:
            pattern = next_match(matcher)
            if pattern == NO_PATTERN:
                break
            if pattern != tiles.banned:
                _add_match(tiles, pattern)
    _list_by_lowest_edge(tiles)
    region.cover.work += (budget - matcher.budget) // 2
    return matcher.budget > 0 and tiles.count < _MOST_TILES


@kernel
def _add_present(tiles: Tiles) -> None:
    region, cover, edge = tiles.region, tiles.region.cover, 0
    covered = 0
    tiles.present_bits = 0.0
    for index in range(region.embedding_count):
        embedding, tile = region.embeddings[index], tiles.tiles[tiles.count]
        tile.embedding, tile.pattern, tile.edges, tile.labels = (
            embedding,
            cover.embeddings[embedding].pattern,
            0,
            0,
        )
        edge_count = cover.ledger.patterns[tile.pattern].edge_count
        if not edge_count:
            continue
        slots, items = slots_of(cover, embedding), pattern_items(cover.ledger, tile.pattern)
        for role in range(len(slots)):
            tiles.images[tiles.count * MOST_VERTICES + role] = cover.vertices[slots[role].vertex].mark
        for item in range(len(items)):
            role, _, code = unpack(items[item])
            if code & 1:
                tile.labels |= _label_bit(region, cover.vertices[slots[role].vertex].mark, code)
        for item in range(edge, edge + edge_count):
            tile.edges |= region.edge_bits[item]
        _price(tiles)
        for item in range(edge, edge + edge_count):
            tiles.prices[trailing_zeros(region.edge_bits[item])] = tile.bits / edge_count
        edge, covered = edge + edge_count, covered | tile.labels
        tiles.present_bits += tile.bits
        if tile.pattern != tiles.banned:
            _keep(tiles)
    for label in range(region.label_count):
        if not covered >> label & 1:
            tiles.present_bits += tiles.label_costs[label]


@kernel
def _label_bit(region: Region, local: int, code: int) -> int:
    labels: int = region.labels_at[local]
    while labels and region.host.codes[region.label_items[trailing_zeros(labels)]] != code:
        labels &= labels - 1
    return labels & -labels


@kernel
def _add_match(tiles: Tiles, pattern: int) -> None:
    region, matcher, tile = tiles.region, tiles.matcher, tiles.tiles[tiles.count]
    edges = labels = 0
    for depth in range(1, matcher.depth + 1):
        if matcher.arcs[depth] != NO_ARC:
            item = region.host.arc_items[matcher.arcs[depth]]
            edges, labels = edges | region.edge_bits[item], labels | region.label_bits[item]
    tile.embedding, tile.pattern, tile.edges, tile.labels = NONE, pattern, edges, labels
    for role in range(region.cover.ledger.patterns[pattern].vertex_count):
        tiles.images[tiles.count * MOST_VERTICES + role] = matched_vertex(matcher, role)
    region.cover.work += 2 * matcher.depth + 10
    _price(tiles)
    _keep(tiles)


@kernel
def _pattern_bits(ledger: Ledger, pattern: int) -> float:
    """The cost of one embedding's pattern code and port count, and of the pattern if none other needs it."""
    record = ledger.patterns[pattern]
    bits = pattern_code_bits(ledger, record.usage) + port_count_bits(ledger, record.ports)
    return bits if record.usage > 1 else bits + record.structure_bits + TUNING.row_bits / 2


@kernel
def _price(tiles: Tiles) -> None:
    """A tile's cost does not depend on the others: a vertex is a port unless the tile has all of it."""
    region, ledger, tile = tiles.region, tiles.region.cover.ledger, tiles.tiles[tiles.count]
    record = ledger.patterns[tile.pattern]
    # With one port vertex fewer, all port edges together save about this much.
    inner_vertex_gain = ledger.port_edges / (max(1, ledger.port_vertices) * np.log(2))
    bits, other_labels = _pattern_bits(ledger, tile.pattern), 0
    for role in range(record.vertex_count):
        local = tiles.images[tiles.count * MOST_VERTICES + role]
        left = region.labels_at[local] & ~tile.labels
        other_labels |= left
        if left or region.is_border[local] or region.edges_at[local] & ~tile.edges:
            usage = ledger.port_usage[record.first_role + role]
            bits += port_edge_bits(ledger, record.port_edges, usage)
            if not usage:  # One more port: each embedding pays for the count, and the model for its code.
                wider = port_count_bits(ledger, record.ports + 1) - port_count_bits(ledger, record.ports)
                bits += record.usage * wider
                bits += log2(ledger, record.port_edges + 1) + log2(ledger, record.vertex_count)
        else:
            bits -= inner_vertex_gain
    tile.bits, tile.other_labels = bits, other_labels


@kernel
def _keep(tiles: Tiles) -> None:
    """Keep the newest tile, unless one on the same edges is as good. Drop those that it is better than."""
    tile = tiles.tiles[tiles.count]
    bucket = _bucket(tile.edges)
    number = tiles.buckets[bucket]
    while number != NONE:
        other = tiles.tiles[number]
        if other.edges == tile.edges and not other.dropped:
            if not tile.labels & ~other.labels and other.bits <= tile.bits + 1e-9:
                return
            other.dropped = not other.labels & ~tile.labels and other.bits >= tile.bits
        number = other.next
    tile.dropped, tile.next, tiles.buckets[bucket] = False, tiles.buckets[bucket], tiles.count
    tiles.count += 1


@kernel
def _list_by_lowest_edge(tiles: Tiles) -> None:
    """This empties the buckets."""
    for edge in range(tiles.region.edge_count):
        tiles.first_at[edge] = NONE
    for number in range(tiles.count):
        tile = tiles.tiles[number]
        tiles.buckets[_bucket(tile.edges)] = NONE
        if not tile.dropped:
            edge = trailing_zeros(tile.edges)
            tile.next, tiles.first_at[edge] = tiles.first_at[edge], number


@kernel
def _bucket(edges: int) -> int:
    return mix(edges) & _BUCKETS - 1
