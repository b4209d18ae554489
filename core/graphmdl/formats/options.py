"""How files are read. This module is light: the command line imports it at start."""

import re
from collections.abc import Collection
from dataclasses import dataclass, fields
from typing import Any

from graphmdl.errors import InputError
from graphmdl.spelling import option

# Each format, with the endings of file names that stand for it.
FORMATS = {
    "gspan": (".gspan", ".lg"),
    "turtle": (".ttl", ".n3"),
    "ntriples": (".nt",),
    "nquads": (".nq",),
    "trig": (".trig",),
    "rdfxml": (".rdf", ".owl", ".rdfs"),
    "jsonld": (".jsonld",),
    "csv": (".csv", ".tsv", ".tab", ".edges", ".edgelist"),
    "triples": (".triples",),
    "xlsx": (".xlsx", ".xlsm"),
    "parquet": (".parquet", ".pq"),
    "apoc": (".jsonl", ".ndjson"),
    "kgx": (),
    "graphml": (".graphml",),
    "gexf": (".gexf",),
    "gml": (".gml",),
    "pajek": (".net", ".paj"),
    "node-link": (),
    "sif": (".sif",),
    "conllu": (".conllu", ".conll", ".conllup"),
    "sdf": (".sdf", ".sd", ".mol"),
    "smiles": (".smi", ".smiles"),
    "subdue": (".g",),
    "subdue-json": (),
    "tudataset": (),
}
RDF_FORMATS = ("turtle", "ntriples", "nquads", "trig", "rdfxml", "jsonld")
TABLE_FORMATS = ("csv", "triples", "xlsx", "parquet", "kgx")
MAX_BYTES = 2 << 30

# What `ReadOptions.check_for` is told of, besides the formats that are not tables.
GRAPH_TABLE, MOLECULE_TABLE = "a table of edges", "a table of molecules"
_WITH_ATTRIBUTES = (
    GRAPH_TABLE,
    "apoc",
    "graphml",
    "gexf",
    "gml",
    "pajek",
    "node-link",
    "conllu",
    "subdue-json",
)
COLUMN_OPTIONS = ("source_column", "target_column", "id_column", "source_label", "target_label")
# The options that apply to some formats only.
_APPLY_TO = {
    "vertex_label": (*_WITH_ATTRIBUTES, *RDF_FORMATS),
    "edge_label": _WITH_ATTRIBUTES,
    **dict.fromkeys((*COLUMN_OPTIONS, "ids_by_label", "nodes"), (GRAPH_TABLE,)),
    **dict.fromkeys(("type_table", "name_table"), (GRAPH_TABLE, "apoc")),
    "delimiter": ("csv", "triples"),
    "header": ("csv", "triples", "xlsx"),
    "sheets": ("xlsx",),
    "smiles_column": (MOLECULE_TABLE,),
    "class_column": (MOLECULE_TABLE, "sdf"),
    **dict.fromkeys(("name_column", "kekule"), (MOLECULE_TABLE, "sdf", "smiles")),
}


@dataclass(frozen=True)
class ReadOptions:
    format: str | None = None  # One of FORMATS or of their endings. By default a file's name tells.
    directed: bool | None = None  # By default the file or its format tells.
    skip_invalid: bool = False  # Leave out unusable records and list them, rather than stop.
    vertex_label: str | None = None  # The attribute, column or predicate that labels vertices; "" for none.
    edge_label: str | None = None
    source_column: str | None = None  # A column is given by its name, or by its number from 1.
    target_column: str | None = None
    source_label: str | None = None  # The column that labels each edge's source.
    target_label: str | None = None
    ids_by_label: bool | None = None  # Whether ends with one id and different labels are different vertices.
    id_column: str | None = None  # Of a table of nodes.
    nodes: Any = None  # A table of nodes, as a path or a data frame.
    type_table: Any = None  # Likewise, a table of ids and their types.
    name_table: Any = None  # Likewise, a table of ids or labels and their names.
    sheets: str | None = (
        None  # Those of a workbook to read, separated by commas. By default the visible ones.
    )
    header: bool | None = None  # Whether a table starts with column names.
    delimiter: str | None = None
    smiles_column: str | None = None
    class_column: str | None = None  # Or field of an SDF record; "" for no classes.
    name_column: str | None = None  # Or field of an SDF record; "" for row numbers.
    kekule: bool = False  # Give rings single and double bonds, and leave out charges.
    max_bytes: int = MAX_BYTES  # Of all files together, decompressed.

    def __post_init__(self) -> None:
        for name in "directed", "header", "ids_by_label":  # NumPy's truth values become Python's.
            if (given := getattr(self, name)) is not None:
                object.__setattr__(self, name, bool(given))
        for name in *COLUMN_OPTIONS, "vertex_label", "edge_label", "smiles_column":
            if (given := getattr(self, name)) is not None:
                object.__setattr__(self, name, str(given))
        if self.delimiter in ("tab", "\\t"):
            object.__setattr__(self, "delimiter", "\t")
        if self.format is not None:
            format_named(self.format)
        if self.delimiter is not None and not re.fullmatch('(?!")[\x01-\t\x1c-~]', self.delimiter):
            raise InputError(
                f"{option('delimiter')} must be one ASCII character, and no quote or line end: "
                f"{self.delimiter!r}"
            )

    def check_for(self, formats: Collection[str]) -> None:
        """Refuse an option that none of these formats takes, rather than ignore it."""
        for field in fields(self):
            takers = _APPLY_TO.get(field.name, formats)
            if getattr(self, field.name) is not field.default and formats and set(formats).isdisjoint(takers):
                kinds = [
                    kind for kind in formats if kind not in TABLE_FORMATS or set(takers) <= {*TABLE_FORMATS}
                ]
                raise InputError(f"{option(field.name)} does not apply to {' or '.join(kinds)}: leave it out")


def format_of_ending(ending: str) -> str | None:
    return next((name for name, endings in FORMATS.items() if ending.lower() in endings), None)


def format_named(given: str) -> str:
    name = given.lower().replace("-", "").lstrip(".")
    known = {format.replace("-", ""): format for format in FORMATS}
    if format := known.get(name) or format_of_ending(f".{name}"):
        return format
    raise InputError(f"unknown format {given!r}: choose from {', '.join(FORMATS)}")
