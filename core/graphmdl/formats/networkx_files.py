"""GML, Pajek and node-link JSON, through NetworkX. What its readers would silently change is checked here."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import networkx

from graphmdl.errors import InputError
from graphmdl.formats.attributes import labelled
from graphmdl.formats.files import File, Reading, excess, quoted
from graphmdl.formats.markup import json_objects
from graphmdl.formats.properties import storable_properties
from graphmdl.formats.records import EdgeRecord, Records
from graphmdl.model.graph import NO_LABEL, Graph

_SECTION = re.compile(r"(?m)^[ \t]*\*(\w+)(.*)$")
_PAJEK_VERTEX = re.compile(r'(?m)^[ \t]*(\d+)[ \t]*(?:"([^"\n]*)"|(\S*))(.*)$')
_BYTES_A_VERTEX = 100


def read_gml(file: File, reading: Reading) -> Graph:
    """Vertices go by their `id`, since `label` need not be there, or differ. Edges may be parallel."""
    text = re.sub(r"(?m)^[ \t]*multigraph\s+\d", "", file.text())
    text = re.sub(r"(?m)(^[ \t]*|\"\s+)(graph\s*\[)", r"\1\2 multigraph 1 ", text, count=1)
    with _explained(file, "GML"):
        graph = networkx.parse_gml(text, label=None)
    if reading.options.directed and not graph.is_directed():
        raise file.error(
            None, "it is undirected: to keep the order of each edge's ends, add `directed 1` to it"
        )
    return _graph(file, graph, graph.is_directed(), reading)


def read_node_link(file: File, reading: Reading) -> Graph:
    """As NetworkX and D3 write it. Edges refer to a node's `id`, or if it has none to its name or place."""
    with _explained(file, "node-link JSON"):
        document = json.loads(file.text())  # Which, unlike orjson, takes the NaN that Python writes.
        json_objects(file, document)
        key = "edges" if "edges" in document else "links"
        nodes, edges = document["nodes"], document[key]
        is_by_place = all(type(edge["source"]) is int for edge in edges)
        has_ids = all("id" in node for node in nodes)
        names = ("id",) if has_ids or is_by_place else ("name", "label")
        name = next((name for name in names if all(name in node for node in nodes)), "id")
        if not is_by_place and not all(name in node for node in nodes):
            raise file.error(None, "its edges name their ends, but not every node has an `id`")
        links = [{**edge, "key": at} for at, edge in enumerate(edges)]
        whole = {"directed": True, "multigraph": True, "nodes": nodes, key: links}
        graph = networkx.node_link_graph(whole, name=name, edges=key)
        listed = networkx.node_link_graph(whole | {key: []}, name=name, edges=key)
    if len(listed) < len(nodes):
        raise file.error(None, f"two nodes have the same `{name}`")
    for node in [node for node in graph if node not in listed]:
        reading.reject(file.place(None), f"an edge to the unknown node {quoted(node)}")
        graph.remove_node(node)
    return _graph(file, graph, bool(document.get("directed")), reading)


def read_pajek(file: File, reading: Reading) -> Graph:
    """NetworkX reads only one section of edges, and merges vertices of one name. So it gets each apart."""
    text, records = re.sub(r"(?m)^[ \t]*%.*", "", file.text()), Records(reading)
    starts = list(_SECTION.finditer(text))
    ids: dict[str, str] = {}
    line, position = 1, 0
    for start, end in zip(starts, [*(each.start() for each in starts[1:]), len(text)], strict=False):
        line, position = line + text.count("\n", position, start.start()), start.start()
        kind, rest, body = start[1].lower(), start[2], text[start.end() : end]
        if kind == "vertices" and not ids:
            ids = _add_pajek_vertices(file, line, rest, body, records)
        elif kind in ("arcs", "edges", "arcslist", "edgeslist", "matrix") and ids:
            relation = re.search(r'"(.*)"', rest)
            for source, target, held in _pajek_edges(file, kind, body):
                label = held.pop("l", relation[1] if relation else NO_LABEL)
                ends = ids.get(source, source), ids.get(target, target)
                properties = storable_properties(held | {"label": label or None})
                reading.swell(file, sum(map(excess, (*ends, label))), "names")
                records.add_edge(EdgeRecord(file, line, *ends, "", properties, not kind.startswith("edges")))
        elif kind != "network" or ids:
            raise file.error(
                line, f"*{start[1]} is not read here: give one network, with *Vertices and then its edges"
            )
    return labelled(records.builder, records.finish(False), reading)


def _add_pajek_vertices(file: File, line: int, counts: str, body: str, records: Records) -> dict[str, str]:
    """Return each number's id: the vertex's name if all differ, and else the number."""
    if not (given := re.fullmatch(r"\s*([0-9]{1,12})(?:\s+([0-9]{1,12}))?\s*", counts)):
        raise file.error(line, "*Vertices is followed by their number")
    count = int(given[1])
    records.reading.swell(file, count * _BYTES_A_VERTEX, "vertices")
    found = _PAJEK_VERTEX.findall(body)
    names = {str(n): str(n) for n in range(1, count + 1)} | {n: a or b or n for n, a, b, _ in found}
    if len(found) != len([text for text in body.split("\n") if text.strip()]) or len(names) != count:
        raise file.error(line, f"each vertex starts with its number, from 1 to {count:,}")
    with _explained(file, "Pajek"):
        graph = networkx.parse_pajek(
            [f"*vertices {len(found)}", *(f"{n} {n}{rest}" for n, _, _, rest in found)]
        )
    ids = names if len(set(names.values())) == count else {number: number for number in names}
    for number, name in names.items():
        held: dict[str, Any] = {
            **graph.nodes.get(number, {}),
            "id": None,
            "name": name if name != number else None,
        }
        if given[2]:  # A two-mode network, whose first so many vertices are of the first kind.
            held["type"] = "first mode" if int(number) <= int(given[2]) else "second mode"
        records.add_vertex(file, line, ids[number], (), storable_properties(held))
    return ids


def _pajek_edges(file: File, kind: str, body: str) -> list[tuple[str, str, dict[str, Any]]]:
    lines = [line for line in body.split("\n") if line.strip()]
    if kind.endswith("list"):
        lines = [f"{source} {target}" for source, *targets in map(str.split, lines) for target in targets]
    elif kind == "matrix":
        cells = [(r, c, cell) for r, row in enumerate(lines, 1) for c, cell in enumerate(row.split(), 1)]
        if len(cells) != len(lines) ** 2:
            raise file.error(None, "its *Matrix is not square: save the network with *Arcs or *Edges")
        lines = [f"{row} {column} {cell}" for row, column, cell in cells if cell.strip("0.")]
    with _explained(file, "Pajek"):
        graph = networkx.parse_pajek(["*vertices 0", "*arcs", *lines])
    if graph.number_of_edges() != len(lines):
        raise file.error(None, "a line of its edges has only one vertex")
    return list(graph.edges(data=True))


def _graph(file: File, graph: Any, directed: bool, reading: Reading) -> Graph:
    records = Records(reading)
    for node, held in graph.nodes(data=True):
        records.add_vertex(file, 0, str(node), (), storable_properties(held))
    for source, target, held in graph.edges(data=True):
        records.add_edge(EdgeRecord(file, 0, str(source), str(target), NO_LABEL, storable_properties(held)))
    return labelled(records.builder, records.finish(directed), reading)


@contextmanager
def _explained(file: File, format: str) -> Iterator[None]:
    """NetworkX meets a damaged file with whichever error comes first."""
    try:
        yield
    except InputError:
        raise
    except RecursionError:
        raise file.error(None, f"bad {format}: it is nested too deeply") from None
    except KeyError as error:
        raise file.error(None, f"bad {format}: {error} is missing") from None
    except (
        networkx.NetworkXException,
        ValueError,
        TypeError,
        AttributeError,
        IndexError,
        OverflowError,
    ) as error:
        raise file.error(None, f"bad {format}: {str(error)[:200]}") from None
