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
from graphmdl.formats.options import GRAPH_TABLE, MOLECULE_TABLE, RDF_FORMATS, TABLE_FORMATS, ReadOptions
from graphmdl.formats.recognizing import files_of
from graphmdl.model.graph import Graph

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
    **options: Any,
) -> Graph:
    """Read a path, a folder, a `Graph`, a NetworkX graph, a table, a py2neo object, or a list of these.

    A table of edges is one of pandas, Polars or Arrow, and `nodes` may give its table of nodes.
    The keywords are the fields of `ReadOptions`. All properties are kept, and no view is applied.
    """
    return read_with(source, Reading(ReadOptions(format, directed, skip_invalid, **options)))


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
