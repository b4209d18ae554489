"""Joining tables of nodes and of edges into one graph."""

import re
from collections.abc import Sequence
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from graphmdl.arrays import Coded, Flags, Int32s
from graphmdl.formats.doubts import Choice
from graphmdl.formats.files import quoted
from graphmdl.formats.properties import parser_of
from graphmdl.formats.records import Records
from graphmdl.formats.tables.headers import Column, Layout
from graphmdl.formats.tables.table import Table
from graphmdl.model.graph import NO_LABEL, Labels, Properties
from graphmdl.model.values import storable

_UNKNOWN = -1
_BAD = object()  # In place of a value that is not of its column's type.
_WHOLE_WITH_POINT = re.compile(r"-?\d+\.0|")
_FILLER = "nodes?|vertices|edges?|relationships?|relations|rels?|links|headers?|sheet"
_NOT_A_NAME = re.compile(rf"(?i)(^|[-_. ])(({_FILLER})\d*|(part)?\d+)$|^({_FILLER})[-_. ]")


class Sheet(NamedTuple):
    """A table whose columns have their roles."""

    table: Table
    layout: Layout

    def column(self, role: str) -> Coded[str] | None:
        return next((self.table.cells[place] for place in self.layout.places(role)), None)

    @property
    def name(self) -> str:
        """`Person` of `shop.nodes.Person.csv`, of `Person-header.csv` and of `Person_part2.csv`."""
        file = self.table.file
        name = file.sheet or re.sub(r"(?i).*\.(nodes|relationships)\.", "", file.plain_path.stem)
        while (shorter := _NOT_A_NAME.sub("", name)) != name:
            name = shorter
        return name if self.table.names and file.content else ""

    @property
    def separator(self) -> str:
        """What stands between a node's labels, and between the items of a list."""
        texts = "".join(text for at in self.layout.places("labels") for text in self.table.cells[at].values)
        return "|" if "|" in texts and ";" not in texts else ";"


def join(sheets: Sequence[Sheet], records: Records) -> None:
    """Add the sheets' nodes, and then their edges, to the records."""
    nodes = [sheet for sheet in sheets if sheet.layout.has_nodes]
    edges = [sheet for sheet in sheets if sheet.layout.has_edges]
    joiner = _Joiner(records, nodes, edges)
    for sheet in nodes:
        joiner.add_nodes(sheet)
    for sheet in edges:
        joiner.add_edges(sheet)


class _Joiner:
    def __init__(self, records: Records, nodes: Sequence[Sheet], edges: Sequence[Sheet]) -> None:
        self.records, self.reading, self.builder = records, records.reading, records.builder
        self.options = records.reading.options
        self.nodes_are_listed = bool(nodes or self.builder.numbers)
        self.has_spaces = len({sheet.layout.space("id") for sheet in nodes}) > 1
        self.node_names, self.edge_names = ({sheet.name for sheet in sheets} for sheets in (nodes, edges))
        self.has_needless_points = _has_needless_points([*nodes, *edges])

    def add_nodes(self, sheet: Sheet) -> None:
        table, usable = sheet.table, self._rows_of(sheet, "id")
        properties = self._properties(sheet, usable)
        shared = (*sheet.layout.labels, *self._label_from_name(sheet)) * (self.options.vertex_label is None)
        self.reading.swell(table.file, len(usable) * sum(len(name) + 8 for name in shared), "labels")
        labels = [shared] * int(usable.sum())
        for place in sheet.layout.places("labels"):
            labels = list(map(tuple.__add__, labels, _label_lists(sheet, table.cells[place]).take(usable)))
        ids, lines = list(self._ids(sheet, "id").take(usable)), table.lines[usable].tolist()
        self.records.add_vertices(table.file, lines, ids, labels, properties)

    def add_edges(self, sheet: Sheet) -> None:
        table, usable = sheet.table, self._rows_of(sheet, "source", "target")
        sources, targets = (self._vertices(sheet, role, usable) for role in ("source", "target"))
        properties = self._properties(sheet, usable)
        labels = sheet.column("edge label")
        if labels is None:
            labels = Coded([self._type_from_name(sheet)], np.zeros(len(usable), np.int32))
        if (directions := sheet.column("direction")) is not None:
            for code, word in filter(lambda each: each[1], enumerate(directions.values)):
                line = int(table.lines[np.argmax(directions.codes == code)])
                self.records.note_direction(word.lower() == "directed", table.file, line)
        elif table.is_undirected:
            self.records.note_direction(False, table.file, 1)
        self.builder.add_edges(sources[usable], targets[usable], labels.take(usable), properties)

    def _rows_of(self, sheet: Sheet, *roles: str) -> Flags:
        """Rows with these ids. A blank is a fault, but APOC's table holds both nodes and edges."""
        blanks = np.array([sheet.table.holding(sheet.layout.places(role)[0], "") for role in roles])
        usable: Flags = blanks.sum(axis=0) == 0
        faulty = ~usable & ~blanks.all(axis=0) if sheet.layout.style == "apoc" else ~usable
        for row in np.flatnonzero(faulty).tolist():
            cause = "a node without an id" if roles == ("id",) else "an edge with a blank end"
            self.reading.reject(sheet.table.place(row), cause)
        return usable

    def _ids(self, sheet: Sheet, role: str) -> Coded[str]:
        """Where there are several id spaces, id `7` of the space `Person` is `Person:7`."""
        ids, space = sheet.table.cells[sheet.layout.places(role)[0]], sheet.layout.space(role)
        if self.has_needless_points:
            ids = Coded([id.removesuffix(".0") for id in ids.values], ids.codes)
        if self.options.ids_by_label and (labels := sheet.column(f"{role} labels")) is not None:
            self.reading.used.add("ids_by_label")
            return Coded.of(map("{}:{}".format, labels, ids))
        return Coded([f"{space}:{id}" for id in ids.values], ids.codes) if space and self.has_spaces else ids

    def _vertices(self, sheet: Sheet, role: str, usable: Flags) -> Int32s:
        ids, table = self._ids(sheet, role), sheet.table
        if sheet.layout.style == "plain" and not self.nodes_are_listed:
            used = ids.take(usable).compact()
            vertices = np.full(len(ids), _UNKNOWN, np.int32)
            vertices[usable] = self.builder.number_vertices(used.values)[used.codes]
        else:
            numbers = list(map(self.builder.numbers.get, ids.values, repeat(_UNKNOWN)))
            vertices = np.array(numbers, np.int32)[ids.codes]
        for row in np.flatnonzero(usable & (vertices == _UNKNOWN)).tolist():
            if not self.nodes_are_listed:
                raise table.file.error(
                    int(table.lines[row]), "an edge to an unknown node: give the node files too"
                )
            self.records.reject_unknown(table.file, int(table.lines[row]), ids[row])
            usable[row] = False
        if (labels := sheet.column(f"{role} labels")) is not None:
            self._label_ends(table, vertices[usable], _label_lists(sheet, labels).take(usable))
        return vertices

    def _label_ends(self, table: Table, vertices: Int32s, labels: Coded[Labels]) -> None:
        count, may_ask = len(labels.values), self.options.ids_by_label is None and not self.nodes_are_listed
        for pair in np.unique(vertices.astype(np.int64) * count + labels.codes).tolist():
            old, new = self.builder.labels[pair // count], labels.values[pair % count]
            if may_ask and old and new and set(old).isdisjoint(new):
                id = list(self.builder.numbers)[pair // count]
                choices = [
                    Choice("read two vertices, since each label has ids of its own", {"ids_by_label": True}),
                    Choice("read one vertex with both labels", {"ids_by_label": False}),
                ]
                raise table.ask(
                    f"the id {quoted(id)} is labelled {quoted(old[0])} and also {quoted(new[0])}",
                    choices,
                )
            self.builder.labels[pair // count] = tuple(dict.fromkeys(old + new))

    def _properties(self, sheet: Sheet, usable: Flags) -> list[Properties] | None:
        """Those of the usable rows, once rows with a value of the wrong type are taken out of `usable`."""
        table, separator, columns = sheet.table, sheet.separator, []
        for place, column in enumerate(sheet.layout.columns):
            cells = table.cells[place]
            if not column.name or not any(cells.values):
                continue
            if table.typed:
                values = table.typed[place]
            elif column.type == "string" and not column.is_list:
                values = Coded([text or None for text in cells.values], cells.codes)
            else:
                values = Coded([_value(column, text, separator) for text in cells.values], cells.codes)
                is_bad = np.array([value is _BAD for value in values.values], bool)[cells.codes]
                for row in np.flatnonzero(is_bad & usable).tolist():
                    cause = f"{quoted(column.name)} is declared {column.type}, but is {quoted(cells[row])}"
                    self.reading.reject(table.place(row), cause)
                usable &= ~is_bad
            columns.append((column.name, values))
        if len(columns) == 1:  # Rows with the same value, such as a weight, share their properties.
            name, values = columns[0]
            held: list[Any] = [{} if value is None else {name: value} for value in values.values]
            return list(Coded(held, values.codes[usable]))
        rows: list[Any] = [{} for _ in range(int(usable.sum()))] if columns else []
        for name, values in columns:
            for held, value in zip(rows, values.take(usable), strict=True):
                if value is not None:
                    held[name] = value
        return rows or None

    def _label_from_name(self, sheet: Sheet) -> Labels:
        """The file's name labels nodes that have no label column, and those whose id space it names."""
        layout, space = sheet.layout, sheet.layout.space("id")
        if space and space.lower() == sheet.name.lower():
            own = {text.lower() for at in layout.places("labels") for text in sheet.table.cells[at].values}
            label = "" if own == {space.lower()} else space
        elif layout.places("labels") or layout.labels or not self._is_named(sheet, self.node_names):
            label = ""
        else:
            label = sheet.name or space
        if label and sheet.table.head and self.options.vertex_label is None:
            self.reading.note("vertex labels: from the names of files")
        return (label,) if label else ()

    def _type_from_name(self, sheet: Sheet) -> str:
        """`knows` of `knows.csv`, and of `person_knows_person.csv`."""
        if self.options.edge_label is not None or not (sheet.name and self._is_named(sheet, self.edge_names)):
            return NO_LABEL
        words = sheet.name.split("_")
        kinds = {name.lower() for name in (*self.node_names, *map(sheet.layout.space, ("source", "target")))}
        self.reading.note("edge labels: from the names of files")
        is_framed = len(words) > 2 and {words[0].lower(), words[-1].lower()} <= kinds
        return "_".join(words[1:-1]) if is_framed else sheet.name

    def _is_named(self, sheet: Sheet, names: set[str]) -> bool:
        """Whether the file's name is a label: always for neo4j-admin, and else if it tells files apart."""
        return sheet.layout.style == "admin" or len(names) > 1


def _has_needless_points(sheets: Sequence[Sheet]) -> bool:
    """Whether ids end in `.0` only where a whole column does, as pandas writes numbers that have blanks."""
    columns = [ids.values for sheet in sheets for ids in map(sheet.column, ("id", "source", "target")) if ids]
    others = [ids for ids in columns if not all(map(_WHOLE_WITH_POINT.fullmatch, ids))]
    return len(others) < len(columns) and not any(id.endswith(".0") for ids in others for id in ids)


def _label_lists(sheet: Sheet, cells: Coded[str]) -> Coded[Labels]:
    if sheet.layout.style == "plain":
        separator = "|" if "|" in "".join(cells.values) else ";"
    else:
        separator = ":" if sheet.layout.style == "apoc" else sheet.separator
    return Coded([tuple(items_of(text, separator)) for text in cells.values], cells.codes)


def items_of(text: str, separator: str) -> list[str]:
    """The items of `a;b`, of `'a;b'`, or of a list as JSON, Python or Neo4j Browser writes it."""
    if re.fullmatch(r"""(?s)\[(["'\d].*|[\w, ]*)\]""", text):
        return re.findall(r"""[^\s"',][^"',]*""", text[1:-1])
    items = (text[1:-1] if re.fullmatch("'[^']*'", text) else text).split(separator)
    return list(filter(None, map(str.strip, items)))


def _value(column: Column, text: str, separator: str) -> Any:
    """None for a blank cell."""
    parse = parser_of(column.type)
    try:
        if not text:
            return None
        return storable(list(map(parse, items_of(text, separator)))) if column.is_list else parse(text)
    except ValueError:
        return _BAD
