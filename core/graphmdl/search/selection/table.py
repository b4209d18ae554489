"""A code table under work, with the greedy cover that it gives."""

import numpy as np

from graphmdl.arrays import Int32s, groups
from graphmdl.errors import GraphMDLError
from graphmdl.matching.catalogue import Catalogue
from graphmdl.matching.halting import Halt
from graphmdl.matching.indexed_graph import IndexedGraph
from graphmdl.matching.listing import Found
from graphmdl.matching.walker import Walker
from graphmdl.model.cover import Block, vertex_singletons
from graphmdl.model.graph import Graph
from graphmdl.model.items import edge_item
from graphmdl.model.ledger import LEAST_GAIN, count_usage, total_bits
from graphmdl.search.selection.greedy import (
    begin_drafts,
    choose_members,
    draft,
    finish_drafts,
    lay_entry,
    locate_embeddings,
    settle,
)
from graphmdl.search.selection.occurrences import ENTRY, FREE, Greedy, spell_occurrences

_NO_PLACE = -1


class Table:
    """It starts with singletons alone. Patterns cover in the order of their ranks, lowest first."""

    def __init__(self, graph: Graph, catalogue: Catalogue, indexed: IndexedGraph, halt: Halt) -> None:
        self._ledger, self._indexed, self._halt = catalogue.ledger, indexed, halt
        self._bare = list(vertex_singletons(graph, slice(0)))
        for items, images in self._bare:
            count_usage(self._ledger, self._ledger.add_pattern(1, items), len(images))
        self._greedy = _workspace(graph, catalogue, indexed, halt)
        self._ends = 0, 0, 0, 0  # Of the spans, words, occurrences and numbers that are in use.
        # With equal parallel edges, owners do not tell what a draft starts with.
        self._has_copies = indexed.copies.max(initial=0) > 1
        self.begin_cover()
        self.finish_cover()

    @property
    def patterns(self) -> list[int]:
        """In table order."""
        patterns: list[int] = self._greedy.entries["pattern"][: self._greedy.entry_count].tolist()
        return patterns

    def usage(self) -> dict[int, int]:
        patterns = self.patterns
        return dict(zip(patterns, self._ledger.patterns["usage"][patterns].tolist(), strict=True))

    def try_adding(self, pattern: int, rank: int, found: Found) -> bool:
        """Keep the pattern only if the total falls."""
        ends = self._ends
        place = self._add(pattern, rank, found)
        choose_members(self._greedy, place, 1)
        if self._improves(place, _NO_PLACE):
            return True
        self._remove(place)
        self._ends = ends
        return False

    def try_removing(self, pattern: int) -> bool:
        """Remove the pattern only if the total falls."""
        place = self._place(self._greedy.ranks[pattern])
        choose_members(self._greedy, place, 0)
        if not self._improves(place, place):
            return False
        self._remove(place)
        return True

    def begin_cover(self) -> Int32s:
        """Start over, to `lay` patterns in turn. The array always tells each item's copies that are left."""
        greedy = self._greedy
        greedy.trial_count = self._indexed.member_count
        greedy.trial = np.arange(greedy.trial_count, dtype=np.int32)
        begin_drafts(greedy, 0)
        return greedy.left

    def lay(self, pattern: int, rank: int, found: Found) -> None:
        """Cover what the pattern can, and forget its other embeddings: no trial can follow."""
        ends = self._ends
        place = self._add(pattern, rank, found)
        lay_entry(self._greedy, place)
        self._remove(place)
        self._ends = ends

    def finish_cover(self) -> None:
        finish_drafts(self._greedy)
        settle(self._greedy, 1)
        self.bits = total_bits(self._ledger)

    def blocks(self) -> dict[int, Block]:
        """The present cover, by pattern."""
        covers, ledger = self._greedy.covers, self._ledger
        places = np.zeros(ledger.embeddings - sum(len(block.images) for block in self._bare), np.int64)
        locate_embeddings(self._greedy, places)
        blocks = {ledger.add_pattern(1, block.items): block for block in self._bare}
        for pattern, rows in groups(covers[places]):
            slots = places[rows, None] + np.arange(1, ledger.patterns["vertex_count"][pattern] + 1)
            blocks[pattern] = Block(ledger.items_of(pattern), covers[slots] >> 1)
        return blocks

    def _add(self, pattern: int, rank: int, found: Found) -> int:
        """Enter a pattern without covering anew, and return its place."""
        greedy, (count, width) = self._greedy, found.tuples.shape
        span, word, occurrence, number = self._ends
        length = width + int(self._ledger.patterns["item_count"][pattern])
        spans, words = self._indexed.member_count + 1, len(greedy.on_trial)
        self._ends = span + spans, word + words, occurrence + count, number + count * length
        greedy.reserve(self._ends[0], "spans", "is_crowded")
        greedy.reserve(self._ends[1], "holders")
        greedy.reserve(2 * self._ends[2], "masks")
        greedy.reserve(self._ends[3], "occurrences")
        greedy.is_crowded[span : self._ends[0]] = False
        if len(found.crowded):
            greedy.is_crowded[span + found.crowded] = True
            greedy.reserve(length, "walked")
            greedy.walker.make_room(pattern)
        end, greedy.ranks[pattern] = greedy.entry_count, rank
        greedy.reserve(end + 1, "entries")
        place = self._place(rank)
        self._move_entries(place, place + 1)
        greedy.entries[place], greedy.entry_count = (pattern, rank, span, word, occurrence, number), end + 1
        if not spell_occurrences(greedy, place, found.tuples.reshape(-1)):
            raise GraphMDLError("a candidate's embedding is not in the graph: has the graph changed?")
        return place

    def _place(self, rank: int) -> int:
        return int(self._greedy.entries["rank"][: self._greedy.entry_count].searchsorted(rank))

    def _improves(self, first: int, without: int) -> bool:
        if not self._greedy.trial_count:
            return False
        draft(self._greedy, 0 if self._has_copies else first, without)
        bits = total_bits(self._ledger)
        improves = bits < self.bits - LEAST_GAIN and not self._halt.raised
        settle(self._greedy, int(improves))
        if improves:
            self.bits = bits
        return improves

    def _remove(self, place: int) -> None:
        self._move_entries(place + 1, place)
        self._greedy.entry_count -= 1

    def _move_entries(self, start: int, to: int) -> None:
        """As plain bytes, which NumPy copies many times faster than records."""
        entries, size = self._greedy.entries.view(np.uint8), ENTRY.itemsize
        moved = entries[start * size : self._greedy.entry_count * size]
        entries[to * size : to * size + len(moved)] = moved


def _workspace(graph: Graph, catalogue: Catalogue, indexed: IndexedGraph, halt: Halt) -> Greedy:
    greedy: Greedy = Greedy()
    host, ledger = indexed.host, catalogue.ledger
    greedy.ledger, greedy.indexed, greedy.walker = ledger, indexed, Walker(catalogue, indexed, halt)
    greedy.allocate(host.item_count, "owner", "draft_owner", "left")
    greedy.walker.left = greedy.left
    greedy.allocate(host.vertex_count, "uses")
    greedy.is_port = graph.item_counts > 1
    greedy.allocate(2 * len(ledger.code_bits), "singletons")
    for kind in np.flatnonzero(np.bincount(2 * host.codes + (host.firsts != host.seconds))).tolist():
        code, second = divmod(kind, 2)
        greedy.singletons[kind] = ledger.add_pattern(1 + second, [edge_item(0, second, 0) + code])
    greedy.ranks = np.full(ledger.pattern_count, FREE, np.int32)
    # An embedding takes up at most three numbers for each item that it is the first to cover.
    greedy.allocate(6 * host.item_count, "covers")
    greedy.allocate(indexed.member_count, "members")
    greedy.allocate((indexed.member_count + 63) // 64, "on_trial")
    starts = 3 * indexed.first_item[:-1]
    greedy.members["kept"] = greedy.members["kept_end"] = starts
    greedy.members["draft"] = starts + 3 * host.item_count
    return greedy
