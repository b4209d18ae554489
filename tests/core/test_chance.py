import networkx

import graphmdl
from graphmdl.insight.headline import chance_in_words, chance_ratio


def test_a_random_graph_is_not_said_to_have_structure():
    summary = graphmdl.mine(networkx.gnm_random_graph(600, 1500, seed=1, directed=True), chance=True)
    assert summary.ratio < 0.9
    assert abs(chance_ratio(summary) - summary.ratio) < 0.02
    assert "no more than its kinds and degrees" in chance_in_words(summary)


def test_triangles_are_structure_and_the_file_keeps_both_ratios(tmp_path):
    triangles = networkx.DiGraph((n, n - n % 3 + (n + 1) % 3) for n in range(600))
    graphmdl.mine(triangles, chance=True).save(tmp_path / "s.json")
    summary = graphmdl.read_summary(tmp_path / "s.json")
    assert summary.ratio == graphmdl.mine(triangles).ratio < 0.5 * chance_ratio(summary)
    assert "structure beyond" in chance_in_words(summary)
