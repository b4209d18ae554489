"""The life of a run on a worker: claim, read, search, write, publish."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace

from graphmdl.errors import GraphMDLError
from graphmdl.insight.diff import diff
from graphmdl.options import Progress, Watch
from graphmdl_cypher import runs
from graphmdl_cypher.database import UnavailableError
from graphmdl_cypher.drafts import SupersededError, drafting
from graphmdl_cypher.graphs.catalog import get_graph
from graphmdl_cypher.results.changes import StoredDiff, write_diff
from graphmdl_cypher.results.dropping import unlink_earlier_results
from graphmdl_cypher.results.reading import StoredResult
from graphmdl_cypher.results.writing import Result, publish, write_result
from graphmdl_cypher.schedules import history
from graphmdl_workers.content import content_hash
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
                log.warning("run %s: %s", self.attempt.run, reason, exc_info=reason is not error)
                with suppress(SupersededError):
                    runs.give_up(self.database, self.attempt, reason, self.seconds)

    def _work(self) -> None:
        database, attempt, request = self.database, self.attempt, self.attempt.request
        with self._phase("read", "reading the graph"):
            graph = get_graph(database, attempt.graph)
            snapshot = self.worker.sources.read(graph, request.view)
            content = content_hash(snapshot.graph)
        since = graph.current_run
        if attempt.schedule:
            since, same = history.earlier_results(database, attempt, content)
            if same:
                history.close_unchanged(database, attempt, same, self.seconds)
                return
        with self._phase("prepare", "preparing the search"):
            while self.worker.warm_up.is_alive():
                self._report(Progress("preparing the search", detail="a new installation compiles it once"))
                self.worker.warm_up.join(_BEAT_SECONDS)
            needs_earlier = since and (request.previous or attempt.schedule)
            earlier = StoredResult.open(database, graph.name, since).summary() if needs_earlier else None
            can_resume = earlier and earlier.graph.directed == snapshot.graph.directed
            previous = earlier if request.previous and can_resume else None
        if self.watch.stop.is_set():
            raise SupersededError("the run was stopped before it had a result to keep")
        with self._phase("search", "searching"):
            if request.selects:
                scope = graph.scope(request.view)
                summary = select_on_workers(self.worker, attempt, snapshot, scope, self.watch, previous)
            else:
                summary = best_of_starts(self.worker, attempt, snapshot.graph, content, self.watch, previous)
        with self._phase("describe", "finding shapes"):
            facts = {"id": attempt.run, "graph": graph.name, "attached": graph.attached}
            summary = replace(summary, run={**summary.run, **facts, "view": asdict(request.view)})
            result = Result.of(summary, snapshot, graph.scope(request.view), content)
            if attempt.schedule and since and earlier:
                write_diff(database, attempt, StoredDiff(since, diff(earlier, summary)))
        with drafting(database, attempt.owner, graph.name, attempt.run) as draft:
            with self._phase("write", "writing"):
                write_result(draft, result, request.link or not graph.attached, self._report)
            publish(draft, attempt, result, self.seconds)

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
