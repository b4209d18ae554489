"""Growing patterns in parts.

The first pass merges within each part of the graph's edges. Then the counts of all parts are added up into
one code table. The second pass cuts the cover anew, and each part is improved under that table: its patterns
are free there, embeddings that the first cut kept apart merge, and patterns that are rare overall are pruned.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from graphmdl.arrays import Flags, Int32s, Int64s
from graphmdl.model.codes import codes_of
from graphmdl.model.cover import Block, baseline_bits, length_of, uses_of_vertices
from graphmdl.model.graph import Graph
from graphmdl.model.ledger import TableCounts
from graphmdl.options import MiningOptions, Progress, Watch, thread_count
from graphmdl.search.growing.lane import Result
from graphmdl.search.growing.starts import STARTS
from graphmdl.search.parts.cutting import CoverCut, Cut, EdgeCut
from graphmdl.search.parts.searching import Plan, search_part, searched_lane
from graphmdl.search.tuning import PARTS, TUNING, PartSizes
from graphmdl.threads import spread

# Searches all parts of a cut on so many threads, and hands over each part's number and cover as it is done.
Runner = Callable[[Plan, Cut, Watch, int, Callable[[int, list[Block]], None]], None]


def is_large(graph: Graph) -> bool:
    """Whether the graph is mined in parts."""
    return graph.edge_count >= _sizes_for(graph).least_edges


def on_threads(
    plan: Plan, cut: Cut, watch: Watch, jobs: int, done: Callable[[int, list[Block]], None]
) -> None:
    """The `Runner` for one process."""
    run_on_threads(range(cut.count), lambda n: done(n, search_part(plan, cut.part(n), watch)), watch, jobs)


def run_on_threads(numbers: Iterable[int], do: Callable[[int], None], watch: Watch, jobs: int) -> None:
    """Do all, even after Ctrl-C, which only stops the search: a part without a search still has a cover."""
    with ThreadPoolExecutor(jobs) as pool:
        running = [pool.submit(do, number) for number in numbers]
        try:
            for future in running:
                future.result()
        except KeyboardInterrupt:
            watch.stop.set()
            for future in running:
                future.result()
        except BaseException:
            watch.stop.set()
            pool.shutdown(cancel_futures=True)
            raise


def grow_in_parts(graph: Graph, options: MiningOptions, watch: Watch, runner: Runner = on_threads) -> Result:
    """The cover and its bits. Unless the search is stopped, they depend on neither `jobs` nor the runner."""
    sizes, jobs, baseline = _sizes_for(graph), thread_count(options.jobs), baseline_bits(graph)

    def search(phase: str, plan: Plan, cut: Cut, ratio: float | None) -> Result:
        covers: dict[int, list[Block]] = {}

        def done(number: int, cover: list[Block]) -> None:
            covers[number] = cover
            watch.on_progress(Progress(phase, ratio, f"{len(covers)} of {cut.count} parts done"))

        watch.on_progress(Progress(phase, ratio, f"0 of {cut.count} parts done"))
        runner(plan, cut, watch, jobs, done)
        cover = _joined(block for number in range(cut.count) for block in covers.pop(number))
        return Result(length_of(graph, cover).total, cover)

    watch.on_progress(Progress("cutting into parts"))
    cut = EdgeCut(graph, _part_count(graph, sizes.first_part_edges))
    plan = first_plan(graph, options)
    start = _better_start(plan, cut, watch) if options.start == "both" else options.start
    plan = plan._replace(start=start)
    best = search("merging", plan, cut.with_start(start), None)
    del cut
    try:
        if not watch.should_stop:
            uses = uses_of_vertices(graph, (block.images for block in best.cover))
            table = shared_table(best.cover, uses > 1, sizes.least_shared_usage)
            plan = plan._replace(table=table, work_per_edge=sizes.work_per_edge)
            recut = CoverCut(graph, best.cover, uses, _part_count(graph, sizes.second_part_edges))
            second = search("joining the parts", plan, recut, best.bits / baseline)
            if second.bits < best.bits:  # Each part takes the others as fixed, so together they might lose.
                best = second
    except KeyboardInterrupt:
        watch.stop.set()
    return best


def _sizes_for(graph: Graph) -> PartSizes:
    return PARTS["collection" if graph.is_collection else "single graph"]


def _part_count(graph: Graph, part_edges: int) -> int:
    """A multiple of four, which leaves no core idle on the smallest machines."""
    return 4 * math.ceil(graph.edge_count / part_edges / 4)


def first_plan(graph: Graph, options: MiningOptions) -> Plan:
    """The plan of the first pass, but for its start."""
    # Only the logarithm of the number of port vertices matters, so a guess will do.
    table = shared_table([], np.zeros(0, bool), 0)._replace(port_vertices=graph.vertex_count // 4 + 1)
    return Plan(
        codes=codes_of(graph),
        label_sets=graph.labels.values,
        edge_labels=graph.edge_labels.values,
        is_collection=graph.is_collection,
        most_vertices=options.most_vertices(graph.is_collection),
        start="singletons",
        seed=str(options.seed),
        table=table,
        work_per_edge=0,
    )


def _better_start(plan: Plan, cut: EdgeCut, watch: Watch) -> str:
    """The start that gives fewer bits on a sample: a piece of the middle part."""
    if not cut.graph.label_names:  # Then the starts are the same.
        return "singletons"
    piece = cut.piece(cut.count // 2)[1]
    if watch.should_stop or not piece.edge_count:
        return "labelled"
    sampler = EdgeCut(piece, math.ceil(piece.edge_count / TUNING.sample_edges))

    def bits_from(start: str) -> float:
        return searched_lane(plan._replace(start=start), sampler.with_start(start).part(0), watch).best.bits

    return min(zip(spread(bits_from, STARTS), STARTS, strict=True))[1]


def _joined(blocks: Iterable[Block]) -> list[Block]:
    """One block for each pattern."""
    images_of: defaultdict[bytes, list[Int32s]] = defaultdict(list)
    for items, images in blocks:
        images_of[items.tobytes()].append(images)
    return [
        Block(np.frombuffer(items, np.int64).copy(), np.concatenate(images_of.pop(items)))
        for items in list(images_of)
    ]


def shared_table(cover: Sequence[Block], is_port: Flags, least_usage: int) -> TableCounts:
    """The patterns with at least this usage. A part that keeps a rarer one must pay for it alone."""
    common = [block for block in cover if len(block.images) >= least_usage]

    def laid(arrays: Iterable[Int64s | list[int]]) -> Int64s:
        return np.concatenate([np.zeros(0, np.int64), *arrays])

    return TableCounts(
        vertex_counts=laid([images.shape[1]] for _, images in common),
        item_counts=laid([len(items)] for items, _ in common),
        items=laid(items for items, _ in common),
        usages=laid([len(images)] for _, images in common),
        port_usages=laid(is_port[images].sum(axis=0) for _, images in common),
        port_vertices=int(is_port.sum()),
    )
