import random
import threading
from pathlib import Path

import orjson
import pytest

from databases import chains, label_counts
from graphmdl import InputError, View, mine, read
from graphmdl.schema.inference import schema_of
from graphmdl.schema.properties import Withheld, type_name
from graphmdl.summary_file import summary_document
from graphmdl_cypher.drafts import drafting
from graphmdl_cypher.graphs.reading import read_attached
from graphmdl_cypher.records import Hashes, Inspection
from graphmdl_cypher.results.writing import Result, write_result
from graphmdl_service.cli.remote import read_database

SHOP = """UNWIND range(1, 12) AS i
          CREATE (:Buyer {id: i, name: 'b' + i})-[:PLACED]->(:Order {id: i})-[:HOLDS]->(:Item)"""


def dump(client):
    own = "none(label IN labels(%s) WHERE label STARTS WITH 'Mdl')"
    queries = (
        f"MATCH (n) WHERE {own % 'n'} RETURN elementId(n), labels(n), properties(n), COUNT {{ (n)--() }}",
        f"MATCH (a)-[r]->(b) WHERE {own % 'b'} RETURN elementId(r), elementId(b), type(r), properties(r)",
        "SHOW INDEXES YIELD name, labelsOrTypes, properties WHERE NOT name STARTS WITH 'mdl_'",
    )
    return [sorted(map(repr, client.database.read(query))) for query in queries]


def test_movies_is_mined_in_place_and_left_as_it_was(client, data):
    for statement in (data / "property/movies/movies.cypher").read_text().split(";\n"):
        if statement.strip():
            client.database.write(statement)
    before = dump(client)
    client.attach("movies")
    first, second = client.mine("movies"), client.mine("movies")
    assert (second.graph.vertex_count, second.graph.edge_count) == (171, 253)
    assert first.bits == second.bits
    assert "Keanu Reeves" in second.graph.ids
    assert second.findings["filled"]
    for row in second.patterns:
        assert [each.is_current for each in client.query("movies", row.key)] == [True] * row.usage
        assert next(client.matches("movies", row.key, limit=1))
    assert dump(client) == before
    client.drop("movies")
    assert dump(client) == before
    assert not label_counts(client)


def test_nothing_of_ours_is_mined_or_matched_and_only_link_touches_their_nodes(client):
    client.database.write("CREATE (:A)-[:x]->(:B), ()")
    client.load("loaded", chains(), shared_database=True)
    client.mine("loaded")
    client.attach("own")
    before = dump(client)
    summary = client.mine("own")
    assert (summary.graph.vertex_count, dump(client)) == (3, before)
    for row in summary.patterns:
        assert {id for ids in client.matches("own", row.key) for id in ids} <= set(summary.graph.ids)
    client.mine("own", link=True)
    linked = client.mine("own", link=True)  # Only the current result is linked.
    covers = client.database.read("MATCH ()-[:MDL_COVERS]->(n) WHERE NOT n:MdlVertex RETURN count(*)")[0][0]
    assert covers == sum(row.images.size for row in linked.patterns)
    client.mine("own")
    assert dump(client) == before
    client.mine("own", link=True)
    client.drop("own")
    assert dump(client) == before


def test_link_passes_over_a_node_that_has_become_another_since_the_read(client):
    client.database.write(SHOP)
    for label in "Buyer", "Order":
        client.database.write(f"CREATE CONSTRAINT FOR (n:{label}) REQUIRE n.id IS UNIQUE")
    graph = client.attach("shop")
    snapshot = read_attached(client.database, View())
    result = Result.of(
        mine(snapshot.graph), snapshot, graph.scope(View()), Hashes("", ""), Inspection([], [], {})
    )
    client.database.write("MATCH (n:Buyer {id: 11}) DETACH DELETE n")
    client.database.write("MATCH (n:Buyer {id: 1}) SET n.id = 11")
    with drafting(client.database, "draft", "shop") as draft:
        write_result(draft, result, True, lambda progress: None)
    unlinked = "MATCH (n:Buyer|Order|Item) WHERE NOT ()-[:MDL_COVERS]->(n) RETURN n.name"
    assert [name for (name,) in client.database.read(unlinked)] == ["b1"]


def test_nodes_are_named_by_constraints_or_a_key(client):
    client.database.write(SHOP)
    for label in "Buyer", "Order":
        client.database.write(f"CREATE CONSTRAINT FOR (n:{label}) REQUIRE n.id IS UNIQUE")
    client.attach("shop")
    summary = client.mine("shop")
    assert {"Buyer:1", "Order:1"} <= set(summary.graph.ids)
    assert all(each.is_current for each in client.query("shop", summary.patterns[0].key))
    part = read_attached(client.database, View(labels=["Buyer", "Order"], types=["PLACED"]), "name").graph
    assert (part.vertex_count, part.edge_count) == (24, 12)
    assert {"b1", "1"} <= set(part.ids)
    client.database.write("CREATE (:Buyer {name: 'b1'})")
    with pytest.raises(InputError, match="`key` 'name' is not unique"):
        read_attached(client.database, View(), "name")
    with pytest.raises(InputError, match="no label 'Byer'"):
        client.attach("shop", View(labels=["Byer"]))


def test_an_embedding_that_no_longer_holds_is_not_current(client):
    client.database.write(SHOP)
    client.database.write("MATCH (n:Item) SET n.kind = 'book'")
    client.attach("shop", View(values=["kind"]))
    row = client.mine("shop").patterns[0]
    assert (len(row.vertices), row.usage) == (3, 12)
    client.database.write("MATCH (n:Buyer {id: 1}) DETACH DELETE n")
    client.database.write("MATCH (n:Buyer {id: 2}) REMOVE n:Buyer")
    client.database.write("MATCH (:Order {id: 3})-[r]->() DELETE r")
    client.database.write("MATCH (:Order {id: 4})-->(n) SET n.kind = point({x: 1, y: 2})")
    assert sum(each.is_current for each in client.query("shop", row.key)) == 8


def test_dates_can_be_labels_and_other_values_do_no_harm(client):
    client.database.write(
        """CREATE (:E {at: date('2020-01-02'), name: point({x: 1, y: 2})}),
                  (:E {at: '2020-01-02', name: $raw}),
                  (:E {at: datetime('2020-01-02T03:04[Europe/Berlin]')}), (:E {at: [duration('P1M2DT3S')]}),
                  (:E {at: localtime('03:04')}), (:E {at: datetime('2020-01-02T03:04Z')}),
                  (:E {at: time('03:04+02:00')}),
                  (:E {at: localdatetime('2020-01-02T03:04:05.123456789')}),
                  (:E {at: date('+10000-01-01'), name: date('+10000-01-01')}),
                  (:E {at: [datetime('1800-01-01T00:00[Europe/Amsterdam]')]})""",
        raw=b"\0\1",
    )
    client.attach("g", View(values=["at"]))
    summary = client.mine("g")
    assert orjson.dumps(summary_document(summary))
    dated = [row for row in summary.patterns if row.vertices != (("E",),)]
    assert len(dated) == 10
    for row in dated:
        assert list(client.matches("g", row.key)) == row.embeddings, row.vertices
        assert [each.is_current for each in client.query("g", row.key)] == [True]
    assert '.at=date("+10000-01-01")' in summary.graph.label_names
    assert "+10000-01-01" in summary.findings["names"].values()
    for kind in "point", "binary":
        with pytest.raises(InputError, match=f"{kind} values, which cannot be labels"):
            read_attached(client.database, View(values=["name"]))
        client.database.write("MATCH (n:E) WHERE n.name IS :: POINT REMOVE n.name")


def test_lists_and_long_texts_stay_in_the_database(client):
    held = {
        "id": 7,
        "size": [1.5],
        "title": ["x" * 9000],
        "text": "y" * 9000,
        "vector": [0.5] * 1000,
        "ok": False,
    }
    create = "CREATE (n:Doc)-[r:CITES {at: date('2020-01-02'), why: $held.text}]->(n) SET n = $held"
    client.database.write(create, held=held)
    graph = read_attached(client.database, View(values=["size"]), "id").graph
    stand_ins = {"title": ["x" * 201], "text": Withheld("STRING"), "vector": Withheld("LIST")}
    assert list(graph.properties) == [held | stand_ins]
    assert list(graph.edge_properties) == [{"at": "2020-01-02", "why": Withheld("STRING")}]
    assert type_name(graph.edge_properties[0]["at"]) == "DATE"


@pytest.mark.parametrize("pattern", ["festival.ttl", "shop.*.csv", "sentences.conllu"])
def test_a_file_and_its_loaded_copy_have_the_same_schema(client, pattern):
    graph = read(sorted((Path(__file__).parents[2] / "examples").glob(pattern)))
    client.load("g", graph)
    assert schema_of(client.read("g").graph).as_json() == schema_of(graph).as_json()


def test_a_graph_read_while_others_write_is_consistent(client):
    create = "UNWIND range(1, $count) AS i CREATE (a:A {i: i})-[:x]->(:B {i: i})-[:y]->(a)"
    client.database.write(create, count=3000)
    done = threading.Event()

    def churn():
        rng = random.Random(0)
        while not done.is_set():
            delete = "MATCH (a:A)-->(b) WITH a, b SKIP $skip LIMIT 200 DETACH DELETE a, b"
            client.database.write(delete, skip=rng.randrange(2800))
            client.database.write(create, count=200)

    writer = threading.Thread(target=churn)
    writer.start()
    try:
        graphs = [read_attached(client.database, View(keys=True)).graph for _ in range(8)]
    finally:
        done.set()
        writer.join()
    for graph in graphs:
        assert set(graph.labels) == {(".i", "A"), (".i", "B")}
        kinds = {graph.labels[a][1] + label + graph.labels[b][1] for a, b, label in graph.edges()}
        assert (kinds, graph.degrees.max()) == ({"AxB", "ByA"}, 2)


def test_reading_by_address_writes_nothing(client):
    client.database.write(SHOP)
    assert read_database(client.database.uri, View(keys=True)).label_names[:2] == [".id", ".name"]
    assert not label_counts(client)
    with pytest.raises(InputError, match="not in the address") as refusal:
        read_database(client.database.uri.replace("://", "://neo4j:secret@"), View())
    assert "secret" not in str(refusal.value)
