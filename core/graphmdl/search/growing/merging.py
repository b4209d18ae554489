"""Merge: take the group of offers with the best estimated gain, and apply it if the exact total falls."""

import math
from collections.abc import Iterator
from typing import Annotated, Any

import numpy as np

from graphmdl.arrays import Int32s
from graphmdl.jit import Bundle, entry, hashing, kernel
from graphmdl.model.ledger import LEAST_GAIN, has_room_for, pattern_code_bits, total_bits
from graphmdl.search.growing.offers import Offers, is_open, make_offers, saving
from graphmdl.search.growing.unions import MOST_ITEMS, Union, hold, meet, unite
from graphmdl.search.growing.working_cover import (
    NONE,
    WORK_SLICE,
    WorkingCover,
    commit,
    compact,
    has_room,
    new_stamp,
    roll_back,
)
from graphmdl.search.tuning import TUNING

_DONE, _PAUSED, _NEEDS_ROOM = range(3)

QUEUED = np.dtype([("priority", np.float32), ("group", np.int32)])


class Merger(Bundle):
    cover: WorkingCover
    union: Union
    offers: Offers
    least_usage: int
    allowance: float
    gain_per_vertex: float
    merges: int

    queue: Annotated[Any, QUEUED]  # A binary heap. An entry lapses when its group is queued again.
    queue_length: int
    chosen: Int32s  # The disjoint offers of the group under trial.
    chosen_count: int
    chosen_slots: int
    spent: Int32s  # Of each pattern, embeddings in those offers.

    def __init__(
        self, cover: WorkingCover, least_usage: int, allowance: float, gain_per_vertex: float
    ) -> None:
        self.cover, self.least_usage = cover, least_usage
        self.allowance, self.gain_per_vertex = allowance, gain_per_vertex
        self.union = Union(cover)
        self.allocate((cover.ledger.embeddings - cover.outside) // 2 + 1, "chosen")
        self.start_afresh()

    def start_afresh(self) -> None:
        """Drop all offers, and with them whatever has lapsed."""
        compact(self.cover)
        self.offers = Offers(self.cover, self.union)
        self.queue_length = self.merges = self.chosen_count = self.chosen_slots = 0

    def make_room(self) -> None:
        union, patterns = self.union, 64 + len(self.union.known.cells) // 64
        self.offers.make_room()
        self.cover.make_room(self.chosen_count, self.chosen_slots)
        self.cover.ledger.make_room(64, 64 * MOST_ITEMS)
        union.known.make_room(patterns)
        union.reserve(union.numberings_used + patterns * (self.cover.most_vertices + 1), "numberings")
        self.reserve(len(self.cover.ledger.patterns), "spent")
        self.reserve(self.queue_length + len(self.offers.groups) + 1, "queue")


def merge(
    cover: WorkingCover, least_usage: int = 2, allowance: float = 0.0, gain_per_vertex: float = 0.0
) -> Iterator[None]:
    """Merge until nothing gains, pausing now and then.

    A merge must leave its pattern with at least `least_usage` embeddings. If that pattern is new, the total
    may rise by `allowance` bits. A negative allowance asks for that much gain instead, and `gain_per_vertex`
    asks for more, for each vertex of the new embeddings.
    """
    merger = Merger(cover, least_usage, allowance, gain_per_vertex)
    most_offers = math.inf
    while True:
        merger.make_room()
        status = _merge_on(merger, cover.work + WORK_SLICE)
        offer_count = merger.offers.offer_count
        if merger.merges and most_offers == math.inf:
            most_offers = max(1.6 * offer_count, 1 << 21)
        if status == _DONE and merger.merges * TUNING.stale_hubs <= cover.ledger.embeddings - cover.outside:
            return
        if status == _DONE or offer_count > most_offers:
            merger.start_afresh()
            most_offers = math.inf
        yield


@entry
def _merge_on(merger: Merger, work_limit: int) -> int:
    offers = merger.offers
    while make_offers(offers, work_limit) and merger.cover.work < work_limit:
        if merger.queue_length + offers.touched_count >= len(merger.queue):
            return _NEEDS_ROOM
        while offers.touched_count:
            offers.touched_count -= 1
            group = offers.touched[offers.touched_count]
            offers.groups[group].touched = False
            _enqueue(merger, group, _estimate(merger, group, 0.0))
        group = _dequeue(merger)
        if group == NONE:
            return _DONE
        gain = _estimate(merger, group, _choose_offers(merger, group))
        priority = _priority(merger, group, gain)
        if merger.queue_length and priority < TUNING.nearly_best * merger.queue[0].priority:
            _enqueue(merger, group, gain)
        elif gain > 0 and not _try_group(merger, group, gain):
            _enqueue(merger, group, gain)
            return _NEEDS_ROOM
    return _PAUSED


@kernel
def _estimate(merger: Merger, number: int, refund: float) -> float:
    group, ledger = merger.offers.groups[number], merger.cover.ledger
    usage = 0 if group.pattern == NONE else ledger.patterns[group.pattern].usage
    if group.count == 0 or group.count + usage < merger.least_usage:
        return 0.0
    code_bits = pattern_code_bits(ledger, group.count + usage)
    model_bits = 0.0 if usage else group.structure_bits + TUNING.row_bits - merger.allowance
    gain: float = group.saving - group.count * code_bits - model_bits + refund - group.correction
    return gain


@kernel
def _priority(merger: Merger, group: int, gain: float) -> float:
    """Between the gain of the group (at power 0) and the gain of one of its merges (at power 1)."""
    priority: float = gain / max(1, merger.offers.groups[group].count) ** merger.cover.ranking_power
    return priority


@kernel
def _choose_offers(merger: Merger, number: int) -> float:
    """Drop the group's lapsed offers and choose disjoint ones. Return the bits of patterns they use up."""
    offers, cover, group = merger.offers, merger.cover, merger.offers.groups[number]
    stamp, offer, previous = new_stamp(cover), group.last_offer, NONE
    merger.chosen_count = merger.chosen_slots = 0
    bits = refund = 0.0
    while offer != NONE:
        record = offers.offers[offer]
        first, second = cover.embeddings[record.first], cover.embeddings[record.second]
        cover.work += 4
        if not is_open(offers, offer):
            if previous == NONE:
                group.last_offer = record.next
            else:
                offers.offers[previous].next = record.next
        else:
            previous = offer
            if first.stamp != stamp and second.stamp != stamp:
                hold(merger.union, record.first)
                meet(merger.union, record.second)
                first.stamp = second.stamp = stamp
                merger.chosen[merger.chosen_count] = offer
                merger.chosen_count += 1
                merger.chosen_slots += merger.union.vertex_count
                bits += saving(merger.union)
                refund += _spend(merger, first.pattern) + _spend(merger, second.pattern)
        offer = record.next
    hold(merger.union, NONE)
    for index in range(merger.chosen_count):
        record = offers.offers[merger.chosen[index]]
        merger.spent[cover.embeddings[record.first].pattern] = 0
        merger.spent[cover.embeddings[record.second].pattern] = 0
    group.count, group.saving = merger.chosen_count, bits
    return refund


@kernel
def _spend(merger: Merger, pattern: int) -> float:
    record = merger.cover.ledger.patterns[pattern]
    merger.spent[pattern] += 1
    return record.structure_bits + TUNING.row_bits if merger.spent[pattern] == record.usage else 0.0


@kernel
def _try_group(merger: Merger, number: int, estimate: float) -> bool:
    """Merge the chosen offers, and keep that if the total falls. False if room is lacking."""
    cover, union, group = merger.cover, merger.union, merger.offers.groups[number]
    if not has_room(cover, merger.chosen_count, merger.chosen_slots):
        return False
    is_new = group.pattern == NONE or cover.ledger.patterns[group.pattern].usage == 0
    before, embedding_count, slot_count = total_bits(cover.ledger), cover.embedding_count, cover.slot_count
    united = 0
    while united < merger.chosen_count and _can_number(union):
        offer = merger.offers.offers[merger.chosen[united]]
        hold(union, offer.first)
        meet(union, offer.second)
        group.pattern = unite(union)
        united += 1
    hold(union, NONE)
    allowance = merger.allowance - merger.gain_per_vertex * merger.chosen_slots
    gain = before - total_bits(cover.ledger) + is_new * allowance
    if united == merger.chosen_count and gain > LEAST_GAIN:
        commit(cover)
        merger.merges += united
        group.count, group.saving, group.correction = 0, 0.0, 0.0
    else:
        roll_back(cover)
        cover.embedding_count, cover.slot_count = embedding_count, slot_count
        if united == merger.chosen_count:
            group.correction += estimate - gain
    return united == merger.chosen_count


@kernel
def _can_number(union: Union) -> bool:
    return (
        has_room_for(union.cover.ledger, 1, MOST_ITEMS)
        and hashing.has_room(union.known, 1)
        and union.numberings_used + union.cover.most_vertices < len(union.numberings)
    )


@kernel
def _enqueue(merger: Merger, group: int, gain: float) -> None:
    if gain <= 0:
        return
    queue, place, record = merger.queue, merger.queue_length, merger.offers.groups[group]
    priority = np.float32(_priority(merger, group, gain))
    if priority <= record.queued_at:
        return
    record.queued_at = priority
    merger.queue_length += 1
    while place and queue[(place - 1) >> 1].priority < priority:
        queue[place] = queue[(place - 1) >> 1]
        place = (place - 1) >> 1
    queue[place].priority, queue[place].group = priority, group


@kernel
def _dequeue(merger: Merger) -> int:
    queue = merger.queue
    while merger.queue_length:
        priority, group = queue[0].priority, queue[0].group
        merger.queue_length -= 1
        last, place = merger.queue_length, 0
        while 2 * place + 1 < last:
            child = 2 * place + 1
            child += child + 1 < last and queue[child + 1].priority > queue[child].priority
            if queue[child].priority <= queue[last].priority:
                break
            queue[place] = queue[child]
            place = child
        queue[place] = queue[last]
        if merger.offers.groups[group].queued_at == priority:
            merger.offers.groups[group].queued_at = 0.0
            return int(group)
    return NONE
