"""Which part of a property graph is mined, and which properties count as labels.

A label made from a property spells out its meaning: `.born`, `.born=1964`, `.born="1964"`, `.city=Leeds`.
Keys and texts are quoted where they could be misread, and a real label that starts with a dot gets a
second one. So no two meanings share a label, and a pattern becomes a query without its graph at hand.
"""

import json
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict, dataclass, fields, replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np

from graphmdl.arrays import Coded
from graphmdl.errors import InputError
from graphmdl.model.graph import Graph, Labels, Properties
from graphmdl.model.values import TypedText, storable

if TYPE_CHECKING:
    from graphmdl.model.description import Description

Result = TypeVar("Result", bound="Description")

OWN_PREFIX = "_mdl_"  # Of the properties that GraphMDL adds to loaded nodes. No view sees them.

_TEMPORAL = re.compile(r'(date|(?:local)?(?:date)?time|duration)\("([^"]*)"\)')
_JSON_SCALAR = re.compile(
    r'".*|true|false|NaN|-?Infinity|-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:e[-+]?[0-9]+)?', re.S
)
_MOST_NAMED = 8


class PropertyTest(NamedTuple):
    """What a label made from a property asks of a vertex: to have the key, or else to have this value."""

    key: str
    value: Any = None


@dataclass(frozen=True)
class View:
    """Which part of a graph is used, and which of its properties count as labels.

    `mine`, `check` and `schema_of` take these as keywords, and the methods of `Client` take a `View`.

    Parameters
    ----------
    keys : each property that a vertex has becomes the label `.key`.
    values : each value of these properties becomes the label `.key=value`.
    labels : keep only the vertices with one of these labels.
    types : keep only the edges with one of these labels.
    name_by : show a vertex by the first of these properties that it has.

    Examples
    --------
    >>> graphmdl.View(labels=["Station", "Town"]).apply(summary.graph).edge_labels.values
    ['inTown']
    """

    keys: bool = False
    values: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()
    types: tuple[str, ...] = ()
    name_by: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "keys", bool(self.keys))
        for field in "values", "labels", "types", "name_by":
            given = getattr(self, field)
            names = () if given is None else (given,) if isinstance(given, str) else given
            object.__setattr__(self, field, tuple(map(str, names)))

    @property
    def makes_labels(self) -> bool:
        return self.keys or bool(self.values)

    def over(self, default: "View") -> "View":
        """This view, with what it leaves open taken from another."""
        return View(
            self.keys or default.keys,
            self.values or default.values,
            self.labels or default.labels,
            self.types or default.types,
            self.name_by or default.name_by,
        )

    def apply(self, graph: Graph) -> Graph:
        graph = self.part_of(graph)
        if not (self.makes_labels or self.name_by):
            return graph
        properties = graph.properties or [{}] * graph.vertex_count
        known = {key for held in properties for key, value in held.items() if value is not None}
        require(
            "property",
            (*self.values, *self.name_by),
            {key for key in known if not key.startswith(OWN_PREFIX)},
        )
        made = Coded.of(map(self.labels_of, graph.labels, properties))
        return replace(graph, labels=made.sorted())

    def part_of(self, graph: Graph) -> Graph:
        """What `labels` and `types` keep."""
        if not (self.labels or self.types):
            return graph
        require("label", self.labels, graph.label_names)
        require("edge type", self.types, graph.edge_labels.values)
        vertices = [self.keeps(names) for names in graph.labels.values]
        edges = [not self.types or label in self.types for label in graph.edge_labels.values]
        return graph.part(
            np.array(vertices, bool)[graph.labels.codes], np.array(edges, bool)[graph.edge_labels.codes]
        )

    def keeps(self, labels: Iterable[str]) -> bool:
        return not self.labels or not set(labels).isdisjoint(self.labels)

    def labels_of(self, labels: Labels, properties: Properties) -> Labels:
        """The labels that one vertex has in this view."""
        if not self.makes_labels:
            return labels
        seen = {f".{name}" if name.startswith(".") else name for name in labels}
        if self.keys:
            seen.update(
                _key_label(key)
                for key, value in properties.items()
                if value is not None and not key.startswith(OWN_PREFIX)
            )
        for key in self.values:
            if (held := storable(properties.get(key))) is not None:
                for value in held if isinstance(held, list) else [held]:
                    seen.add(f"{_key_label(key)}={_value_text(key, value)}")
        return tuple(sorted(seen))

    def meaning(self, label: str) -> str | PropertyTest:
        """The real label, or the test of a property, that a label of this view stands for."""
        if not (self.makes_labels and label.startswith(".")):
            return label
        if label.startswith(".."):
            return label[1:]
        if label.startswith('."'):
            key, end = json.JSONDecoder().raw_decode(label, 1)
        else:
            key = label[1:].partition("=")[0]
            end = 1 + len(key)
        if end == len(label):
            return PropertyTest(key)
        text = label[end + 1 :]
        if temporal := _TEMPORAL.fullmatch(text):
            return PropertyTest(key, TypedText.of(*temporal.groups()))
        return PropertyTest(key, json.loads(text) if _JSON_SCALAR.fullmatch(text) else text)

    def noted_in(self, summary: Result) -> Result:
        """The summary, remembering that its graph was seen through this view."""
        return replace(summary, run={**summary.run, "view": asdict(self)})

    @classmethod
    def of_run(cls, run: Mapping[str, Any]) -> "View":
        """The view that a summary's `run` records. Keys that a later release added are ignored."""
        known = {field.name for field in fields(cls)}
        return cls(**{name: value for name, value in run.get("view", {}).items() if name in known})


def require(kind: str, wanted: Iterable[str], known: Collection[str]) -> None:
    """Refuse a name that the graph does not have: it is most likely misspelt."""
    if missing := [name for name in wanted if name not in known]:
        named = [*map(repr, sorted(known)[:_MOST_NAMED]), *["..."] * (len(known) > _MOST_NAMED)]
        raise InputError(f"the graph has no {kind} {missing[0]!r}; it has {', '.join(named) or 'none'}")


@lru_cache(maxsize=4096)
def _key_label(key: str) -> str:
    is_plain = key and "=" not in key and key[0] not in '."'
    return f".{key if is_plain else json.dumps(key, ensure_ascii=False)}"


def _value_text(key: str, value: Any) -> str:
    if isinstance(value, TypedText):
        if not _TEMPORAL.fullmatch(text := f'{value.function}("{value}")'):
            raise InputError(f"the property {key!r} holds {value.function} values, which cannot be labels")
        return text
    if isinstance(value, str) and value and not (_JSON_SCALAR.fullmatch(value) or _TEMPORAL.fullmatch(value)):
        return value
    if isinstance(value, float) and value.is_integer() and abs(value) < 1 << 63:
        value = int(value)  # In Cypher, 1.0 equals 1.
    return json.dumps(value, ensure_ascii=False)
