"""Between lists of graphs, as scikit-learn has them, and collections, as the searches do."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphmdl.arrays import Coded, Flags, Int64s, groups
from graphmdl.errors import InputError
from graphmdl.formats.combining import collection_of, ids_within_members
from graphmdl.formats.member_names import member_names, written_order
from graphmdl.formats.reading import read
from graphmdl.model.graph import Graph, Properties


def members_where(graph: Graph, keep: Flags) -> Graph:
    return graph.part(keep[graph.member_codes])


def only_member(graph: Graph, name: str) -> Graph:
    """By its name, or else by its place in the input, counting from 0."""
    names = member_names(graph)
    if name not in names and name in map(str, range(len(graph.member_order))):
        name = graph.member_order[int(name)]
    if name not in names:
        raise InputError(f"there is no member {name!r}: members have names such as {names[0]!r}")
    return members_where(graph, np.array(names) == name)


def with_classes(graph: Graph, without: str | None = None) -> tuple[Graph, NDArray[np.str_]]:
    """The members that have a class, but for one, and the class of each."""
    keep = np.array([name in graph.classes and name != without for name in member_names(graph)])
    if not keep.any():
        raise InputError("there is no graph with a class to learn from")
    kept = members_where(graph, keep)
    return kept, np.array([graph.classes[name] for name in member_names(kept)])


def collection_of_classes(graphs: Mapping[str, Graph]) -> Graph:
    """From a collection for each class. Member `3` of the class `active` is named `active:3`."""
    parts = []
    for of, graph in graphs.items():
        own = [member_names(graph)[member] for member in written_order(graph)]
        names = [f"{of}:{name}" for name in member_names(graph)]
        members = Coded(names, graph.member_codes)
        ids = [f"{member}:{id}" for member, id in zip(members, ids_within_members(graph), strict=True)]
        order, classes = [f"{of}:{name}" for name in own], dict.fromkeys(names, of)
        parts.append(replace(graph, ids=ids, members=members, classes=classes, member_order=order))
    return collection_of(parts)


def read_classes(source: Any, **options: Any) -> tuple[list[Graph], NDArray[np.str_]]:
    """`X` and `y` for scikit-learn: the members of a collection that have a class, and their classes.

    It takes what `graphmdl.read` takes.
    """
    collection = read(source, **options)
    names, graphs = member_names(collection), _split(collection)
    members = [member for member in written_order(collection).tolist() if names[member] in collection.classes]
    if not members:
        raise InputError("the input holds no classes")
    return [graphs[m] for m in members], np.array([collection.classes[names[m]] for m in members])


def _split(graph: Graph) -> list[Graph]:
    """In one pass, where `Graph.part` would take one for each member."""
    members = graph.member_codes
    edges_of, parts = dict(groups(members[graph.sources])), []

    def taken(column: Sequence[Any] | None, rows: Int64s) -> Any:
        return column and [column[row] for row in rows.tolist()]

    for member, vertices in groups(members):
        edges, first = edges_of.get(member, vertices[:0]), int(vertices[0])
        part = Graph(
            directed=graph.directed,
            ids=taken(graph.ids, vertices),
            labels=graph.labels.take(vertices).compact(),
            sources=graph.sources[edges] - first,
            targets=graph.targets[edges] - first,
            edge_labels=graph.edge_labels.take(edges).compact(),
            properties=taken(graph.properties, vertices),
            edge_properties=taken(graph.edge_properties, edges),
        )
        parts.append(part)
    return parts


@dataclass(frozen=True)
class Reader:
    """Reads the `X` of an estimator, with the labels in these attributes of NetworkX graphs."""

    vertex_label: str | None
    edge_label: str | None

    def collection(self, given: Any) -> Graph:
        """A list of graphs, or a collection. `written_order` gives the members in the order of the list."""
        if not _is_list(given):
            return self.read(given)
        graphs = list(given)
        if not graphs:
            raise InputError("there are no graphs")
        for index, graph in enumerate(graphs):
            if not isinstance(graph, Graph) and not hasattr(graph, "is_directed"):
                raise InputError(f"sample {index} is a {type(graph).__name__}, not a NetworkX graph or Graph")
            if not (graph.vertex_count if isinstance(graph, Graph) else len(graph)):
                raise InputError(f"sample {index} is a graph with no vertices")
        if not any(isinstance(graph, Graph) for graph in graphs):
            return self.read(graphs)
        return collection_of([replace(self.read(graph), members=None, member_order=()) for graph in graphs])

    def read(self, given: Any) -> Graph:
        if isinstance(given, Graph):
            return given
        return read(given, vertex_label=self.vertex_label, edge_label=self.edge_label)

    def settled_on(self, given: Any) -> "Reader":
        """With the attributes that are picked for these graphs named, so that later ones are read alike."""
        listed = given if _is_list(given) else [given]
        graphs = [graph for graph in listed if hasattr(graph, "is_directed") and len(graph)]
        if not graphs or None not in (self.vertex_label, self.edge_label):
            return self
        bare, labelled = Reader("", "").read(graphs), self.read(graphs)
        return Reader(
            self.vertex_label or _attribute_taken(bare.properties, labelled.properties),
            self.edge_label or _attribute_taken(bare.edge_properties, labelled.edge_properties),
        )


def _is_list(given: Any) -> bool:
    return (
        isinstance(given, Iterable) and not isinstance(given, str | PathLike) and not hasattr(given, "edges")
    )


def _attribute_taken(before: Sequence[Properties] | None, after: Sequence[Properties] | None) -> str | None:
    """None for `label` and `labels`, which always are the labels."""
    taken = {key for held in before or () for key in held} - {key for held in after or () for key in held}
    return None if taken & {"label", "labels"} else min(taken, default="")
