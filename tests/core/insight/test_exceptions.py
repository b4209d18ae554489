import random

import networkx
import pytest

import graphmdl
from graphmdl.insight.costs import costs_of
from graphmdl.insight.documents import worst_of
from graphmdl.insight.exceptions import Exceptions
from graphmdl.insight.violations import violations_of
from graphmdl.model.cover import singleton_cover
from graphmdl.summary import Summary
from shops import Shop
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


def test_a_violation_leads_and_is_not_told_again_as_a_costly_edge():
    summary = named_films()
    first = violations_of(summary)["violations"][0]
    assert first["text"] == (
        'Movie "Film 1" -[ACTED_IN]-> Movie "Film 2" is of a new kind of link; '
        "only 1 of 101 ACTED_IN edges runs from a Movie to a Movie."
    )
    assert worst_of(summary, 5)["edges"] == []


def test_nothing_stands_out_in_clean_data():
    summary = Summary.of_blocks(graph := Shop().graph(), singleton_cover(graph))
    assert violations_of(summary)["violations"] == []
    assert worst_of(summary, 5) == {"edges": [], "vertices": [], "members": []}


def test_a_costly_edge_between_unusual_labels_is_listed_with_its_reason():
    homes = [["Person"], ["City", "Place"]], [(0, 1, "AT")], [[f"p{n}", f"c{n}"] for n in range(100)]
    seas = [["Ship"], ["Place", "Sea"]], [(0, 1, "ON")], [[f"s{n}", f"sea{n}"] for n in range(40)]
    summary = Summary.of_embeddings(
        True, [homes, seas, ([["Person"], []], [(0, 1, "AT")], [["odd", "sea0"]])]
    )
    [worst] = worst_of(summary, 5)["edges"]
    assert (worst.ids, worst.label) == (("odd", "sea0"), "AT")
    assert worst.reason == "Only 1 of 101 AT edges runs from Person to Place:Sea."
    assert worst.bits > 5 * worst.usual_bits


def test_a_vertex_without_edges_is_an_exception_where_its_like_have_some():
    worst = Exceptions(films([([["Person"]], [], [["hermit"]])])).worst("vertices", 3)
    assert [(each.ids, each.reason) for each in worst] == [
        (("hermit",), "It has no edges, where all 101 others like it have some.")
    ]


def test_the_odd_molecule_comes_first():
    worst = worst_of(acids(), 1)
    assert worst["members"][0].ids == ("9",)
    assert worst["members"][0].reason == (
        "It has N, Se, which few others have; all its 3 edges (mostly single) are in no common pattern."
    )
    assert worst["edges"][0].reason.startswith("The graph has only 1 triple bond")


def test_a_graph_without_edges_or_members_has_none_of_those_to_list():
    worst = worst_of(Summary.of_embeddings(False, [([["A"]], [], [["a"], ["b"]])]), 5)
    assert worst == {"edges": [], "vertices": [], "members": []}
