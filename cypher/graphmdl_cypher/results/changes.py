"""What changed between two results of a graph. A scheduled run stores its own diff."""

from typing import Any, NamedTuple

import orjson

from graphmdl.insight.diff import diff
from graphmdl_cypher import runs
from graphmdl_cypher.database import Database, NotFoundError, Transaction
from graphmdl_cypher.names import check_format
from graphmdl_cypher.results.reading import StoredResult

_RESULT_BEFORE = """
    MATCH (this:MdlRun {id: $run})<-[:MDL_HAS_RUN]-()-[:MDL_HAS_RUN]->(run)-[:MDL_PRODUCED]->()
    WHERE run.number < this.number
    RETURN run.id ORDER BY run.number DESC LIMIT 1"""


class StoredDiff(NamedTuple):
    since: str  # The run that it compares with.
    changes: dict[str, Any]


def changes_since(database: Database, graph: str, run: str | None, since: str | None) -> dict[str, Any]:
    """The diff from the result of `since` to that of `run`. The defaults are the last two results."""
    run = run if run is not None else StoredResult.open(database, graph).table.run
    if (stored := read_diff(database, graph, run)) and since in (None, stored.since):
        return stored.changes
    new = StoredResult.open(database, graph, run)
    since = (
        since if since is not None else next((id for (id,) in database.read(_RESULT_BEFORE, run=run)), None)
    )
    if since is None:
        raise NotFoundError(f"the graph {graph!r} has no result before that of the run {run}: mine it again")
    return diff(StoredResult.open(database, graph, since).summary(), new.summary())


def write_diff(database: Database, attempt: runs.Attempt, diff: StoredDiff) -> None:
    """It lies on the run, so it outlasts both results. An attempt that does not finish loses it."""
    given = {"run": attempt.run, "since": diff.since, "diff": orjson.dumps(diff.changes).decode()}

    def write(tx: Transaction) -> None:
        runs.hold(tx, attempt)
        tx.run("MATCH (run:MdlRun {id: $run}) SET run.diff = $diff, run.diffSince = $since", given).consume()

    database.writing(write)


def read_diff(database: Database, graph: str, run: str) -> StoredDiff | None:
    query = """MATCH (run:MdlRun {id: $run, graph: $graph, status: 'finished'}) WHERE run.diff IS NOT NULL
               RETURN run.format, run.diffSince, run.diff"""
    for format, since, changes in database.read(query, run=run, graph=graph):
        check_format(f"the run {run}", format)
        return StoredDiff(since, orjson.loads(changes))
    return None
