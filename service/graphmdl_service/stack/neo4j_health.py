"""Asking Neo4j whether it works. A process that runs and listens may hold a database that does not."""

from contextlib import suppress
from typing import Any

from graphmdl.errors import GraphMDLError
from graphmdl_workers.settings import Settings


class TornLogError(GraphMDLError):
    """The transaction log ends in a write that was cut off, as by a full disk."""


def refusal(settings: Settings) -> str | None:
    """Why the database does not answer a query now, or None if it does. A wrong login raises."""
    try:
        _ask(settings, settings.neo4j().database, "MATCH (n:MdlGraph) RETURN count(n)")
    except ConnectionError as error:
        return str(error)
    return None


def breakdown(settings: Settings) -> str | None:
    """What the local server says is wrong with its database, if only a restart can mend that."""
    query = "SHOW DATABASE neo4j YIELD statusMessage, access"
    with suppress(ConnectionError, GraphMDLError):
        for message, access in _ask(settings, "system", query):
            if access == "read-only":
                return "it takes no writes since its disk was full"
            return message.partition("\n")[0] or None
    return None


def check_started(settings: Settings) -> None:
    """Raise if the local server has started without its database."""
    if reason := breakdown(settings):
        log = settings.home / "neo4j" / "logs" / "debug.log"
        failure = log.read_text(errors="replace").rpartition("Starting 'DatabaseId")[2]
        kind = TornLogError if "recovery not possible" in failure else GraphMDLError
        raise kind(f"neo4j failed to start its database: {reason} (see {log})")


def _ask(settings: Settings, database: str | None, query: str) -> list[Any]:
    """One try, on a connection of its own."""
    from neo4j import READ_ACCESS, GraphDatabase
    from neo4j.exceptions import AuthError, DriverError, Neo4jError

    access = settings.neo4j()
    try:
        with (
            GraphDatabase.driver(
                access.uri,
                auth=access.auth,
                connection_acquisition_timeout=10,
                telemetry_disabled=True,
                notifications_min_severity="OFF",
            ) as driver,
            driver.session(database=database, default_access_mode=READ_ACCESS) as session,
        ):
            return list(session.run(query))
    except AuthError:
        source = "NEO4J_USERNAME and NEO4J_PASSWORD" if settings.neo4j_uri else settings.state_file
        raise GraphMDLError(f"the Neo4j at {access.uri} refuses the login in {source}") from None
    except (DriverError, Neo4jError, ValueError) as error:  # Some failed name look-ups are ValueErrors.
        reason = error.message if isinstance(error, Neo4jError) else error
        raise ConnectionError(str(reason).partition("\n")[0].rstrip(":")) from error
