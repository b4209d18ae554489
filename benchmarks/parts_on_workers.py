"""Mine a large graph through Neo4j with two workers, of which the helper is killed in the midst of a part.

    python benchmarks/parts_on_workers.py [--undirected] FILE

It needs a running stack (`graphmdl up --workers 2`). It prints each phase's seconds and each worker's peak
memory, and fails unless the stored result has the bits of a run in this process.
"""

import argparse
import time
from contextlib import suppress

import psutil

import graphmdl
from graphmdl_service import Client
from graphmdl_service.stack import Stack

NAME = "benchmark-parts"
WORKERS = "worker-1", "worker-2"


def gigabytes(stack: Stack, worker: str) -> float:
    """Of the process that does the worker's tasks."""
    with suppress(psutil.Error):
        if pid := stack.process(worker).pid:
            children = psutil.Process(pid).children(recursive=True)
            return max((child.memory_info().rss for child in children), default=0) / 1e9
    return 0.0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    parser.add_argument("--undirected", action="store_true")
    given = parser.parse_args()
    graph, stack = graphmdl.read(given.file, directed=not given.undirected), Stack()
    with Client() as client:
        started = time.perf_counter()
        client.load(NAME, graph)
        print(f"load: {time.perf_counter() - started:.1f} s", flush=True)
        run, peaks, helper, is_killed = client.submit(NAME), dict.fromkeys(WORKERS, 0.0), None, False
        while (run := client.run(run.id)).status in ("queued", "running"):
            for worker in WORKERS:
                peaks[worker] = max(peaks[worker], gigabytes(stack, worker))
            if helper is None and run.phase == "merging":  # Only the run's own worker has read the graph.
                helper = min(peaks, key=peaks.__getitem__)
            if helper and not is_killed and run.phase == "joining the parts" and run.detail[0] != "0":
                stack.kill(helper)
                is_killed = True
            time.sleep(0.2)
        print(f"{run.status} in attempt {run.attempts}, seconds: {run.seconds}")
        print(f"GB at most: {peaks}; the helper {helper} was killed: {is_killed}", flush=True)
        stored = client.summary(NAME)  # Reading it back verifies it.
        print(f"{stored.run['parts_by_helpers']} of {stored.run['parts']} parts by the helper")
        own = graphmdl.mine(graph)
        print(f"bits: {stored.bits.total} stored, {own.bits.total} in process", flush=True)
        started = time.perf_counter()
        client.drop(NAME)
        print(f"drop: {time.perf_counter() - started:.1f} s")
        stack.start(helper)
    if stored.bits != own.bits:
        raise SystemExit("the bits differ")


if __name__ == "__main__":
    main()
