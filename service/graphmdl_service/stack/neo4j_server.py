"""Configuring Neo4j Community, run straight from its jars."""

import hashlib
import secrets
from contextlib import suppress
from pathlib import Path

import psutil

from graphmdl.errors import GraphMDLError, InputError
from graphmdl_service.stack.files import private_folder, write_private
from graphmdl_service.stack.programs import MissingProgramError, find_java, jar_folder
from graphmdl_service.stack.releases import LATEST, LONG_TERM, RELEASES, Release, release_named
from graphmdl_workers.settings import LOOPBACK, Settings

SHORTEST_PASSWORD = 8
HASH_ROUNDS = 1024
CONFIGURATION = """\
# Rewritten at every start.
server.default_listen_address={host}
server.bolt.listen_address={host}:{port}
server.bolt.advertised_address={host}:{port}
server.http.enabled=false
server.https.enabled=false
server.memory.pagecache.size={page_cache}
dbms.security.auth_enabled=true
dbms.usage_report.enabled=false
client.allow_telemetry=false
server.bolt.telemetry.enabled=false
dbms.security.allow_csv_import_from_file_urls=false
server.directories.import=import
internal.dbms.cypher_ip_blocklist=0.0.0.0/0,::/0
db.tx_log.rotation.size=32M
db.tx_log.rotation.retention_policy=64M size
db.checkpoint.interval.time=1m
internal.dbms.bolt.netty_server_shutdown_quiet_period=0
"""
JAVA_OPTIONS = (
    "-XX:+UseParallelGC",
    "-XX:+ExitOnOutOfMemoryError",
    "-Dfile.encoding=UTF-8",
    "-Djava.awt.headless=true",
    "-Djava.net.preferIPv4Stack=true",
    "-Dio.netty.tryReflectionSetAccessible=true",
    "-Dlog4j2.disable.jmx=true",
    "--add-opens=java.base/java.nio=ALL-UNNAMED",
    "--add-opens=java.base/java.io=ALL-UNNAMED",
    "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
)


def has_database(settings: Settings) -> bool:
    return (settings.home / "neo4j" / "data" / "databases" / "system").exists()


def stored_release(settings: Settings) -> Release | None:
    """The release that last opened the home's database, or None if there is no database yet."""
    if not has_database(settings):
        return None
    note = _version_file(settings)
    return release_named(note.read_text().strip(), note) if note.exists() else LONG_TERM


def choose_release(settings: Settings) -> Release:
    """A database stays with its release unless the user asks for a later one: there is no way back."""
    stored = stored_release(settings)
    if settings.neo4j_version:
        asked = release_named(settings.neo4j_version, "GRAPHMDL_NEO4J_VERSION")
        if stored and RELEASES.index(asked) < RELEASES.index(stored):
            raise InputError(
                f"GRAPHMDL_NEO4J_VERSION: the database in {settings.home} is of Neo4j {stored.version}, "
                f"which {asked.version} cannot open"
            )
        return asked
    if stored and not _has_java(stored) and _has_java(LATEST):
        raise GraphMDLError(
            f"the database in {settings.home} is of Neo4j {stored.version}, which needs Java "
            f"{' or '.join(stored.java_versions)}: install that, or copy the folder as a backup and set "
            f"GRAPHMDL_NEO4J_VERSION={LATEST.version} to upgrade the database for good"
        )
    return stored or next(filter(_has_java, RELEASES), LONG_TERM)


def _has_java(release: Release) -> bool:
    with suppress(MissingProgramError):
        return bool(find_java(release))
    return False


def _version_file(settings: Settings) -> Path:
    return settings.home / "neo4j" / "data" / "neo4j-version"


def repair_at_next_start(settings: Settings) -> None:
    """Have Neo4j cut its log after the last whole transaction. It keeps what it cuts, in a zip file."""
    _repair_file(settings).touch(mode=0o600)


def _repair_file(settings: Settings) -> Path:
    return settings.home / "neo4j" / "conf" / "repair-once"


def prepare(settings: Settings) -> list[str]:
    """Write the server's configuration, and return the command that starts it."""
    state, folder = settings.state(), private_folder(settings.home / "neo4j")
    heap, page_cache = memory_shares(_memory_bytes())
    configuration = CONFIGURATION.format(
        host=LOOPBACK, port=state.ports["neo4j"], page_cache=settings.neo4j_page_cache or page_cache
    )
    release = choose_release(settings)
    configuration += "".join(f"{setting}\n" for setting in release.settings)
    with suppress(FileNotFoundError):
        _repair_file(settings).unlink()
        configuration += "internal.dbms.tx_log.fail_on_corrupted_log_files=false\n"
    write_private(folder / "conf" / "neo4j.conf", configuration)
    write_private(_version_file(settings), f"{release.version}\n")
    write_private(folder / "data" / "dbms" / "auth.ini", _initial_login(str(state.neo4j_password)))
    return [
        str(find_java(release) / "bin" / "java"),
        f"-Xmx{settings.neo4j_heap or heap}",
        *JAVA_OPTIONS,
        *release.java_options,
        *("-cp", str(jar_folder(settings.cache, release) / "*")),
        release.main_class,
        f"--home-dir={folder}",
        f"--config-dir={folder / 'conf'}",
        "--console-mode",
    ]


def _initial_login(password: str) -> str:
    """What `neo4j-admin dbms set-initial-password` writes; that would show the password in the process list.

    Neo4j reads it when it makes a database, before it opens a port, so the default password never works.
    """
    salt = secrets.token_bytes(32)
    digest = salt + password.encode()
    for _ in range(HASH_ROUNDS):
        digest = hashlib.sha256(digest).digest()
    return f"neo4j:SHA-256,{digest.hex()},{salt.hex()},{HASH_ROUNDS}:\n"


def memory_shares(memory_bytes: int) -> tuple[str, str]:
    """Ceilings for the heap and the page cache. Most of the memory is left to the workers."""
    megabytes = memory_bytes >> 20
    return f"{min(max(megabytes // 4, 512), 8192)}m", f"{min(max(megabytes // 8, 128), 8192)}m"


def _memory_bytes() -> int:
    memory: int = psutil.virtual_memory().total
    with suppress(OSError, ValueError):  # A container's limit, if there is one.
        memory = min(memory, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return memory
