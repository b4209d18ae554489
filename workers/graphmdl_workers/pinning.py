"""The schema that a graph is held to, on its way to a worker, which cannot read the client's files."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any, cast

import orjson

from graphmdl.checking.standard import Standard
from graphmdl.errors import InputError
from graphmdl.formats.files import Reading
from graphmdl.formats.options import ReadOptions
from graphmdl.inspecting import read_standard
from graphmdl.model.view import View
from graphmdl.schema.records import Schema
from graphmdl.summary import Summary
from graphmdl.surveying import read_schema

GivenSchema = Schema | Summary | Mapping[str, Any] | str | PathLike[str]


def schema_document(given: GivenSchema, directed: bool) -> dict[str, Any]:
    """The JSON of a schema or a summary, or of the file of either. One that no check could use is refused."""
    if isinstance(given, str | PathLike):
        read_standard(given)  # Its errors name the file.
        stored = orjson.loads(Reading(ReadOptions()).open(Path(given)).text())
        given = read_schema(given) if "patterns" in stored else stored
    if isinstance(given, Summary):
        given = given.schema()
    document = given.as_json() if isinstance(given, Schema) else dict(cast(Mapping[str, Any], given))
    if Standard.of_json(document).schema.directed != directed:
        kind = "directed" if directed else "undirected"
        raise InputError(f"the graph is {kind}, and that of the schema is not")
    return document


def view_of(document: Mapping[str, Any] | None) -> View:
    """The view that a schema was made in, and so the one to check a graph in."""
    return View() if document is None else Standard.of_json(document).schema.view
