"""Checking whatever `graphmdl.read` reads, against schemas and accepted violations that may be files."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

import orjson

from graphmdl.checking.accepting import Accepted
from graphmdl.checking.checker import check_graph
from graphmdl.checking.standard import Standard
from graphmdl.checking.verdict import Verdict
from graphmdl.errors import InputError
from graphmdl.formats.files import Reading
from graphmdl.formats.options import ReadOptions
from graphmdl.formats.reading import read
from graphmdl.formats.writing import write_text
from graphmdl.model.description import Description
from graphmdl.model.view import View
from graphmdl.options import fields_among
from graphmdl.schema.results import result_schema
from graphmdl.surveying import read_schema

_LINE_BREAK_IN_A_CASE = re.compile(r"\n {10}|\n {8}(?=\])")


def check(
    source: Any,
    against: Any = None,
    *,
    accepted: Any = None,
    keys: bool = False,
    values: Sequence[str] = (),
    labels: Sequence[str] = (),
    types: Sequence[str] = (),
    name_by: Sequence[str] = (),
    **reading: Any,
) -> Verdict:
    """Name what is wrong in a graph.

    The verdict has `violations`, the most surprising first, and `suggestions` for missing edges. A violation
    has `check`, `statement`, `text`, `count`, `ids` and `cases`. `as_json()` gives all of it as plain values.

    Parameters
    ----------
    source : a summary, or whatever `read` reads.
    against : a schema, a schema file or its JSON, or a summary. Without it, the graph is held to what is
        nearly always true of itself.
    accepted : the violations to leave out: what an earlier verdict's `as_accepted()` gave, or a file of that.
    keys, values, labels, types, name_by : the part of the graph that is checked, as in `View`. By default,
        the part that the schema describes.
    reading : the keywords of `read`.

    Examples
    --------
    >>> verdict = graphmdl.check("examples/railway.ttl")
    >>> verdict.violations[0].text
    'Service "Service 141" has no runBy edge to an Operator; 119 of 120 have one.'
    >>> graphmdl.check("examples/railway.ttl", accepted=verdict.as_accepted()).violations
    ()
    """
    view = View(**fields_among(View, locals()))
    if isinstance(against, str | PathLike):
        against = read_standard(against)
    elif isinstance(against, Description):
        against = result_schema(against)
    if against is not None and not isinstance(source, Description):
        against = Standard.of(against)
        view = view.over(against.schema.view)
    if isinstance(accepted, str | PathLike):
        accepted = read_accepted(accepted)
    graph = source.graph if isinstance(source, Description) else read(source, **reading)
    knows_properties = not isinstance(source, Description) or bool(graph.properties)
    return check_graph(
        view.apply(graph), against, accepted=accepted, name_by=view.name_by, knows_properties=knows_properties
    )


def read_standard(path: str | PathLike[str]) -> Standard:
    """The schema in a schema file, with its user's edits, or that of a summary file."""
    document = _read_json(path)
    if isinstance(document, dict) and "patterns" in document:
        return Standard(read_schema(path))
    with _blaming(path):
        return Standard.of_json(document)


def read_accepted(path: str | PathLike[str]) -> Any:
    """The JSON of a file of accepted violations."""
    document = _read_json(path)
    with _blaming(path):
        Accepted(document or {})
    return document


def holds_accepted(path: Path) -> bool:
    try:
        return path.is_file() and bool(read_accepted(path))
    except InputError:
        return False


def write_accepted(verdict: Verdict, path: str | PathLike[str]) -> None:
    """Each case gets a line of its own, so that a change shows well under version control."""
    text = orjson.dumps(
        verdict.as_accepted(), option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE
    ).decode()
    write_text(Path(path), _LINE_BREAK_IN_A_CASE.sub("", text))


def _read_json(path: str | PathLike[str]) -> Any:
    text = Reading(ReadOptions()).open(Path(path)).text()
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError as error:
        raise InputError(f"{path}: not JSON: {error}") from None


@contextmanager
def _blaming(path: str | PathLike[str]) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
