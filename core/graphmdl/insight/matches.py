"""Matches: every place where a pattern or shape occurs, whether or not the cover uses it there."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from graphmdl.arrays import Coded
from graphmdl.errors import InputError
from graphmdl.insight.chemistry import holds_molecules
from graphmdl.insight.holders import pattern_of
from graphmdl.insight.occupants import Occupants, Place
from graphmdl.insight.shapes import Shape, shapes_of
from graphmdl.matching.counting import Finder
from graphmdl.model.description import Description
from graphmdl.model.graph import Graph, Labels
from graphmdl.model.pattern import Pattern

MOST_LISTED = 1_000_000  # Without a limit. The neighbours of a hub can be chosen in endless ways.


def matches_in(summary: Description, wanted: Any, limit: int | None = None) -> list[list[str]]:
    """Each match as ids, in the order of the pattern's vertices. Those that differ by a symmetry are one."""
    if limit is not None and limit < 0:
        raise InputError(f"`limit` must be 0 or more, not {limit}")
    if isinstance(wanted, str):
        wanted = _named(summary, wanted)
    graph = summary.graph
    pattern = pattern_of(getattr(wanted, "pattern", wanted), graph.directed)
    if not pattern.is_connected:
        raise InputError("a pattern must be connected")
    if isinstance(wanted, Shape) and wanted.occupants and any(wanted.one_of):
        graph, labels = _labelled_by_places(wanted.occupants, wanted.places)
        pattern = Pattern(labels, pattern.edges, pattern.directed)
    members = np.arange(graph.member_count, dtype=np.int32)
    images = Finder(graph).matches(pattern, members, MOST_LISTED + 1 if limit is None else limit)
    if limit is None and len(images) > MOST_LISTED:
        raise InputError(f"there are more than {MOST_LISTED:,} matches: give a `limit`")
    return [[summary.graph.ids[vertex] for vertex in image] for image in images[:limit].tolist()]


def _named(summary: Description, text: str) -> Any:
    """The pattern or else the shape with this key. In molecules, any other text is taken for a SMILES."""
    found = summary.by_key.get(text) or next((each for each in shapes_of(summary) if each.key == text), None)
    if found is None and not holds_molecules(summary.graph):
        raise InputError(f"the summary has no pattern or shape with the key {text!r}")
    return text if found is None else found


def _labelled_by_places(occupants: Occupants, places: Sequence[Place]) -> tuple[Graph, tuple[Labels, ...]]:
    """The graph with each vertex labelled by the places that it fits, and the label of each place.

    A place may offer a choice of kinds, which the labels of a pattern cannot express.
    """
    label_of = {place: str(number) for number, place in enumerate(dict.fromkeys(places))}
    fits = np.column_stack([occupants.fitting(place) for place in label_of])
    distinct, codes = np.unique(fits, axis=0, return_inverse=True)
    label_sets = [tuple(sorted(map(str, np.flatnonzero(row)))) for row in distinct]
    graph = replace(occupants.graph, labels=Coded(label_sets, codes.ravel().astype(np.int32)).sorted())
    return graph, tuple((label_of[place],) for place in places)
