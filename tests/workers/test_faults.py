"""Real faults on real servers. Each ends in exactly one whole result, or in a failure with its reason."""

import shutil
import threading
from contextlib import contextmanager

import pytest

from databases import assert_nothing_stray, chains, content, label_counts, tangle, until
from graphmdl import GraphMDLError, MiningOptions, Watch
from graphmdl_cypher import runs
from graphmdl_cypher.drafts import SupersededError, drafting
from graphmdl_cypher.records import RunRequest
from graphmdl_service import Client
from graphmdl_workers.broker import RUN_TASK
from graphmdl_workers.settings import Settings

WORKERS = ("worker-1", "worker-2")
ENDLESS = MiningOptions(improve_for=600, jobs=1)
GRAPH = tangle(60)


@pytest.fixture
def hasty(client, stack):
    """A client whose runs are soon taken from a silent worker, with the graph `g`."""
    client.load("g", GRAPH)
    with Client(Settings(lease_seconds=3)) as hasty:
        yield hasty
    stack.up()


def searching(client, starts=1):
    """With two starts, the other worker helps."""
    run = client.submit("g", ENDLESS, starts=starts)
    until(lambda: client.run(run.id).phase == "improving")
    return run.id


@contextmanager
def hub_locked(client):
    """Holds up a worker in the middle of its writing."""
    held, released = threading.Event(), threading.Event()

    def hold(tx):
        tx.run("MATCH (hub:Hub) SET hub.held = true REMOVE hub.held").consume()
        held.set()
        released.wait(120)

    holder = threading.Thread(target=client.database.writing, args=[hold])
    holder.start()
    held.wait(120)
    try:
        yield
    finally:
        released.set()
        holder.join()


def assert_published_once(client, id):
    run = client.wait(id, timeout=120)
    assert run.status == "finished", run
    assert content(client.summary("g").decoded_graph()) == content(GRAPH)
    assert label_counts(client)["MdlCodeTable"] == 1
    assert_nothing_stray(client)
    return run


def test_a_worker_killed_while_searching_and_again_while_writing(hasty, stack):
    id = searching(hasty)
    stack.kill(*WORKERS)
    until(lambda: hasty.run(id).status == "queued")  # Even with no worker left.
    with hasty.broker.redis() as redis:
        redis.flushall()  # The workers' last sign of life need not expire by itself.
    with pytest.raises(GraphMDLError, match="no worker is running"):
        hasty.wait(id, patience=0)
    with hub_locked(hasty):
        finite = RunRequest().stored()["request"]  # So that the next attempts end by themselves.
        hasty.database.write("MATCH (run:MdlRun {id: $id}) SET run.request = $finite", id=id, finite=finite)
        stack.start(WORKERS[0])
        until(lambda: label_counts(hasty)["MdlPattern"])
        assert hasty.graph("g").current_run is None
        stack.kill(WORKERS[0])
    stack.start(*WORKERS)
    until(lambda: label_counts(hasty)["MdlCodeTable"])  # The workers recover it unasked.
    assert assert_published_once(hasty, id).attempts == 3


def test_redis_restarted_empty_loses_no_run(hasty, stack):
    first = searching(hasty, starts=2)
    stack.kill("redis")
    shutil.rmtree(stack.settings.home / "redis")
    hasty.load("other", chains(3))
    second = hasty.submit("other")
    with pytest.raises(GraphMDLError, match="Redis does not answer"):
        hasty.wait(second.id, patience=0)
    stack.start("redis")
    hasty.cancel(first, keep_best=True)
    assert hasty.wait(second.id, timeout=120).status == "finished"
    hasty.drop("other")
    assert_published_once(hasty, first)


def test_a_task_sent_twice_publishes_once(client):
    client.load("g", GRAPH)
    id = client.submit("g").id
    client.broker.send(RUN_TASK, id)
    client.wait(id)
    client.broker.send(RUN_TASK, id)
    until(client.broker.is_empty)
    assert assert_published_once(client, id).attempts == 1


def test_cancelling_keeps_the_current_result(client):
    client.load("g", GRAPH)
    first = client.wait(client.submit("g").id).id
    running, queued = searching(client, starts=2), client.submit("g").id
    assert client.cancel(queued).status == "cancelled"
    client.cancel(running)
    assert client.wait(running, timeout=60).status == "cancelled"
    assert client.graph("g").current_run == first
    assert_published_once(client, first)


def test_dropping_a_graph_ends_its_run(client):
    client.load("g", GRAPH)
    with hub_locked(client):
        client.submit("g")
        until(lambda: label_counts(client)["MdlEmbedding"])
        dropping = threading.Thread(target=client.drop, args=["g"])
        dropping.start()
        until(lambda: not client.graphs(), seconds=60)  # Before the hub's lock gives way.
    dropping.join()
    until(lambda: not label_counts(client))


def test_a_run_whose_workers_keep_dying_fails_and_its_last_worker_is_fenced_off(client):
    client.load("g", GRAPH)
    first = searching(client)  # Keeps the workers off the second.
    id = runs.queue_run(client.database, "g", RunRequest(), 30).id
    assert runs.claim(client.database, id) is None
    client.database.write(
        """MATCH (run:MdlRun {id: $id})
           SET run += {status: 'running', owner: 'lost', attempts: 3, leaseUntil: timestamp() + 600000}""",
        id=id,
    )
    with pytest.raises(SupersededError), drafting(client.database, "lost", "g", id) as draft:
        client.database.write("MATCH (run:MdlRun {id: $id}) SET run.leaseUntil = 0", id=id)
        run = client.wait(id, timeout=60)
        draft.writing(lambda tx: tx.run("CREATE (:MdlPort)").consume())
    assert run.status == "failed"
    assert "worker was lost" in run.error
    client.cancel(first, keep_best=True)
    assert_published_once(client, first)


def test_a_lost_run_that_was_asked_to_stop_is_not_tried_again(client):
    client.load("g", GRAPH)
    first = searching(client)  # Keeps the workers off the second.
    id = runs.queue_run(client.database, "g", RunRequest(), 30).id
    lost = "{status: 'running', owner: 'lost', attempts: 1, leaseUntil: 0, stop: 'publish'}"
    client.database.write(f"MATCH (run:MdlRun {{id: $id}}) SET run += {lost}", id=id)
    assert client.wait(id, timeout=60).status == "cancelled"
    client.cancel(first, keep_best=True)
    assert_published_once(client, first)


def test_neo4j_restarted_in_mid_run(hasty, stack):
    """Last, since Neo4j is slow for a while after a start."""
    id = searching(hasty)
    stack.kill("neo4j")
    stack.start("neo4j")
    until(lambda: (run := hasty.run(id)).phase == "improving" and not run.is_lost)
    watch = Watch()
    watch.stop.set()
    hasty.wait(id, watch, timeout=120)
    assert_published_once(hasty, id)
