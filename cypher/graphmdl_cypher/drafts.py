"""Data that readers must not see: still being written, or waiting to be deleted.

A version of a loaded graph or a code table takes many transactions to write or to delete. All that while an
MdlDraft node stands for it, so whatever a crash leaves behind can be found. One small transaction publishes
a draft. Each transaction of a writer checks that its draft is still wanted, so a writer that was given up
for dead can add nothing.
"""

import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from graphmdl.errors import GraphMDLError
from graphmdl_cypher.database import BATCH, Database, Transaction, lock
from graphmdl_cypher.disk import BULK_RESERVE_BYTES, require_room
from graphmdl_cypher.names import FORMAT

T = TypeVar("T")

_SILENT_LOAD_SECONDS = 120

_DRAFT = "MATCH (draft:MdlDraft {id: $id})"
_PATTERNS = f"{_DRAFT}-[:MDL_HAS_PATTERN]->(pattern)"
# In this order, all that is left can still be reached from the draft.
_DELETIONS = (
    # Some nodes lose their relationships, a hub's over several batches, and then go: none is scanned twice.
    """MATCH (n:MdlVertex {_mdl_version: $id}) WITH n LIMIT $batch WITH collect(n) AS nodes
       CALL { WITH nodes UNWIND nodes AS n MATCH (n)-[r]-()
              WITH DISTINCT r LIMIT 5 * $batch RETURN collect(r) AS relationships }
       FOREACH (r IN relationships | DELETE r)
       FOREACH (n IN CASE WHEN size(relationships) < 5 * $batch THEN nodes END | DETACH DELETE n)
       RETURN size(nodes)""",
    f"""{_PATTERNS}<-[:MDL_INSTANCE_OF]-(embedding) WITH embedding LIMIT $batch / 2
        OPTIONAL MATCH (embedding)-[:MDL_PORT]->(port)
        WITH collect(DISTINCT embedding) + collect(DISTINCT port) AS nodes
        UNWIND nodes AS n DETACH DELETE n RETURN count(*)""",
    f"""{_PATTERNS}-[:MDL_HAS_VERTEX|MDL_HAS_SHAPE]->(n)
        WITH DISTINCT n LIMIT $batch DETACH DELETE n RETURN count(*)""",
    f"{_PATTERNS} WITH pattern LIMIT $batch DETACH DELETE pattern RETURN count(*)",
    f"{_DRAFT}-[:MDL_HAS_KIND]->()-[r:MDL_LINK]->() WITH r LIMIT $batch DELETE r RETURN count(*)",
    f"""{_DRAFT}-[:MDL_HAS_KIND|MDL_HAS_RULE|MDL_HAS_VIOLATION]->(n)
        WITH n LIMIT $batch DETACH DELETE n RETURN count(*)""",
    f"{_DRAFT} DETACH DELETE draft RETURN count(*)",
)


class SupersededError(GraphMDLError):
    """The work is no longer wanted: it was cancelled, or handed to another."""


@dataclass(frozen=True)
class Draft:
    database: Database
    id: str

    def writing(self, work: Callable[[Transaction], T], only_links: bool = False) -> T:
        """A transaction that commits only while the draft is wanted.

        Relationships from the draft's nodes are deleted with those nodes, whenever they commit. So work that
        adds `only_links` does not lock the draft: its commit may wait for a user's lock, and `drop` must not.
        """
        # A result that will not fit fails while there is still room to record that.
        require_room(self.database.folder, BULK_RESERVE_BYTES)

        def fenced(tx: Transaction) -> T:
            result = work(tx)
            if only_links:
                self._require_wanted(tx)
            else:
                self.hold(tx)
            return result

        return self.database.writing(fenced)

    def writing_once(self, work: Callable[[Transaction], T]) -> T:
        """As `writing`, but safe to repeat when the answer to a commit was lost."""
        mark, results = secrets.randbits(63), list[T]()

        def marked(tx: Transaction) -> T:
            if results:
                self.hold(tx)  # A commit that is still under way ends first.
                if tx.run(f"{_DRAFT} WHERE $mark IN draft.writes RETURN true", id=self.id, mark=mark).value():
                    return results[-1]
            results.append(work(tx))
            self.hold(tx)
            query = f"{_DRAFT} SET draft.writes = coalesce(draft.writes, []) + $mark"
            tx.run(query, id=self.id, mark=mark).consume()
            return results[-1]

        return self.database.writing(marked)

    def hold(self, tx: Transaction) -> None:
        lock(tx, "MdlDraft", "id", self.id)
        self._require_wanted(tx, "SET draft.touchedAt = timestamp()")

    def _require_wanted(self, tx: Transaction, update: str = "") -> None:
        query = f"{_DRAFT} WHERE NOT draft.abandoned {update} RETURN true"
        if not tx.run(query, id=self.id).value():
            raise SupersededError("the write was given up: a later load, a cancel or a drop came first")


@contextmanager
def drafting(
    database: Database, id: str, graph: str, run: str | None = None, deletion_batch: int | None = None
) -> Iterator[Draft]:
    """A new draft, for a run's result or else for a load. It is deleted unless it gets published.

    `deletion_batch` is how many of its nodes one transaction can delete, if they are unusually large.
    """
    database.write(
        """MERGE (draft:MdlDraft {id: $id})
           ON CREATE SET draft += {graph: $graph, run: $run, abandoned: false, touchedAt: timestamp(),
                                   format: $format, deletionBatch: $deletion_batch}""",
        deletion_batch=deletion_batch,
        id=id,
        graph=graph,
        run=run,
        format=FORMAT,
    )
    try:
        yield Draft(database, id)
    except BaseException:
        with suppress(GraphMDLError):  # Then a worker's sweep deletes it.
            database.write(f"{_DRAFT} SET draft.abandoned = true", id=id)
            _delete(database, id)
        raise


def retire_version(tx: Transaction, graph: str, version: str) -> None:
    query = """MATCH (graph:MdlGraph {name: $graph})
               CREATE (:MdlDraft {id: $id, graph: $graph, abandoned: true, format: $format,
                                  deletionBatch: graph.deletionBatch})"""
    tx.run(query, id=version, graph=graph, format=FORMAT).consume()


def abandon_loads(database: Database, graph: str | None = None) -> None:
    """Give up the unfinished loads of one graph, or else all those that have long been silent."""
    database.write(
        """MATCH (draft:MdlDraft {abandoned: false})
           WHERE draft.run IS NULL AND draft.format <= $format
             AND coalesce(draft.graph = $graph, draft.touchedAt < timestamp() - 1000 * $seconds)
           SET draft.abandoned = true""",
        graph=graph,
        seconds=_SILENT_LOAD_SECONDS,
        format=FORMAT,
    )


def delete_abandoned(database: Database, graph: str | None = None) -> None:
    """Delete, in batches, the drafts that were given up and those whose run has another owner or none."""
    for (id,) in database.read(
        """MATCH (draft:MdlDraft)
           WHERE draft.graph = coalesce($graph, draft.graph) AND draft.format <= $format
           AND (draft.abandoned OR draft.run IS NOT NULL AND NOT EXISTS {
                  MATCH (run:MdlRun {id: draft.run}) WHERE run.owner = draft.id })
           RETURN draft.id ORDER BY draft.run""",  # Results first: MDL_COVERS goes more cheaply with them.
        graph=graph,
        format=FORMAT,
    ):
        _delete(database, id)


def _delete(database: Database, id: str) -> None:
    for deletion in _DELETIONS:
        while database.writing(partial(_delete_batch, id, deletion)):
            pass


def _delete_batch(id: str, deletion: str, tx: Transaction) -> bool:
    lock(tx, "MdlDraft", "id", id)
    # It may have been published since it was listed; then it is no draft any more.
    for batch in tx.run(f"{_DRAFT} SET draft.abandoned = true RETURN draft.deletionBatch", id=id).value():
        return bool(tx.run(deletion, id=id, batch=min(batch or BATCH, BATCH)).value()[0])
    return False
