"""The user's handle on a schema."""

import json
from dataclasses import fields
from html import escape
from typing import TYPE_CHECKING, Literal, Self, get_args

from graphmdl.display import data_frame
from graphmdl.options import require_choice
from graphmdl.schema.graphrag import schema_graphrag
from graphmdl.schema.mermaid import schema_mermaid
from graphmdl.schema.records import Schema
from graphmdl.schema.shacl import schema_shacl
from graphmdl.schema.text import schema_text

if TYPE_CHECKING:
    import pandas

Table = Literal["kinds", "links", "rules"]


class GraphSchema(Schema):
    """What is true of a graph, each statement with an exact count. Printing it gives about a page of text.

    Attributes
    ----------
    kinds : the kinds of vertices, each with its `name`, `count` and `properties`. `kind` has them by name.
    links : the edges of each `type` from a `source` kind to a `target` kind, with their number as `edges`,
        and how many a vertex has as `outgoing` and `incoming`.
    rules : paths that imply an edge, each with its `cases`, how many of them it `holds` in, and `confidence`.

    Examples
    --------
    >>> schema = graphmdl.schema_of("examples/railway.ttl")
    >>> link = schema.links[0]
    >>> link.source, link.type, link.target, link.edges
    ('Service', 'from', 'Station', 120)
    """

    @classmethod
    def of(cls, schema: Schema) -> Self:
        return cls(**{field.name: getattr(schema, field.name) for field in fields(schema)})

    def to_text(self, whole: bool = False) -> str:
        """The page of text. With `whole`, a large schema is not cut short."""
        return schema_text(self, whole)

    def to_json(self) -> str:
        """The schema file, which `graphmdl check --against` takes."""
        return json.dumps(self.as_json(), indent=2, ensure_ascii=False) + "\n"

    def to_shacl(self) -> str:
        """SHACL shapes in Turtle, with the data's own IRIs. The graph conforms to them."""
        return schema_shacl(self)

    def to_graphrag(self) -> str:
        """The text that neo4j-graphrag and LangChain take as a schema, with cardinalities and rules added."""
        return schema_graphrag(self)

    def to_mermaid(self) -> str:
        """An entity-relationship diagram."""
        return schema_mermaid(self)

    def to_frame(self, table: Table = "links") -> "pandas.DataFrame":
        """The `table` of "kinds", "links" or "rules" for pandas. Its columns are the schema file's keys."""
        require_choice("table", table, get_args(Table))
        return data_frame(self.as_json()[table])

    def __str__(self) -> str:
        return self.to_text().rstrip("\n")

    def _repr_html_(self) -> str:
        return f'<pre class="tex2jax_ignore mathjax_ignore">{escape(str(self))}</pre>'
