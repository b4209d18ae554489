"""Walking the tree with lists of embeddings: one pass over a pattern's list counts all its extensions."""

from typing import Annotated, Any

import numpy as np

from graphmdl.arrays import Int32s, Int64s
from graphmdl.jit import Bundle, entry, kernel
from graphmdl.jit.sorting import sort_by_key
from graphmdl.model.ledger import has_room_for
from graphmdl.search.frequent.tree import (
    UNLISTED,
    Tree,
    add_child,
    descend,
    forward_key,
    least_backward_key,
    trace_path,
)

DONE, PAUSED, NEEDS_ROOM, NEEDS_WALKING = range(4)
_WORK_SLICE = 1 << 21  # Embeddings and extensions, between pauses.

GROUP = np.dtype([(name, np.int64) for name in ("key", "count", "members", "last_member", "next_pair")])


class Miner(Bundle):
    tree: Tree
    is_open: int  # Whether the present pattern's children are yet to be found.
    most_labels: int  # Of a type.
    rows: Int32s  # The embeddings of each level, one after another, as nodes. Symmetric ones are all there.
    pairs: Int32s

    log: Int32s  # For each extension of each embedding: its group, the embedding and the node.
    logged: int
    groups: Annotated[Any, GROUP]
    group_count: int
    group_of: Int32s  # Of each key, plus one.
    keys: Int64s  # Of the groups that may be frequent,
    chosen: Int32s  # and their numbers.
    chosen_count: int

    marks: Int64s  # Of each vertex: the stamp of the last embedding that held it, plus its place there.
    stamp: int

    def __init__(self, tree: Tree, most_extensions: int) -> None:
        self.tree, self.most_labels = tree, np.diff(tree.moves.first_label).max()
        keys = 2 * tree.most_vertices * len(tree.moves.moves)
        self.allocate(3 * most_extensions, "log")
        self.allocate(8 * most_extensions, "rows", "pairs")
        self.allocate(keys, "group_of", "keys", "chosen")
        self.allocate(min(keys, most_extensions), "groups")
        self.allocate(tree.indexed.host.vertex_count, "marks")


@entry
def explore(miner: Miner) -> int:
    """Go on until the root's subtree is DONE, or Python has something to do."""
    tree, work = miner.tree, 0
    while work < _WORK_SLICE:
        level = tree.levels[tree.depth]
        if miner.is_open:
            if level.row_count == UNLISTED or not _gather(miner):
                return NEEDS_WALKING
            if not _has_room(miner):
                return NEEDS_ROOM
            _add_children(miner)
            miner.is_open, work = False, work + level.row_count + miner.logged + 1000
        elif level.next_child < level.child_end:
            level.next_child += 1
            if tree.children[level.next_child - 1].is_new:
                _enter(miner, level.next_child - 1)
        elif tree.depth:
            tree.depth -= 1
        else:
            return DONE
    return PAUSED


@kernel
def _enter(miner: Miner, number: int) -> None:
    tree = miner.tree
    child, parent, level = tree.children[number], tree.levels[tree.depth], tree.levels[tree.depth + 1]
    descend(tree, child.key)
    tree.depth, miner.is_open = tree.depth + 1, True
    level.support, level.row_count, level.pair_end = child.support, child.pair_count, parent.pair_end
    level.first_child = level.next_child = level.child_end = parent.child_end
    rows, width = miner.rows, parent.vertex_count
    start = level.first_row = parent.first_row + parent.row_count * width
    if start + child.pair_count * level.vertex_count > len(rows):
        level.row_count = UNLISTED
    for pair in range(child.first_pair, child.first_pair + level.row_count):
        old = parent.first_row + miner.pairs[2 * pair] * width
        for role in range(width):
            rows[start + role] = rows[old + role]
        rows[start + level.target] = miner.pairs[2 * pair + 1]
        start += level.vertex_count


@kernel
def _gather(miner: Miner) -> bool:
    """Log every allowed extension of every embedding. False if they are too many."""
    tree, moves, marks = miner.tree, miner.tree.moves, miner.marks
    level, root, move_count = tree.levels[tree.depth], tree.root, len(moves.moves)
    for group in range(miner.group_count):
        miner.group_of[miner.groups[group].key] = 0
    miner.group_count = miner.logged = 0
    trace_path(tree)
    width, least_key = level.vertex_count, least_backward_key(tree)
    may_grow = width < tree.most_vertices
    # Only these two backward edges can be in the pattern already, and then need another parallel copy.
    parent_key = -1
    if width > 1:
        parent_key = tree.path[1] * move_count + moves.moves[tree.bound[tree.path[1]]].reverse
    repeats = 0
    while repeats < tree.depth and tree.levels[tree.depth - repeats].key == least_key:
        earlier = tree.levels[tree.depth - repeats]
        if earlier.target > earlier.source:
            break
        repeats += 1
    for row in range(level.row_count):
        nodes = miner.rows[level.first_row + row * width :]
        stamp = miner.stamp = miner.stamp + tree.most_vertices
        for role in range(width):
            marks[moves.vertex_of[nodes[role]]] = stamp + role
        member = tree.indexed.member_of[moves.vertex_of[nodes[0]]]
        for along in range(tree.path_length if may_grow else 1):
            source = tree.path[along]
            first, end = moves.first_arc[nodes[source]], moves.first_arc[nodes[source] + 1]
            if miner.logged + end - first > len(miner.log) // 3:
                return False
            bound, forward = tree.bound[source], forward_key(tree, source, 0)
            for index in range(first, end):
                arc = moves.arcs[index]
                if arc.lower_move < root or arc.move < bound or (arc.move != root and not tree.depth):
                    continue
                target = marks[arc.vertex] - stamp
                if target < 0:
                    if may_grow:
                        _log(miner, forward + arc.move, row, arc.node, member)
                elif along == 0 and nodes[target] == arc.node:
                    key = target * move_count + arc.move
                    if (
                        arc.copies > (key == parent_key) + repeats * (key == least_key)
                        and key >= least_key
                        and moves.moves[arc.move].reverse >= tree.bound[target]
                    ):
                        _log(miner, key, row, arc.node, member)
    _choose_groups(miner)
    fits: bool = level.pair_end + miner.logged <= len(miner.pairs) // 2
    return fits


@kernel
def _log(miner: Miner, key: int, row: int, node: int, member: int) -> None:
    if not miner.group_of[key]:
        group = miner.groups[miner.group_count]
        group.key, group.count, group.members, group.last_member = key, 0, 0, -1
        miner.group_of[key] = miner.group_count = miner.group_count + 1
    number, place = miner.group_of[key] - 1, 3 * miner.logged
    group = miner.groups[number]
    group.count += 1
    group.members += group.last_member != member
    group.last_member = member
    miner.log[place], miner.log[place + 1], miner.log[place + 2] = number, row, node
    miner.logged += 1


@kernel
def _choose_groups(miner: Miner) -> None:
    count = 0
    for number in range(miner.group_count):
        group = miner.groups[number]
        group.next_pair = UNLISTED
        if (group.members if miner.tree.indexed.member_count > 1 else group.count) >= miner.tree.least:
            miner.keys[count], miner.chosen[count], count = group.key, number, count + 1
    sort_by_key(miner.keys, miner.chosen, 0, count)
    miner.chosen_count = count


@kernel
def _has_room(miner: Miner) -> bool:
    tree, level = miner.tree, miner.tree.levels[miner.tree.depth]
    items = tree.depth + 1 + (level.vertex_count + 1) * miner.most_labels
    return (
        has_room_for(tree.ledger, miner.chosen_count, miner.chosen_count * items)
        and level.child_end + miner.chosen_count <= len(tree.children)
        and tree.depth + 2 < len(tree.levels)
        and items <= len(tree.form.items)
    )


@kernel
def _add_children(miner: Miner) -> None:
    tree, level = miner.tree, miner.tree.levels[miner.tree.depth]
    for index in range(miner.chosen_count):
        group = miner.groups[miner.chosen[index]]
        group.next_pair = level.pair_end
        level.pair_end += group.count
    for place in range(0, 3 * miner.logged, 3):
        group = miner.groups[miner.log[place]]
        if group.next_pair != UNLISTED:
            miner.pairs[2 * group.next_pair] = miner.log[place + 1]
            miner.pairs[2 * group.next_pair + 1] = miner.log[place + 2]
            group.next_pair += 1
    for index in range(miner.chosen_count):
        group = miner.groups[miner.chosen[index]]
        first_pair, support = group.next_pair - group.count, group.members
        if tree.indexed.member_count == 1:
            support = _least_images(miner, first_pair, group.next_pair)
        if support >= tree.least:
            add_child(tree, group.key, support, first_pair, group.count)


@kernel
def _least_images(miner: Miner, first_pair: int, pair_end: int) -> int:
    tree, level = miner.tree, miner.tree.levels[miner.tree.depth]
    support: int = level.support
    for role in range(level.vertex_count, -1, -1):
        stamp = miner.stamp = miner.stamp + tree.most_vertices
        images, pair = 0, first_pair
        while pair < pair_end and images < support:
            node = miner.pairs[2 * pair + 1]
            if role < level.vertex_count:
                node = miner.rows[level.first_row + miner.pairs[2 * pair] * level.vertex_count + role]
            vertex = tree.moves.vertex_of[node]
            images += miner.marks[vertex] != stamp
            miner.marks[vertex], pair = stamp, pair + 1
        support = images
        if support < tree.least:
            break
    return support
