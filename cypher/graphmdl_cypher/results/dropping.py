"""Deleting results, and the links that earlier results have to a user's nodes."""

from collections.abc import Sequence
from functools import partial

from graphmdl.errors import ConflictError, InputError
from graphmdl_cypher.database import BATCH, Database, NotFoundError, Transaction, lock
from graphmdl_cypher.drafts import delete_abandoned
from graphmdl_cypher.graphs.catalog import no_such_graph
from graphmdl_cypher.names import FORMAT

_RUNS = "MATCH (graph:MdlGraph {name: $graph})-[:MDL_HAS_RUN]->(run) WHERE run.format <= $format"
_RETIRE = """
    MATCH (run:MdlRun)-[produced:MDL_PRODUCED]->(table) WHERE run.id IN $runs
    OPTIONAL MATCH (table)<-[current:MDL_CURRENT]-()
    SET table:MdlDraft, table.abandoned = true REMOVE table:MdlCodeTable DELETE produced, current"""
_CHOOSE_CURRENT = f"""{_RUNS} AND NOT EXISTS {{ (graph)-[:MDL_CURRENT]->() }}
    MATCH (run)-[:MDL_PRODUCED]->(table) WITH graph, table ORDER BY run.number DESC LIMIT 1
    CREATE (graph)-[:MDL_CURRENT]->(table)"""
# A code table of the first release does not say whether it is linked.
_LINKED_EARLIER = f"""{_RUNS} AND graph.attached
    MATCH (run)-[:MDL_PRODUCED]->(table)
    WHERE coalesce(table.linked, true) AND NOT EXISTS {{ (graph)-[:MDL_CURRENT]->(table) }}
    RETURN table.id"""
_UNLINK = """
    MATCH (:MdlCodeTable {id: $id})-[:MDL_HAS_PATTERN]->()<-[:MDL_INSTANCE_OF]-()-[covers:MDL_COVERS]->()
    WITH covers LIMIT $batch DELETE covers RETURN count(*)"""


def retire_results(tx: Transaction, runs: Sequence[str]) -> None:
    """Turn these runs' results into drafts, which `delete_abandoned` deletes. Their graph must be locked."""
    tx.run(_RETIRE, runs=runs).consume()


def drop_run(database: Database, graph: str, run: str) -> None:
    """Delete a run that is over, with its result. The newest result that is left is the current one."""

    def retire(tx: Transaction) -> None:
        given = _locked(tx, graph) | {"run": run}
        statuses = tx.run(f"{_RUNS} AND run.id = $run RETURN run.status", given).value()
        if not statuses:
            raise NotFoundError(f"the graph {graph!r} has no run {run!r}")
        if statuses[0] in ("queued", "running"):
            raise ConflictError(f"the run {run} is {statuses[0]}: cancel it first")
        retire_results(tx, [run])
        tx.run(f"{_RUNS} AND run.id = $run DETACH DELETE run", given).consume()
        tx.run(_CHOOSE_CURRENT, given).consume()

    database.writing(retire)
    delete_abandoned(database, graph)


def drop_older_results(database: Database, graph: str, keep: int) -> list[str]:
    """Delete all results but the newest `keep`, and return their runs, whose records stay."""
    if keep < 0:
        raise InputError("the number of results to keep cannot be negative")

    def retire(tx: Transaction) -> list[str]:
        query = f"{_RUNS} AND EXISTS {{ (run)-[:MDL_PRODUCED]->() }} RETURN run.id ORDER BY run.number DESC"
        older: list[str] = tx.run(query, _locked(tx, graph)).value()[keep:]
        retire_results(tx, older)
        return older

    dropped = database.writing(retire)
    delete_abandoned(database, graph)
    return dropped


def unlink_earlier_results(database: Database, graph: str) -> None:
    """Delete, in batches, the MDL_COVERS to a user's nodes that are not the current result's."""
    for (id,) in database.read(_LINKED_EARLIER, graph=graph, format=FORMAT):
        while database.writing(partial(_unlink_batch, id)):
            pass
        database.write("MATCH (table:MdlCodeTable {id: $id}) SET table.linked = false", id=id)


def _unlink_batch(id: str, tx: Transaction) -> bool:
    lock(tx, "MdlCodeTable", "id", id)
    return bool(tx.run(_UNLINK, id=id, batch=5 * BATCH).value()[0])


def _locked(tx: Transaction, graph: str) -> dict[str, object]:
    """Lock a graph, and return the parameters that select its runs."""
    if not lock(tx, "MdlGraph", "name", graph):
        raise no_such_graph(graph)
    return {"graph": graph, "format": FORMAT}
