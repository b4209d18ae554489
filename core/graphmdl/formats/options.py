"""How files are read. This module is light: the command line imports it at start."""

from dataclasses import dataclass

from graphmdl.errors import InputError

# Each format, with the endings of file names that stand for it.
FORMATS = {
    "gspan": (".gspan", ".lg"),
    "turtle": (".ttl", ".n3"),
    "ntriples": (".nt",),
    "nquads": (".nq",),
    "trig": (".trig",),
    "rdfxml": (".rdf", ".owl", ".rdfs"),
    "jsonld": (".jsonld",),
    "csv": (".csv", ".tsv", ".tab"),
    "triples": (".triples",),
    "apoc": (".jsonl", ".ndjson"),
    "graphml": (".graphml",),
    "gexf": (".gexf",),
    "conllu": (".conllu", ".conll"),
    "sdf": (".sdf", ".sd", ".mol"),
    "smiles": (".smi", ".smiles"),
    "subdue": (".g",),
    "subdue-json": (),
    "tudataset": (),
}
MAX_BYTES = 2 << 30


@dataclass(frozen=True)
class ReadOptions:
    format: str | None = None  # One of FORMATS or of their endings. By default a file's name tells.
    directed: bool | None = None  # By default the file or its format tells.
    skip_invalid: bool = False  # Leave out unusable records and list them, rather than stop.
    vertex_label: str | None = None  # The attribute or column that labels vertices; "" for no labels.
    edge_label: str | None = None
    header: bool | None = None  # Whether a table of triples starts with column names.
    delimiter: str | None = None
    smiles_column: str | None = None
    class_column: str | None = None  # Or field of an SDF record; "" for no classes.
    name_column: str | None = None  # Or field of an SDF record; "" for row numbers.
    kekule: bool = False  # Give rings single and double bonds, and leave out charges.
    max_bytes: int = MAX_BYTES  # Of all files together, decompressed.

    def __post_init__(self) -> None:
        for name in "directed", "header":  # NumPy's truth values become Python's.
            if (given := getattr(self, name)) is not None:
                object.__setattr__(self, name, bool(given))
        if self.format is not None:
            format_named(self.format)
        if self.delimiter is not None and (len(self.delimiter) != 1 or self.delimiter in '"\r\n'):
            raise InputError(f"a delimiter is one character, not a quote or line end: {self.delimiter!r}")


def format_of_ending(ending: str) -> str | None:
    return next((name for name, endings in FORMATS.items() if ending.lower() in endings), None)


def format_named(given: str) -> str:
    name = given.lower().replace("-", "").lstrip(".")
    known = {format.replace("-", ""): format for format in FORMATS}
    if format := known.get(name) or format_of_ending(f".{name}"):
        return format
    raise InputError(f"unknown format {given!r}: choose from {', '.join(FORMATS)}")
