"""Reading a published result: small listings, or the whole of it from its own nodes."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

import orjson

from graphmdl.model.view import View
from graphmdl.schema.records import Schema
from graphmdl.summary import Summary, summary_of_document
from graphmdl_cypher.database import BATCH, Database, NotFoundError, Transaction
from graphmdl_cypher.graphs.catalog import get_graph
from graphmdl_cypher.graphs.naming import Naming
from graphmdl_cypher.names import check_format
from graphmdl_cypher.records import CodeTable, StoredGraph, StoredPattern, StoredPort, StoredShape
from graphmdl_cypher.states import IS_OUTDATED, STOPPED_EARLY

T = TypeVar("T")

_TABLE = "MATCH (:MdlRun {id: $run})-[:MDL_PRODUCED]->(table:MdlCodeTable)"
_PATTERNS = f"{_TABLE}-[:MDL_HAS_PATTERN]->(pattern)-[:MDL_HAS_SHAPE]->(shape)"
_PAGE = "SKIP $offset LIMIT $limit"
_NO_LIMIT = 1 << 31


@dataclass(frozen=True)
class StoredResult:
    database: Database
    graph: StoredGraph
    table: CodeTable
    naming: Naming
    source: Database  # Where queries look for the graph's own nodes.

    @classmethod
    def open(cls, database: Database, name: str, run: str | None = None) -> "StoredResult":
        """A run's result, by default the current one."""
        graph = get_graph(database, name)
        if run is None and graph.current_run is None:
            raise NotFoundError(f"the graph {name!r} has no result yet: mine it first")
        run = run if run is not None else graph.current_run
        query = f"""{_TABLE} MATCH (graph:MdlGraph {{name: $name}}) WHERE table.graph = $name
            RETURN table.format, table.naming, table.view,
                   table {{.graph, .run, .ratio, .vertices, .edges, .patterns, .shapes, .embeddings, .ports,
                           .directed, total_bits: table.totalBits, model_bits: table.modelBits,
                           data_bits: table.dataBits, baseline_bits: table.baselineBits,
                           content_hash: table.contentHash,
                           is_outdated: {IS_OUTDATED}, stopped_early: {STOPPED_EARLY}}}"""
        for format, naming, view, fields in database.read(query, run=run, name=name):
            check_format(f"the result of the run {run}", format)
            table = CodeTable(**fields, view=View(**json.loads(view)), is_current=run == graph.current_run)
            return cls(database, graph, table, Naming.of_json(naming), database)
        raise NotFoundError(f"the graph {name!r} has no result of a run {run!r}")

    def patterns(
        self, key: str | None = None, shape: str | None = None, offset: int = 0, limit: int | None = None
    ) -> list[StoredPattern]:
        """In the code table's order: all, the one with a key, or a shape's."""
        return self._reading(lambda tx: self._patterns(tx, key, shape, offset, limit))

    def shapes(self, key: str | None = None, offset: int = 0, limit: int | None = None) -> list[StoredShape]:
        query = f"""{_PATTERNS} WHERE shape.key = coalesce($key, shape.key)
            WITH shape, pattern ORDER BY pattern.rank
            WITH shape, collect(pattern.key) AS patterns ORDER BY shape.rank {_PAGE}
            RETURN shape {{.key, .description, .share, .usage, .cypher, patterns}}, shape.structure"""
        page = {"offset": offset, "limit": _NO_LIMIT if limit is None else limit}
        found = self._reading(lambda tx: tx.run(query, page, run=self.table.run, key=key).values())
        return [_shape(fields, **json.loads(structure)) for fields, structure in found]

    def embeddings(self, key: str, offset: int, limit: int) -> list[list[str]]:
        """Some of one pattern's embeddings, in their fixed order."""
        query = f"""{_TABLE}-[:MDL_HAS_PATTERN]->(pattern {{key: $key}}) WITH pattern LIMIT 1
            MATCH (pattern)<-[:MDL_INSTANCE_OF]-(embedding) WHERE $offset <= embedding.index < $end
            WITH embedding ORDER BY embedding.index RETURN collect(embedding.vertices)"""
        given = {"run": self.table.run, "key": key, "offset": offset, "end": offset + limit}
        page: list[list[str]] = self._reading(lambda tx: tx.run(query, given).value()[0])
        return page

    def schema(self) -> Schema:
        """The one that was stored, or else that of the decoded graph."""
        stored = self._json("document").get("schema")
        return Schema.of_json(stored) if stored else self.summary().schema()

    def violations(self) -> list[dict[str, Any]] | None:
        """The new ones first, and then the most surprising. None if the run made no check."""
        query = f"""{_TABLE} WHERE table.violations IS NOT NULL
            RETURN COLLECT {{ MATCH (table)-[:MDL_HAS_VIOLATION]->(v) RETURN v.document ORDER BY v.rank }}"""
        for documents in self._reading(lambda tx: tx.run(query, run=self.table.run).value()):
            return list(map(orjson.loads, documents))
        return None

    def failures(self) -> dict[str, Any] | None:
        """Every case that its check found, in the form of accepted violations."""
        return self._json("failures") or None

    def summary(self) -> Summary:
        """Rebuilt from the result's own nodes, and checked against the bits that it states.

        If the graph was loaded anew since, its `run` has `is_outdated`.
        """

        def read(tx: Transaction) -> dict[str, Any]:
            rows = {
                pattern.key: {"vertices": pattern.vertices, "edges": pattern.edges, "embeddings": []}
                for pattern in self._patterns(tx)
            }
            for key, embeddings in self._all_embeddings(tx):
                rows[key]["embeddings"] += embeddings
            documents = tx.run(f"{_TABLE} RETURN table.document", run=self.table.run).value()
            return {**orjson.loads(documents[0] if documents else "{}"), "patterns": list(rows.values())}

        document = self._reading(read)
        if self.table.is_outdated:
            document["run"]["is_outdated"] = True
        return summary_of_document(document)

    def _json(self, name: str) -> dict[str, Any]:
        """A property of the code table that holds a JSON object."""
        query = f"{_TABLE} RETURN coalesce(table.{name}, '{{}}')"
        return dict(orjson.loads(self._reading(lambda tx: tx.run(query, run=self.table.run).value())[0]))

    def _reading(self, work: Callable[[Transaction], T]) -> T:
        """A table stops being one before any part of it is deleted, so checking afterwards is enough."""

        def checked(tx: Transaction) -> T:
            found = work(tx)
            if not tx.run(f"{_TABLE} RETURN true", run=self.table.run).value():
                raise NotFoundError(f"the result of the run {self.table.run} was deleted")
            return found

        return self.database.reading(checked)

    def _all_embeddings(self, tx: Transaction) -> Iterator[Any]:
        query = f"""{_TABLE}-[:MDL_HAS_PATTERN]->(pattern)
            CALL {{ WITH pattern MATCH (pattern)<-[:MDL_INSTANCE_OF]-(embedding)
                   RETURN collect(embedding) AS nodes }}
            UNWIND range(0, size(nodes) - 1, $batch) AS start
            RETURN pattern.key, [embedding IN nodes[start..start + $batch] | embedding.vertices]"""
        return iter(tx.run(query, run=self.table.run, batch=BATCH))

    def _patterns(
        self,
        tx: Transaction,
        key: str | None = None,
        shape: str | None = None,
        offset: int = 0,
        limit: int | None = None,
    ) -> list[StoredPattern]:
        query = f"""{_PATTERNS}
            WHERE pattern.key = coalesce($key, pattern.key) AND shape.key = coalesce($shape, shape.key)
            WITH pattern, shape ORDER BY pattern.rank {_PAGE}
            RETURN pattern {{.key, .usage, .cypher, code_bits: pattern.codeBits, shape: shape.key}},
                   [(pattern)-[:MDL_HAS_VERTEX]->(a) | [a.index, a.labels, a.portUsage, a.portBits]],
                   [(pattern)-[:MDL_HAS_VERTEX]->(a)-[edge:MDL_PATTERN_EDGE]->(b)
                    | [a.index, b.index, edge.label]]"""
        page = {"offset": offset, "limit": _NO_LIMIT if limit is None else limit}
        return [
            StoredPattern(
                **fields,
                vertices=[labels for _, labels, _, _ in sorted(vertices)],
                edges=sorted(map(tuple, edges)),
                ports=[StoredPort(index, usage, bits) for index, _, usage, bits in sorted(vertices) if usage],
            )
            for fields, vertices, edges in tx.run(query, page, run=self.table.run, key=key, shape=shape)
        ]


def _shape(
    fields: dict[str, Any], vertices: Any, edges: Any, repeats: Any, one_of: Any = None
) -> StoredShape:
    """The shapes of the first release have no `one_of`."""
    return StoredShape(
        **fields,
        vertices=vertices,
        edges=list(map(tuple, edges)),
        repeats=list(map(tuple, repeats)),
        one_of=one_of or [[] for _ in vertices],
    )
