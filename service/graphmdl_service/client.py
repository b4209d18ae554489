"""The Python client: all that the command line does with Neo4j and the workers."""

import logging
import math
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any, Self

from graphmdl.checking.checker import check_graph
from graphmdl.errors import GraphMDLError, InputError
from graphmdl.formats.reading import read
from graphmdl.insight.violations import violations_of
from graphmdl.inspecting import read_accepted
from graphmdl.model.view import View
from graphmdl.options import MAX_CANDIDATES, Matcher, MiningOptions, Progress, Start, Watch
from graphmdl.schema.handle import GraphSchema
from graphmdl.schema.inference import schema_of
from graphmdl.spelling import option
from graphmdl.summary import Summary
from graphmdl_cypher import census, runs
from graphmdl_cypher.checking.queries import with_queries
from graphmdl_cypher.database import UnavailableError
from graphmdl_cypher.graphs import catalog
from graphmdl_cypher.graphs.attaching import attach_graph
from graphmdl_cypher.graphs.checking import check_view
from graphmdl_cypher.graphs.loading import load_graph
from graphmdl_cypher.graphs.reading import Snapshot
from graphmdl_cypher.matching import Scope
from graphmdl_cypher.records import (
    KEPT_RESULTS,
    CodeTable,
    Embedding,
    Run,
    RunRequest,
    Schedule,
    StoredGraph,
    StoredPattern,
    StoredShape,
)
from graphmdl_cypher.results import dropping, querying
from graphmdl_cypher.results.changes import changes_since
from graphmdl_cypher.results.reading import StoredResult
from graphmdl_cypher.schedules import catalog as schedules
from graphmdl_cypher.schedules.timing import Timing
from graphmdl_workers.candidates import packed_candidates
from graphmdl_workers.pinning import GivenSchema, schema_document, view_of
from graphmdl_workers.settings import Settings
from graphmdl_workers.sources import Sources

if TYPE_CHECKING:
    from graphmdl_workers.broker import Broker

_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.05, 0.5  # Between looks at a run: each takes time from its worker.
_LARGEST_COUNT = (1 << 31) - 1


class Client:
    """Does all that the command line does with Neo4j and the workers. Threads may share one.

    In its methods, `graph` is a graph's name, and `run` is a run's id, where None means the current result.
    `view` is a `View`, `watch` is a `Watch`, and `offset` and `limit` choose a page of a listing.

    Parameters
    ----------
    settings : a `Settings`. By default those of the environment, or else of the local stack.

    Examples
    --------
    >>> client = graphmdl_service.Client()  # Or in a `with` statement, which closes it.
    >>> client.load("library", "examples/library.gspan", directed=True).edges
    194
    """

    def __init__(self, settings: Settings | None = None) -> None:
        self.settings = settings or Settings()
        self.database = self.settings.neo4j().connect()
        self.sources = Sources(self.settings, self.database)

    @cached_property
    def broker(self) -> "Broker":
        """Only mining needs Redis and Celery."""
        from graphmdl_workers.broker import Broker

        return Broker(self.settings)

    @property
    def target(self) -> str:
        """The database, in words for the user."""
        return f"{self.database.uri} (database {self.database.name})"

    def close(self) -> None:
        """Close the connections."""
        self.database.close()
        self.sources.close()
        if "broker" in vars(self):
            self.broker.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def health(self) -> dict[str, bool]:
        """Whether `neo4j` and `redis` answer, and whether a `worker` and a `scheduler` are alive."""
        found = dict.fromkeys(("neo4j", "redis", "worker", "scheduler"), False)
        with suppress(GraphMDLError):
            census.ping(self.database)
            found["neo4j"] = True
        with suppress(GraphMDLError):
            found.update(worker=self.broker.has_worker(), scheduler=self.has_scheduler(), redis=True)
        return found

    # Graphs

    def load(
        self,
        graph: str,
        source: Any,
        view: View | None = None,
        *,
        shared_database: bool = False,
        watch: Watch | None = None,
        **reading: Any,
    ) -> StoredGraph:
        """Write a graph into Neo4j, in place of its earlier version.

        Parameters
        ----------
        graph : the name to keep it under.
        source, reading : what `graphmdl.read` reads, and its keywords.
        view : its `labels` and `types` choose what is written; the rest becomes the default of its runs.
        shared_database : load even into a database that holds other data.
        watch : a `Watch`, to follow the loading.
        """
        catalog.check_name(graph)
        load_graph(
            self.database, graph, read(source, **reading), view or View(), shared_database, watch or Watch()
        )
        return self.graph(graph)

    def attach(
        self, graph: str, view: View | None = None, *, key: str | None = None, server: str | None = None
    ) -> StoredGraph:
        """Name the data that is already in Neo4j. `key` is the property that names its nodes in results.

        `server` is one of `servers()`. Then the data is read there, and nothing is written there.
        """
        server = None if server is None else server.lower()
        attach_graph(self.database, graph, view or View(), key, server, self.sources.database(server))
        return self.graph(graph)

    def servers(self) -> list[str]:
        """The names of the read-only source servers in the environment."""
        return self.sources.names

    def read(self, graph: str, view: View | None = None) -> Snapshot:
        """A copy of the graph as it is now. What `view` leaves open is as it was loaded or attached."""
        stored = self.graph(graph)
        return self.sources.read(stored, (view or View()).over(stored.view))

    def graphs(self) -> list[StoredGraph]:
        """All graphs that are loaded or attached."""
        return catalog.list_graphs(self.database)

    def graph(self, graph: str) -> StoredGraph:
        """One graph's size, its view, and its current result."""
        return catalog.get_graph(self.database, graph)

    def schema(self, graph: str, run: str | None = None, view: View | None = None) -> GraphSchema:
        """The kinds, links and rules of the graph as it is now, or those that a run stored."""
        if run is None:
            seen = self.scope(graph, view=view).view
            return GraphSchema.of(schema_of(self.read(graph, view).graph).seen_through(seen))
        if view not in (None, View()):
            raise InputError("a run holds the schema of the view that it mined, and of no other")
        return GraphSchema.of(self._result(graph, run).schema())

    def scope(self, graph: str, run: str | None = None, view: View | None = None) -> Scope:
        """Where Cypher about the graph has to look, in a view or in that of a run's result."""
        stored = self.graph(graph)
        return stored.scope(
            (view or View()).over(stored.view) if run is None else self.code_table(graph, run).view
        )

    def check(
        self,
        graph: str,
        against: GivenSchema | None = None,
        view: View | None = None,
        *,
        accepted: Mapping[str, Any] | str | PathLike[str] | None = None,
    ) -> dict[str, Any]:
        """Hold the graph, as it is now, to a schema or else to itself, as `graphmdl check --json` does.

        `against` is a schema, its JSON, a summary, or the file of either. `accepted` holds the violations to
        leave out, as the file of `check --accept` or its JSON.
        """
        standard = None if against is None else schema_document(against, self.graph(graph).directed)
        known = read_accepted(accepted) if isinstance(accepted, str | PathLike) else accepted
        view = (view or View()).over(view_of(standard))
        scope = self.scope(graph, view=view)
        verdict = check_graph(
            self.read(graph, view).graph, standard, accepted=known, name_by=scope.view.name_by
        )
        return with_queries(verdict.as_json(), scope)

    def drop(self, graph: str, *, run: str | None = None, keep: int | None = None) -> list[str]:
        """Delete a graph's runs, results, schedules and loaded nodes. Attached data stays.

        With `run`, delete only that run and its result. With `keep`, delete only the results before the
        newest `keep`. Either way the graph stays, and the runs concerned are returned.
        """
        if run is not None and keep is not None:
            raise InputError("name either a run to drop or a number of results to keep")
        if run is not None:
            dropping.drop_run(self.database, graph, run)
            return [run]
        if keep is not None:
            return dropping.drop_older_results(self.database, graph, keep)
        catalog.drop_graph(self.database, graph)
        return []

    # Runs

    def mine(
        self,
        graph: str,
        options: MiningOptions | None = None,
        view: View | None = None,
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
        previous: bool = False,
        watch: Watch | None = None,
        keys: bool = False,
        values: Sequence[str] = (),
        labels: Sequence[str] = (),
        types: Sequence[str] = (),
        name_by: Sequence[str] = (),
        link: bool = False,
        starts: int = 1,
        matcher: Matcher | None = None,
        against: GivenSchema | None = None,
    ) -> Summary:
        """Have the workers mine a graph, and return the result. A run that fails or is cancelled raises.

        Parameters
        ----------
        graph : the name that it was loaded or attached under.
        options, view : a `MiningOptions` and a `View`, which fill in the keywords that are at their defaults.
        seed, jobs, time_limit, improve_for, max_vertices, start, min_support, max_candidates, chance,
            candidates, watch : as for `graphmdl.mine`.
        previous : start from the graph's current result.
        keys, values, labels, types, name_by : as in `View`. By default, as the graph was loaded or attached.
        link : write MDL_COVERS relationships to attached nodes too.
        starts : search this many times, and publish the best result.
        matcher : whether "cypher" or "memory" finds the embeddings of candidates. By default, Cypher.
        against : a schema, its JSON or its file, which the run checks the graph against.

        Examples
        --------
        >>> summary = client.mine("library", max_vertices=8)
        >>> client.graph("library").ratio == summary.ratio
        True
        """
        given = dict(locals())
        defaults = Client.mine.__kwdefaults__ or {}
        request = {name: given[name] for name, default in defaults.items() if given[name] is not default}
        request.pop("watch", None)
        return self.outcome(self.wait(self.submit(graph, options, view, **request).id, watch))

    def submit(
        self, graph: str, options: MiningOptions | None = None, view: View | None = None, **request: Any
    ) -> Run:
        """Queue a run, and return at once. The keywords are those of `mine`, but for `watch`."""
        return self.queue(graph, RunRequest.of(options, view, **request))

    def queue(self, graph: str, request: RunRequest) -> Run:
        """Queue a run from a whole request."""
        from graphmdl_workers.broker import RUN_TASK

        request = self._prepared(graph, request)
        broker = self.broker  # Settings that name no Redis fail here, before anything is queued.
        run = runs.queue_run(self.database, graph, request, self.settings.lease_seconds)
        with suppress(UnavailableError):  # Then a worker sends it once Redis is back.
            broker.send(RUN_TASK, run.id)
        return run

    def wait(
        self, run: str, watch: Watch | None = None, *, timeout: float = math.inf, patience: float = 60
    ) -> Run:
        """Follow a run until it is over, or for `timeout` seconds, and return it as it is then.

        Setting the watch's `stop` makes it publish its best result so far. This raises after `patience`
        seconds in a row with no worker, or no answer from Neo4j or Redis; the run then stays queued.
        """
        watch = watch or Watch()
        started = well_at = time.monotonic()
        deadline = started + timeout
        while True:
            try:
                found = self.run(run)
                if watch.stop.is_set() and not found.is_over and not found.stop:
                    with suppress(InputError):  # It has just ended.
                        found = self.cancel(run, keep_best=True)
                if found.status == "finished":  # Its worker does this too, but may not be done yet.
                    dropping.unlink_earlier_results(self.database, found.graph)
                if found.is_over or time.monotonic() >= deadline:
                    return found
                if found.status == "queued":
                    self.require_worker()
                watch.on_progress(
                    Progress(found.phase or "queued", found.ratio, found.detail or found.error or "")
                )
                well_at = time.monotonic()
            except UnavailableError as error:
                if time.monotonic() >= min(well_at + patience, deadline):
                    raise UnavailableError(f"{error}; the run {run} goes on once that is mended") from error
                watch.on_progress(Progress("waiting", detail=str(error)))
            time.sleep(min(_SHORTEST_PAUSE + (time.monotonic() - started) / 10, _LONGEST_PAUSE))

    def require_worker(self) -> None:
        """Raise an error unless a worker is alive."""
        if not self.broker.has_worker():
            raise UnavailableError("no worker is running: start one with `graphmdl up`")

    def outcome(self, run: Run) -> Summary:
        """The result of a run that is over. If it has none, the error says why."""
        if run.status == "failed":
            kind = InputError if run.is_bad_input else GraphMDLError
            raise kind(f"the run {run.id} failed: {run.error}")
        if run.status not in ("finished", "unchanged"):
            raise GraphMDLError(f"the run {run.id} is {run.status}")
        return self.summary(run.graph, run.same_as or run.id)

    def run(self, run: str) -> Run:
        """A run as it is now: its `status`, `phase`, `ratio` and `error`."""
        found = runs.get_run(self.database, run)
        return runs.get_run(self.database, run) if self._recovered([found]) else found

    def runs(self, graph: str | None = None, limit: int | None = None) -> list[Run]:
        """The runs of one graph or of all, the newest first."""
        _check_page(0, limit)
        if graph is not None:
            self.graph(graph)
        found = runs.list_runs(self.database, graph, limit)
        return runs.list_runs(self.database, graph, limit) if self._recovered(found) else found

    def run_counts(self) -> list[census.RunCount]:
        """How many runs there are of each status."""
        return census.count_runs(self.database)

    def cancel(self, run: str, *, keep_best: bool = False) -> Run:
        """Ask a run to stop, within seconds. With `keep_best`, one that has begun publishes what it has."""
        return runs.ask_to_stop(self.database, run, "publish" if keep_best else "cancel")

    def _recovered(self, found: list[Run]) -> bool:
        """Workers do this too, but none may be left."""
        if is_lost := any(run.is_lost for run in found):
            runs.recover_lost(self.database)
        return is_lost

    def _prepared(self, graph: str, request: RunRequest) -> RunRequest:
        """The request as it is stored. A name that the graph lacks is refused here, and not by a worker."""
        stored = self.graph(graph)
        if request.link and stored.server:
            raise InputError(
                f"{option('link')} cannot be used, since the server {stored.server!r} is only read"
            )
        against = None if request.against is None else schema_document(request.against, stored.directed)
        view, candidates = request.view.over(view_of(against)).over(stored.view), request.candidates
        if candidates is not None:
            candidates = packed_candidates(candidates, stored.directed)
        check_view(self.sources.database(stored.server), stored.scope(view), stored.key)
        return replace(request, view=view, candidates=candidates, against=against)

    # Schedules

    def schedule(
        self,
        graph: str,
        options: MiningOptions | None = None,
        view: View | None = None,
        *,
        cron: str | None = None,
        timezone: str | None = None,
        every: str | float | timedelta | None = None,
        keep: int = KEPT_RESULTS,
        **request: Any,
    ) -> Schedule:
        """Mine a graph at the times of `cron` in `timezone` (default UTC), or `every` so often, as in "1h".

        Each run checks the graph against the schema before it, or against the one that `against` pins.
        The last `keep` results stay. All else is as for `submit`.
        """
        timing = Timing.of(cron, timezone, every)
        return self.add_schedule(graph, RunRequest.of(options, view, **request), timing, keep)

    def add_schedule(self, graph: str, request: RunRequest, timing: Timing, keep: int) -> Schedule:
        """Add a schedule from a whole request."""
        request = replace(self._prepared(graph, request), previous=not request.selects)
        return schedules.add_schedule(
            self.database, graph, timing, request, keep, self.settings.lease_seconds
        )

    def schedules(self, graph: str | None = None) -> list[Schedule]:
        """The schedules of one graph, or of all."""
        if graph is not None:
            self.graph(graph)
        return schedules.list_schedules(self.database, graph)

    def unschedule(self, schedule: str, graph: str | None = None) -> Schedule:
        """Remove a schedule, if need be only of `graph`, and cancel its queued run. Its results stay."""
        return schedules.remove_schedule(self.database, schedule, graph)

    def has_scheduler(self) -> bool:
        """Whether a scheduler has shown a sign of life lately. Without one, no schedule queues a run."""
        with suppress(GraphMDLError):
            return self.broker.has_scheduler()
        return False

    # Results

    def summary(self, graph: str, run: str | None = None) -> Summary:
        """A whole result, from its own nodes. The listings below are far quicker.

        If the graph was loaded anew since, a warning is logged, and the summary's `run` has `is_outdated`.
        """
        return _with_notice(self._result(graph, run)).summary()

    def code_table(self, graph: str, run: str | None = None) -> CodeTable:
        """A result's ratio, bits and counts."""
        return self._result(graph, run).table

    def shapes(
        self,
        graph: str,
        run: str | None = None,
        *,
        key: str | None = None,
        offset: int = 0,
        limit: int | None = None,
    ) -> list[StoredShape]:
        """A result's shapes, each with its Cypher, or only the one with this `key`."""
        _check_page(offset, limit)
        return self._result(graph, run).shapes(key, offset, limit)

    def patterns(
        self,
        graph: str,
        run: str | None = None,
        *,
        key: str | None = None,
        shape: str | None = None,
        offset: int = 0,
        limit: int | None = None,
    ) -> list[StoredPattern]:
        """A result's patterns, each with its Cypher, or only those with this `key` or of this `shape`."""
        _check_page(offset, limit)
        return self._result(graph, run).patterns(key, shape, offset, limit)

    def query(
        self,
        graph: str,
        key: str,
        run: str | None = None,
        *,
        offset: int = 0,
        limit: int | None = None,
        as_shape: bool | None = None,
    ) -> Iterator[Embedding]:
        """The cover's embeddings of a pattern or a shape, each checked against the data as it is now.

        A shape and its core pattern share a key. The pattern is meant, unless `as_shape` is true.
        """
        _check_page(offset, limit)
        return querying.cover_embeddings(
            _with_notice(self._at_source(graph, run)), key, offset, limit, as_shape
        )

    def matches(
        self, graph: str, key: str, run: str | None = None, *, limit: int | None = None
    ) -> Iterator[list[str]]:
        """The ids of each match that a pattern's or a shape's Cypher finds now, streamed."""
        _check_page(0, limit)
        return querying.matches(self._at_source(graph, run), key, limit)

    def violations(self, graph: str, run: str | None = None) -> list[dict[str, Any]]:
        """Those that a run stored with its result. `new` counts each one's cases that were new then."""
        result = self._result(graph, run)
        if (stored := result.violations()) is not None:
            return stored
        found = violations_of(result.summary())  # The first release made no check.
        scope = result.graph.scope(result.table.view)
        return [each | {"against": "itself", "new": 0} for each in with_queries(found, scope)["violations"]]

    def cypher(self, graph: str, key: str, run: str | None = None) -> str:
        """The query for the pattern or shape with this `key`."""
        return querying.cypher_of(self._result(graph, run), key)

    def diff(self, graph: str, run: str | None = None, since: str | None = None) -> dict[str, Any]:
        """What changed since the run `since`: by default, the one before.

        A scheduled run's own diff is stored, and needs neither of the two results.
        """
        self.graph(graph)
        return changes_since(self.database, graph, run, since)

    def _at_source(self, graph: str, run: str | None) -> StoredResult:
        """A result whose queries go to the server that holds the graph's nodes."""
        result = self._result(graph, run)
        return replace(result, source=self.sources.database(result.graph.server))

    def _result(self, graph: str, run: str | None) -> StoredResult:
        return StoredResult.open(self.database, graph, run)


def _with_notice(result: StoredResult) -> StoredResult:
    if result.table.is_outdated:
        logging.getLogger("graphmdl").warning(
            "The graph %r was loaded anew, so this result describes an earlier version.", result.graph.name
        )
    return result


def _check_page(offset: int, limit: int | None) -> None:
    if not (0 <= offset <= _LARGEST_COUNT and 0 <= (limit or 0) <= _LARGEST_COUNT):
        raise InputError(f"an offset and a limit must be 0 to {_LARGEST_COUNT:,}")
