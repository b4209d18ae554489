"""Fixtures for the whole suite. No test can reach the user's own Neo4j or stack."""

import gc
import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import pytest

KEPT_VARIABLES = ("GRAPHMDL_DATA", "GRAPHMDL_TEST_HOME", "GRAPHMDL_TEST_NEO4J")
NEO4J_VERSION = os.environ.get("GRAPHMDL_TEST_NEO4J", "")

for variable in list(os.environ):
    if variable.upper().startswith(("NEO4J_", "GRAPHMDL_", "CELERY_")) and variable not in KEPT_VARIABLES:
        del os.environ[variable]

# These save much of the work of starting Neo4j.
os.environ["JAVA_TOOL_OPTIONS"] = (
    "-XX:TieredStopAtLevel=1 -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote"
)
gc.set_threshold(200_000)  # As the command line and the workers do.

# For code that reads the settings before any fixture runs.
HOMES = TemporaryDirectory(prefix="graphmdl-homes-")
os.environ["GRAPHMDL_HOME"] = mkdtemp(dir=HOMES.name)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Under `-n 2 --dist loadgroup`, each process starts a stack and takes one half of its tests.

    They spend much of their time waiting, so one process alone would leave a core idle. Those that restart
    Neo4j come last, since it then has to plan every query anew. The long test of a full disk leads the rest.
    """
    items.sort(key=lambda item: ("neo4j_restarted" in item.name, "small_stack" not in item.fixturenames))
    for item in items:
        if "stack" in item.fixturenames:
            half = "queries" if item.path.parent.name in ("cypher", "api") else "runs"
            item.add_marker(pytest.mark.xdist_group(half))


@pytest.fixture(scope="session")
def data():
    """The folder of public graphs."""
    if not os.environ.get("GRAPHMDL_DATA"):
        pytest.skip("GRAPHMDL_DATA is not set")
    return Path(os.environ["GRAPHMDL_DATA"])


@pytest.fixture(scope="session")
def fast_folder():
    """In memory where there is room, so that no commit waits for a disk."""
    memory = Path("/dev/shm")
    is_roomy = os.access(memory, os.W_OK) and shutil.disk_usage(memory).free > 4 << 30
    with TemporaryDirectory(prefix="graphmdl-", dir=memory if is_roomy else None) as folder:
        yield folder


@pytest.fixture(scope="session")
def stack(fast_folder):
    """A real Neo4j, a real Redis and two workers, which GRAPHMDL_HOME points to.

    With GRAPHMDL_TEST_HOME, that folder is the home, and its Neo4j stays up for the next run.
    """
    from graphmdl_service.stack import Stack

    kept_home = os.environ.get("GRAPHMDL_TEST_HOME")
    if kept_home and (process := os.environ.get("PYTEST_XDIST_WORKER")):
        kept_home = str(Path(kept_home, process))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GRAPHMDL_HOME", kept_home or fast_folder)
        patch.setenv("GRAPHMDL_NEO4J_VERSION", NEO4J_VERSION)
        stack = Stack()

        def kill_processes():
            stack.kill(*(name for name in stack.running() if not (kept_home and name == "neo4j")))

        kill_processes()  # Workers of an earlier run hold old code.
        stack.up(workers=2)
        assert NEO4J_VERSION in ("", stack.status()["neo4j_version"])
        yield stack
        kill_processes()


@pytest.fixture(autouse=True)
def _home_without_a_stack(request, monkeypatch):
    """A test that does not ask for the stack finds none."""
    if "stack" not in request.fixturenames:
        monkeypatch.setenv("GRAPHMDL_HOME", mkdtemp(dir=HOMES.name))
        monkeypatch.delenv("GRAPHMDL_NEO4J_VERSION", raising=False)


@pytest.fixture
def client(stack):
    """A client of the stack. Its database is emptied after the test."""
    from graphmdl_service import Client

    with Client() as client:
        yield client
        client.database.write("MATCH (:MdlVertex)-[r:!MDL_COVERS]-() DELETE r")  # Or `drop` may refuse.
        for graph in client.graphs():
            client.drop(graph.name)
        client.database.write("MATCH (n) DETACH DELETE n")
        for (name,) in client.database.read("SHOW CONSTRAINTS YIELD name"):
            if not name.startswith("mdl_"):
                client.database.write(f"DROP CONSTRAINT `{name}`")
