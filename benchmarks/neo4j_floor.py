"""Time load, read and write-back beside their floors, and a whole run from queueing to published.

    GRAPHMDL_DATA=... python benchmarks/neo4j_floor.py [--repeats N] [NAME...]

It needs a running stack (`graphmdl up`) that holds no data but GraphMDL's. Steps and their floors take turns.
Each figure is the best of the repeats, except that of the shapes' queries, which is the worst.
"""

import argparse
import os
import secrets
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import psutil
from numpy.typing import NDArray

import graphmdl
from graphmdl.summary import Summary
from graphmdl_cypher.database import BATCH, Database
from graphmdl_cypher.graphs.reading import read_graph
from graphmdl_service import Client
from graphmdl_service.stack import Stack

INPUTS = {
    "pole": "bench/pole.gspan.gz",
    "pole-csv": "property/pole",
    "fb15k-237": "kg/fb15k-237/fb15k-237.tsv.gz",
    "aids-ca": "aids/aids-ca.gspan.gz",
}
LARGE = 200_000  # Edges. A graph with more is measured once by default, and any other twice.
SHAPES = 50  # Of more shapes than this, the first and the largest are queried.
METHOD = """\
The floor of a write is a bare UNWIND-CREATE of as many nodes and relationships: no properties, no index.
It runs ONE transaction at a time; a load runs TWO, and a write-back up to THREE. The floor of the read is a
row for each node and relationship; the product reads columns, so a bare read of columns stands beside it.
CPU is that of Neo4j and this process together."""


def write_bare(database: Database, node_count: int, ends: NDArray[np.int64]) -> None:
    handles = []
    for start in range(0, node_count, BATCH):
        query = "UNWIND range(1, $count) AS _ CREATE (n:BenchmarkFloor) RETURN collect(elementId(n))"
        handles += database.write(query, count=min(BATCH, node_count - start))[0][0]
    for start in range(0, len(ends), BATCH):
        sources, targets = np.array(handles, object)[ends[start : start + BATCH].T].tolist()
        database.write(
            """UNWIND range(0, size($sources) - 1) AS at
               MATCH (a) WHERE elementId(a) = $sources[at] MATCH (b) WHERE elementId(b) = $targets[at]
               CREATE (a)-[:BENCHMARK_FLOOR]->(b)""",
            sources=sources,
            targets=targets,
        )


def read_bare(database: Database) -> None:
    database.read("MATCH (n:BenchmarkFloor) RETURN elementId(n)")
    database.read("MATCH (a:BenchmarkFloor)-[r]->(b) RETURN elementId(a), type(r), elementId(b)")


def read_bare_columns(database: Database) -> None:
    database.read("MATCH (n:BenchmarkFloor) RETURN collect(elementId(n))")
    database.read(
        """MATCH (a:BenchmarkFloor)-[r]->(b)
           RETURN collect(elementId(a)), collect(type(r)), collect(elementId(b))"""
    )


def delete_bare(database: Database) -> None:
    for query in (
        "MATCH (:BenchmarkFloor)-[r]->() WITH r LIMIT 50000 DELETE r RETURN count(*)",
        "MATCH (n:BenchmarkFloor) WITH n LIMIT 50000 DELETE n RETURN count(*)",
    ):
        while database.write(query)[0][0]:
            pass


def result_size(summary: Summary) -> tuple[int, NDArray[np.int64]]:
    """As many nodes and relationships as a result has. Ports stand in for the original nodes too."""
    ports = max(int(summary.is_port.sum()), 1)
    count, ends = ports, []
    for row in summary.patterns:
        pattern, embeddings = count, np.arange(row.usage) + count + 1 + len(row.vertices)
        count = embeddings[-1] + 1
        owners, held = np.repeat(embeddings, len(row.vertices)), row.images.ravel()
        is_port = summary.is_port[held]
        inner = pattern + 1 + np.array([edge[:2] for edge in row.edges], int).reshape(-1, 2)
        ends += [
            inner,
            np.c_[np.full(len(row.vertices), pattern), pattern + 1 + np.arange(len(row.vertices))],
            np.c_[embeddings, np.full(row.usage, pattern)],
            np.c_[owners, held % ports],
            np.c_[owners[is_port], (np.cumsum(summary.is_port) - 1)[held[is_port]]],
        ]
    return int(count), np.concatenate(ends)


class Clock:
    """Seconds on the wall and of CPU, for each step."""

    def __init__(self) -> None:
        self.wall: dict[str, list[float]] = defaultdict(list)
        self.cpu: dict[str, list[float]] = defaultdict(list)
        self.processes = [psutil.Process()]
        if pid := Stack().process("neo4j").pid:  # A Neo4j of the user's own is not counted.
            self.processes.append(psutil.Process(pid))

    def cpu_seconds(self) -> float:
        return sum(sum(process.cpu_times()[:2]) for process in self.processes)

    @contextmanager
    def timing(self, step: str) -> Iterator[None]:
        cpu, start = self.cpu_seconds(), time.perf_counter()
        yield
        self.wall[step].append(time.perf_counter() - start)
        self.cpu[step].append(self.cpu_seconds() - cpu)

    def line(self, step: str, floor: str | None = None) -> str:
        took = min(self.wall[step])
        text = f"  {step:<22}{took:6.2f} s"
        if floor:
            text += f"  {floor:<18}{min(self.wall[floor]):6.2f} s  {took / min(self.wall[floor]):.2f} times"
            if step in self.cpu:
                text += f"  (CPU {min(self.cpu[step]) / max(min(self.cpu[floor]), 0.01):.2f} times)"
        return text


def measure(client: Client, graph: graphmdl.Graph, clock: Clock) -> None:
    database, name = client.database, f"floor{secrets.token_hex(2)}"
    with clock.timing("load floor"):
        write_bare(database, graph.vertex_count, np.c_[graph.sources, graph.targets])
    with clock.timing("read floor"):
        read_bare(database)
    with clock.timing("bare columns"):
        read_bare_columns(database)
    delete_bare(database)
    with clock.timing("load"):
        stored = client.load(name, graph)
    with clock.timing("read"):
        read_graph(database, stored, stored.view)
    with clock.timing("queued to published"):
        run = client.wait(client.submit(name).id)
    size = result_size(client.outcome(run))
    for phase, took in run.seconds.items():
        clock.wall["write-back" if phase == "write" else f"  {phase}"].append(took)
    shapes = client.shapes(name)
    largest = sorted(shapes[SHAPES:], key=lambda shape: -len(shape.edges))[: SHAPES // 5]
    for shape in shapes[:SHAPES] + largest:
        with clock.timing("shape"):  # The graph's name is new, and no earlier plan is used.
            database.read(f"CYPHER replan=force {shape.cypher}")
    with clock.timing("drop"):
        client.drop(name)
    with clock.timing("write-back floor"):
        write_bare(database, *size)
    delete_bare(database)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=["pole", "fb15k-237"], help=", ".join(INPUTS))
    parser.add_argument("--repeats", type=int)
    arguments = parser.parse_args()
    print(METHOD)
    with Client() as client:
        for name in arguments.names:
            path = Path(os.environ["GRAPHMDL_DATA"], INPUTS[name])
            graph, clock = graphmdl.read(path, directed=True if name == "pole" else None), Clock()
            for _ in range(arguments.repeats or (1 if graph.edge_count > LARGE else 2)):
                measure(client, graph, clock)
            print(name, graph)
            for step in "load", "read", "write-back":
                print(clock.line(step, f"{step} floor"))
            print(clock.line("read", "bare columns"))
            for step in "drop", "queued to published", *(step for step in clock.wall if step[0] == " "):
                print(clock.line(step))
            shapes = clock.wall["shape"]
            print(
                f"  slowest of {len(shapes)} first runs of a shape's query: {max(shapes):.2f} s", flush=True
            )


if __name__ == "__main__":
    main()
