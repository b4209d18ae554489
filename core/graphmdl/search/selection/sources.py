"""Where a selection gets its candidates' embeddings from."""

import threading
from collections.abc import Iterable
from typing import Protocol

import numpy as np

from graphmdl.arrays import Int32s
from graphmdl.errors import GraphMDLError
from graphmdl.matching.halting import Phase
from graphmdl.matching.indexed_graph import IndexedGraph
from graphmdl.matching.listing import Found, Lister
from graphmdl.matching.support import Tally
from graphmdl.matching.walker import Walker
from graphmdl.model.description import sorted_rows
from graphmdl.options import Progress, Watch
from graphmdl.search.selection.candidates import Candidates

_MOST_IN_A_BATCH, _ITEMS_A_BATCH = 2048, 1 << 26  # The graph's items, times the candidates.
_MOST_BYTES_HELD = 1 << 30  # Past these, embeddings are dropped once counted, and listed again when needed.


class EmbeddingSource(Protocol):
    """Finds embeddings somewhere else, such as in a database. Without one, they are found in memory.

    It yields pairs `(number, tuples)` in any order, where `candidates[number]` is the `Pattern`. `tuples` is
    an integer array with a column for each vertex of the pattern, and a row for each embedding that obeys the
    pattern's `symmetry_constraints`: the smallest tuple of each symmetry class. Vertices are numbered as in
    `candidates.graph`. Rows may come in any order, and must be *all* such embeddings; no rows means that the
    candidate never occurs.

    In place of `tuples` it may give None, for "too many" or for any other reason, or leave the candidate out.
    That candidate is then matched in memory. The table is the same either way, since the rule for what is
    too much to list (`IndexedGraph.most_embeddings`, member by member) is applied afterwards, to whatever was
    found. So a source is free to choose its own limit. It should return soon after `watch.should_stop`.
    """

    def __call__(self, candidates: Candidates, watch: Watch) -> Iterable[tuple[int, Int32s | None]]: ...


class Matches:
    """The support and the embeddings of each candidate."""

    def __init__(self, candidates: Candidates, indexed: IndexedGraph) -> None:
        self.candidates, self._indexed = candidates, indexed
        self.supports: dict[int, int] = {}  # Of those that were matched before the time ran out.
        self._held: dict[int, Found] = {}
        self._bytes_held = 0
        self._lock, self._own = threading.Lock(), threading.local()

    def find(self, phase: Phase, source: EmbeddingSource | None = None) -> None:
        self._tally = Tally(Walker(self.candidates.catalogue, self._indexed, phase.halt))
        self._report(phase)
        if source is not None:
            found = source(self.candidates, phase.watch)
            given = [(number, tuples) for number, tuples in found if tuples is not None]
            phase.map(lambda pair: self._accept(phase, *pair), given)
        missing = np.array([n for n in range(len(self.candidates)) if n not in self.supports], np.int32)
        size = min(_MOST_IN_A_BATCH, _ITEMS_A_BATCH // (self._indexed.host.item_count + 1) + 1)
        size = min(size, len(missing) // (2 * phase.threads) + 1)
        batches = [missing[start : start + size] for start in range(0, len(missing), size)]
        phase.map(lambda batch: self._match(phase, batch), batches)

    def take(self, phase: Phase, number: int) -> Found:
        """A candidate's embeddings, which are then no longer held here."""
        return self._held.pop(number, None) or self._lister(phase).alone(number)

    def _match(self, phase: Phase, batch: Int32s) -> None:
        if phase.halted:
            return
        for number, found in zip(batch.tolist(), self._lister(phase).each(batch), strict=True):
            if phase.halted:
                return
            self._note(phase, number, found)

    def _note(self, phase: Phase, number: int, found: Found) -> None:
        with self._lock:
            if len(found.crowded) and not self._indexed.is_collection:
                support = self._tally.by_walking(number)
            else:
                support = self._tally.of_embeddings(number, found.tuples) + len(found.crowded)
            if phase.halted:
                return
            self.supports[number] = support
            self._bytes_held += found.tuples.nbytes
            if self._bytes_held <= _MOST_BYTES_HELD:
                self._held[number] = found
            if len(self.supports) % 16 == 0:
                self._report(phase)

    def _report(self, phase: Phase) -> None:
        detail = f"{len(self.supports):,} of {len(self.candidates):,} candidates"
        phase.watch.on_progress(Progress("matching", detail=detail))

    def _accept(self, phase: Phase, number: int, tuples: Int32s) -> None:
        self._note(phase, number, Found.of(self._indexed, self._checked(number, tuples)))

    def _checked(self, number: int, tuples: Int32s) -> Int32s:
        """Kernels do not check bounds, so what comes from outside is checked here."""
        width, tuples = len(self.candidates[number].vertices), np.asarray(tuples)
        if not tuples.size:
            return np.zeros((0, width), np.int32)
        if tuples.shape[1:] != (width,) or not 0 <= tuples.min() <= tuples.max() < len(
            self._indexed.member_of
        ):
            raise GraphMDLError(f"the embeddings of {self.candidates[number].key} do not fit the graph")
        return sorted_rows(tuples.astype(np.int32))

    def _lister(self, phase: Phase) -> Lister:
        if not hasattr(self._own, "lister"):
            self._own.lister = Lister(self.candidates.catalogue, self._indexed, phase.halt)
        lister: Lister = self._own.lister
        return lister
