"""Fixtures for the whole suite. No test can reach the user's own Neo4j or stack."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

KEPT_VARIABLES = ("GRAPHMDL_DATA", "GRAPHMDL_TEST_HOME")
NEO4J_VERSION = os.environ.get("GRAPHMDL_NEO4J_VERSION", "")  # Only the stack's tests get it.

for variable in list(os.environ):
    if variable.upper().startswith(("NEO4J_", "GRAPHMDL_", "CELERY_")) and variable not in KEPT_VARIABLES:
        del os.environ[variable]

# For code that reads the settings before any fixture runs.
EMPTY_HOME = TemporaryDirectory(prefix="graphmdl-home-")
os.environ["GRAPHMDL_HOME"] = EMPTY_HOME.name


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Under `-n 2 --dist loadgroup`, one process runs all tests of the stack, so that only one is started."""
    for item in items:
        if "stack" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group("stack"))


@pytest.fixture(scope="session")
def data():
    """The folder of public graphs."""
    if not os.environ.get("GRAPHMDL_DATA"):
        pytest.skip("GRAPHMDL_DATA is not set")
    return Path(os.environ["GRAPHMDL_DATA"])


@pytest.fixture(scope="session")
def stack(tmp_path_factory):
    """A real Neo4j, a real Redis and two workers, which GRAPHMDL_HOME points to.

    With GRAPHMDL_TEST_HOME, that folder is the home, and its Neo4j stays up for the next run.
    """
    from graphmdl_service.stack import Stack

    kept_home = os.environ.get("GRAPHMDL_TEST_HOME")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GRAPHMDL_HOME", kept_home or str(tmp_path_factory.mktemp("stack")))
        patch.setenv("GRAPHMDL_NEO4J_VERSION", NEO4J_VERSION)
        patch.setenv("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1")  # Halves the work of a start.
        stack = Stack()

        def kill_processes():
            stack.kill(*(name for name in stack.running() if not (kept_home and name == "neo4j")))

        kill_processes()  # Workers of an earlier run hold old code.
        stack.up(workers=2)
        yield stack
        kill_processes()


@pytest.fixture(autouse=True)
def _home_without_a_stack(request, monkeypatch, tmp_path_factory):
    """A test that does not ask for the stack finds none."""
    if "stack" not in request.fixturenames:
        monkeypatch.setenv("GRAPHMDL_HOME", str(tmp_path_factory.mktemp("home")))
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
