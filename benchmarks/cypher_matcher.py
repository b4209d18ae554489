"""Time a selection whose embeddings Cypher finds, beside one plain MATCH a candidate, and Neo4j's planning.

    GRAPHMDL_DATA=... python benchmarks/cypher_matcher.py [--sample N]

It needs a running stack (`graphmdl up --workers 2`) that holds no data but GraphMDL's. The graph is AIDS-CA,
and the candidates are its frequent subgraphs at 20%. It exits with 1 if any two ways of matching disagree.
"""

import argparse
import os
import random
import statistics
import time
from itertools import combinations
from pathlib import Path
from typing import Any

import neo4j
import numpy as np

import graphmdl
from graphmdl.model.graph import Graph
from graphmdl.model.pattern import Pattern
from graphmdl.search.selection.candidates import Candidates
from graphmdl.summary import Summary
from graphmdl_cypher.database import Database, Transaction
from graphmdl_cypher.embeddings.finding import Finder
from graphmdl_cypher.embeddings.routes import Router
from graphmdl_cypher.embeddings.stepping import CLOSE, EXTEND
from graphmdl_cypher.graphs.reading import read_graph
from graphmdl_cypher.matching import pattern_query
from graphmdl_service import Client

GRAPH = "matcher benchmark"
SIZES = (5, 10, 15, 20, 25, 30)  # Edges.
PLANS_A_SIZE = 3
QUERY_SECONDS, SAMPLE_SECONDS, PLANNING_SECONDS = 10, 45, 45  # Caps, so that a run stays short.


def plain_match(pattern: Pattern) -> str:
    """All edges in one MATCH. It returns the rows that the matcher does."""
    nodes = [f"(v{at}{''.join(f':`{name}`' for name in names)})" for at, names in enumerate(pattern.vertices)]
    paths = [f"{nodes[first]}-[:`{label}`]-{nodes[second]}" for first, second, label in pattern.edges]
    conditions = ["v0._mdl_graph = $graph"] + [
        f"v{a}._mdl_id < v{b}._mdl_id" if (a, b) in pattern.symmetry_constraints else f"v{a} <> v{b}"
        for a, b in combinations(range(len(nodes)), 2)
        if pattern.vertices[a] == pattern.vertices[b]  # An atom has one label.
    ]
    columns = ", ".join(f"v{at}._mdl_id" for at in range(len(nodes)))
    return f"MATCH {', '.join(paths)} WHERE {' AND '.join(conditions)} RETURN collect([{columns}])"


def timed(database: Database, query: str, **parameters: Any) -> tuple[float, list[Any] | None]:
    """The seconds, and the first column. A query that is cut off gives None."""

    @neo4j.unit_of_work(timeout=QUERY_SECONDS)
    def run(tx: Transaction) -> list[Any]:
        return tx.run(query, parameters, graph=GRAPH).value()

    start = time.perf_counter()
    try:
        column = database.reading(run)
    except graphmdl.GraphMDLError:
        if time.perf_counter() - start < QUERY_SECONDS:
            raise
        return QUERY_SECONDS, None
    return time.perf_counter() - start, column


def piece_of(graph: Graph, size: int, rng: random.Random) -> Pattern:
    """So many connected edges of one molecule."""
    edges = list(graph.edges())
    while True:
        reached, chosen = {rng.randrange(graph.vertex_count)}, []
        while len(chosen) < size and (
            near := [
                edge for edge in edges if (edge[0] in reached or edge[1] in reached) and edge not in chosen
            ]
        ):
            chosen.append(rng.choice(near))
            reached.update(chosen[-1][:2])
        if len(chosen) == size:
            place = {vertex: at for at, vertex in enumerate(reached)}
            renumbered = [(place[first], place[second], label) for first, second, label in chosen]
            return Pattern.of([graph.labels[vertex] for vertex in place], renumbered, False)


def table(summary: Summary) -> object:
    return [(row.key, list(row.embeddings)) for row in summary.patterns], summary.run["candidates"]


def time_the_run(client: Client, graph: Graph, candidates: Path) -> bool:
    start = time.perf_counter()
    run = client.wait(client.submit(GRAPH, candidates=candidates).id)
    seconds, summary = time.perf_counter() - start, client.outcome(run)
    is_same = table(summary) == table(graphmdl.mine(graph, candidates=candidates))
    print(f"whole run, from submitting to published: {seconds:.1f} s; phases {run.seconds}")
    print(f"  {summary.run['matcher']}")
    print(f"  {len(summary.patterns)} patterns, ratio {summary.ratio:.4f}; as in memory: {is_same}")
    return is_same


def time_the_matching(client: Client, given: Path, sample_size: int) -> bool:
    """Both ways use one connection."""
    stored = client.graph(GRAPH)
    snapshot = read_graph(client.database, stored, stored.view)
    candidates = Candidates.of(snapshot.graph, given)
    start, router = time.perf_counter(), Router(snapshot.graph)
    routes = {
        number: route for number in range(len(candidates)) if (route := router.route(candidates[number]))
    }
    found = Finder(client.database, snapshot, stored.scope(stored.view)).find(routes, lambda: False)
    stepping = time.perf_counter() - start
    rows = sum(map(len, found.values()))
    print(f"by steps: {stepping:.1f} s for {len(found):,} candidates and their {rows:,} embeddings")

    times, cut_off, agree, ids = [], 0, True, np.array(snapshot.graph.ids, object)
    for number in random.Random(0).sample(range(len(candidates)), sample_size):
        if sum(times) < SAMPLE_SECONDS:
            seconds, column = timed(client.database, plain_match(candidates[number]))
            times.append(seconds)
            cut_off += column is None
            agree &= column is None or sorted(column[0]) == sorted(ids[found[number]].tolist())
    mean, error = statistics.mean(times), statistics.stdev(times) / len(times) ** 0.5
    print(
        f"one plain MATCH each: {mean:.2f} s, standard error {error:.2f}, on a sample of {len(times)} "
        f"({cut_off} cut off at {QUERY_SECONDS} s); same embeddings: {agree}\n"
        f"  so {mean * len(candidates):.0f} s for all: a speed-up of {mean * len(candidates) / stepping:.0f}"
    )
    return agree


def time_the_planning(client: Client, graph: Graph) -> None:
    def planning(query: str, **parameters: Any) -> float:
        return timed(client.database, f"CYPHER replan=force EXPLAIN {query}", **parameters)[0]

    rng, stored = random.Random(0), client.graph(GRAPH)
    print(
        f"planning, in ms: the median of up to {PLANS_A_SIZE} pieces of molecules, at most {QUERY_SECONDS} s"
    )
    print(f"{'edges':>7} {'one MATCH':>10} {'in stages':>10}")
    for size in SIZES:
        plain: list[float] = []
        staged: list[float] = []
        for pattern in [piece_of(graph, size, rng) for _ in range(PLANS_A_SIZE)]:
            if sum(plain) < PLANNING_SECONDS / len(SIZES):
                plain.append(planning(plain_match(pattern)))
                staged.append(planning(pattern_query(pattern, stored.scope(stored.view))))
        print(
            f"{size:>7} {1000 * statistics.median(plain):>10,.0f} {1000 * statistics.median(staged):>10,.0f}"
        )
    given = {"steps": [], "tables": [], "handles": [], "directed": False, "limit": 1}
    both = planning(EXTEND, **given) + planning(CLOSE, **given)
    print(f"the two step queries, which serve every size: {1000 * both:,.0f} ms together")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--sample", type=int, default=40, help="candidates to match by one plain MATCH")
    sample_size, data = parser.parse_args().sample, Path(os.environ["GRAPHMDL_DATA"])
    graph, candidates = (
        graphmdl.read(data / "aids/aids-ca.gspan.gz"),
        data / "bench/aids-ca-20.candidates.gspan.gz",
    )
    with Client() as client:
        client.load(GRAPH, graph)
        try:
            agree = time_the_run(client, graph, candidates) & time_the_matching(
                client, candidates, sample_size
            )
            time_the_planning(client, graph)
        finally:
            client.drop(GRAPH)
    raise SystemExit(not agree)


if __name__ == "__main__":
    main()
