"""The templates and assets of the report."""

import base64
import hashlib
from collections.abc import Iterable, Sequence
from importlib.resources import files

import jinja2
from markupsafe import Markup

from graphmdl.insight import wording
from graphmdl.model.graph import Labels
from graphmdl.text import counted


def asset(name: str, package: str | None = __package__) -> Markup:
    return Markup((files(str(package)) / "assets" / name).read_text(encoding="utf-8"))


def assets_like(first: str) -> Markup:
    """One of the report's assets, followed by all others with its ending."""
    ending = first[first.rindex(".") :]
    names = [
        each.name for each in (files(str(__package__)) / "assets").iterdir() if each.name.endswith(ending)
    ]
    return Markup("").join(map(asset, sorted(names, key=lambda name: (name != first, name))))


def script_hash(script: str) -> str:
    """What a content security policy knows an inline script by."""
    return base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()


def _search_words(label_sets: Iterable[Labels], edges: Sequence[tuple[int, int, str]]) -> str:
    return " ".join(sorted({label for labels in label_sets for label in labels} | {e[2] for e in edges}))


def _with_code(sentence: str) -> Markup:
    """One of our own sentences, whose commands stand between backticks."""
    parts = enumerate(sentence.split("`"))
    return Markup("").join(Markup("<code>{}</code>").format(part) if at % 2 else part for at, part in parts)


templates = jinja2.Environment(
    loader=jinja2.PackageLoader(str(__package__)),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
templates.filters |= {
    "number": "{:,.0f}".format,
    "percent": wording.percent,
    "counted": counted,
    "times": wording.times,
    "search_words": _search_words,
    "with_code": _with_code,
}
