"""A shape's Cypher finds just what its text says, on real Neo4j."""

import random

import networkx as nx
import pytest

import graphmdl
from graphmdl.schema.kinds import Membership
from graphmdl_cypher.matching import Scope, shape_query
from summaries import mixed_graph


def occurrences(summary, shape):
    """The slow twin: each set of edges that the shape's labels, kinds and edges describe."""
    graph, kinds = summary.graph, Membership(summary.graph, summary.schema().kinds)
    large, small = nx.DiGraph(), nx.DiGraph()
    for whole, edges in (large, graph.edges()), (small, shape.edges):
        for a, b, label in edges:
            whole.add_edge(a, b, labels={label, *whole.get_edge_data(a, b, {}).get("labels", ())})
    for vertex in large:
        large.nodes[vertex]["kinds"] = {name for name in kinds.number if kinds.vertices_of(name)[vertex]}
    for vertex in small:
        small.nodes[vertex].update(labels=set(shape.vertices[vertex]), one_of=set(shape.one_of[vertex]))

    def fits(found, wanted):
        return wanted["labels"] <= found["kinds"] and (
            not wanted["one_of"] or wanted["one_of"] & found["kinds"]
        )

    matcher = nx.isomorphism.DiGraphMatcher(large, small, fits, lambda a, b: b["labels"] <= a["labels"])
    return {
        tuple(graph.ids[v] for v in sorted(each, key=each.get))
        for each in matcher.subgraph_monomorphisms_iter()
    }


@pytest.mark.parametrize("has_labels", [True, False])
def test_a_shape_finds_what_it_says(client, has_labels):
    given = mixed_graph(random.Random(3), 280)
    if not has_labels:
        nx.set_node_attributes(given, [], "labels")
    summary = graphmdl.mine(given, jobs=1)
    client.load("g", summary.graph)
    assert any(place.inferred for shape in summary.shapes for place in shape.places)
    for shape in (shape for shape in summary.shapes if shape.edges):
        expected = occurrences(summary, shape)
        for scope in Scope("g"), Scope():
            query = shape_query(shape, scope, limit=None)
            found = {tuple(node["_mdl_id"] for node in record) for record in client.database.read(query)}
            assert found <= expected, query
            assert set(map(frozenset, found)) == set(map(frozenset, expected)), query


def test_a_result_with_earlier_shapes_answers_to_both_keys(client):
    client.load("g", mixed_graph(random.Random(3)))
    client.mine("g")
    shape = client.summary("g").shapes[0]
    matches = sorted(client.matches("g", shape.key, limit=None))
    client.database.write("MATCH (shape:MdlShape) SET shape.key = 'old' + shape.key REMOVE shape.caption")
    for key in shape.key, f"old{shape.key}":
        assert sorted(client.matches("g", key, limit=None)) == matches
        assert len(list(client.query("g", key, limit=None, as_shape=True))) == shape.usage
