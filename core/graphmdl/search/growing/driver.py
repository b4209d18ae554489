"""The growing search: lanes run side by side on threads, and now and then all take up the best cover."""

import math
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

from graphmdl.errors import TooLargeError
from graphmdl.jit.warming import compile_modules
from graphmdl.model.cover import Block, baseline_bits, singleton_cover
from graphmdl.model.description import Description
from graphmdl.model.graph import Graph
from graphmdl.options import (
    MiningOptions,
    Progress,
    Watch,
    thread_count,
)
from graphmdl.search.growing import merging, offers, recovering, working_cover
from graphmdl.search.growing.lane import Lane, Result
from graphmdl.search.growing.resuming import Resumed, resumed_cover
from graphmdl.search.growing.starts import STARTS
from graphmdl.search.tuning import TUNING

# Each distinct label may be a pattern of its own, which no stop can spare from being checked and described.
_LABELS_AT_ANY_LIMIT, _LABELS_A_SECOND = 10_000, 1000


def warm_up() -> None:
    """Compile the search, or load it from the cache."""
    compile_modules([working_cover, offers, merging], recovering)


def grow(
    graph: Graph,
    options: MiningOptions,
    watch: Watch,
    previous: Description | None = None,
    in_parts: Callable[[], Result] | None = None,
) -> list[Block]:
    """The shortest cover found. Only `--improve-for` and a stop make it depend on a clock or on `jobs`.

    For a large graph, `in_parts` takes the place of the lanes' fresh search.
    """
    _check_time_limit(graph, options.time_limit)
    search = _Search(graph, options, watch)
    resumed = previous and resumed_cover(graph, previous, search.most_vertices)
    if resumed and 2 * resumed.kept_edges > graph.edge_count:  # Otherwise it is another graph.
        search.resume(resumed)
    elif in_parts:
        search.adopt(in_parts())
        search.unlabel(watch)
    else:
        search.start()
        search.refine()
        search.unlabel(watch)
    if options.improve_for and not watch.should_stop:
        search.improve()
        search.unlabel(watch)
    best = search.leader.best
    return best.cover if best.bits <= search.baseline else singleton_cover(graph)


def _check_time_limit(graph: Graph, seconds: float | None) -> None:
    """Refuse a limit that would pass before the search could begin."""
    labels = len(graph.label_names) + len(graph.edge_labels.values)
    if seconds is not None and labels > max(_LABELS_AT_ANY_LIMIT, _LABELS_A_SECOND * seconds):
        raise TooLargeError(
            f"the graph has {labels:,} distinct labels and edge types, too many for a time limit under "
            f"{math.ceil(labels / _LABELS_A_SECOND):,} s: raise the limit, or leave out labels that are ids"
        )


def _work_budget(graph: Graph, merge_work: int) -> float:
    """How much work a lane may do in all, given the work that its first merging took."""
    more = max(merge_work / 8, merge_work / 2 - TUNING.least_work)
    budget = max(TUNING.least_work, merge_work + min(more, TUNING.ample_work))
    if graph.is_collection:  # Molecules and sentences gain far more from re-covering.
        return max(budget, min(TUNING.collection_work_per_edge * graph.edge_count, TUNING.ample_work))
    return budget


class _Search:
    def __init__(self, graph: Graph, options: MiningOptions, watch: Watch) -> None:
        self.graph, self.options, self.watch = graph, options, watch
        self.most_vertices, self.jobs = options.most_vertices(graph.is_collection), thread_count(options.jobs)
        self.baseline = self.least_bits = baseline_bits(graph)
        self.lanes: list[Lane] = []

    @property
    def leader(self) -> Lane:
        return min(self.lanes, key=lambda lane: lane.best.bits)

    def start(self) -> None:
        start_of = {self._add_lane(name): STARTS[name] for name in self._promising_starts()}
        self._run("merging", lambda lane: lane.start(start_of[lane]))

    def adopt(self, found: Result) -> None:
        self._add_lane().best, self.least_bits = found, min(self.least_bits, found.bits)

    def resume(self, resumed: Resumed) -> None:
        self._add_lane().take_up(resumed.kept + resumed.loose)  # Even a stop at once keeps these.
        self._run("covering what changed", lambda lane: lane.resume(resumed))

    def refine(self) -> None:
        """Rounds within a budget of work: cooling ones where it allows several, and cold ones last."""
        best, merge_work = self.leader.best, max(lane.work for lane in self.lanes)
        budget = _work_budget(self.graph, merge_work)

        def rounds(lane: Lane) -> Iterator[None]:
            if lane.best.bits > TUNING.far_behind * best.bits:
                lane.take_up(best.cover)
            assert lane.cover
            lane.cover.work = merge_work  # It has waited for the slowest.
            round_work = math.inf
            for number in range(TUNING.most_rounds):
                work = lane.work
                if work >= budget:
                    return
                rounds_left = min((budget - work) / round_work, TUNING.most_rounds - number)
                heat = min(1.0, max(0.0, (rounds_left - 1) / TUNING.cooling_rounds))
                yield from lane.round(heat, budget)
                lane.remember()
                round_work = lane.work - work + 1

        self._run("re-covering and pruning", rounds)

    def unlabel(self, watch: Watch) -> None:
        if not watch.should_stop:
            try:
                self.leader.unlabel()
            except KeyboardInterrupt:
                watch.stop.set()

    def improve(self) -> None:
        """Anneal by the clock. After each epoch, all lanes go on from the one that then stands best."""
        started = time.monotonic()
        seconds = min(self.options.improve_for, self.watch.deadline - started)
        self.watch = Watch(self.watch.on_progress, self.watch.stop, started + seconds)
        while len(self.lanes) < min(self.jobs, TUNING.most_improving_lanes):
            self._add_lane()
        self.lanes = sorted(self.lanes, key=lambda lane: lane.best.bits)[: self.jobs]
        cover, round_seconds = self.leader.best.cover, 0.0

        def epoch(lane: Lane) -> Iterator[None]:
            nonlocal round_seconds
            lane.take_up(cover)
            end = time.monotonic() + seconds / TUNING.epochs
            heat = 1.0
            while heat:
                now = time.monotonic()
                left = (started + seconds - now - 3 * round_seconds) / seconds
                heat = math.sqrt(max(0.0, left)) if round_seconds and now + round_seconds < end else 0.0
                yield from lane.round(heat, math.inf)
                round_seconds = time.monotonic() - now

        while not self.watch.should_stop:
            self._run("improving", epoch)
            cover = min((lane.cover for lane in self.lanes if lane.cover), key=lambda own: own.bits).blocks()

    def _promising_starts(self) -> list[str]:
        graph = self.graph
        if self.options.start != "both":
            return [self.options.start]
        if not graph.label_names:  # Then the starts are the same.
            return ["singletons"]
        stride, least = graph.edge_count // TUNING.sample_edges, TUNING.least_sample_stride
        if not graph.members or not least <= stride <= graph.member_count // least:
            return list(STARTS)
        # In a large collection, a sample of members tells which start wins, and that halves the memory.
        quiet = Watch(stop=self.watch.stop, deadline=self.watch.deadline)
        trial = _Search(graph.part(graph.members.codes % stride == 0), self.options, quiet)
        trial.start()
        return [list(STARTS)[trial.lanes.index(trial.leader)]]

    def _add_lane(self, start: str = "labelled") -> Lane:
        seed = f"{self.options.seed} {len(self.lanes)}"
        self.lanes.append(Lane(self.graph, self.most_vertices, seed, start))
        return self.lanes[-1]

    def _run(self, phase: str, steps_of: Callable[[Lane], Iterator[None]]) -> None:
        def run(lane: Lane) -> None:
            steps = steps_of(lane)
            while not self.watch.should_stop and next(steps, "done") is None:
                self.least_bits = min(self.least_bits, lane.cover.bits if lane.cover else math.inf)
                self.watch.on_progress(Progress(phase, self.least_bits / self.baseline))
            lane.remember()

        with ThreadPoolExecutor(self.jobs) as pool:
            running = [pool.submit(run, lane) for lane in self.lanes]
            try:
                for future in running:
                    future.result()
            except KeyboardInterrupt:
                self.watch.stop.set()
            except BaseException:
                self.watch.stop.set()
                raise
