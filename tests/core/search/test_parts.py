import random

import networkx as nx
import numpy as np
import orjson
import pytest

import graphmdl
from graphmdl import MiningOptions, Watch
from graphmdl.model.codes import codes_of
from graphmdl.model.cover import baseline_bits, length_of, singleton_cover, uses_of_vertices, verify
from graphmdl.search.growing.starts import STARTS
from graphmdl.search.parts import driver
from graphmdl.search.parts.cutting import CoverCut, EdgeCut
from graphmdl.search.parts.searching import searched_lane
from random_graphs import contents, cut_small_graphs, naive_bits, random_graph


@pytest.fixture(autouse=True)
def _small_parts(monkeypatch):
    cut_small_graphs(monkeypatch)


def table(summary):
    return orjson.dumps([(row.key, row.embeddings) for row in summary.patterns])


def orders(count):
    """Each order has two lines and a customer of its own. The lines lead to three hubs."""
    graph, chance = nx.DiGraph(), random.Random(0)
    graph.add_nodes_from(range(3), label="Product")
    for order in range(count):
        graph.add_nodes_from([(f"o{order}", {"label": "Order"}), (f"c{order}", {"label": "Customer"})])
        graph.add_edge(f"c{order}", f"o{order}", label="placed")
        for product in chance.sample(range(3), 2):
            graph.add_node(line := f"l{chance.random()}", label="Line")
            graph.add_edges_from([(f"o{order}", line, {"label": "has"}), (line, product, {"label": "for"})])
    return graphmdl.read(graph)


@pytest.mark.parametrize("seed", range(40))
def test_a_result_in_parts_decodes_exactly_and_has_the_bits_it_states(seed):
    graph, start = random_graph(seed), ["both", *STARTS][seed % 3]
    summary = graphmdl.mine(graph, start=start, jobs=1 + seed % 2)
    assert contents(summary.decoded_graph()) == contents(graph)
    assert (summary.bits.model, summary.bits.data) == pytest.approx(naive_bits(summary))
    assert summary.ratio <= 1 + 1e-9


@pytest.mark.parametrize("seed", range(40, 48))
def test_the_result_does_not_depend_on_jobs(seed):
    graph = random_graph(seed)
    assert table(graphmdl.mine(graph, jobs=1)) == table(graphmdl.mine(graph, jobs=3))


@pytest.mark.parametrize("seed", range(50, 70))
def test_a_part_judges_its_moves_by_the_bits_of_the_whole_graph(seed):
    graph = random_graph(seed)
    cover = driver.grow_in_parts(graph, MiningOptions(jobs=1), Watch()).cover
    uses = uses_of_vertices(graph, (block.images for block in cover))
    cut = CoverCut(graph, cover, uses, 3)
    plan = driver.first_plan(graph, MiningOptions())._replace(
        table=driver.shared_table(cover, uses > 1, 0), work_per_edge=1e6
    )
    part, *others = sorted(map(cut.part, range(3)), key=lambda part: -len(part.vertices))
    found = searched_lane(plan, part, Watch()).best
    whole = part.in_whole_graph(found.cover)
    whole += [block for other in others for block in other.in_whole_graph(other.cover)]
    verify(graph, whole)
    assert found.bits == pytest.approx(length_of(graph, whole).total)


def test_a_cut_keeps_neighbourhoods_whole_and_shares_the_hubs():
    graph = orders(200)
    cut = EdgeCut(graph, 4)
    parts = [cut.part(number) for number in range(4)]
    assert all(150 <= sum(len(block.images) for block in part.cover) <= 350 for part in parts)
    assert {graph.labels[vertex] for part in parts for vertex in part.vertices[part.border]} == {("Product",)}


def test_the_embeddings_at_one_hub_are_spread_over_the_parts():
    graph = graphmdl.read(nx.star_graph(4000))
    cover = singleton_cover(graph)
    cut = CoverCut(graph, cover, uses_of_vertices(graph, (block.images for block in cover)), 4)
    assert all(800 < len(cut.part(number).vertices) < 1200 for number in range(4))


def test_parts_lose_little_and_progress_counts_them(monkeypatch):
    cut_small_graphs(monkeypatch, part_edges=1000)
    graph, told = orders(800), []
    in_parts = graphmdl.mine(graph, watch=Watch(told.append))
    assert {"0 of 4 parts done", "4 of 4 parts done"} <= {progress.detail for progress in told}
    monkeypatch.setattr(driver, "is_large", lambda graph: False)
    assert in_parts.ratio < graphmdl.mine(graph).ratio + 0.01


@pytest.mark.parametrize("parts_done", [0, 2, 30])
def test_a_stop_keeps_what_is_found(parts_done):
    graph, watch, told = orders(100), Watch(), []

    def stop_in_time(progress):
        told.append(progress)
        if len(told) > parts_done + 1:
            watch.stop.set()

    watch.on_progress = stop_in_time
    summary = graphmdl.mine(graph, watch=watch, jobs=1)
    assert summary.run["stopped_early"]
    assert contents(summary.decoded_graph()) == contents(graph)


def test_a_search_can_go_on_from_a_result_in_parts():
    graph = random_graph(3)
    summary = graphmdl.mine(graph)
    assert graphmdl.mine(graph, improve_for=0.05).bits.total <= summary.bits.total + 1e-6
    assert graphmdl.mine(graph, previous=summary).bits.total <= summary.bits.total + 1e-6


@pytest.mark.parametrize("seed", range(70, 100))
def test_counting_gives_the_baseline_and_the_codes_that_listing_does(seed):
    graph = random_graph(seed)
    assert baseline_bits(graph) == length_of(graph, singleton_cover(graph)).total
    pairs = np.unique(np.stack((graph.sources, graph.targets)), axis=1, return_counts=True)[1]
    assert codes_of(graph).most_parallel == pairs.max(initial=1)
