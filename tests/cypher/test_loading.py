import signal
import subprocess
import sys

import networkx as nx
import pytest

import graphmdl
from databases import assert_nothing_stray, chains, content, graph_of, label_counts, until
from graphmdl import GraphMDLError, InputError, View, Watch
from graphmdl.schema.properties import Withheld
from graphmdl_cypher import drafts
from graphmdl_cypher.graphs import loading
from graphmdl_cypher.graphs.reading import read_graph

KILLED_LOAD = """
import os, signal, networkx, graphmdl, graphmdl_service
def die(progress):
    if progress.phase == "writing relationships":
        os.kill(os.getpid(), signal.SIGKILL)
graphmdl_service.Client().load("g", networkx.path_graph(50), watch=graphmdl.Watch(die))
"""


def read_back(client, name):
    return read_graph(client.database, client.graph(name), View()).graph


def test_any_label_and_property_survives(client):
    names = ["a`b", "c\\d", "\\u0060", "", "\0", "MdlGraph", "MdlVertex", "MDL_EDGE", "_mdl_id", "x" * 70_000]
    edges = [(at, (at + 1) % len(names), name, {name: at}) for at, name in enumerate(names)]
    graph = graph_of([[name] for name in names], edges, properties=[{name: [name]} for name in names])
    client.load("g", graph)
    assert content(read_back(client, "g")) == content(graph)
    valued = read_graph(client.database, client.graph("g"), View(values=names[:-2])).graph
    assert valued.properties == [*graph.properties[:-2], *({name: Withheld("LIST")} for name in names[-2:])]
    assert content(client.mine("g").decoded_graph()) == content(graph)
    query = "MATCH (n)-[r]->() WHERE $name IN labels(n) RETURN type(r), r[$name]"
    assert list(client.database.read(query, name="c\\d")[0]) == ["c\\d", 1]
    assert_nothing_stray(client)


def test_graphs_share_a_database_and_a_reload_replaces_one(client):
    collection = graphmdl.read([nx.cycle_graph(3), nx.path_graph(4)])
    client.load("first", chains(3))
    client.load("second", chains(4))
    client.load("first", collection)
    assert content(read_back(client, "first")) == content(collection)
    assert content(read_back(client, "second")) == content(chains(4))
    assert_nothing_stray(client)
    client.drop("first")
    assert label_counts(client) == {"MdlGraph": 1, "MdlVertex": 13}


def test_a_load_that_fails_or_is_killed_leaves_the_earlier_version(client):
    client.load("g", chains())
    with pytest.raises(InputError, match="not valid Unicode"):
        client.load("g", graph_of([[], []], [(0, 1, "r", {"text": "\ud800"})]))
    assert_nothing_stray(client)
    assert subprocess.run([sys.executable, "-c", KILLED_LOAD]).returncode == -signal.SIGKILL
    assert label_counts(client)["MdlVertex"] == 91 + 50
    assert content(read_back(client, "g")) == content(chains())
    client.database.write("MATCH (draft:MdlDraft) SET draft.touchedAt = 0")  # Time passes.
    until(lambda: not label_counts(client)["MdlDraft"])
    assert_nothing_stray(client)


def test_of_two_loads_at_once_the_later_wins(client):
    def overtake(progress):
        if progress.phase == "writing relationships":
            client.load("g", chains(2))

    with pytest.raises(GraphMDLError, match="a later load"):
        client.load("g", chains(5), watch=Watch(overtake))
    assert content(read_back(client, "g")) == content(chains(2))
    assert_nothing_stray(client)


def test_a_database_with_other_data_is_refused_unless_shared(client):
    client.database.write("CREATE (:Customer)")
    with pytest.raises(InputError, match="`shared_database=True`"):
        client.load("g", chains(1))
    assert not label_counts(client)
    assert client.load("g", chains(1), shared_database=True).vertices == 4
    with pytest.raises(InputError, match="is loaded"):
        client.attach("g")


def test_a_graph_of_many_batches_is_loaded_mined_and_dropped(client, monkeypatch):
    """Its hub has more relationships than one transaction deletes."""
    for module in loading, drafts:
        monkeypatch.setattr(module, "BATCH", 10)
    client.load("g", graph := chains(55))
    assert content(read_back(client, "g")) == content(graph)
    summary = client.mine("g")
    covers = client.database.read(
        "MATCH (e)-[r:MDL_COVERS]->(n) RETURN e.vertices[r.index] = n._mdl_id, count(*)"
    )
    assert list(map(tuple, covers)) == [(True, sum(row.images.size for row in summary.patterns))]
    client.drop("g")
    assert not label_counts(client)


def test_a_relationship_of_the_users_is_never_deleted_with_loaded_nodes(client):
    client.load("g", chains())
    client.database.write("MATCH (hub:Hub) CREATE (:Note)-[:ABOUT]->(hub)")
    before = label_counts(client)
    with pytest.raises(InputError, match="ABOUT"):
        client.load("g", chains(2), shared_database=True)
    with pytest.raises(InputError, match="ABOUT"):
        client.drop("g")
    assert label_counts(client) == before
    assert client.database.write("MATCH (:Note)-[r]->(:Hub) DELETE r RETURN count(r)")[0][0] == 1
    client.drop("g")
    assert not label_counts(client)
