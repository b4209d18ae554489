"""The summary file: JSON that holds a whole result, and so the whole graph."""

import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from graphmdl.arrays import Int32s
from graphmdl.errors import InputError, LossyCoverError
from graphmdl.formats.files import Reading
from graphmdl.formats.options import ReadOptions
from graphmdl.formats.saving import write_whole
from graphmdl.insight.findings import findings_of, findings_of_document
from graphmdl.insight.shapes import shapes_of
from graphmdl.model.description import Description
from graphmdl.model.graph import Graph
from graphmdl.model.ids import JsonIds, NumberedIds
from graphmdl.model.view import View
from graphmdl.schema.results import result_schema
from graphmdl.threads import batches, slices, spread

FORMAT = 1
_BY_ID_PREFIX = "id-prefix"


class _MemberByPrefix(dict[str, str]):
    """Each vertex's member is what its id has before the first colon."""

    def __missing__(self, id: str) -> str:
        return id.partition(":")[0]


def summary_document(summary: Description) -> dict[str, Any]:
    """What the summary file holds, as plain JSON values."""
    ids, document = np.array(summary.graph.ids, object), document_without_embeddings(summary)
    for entry, row in zip(document["patterns"], summary.patterns, strict=True):
        entry["embeddings"] = ids[row.images].tolist()
    return document


def document_without_embeddings(summary: Description) -> dict[str, Any]:
    """The `summary_document` but for the embeddings, which are nearly all of its size."""
    graph = summary.graph
    return {
        "format": FORMAT,
        "directed": graph.directed,
        "ratio": summary.ratio,
        "bits": summary.bits._asdict(),
        "run": summary.run,
        "schema": result_schema(summary).as_json(),
        "shapes": [shape.as_json() for shape in shapes_of(summary)],
        "patterns": [
            {
                "key": row.key,
                "vertices": row.vertices,
                "edges": row.edges,
                "usage": row.usage,
                "code_bits": row.code_bits,
                "ports": [port._asdict() for port in row.ports],
            }
            for row in summary.patterns
        ],
        "members": _members(graph),
        "classes": graph.classes,
        "findings": findings_of(summary),
    }


def write_summary(summary: Description, path: str | PathLike[str]) -> None:
    """Write the `summary_document` piece by piece, so that a large one is never held in memory."""
    try:
        write_whole(Path(path), _document_pieces(summary, document_without_embeddings(summary)))
    except orjson.JSONEncodeError as error:
        raise InputError(f"{path}: an id, label or name cannot be written: {error}") from None


def _document_pieces(summary: Description, document: dict[str, Any]) -> Iterator[bytes]:
    for place, (name, value) in enumerate(document.items()):
        yield (b"," if place else b"{") + orjson.dumps(name) + b":"
        yield from _pattern_pieces(summary, value) if name == "patterns" else [orjson.dumps(value)]
    yield b"}\n"


def _pattern_pieces(summary: Description, entries: list[dict[str, Any]]) -> Iterator[bytes]:
    """The list of patterns, each with its embeddings."""
    lists_of = _list_writer(summary.graph.ids)
    runs = [
        (number, rows) for number, row in enumerate(summary.patterns) for rows in slices(*row.images.shape)
    ]

    def written(number: int, rows: slice) -> bytes:
        lists = lists_of(summary.patterns[number].images[rows])
        if rows.start:
            return b"," + lists
        return (b"]}," if number else b"") + orjson.dumps(entries[number])[:-1] + b',"embeddings":[' + lists

    sizes = [summary.patterns[number].images[rows].size for number, rows in runs]
    yield b"["
    yield from spread(lambda batch: b"".join(written(*runs[run]) for run in batch), batches(sizes))
    yield b"]}]"


def _list_writer(ids: Sequence[str]) -> Callable[[Int32s], bytes]:
    """A function that writes embeddings as JSON lists of ids, with commas between the lists."""
    if isinstance(ids, NumberedIds):
        return JsonIds(ids).lists
    names = np.array(ids, object)
    return lambda images: orjson.dumps(names[images].tolist())[1:-1]


def read_description(path: str | PathLike[str]) -> Description:
    text = Reading(ReadOptions(max_bytes=sys.maxsize)).open(Path(path)).text()
    try:
        return description_of_document(orjson.loads(text))
    except (InputError, LossyCoverError) as error:
        raise InputError(f"{path}: {error}") from error
    except orjson.JSONDecodeError as error:
        raise InputError(f"{path}: not a summary file, as `graphmdl mine --out` writes: {error}") from error
    except KeyError as error:
        raise InputError(f"{path}: not a summary file: it lacks {error}") from error
    except (ValueError, TypeError, AttributeError, IndexError) as error:
        raise InputError(f"{path}: not a summary file: {error}") from error


def description_of_document(document: dict[str, Any]) -> Description:
    if document["format"] != FORMAT:
        raise InputError(
            f"it has format {document['format']!r} and this release reads {FORMAT}: upgrade graphmdl"
        )
    table = [(row["vertices"], row["edges"], row["embeddings"]) for row in document["patterns"]]
    members = document.get("members")
    member_of: dict[str, str] | None = None
    if members == _BY_ID_PREFIX:
        member_of = _MemberByPrefix()
    elif members:
        member_of = {id: member for member, ids in members.items() for id in ids}
    directed = bool(document["directed"])
    summary = Description.of_embeddings(
        directed, table, member_of, document.get("classes"), document.get("run")
    )
    graph = summary.graph
    if {*map(type, chain(graph.ids, graph.label_names, graph.edge_labels.values))} - {str}:
        raise TypeError("its ids and labels must be strings")
    View.of_run(summary.run)  # A damaged one fails here, and not in the midst of a report.
    if not np.isclose(summary.bits.total, document["bits"]["total"], rtol=1e-6, atol=0):
        raise InputError("its embeddings do not give the bits that it states: it was changed or damaged")
    findings = findings_of_document(document.get("findings") or {})
    summary = replace(summary, findings=findings, stored_schema=document.get("schema"))
    if summary.stored_schema:
        result_schema(summary)  # A damaged schema fails here too.
    return summary


def _members(graph: Graph) -> str | dict[str, list[str]] | None:
    if graph.members is None:
        return None
    starts = np.searchsorted(graph.members.codes, np.arange(graph.member_count + 1)).tolist()
    spans = list(zip(graph.members.values, starts, starts[1:], strict=False))
    # Ids are sorted within a member, so its first and last tell whether all have the prefix.
    if all(
        graph.ids[at].partition(":")[:2] == (name, ":")
        for name, start, end in spans
        for at in (start, end - 1)
    ):
        return _BY_ID_PREFIX
    return {name: list(graph.ids[start:end]) for name, start, end in spans}
