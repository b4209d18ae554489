"""Mine large graphs from the file to the summary file, for time, peak memory and ratio.

    GRAPHMDL_DATA=... python benchmarks/scale.py [--beside CHECKOUT] [--jobs 1 2] [INPUT...]

An input is `aids-ci`, a number of edges for a made-up knowledge graph, or a directed gSpan file. With
`--beside`, each is also mined by the code of another checkout, on this interpreter. With several `--jobs`,
the serial share of the time follows by Amdahl's law, and from it a prediction for more cores.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np

HERE = Path(__file__).parents[1]
PACKAGES = "core", "cypher", "workers", "service"
# Each type's share of the vertices.
TYPES = {"Paper": 0.5, "Person": 0.3, "Address": 0.185, "Topic": 0.01, "Institute": 0.004, "Venue": 0.001}
# Source, label, target, and the mean number of such edges at a source. Targets follow Zipf's law.
RELATIONS = [
    ("Paper", "BY", "Person", 2.5),
    ("Paper", "CITES", "Paper", 2.0),
    ("Paper", "ABOUT", "Topic", 1.5),
    ("Paper", "IN", "Venue", 1.0),
    ("Person", "AT", "Institute", 1.0),
    ("Person", "LIVES_AT", "Address", 0.6),
    ("Topic", "PART_OF", "Topic", 1.0),
]


class Figures(NamedTuple):
    seconds: float
    cpu_seconds: float
    gigabytes: float
    ratio: float

    def __str__(self) -> str:
        times = f"{self.seconds:.1f} s, {self.cpu_seconds:.1f} s of CPU"
        return f"{times}, {self.gigabytes:.2f} GB, {self.ratio:.2%}"


def write_knowledge_graph(path: Path, edge_count: int) -> None:
    random = np.random.default_rng(0)
    vertex_count = edge_count / sum(TYPES[source] * mean for source, _, _, mean in RELATIONS)
    sizes = {name: max(2, int(share * vertex_count)) for name, share in TYPES.items()}
    firsts = dict(zip(sizes, np.cumsum([0, *sizes.values()]).tolist(), strict=False))
    with path.open("w") as file:
        file.write("t # 0\n")
        for name, size in sizes.items():
            file.writelines(f"v {firsts[name] + index} {name}\n" for index in range(size))
        for source, label, target, mean in RELATIONS:
            counts = np.ones(sizes[source], int) if mean == 1 else random.poisson(mean, sizes[source])
            sources = firsts[source] + np.repeat(np.arange(sizes[source]), counts)
            weights = np.arange(1, sizes[target] + 1) ** -0.8
            targets = firsts[target] + random.choice(sizes[target], len(sources), p=weights / weights.sum())
            ends = zip(sources.tolist(), targets.tolist(), strict=True)
            file.writelines(f"e {first} {second} {label}\n" for first, second in ends)


def measure(checkout: Path, folder: Path, *arguments: object) -> Figures:
    """Run `graphmdl mine` from a checkout."""
    out, program = folder / "summary.json", "from graphmdl_service.cli import main; main()"
    command = [sys.executable, "-P", "-c", program, "mine", *map(str, arguments), "--out", str(out)]
    paths = os.pathsep.join(str(checkout.resolve() / package) for package in PACKAGES)
    started = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, env=os.environ | {"PYTHONPATH": paths})
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    if status:
        raise SystemExit(f"mining {arguments[0]} failed")
    with out.open("rb") as summary:
        ratio = float(re.search(rb'"ratio":([^,]+)', summary.read(1000))[1])
    out.unlink()
    return Figures(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e9, ratio)


def arguments_for(given: str, folder: Path) -> list[object]:
    if given == "aids-ci":
        return [Path(os.environ["GRAPHMDL_DATA"], "aids/aids-ci.gspan.gz")]
    path = Path(given)
    if not path.exists():
        write_knowledge_graph(path := folder / "made-up.gspan", int(float(given)))
    return [path, "--directed", "--max-bytes", 1 << 40]


def print_scaling(by_jobs: dict[int, Figures]) -> None:
    most = max(by_jobs)
    speed_up = by_jobs[1].seconds / by_jobs[most].seconds
    serial = (most / speed_up - 1) / (most - 1)
    predicted = (f"{1 / (serial + (1 - serial) / cores):.1f} times on {cores} cores" for cores in (16, 64))
    print(f"  {speed_up:.2f} times as fast on {most} threads, so {serial:.0%} is serial")
    print(f"  predicted: {', '.join(predicted)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("inputs", nargs="*", default=["aids-ci", "1e7"], metavar="INPUT")
    parser.add_argument("--beside", type=Path, metavar="CHECKOUT")
    parser.add_argument("--jobs", type=int, nargs="+", default=[os.cpu_count()])
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for checkout in filter(None, (HERE, given.beside)):  # Have the kernels compiled.
            measure(checkout, folder, HERE / "examples/library.gspan", "--directed")
        for each in given.inputs:
            arguments, by_jobs = arguments_for(each, folder), {}
            for jobs in given.jobs:
                by_jobs[jobs] = measure(HERE, folder, *arguments, "--jobs", jobs)
                print(f"{each}, --jobs {jobs}: {by_jobs[jobs]}", flush=True)
            if 1 in by_jobs and len(by_jobs) > 1:
                print_scaling(by_jobs)
            if given.beside:
                ours, other = by_jobs[max(by_jobs)], measure(given.beside, folder, *arguments)
                print(f"{each}, {given.beside}: {other}")
                print(f"  {ours.seconds / other.seconds:.2f} of its time", end=", ")
                print(f"{100 * (ours.ratio - other.ratio):+.2f} points", flush=True)


if __name__ == "__main__":
    main()
