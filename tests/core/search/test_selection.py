import time
from collections import Counter
from random import Random

import networkx
import numpy as np
import pytest

import graphmdl
import naive_selection as naive
from graphmdl import GraphMDLError, InputError, Pattern, Summary, Watch
from graphmdl.matching import indexed_graph, listing
from graphmdl.mining import mine_graph
from graphmdl.search.selection import covering, sources
from graphmdl.search.selection.covering import cover_with, table_order

PATH = ["A", "B", "C"], [(0, 1, "x"), (1, 2, "y")]


def random_case(seed, copies=12, count=14):
    random = Random(seed)
    graph = naive.random_graph(random, copies)
    return graph, naive.random_candidates(random, graph, count)


def usages(summary):
    return {row.pattern: row.usage for row in summary.patterns}


@pytest.mark.parametrize("seed", range(40))
def test_the_table_is_that_of_the_twin(seed):
    graph, candidates = random_case(seed)
    summary, twin = (
        graphmdl.mine(graph, candidates=candidates, jobs=1 + seed % 3),
        naive.select(graph, candidates),
    )
    assert naive.table_of(summary) == naive.table_of(twin)
    assert summary.bits == pytest.approx(twin.bits)


def crowd_above(count, monkeypatch):
    monkeypatch.setattr(indexed_graph, "MOST_EMBEDDINGS", count)
    monkeypatch.setattr(listing, "MOST_EMBEDDINGS", count)
    monkeypatch.setattr(indexed_graph, "MORE_FOR_EACH_LABEL", 0)


@pytest.mark.parametrize("seed", range(12))
def test_a_crowded_pattern_leaves_no_embedding_on_free_edges(seed, monkeypatch):
    crowd_above(0, monkeypatch)
    graph, patterns = random_case(seed, count=6)
    for pattern in (pattern for pattern in patterns if pattern.edges and not pattern.is_singleton):
        cover = cover_with(graph, [pattern])
        Summary.of_cover(graph, cover.items())  # It raises unless the cover rebuilds the graph.
        free = Counter(graph.edges())
        for image in cover.get(pattern, ()):
            free -= naive.spelled_edges(pattern, image)
        assert all(
            naive.spelled_edges(pattern, image) - free for image in naive.all_embeddings(graph, pattern)
        )


@pytest.mark.parametrize("most_listed", [2, 10_000])
@pytest.mark.parametrize("seed", range(8))
def test_another_source_gives_the_same_table(seed, most_listed, monkeypatch):
    crowd_above(most_listed, monkeypatch)
    graph, given = random_case(seed)
    random = Random(seed)

    def source(candidates, watch):
        for number, pattern in reversed(list(enumerate(candidates))):
            rules, images = pattern.symmetry_constraints, naive.all_embeddings(graph, pattern)
            rows = [image for image in images if all(image[i] < image[j] for i, j in rules)]
            random.shuffle(rows)
            if random.random() < 0.9:
                yield number, np.array(rows) if random.random() < 0.8 else None

    theirs, ours = mine_graph(graph, candidates=given, source=source), mine_graph(graph, candidates=given)
    assert naive.table_of(theirs) == naive.table_of(ours)
    assert theirs.run == ours.run


@pytest.mark.parametrize("rows", [[[0, 1]], [[0, 1, 99]], [[0, 1, -1]], [[0, 3, 4]]])
def test_tuples_that_are_no_embeddings_are_an_error(rows):
    graph, candidates = naive.graph_of(PATH, PATH), [Pattern.of(*PATH, False)]
    with pytest.raises(GraphMDLError, match="graph"):
        mine_graph(graph, candidates=candidates, source=lambda *_: [(0, np.array(rows))])


def test_embeddings_that_do_not_fit_in_memory_are_listed_again(monkeypatch):
    graph, candidates = random_case(3)
    held = graphmdl.mine(graph, candidates=candidates)
    monkeypatch.setattr(sources, "_MOST_BYTES_HELD", 100)
    assert naive.table_of(graphmdl.mine(graph, candidates=candidates)) == naive.table_of(held)


def test_every_candidate_is_accounted_for():
    path = Pattern.of(*PATH, False)
    absent = [Pattern.of("AZ", [(0, 1, "x")], False), Pattern.of("AC", [(0, 1, "x")], False)]
    others = [Pattern.of("A", [], False), Pattern.of(*naive.star(4, "A", "B"), False)]
    graph = naive.graph_of(*[PATH] * 9)
    summary = graphmdl.mine(graph, candidates=[path, path, *absent, *others], max_vertices=4)
    assert summary.run["candidates"] == {
        "given": 6,
        "absent": 2,
        "singletons": 1,
        "too_large": 1,
        "duplicates": 1,
        "tried": 1,
        "untried": 0,
        "selected": 1,
        "table": [{"key": path.key, "support": 9}],
    }
    assert usages(summary) == {path: 9}
    assert not summary.run["stopped_early"]


@pytest.mark.parametrize("directed", [False, True])
def test_a_file_networkx_graphs_and_patterns_are_the_same_candidates(directed, tmp_path):
    graph, path = naive.graph_of(*[PATH] * 9, directed=directed), networkx.DiGraph()
    path.add_nodes_from([(7, {"label": "C"}), (3, {"label": "A"}), ("m", {"label": "B"})])
    path.add_edges_from([(3, "m", {"label": "x"}), ("m", 7, {"label": "y"})])
    file = tmp_path / "candidates.gspan"
    file.write_text("t # 0 * 9\nv 5 C\nv 1 B\nv 2 A\ne 2 1 x\ne 1 5 y\n")
    for given in (file, str(file), path, [path], iter([Pattern.of(*PATH, True)])):
        assert usages(graphmdl.mine(graph, candidates=given)) == {Pattern.of(*PATH, directed): 9}


def test_no_candidates_give_the_singletons():
    assert graphmdl.mine(naive.graph_of(PATH), candidates=[]).ratio == 1
    assert graphmdl.mine(naive.graph_of(([""], [])), candidates=[Pattern.of(*PATH, False)]).ratio == 1


def test_a_disconnected_candidate_is_named(tmp_path):
    graph, file = naive.graph_of(PATH), tmp_path / "candidates.gspan"
    file.write_text("t # 0\nv 0 A\n" * 11 + "t # 11\nv 0 A\nv 1 B\nv 2 Z\ne 0 1 x\n")
    with pytest.raises(InputError, match=r"candidate 11 .*\(A\) \(B\) \(Z\).*not connected"):
        graphmdl.mine(graph, candidates=file)
    with pytest.raises(InputError, match=r"candidate 1 .*not connected"):
        graphmdl.mine(graph, candidates=[Pattern.of(*PATH, False), Pattern.of("AB", [], False)])


@pytest.mark.parametrize("options", [{"min_support": 1}, {"improve_for": 1}])
def test_options_that_contradict_candidates_are_refused(options):
    with pytest.raises(InputError, match=f"`{next(iter(options))}`"):
        graphmdl.mine(naive.graph_of(PATH), candidates=[], **options)


def test_undirected_candidates_are_refused_for_a_directed_graph():
    for given in ([Pattern.of(*PATH, False)], networkx.path_graph(3)):
        with pytest.raises(InputError, match="directed"):
            graphmdl.mine(naive.graph_of(PATH, directed=True), candidates=given)


def test_one_tuple_is_used_again_while_parallel_edges_remain():
    pattern = Pattern.of("AB", [(0, 1, "x"), (0, 1, "x"), (0, 1, "y")], False)
    graph = naive.graph_of(("AB", [(0, 1, "x")] * 7 + [(0, 1, "y")] * 4))
    assert len(cover_with(graph, [pattern])[pattern]) == 3


def test_a_candidate_without_edges_joins_labels():
    pattern = Pattern.of(["ABC"], [], False)
    summary = graphmdl.mine(naive.graph_of((["ABC"] * 20, [])), candidates=[pattern])
    assert usages(summary) == {pattern: 20}


@pytest.mark.parametrize("directed", [False, True])
def test_a_hub_is_covered_as_sorted_tuples_would_without_listing_them(directed):
    pattern = Pattern.of(*naive.star(5), directed)
    summary = graphmdl.mine(naive.graph_of(naive.star(20_003), directed=directed), candidates=[pattern])
    images = np.sort(summary.by_key[pattern.key].images)
    assert images[:, 1:].ravel().tolist() == list(range(1, 20_001))
    assert summary.run["candidates"]["table"] == [{"key": pattern.key, "support": 1}]


def test_a_dead_end_beside_a_hub_does_not_try_every_choice_of_leaves():
    vertices, edges = naive.star(3_000)
    graph = naive.graph_of(([*vertices, "M", "N"], [*edges, (0, 3_001, "x"), (3_001, 3_002, "x")]))
    vertices, edges = naive.star(30)
    once = Pattern.of([*vertices, "M"], [*edges, (0, 31, "x")], False)
    never = Pattern.of([*vertices, "", "M"], [*edges, (0, 31, "x"), (31, 32, "x")], False)
    cover = cover_with(graph, [never, once])
    assert never not in cover
    assert len(cover[once]) == 1


def hard_case():
    """Proving that a bipartite graph has no odd ring takes all but for ever."""
    graph = naive.graph_of(("A" * 60, [(a, b, "x") for a in range(30) for b in range(30, 60)]))
    return graph, [Pattern.of("A" * 21, [(vertex, (vertex + 1) % 21, "x") for vertex in range(21)], False)]


def test_the_time_limit_ends_a_match_that_would_not():
    graph, candidates = hard_case()
    summary = graphmdl.mine(graph, candidates=candidates, time_limit=0.2)
    assert summary.run["stopped_early"]
    assert summary.run["candidates"]["untried"] == 1


def test_a_stop_keeps_the_table_so_far():
    graph, candidates = random_case(1, copies=30, count=200)

    def stop_half_way(progress):
        if progress.phase == "selecting" and progress.ratio < 1:
            watch.stop.set()
            time.sleep(0.1)

    watch = Watch(stop_half_way)
    summary = graphmdl.mine(graph, candidates=candidates, watch=watch)
    assert summary.run["stopped_early"]
    assert summary.run["candidates"]["untried"] > 0
    assert summary.ratio < 1


@pytest.mark.parametrize("seed", range(15))
@pytest.mark.parametrize(("stage", "one_by_one"), [(1, False), (3, False), (3, True), (512, False)])
def test_a_table_covers_another_graph_as_the_twin_does(seed, stage, one_by_one, monkeypatch):
    monkeypatch.setattr(covering, "_STAGE", stage)
    if one_by_one:
        monkeypatch.setattr(listing, "_match_all", lambda lister, matcher: False)
    graph, patterns = random_case(seed)
    patterns += [Pattern.of(["A", "unknown"], [(0, 1, "x")], graph.directed)]
    table = [(p, naive.smallest_tuples(graph, p)) for p in dict.fromkeys(patterns) if not p.is_singleton]
    found = {p: Counter(map(tuple, images.tolist())) for p, images in cover_with(graph, patterns).items()}
    assert found == {p: Counter(images) for p, images in naive.greedy_cover(graph, table).items()}


@pytest.mark.parametrize("seed", range(5))
def test_a_stored_table_covers_its_own_graph_as_before(seed, tmp_path):
    graph, candidates = random_case(seed)
    summary = graphmdl.mine(graph, candidates=candidates)
    summary.save(tmp_path / "summary.json")
    cover = cover_with(graph, table_order(graphmdl.read_summary(tmp_path / "summary.json")))
    assert naive.table_of(Summary.of_cover(graph, cover.items())) == naive.table_of(summary)


def test_the_published_experiment(data):
    graph = graphmdl.read(data / "aids/aids-ca.gspan.gz")
    given = graphmdl.mine(graph, candidates=data / "bench/aids-ca-20.candidates.gspan.gz", jobs=1)
    assert given.run["candidates"]["tried"] == 2_044
    assert 0.24 < given.ratio < 0.2517
    assert naive.table_of(graphmdl.mine(graph, min_support="20%", jobs=2)) == naive.table_of(given)
