"""The arrays of a table under work, and its patterns' embeddings in the form that covering reads."""

from typing import Annotated, Any

import numpy as np

from graphmdl.arrays import Flags, Int32s, Int64s
from graphmdl.jit import Bundle, entry, kernel
from graphmdl.matching.host import arc_kind
from graphmdl.matching.indexed_graph import IndexedGraph
from graphmdl.matching.walker import NO_ITEM, Walker, find_item
from graphmdl.model.items import unpack
from graphmdl.model.ledger import Ledger, pattern_items

FREE = np.iinfo(np.int32).max  # The rank of the singletons.

# A pattern in the table. An *occurrence* lists an embedding's vertices, and then the items they spell.
ENTRY = np.dtype(
    [
        ("pattern", np.int32),
        ("rank", np.int32),
        ("first_span", np.int64),
        ("first_word", np.int64),
        ("first_occurrence", np.int64),
        ("first_number", np.int64),
    ],
    align=True,
)
MEMBER = np.dtype(
    [
        # A bit for each of its first edges, which rules out most occurrences in one step.
        ("used_up", np.int64),
        ("more_used_up", np.int64),
        ("free_edges", np.int64),
        ("draft", np.int64),  # Where in `covers` its cover on trial starts,
        ("draft_end", np.int64),
        ("kept", np.int64),  # and where its present one does.
        ("kept_end", np.int64),
        ("draft_ports", np.int32),
        ("kept_ports", np.int32),
    ],
    align=True,
)


class Greedy(Bundle):
    ledger: Ledger
    indexed: IndexedGraph
    walker: Walker
    singletons: Int32s  # Of each item code: the pattern for a loop or label, and then for an edge.
    is_port: Flags  # Of each vertex: whether it is one wherever an edge's singleton holds it.

    entries: Annotated[Any, ENTRY]  # In table order.
    entry_count: int
    ranks: Int32s  # Of each pattern.
    spans: Int32s  # Of each entry: where each member's occurrences start, counted from the entry's first.
    is_crowded: Flags  # Beside `spans`.
    holders: Int64s  # Of each entry: a bit for each member in which it has embeddings.
    occurrences: Int32s
    masks: Int64s  # Two for each occurrence, in the terms of `used_up` and `more_used_up`.

    members: Annotated[Any, MEMBER]
    covers: Int32s  # Each embedding is its pattern, and then `2 * vertex + is a port` for each vertex.
    owner: Int32s  # The rank of the pattern that took an edge's last copy, or first covered a label.
    trial: Int32s  # The members that are covered anew.
    trial_count: int
    on_trial: Int64s  # The same, as bits.

    left: Int32s
    draft_owner: Int32s
    uses: Int32s
    walked: Int32s  # One occurrence.


@entry
def spell_occurrences(greedy: Greedy, place: int, tuples: Int32s) -> bool:
    """Fill an entry's spans and occurrences. False if a tuple is no embedding."""
    indexed, entry = greedy.indexed, greedy.entries[place]
    record = greedy.ledger.patterns[entry.pattern]
    width, member, count = record.vertex_count, 0, len(tuples) // record.vertex_count
    for row in range(count):
        start = entry.first_number + row * (width + record.item_count)
        occurrence = greedy.occurrences[start : start + width + record.item_count]
        for role in range(width):
            occurrence[role] = tuples[row * width + role]
        while member <= indexed.member_of[occurrence[0]]:
            greedy.spans[entry.first_span + member] = row
            member += 1
        if not spell(greedy, entry.pattern, occurrence):
            return False
        mask, more = 0, 0
        for index in range(width, width + record.edge_count):
            edge = occurrence[index] - indexed.first_item[member - 1]
            mask, more = mask | edge_bit(edge), more | edge_bit(edge - 64)
        first_mask = 2 * (entry.first_occurrence + row)
        greedy.masks[first_mask], greedy.masks[first_mask + 1] = mask, more
    for later in range(member, indexed.member_count + 1):
        greedy.spans[entry.first_span + later] = count
    for word in range(len(greedy.on_trial)):
        greedy.holders[entry.first_word + word] = 0
    for number in range(indexed.member_count):
        span = entry.first_span + number
        if greedy.is_crowded[span] or greedy.spans[span] < greedy.spans[span + 1]:
            greedy.holders[entry.first_word + (number >> 6)] |= 1 << (number & 63)
    return True


@kernel
def spell(greedy: Greedy, pattern: int, occurrence: Int32s) -> bool:
    """Look up the occurrence's items, edges first. False if one is missing."""
    record, items = greedy.ledger.patterns[pattern], pattern_items(greedy.ledger, pattern)
    edge, label = record.vertex_count, record.vertex_count + record.edge_count
    for index in range(len(items)):
        first, second, code = unpack(items[index])
        item = find_item(greedy.indexed.host, occurrence[first], arc_kind(code, 0), occurrence[second])
        if item == NO_ITEM:
            return False
        if code & 1:
            occurrence[label], label = item, label + 1
        else:
            occurrence[edge], edge = item, edge + 1
    return True


@kernel
def edge_bit(place: int) -> int:
    return 1 << place if 0 <= place < 64 else 0
