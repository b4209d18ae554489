"""The properties of kinds and links: how many have each key, with which types, and whether values repeat."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from graphmdl.arrays import Coded, Int32s, Int64s, groups
from graphmdl.model.graph import Properties
from graphmdl.model.values import TypedText
from graphmdl.model.view import OWN_PREFIX
from graphmdl.schema.records import Property
from graphmdl.schema.sets import Sets, tally

LONGEST_COMPARED = 200  # Longer texts stay in a database, so no source has them compared.

_TYPE_NAMES = {str: "STRING", int: "INTEGER", float: "FLOAT", bool: "BOOLEAN", list: "LIST"}
_TYPED_TEXTS = {
    "datetime": "DATE_TIME",
    "localdatetime": "LOCAL_DATE_TIME",
    "localtime": "LOCAL_TIME",
    "binary": "LIST",
}


class Withheld(NamedTuple):
    """Stands for a value that was left in the database, such as a vector or a long text."""

    type: str


class Column(NamedTuple):
    """The values of one key."""

    rows: Int64s  # The vertices or edges that have it.
    types: Coded[str]
    values: Int32s  # Equal values have equal numbers. One that is not compared has -1.


def type_name(value: Any) -> str:
    """A value's type, as Cypher and its tools name it."""
    if isinstance(value, Withheld):
        return value.type
    if isinstance(value, TypedText):
        return _TYPED_TEXTS.get(value.function, value.function.upper())
    return _TYPE_NAMES.get(type(value), "STRING")


def columns_of(properties: Sequence[Properties] | None) -> Iterator[tuple[str, Column]]:
    """Each key in order, with its values."""
    if not properties:
        return
    key_sets = Coded.of(list(map(tuple, properties)))
    rows_of: defaultdict[str, list[Int64s]] = defaultdict(list)
    for code, rows in groups(key_sets.codes):
        for key in key_sets.values[code]:
            rows_of[key].append(rows)
    for key in sorted(key for key in rows_of if not key.startswith(OWN_PREFIX)):
        rows = np.concatenate(rows_of[key])
        values = [properties[row][key] for row in rows.tolist()]
        if type(None) in (classes := set(map(type, values))):
            rows = rows[[value is not None for value in values]]
            values = [value for value in values if value is not None]
        if values:
            yield key, Column(rows, *_typed_and_numbered(values, classes))


def _typed_and_numbered(values: list[Any], classes: set[type]) -> tuple[Coded[str], Int32s]:
    is_short_text = classes == {str} and max(map(len, values)) <= LONGEST_COMPARED
    if is_short_text or classes in ({int}, {float}, {bool}):
        return Coded([type_name(values[0])], np.zeros(len(values), np.int32)), Coded.of(values).codes
    types = list(map(type_name, values))
    numbered = Coded.of([None, *map(_identity, values, types)])
    return Coded.of(types), numbered.codes[1:] - 1


def _identity(value: Any, type: str) -> tuple[str, Any] | None:
    """What decides whether two values are equal in Cypher, where 1 equals 1.0 and not true."""
    if isinstance(value, int | float) or (isinstance(value, str) and len(value) <= LONGEST_COMPARED):
        return "INTEGER" if type == "FLOAT" else type, value
    return None


def properties_of(properties: Sequence[Properties] | None, sets: Sets) -> list[tuple[Property, ...]]:
    """For each set of rows, its properties. Those that most of its rows have come first."""
    found: defaultdict[int, list[Property]] = defaultdict(list)
    for key, column in columns_of(properties):
        places, owners = sets.pairs(column.rows)
        types: defaultdict[int, dict[str, int]] = defaultdict(dict)
        type_count = len(column.types.values)
        for pair, count in zip(
            *map(np.ndarray.tolist, tally(owners * type_count + column.types.codes[places])), strict=True
        ):
            types[pair // type_count][column.types.values[pair % type_count]] = count
        values = column.values[places]
        not_compared = set(owners[values < 0].tolist())
        width = len(column.rows) + 1
        distinct_counts = tally(tally(owners * width + values + 1)[0] // width)[1].tolist()
        for (owner, counts), distinct in zip(types.items(), distinct_counts, strict=True):
            count = sum(counts.values())
            uniqueness = (None, None) if owner in not_compared else (distinct == count, distinct)
            by_count = dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))
            found[owner].append(Property(key, count, by_count, *uniqueness))
    listed: list[tuple[Property, ...]] = [()] * sets.count
    for owner, own in found.items():
        listed[owner] = tuple(sorted(own, key=lambda each: -each.holders))
    return listed
