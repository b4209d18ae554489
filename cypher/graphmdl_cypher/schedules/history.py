"""A scheduled run and the results before it: what it starts from, and what is kept."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

from graphmdl_cypher import runs
from graphmdl_cypher.database import Database, Transaction
from graphmdl_cypher.drafts import SupersededError, delete_abandoned
from graphmdl_cypher.names import FORMAT, check_format
from graphmdl_cypher.records import Hashes, RunRequest
from graphmdl_cypher.results.dropping import retire_results
from graphmdl_cypher.schedules.catalog import lock_graph_of

KEPT_RECORDS = 100  # Of a schedule's runs that have no result, for each status.

_RUNS = """MATCH (schedule:MdlSchedule {id: $id})<-[:MDL_HAS_SCHEDULE]-(graph)-[:MDL_HAS_RUN]->(run)
           WHERE run.schedule = $id AND run.format <= $format"""
_RESULTS_BEFORE = """
    MATCH (this:MdlRun {id: $run})<-[:MDL_HAS_RUN]-()-[:MDL_HAS_RUN]->(run)-[:MDL_PRODUCED]->(table)
    WHERE run.number < this.number
    WITH this, run, table ORDER BY run.number DESC
    RETURN run.id AS run, run.format AS format, run.request AS request, table.contentHash AS content,
           table.propertiesHash AS properties,
           run.stop IS NULL AND run.inputs = this.inputs AS comparable"""
_LAST_CHECKED = """
    MATCH (this:MdlRun {id: $run})<-[:MDL_HAS_RUN]-()-[:MDL_HAS_RUN]->(run)
    WHERE run.schedule = this.schedule AND run.number < this.number
      AND run.status IN ['finished', 'unchanged']
    RETURN coalesce(run.sameAs, run.id) ORDER BY run.number DESC LIMIT 1"""
# Of attached data, only the current result is linked.
_HAS_LOST_LINKS = """
    MATCH (graph:MdlGraph)-[:MDL_HAS_RUN]->(:MdlRun {id: $run})-[:MDL_PRODUCED]->(own)
    WHERE $link OR NOT graph.attached
    MATCH (graph)-[:MDL_CURRENT]->(current)
    WITH graph, CASE WHEN graph.attached THEN current ELSE own END AS table
    MATCH (table)-[:MDL_HAS_PATTERN]->()<-[:MDL_INSTANCE_OF]-(embedding)
    WHERE size(embedding.vertices) > COUNT {
        (embedding)-[:MDL_COVERS]->(n) WHERE graph.attached OR n._mdl_version = graph.version }
    RETURN true LIMIT 1"""
_SURPLUS_RESULTS = f"""{_RUNS}
    MATCH (run)-[:MDL_PRODUCED]->(:MdlCodeTable)
    WITH schedule, run ORDER BY run.number DESC
    WITH schedule.keep AS keep, collect(run) AS newestFirst UNWIND newestFirst[keep..] AS run
    WITH run WHERE NOT EXISTS {{ (run)-[:MDL_PRODUCED]->()<-[:MDL_CURRENT]-() }}
    RETURN run.id, run.graph"""
_FORGET_RUNS = f"""{_RUNS}
    AND NOT run.status IN ['queued', 'running'] AND NOT EXISTS {{ (run)-[:MDL_PRODUCED]->() }}
    WITH run ORDER BY run.number DESC
    WITH run.status AS status, collect(run) AS all UNWIND all[$records..] AS run DETACH DELETE run"""


class Earlier(NamedTuple):
    """Among a graph's results in one view, each named by its run."""

    newest: str | None
    same: str | None = None  # One that mining again would only repeat.
    checked: str | None = None  # The one that the schedule's last run made or confirmed.
    is_as_checked: bool = False  # The graph is just as it was at that one, even in its properties.


def earlier_results(database: Database, attempt: runs.Attempt, hashes: Hashes) -> Earlier:
    """Results in other views are passed over, so that two schedules of one graph leave each other alone.

    A linked result is not the same once its nodes were replaced, even by equal ones: it has lost MDL_COVERS.
    """
    results = []
    for found in database.read(_RESULTS_BEFORE, run=attempt.run):
        check_format(f"the run {found['run']}", found["format"])
        if (request := RunRequest.of_stored(found["request"])).view == attempt.request.view:
            results.append((found, request))
    same = (
        found["run"]
        for found, request in takewhile(lambda result: result[0]["content"] == hashes.content, results)
        if found["comparable"]
        and _essence(request) == _essence(attempt.request)
        and not database.read(_HAS_LOST_LINKS, run=found["run"], link=request.link)
    )
    hashes_of = {found["run"]: (found["content"], found["properties"]) for found, _ in results}
    checked = next(
        (run for (run,) in database.read(_LAST_CHECKED, run=attempt.run) if run in hashes_of), None
    )
    return Earlier(next(iter(hashes_of), None), next(same, None), checked, hashes_of.get(checked) == hashes)


def close_unchanged(
    database: Database, attempt: runs.Attempt, same: str, seconds: Mapping[str, float]
) -> None:
    def end(tx: Transaction) -> None:
        if runs.hold(tx, attempt) == "cancel":
            raise SupersededError("the run was cancelled")
        query = """MATCH (run:MdlRun {id: $run}), (same:MdlRun {id: $same})
                   SET run.sameAs = $same RETURN same.ratio"""
        ratio = next(iter(tx.run(query, run=attempt.run, same=same).value()), None)
        runs.close(tx, attempt.run, "unchanged", ratio=ratio, seconds=seconds)

    database.writing(end)


def prune(database: Database, schedule: str, records: int = KEPT_RECORDS) -> None:
    """Delete a schedule's older results, in batches, and its oldest runs that have none."""

    def retire(tx: Transaction) -> list[str]:
        lock_graph_of(tx, schedule)
        surplus = tx.run(_SURPLUS_RESULTS, id=schedule, format=FORMAT).values()
        retire_results(tx, [run for run, _ in surplus])
        tx.run(_FORGET_RUNS, id=schedule, format=FORMAT, records=records).consume()
        return [graph for _, graph in surplus]

    for graph in set(database.writing(retire)):
        delete_abandoned(database, graph)


def _essence(request: RunRequest) -> RunRequest:
    """What it asks for, without the means: threads, the matcher and the starting point."""
    return RunRequest(replace(request.options, jobs=None), request.view, request.link, request.starts)
