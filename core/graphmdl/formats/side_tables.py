"""Vertex labels from a relation or from a table of types, and readable names from a table of names."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import fields, replace
from typing import Any

import numpy as np

from graphmdl.arrays import Coded
from graphmdl.formats.files import Reading, excess, quoted
from graphmdl.formats.properties import distinct_names
from graphmdl.formats.tables.joining import items_of
from graphmdl.formats.tables.table import Table
from graphmdl.model.graph import Graph


def with_types_from(graph: Graph, relation: str) -> Graph:
    """Edges with this label become vertex labels, as `rdf:type` does. What was only a type is no vertex."""
    is_typing = graph.edge_labels.codes == graph.edge_labels.values.index(relation)
    subjects, types = graph.sources[is_typing].tolist(), graph.targets[is_typing].tolist()
    stays = np.ones(graph.vertex_count, bool)
    stays[types] = False
    stays[graph.sources] = stays[graph.targets[~is_typing]] = True
    pairs = zip(subjects, map(graph.ids.__getitem__, types), strict=True)
    return _with_labels(graph, pairs).part(stays, ~is_typing)


def with_side_tables(graph: Graph, types: Sequence[Table], names: Sequence[Table], reading: Reading) -> Graph:
    """Each table has codes in its first column. Those that the graph lacks are passed over."""
    for table in types:
        number = {id: vertex for vertex, id in enumerate(graph.ids)}
        rows = [(number[id], text) for id, text in _pairs(table) if id in number]
        _tell(table, "labels", len(dict(rows)), "vertices", reading)
        pairs = ((v, name) for v, text in rows for name in items_of(text, "|" if "|" in text else ";"))
        graph = _with_labels(graph, pairs)
    for table in names:
        name_of = dict(reversed(list(_pairs(table))))
        codes = {*graph.ids, *graph.label_names, *graph.edge_labels.values}
        _tell(table, "names", len(codes & name_of.keys()), "vertices and labels", reading)
        graph = _with_names(graph, name_of)
        uses = [(" ".join(labels) for labels in graph.labels.values), graph.edge_labels.values]
        for texts, counts in zip(uses, (graph.labels.counts(), graph.edge_labels.counts()), strict=True):
            reading.swell(table.file, int(np.dot(list(map(excess, texts)), counts)), "names")
    return graph


def _pairs(table: Table) -> Iterator[tuple[str, str]]:
    if len(table.cells) < 2:
        raise table.file.error(None, "it needs two columns: a code, and then its type or name")
    return ((code, text) for code, text in zip(table.cells[0], table.cells[1], strict=True) if text)


def _tell(table: Table, what: str, count: int, noun: str, reading: Reading) -> None:
    if not count:
        start = f", such as {quoted(table.head[-1][0])}," if table.head else ""
        raise table.file.error(None, f"no code in its first column{start} occurs in the graph")
    reading.show_table(table.file, table.names, table.head, ["id", what])
    reading.note(f"{table.file.place(None)}: id = column 1, {what} = column 2, for {count:,} {noun}")


def _with_labels(graph: Graph, pairs: Iterable[tuple[int, str]]) -> Graph:
    added: defaultdict[int, set[str]] = defaultdict(set)
    for vertex, label in pairs:
        added[vertex].add(label)
    labels = list(graph.labels)
    for vertex, names in added.items():
        labels[vertex] = tuple(sorted(names.union(labels[vertex])))
    return replace(graph, labels=Coded.of(labels).sorted())


def _with_names(graph: Graph, name_of: Mapping[str, str]) -> Graph:
    """Labels are replaced by their names. A vertex keeps its id, and gets the property `name`."""
    vertex_names = distinct_names({code: name_of.get(code, code) for code in graph.label_names})
    edge_names = distinct_names({code: name_of.get(code, code) for code in graph.edge_labels.values})
    held = zip(graph.ids, graph.properties or [{}] * graph.vertex_count, strict=True)
    properties = [{"name": name_of[id], **own} if id in name_of else own for id, own in held]
    columns: dict[str, Any] = {field.name: getattr(graph, field.name) for field in fields(graph)} | {
        "labels": Coded(
            [tuple(map(vertex_names.get, each)) for each in graph.labels.values], graph.labels.codes
        ),
        "edge_labels": Coded(list(edge_names.values()), graph.edge_labels.codes),
        "properties": properties if any(properties) else None,
    }
    return Graph.build(**columns)
