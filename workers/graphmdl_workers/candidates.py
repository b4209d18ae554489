"""Candidates on their way to a worker, which cannot read the client's files: as JSON among a run's inputs."""

from typing import Any

import numpy as np

from graphmdl.arrays import Coded
from graphmdl.formats.reading import read
from graphmdl.model.graph import Graph
from graphmdl.model.pattern import Pattern


def packed_candidates(given: Any, directed: bool) -> dict[str, Any]:
    """From a list of `Pattern`s, or from whatever `graphmdl.read` reads: each member is a candidate."""
    if isinstance(given, list | tuple) and all(isinstance(item, Pattern) for item in given):
        return {"patterns": [(item.vertices, item.edges, item.directed) for item in given]}
    members = read(given, directed=directed)
    return {
        "ids": list(members.ids),
        "labels": list(members.labels),
        "members": members.members and list(members.members),
        "sources": members.sources.tolist(),
        "targets": members.targets.tolist(),
        "edge_labels": list(members.edge_labels),
    }


def unpacked_candidates(packed: dict[str, Any], directed: bool) -> list[Pattern] | Graph:
    if "patterns" in packed:
        return [Pattern.of(*pattern) for pattern in packed["patterns"]]
    return Graph.build(
        directed=directed,
        ids=packed["ids"],
        labels=Coded.of(map(tuple, packed["labels"])),
        members=packed["members"] and Coded.of(packed["members"]),
        sources=np.array(packed["sources"], np.int32),
        targets=np.array(packed["targets"], np.int32),
        edge_labels=Coded.of(packed["edge_labels"]),
    )
