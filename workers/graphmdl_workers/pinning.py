"""The schema that a graph is held to, on its way to a worker, which cannot read the client's files."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import orjson

from graphmdl.checking.standard import Standard
from graphmdl.errors import InputError
from graphmdl.formats.files import Reading
from graphmdl.formats.options import ReadOptions
from graphmdl.schema.records import Schema

GivenSchema = Schema | Mapping[str, Any] | str | PathLike[str]


def schema_document(given: GivenSchema, directed: bool) -> dict[str, Any]:
    """The JSON of a schema or of its file. One that a check of the graph would refuse is refused now."""
    if isinstance(given, Schema | Mapping):
        document = given.as_json() if isinstance(given, Schema) else dict(given)
    else:
        try:
            document = orjson.loads(Reading(ReadOptions()).open(Path(given)).text())
        except orjson.JSONDecodeError as error:
            raise InputError(
                f"{given}: a schema is JSON, as `graphmdl schema --format json` writes: {error}"
            ) from None
    if Standard.of_json(document).schema.directed != directed:
        raise InputError(
            f"the graph is {'directed' if directed else 'undirected'}, and that of the schema is not"
        )
    return document
