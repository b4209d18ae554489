"""The union of two embeddings that share vertices."""

from graphmdl.arrays import Int32s, Int64s
from graphmdl.jit import Bundle, kernel
from graphmdl.jit.hashing import ABSENT, HashIndex, look_up, mix, store
from graphmdl.jit.sorting import sort_by_key
from graphmdl.model.canonical import Form, canonicalize, load
from graphmdl.model.items import pack, unpack
from graphmdl.model.ledger import intern, pattern_items
from graphmdl.search.growing.working_cover import NONE, WorkingCover, new_embedding, slots_of, toggle

MOST_ITEMS = 1024  # Of a pattern made by merging.


class Union(Bundle):
    """The first embedding's vertices keep their numbers in the union, and the second's own ones follow."""

    cover: WorkingCover
    form: Form
    first: int
    second: int
    vertex_count: int
    images: Int32s
    number_of_second: Int32s
    signature: int  # A hash of the two patterns and of where they meet.
    first_ports: int
    second_ports: int
    shared: int
    closed: int  # Shared vertices that no third embedding holds: they cease to be ports.

    known: HashIndex  # From a signature and its ports to a place in `numberings`.
    numberings: Int32s  # A pattern, then the canonical number of each of the union's vertices.
    numberings_used: int
    nearness: Int64s
    priority: Int64s

    def __init__(self, cover: WorkingCover) -> None:
        ledger = cover.ledger
        most = 2 * max(cover.most_vertices, ledger.patterns["vertex_count"].max())
        self.cover, self.known = cover, HashIndex()
        self.form = Form(bool(ledger.directed), most, max(MOST_ITEMS, ledger.patterns["item_count"].max()))
        self.allocate(most, "images", "number_of_second", "nearness", "priority")


@kernel
def hold(union: Union, first: int) -> None:
    """Choose the first embedding, or NONE. Its vertices stay marked until the next call."""
    cover = union.cover
    if union.first_ports:
        slots = slots_of(cover, union.first)
        for role in range(len(slots)):
            cover.vertices[slots[role].vertex].mark = NONE
    union.first, union.first_ports = first, 0
    if first != NONE:
        slots = slots_of(cover, first)
        for role in range(len(slots)):
            vertex = cover.vertices[slots[role].vertex]
            union.images[role] = slots[role].vertex
            if vertex.uses > 1:
                vertex.mark = role
                union.first_ports += 1


@kernel
def meet(union: Union, second: int) -> bool:
    """Choose the second embedding, and tell whether the union is small enough for a pattern."""
    cover, slots = union.cover, slots_of(union.cover, second)
    first_pattern, second_pattern = cover.embeddings[union.first].pattern, cover.embeddings[second].pattern
    patterns = cover.ledger.patterns
    count, signature = patterns[first_pattern].vertex_count + 0, mix(first_pattern << 32 | second_pattern)
    ports = shared = closed = 0
    for role in range(len(slots)):
        vertex = cover.vertices[slots[role].vertex]
        ports += vertex.uses > 1
        if vertex.mark == NONE:
            union.number_of_second[role], union.images[count] = count, slots[role].vertex
            count += 1
        else:
            union.number_of_second[role] = vertex.mark
            signature = mix(signature + (role << 16 | vertex.mark))
            shared += 1
            closed += vertex.uses == 2
    union.second, union.vertex_count, union.signature = second, count, signature
    union.second_ports, union.shared, union.closed = ports, shared, closed
    cover.work += len(slots) + 8
    items = patterns[first_pattern].item_count + patterns[second_pattern].item_count
    is_anchor = not (patterns[first_pattern].item_count and patterns[second_pattern].item_count)
    fits: bool = count <= cover.most_vertices and items <= MOST_ITEMS and not is_anchor
    return fits


@kernel
def spell(union: Union) -> None:
    """Write the union's pattern into `form`."""
    cover, form = union.cover, union.form
    own = pattern_items(cover.ledger, cover.embeddings[union.first].pattern)
    load(form, union.vertex_count, own)
    items = pattern_items(cover.ledger, cover.embeddings[union.second].pattern)
    first_count = len(slots_of(cover, union.first))
    for index in range(len(items)):
        first, second, code = unpack(items[index])
        first, second = union.number_of_second[first], union.number_of_second[second]
        item, is_new = pack(first, second, code, form.directed), True
        if code & 1 and first < first_count:
            for known in range(len(own)):
                is_new = is_new and own[known] != item
        form.items[form.item_count] = item
        form.item_count += is_new
    cover.work += 10 * form.item_count


@kernel
def unite(union: Union) -> int:
    """Replace the two embeddings with their union, and return its pattern."""
    cover = union.cover
    toggle(cover, union.first)
    toggle(cover, union.second)
    key = union.signature
    for vertex in range(union.vertex_count):
        if cover.vertices[union.images[vertex]].uses:
            key = mix(key - vertex)
    start = look_up(union.known, key)
    if start == ABSENT:
        start = _number(union)
        store(union.known, key, start)
    pattern: int = union.numberings[start]
    embedding = new_embedding(cover, pattern)
    slots = slots_of(cover, embedding)
    for vertex in range(union.vertex_count):
        slots[union.numberings[start + 1 + vertex]].vertex = union.images[vertex]
    toggle(cover, embedding)
    return pattern


@kernel
def _number(union: Union) -> int:
    """Number the union canonically. Among symmetric vertices, those nearest to ports come first, so that
    embeddings agree on which vertices are the pattern's ports.
    """
    form, count, nearness, priority = union.form, union.vertex_count, union.nearness, union.priority
    spell(union)
    for vertex in range(count):
        priority[vertex] = -1 if union.cover.vertices[union.images[vertex]].uses else 0
    for _ in range(4):
        for vertex in range(count):
            nearness[vertex] = priority[vertex]
            priority[vertex] *= 16
        for index in range(form.item_count):
            first, second, _ = unpack(form.items[index])
            priority[first] += nearness[second]
            priority[second] += nearness[first]
    sort_by_key(priority, form.order, 0, count)
    canonicalize(form)
    start = union.numberings_used
    union.numberings[start] = intern(union.cover.ledger, count, form.items[: form.item_count])
    for vertex in range(count):
        union.numberings[start + 1 + vertex] = form.number[vertex]
    union.numberings_used += count + 1
    union.cover.work += 40 * form.item_count
    return start
