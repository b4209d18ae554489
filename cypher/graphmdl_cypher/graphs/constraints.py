"""Loading a graph anew under a user's constraints.

Until the switch, both versions of the graph are in the database, and each unique value would be there twice.
So the new version is written with stand-ins for the labels and the keys that a constraint watches. The
transaction that switches takes the real names from the earlier version, and gives them to the new one.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from graphmdl.model.view import OWN_PREFIX
from graphmdl_cypher.database import Database, Transaction

_CONSTRAINTS = """
    SHOW CONSTRAINTS YIELD type, entityType, labelsOrTypes, properties
    WHERE type ENDS WITH 'UNIQUENESS' OR type = 'NODE_KEY'
    RETURN entityType, labelsOrTypes[0], properties[0]"""
_EARLIER = "MATCH (n:MdlVertex {_mdl_graph: $graph}) WHERE n._mdl_version <> $version"
_NEW = "MATCH (n:MdlVertex {_mdl_version: $version})"
_RELATIONSHIPS = "MATCH (n)-[r]->() WHERE type(r) = $type"
_MOVE_LABEL = (
    f"{_EARLIER} AND $name IN labels(n) REMOVE n:$($name)",
    f"{_NEW} WHERE $stand_in IN labels(n) SET n:$($name) REMOVE n:$($stand_in)",
)
_MOVE_KEY = (
    f"{_EARLIER} {_RELATIONSHIPS} REMOVE r[$name]",
    f"{_NEW} {_RELATIONSHIPS} SET r[$name] = r[$stand_in] REMOVE r[$stand_in]",
)


@dataclass(frozen=True)
class StandIns:
    """Names as they are stored, each with the name that is written in its place."""

    labels: Mapping[str, str] = field(default_factory=dict)
    keys: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # For each relationship type.

    @classmethod
    def needed(cls, database: Database, labels: Collection[str], types: Collection[str]) -> "StandIns":
        """Those for a graph with these labels and types."""
        of_labels: dict[str, str] = {}
        of_keys: dict[str, dict[str, str]] = {}
        for number, (entity, name, key) in enumerate(database.read(_CONSTRAINTS)):
            stand_in = f"{OWN_PREFIX}waiting{number}"
            if entity == "NODE" and name in labels:
                of_labels[name] = stand_in
            elif entity == "RELATIONSHIP" and name in types:
                of_keys.setdefault(name, {})[key] = stand_in
        return cls(of_labels, of_keys)

    def put_in(self, types: Sequence[str], properties: list[dict[str, Any]]) -> list[dict[str, Any]]:
        """The properties of relationships of these types, as they are to be written."""
        if not self.keys:
            return properties
        return [
            {self.keys.get(type, {}).get(key, key): value for key, value in held.items()}
            for type, held in zip(types, properties, strict=False)
        ]

    def hand_over(self, tx: Transaction, graph: str, version: str) -> None:
        """Move the real names to the new version. This fails if its own data breaks a constraint."""
        moves = [(_MOVE_LABEL, None, self.labels), *((_MOVE_KEY, *each) for each in self.keys.items())]
        for queries, type, stand_ins in moves:
            for name, stand_in in stand_ins.items():
                for query in queries:
                    tx.run(query, graph=graph, version=version, type=type, name=name, stand_in=stand_in)
