"""A schema as a Cypher script: constraints where Neo4j has them, and checking queries for the rest."""

from collections.abc import Iterator

from graphmdl.schema import wording
from graphmdl.schema.records import KEY_TYPES, Kind, Link, Property, Schema
from graphmdl_cypher.matching import Scope
from graphmdl_cypher.names import identifier
from graphmdl_cypher.schema.queries import SchemaQueries

_FEWEST_FOR_A_KEY = 5  # Among fewer values, no two being equal is no sign of a key.
# The types that a constraint can name without knowing more, such as what a list holds.
_CONSTRAINED_TYPES = {
    **{name: name for name in ("STRING", "INTEGER", "FLOAT", "BOOLEAN", "DATE", "DURATION", "POINT")},
    "DATE_TIME": "ZONED DATETIME",
    "LOCAL_DATE_TIME": "LOCAL DATETIME",
    "TIME": "ZONED TIME",
    "LOCAL_TIME": "LOCAL TIME",
}


def schema_script(schema: Schema, scope: Scope | None = None) -> str:
    """Statements that end in semicolons. All of them run on Neo4j Community, and none changes data."""
    queries = SchemaQueries(schema, scope)
    sections = {
        "Uniqueness constraints, for every edition. Keep those that are keys, and not just unique so far.": [
            *_unique_constraints(queries)
        ],
        "Enterprise Edition only: to use one, remove the slashes before it.": [
            f"// {statement}" for statement in _enterprise_constraints(queries)
        ],
        "Checking queries. Each lists where a statement fails.": [*_checks(queries)],
    }
    parts = [_comment(f"{wording.size_in_words(schema)}. Nothing here has been applied.")]
    parts += (f"{_comment(title)}\n" + "\n".join(lines) for title, lines in sections.items() if lines)
    return "\n\n".join(parts) + "\n"


def _comment(text: str) -> str:
    """Neither a line break nor a Unicode escape in a user's label may end the comment."""
    return "// " + "".join(c if c.isprintable() and c != "\\" else "?" for c in text)


def _constrainable(queries: SchemaQueries) -> Iterator[tuple[str, str, Kind, Property]]:
    """The start of a constraint for each property of a real label, with the property as Cypher."""
    scope = queries.scope
    for kind in queries.schema.kinds:
        label = None if kind.label is None else scope.view.meaning(kind.label)
        if isinstance(label, str) and (name := identifier(scope.name(label))):
            for each in queries.schema.own_properties(kind):
                if key := identifier(scope.name(each.key)):
                    yield f"CREATE CONSTRAINT IF NOT EXISTS FOR (n:{name}) REQUIRE", f"n.{key}", kind, each


def _unique_constraints(queries: SchemaQueries) -> Iterator[str]:
    for start, held, _, each in _constrainable(queries):
        if each.unique and each.holders >= _FEWEST_FOR_A_KEY and KEY_TYPES.issuperset(each.types):
            # A graph that is loaded anew stands beside its last version for a while, as do other graphs.
            key = held if queries.scope.loaded is None else f"(n._mdl_version, {held})"
            yield f"{start} {key} IS UNIQUE;"


def _enterprise_constraints(queries: SchemaQueries) -> Iterator[str]:
    for start, held, kind, each in _constrainable(queries):
        if each.holders == kind.count:
            yield f"{start} {held} IS NOT NULL;"
        if type := _CONSTRAINED_TYPES.get(wording.type_in_words(each)):
            yield f"{start} {held} IS :: {type};"


def _checks(queries: SchemaQueries) -> Iterator[str]:
    schema = queries.schema
    for link in schema.links:
        yield from _link_checks(queries, link)
    for rule in schema.rules:
        statement = f"{wording.rule_in_words(rule)}, in {wording.evidence_in_words(rule)} cases."
        yield f"\n{_comment(statement)}\n{queries.rule_failures(rule)};"
    for kind in schema.kinds:
        for each in schema.own_properties(kind):
            if each.holders == kind.count > 1:
                statement = f"Every {wording.kind_name(kind)} has {each.key}."
                yield f"\n{_comment(statement)}\n{queries.missing_property(kind, each.key)};"


def _link_checks(queries: SchemaQueries, link: Link) -> Iterator[str]:
    schema = queries.schema
    for outgoing, name, degrees in (True, link.source, link.outgoing), (False, link.target, link.incoming):
        kind = schema.kind[name]
        if (bounds := wording.firm_bounds(degrees, kind.count)) and kind.count > 1:
            end = "start" if outgoing else "end"
            statement = f"{wording.link_in_words(schema, link)}: each vertex at its {end} has {bounds}."
            query = queries.degree_failures(link, outgoing, bounds.least, bounds.most)
            yield f"\n{_comment(statement)}\n{query};"
