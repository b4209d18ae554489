"""Graphs whose vertices and edges have only attributes: which is the label, and how ours are written."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from graphmdl.errors import InputError
from graphmdl.formats.files import Reading, listed, quoted
from graphmdl.formats.properties import labels_of
from graphmdl.model.builder import GraphBuilder
from graphmdl.model.graph import Graph, Properties
from graphmdl.spelling import option

# Names are compared in lower case, without punctuation. Earlier ones are preferred.
_LIKELY = (
    *("label", "type", "kind", "class", "category", "element", "atom", "symbol", "relation", "relationship"),
    *("predicate", "interaction", "bond", "order", "role", "group", "community", "partition"),
)
_NEVER = re.compile(
    r"(edge|su)?id|key|[xyzrgb]|pos|size|weight|width|height|timestamp|url|description|.*degree"
    r"|(is)?(selected|hidden|visible|fixed)|graphics|labelgraphics"  # The state of a drawing program.
)
_MOST_PLAIN_NUMBERS = 32  # Whole numbers with more values than this are a measure, not a kind.
_NAME_SHARE = 0.8  # An attribute is a name if it has more values than this share of its holders.


class _Side(NamedTuple):
    noun: str
    keyword: str
    certain: tuple[str, ...]  # Attributes that by convention hold labels, however many values they have.
    fewest_names: int  # Fewer distinct values than this do not show that a `label` is a name.


_VERTICES = _Side("vertex", "vertex_label", ("labels", "labelV"), 4)
_EDGES = _Side("edge", "edge_label", ("labelE",), 20)


def label_vertices(builder: GraphBuilder, reading: Reading, trust_label: bool = False) -> None:
    """Move one attribute from the properties to the labels. A vertex without it keeps its labels.

    With `trust_label`, an attribute called `label` is the label even if it differs on every vertex.
    """
    keys = _choose(builder.properties, reading.options.vertex_label, _VERTICES, trust_label, reading)
    for vertex, value in _take_out(builder.properties, keys):
        builder.labels[vertex] = labels_of(value)


def label_edges(builder: GraphBuilder, reading: Reading, trust_label: bool = False) -> None:
    keys = _choose(builder.edge_properties, reading.options.edge_label, _EDGES, trust_label, reading)
    for edge, value in _take_out(builder.edge_properties, keys):
        builder.edge_labels[edge] = ";".join(labels_of(value))


def labelled(builder: GraphBuilder, directed: bool, reading: Reading, trust_label: bool = False) -> Graph:
    label_vertices(builder, reading, trust_label)
    label_edges(builder, reading, trust_label)
    return builder.build(directed)


def _take_out(column: list[Properties], keys: Sequence[str]) -> Iterator[tuple[int, Any]]:
    """Each row's value of the first of these keys that it has. Other keys that repeat it go as well."""
    for row, held in enumerate(column if keys else ()):
        if found := [key for key in keys if key in held]:
            value = held[found[0]]
            gone = [key for key in found if held[key] == value or [held[key]] == value]
            column[row] = {key: other for key, other in held.items() if key not in gone}
            yield row, value


def _choose(
    column: Sequence[Properties], named: str | None, side: _Side, trust_label: bool, reading: Reading
) -> list[str]:
    keys = sorted({key for held in filter(None, column) for key in held})
    if named is not None:
        same = [key for key in keys if key == named] or [key for key in keys if key.lower() == named.lower()]
        if named and column and not same:
            raise InputError(f"no {side.noun} has the attribute {quoted(named)}; there are: {listed(keys)}")
        return same
    if trust_label and (trusted := [key for key in (side.certain[0], "label") if key in keys]):
        return trusted
    if not keys:
        return []
    values: defaultdict[str, list[Any]] = defaultdict(list)
    for held in column:
        for key, value in held.items():
            values[key].append(value)
    ranked = sorted((rank, key) for key in keys if (rank := _rank(key, values[key], len(column), side)))
    chosen = [*(key for key in side.certain if key in keys), *(key for _, key in ranked)][:1]
    choice = f"the attribute {quoted(chosen[0])}" if chosen else "no attribute looks like a kind"
    others = [key for key in keys if key not in chosen]
    reading.note(
        f"{side.noun} labels: {choice}"
        + f" ({option(side.keyword)} can name {listed(others)})" * bool(others)
    )
    return chosen


def _rank(key: str, values: Sequence[Any], row_count: int, side: _Side) -> tuple[int, ...] | None:
    """How well an attribute would serve as the label: the lower the better, or None if not at all."""
    name = re.sub(r"[\W_]", "", key.lower())
    distinct, kinds = len(set(map(str, values))), set(map(type, values))
    likely = next((place for place, word in enumerate(_LIKELY) if word in name), len(_LIKELY))
    is_likely, is_exact = likely < len(_LIKELY), re.sub("^(node|vertex|edge)", "", name) in _LIKELY
    all_differ = distinct > _NAME_SHARE * len(values)
    if is_exact:
        if all_differ and distinct >= side.fewest_names * (1 if name == "label" else 2):
            return None
    elif (
        _NEVER.fullmatch(name)
        or kinds & {float, list}
        or (side is _EDGES and name == "value" and int in kinds)  # A weight, in GML and for D3.
        or 2 * len(values) < row_count
        or (all_differ if is_likely else not 2 <= distinct <= (len(values) + 1) / 2)
        or (not is_likely and int in kinds and distinct > _MOST_PLAIN_NUMBERS)
    ):
        return None
    return (
        all_differ and name == "label",
        not is_likely,
        distinct == 1,
        not is_exact,
        likely,
        -len(values),
        distinct,
    )
