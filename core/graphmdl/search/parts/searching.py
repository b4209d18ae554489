"""The search of one part. It needs the part and the plan alone, so it can run on any thread or worker."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from graphmdl.arrays import Coded
from graphmdl.model.codes import GraphCodes
from graphmdl.model.cover import Block, spelled_edges
from graphmdl.model.graph import Graph, Labels
from graphmdl.model.ledger import TableCounts
from graphmdl.options import Watch
from graphmdl.search.growing.lane import Lane
from graphmdl.search.growing.merging import merge
from graphmdl.search.growing.recovering import Recoverer, prune
from graphmdl.search.growing.working_cover import Context
from graphmdl.search.parts.cutting import Part, nameless_graph


class Plan(NamedTuple):
    """What all parts of one pass share."""

    codes: GraphCodes
    label_sets: Sequence[Labels]
    edge_labels: Sequence[str]
    is_collection: bool
    most_vertices: int
    start: str
    seed: str
    table: TableCounts  # In the first pass it has no patterns yet.
    work_per_edge: float  # For re-covering and pruning, of which the first pass does none.


def search_part(plan: Plan, part: Part, watch: Watch) -> list[Block]:
    """A shorter cover of the part, with the vertex numbers of the whole graph. A stop keeps what is found."""
    if watch.should_stop or not part.cover:
        return part.in_whole_graph(part.cover)
    return part.in_whole_graph(searched_lane(plan, part, watch).best.cover)


def searched_lane(plan: Plan, part: Part, watch: Watch) -> Lane:
    """The lane that has searched the part, and holds the outcome as its `best`."""
    context = Context(plan.codes, plan.is_collection, plan.table, part.border)
    lane = Lane(_decoded(plan, part), plan.most_vertices, plan.seed, plan.start, context)
    for _ in _moves(lane, plan, part):
        if watch.should_stop:
            break
    lane.remember()
    return lane


def _moves(lane: Lane, plan: Plan, part: Part) -> Iterator[None]:
    cover = lane.take_up(part.cover)
    work = plan.work_per_edge * lane.graph.edge_count
    if not work:
        yield from merge(cover)
    elif plan.is_collection:
        yield from lane.round(0.0, cover.work + work)
    else:  # In a large single graph, re-covering gains next to nothing.
        yield from merge(cover, least_usage=1)
        yield from prune(Recoverer(cover), 0.0, cover.work + work)


def _decoded(plan: Plan, part: Part) -> Graph:
    """The part's edges, in no order, and all labels of their ends."""
    spelled = [spelled_edges(block, plan.codes.directed) for block in part.cover]
    sources = np.concatenate([sources for sources, _, _ in spelled], axis=None)
    targets = np.concatenate([targets for _, targets, _ in spelled], axis=None)
    labels = np.concatenate([np.tile(labels, len(sources)) for sources, _, labels in spelled])
    return nameless_graph(
        plan.codes.directed,
        Coded(plan.label_sets, part.label_sets),
        sources,
        targets,
        Coded(plan.edge_labels, labels.astype(np.int32)),
    )
