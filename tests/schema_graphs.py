"""Graphs with a known schema, and a slow, obvious recount of what a schema states."""

import random
from collections import Counter
from itertools import product

from graphmdl.model.builder import GraphBuilder


def built(vertices, edges, directed=True):
    """`vertices` maps each id to its labels, or to its labels and properties."""
    builder = GraphBuilder()
    for id, given in vertices.items():
        builder.add_vertex(id, *(given if isinstance(given, tuple) else [given]))
    for source, type, target, *properties in edges:
        builder.add_edge(builder.numbers[source], builder.numbers[target], type, *properties)
    return builder.build(directed)


def towns(misplaced=3, labelled=True):
    """People live in towns, and in their town's land but for a few. Lands and towns list each other."""
    rng = random.Random(1)
    vertices = {f"land{n}": ["Place", "Land"] for n in range(8)}
    vertices |= {f"town{n}": ["Place", "Town"] for n in range(40)}
    vertices |= {
        f"person{n}": (["Person"], {"number": n, "pet": "cat"} if n % 2 else {"number": n})
        for n in range(200)
    }
    edges = [(f"town{n}", "in", f"land{n % 8}") for n in range(40)]
    for n in range(200):
        town = rng.randrange(40)
        edges.append((f"person{n}", "lives", f"town{town}", {"since": 2000 + n % 9}))
        edges.append((f"person{n}", "pays", f"land{(town + (n < misplaced)) % 8}"))
    return built(vertices if labelled else {id: [] for id in vertices}, edges)


def tangled(seed, directed=True):
    """Nested, overlapping and missing labels, loops, parallel edges, and edges that follow from others."""
    rng = random.Random(seed)
    label_sets = [[], [], ["A"], ["A", "B"], ["A", "B", "B2"], ["C"], ["B", "B2", "C"], ["D", "D2"]]
    vertices = {str(n): rng.choice(label_sets) for n in range(rng.randint(30, 90))}
    ids = list(vertices)
    edges = [(rng.choice(ids), rng.choice(["p", "q", ""]), rng.choice(ids)) for _ in range(2 * len(ids))]
    edges += [(b, "r", a) for a, type, b in edges if type == "p" and rng.random() < 0.95]
    edges += [(b, "q", a) for a, type, b in edges if type == "q"]
    edges += [(a, "s", d) for (a, t, b), (c, u, d) in product(edges, edges) if (t, u, b) == ("p", "", c)]
    return built(vertices, edges + edges[:5], directed)


def arcs_of(graph):
    """An undirected edge gives an arc each way. Each arc ends with its edge's number."""
    arcs = [(a, type, b, edge) for edge, (a, b, type) in enumerate(graph.edges())]
    return arcs + [(b, type, a, edge) for a, type, b, edge in arcs if a != b and not graph.directed]


def members_of(schema, graph):
    members = {None: set(range(graph.vertex_count))}
    left = {vertex for vertex, labels in enumerate(graph.labels) if not labels}
    for kind in schema.kinds:
        if kind.label is not None:
            members[kind.name] = {
                vertex for vertex, labels in enumerate(graph.labels) if kind.label in labels
            }
            continue
        meeting = left
        if kind.test:
            meeting = {
                a if kind.test.forward else b for a, type, b, _ in arcs_of(graph) if type == kind.test.type
            }
        members[kind.name], left = left & meeting, left - meeting
    return members


def degrees_of(link, outgoing, members, graph):
    own = [
        a
        for a in arcs_of(graph)
        if a[1] == link.type and a[0] in members[link.source] and a[2] in members[link.target]
    ]
    counts = Counter(arc[0 if outgoing else 2] for arc in own)
    return {vertex: counts[vertex] for vertex in members[link.source if outgoing else link.target]}, {
        arc[3] for arc in own
    }


def cases_of(rule, members, graph):
    """The pairs that a rule's path joins, and those of them that lack its edge."""
    walks, edges = [(vertex,) for vertex in members[rule.source]], set(graph.edges())
    for step in rule.path:
        pairs = [(a, b) if step.forward else (b, a) for a, b, type in edges if type == step.type]
        walks = [
            (*w, b) for w in walks for a, b in pairs if a == w[-1] and b in members[step.to] and b not in w
        ]
    cases = {(walk[0], walk[-1]) for walk in walks}
    return cases, {pair for pair in cases if (*pair, rule.type) not in edges}
