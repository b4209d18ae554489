"""From a graph to its summary."""

import logging
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial
from os import PathLike
from typing import TYPE_CHECKING, Any

from graphmdl.errors import InputError
from graphmdl.formats.options import MAX_BYTES, ReadOptions
from graphmdl.formats.reading import read
from graphmdl.model.cover import Block
from graphmdl.model.graph import Graph
from graphmdl.model.shuffling import shuffled
from graphmdl.model.view import View
from graphmdl.options import MAX_CANDIDATES, MiningOptions, Progress, Start, Watch, fields_among
from graphmdl.summary import Summary, as_summary
from graphmdl.threads import using_threads

if TYPE_CHECKING:
    from graphmdl.search.parts.driver import Runner
    from graphmdl.search.selection.sources import EmbeddingSource

_GENERATING_SHARE = 0.5  # Of the time limit, so that a run that is cut short still selects something.
_Outcome = tuple[list[Block], dict[str, Any]]  # A cover, and what `Summary.run` says about the search.


def mine(
    source: Any,
    *,
    seed: int = 0,
    jobs: int | None = None,
    time_limit: float | None = None,
    improve_for: float = 0.0,
    max_vertices: int | None = None,
    start: Start = "both",
    min_support: str | int | float | None = None,
    max_candidates: int = MAX_CANDIDATES,
    chance: bool = False,
    candidates: Any = None,
    previous: Summary | str | PathLike[str] | None = None,
    watch: Watch | None = None,
    keys: bool = False,
    values: Sequence[str] = (),
    labels: Sequence[str] = (),
    types: Sequence[str] = (),
    name_by: Sequence[str] = (),
    format: str | None = None,
    directed: bool | None = None,
    skip_invalid: bool = False,
    vertex_label: str | None = None,
    edge_label: str | None = None,
    source_column: str | None = None,
    target_column: str | None = None,
    source_label: str | None = None,
    target_label: str | None = None,
    ids_by_label: bool | None = None,
    id_column: str | None = None,
    nodes: Any = None,
    type_table: Any = None,
    name_table: Any = None,
    sheets: str | None = None,
    header: bool | None = None,
    delimiter: str | None = None,
    smiles_column: str | None = None,
    class_column: str | None = None,
    name_column: str | None = None,
    kekule: bool = False,
    max_bytes: int = MAX_BYTES,
) -> Summary:
    """Find the few patterns that describe a graph best, and rewrite it losslessly with them.

    No keyword is needed, and the search stops by itself. Ctrl-C returns the best result so far. The graph
    must fit in memory, and is never changed. The first call on a machine compiles the search.

    Parameters
    ----------
    source : a path, a NetworkX graph, a data frame of edges, a list of these, or whatever else `read` reads.
    seed : the same graph and seed give the same result, unless a clock steers the search.
    jobs : the number of threads, which does not change the result. By default, one for each core.
    time_limit : return the best result so far after this many seconds of searching.
    improve_for : search on for this many seconds, for a shorter description.
    max_vertices : the largest pattern, up to 256. By default 16 in a single graph, and 64 in a collection.
    start : grow patterns from "singletons", from "labelled" edges, or from "both".
    min_support : do not grow patterns, but select among the subgraphs that are this frequent: a share such as
        "20%" or 0.2, or a count such as 85.
    max_candidates : more frequent subgraphs than this are an error.
    chance : also mine a shuffled copy with the same kinds and degrees, for `run["chance_ratio"]`.
    candidates : do not grow patterns, but select among these: a gSpan file, NetworkX graphs or `Pattern`s.
    previous : an earlier summary, or its file, to start from.
    watch : a `Watch`, to follow or stop the search.
    keys, values, labels, types, name_by : the part of the graph that is mined, as in `View`.
    format, directed, skip_invalid, vertex_label, edge_label, source_column, target_column, source_label,
        target_label, ids_by_label, id_column, nodes, type_table, name_table, sheets, header, delimiter,
        smiles_column, class_column, name_column, kekule, max_bytes : as for `read`.

    Examples
    --------
    >>> import networkx as nx
    >>> ring = nx.cycle_graph(6)
    >>> nx.set_node_attributes(ring, "C", "label")
    >>> [(len(row.edges), row.usage) for row in graphmdl.mine([ring] * 20).patterns]
    [(6, 20)]
    """
    keywords = dict(locals())
    options, view = (
        MiningOptions(**fields_among(MiningOptions, keywords)),
        View(**fields_among(View, keywords)),
    )
    earlier = None if previous is None else as_summary(previous)
    with using_threads(options.jobs):
        graph = view.apply(read(source, **fields_among(ReadOptions, keywords)))
        return view.noted_in(mine_graph(graph, options, watch, earlier, candidates))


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
