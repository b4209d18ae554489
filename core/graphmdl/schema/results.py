"""The schema of a result."""

from graphmdl.model.description import Description, once_per_description
from graphmdl.schema.inference import schema_of
from graphmdl.schema.records import Schema


@once_per_description
def result_schema(description: Description) -> Schema:
    """The schema that was stored with a result, or else that of its graph.

    A stored result's graph has no properties, so one from before results held a schema gets none either.
    """
    stored = description.stored_schema
    return Schema.of_json(stored) if stored else schema_of(description.graph)
