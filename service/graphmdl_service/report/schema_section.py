"""The schema as HTML: its diagram, links, kinds and rules. The report and a graph's page both show it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from markupsafe import Markup

from graphmdl.drawing.schemas import PAGE, SCREEN, kind_palette, schema_picture, telling_links
from graphmdl.schema import wording
from graphmdl.schema.records import Link, Schema
from graphmdl_cypher.matching import Scope
from graphmdl_cypher.schema.queries import SchemaQueries
from graphmdl_service.report.templating import templates

_MOST_KINDS, _MOST_LINKS = 500, 2000  # Beyond these, the page points to `graphmdl schema --all`.
_MILD_SHRINKING = 1.2  # A diagram that is no more than this too wide for a narrow page is not drawn again.


class ShapeLink(NamedTuple):
    rank: int
    key: str
    title: str


def render_schema(
    schema: Schema, scope: Scope | None = None, shapes: Mapping[str, Sequence[ShapeLink]] | None = None
) -> Markup:
    """Two sections, styled by report.css. `scope` is where the rules' Cypher looks.

    The report passes each kind's `shapes`, and its script pages the lists. Without them no script is needed.
    """
    pictures = [schema_picture(schema, SCREEN)]
    if pictures[0].picture.width > _MILD_SHRINKING * PAGE[0]:
        pictures.append(schema_picture(schema, PAGE))
    links_at: dict[str, list[Link]] = defaultdict(list)
    for link in schema.links:
        for name in {link.source, link.target}:
            links_at[name].append(link)
    telling = {link[:3] for link in telling_links(schema)}
    queries = SchemaQueries(schema, scope)
    return Markup(
        templates.get_template("schema.html").render(
            schema=schema,
            kinds=schema.kinds[:_MOST_KINDS],
            links=sorted(schema.links, key=lambda link: link[:3] not in telling)[:_MOST_LINKS],
            links_at=links_at,
            pictures=pictures,
            palette=kind_palette(schema),
            failures=[queries.rule_failures(rule) for rule in schema.rules],
            shapes=shapes,
            wording=wording,
        )
    )
