"""How well do exceptions find wrong edges?

    GRAPHMDL_DATA=... python benchmarks/planted_edges.py [--seeds 3] [NAME ...]

Adds 1% of wrong edges to a graph, mines it, and prints the ROC AUC of two rankings of its edges: by the bits
that `graphmdl exceptions` sorts by, and by the rarity of (source labels, edge label, target labels). A wrong
edge takes the label of a random real edge, and joins vertices that no such edge joins: `random` ones, or, for
the harder test, `typed` ones that have the same labels as the real edge's ends.
"""

import argparse
import os
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

import graphmdl
from graphmdl.arrays import Coded, Flags, Floats, groups
from graphmdl.insight.costs import costs_of
from graphmdl.mining import mine_graph
from graphmdl.model.graph import Graph


def plant(graph: Graph, typed: bool, seed: int) -> tuple[Graph, Flags]:
    """The graph with its wrong edges, and which those are."""
    rng, kinds = np.random.default_rng(seed), graph.labels.codes
    of_kind = dict(groups(kinds))
    real, wrong = set(graph.edges()), set[tuple[int, int, str]]()
    while len(wrong) < graph.edge_count // 100:
        model = rng.integers(graph.edge_count)
        source, target = (
            int(rng.choice(of_kind[kinds[end[model]]]) if typed else rng.integers(graph.vertex_count))
            for end in (graph.sources, graph.targets)
        )
        if source != target and (edge := (source, target, graph.edge_labels[model])) not in real:
            wrong.add(edge)
    sources, targets, labels = zip(*graph.edges(), *sorted(wrong), strict=True)
    planted = Graph.build(
        directed=True,
        ids=graph.ids,
        labels=graph.labels,
        sources=np.array(sources),
        targets=np.array(targets),
        edge_labels=Coded.of(labels),
    )
    return planted, np.array([edge in wrong for edge in planted.edges()])


def rarity(graph: Graph) -> Floats:
    kinds = Coded.of((graph.labels[a], label, graph.labels[b]) for a, b, label in graph.edges())
    return 1 / kinds.counts()[kinds.codes]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="*", default=["mondial", "pole"])
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    print(f"{'graph':10}{'ends':8}{'exceptions':>12}{'rarity':>8}")
    for name in options.names:
        graph = graphmdl.read(Path(os.environ["GRAPHMDL_DATA"], "bench", f"{name}.gspan.gz"), directed=True)
        for ends in "random", "typed":
            areas = []
            for seed in range(options.seeds):
                planted, is_wrong = plant(graph, ends == "typed", seed)
                bits = costs_of(mine_graph(planted)).edge_bits
                rankings = bits, rarity(planted)
                areas.append([roc_auc_score(is_wrong, ranking) for ranking in rankings])
            ours, rare = np.mean(areas, axis=0)
            print(f"{name:10}{ends:8}{ours:12.3f}{rare:8.3f}", flush=True)


if __name__ == "__main__":
    main()
