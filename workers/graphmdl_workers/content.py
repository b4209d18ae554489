"""Telling whether two readings of a graph are the same."""

import hashlib
from typing import Any

import orjson

from graphmdl.arrays import Coded
from graphmdl.model.graph import Graph


def content_hash(graph: Graph) -> str:
    """Of all that a search sees: ids, labels, edges and members. A graph's arrays have one fixed order."""
    coded: list[Coded[Any]] = [graph.labels, graph.edge_labels]
    coded += [] if graph.members is None else [graph.members]
    names = [graph.directed, graph.edge_count, graph.ids, [column.values for column in coded]]
    digest = hashlib.blake2b(orjson.dumps(names), digest_size=16)
    for numbers in graph.sources, graph.targets, *(column.codes for column in coded):
        digest.update(numbers.astype("<i4").tobytes())
    return digest.hexdigest()


def properties_hash(graph: Graph) -> str:
    """Of the properties that were read, which a check looks at and a search does not."""
    digest = hashlib.blake2b(digest_size=16)
    for column in graph.properties, graph.edge_properties:
        digest.update(
            orjson.dumps(column, default=repr, option=orjson.OPT_SORT_KEYS | orjson.OPT_PASSTHROUGH_SUBCLASS)
        )
    return digest.hexdigest()
