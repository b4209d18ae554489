"""To and from py2neo's objects. Nothing here connects to a database."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from graphmdl.errors import InputError
from graphmdl.formats.files import Reading
from graphmdl.formats.numbering import order_by_content
from graphmdl.formats.properties import storable_properties
from graphmdl.formats.writing import patterns_graph
from graphmdl.model.builder import GraphBuilder
from graphmdl.model.graph import Graph, Properties

if TYPE_CHECKING:
    import py2neo

    from graphmdl.model.description import Description, Row
    from graphmdl.model.pattern import Pattern

_ID_KEYS = ("id", "uuid", "name")


def read_py2neo(objects: Sequence[Any], reading: Reading) -> Graph:
    """One graph from nodes, relationships, paths and subgraphs."""
    if not all(isinstance(each, _py2neo().Subgraph) for each in objects):
        raise InputError("of py2neo's objects, Node, Relationship, Path and Subgraph can be read")
    nodes = list(dict.fromkeys(node for each in objects for node in each.nodes))
    # py2neo takes two unsaved relationships with equal ends and properties for one; here they stay two.
    relationships = list(
        {
            (id(link),) if link.identity is None else link.identity: link
            for each in objects
            for link in each.relationships
        }.values()
    )
    number = {node: index for index, node in enumerate(nodes)}
    edges = [(number[link.start_node], number[link.end_node], type(link).__name__) for link in relationships]
    properties = [storable_properties(dict(node)) for node in nodes]
    builder = GraphBuilder()
    for name, node, held in zip(_ids(nodes, properties, edges, reading), nodes, properties, strict=True):
        builder.add_vertex(name, filter(None, map(str, node.labels)), held)
    for (source, target, label), link in zip(edges, relationships, strict=True):
        builder.add_edge(source, target, label, storable_properties(dict(link)))
    return builder.build(reading.directed(True))


def _ids(
    nodes: Sequence[Any],
    properties: Sequence[Properties],
    edges: list[tuple[int, int, str]],
    reading: Reading,
) -> list[str]:
    choices = {
        "each node's identity": [node.identity for node in nodes],
        **{f"the property {key!r}": [held.get(key) for held in properties] for key in _ID_KEYS},
    }
    for choice, values in choices.items():
        if None not in values and len(set(map(str, values))) == len(nodes):
            reading.note(f"vertex ids: {choice}")
            return list(map(str, values))
    reading.note("vertex ids: numbers, since no `id`, `uuid` or `name` tells all nodes apart")
    pairs = zip(nodes, properties, strict=True)
    contents = [repr((sorted(map(str, node.labels)), sorted(held.items()))) for node, held in pairs]
    place = {vertex: index for index, vertex in enumerate(order_by_content(contents, edges))}
    return [str(place[vertex]) for vertex in range(len(nodes))]


def to_py2neo(graph: Graph) -> "py2neo.Subgraph":
    """Each node has its vertex id as `id`; a property of that name becomes `property_id`.

    A Subgraph would merge equal parallel relationships, so the second and later get a number, `parallel`.
    """
    py2neo = _py2neo()
    nodes = [py2neo.Node(*labels) for labels in graph.labels]
    for vertex, node in enumerate(nodes):
        held = dict(graph.properties[vertex]) if graph.properties else {}
        if held.get("id", graph.ids[vertex]) != graph.ids[vertex]:
            held["property_id"] = held["id"]
        node.update(held | {"id": graph.ids[vertex]})
    relationships = []
    earlier: Counter[tuple[int, int, str]] = Counter()
    for index, edge in enumerate(graph.edges()):
        source, target, label = edge
        link = py2neo.Relationship.type(label)(nodes[source], nodes[target])
        link.update(graph.edge_properties[index] if graph.edge_properties else {})
        if earlier[edge]:
            link["parallel"] = earlier[edge]
        earlier[edge] += 1
        relationships.append(link)
    return py2neo.Subgraph(nodes, relationships)


def patterns_to_py2neo(patterns: Iterable["Pattern | Row"]) -> list["py2neo.Subgraph"]:
    """A py2neo `Subgraph` for each of these `patterns`. This needs `graphmdl[py2neo]`.

    >>> subgraphs = graphmdl.patterns_to_py2neo(summary.patterns)
    >>> len(subgraphs[0].relationships) == len(summary.patterns[0].edges)
    True
    """
    return [to_py2neo(patterns_graph([pattern])) for pattern in patterns]


def rewritten_to_py2neo(summary: "Description") -> "py2neo.Subgraph":
    """The rewritten graph of a `summary`, as a py2neo `Subgraph`. This needs `graphmdl[py2neo]`.

    >>> len(graphmdl.rewritten_to_py2neo(summary).nodes) == len(summary.rewritten())
    True
    """
    from graphmdl.model.rewriting import rewritten_graph

    return to_py2neo(rewritten_graph(summary))


def _py2neo() -> Any:
    try:
        import py2neo
    except ImportError:
        raise InputError("this needs py2neo: install graphmdl[py2neo]") from None
    return py2neo
