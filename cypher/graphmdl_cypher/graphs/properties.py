"""Fetching nodes and relationships with no more of their properties than is needed.

A node may hold vectors, long texts, and values that Python cannot, such as a date after the year 9999. So
lists and long texts stay in Neo4j, and all that is not a text, a number or a truth value comes as text.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from sys import intern
from typing import Any

from graphmdl.model.graph import Properties
from graphmdl.model.naming import possible_name_keys
from graphmdl.model.values import TypedText
from graphmdl.model.view import OWN_PREFIX
from graphmdl.schema.properties import LONGEST_COMPARED, Withheld
from graphmdl_cypher.database import Transaction
from graphmdl_cypher.graphs.naming import Node
from graphmdl_cypher.names import literal, property_of

_PLAIN = "|".join(f"{kind}|LIST<{kind}>" for kind in ("STRING", "INTEGER", "FLOAT", "BOOLEAN"))
_WHOLE_VALUE = f"""CASE WHEN value IS :: {_PLAIN} THEN value
                   ELSE {{kind: valueType(value), texts: toStringList([] + value)}} END"""
# One character more than is compared, so that the beginning of a long text still counts as a long text.
_BEGINNING = f"left(toStringOrNull(head([] + held[key])), {LONGEST_COMPARED + 1})"
_ODD_OFFSET = re.compile(r"[-+]\d\d:\d\d:\d\d(?=\[)")  # Of a zone's early years; Neo4j cannot read it back.
_NO_PROPERTIES: Properties = {}


class Fetch:
    """The keys `whole` come with their values, and all others with True."""

    def __init__(self, whole: Iterable[str]) -> None:
        self._whole = sorted(set(whole))

    def columns(self, nodes: str) -> str:
        """Cypher expressions over the list `nodes`. Keys come last: a node deleted meanwhile has none."""
        values = [f"[value IN [{property_of('n', key)}] | {_WHOLE_VALUE}][0]" for key in self._whole]
        return ", ".join(
            f"[n IN {nodes} | {each}]" for each in ("elementId(n)", "labels(n)", *values, self.held_by("n"))
        )

    def nodes(self, columns: Sequence[Any]) -> list[Node]:
        handles, labels, *values, others = columns
        held = list(map(self._properties, others))
        for key, column in zip(self._whole, values, strict=True):
            for properties, value in zip(held, column, strict=True):
                if value is None:
                    properties.pop(key, None)
                elif properties:
                    properties[key] = _typed(value) if type(value) in (dict, bytes) else value
        return list(map(Node, handles, labels, held))

    def held_by(self, variable: str) -> str:
        """A Cypher expression for the properties of a node or a relationship."""
        return f"keys({variable})"

    def edge_properties(self, column: Sequence[Any]) -> list[Properties]:
        """From what `held_by` gave for each relationship."""
        return [self._properties(each) if each else _NO_PROPERTIES for each in column]

    def _properties(self, fetched: Sequence[Any]) -> dict[str, Any]:
        return dict.fromkeys(map(intern, fetched), True)


class FetchValues(Fetch):
    """Also fetches what a schema and a check look at: each value's type, and the value itself if it is small.

    A list or a long text comes as `Withheld`, or as its beginning if it may be the node's name.
    """

    def __init__(
        self, tx: Transaction, whole: Iterable[str], aliases: Mapping[str, str], name_by: Sequence[str]
    ) -> None:
        super().__init__(whole)
        stored_as = {aliases.get(key, key): key for key in tx.run("CALL db.propertyKeys()").value()}
        labels = real_labels(tx.run("CALL db.labels()").value(), aliases)
        self._names = sorted(stored_as[key] for key in possible_name_keys(stored_as, labels, name_by))

    def held_by(self, variable: str) -> str:
        """It gives the keys and then their values, in one list."""
        beginning = f"CASE WHEN key IN [{', '.join(map(literal, self._names))}] THEN {_BEGINNING} END"
        value = f"""CASE
            WHEN held[key] IS :: STRING THEN CASE WHEN size(held[key]) <= {LONGEST_COMPARED} THEN held[key]
                                                  ELSE ['STRING', {beginning}] END
            WHEN held[key] IS :: INTEGER|FLOAT|BOOLEAN THEN held[key]
            WHEN held[key] IS :: LIST<ANY> THEN ['LIST', {beginning}]
            WHEN valueType(held[key]) STARTS WITH 'VECTOR' THEN ['VECTOR', null]
            ELSE [valueType(held[key]), toString(held[key])] END"""
        keys = "[key IN keys(held) WHERE NOT key IN ['_mdl_graph', '_mdl_version']]"
        return f"[held IN [properties({variable})] | [own IN [{keys}] | own + [key IN own | {value}]][0]][0]"

    def _properties(self, fetched: Sequence[Any]) -> dict[str, Any]:
        count = len(fetched) // 2
        values = fetched[count:]
        if list in map(type, values):
            values = [_stand_in(*value) if type(value) is list else value for value in values]
        return dict(zip(map(intern, fetched[:count]), values, strict=True))


def real_labels(stored: Iterable[str], aliases: Mapping[str, str]) -> tuple[str, ...]:
    return tuple(aliases.get(name, name) for name in stored if name != "MdlVertex")


def real_properties(stored: Properties, aliases: Mapping[str, str]) -> Properties:
    return {
        aliases.get(key, key): value
        for key, value in stored.items()
        if not key.startswith(OWN_PREFIX) or key in aliases
    }


def _stand_in(kind: str, text: str | None) -> Any:
    """For a value that did not come as it is."""
    if text is None:
        return Withheld(kind)
    if kind == "LIST":
        return [text]
    return text if kind == "STRING" else _typed_text(kind, text)


def _typed(value: dict[str, Any] | bytes) -> TypedText | list[TypedText]:
    if isinstance(value, bytes):  # Cypher takes it for a list of numbers.
        return TypedText.of("binary", value.hex())
    texts = [_typed_text(value["kind"], text) for text in value["texts"]]
    return texts if value["kind"].startswith("LIST") else texts[0]


def _typed_text(kind: str, text: str) -> TypedText:
    return TypedText.of(re.sub("LIST<|>|NOT NULL|ZONED| ", "", kind).lower(), _ODD_OFFSET.sub("", text))
