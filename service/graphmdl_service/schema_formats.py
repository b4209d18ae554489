"""A schema in each format that the command line and the HTTP API offer."""

import json
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from graphmdl.schema.records import Schema
    from graphmdl_cypher.matching import Scope

SchemaFormat = Literal["text", "json", "shacl", "cypher", "graphrag", "mermaid"]


def format_schema(
    schema: "Schema", format: SchemaFormat = "text", scope: "Scope | None" = None, whole: bool = False
) -> str:
    """A schema as `graphmdl schema` prints it. Text and JSON hold the Cypher that lists where rules fail.

    Parameters
    ----------
    schema : such as `graphmdl.schema_of` returns.
    format : "text", "json", "shacl", "cypher", "graphrag" or "mermaid".
    scope : where queries look, as `Client.scope` gives it. By default, at a whole database.
    whole : do not cut the text of a large schema short.

    Examples
    --------
    >>> "CREATE CONSTRAINT" in graphmdl_service.format_schema(summary.schema(), "cypher")
    True
    """
    from graphmdl.model.view import View
    from graphmdl.schema.handle import GraphSchema
    from graphmdl.schema.text import schema_text
    from graphmdl_cypher.schema.queries import SchemaQueries
    from graphmdl_cypher.schema.script import schema_script

    if scope and scope.view != View():
        schema = schema.seen_through(scope.view)
    failures = SchemaQueries(schema, scope).rule_failures
    if format == "text":
        return schema_text(schema, whole, failures)
    if format == "cypher":
        return schema_script(schema, scope)
    if format == "json":
        document = schema.as_json()
        for rule, record in zip(schema.rules, document["rules"], strict=True):
            record["cypher"] = failures(rule)
        return json.dumps(document, indent=2, ensure_ascii=False) + "\n"
    handle = GraphSchema.of(schema)
    return {"shacl": handle.to_shacl, "graphrag": handle.to_graphrag, "mermaid": handle.to_mermaid}[format]()
