"""Writing a result as a draft, and publishing it in one small transaction."""

import json
from collections import Counter, deque
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import asdict, dataclass
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import orjson
from numpy.typing import NDArray

from graphmdl.arrays import spans
from graphmdl.model.description import Row
from graphmdl.options import Progress
from graphmdl.summary import Summary
from graphmdl.summary_file import document_without_embeddings
from graphmdl_cypher import runs
from graphmdl_cypher.alerts import raise_alert
from graphmdl_cypher.database import BATCH, Transaction, lock
from graphmdl_cypher.drafts import Draft, SupersededError
from graphmdl_cypher.graphs.reading import Snapshot
from graphmdl_cypher.matching import Scope, pattern_query, shape_query
from graphmdl_cypher.names import ANY_OWN_LABEL
from graphmdl_cypher.records import Hashes, Inspection
from graphmdl_cypher.results.violations import write_violations
from graphmdl_cypher.schema.nodes import write_schema

_SHAPES_A_BATCH = 500
_LONGEST_CAPTION = 80
_LINKERS = 2  # They share nodes, so Neo4j may rarely have one of them try again.
_CREATE_TABLE = """
    MATCH (draft:MdlDraft {id: $id})
    UNWIND $shapes AS given
    CREATE (shape:MdlShape) SET shape = given.properties
    WITH draft, shape, given UNWIND given.rows AS row
    CREATE (draft)-[:MDL_HAS_PATTERN]->(pattern:MdlPattern)-[:MDL_HAS_SHAPE]->(shape)
    SET pattern = row.properties
    WITH pattern, row
    CALL { WITH pattern, row
           UNWIND row.vertices AS properties
           CREATE (pattern)-[:MDL_HAS_VERTEX]->(vertex:MdlPatternVertex) SET vertex = properties
           WITH row, vertex ORDER BY vertex.index
           WITH row.edges AS edges, collect(vertex) AS vertices
           UNWIND edges AS edge WITH vertices[edge[0]] AS a, vertices[edge[1]] AS b, edge[2] AS label
           CREATE (a)-[:MDL_PATTERN_EDGE {label: label}]->(b) }
    RETURN pattern.key, elementId(pattern)"""
_CREATE_PORTS = "UNWIND $ids AS id CREATE (port:MdlPort {vertex: id}) RETURN collect(elementId(port))"
_CREATE_EMBEDDINGS = """
    UNWIND $blocks AS block
    MATCH (pattern) WHERE elementId(pattern) = block.pattern
    UNWIND range(0, size(block.ids) - 1) AS at
    CREATE (embedding:MdlEmbedding {index: block.start + at, vertices: block.ids[at]})
    CREATE (embedding)-[:MDL_INSTANCE_OF]->(pattern)
    RETURN collect(elementId(embedding))"""
_CONNECT = """
    UNWIND range(0, size($embeddings) - 1) AS row
    MATCH (embedding) WHERE elementId(embedding) = $embeddings[row]
    UNWIND range($starts[row], $starts[row + 1] - 1) AS at
    MATCH (n) WHERE elementId(n) = $targets[at] {test}
    CREATE (embedding)-[:{type} {{index: $indexes[at]}}]->(n)"""
_CONNECT_PORTS = _CONNECT.format(type="MDL_PORT", test="")
# A node may have been deleted since it was read, and its element id given to another.
_COVER_LOADED = _CONNECT.format(type="MDL_COVERS", test="AND n._mdl_version = $version")
_COVER_ATTACHED = _CONNECT.format(
    type="MDL_COVERS",
    test=f"""AND NOT n:{ANY_OWN_LABEL} AND ($ids[at] = $targets[at]
             OR any(key IN $keys WHERE ':' + $ids[at] ENDS WITH ':' + toStringOrNull(n[key])))""",
)

Span = tuple[Row, slice]  # Some of one pattern's embeddings.


@dataclass(frozen=True)
class Result:
    """A summary, with all else that is stored of it worked out."""

    summary: Summary
    snapshot: Snapshot
    table: Mapping[str, Any]  # The properties of its MdlCodeTable.
    shapes: list[dict[str, Any]]
    scope: Scope
    inspection: Inspection

    @classmethod
    def of(
        cls, summary: Summary, snapshot: Snapshot, scope: Scope, hashes: Hashes, inspection: Inspection
    ) -> "Result":
        graph, bits = summary.graph, summary.bits
        document = {
            name: part for name, part in document_without_embeddings(summary).items() if name != "patterns"
        }
        table = {
            "ratio": summary.ratio,
            **{f"{name}Bits": value for name, value in bits._asdict().items()},
            "directed": graph.directed,
            "vertices": graph.vertex_count,
            "edges": graph.edge_count,
            "patterns": len(summary.patterns),
            "shapes": len(summary.shapes),
            "embeddings": sum(row.usage for row in summary.patterns),
            "ports": int(summary.is_port.sum()),
            "view": json.dumps(asdict(scope.view)),
            "naming": snapshot.naming.to_json(),
            "contentHash": hashes.content,
            "propertiesHash": hashes.properties,
            "violations": len(inspection.violations),
            "newViolations": len(inspection.new),
            "failures": orjson.dumps(inspection.failures).decode(),
            "version": snapshot.version,
            "stoppedEarly": bool(summary.run.get("stopped_early")),
            "document": orjson.dumps(document).decode(),
        }
        return cls(
            summary, snapshot, table, list(_shapes(summary, scope.fitted_to(graph))), scope, inspection
        )


def write_result(draft: Draft, result: Result, link: bool, report: Callable[[Progress], None]) -> None:
    """`link` adds MDL_COVERS. `report` hears of each batch, and may raise to stop the writing."""
    write_schema(draft, result.summary.schema(), result.scope)
    write_violations(draft, result.inspection)
    writer = _Writer(draft, result)
    for start in range(0, len(result.shapes), _SHAPES_A_BATCH):
        shapes = result.shapes[start : start + _SHAPES_A_BATCH]
        writer.patterns.update(draft.writing(partial(_create_shapes, draft.id, shapes)))
    done, count = 0, result.table["embeddings"]
    # Linking to the original nodes takes longest, so it goes on while the next batches are written.
    with ThreadPoolExecutor(_LINKERS) as linkers:
        linking: deque[Future[None]] = deque()
        for batch in _batches(result.summary):
            report(Progress("writing", result.summary.ratio, f"{done:,} of {count:,} embeddings"))
            places = writer.write(batch)
            if len(linking) == _LINKERS:
                linking.popleft().result()
            if link:
                linking.append(linkers.submit(writer.link, places))
            done += sum(len(row.images[span]) for row, span in batch)
        for linked in linking:
            linked.result()


def publish(draft: Draft, attempt: runs.Attempt, result: Result, seconds: Mapping[str, float]) -> None:
    """Make the draft the graph's current code table, and finish the run."""

    def switch(tx: Transaction) -> None:
        lock(tx, "MdlGraph", "name", attempt.graph)
        if runs.hold(tx, attempt) == "cancel":
            raise SupersededError("the run was cancelled")
        draft.hold(tx)
        tx.run(
            """MATCH (graph:MdlGraph)-[:MDL_HAS_RUN]->(run:MdlRun {id: $run}), (table:MdlDraft {id: $draft})
               OPTIONAL MATCH (graph)-[earlier:MDL_CURRENT]->()
               DELETE earlier
               SET table:MdlCodeTable, table += $table, run.stoppedEarly = $table.stoppedEarly
               REMOVE table:MdlDraft, table.abandoned, table.touchedAt
               CREATE (run)-[:MDL_PRODUCED]->(table)<-[:MDL_CURRENT]-(graph)""",
            run=attempt.run,
            draft=draft.id,
            table={**result.table, "linked": attempt.request.link},
        ).consume()
        runs.close(tx, attempt.run, "finished", ratio=result.summary.ratio, seconds=seconds)
        if attempt.schedule and result.inspection.new:
            raise_alert(tx, attempt.run, result.inspection.new)

    draft.database.writing(switch)


class _Places(NamedTuple):
    """Some embeddings, and for each of their vertices the embedding, the pattern's vertex and the graph's."""

    embeddings: NDArray[Any]  # Element ids.
    owners: NDArray[Any]
    indexes: NDArray[Any]
    vertices: NDArray[Any]

    def columns(self, targets: NDArray[Any], rows: NDArray[Any] | slice = slice(None)) -> dict[str, Any]:
        """The parameters that connect the embeddings to each vertex's target."""
        owners, starts = np.unique(self.owners[rows], return_index=True)
        return {
            "embeddings": self.embeddings[owners].tolist(),
            "starts": [*starts.tolist(), len(self.owners[rows])],
            "indexes": self.indexes[rows].tolist(),
            "targets": targets[self.vertices[rows]].tolist(),
        }


class _Writer:
    def __init__(self, draft: Draft, result: Result) -> None:
        graph, self.draft, self.snapshot = result.summary.graph, draft, result.snapshot
        self.ids, self.is_port = np.array(graph.ids, object), result.summary.is_port
        self.nodes = np.array(result.snapshot.handles, object)
        self.patterns: dict[str, str] = {}  # Element ids, by key.
        self.ports = np.full(graph.vertex_count, None, object)  # Element ids, by vertex.

    def write(self, batch: list[Span]) -> _Places:
        """A port is made together with its first embedding, so that none is ever out of the draft's reach."""
        images = [row.images[span] for row, span in batch]
        vertices = np.concatenate([block.ravel() for block in images])
        sizes = np.concatenate([np.full(*block.shape) for block in images])
        indexes = spans(np.zeros_like(sizes), sizes)
        at_port = self.is_port[vertices]
        new = np.unique(vertices[at_port & ~self.ports[vertices].astype(bool)])
        blocks = [
            {"pattern": self.patterns[row.key], "start": span.start, "ids": self.ids[block].tolist()}
            for (row, span), block in zip(batch, images, strict=True)
        ]

        def create(tx: Transaction) -> _Places:
            self.ports[new] = tx.run(_CREATE_PORTS, ids=self.ids[new].tolist()).value()[0]
            embeddings = np.array(tx.run(_CREATE_EMBEDDINGS, blocks=blocks).value()[0], object)
            if len(embeddings) < len(sizes):
                raise SupersededError("the draft was deleted")
            places = _Places(embeddings, np.arange(len(sizes)).repeat(sizes), indexes, vertices)
            tx.run(_CONNECT_PORTS, places.columns(self.ports, at_port)).consume()
            return places

        return self.draft.writing(create)

    def link(self, places: _Places) -> None:
        columns, snapshot = places.columns(self.nodes), self.snapshot
        known_by: dict[str, Any]
        if snapshot.version:
            query, known_by = _COVER_LOADED, {"version": snapshot.version}
        else:
            query, known_by = (
                _COVER_ATTACHED,
                {"ids": self.ids[places.vertices].tolist(), "keys": snapshot.naming.keys},
            )
        self.draft.writing(lambda tx: tx.run(query, columns | known_by).consume(), only_links=True)


def _create_shapes(id: str, shapes: list[dict[str, Any]], tx: Transaction) -> dict[str, str]:
    return {found[0]: found[1] for found in tx.run(_CREATE_TABLE, id=id, shapes=shapes)}


def _batches(summary: Summary) -> Iterator[list[Span]]:
    """Each holds about as many vertices of embeddings as a batch has rows."""
    batch, room = [], BATCH
    for row in summary.patterns:
        start = 0
        while start < row.usage:
            count = min(row.usage - start, max(room // len(row.vertices), 1))
            batch.append((row, slice(start, start + count)))
            start, room = start + count, room - count * len(row.vertices)
            if room <= 0:
                yield batch
                batch, room = [], BATCH
    if batch:
        yield batch


def _shapes(summary: Summary, scope: Scope) -> Iterator[dict[str, Any]]:
    rank_of = {row.key: rank for rank, row in enumerate(summary.patterns)}
    for rank, shape in enumerate(summary.shapes):
        properties = {
            "key": shape.key,
            "rank": rank,
            "share": shape.share,
            "usage": shape.usage,
            "description": shape.description,
            **_caption(shape.description),
            "cypher": shape_query(shape, scope),
            "structure": json.dumps(
                {
                    "vertices": shape.vertices,
                    "one_of": shape.one_of,
                    "edges": shape.edges,
                    "repeats": shape.repeats,
                }
            ),
        }
        rows = [_row(row, rank_of[row.key], pattern_query(row.pattern, scope)) for row in shape.rows]
        yield {"properties": properties, "rows": rows}


def _row(row: Row, rank: int, cypher: str) -> dict[str, Any]:
    ports = {port.vertex: {"portUsage": port.usage, "portBits": port.bits} for port in row.ports}
    return {
        "properties": {
            "key": row.key,
            **_caption(_ingredients(row)),
            "rank": rank,
            "usage": row.usage,
            "codeBits": row.code_bits,
            "cypher": cypher,
        },
        "vertices": [
            {"index": index, "labels": list(labels), **ports.get(index, {"portUsage": 0})}
            for index, labels in enumerate(row.vertices)
        ],
        "edges": list(map(list, row.edges)),
    }


def _ingredients(row: Row) -> str:
    """A pattern's labels and then its edge types, such as "Order, 2 Product; 2 CONTAINS"."""
    labels, types = Counter(chain(*row.vertices)), Counter(label for *_, label in row.edges)
    lists = (
        ", ".join(
            f"{count} {name or 'edges'}" if count > 1 else name or "edge" for name, count in counts.items()
        )
        for counts in (labels, types)
    )
    return "; ".join(filter(None, lists)) or "vertex"


def _caption(text: str) -> dict[str, str]:
    """Neo4j's Browser draws a node with its `name` unless it is told otherwise."""
    caption = text if len(text) <= _LONGEST_CAPTION else text[: _LONGEST_CAPTION - 1] + "…"
    return {"caption": caption, "name": caption}
