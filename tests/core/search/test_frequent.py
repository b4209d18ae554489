from random import Random

import pytest

import graphmdl
import naive_selection as naive
from graphmdl import InputError, MiningOptions, Pattern, Watch
from graphmdl.search.frequent import driver


def frequent(graph, min_support, **options):
    found = driver.frequent_subgraphs(graph, MiningOptions(min_support=min_support, **options), Watch())
    supports = dict(zip(found.patterns(graph), found.supports.tolist(), strict=True))
    assert len(supports) == len(found.supports)
    return supports


@pytest.mark.parametrize("seed", range(24))
def test_patterns_and_supports_are_those_of_the_twin(seed, monkeypatch):
    graph = naive.random_graph(Random(seed), 5)
    most_vertices = 2 if len(graph.label_names) > 2 else 4
    expected = naive.frequent_subgraphs(graph, 3, most_vertices)
    assert frequent(graph, 3, max_vertices=most_vertices, jobs=1 + seed % 2) == expected
    monkeypatch.setattr(driver, "_MOST_EXTENSIONS", 0)  # Room for little more than the first edge's lists.
    monkeypatch.setattr(driver, "_EXTENSIONS_AN_ARC", 1)
    assert frequent(graph, 3, max_vertices=most_vertices) == expected


@pytest.mark.parametrize("labels", ["CBA", "ABC", "BAC", "AAA"])
@pytest.mark.parametrize("edges", [[(0, 1), (1, 2)], [(0, 1), (1, 2), (2, 0)]], ids=["path", "cycle"])
def test_directed_paths_and_cycles_are_found_whatever_the_label_order(labels, edges):
    member = labels, [(source, target, "x") for source, target in edges]
    assert frequent(naive.graph_of(member, member, directed=True), "100%")[Pattern.of(*member, True)] == 2


def test_support_in_one_graph_counts_places():
    graph = naive.graph_of(("AB" * 3, [(0, 1, "x"), (2, 3, "x"), (4, 5, "x")]))
    assert frequent(graph, 3) == {Pattern.of("AB", [(0, 1, "x")], False): 3}


def test_two_edges_into_one_hub_are_one_place_and_two_uses():
    graph, edge = naive.graph_of(naive.star(12)), Pattern.of(*naive.star(1), False)
    assert frequent(graph, 1, max_vertices=2) == {edge: 1}
    assert graphmdl.mine(graph, candidates=[edge]).by_key[edge.key].usage == 12


def test_hubs_are_mined_without_listing_their_embeddings():
    found = frequent(naive.graph_of(naive.star(3_000), naive.star(3_000), naive.star(3)), 2, max_vertices=9)
    assert found == {Pattern.of(*naive.star(n), False): 2 + (n <= 3) for n in range(1, 9)}


def test_many_parallel_edges():
    member = "AB", [(0, 1, "x")] * 100
    assert [len(pattern.edges) for pattern in frequent(naive.graph_of(member, member), 2)] == [
        *range(100, 0, -1)
    ]


@pytest.mark.parametrize("member", [("AB", []), ([""], []), ("AB", [(0, 1, "x")])])
def test_nothing_may_be_frequent(member):
    graph = naive.graph_of(member, ("C", []))
    assert frequent(graph, 2) == {}
    assert graphmdl.mine(graph, min_support=2).ratio == 1


@pytest.mark.parametrize(
    ("given", "least"),
    [("20%", 20), ("7%", 7), (0.07, 7), ("0.5 %", 1), (1e-5, 1), ("100%", 100), (85, 85), ("1", 1)],
)
def test_a_share_rounds_up_to_whole_graphs(given, least):
    assert MiningOptions(min_support=given).least_support(100, 5_000) == least


@pytest.mark.parametrize("given", ["", "0", "0%", "-3", "101%", "1.0", "2.5", "many", "nan", "20%%", True])
def test_a_support_that_makes_no_sense_is_refused(given):
    with pytest.raises(InputError, match="such as 20%"):
        MiningOptions(min_support=given)


def test_a_support_above_the_number_of_graphs_says_so():
    with pytest.raises(InputError, match="support of 3, which is more than the number of graphs, 2"):
        frequent(naive.graph_of(naive.star(1), naive.star(1)), 3)


def clique(count):
    return "A" * count, [(a, b, "x") for a in range(count) for b in range(a)]


def test_an_explosion_stops_with_advice():
    graph = naive.graph_of(clique(5), clique(5))
    assert len(frequent(graph, 2, max_candidates=30)) == 30  # The connected graphs of 2 to 5 vertices.
    with pytest.raises(InputError, match=r"more than 29 .* raise `min_support`"):
        frequent(graph, 2, max_candidates=29)


def test_too_many_combinations_of_labels_stop_with_advice_or_on_time():
    graph = naive.graph_of(*[(["ABCDEFGHIJKLMNOPQRSTUVWX"] * 2, [(0, 1, "x")])] * 2)
    with pytest.raises(InputError, match="combinations of vertex labels"):
        frequent(graph, 2, max_candidates=500)
    assert graphmdl.mine(graph, min_support=2, max_candidates=10**9, time_limit=0.1).run["stopped_early"]


def test_the_time_limit_holds_while_candidates_are_made():
    graph = naive.graph_of(clique(30), clique(30))
    assert graphmdl.mine(graph, min_support=2, max_candidates=10**9, time_limit=0.3).run["stopped_early"]


@pytest.mark.parametrize(
    ("path", "share", "count"),
    [("aids/aids-ca", "20%", 2_044), ("aids/aids-cm", "10%", 1_987), ("ud/en_pud", "1%", 6_080)],
)
def test_counts_on_public_data(data, path, share, count):
    graph = graphmdl.read(data / f"{path}.gspan.gz")
    assert len(frequent(graph, share)) == count
