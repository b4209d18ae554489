"""Support: the number of members that hold a pattern, or in a single graph the least number of distinct
images that one of its vertices has (Bringmann and Nijssen, 2008).
"""

import numpy as np

from graphmdl.arrays import Int32s, Int64s
from graphmdl.jit import Bundle, entry, kernel
from graphmdl.matching.catalogue import find_orbits
from graphmdl.matching.plans import RAREST
from graphmdl.matching.walker import Walker, first_from, follow, image_of


class Tally(Bundle):
    """Counts support. It uses the catalogue's workspace, so threads must not share a catalogue."""

    walker: Walker
    seen: Int64s  # Of each vertex: the last stamp under which it was counted.
    stamp: int

    def __init__(self, walker: Walker) -> None:
        self.walker = walker
        self.allocate(walker.host.vertex_count, "seen")

    def of_embeddings(self, pattern: int, tuples: Int32s) -> int:
        """From all of the pattern's embeddings, one of each symmetry class, sorted."""
        return _count_listed(self, pattern, tuples.reshape(-1))

    def by_walking(self, pattern: int, least: int = 1, most: int = np.iinfo(np.int32).max) -> int:
        """Without listing embeddings. It is known to be at most `most`, and is only exact from `least` on."""
        self.walker.make_room(pattern)
        return _count_walking(self, pattern, least, most)


@entry
def _count_listed(tally: Tally, pattern: int, tuples: Int32s) -> int:
    catalogue, indexed = tally.walker.catalogue, tally.walker.indexed
    record = catalogue.ledger.patterns[pattern]
    width, support = record.vertex_count, 0
    if indexed.member_count > 1:
        for row in range(0, len(tuples), width):
            support += row == 0 or indexed.member_of[tuples[row]] != indexed.member_of[tuples[row - width]]
        return support
    find_orbits(catalogue, pattern)
    orbit, support = catalogue.orbit[record.first_role :], len(tuples)
    for first in range(width):
        if orbit[first] == first:
            tally.stamp += 1
            images = 0
            for vertex in range(first, width):
                for row in range(0, len(tuples) if orbit[vertex] == first else 0, width):
                    images += _is_new(tally, tuples[row + vertex])
            support = min(support, images)
    return support


@entry
def _count_walking(tally: Tally, pattern: int, least: int, most: int) -> int:
    walker = tally.walker
    if walker.indexed.member_count > 1:
        return _members_holding(walker, pattern, least)
    find_orbits(walker.catalogue, pattern)
    record = walker.catalogue.ledger.patterns[pattern]
    for first in range(record.vertex_count):
        if most >= least and walker.catalogue.orbit[record.first_role + first] == first:
            most = min(most, _images_of_orbit(tally, pattern, first, most))
    return most


@kernel
def _members_holding(walker: Walker, pattern: int, least: int) -> int:
    indexed, support = walker.indexed, 0
    follow(walker, pattern, RAREST)
    for member in range(indexed.member_count):
        if support + indexed.member_count - member < least:
            break
        for vertex in range(indexed.first_vertex[member], indexed.first_vertex[member + 1]):
            if first_from(walker, vertex):
                support += 1
                break
    return support


@kernel
def _images_of_orbit(tally: Tally, pattern: int, first: int, enough: int) -> int:
    """One embedding is sought for each vertex of the graph that no earlier one has shown to be an image."""
    walker, record = tally.walker, tally.walker.catalogue.ledger.patterns[pattern]
    orbit, images = walker.catalogue.orbit[record.first_role :], 0
    tally.stamp += 1
    for start in range(first, record.vertex_count):
        if orbit[start] != first:
            continue
        follow(walker, pattern, start)
        for vertex in range(walker.host.vertex_count):
            if images >= enough:
                return images
            if tally.seen[vertex] != tally.stamp and first_from(walker, vertex):
                for other in range(first, record.vertex_count):
                    if orbit[other] == first:
                        images += _is_new(tally, image_of(walker, other))
    return images


@kernel
def _is_new(tally: Tally, vertex: int) -> bool:
    is_new: bool = tally.seen[vertex] != tally.stamp
    tally.seen[vertex] = tally.stamp
    return is_new
