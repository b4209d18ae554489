"""Which vertex of a graph's new version is which of the old one.

Most keep their ids. But the id of a blank node, an atom or a word is only a place, which shifts when another
is added, and the id of a node in Neo4j may depend on its labels.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping
from itertools import repeat
from typing import Any

import numpy as np

from graphmdl.arrays import Coded, Flags, Int64s
from graphmdl.formats.combining import ids_within_members
from graphmdl.insight.changes.structure import Colours, pair_by_structure, refined_colours
from graphmdl.insight.changes.versions import NONE, Versions, equal_pairs, paired_by_key, similar_pairs
from graphmdl.model.naming import ELEMENT_ID

BLANK_PREFIX = "_:"
_LARGEST_REORDERED = 2000  # Vertices of a member. A larger one is no molecule or sentence, and goes by ids.


def pair_vertices(versions: Versions, names: Mapping[int, str]) -> dict[int, int]:
    """Fill in the partners. Of two collections, return the old member that each new one is, if any."""
    old, new = versions.old, versions.new
    if old.members is not None and new.members is not None and (old.is_collection or new.is_collection):
        return _pair_collections(versions, old.members, new.members)
    is_blank = np.fromiter(map(str.startswith, (*old.ids, *new.ids), repeat(BLANK_PREFIX)), bool)
    number = dict(zip(old.ids, range(old.vertex_count), strict=True))
    olds = np.fromiter(map(number.get, new.ids, repeat(NONE)), np.int64, new.vertex_count)
    news = np.flatnonzero((olds != NONE) & ~is_blank[versions.first_new :])
    versions.pair(olds[news], news + versions.first_new)
    _pair_relabelled(versions, ~is_blank)
    if is_blank.any():
        name_codes = np.zeros(len(is_blank), np.int64)
        name_codes[is_blank] = Coded.of(names.get(v, "") for v in np.flatnonzero(is_blank).tolist()).codes
        colours = refined_colours(versions, is_blank, name_codes)
        pair_by_structure(versions, np.where(is_blank, 0, NONE), colours)
    return {}


def _pair_relabelled(versions: Versions, has_id: Flags) -> None:
    """Find the nodes whose id changed with their labels, as from `Person:7` to `Actor:7` or an element id."""

    def unpaired() -> list[list[int]]:
        return [side.tolist() for side in versions.sides(has_id & (versions.partners == NONE))]

    def value_of(vertex: int) -> str:
        id = versions.id_of(vertex)
        prefixes = (f"{label}:" for label in versions.labels[vertex] or ("",))
        return next((id.removeprefix(prefix) for prefix in prefixes if id.startswith(prefix)), id)

    def is_akin(old: int, new: int) -> bool:
        """Product 7 may go while Order 7 comes, so the value alone does not tell."""
        if not set(versions.labels[old]).isdisjoint(versions.labels[new]):
            return True
        before, now = versions.bearings(old), versions.bearings(new)
        return before == now or not before.isdisjoint(now)

    if not all(unpaired()):
        return
    olds, news = unpaired()
    for old, new in equal_pairs(olds, news, lambda vertex: (versions.labels[vertex], value_of(vertex))):
        versions.pair(old, new)
    olds, news = unpaired()
    for old, new in equal_pairs(olds, news, value_of):
        if is_akin(old, new):
            versions.pair(old, new)

    def having_element_ids(vertices: list[int], wanted: bool) -> list[int]:
        return [v for v in vertices if bool(ELEMENT_ID.fullmatch(versions.id_of(v))) == wanted]

    for lost_its_key in True, False:
        olds, news = unpaired()
        olds, news = having_element_ids(olds, not lost_its_key), having_element_ids(news, lost_its_key)
        for old, new in similar_pairs(olds, news, versions.bearings) if olds and news else ():
            if versions.labels[old] != versions.labels[new]:
                versions.pair(old, new)


def _pair_collections(versions: Versions, old: Coded[str], new: Coded[str]) -> dict[int, int]:
    members = Coded([*old.values, *new.values], np.concatenate((old.codes, new.codes + len(old.values))))
    everywhere = np.ones(len(members), bool)
    colours = refined_colours(versions, everywhere, np.zeros(len(members), np.int64))
    partners = _paired_members(members, len(old.values), colours)
    groups = np.full(len(members.values), NONE, np.int64)
    groups[list(partners)] = groups[list(partners.values())] = list(partners.values())
    _pair_within_members(versions, groups[members.codes], colours)
    return {member - len(old.values): partner for member, partner in partners.items()}


def _pair_within_members(versions: Versions, groups: Int64s, colours: list[Colours]) -> None:
    """By their ids within the member, unless pairing by structure explains the change with fewer edits."""
    own_ids = Coded.of([*ids_within_members(versions.old), *ids_within_members(versions.new)])
    keys, (olds, news) = groups * len(own_ids.values) + own_ids.codes, versions.sides(groups != NONE)
    old_places, new_places = paired_by_key(keys[olds], keys[news])
    versions.pair(olds[old_places], news[new_places])
    by_id, edits_by_id = versions.partners.copy(), _edits_in_group(versions, groups)
    is_small = np.bincount(groups + 1)[groups + 1] <= 2 * _LARGEST_REORDERED
    is_retried = (groups != NONE) & (edits_by_id > 0) & is_small
    versions.partners[is_retried] = NONE
    pair_by_structure(versions, np.where(is_retried, groups, NONE), colours)
    np.copyto(versions.partners, by_id, where=edits_by_id <= _edits_in_group(versions, groups))


def _edits_in_group(versions: Versions, groups: Int64s) -> Int64s:
    """For each vertex, how many edges and vertices of its group are lone or relabelled."""
    labels, partners = versions.labels.codes, versions.partners
    edited = np.flatnonzero((partners == NONE) | (labels != labels[partners]))
    places = groups[np.r_[edited, versions.sources[versions.lone_edges()]]] + 1
    counts: Int64s = np.bincount(places, minlength=groups.max() + 2)[groups + 1]
    return counts


def _paired_members(members: Coded[str], first_new: int, colours: list[Colours]) -> dict[int, int]:
    """The old member that each new one is. Content goes before the name, since names may be row numbers."""
    names, sums = members.values, np.zeros(len(members.values), np.uint64)
    np.add.at(sums, members.codes, colours[-1])
    contents, partners = sums.tolist(), dict[int, int]()

    def unpaired() -> tuple[list[int], list[int]]:
        taken = {*partners, *partners.values()}
        left = sorted(set(range(len(names))) - taken, key=lambda member: (len(names[member]), names[member]))
        return [m for m in left if m < first_new], [m for m in left if m >= first_new]

    def pair_by(key: Callable[[int], Hashable]) -> None:
        partners.update((new, old) for old, new in equal_pairs(*unpaired(), key))

    pair_by(lambda member: (names[member], contents[member]))
    pair_by(contents.__getitem__)
    names_hold = all(names[new] == names[old] for new, old in partners.items())
    pair_by(lambda member: names[member] if names_hold or not names[member].isdecimal() else member)

    starts: Int64s = np.searchsorted(members.codes, np.arange(len(names) + 1))

    def surroundings(member: int) -> set[Any]:
        counts = Counter(colours[1][starts[member] : starts[member + 1]].tolist())
        return {(colour, copy) for colour, count in counts.items() for copy in range(count)}

    olds, news = unpaired()
    for old, new in similar_pairs(olds, news, surroundings) if olds and news else ():
        if names[old].isdecimal() or names[new].isdecimal():
            partners[new] = old
    return partners
