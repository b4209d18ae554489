"""gSpan's search tree (Yan and Han, 2002), for directed edges, loops and parallel edges too.

A pattern is a sequence of moves in depth-first order. It grows by a *backward* edge from its newest vertex to
one on the *path* from its first vertex to the newest, or by a *forward* edge from the path to a new vertex.
Children are visited in order, so a pattern is first met as its least sequence; later meetings are recognized
by its canonical form, and end there.

An extension's *key* is `slot * moves + move`. The slot of a backward edge is its target; those of forward
edges follow, from the newest vertex back to the first.
"""

from typing import Annotated, Any

import numpy as np

from graphmdl.arrays import Int32s, Int64s
from graphmdl.jit import Bundle, entry, kernel
from graphmdl.matching.indexed_graph import IndexedGraph
from graphmdl.model.canonical import Form, canonicalize
from graphmdl.model.graph import Graph
from graphmdl.model.items import pack
from graphmdl.model.ledger import Ledger, intern
from graphmdl.search.frequent.moves import Moves

OFF_PATH = np.iinfo(np.int32).max
UNLISTED = -1

# One for each edge of the present pattern, after one for its first vertex.
LEVEL = np.dtype(
    [
        (name, np.int64)
        for name in (
            *("source", "target", "move", "key", "vertex_count", "support"),
            *("first_row", "row_count"),  # Of its embeddings, or UNLISTED.
            *("first_child", "next_child", "child_end", "pair_end"),
        )
    ]
)
# A frequent extension. Its embeddings are pairs of a parent's embedding and a node.
CHILD = np.dtype([(name, np.int64) for name in ("key", "support", "is_new", "first_pair", "pair_count")])


class Tree(Bundle):
    indexed: IndexedGraph
    moves: Moves
    least: int
    most_vertices: int
    root: int  # No move of a pattern under this root, nor its reverse, is lower.

    depth: int
    levels: Annotated[Any, LEVEL]
    children: Annotated[Any, CHILD]
    bound: Int32s  # Of each vertex of the pattern: the move by which the path leaves it, or OFF_PATH.
    path: Int32s
    path_length: int

    form: Form
    ledger: Ledger  # The frequent patterns so far.
    supports: Int64s

    def __init__(
        self, graph: Graph, indexed: IndexedGraph, moves: Moves, least: int, most_vertices: int
    ) -> None:
        self.indexed, self.moves, self.least, self.most_vertices = indexed, moves, least, most_vertices
        self.form, self.ledger = Form(graph.directed, most_vertices, 0), Ledger(graph)
        self.allocate(most_vertices, "bound", "path")
        self.allocate(2, "levels")


@kernel
def descend(tree: Tree, key: int) -> None:
    """Fill in the edge of the level below the present one."""
    parent, level = tree.levels[tree.depth], tree.levels[tree.depth + 1]
    slot, count = key // len(tree.moves.moves), parent.vertex_count
    level.key, level.move = key, key % len(tree.moves.moves)
    if slot < count:
        level.source, level.target, level.vertex_count = count - 1, slot, count
    else:
        level.source, level.target, level.vertex_count = 2 * count - 1 - slot, count, count + 1


@kernel
def forward_key(tree: Tree, source: int, move: int) -> int:
    key: int = (2 * tree.levels[tree.depth].vertex_count - 1 - source) * len(tree.moves.moves) + move
    return key


@kernel
def trace_path(tree: Tree) -> None:
    """An edge that would leave the path by a lower move than the path's own is never in a least sequence."""
    newest = tree.levels[tree.depth].vertex_count - 1
    for vertex in range(newest):
        tree.bound[vertex] = OFF_PATH
    tree.path[0], tree.bound[newest], tree.path_length = newest, 0, 1
    for depth in range(tree.depth, 0, -1):
        level = tree.levels[depth]
        if level.source < level.target == tree.path[tree.path_length - 1]:
            tree.path[tree.path_length], tree.bound[level.source] = level.source, level.move
            tree.path_length += 1


@kernel
def least_backward_key(tree: Tree) -> int:
    level = tree.levels[tree.depth]
    key: int = level.key if tree.depth and level.target <= level.source else 0
    return key


@entry
def spell_child(tree: Tree, key: int) -> None:
    """Load the form with the present pattern and this extension."""
    form, moves = tree.form, tree.moves
    descend(tree, key)
    form.vertex_count, form.item_count = tree.levels[tree.depth + 1].vertex_count, 0
    _spell_type(tree, 0, moves.moves[tree.root].source_type)
    for depth in range(1, tree.depth + 2):
        level = tree.levels[depth]
        move = moves.moves[level.move]
        first, second = (level.target, level.source) if move.kind & 1 else (level.source, level.target)
        form.items[form.item_count] = pack(first, second, move.kind >> 1, form.directed)
        form.item_count += 1
        if level.target > level.source:
            _spell_type(tree, level.target, move.target_type)


@kernel
def _spell_type(tree: Tree, vertex: int, type: int) -> None:
    form, moves = tree.form, tree.moves
    form.order[vertex] = vertex
    for place in range(moves.first_label[type], moves.first_label[type + 1]):
        form.items[form.item_count] = pack(vertex, vertex, 2 * moves.labels[place] + 1, 0)
        form.item_count += 1


@entry
def add_child(tree: Tree, key: int, support: int, first_pair: int, pair_count: int) -> None:
    """Note a frequent extension. Keys must ascend."""
    level, form, known = tree.levels[tree.depth], tree.form, tree.ledger.pattern_count
    spell_child(tree, key)
    canonicalize(form)
    pattern = intern(tree.ledger, form.vertex_count, form.items[: form.item_count])
    child = tree.children[level.child_end]
    child.key, child.support, child.is_new = key, support, pattern == known
    child.first_pair, child.pair_count, tree.supports[pattern] = first_pair, pair_count, support
    level.child_end += 1


@entry
def propose(tree: Tree, keys: Int64s) -> int:
    """The extensions that may be frequent, for a pattern whose embeddings are not listed. Return how many."""
    moves, level, parent = tree.moves.moves, tree.levels[tree.depth], tree.levels[tree.depth - 1]
    trace_path(tree)
    newest, count = tree.path[0], 0
    for target in range(newest + 1):
        source_type, target_type = _type_of(tree, newest), _type_of(tree, target)
        for number in range(tree.root, len(moves) if tree.bound[target] != OFF_PATH else 0):
            move, key = moves[number], target * len(moves) + number
            if (
                move.source_type == source_type
                and move.target_type == target_type
                and move.is_loop == (target == newest)
                and move.reverse >= max(tree.root, tree.bound[target])
                and key >= least_backward_key(tree)
            ):
                keys[count], count = key, count + 1
    if level.vertex_count == tree.most_vertices:
        return count
    for number in range(tree.root, len(moves) if level.target > level.source else 0):
        move = moves[number]
        if (
            move.source_type == moves[level.move].target_type
            and not move.is_loop
            and move.reverse >= tree.root
        ):
            keys[count], count = forward_key(tree, newest, number), count + 1
    # From an older vertex, only what was frequent for the parent can be so now.
    for number in range(tree.root, len(moves) if tree.depth == 1 else 0):
        move = moves[number]
        if (
            move.source_type == moves[tree.root].source_type
            and not move.is_loop
            and move.reverse >= tree.root
        ):
            keys[count], count = forward_key(tree, 0, number), count + 1
    for index in range(parent.first_child, parent.child_end if tree.depth > 1 else 0):
        slot, number = divmod(tree.children[index].key, len(moves))
        source = 2 * parent.vertex_count - 1 - slot
        if slot >= parent.vertex_count and number >= tree.bound[source]:
            keys[count], count = forward_key(tree, source, number), count + 1
    return count


@kernel
def _type_of(tree: Tree, vertex: int) -> int:
    type: int = tree.moves.moves[tree.root].source_type
    for depth in range(1, tree.depth + 1):
        if tree.levels[depth].source < tree.levels[depth].target == vertex:
            type = tree.moves.moves[tree.levels[depth].move].target_type
    return type
