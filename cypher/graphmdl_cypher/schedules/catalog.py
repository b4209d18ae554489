"""Stored schedules, and turning their times into runs. Neo4j's clock counts, so all schedulers agree."""

from dataclasses import asdict, replace
from datetime import UTC, datetime
from typing import Any

from graphmdl.errors import ConflictError, InputError
from graphmdl.spelling import option
from graphmdl_cypher import runs
from graphmdl_cypher.database import Database, NotFoundError, Transaction, lock
from graphmdl_cypher.graphs.catalog import no_such_graph
from graphmdl_cypher.names import FORMAT, check_format, new_id
from graphmdl_cypher.records import MOST_KEPT, RunRequest, Schedule
from graphmdl_cypher.schedules.timing import Timing

_SCHEDULE = "MATCH (schedule:MdlSchedule {id: $id})"
_IS_DUE = "schedule.nextAt <= coalesce($now, datetime()) AND schedule.format <= $format"
_QUEUED_RUNS = "MATCH (run:MdlRun {status: 'queued', schedule: $id}) RETURN run.id"
_FIELDS = """
    OPTIONAL MATCH (run:MdlRun {id: schedule.lastRun})
    RETURN schedule {.id, .graph, .format, .cron, .timezone, .every, .request, .keep, .createdAt, .nextAt,
                     last_run: run.id, last_status: run.status, is_pinned: coalesce(schedule.isPinned, false)}
    ORDER BY schedule.graph, schedule.createdAt"""


def add_schedule(
    database: Database, graph: str, timing: Timing, request: RunRequest, keep: int, lease_seconds: float
) -> Schedule:
    if not 1 <= keep <= MOST_KEPT:
        raise InputError(f"{option('keep')}, the number of results to keep, must be from 1 to {MOST_KEPT:,}")
    properties = {
        **asdict(timing),
        "id": new_id(),
        "graph": graph,
        "format": FORMAT,
        **request.stored(),
        "keep": keep,
        "isPinned": request.against is not None,
        "leaseSeconds": lease_seconds,
    }

    def create(tx: Transaction) -> Schedule:
        if not lock(tx, "MdlGraph", "name", graph):
            raise no_such_graph(graph)
        _refuse_twin(tx, graph, timing, request)
        now = _now(tx)
        query = """MATCH (graph:MdlGraph {name: $all.graph})
                   CREATE (graph)-[:MDL_HAS_SCHEDULE]->(schedule:MdlSchedule) SET schedule = $all
                   WITH schedule"""
        times = {"createdAt": now, "nextAt": timing.after(now)}
        return _schedule(tx.run(query + _FIELDS, all=properties | times).value()[0])

    return database.writing(create)


def list_schedules(database: Database, graph: str | None = None) -> list[Schedule]:
    query = "MATCH (schedule:MdlSchedule) WHERE schedule.graph = coalesce($graph, schedule.graph)"
    return [_schedule(found) for (found,) in database.read(query + _FIELDS, graph=graph)]


def remove_schedule(database: Database, id: str, graph: str | None = None) -> Schedule:
    """Its queued run is cancelled. A running one goes on, and its results stay."""

    def remove(tx: Transaction) -> Schedule:
        lock_graph_of(tx, id)
        found = tx.run(_SCHEDULE + _FIELDS, id=id).value()
        if not found or graph not in (None, found[0]["graph"]):
            where = "" if graph is None else f" of the graph {graph!r}"
            raise NotFoundError(f"there is no schedule {id!r}{where}")
        for run in tx.run(_QUEUED_RUNS, id=id).value():
            runs.close(tx, run, "cancelled")
        tx.run(f"{_SCHEDULE} DETACH DELETE schedule", id=id).consume()
        return _schedule(found[0])

    return database.writing(remove)


def due_schedules(database: Database, now: datetime | None = None) -> list[str]:
    query = f"MATCH (schedule:MdlSchedule) WHERE {_IS_DUE} RETURN schedule.id ORDER BY schedule.nextAt"
    return [id for (id,) in database.read(query, now=now, format=FORMAT)]


def queue_if_due(database: Database, id: str, now: datetime | None = None) -> str | None:
    """Take all the times up to `now` and queue one run for them, in one transaction. Return its id.

    A run of the schedule that is still queued has yet to read the graph, so it stands for these times too.
    """

    def take(tx: Transaction) -> str | None:
        lock_graph_of(tx, id)
        moment = now or _now(tx)
        due = tx.run(f"{_SCHEDULE} WHERE {_IS_DUE} RETURN schedule", id=id, now=moment, format=FORMAT).value()
        if not due:
            return None
        stored, run = due[0], None
        timing = Timing(stored["cron"], stored["timezone"], stored["every"])
        if not tx.run(_QUEUED_RUNS, id=id).value():
            request = RunRequest.of_stored(stored["request"], stored["inputs"])
            run = runs.create_run(tx, stored["graph"], request, stored["leaseSeconds"], id).id
        tx.run(
            f"{_SCHEDULE} SET schedule.nextAt = $next, schedule.lastRun = coalesce($run, schedule.lastRun)",
            id=id,
            next=timing.after(moment, _native(stored["nextAt"])),
            run=run,
        ).consume()
        return run

    return database.writing(take)


def lock_graph_of(tx: Transaction, id: str) -> None:
    """A graph's lock guards its schedules."""
    for graph in tx.run(f"{_SCHEDULE} RETURN schedule.graph", id=id).value():
        lock(tx, "MdlGraph", "name", graph)


def _refuse_twin(tx: Transaction, graph: str, timing: Timing, request: RunRequest) -> None:
    """Refuse a schedule that would only repeat another's runs."""

    def essence(request: RunRequest) -> dict[str, str]:
        return replace(request, matcher=None).stored()

    query = "MATCH (:MdlGraph {name: $graph})-[:MDL_HAS_SCHEDULE]->(s) WHERE s.format <= $format RETURN s"
    for other in tx.run(query, graph=graph, format=FORMAT).value():
        is_simultaneous = timing == Timing(other["cron"], other["timezone"], other["every"])
        if is_simultaneous and essence(request) == essence(
            RunRequest.of_stored(other["request"], other["inputs"])
        ):
            raise ConflictError(f"the graph {graph!r} already has this schedule, with the id {other['id']}")


def _now(tx: Transaction) -> datetime:
    return _native(tx.run("RETURN datetime.realtime()").value()[0])


def _native(moment: Any) -> datetime:
    native: datetime = moment.to_native()
    return native.astimezone(UTC)


def _schedule(found: dict[str, Any]) -> Schedule:
    check_format(f"the schedule {found['id']}", found.pop("format"))
    request = RunRequest.of_stored(found.pop("request"))
    found.update(created_at=_native(found.pop("createdAt")), next_at=_native(found.pop("nextAt")))
    found.update(options=request.options, view=request.view, link=request.link, starts=request.starts)
    return Schedule(**found, when=str(Timing(found["cron"], found["timezone"], found["every"])))
