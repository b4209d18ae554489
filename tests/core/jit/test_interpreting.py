import json
import os
import subprocess
import sys

SEARCHES = """
import json, networkx, graphmdl
graph = networkx.disjoint_union_all([networkx.cycle_graph(3)] * 5)
graph.add_edges_from((0, vertex) for vertex in range(3, 15, 3))
for vertex in graph:
    graph.nodes[vertex]["label"] = "AB"[vertex % 3 == 0]
found = [graphmdl.mine(graph, jobs=1, **options) for options in ({}, {"min_support": 4, "max_vertices": 3})]
outcome = [[round(summary.ratio, 6), [row.key for row in summary.patterns]] for summary in found]
"""


def test_both_searches_run_uncompiled_with_every_index_checked_and_find_the_same():
    compiled = {}
    exec(SEARCHES, compiled)
    interpreted = subprocess.run(
        [sys.executable, "-c", f"{SEARCHES}print(json.dumps(outcome))"],
        env=os.environ | {"NUMBA_DISABLE_JIT": "1"},
        capture_output=True,
        text=True,
    )
    assert interpreted.returncode == 0, interpreted.stderr
    assert json.loads(interpreted.stdout) == compiled["outcome"]
    assert all(ratio < 1 for ratio, keys in compiled["outcome"])
