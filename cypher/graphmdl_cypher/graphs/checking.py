"""Refusing a view before it is stored with a graph, a run or a schedule, without reading the graph out."""

from collections.abc import Collection, Mapping

from graphmdl.model.view import View, require
from graphmdl_cypher.database import Database, Transaction
from graphmdl_cypher.graphs.properties import real_labels, real_properties
from graphmdl_cypher.graphs.reading import LOADED_NODES, attached_nodes, check_attachable, loaded_version
from graphmdl_cypher.matching import Scope, has_label
from graphmdl_cypher.names import identifier, literal, property_of


def check_view(database: Database, scope: Scope, key: str | None) -> None:
    """Raise if the scope's view, or the key of attached nodes, names what the graph lacks."""
    view = scope.view

    def check(tx: Transaction) -> None:
        version, _, aliases = loaded_version(tx, scope.loaded) if scope.loaded else (None, True, {})
        nodes = LOADED_NODES if scope.loaded else attached_nodes(View())
        labels = {label: has_label("n", scope.name(label)) for label in view.labels}
        types = {label: _has_type(scope.type(label)) for label in view.types}
        keys = {
            name: f"{property_of('n', scope.name(name))} IS NOT NULL"
            for name in (*view.values, *view.name_by, key)
            if name is not None
        }
        chosen = " OR ".join(labels.values()) or "true"
        for kind, tests, match, names in (
            ("label", labels, nodes, "labels(n)"),
            ("edge type", types, f"{nodes} MATCH (n)-[r]->()", "[type(r)]"),
            ("property", keys, f"{nodes} MATCH (n) WHERE {chosen}", "keys(n)"),
        ):
            searches = (f"{match} WITH * WHERE {test} RETURN true LIMIT 1" for test in tests.values())
            if not all(tx.run(search, version=version).value() for search in searches):
                listing = f"{match} UNWIND {names} AS name RETURN DISTINCT name"
                require(kind, tests, _real(tx.run(listing, version=version).value(), aliases))

    if scope.attached:
        check_attachable(database, view, key)  # It knows a misspelt name without a scan.
    database.reading(check)


def _has_type(stored: str) -> str:
    return f"r:{name}" if (name := identifier(stored)) else f"type(r) = {literal(stored)}"


def _real(names: Collection[str], aliases: Mapping[str, str]) -> Collection[str]:
    """Without those that a load adds."""
    return real_properties(dict.fromkeys(real_labels(names, {})), aliases)
