"""Writing a graph to a file. What a format cannot hold is refused, and never changed."""

from collections.abc import Callable, Iterable
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from graphmdl.errors import InputError
from graphmdl.formats.files import without_gz
from graphmdl.formats.options import format_named, format_of_ending
from graphmdl.formats.saving import write_whole
from graphmdl.formats.writers.graphml import graphml_text
from graphmdl.formats.writers.gspan import gspan_text
from graphmdl.formats.writers.tables import apoc_text, nodes_text, relationships_text, triples_text
from graphmdl.model.builder import GraphBuilder
from graphmdl.model.graph import Graph

if TYPE_CHECKING:
    from graphmdl.model.description import Row
    from graphmdl.model.pattern import Pattern

# For each format, its files: what is put before the ending of the name, and what makes the text.
_WRITERS: dict[str, dict[str, Callable[[Graph], str]]] = {
    "gspan": {"": gspan_text},
    "graphml": {"": graphml_text},
    "apoc": {"": apoc_text},
    "triples": {"": triples_text},
    "csv": {".nodes": nodes_text, ".relationships": relationships_text},
}


def write_graph(graph: Graph, path: str | PathLike[str], format: str | None = None) -> list[Path]:
    """Write a graph, and return the files written.

    Parameters
    ----------
    graph : a `Graph`, such as `read` returns.
    path : the file, gzipped if its name ends in `.gz`. `name.csv` stands for two files, `name.nodes.csv` and
        `name.relationships.csv`.
    format : such as "graphml" or "gspan". By default the file's name tells.

    Examples
    --------
    >>> [path.name for path in graphmdl.write_graph(summary.graph, "railway.csv")]
    ['railway.nodes.csv', 'railway.relationships.csv']
    """
    texts = {file: write(graph) for file, write in graph_files(Path(path), format).items()}
    for file, text in texts.items():
        write_text(file, text)
    return list(texts)


def graph_files(path: Path, format: str | None = None) -> dict[Path, Callable[[Graph], str]]:
    """The files that `write_graph` writes, each with what makes its text."""
    stem = without_gz(path).stem
    return {
        path.with_name(stem + part + path.name[len(stem) :]): write
        for part, write in _WRITERS[_format_of(path, format)].items()
    }


def write_text(path: Path, text: str) -> None:
    """Write UTF-8, gzipped if the name ends in `.gz`."""
    try:
        write_whole(path, text.encode())
    except UnicodeEncodeError as error:
        raise InputError(f"{path}: {text[error.start]!r} is not a character that UTF-8 has") from None


def _format_of(path: Path, format: str | None) -> str:
    ending = without_gz(path).suffix.lower()
    if (format or ending).lower().lstrip(".") in ("tsv", "tab"):
        return "triples"
    chosen = format_named(format) if format else format_of_ending(ending)
    if chosen is None or chosen not in _WRITERS:
        raise InputError(
            f"{path}: a graph is written as {', '.join(_WRITERS)}: "
            "end the name in .gspan, .graphml, .jsonl, .tsv or .csv"
        )
    return chosen


def patterns_graph(patterns: Iterable["Pattern | Row"]) -> Graph:
    """A collection with a member for each of these `patterns`. A vertex has its pattern's key as `pattern`.

    >>> graphmdl.patterns_graph(summary.patterns).member_count == len(summary.patterns)
    True
    """
    builder, directed = GraphBuilder(), False
    for index, pattern in enumerate(patterns):
        directed = getattr(pattern, "pattern", pattern).directed  # type: ignore[union-attr]
        first, properties = len(builder.labels), {"pattern": pattern.key}
        for vertex, labels in enumerate(pattern.vertices):
            builder.add_vertex(f"{index}:{vertex}", labels, properties, str(index))
        for source, target, label in pattern.edges:
            builder.add_edge(first + source, first + target, label)
    return builder.build(directed)
