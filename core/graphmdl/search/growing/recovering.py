"""Re-cover and prune: tile regions anew with the table's patterns, and keep that if the exact total falls."""

from collections.abc import Iterator

import numpy as np

from graphmdl.arrays import Flags, Int32s, Int64s
from graphmdl.jit import Bundle, entry, kernel
from graphmdl.matching.matcher import Matcher
from graphmdl.matching.plans import Plans, add_plan
from graphmdl.model.canonical import Form, canonicalize, load
from graphmdl.model.ledger import LEAST_GAIN, pattern_items, total_bits
from graphmdl.search.growing.region import MOST_EDGES, MOST_LABELS, MOST_VERTICES, Region, gather, release
from graphmdl.search.growing.tiles import Tiles, find_tiles
from graphmdl.search.growing.tiling import Tiling, best_tiling
from graphmdl.search.growing.working_cover import (
    NONE,
    WORK_SLICE,
    WorkingCover,
    commit,
    compact,
    has_room,
    new_embedding,
    new_stamp,
    roll_back,
    slots_of,
    toggle,
)
from graphmdl.search.tuning import TUNING

_REGION_EMBEDDINGS, _REGION_SLOTS = MOST_EDGES + MOST_LABELS, 2 * MOST_EDGES + MOST_LABELS


class Recoverer(Bundle):
    """Matches the patterns that were in use when it was made, and the singletons."""

    cover: WorkingCover
    region: Region
    tiles: Tiles
    tiling: Tiling
    most_edges: int  # Of the next region. It shrinks where labels or matches are too many.
    visited: Flags  # Embeddings that have been in a region.

    def __init__(self, cover: WorkingCover) -> None:
        compact(cover)
        ledger, records = cover.ledger, cover.ledger.patterns
        self.cover, self.region, self.most_edges = cover, Region(cover), MOST_EDGES
        is_tile = (records["usage"] > 0) | (records["item_count"] == 1)
        fits = (records["edge_count"] > 0) & (records["edge_count"] <= MOST_EDGES)
        patterns = np.flatnonzero(is_tile & fits).astype(np.int32)
        plans = Plans(ledger)
        plans.make_room(patterns)
        _plan_all(plans, Form(bool(ledger.directed), MOST_VERTICES, records["item_count"].max()), patterns)
        self.tiles = Tiles(self.region, Matcher(plans, self.region.host))
        self.tiling = Tiling(self.tiles)
        self.allocate(cover.embedding_count, "visited")

    def make_room(self) -> None:
        regions = 2 * TUNING.most_usage_pruned
        self.cover.make_room(regions * _REGION_EMBEDDINGS, regions * _REGION_SLOTS)


def recover(
    recoverer: Recoverer, seeds: Int64s, work_limit: float, first_loose: int = 0, crosses_hubs: bool = True
) -> Iterator[None]:
    """Give each of these embeddings a turn in a region, pausing now and then."""
    cover, recoverer.visited[:] = recoverer.cover, False
    recoverer.region.first_loose, recoverer.region.crosses_hubs = first_loose, crosses_hubs
    while len(seeds) and cover.work < work_limit:
        recoverer.make_room()
        seeds = seeds[_recover_around(recoverer, seeds, int(min(work_limit, cover.work + WORK_SLICE))) :]
        yield


def prune(recoverer: Recoverer, allowance: float, work_limit: float) -> Iterator[None]:
    """Try to do without each rare pattern, least used first. Each may raise the total by `allowance` bits."""
    cover = recoverer.cover
    usages = cover.ledger.patterns["usage"]  # In a part, these include the embeddings of other parts.
    rare = [
        rows
        for pattern, rows in cover.embeddings_by_pattern()
        if len(rows) == usages[pattern] <= TUNING.most_usage_pruned
    ]
    embeddings = np.concatenate([np.zeros(0, np.int64), *sorted(rare, key=len)])
    while len(embeddings) and cover.work < work_limit:
        recoverer.make_room()
        limit = int(min(work_limit, cover.work + WORK_SLICE))
        embeddings = embeddings[_prune_patterns_of(recoverer, embeddings, allowance, limit) :]
        yield


@entry
def _plan_all(plans: Plans, form: Form, patterns: Int32s) -> None:
    for index in range(len(patterns)):
        pattern = patterns[index]
        load(form, plans.ledger.patterns[pattern].vertex_count, pattern_items(plans.ledger, pattern))
        canonicalize(form)
        add_plan(plans, pattern, form.above)


@entry
def _recover_around(recoverer: Recoverer, seeds: Int64s, work_limit: int) -> int:
    """Return how many seeds are done."""
    cover, region = recoverer.cover, recoverer.region
    for index in range(len(seeds)):
        if cover.work >= work_limit or not has_room(cover, _REGION_EMBEDDINGS, _REGION_SLOTS):
            return index
        if not recoverer.visited[seeds[index]]:
            before = total_bits(cover.ledger)
            _retile(recoverer, seeds[index], MOST_EDGES)
            _keep_if_below(cover, before)
            for member in range(region.embedding_count):
                if region.embeddings[member] < len(recoverer.visited):
                    recoverer.visited[region.embeddings[member]] = True
    return len(seeds)


@entry
def _prune_patterns_of(recoverer: Recoverer, embeddings: Int64s, allowance: float, work_limit: int) -> int:
    """The embeddings come pattern by pattern. Return how many are done."""
    cover, start = recoverer.cover, 0
    while start < len(embeddings) and cover.work < work_limit:
        pattern, end = cover.embeddings[embeddings[start]].pattern, start
        while end < len(embeddings) and cover.embeddings[embeddings[end]].pattern == pattern:
            end += 1
        if not has_room(cover, (end - start) * _REGION_EMBEDDINGS, (end - start) * _REGION_SLOTS):
            break
        _try_without(recoverer, pattern, embeddings[start:end], allowance)
        start = end
    return start


@kernel
def _try_without(recoverer: Recoverer, pattern: int, embeddings: Int64s, allowance: float) -> None:
    cover, record = recoverer.cover, recoverer.cover.ledger.patterns[pattern]
    bound, row_bits = total_bits(cover.ledger) + allowance, record.structure_bits + TUNING.row_bits
    recoverer.tiles.banned = pattern
    for index in range(len(embeddings)):
        _retile(recoverer, embeddings[index], record.edge_count + TUNING.pruning_margin)
        # Give up once the loss so far is well above these places' share of what the row costs.
        if total_bits(cover.ledger) - bound > row_bits * min(1.0, 3 * (index + 2) / len(embeddings)):
            break
    recoverer.tiles.banned = NONE
    _keep_if_below(cover, bound if not record.usage else bound - allowance)


@kernel
def _keep_if_below(cover: WorkingCover, bits: float) -> None:
    if total_bits(cover.ledger) < bits - LEAST_GAIN:
        commit(cover)
    else:
        roll_back(cover)


@kernel
def _retile(recoverer: Recoverer, seed: int, most_edges: int) -> None:
    """Tile the region around the seed anew, if that looks cheaper or a ban demands it."""
    cover, region, tiles = recoverer.cover, recoverer.region, recoverer.tiles
    record = cover.embeddings[seed]
    region.embedding_count = 0
    if not record.alive or not cover.ledger.patterns[record.pattern].edge_count:
        return
    is_whole = False
    if gather(region, seed, min(most_edges, recoverer.most_edges)):
        is_whole = find_tiles(tiles, TUNING.steps_per_edge * region.edge_count)
        partial, bits = best_tiling(recoverer.tiling)
        if partial != NONE and (tiles.banned != NONE or bits < tiles.present_bits - LEAST_GAIN):
            _lay(recoverer, partial)
    release(region)
    if is_whole:
        recoverer.most_edges = min(MOST_EDGES, recoverer.most_edges + 1)
    elif region.embedding_count:
        recoverer.most_edges = max(TUNING.least_region_edges, recoverer.most_edges * 3 // 4)


@kernel
def _lay(recoverer: Recoverer, last: int) -> None:
    """Replace the region's embeddings with the tiling that ends in this partial."""
    cover, region, tiles, partials = (
        recoverer.cover,
        recoverer.region,
        recoverer.tiles,
        recoverer.tiling.partials,
    )
    kept, first_new, labels = new_stamp(cover), cover.embedding_count, 0
    while partials[last].tile != NONE:
        number = partials[last].tile
        tile, last = tiles.tiles[number], partials[last].parent
        labels |= tile.labels
        if tile.embedding != NONE:
            cover.embeddings[tile.embedding].stamp = kept
        else:
            slots = slots_of(cover, new_embedding(cover, tile.pattern))
            for role in range(len(slots)):
                slots[role].vertex = region.vertices[tiles.images[number * MOST_VERTICES + role]]
    for label in range(region.label_count):
        if not labels >> label & 1:
            item = region.label_items[label]
            singleton = new_embedding(cover, cover.singletons[region.host.codes[item] >> 1])
            slots_of(cover, singleton)[0].vertex = region.vertices[region.host.firsts[item]]
    for index in range(region.embedding_count):
        if cover.embeddings[region.embeddings[index]].stamp != kept:
            toggle(cover, region.embeddings[index])
    for embedding in range(first_new, cover.embedding_count):
        toggle(cover, embedding)
