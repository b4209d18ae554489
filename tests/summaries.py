"""Small summaries whose covers are written out, so that tests of reading them do not depend on a search."""

from dataclasses import replace

import networkx

from graphmdl.summary import Summary

HOSTILE = [
    "<script>window.hacked=1</script>",
    '"><img src=x onerror="window.hacked=1">',
    "=1+1",
    "it's `a` \\ {{ 7*7 }} ]]> &amp;",
    "\x1b[31mred\x07\x00",
    "</svg></pre>-->",
]


def cast_table(actors, films):
    """Films with a director and so many actors. Ann acts in all of them."""
    vertices = [["Movie"], ["Person"], [], *[["Person"]] * (actors - 1)]
    edges = [(1, 0, "DIRECTED"), *((2 + n, 0, "ACTED_IN") for n in range(actors))]
    embeddings = [[f"m{n}", f"d{n}", "ann", *(f"a{n}.{k}" for k in range(1, actors))] for n in films]
    return vertices, edges, embeddings


def films(extra=(), small=30):
    """Films with 2 or 4 actors, studios, and one film that is said to act in another."""
    table = [
        cast_table(2, range(small)),
        cast_table(4, range(30, 40)),
        ([["Studio"], []], [(0, 1, "MADE")], [[f"s{n % 2}", f"m{n}"] for n in range(small)]),
        ([[], []], [(0, 1, "ACTED_IN")], [["m1", "m2"]]),
        ([["Person"]], [], [["ann"]]),
        *extra,
    ]
    return Summary.of_embeddings(True, table)


def with_properties(summary, properties_of):
    graph = replace(summary.graph, properties=[properties_of(id) for id in summary.graph.ids])
    return replace(summary, graph=graph)


def named_films():
    def properties_of(id):
        if id[0] == "m":
            return {"title": f"Film {id[1:]}"} | ({"year": 1990} if int(id[1:]) < 10 else {})
        return {"name": "Ann", "surname": "Lee"} if id == "ann" else {}

    return with_properties(films(), properties_of)


def acids():
    """Benzoic acids, and as molecule 9 a chain that is written bond by bond."""
    ring = [["C"]] * 6, [(v, (v + 1) % 6, "12"[v % 2]) for v in range(6)]
    acid = [[], ["C"], ["O"], ["O"]], [(0, 1, "1"), (1, 2, "2"), (1, 3, "1")]
    table = [
        (*ring, [[f"{n}:{v}" for v in range(6)] for n in range(9)]),
        (*acid, [[f"{n}:{v}" for v in (0, 6, 7, 8)] for n in range(9)]),
        ([["C"], ["Se"]], [(0, 1, "1")], [["9:0", "9:1"], ["9:2", "9:1"]]),
        ([["C"], ["N"]], [(0, 1, "3")], [["9:0", "9:3"]]),
    ]
    members = {id: id[0] for *_, embeddings in table for ids in embeddings for id in ids}
    return Summary.of_embeddings(False, table, members, {str(n): "active" for n in range(9)})


def hostile(directed=True):
    """Each hostile text is a vertex label, an edge label, an id, a name, a property, a member and a class."""
    table = [
        ([[text], ["Hub"]], [(0, 1, text)], [[f"{text}{n}", f"{text}hub"] for n in range(1 + rank)])
        for rank, text in enumerate(HOSTILE)
    ]
    members = {id: vertices[0][0] for vertices, _, embeddings in table for ids in embeddings for id in ids}
    summary = Summary.of_embeddings(directed, table, members, {text: text for text in HOSTILE})
    return with_properties(summary, lambda id: {"name": id, id: 1})


def mixed_graph(rng, size=150):
    """A random graph with nested kinds, vertices without labels, an inverse and a few loops."""
    graph = networkx.MultiDiGraph()
    sorts = [["Work", "Essay"], ["Work", "Poem"], ["Person"], ["Town"], ["State"], [], []]
    graph.add_nodes_from((n, {"labels": sorts[n % 7]}) for n in range(size))
    ends = {"by": ((0, 1), (2,)), "in": ((2, 3, 5), (3, 4)), "tag": ((0, 2), (5, 6)), "see": ((6,), (5, 6))}
    for label, (sources, targets) in ends.items():
        for source in (n for n in range(size) if n % 7 in sources):
            for target in rng.sample([n for n in range(size) if n % 7 in targets], rng.choice((0, 1, 1, 2))):
                graph.add_edge(source, target, label=label)
                if label == "by":
                    graph.add_edge(target, source, label="wrote")
    return graph
