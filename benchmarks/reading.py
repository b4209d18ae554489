"""Time reading, after start-up: public graphs from GRAPHMDL_DATA, and made-up ones of growing size.

Each file is read in a process of its own, so that the peak of memory is its own.
"""

import argparse
import gzip
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path
from typing import Any

from graphmdl.formats.reading import read

PUBLIC = [
    "aids/aids-ci.gspan.gz",
    "bench/aids-ca-10.candidates.gspan.gz",
    "kg/fb15k-237/fb15k-237.tsv.gz",
    "kg/mondial/mondial-europe.n3.gz",
    "property/pole",
]
# For each ending: the start, a vertex, an edge and the end of a file.
TEMPLATES = {
    "gspan": ("t # 0\n", "v {0} L{1}\n", "e {0} {1} r{2}\n", ""),
    "csv": ("source,relation,target\n", "", "n{0},r{2},n{1}\n", ""),
    "quoted.csv": ('"source","relation","target"\n', "", '"n{0}","r{2}","n{1}"\n', ""),
    "tsv": ("", "", "n{0}\tr{2}\tn{1}\n", ""),
    "nt": ("", "<e:{0}> <e:size> _:b{0} .\n", "<e:{0}> <e:r{2}> <e:{1}> .\n", ""),
    "graphml": (
        "<graphml><graph>\n",
        '<node id="{0}"><data key="type">L{1}</data></node>\n',
        '<edge source="{0}" target="{1}"><data key="label">r{2}</data></edge>\n',
        "</graph></graphml>\n",
    ),
}
# These are made from the CSV file: Parquet, and the data frames of three libraries.
CONVERTED = ("parquet", "pandas", "polars", "arrow")


def source_of(path: Path) -> Any:
    """The path, or the data frame that its ending stands for."""
    if path.suffix in (".pandas", ".polars"):
        return import_module(path.suffix[1:]).read_csv(path)
    return import_module("pyarrow.csv").read_csv(path) if path.suffix == ".arrow" else path


def measure(path: Path) -> None:
    source = source_of(path)
    wall, processor = time.perf_counter(), time.process_time()
    graph = read(source)
    wall, processor = time.perf_counter() - wall, time.process_time() - processor
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
    print(f"{path.name:<34}{graph.edge_count:>12,} edges{wall:8.2f} s{processor:8.2f} s CPU{megabytes:7,} MB")


def write_made_up(path: Path, ending: str, edge_count: int) -> None:
    start, vertex, edge, end = TEMPLATES["csv" if ending in CONVERTED else ending]
    pick, vertex_count = random.Random(0).randrange, edge_count // 5
    with path.open("w") as file:
        file.write(start)
        file.writelines(vertex.format(id, id % 9) for id in range(vertex_count))
        file.writelines(edge.format(pick(vertex_count), pick(vertex_count), n % 9) for n in range(edge_count))
        file.write(end)
    if ending == "parquet":
        import_module("pyarrow.parquet").write_table(import_module("pyarrow.csv").read_csv(path), path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--edges", type=int, nargs="*", default=[100_000, 1_000_000])
    parser.add_argument(
        "--endings", nargs="*", choices=[*TEMPLATES, *CONVERTED], default=[*TEMPLATES, *CONVERTED]
    )
    parser.add_argument("--file", type=Path, help="Time only this file.")
    arguments = parser.parse_args()
    if arguments.file:
        measure(arguments.file)
        return
    data = Path(os.environ["GRAPHMDL_DATA"])
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, "pole.gspan"), *(data / name for name in PUBLIC)]
        paths[0].write_bytes(gzip.decompress((data / "bench/pole.gspan.gz").read_bytes()))
        for ending in arguments.endings:
            for edge_count in arguments.edges:
                paths.append(Path(folder, f"made-up-{edge_count}.{ending}"))
                write_made_up(paths[-1], ending, edge_count)
        for path in paths:
            subprocess.run([sys.executable, __file__, "--file", path], check=True)


if __name__ == "__main__":
    main()
