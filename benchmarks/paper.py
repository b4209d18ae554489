"""The experiments of the GraphMDL paper, as Markdown tables.

    GRAPHMDL_DATA=... python benchmarks/paper.py [compression] [accuracy] [--only NAME ...]

`compression` selects among frequent subgraphs at each support, and grows patterns beside that. Its times are
wall seconds on all cores, from the graph in memory to the verified summary, so it needs an idle machine.
`accuracy` is ten times ten folds, and does not depend on the machine.
"""

import argparse
import os
import time
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from statistics import median

import numpy as np

import graphmdl
from graphmdl.learning.samples import collection_of_classes, members_where, with_classes
from graphmdl.learning.tables import warm_up
from graphmdl.learning.validation import cross_validate

COMPRESSION = {
    "AIDS-CA": ("aids/aids-ca.gspan.gz", ("20%", "15%", "10%")),
    "AIDS-CM": ("aids/aids-cm.gspan.gz", ("20%", "15%", "10%", "5%")),
    "PUD": ("ud/en_pud.gspan.gz", ("10%", "5%", "1%")),
}
AIDS = "AIDS-CA/CI"
ACCURACY = "MUTAG", "PTC_MR", "PTC_FR", "PTC_MM", "PTC_FM", AIDS
PARTS = "compression", "accuracy"


def compression_rows(data: Path, names: Iterable[str], seed: int) -> Iterator[list[str]]:
    yield [
        "graph",
        "support",
        "candidates",
        "seconds",
        "patterns",
        "fewer by",
        "ratio",
        "median labels",
        "median ports",
    ]
    warm_up(graphmdl.MiningOptions())
    warm_up(graphmdl.MiningOptions(min_support=1))
    for name in names:
        path, supports = COMPRESSION[name]
        graph = graphmdl.read(data / path)
        for support in *supports, None:
            start = time.perf_counter()
            summary = graphmdl.mine(graph, min_support=support, seed=seed)
            seconds = time.perf_counter() - start
            rows = [row for row in summary.patterns if not row.pattern.is_singleton]
            yield [
                name,
                support or "grown",
                f"{summary.run['candidates']['given']:,}" if support else "–",
                f"{seconds:.1f}",
                f"{len(summary.patterns):,}",
                f"{summary.run['candidates']['given'] / len(summary.patterns):,.1f}" if support else "–",
                f"{summary.ratio:.1%}",
                f"{median(row.pattern.size for row in rows):g}",
                f"{median(len(row.ports) for row in rows):g}",
            ]


def aids_sample(data: Path, seed: int) -> graphmdl.Graph:
    """All of CA, and as many molecules of CI, drawn from those that have no label which CA lacks."""
    active, inactive = (graphmdl.read(data / f"aids/aids-{name}.gspan.gz") for name in ("ca", "ci"))
    members, labels, edge_labels = inactive.member_codes, inactive.labels, inactive.edge_labels
    odd_vertices = np.array([not set(names) <= set(active.label_names) for names in labels.values])
    odd_edges = np.array([name not in active.edge_labels.values for name in edge_labels.values])
    odd = np.r_[members[odd_vertices[labels.codes]], members[inactive.sources[odd_edges[edge_labels.codes]]]]
    everyone = np.arange(inactive.member_count)
    drawn = np.random.default_rng(seed).choice(
        np.setdiff1d(everyone, odd), active.member_count, replace=False
    )
    return collection_of_classes({"CA": active, "CI": members_where(inactive, np.isin(everyone, drawn))})


def accuracy_rows(
    data: Path, names: Iterable[str], options: graphmdl.MiningOptions, repeats: int, published: bool
) -> Iterator[list[str]]:
    yield ["graphs", "count", "baseline", "accuracy", "± repeats", "± folds", "worst repeat"]
    for name in names:
        graph = aids_sample(data, options.seed) if name == AIDS else graphmdl.read(data / "tu" / name)
        result = cross_validate(*with_classes(graph), options, repeats=repeats, published=published)
        by_repeat, by_fold = result.repeat_accuracies, result.fold_accuracies
        yield [
            name,
            f"{graph.member_count:,}",
            f"{result.baseline:.1%}",
            f"{result.accuracy:.1%}",
            f"{100 * by_repeat.std():.1f}",
            f"{100 * by_fold.std():.1f}",
            f"{by_repeat.min():.1%}",
        ]


def print_markdown(rows: Iterable[Sequence[str]]) -> None:
    for number, row in enumerate(rows):
        print(f"| {' | '.join(row)} |", flush=True)
        if not number:
            print(f"|---|{'--:|' * (len(row) - 1)}")
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help="compression or accuracy; default: both")
    parser.add_argument("--only", nargs="+", choices=[*COMPRESSION, *ACCURACY], help="these graphs alone")
    parser.add_argument("--seed", type=int, default=0, help="of the searches, the folds and the sample of CI")
    parser.add_argument("--repeats", type=int, default=10, help="of the ten folds")
    parser.add_argument("--published", action="store_true", help="classify with each class's own patterns")
    parser.add_argument("--min-support", help="classify with selected patterns, in place of grown ones")
    parser.add_argument("--max-vertices", type=int, help="of the patterns that classify")
    given = parser.parse_args()
    if not set(given.parts) <= set(PARTS):
        parser.error(f"the parts are {' and '.join(PARTS)}")
    if not os.environ.get("GRAPHMDL_DATA"):
        parser.error("set GRAPHMDL_DATA to the folder that holds aids/, tu/ and ud/")
    data = Path(os.environ["GRAPHMDL_DATA"])

    def chosen(part: str, names: Iterable[str]) -> list[str]:
        return [name for name in names if part in (given.parts or PARTS) and name in (given.only or names)]

    if names := chosen("compression", COMPRESSION):
        print_markdown(compression_rows(data, names, given.seed))
    if names := chosen("accuracy", ACCURACY):
        options = graphmdl.MiningOptions(
            given.seed, max_vertices=given.max_vertices, min_support=given.min_support
        )
        print_markdown(accuracy_rows(data, names, options, given.repeats, given.published))


if __name__ == "__main__":
    main()
