"""Covering a graph with a table that was made on another."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from graphmdl.arrays import Int32s
from graphmdl.matching.halting import Phase
from graphmdl.matching.indexed_graph import IndexedGraph
from graphmdl.matching.listing import Lister
from graphmdl.model.alphabet import Alphabet
from graphmdl.model.description import Description
from graphmdl.model.graph import Graph
from graphmdl.model.pattern import Pattern
from graphmdl.options import Watch
from graphmdl.search.selection.candidates import Candidates
from graphmdl.search.selection.driver import warm_up
from graphmdl.search.selection.table import Table

_STAGE = 512  # Patterns.


def table_order(summary: Description) -> list[Pattern]:
    """A summary's patterns, without singletons, in the order in which they cover.

    That is the selection's own order. Grown patterns have no support: they go by size, and then by usage.
    """
    if table := summary.run.get("candidates", {}).get("table"):
        return [summary.by_key[row["key"]].pattern for row in table]
    rows = sorted(summary.patterns, key=lambda row: (-row.pattern.size, -row.usage, row.pattern))
    return [row.pattern for row in rows if not row.pattern.is_singleton]


def cover_with(graph: Graph, patterns: Sequence[Pattern], jobs: int | None = None) -> dict[Pattern, Int32s]:
    """The greedy cover of a graph by these patterns, in this order, and by singletons for what they leave.

    The result holds each pattern in use, with a row of the graph's vertices for each embedding;
    `Summary.of_cover(graph, cover.items())` measures it. Patterns with a label that the graph lacks are not
    used, and labels that no pattern has go to singletons. Give many small graphs as one collection: each
    member is covered on its own, and `graph.members.codes[images[:, 0]]` tells whose an embedding is.
    """
    if not graph.vertex_count:
        return {}
    warm_up()
    candidates, indexed, phase = (
        Candidates.of(graph, list(patterns)),
        IndexedGraph(graph),
        Phase(Watch(), jobs),
    )
    table = Table(graph, candidates.catalogue, indexed, phase.halt)
    _lay_in_stages(table, candidates, indexed, phase)
    if phase.watch.should_stop:
        raise KeyboardInterrupt
    cover, alphabet = {}, Alphabet.of_graph(graph)
    for number, (items, images) in table.blocks().items():
        if number < len(candidates):
            cover[candidates[number]] = images
        else:
            singleton, given = Pattern.numbered(*alphabet.decode(images.shape[1], items), graph.directed)
            cover[singleton] = images[:, given]
    return cover


def _lay_in_stages(table: Table, candidates: Candidates, indexed: IndexedGraph, phase: Phase) -> None:
    """Each stage is matched on what the earlier ones left, where small patterns have few embeddings."""
    listers = [Lister(candidates.catalogue, indexed, phase.halt) for _ in range(phase.threads)]
    left = table.begin_cover()

    def lay(stage: Int32s) -> None:
        copies, thinned = left.copy(), indexed.host.thinned(left)
        for lister in listers:
            lister.keep_to(copies, thinned)
        batches = zip(listers, np.array_split(stage, min(len(listers), len(stage))), strict=False)
        matched = phase.map(lambda task: task[0].each(task[1]), batches)
        for number, found in zip(stage.tolist(), chain(*matched), strict=True):
            if phase.halted:
                return
            table.lay(number, number, found)

    for start in range(0, len(candidates), _STAGE):
        if not phase.halted:
            phase.map(lay, [np.arange(start, min(start + _STAGE, len(candidates)), dtype=np.int32)])
    table.finish_cover()
