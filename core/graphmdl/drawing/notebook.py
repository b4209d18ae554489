"""A summary as Jupyter shows it."""

from html import escape

from graphmdl.drawing.patterns import shape_svg
from graphmdl.drawing.schemas import kind_palette, schema_picture
from graphmdl.drawing.svg import Palette
from graphmdl.insight.headline import cautions, ratio_in_words, shapes_in_words, size_in_words
from graphmdl.insight.shapes import leading_schema, shapes_of
from graphmdl.insight.wording import percent
from graphmdl.model.description import Description
from graphmdl.schema import wording
from graphmdl.schema.records import Schema

_SHAPES, _RULES = 6, 5
_ROOM = 860, 620
_CARD = "margin:0;padding:12px;max-width:460px;overflow:auto;border:1px solid #8884;border-radius:8px"


def summary_html(summary: Description) -> str:
    """The schema, where the result has one to lead with, and then the first shapes."""
    schema = leading_schema(summary)
    palette = kind_palette(schema) if schema else Palette()
    cards = "".join(
        f'<figure style="{_CARD}"><figcaption><b>{rank}. {escape(percent(shape.share))} of edges</b><br>'
        f"{escape(shape.description)}</figcaption>{shape_svg(shape, palette)}</figure>"
        for rank, shape in enumerate(shapes_of(summary)[:_SHAPES], 1)
    )
    legend = "Each counts with its parts." if schema else "Orange marks ports."
    return (
        '<div class="tex2jax_ignore mathjax_ignore">'  # A label with dollar signs is not a formula.
        f"<p><b>{escape(size_in_words(summary))}.</b> {escape(' '.join(cautions(summary)))}</p>"
        f"{_schema_html(schema) if schema else ''}<p>{escape(shapes_in_words(summary))} {legend}</p>"
        f'<div style="display:flex;flex-wrap:wrap;gap:12px">{cards}</div>'
        f"<p>{escape(ratio_in_words(summary))}</p></div>"
    )


def _schema_html(schema: Schema) -> str:
    picture, caption = schema_picture(schema, _ROOM, has_links=False)
    rules = "".join(
        f"<li><code>{escape(wording.rule_in_words(rule))}</code>: {wording.evidence_in_words(rule)}</li>"
        for rule in schema.rules[:_RULES]
    )
    rest = len(schema.rules[_RULES:])
    return (
        f'<div style="overflow:auto">{picture.whole("The kinds, and the links between them")}</div>'
        f"<p>{escape(caption)} {escape(wording.rules_in_words(schema))}.</p><ul>{rules}"
        f"{f'<li>and {rest:,} more, in <code>summary.schema()</code></li>' if rest else ''}</ul>"
    )
