"""Reading a graph from files, or from the objects of other libraries."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import Any

from graphmdl.errors import InputError
from graphmdl.formats.combining import collection_of, with_direction
from graphmdl.formats.files import File, Reading
from graphmdl.formats.options import ReadOptions
from graphmdl.formats.recognizing import files_of
from graphmdl.model.graph import Graph

# Files of these formats are read together, since they share ids or must agree on what labels are.
_READ_TOGETHER = {
    **dict.fromkeys(("turtle", "ntriples", "nquads", "trig", "rdfxml", "jsonld"), "rdf.read_rdf"),
    **dict.fromkeys(("csv", "triples", "apoc"), "tables.joining.read_tables"),
    **dict.fromkeys(("graphml", "gexf"), "xml_graphs.read_xml_graphs"),
    "subdue-json": "subdue.read_subdue_json",
    "tudataset": "tudataset.read_tudatasets",
}
_READ_ALONE = {
    "gspan": "gspan.read_gspan",
    "conllu": "conllu.read_conllu",
    "sdf": "molecules.read_sdf",
    "smiles": "molecules.read_smiles",
    "smiles-table": "molecules.read_smiles_table",
    "subdue": "subdue.read_subdue",
}


def read(
    source: Any,
    *,
    format: str | None = None,
    directed: bool | None = None,
    skip_invalid: bool = False,
    **options: Any,
) -> Graph:
    """Read a path, a folder, a `Graph`, a NetworkX graph, a py2neo object, or a list of these.

    The keywords are the fields of `ReadOptions`. All properties are kept, and no view is applied.
    """
    reading = Reading(ReadOptions(format, directed, skip_invalid, **options))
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
        raise InputError(f"cannot read a {given}: give a path, a NetworkX graph, a py2neo object or a list")
    if len(set(kinds)) > 1:
        return [part for item in items for part in _parts([item], False, reading)]
    if "path" in kinds:
        return _read_files(files_of([Path(item) for item in items], reading), reading)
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
    libraries = {base.__module__.partition(".")[0] for base in type(item).__mro__}
    if "networkx" in libraries and hasattr(item, "is_directed"):
        return "networkx"
    if "rdkit" in libraries and hasattr(item, "GetNumAtoms"):
        return "rdkit"
    return "py2neo" if "py2neo" in libraries and hasattr(item, "relationships") else None


def _read_files(files: Iterable[tuple[File, str]], reading: Reading) -> list[Graph]:
    parts: dict[int | str, Graph | list[tuple[File, str]]] = {}
    for index, (file, format) in enumerate(files):
        if format in _READ_ALONE:
            parts[index] = _reader(_READ_ALONE[format])(file, reading)
        elif isinstance(together := parts.setdefault(_READ_TOGETHER[format], []), list):
            together.append((file, format))
    if len(parts) > 1 and any(isinstance(key, str) for key in parts):
        reading.note("files of different kinds share no vertices: each kind is a graph of a collection")
    return [
        _reader(str(key))(part, reading) if isinstance(part, list) else part for key, part in parts.items()
    ]


def _reader(name: str) -> Callable[[Any, Reading], Graph]:
    """Import a reader, and so its library, only when it is needed."""
    module, function = name.rsplit(".", 1)
    reader: Callable[[Any, Reading], Graph] = getattr(import_module(f"graphmdl.formats.{module}"), function)
    return reader
