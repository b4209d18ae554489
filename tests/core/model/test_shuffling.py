import random
from collections import Counter

import pytest

import graphmdl
from graphmdl.model.shuffling import shuffled
from summaries import acids, mixed_graph


def ends_of(graph):
    """For each end of each edge: its vertex, label and direction, and the other end's labels and member."""
    return Counter(
        (near, label, graph.directed and forward, graph.labels[far], int(graph.member_codes[far]))
        for source, target, label in graph.edges()
        for near, far, forward in ((source, target, True), (target, source, False))
    )


@pytest.mark.parametrize("directed", [True, False])
def test_a_shuffle_keeps_kinds_and_degrees_and_little_else(directed):
    graph = graphmdl.read(mixed_graph(random.Random(1), 400), directed=directed)
    copy = shuffled(graph, seed=-3)
    before, after = Counter(graph.edges()), Counter(copy.edges())
    assert ends_of(copy) == ends_of(graph)
    assert (before & after).total() < 0.1 * graph.edge_count
    assert all(count == 1 and a != b for (a, b, label), count in after.items() if (a, b, label) not in before)
    assert list(copy.edges()) == sorted(copy.edges()) == list(shuffled(graph, seed=-3).edges())


def test_edges_stay_within_their_member():
    graph = acids().graph
    assert ends_of(shuffled(graph)) == ends_of(graph)


def test_a_graph_without_edges_is_its_own_shuffle():
    graph = acids().graph
    assert shuffled(graph.part(graph.degrees >= 0, graph.sources < 0)).edge_count == 0
