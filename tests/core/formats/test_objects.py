"""NetworkX and py2neo, in and out."""

import copy
from datetime import date

import networkx
import numpy as np
import pytest
from py2neo import Node, Relationship, Subgraph

from core.formats.samples import INPUTS, edges, everything, labels, properties, structure
from graphmdl.errors import InputError
from graphmdl.formats.py2neo_objects import patterns_to_py2neo, rewritten_to_py2neo, to_py2neo
from graphmdl.formats.reading import read
from graphmdl.model.attributes import to_networkx
from graphmdl.model.cover import singleton_cover
from graphmdl.summary import Summary


def test_a_digraph_keeps_its_direction_and_is_left_untouched():
    given = networkx.MultiDiGraph([(2, 1, {"label": "r"}), (2, 1, {"label": "r"}), (1, 1, {})])
    given.add_nodes_from([(1, {"labels": {"B", "A"}}), (2, {"label": 7, "age": 3})])
    before = copy.deepcopy(given)
    graph = read(given)
    assert structure(graph) == (
        True,
        {"1": ("A", "B"), "2": ("7",)},
        [("1", "", "1"), *[("2", "r", "1")] * 2],
    )
    assert networkx.utils.graphs_equal(given, before)
    assert not read(given, directed=False).directed


def test_a_list_is_a_collection_with_classes():
    graph = read([networkx.Graph([("a", "b")], **{"class": 1}), networkx.path_graph(1)])
    assert graph.ids == ["0:a", "0:b", "1:0"] and graph.classes == {"0": "1"}
    with pytest.raises(InputError, match="some of the graphs are directed"):
        read([networkx.path_graph(2), networkx.DiGraph([(0, 1)])])


def test_without_label_attributes_one_is_chosen():
    assert read(networkx.karate_club_graph()).label_names == ["Mr. Hi", "Officer"]


def test_nodes_that_are_written_alike_are_refused():
    with pytest.raises(InputError, match="both written '1'"):
        read(networkx.Graph([(1, "1")]))


def test_properties_become_what_neo4j_stores():
    given = networkx.Graph()
    values = {"none": None, "nan": float("nan"), "big": 2**70, "day": date(2020, 1, 2), "n": np.int8(3)}
    given.add_node("a", label="A", row=np.arange(2), **values)
    assert properties(read(given)) == {"a": {"row": [0, 1], "big": str(2**70), "day": "2020-01-02", "n": 3}}


@pytest.mark.parametrize("name", ["gspan", "admin", "apoc", "subdue", "tudataset", "turtle"])
def test_round_trips(name, read_text):
    graph = read_text(*INPUTS[name])
    assert everything(read(to_networkx(graph))) == everything(graph)
    assert structure(read(to_py2neo(graph), directed=graph.directed)) == structure(graph)


def test_py2neo_nodes_relationships_and_subgraphs():
    ann, shop = Node("Person", name="Ann"), Node("Shop", "Place", name="Corner")
    likes = Relationship(ann, "LIKES", shop, since=2001)
    assert labels(read(ann)) == labels(read(Subgraph([ann]))) == {"Ann": ("Person",)}
    for given in likes, likes | ann, [ann, likes, likes]:
        assert edges(read(given)) == [("Ann", "LIKES", "Corner")]
    assert read([likes, Relationship(ann, "LIKES", shop, since=2001)]).edge_count == 2


def test_py2neo_nodes_without_names_are_numbered_the_same_each_time():
    def chain():
        nodes = [Node("A") for _ in range(8)]
        return Subgraph(nodes, [Relationship(nodes[at], "NEXT", nodes[at + 1]) for at in range(7)])

    assert structure(read(chain())) == structure(read(chain()))


def test_py2neo_out_keeps_parallel_edges_patterns_and_ports(read_text):
    graph = read_text("a.csv", "a,r,b\na,r,b\nb,r,c\n")
    assert len(to_py2neo(graph).relationships) == 3
    summary = Summary.of_blocks(graph, singleton_cover(graph))
    (pattern,) = patterns_to_py2neo(summary.patterns)
    assert pattern.types() == {"r"} and len(pattern.nodes) == 2
    rewritten = rewritten_to_py2neo(summary)
    assert (len(rewritten.nodes), len(rewritten.relationships)) == (5, 5)
