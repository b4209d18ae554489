"""The violations that a result's check found, as nodes.

(:MdlCodeTable)-[:MDL_HAS_VIOLATION]->(:MdlViolation)
"""

from collections.abc import Mapping
from functools import partial
from typing import Any

import orjson

from graphmdl_cypher.database import Transaction
from graphmdl_cypher.drafts import Draft
from graphmdl_cypher.records import Inspection

_VIOLATIONS_A_BATCH = 100
_QUERIED = ("key", "check", "statement", "text", "count", "new", "against", "ids", "cypher")
_CREATE = """
    MATCH (draft:MdlDraft {id: $id})
    UNWIND $rows AS row CREATE (draft)-[:MDL_HAS_VIOLATION]->(violation:MdlViolation) SET violation = row"""


def write_violations(draft: Draft, inspection: Inspection) -> None:
    """Add the nodes to a result that is being written."""
    rows = [_properties(entry, rank) for rank, entry in enumerate(inspection.violations)]
    for start in range(0, len(rows), _VIOLATIONS_A_BATCH):
        draft.writing(partial(_create, draft.id, rows[start : start + _VIOLATIONS_A_BATCH]))


def _create(id: str, rows: list[dict[str, Any]], tx: Transaction) -> None:
    tx.run(_CREATE, id=id, rows=rows).consume()


def _properties(entry: Mapping[str, Any], rank: int) -> dict[str, Any]:
    """What users query has a property of its own. The `document` holds the whole entry."""
    queried = {name: entry.get(name) for name in _QUERIED}
    return queried | {"name": entry["statement"], "rank": rank, "document": orjson.dumps(entry).decode()}
