"""The roles of columns, and the headers that declare them: neo4j-admin's, Gremlin's and APOC's."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

_GREMLIN_ROLES = {"~id": "id", "~label": "labels", "~from": "source", "~to": "target"}
_APOC_ROLES = {"_id": "id", "_labels": "labels", "_start": "source", "_end": "target", "_type": "edge label"}
_ADMIN_ROLES = {"id": "id", "label": "labels", "start_id": "source", "end_id": "target", "type": "edge label"}
_VALUE_TYPES = {
    *("int", "long", "float", "double", "boolean", "bool", "byte", "short", "char", "string", "point"),
    *("date", "localtime", "time", "localdatetime", "datetime", "duration", "vector", "integer"),
}
_TYPED = re.compile(r"(?s)([^{]*):\s*(\w+)\s*(?:\(([^()]*)\))?(\[\])?(\{.*\})?(\[\])?")


class Column(NamedTuple):
    # One of: id, labels, source, target, edge label, source labels, target labels, direction, value, ignored.
    role: str
    name: str = ""  # Of the property that it fills, if any.
    type: str = "string"
    is_list: bool = False
    space: str = ""  # Within which ids are distinct.


@dataclass
class Layout:
    style: str  # admin, gremlin, apoc or plain.
    columns: list[Column]
    labels: list[str] = field(default_factory=list)  # That all nodes have.

    def places(self, role: str) -> list[int]:
        return [place for place, column in enumerate(self.columns) if column.role == role]

    def space(self, role: str) -> str:
        return next((column.space for column in self.columns if column.role == role), "")

    @property
    def has_edges(self) -> bool:
        return bool(self.places("source") or self.places("target"))

    @property
    def has_nodes(self) -> bool:
        return bool(self.places("id")) and (self.style == "apoc" or not self.has_edges)


def declared_layout(cells: Sequence[str]) -> Layout | None:
    """The layout, if the row is a header in a style that cannot be taken for data."""
    names = [cell.lower().partition(":")[0] for cell in cells]
    if {"_id", "_labels"} <= set(names) or {"_start", "_end"} <= set(names):
        return Layout("apoc", _columns(cells, names, _APOC_ROLES))
    if {"~from", "~to"} & set(names):
        return Layout(
            "gremlin", _columns(cells, names, _GREMLIN_ROLES | {"~label": "edge label", "~id": "ignored"})
        )
    if "~id" in names:
        return Layout("gremlin", _columns(cells, names, _GREMLIN_ROLES))
    labels = re.findall(r"\{[^{}]*\blabel\s*:\s*['\"]?([^,}'\"]+)", ",".join(cells))
    layout = Layout("admin", list(map(_admin_column, cells)), labels)
    # In a triple, `ex:id` is a name. A header has it first, or in capitals, or with a space, or on its own.
    is_marked = any(re.search(r"(?i:^:id|:id\(|:(start|end)_id)|:ID\b", cell) for cell in cells)
    is_header = (is_marked or layout.places("id")[:1] == [0]) and (layout.has_nodes or layout.has_edges)
    return layout if is_header else None


def _columns(cells: Sequence[str], names: Sequence[str], roles: dict[str, str]) -> list[Column]:
    return [Column(roles[n]) if n in roles else _value(cell) for cell, n in zip(cells, names, strict=True)]


def _admin_column(cell: str) -> Column:
    match = _TYPED.fullmatch(cell)
    word = match[2].lower() if match else ""
    if match and word in _ADMIN_ROLES:
        return Column(_ADMIN_ROLES[word], match[1].strip() if word == "id" else "", space=match[3] or "")
    return Column("ignored") if word == "ignore" else _value(cell)


def _value(cell: str) -> Column:
    match = _TYPED.fullmatch(cell)
    if match and match[1].strip() and match[2].lower() in _VALUE_TYPES:
        return Column("value", match[1].strip(), match[2].lower(), bool(match[4] or match[6]))
    return Column("value" if cell else "ignored", cell)
