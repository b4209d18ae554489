"""GML, Pajek, node-link JSON, SIF, and the forms of APOC's JSON."""

import json

import pytest

from core.formats.samples import APOC, INPUTS, edges, everything, labels, properties
from graphmdl.errors import InputError


def test_gml_keeps_vertices_of_one_name_and_parallel_edges(read_text):
    graph = read_text(*INPUTS["gml"])
    assert labels(graph) == {"1": ("Person",), "2": ("Place",)} and edges(graph) == [("1", "visits", "2")] * 2


def test_pajek_has_a_section_for_each_relation(read_text):
    graph = read_text(*INPUTS["pajek"])
    assert graph.directed and graph.vertex_count == 4 and not graph.label_names
    assert edges(graph) == [("Zoë's", "owns", "the mill"), ("the mill", "rents", "quay")]


@pytest.mark.parametrize("section", ["*Arcs\n1 2\n1 3", "*arcslist\n1 2 3", "*Matrix\n0 1 1\n0 0 0\n0 0 0"])
def test_pajek_vertices_of_one_name_stay_apart(section, read_text):
    graph = read_text("a.txt", f'*Vertices 3\n1 "x"\n2 "x"\n{section}\n')
    assert edges(graph) == [("1", "", "2"), ("1", "", "3")] and properties(graph)["2"] == {"name": "x"}


def test_node_link_json(read_text):
    assert edges(read_text(*INPUTS["node-link"])) == [("1", "fills", "Zoë")] * 2
    by_place = {"nodes": [{"name": "a"}, {"name": "b"}], "links": [{"source": 1, "target": 0}]}
    assert not read_text("d3.json", json.dumps(by_place)).directed
    assert edges(read_text("d3.json", json.dumps(by_place), directed=True)) == [("1", "", "0")]


def test_sif(read_text):
    graph = read_text(*INPUTS["sif"])
    assert graph.vertex_count == 4 and edges(graph) == [
        ("Zoë", "pp", "b"),
        ("Zoë", "pp", "c"),
        ("b", "pd", "c"),
    ]
    assert edges(read_text("a.sif", "a b\tbinds to\tc\n")) == [("a b", "binds to", "c")]


def test_all_forms_of_apoc_json_give_one_graph(read_text):
    rel, *nodes = map(json.loads, APOC.splitlines())
    by_id = {"nodes": {str(node["id"]): node for node in nodes}, "rels": {"0": rel}}
    for document in [rel, *nodes], {"nodes": nodes, "rels": [rel]}, by_id:
        assert everything(read_text("a.json", json.dumps(document, indent=1))) == everything(
            read_text("a.jsonl", APOC)
        )


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.net", "*Vertices 2\n*Arcs\n1 2\n*Edges\n1 2\n", "`directed=True` or `directed=False`"),
        ("a.net", "*Vertices 2\n*Arcs\n1 3\n", "unknown node '3'"),
        ("a.json", '{"nodes": [{"id": "a"}], "links": [{"source": "a", "target": 0}]}', "unknown node '0'"),
        ("a.json", '{"nodes": [{"id": "a"}, {"id": "a"}], "links": []}', "two nodes have the same `id`"),
        ("a.gml", "graph [ node [ id 1 ] edge [ source 1 target 2 ] ]", "undefined target 2"),
        ("a.sif", "a pp\n", "line 1: a relation without a target"),
    ],
)
def test_what_networkx_would_make_up_is_refused(name, text, message, read_text):
    with pytest.raises(InputError, match=message):
        read_text(name, text)
