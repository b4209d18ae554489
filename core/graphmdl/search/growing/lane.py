"""A lane: one line of search, as the steps of the method. Each step pauses now and then."""

import math
from collections.abc import Callable, Iterator, Sequence
from random import Random
from typing import NamedTuple

import numpy as np

from graphmdl.model.cover import Block, length_of, renumbered
from graphmdl.model.graph import Graph
from graphmdl.search.growing.merging import merge
from graphmdl.search.growing.recovering import Recoverer, prune, recover
from graphmdl.search.growing.resuming import Resumed
from graphmdl.search.growing.splitting import split
from graphmdl.search.growing.unlabelling import unlabelled
from graphmdl.search.growing.working_cover import Context, WorkingCover
from graphmdl.search.tuning import TUNING


class Result(NamedTuple):
    bits: float
    cover: list[Block]


def with_fewer_labels(graph: Graph, result: Result) -> Result:
    """The result after unlabelling, if that lowers the total, and otherwise as it was."""
    if plainer := unlabelled(graph, result.cover):
        cover = list(renumbered(graph, plainer))
        return min(result, Result(length_of(graph, cover).total, cover), key=lambda each: each.bits)
    return result


class Lane:
    def __init__(
        self,
        graph: Graph,
        most_vertices: int,
        seed: str,
        start: str = "labelled",
        context: Context | None = None,
    ) -> None:
        """If the graph is a part of a larger one, `context` tells of the rest."""
        self.graph, self.most_vertices, self.random = graph, most_vertices, Random(seed)
        self.context = context
        is_labelled = start == "labelled" and bool(graph.label_names)
        self.ranking_power = TUNING.labelled_power if is_labelled else TUNING.singletons_power
        if context.is_collection if context else graph.is_collection:
            self.ranking_power = TUNING.collection_power
        self.best = Result(math.inf, [])
        self.cover: WorkingCover | None = None

    @property
    def work(self) -> int:
        return self.cover.work if self.cover else 0

    def take_up(self, blocks: Sequence[Block]) -> WorkingCover:
        work, self.cover = self.work, None  # Free the old one first.
        seed, power = self.random.getrandbits(60), self.ranking_power
        self.cover = WorkingCover(self.graph, blocks, self.most_vertices, seed, power, self.context)
        self.cover.work += work
        return self.cover

    def remember(self) -> None:
        if self.cover and self.cover.bits < self.best.bits:
            self.best = Result(self.cover.bits, self.cover.blocks())

    def start(self, cover_of: Callable[[Graph], list[Block]]) -> Iterator[None]:
        yield from merge(self.take_up(cover_of(self.graph)))

    def resume(self, resumed: Resumed) -> Iterator[None]:
        """Once it is taken up: cover what is loose with the earlier table, and let weighty patterns in."""
        assert self.cover
        cover = self.cover
        recoverer = Recoverer(cover)
        kept_count = sum(len(block.images) for block in resumed.kept)
        loose = np.arange(kept_count, cover.embedding_count)
        # In ever wider regions: loose neighbours, loose ones across hubs, and then intact ones too.
        yield from recover(recoverer, loose, math.inf, first_loose=kept_count, crosses_hubs=False)
        yield from recover(recoverer, loose, TUNING.mending_work, first_loose=kept_count)
        yield from recover(recoverer, loose, TUNING.mending_work)
        # The remains of broken embeddings repeat, and would crowd the table with variants of its patterns.
        least_gain = np.clip(0.1 * resumed.broken_edges, min(400, 0.002 * cover.bits), 750)
        yield from merge(cover, allowance=-least_gain, gain_per_vertex=TUNING.resuming_gain_per_vertex)

    def unlabel(self) -> None:
        self.best = with_fewer_labels(self.graph, self.best)

    def round(self, heat: float, work_limit: float) -> Iterator[None]:
        """Re-cover, prune, and merge. With heat, the table first gets too many patterns to choose from."""
        assert self.cover
        cover = self.cover
        if heat:
            yield from merge(cover, allowance=heat * TUNING.merge_allowance)  # Overgrow.
            cover = self.take_up(list(split(cover.blocks(), heat, self.random)))
        cover.work += TUNING.work_per_pattern * cover.ledger.patterns_in_use
        recoverer = Recoverer(cover)
        seeds = np.random.default_rng(self.random.getrandbits(64)).permutation(cover.embedding_count)
        yield from recover(recoverer, seeds, cover.work + 0.7 * (work_limit - cover.work))
        yield from prune(recoverer, heat * TUNING.prune_allowance, work_limit)
        if not heat:
            yield from merge(cover, least_usage=1)
