"""Several graphs as one collection, and changing a graph's direction."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import fields
from typing import TypeVar

import numpy as np

from graphmdl.arrays import Coded, offsets
from graphmdl.errors import InputError
from graphmdl.formats.member_names import with_member_names, written_order
from graphmdl.model.graph import Graph, Properties
from graphmdl.spelling import option

T = TypeVar("T", bound=Hashable)

_MOST_GAPS = 1000


def with_direction(graph: Graph, directed: bool | None) -> Graph:
    if directed is None or directed == graph.directed:
        return graph
    if directed:
        raise InputError("the graph is undirected: its edges have no direction to keep")
    columns = {field.name: getattr(graph, field.name) for field in fields(graph)}
    return Graph.build(**{**columns, "directed": False})


def common_direction(directions: Iterable[bool]) -> bool:
    found = set(directions)
    if len(found) > 1:
        raise InputError(
            f"some of the graphs are directed and some are not: "
            f"read them all with {option('directed', False)}"
        )
    return True in found


def collection_of(graphs: Sequence[Graph]) -> Graph:
    """Members are numbered on from one graph to the next, and vertex `v` of member 2 has the id `2:v`.

    Members that their input names keep those names.
    """
    ids: list[str] = []
    members: list[Coded[str]] = []
    classes: dict[str, str] = {}
    names: dict[str, str] = {}
    first = 0
    for graph in graphs:
        own = graph.members or Coded(["0"], np.zeros(graph.vertex_count, np.int32))
        places = written_order(graph).argsort().tolist() if graph.member_order else member_numbers(own.values)
        numbers = [first + place for place in places]
        renamed = Coded([str(number) for number in numbers], own.codes)
        ids += [f"{member}:{id}" for member, id in zip(renamed, ids_within_members(graph), strict=True)]
        pairs = list(zip(own.values, renamed.values, strict=True))
        names |= {new: old for old, new in pairs if graph.member_order}
        classes |= {new: graph.classes[old] for old, new in pairs if old in graph.classes}
        members.append(renamed)
        first = max(numbers, default=first) + 1
    starts = offsets(np.array([graph.vertex_count for graph in graphs]))[:-1]
    joined = Graph.build(
        directed=common_direction(graph.directed for graph in graphs),
        ids=ids,
        labels=_joined([graph.labels for graph in graphs]),
        sources=np.concatenate([g.sources + start for g, start in zip(graphs, starts, strict=True)]),
        targets=np.concatenate([g.targets + start for g, start in zip(graphs, starts, strict=True)]),
        edge_labels=_joined([graph.edge_labels for graph in graphs]),
        members=_joined(members),
        classes=classes,
        properties=_joined_properties([(g.properties, g.vertex_count) for g in graphs]),
        edge_properties=_joined_properties([(g.edge_properties, g.edge_count) for g in graphs]),
        notes=dict.fromkeys(note for graph in graphs for note in graph.notes),
    )
    return with_member_names(joined, names)


def member_numbers(names: Sequence[str]) -> list[int]:
    """The numbers that members are named by, or else their places.

    Numbers with wide gaps are names, such as the ids of compounds, and say nothing about a place.
    """
    if all(name.isdecimal() and len(name) < 10 and str(int(name)) == name for name in names):
        numbers = [int(name) for name in names]
        if max(numbers, default=0) < 2 * len(numbers) + _MOST_GAPS:
            return numbers
    return list(range(len(names)))


def ids_within_members(graph: Graph) -> Sequence[str]:
    """The ids without `member:` in front, if all have it."""
    if graph.members is None:
        return graph.ids
    prefixes = list(Coded([f"{name}:" for name in graph.members.values], graph.members.codes))
    if all(map(str.startswith, graph.ids, prefixes)):
        return list(map(str.removeprefix, graph.ids, prefixes))
    return graph.ids


def _joined(columns: Sequence[Coded[T]]) -> Coded[T]:
    starts = offsets(np.array([len(column.values) for column in columns])).tolist()
    codes = [column.codes + start for column, start in zip(columns, starts, strict=False)]
    return Coded([value for column in columns for value in column.values], np.concatenate(codes))


def _joined_properties(columns: Sequence[tuple[Sequence[Properties] | None, int]]) -> list[Properties] | None:
    if not any(column for column, _ in columns):
        return None
    return [held for column, length in columns for held in column or [{}] * length]
