"""Loads that meet a limit of the server, a constraint of the user's, or an outage."""

import socket
import threading
import time
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from urllib.parse import urlsplit

import pytest

from databases import assert_nothing_stray, chains, content, graph_of, label_counts
from graphmdl import View, Watch
from graphmdl.errors import ConflictError, TooLargeError
from graphmdl_cypher.drafts import Draft
from graphmdl_cypher.graphs import sizing
from graphmdl_cypher.graphs.loading import load_graph
from graphmdl_cypher.graphs.reading import read_graph

COMMIT = b"\x00\x02\xb0\x12"  # Bolt's message, in a chunk of its own.


def people(*numbers):
    """A ring in which each person and each relationship has a number."""
    edges = [(at, (at + 1) % len(numbers), "KNOWS", {"number": number}) for at, number in enumerate(numbers)]
    return graph_of([["Person"]] * len(numbers), edges, properties=[{"number": each} for each in numbers])


def test_large_values_are_written_and_deleted_in_small_batches(client, monkeypatch):
    writes, writing_once = [], Draft.writing_once
    monkeypatch.setattr(Draft, "writing_once", lambda *given: writes.append(1) or writing_once(*given))
    monkeypatch.setattr(sizing, "_DELETION_BYTES", 4 << 20)
    text = {"text": "x" * (1 << 20)}
    client.load("g", graph_of([[]] * 9, [(0, 1, "r")], properties=[text] * 9))
    assert len(writes) == 3 + 1
    assert client.database.read("MATCH (graph:MdlGraph) RETURN graph.deletionBatch")[0][0] == 3
    client.drop("g")
    assert not label_counts(client)


def test_a_load_does_not_use_up_the_relationship_types(client):
    with pytest.raises(TooLargeError, match=r"has 65,536 new edge types.*`types`"):
        client.load("g", graph_of([[], []], [(0, 1, f"type{at}") for at in range(65_536)]))
    assert not label_counts(client)


def test_a_reload_keeps_to_the_users_uniqueness_constraints(client):
    def numbers():
        query = "MATCH (n:Person)-[r:KNOWS]->() RETURN n.number, properties(r), labels(n) ORDER BY n.number"
        return [(number, held, sorted(labels)) for number, held, labels in client.database.read(query)]

    client.load("g", people(1, 2, 3))
    client.database.write("CREATE CONSTRAINT FOR (n:Person) REQUIRE n.number IS UNIQUE")
    client.database.write("CREATE CONSTRAINT FOR ()-[r:KNOWS]-() REQUIRE r.number IS UNIQUE")
    client.load("g", people(2, 3, 4))
    expected = [(number, {"number": number}, ["MdlVertex", "Person"]) for number in (2, 3, 4)]
    assert numbers() == expected
    with pytest.raises(ConflictError, match=r"a constraint .* `Person` and property `number` = 5"):
        client.load("g", people(5, 5))
    assert numbers() == expected
    assert_nothing_stray(client)


@contextmanager
def unreliable_relay(uri, is_armed, outage_seconds):
    """A way to the real server. Once armed, it loses the answer to every other commit, and is then away."""
    server, cuts = urlsplit(uri), []

    def pass_on(source, target, is_cut, is_request):
        with suppress(OSError), source, target:
            while data := source.recv(1 << 16):
                if is_cut.is_set():
                    break
                if is_request and is_armed.is_set() and COMMIT in data:
                    cuts.append(None if cuts and cuts[-1] else time.monotonic())
                    if cuts[-1]:
                        is_cut.set()
                target.sendall(data)
            target.shutdown(socket.SHUT_RDWR)

    def accept(listener):
        with suppress(OSError):
            while near := listener.accept()[0]:
                if cuts and time.monotonic() < cuts[0] + outage_seconds:
                    near.close()
                    continue
                far, is_cut = socket.create_connection((server.hostname, server.port)), threading.Event()
                for way in (near, far, is_cut, True), (far, near, is_cut, False):
                    threading.Thread(target=pass_on, args=way, daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=accept, args=[listener], daemon=True).start()
        yield f"bolt://127.0.0.1:{listener.getsockname()[1]}", cuts
        listener.shutdown(socket.SHUT_RDWR)


def test_a_load_outlasts_an_outage_and_writes_nothing_twice_when_commits_go_unanswered(client):
    access, is_armed = client.settings.neo4j(), threading.Event()
    with (
        unreliable_relay(access.uri, is_armed, outage_seconds=0.5) as (uri, cuts),
        closing(replace(access, uri=uri).connect(retry_seconds=0)) as database,
    ):
        load_graph(database, "g", chains(), View(), False, Watch(lambda progress: is_armed.set()))
    assert len(list(filter(None, cuts))) >= 3  # The nodes, the relationships and the switch.
    assert content(read_graph(client.database, client.graph("g"), View()).graph) == content(chains())
    assert_nothing_stray(client)
