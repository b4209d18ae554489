"""The state of runs. It lives in Neo4j alone: a task message only says which run to look at.

A worker claims the oldest queued run of a graph that has none running, and holds it by a lease that its
heartbeat renews. Each attempt has an owner token, and only the present owner can report or publish.
"""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from graphmdl.errors import ConflictError, GraphMDLError, InputError
from graphmdl.options import Progress
from graphmdl.spelling import for_reader
from graphmdl_cypher.database import Database, NotFoundError, Transaction, UnavailableError, lock
from graphmdl_cypher.drafts import SupersededError, delete_abandoned
from graphmdl_cypher.graphs.catalog import no_such_graph
from graphmdl_cypher.names import FORMAT, check_format, new_id
from graphmdl_cypher.records import Run, RunRequest, Status, Stop
from graphmdl_cypher.states import STOPPED_EARLY

MOST_ATTEMPTS = 3

_RUN = "MATCH (run:MdlRun {id: $id})"
_IS_LOST = "run.status = 'running' AND run.leaseUntil < timestamp()"
_FIELDS = f"""
    OPTIONAL MATCH (run)-[:MDL_PRODUCED]->(table)
    WITH run, table ORDER BY run.queuedAt DESC, run.number DESC
    RETURN run {{.id, .graph, .status, .format, .request, .attempts, .phase, .detail, .ratio, .stop, .error,
                 .seconds, .queuedAt, .startedAt, .finishedAt, is_lost: {_IS_LOST},
                 is_bad_input: coalesce(run.badInput, false), .schedule, same_as: run.sameAs,
                 diff_since: run.diffSince, has_result: table IS NOT NULL,
                 new_violations: coalesce(run.newViolations, 0),
                 stopped_early: coalesce(run.stoppedEarly, {STOPPED_EARLY})}}"""
_IS_NEXT = """run.status = 'queued' AND NOT EXISTS {
    MATCH (other:MdlRun) WHERE other.status IN ['queued', 'running'] AND other.graph = run.graph
    AND (other.status = 'running' OR other.number < run.number) }"""
_RENEW = "run.leaseUntil = timestamp() + 1000 * run.leaseSeconds"


@dataclass(frozen=True)
class Attempt:
    """One worker's hold on a run."""

    run: str
    owner: str
    graph: str
    request: RunRequest
    lease_seconds: float
    schedule: str | None


def queue_run(database: Database, graph: str, request: RunRequest, lease_seconds: float) -> Run:
    return database.writing(lambda tx: create_run(tx, graph, request, lease_seconds))


def create_run(
    tx: Transaction, graph: str, request: RunRequest, lease_seconds: float, schedule: str | None = None
) -> Run:
    if not lock(tx, "MdlGraph", "name", graph):
        raise no_such_graph(graph)
    query = """
        MATCH (graph:MdlGraph {name: $graph}) SET graph.runs = coalesce(graph.runs, 0) + 1
        CREATE (graph)-[:MDL_HAS_RUN]->(run:MdlRun {
            id: $id, graph: $graph, number: graph.runs, status: 'queued', attempts: 0, format: $format,
            request: $request, inputs: $inputs, leaseSeconds: $lease, schedule: $schedule,
            queuedAt: datetime(), seconds: '{}'})
        WITH run"""
    given = {**request.stored(), "lease": lease_seconds}
    created = tx.run(query + _FIELDS, given, graph=graph, id=new_id(), format=FORMAT, schedule=schedule)
    return _run(created.value()[0])


def get_run(database: Database, id: str) -> Run:
    for (found,) in database.read(_RUN + _FIELDS, id=id):
        return _run(found)
    raise NotFoundError(f"there is no run {id!r}")


def list_runs(database: Database, graph: str | None = None, limit: int | None = None) -> list[Run]:
    """The newest first."""
    match = (
        "MATCH (run:MdlRun)" if graph is None else "MATCH (:MdlGraph {name: $graph})-[:MDL_HAS_RUN]->(run)"
    )
    order = " WITH run ORDER BY run.queuedAt DESC, run.number DESC" + (
        "" if limit is None else " LIMIT $limit"
    )
    return [_run(found) for (found,) in database.read(match + order + _FIELDS, graph=graph, limit=limit)]


def next_runs(database: Database, graph: str | None = None) -> list[str]:
    """The runs that a worker could claim now, the oldest first."""
    query = f"""MATCH (run:MdlRun) WHERE {_IS_NEXT} AND run.graph = coalesce($graph, run.graph)
                AND run.format <= $format RETURN run.id ORDER BY run.queuedAt"""
    return [id for (id,) in database.read(query, graph=graph, format=FORMAT)]


def claim(database: Database, id: str) -> Attempt | None:
    """None unless the run is next, so a message that arrives twice does no harm."""
    owner = new_id()

    def take(tx: Transaction) -> Attempt | None:
        for graph in tx.run(f"{_RUN} RETURN run.graph", id=id).value():
            lock(tx, "MdlGraph", "name", graph)
        lock(tx, "MdlRun", "id", id)
        query = f"""{_RUN} WHERE {_IS_NEXT} AND run.format <= $format
            SET run.status = 'running', run.owner = $owner, run.attempts = run.attempts + 1,
                run.startedAt = datetime(), run.phase = 'starting', {_RENEW}"""
        tx.run(query, id=id, owner=owner, format=FORMAT).consume()
        return _attempt(tx, id, owner)

    return database.writing(take)


def find_attempt(database: Database, id: str, owner: str) -> Attempt | None:
    """The attempt, for another worker that helps with it."""
    return database.reading(lambda tx: _attempt(tx, id, owner))


def asked_to_stop(database: Database, attempt: Attempt) -> Stop | None:
    """For a helper. An attempt that has ended counts as cancelled."""
    query = f"{_RUN} WHERE run.owner = $owner RETURN run.stop"
    found = database.read(query, id=attempt.run, owner=attempt.owner)
    return found[0][0] if found else "cancel"


def beat(database: Database, attempt: Attempt, progress: Progress) -> Stop | None:
    """Renew the lease, record the progress, and return what the run was asked to do."""

    def renew(tx: Transaction) -> Stop | None:
        stop = hold(tx, attempt)
        tx.run(
            f"{_RUN} SET run += $progress, {_RENEW}", id=attempt.run, progress=progress._asdict()
        ).consume()
        return stop

    return database.writing(renew)


def hold(tx: Transaction, attempt: Attempt) -> Stop | None:
    """Lock the run, make sure that the attempt still owns it, and return what it was asked to do."""
    lock(tx, "MdlRun", "id", attempt.run)
    query = f"{_RUN} WHERE run.owner = $owner RETURN run.stop"
    found: list[Stop | None] = tx.run(query, id=attempt.run, owner=attempt.owner).value()
    if not found:
        raise SupersededError(f"the run {attempt.run} was taken from this worker")
    return found[0]


def close(
    tx: Transaction,
    id: str,
    status: Status,
    *,
    error: str | None = None,
    ratio: float | None = None,
    seconds: Mapping[str, float] | None = None,
) -> None:
    """End a locked run's attempt. With the status `queued`, another one follows. A failure is an alert."""
    tx.run(
        f"""{_RUN} SET run.status = $status, run.error = $error, run.ratio = $ratio,
                run.seconds = coalesce($seconds, run.seconds),
                run.finishedAt = CASE WHEN $status <> 'queued' THEN datetime() END,
                run.diff = CASE $status WHEN 'finished' THEN run.diff END,
                run.diffSince = CASE $status WHEN 'finished' THEN run.diffSince END,
                run.alertAt = CASE $status WHEN 'failed' THEN timestamp() END
            REMOVE run.owner, run.leaseUntil, run.phase, run.detail""",
        id=id,
        status=status,
        error=error,
        ratio=ratio,
        seconds=json.dumps(seconds) if seconds else None,
    ).consume()


def give_up(database: Database, attempt: Attempt, error: GraphMDLError, seconds: Mapping[str, float]) -> None:
    """End an attempt that has no result. After an outage, another follows."""
    _clear_away(database, attempt.graph)

    def end(tx: Transaction) -> None:
        hold(tx, attempt)
        tx.run(f"{_RUN} SET run.badInput = $bad", id=attempt.run, bad=isinstance(error, InputError)).consume()
        _end_without_result(tx, attempt.run, str(error), isinstance(error, UnavailableError), seconds)

    database.writing(end)


def ask_to_stop(database: Database, id: str, stop: Stop) -> Run:
    """A queued run is cancelled at once; a running one stops at its next heartbeat."""

    def ask(tx: Transaction) -> None:
        lock(tx, "MdlRun", "id", id)
        query = f"""{_RUN} WHERE run.status IN ['queued', 'running']
                    SET run.stop = CASE run.stop WHEN 'cancel' THEN 'cancel' ELSE $stop END
                    RETURN run.status"""
        if tx.run(query, id=id, stop=stop).value() == ["queued"]:
            close(tx, id, "cancelled")

    if (run := get_run(database, id)).is_over and run.status != "cancelled":
        raise ConflictError(f"the run {id} is over: its status is {run.status}")
    database.writing(ask)
    return get_run(database, id)


def recover_lost(database: Database) -> None:
    """Take runs from workers whose lease ran out, delete what those wrote, and queue the runs again."""
    query = f"MATCH (run:MdlRun) WHERE {_IS_LOST} AND run.format <= $format RETURN run.id, run.graph"
    for id, graph in database.read(query, format=FORMAT):
        _recover(database, id, graph)


def _recover(database: Database, id: str, graph: str) -> None:
    def disown(tx: Transaction) -> bool:
        lock(tx, "MdlRun", "id", id)
        return bool(tx.run(f"{_RUN} WHERE {_IS_LOST} REMOVE run.owner RETURN true", id=id).value())

    def end(tx: Transaction) -> None:
        if disown(tx):
            _end_without_result(tx, id, "its worker was lost: killed, out of memory, or cut off", True)

    if database.writing(disown):
        _clear_away(database, graph)
        database.writing(end)


def _clear_away(database: Database, graph: str) -> None:
    """The run must end even if this fails. Then a worker's sweep tries again."""
    with suppress(GraphMDLError):
        delete_abandoned(database, graph)


def _end_without_result(
    tx: Transaction, id: str, error: str, may_retry: bool, seconds: Mapping[str, float] | None = None
) -> None:
    stop, attempts = tx.run(f"{_RUN} RETURN run.stop, run.attempts", id=id).values()[0]
    if stop:  # Another attempt would stop at once, and publish next to nothing.
        close(tx, id, "cancelled", seconds=seconds)
    elif may_retry and attempts < MOST_ATTEMPTS:
        close(tx, id, "queued", error=error)
    else:
        reason = f"{error} ({attempts} attempts)" if may_retry else error
        close(tx, id, "failed", error=reason, seconds=seconds)


def _attempt(tx: Transaction, id: str, owner: str) -> Attempt | None:
    query = f"""{_RUN} WHERE run.owner = $owner
                RETURN run.graph, run.request, run.inputs, run.leaseSeconds, run.schedule"""
    for graph, request, inputs, lease_seconds, schedule in tx.run(query, id=id, owner=owner).values():
        return Attempt(id, owner, graph, RunRequest.of_stored(request, inputs), lease_seconds, schedule)
    return None


def _run(found: dict[str, Any]) -> Run:
    check_format(f"the run {found['id']}", found.pop("format"))
    request = RunRequest.of_stored(found.pop("request"))
    for event in "queued", "started", "finished":
        moment = found.pop(f"{event}At")
        found[f"{event}_at"] = moment and moment.to_native()
    found["error"] = found["error"] and for_reader(found["error"])
    found["seconds"] = json.loads(found["seconds"])
    return Run(**found, options=request.options, view=request.view, starts=request.starts)
