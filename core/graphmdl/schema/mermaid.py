"""A schema as a Mermaid entity-relationship diagram, which GitHub and many wikis draw."""

import re
from collections.abc import Iterator

from graphmdl.schema import wording
from graphmdl.schema.records import Degrees, Kind, Schema


def schema_mermaid(schema: Schema) -> str:
    """The crow's feet say only what holds without exception. Dotted lines lead to the kinds around a kind."""
    entity = {kind.name: f"kind{number}" for number, kind in enumerate(schema.kinds)}
    lines = [line for kind in schema.kinds for line in _entity(entity[kind.name], kind)]
    for link in schema.links:
        # The mark beside a kind tells how many of its vertices each vertex at the other end has.
        near, far = _mark(link.incoming)[::-1].replace("{", "}"), _mark(link.outgoing)
        label = _quoted(f"{link.type}{' →' * schema.directed} {link.edges:,}".strip())
        lines.append(f"{entity[link.source]} {near}--{far} {entity[link.target]} : {label}")
    lines += (
        f"{entity[kind.name]} |o..|| {entity[name]} : within" for kind in schema.kinds for name in kind.within
    )
    lines += (
        f"%% {_plain(wording.rule_in_words(rule))}: {wording.evidence_in_words(rule)}"
        for rule in schema.rules
    )
    return "erDiagram\n" + "".join(f"    {line}\n" for line in lines)


def _entity(name: str, kind: Kind) -> Iterator[str]:
    yield f"{name}[{_quoted(f'{wording.kind_in_words(kind)} {kind.count:,}')}] {{"
    for each in kind.properties:
        word = re.sub(r"^(?=\d|(?i:pk|fk|uk)$)|^$", "_", re.sub(r"\W", "_", each.key, flags=re.ASCII))
        notes = [each.key] * (word != each.key)
        notes += [f"on {wording.share_in_words(each.holders, kind.count)}"] * (each.holders < kind.count)
        cells = ["_or_".join(each.types), word, "UK" * bool(each.unique and each.holders > 1)]
        yield "    " + " ".join(filter(None, [*cells, _quoted(", ".join(notes)) if notes else ""]))
    yield "}"


def _mark(degrees: Degrees) -> str:
    """As written on the right of a line."""
    return ("|" if degrees.min else "o") + ("|" if degrees.max == 1 else "{")


def _quoted(text: str) -> str:
    return f'"{_plain(text, "-_.,:()/ →")}"'


def _plain(text: str, allowed: str = "-_.,:()/ []<>") -> str:
    """Other characters become entity codes, so that no name can end a string or hold markup."""
    return "".join(c if c.isalnum() or c in allowed else f"#{ord(c)};" for c in text)
