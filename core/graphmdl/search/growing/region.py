"""A region: a few neighbouring embeddings, decoded into a graph so small that a set of edges is one word."""

from graphmdl.arrays import Flags, Int32s, Int64s
from graphmdl.jit import Bundle, kernel
from graphmdl.matching.host import NEIGHBOUR_MASK, Host, add_item, connect
from graphmdl.model.items import unpack
from graphmdl.model.ledger import pattern_items
from graphmdl.search.growing.working_cover import (
    NONE,
    WorkingCover,
    label_place,
    new_stamp,
    random_below,
    slots_of,
)
from graphmdl.search.tuning import TUNING

MOST_EDGES = MOST_LABELS = 62
MOST_VERTICES = MOST_EDGES + 1
_MOST_ITEMS = 1024


class Region(Bundle):
    cover: WorkingCover
    host: Host
    first_loose: int  # Embeddings with lower numbers are never taken.
    crosses_hubs: int
    embeddings: Int32s
    embedding_count: int
    edge_count: int
    vertices: Int32s  # The graph's vertex for each of the host's. Its `mark` leads back.

    # An item's bit: each edge has one, and so has each label that no embedding outside covers.
    edge_bits: Int64s
    label_bits: Int64s
    label_count: int
    label_items: Int32s  # The item of each label bit.
    edges_at: Int64s
    labels_at: Int64s
    is_border: Flags  # Embeddings outside hold the vertex too.

    uses: Int32s
    stack: Int32s

    def __init__(self, cover: WorkingCover) -> None:
        self.cover, self.host = cover, Host(bool(cover.ledger.directed), MOST_VERTICES, _MOST_ITEMS)
        self.crosses_hubs = True
        self.allocate(MOST_EDGES + MOST_LABELS, "embeddings", "label_items", "stack")
        self.allocate(MOST_VERTICES, "vertices", "edges_at", "labels_at", "is_border", "uses")
        self.allocate(_MOST_ITEMS, "edge_bits", "label_bits")


@kernel
def gather(region: Region, seed: int, most_edges: int) -> bool:
    """Take the seed, which has an edge, and its surroundings. Call `release` afterwards in any case."""
    cover, host = region.cover, region.host
    stamp = new_stamp(cover)
    region.embedding_count = region.edge_count = host.vertex_count = 0
    if not _take(region, seed, stamp, MOST_EDGES):
        return False
    for hubs_too in range(2 if region.crosses_hubs else 1):
        local = 0
        while local < host.vertex_count:
            vertex = cover.vertices[region.vertices[local]]
            if hubs_too or vertex.uses <= TUNING.neighbours_seen:
                # Loose embeddings were placed last, so they end the vertex's list.
                end = vertex.uses if region.first_loose else 1 + random_below(cover, vertex.uses)
                for back in range(1, 1 + min(vertex.uses, TUNING.neighbours_seen)):
                    place = vertex.first_place + end - back + (vertex.uses if back > end else 0)
                    _take(region, cover.places[place].embedding, stamp, most_edges)
            local += 1
    _number_border_first(region)
    if not _decode(region):
        return False
    connect(host)
    _give_edge_bits(region)
    cover.work += 40 * host.item_count
    return True


@kernel
def release(region: Region) -> None:
    for local in range(region.host.vertex_count):
        region.cover.vertices[region.vertices[local]].mark = NONE


@kernel
def _take(region: Region, embedding: int, stamp: int, most_edges: int) -> bool:
    cover, host, record = region.cover, region.host, region.cover.embeddings[embedding]
    pattern = cover.ledger.patterns[record.pattern]
    if pattern.edge_count:
        fits = region.edge_count + pattern.edge_count <= most_edges
    else:
        fits = pattern.item_count == 1 and region.embedding_count < MOST_LABELS
    if record.stamp == stamp or embedding < region.first_loose or not fits:
        return False
    record.stamp = stamp
    region.embeddings[region.embedding_count] = embedding
    region.embedding_count += 1
    region.edge_count += pattern.edge_count
    slots = slots_of(cover, embedding)
    for role in range(len(slots)):
        vertex = cover.vertices[slots[role].vertex]
        if vertex.mark == NONE:
            vertex.mark = host.vertex_count
            region.vertices[vertex.mark], region.uses[vertex.mark] = slots[role].vertex, 0
            host.vertex_count += 1
        region.uses[vertex.mark] += 1
    return True


@kernel
def _number_border_first(region: Region) -> None:
    """Matches of a very symmetric pattern put low vertices first, which is where merging put the ports."""
    vertices, border = region.cover.vertices, 0
    for local in range(region.host.vertex_count):
        region.is_border[local] = False
        if vertices[region.vertices[local]].uses > region.uses[local]:
            region.vertices[local], region.vertices[border] = region.vertices[border], region.vertices[local]
            region.is_border[border] = True
            border += 1
    for local in range(region.host.vertex_count):
        vertices[region.vertices[local]].mark = local


@kernel
def _decode(region: Region) -> bool:
    """Give the host the embeddings' edges, in their order, and then all labels of its vertices."""
    cover, host = region.cover, region.host
    host.item_count = region.label_count = 0
    _spell_embeddings(region, -1)
    fits = True
    for local in range(host.vertex_count):
        vertex = region.vertices[local]
        region.labels_at[local] = region.edges_at[local] = 0
        for place in range(cover.vertices[vertex].first_label, cover.vertices[vertex + 1].first_label):
            needed = cover.label_uses[place] == 0
            fits = fits and host.item_count < _MOST_ITEMS and region.label_count + needed <= MOST_LABELS
            if not fits:
                break
            region.edge_bits[host.item_count] = 0
            region.label_bits[host.item_count] = needed << region.label_count
            region.labels_at[local] |= needed << region.label_count
            region.label_items[region.label_count] = host.item_count
            region.label_count += needed
            add_item(host, local, local, 2 * cover.labels[place] + 1)
    _spell_embeddings(region, 1)
    return fits


@kernel
def _spell_embeddings(region: Region, change: int) -> None:
    """Change the uses of the embeddings' labels. When lowering them, also add their edges to the host."""
    cover = region.cover
    for index in range(region.embedding_count):
        slots = slots_of(cover, region.embeddings[index])
        items = pattern_items(cover.ledger, cover.embeddings[region.embeddings[index]].pattern)
        for item in range(len(items)):
            first, second, code = unpack(items[item])
            first, second = slots[first].vertex, slots[second].vertex
            if code & 1:
                cover.label_uses[label_place(cover, first, code)] += change
            elif change < 0:
                region.edge_bits[region.host.item_count] = region.label_bits[region.host.item_count] = 0
                add_item(region.host, cover.vertices[first].mark, cover.vertices[second].mark, code)


@kernel
def _give_edge_bits(region: Region) -> None:
    """In depth-first order, so that tiling the edges in bit order leaves few loose ends at a time."""
    host, height, bit = region.host, 1, 1
    region.stack[0] = host.vertex_count - 1
    while height:
        height -= 1
        local = region.stack[height]
        for arc in range(host.first_arc[local], host.first_arc[local + 1]):
            item, neighbour = host.arc_items[arc], host.arc_keys[arc] & NEIGHBOUR_MASK
            if item < region.edge_count and not region.edge_bits[item]:
                region.edge_bits[item] = bit
                region.edges_at[local] |= bit
                region.edges_at[neighbour] |= bit
                region.stack[height] = neighbour
                height, bit = height + 1, 2 * bit
