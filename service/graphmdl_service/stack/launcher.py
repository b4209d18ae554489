"""Starting, stopping and describing the local stack."""

import hashlib
import os
import secrets
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from typing import Any

from filelock import FileLock, Timeout

from graphmdl.errors import GraphMDLError, InputError
from graphmdl_cypher.disk import require_room
from graphmdl_service.api.credentials import Credentials
from graphmdl_service.stack import neo4j_health, neo4j_server, programs
from graphmdl_service.stack.files import private_folder, write_private
from graphmdl_service.stack.ports import choose_port
from graphmdl_service.stack.process import POLL_SECONDS, Process, require_support
from graphmdl_service.stack.releases import LONG_TERM
from graphmdl_service.stack.services import SERVICES, Service, redis_refusal
from graphmdl_workers.settings import Settings, StackState

START_SECONDS = 300


class Stack:
    """The local stack, as `graphmdl up` starts it.

    Its processes go by `names`: `neo4j`, `redis`, `worker-N`, `scheduler` and `api`.

    Parameters
    ----------
    settings : a `Settings`, whose `home` is the stack's folder. By default, those of the environment.
    report : called with each message about its progress.

    Examples
    --------
    >>> stack = graphmdl_service.Stack()
    >>> started = stack.up()
    >>> "neo4j" in stack.running()
    True
    """

    def __init__(
        self, settings: Settings | None = None, report: Callable[[str], None] = lambda message: None
    ) -> None:
        self.settings = settings or Settings()
        self.report = report

    def up(self, workers: int | None = None) -> list[str]:
        """Start what is missing, wait until it is ready, and return its names.

        `workers` defaults to the number of the last start. A failure stops all that this call started.
        """
        if workers is not None and workers < 0:
            raise InputError("the number of workers cannot be negative")
        require_support()
        with self._lock():
            for name in self.running():
                if reason := self._breakdown(name):
                    self.report(f"Restarting {name}: {reason}")
                    self.kill(name)
            self._check_prerequisites()
            self._update_state(workers)
            self._stop([name for name in self.running() if self._is_outdated(name)])
            try:
                started = self._start(self.names())
            except neo4j_health.TornLogError:
                self.report("Neo4j's log ends in an unfinished write: setting that aside, and starting again")
                neo4j_server.repair_at_next_start(self.settings)
                started = self._start(self.names())
            if fault := self._database_fault():
                raise GraphMDLError(fault)
            return started

    def down(self) -> list[str]:
        """Stop every process, keep the data, and return the names of what was stopped."""
        if not (self.settings.home / "run").exists():
            return []
        with self._lock():
            names = self.running()
            self._stop(names)
            return names

    def start(self, *names: str) -> None:
        """Start single processes of a stack that was up before, on their former ports."""
        with self._lock():
            self._start(names)

    def stop(self, *names: str) -> None:
        """Stop single processes in good order."""
        with self._lock():
            self._stop(names)

    def kill(self, *names: str) -> None:
        """SIGKILL single processes and their children, as a crash would."""
        for name in names:
            self.process(name).kill()

    def process(self, name: str) -> Process:
        return Process(self.settings.home, name)

    def names(self) -> list[str]:
        """The processes that the settings call for."""
        return [
            f"{service.name}-{number + 1}" if service.numbered else service.name
            for service in SERVICES
            for number in range(service.count(self.settings))
        ]

    def running(self) -> list[str]:
        """The names of the processes that are alive."""
        names = sorted(file.stem for file in self.settings.home.glob("run/*.pid"))
        return [name for name in names if self.process(name).pid]

    def status(self, show_password: bool = False) -> dict[str, Any]:
        """Addresses and processes. What is not known yet is None.

        `error` says why the database does not work, unless the whole local stack is down.
        """
        settings = self.settings
        wanted = self.names() if settings.state_file.exists() else []
        processes = {name: self.process(name) for name in (*wanted, *self.running())}
        pids = {name: process.pid for name, process in processes.items()}
        neo4j, broker = _if_known(settings.neo4j), _if_known(settings.broker_url)
        fault = self._database_fault() if any(pids.values()) or settings.neo4j_uri else None
        release = None if settings.neo4j_uri else neo4j_server.stored_release(settings)
        status = {
            "running": bool(wanted) and all(pids[name] for name in wanted) and not fault,
            "error": fault,
            "home": str(settings.home),
            "neo4j_uri": neo4j and neo4j.uri,
            "neo4j_version": release and release.version,
            "neo4j_user": neo4j and neo4j.username,
            "neo4j_database": neo4j and neo4j.database,
            "redis_url": broker and (broker if show_password else _without_login(broker)),
            "workers_serve": settings.state().serves if wanted else None,
            "api_url": _if_known(settings.api_address),
            "services": [
                {"name": name, "running": bool(pids[name]), "pid": pids[name], "log": str(process.log_file)}
                for name, process in processes.items()
            ],
        }
        if show_password:
            status |= {"neo4j_password": neo4j and neo4j.password, "api_token": _if_known(settings.token)}
        return status

    def sign_in_link(self) -> str:
        """An address that signs one browser in, once and soon. It does not give the token away."""
        return f"{self.settings.api_address()}/#ticket={Credentials(self.settings.token()).new_ticket()}"

    @contextmanager
    def _lock(self) -> Iterator[None]:
        home = private_folder(self.settings.home)
        lock = FileLock(private_folder(home / "run") / "launcher.lock", mode=0o600)
        try:
            held = lock.acquire(blocking=False)
        except Timeout:
            self.report("Waiting for another `up` or `down` to finish")
            held = lock.acquire()
        with held:
            yield

    def _breakdown(self, name: str) -> str | None:
        process = self.process(name)
        is_the_local_one = not self.settings.neo4j_uri and process.pid and process.ready_file.exists()
        return _service(name).breakdown(self.settings) if is_the_local_one else None

    def _database_fault(self) -> str | None:
        settings = self.settings
        try:
            if not settings.neo4j_uri and not self.process("neo4j").pid:
                return "the local Neo4j is not running: run `graphmdl up`"
            if not settings.neo4j_uri and not self.process("neo4j").ready_file.exists():
                return "the local Neo4j is still starting"  # Another program may hold its port.
            if reason := self._breakdown("neo4j"):
                return f"the local Neo4j has broken down ({reason}): run `graphmdl up`"
            reason = neo4j_health.refusal(settings)
            return reason and f"the Neo4j at {settings.neo4j().uri} does not answer a query: {reason}"
        except GraphMDLError as error:
            return str(error)

    def _check_prerequisites(self) -> None:
        """Fail before anything is started or changed."""
        settings = self.settings
        starts_neo4j = not settings.neo4j_uri and not self.process("neo4j").pid
        release = neo4j_server.choose_release(settings) if starts_neo4j else LONG_TERM
        # A new database can be of any release, so any release's Java will do.
        bound = [release] if settings.neo4j_version or neo4j_server.has_database(settings) else []
        needed: dict[Callable[[], object], bool] = {
            partial(programs.find_java, *bound): starts_neo4j,
            programs.find_maven: starts_neo4j and not programs.jar_folder(settings.cache, release).exists(),
            programs.find_redis: not settings.redis_url and not self.process("redis").pid,
        }
        programs.require(*(find for find, is_needed in needed.items() if is_needed))
        if settings.neo4j_uri:
            if reason := neo4j_health.refusal(settings):
                raise GraphMDLError(
                    f"cannot use the Neo4j at {settings.neo4j_uri} (unset NEO4J_URI for a local one): "
                    f"{reason}"
                )
            self.report(f"Using the Neo4j at {settings.neo4j_uri} (NEO4J_URI), and starting none")
        if settings.redis_url and (reason := redis_refusal(settings.broker_url())):
            raise GraphMDLError(f"cannot use the Redis of GRAPHMDL_REDIS_URL: {reason}")
        if starts_neo4j:
            require_room(settings.home)
            programs.fetch_jars(settings.cache, release, self.report)

    def _update_state(self, workers: int | None) -> None:
        settings = self.settings
        if settings.state_file.exists():
            state = settings.state()
        else:
            state = StackState(redis_password=secrets.token_hex(24), api_token=secrets.token_hex(24))
        if workers is not None:
            state.workers = workers
        if not settings.neo4j_uri:
            state.neo4j_password = self._neo4j_password(state.neo4j_password)
        for service in SERVICES:
            if port := service.fixed_port(settings):
                state.ports[service.name] = port
            elif service.listens and service.count(settings) and not self.process(service.name).pid:
                state.ports[service.name] = choose_port(state.ports.get(service.name), state.ports.values())
        write_private(settings.state_file, state.model_dump_json(indent=2))
        # Settings find the local database through the file just written.
        access = settings.neo4j()
        as_home, home_name = replace(access, database=None), self._home_database()
        state.serves = replace(access, database=access.database or home_name).location
        is_home = state.serves == replace(access, database=home_name).location
        state.serves_as_home, state.security = as_home.location if is_home else None, access.security
        write_private(settings.state_file, state.model_dump_json(indent=2))

    def _home_database(self) -> str | None:
        """The name of the account's home database, if it has one that it may use."""
        access = self.settings.neo4j()
        if not self.settings.neo4j_uri:
            return access.database
        with closing(replace(access, database=None).connect()) as database, suppress(GraphMDLError):
            return database.name
        return None

    def _neo4j_password(self, stored: str | None) -> str:
        given = self.settings.neo4j_password.get_secret_value() if self.settings.neo4j_password else None
        if neo4j_server.has_database(self.settings):
            if stored and given and given != stored:
                self.report("The local database keeps its password; NEO4J_PASSWORD only sets a new one's")
            if password := stored or given:
                return password
            raise GraphMDLError(
                f"{self.settings.state_file} held the local database's password: give it in NEO4J_PASSWORD"
            )
        if given and len(given) < neo4j_server.SHORTEST_PASSWORD:
            raise InputError(f"NEO4J_PASSWORD needs at least {neo4j_server.SHORTEST_PASSWORD} characters")
        return given or stored or secrets.token_hex(16)

    def _fingerprint(self, name: str) -> str:
        """A digest of the code, addresses and logins that a client process holds on to."""
        if _service(name).is_server:
            return ""
        settings, neo4j = self.settings, self.settings.neo4j()
        facts: list[object] = [
            sys.prefix,
            version("graphmdl"),
            settings.state().serves,
            neo4j.uri,
            neo4j.auth,
            settings.broker_url(),
            settings.webhook_url and settings.webhook_url.get_secret_value(),
            [(name, source, source.auth) for name, source in settings.sources().items()],
        ]
        if _service(name).listens:
            facts += [
                settings.api_port,
                settings.api_host,
                settings.api_address(),
                settings.token(),
                settings.max_upload,
            ]
        return hashlib.sha256(repr(facts).encode()).hexdigest()

    def _is_outdated(self, name: str) -> bool:
        """Servers never are: NEO4J_URI may well name the local one."""
        record = self.process(name).record()
        if record is None or _service(name).is_server:
            return False
        return name not in self.names() or record.fingerprint != self._fingerprint(name)

    def _start(self, names: Sequence[str]) -> list[str]:
        started: list[str] = []
        try:
            for stage in _stages(names):
                if missing := [name for name in stage if not self.process(name).pid]:
                    self.report(f"Starting {', '.join(missing)}")
                for name in missing:
                    started.append(name)
                    self._spawn(name)
                self._await_ready(stage)
        except BaseException:
            self._stop(started)
            raise
        return started

    def _spawn(self, name: str) -> None:
        service, process = _service(name), self.process(name)
        # The `celery` command takes options from its variables, and the servers need none of our secrets.
        hidden = ("CELERY_", "NEO4J_", "GRAPHMDL_") if service.is_server else ("CELERY_", "NEO4J_")
        environment = {key: value for key, value in os.environ.items() if not key.startswith(hidden)}
        if not service.is_server:
            environment |= self.settings.environment()
        process.spawn(service.command(self.settings, process), environment, self._fingerprint(name))

    def _await_ready(self, names: Sequence[str]) -> None:
        deadline = time.monotonic() + START_SECONDS
        waiting = [self.process(name) for name in names]
        while waiting := [each for each in waiting if not self._is_ready(each)]:
            if time.monotonic() > deadline:
                late = waiting[0]
                raise GraphMDLError(f"{late.name} is not ready after {START_SECONDS} s (see {late.log_file})")
            time.sleep(POLL_SECONDS)

    def _is_ready(self, process: Process) -> bool:
        if not process.pid:
            raise GraphMDLError(f"{process.name} failed to start: {programs.failure_in(process.log_file)}")
        if not process.ready_file.exists() and _service(process.name).is_ready(self.settings, process):
            process.ready_file.touch(mode=0o600)
        return process.ready_file.exists()

    def _stop(self, names: Sequence[str]) -> None:
        def stop(name: str) -> None:
            if self._breakdown(name):
                self.kill(name)
            self.process(name).stop(_service(name).grace_seconds)

        for stage in filter(None, reversed(_stages(names))):
            with ThreadPoolExecutor(len(stage)) as pool:
                list(pool.map(stop, stage))


def _service(name: str) -> Service:
    for service in SERVICES:
        if service.name == name.partition("-")[0]:
            return service
    raise InputError(f"the stack has no service called {name}")


def _stages(names: Sequence[str]) -> list[list[str]]:
    """The servers, and then their clients."""
    return [[name for name in names if _service(name).is_server == first] for first in (True, False)]


def _if_known(look_up: Callable[[], Any]) -> Any:
    with suppress(GraphMDLError):
        return look_up()
    return None


def _without_login(url: str) -> str:
    scheme, _, rest = url.partition("://")
    return f"{scheme}://{rest.rpartition('@')[2].partition('?')[0]}"
