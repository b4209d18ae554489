"""Frequent subgraphs: the subtree under each first move is one task for the threads."""

import threading
from typing import NamedTuple

import numpy as np

from graphmdl.arrays import Coded, Int64s, offsets, spans
from graphmdl.errors import InputError
from graphmdl.jit.warming import compile_modules
from graphmdl.matching import catalogue, support
from graphmdl.matching.catalogue import Catalogue, Drafts
from graphmdl.matching.halting import Phase
from graphmdl.matching.indexed_graph import IndexedGraph
from graphmdl.matching.support import Tally
from graphmdl.matching.walker import Walker
from graphmdl.model.alphabet import Alphabet
from graphmdl.model.graph import Graph
from graphmdl.model.items import CODE_MASK, FIRST_SHIFT, SECOND_SHIFT, VERTEX_MASK
from graphmdl.model.pattern import Pattern
from graphmdl.options import MiningOptions, Progress, Watch
from graphmdl.search.frequent import extending, tree
from graphmdl.search.frequent.extending import DONE, NEEDS_ROOM, NEEDS_WALKING, Miner, explore
from graphmdl.search.frequent.moves import Moves
from graphmdl.search.frequent.tree import UNLISTED, Tree, add_child, propose, spell_child
from graphmdl.spelling import option

# A pattern's embeddings are listed while their extensions are at most so many, plus so many for each arc.
_MOST_EXTENSIONS, _EXTENSIONS_AN_ARC = 1 << 20, 16


class Frequent(NamedTuple):
    """Patterns in a graph's alphabet, by support, highest first, and then by size, largest first."""

    drafts: Drafts
    supports: Int64s
    least_support: int
    is_complete: bool  # False if the search was stopped.
    capped_at: int | None  # The most vertices allowed, if a pattern has that many.

    def patterns(self, graph: Graph) -> list[Pattern]:
        alphabet, (vertex_counts, item_counts, items) = Alphabet.of_graph(graph), self.drafts
        pieces = zip(vertex_counts.tolist(), np.split(items, item_counts.cumsum()), strict=False)
        return [Pattern.of(*alphabet.decode(count, own), graph.directed) for count, own in pieces]

    def as_graph(self, graph: Graph) -> Graph:
        """A collection in which member `i` is pattern `i`."""
        vertex_counts, item_counts, items = self.drafts
        starts, count = offsets(vertex_counts), len(vertex_counts)
        shift, labels = np.repeat(starts[:-1], item_counts), (items & CODE_MASK) >> 1
        firsts, seconds = shift + (items >> FIRST_SHIFT), shift + (items >> SECOND_SHIFT & VERTEX_MASK)
        is_edge = items & 1 == 0
        label_sets: list[tuple[str, ...]] = [()] * int(starts[-1])
        for vertex, name in zip(
            firsts[~is_edge].tolist(), Coded(graph.label_names, labels[~is_edge]), strict=True
        ):
            label_sets[vertex] += (name,)
        return Graph.build(
            directed=graph.directed,
            ids=[
                f"{number}:{vertex}" for number, n in enumerate(vertex_counts.tolist()) for vertex in range(n)
            ],
            labels=Coded.of(label_sets),
            sources=firsts[is_edge],
            targets=seconds[is_edge],
            edge_labels=Coded(graph.edge_labels.values, labels[is_edge].astype(np.int32)),
            members=Coded(
                list(map(str, range(count))), np.repeat(np.arange(count, dtype=np.int32), vertex_counts)
            ),
        )


def warm_up() -> None:
    """Compile the miner, or load it from the cache."""
    compile_modules([tree, extending, catalogue], support)


def frequent_subgraphs(graph: Graph, options: MiningOptions, watch: Watch, share: float = 1.0) -> Frequent:
    """Every connected pattern with an edge and `options.min_support`, within this share of the time left."""
    indexed = IndexedGraph(graph)
    least = options.least_support(indexed.member_count, graph.vertex_count)
    most_vertices = options.most_vertices(graph.is_collection)
    moves = Moves(graph, indexed, least, options.max_candidates, lambda: watch.should_stop)
    phase, own = Phase(watch, options.jobs, share), threading.local()
    workers: list[_Worker] = []

    def check() -> None:
        count = sum(worker.tree.ledger.pattern_count for worker in workers)
        if count > options.max_candidates:
            raise InputError(
                f"more than {options.max_candidates:,} subgraphs have a support of {least:,}: "
                f"raise {option('min_support')}, lower {option('max_vertices')}, "
                f"or raise {option('max_candidates')}"
            )
        watch.on_progress(Progress("finding frequent subgraphs", detail=f"{count:,} so far"))

    def mine_under(root: int) -> tuple["_Worker", int, int]:
        if not hasattr(own, "worker"):
            own.worker = _Worker(graph, Tree(graph, indexed, moves, least, most_vertices), phase)
            workers.append(own.worker)
        worker, start = own.worker, own.worker.tree.ledger.pattern_count
        worker.start_at(root)
        while not phase.halted and worker.advance():
            check()
        return worker, start, worker.tree.ledger.pattern_count

    parts = phase.map(mine_under, moves.roots()[::-1])
    check()
    drafts, supports = _gathered(parts)
    capped_at = most_vertices if (drafts.vertex_counts == most_vertices).any() else None
    return Frequent(drafts, supports, least, not phase.halted, capped_at)


class _Worker:
    """One thread's tree."""

    def __init__(self, graph: Graph, tree: Tree, phase: Phase) -> None:
        self.graph, self.tree, self.phase = graph, tree, phase
        self.miner = Miner(tree, _MOST_EXTENSIONS + _EXTENSIONS_AN_ARC * len(tree.moves.arcs))
        self.tally: Tally | None = None
        self.walked: dict[int, int] = {}  # The support of each pattern of the tally's catalogue.

    def start_at(self, root: int) -> None:
        tree, moves = self.tree, self.tree.moves
        nodes = moves.sources[moves.first_source[root] : moves.first_source[root + 1]]
        self.miner.rows[: len(nodes)], self.miner.is_open = nodes, True
        tree.root, tree.depth, tree.levels[0] = root, 0, 0
        level = tree.levels[0]
        level["vertex_count"], level["row_count"], level["support"] = 1, len(nodes), len(nodes)

    def advance(self) -> bool:
        """False once the root's subtree is done."""
        outcome = explore(self.miner)
        if outcome == NEEDS_ROOM:
            self._make_room(self.miner.chosen_count)
        elif outcome == NEEDS_WALKING:
            self._extend_by_walking()
        return outcome != DONE

    def _make_room(self, children: int) -> None:
        tree, level = self.tree, self.tree.levels[self.tree.depth]
        children += 1024
        items = tree.depth + 32 + int(level["vertex_count"] + 1) * self.miner.most_labels
        tree.ledger.make_room(children, children * items)
        tree.reserve(len(tree.ledger.patterns), "supports")
        tree.reserve(level["child_end"] + children, "children")
        tree.reserve(tree.depth + 32, "levels")
        tree.form.reserve(items, "items")

    def _extend_by_walking(self) -> None:
        """Where embeddings are too many to list, as at a hub, look for just enough of each extension's."""
        tree, form = self.tree, self.tree.form
        self.tally = self.tally or Tally(Walker(Catalogue(self.graph), tree.indexed, self.phase.halt))
        keys = self.miner.keys[: propose(tree, self.miner.keys)].tolist()
        self._make_room(len(keys))
        most = int(tree.levels["support"][tree.depth])
        for key in keys:
            spell_child(tree, key)
            child = Drafts(
                np.array([form.vertex_count]), np.array([form.item_count]), form.items[: form.item_count]
            )
            pattern = self.tally.walker.catalogue.add(child).item()
            if pattern not in self.walked:
                self.walked[pattern] = self.tally.by_walking(pattern, tree.least, most)
            if self.phase.halted:
                return
            if self.walked[pattern] >= tree.least:
                add_child(tree, key, self.walked[pattern], 0, UNLISTED)
        self.miner.is_open = False


def _gathered(parts: list[tuple[_Worker, int, int]]) -> tuple[Drafts, Int64s]:
    columns: list[list[Int64s]] = [[np.zeros(0, np.int64)] for _ in range(4)]
    for worker, start, end in parts:
        ledger = worker.tree.ledger
        records = ledger.patterns[start:end]
        items = ledger.items[spans(records["first_item"], records["item_count"])]
        own = records["vertex_count"], records["item_count"], items, worker.tree.supports[start:end]
        for column, values in zip(columns, own, strict=True):
            column.append(values)
    vertex_counts, item_counts, items, supports = map(np.concatenate, columns)
    order = np.lexsort((-item_counts, -supports))
    items = items[spans(offsets(item_counts)[order], item_counts[order])]
    return Drafts(vertex_counts[order], item_counts[order], items), supports[order]
