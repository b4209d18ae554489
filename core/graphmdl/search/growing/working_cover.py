"""The cover under search. A move lifts and places embeddings, and is then committed or rolled back."""

from collections.abc import Sequence
from typing import Annotated, Any, NamedTuple

import numpy as np

from graphmdl.arrays import Int32s, Int64s, groups, offsets
from graphmdl.jit import Bundle, entry, kernel, slicer
from graphmdl.jit.hashing import mix
from graphmdl.model.codes import GraphCodes
from graphmdl.model.cover import Block, edge_singletons, renumbered
from graphmdl.model.graph import Graph
from graphmdl.model.items import label_item, unpack
from graphmdl.model.ledger import (
    Ledger,
    TableCounts,
    count_port,
    count_usage,
    intern,
    pattern_items,
    total_bits,
)

NONE = -1
WORK_SLICE = 1 << 21  # Between two looks at the clock.


class Context(NamedTuple):
    """What the search of a part knows about the rest of the graph."""

    codes: GraphCodes
    is_collection: bool
    table: TableCounts  # How the whole graph's cover uses its common patterns, or is expected to.
    border: Int32s  # The part's vertices that other parts hold too.


VERTEX = np.dtype(
    [
        ("first_place", np.int32),  # Its `uses` embeddings are listed in `places` from here on.
        ("uses", np.int32),
        ("first_label", np.int32),
        ("mark", np.int32),  # Any kernel may set it, and must put it back to NONE.
    ]
)
EMBEDDING = np.dtype(
    [("pattern", np.int32), ("first_slot", np.int32), ("stamp", np.int32), ("alive", np.bool_)], align=True
)
SLOT = np.dtype([("vertex", np.int32), ("place", np.int32)])
PLACE = np.dtype([("embedding", np.int32), ("slot", np.int32)])


class WorkingCover(Bundle):
    ledger: Ledger
    most_vertices: int  # Of a pattern.
    ranking_power: float  # A group of merges is ranked by its gain over this power of its size.
    vertices: Annotated[Any, VERTEX]
    places: Annotated[Any, PLACE]
    labels: Int32s
    label_uses: Int32s
    singletons: Int32s  # The pattern of each vertex label.

    embeddings: Annotated[Any, EMBEDDING]  # Appended to, and never reused until `compact`.
    embedding_count: int
    outside: int  # Embeddings of other parts, which only the ledger counts.
    slots: Annotated[Any, SLOT]  # One for each vertex of each embedding.
    slot_count: int

    journal: Int32s  # The embeddings lifted or placed since the last commit.
    journal_length: int
    stamp: int
    random: int
    work: int  # Steps of about 10 ns each. Unlike a clock, the count repeats from run to run.

    def __init__(
        self,
        graph: Graph,
        blocks: Sequence[Block],
        most_vertices: int,
        seed: int,
        ranking_power: float,
        context: Context | None = None,
    ) -> None:
        self.ledger = Ledger(context.codes if context else graph)
        self.most_vertices, self.random, self.ranking_power = most_vertices, seed, ranking_power
        label_starts, self.labels = graph.label_lists
        self.allocate(len(self.labels), "label_uses")
        self.allocate(graph.vertex_count + 1, "vertices")
        most_uses = graph.item_counts + 1  # An embedding for each edge and label, and an anchor.
        for items, images in blocks:
            if (items & 1).all():  # Two parts may have spelled one label, each without an edge.
                np.add.at(most_uses, images.ravel(), 1)
        first_places = offsets(most_uses)
        self.vertices["first_place"], self.vertices["first_label"] = first_places, label_starts
        self.vertices["mark"] = NONE
        self.allocate(first_places[-1], "places")
        self.make_room(sum(len(block.images) for block in blocks), sum(block.images.size for block in blocks))
        self.allocate(len(graph.label_names), "singletons")
        self.ledger.make_room(len(self.singletons), len(self.singletons))
        _add_singletons(self, label_item(0, 0) + 2 * np.arange(len(self.singletons)))
        for items, images in renumbered(graph, edge_singletons(graph)):
            self.ledger.add_pattern(images.shape[1], items)
        for items, images in renumbered(graph, blocks):
            _place_all(self, self.ledger.add_pattern(images.shape[1], items), images.ravel())
        if context:
            self._join(context)

    def _join(self, context: Context) -> None:
        """Count what lies outside the part, so that moves are judged by the bits of the whole graph."""
        ledger = self.ledger
        self.label_uses[self.label_uses == 0] = 1  # Other parts spell these.
        # An anchor is a bare vertex that stands for the embeddings of other parts, and so keeps a vertex of
        # the border a port. It is left out of the counts, and no move takes it.
        bare, anchors = ledger.add_pattern(1, []), len(context.border)
        self.make_room(anchors, anchors)
        _place_all(self, bare, context.border)
        count_usage(ledger, bare, -anchors)
        ledger.port_usage[ledger.patterns["first_role"][bare]] -= anchors
        ledger.port_edges -= anchors
        own = ledger.embeddings
        ledger.raise_to(context.table)
        self.outside = ledger.embeddings - own

    @property
    def bits(self) -> float:
        return total_bits(self.ledger)

    def make_room(self, embeddings: int, slots: int) -> None:
        self.reserve(self.embedding_count + embeddings, "embeddings")
        self.reserve(self.slot_count + slots, "slots")
        if len(self.journal) < 2 * len(self.embeddings):  # It is empty between moves.
            self.allocate(2 * len(self.embeddings), "journal")

    def patterns_in_use(self) -> Int32s:
        return np.flatnonzero(self.ledger.patterns["usage"]).astype(np.int32)

    def embeddings_by_pattern(self) -> list[tuple[int, Int64s]]:
        """Without the anchors."""
        records = self.embeddings[: self.embedding_count]
        is_bare = self.ledger.patterns["item_count"][records["pattern"]] == 0
        is_anchor = is_bare & (self.vertices["uses"][self.slots["vertex"][records["first_slot"]]] > 1)
        alive = np.flatnonzero(records["alive"] & ~is_anchor)
        return [(pattern, alive[rows]) for pattern, rows in groups(self.embeddings["pattern"][alive])]

    def blocks(self) -> list[Block]:
        first_slots, vertices = self.embeddings["first_slot"], self.slots["vertex"]
        sizes = self.ledger.patterns["vertex_count"]
        return [
            Block(
                self.ledger.items_of(pattern), vertices[first_slots[rows, None] + np.arange(sizes[pattern])]
            )
            for pattern, rows in self.embeddings_by_pattern()
        ]


@kernel
def has_room(cover: WorkingCover, embeddings: int, slots: int) -> bool:
    return cover.embedding_count + embeddings <= len(cover.embeddings) and cover.slot_count + slots <= len(
        cover.slots
    )


@slicer
def slots_of(cover: WorkingCover, embedding: int) -> Any:
    record = cover.embeddings[embedding]
    return cover.slots[
        record.first_slot : record.first_slot + cover.ledger.patterns[record.pattern].vertex_count
    ]


@kernel
def random_below(cover: WorkingCover, bound: int) -> int:
    cover.random += 1
    return (mix(cover.random) >> 1 & (1 << 62) - 1) % bound


@kernel
def new_stamp(cover: WorkingCover) -> int:
    """A value that no embedding's `stamp` has."""
    cover.stamp += 1
    return cover.stamp


@kernel
def new_embedding(cover: WorkingCover, pattern: int) -> int:
    """An embedding that is not in the cover yet. Fill in its slots' vertices, then `toggle` it."""
    record = cover.embeddings[cover.embedding_count]
    record.pattern, record.first_slot, record.stamp, record.alive = pattern, cover.slot_count, 0, False
    cover.slot_count += cover.ledger.patterns[pattern].vertex_count
    cover.embedding_count += 1
    return cover.embedding_count - 1


@kernel
def toggle(cover: WorkingCover, embedding: int) -> None:
    """Lift an embedding from the cover, or place it there. Lift before placing."""
    cover.journal[cover.journal_length] = embedding
    cover.journal_length += 1
    _toggle(cover, embedding)


@kernel
def roll_back(cover: WorkingCover) -> None:
    while cover.journal_length:
        cover.journal_length -= 1
        _toggle(cover, cover.journal[cover.journal_length])


@kernel
def commit(cover: WorkingCover) -> None:
    cover.journal_length = 0


@kernel
def _toggle(cover: WorkingCover, embedding: int) -> None:
    record, slots = cover.embeddings[embedding], slots_of(cover, embedding)
    change = -1 if record.alive else 1
    record.alive = not record.alive
    count_usage(cover.ledger, record.pattern, change)
    for role in range(len(slots)):
        vertex = cover.vertices[slots[role].vertex]
        if change < 0:
            vertex.uses -= 1
            last = cover.places[vertex.first_place + vertex.uses]
            _list(cover, slots[role].place, last.embedding, last.slot)
        if vertex.uses:
            count_port(cover.ledger, record.pattern, role, change)
        if vertex.uses == 1:  # The vertex becomes a port, or ceases to be one, for its other embedding too.
            place = cover.places[vertex.first_place]
            other = cover.embeddings[place.embedding]
            count_port(cover.ledger, other.pattern, place.slot - other.first_slot, change)
            cover.ledger.port_vertices += change
        if change > 0:
            _list(cover, vertex.first_place + vertex.uses, embedding, record.first_slot + role)
            vertex.uses += 1
    items = pattern_items(cover.ledger, record.pattern)
    for index in range(len(items)):
        if items[index] & 1:
            role, _, code = unpack(items[index])
            cover.label_uses[label_place(cover, slots[role].vertex, code)] += change
    cover.work += 4 * len(slots) + 4


@kernel
def _list(cover: WorkingCover, place: int, embedding: int, slot: int) -> None:
    cover.places[place].embedding, cover.places[place].slot = embedding, slot
    cover.slots[slot].place = place


@kernel
def label_place(cover: WorkingCover, vertex: int, code: int) -> int:
    """Where one of the vertex's labels is in `labels`. They are sorted, and seldom many."""
    place: int = cover.vertices[vertex].first_label
    end: int = cover.vertices[vertex + 1].first_label
    while end - place > 8:
        middle = (place + end) // 2
        place, end = (middle, end) if cover.labels[middle] <= code >> 1 else (place, middle)
    while cover.labels[place] != code >> 1:
        place += 1
    return place


@entry
def _add_singletons(cover: WorkingCover, items: Int64s) -> None:
    for label in range(len(items)):
        cover.singletons[label] = intern(cover.ledger, 1, items[label : label + 1])


@entry
def _place_all(cover: WorkingCover, pattern: int, images: Int32s) -> None:
    for start in range(0, len(images), cover.ledger.patterns[pattern].vertex_count):
        embedding = new_embedding(cover, pattern)
        slots = slots_of(cover, embedding)
        for role in range(len(slots)):
            slots[role].vertex = images[start + role]
        _toggle(cover, embedding)


@entry
def compact(cover: WorkingCover) -> None:
    """Forget the lifted embeddings. The others get new numbers, in the same order."""
    count = cover.embedding_count
    cover.embedding_count = cover.slot_count = cover.stamp = 0
    for old in range(count):
        if cover.embeddings[old].alive:
            slots = slots_of(cover, old)
            embedding = new_embedding(cover, cover.embeddings[old].pattern)
            record = cover.embeddings[embedding]
            record.alive = True
            for role in range(len(slots)):
                cover.slots[record.first_slot + role].vertex = slots[role].vertex
                _list(cover, slots[role].place, embedding, record.first_slot + role)
