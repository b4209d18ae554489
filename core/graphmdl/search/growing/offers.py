"""Offers: pairs of embeddings that could merge, grouped by their union and kept up to date.

A new embedding is offered to its neighbours at once. At a hub that would take quadratic time, so there
*kinds* of embedding (pattern and port) are paired, and paired anew once a share of them has changed.
"""

from typing import Annotated, Any

import numpy as np

from graphmdl.arrays import Int32s, Int64s
from graphmdl.jit import Bundle, entry, kernel
from graphmdl.jit.hashing import ABSENT, HashIndex, has_room, look_up, mix, store
from graphmdl.jit.sorting import sort_by_key
from graphmdl.model.canonical import invariant, load
from graphmdl.model.ledger import (
    log2,
    pattern_code_bits,
    pattern_items,
    port_count_bits,
    port_vertex_bits,
    structure_bits,
)
from graphmdl.search.growing.unions import Union, hold, meet, spell
from graphmdl.search.growing.working_cover import NONE, WorkingCover, new_stamp, slots_of
from graphmdl.search.tuning import TUNING

_KIND_SHIFT = 36  # A key at a hub has the embedding's kind above this bit, and its affinity below.

OFFER = np.dtype([("first", np.int32), ("second", np.int32), ("hub", np.int32), ("next", np.int32)])
GROUP = np.dtype(
    [
        ("last_offer", np.int32),
        ("pattern", np.int32),  # NONE while the ledger is not known to have it.
        ("count", np.int32),  # This and `saving` may be too high: offers overlap, and lapse unnoticed.
        ("saving", np.float32),
        ("structure_bits", np.float32),
        ("correction", np.float32),  # By how much the estimate was too high when it was last tried.
        ("queued_at", np.float32),
        ("touched", np.bool_),
    ],
    align=True,
)
HUB = np.dtype([("changes", np.int32), ("first_offer", np.int32)])


class Offers(Bundle):
    cover: WorkingCover
    union: Union
    offers: Annotated[Any, OFFER]
    offer_count: int
    groups: Annotated[Any, GROUP]
    group_count: int
    group_index: HashIndex  # By a union's signature, and by its invariant.
    touched: Int32s  # Groups with new offers.
    touched_count: int

    offered: int  # Embeddings below this number have made their offers.
    hubs: Annotated[Any, HUB]
    due_hubs: Int32s
    due_count: int
    wanted: int  # Offers that the next step may add.

    hub_keys: Int64s
    hub_embeddings: Int32s
    kind_keys: Int64s
    kind_starts: Int32s

    def __init__(self, cover: WorkingCover, union: Union) -> None:
        self.cover, self.union, self.group_index = cover, union, HashIndex()
        self.allocate(len(cover.vertices), "hubs", "due_hubs")
        self.allocate(
            cover.vertices["uses"].max() + 1, "hub_keys", "hub_embeddings", "kind_keys", "kind_starts"
        )
        self.allocate(8 * cover.embedding_count + 4096, "offers")
        patterns = cover.patterns_in_use()
        self.wanted = len(patterns)
        self.make_room()
        _open_groups(self, patterns)

    def make_room(self) -> None:
        self.reserve(self.offer_count + self.wanted, "offers")
        self.reserve(self.group_count + self.wanted, "groups", "touched")
        self.group_index.make_room(2 * self.wanted)


@entry
def _open_groups(offers: Offers, patterns: Int32s) -> None:
    """Let unions be recognized as these patterns."""
    ledger = offers.cover.ledger
    for index in range(len(patterns)):
        load(
            offers.union.form,
            ledger.patterns[patterns[index]].vertex_count,
            pattern_items(ledger, patterns[index]),
        )
        offers.groups[_group_of_form(offers)].pattern = patterns[index]


@entry
def make_offers(offers: Offers, work_limit: int) -> bool:
    """Catch up with the cover. False if that needs more room or more work."""
    cover = offers.cover
    while offers.offered < cover.embedding_count and cover.work < work_limit:
        if cover.embeddings[offers.offered].alive:
            if not _can_add(offers, TUNING.hub_uses * len(slots_of(cover, offers.offered))):
                break
            _offer_to_neighbours(offers, offers.offered)
        offers.offered += 1
    while offers.offered == cover.embedding_count and offers.due_count and cover.work < work_limit:
        hub = offers.due_hubs[offers.due_count - 1]
        if not _can_add(offers, (TUNING.kinds_paired + 1) * cover.vertices[hub].uses):
            break
        offers.due_count -= 1
        _offer_at_hub(offers, hub)
    hold(offers.union, NONE)
    return offers.offered == cover.embedding_count and not offers.due_count


@kernel
def is_open(offers: Offers, offer: int) -> bool:
    record, embeddings = offers.offers[offer], offers.cover.embeddings
    current = record.hub == NONE or offer >= offers.hubs[record.hub].first_offer
    return bool(current and embeddings[record.first].alive and embeddings[record.second].alive)


@kernel
def saving(union: Union) -> float:
    """About how many bits the union saves in the data, before paying for its own pattern code."""
    cover, ledger = union.cover, union.cover.ledger
    bits = pattern_code_bits(ledger, ledger.patterns[cover.embeddings[union.first].pattern].usage)
    bits += pattern_code_bits(ledger, ledger.patterns[cover.embeddings[union.second].pattern].usage)
    saved_edges = union.shared + union.closed
    ports = union.first_ports + union.second_ports - saved_edges
    port_bits = _port_bits(union, union.first_ports) + _port_bits(union, union.second_ports)
    bits += TUNING.port_weight * (port_bits - _port_bits(union, ports))
    return bits + saved_edges * port_vertex_bits(ledger) + union.closed * TUNING.closing_bits


@kernel
def _port_bits(union: Union, ports: int) -> float:
    """An embedding's count of port edges, and their codes if all its ports were equally common."""
    return port_count_bits(union.cover.ledger, ports) + ports * log2(union.cover.ledger, ports)


@kernel
def _can_add(offers: Offers, wanted: int) -> bool:
    offers.wanted = wanted
    return (
        offers.offer_count + wanted <= len(offers.offers)
        and offers.group_count + wanted <= len(offers.groups)
        and has_room(offers.group_index, 2 * wanted)
    )


@kernel
def _offer_to_neighbours(offers: Offers, embedding: int) -> None:
    cover = offers.cover
    slots, stamp = slots_of(cover, embedding), new_stamp(cover)
    hold(offers.union, embedding)
    for role in range(len(slots)):
        vertex = cover.vertices[slots[role].vertex]
        if vertex.uses >= TUNING.hub_uses:
            _note_change(offers, slots[role].vertex)
        if vertex.uses <= TUNING.hub_uses:
            for place in range(vertex.first_place, vertex.first_place + vertex.uses):
                other = cover.places[place].embedding
                if other < embedding and cover.embeddings[other].stamp != stamp:
                    cover.embeddings[other].stamp = stamp
                    _offer(offers, other, NONE)


@kernel
def _note_change(offers: Offers, vertex: int) -> None:
    hub = offers.hubs[vertex]
    if hub.changes >= 0:
        hub.changes += 1
        if TUNING.hub_refreshes * hub.changes >= offers.cover.vertices[vertex].uses:
            hub.changes = -1  # Due.
            offers.due_hubs[offers.due_count] = vertex
            offers.due_count += 1


@kernel
def _offer_at_hub(offers: Offers, hub: int) -> None:
    offers.hubs[hub].changes, offers.hubs[hub].first_offer = 0, offers.offer_count
    kinds, embeddings = _sort_into_kinds(offers, hub), offers.hub_embeddings
    for kind in range(kinds):
        start, size = offers.kind_starts[kind], _kind_size(offers, kind)
        for index in range(size):
            hold(offers.union, embeddings[start + index])
            if index:
                _offer(offers, embeddings[start + index - 1], hub)
            for other in range(kind + 1, min(kinds, kind + 1 + TUNING.kinds_paired)):
                if index >= _kind_size(offers, other):
                    break
                _offer(offers, embeddings[offers.kind_starts[other] + index], hub)


@kernel
def _kind_size(offers: Offers, kind: int) -> int:
    """A kind's key has its size, negated, in the upper half, so that the most common kind sorts first."""
    size: int = -(offers.kind_keys[kind] >> 32)
    return size


@kernel
def _sort_into_kinds(offers: Offers, hub: int) -> int:
    """List the hub's embeddings kind by kind, and the kinds from the most common on. Return their number."""
    cover, keys, vertex = offers.cover, offers.hub_keys, offers.cover.vertices[hub]
    for index in range(vertex.uses):
        place = cover.places[vertex.first_place + index]
        embedding = cover.embeddings[place.embedding]
        role = cover.ledger.patterns[embedding.pattern].first_role + place.slot - embedding.first_slot
        keys[index] = role << _KIND_SHIFT | _affinity(cover, place.embedding, hub)
        offers.hub_embeddings[index] = place.embedding
    sort_by_key(keys, offers.hub_embeddings, 0, vertex.uses)
    kinds = 0
    for index in range(vertex.uses):
        if index == 0 or keys[index] >> _KIND_SHIFT != keys[index - 1] >> _KIND_SHIFT:
            offers.kind_keys[kinds], offers.kind_starts[kinds] = index, index
            kinds += 1
        offers.kind_keys[kinds - 1] -= 1 << 32
    sort_by_key(offers.kind_keys, offers.kind_starts, 0, kinds)
    cover.work += 20 * vertex.uses
    return kinds


@kernel
def _affinity(cover: WorkingCover, embedding: int, hub: int) -> int:
    """A sort key that brings embeddings together if they also share their two busiest other ports."""
    slots = slots_of(cover, embedding)
    busiest = second = 0
    for role in range(len(slots)):
        vertex = slots[role].vertex
        if vertex != hub and cover.vertices[vertex].uses > 1:
            rank = cover.vertices[vertex].uses << 32 | vertex
            busiest, second = max(busiest, rank), max(second, min(busiest, rank))
    return (mix(busiest) & (1 << 22) - 1) << 14 | mix(second) & (1 << 14) - 1


@kernel
def _offer(offers: Offers, second: int, hub: int) -> None:
    union = offers.union
    if not meet(union, second):
        return
    number = look_up(offers.group_index, union.signature)
    if number == ABSENT:
        spell(union)
        number = _group_of_form(offers)
        store(offers.group_index, union.signature, number)
    group, offer = offers.groups[number], offers.offers[offers.offer_count]
    offer.first, offer.second, offer.hub, offer.next = union.first, second, hub, group.last_offer
    group.last_offer = offers.offer_count
    offers.offer_count += 1
    group.count += 1
    group.saving += max(0.0, saving(union))
    if not group.touched:
        group.touched = True
        offers.touched[offers.touched_count] = number
        offers.touched_count += 1


@kernel
def _group_of_form(offers: Offers) -> int:
    form = offers.union.form
    key = invariant(form)
    number = look_up(offers.group_index, key)
    if number == ABSENT:
        number = offers.group_count
        offers.group_count += 1
        store(offers.group_index, key, number)
        group = offers.groups[number]
        group.last_offer = group.pattern = NONE
        group.structure_bits = structure_bits(
            offers.cover.ledger, form.vertex_count, form.items[: form.item_count]
        )
    return number
