"""The rewritten graph: one vertex for each embedding and one for each port vertex."""

from graphmdl.model.builder import GraphBuilder
from graphmdl.model.description import Description
from graphmdl.model.graph import Graph

PORT_LABEL = "port"


def rewritten_graph(summary: Description) -> Graph:
    """Embedding 0 of pattern `k` has the id `k:0` and the label `k`; port vertex `v` has the id `port:v`.

    An edge leads from an embedding to each port vertex it holds, labelled with the pattern's vertex.
    """
    builder, ids, is_port = GraphBuilder(), summary.graph.ids, summary.is_port.tolist()
    for row in summary.patterns:
        for index, image in enumerate(row.images.tolist()):
            held = {"vertices": [ids[vertex] for vertex in image]}
            embedding = builder.add_vertex(f"{row.key}:{index}", [row.key], held)
            for role, vertex in enumerate(image):
                if is_port[vertex]:
                    port = builder.add_vertex(f"port:{ids[vertex]}", [PORT_LABEL], {"vertex": ids[vertex]})
                    builder.add_edge(embedding, port, str(role))
    return builder.build(directed=True)
