"""A graph as CSV for neo4j-admin, as triples, or as APOC's JSON lines."""

import csv
import io
import json
from collections.abc import Iterable, Sequence

from graphmdl.errors import InputError
from graphmdl.formats.writers.refusing import refuse
from graphmdl.model.graph import Graph

_INSTEAD = "write GraphML (.graphml) instead"
_FORMULA = r"(?s)^(=.|[-+@].*[(|!])"


def nodes_text(graph: Graph) -> str:
    refuse(
        graph.label_names, "[;|]", "label", f"in this CSV a semicolon or a bar separates labels; {_INSTEAD}"
    )
    _check_cells(graph)
    return _table([":ID", ":LABEL"], zip(graph.ids, map(";".join, graph.labels), strict=True), ",")


def relationships_text(graph: Graph) -> str:
    rows = ((graph.ids[source], graph.ids[target], label) for source, target, label in graph.edges())
    return _table([":START_ID", ":END_ID", ":TYPE"], rows, ",")


def triples_text(graph: Graph) -> str:
    if graph.label_names or not graph.degrees.all():
        raise InputError(f"triples cannot hold vertex labels, or a vertex without edges; {_INSTEAD}")
    _check_cells(graph)
    refuse(
        [*graph.ids, *graph.edge_labels.values], r"[\t\n]", "text", f"it has a tab or line end; {_INSTEAD}"
    )
    rows = ((graph.ids[source], label, graph.ids[target]) for source, target, label in graph.edges())
    return _table(["head", "relation", "tail"], rows, "\t")


def apoc_text(graph: Graph) -> str:
    nodes = zip(graph.ids, graph.labels, graph.properties or [{}] * graph.vertex_count, strict=True)
    edges = zip(graph.edges(), graph.edge_properties or [{}] * graph.edge_count, strict=True)
    records = [
        *({"type": "node", "id": id, "labels": labels, "properties": held} for id, labels, held in nodes),
        *(
            {"type": "relationship", "id": str(index), "label": label, "properties": held}
            | {"start": {"id": graph.ids[source]}, "end": {"id": graph.ids[target]}}
            for index, ((source, target, label), held) in enumerate(edges)
        ),
    ]
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def _check_cells(graph: Graph) -> None:
    texts = [*graph.ids, *graph.label_names, *graph.edge_labels.values]
    refuse(graph.ids, r"\A\Z", "vertex id", f"a blank cell is no id; {_INSTEAD}")
    refuse(texts, r"^\s|\s$|[\r\0]", "text", f"a table would not keep its white space; {_INSTEAD}")
    refuse(texts, _FORMULA, "text", f"a spreadsheet would run it as a formula; {_INSTEAD}")


def _table(header: Sequence[str], rows: Iterable[Sequence[str]], delimiter: str) -> str:
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, lineterminator="\n")
    writer.writerow(header)
    writer.writerows(rows)
    return text.getvalue()
