"""Seeded random graphs of every kind, and the description length computed the slow, obvious way."""

import random
from collections import Counter
from math import comb, log2

from graphmdl.model.builder import GraphBuilder
from graphmdl.search.tuning import PARTS


def random_graph(seed):
    """Copies of a few motifs, glued together and mixed with noise, so that there is something to find."""
    rng = random.Random(seed)
    directed, collection, loops, parallel = (rng.random() < 0.5 for _ in range(4))
    vertex_labels, edge_labels = "ABCD"[: rng.randrange(5)], "xyz"[: rng.randint(1, 3)]
    label_counts = rng.choice([(1,), (0, 1), (0, 1, 2, 3)])

    def labels():
        return rng.sample(vertex_labels, min(rng.choice(label_counts), len(vertex_labels)))

    def edges(count, extra):
        pairs = [rng.sample([vertex, rng.randrange(vertex)], 2) for vertex in range(1, count)]
        pairs += [[rng.randrange(count), rng.randrange(count)] for _ in range(extra)]
        return [(a, b, rng.choice(edge_labels)) for a, b in pairs if loops or a != b]

    sizes = [rng.randint(1, 6) for _ in range(3)]
    motifs = [([labels() for _ in range(size)], edges(size, rng.randrange(3))) for size in sizes]
    builder, seen = GraphBuilder(), set()
    for member in range(rng.randint(2, 12) if collection else 1):
        own = []
        for _ in range(rng.randint(1, 5 if collection else 40)):
            vertices, links = (
                rng.choice(motifs) if rng.random() < 0.8 else ([labels(), labels()], edges(2, 1))
            )
            images = []
            for names in vertices:
                if own and rng.random() < 0.25:
                    images.append(rng.choice(own[: rng.choice([2, len(own)])]))
                else:
                    own.append(builder.add_vertex(f"{member}:{len(own)}", names, member=str(member)))
                    images.append(own[-1])
            for a, b, label in links:
                pair = (images[a], images[b]) if directed else frozenset((images[a], images[b]))
                if (loops or images[a] != images[b]) and (parallel or pair not in seen):
                    seen.add(pair)
                    builder.add_edge(images[a], images[b], label)
    return builder.build(directed)


def contents(graph):
    """The graph as plain values that compare equal exactly when graphs are the same."""
    ends = (lambda *pair: pair) if graph.directed else (lambda *pair: tuple(sorted(pair)))
    edges = Counter((*ends(graph.ids[a], graph.ids[b]), label) for a, b, label in graph.edges())
    return graph.directed, dict(zip(graph.ids, graph.labels, strict=True)), edges


def naive_bits(summary):
    """Write out every code word of the description, and add them up."""
    graph, rows = summary.graph, summary.patterns

    def universal(number):
        length = len(f"{number + 1:b}")
        return length + 2 * (len(f"{length:b}") - 1)

    def code(counts, item):
        return -log2(counts[item] / counts.total())

    vertex_labels = Counter(name for names in graph.labels for name in names)
    edge_labels, usages = Counter(graph.edge_labels), Counter({row.key: row.usage for row in rows})
    holders = Counter(id for row in rows for embedding in row.embeddings for id in embedding)
    port_vertices = {id for id in holders if holders[id] > 1}
    on_pair = Counter((a, b) for a, b, _ in graph.edges())
    has_loop = any(a == b for a, b in on_pair)
    model, data = [], [universal(len(port_vertices))]
    for row in rows:
        size = len(row.vertices)
        port_edges = [[at for at, id in enumerate(ids) if id in port_vertices] for ids in row.embeddings]
        ports = Counter(port for own in port_edges for port in own)
        model += [universal(size), code(usages, row.key), log2(size + 1), log2(comb(size, len(ports)))]
        model += [code(ports, port) for port in ports]
        for names in row.vertices:
            model += [universal(len(names)), *(code(vertex_labels, name) for name in names)]
            model.append(log2(max(on_pair.values(), default=1) * (size - 1 + has_loop) + 1))
        model += [log2(size) + code(edge_labels, label) for _, _, label in row.edges]
        for own in port_edges:
            data += [code(usages, row.key), log2(len(ports) + 1)]
            data += [log2(len(port_vertices)) + code(ports, port) for port in own]
    return sum(model), sum(data)


def cut_small_graphs(monkeypatch, part_edges=20):
    """Have every graph mined in parts, of about this size."""
    for kind, sizes in PARTS.items():
        small = {"least_edges": 1, "first_part_edges": part_edges, "second_part_edges": 2 * part_edges}
        monkeypatch.setitem(PARTS, kind, sizes._replace(**small))
