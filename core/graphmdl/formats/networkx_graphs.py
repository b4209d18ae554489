"""Reading NetworkX graphs."""

from collections.abc import Sequence

import networkx

from graphmdl.errors import InputError
from graphmdl.formats.attributes import labelled
from graphmdl.formats.combining import common_direction, with_direction
from graphmdl.formats.files import Reading, quoted
from graphmdl.formats.properties import storable_properties
from graphmdl.model.attributes import CLASSES
from graphmdl.model.builder import GraphBuilder
from graphmdl.model.graph import Graph


def read_networkx(graphs: networkx.Graph | Sequence[networkx.Graph], reading: Reading) -> Graph:
    builder = GraphBuilder()
    if isinstance(graphs, networkx.Graph):
        _add(builder, graphs, "")
        builder.classes = dict(graphs.graph.get(CLASSES, {}))
        directed = graphs.is_directed()
    else:
        for index, graph in enumerate(graphs):
            _add(builder, graph, str(index))
            if graph.graph.get("class") is not None:
                builder.classes[str(index)] = str(graph.graph["class"])
        directed = reading.options.directed is not False and common_direction(g.is_directed() for g in graphs)
    directed = directed and reading.directed(True)
    return with_direction(labelled(builder, directed, reading, trust_label=True), reading.options.directed)


def _add(builder: GraphBuilder, graph: networkx.Graph, member: str) -> None:
    number_of, has_members = {}, CLASSES in graph.graph
    for node, attributes in graph.nodes(data=True):
        id = f"{member}:{node}" if member else str(node)
        if id in builder.numbers:
            raise InputError(f"two nodes are both written {quoted(node)}: vertex ids must differ as text")
        properties = storable_properties(attributes)
        own_member = str(properties.pop("member", "")) if has_members else ""
        number_of[node] = builder.add_vertex(id, (), properties, member or own_member)
    for source, target, attributes in graph.edges(data=True):
        builder.add_edge(number_of[source], number_of[target], properties=storable_properties(attributes))
