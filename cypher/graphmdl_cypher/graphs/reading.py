"""Reading a graph out of Neo4j, once, into arrays.

Neo4j has no snapshots, so others may write meanwhile. All is read in one transaction, during which no
element id is given out again. Nodes that were deleted meanwhile are left out, and so is each relationship
with an end that was not read. So the copy is always a graph in its own right.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import repeat
from typing import Any

import numpy as np

from graphmdl.arrays import Coded
from graphmdl.errors import ConflictError, GraphMDLError, InputError
from graphmdl.model.graph import Graph, Properties, Vocabulary
from graphmdl.model.view import View, require
from graphmdl_cypher.database import BATCH, Database, Transaction
from graphmdl_cypher.graphs.catalog import has_own_data, no_such_graph
from graphmdl_cypher.graphs.naming import LOADED, Naming, Node
from graphmdl_cypher.graphs.properties import Fetch, FetchValues, real_labels, real_properties
from graphmdl_cypher.matching import has_label
from graphmdl_cypher.names import ANY_OWN_LABEL, OWN_LABELS, stored_name
from graphmdl_cypher.records import StoredGraph

LOADED_NODES = "MATCH (n:MdlVertex {_mdl_version: $version})"

_TRIES = 3
# One row holds the columns of a batch: the driver takes longer over a row than over a value.
# A relationship that was deleted meanwhile has no type, and `collect` would skip that null.
_COLUMNS = """
    WITH collect(DISTINCT n) AS nodes
    UNWIND range(0, size(nodes) - 1, $batch) AS start
    WITH nodes[start..start + $batch] AS batch, start
    CALL {{ WITH batch, start
           UNWIND range(0, size(batch) - 1) AS at WITH batch[at] AS n, start + at AS source
           MATCH (n)-[r]->(target) WHERE $types = [] OR type(r) IN $types
           RETURN collect(source) AS sources, collect(elementId(target)) AS targets,
                  collect(coalesce(type(r), '')) AS types,
                  collect(coalesce({held}, [])) AS edgeProperties }}
    RETURN sources, targets, types, edgeProperties, {columns}"""
_GONE = """
    UNWIND $handles AS handle OPTIONAL MATCH (n) WHERE elementId(n) = handle
    WITH handle WHERE n IS NULL RETURN collect(handle)"""


@dataclass(frozen=True)
class Snapshot:
    """A graph as it was read, in its view."""

    graph: Graph
    handles: Sequence[str]  # The element id of each vertex.
    naming: Naming
    version: str | None = None  # Of a loaded graph.


def read_graph(database: Database, graph: StoredGraph, view: View, *, values: bool = True) -> Snapshot:
    """`database` is the one that holds the graph's nodes.

    Without `values`, the read is quicker, and a property that the view does not need has the value True.
    """
    if graph.server and not database.read_only:
        raise GraphMDLError(f"the graph {graph.name!r} must be read from the server {graph.server!r}")
    if graph.attached:
        return read_attached(database, view, graph.key, values=values)
    read = partial(_read_loaded, name=graph.name, view=view, values=values)
    for _ in range(_TRIES):
        if snapshot := database.reading(read, from_leader=False):
            return snapshot
    raise GraphMDLError(f"the graph {graph.name!r} was loaded anew each time that it was read")


def read_attached(database: Database, view: View, key: str | None = None, *, values: bool = True) -> Snapshot:
    """The data that is not ours. Nothing is written."""
    check_attachable(database, view, key)
    naming = Naming.of_attached(database, key)

    def read(tx: Transaction) -> _Copy:
        whole = [*naming.keys, *view.values]
        fetch = FetchValues(tx, whole, {}, view.name_by) if values else Fetch(whole)
        copy = _Copy(tx, attached_nodes(view), fetch, types=view.types)
        copy.leave_out_deleted(tx)
        return copy

    copy = database.reading(read, from_leader=False)
    naming, ids = naming.settled_on(copy.nodes)
    return Snapshot(*copy.graph(ids, replace(view, types=()), directed=True), naming)


def check_attachable(database: Database, view: View, key: str | None) -> None:
    """Refuse an empty database, and names that it has never seen, without reading the data."""
    if not has_own_data(database):
        raise ConflictError(f"the Neo4j at {database.uri} holds no nodes but GraphMDL's own")
    for kind, wanted, listing in (
        ("label", view.labels, "labels"),
        ("edge type", view.types, "relationshipTypes"),
        ("property", [*view.values, *view.name_by, *([] if key is None else [key])], "propertyKeys"),
    ):
        if wanted:
            known = {name for (name,) in database.read(f"CALL db.{listing}()")}
            require(kind, wanted, {name for name in known if name not in OWN_LABELS})


def attached_nodes(view: View) -> str:
    chosen = " OR ".join(has_label("n", label) for label in view.labels) or "true"
    return f"MATCH (n) WHERE ({chosen}) AND NOT n:{ANY_OWN_LABEL}"


def loaded_version(tx: Transaction, name: str) -> tuple[str, bool, dict[str, str]]:
    """A loaded graph's version, whether it is directed, and the real names of those that were changed."""
    query = "MATCH (g:MdlGraph {name: $name, attached: false}) RETURN g.version, g.directed, g.aliases"
    for version, directed, aliases in tx.run(query, name=name).values():
        return version, directed, json.loads(aliases)
    raise no_such_graph(name)


def _read_loaded(tx: Transaction, name: str, view: View, values: bool) -> Snapshot | None:
    version, directed, aliases = loaded_version(tx, name)
    keys = ["_mdl_id", "_mdl_member", "_mdl_class", *map(stored_name, view.values)]
    fetch = FetchValues(tx, keys, aliases, view.name_by) if values else Fetch(keys)
    copy = _Copy(tx, LOADED_NODES, fetch, version=version, types=())
    if loaded_version(tx, name)[0] != version:
        return None
    copy.keep(["_mdl_id" in node.properties for node in copy.nodes])  # One that was deleted has nothing.
    ids = [node.properties["_mdl_id"] for node in copy.nodes]
    if len(set(ids)) < len(ids):
        raise InputError(f"nodes of the graph {name!r} share an _mdl_id: load it again")
    graph, handles = copy.graph(ids, view, directed, aliases)
    return Snapshot(replace(graph, vocabulary=_vocabulary(tx, name)), handles, LOADED, version)


def _vocabulary(tx: Transaction, name: str) -> Vocabulary | None:
    """Only a graph that was loaded from RDF has one."""
    for text in filter(
        None, tx.run("MATCH (g:MdlGraph {name: $name}) RETURN g.vocabulary", name=name).value()
    ):
        stored = json.loads(text)
        kinds = {key: tuple(each) for key, each in stored["literal_kinds"].items()}
        return Vocabulary(**stored | {"literal_kinds": kinds})
    return None


class _Copy:
    """Nodes, and the relationships that leave them, as Neo4j names them."""

    def __init__(self, tx: Transaction, match: str, fetch: Fetch, **parameters: Any) -> None:
        self.nodes: list[Node] = []
        sources: list[int] = []
        targets: list[str] = []
        types: list[str] = []
        self.edge_properties: list[Properties] = []
        query = match + _COLUMNS.format(held=fetch.held_by("r"), columns=fetch.columns("batch"))
        for record in tx.run(query, parameters, batch=BATCH):
            self.nodes += fetch.nodes(record[4:])
            self.edge_properties += fetch.edge_properties(record[3])
            for column, more in zip((sources, targets, types), record[:3], strict=True):
                column += more
        number = {node.handle: at for at, node in enumerate(self.nodes)}
        self.sources = np.array(sources, np.int32)
        self.targets = np.fromiter(map(number.get, targets, repeat(-1)), np.int32, len(targets))
        self.types = Coded.of(types)
        if "" in self.types.values:
            self.targets[self.types.codes == self.types.values.index("")] = -1
        self.keep([True] * len(self.nodes))

    def keep(self, wanted: Sequence[bool]) -> None:
        """Keep these nodes, and the relationships among them."""
        is_kept = np.array([*wanted, False])  # The last stands for every node that was not read.
        edges = np.flatnonzero(is_kept[self.sources] & is_kept[self.targets])
        number = np.cumsum(is_kept) - 1
        self.nodes = [node for node, kept in zip(self.nodes, wanted, strict=True) if kept]
        self.sources, self.targets = number[self.sources[edges]], number[self.targets[edges]]
        self.types = self.types.take(edges)
        held = self.edge_properties
        self.edge_properties = [held[edge] for edge in edges.tolist()] if any(held) else []

    def leave_out_deleted(self, tx: Transaction) -> None:
        """A node that was deleted after the scan reads as one without labels or properties."""
        doubtful = [node.handle for node in self.nodes if not (node.labels and node.properties)]
        gone: set[str] = set()
        for start in range(0, len(doubtful), BATCH):
            gone.update(tx.run(_GONE, handles=doubtful[start : start + BATCH]).value()[0])
        if gone:
            self.keep([node.handle not in gone for node in self.nodes])

    def graph(
        self, ids: Sequence[str], view: View, directed: bool, aliases: Mapping[str, str] | None = None
    ) -> tuple[Graph, list[str]]:
        """The graph in a view, and its vertices' element ids. Only a loaded graph has `aliases`."""
        stored = [node.properties for node in self.nodes]
        members: list[Any] = [held.get("_mdl_member") for held in stored] if aliases is not None else []
        labels = Coded.of([tuple(node.labels) for node in self.nodes])
        real = aliases or {}
        graph = view.apply(
            Graph.build(
                directed=directed,
                ids=ids,
                labels=Coded([real_labels(names, real) for names in labels.values], labels.codes),
                sources=self.sources,
                targets=self.targets,
                edge_labels=Coded([real.get(name, name) for name in self.types.values], self.types.codes),
                members=Coded.of(members) if members and None not in members else None,
                classes={
                    member: held["_mdl_class"]
                    for member, held in zip(members, stored, strict=False)
                    if member is not None and "_mdl_class" in held
                },
                properties=[real_properties(held, real) for held in stored],
                edge_properties=[held and real_properties(held, real) for held in self.edge_properties]
                or None,
            )
        )
        if not graph.vertex_count:
            raise InputError("the graph is empty")
        handle_of = {id: node.handle for id, node in zip(ids, self.nodes, strict=True)}
        return graph, [handle_of[id] for id in graph.ids]
