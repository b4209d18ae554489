"""From files or objects to their schema, without mining."""

import codecs
import gzip
import re
import sys
import zlib
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import orjson

from graphmdl.errors import InputError
from graphmdl.formats.files import Reading, without_gz
from graphmdl.formats.options import ReadOptions
from graphmdl.formats.reading import read
from graphmdl.model.view import View
from graphmdl.options import fields_among
from graphmdl.schema import inference
from graphmdl.schema.handle import GraphSchema

_START = re.compile(rb'\s*\{\s*"(format"\s*:\s*\d|bits"\s*:\s*\{|kinds"\s*:\s*\[)')


def schema_of(
    source: Any,
    *,
    keys: bool = False,
    values: Sequence[str] = (),
    labels: Sequence[str] = (),
    types: Sequence[str] = (),
    name_by: Sequence[str] = (),
    **reading: Any,
) -> GraphSchema:
    """The kinds, links and rules of a graph. Nothing is mined or compiled.

    Parameters
    ----------
    source : whatever `read` reads.
    keys, values, labels, types, name_by : the part of the graph that is described, as in `View`.
    reading : the keywords of `read`.

    Examples
    --------
    >>> [kind.name for kind in graphmdl.schema_of("examples/railway.ttl").kinds]
    ['Service', 'Station', 'Town', 'Region', 'Operator']
    """
    view = View(**fields_among(View, locals()))
    return GraphSchema.of(inference.schema_of(view.apply(read(source, **reading))).seen_through(view))


def read_schema(path: str | PathLike[str]) -> GraphSchema:
    """The schema in the schema file or the summary file at `path`.

    >>> summary.save("railway.json")
    >>> graphmdl.read_schema("railway.json").kinds == summary.schema().kinds
    True
    """
    return stored_schema(path)[0]


def stored_schema(path: str | PathLike[str]) -> tuple[GraphSchema, Mapping[str, Any]]:
    """The schema in a file, and if that is a summary file, what it records of its run."""
    text = Reading(ReadOptions(max_bytes=sys.maxsize)).open(Path(path)).text()
    try:
        document = orjson.loads(text)
        if not isinstance(document, dict) or "patterns" not in document:
            return GraphSchema.of_json(document), {}
        if "schema" in document:
            return GraphSchema.of_json(document["schema"]), document.get("run") or {}
    except orjson.JSONDecodeError as error:
        raise InputError(f"{path}: not a schema or a summary in JSON: {error}") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    from graphmdl.summary import read_summary  # A result of the first release has to be decoded.

    summary = read_summary(path)
    return summary.schema(), summary.run


def holds_a_schema(path: Path) -> bool:
    """Whether a file starts as a summary file or a schema file does, and so is no graph to be read."""
    if not path.is_file():
        return False
    try:
        with (open if without_gz(path) == path else gzip.open)(path, "rb") as stream:
            return bool(_START.match(stream.read(200).removeprefix(codecs.BOM_UTF8)))
    except (OSError, EOFError, zlib.error):  # The reader of graphs names the cause.
        return False
