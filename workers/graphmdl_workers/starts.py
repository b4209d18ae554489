"""Several searches of one graph, from different starts and seeds, spread over the workers."""

import time
from dataclasses import replace

import numpy as np
import orjson

from graphmdl.mining import mine_graph
from graphmdl.model.graph import Graph
from graphmdl.model.pattern import Pattern
from graphmdl.options import MiningOptions, Progress, Start, Watch
from graphmdl.summary import Summary
from graphmdl_cypher import runs
from graphmdl_cypher.graphs.catalog import get_graph
from graphmdl_workers.content import content_hash
from graphmdl_workers.parts import SharedParts, help_with_parts
from graphmdl_workers.sharing import SharedWork, helping
from graphmdl_workers.worker import Worker

_STARTS: tuple[Start, ...] = ("singletons", "labelled")


def options_of_start(options: MiningOptions, number: int) -> MiningOptions:
    """The first is the run's own, so that more starts never give a longer description."""
    if not number:
        return options
    start = _STARTS[number % 2] if options.start == "both" else options.start
    return replace(options, seed=(options.seed + number) % (1 << 63), start=start)


def best_of_starts(
    worker: Worker, attempt: runs.Attempt, graph: Graph, content: str, watch: Watch, previous: Summary | None
) -> Summary:
    """The time limit holds for all starts together. Only the first begins at `previous`.

    With one start, the workers share a large graph's parts instead.
    """
    options, count = attempt.request.options, attempt.request.starts
    if count == 1:
        parts = SharedParts(worker.broker, attempt)
        summary = mine_graph(graph, options, watch, previous, runner=parts)
        facts = {"parts": parts.searched, "parts_by_helpers": parts.by_helpers} if parts.searched else {}
        return replace(summary, run={**summary.run, **facts})
    watch.limit_to(options.time_limit)
    ratios: dict[int, float] = {}
    helped = 0

    def report(progress: Progress) -> None:
        known = [ratio for ratio in (progress.ratio, *ratios.values()) if ratio is not None]
        watch.on_progress(
            Progress(progress.phase, min(known, default=None), f"{len(ratios)} of {count} starts done")
        )

    def search(number: int) -> Summary:
        own_watch = replace(watch, on_progress=report)
        return mine_graph(graph, options_of_start(options, number), own_watch, None if number else previous)

    def receive(packed: bytes) -> Summary:
        nonlocal helped
        helped += 1
        return _unpacked(graph, packed)

    ends_at = None if options.time_limit is None else time.time() + options.time_limit
    instructions = orjson.dumps({"content": content, "ends_at": ends_at})
    best: list[tuple[float, int, Summary]] = []
    shared = SharedWork(worker.broker, attempt)
    for number, summary in shared.lead(count, instructions, search, receive, lambda: watch.should_stop):
        ratios[number] = summary.ratio
        best = [min([*best, (summary.bits.total, number, summary)])]
        report(Progress("searching"))
    summary = best[0][2]
    told = {"starts": [ratios.get(number) for number in range(count)], "starts_by_helpers": helped}
    return replace(summary, run={**summary.run, **told})


def help_to_search(worker: Worker, attempt: runs.Attempt) -> None:
    """Search from the starts that nobody has taken or, if there is just one start, the parts."""
    if attempt.request.starts == 1:
        help_with_parts(worker, attempt)
        return
    request, shared = attempt.request, SharedWork(worker.broker, attempt)
    if (instructions := shared.instructions()) is None:
        return
    told = orjson.loads(instructions)
    graph = worker.sources.read(get_graph(worker.database, attempt.graph), request.view, values=False).graph
    if content_hash(graph) != told["content"]:
        shared.decline()
        return
    worker.warm_up.join()
    with helping(worker.database, attempt, told["ends_at"]) as watch:

        def search(number: int) -> bytes:
            return _packed(mine_graph(graph, options_of_start(request.options, number), replace(watch)))

        shared.help(search, lambda: watch.should_stop)


def _packed(summary: Summary) -> bytes:
    cover = [(row.vertices, row.edges, np.ascontiguousarray(row.images)) for row in summary.patterns]
    return orjson.dumps([summary.run, cover], option=orjson.OPT_SERIALIZE_NUMPY)


def _unpacked(graph: Graph, packed: bytes) -> Summary:
    run, rows = orjson.loads(packed)
    cover = (
        (
            Pattern(tuple(map(tuple, vertices)), tuple(map(tuple, edges)), graph.directed),
            np.array(images, np.int32),
        )
        for vertices, edges, images in rows
    )
    return Summary.of_cover(graph, cover, run)
