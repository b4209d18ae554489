"""A graph for tools whose vertices and edges have only attributes, such as NetworkX."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from graphmdl.model.graph import Graph, Properties

if TYPE_CHECKING:
    import networkx

# The graph attribute that marks a graph as written by us. It maps members to their classes.
CLASSES = "graphmdl_classes"


def to_networkx(graph: Graph) -> "networkx.MultiGraph":
    """A `Graph` as a NetworkX multigraph.

    Vertices get `labels`, `label` if they have just one, and `member` in a collection; edges get `label`.
    The `graph`'s properties become attributes too. One with any of these names gets `property_` in front.

    >>> graphmdl.to_networkx(graphmdl.read("examples/molecules.csv")).nodes["nitroethane:0"]["label"]
    'C'
    """
    import networkx

    result = networkx.MultiDiGraph() if graph.directed else networkx.MultiGraph()
    if graph.members is not None:
        result.graph[CLASSES] = dict(graph.classes)
    result.add_nodes_from(zip(graph.ids, vertex_attributes(graph), strict=True))
    for (source, target, _), attributes in zip(graph.edges(), edge_attributes(graph), strict=True):
        ends = graph.ids[source], graph.ids[target]
        result.edges[*ends, result.add_edge(*ends)].update(attributes)
    return result


def vertex_attributes(graph: Graph) -> Iterator[dict[str, Any]]:
    """`labels`, `label` if there is just one, `member` in a collection, and the properties."""
    for vertex, labels in enumerate(graph.labels):
        attributes = _set_apart(graph.properties, vertex, ("labels", "label", "member")) | {"labels": labels}
        if len(labels) == 1:
            attributes["label"] = labels[0]
        if graph.members is not None:
            attributes["member"] = graph.members[vertex]
        yield attributes


def edge_attributes(graph: Graph) -> Iterator[dict[str, Any]]:
    for edge, label in enumerate(graph.edge_labels):
        yield _set_apart(graph.edge_properties, edge, ("label",)) | {"label": label}


def _set_apart(column: Sequence[Properties] | None, row: int, ours: Sequence[str]) -> dict[str, Any]:
    if not column:
        return {}
    return {f"property_{key}" if key in ours else key: value for key, value in column[row].items()}
