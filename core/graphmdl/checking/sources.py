"""Checking whatever `graphmdl.read` reads, against schemas and accepted violations that may be files."""

import json
from collections.abc import Callable
from dataclasses import fields
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

from graphmdl.checking.accepting import Accepted
from graphmdl.checking.checker import check_graph
from graphmdl.checking.standard import Standard
from graphmdl.checking.verdict import Verdict
from graphmdl.errors import InputError
from graphmdl.formats.reading import read
from graphmdl.model.description import Description
from graphmdl.model.view import View
from graphmdl.schema.results import result_schema

Content = TypeVar("Content")


def check(source: Any, against: Any = None, *, accepted: Any = None, **options: Any) -> Verdict:
    """Name what is wrong in a graph: a path, a NetworkX graph, a summary, or whatever `graphmdl.read` reads.

    `against` is a schema, a schema file or its JSON, or a summary. Without it, the graph is held to what is
    nearly always true of itself. `accepted` is what `Verdict.as_accepted` gave, or a file of that.
    The other keywords are the fields of `ReadOptions` and `View`.
    """
    view = View(**{each.name: options.pop(each.name) for each in fields(View) if each.name in options})
    if isinstance(against, str | PathLike):
        against = read_standard(against)
    elif isinstance(against, Description):
        against = result_schema(against)
    if isinstance(accepted, str | PathLike):
        accepted = read_accepted(accepted)
    graph = source.graph if isinstance(source, Description) else read(source, **options)
    return check_graph(view.apply(graph), against, accepted=accepted, name_by=view.name_by)


def read_standard(path: str | PathLike[str]) -> Standard:
    """The schema in a schema file, or in a summary file."""

    def standard_of(document: Any) -> Standard:
        is_summary = isinstance(document, dict) and "patterns" in document
        return Standard.of_json(document.get("schema") if is_summary else document)

    return _read_json(Path(path), standard_of)


def read_accepted(path: str | PathLike[str]) -> Any:
    """The JSON of a file of accepted violations."""

    def validated(document: Any) -> Any:
        Accepted(document or {})
        return document

    return _read_json(Path(path), validated)


def _read_json(path: Path, interpret: Callable[[Any], Content]) -> Content:
    try:
        return interpret(json.loads(path.read_bytes()))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: it is not JSON: {error}") from None
