import random

import networkx
import pytest

import graphmdl
from graphmdl.insight.costs import costs_of
from graphmdl.insight.documents import worst_of
from graphmdl.insight.exceptions import Exceptions
from graphmdl.summary import Summary
from summaries import acids, films, hostile, named_films


def universal_bits(number):
    length = (number + 1).bit_length() - 1
    return length + 2 * ((length + 1).bit_length() - 1) + 1


def tangle(directed):
    """With loops, parallel edges and vertices that have no edge or no label."""
    rng, graph = random.Random(3), networkx.MultiDiGraph() if directed else networkx.MultiGraph()
    graph.add_nodes_from((v, {"labels": rng.sample("ABC", rng.randrange(3))}) for v in range(60))
    graph.add_edges_from((*rng.choices(range(25), k=2), {"label": rng.choice("rs")}) for _ in range(200))
    return graphmdl.mine(graph)


@pytest.mark.parametrize("make", [films, acids, hostile, lambda: tangle(True), lambda: tangle(False)])
def test_the_costs_add_up_to_the_description_length(make):
    summary = make()
    costs = costs_of(summary)
    rest = universal_bits(int(summary.is_port.sum()))
    assert costs.edge_bits.sum() + costs.vertex_bits.sum() + rest == pytest.approx(summary.bits.total)
    for (source, target, label), number in zip(summary.graph.edges(), costs.edge_rows, strict=True):
        row = summary.patterns[number]
        spelled = [({image[a], image[b]}, own) for image in row.images.tolist() for a, b, own in row.edges]
        assert ({source, target}, label) in spelled
    for outliers in worst_of(summary, 1000).values():
        bits = [round(each.bits, 6) for each in outliers]
        assert bits == sorted(bits, reverse=True)


def test_the_wrong_edge_comes_first_with_its_ids_names_and_reason():
    worst = worst_of(named_films(), 1)["edges"][0]
    assert (worst.ids, worst.label) == (("m1", "m2"), "ACTED_IN")
    assert worst.subject == 'Movie "Film 1" -[ACTED_IN]-> Movie "Film 2"'
    assert (
        worst.reason == "Only 1 of 101 ACTED_IN edges runs from Movie to Movie; it is in no larger pattern."
    )
    assert worst.bits > 5 * worst.usual_bits


def test_a_second_edge_where_one_is_usual_is_named():
    homes = [["Person"], ["Home"]], [(0, 1, "AT")], [[f"p{n}", f"h{n}"] for n in range(100)]
    summary = Summary.of_embeddings(True, [homes, ([[], []], [(0, 1, "AT")], [["p0", "h1"]])])
    assert (
        "source has 2 AT edges, where nearly all others have one" in worst_of(summary, 1)["edges"][0].reason
    )


def test_a_hub_is_no_exception_for_its_size_but_a_vertex_without_edges_is():
    worst = Exceptions(films([([["Person"]], [], [["hermit"]]), ([["Ghost"]], [], [["g"]])])).worst(
        "vertices", 3
    )
    assert (worst[0].ids, worst[0].label) == (("g",), "Ghost")
    assert "it has no edges" in worst[0].reason
    assert ("ann",) not in [each.ids for each in worst]


def test_the_odd_molecule_comes_first():
    worst = worst_of(acids(), 1)
    assert worst["members"][0].ids == ("9",)
    assert worst["members"][0].reason.startswith("All its 3 edges (mostly single) are in no larger pattern")
    assert worst["edges"][0].reason.startswith("The graph has only 1 triple bond")


def test_a_graph_without_edges_or_members_has_none_of_those_to_list():
    worst = worst_of(Summary.of_embeddings(False, [([["A"]], [], [["a"], ["b"]])]), 5)
    assert worst == {"edges": [], "vertices": [], "members": []}
