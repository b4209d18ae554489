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
from graphmdl.search.growing.working_cover import WorkingCover

# At full heat, by how many bits a new pattern, or the loss of a rare one, may raise the total.
_MERGE_ALLOWANCE, _PRUNE_ALLOWANCE = 300.0, 30.0
_WORK_PER_PATTERN = 10_000  # What a round spends outside kernels.
_RESUMING_TOLL = 3.0  # Keeps a slight gain from moving many intact embeddings into a new pattern.
_MENDING_WORK = 4e6  # Up to which a resume looks further than the loose embeddings' neighbours.
# A group of merges is ranked by its gain over this power of its size. At hubs, the most frequent merge is
# often a poor one that blocks better ones. No power always gives the fewest bits, so each start has its own.
_FOCUS, _COLLECTION_FOCUS = {"labelled": 0.5, "singletons": 0.9}, 0.25


class Result(NamedTuple):
    bits: float
    cover: list[Block]


class Lane:
    def __init__(self, graph: Graph, most_vertices: int, seed: str, start: str = "labelled") -> None:
        self.graph, self.most_vertices, self.random = graph, most_vertices, Random(seed)
        self.focus = _FOCUS[start if graph.label_names else "singletons"]
        if graph.is_collection:
            self.focus = _COLLECTION_FOCUS
        self.best = Result(math.inf, [])
        self.cover: WorkingCover | None = None

    @property
    def work(self) -> int:
        return self.cover.work if self.cover else 0

    def take_up(self, blocks: Sequence[Block]) -> WorkingCover:
        work, self.cover = self.work, None  # Free the old one first.
        self.cover = WorkingCover(
            self.graph, blocks, self.most_vertices, self.random.getrandbits(60), self.focus
        )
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
        yield from recover(recoverer, loose, _MENDING_WORK, first_loose=kept_count)
        yield from recover(recoverer, loose, _MENDING_WORK)
        # The remains of broken embeddings repeat, and would crowd the table with variants of its patterns.
        least_gain = np.clip(0.1 * resumed.broken_edges, min(400, 0.002 * cover.bits), 750)
        yield from merge(cover, allowance=-least_gain, toll=_RESUMING_TOLL)

    def unlabel(self) -> None:
        """Of the best cover, which is replaced only if the total falls."""
        if plainer := unlabelled(self.graph, self.best.cover):
            cover = list(renumbered(self.graph, plainer))
            self.best = min(
                self.best, Result(length_of(self.graph, cover).total, cover), key=lambda each: each.bits
            )

    def round(self, heat: float, work_limit: float) -> Iterator[None]:
        """Re-cover, prune, and merge. With heat, the table first gets too many patterns to choose from."""
        assert self.cover
        cover = self.cover
        if heat:
            yield from merge(cover, allowance=heat * _MERGE_ALLOWANCE)  # Overgrow.
            cover = self.take_up(list(split(cover.blocks(), heat, self.random)))
        cover.work += _WORK_PER_PATTERN * cover.ledger.patterns_in_use
        recoverer = Recoverer(cover)
        seeds = np.random.default_rng(self.random.getrandbits(64)).permutation(cover.embedding_count)
        yield from recover(recoverer, seeds, cover.work + 0.7 * (work_limit - cover.work))
        yield from prune(recoverer, heat * _PRUNE_ALLOWANCE, work_limit)
        if not heat:
            yield from merge(cover, least_usage=1)
