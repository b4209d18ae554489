"""A result's schema as nodes, which a Neo4j client draws as the data model.

    (:MdlCodeTable)-[:MDL_HAS_KIND]->(:MdlKind)-[:MDL_LINK]->(:MdlKind)-[:MDL_WITHIN]->(:MdlKind)
    (:MdlCodeTable)-[:MDL_HAS_RULE]->(:MdlRule)

They are for users' queries. We read a schema back from the code table's document.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

from graphmdl.schema import wording
from graphmdl.schema.records import Degrees, Kind, Link, Schema
from graphmdl_cypher.database import BATCH, Transaction
from graphmdl_cypher.drafts import Draft
from graphmdl_cypher.matching import Scope
from graphmdl_cypher.schema.queries import SchemaQueries

_CREATE_NODES = """
    MATCH (draft:MdlDraft {{id: $id}})
    UNWIND $rows AS row CREATE (draft)-[:{type}]->(n:{label}) SET n = row
    RETURN collect(elementId(n))"""
_CREATE_KINDS = _CREATE_NODES.format(type="MDL_HAS_KIND", label="MdlKind")
_CREATE_RULES = _CREATE_NODES.format(type="MDL_HAS_RULE", label="MdlRule")
_JOIN = """
    UNWIND $rows AS row
    MATCH (a:MdlKind) WHERE elementId(a) = row[0] MATCH (b:MdlKind) WHERE elementId(b) = row[1]
    CREATE (a)-[r:{type}]->(b) SET r = row[2]
    RETURN []"""


def write_schema(draft: Draft, schema: Schema, scope: Scope) -> None:
    """Add the schema's nodes to a result that is being written."""

    def write(query: str, rows: list[Any]) -> list[str]:
        batches = (rows[start : start + BATCH // 10] for start in range(0, len(rows), BATCH // 10))
        return [id for batch in batches for id in draft.writing(partial(_run, query, draft.id, batch))]

    element_ids = write(_CREATE_KINDS, [_kind(kind) for kind in schema.kinds])
    node = dict(zip(schema.kind, element_ids, strict=False))
    if len(node) < len(schema.kinds):
        return  # The draft was deleted, which its next write reports.
    links = [[node[link.source], node[link.target], _link(schema, link)] for link in schema.links]
    write(_JOIN.format(type="MDL_LINK"), links)
    nesting = [[node[kind.name], node[name], {}] for kind in schema.kinds for name in kind.within]
    write(_JOIN.format(type="MDL_WITHIN"), nesting)
    write(_CREATE_RULES, list(_rules(schema, SchemaQueries(schema, scope))))


def _run(query: str, id: str, rows: list[Any], tx: Transaction) -> list[str]:
    return [each for found in tx.run(query, id=id, rows=rows).value() for each in found]


def _kind(kind: Kind) -> dict[str, Any]:
    return {
        "name": kind.name,
        "label": kind.label,
        "count": kind.count,
        "properties": [wording.property_in_words(each, kind.count) for each in kind.properties],
    }


def _link(schema: Schema, link: Link) -> dict[str, Any]:
    def end(side: str, degrees: Degrees, kind: str) -> dict[str, Any]:
        return {
            side: wording.end_in_words(schema.kind[kind], degrees),
            f"{side}Having": degrees.having,
            f"{side}Min": degrees.min,
            f"{side}Max": degrees.max,
        }

    return {
        "name": link.type,
        "type": link.type,
        "edges": link.edges,
        **end("out", link.outgoing, link.source),
        **end("in", link.incoming, link.target),
        "properties": [wording.property_in_words(each, link.edges) for each in link.properties],
    }


def _rules(schema: Schema, queries: SchemaQueries) -> Iterator[dict[str, Any]]:
    for rank, rule in enumerate(schema.rules):
        yield {
            "name": wording.rule_in_words(rule),
            "rank": rank,
            "type": rule.type,
            "cases": rule.cases,
            "holds": rule.holds,
            "bits": rule.bits,
            "cypher": queries.rule_failures(rule),
        }
