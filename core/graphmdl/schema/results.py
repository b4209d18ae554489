"""The schema of a result."""

from graphmdl.model.description import Description, once_per_description
from graphmdl.model.view import View
from graphmdl.schema.inference import schema_of
from graphmdl.schema.records import Schema


@once_per_description
def result_schema(description: Description) -> Schema:
    """The schema that was stored with a result, or else that of its graph.

    A stored result's graph has no properties, so one from before results held a schema gets none either.
    """
    stored = description.stored_schema
    schema = Schema.of_json(stored) if stored else schema_of(description.graph)
    return schema.seen_through(View.of_run(description.run))
