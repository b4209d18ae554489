"""A schema as the text that neo4j-graphrag and LangChain put into a prompt for writing Cypher.

The first three sections have their layout. The further ones add what those libraries do not know.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator

from graphmdl.model.view import PropertyTest
from graphmdl.schema import wording
from graphmdl.schema.records import Link, Property, Rule, Schema, Total


def schema_graphrag(schema: Schema) -> str:
    of_type: defaultdict[str, list[Property]] = defaultdict(list)
    for link in schema.links:
        of_type[link.type] += link.properties
    labelled = [kind for kind in schema.kinds if kind.label is not None]
    unlabelled = [each for kind in schema.kinds if kind.label is None for each in kind.properties]
    nodes = [(_heading(schema, kind.name), kind.properties) for kind in labelled]
    nodes.append(("(no label)", tuple(unlabelled)))
    lines = [
        "Node properties:",
        *(f"{name} {_properties(own)}" for name, own in nodes if own),
        "Relationship properties:",
        *(f"{_name(type)} {_properties(own)}" for type, own in of_type.items() if own),
        "The relationships:",
        *dict.fromkeys(_pattern(schema, link) for link in schema.links),
    ]
    cardinalities = [_cardinalities(schema, link) for link in schema.links]
    cardinalities += (_total(schema, total) for total in schema.totals)
    for title, section in (
        ("Node counts and keys:", _kinds(schema)),
        ("Cardinalities:", cardinalities),
        ("Rules:", (_rule(schema, rule) for rule in schema.rules)),
    ):
        if own := list(section):
            lines += [title, *own]
    return wording.page_of(lines)


def _name(name: str) -> str:
    """As it is written in a query."""
    return name if name.isidentifier() else "`" + name.replace("`", "``") + "`"


def _properties(properties: Iterable[Property]) -> str:
    """Each key with its commonest type."""
    types: dict[str, str] = {}
    for each in properties:
        types.setdefault(each.key, next(iter(each.types)))
    return "{" + ", ".join(f"{_name(key)}: {type}" for key, type in types.items()) + "}"


def _heading(schema: Schema, label: str) -> str:
    meaning = schema.view.meaning(label)
    return _name(meaning) if isinstance(meaning, str) else _node(schema, label)


def _node(schema: Schema, label: str | None, variable: str = "") -> str:
    """A label that a view made is in no database, so it is written as the value that it stands for."""
    meaning = None if label is None else schema.view.meaning(label)
    if isinstance(meaning, PropertyTest):
        held = f"{{{_name(meaning.key)}: {json.dumps(meaning.value, ensure_ascii=False)}}}"
        return f"({variable} {held})" if variable else f"({held})"
    return f"({variable})" if meaning is None else f"({variable}:{_name(meaning)})"


def _arrow(type: str, forward: bool = True, directed: bool = True) -> str:
    return wording.arrow(type and f":{_name(type)}", forward, directed)


def _pattern(schema: Schema, link: Link) -> str:
    source, target = (_node(schema, schema.kind[name].label) for name in (link.source, link.target))
    return source + _arrow(link.type, directed=schema.directed) + target


def _kinds(schema: Schema) -> Iterator[str]:
    for kind in schema.kinds:
        keys = [_name(each.key) for each in kind.properties if each.unique and each.holders > 1]
        facts = (
            f"{kind.count:,}",
            wording.nesting_in_words(schema, kind),
            keys and f"unique {', '.join(keys)}",
        )
        name = _node(schema, kind.label) if kind.label is not None else f"Nodes without a label ({kind.name})"
        yield f"{name}: {'; '.join(str(fact) for fact in facts if fact)}"


def _cardinalities(schema: Schema, link: Link) -> str:
    outgoing = wording.end_in_words(schema.kind[link.source], link.outgoing)
    incoming = wording.end_in_words(schema.kind[link.target], link.incoming)
    ends = f"outgoing, {outgoing}; incoming, {incoming}" if schema.directed else f"{outgoing}; {incoming}"
    return f"{_pattern(schema, link)}: {link.edges:,} relationship{'s' * (link.edges > 1)}; {ends}"


def _total(schema: Schema, total: Total) -> str:
    kind = schema.kind[total.kind]
    pattern = f"{_node(schema, kind.label)}{_arrow(total.type, total.forward)}()"
    return f"{pattern}: {wording.end_in_words(kind, total.degrees)}"


def _rule(schema: Schema, rule: Rule) -> str:
    variables = [""] * (len(rule.path) - 1) + ["y"]
    steps = zip(rule.path, variables, strict=True)
    path = "".join(
        _arrow(step.type, step.forward) + _node(schema, step.to, variable) for step, variable in steps
    )
    evidence = wording.evidence_in_words(rule)
    start = _node(schema, rule.source, "x")
    return f"Where {start}{path}, also (x){_arrow(rule.type)}(y), in {evidence} cases"
