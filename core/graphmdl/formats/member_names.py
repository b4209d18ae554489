"""The names of a collection's members, and their order in the input."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import fields

import numpy as np

from graphmdl.arrays import Coded, Int64s
from graphmdl.model.graph import Graph

_LONGEST_NAME = 120  # Each of a member's vertex ids repeats it.


def member_names(graph: Graph) -> Sequence[str]:
    """By number. A single graph is its own one member."""
    return graph.members.values if graph.members else ["0"]


def written_order(graph: Graph) -> Int64s:
    """The members as their file or list has them. A graph sorts them by name, as text."""
    names, place = member_names(graph), {name: place for place, name in enumerate(graph.member_order)}
    keys = [(place.get(name, 0), len(name), name) for name in names]
    return np.array(sorted(range(len(names)), key=keys.__getitem__), np.int64)


def with_member_names(graph: Graph, names: Mapping[str, str]) -> Graph:
    """Rename the members of a numbered collection, whose ids are `number:vertex`.

    `names` holds a name by number. A member without one keeps its number, and the second of a name
    becomes `name (2)`.
    """
    if graph.members is None or not any(name.strip() for name in names.values()):
        return graph
    numbers = sorted(graph.members.values, key=int)
    wanted = [" ".join(names.get(number, "").split())[:_LONGEST_NAME] for number in numbers]
    name_of = dict(zip(numbers, _distinct(wanted, numbers), strict=True))
    members = Coded([name_of[number] for number in graph.members.values], graph.members.codes)
    columns = {field.name: getattr(graph, field.name) for field in fields(graph)}
    columns.update(
        ids=[f"{name}:{id.partition(':')[2]}" for name, id in zip(members, graph.ids, strict=True)],
        members=members,
        classes={name_of[number]: of for number, of in graph.classes.items() if number in name_of},
        member_order=list(name_of.values()),
    )
    return Graph.build(**columns)


def _distinct(wanted: list[str], numbers: list[str]) -> list[str]:
    """A name that the file gives is never taken by a stand-in for a blank or repeated one."""
    taken, unclaimed, copies, distinct = set(wanted), set(wanted) - {""}, Counter[str](), []
    for given, number in zip(wanted, numbers, strict=True):
        name = stem = given or number
        while name in taken and given not in unclaimed:
            copies[stem] += 1
            name = f"{stem} ({copies[stem] + 1})"
        unclaimed.discard(given)
        taken.add(name)
        distinct.append(name)
    return distinct
