"""The table of services. To add one, add a row."""

import sys
from collections.abc import Callable
from dataclasses import dataclass

from graphmdl_service.stack import neo4j_health, neo4j_server
from graphmdl_service.stack.files import private_folder, write_private
from graphmdl_service.stack.process import Process
from graphmdl_service.stack.programs import find_redis
from graphmdl_workers.settings import LOOPBACK, Settings

REDIS_CONFIGURATION = """\
# Rewritten at every start.
bind {host}
port {port}
requirepass {password}
appendonly yes
save ""
maxmemory-policy noeviction
"""
CELERY = (sys.executable, "-m", "celery", "--app", "graphmdl_workers.app")


@dataclass(frozen=True)
class Service:
    name: str
    # Writes what the process needs, and returns its command line. That is public: no secret belongs in it.
    command: Callable[[Settings, Process], list[str]]
    is_ready: Callable[[Settings, Process], bool]
    # How many processes to run. With `numbered`, they are called NAME-1, NAME-2 and so on.
    count: Callable[[Settings], int] = lambda settings: 1
    numbered: bool = False
    # Servers start first and stop last. The others are their clients, and restart when an address changes.
    is_server: bool = False
    # Whether it gets a port, in the state's `ports` under its name.
    listens: bool = False
    # The port that the user asks for, if any.
    fixed_port: Callable[[Settings], int | None] = lambda settings: None
    grace_seconds: float = 5
    # What is wrong with a running process, if only a restart mends it. It is then killed, not asked to stop.
    breakdown: Callable[[Settings], str | None] = lambda settings: None


def log_shows(text: str) -> Callable[[Settings, Process], bool]:
    """A readiness test for a process that announces itself early in its log."""

    def is_ready(settings: Settings, process: Process) -> bool:
        with process.log_file.open(errors="replace") as log:
            return text in log.read(1 << 20)

    return is_ready


def _neo4j_is_ready(settings: Settings, process: Process) -> bool:
    # The log comes first: until the server has its port, whoever answers there must not get the password.
    if not log_shows("Bolt enabled on")(settings, process):
        return False
    if is_refusing := neo4j_health.refusal(settings):
        neo4j_health.check_started(settings)
    return not is_refusing


def _redis_command(settings: Settings, process: Process) -> list[str]:
    state, folder = settings.state(), private_folder(settings.home / "redis")
    write_private(
        folder / "redis.conf",
        REDIS_CONFIGURATION.format(host=LOOPBACK, port=state.ports["redis"], password=state.redis_password),
    )
    return [find_redis(), str(folder / "redis.conf"), "--dir", str(folder)]


def redis_refusal(url: str) -> str | None:
    """Why Redis does not answer now, or None if it does."""
    from redis import RedisError

    from graphmdl_workers.redis_address import RedisAddress

    try:
        with RedisAddress(url).client() as redis:
            redis.ping()
    except RedisError as error:
        return str(error)
    return None


def _worker_command(settings: Settings, process: Process) -> list[str]:
    return [
        *(*CELERY, "worker", "--concurrency=1", f"--hostname={process.name}@%h", "--loglevel=INFO"),
        *("--without-gossip", "--without-mingle", "--without-heartbeat"),
    ]


SERVICES = (
    Service(
        "neo4j",
        lambda settings, process: neo4j_server.prepare(settings),
        _neo4j_is_ready,
        count=lambda settings: 0 if settings.neo4j_uri else 1,
        is_server=True,
        listens=True,
        grace_seconds=120,
        # After a write has failed, an orderly stop may hang, or write that part of the log a second time.
        breakdown=neo4j_health.breakdown,
    ),
    Service(
        "redis",
        _redis_command,
        log_shows("Ready to accept connections"),
        count=lambda settings: 0 if settings.redis_url else 1,
        is_server=True,
        listens=True,
        grace_seconds=30,
    ),
    Service(
        "worker",
        _worker_command,
        log_shows(" ready."),
        count=lambda settings: settings.state().workers,
        numbered=True,
    ),
    Service(
        "scheduler",
        lambda settings, process: [*CELERY, "beat", "--loglevel=INFO"],
        log_shows("beat: Starting"),
    ),
    Service(
        "api",
        lambda settings, process: [sys.executable, "-m", "graphmdl_service.api"],
        log_shows("Uvicorn running on"),
        listens=True,
        fixed_port=lambda settings: settings.api_port,
    ),
)
