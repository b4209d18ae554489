"""The alerts that wait to be posted: of failed runs, and of scheduled runs that found new violations.

An alert is a mark on its run, set in the transaction that ends the run. So a crash loses none, and a
receiver that is down holds up no run.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import orjson

from graphmdl_cypher import runs
from graphmdl_cypher.database import Database, Transaction, lock
from graphmdl_cypher.names import FORMAT
from graphmdl_cypher.records import Run

_MOST_VIOLATIONS, _MOST_IDS = 20, 100  # In one alert.
_POSTED = ("key", "check", "statement", "text", "count", "against", "cypher")
_RUN = "MATCH (run:MdlRun {id: $id})"
_IS_DUE = "run.alertAt <= timestamp() AND run.format <= $format"


class Alert(NamedTuple):
    run: Run
    violations: list[dict[str, Any]]  # The first few of the new ones.
    tries: int  # This one included.


def raise_alert(tx: Transaction, run: str, new: Sequence[Mapping[str, Any]]) -> None:
    """Store the new violations on a run that has just finished. They outlast its result."""
    first = [
        {name: entry.get(name) for name in _POSTED} | {"ids": entry["ids"][:_MOST_IDS]}
        for entry in new[:_MOST_VIOLATIONS]
    ]
    query = f"{_RUN} SET run.newViolations = $count, run.alert = $alert, run.alertAt = timestamp()"
    tx.run(query, id=run, count=len(new), alert=orjson.dumps(first).decode()).consume()


def due_alerts(database: Database) -> list[str]:
    """Their runs, the oldest first."""
    query = f"MATCH (run:MdlRun) WHERE {_IS_DUE} RETURN run.id ORDER BY run.finishedAt"
    return [id for (id,) in database.read(query, format=FORMAT)]


def count_alerts(database: Database) -> int:
    """Those that have not been posted yet, due or not."""
    return int(database.read("MATCH (run:MdlRun) RETURN count(run.alertAt)")[0][0])


def take_alert(database: Database, run: str, seconds: float) -> Alert | None:
    """Hold an alert for so many seconds, unless another worker has taken it."""

    def take(tx: Transaction) -> list[Any]:
        lock(tx, "MdlRun", "id", run)
        query = f"""{_RUN} WHERE {_IS_DUE}
            SET run.alertAt = timestamp() + 1000 * $seconds, run.alertTries = coalesce(run.alertTries, 0) + 1
            RETURN coalesce(run.alert, '[]'), run.alertTries"""
        return tx.run(query, id=run, seconds=seconds, format=FORMAT).values()

    for violations, tries in database.writing(take):
        return Alert(runs.get_run(database, run), orjson.loads(violations), tries)
    return None


def settle_alert(database: Database, run: str, retry_in: float | None = None) -> None:
    """Be done with an alert, or have it tried again after so many seconds."""
    database.write(f"{_RUN} SET run.alertAt = timestamp() + 1000 * $seconds", id=run, seconds=retry_in)
