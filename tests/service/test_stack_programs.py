"""What the launcher says and leaves when a program is missing, unsuitable or failing."""

import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from graphmdl.errors import GraphMDLError
from graphmdl_service.stack import Stack, programs
from graphmdl_service.stack.neo4j_server import choose_release, memory_shares, prepare
from graphmdl_service.stack.releases import LATEST, LONG_TERM
from graphmdl_workers.settings import Settings, StackState

MKDIR = shutil.which("mkdir")


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Empty the machine of programs, and return a function that adds one as a shell script."""
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.delenv("JAVA_HOME", raising=False)
    monkeypatch.setattr(programs, "JAVA_INSTALLS", ())

    def install(name, script, folder=tmp_path / "bin"):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)

    return install


def java(version):
    return f"echo '  java.home = /jdk{version}' >&2; echo '  java.specification.version = {version}' >&2"


def test_one_line_names_all_that_is_missing(install, tmp_path):
    stack = Stack(Settings(cache=tmp_path / "cache"))
    with pytest.raises(
        GraphMDLError, match=r"Java 17, 21 or 25 and Maven and Redis .* install .*maven redis"
    ):
        stack.up()
    assert not stack.settings.state_file.exists()


def test_unsuitable_versions_are_named_and_maven_is_needed_only_once(install, tmp_path):
    install("java", java(11))
    install("redis-server", "echo 'Redis server v=6.0.16 sha=0'")
    programs.jar_folder(tmp_path, LONG_TERM).mkdir()
    with pytest.raises(GraphMDLError, match=r"25 \(found 11\) and Redis 6.2 or later \(found 6.0\): try"):
        Stack(Settings(cache=tmp_path)).up()


def test_an_unsuitable_java_home_is_passed_over(install, tmp_path, monkeypatch):
    install("java", java(11), tmp_path / "old" / "bin")
    install("java", java(21))
    monkeypatch.setenv("JAVA_HOME", str(tmp_path / "old"))
    assert str(programs.find_java()) == "/jdk21"


def made_database(settings):
    (settings.home / "neo4j" / "data" / "databases" / "system").mkdir(parents=True, exist_ok=True)


@pytest.mark.parametrize(("version", "release"), [(17, LONG_TERM), (21, LONG_TERM), (25, LATEST)])
def test_a_new_database_gets_a_release_for_the_java_at_hand_and_keeps_it(install, version, release):
    settings, state = Settings(), StackState(ports={"neo4j": 1}, redis_password="", api_token="")
    settings.state_file.write_text(state.model_dump_json())
    install("java", java(version))
    command = prepare(settings)
    assert (command[0], release.main_class in command) == (f"/jdk{version}/bin/java", True)
    made_database(settings)
    install("java", java(21))  # Either release runs on it.
    assert choose_release(settings) == release


def test_a_database_is_upgraded_only_when_asked_and_never_downgraded(install):
    made_database(Settings())  # Without a note of its release, as the first GraphMDL left it.
    install("java", java(25))
    with pytest.raises(GraphMDLError, match=r"5.26.30, which needs Java 17 or 21.*NEO4J_VERSION=2026.08.1"):
        Stack().up()
    state = StackState(ports={"neo4j": 1}, redis_password="", api_token="")
    Settings().state_file.write_text(state.model_dump_json())
    assert LATEST.main_class in prepare(Settings(neo4j_version=LATEST.version))
    with pytest.raises(GraphMDLError, match=r"is of Neo4j 2026.08.1, which 5.26.30 cannot open"):
        Stack(Settings(neo4j_version=LONG_TERM.version)).up()
    with pytest.raises(GraphMDLError, match=r"GRAPHMDL_NEO4J_VERSION: .* or 2026.08.1, not '4.4'"):
        Stack(Settings(neo4j_version="4.4")).up()


def test_without_fcntl_status_works_and_up_says_what_to_use():
    code = """
import sys; sys.modules["fcntl"] = None
from graphmdl_service.stack import Stack
print(Stack().status()["running"], Stack().down())
Stack().up()"""
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert result.stdout == "False []\n"
    assert "GraphMDLError: the local stack needs Linux or macOS" in result.stderr


def test_a_failed_fetch_leaves_no_jars_and_the_next_one_happens_once(install, tmp_path):
    cache, reports = tmp_path / "cache", []
    install("java", java(17))
    install("mvn", f"{MKDIR} lib; : > lib/half.jar; echo '[ERROR] Could not transfer artifact'; exit 1")
    with pytest.raises(GraphMDLError, match=r"Could not transfer artifact \(see .*maven.log"):
        programs.fetch_jars(cache, LONG_TERM, print)
    assert not list(cache.rglob("*.jar"))

    install("mvn", f"{MKDIR} lib; : > lib/whole.jar")
    with ThreadPoolExecutor() as pool:
        (jars,) = set(pool.map(programs.fetch_jars, [cache] * 3, [LONG_TERM] * 3, [reports.append] * 3))
    assert [jar.name for jar in jars.iterdir()] == ["whole.jar"]
    assert len(reports) == 1


@pytest.mark.parametrize(
    ("gigabytes", "shares"), [(1, ("512m", "128m")), (16, ("4096m", "2048m")), (512, ("8192m", "8192m"))]
)
def test_neo4j_gets_a_share_of_the_memory(gigabytes, shares):
    assert memory_shares(gigabytes << 30) == shares
