"""A result's violations: what breaks the statements that are nearly always true of its graph."""

from collections.abc import Mapping
from typing import Any

from graphmdl.checking.checker import check_graph
from graphmdl.checking.statements import Statement
from graphmdl.checking.verdict import FORMAT
from graphmdl.errors import InputError
from graphmdl.model.description import Description, once_per_description
from graphmdl.model.view import View
from graphmdl.schema.records import Kind
from graphmdl.schema.results import result_schema

MOST_KEPT = 200  # Statements, and of each the ids and the suggestions. `graphmdl check` gives all.

_NONE = {"format": FORMAT, "against": "itself", "statements": 0, "accepted": 0, "notes": [], "directed": True}


@once_per_description
def violations_of(summary: Description) -> dict[str, Any]:
    """The JSON of a verdict. It is stored with a result whose graph had properties, since it needs them.

    A collection has none: what is rare in a molecule or a sentence is seldom an error.
    """
    if stored := summary.findings.get("violations"):
        return dict(stored)
    graph = summary.graph
    if graph.is_collection:
        return {**_NONE, "violations": [], "suggestions": [], "kinds": []}
    known = summary.findings.get("names", {})
    names = {vertex: known[id] for vertex, id in enumerate(graph.ids) if id in known} if known else None
    name_by = View.of_run(summary.run).name_by
    verdict = check_graph(
        graph,
        own=result_schema(summary),
        name_by=name_by,
        names=names,
        knows_properties=bool(graph.properties),
    )
    document = verdict.as_json(MOST_KEPT)
    return document | {"violations": document["violations"][:MOST_KEPT]}


def violations_of_document(stored: Mapping[str, Any]) -> dict[str, Any]:
    """Violations from a file. Damaged ones fail here, and not in the midst of a report."""
    if stored["format"] != FORMAT:
        raise InputError("its violations were stored by a later release: upgrade graphmdl")
    kinds = {None, *(Kind.of_json(kind).name for kind in stored["kinds"])}
    for each in stored["violations"]:
        about = Statement.of_json(each["about"])
        if not kinds.issuperset((about.kind, about.other, *(about.rule.kinds if about.rule else ()))):
            raise ValueError("a violation is of a kind that is not listed")
    return dict(stored)
