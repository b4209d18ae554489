"""Selection from candidates, as published: Krimp's two orders, and pruning after each acceptance."""

from typing import Any, NamedTuple

from graphmdl.jit.warming import compile_modules
from graphmdl.matching import catalogue, listing, support
from graphmdl.matching.halting import Phase
from graphmdl.matching.indexed_graph import IndexedGraph
from graphmdl.model.cover import Block
from graphmdl.options import Progress, Watch
from graphmdl.search.selection import greedy, occurrences
from graphmdl.search.selection.candidates import Candidates
from graphmdl.search.selection.sources import EmbeddingSource, Matches
from graphmdl.search.selection.table import Table

_MATCHING_SHARE = 0.75  # Of the time left, so that a run that is cut short still selects something.


class Selection(NamedTuple):
    cover: list[Block]
    facts: dict[str, Any]  # What became of the candidates, as plain JSON values.
    is_complete: bool


def warm_up() -> None:
    """Compile the selection, or load it from the cache."""
    compile_modules([catalogue, listing, support, occurrences], greedy)


def select(
    candidates: Candidates, watch: Watch, jobs: int | None = None, source: EmbeddingSource | None = None
) -> Selection:
    indexed = IndexedGraph(candidates.graph)
    matches = Matches(candidates, indexed)
    matches.find(Phase(watch, jobs, _MATCHING_SHARE), source)
    supports = {number: support for number, support in matches.supports.items() if support}
    trial_order, table_order = _orders(candidates, supports)
    rank = {number: place for place, number in enumerate(table_order)}

    phase = Phase(watch, 1)
    table = Table(candidates.graph, candidates.catalogue, indexed, phase.halt)
    baseline = table.bits

    def try_all(order: list[int]) -> int:
        usage: dict[int, int] = {}
        for tried, number in enumerate(order):
            if tried % 16 == 0:
                detail = f"{tried:,} of {len(order):,} candidates"
                watch.on_progress(Progress("selecting", table.bits / baseline, detail))
            if table.try_adding(number, rank[number], matches.take(phase, number)):
                usage = _prune(table, usage, rank, phase)
            if phase.halted:
                return tried
        return len(order)

    [tried] = phase.map(try_all, [trial_order])
    skipped = dict(candidates.skipped)
    skipped["absent"] += len(matches.supports) - len(supports)
    untried = len(candidates) - len(matches.supports) + len(supports) - tried
    used = [number for number, usage in table.usage().items() if usage]
    facts = {
        "given": len(candidates.numbers),
        **skipped,
        "tried": tried,
        "untried": untried,
        "selected": len(used),
        "table": [{"key": candidates[number].key, "support": supports[number]} for number in used],
    }
    return Selection(list(table.blocks().values()), facts, not untried)


def _orders(candidates: Candidates, supports: dict[int, int]) -> tuple[list[int], list[int]]:
    """The order in which candidates are tried, and the one in which they cover."""
    ledger = candidates.catalogue.ledger
    records, items = (
        ledger.patterns[: len(candidates)],
        ledger.items[: ledger.item_count].astype(">i8").tobytes(),
    )
    sizes, starts = records["item_count"].tolist(), (8 * records["first_item"]).tolist()
    forms = {
        number: (count, items[start : start + 8 * size])
        for number, (count, start, size) in enumerate(
            zip(records["vertex_count"].tolist(), starts, sizes, strict=True)
        )
    }
    by_form = sorted(supports, key=forms.__getitem__)
    return (
        sorted(by_form, key=lambda number: (-supports[number], -sizes[number])),
        sorted(by_form, key=lambda number: (-sizes[number], -supports[number])),
    )


def _prune(table: Table, before: dict[int, int], rank: dict[int, int], phase: Phase) -> dict[int, int]:
    """Try to do without each pattern whose usage fell, least used first. Return the usages that remain."""
    usage = table.usage()
    queue = _fallen(before, usage)
    while queue and not phase.halted:
        least_used = min(queue, key=lambda pattern: (usage[pattern], rank[pattern]))
        queue.remove(least_used)
        if table.try_removing(least_used):
            before, usage = usage, table.usage()
            queue |= _fallen(before, usage)
    return usage


def _fallen(before: dict[int, int], after: dict[int, int]) -> set[int]:
    return {pattern for pattern, usage in after.items() if usage < before.get(pattern, 0)}
