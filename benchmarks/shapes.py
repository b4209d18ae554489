"""How few shapes hold most edges, and what reading a result costs after the search.

    GRAPHMDL_DATA=... python benchmarks/shapes.py [NAME | FILE ...]

A FILE is read as directed. Times are CPU seconds, after the schema is known: `shapes` is making them,
`saving` the terminal text and the summary file, and `report` includes its imports on the first line only. For
molecules it also says whether the carboxylic acid group is a pattern.
"""

import argparse
import contextlib
import io
import os
import tempfile
import time
from pathlib import Path

import graphmdl
from graphmdl.insight.shapes import shapes_holding
from graphmdl_service.cli.results import print_summary
from graphmdl_service.cli.sources import write_report

GRAPHS = {
    "pole": ("property/pole", None),
    "mondial": ("kg/mondial/mondial-europe.n3.gz", None),
    "movies": ("bench/movies.gspan.gz", True),
    "nobel": ("kg/nobel/nobel.ttl.gz", None),
    "aifb": ("kg/aifb/aifb-fixed_complete.n3.gz", None),
    "bible": ("kg/semanticbible/ntn-individuals.owl.gz", None),
    "codex-s": ("kg/codex/codex-s.tsv.gz", None),
    "lemon": ("kg/lemon-dbpedia/dbpedia_en.rdf.gz", None),
    "workflows": ("reference/workflows.gspan", True),
    "pud": ("ud/en_pud.conllu.gz", None),
    "aids-ca": ("aids/aids-ca.gspan.gz", None),
    "aids-cm": ("aids/aids-cm.gspan.gz", None),
}
LARGE = {"fb15k-237": ("bench/fb15k-237.gspan.gz", True), "aids-ci": ("aids/aids-ci.gspan.gz", None)}

# Hydrogens are left out, so the group is told from an ester by its oxygen that is never a port.
ACID_FORMS = ("CC(O)=O", "CC(=O)O", "OC=O", "O=CO", "*C(O)=O", "*C(=O)O")


def acid_patterns(summary: graphmdl.Summary) -> list[str]:
    found = []
    for rank, shape in enumerate(summary.shapes, 1):
        if shape.description in ACID_FORMS:
            shares = zip(shape.outline.names, shape.port_shares, strict=True)
            free = 1 - max(share for name, share in shares if name == "O")
            found.append(
                f"shape {rank}: {shape.description}, used {shape.usage} times, {free:.0%} as the acid"
            )
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="*", default=list(GRAPHS), help=", ".join(GRAPHS | LARGE))
    print(f"{'graph':10}{'patterns':>9}{'shapes':>8}{'hold 80%':>10}{'first ten':>11}", end="")
    print(f"{'shapes':>8}{'saving':>8}{'report':>8}{'MB':>6}")
    for name in parser.parse_args().names:
        path, directed = (GRAPHS | LARGE).get(name, (Path(name).resolve(), True))
        summary = graphmdl.mine(Path(os.environ["GRAPHMDL_DATA"], path), directed=directed)
        with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(io.StringIO()):
            summary.schema()
            start = time.process_time()
            first_ten = sum(shape.share for shape in summary.shapes[:10])
            shaped = time.process_time()
            print_summary(summary)
            summary.save(Path(folder, "summary.json"))
            saved = time.process_time()
            write_report(summary, Path(folder, "report.html"))
            reported, size = time.process_time(), Path(folder, "report.html").stat().st_size
        counts = f"{len(summary.patterns):9}{len(summary.shapes):8}{shapes_holding(summary.shapes):10}"
        seconds = f"{shaped - start:8.2f}{saved - shaped:8.2f}{reported - saved:8.2f}"
        print(f"{Path(name).stem:10}{counts}{first_ten:11.1%}{seconds}{size / 1e6:6.2f}", flush=True)
        if summary.shapes[0].outline.molecular:
            print("    carboxylic acid:", "; ".join(acid_patterns(summary)) or "not a pattern of its own")


if __name__ == "__main__":
    main()
