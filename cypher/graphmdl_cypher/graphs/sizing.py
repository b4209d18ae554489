"""How much a load asks of Neo4j: bytes for each node and relationship, and relationship types."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from graphmdl.arrays import Int64s
from graphmdl.errors import TooLargeError
from graphmdl.model.graph import Graph, Properties
from graphmdl.spelling import option
from graphmdl_cypher.database import BATCH, Database

MOST_TYPES = 1 << 16  # In the store of Neo4j Community.
_TYPES_KEPT_FREE = 64  # For those of results.
_DELETION_BYTES = 16 << 20
_LOG_FACTOR, _LARGEST_LOG_BYTES = 3, 2 << 30
# Roughly what the store takes, beyond the characters of texts. A node has our three properties and an index.
_NODE_BYTES, _RELATIONSHIP_BYTES, _PROPERTY_BYTES, _NUMBER_BYTES = 200, 60, 40, 8


@dataclass(frozen=True)
class Sizes:
    """The bytes of each vertex and of each edge."""

    vertices: Int64s
    edges: Int64s

    @classmethod
    def of(cls, graph: Graph) -> "Sizes":
        ids = np.fromiter(map(len, graph.ids), np.int64, graph.vertex_count)
        labels = np.array([_value_bytes(names) for names in graph.labels.values])[graph.labels.codes]
        return cls(
            _NODE_BYTES + ids + labels + _column_bytes(graph.properties, graph.vertex_count),
            _RELATIONSHIP_BYTES + _column_bytes(graph.edge_properties, graph.edge_count),
        )

    @property
    def on_disk(self) -> int:
        """The most that the load takes while it goes on: the store, and the log until that is pruned."""
        total = int(self.vertices.sum() + self.edges.sum())
        return total + min(_LOG_FACTOR * total, _LARGEST_LOG_BYTES)

    @cached_property
    def deletion_batch(self) -> int:
        """So many nodes, and five times as many relationships, fit in one transaction that deletes them."""
        return max(min(_always_fitting(self.vertices, BATCH), _always_fitting(self.edges, 5 * BATCH) // 5), 1)


def _always_fitting(sizes: Int64s, most: int) -> int:
    """How many rows, up to `most`, stay within a deletion's bytes even if they are the largest."""
    too_many = np.flatnonzero(np.cumsum(np.sort(sizes)[::-1][:most]) > _DELETION_BYTES)
    return int(too_many[0]) if len(too_many) else most


def _column_bytes(column: Sequence[Properties] | None, count: int) -> Int64s:
    return np.fromiter(map(_map_bytes, column), np.int64, count) if column else np.zeros(count, np.int64)


def _map_bytes(properties: Mapping[Any, Any]) -> int:
    return _PROPERTY_BYTES * len(properties) + sum(map(_value_bytes, properties.values()))


def _value_bytes(value: Any) -> int:
    if isinstance(value, str):
        return len(value) if value.isascii() else 3 * len(value)
    if isinstance(value, int | float):
        return _NUMBER_BYTES
    if isinstance(value, np.ndarray):
        return _NUMBER_BYTES * value.size
    if isinstance(value, list) and value and isinstance(value[0], float):  # A vector is slow to print.
        return _NUMBER_BYTES * len(value)
    return len(str(value))  # It is stored as a text, or as texts, of about this length.


def check_types(database: Database, types: Collection[str]) -> None:
    """Refuse to use up a database's relationship types: it never frees one, and results need some too."""
    if ("community",) not in map(tuple, database.read("CALL dbms.components() YIELD edition")):
        return
    ((known,),) = database.read("CALL db.stats.retrieve('TOKENS') YIELD data RETURN data.relationshipTypes")
    new, left = len(set(types).difference(known)), max(MOST_TYPES - _TYPES_KEPT_FREE - len(known), 0)
    if new > left:
        raise TooLargeError(
            f"the graph has {new:,} new edge types, and the Neo4j at {database.uri} has room for {left:,}: "
            f"Neo4j Community holds {MOST_TYPES:,} in a database's life. Choose some with {option('types')}, "
            "or mine the file without loading it"
        )
