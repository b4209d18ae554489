"""Record what a release stores, for `test_stored_data.py`.

Run it with that release installed, against an empty stack, and never record a format anew:

    python record.py EXAMPLES OUT
"""

import csv
import gzip
import json
import sys
from datetime import timedelta
from pathlib import Path

import graphmdl
from graphmdl_cypher.schedules.catalog import queue_if_due
from graphmdl_service import Client

RARELY = timedelta(days=3650)


def fire(client, schedule):
    due = next(each.next_at for each in client.schedules() if each.id == schedule.id)
    return client.wait(queue_if_due(client.database, schedule.id, due))


def fill(client, examples, out):
    # A loaded graph that changed, with the diff that its schedule stored.
    client.load("festival", examples / "festival.ttl")
    client.mine("festival")
    grown = out / "grown.ttl"
    grown.write_text((examples / "festival.ttl").read_text() + ":encore a :Concert ; :stage :barn .\n")
    client.load("festival", grown)
    grown.unlink()
    fire(client, client.schedule("festival", every=RARELY, keep=3))

    # A result that was stopped early, of a graph that was loaded anew afterwards.
    client.load("sentences", examples / "sentences.conllu")
    client.mine("sentences", graphmdl.MiningOptions(time_limit=0))
    client.load("sentences", examples / "sentences.conllu")

    # Attached data with linked results, an unchanged run, and a schedule that holds candidates.
    for id, name, _, label in list(csv.reader((examples / "shop.nodes.csv").open()))[1:]:
        client.database.write(
            "CREATE (:$($label) {id: $id, name: $name})", label=label, id=id, name=name or None
        )
    for source, target, kind, _ in list(csv.reader((examples / "shop.relationships.csv").open()))[1:]:
        query = "MATCH (a {id: $a}), (b {id: $b}) WHERE NOT a:MdlRun CREATE (a)-[:$($kind)]->(b)"
        client.database.write(query, a=source, b=target, kind=kind)
    client.attach("shop", key="id")
    patterns = [row.pattern for row in client.mine("shop", link=True).patterns[:2]]
    selecting = client.schedule(
        "shop", cron="0 3 29 2 *", timezone="Europe/Berlin", candidates=patterns, link=True
    )
    fire(client, selecting)
    fire(client, selecting)


def described(summary):
    graph = summary.decoded_graph()
    return {
        "ratio": summary.ratio,
        "usages": {row.key: row.usage for row in summary.patterns},
        "labels": dict(zip(graph.ids, map(list, graph.labels), strict=True)),
        "edges": sorted([graph.ids[a], graph.ids[b], label] for a, b, label in graph.edges()),
    }


def dumped(client):
    """Every node and relationship, and what this release reads from them."""
    nodes = client.database.read("MATCH (n) RETURN elementId(n), labels(n), properties(n)")
    number = {handle: at for at, (handle, _, _) in enumerate(nodes)}
    query = "MATCH (a)-[r]->(b) RETURN elementId(a), elementId(b), type(r), properties(r)"
    runs = client.runs()
    return {
        "nodes": [[labels, properties] for _, labels, properties in nodes],
        "relationships": [[number[a], number[b], *rest] for a, b, *rest in client.database.read(query)],
        "runs": {run.id: [run.graph, run.status] for run in runs},
        "results": {run.id: described(client.summary(run.graph, run.id)) for run in runs if run.has_result},
        "diffs": {run.id: client.diff(run.graph, run.id) for run in runs if run.diff_since},
        "schedules": {each.graph: each.when for each in client.schedules()},
    }


def main(examples, out):
    out.mkdir(exist_ok=True)
    files = {}
    for name in "festival.ttl", "sentences.conllu", "molecules.csv":
        summary = graphmdl.mine(examples / name)
        summary.save(out / f"{name}.json.gz")
        files[f"{name}.json.gz"] = described(summary)
    with Client() as client:
        fill(client, examples, out)
        recorded = {"files": files, **dumped(client)}
    text = json.dumps(recorded, default=lambda moment: {"datetime": moment.iso_format()})
    (out / "recorded.json.gz").write_bytes(gzip.compress(text.encode(), mtime=0))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
