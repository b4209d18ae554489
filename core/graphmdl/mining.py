"""From a graph to its summary."""

import logging
from dataclasses import asdict, fields, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from graphmdl.errors import InputError
from graphmdl.formats.options import ReadOptions
from graphmdl.formats.reading import read
from graphmdl.model.cover import Block
from graphmdl.model.graph import Graph
from graphmdl.model.shuffling import shuffled
from graphmdl.model.view import View
from graphmdl.options import MiningOptions, Progress, Watch
from graphmdl.summary import Summary, read_summary
from graphmdl.threads import using_threads

if TYPE_CHECKING:
    from graphmdl.search.parts.driver import Runner
    from graphmdl.search.selection.sources import EmbeddingSource

_GENERATING_SHARE = 0.5  # Of the time limit, so that a run that is cut short still selects something.
_Outcome = tuple[list[Block], dict[str, Any]]  # A cover, and what `Summary.run` says about the search.


def mine(
    source: Any, *, candidates: Any = None, previous: Any = None, watch: Watch | None = None, **options: Any
) -> Summary:
    """Summarize whatever `graphmdl.read` reads: a path, a NetworkX graph, or a list of them.

    The keywords are the fields of `MiningOptions`, `ReadOptions` and `View`. `previous` is an earlier
    summary, or its file, to start from. Ctrl-C returns the best result so far.

    With `candidates` (a gSpan file, NetworkX graphs or `Pattern`s) or with `min_support`, patterns are
    selected as published, and not grown.
    """

    def take(kind: Any) -> dict[str, Any]:
        return {field.name: options.pop(field.name) for field in fields(kind) if field.name in options}

    mining, reading, view = MiningOptions(**take(MiningOptions)), take(ReadOptions), View(**take(View))
    if options:
        raise TypeError(f"mine() got an unexpected keyword argument {next(iter(options))!r}")
    if previous is not None and not isinstance(previous, Summary):
        previous = read_summary(previous)
    with using_threads(mining.jobs):
        summary = mine_graph(view.apply(read(source, **reading)), mining, watch, previous, candidates)
    return view.noted_in(summary)


def mine_graph(
    graph: Graph,
    options: MiningOptions | None = None,
    watch: Watch | None = None,
    previous: Summary | None = None,
    candidates: Any = None,
    source: "EmbeddingSource | None" = None,
    runner: "Runner | None" = None,
) -> Summary:
    """Search, then verify. A search that is stopped early gives the best result so far.

    `source` finds the candidates' embeddings in place of the matcher in memory, and `runner` searches a large
    graph's parts in place of this process's threads.
    """
    if not graph.vertex_count:
        raise InputError("the graph is empty")
    options, watch = options or MiningOptions(), watch or Watch()
    options.check_search(candidates is not None, previous is not None)
    if options.chance:
        return _beside_chance(graph, options, watch, previous, candidates, source, runner)
    if previous is not None and previous.run.get("stopped_early"):
        logging.getLogger("graphmdl").info(
            "The earlier result was stopped early, so the search starts afresh."
        )
        previous = None
    with using_threads(options.jobs):
        if candidates is None and options.min_support is None:
            cover, facts = _grown(graph, options, watch, previous, runner)
        else:
            cover, facts = _selected(graph, options, watch, candidates, source)
        watch.on_progress(Progress("verifying"))
        return Summary.of_blocks(graph, cover, {"options": asdict(options), **facts})


def _beside_chance(
    graph: Graph,
    options: MiningOptions,
    watch: Watch,
    previous: Summary | None,
    candidates: Any,
    source: "EmbeddingSource | None",
    runner: "Runner | None",
) -> Summary:
    """Mine the graph and then a shuffled copy of it, each within half of any time limit."""
    each = replace(options, chance=False, time_limit=options.time_limit and options.time_limit / 2)
    summary = mine_graph(graph, each, replace(watch), previous, candidates, source, runner)
    run = {**summary.run, "options": asdict(options)}
    if not watch.should_stop:
        quiet = replace(watch, on_progress=lambda _: watch.on_progress(Progress("mining a shuffled copy")))
        copy = mine_graph(shuffled(graph, options.seed), each, quiet, None, candidates, None, runner)
        run |= {"chance_ratio": copy.ratio, "chance_stopped_early": copy.run["stopped_early"]}
    return replace(summary, run=run)


def _grown(
    graph: Graph, options: MiningOptions, watch: Watch, previous: Summary | None, runner: "Runner | None"
) -> _Outcome:
    from graphmdl.search.growing.driver import grow, warm_up
    from graphmdl.search.parts.driver import grow_in_parts, is_large, on_threads

    warm_up()
    if options.time_limit is not None:  # Leave time to verify the result.
        watch.limit_to(max(0.75 * options.time_limit, options.time_limit - 1e-6 * graph.edge_count))
    in_parts = (
        partial(grow_in_parts, graph, options, watch, runner or on_threads) if is_large(graph) else None
    )
    return grow(graph, options, watch, previous, in_parts), {"stopped_early": watch.should_stop}


def _selected(
    graph: Graph, options: MiningOptions, watch: Watch, given: Any, source: "EmbeddingSource | None"
) -> _Outcome:
    from graphmdl.search.selection.candidates import Candidates
    from graphmdl.search.selection.driver import select, warm_up

    warm_up()
    if given is not None:
        watch.limit_to(options.time_limit)
        candidates, generated, all_found = Candidates.of(graph, given, options.max_vertices), {}, True
    else:
        from graphmdl.search.frequent import driver

        driver.warm_up()
        watch.limit_to(options.time_limit)
        frequent = driver.frequent_subgraphs(graph, options, watch, _GENERATING_SHARE)
        candidates, all_found = Candidates.of_drafts(graph, frequent.drafts), frequent.is_complete
        generated = {"least_support": frequent.least_support, "capped_at": frequent.capped_at}
    cover, facts, all_tried = select(candidates, watch, options.jobs, source)
    return cover, {"stopped_early": not (all_found and all_tried), "candidates": {**generated, **facts}}
