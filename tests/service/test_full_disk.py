"""A Neo4j of its own, on a small disk that fills."""

import os
import shutil
import subprocess
import threading
from contextlib import closing
from dataclasses import replace

import pytest

from databases import chains, content, graph_of
from graphmdl import GraphMDLError, View
from graphmdl.summary_file import summary_document
from graphmdl_cypher.disk import DiskFullError
from graphmdl_cypher.graphs.reading import read_graph
from graphmdl_service import Client
from graphmdl_service.stack import Stack, launcher
from graphmdl_workers.running import carry_out
from graphmdl_workers.worker import Worker


@pytest.fixture
def small_stack(tmp_path, monkeypatch):
    disk = tmp_path / "disk"
    disk.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=300m", "tmpfs", disk]).returncode:
        pytest.skip("mounting a small disk needs root, on Linux")
    monkeypatch.setenv("GRAPHMDL_HOME", str(disk / "home"))
    monkeypatch.setenv("GRAPHMDL_NEO4J_VERSION", os.environ.get("GRAPHMDL_TEST_NEO4J", ""))
    monkeypatch.setattr(launcher, "SERVICES", launcher.SERVICES[:2])  # Neo4j and Redis.
    reports = []
    stack = Stack(report=reports.append)
    yield stack, reports
    stack.kill(*stack.running())
    subprocess.run(["umount", "--lazy", disk], check=True)


def test_a_full_disk_is_refused_or_survived(small_stack, command_line, monkeypatch):
    stack, reports = small_stack
    home, ballast = stack.settings.home, stack.settings.home.with_name("ballast")
    stack.up()
    with Client() as client:
        client.load("kept", chains())
        worker = Worker(client.database, client.broker, client.sources, threading.Thread())
        carry_out(worker, client.submit("kept").id)
        result = summary_document(client.summary("kept"))
        stack.kill("redis")
        monkeypatch.setattr(launcher, "SERVICES", launcher.SERVICES[:1])
        with pytest.raises(DiskFullError, match=r"MiB free, and Neo4j needs about \d+ for this"):
            client.load("large", graph_of([[]] * 60, [], properties=[{"text": "x" * (1 << 20)}] * 60))

    # Another program fills the disk, and another client writes past the log's preallocated end.
    log = home / "neo4j" / "data" / "transactions" / "neo4j" / "neostore.transaction.db.0"
    preallocated = log.stat().st_size
    with closing(replace(stack.settings.neo4j(), folder=None).connect()) as other:
        other.write("UNWIND range(1, 10000) AS at CREATE (:Counter {count: 0})")
        ballast.write_bytes(bytes(shutil.disk_usage(home).free - (50 << 10)))
        with pytest.raises(GraphMDLError):
            for _ in range(100):
                other.write("MATCH (counter:Counter) SET counter.count = counter.count + 1")
    assert log.stat().st_size > preallocated
    assert "No space left" in command_line("status", status=1)
    assert "0 MiB free" in command_line("up", status=1)

    ballast.unlink()
    with log.open("ab") as torn:  # An orderly stop would now have added bytes that make no sense there.
        torn.write(b"\xff" * 500_000)
    assert stack.up() == ["neo4j"]
    assert any("unfinished write" in report for report in reports)
    with Client() as client:
        assert content(read_graph(client.database, client.graph("kept"), View()).graph) == content(chains())
        assert summary_document(client.summary("kept")) == result
        assert client.load("next", chains(1), shared_database=True).vertices == 4
        assert len(client.database.read("MATCH (counter:Counter) RETURN DISTINCT counter.count")) == 1
