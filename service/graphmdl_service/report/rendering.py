"""Filling the report's templates."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from markupsafe import Markup

from graphmdl.drawing.charts import curve_svg, overview_svg
from graphmdl.drawing.covers import cover_picture, rewritten_picture, small_formula_svg
from graphmdl.insight import headline
from graphmdl.insight.changes import wording as diff_words
from graphmdl.insight.code_table import code_table
from graphmdl.insight.exceptions import KINDS, Exceptions
from graphmdl.insight.excerpt import Excerpt, excerpt_of, member_excerpts
from graphmdl.insight.findings import MOST_PROFILED, MOST_SHOWN_VERTICES, SHOWN_EXCEPTIONS
from graphmdl.insight.shapes import leading_schema, shapes_holding
from graphmdl.insight.violations import violations_of
from graphmdl.summary import Summary
from graphmdl_cypher.checking.queries import with_queries
from graphmdl_service.report.cards import Cards
from graphmdl_service.report.schema_section import ShapeLink, render_schema
from graphmdl_service.report.templating import assets_like, script_hash, templates

_CARDS_AND_TABLE_BYTES = 4_000_000
_ROW_BYTES = 230  # Of the markup and figures in one row of the code table.
_FEWEST_CARDS = 24


def render_report(
    summary: Summary,
    *,
    diff: Mapping[str, Any] | None = None,
    queries: Mapping[str, str] | None = None,
    title: str = "Graph summary",
    back: str | None = None,
) -> str:
    """`diff` is what `graphmdl.insight.diff.diff` gave with this summary as the new one. `queries` holds
    stored Cypher by the key of a shape or pattern; what it lacks is written to look at a whole database.
    `back` is the address of the page that lists the graph's runs.
    """
    shapes, table, cards = summary.shapes, code_table(summary), Cards(summary, queries or {})
    table_bytes = sum(_ROW_BYTES + len(record["description"]) for record in table)
    (rendered, shapes_of_kind), schema = _rendered_cards(cards, table_bytes), leading_schema(summary)
    has_overview = not schema and len(shapes) > 1 and summary.is_port.any()
    excerpt, exceptions = excerpt_of(summary), Exceptions(summary, cards.names)
    odd_members = exceptions.ranked("members")[:SHOWN_EXCEPTIONS]
    leading, script = shapes_holding(shapes), assets_like("report.js")
    return templates.get_template("report.html").render(
        title=title,
        back=back,
        summary=summary,
        graph=summary.graph,
        size=headline.size_in_words(summary),
        cautions=headline.cautions(summary),
        chance=headline.chance_ratio(summary),
        chance_sentence=headline.chance_in_words(summary),
        collection=cards.collection,
        schema=schema,
        schema_section=schema and render_schema(schema, cards.scope, shapes_of_kind),
        leading=leading,
        leading_share=sum(shape.share for shape in shapes[:leading]),
        molecular=shapes[0].outline.molecular,
        curve=Markup(curve_svg(summary) if leading else ""),
        cards=rendered,
        ranks={shape.key: rank for rank, shape in enumerate(shapes, 1)},
        overview=Markup(overview_svg(summary, len(rendered)) if has_overview else ""),
        excerpt=excerpt,
        excerpt_text=excerpt.text(cards.names),
        cover=cover_picture(summary, excerpt, cards.names),
        rewritten=rewritten_picture(summary, excerpt, cards.names, len(rendered)),
        exceptions={kind: exceptions.worst(kind, SHOWN_EXCEPTIONS) for kind in KINDS},
        odd_members=[_likeness(cards, each) for each in member_excerpts(summary, odd_members)],
        table=table,
        diff=diff,
        diff_words=diff_words,
        verdict=with_queries(violations_of(summary), cards.scope),
        style=assets_like("report.css"),
        script=script,
        script_hash=script_hash(script),
    )


def _rendered_cards(cards: Cards, used_bytes: int) -> tuple[list[Markup], dict[str, list[ShapeLink]]]:
    """One for each shape, for as long as the file stays small, and the cards that each kind is found in."""
    template, rendered = templates.get_template("card.html"), list[Markup]()
    schema, shapes_of_kind = leading_schema(cards.summary), defaultdict(list)
    number_of = {kind.name: number for number, kind in enumerate(schema.kinds if schema else ())}
    for rank, shape in enumerate(cards.summary.shapes[:MOST_PROFILED], 1):
        if rank > _FEWEST_CARDS and used_bytes > _CARDS_AND_TABLE_BYTES:
            break
        card = cards.of(shape, rank)
        kinds = sorted(number_of[name] for name in card.kinds if name in number_of)
        rendered.append(
            Markup(
                template.render(rank=rank, shape=shape, card=card, kinds=kinds, collection=cards.collection)
            )
        )
        used_bytes += len(rendered[-1].encode())
        for name in card.kinds:
            shapes_of_kind[name].append(ShapeLink(rank, shape.key, shape.outline.title))
    return rendered, shapes_of_kind


def _likeness(cards: Cards, member: Excerpt) -> str:
    """A molecule's formula, or a sentence's words."""
    if cards.summary.shapes[0].outline.molecular and len(member.vertices) <= MOST_SHOWN_VERTICES:
        return Markup(small_formula_svg(cards.summary, member))
    return member.text(cards.names)
