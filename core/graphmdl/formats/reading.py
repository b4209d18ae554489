"""Reading a graph from files, or from the objects of other libraries."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from graphmdl.errors import InputError
from graphmdl.formats.combining import collection_of, with_direction
from graphmdl.formats.files import File, Reading
from graphmdl.formats.options import (
    GRAPH_TABLE,
    MAX_BYTES,
    MOLECULE_TABLE,
    RDF_FORMATS,
    TABLE_FORMATS,
    ReadOptions,
)
from graphmdl.formats.recognizing import files_of
from graphmdl.model.graph import Graph
from graphmdl.options import fields_among

# Files of these formats are read together, since they share ids or must agree on what labels are.
_READ_TOGETHER = {
    **dict.fromkeys(RDF_FORMATS, "rdf.read_rdf"),
    **dict.fromkeys(("graphml", "gexf"), "xml_graphs.read_xml_graphs"),
    "subdue-json": "subdue.read_subdue_json",
    "tudataset": "tudataset.read_tudatasets",
}
_READ_ALONE = {
    "gspan": "gspan.read_gspan",
    "gml": "networkx_files.read_gml",
    "pajek": "networkx_files.read_pajek",
    "node-link": "networkx_files.read_node_link",
    "sif": "sif.read_sif",
    "conllu": "conllu.read_conllu",
    "sdf": "molecules.read_sdf",
    "smiles": "molecules.read_smiles",
    "subdue": "subdue.read_subdue",
}


class _Part(NamedTuple):
    """One graph of the input, which is yet to be read."""

    position: int  # Of its first file.
    read: Callable[[], Graph]
    is_merged: bool = False  # Whether all files of its kind make one graph.


def read(
    source: Any,
    *,
    format: str | None = None,
    directed: bool | None = None,
    skip_invalid: bool = False,
    vertex_label: str | None = None,
    edge_label: str | None = None,
    source_column: str | None = None,
    target_column: str | None = None,
    source_label: str | None = None,
    target_label: str | None = None,
    ids_by_label: bool | None = None,
    id_column: str | None = None,
    nodes: Any = None,
    type_table: Any = None,
    name_table: Any = None,
    sheets: str | None = None,
    header: bool | None = None,
    delimiter: str | None = None,
    smiles_column: str | None = None,
    class_column: str | None = None,
    name_column: str | None = None,
    kekule: bool = False,
    max_bytes: int = MAX_BYTES,
) -> Graph:
    """Read a graph or a collection of graphs, with all of its properties.

    Most sources need no keyword. One that does not apply to the source's format is an error.

    Parameters
    ----------
    source : a file, a folder, a `Graph`, a NetworkX graph, a table of edges from pandas, Polars or Arrow, an
        RDKit molecule, a py2neo object, or a list of these.
    format : such as "turtle" or "csv". By default a file's name tells.
    directed : whether edges have a direction. By default the file or its format tells.
    skip_invalid : leave out unusable records and list them in the graph's `notes`, rather than stop.
    vertex_label, edge_label : the attribute, column or predicate that holds labels, or "" for none.
    source_column, target_column : the columns with an edge's two ends, by name or by number from 1.
    source_label, target_label : the columns that label those ends.
    ids_by_label : whether ends with one id and different labels are different vertices.
    id_column : the column with the ids, in a table of nodes.
    nodes : a table of nodes, as a path or a data frame.
    type_table : likewise, a table of ids and their types.
    name_table : likewise, a table of ids or labels and their names.
    sheets : the sheets of a workbook, separated by commas. By default, the visible ones.
    header : whether a table starts with the names of its columns.
    delimiter : the character between a table's columns.
    smiles_column : the column with the SMILES, in a table of molecules.
    class_column : the column or SDF field with each molecule's class, or "" for none.
    name_column : the column or SDF field with each molecule's name, or "" for row numbers.
    kekule : give rings single and double bonds, and leave out charges.
    max_bytes : the most that is read of all files together, decompressed.

    Examples
    --------
    >>> graph = graphmdl.read(["examples/shop.nodes.csv", "examples/shop.relationships.csv"])
    >>> graph.vertex_count, graph.edge_count
    (29, 40)
    """
    return read_with(source, Reading(ReadOptions(**fields_among(ReadOptions, locals()))))


def read_with(source: Any, reading: Reading) -> Graph:
    """As `read`, for a caller who then wants to see `reading.tables`."""
    is_list = _kind(source) is None and isinstance(source, Iterable) and not isinstance(source, bytes | dict)
    items = list(source) if is_list else [source]
    parts = _parts(items, is_list, reading)
    filled = [part for part in parts if part.vertex_count]
    if not filled:
        names = ", ".join(str(item) for item in items[:3] if _kind(item) == "path")
        causes = [note for note in reading.notes() if re.match(r"skipped |.* skipped$", note)][:2]
        raise InputError("; ".join([f"{names or 'the input'}: the graph is empty", *causes]))
    graph = collection_of(filled) if len(parts) > 1 else filled[0]
    notes = reading.notes()
    return replace(graph, notes=(*graph.notes, *notes)) if notes else graph


def _parts(items: Sequence[Any], is_list: bool, reading: Reading) -> list[Graph]:
    kinds = [_kind(item) for item in items]
    if None in kinds:
        given = type(items[kinds.index(None)]).__name__
        raise InputError(f"cannot read a {given}: give a path, a NetworkX graph, a data frame or a list")
    if kinds and set(kinds) <= {"path", "table"}:
        paths = [Path(item) for item in items if _kind(item) == "path"]
        frames = [item for item in items if _kind(item) == "table"]
        return _read_files(list(files_of(paths, reading)), frames, reading)
    if len(set(kinds)) > 1:
        return [part for item in items for part in _parts([item], False, reading)]
    if "networkx" in kinds:
        return [_reader("networkx_graphs.read_networkx")(items if is_list else items[0], reading)]
    if "rdkit" in kinds:
        return [_reader("molecules.read_molecules")(items, reading)]
    if "py2neo" in kinds:
        return [_reader("py2neo_objects.read_py2neo")(items, reading)]
    return [with_direction(item, reading.options.directed) for item in items]


def _kind(item: Any) -> str | None:
    if isinstance(item, str | PathLike):
        return "path"
    if isinstance(item, Graph):
        return "graph"
    if hasattr(type(item), "__arrow_c_stream__") and hasattr(item, "columns"):
        return "table"
    libraries = {base.__module__.partition(".")[0] for base in type(item).__mro__}
    if "networkx" in libraries and hasattr(item, "is_directed"):
        return "networkx"
    if "rdkit" in libraries and hasattr(item, "GetNumAtoms"):
        return "rdkit"
    return "py2neo" if "py2neo" in libraries and hasattr(item, "relationships") else None


def _read_files(files: Sequence[tuple[File, str]], frames: Sequence[Any], reading: Reading) -> list[Graph]:
    parts: list[_Part] = []
    together: dict[str, list[tuple[File, str]]] = {}
    formats = dict.fromkeys(format for _, format in files)
    for position, (file, format) in enumerate(files):
        if format in _READ_ALONE:
            parts.append(_Part(position, partial(_reader(_READ_ALONE[format]), file, reading)))
        elif name := _READ_TOGETHER.get(format):
            if name not in together:
                parts.append(
                    _Part(position, partial(_reader(name), together.setdefault(name, []), reading), True)
                )
            together[name].append((file, format))
    if frames or not formats.keys().isdisjoint((*TABLE_FORMATS, "apoc")):
        for kind, part in _table_parts(files, frames, reading):
            formats[kind] = None
            parts.append(part)
    if parts:
        reading.options.check_for(formats)
    if len(parts) > 1 and any(part.is_merged for part in parts):
        reading.note("files of different kinds share no vertices: each kind is a graph of a collection")
    return [part.read() for part in sorted(parts, key=lambda part: part.position)]


def _table_parts(
    files: Sequence[tuple[File, str]], frames: Sequence[Any], reading: Reading
) -> Iterator[tuple[str, _Part]]:
    """Each table of molecules is a part, and all other tables and APOC's JSON are one more."""
    from graphmdl.formats import tabular

    position_of = defaultdict(lambda: len(files), {file.path: at for at, (file, _) in enumerate(files)})
    tables = tabular.open_tables([each for each in files if each[1] in TABLE_FORMATS], frames, reading)
    columns, others = tabular.molecule_columns(tables, reading), []
    for table, column in zip(tables, columns, strict=True):
        if column is None:
            others.append(table)
        else:
            yield (
                MOLECULE_TABLE,
                _Part(position_of[table.file.path], partial(tabular.molecules_of, table, column, reading)),
            )
    records = [file for file, format in files if format == "apoc"]
    if others or records:
        position = min(position_of[file.path] for file in (*records, *(table.file for table in others)))
        yield (
            GRAPH_TABLE if others else "apoc",
            _Part(position, partial(tabular.graph_of, others, records, reading), True),
        )


def _reader(name: str) -> Callable[[Any, Reading], Graph]:
    """Import a reader, and so its library, only when it is needed."""
    module, function = name.rsplit(".", 1)
    reader: Callable[[Any, Reading], Graph] = getattr(import_module(f"graphmdl.formats.{module}"), function)
    return reader
