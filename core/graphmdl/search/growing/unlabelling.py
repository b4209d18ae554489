"""Unlabel: drop a label from a port where other embeddings spell it. Near-equal patterns then become one."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from typing import NamedTuple

import numpy as np

from graphmdl.arrays import Flags, Int32s
from graphmdl.model.cover import Block, spelled_labels
from graphmdl.model.graph import Graph
from graphmdl.model.items import unpacked


class _Label(NamedTuple):
    """One label of one pattern vertex."""

    block: int
    item: int
    places: Int32s  # In `graph.label_lists`, for each embedding.


class _Role(NamedTuple):
    """Labels in one role are dropped together, or not at all."""

    edges: int  # Labels with few edges are dropped first, so a vertex keeps its own where it is central.
    key: Hashable


def unlabelled(graph: Graph, cover: list[Block]) -> list[Block] | None:
    """None if no label can be spared."""
    places = [spelled_labels(graph, block).astype(np.int32) for block in cover]
    uses = np.zeros(len(graph.label_lists[1]), np.int64)
    for each in places:
        np.add.at(uses, each.ravel(), 1)
    labels_in: dict[_Role, list[_Label]] = defaultdict(list)
    for number, block in enumerate(cover):
        # In a directed graph, a label that cannot be spared keeps the others of its role too.
        is_tried = np.asarray((uses[places[number]] > 1).all(axis=0)) | graph.directed
        if is_tried.any():
            for column, item, role in _roles(block, number, graph.directed, is_tried):
                labels_in[role].append(_Label(number, item, places[number][:, column]))
    dropped: dict[int, list[int]] = defaultdict(list)
    for role in sorted(labels_in, key=lambda role: (role.edges, -len(labels_in[role]))):
        spelled = np.concatenate([each.places for each in labels_in[role]])
        if uses[spelled].min() < 2:
            continue
        np.subtract.at(uses, spelled, 1)
        if not uses[spelled].all():
            np.add.at(uses, spelled, 1)
        else:
            for label in labels_in[role]:
                dropped[label.block].append(label.item)
    if not dropped:
        return None
    return [
        Block(np.delete(block.items, dropped[number]), block.images) if number in dropped else block
        for number, block in enumerate(cover)
    ]


def _roles(block: Block, number: int, directed: bool, is_tried: Flags) -> Iterator[tuple[int, int, _Role]]:
    """Of each tried label at a vertex with edges: its place among the labels, among the items, and its role.

    In a directed graph a role is a label with a set of kinds of edge, in whatever pattern. Otherwise a movie
    with three actors might lose a label that one with four keeps, and the two would differ in shape.
    """
    items, edges_at = unpacked(block.items), defaultdict(list)
    for first, second, code in items:
        if not code & 1:
            edges_at[first].append((code, "out"))
            edges_at[second].append((code, "in"))
    label_items = np.flatnonzero(block.items & 1).tolist()
    for column in np.flatnonzero(is_tried).tolist():
        item = label_items[column]
        vertex, _, code = items[item]
        if kinds := frozenset(edges_at[vertex]):
            role = (
                _Role(len(kinds), (code, kinds)) if directed else _Role(len(edges_at[vertex]), (number, item))
            )
            yield column, item, role
