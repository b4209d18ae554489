"""A summary as Jupyter shows it."""

from html import escape

from graphmdl.drawing.patterns import shape_svg
from graphmdl.drawing.svg import Palette
from graphmdl.insight.headline import ratio_in_words, shapes_in_words, size_in_words
from graphmdl.insight.shapes import shapes_of
from graphmdl.insight.wording import percent, times
from graphmdl.model.description import Description

_SHAPES = 6
_LEGEND = "Orange marks ports. A star marks a label that is usual where the pattern has none."
_CARD = "margin:0;padding:12px;max-width:460px;overflow:auto;border:1px solid #8884;border-radius:8px"


def summary_html(summary: Description) -> str:
    palette = Palette()
    cards = "".join(
        f'<figure style="{_CARD}"><figcaption><b>{rank}. {escape(percent(shape.share))} of edges</b>, '
        f"used {times(shape.usage)}<br>{escape(shape.description)}</figcaption>"
        f"{shape_svg(shape, palette)}</figure>"
        for rank, shape in enumerate(shapes_of(summary)[:_SHAPES], 1)
    )
    headline = f"{size_in_words(summary)}. {shapes_in_words(summary)} {ratio_in_words(summary)}"
    return (
        '<div class="tex2jax_ignore mathjax_ignore">'  # A label with dollar signs is not a formula.
        f"<p>{escape(headline)} {_LEGEND}</p>"
        f'<div style="display:flex;flex-wrap:wrap;gap:12px">{cards}</div></div>'
    )
