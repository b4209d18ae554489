"""The named graphs of a database."""

import json
from dataclasses import asdict
from typing import Any

from graphmdl.errors import ConflictError, InputError
from graphmdl.model.view import View
from graphmdl_cypher.database import Database, NotFoundError, Transaction, lock
from graphmdl_cypher.drafts import delete_abandoned, retire_version
from graphmdl_cypher.names import ANY_OWN_LABEL, FORMAT, check_format
from graphmdl_cypher.records import StoredGraph
from graphmdl_cypher.states import IS_OUTDATED, STOPPED_EARLY

_LONGEST_NAME = 200
_GRAPHS = f"""
    OPTIONAL MATCH (graph)-[:MDL_CURRENT]->(table)
    RETURN graph {{.name, .attached, .directed, .view, .key, .server, .version, .format,
                   vertices: coalesce(graph.vertices, table.vertices),
                   edges: coalesce(graph.edges, table.edges),
                   current_run: table.run, ratio: table.ratio,
                   violations: table.violations, new_violations: table.newViolations,
                   is_outdated: {IS_OUTDATED}, stopped_early: {STOPPED_EARLY}}}
    ORDER BY graph.name"""


def list_graphs(database: Database) -> list[StoredGraph]:
    return [_graph(**found) for (found,) in database.read("MATCH (graph:MdlGraph)" + _GRAPHS)]


def find_graph(database: Database, name: str) -> StoredGraph | None:
    return database.reading(lambda tx: _find(tx, name))


def get_graph(database: Database, name: str) -> StoredGraph:
    if graph := find_graph(database, name):
        return graph
    raise no_such_graph(name)


def no_such_graph(name: str) -> NotFoundError:
    return NotFoundError(f"there is no graph {name!r}: load or attach one under that name")


def has_own_data(database: Database) -> bool:
    """Whether the database holds nodes that are its user's own, not ours."""
    return bool(database.read(f"MATCH (n) WHERE NOT n:{ANY_OWN_LABEL} RETURN true LIMIT 1"))


def check_name(name: str) -> None:
    if not (0 < len(name) <= _LONGEST_NAME and name.isprintable() and name == name.strip()):
        raise InputError(f"a graph's name is 1 to {_LONGEST_NAME} printable characters, with no outer spaces")
    if name in (".", ".."):
        raise InputError(f"a graph cannot be called {name!r}, which no web address can hold")


def check_kind(present: StoredGraph | None, attached: bool) -> None:
    if present and present.attached != attached:
        kind = "attached" if present.attached else "loaded"
        raise ConflictError(f"the graph {present.name!r} is {kind}: drop it first, or choose another name")


def put_graph(tx: Transaction, name: str, attached: bool, view: View, **properties: object) -> None:
    """Make a graph's node or change it. A version that it held before is left to be deleted."""
    tx.run(
        """MERGE (graph:MdlGraph {name: $name})
           ON CREATE SET graph.attached = $attached, graph.format = $format, graph.view = '{}',
                         graph.server = $server""",
        name=name,
        server=properties.get("server"),
        attached=attached,
        format=FORMAT,
    ).consume()
    lock(tx, "MdlGraph", "name", name)
    check_kind(present := _find(tx, name), attached)
    if present and present.server != properties.get("server"):
        where = f"the server {present.server!r}" if present.server else "this database"
        raise ConflictError(
            f"the graph {name!r} is attached to {where}: drop it first, or choose another name"
        )
    if present and present.version:
        _retire_version(tx, name, present.version)
    properties["view"] = json.dumps(asdict(view))
    tx.run("MATCH (graph:MdlGraph {name: $name}) SET graph += $all", name=name, all=properties).consume()


def drop_graph(database: Database, name: str) -> None:
    """Delete a graph with its runs and results. Attached data stays; a worker at one of its runs gives up."""
    check_name(name)

    def retire(tx: Transaction) -> bool:
        lock(tx, "MdlGraph", "name", name)
        if (graph := _find(tx, name)) and graph.version:
            _retire_version(tx, name, graph.version)
        tx.run(
            """MATCH (graph:MdlGraph {name: $name})
               OPTIONAL MATCH (graph)-->(part:MdlRun|MdlSchedule)
               OPTIONAL MATCH (part)-[:MDL_PRODUCED]->(table)
               SET table:MdlDraft REMOVE table:MdlCodeTable
               DETACH DELETE part, graph""",
            name=name,
        ).consume()
        query = "MATCH (draft:MdlDraft {graph: $name}) SET draft.abandoned = true RETURN true"
        return bool(tx.run(query, name=name).value() or graph)

    if not database.writing(retire):
        raise no_such_graph(name)
    delete_abandoned(database, name)


def _retire_version(tx: Transaction, name: str, version: str) -> None:
    """Refuse if deleting its nodes would take relationships of the user's with them."""
    query = """MATCH (:MdlVertex {_mdl_version: $version})-[r:!MDL_COVERS]-(other)
               WHERE coalesce(other._mdl_version, '') <> $version RETURN type(r) LIMIT 1"""
    for kind in tx.run(query, version=version).value():
        raise ConflictError(
            f"relationships of yours, such as one of type {kind!r}, join the graph {name!r} to other nodes, "
            "and would be deleted with its nodes: delete them first, or load under another name"
        )
    retire_version(tx, name, version)


def _find(tx: Transaction, name: str) -> StoredGraph | None:
    check_name(name)
    found = tx.run("MATCH (graph:MdlGraph {name: $name})" + _GRAPHS, name=name).value()
    return _graph(**found[0]) if found else None


def _graph(name: str, format: int, view: str, **fields: Any) -> StoredGraph:
    check_format(f"the graph {name!r}", format)
    return StoredGraph(name=name, view=View(**json.loads(view)), **fields)
