"""The releases of Neo4j Community that the stack can run."""

from dataclasses import dataclass

from graphmdl.errors import InputError


@dataclass(frozen=True)
class Release:
    version: str
    java_versions: tuple[str, ...]
    main_class: str
    # What it needs beyond the common settings and options. Neo4j refuses a setting that it does not know.
    settings: tuple[str, ...] = ()
    java_options: tuple[str, ...] = ()


LONG_TERM = Release("5.26.30", ("17", "21"), "org.neo4j.server.CommunityEntryPoint")
LATEST = Release(
    "2026.08.1",
    ("21", "25"),
    "org.neo4j.server.Neo4jCommunity",
    settings=(
        "db.query.default_language=CYPHER_25",
        "dbms.fleet_manager.enabled=false",
        "server.fleet_discovery.enabled=false",  # Or it announces itself on the local network.
    ),
    java_options=(
        "--add-opens=java.base/java.util.concurrent=ALL-UNNAMED",
        "--enable-native-access=ALL-UNNAMED",
    ),
)
RELEASES = LONG_TERM, LATEST  # The oldest first. A new database gets the first that a Java here can run.


def release_named(version: str, source: object) -> Release:
    """`source` is the variable or the file that named it."""
    for release in RELEASES:
        if release.version == version:
            return release
    known = " or ".join(release.version for release in RELEASES)
    raise InputError(f"{source}: this GraphMDL runs Neo4j {known}, not {version!r}")
