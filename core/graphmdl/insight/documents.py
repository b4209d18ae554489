"""Findings as plain JSON, for the command line and the HTTP API."""

from typing import Any, Literal

from graphmdl.insight.code_table import code_table
from graphmdl.insight.exceptions import KINDS, Exceptions, Kind, Outlier
from graphmdl.insight.findings import findings_of, names_of
from graphmdl.insight.headline import chance_ratio
from graphmdl.insight.holders import holder_facts
from graphmdl.insight.profiles import profiles_of
from graphmdl.insight.shapes import leading_schema, shapes_of
from graphmdl.insight.violations import violations_of
from graphmdl.model.description import Description


def result_document(summary: Description, top: int | None = None) -> dict[str, Any]:
    """The figures, the schema, and all or the first `top` shapes and patterns, without embeddings."""
    graph, schema = summary.graph, leading_schema(summary)
    return {
        "graphs": graph.member_count,
        "vertices": graph.vertex_count,
        "edges": graph.edge_count,
        "directed": graph.directed,
        "ratio": summary.ratio,
        "chance_ratio": chance_ratio(summary),
        "stopped_early": bool(summary.run.get("stopped_early")),
        "is_outdated": bool(summary.run.get("is_outdated")),
        "bits": summary.bits._asdict(),
        "schema": schema and schema.as_json(),
        "shapes": shape_documents(summary, top),
        "patterns": code_table(summary)[:top],
    }


def shape_documents(summary: Description, top: int | None = None) -> list[dict[str, Any]]:
    """Each shape as the summary file has it, with its description and the profile of each vertex."""
    findings, ids = findings_of(summary), summary.graph.ids
    names, documents = findings.get("names", {}), []
    for shape in shapes_of(summary)[:top]:
        filled = findings.get("filled", {}).get(shape.key)
        among = findings.get("among", {}).get(shape.key)
        profiles = [
            {
                "distinct": profile.distinct,
                "labels": [{"labels": labels, "share": share} for labels, share in profile.labels],
                "port_share": profile.port_share,
                "filled": filled[place] if filled else {},
                "filled_among": among[place] if among else profile.distinct,
                "examples": [{"id": ids[v], "name": names.get(ids[v])} for v in profile.examples],
            }
            for place, profile in enumerate(profiles_of(shape))
        ]
        documents.append(
            shape.as_json()
            | holder_facts(summary, shape.key)
            | {"description": shape.description, "profiles": profiles}
        )
    return documents


def worst_of(summary: Description, limit: int, kind: Kind | None = None) -> dict[str, list[Outlier]]:
    """The exceptions of one kind or of each, with names where they are known."""
    exceptions = Exceptions(summary, names_of(summary, findings_of(summary)))
    return {each: exceptions.worst(each, limit) for each in ([kind] if kind else KINDS)}


def exceptions_document(
    summary: Description, limit: int, kind: Kind | Literal["violations"] | None = None
) -> dict[str, Any]:
    """The violations and then the exceptions, or the one kind of them that is asked for."""
    has_violations = kind in (None, "violations")
    violations = {"violations": violations_of(summary)["violations"][:limit]} if has_violations else {}
    worst = {} if kind == "violations" else worst_of(summary, limit, kind)
    return violations | {name: [each._asdict() for each in some] for name, some in worst.items()}
