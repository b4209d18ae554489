"""The Cypher of each violation returns just the vertices that the check found in memory."""

from dataclasses import replace
from itertools import chain

import pytest

from graphmdl.arrays import Coded
from graphmdl.checking.checker import check_graph
from graphmdl.checking.statements import CHECKS
from graphmdl.insight.changes.edits import Edits
from graphmdl.schema.inference import schema_of
from graphmdl_cypher.checking.queries import with_queries
from shops import ERRORS, Shop


def faulty_shop():
    """With every error, and with what the schema of `layered_shop` needs to break its other statements."""
    shop = layered_shop()
    for make, *_ in ERRORS.values():
        make(shop)
    shop.relabel("customer3", "Customer")
    shop.add("nameless")
    shop.join("nameless", "LIVES_IN", "city1")
    shop.join("customer3", "KNOWS", "customer3")
    shop.join(*shop.cut("order71", "HOLDS")[:3], quantity=[1.5])
    return shop


def layered_shop():
    shop = Shop()
    for id, ((label,), _) in shop.vertices.items():
        if label in ("Customer", "Supplier"):
            shop.relabel(id, label, "Party")
    return shop


def unlabelled(shop):
    for id in shop.vertices:
        shop.relabel(id)
    return shop


def hostile(graph):
    def twisted(name):
        return f"{name[:2]}`\\u0060' {name[2:]}"

    def rekeyed(column):
        return [{twisted(key): value for key, value in held.items()} for held in column]

    return replace(
        graph,
        labels=Coded([tuple(map(twisted, each)) for each in graph.labels.values], graph.labels.codes),
        edge_labels=Coded(list(map(twisted, graph.edge_labels.values)), graph.edge_labels.codes),
        properties=rekeyed(graph.properties),
        edge_properties=rekeyed(graph.edge_properties),
    )


def compare(client, name, clean, id_key, is_sampled=False):
    """Returns the checks that were compared."""
    stored, graph = client.graph(name), client.read(name).graph
    schema = schema_of(clean).as_json()
    for link in schema["links"]:
        for each in link["properties"]:
            each["unique"] = True
    verdict = with_queries(check_graph(graph, schema).as_json(), stored.scope(stored.view))
    # Planning a query takes longer than all else here, so a sample has two of each check.
    firsts = [[each for each in verdict["violations"] if each["check"] == check][:2] for check in CHECKS]
    for each in chain(*firsts) if is_sampled else verdict["violations"]:
        rows = client.database.read(each["cypher"])
        assert sorted(node[id_key] for (node,) in rows) == sorted(each["ids"]), each["cypher"]
    return {each["check"] for each in verdict["violations"]}


def test_in_a_loaded_graph_beside_another(client):
    client.load("other", Shop(orders=5).graph())
    client.load("shop", faulty_shop().graph())
    assert compare(client, "shop", layered_shop().graph(), "_mdl_id") == set(CHECKS)


@pytest.mark.parametrize(
    "make",
    [
        lambda shop: shop.graph(directed=False),
        lambda shop: hostile(shop.graph()),
        lambda shop: unlabelled(shop).graph(),
    ],
    ids=["undirected", "hostile names", "inferred kinds"],
)
def test_in_other_loaded_graphs(client, make):
    client.load("shop", make(faulty_shop()))
    assert len(compare(client, "shop", make(layered_shop()), "_mdl_id", is_sampled=True)) >= 6


def test_in_attached_data_beside_a_loaded_graph(client):
    client.load("shop", faulty_shop().graph())
    version = client.graph("shop").version
    client.database.write(
        """MATCH (n:MdlVertex {_mdl_version: $version}) SET n.id = n._mdl_id
           REMOVE n:MdlVertex, n._mdl_id, n._mdl_version, n._mdl_graph""",
        version=version,
    )
    client.load("other", Shop(orders=5).graph(), shared_database=True)
    client.attach("live", key="id")
    assert compare(client, "live", layered_shop().graph(), "id") == set(CHECKS)


def test_an_attached_node_keeps_its_identity_when_its_labels_change(client):
    client.database.write(
        "UNWIND range(1, 3) AS n CREATE (:Order {id: n})-[:HOLDS]->(:Product {id: n})<-[:BY]-(:Maker {id: n})"
    )
    client.attach("live", key="id")
    old = client.read("live").graph
    client.database.write(
        "MATCH (a:Product {id: 1}), (b:Order {id: 2}) SET a:Archived, b:Return REMOVE b:Order"
    )
    edits = Edits(old, client.read("live").graph, {}, {})
    assert edits.vertex_counts() == {"old": 9, "new": 9, "added": 0, "removed": 0, "relabelled": 2}
    assert edits.edge_counts() == {"old": 6, "new": 6, "added": 0, "removed": 0}
