import copy
import itertools
import random
from collections import Counter

import networkx as nx
import numpy as np
import pytest

import graphmdl
from graphmdl import InputError, Pattern, Summary, Watch
from graphmdl.model.builder import GraphBuilder
from graphmdl.model.cover import length_of, verify
from graphmdl.search.growing import driver, starts
from graphmdl.search.growing.lane import Lane
from graphmdl.search.growing.starts import STARTS
from graphmdl.search.growing.unlabelling import unlabelled
from graphmdl.search.tuning import TUNING
from random_graphs import contents, naive_bits, random_graph


def table(summary):
    return {row.key: row.embeddings for row in summary.patterns}


def labelled(graph, label="V"):
    nx.set_node_attributes(graph, label, "label")
    return graph


def rebuilt(graph, rng, change_labels=0.0, drop_edges=0.0):
    """The graph written down in another order, with some of it changed."""
    builder, edges = GraphBuilder(), list(graph.edges())
    for vertex in rng.sample(range(graph.vertex_count), graph.vertex_count):
        names = rng.sample("ABCE", rng.randrange(3)) if rng.random() < change_labels else graph.labels[vertex]
        builder.add_vertex(
            graph.ids[vertex], names[::-1], member=graph.members[vertex] if graph.members else ""
        )
    for a, b, label in rng.sample(edges, round(len(edges) * (1 - drop_edges))):
        a, b = (a, b) if graph.directed or rng.random() < 0.5 else (b, a)
        builder.add_edge(builder.numbers[graph.ids[a]], builder.numbers[graph.ids[b]], label)
    return builder.build(graph.directed)


@pytest.mark.parametrize("seed", range(60))
def test_a_result_decodes_exactly_and_has_the_bits_it_states(seed):
    graph = random_graph(seed)
    summary = graphmdl.mine(graph, max_vertices=2 + seed % 12)
    assert contents(summary.decoded_graph()) == contents(graph)
    assert (summary.bits.model, summary.bits.data) == pytest.approx(naive_bits(summary))
    assert summary.ratio <= 1 + 1e-9
    assert all(row.pattern.is_connected and len(row.vertices) <= 2 + seed % 12 for row in summary.patterns)


@pytest.mark.parametrize("start", STARTS)
@pytest.mark.parametrize("seed", range(100, 130))
def test_running_bits_equal_recomputed_bits_at_every_pause(seed, start, monkeypatch):
    if seed % 2:
        monkeypatch.setattr(starts, "TUNING", TUNING._replace(common_label_set=3))
    graph = random_graph(seed)
    lane = Lane(graph, 16, str(seed))
    for steps in lane.start(STARTS[start]), lane.round(1.0, np.inf), lane.round(0.0, np.inf):
        totals = []
        for _ in itertools.chain(steps, [None]):
            verify(graph, lane.cover.blocks())
            totals.append(lane.cover.bits)
            assert totals[-1] == pytest.approx(length_of(graph, lane.cover.blocks()).total, abs=1e-6)
    assert np.diff(totals).max(initial=0) < 1e-6  # A cold round never goes uphill.


@pytest.mark.parametrize("seed", range(200, 210))
def test_the_result_depends_on_neither_jobs_nor_the_order_of_the_input(seed):
    graph = random_graph(seed)
    expected = table(graphmdl.mine(graph, seed=seed, jobs=1))
    assert table(graphmdl.mine(rebuilt(graph, random.Random(0)), seed=seed, jobs=3)) == expected


@pytest.mark.parametrize("seed", range(300, 340))
def test_resuming_on_a_changed_graph_is_lossless(seed):
    graph = random_graph(seed)
    changed = rebuilt(graph, random.Random(seed), change_labels=0.05, drop_edges=0.05)
    if seed % 2:
        changed = changed.part(np.arange(changed.vertex_count) % 17 != 5)
    for old, new in (graph, changed), (changed, graph):
        assert contents(graphmdl.mine(new, previous=graphmdl.mine(old)).decoded_graph()) == contents(new)


def test_resuming_keeps_the_table_and_finds_what_was_planted():
    rings = [labelled(nx.cycle_graph(6, nx.DiGraph), "C") for _ in range(300)]
    planted = [labelled(nx.path_graph(4, nx.DiGraph), "N") for _ in range(50)]
    earlier = graphmdl.mine(rings)
    assert table(graphmdl.mine(rings, previous=earlier)) == table(earlier)
    assert table(graphmdl.mine(rings, previous=earlier, time_limit=0)) == table(earlier)
    later = graphmdl.mine(rings + planted, previous=earlier)
    assert [(len(row.edges), row.usage) for row in later.patterns] == [(6, 300), (3, 50)]
    with pytest.raises(InputError, match="directed"):
        graphmdl.mine(labelled(nx.cycle_graph(6)), previous=earlier)


def test_a_port_keeps_its_label_in_one_role_only():
    graph = nx.DiGraph()
    for town in range(40):
        graph.add_nodes_from([(town, {"label": "Town"}), (f"m{town}", {"label": "Mayor"})])
        graph.add_edges_from([(town, f"m{town}", {"label": "has"}), (f"m{town}", town, {"label": "runs"})])
        for number in range(1 + town % 3):
            graph.add_node(f"s{town}.{number}", label="Shop")
            graph.add_edge(f"s{town}.{number}", town, label="in")
    graph = graphmdl.read(graph)
    lane = Lane(graph, 2, "")
    list(lane.start(STARTS["labelled"]))
    lane.remember()
    before = lane.best.bits
    lane.unlabel()
    assert lane.best.bits < before
    assert {row.pattern for row in Summary.of_blocks(graph, lane.best.cover, {}).patterns} == {
        Pattern.of([["Town"], ["Mayor"]], [(0, 1, "has"), (1, 0, "runs")], True),
        Pattern.of([["Shop"], []], [(0, 1, "in")], True),
    }


@pytest.mark.parametrize("seed", range(130, 160))
def test_unlabelling_loses_no_label(seed):
    graph = random_graph(seed)
    cover = STARTS["labelled"](graph)
    verify(graph, unlabelled(graph, cover) or cover)


def test_the_papers_running_example():
    graph = nx.Graph()
    graph.add_node("y", label="Y")
    for index in range(3):
        graph.add_nodes_from([(f"x{index}", {"label": "X"}), (f"z{index}", {"label": "Z"})])
        graph.add_edges_from([(f"x{index}", "y", {"label": "a"}), ("y", f"z{index}", {"label": "b"})])
    before = copy.deepcopy(graph)
    (row,) = graphmdl.mine(graph).patterns
    assert row.pattern == Pattern.of([["X"], ["Y"], ["Z"]], [(0, 1, "a"), (1, 2, "b")], False)
    assert [(row.vertices[port.vertex], port.usage) for port in row.ports] == [(("Y",), 3)]
    assert nx.utils.graphs_equal(graph, before)


@pytest.mark.parametrize("labels", ["321", "123", "111"])
@pytest.mark.parametrize("shape", [nx.path_graph, nx.cycle_graph])
def test_directed_paths_and_cycles_are_found_whatever_their_labels(shape, labels):
    member = shape(3, nx.DiGraph)
    nx.set_node_attributes(member, dict(enumerate(labels)), "label")
    (row,) = graphmdl.mine([member] * 20).patterns
    assert row.pattern == Pattern.of(list(labels), [(a, b, "") for a, b in member.edges], True)
    assert row.usage == 20


def test_a_star_and_a_clique():
    star = graphmdl.mine(labelled(nx.star_graph(20_000)))
    assert star.ratio < 0.1
    assert star.patterns[0].usage * len(star.patterns[0].edges) > 19_900
    assert graphmdl.mine(labelled(nx.complete_graph(60))).ratio < 0.6


@pytest.mark.parametrize("reports", [1, 2, 5, 20])
def test_a_stop_gives_the_best_result_so_far(reports):
    graph, seen = labelled(nx.gnm_random_graph(3000, 5000, seed=1)), []

    def on_progress(progress):
        seen.append(progress)
        if len(seen) == reports:
            watch.stop.set()

    watch = Watch(on_progress)
    summary = graphmdl.mine(graph, watch=watch, jobs=1, improve_for=3600)
    assert summary.run["stopped_early"]
    assert summary.ratio == pytest.approx(seen[reports - 1].ratio)
    assert Counter(progress.phase for progress in seen[reports:]) == {"verifying": 1}


def test_a_time_limit_of_zero_gives_singletons():
    summary = graphmdl.mine(random_graph(1), time_limit=0)
    assert (summary.ratio, summary.run["stopped_early"]) == (pytest.approx(1), True)


def test_improving_never_lengthens_the_description():
    graph = random_graph(7)
    assert graphmdl.mine(graph, improve_for=0.3).bits.total <= graphmdl.mine(graph).bits.total + 1e-6


@pytest.mark.parametrize("graph", [nx.empty_graph(1), nx.empty_graph(5), labelled(nx.empty_graph(4))])
def test_graphs_without_edges(graph):
    assert [row.usage for row in graphmdl.mine(graph).patterns] == [len(graph)]


@pytest.mark.parametrize(
    ("name", "directed", "ratio"),
    [("aids/aids-ca", False, 0.110), ("ud/en_pud", False, 0.232), ("bench/pole", True, 0.140)],
)
def test_public_graphs_compress_as_documented(data, name, directed, ratio):
    assert graphmdl.mine(data / f"{name}.gspan.gz", directed=directed).ratio < ratio


def test_a_large_collection_picks_its_start_from_a_sample(monkeypatch):
    monkeypatch.setattr(driver, "TUNING", TUNING._replace(sample_edges=60))
    rings = [labelled(nx.cycle_graph(6), "C")] * 200
    assert [(len(row.edges), row.usage) for row in graphmdl.mine(rings).patterns] == [(6, 200)]
