"""The few SVG elements that pictures are made of. All text enters a picture through `text` or `titled`."""

import re
from html import escape
from typing import NamedTuple
from unicodedata import east_asian_width

INK, MUTED, LINE, PORT, PAPER = "#1d2433", "#5b6577", "#7d8798", "#e8590c", "#fff"

# Pairs of a strong colour and its tint. None is the ports' orange.
COLOURS = (
    ("#2563c9", "#dbe8fd"),
    ("#1f8a4c", "#d9f2e1"),
    ("#9c36b5", "#f1dff7"),
    ("#a87900", "#fbefc6"),
    ("#0b8a9a", "#d3f1f4"),
    ("#c2255c", "#fcdfe9"),
    ("#5c7a12", "#e7f2c9"),
    ("#5f4bd6", "#e4e0fb"),
    ("#86573a", "#efe1d6"),
    ("#3f5a73", "#dde6ee"),
)
PORT_COLOUR = (PORT, "#fff1e6")
GREY = (LINE, "#f1f3f6")

_SMALLEST_SCALE = 0.68  # Below this, text is too small to read, and a picture scrolls instead.

Point = tuple[float, float]


class Palette(dict[str, tuple[str, str]]):
    """Gives each name the next colour, and the same one ever after."""

    def __missing__(self, name: str) -> tuple[str, str]:
        return self.setdefault(name, COLOURS[len(self) % len(COLOURS)])


class Picture(NamedTuple):
    width: float
    height: float
    markup: str

    def whole(self, alternative: str, has_links: bool = False) -> str:
        """An image of its own, which needs no style sheet and shrinks to fit."""
        role = "group" if has_links else "img"  # Screen readers skip all that is inside an image.
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {self.width:.0f} {self.height:.0f}" '
            f'width="{self.width:.0f}" role="{role}" aria-label="{_escaped(alternative)}" font-size="13" '
            f'font-family="system-ui,Helvetica,Arial,sans-serif" text-anchor="middle" fill="{INK}" '
            f'stroke-linecap="round" style="max-width:100%;min-width:{_SMALLEST_SCALE * self.width:.0f}px;'
            f'background:{PAPER}">{self.markup}</svg>'
        )

    def scaled(self, factor: float) -> "Picture":
        markup = element("g", self.markup, transform=f"scale({factor:.2f})")
        return Picture(factor * self.width, factor * self.height, markup)


def element(name: str, content: str = "", /, **attributes: float | str | None) -> str:
    """The content and the attributes are markup, never a user's text."""
    written = "".join(
        f' {key.replace("_", "-")}="{value if isinstance(value, str) else _number(value)}"'
        for key, value in attributes.items()
        if value is not None
    )
    return f"<{name}{written}>{content}</{name}>" if content else f"<{name}{written}/>"


def text(at: Point, words: str, size: int = 13, /, **attributes: float | str | None) -> str:
    """Centred on the point, unless `text_anchor` says otherwise."""
    font_size = None if size == 13 else size
    return element("text", _escaped(words), x=at[0], y=at[1] + 0.35 * size, font_size=font_size, **attributes)


def titled(content: str, title: str) -> str:
    """With a tooltip."""
    return f"<g><title>{_escaped(title)}</title>{content}</g>" if title else content


def path(commands: str, colour: str, width: float | None = None, **attributes: float | str | None) -> str:
    return element("path", d=commands, fill="none", stroke=colour, stroke_width=width, **attributes)


def points(*places: Point) -> str:
    return " ".join(f"{_number(x)} {_number(y)}" for x, y in places)


def width_of(words: str, size: int = 13) -> float:
    """An estimate that is generous for the usual sans-serif fonts: the reader's own is not known."""
    return size * sum(map(_width_of_letter, words))


def shortened(words: str, most: int = 32) -> str:
    """Keeps the end too, which is what tells IRIs apart."""
    if len(words) > most:
        words = re.sub(r"https?://[^\s|]*[#/](?=\w)", "…", words)
    return words if len(words) <= most else f"{words[: most // 2 - 1]}…{words[-most // 2 :]}"


def _width_of_letter(letter: str) -> float:
    if letter in "mwMW@%…=#&+<>" or east_asian_width(letter) in "WF":
        return 1.0
    return 0.36 if letter in "iljtfrI .,:;|'()[]-" else 0.71 if letter.isupper() else 0.62


def _number(value: float) -> str:
    return f"{value:.1f}".removesuffix(".0")


def _escaped(words: str) -> str:
    """XML has no way to write most control characters."""
    return escape(words if words.isprintable() else "".join(c if c.isprintable() else " " for c in words))
