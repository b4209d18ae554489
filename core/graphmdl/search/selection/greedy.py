"""Covering members greedily with a table's patterns, and keeping the ledger in step.

The cover of a member goes through the table in order, and takes each embedding, in sorted order, for as long
as all its edges are free. An embedding without edges is taken if it has a label that is not yet covered.
Singletons take what is left. Where a pattern is crowded, its embeddings come in the walker's order, and only
those on free edges are ever looked at.
"""

from numba.cpython.unsafe.numbers import trailing_zeros

from graphmdl.arrays import Int32s, Int64s
from graphmdl.jit import entry, kernel
from graphmdl.matching.plans import RAREST
from graphmdl.matching.walker import first_from, follow, image_of, next_one
from graphmdl.model.ledger import Ledger, count_usage
from graphmdl.search.selection.occurrences import FREE, Greedy, edge_bit, spell


@entry
def choose_members(greedy: Greedy, place: int, is_new: int) -> None:
    """Put on trial the members whose cover changes if this entry, which is new or not, comes or goes."""
    entry = greedy.entries[place]
    record = greedy.ledger.patterns[entry.pattern]
    greedy.trial_count = 0
    for member in range(greedy.indexed.member_count):
        span = entry.first_span + member
        changes = greedy.is_crowded[span]
        for row in range(greedy.spans[span], greedy.spans[span + 1]):
            edges = entry.first_number + row * (record.vertex_count + record.item_count) + record.vertex_count
            edge = 0
            while (
                edge < record.edge_count
                and greedy.owner[greedy.occurrences[edges + edge]] >= entry.rank + is_new
            ):
                edge += 1
            if edge == record.edge_count:
                changes = True
                break
        if changes:
            greedy.trial[greedy.trial_count] = member
            greedy.trial_count += 1


@entry
def draft(greedy: Greedy, first: int, without: int) -> None:
    """Cover the members on trial anew from the entry at place `first` on, passing over the one at `without`.

    The ledger then counts the drafts in place of the present covers.
    """
    begin_drafts(greedy, greedy.entries[first].rank if first else 0)
    for place in range(first, greedy.entry_count):
        if place != without:
            lay_entry(greedy, place)
    finish_drafts(greedy)


@entry
def begin_drafts(greedy: Greedy, rank: int) -> None:
    trial = greedy.trial[: greedy.trial_count]
    for word in range(len(greedy.on_trial)):
        greedy.on_trial[word] = 0
    for index in range(len(trial)):
        greedy.on_trial[trial[index] >> 6] |= 1 << (trial[index] & 63)
        _begin(greedy, trial[index], rank)


@entry
def finish_drafts(greedy: Greedy) -> None:
    for index in range(greedy.trial_count):
        _finish(greedy, greedy.trial[index])
    _count_drafts(greedy, 1)


@entry
def settle(greedy: Greedy, keep: int) -> None:
    """Make the drafts the present covers, or take them out of the ledger again."""
    if not keep:
        _count_drafts(greedy, -1)
        return
    for index in range(greedy.trial_count):
        number = greedy.trial[index]
        member = greedy.members[number]
        member.kept, member.draft = member.draft, member.kept
        member.kept_end, member.kept_ports = member.draft_end, member.draft_ports
        for item in range(greedy.indexed.first_item[number], greedy.indexed.first_item[number + 1]):
            greedy.owner[item] = greedy.draft_owner[item]


@entry
def locate_embeddings(greedy: Greedy, places: Int64s) -> None:
    """Where in `covers` each embedding of the present cover starts."""
    count = 0
    for number in range(greedy.indexed.member_count):
        place = greedy.members[number].kept
        while place < greedy.members[number].kept_end:
            places[count], count = place, count + 1
            place += greedy.ledger.patterns[greedy.covers[place]].vertex_count + 1


@kernel
def _begin(greedy: Greedy, number: int, rank: int) -> None:
    """Start a draft with what the patterns before this rank have in the present cover."""
    indexed, member, covers, uses = greedy.indexed, greedy.members[number], greedy.covers, greedy.uses
    first_item, edge_count = indexed.first_item[number], indexed.edge_counts[number]
    used_up, more_used_up, free_edges = 0, 0, edge_count
    for item in range(first_item, indexed.first_item[number + 1]):
        is_covered, edge = greedy.owner[item] < rank, item - first_item
        is_taken = is_covered & (edge < edge_count)
        greedy.draft_owner[item] = greedy.owner[item] if is_covered else FREE
        greedy.left[item] = indexed.copies[item] * (1 - is_taken)
        used_up, more_used_up = (
            used_up | is_taken * edge_bit(edge),
            more_used_up | is_taken * edge_bit(edge - 64),
        )
        free_edges -= is_taken
    member.used_up, member.more_used_up, member.free_edges = used_up, more_used_up, free_edges
    for vertex in range(indexed.first_vertex[number], indexed.first_vertex[number + 1]):
        uses[vertex] = 0
    place, shift = member.kept, member.draft - member.kept
    while place < member.kept_end and greedy.ranks[covers[place]] < rank:
        end = place + greedy.ledger.patterns[covers[place]].vertex_count + 1
        covers[place + shift] = covers[place]
        for slot in range(place + 1, end):
            covers[slot + shift] = covers[slot] & ~1
            uses[covers[slot] >> 1] += 1
        place = end
    member.draft_end = place + shift


@entry
def lay_entry(greedy: Greedy, place: int) -> None:
    entry, followed = greedy.entries[place], False
    for word in range(len(greedy.on_trial)):
        members = greedy.on_trial[word] & greedy.holders[entry.first_word + word]
        while members:
            number = 64 * word + trailing_zeros(members)
            members &= members - 1
            if greedy.is_crowded[entry.first_span + number]:
                if not followed:
                    follow(greedy.walker, entry.pattern, RAREST)
                    followed = True
                _lay_walking(greedy, place, number)
            else:
                _lay_occurrences(greedy, place, number)


@kernel
def _lay_occurrences(greedy: Greedy, place: int, number: int) -> None:
    entry, member = greedy.entries[place], greedy.members[number]
    record, span = greedy.ledger.patterns[entry.pattern], entry.first_span + number
    if member.free_edges < record.edge_count:
        return
    length, used_up, more_used_up = (
        record.vertex_count + record.item_count,
        member.used_up,
        member.more_used_up,
    )
    masks = greedy.masks[2 * entry.first_occurrence :]
    for row in range(greedy.spans[span], greedy.spans[span + 1]):
        if not (masks[2 * row] & used_up | masks[2 * row + 1] & more_used_up):
            start = entry.first_number + row * length
            _take(greedy, place, number, greedy.occurrences[start : start + length])
            used_up, more_used_up = member.used_up, member.more_used_up


@kernel
def _lay_walking(greedy: Greedy, place: int, number: int) -> None:
    walker, record = greedy.walker, greedy.ledger.patterns[greedy.entries[place].pattern]
    occurrence = greedy.walked[: record.vertex_count + record.item_count]
    for vertex in range(greedy.indexed.first_vertex[number], greedy.indexed.first_vertex[number + 1]):
        found = first_from(walker, vertex)
        while found:
            for role in range(walker.count):
                occurrence[role] = image_of(walker, role)
            spell(greedy, greedy.entries[place].pattern, occurrence)
            _take(greedy, place, number, occurrence)
            found = next_one(walker)


@kernel
def _take(greedy: Greedy, place: int, number: int, occurrence: Int32s) -> None:
    """Add the occurrence to the member's draft, as often as it fits."""
    entry, member, left = greedy.entries[place], greedy.members[number], greedy.left
    record = greedy.ledger.patterns[entry.pattern]
    edges, labels = record.vertex_count, record.vertex_count + record.edge_count
    while True:
        for index in range(edges, labels):
            if not left[occurrence[index]]:
                for taken in range(edges, index):
                    left[occurrence[taken]] += 1
                return
            left[occurrence[index]] -= 1
        is_useful, again = labels > edges, labels > edges
        for index in range(edges, labels):
            if not left[occurrence[index]]:
                greedy.draft_owner[occurrence[index]], again = entry.rank, False
                edge = occurrence[index] - greedy.indexed.first_item[number]
                member.used_up |= edge_bit(edge)
                member.more_used_up |= edge_bit(edge - 64)
        for index in range(labels, len(occurrence)):
            is_useful |= greedy.draft_owner[occurrence[index]] == FREE
            greedy.draft_owner[occurrence[index]] = min(greedy.draft_owner[occurrence[index]], entry.rank)
        if is_useful:
            member.free_edges -= record.edge_count
            _write(greedy, number, entry.pattern)
            for role in range(edges):
                _write_vertex(greedy, number, occurrence[role])
        if not again:
            return


@kernel
def _finish(greedy: Greedy, number: int) -> None:
    """Give the rest to singletons, and mark the ports."""
    indexed, host, member = greedy.indexed, greedy.indexed.host, greedy.members[number]
    for item in range(indexed.first_item[number], indexed.first_item[number + 1]):
        if greedy.draft_owner[item] == FREE:
            first, second = host.firsts[item], host.seconds[item]
            if not host.directed and not greedy.is_port[first]:
                first, second = second, first
            for _ in range(greedy.left[item]):
                _write(greedy, number, greedy.singletons[2 * host.codes[item] + (first != second)])
                _write_vertex(greedy, number, first)
                if first != second:
                    _write_vertex(greedy, number, second)
    place, ports = member.draft, 0
    while place < member.draft_end:
        end = place + greedy.ledger.patterns[greedy.covers[place]].vertex_count + 1
        for slot in range(place + 1, end):
            greedy.covers[slot] += greedy.uses[greedy.covers[slot] >> 1] > 1
        place = end
    for vertex in range(indexed.first_vertex[number], indexed.first_vertex[number + 1]):
        ports += greedy.uses[vertex] > 1
    member.draft_ports = ports


@kernel
def _count_drafts(greedy: Greedy, change: int) -> None:
    for index in range(greedy.trial_count):
        member = greedy.members[greedy.trial[index]]
        _count(greedy.ledger, greedy.covers[member.kept : member.kept_end], -change)
        _count(greedy.ledger, greedy.covers[member.draft : member.draft_end], change)
        greedy.ledger.port_vertices += change * (member.draft_ports - member.kept_ports)


@kernel
def _count(ledger: Ledger, cover: Int32s, change: int) -> None:
    place = ports = 0
    while place < len(cover):
        pattern = cover[place]
        count_usage(ledger, pattern, change)
        width, first_role = ledger.patterns[pattern].vertex_count, ledger.patterns[pattern].first_role
        for role in range(width):  # As `count_port` would, but without a branch.
            ledger.port_usage[first_role + role] += change * (cover[place + 1 + role] & 1)
            ports += cover[place + 1 + role] & 1
        place += width + 1
    ledger.port_edges += change * ports


@kernel
def _write(greedy: Greedy, number: int, value: int) -> None:
    member = greedy.members[number]
    greedy.covers[member.draft_end] = value
    member.draft_end += 1


@kernel
def _write_vertex(greedy: Greedy, number: int, vertex: int) -> None:
    _write(greedy, number, 2 * vertex)
    greedy.uses[vertex] += 1
