"""Small graphs, and looks into the database, for the tests that use Neo4j."""

import random
import time
from collections import Counter

from graphmdl.model.builder import GraphBuilder
from graphmdl_cypher.schedules.catalog import queue_if_due
from graphmdl_workers.broker import RUN_TASK

# Attached data that is regular enough for one error to stand out, and such an error.
SHOP = """
    UNWIND range(0, 4) AS c CREATE (category:Category {id: 'c' + c})
    WITH category, c UNWIND range(20 * c, 20 * c + 19) AS p
    CREATE (:Product {id: 'p' + p, name: 'Product ' + p, price: p % 7})-[:PART_OF]->(category)"""
ORPHAN = "MATCH (:Product {id: $id})-[r:PART_OF]->() DELETE r"


def graph_of(labels, edges, directed=True, properties=None):
    """Vertex `i` has the id `str(i)`."""
    builder = GraphBuilder()
    for vertex, names in enumerate(labels):
        builder.add_vertex(str(vertex), names, properties[vertex] if properties else None)
    for edge in edges:
        builder.add_edge(*edge)
    return builder.build(directed)


def chains(count=30):
    """Copies of A -> B -> C, whose ends meet at one hub."""
    edges = [
        edge
        for a in range(1, 3 * count, 3)
        for edge in ((a, a + 1, "x"), (a + 1, a + 2, "y"), (a + 2, 0, "z"))
    ]
    return graph_of([["Hub"], *[["A"], ["B"], ["C"]] * count], edges)


def tangle(size=600):
    """Random edges beside a hub: many starts on it keep the workers searching for minutes."""
    rng = random.Random(0)
    edges = [(rng.randrange(size), rng.randrange(size), rng.choice("xy")) for _ in range(10 * size // 3)]
    return graph_of([["Hub"], *([rng.choice("AB")] for _ in range(size - 1))], edges)


def is_searching(run):
    return "starts done" in (run.detail or "")


def content(graph):
    members = graph.members and list(graph.members)
    return graph.directed, list(graph.ids), list(graph.labels), list(graph.edges()), members


def label_counts(client):
    found = client.database.read("MATCH (n) UNWIND labels(n) AS label RETURN label, count(*)")
    return Counter({label: count for label, count in found if label.startswith("Mdl")})


def assert_nothing_stray(client):
    """Each of our nodes belongs to a loaded graph or to a whole, published result."""
    runs = client.runs()
    assert all(run.is_over for run in runs)
    expected = Counter(MdlGraph=len(client.graphs()), MdlRun=len(runs))
    expected["MdlVertex"] = sum(graph.vertices for graph in client.graphs() if not graph.attached)
    for run in runs:
        if run.has_result:
            summary = client.summary(run.graph, run.id)
            expected.update(
                MdlCodeTable=1,
                MdlViolation=len(client.violations(run.graph, run.id)),
                MdlKind=len(summary.schema().kinds),
                MdlRule=len(summary.schema().rules),
                MdlPattern=len(summary.patterns),
                MdlShape=len(summary.shapes),
                MdlPatternVertex=sum(len(row.vertices) for row in summary.patterns),
                MdlEmbedding=sum(row.usage for row in summary.patterns),
                MdlPort=int(summary.is_port.sum()),
            )
    assert label_counts(client) == +expected


def until(holds, seconds=120):
    deadline = time.monotonic() + seconds
    while not holds():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)


def next_time(client, schedule):
    return next(each.next_at for each in client.schedules() if each.id == schedule.id)


def fire(client, schedule):
    """The run of the schedule's next time, once it is over."""
    id = queue_if_due(client.database, schedule.id, next_time(client, schedule))
    client.broker.send(RUN_TASK, id)
    return client.wait(id, timeout=120)
