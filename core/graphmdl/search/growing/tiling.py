"""The cheapest way to cover a region's edges with tiles, by a beam search over sets of covered edges."""

from typing import Annotated, Any

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from graphmdl.arrays import Floats, Int32s
from graphmdl.jit import Bundle, kernel
from graphmdl.search.growing.region import MOST_EDGES
from graphmdl.search.growing.tiles import Tiles
from graphmdl.search.growing.working_cover import NONE
from graphmdl.search.tuning import TUNING

PARTIAL = np.dtype(
    [
        ("edges", np.int64),
        ("labels", np.int64),
        ("excess", np.float64),
        ("tile", np.int32),
        ("parent", np.int32),
    ]
)


class Tiling(Bundle):
    """Partial tilings are kept by their lowest uncovered edge, and compared by their cost in excess of the
    prices of the edges that they cover.
    """

    tiles: Tiles
    partials: Annotated[Any, PARTIAL]
    counts: Int32s
    limits: Floats  # The excess that a partial tiling must stay under to get into the beam.

    def __init__(self, tiles: Tiles) -> None:
        self.tiles = tiles
        self.allocate((MOST_EDGES + 1) * TUNING.beam_width, "partials")
        self.allocate(MOST_EDGES + 1, "counts", "limits")


@kernel
def best_tiling(tiling: Tiling) -> tuple[int, float]:
    """The last partial of the best tiling found, or NONE; and its cost."""
    tiles, edge_count = tiling.tiles, tiling.tiles.region.edge_count
    for edge in range(edge_count + 1):
        tiling.counts[edge], tiling.limits[edge] = 0, np.inf
    _insert(tiling, 0, 0, 0.0, NONE, NONE)
    price = 0.0
    for edge in range(edge_count):
        price += tiles.prices[edge]
        number = tiles.first_at[edge] if tiling.counts[edge] else NONE
        while number != NONE:
            _extend_with(tiling, edge, number)
            number = tiles.tiles[number].next
    if not tiling.counts[edge_count]:
        return NONE, np.inf
    return edge_count * TUNING.beam_width, price + tiling.partials[edge_count * TUNING.beam_width].excess


@kernel
def _extend_with(tiling: Tiling, edge: int, number: int) -> None:
    tiles, region, tile = tiling.tiles, tiling.tiles.region, tiling.tiles.tiles[number]
    tile_excess, rest = tile.bits, tile.edges
    while rest:
        tile_excess -= tiles.prices[trailing_zeros(rest)]
        rest &= rest - 1
    region.cover.work += tiling.counts[edge] + 4
    for parent in range(edge * TUNING.beam_width, edge * TUNING.beam_width + tiling.counts[edge]):
        partial = tiling.partials[parent]
        if partial.edges & tile.edges:
            continue
        edges, labels, excess = (
            partial.edges | tile.edges,
            partial.labels | tile.labels,
            partial.excess + tile_excess,
        )
        missing = tile.other_labels & ~labels
        while missing:  # A label that is uncovered when its vertex has no edge left takes a singleton.
            label = trailing_zeros(missing)
            missing &= missing - 1
            if not region.edges_at[region.host.firsts[region.label_items[label]]] & ~edges:
                labels, excess = labels | 1 << label, excess + tiles.label_costs[label]
        if excess < tiling.limits[trailing_zeros(~edges)]:
            _insert(tiling, edges, labels, excess, number, parent)


@kernel
def _insert(tiling: Tiling, edges: int, labels: int, excess: float, tile: int, parent: int) -> None:
    """Each beam is kept sorted."""
    partials, edge = tiling.partials, trailing_zeros(~edges)
    start = edge * TUNING.beam_width
    place, end = start, start + tiling.counts[edge]
    while place < end and (partials[place].edges != edges or partials[place].labels != labels):
        place += 1
    tiling.tiles.region.cover.work += (end - start) // 2 + 4
    if place < end and partials[place].excess <= excess:
        return
    if place == end and end - start < TUNING.beam_width:
        tiling.counts[edge] += 1
    elif place == end:
        place -= 1
    while place > start and partials[place - 1].excess > excess:
        partials[place] = partials[place - 1]
        place -= 1
    partial = partials[place]
    partial.edges, partial.labels, partial.excess, partial.tile, partial.parent = (
        edges,
        labels,
        excess,
        tile,
        parent,
    )
    if tiling.counts[edge] == TUNING.beam_width:
        tiling.limits[edge] = partials[start + TUNING.beam_width - 1].excess
