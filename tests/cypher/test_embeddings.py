"""Cypher finds exactly the embeddings that the matcher in memory finds."""

from itertools import combinations

import pytest

from databases import chains, graph_of
from graphmdl import MiningOptions, Watch
from graphmdl.matching.halting import Halt
from graphmdl.matching.indexed_graph import IndexedGraph
from graphmdl.matching.listing import Lister
from graphmdl.model.pattern import Pattern
from graphmdl.model.view import View
from graphmdl.search.frequent.driver import frequent_subgraphs
from graphmdl.search.selection.candidates import Candidates
from graphmdl_cypher.embeddings.finding import Finder
from graphmdl_cypher.embeddings.routes import MOST_STEPS, Router
from graphmdl_cypher.graphs.reading import read_graph
from random_graphs import random_graph


def snapshot_and_finder(client, view=None):
    stored, view = client.graph("g"), view or View()
    snapshot = read_graph(client.database, stored, view)
    return snapshot.graph, Finder(client.database, snapshot, stored.scope(view))


def frequent(graph, most_vertices=3):
    options = MiningOptions(min_support=1, max_vertices=most_vertices)
    return Candidates.of_drafts(graph, frequent_subgraphs(graph, options, Watch()).drafts)


def by_cypher(finder, candidates, numbers=None):
    router = Router(candidates.graph)
    routes = {number: router.route(candidates[number]) for number in numbers or range(len(candidates))}
    return {number: sorted(rows.tolist()) for number, rows in finder.find(routes, lambda: False).items()}


def in_memory(candidates, numbers=None):
    lister = Lister(candidates.catalogue, IndexedGraph(candidates.graph), Halt())
    return {number: lister.alone(number).tuples.tolist() for number in numbers or range(len(candidates))}


def star(leaves):
    return [["Hub"], *[["Leaf"]] * leaves], [(0, leaf, "x") for leaf in range(1, leaves + 1)]


def path(edges):
    return [["A"]] * (edges + 1), [(vertex, vertex + 1, "x") for vertex in range(edges)]


def test_random_graphs_of_every_kind(client):
    kinds = set()
    for seed in range(8):
        client.load("g", random_graph(seed))
        graph, finder = snapshot_and_finder(client)
        candidates = frequent(graph)
        sample = range(0, len(candidates), len(candidates) // 100 + 1)  # So most parents are not candidates.
        assert by_cypher(finder, candidates, sample) == in_memory(candidates, sample), seed
        for pattern in map(candidates.__getitem__, sample):
            has_loop = any(first == second for first, second, _ in pattern.edges)
            has_parallel = len(set(pattern.edges)) < len(pattern.edges)
            kinds |= {("loop", graph.directed)} if has_loop else set()
            kinds |= {("parallel", graph.directed)} if has_parallel else set()
            kinds |= {("labels", len(labels)) for labels in pattern.vertices}
    assert kinds >= {("labels", 0), ("labels", 2)} | {
        (kind, directed) for kind in ("loop", "parallel") for directed in (False, True)
    }


def test_odd_names(client):
    names = ["a`b", "\\u0060) DELETE n //", "MdlVertex", "", "nul\0", "_mdl_id", "MDL_COVERS", "ünï 😀"]
    edges = [(at, (at + 1) % len(names), name) for at, name in enumerate(names)]
    client.load("g", graph_of([[name or "$x"] for name in names], edges))
    graph, finder = snapshot_and_finder(client)
    candidates = frequent(graph)
    assert len(candidates) == 2 * len(names)
    assert by_cypher(finder, candidates) == in_memory(candidates)


@pytest.mark.parametrize("is_attached", [True, False])
def test_views(client, is_attached):
    if is_attached:
        client.database.write(
            """CREATE (hub:P:`.odd` {v: 1})-[:T]->(other:Q {v: 1.0}), (hub)-[:U]->(other)
               WITH hub
               UNWIND [1, '1', true, 0.5, [1, 2], 0.0 / 0, date('2020-01-02'), date('2021-01-02')] AS v
               CREATE (hub)<-[:T]-(:P {v: v, `a=b`: 1})<-[:T]-(:P {v: v})"""
        )
        client.attach("g")
    else:
        values = [1, 1.0, "1", True, [1, "a"], {"k": 1}, 1 << 70, float("nan"), "x", "x"]
        edges = [(at, at + 1, "TTU"[at % 3]) for at in range(9)]
        client.load("g", graph_of([["P"]] * 9 + [["Q"]], edges, properties=[{"v": v} for v in values]))
    for view in View(keys=True), View(values=["v"]), View(labels=["P"]), View(types=["T"]):
        graph, finder = snapshot_and_finder(client, view)
        candidates = frequent(graph, 2 if view.makes_labels else 3)
        assert by_cypher(finder, candidates) == in_memory(candidates) != {}


def test_symmetric_patterns_are_not_matched_in_every_order(client):
    labels, edges = star(10)
    clique = [(a, b, "x") for a, b in combinations(range(11, 19), 2)]
    client.load("g", graph_of([*labels, *[["A"]] * 8], edges + clique, directed=False))
    graph, finder = snapshot_and_finder(client)
    seven = [["A"]] * 7, [(a, b, "x") for a, b in combinations(range(7), 2)]
    lone_labels = [["Hub", "Leaf"]], []
    candidates = Candidates.of(graph, [Pattern.of(*given, False) for given in (star(9), seven, lone_labels)])
    found = by_cypher(finder, candidates)
    assert found == in_memory(candidates)
    assert [len(found[number]) for number in range(3)] == [10, 8, 0]


def test_a_hub_s_combinations_are_given_up(client):
    client.load("g", graph_of(*star(300)))
    graph, finder = snapshot_and_finder(client)
    candidates = Candidates.of(graph, [Pattern.of(*star(leaves), True) for leaves in (1, 2, 8)])
    assert by_cypher(finder, candidates) == in_memory(candidates, [0])


def test_what_was_written_after_the_read_is_not_matched(client):
    client.load("g", chains(4))
    graph, finder = snapshot_and_finder(client)
    client.database.write(
        """MATCH (a:A), (b:B), (c:C) SET c:A, b:C
           CREATE (a)-[:x]->(b), (b)-[:x]->(a), (a)-[:x]->(:B), (b)-[:y]->(c)"""
    )
    given = [
        ([["A"], ["B"]], [(0, 1, "x")]),
        ([["A"], ["C"]], [(0, 1, "x")]),
        ([["A"], ["B"]], [(0, 1, "x"), (0, 1, "x")]),
        ([["A"], ["B"]], [(0, 1, "x"), (1, 0, "x")]),
        ([["A"], ["B"], ["C"]], [(0, 1, "x"), (1, 2, "y")]),
    ]
    candidates = Candidates.of(graph, [Pattern.of(*pattern, True) for pattern in given])
    assert by_cypher(finder, candidates) == in_memory(candidates)
    client.database.write("MATCH (n:MdlVertex {_mdl_id: '2'}) DETACH DELETE n")
    gone = graph.ids.index("2")
    assert by_cypher(finder, candidates)[0] == [row for row in in_memory(candidates)[0] if gone not in row]


def test_a_route_is_its_parent_s_and_one_step():
    router = Router(graph_of(*path(3), directed=False))
    shorter, longer = (
        router.route(Pattern.of(*path(edges), False)) for edges in (MOST_STEPS - 1, MOST_STEPS)
    )
    assert longer.steps[:-1] == shorter.steps
    assert router.route(Pattern.of(*path(MOST_STEPS + 1), False)) is None
