"""The launcher, on real servers."""

import json
import os
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from neo4j import GraphDatabase
from neo4j.exceptions import AuthError
from redis import AuthenticationError, Redis

from graphmdl.errors import GraphMDLError, InputError
from graphmdl_service.cli import stack as commands
from graphmdl_service.stack import Stack, launcher
from graphmdl_service.stack.files import write_private
from graphmdl_service.stack.process import Process
from graphmdl_service.stack.services import SERVICES, Service, log_shows
from graphmdl_workers.settings import Settings


def command(*arguments, **variables):
    code = "from graphmdl_service.cli import main; main()"
    return subprocess.run(
        [sys.executable, "-c", code, *arguments], env=os.environ | variables, capture_output=True, text=True
    )


def query(stack, text):
    access = stack.settings.neo4j()
    with GraphDatabase.driver(access.uri, auth=access.auth) as driver:
        return [record.data() for record in driver.execute_query(text).records]


def pids(stack):
    return {name: stack.process(name).pid for name in stack.running()}


def process_tree(stack):
    leaders = [psutil.Process(pid) for pid in pids(stack).values()]
    return leaders + [child for leader in leaders for child in leader.children(recursive=True)]


@pytest.fixture
def guest(stack, tmp_path, monkeypatch):
    """A second stack, not yet up, of Redis and workers alone. Its NEO4J_URI is the first one's database."""
    core_services = tuple(service for service in SERVICES if service.name in ("neo4j", "redis", "worker"))
    monkeypatch.setattr(launcher, "SERVICES", core_services)
    access = stack.settings.neo4j()
    guest = Stack(Settings(home=tmp_path / "my home é", neo4j_uri=access.uri, neo4j_password=access.password))
    yield guest
    guest.kill(*guest.running())


def test_only_the_stated_loopback_ports_are_open(stack):
    listening = {
        tuple(connection.laddr)
        for process in process_tree(stack)
        for connection in process.net_connections("inet")
        if not connection.raddr
    }
    assert listening == {("127.0.0.1", port) for port in stack.settings.state().ports.values()}


def test_both_servers_ask_for_their_password(stack):
    with (
        GraphDatabase.driver(stack.settings.neo4j().uri, auth=("neo4j", "neo4j")) as driver,
        pytest.raises(AuthError),
    ):
        driver.verify_connectivity()
    assert query(stack, "RETURN 1 AS one") == [{"one": 1}]
    with Redis.from_url(stack.status()["redis_url"]) as redis, pytest.raises(AuthenticationError):
        redis.ping()


def test_telemetry_is_off(stack):
    found = query(stack, "SHOW SETTINGS YIELD name, value WHERE name =~ '.*(telemetry|usage_report).*'")
    assert len(found) >= 3
    assert {setting["value"] for setting in found} == {"false"}


def test_secrets_stay_out_of_logs_process_lists_and_other_users_reach(stack):
    state, home = stack.settings.state(), stack.settings.home
    public = [" ".join(process.cmdline()) for process in process_tree(stack)]
    public += [log.read_text(errors="replace") for log in home.rglob("*.log")]
    public += [command("status").stdout, json.dumps(stack.status())]
    for secret in (state.neo4j_password, state.redis_password, state.api_token):
        assert not any(secret in text for text in public)
    assert [path for path in home.iterdir() if path.stat().st_mode & 0o077] == []


def test_status_gives_what_a_client_needs(stack):
    status = json.loads(command("status", "--json", "--show-password").stdout)
    assert status["running"]
    assert {service["name"]: service["pid"] for service in status["services"]} == pids(stack)
    assert status["api_token"] == stack.settings.token()
    login = status["neo4j_user"], status["neo4j_password"]
    with (
        GraphDatabase.driver(status["neo4j_uri"], auth=login) as driver,
        Redis.from_url(status["redis_url"]) as redis,
    ):
        assert driver.verify_authentication()
        assert redis.ping()


def test_only_a_terminal_is_given_the_link_that_signs_in(stack, capsys, monkeypatch):
    piped = command("up").stdout
    assert f"Open {stack.settings.api_address()}/\n" in piped
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    commands.status()
    shown = capsys.readouterr().out
    assert f"Open {stack.settings.api_address()}/#ticket=" in shown
    assert stack.settings.token() not in piped + shown


def test_serving_without_a_token_is_refused():
    result = command("serve")
    assert (result.returncode, "GRAPHMDL_API_TOKEN" in result.stderr) == (2, True)


def test_up_starts_only_what_is_missing_and_a_neo4j_restarted_keeps_its_data_and_port(stack):
    before, ports = pids(stack), stack.settings.state().ports
    assert stack.up() == []
    query(stack, "CREATE (:KeptOverRestart)")
    stack.stop("neo4j")
    stack.kill("worker-2")
    assert (stack.status()["running"], "not running" in stack.status()["error"]) == (False, True)

    result = command("up", NEO4J_PASSWORD="not-for-an-old-database")
    assert result.returncode == 0, result.stderr
    assert "keeps its password" in result.stderr
    assert {name for name, pid in pids(stack).items() if pid != before[name]} == {"neo4j", "worker-2"}
    assert stack.settings.state().ports == ports
    assert query(stack, "MATCH (n:KeptOverRestart) DELETE n RETURN count(*) AS kept") == [{"kept": 1}]


def test_concurrent_ups_start_each_process_once_and_down_ends_them_all(guest):
    reports = []
    with ThreadPoolExecutor() as pool:
        started = pool.map(lambda _: Stack(guest.settings, reports.append).up(), range(3))
    assert sorted(started) == [[], [], ["redis", "worker-1"]]
    assert any(guest.settings.neo4j_uri in report for report in reports)

    processes = process_tree(guest)
    assert guest.down() == ["redis", "worker-1"]
    assert psutil.wait_procs(processes, timeout=10)[1] == []
    assert guest.down() == []


def test_a_taken_port_is_given_up_and_the_workers_follow(guest):
    guest.up(workers=1)
    before, port = pids(guest), guest.settings.state().ports["redis"]
    guest.kill("redis")
    with socket.create_server(("127.0.0.1", port)):
        assert guest.up() == ["redis", "worker-1"]
    assert guest.settings.state().ports["redis"] != port
    assert pids(guest)["worker-1"] != before["worker-1"]

    assert guest.up(workers=0) == []
    assert guest.running() == ["redis"]


def test_redis_keeps_its_data_unless_its_folder_goes(guest):
    guest.up(workers=0)
    with Redis.from_url(guest.settings.broker_url()) as redis:
        redis.set("key", 1)
    guest.down()
    guest.up()
    with Redis.from_url(guest.settings.broker_url()) as redis:
        assert redis.dbsize() == 1
    guest.kill("redis")
    shutil.rmtree(guest.settings.home / "redis")
    guest.start("redis")
    with Redis.from_url(guest.settings.broker_url()) as redis:
        assert redis.dbsize() == 0


def test_up_does_not_need_the_logs_of_what_runs(guest):
    guest.up(workers=0)
    shutil.rmtree(guest.settings.home / "logs")
    assert guest.up() == []


def test_a_service_is_one_row(guest, monkeypatch):
    def serve(settings, process):
        port = str(settings.state().ports["api"])
        return [sys.executable, "-um", "http.server", port, "--bind", "127.0.0.1"]

    row = Service("api", serve, log_shows("Serving HTTP"), listens=True)
    monkeypatch.setattr(launcher, "SERVICES", (*launcher.SERVICES, row))
    assert guest.up(workers=0) == ["redis", "api"]
    (connection,) = psutil.Process(guest.process("api").pid).net_connections()
    assert guest.status()["api_url"] == f"http://127.0.0.1:{connection.laddr.port}"


def test_a_wrong_login_or_database_starts_nothing(guest):
    given = guest.settings.model_dump()
    with pytest.raises(GraphMDLError, match="refuses the login in NEO4J_USERNAME and NEO4J_PASSWORD"):
        Stack(Settings(**given | {"neo4j_password": "wrong"})).up()
    with pytest.raises(GraphMDLError, match=r"cannot use the Neo4j at bolt://.*absent"):
        Stack(Settings(**given | {"neo4j_database": "absent"})).up()
    assert guest.running() == []


def test_a_failed_start_says_why_and_leaves_nothing_running():
    result = command("up", GRAPHMDL_NEO4J_PAGE_CACHE="100000g", NEO4J_PASSWORD="chosen by me")
    assert result.returncode == 1
    assert result.stderr.splitlines()[-1].startswith("error: neo4j failed to start:")
    assert "memory" in result.stderr.splitlines()[-1]
    assert Stack().running() == []
    assert Settings().neo4j().password == "chosen by me"


def test_a_password_that_neo4j_would_refuse_is_an_input_error():
    with pytest.raises(InputError, match="at least 8 characters"):
        Stack(Settings(neo4j_password="short")).up()


def test_status_and_down_without_a_stack_change_nothing():
    stack = Stack()
    assert (stack.status()["running"], stack.status()["neo4j_uri"], stack.down()) == (False, None, [])
    assert list(stack.settings.home.iterdir()) == []


def test_a_stale_pid_is_never_signalled():
    stack = Stack()
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, start_new_session=True) as stranger:
        write_private(stack.process("redis").pid_file, json.dumps([stranger.pid, ""]))
        assert stack.down() == []
        stack.kill("redis")
    assert stranger.returncode == 0


def test_a_process_that_ignores_the_request_to_stop_is_killed_with_its_children(tmp_path):
    process = Process(tmp_path, "stubborn")
    process.spawn(["sh", "-c", "trap '' TERM; sleep 60 & echo $!; wait"], os.environ, "")
    while not process.log_file.read_text():
        assert process.pid
    child = psutil.Process(int(process.log_file.read_text()))
    process.stop(grace_seconds=0.1)
    assert process.pid is None
    assert not child.is_running() or child.status() == psutil.STATUS_ZOMBIE
