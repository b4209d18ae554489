"""The life of a run on a worker: claim, read, check, search, write, publish."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace

from graphmdl.errors import GraphMDLError
from graphmdl.insight.diff import diff
from graphmdl.options import Progress, Watch
from graphmdl.schema.inference import schema_of
from graphmdl.summary import Summary
from graphmdl_cypher import runs
from graphmdl_cypher.database import NotFoundError, UnavailableError
from graphmdl_cypher.drafts import SupersededError, drafting
from graphmdl_cypher.graphs.catalog import get_graph
from graphmdl_cypher.graphs.reading import Snapshot
from graphmdl_cypher.matching import Scope
from graphmdl_cypher.records import Hashes
from graphmdl_cypher.results.changes import StoredDiff, write_diff
from graphmdl_cypher.results.dropping import unlink_earlier_results
from graphmdl_cypher.results.reading import StoredResult
from graphmdl_cypher.results.writing import Result, publish, write_result
from graphmdl_cypher.schedules import history
from graphmdl_workers import exhaustion
from graphmdl_workers.content import content_hash, properties_hash
from graphmdl_workers.inspecting import Baseline, Inspector, has_mended
from graphmdl_workers.repeating import log, repeating
from graphmdl_workers.selecting import help_to_match, select_on_workers
from graphmdl_workers.sharing import wants_help
from graphmdl_workers.starts import best_of_starts, help_to_search
from graphmdl_workers.worker import Worker

_BEAT_SECONDS = 0.25


def carry_out(worker: Worker, run: str) -> None:
    """Make one attempt at a run, if it is the next of its graph. A sweep takes up what is left undone."""
    try:
        if attempt := runs.claim(worker.database, run):
            _Running(worker, attempt).attend()
            unlink_earlier_results(worker.database, attempt.graph)
            if attempt.schedule:
                history.prune(worker.database, attempt.schedule)
            worker.send(runs.next_runs(worker.database, attempt.graph))
    except UnavailableError as error:
        log.warning("run %s: %s", run, error)


def help_with(worker: Worker, run: str, owner: str) -> None:
    """Do the pieces of another worker's attempt that nobody has taken."""
    if wants_help(worker.broker, owner) and (attempt := runs.find_attempt(worker.database, run, owner)):
        (help_to_match if attempt.request.selects else help_to_search)(worker, attempt)


class _Running:
    def __init__(self, worker: Worker, attempt: runs.Attempt) -> None:
        self.worker, self.database, self.attempt = worker, worker.database, attempt
        self.progress = Progress("starting")
        self.seconds: dict[str, float] = {}
        self.watch = Watch(self._note)
        self.unwanted = threading.Event()  # Cancelled, dropped, or handed to another worker.

    def attend(self) -> None:
        with repeating(_BEAT_SECONDS, self._beat):
            try:
                self._work()
            except Exception as error:
                reason = error if isinstance(error, GraphMDLError) else GraphMDLError(repr(error))
                if exhaustion.is_exhaustion(error):
                    reason = GraphMDLError("the worker ran out of memory")
                log.warning("run %s: %s", self.attempt.run, reason, exc_info=reason is not error)
                with suppress(SupersededError):
                    runs.give_up(self.database, self.attempt, reason, self.seconds)
                exhaustion.end_if_exhausted(error)

    def _work(self) -> None:
        database, attempt, request = self.database, self.attempt, self.attempt.request
        with self._phase("read", "reading the graph"):
            graph = get_graph(database, attempt.graph)
            snapshot, scope = self.worker.sources.read(graph, request.view), graph.scope(request.view)
            hashes = Hashes(content_hash(snapshot.graph), properties_hash(snapshot.graph))
        earlier = history.Earlier(graph.current_run)
        if attempt.schedule:
            earlier = history.earlier_results(database, attempt, hashes)
        if earlier.same and earlier.is_as_checked:
            history.close_unchanged(database, attempt, earlier.same, self.seconds)
            return
        with self._phase("check", "checking the graph"):
            schema, baseline = schema_of(snapshot.graph).seen_through(scope.view), self._baseline(earlier)
            inspection = Inspector(snapshot.graph, schema, scope).inspect(request.against, baseline)
        if earlier.same and not (inspection.new or has_mended(baseline.known, inspection)):
            history.close_unchanged(database, attempt, earlier.same, self.seconds)
            return
        before = self._prepare(earlier.newest)
        summary = self._search(snapshot, scope, hashes.content, before)
        with self._phase("describe", "finding shapes"):
            facts = {"id": attempt.run, "graph": graph.name, "attached": graph.attached}
            facts |= {"view": asdict(request.view)}
            summary = replace(summary, run={**summary.run, **facts}, stored_schema=schema.as_json())
            result = Result.of(summary, snapshot, scope, hashes, inspection)
            if attempt.schedule and earlier.newest and before:
                write_diff(database, attempt, StoredDiff(earlier.newest, diff(before, summary)))
        with drafting(database, attempt.owner, graph.name, attempt.run) as draft:
            with self._phase("write", "writing"):
                write_result(draft, result, request.link or not graph.attached, self._report)
            publish(draft, attempt, result, self.seconds)

    def _baseline(self, earlier: history.Earlier) -> Baseline:
        """A schedule goes by its own last run, so that a `mine` in between hides no violation from it."""
        run = earlier.checked
        if self.attempt.schedule and self.attempt.request.against is None:
            run = run or earlier.newest
        if run is not None:
            with suppress(NotFoundError):  # It has just been dropped.
                result = StoredResult.open(self.database, self.attempt.graph, run)
                return Baseline(result.schema(), result.failures())
        return Baseline()

    def _prepare(self, newest: str | None) -> Summary | None:
        """Wait for the kernels, and return the result before if the run has a use for it."""
        before = None
        with self._phase("prepare", "preparing the search"):
            while self.worker.warm_up.is_alive():
                self._report(Progress("preparing the search", detail="a new installation compiles it once"))
                self.worker.warm_up.join(_BEAT_SECONDS)
            if newest and (self.attempt.request.previous or self.attempt.schedule):
                with suppress(NotFoundError):  # It has just been dropped.
                    before = StoredResult.open(self.database, self.attempt.graph, newest).summary()
        return before

    def _search(self, snapshot: Snapshot, scope: Scope, content: str, before: Summary | None) -> Summary:
        if self.watch.stop.is_set():
            raise SupersededError("the run was stopped before it had a result to keep")
        request, graph = self.attempt.request, snapshot.graph
        previous = before if request.previous and before and before.graph.directed == graph.directed else None
        with self._phase("search", "searching"):
            if request.selects:
                return select_on_workers(self.worker, self.attempt, snapshot, scope, self.watch, previous)
            return best_of_starts(self.worker, self.attempt, graph, content, self.watch, previous)

    @contextmanager
    def _phase(self, name: str, doing: str) -> Iterator[None]:
        self._report(Progress(doing, self.progress.ratio))
        start = time.perf_counter()
        yield
        self.seconds[name] = round(time.perf_counter() - start, 3)

    def _note(self, progress: Progress) -> None:
        self.progress = progress

    def _report(self, progress: Progress) -> None:
        """Note the progress, at a point where the work can be dropped."""
        if self.unwanted.is_set():
            raise SupersededError("the run is no longer wanted")
        self._note(progress)

    def _beat(self) -> None:
        try:
            stop = runs.beat(self.database, self.attempt, self.progress)
        except SupersededError:
            stop = "cancel"
        if stop == "cancel":
            self.unwanted.set()
        if stop:
            self.watch.stop.set()
