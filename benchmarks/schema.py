"""The schema of public graphs: its size, the edges that its rules imply, and the time of the whole command.

    python benchmarks/schema.py [--shacl] [MORE.gspan ...]

It also gives the purity of the kinds inferred for CoDEx-S. With --shacl, pySHACL validates three RDF graphs
under their own shapes, whole and then without one mandatory triple.
"""

import argparse
import gzip
import json
import os
import subprocess
import time
from collections import Counter, defaultdict
from pathlib import Path

import graphmdl
from graphmdl.schema.kinds import Membership

DATA = Path(os.environ["GRAPHMDL_DATA"])
BENCH = "pole", "nobel", "aifb", "semanticbible", "mondial", "lemon", "fb15k-237"
OTHERS = "property/pole", "property/ldbc-snb", "kg/codex/codex-s.tsv.gz", "kg/fb15k-237/fb15k-237.tsv.gz"
RDF_FILES = "nobel/nobel.ttl.gz", "aifb/aifb-fixed_complete.n3.gz", "mondial/mondial-europe.n3.gz"


def time_command(path: Path, runs: int) -> None:
    seconds = []
    for _ in range(runs):
        start = time.perf_counter()
        command = ["graphmdl", "schema", str(path), "--directed", "--json"]
        printed = subprocess.run(command, capture_output=True, check=True).stdout
        seconds.append(time.perf_counter() - start)
    schema = json.loads(printed)
    sizes = ", ".join(f"{len(schema[name])} {name}" for name in ("kinds", "links", "rules"))
    ten, every = (
        sum(rule["implies"] for rule in schema["rules"][:most]) / schema["edges"] for most in (10, None)
    )
    median = sorted(seconds)[runs // 2]
    print(f"{path.name}: {sizes}; ten rules imply {ten:.1%}, all {every:.1%}; {median:.2f} s")


def purity_of_inferred_kinds() -> None:
    graph = graphmdl.read(DATA / "kg/codex/codex-s.tsv.gz")
    types_of = json.loads(gzip.decompress((DATA / "kg/codex/entity2types.json.gz").read_bytes()))
    kinds, found = graphmdl.schema_of(graph).kinds, defaultdict[str | None, Counter[str]](Counter)
    for id, kind in zip(graph.ids, Membership(graph, kinds).specific, strict=True):
        found[kind].update(set(types_of[id]))
    purity = sum(max(types.values()) for types in found.values()) / graph.vertex_count
    print(f"CoDEx-S: {len(kinds)} kinds, and {purity:.1%} of entities have their kind's commonest type")


def validate(path: Path) -> None:
    import pyshacl
    from rdflib import RDF, Graph, URIRef

    base = "http://example.org/"
    data = Graph().parse(data=gzip.decompress(path.read_bytes()), format="turtle", publicID=base)
    schema = graphmdl.schema_of(path)
    shapes = Graph().parse(data=schema.to_shacl(), format="turtle", publicID=base)
    whole = pyshacl.validate(data, shacl_graph=shapes)[0]
    link = next(
        each
        for each in schema.links
        if each.outgoing.min and each.outgoing.mode == 1 and schema.kind[each.source].label
    )
    kind, predicate = (URIRef(schema.rdf.iris[name]) for name in (link.source, link.type))
    values_of = {subject: list(data.objects(subject, predicate)) for subject in data.subjects(RDF.type, kind)}
    data.remove(
        next((subject, predicate, values[0]) for subject, values in values_of.items() if len(values) == 1)
    )
    damaged = pyshacl.validate(data, shacl_graph=shapes)[0]
    print(f"{path.name}: conforms {whole}; without one {link.type} {damaged}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("more", nargs="*", type=Path)
    parser.add_argument("--shacl", action="store_true")
    options = parser.parse_args()
    for path in [*(DATA / f"bench/{name}.gspan.gz" for name in BENCH), *(DATA / name for name in OTHERS)]:
        time_command(path, runs=3)
    for path in options.more:
        time_command(path, runs=1)
    purity_of_inferred_kinds()
    for name in RDF_FILES if options.shacl else ():
        validate(DATA / "kg" / name)
