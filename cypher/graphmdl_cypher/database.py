"""The connection to Neo4j. Its errors leave this module as one-line errors of ours."""

import copy
import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar, cast

import neo4j
from neo4j import ManagedTransaction as Transaction
from neo4j.exceptions import (
    AuthError,
    ConstraintError,
    DatabaseError,
    DriverError,
    IncompleteCommit,
    Neo4jError,
)

from graphmdl.errors import ConflictError, GraphMDLError, InputError
from graphmdl_cypher.disk import require_room

__all__ = ["BATCH", "Database", "NotFoundError", "Transaction", "UnavailableError", "lock"]

T = TypeVar("T")

BATCH = 10_000  # Rows to a statement.
ELECTION_SECONDS = 30

_SCHEMA = {
    "mdl_graph_name": "CONSTRAINT {} IF NOT EXISTS FOR (n:MdlGraph) REQUIRE n.name IS UNIQUE",
    "mdl_run_id": "CONSTRAINT {} IF NOT EXISTS FOR (n:MdlRun) REQUIRE n.id IS UNIQUE",
    "mdl_run_status": "INDEX {} IF NOT EXISTS FOR (n:MdlRun) ON (n.status)",
    "mdl_vertex_version": "INDEX {} IF NOT EXISTS FOR (n:MdlVertex) ON (n._mdl_version)",
}
_DELETED_MEANWHILE = "Neo.ClientError.Statement.EntityNotFound"
_MADE_MEANWHILE = "Neo.ClientError.Schema.EquivalentSchemaRuleAlreadyExists"
_TRIES = 5
_PAUSE_SECONDS = 0.25

logging.getLogger("neo4j").addHandler(logging.NullHandler())  # Or each retry is printed.


class NotFoundError(InputError):
    """There is no such graph, run, result or pattern."""


class UnavailableError(GraphMDLError):
    """A server does not answer now. The same request may succeed later."""


class Database:
    """One Neo4j database. Threads may share it; processes may not.

    With no `name`, it is the account's home database. On a cluster it reads from the leader, since a follower
    may not know yet what another process wrote. With `read_only`, any member answers and nothing can be
    written. `folder` is where the server keeps its files, if it is on this machine.
    """

    def __init__(
        self,
        uri: str,
        auth: tuple[str, str] | None,
        name: str | None = None,
        retry_seconds: float = 3,
        *,
        read_only: bool = False,
        folder: Path | None = None,
    ) -> None:
        self.uri, self.read_only, self.folder, self._name = uri, read_only, folder, name
        self._patience = 0.0
        self._has_schema = False
        with self._own_errors():
            self._driver = neo4j.GraphDatabase.driver(
                uri,
                auth=auth,
                telemetry_disabled=True,
                notifications_min_severity="OFF",
                connection_timeout=10,
                liveness_check_timeout=1,
                max_transaction_retry_time=retry_seconds,
                initial_retry_delay=0.1,
                retry_delay_multiplier=1.2,
            )
        self._bookmarks = neo4j.GraphDatabase.bookmark_manager()

    @property
    def name(self) -> str:
        """The database's name. If none was given, the server is asked once."""
        if self._name is None:
            self._name = self.reading(lambda tx: tx.run("RETURN 1").consume().database, from_leader=False)
        return str(self._name)

    def close(self) -> None:
        self._driver.close()

    def outlasting_elections(self) -> "Database":
        """The same connection, but it tries for as long as a cluster may take to choose a new leader.

        It repeats a transaction also if the answer to its commit was lost, so that must do no harm.
        """
        patient = copy.copy(self)
        patient._patience = ELECTION_SECONDS
        return patient

    def reading(self, work: Callable[[Transaction], T], from_leader: bool = True) -> T:
        """Run `work`, which only reads, in one transaction. It may be run again.

        A long read should spare the leader. It still sees all that this connection has seen before.
        """
        if from_leader and not self.read_only:
            return self._transact(neo4j.Session.execute_write, work)
        return self._transact(neo4j.Session.execute_read, work)

    def writing(self, work: Callable[[Transaction], T]) -> T:
        """Run `work` in one transaction. It may be run again, but is committed at most once."""
        if self.read_only:
            raise GraphMDLError(f"the Neo4j at {self.uri} is open for reading only")
        require_room(self.folder)
        return self._transact(neo4j.Session.execute_write, work)

    def read(self, query: str, /, **parameters: Any) -> list[neo4j.Record]:
        return self.reading(lambda tx: list(tx.run(query, parameters)))

    def write(self, query: str, /, **parameters: Any) -> list[neo4j.Record]:
        return self.writing(lambda tx: list(tx.run(query, parameters)))

    def stream(self, query: str) -> Iterator[neo4j.Record]:
        with (
            self._own_errors(),
            self._session(default_access_mode=neo4j.READ_ACCESS) as session,
            session.begin_transaction() as transaction,
        ):
            yield from transaction.run(query)

    def ensure_schema(self) -> None:
        """Make our constraints and indexes, all of them on our own labels."""
        if not self._has_schema:
            present = {name for (name,) in self.read("SHOW INDEXES YIELD name")}
            for name in [name for name in _SCHEMA if name not in present]:
                try:
                    self.write(f"CREATE {_SCHEMA[name].format(name)}")
                except GraphMDLError as error:
                    if getattr(error.__cause__, "code", None) != _MADE_MEANWHILE:
                        raise
            self._has_schema = True

    def _session(self, **options: Any) -> neo4j.Session:
        return self._driver.session(database=self._name, bookmark_manager=self._bookmarks, **options)

    def _transact(self, execute: Callable[..., Any], work: Callable[[Transaction], T]) -> T:
        deadline = None
        while True:
            try:
                return self._transact_once(execute, work)
            except UnavailableError:
                deadline = deadline or time.monotonic() + self._patience
                if time.monotonic() >= deadline:
                    raise
                time.sleep(_PAUSE_SECONDS)

    def _transact_once(self, execute: Callable[..., Any], work: Callable[[Transaction], T]) -> T:
        with self._own_errors(), self._session() as session:
            for _ in range(_TRIES - 1):
                try:
                    return cast(T, execute(session, work))
                except Neo4jError as error:
                    if error.code != _DELETED_MEANWHILE:
                        raise
            return cast(T, execute(session, work))

    @contextmanager
    def _own_errors(self) -> Iterator[None]:
        try:
            yield
        except UnicodeEncodeError as error:
            raise InputError(f"a name or a value is not valid Unicode: {error.object[:60]!r}") from error
        except ValueError as error:
            if not isinstance(error.__cause__, OSError):  # The driver's way to say that a look-up failed.
                raise
            raise UnavailableError(f"the Neo4j at {self.uri} does not answer: {error}") from error
        except AuthError as error:
            raise GraphMDLError(
                f"the Neo4j at {self.uri} refuses the login: set NEO4J_USERNAME and NEO4J_PASSWORD"
            ) from error
        except Neo4jError as error:
            is_passing = error.is_retryable() or "Terminated" in str(error.code)
            reason = str(error.message).partition("\n")[0]
            if isinstance(error, ConstraintError):
                raise ConflictError(
                    f"a constraint in the Neo4j at {self.uri} refuses this: {reason}"
                ) from error
            if self.folder and (isinstance(error, DatabaseError) or "ReadOnly" in str(error.code)):
                reason += " (if its disk is full, make room and run `graphmdl up`)"
            kind = UnavailableError if is_passing else GraphMDLError
            raise kind(f"the Neo4j at {self.uri} says: {reason}") from error
        except DriverError as error:
            reason = str(error).partition("\n")[0]
            if error.is_retryable() or isinstance(error, IncompleteCommit):
                raise UnavailableError(f"the Neo4j at {self.uri} does not answer: {reason}") from error
            raise GraphMDLError(f"cannot use the Neo4j at {self.uri}: {reason}") from error


def lock(tx: Transaction, label: str, key: str, value: str) -> bool:
    """Lock one of our nodes until the transaction ends, and tell whether it is there.

    Neo4j reads without locks, so what a change depends on is read after this. The order is graph, run, draft.
    """
    query = f"MATCH (n:{label} {{{key}: $value}}) SET n.locked = true REMOVE n.locked RETURN true"
    return bool(tx.run(query, value=value).value())
