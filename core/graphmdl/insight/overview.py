"""How shapes connect: the rewritten graph, grouped by shape."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from graphmdl.insight.shapes import shapes_of
from graphmdl.insight.wording import PROPERTIES, name_of_labels
from graphmdl.model.description import Description

_FIRST_SHAPES, _MOST_SHAPES = 7, 11


class Link(NamedTuple):
    first: int  # Places in `Overview.ranks`. The place after the last stands for all other shapes.
    second: int
    ports: int  # How many port vertices lie in embeddings of both.
    kind: str  # The labels that most of those have.
    kind_ports: int


class Overview(NamedTuple):
    ranks: list[int]  # Places in `summary.shapes`: the first shapes, and those that they meet most.
    links: list[Link]  # The strongest first.


def overview_of(summary: Description) -> Overview:
    graph, count = summary.graph, len(shapes_of(summary))
    keys = np.concatenate(
        [
            row.images[summary.is_port[row.images]].astype(np.int64) * count + rank
            for rank, shape in enumerate(shapes_of(summary))
            for row in shape.rows
        ]
    )
    keys.sort()
    ports, holders = np.divmod(keys[np.diff(keys, prepend=-1) != 0], count)  # Each pair once.
    first = range(min(count, _FIRST_SHAPES))
    partners = []
    for rank in first:
        met = holders[np.isin(ports, ports[holders == rank]) & (holders != rank)]
        partners += [int(np.bincount(met).argmax())] if len(met) else []
    ranks = sorted(list(dict.fromkeys([*first, *partners]))[:_MOST_SHAPES])
    held = [*(ports[holders == rank] for rank in ranks), ports[~np.isin(holders, ranks)]]
    links = []
    for one, other in combinations(range(len(held)), 2):
        kinds = np.bincount(graph.labels.codes[held[one][np.isin(held[one], held[other])]])
        if len(kinds):
            kind = name_of_labels(graph.labels.values[int(kinds.argmax())]).partition(PROPERTIES)[0]
            links.append(Link(one, other, int(kinds.sum()), kind, int(kinds.max())))
    return Overview(ranks, sorted(links, key=lambda link: -link.ports))
