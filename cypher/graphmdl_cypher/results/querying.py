"""From a result back to the data as it is now."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress

from graphmdl.errors import InputError
from graphmdl.insight.shapes import Shape
from graphmdl.model.alphabet import Edge
from graphmdl_cypher.database import BATCH, NotFoundError, Transaction
from graphmdl_cypher.graphs.naming import Node
from graphmdl_cypher.graphs.properties import Fetch, real_labels, real_properties
from graphmdl_cypher.graphs.reading import LOADED_NODES, loaded_version
from graphmdl_cypher.matching import has_label, returning, shape_query
from graphmdl_cypher.names import ANY_OWN_LABEL, property_of
from graphmdl_cypher.records import Embedding, StoredPattern
from graphmdl_cypher.results.reading import StoredResult

# With both ends bound, Neo4j walks the relationships of the one that has fewer.
_EDGES = """
    UNWIND $pairs AS pair
    MATCH (a) WHERE elementId(a) = pair[0]
    MATCH (b) WHERE elementId(b) = pair[1]
    WITH a, b, pair, [(a)-[r]->(b) | type(r)] AS types
    UNWIND types AS type RETURN collect(pair + type)"""
# Shapes got their captions in the release that made them families.
_HAS_FAMILIES = """
    RETURN EXISTS { (:MdlRun {id: $run})-[:MDL_PRODUCED]->()-[:MDL_HAS_PATTERN]->()-[:MDL_HAS_SHAPE]->(shape)
                    WHERE shape.caption IS NOT NULL }"""


def cypher_of(result: StoredResult, key: str) -> str:
    """The stored query of the pattern or the shape with this key. Where both have it, it is the same."""
    for found in result.patterns(key, limit=1) or result.shapes(key):
        return found.cypher
    if shape := _unstored_shape(result, key):
        return shape_query(shape, result.graph.scope(result.table.view))
    raise _no_such_key(result, key)


def matches(result: StoredResult, key: str, limit: int | None) -> Iterator[list[str]]:
    """The ids of all that the stored query finds now, in the cover or not, as they arrive."""
    fetch = Fetch(result.naming.keys)
    records = result.source.stream(returning(cypher_of(result, key), fetch.columns("nodes"), limit))
    return (
        list(map(result.naming.id_of, nodes))
        for nodes in map(fetch.nodes, records)
        # The data may since have gained a loop, or labels on one node.
        if len({node.handle for node in nodes}) == len(nodes)
    )


def cover_embeddings(
    result: StoredResult, key: str, offset: int, limit: int | None, as_shape: bool | None
) -> Iterator[Embedding]:
    """The cover's embeddings of a pattern, or of each pattern of a shape, checked against the data.

    A shape that is a pattern too has the same key. Unless `as_shape` says, the pattern is meant.
    """
    patterns = [] if as_shape else result.patterns(key)
    if not patterns and as_shape is not False:
        patterns = result.patterns(shape=key)
    if not patterns and as_shape is not False and (shape := _unstored_shape(result, key)):
        keys = {row.key for row in shape.rows}
        patterns = [pattern for pattern in result.patterns() if pattern.key in keys]
    if not patterns:
        raise _no_such_key(result, key)
    end = sum(pattern.usage for pattern in patterns) if limit is None else offset + limit
    return _pages(result, patterns, offset, end)


def _pages(
    result: StoredResult, patterns: Sequence[StoredPattern], start: int, end: int
) -> Iterator[Embedding]:
    for pattern in patterns:
        last, step = min(end, pattern.usage), max(5 * BATCH // len(pattern.vertices), 1)
        for offset in range(max(start, 0), last, step):
            page = result.embeddings(pattern.key, offset, min(step, last - offset))
            holding = result.source.reading(_Check(result, pattern, page).run)
            yield from (Embedding(pattern.key, ids, holds) for ids, holds in zip(page, holding, strict=True))
        start, end = start - pattern.usage, end - pattern.usage


def _unstored_shape(result: StoredResult, key: str) -> Shape | None:
    """A result from before shapes were families holds other shapes than `show` and reports now give."""
    if result.database.read(_HAS_FAMILIES, run=result.table.run)[0][0]:
        return None
    return next((shape for shape in result.summary().shapes if shape.key == key), None)


def _no_such_key(result: StoredResult, key: str) -> NotFoundError:
    return NotFoundError(f"the result of {result.graph.name!r} has no pattern or shape {key!r}")


class _Check:
    """Which stored embeddings still match. Nodes change, and Neo4j gives a deleted node's element id away."""

    def __init__(self, result: StoredResult, pattern: StoredPattern, page: Sequence[Sequence[str]]) -> None:
        self.result, self.pattern, self.page = result, pattern, page
        self.aliases: dict[str, str] = {}

    def run(self, tx: Transaction) -> list[bool]:
        nodes, view = self._nodes(tx), self.result.table.view
        labels: dict[str, set[str]] = {}
        for handle, stored, properties in nodes.values():
            real = real_labels(stored, self.aliases), real_properties(properties, self.aliases)
            with suppress(InputError):  # It has since got a value that cannot be a label.
                labels[handle] = set(view.labels_of(*real))
        images = [[nodes[id].handle if id in nodes else "" for id in ids] for ids in self.page]
        fits = [
            len(set(image)) == len(image)
            and all(
                handle in labels and labels[handle].issuperset(wanted)
                for handle, wanted in zip(image, self.pattern.vertices, strict=True)
            )
            for image in images
        ]
        count_of = self._edges(tx, [image for image, fit in zip(images, fits, strict=True) if fit])
        needed: Counter[Edge] = Counter(self.pattern.edges)
        return [
            fit
            and all(count_of[image[a], image[b], label] >= count for (a, b, label), count in needed.items())
            for image, fit in zip(images, fits, strict=True)
        ]

    def _nodes(self, tx: Transaction) -> dict[str, Node]:
        naming, ids = self.result.naming, list({id for embedding in self.page for id in embedding})
        view, version = self.result.table.view, None
        if self.result.graph.attached:
            tests = [
                f"{has_label('n', label)} AND {property_of('n', key)} IN $values"
                for label, key in naming.unique
            ]
            tests += [] if naming.key is None else [f"{property_of('n', naming.key)} IN $values"]
            tests += ["elementId(n) IN $ids"]
            queries = [f"MATCH (n) WHERE {test} AND NOT n:{ANY_OWN_LABEL}" for test in tests]
        else:
            version, _, self.aliases = loaded_version(tx, self.result.graph.name)
            queries = [f"{LOADED_NODES} WHERE n._mdl_id IN $ids"]
        given = {"ids": ids, "values": naming.values_behind(ids), "version": version}
        fetch = Fetch([*naming.keys, *map(self.result.graph.scope(view).name, view.values)])
        columns = f" WITH collect(n) AS nodes RETURN {fetch.columns('nodes')}"
        found = [
            node for query in queries for node in fetch.nodes(tx.run(query + columns, given).values()[0])
        ]
        # Outside the view, other nodes may have the same ids.
        found = [node for node in found if view.keeps(real_labels(node.labels, self.aliases))]
        return {id: node for node in found for id in (node.handle, naming.id_of(node))}

    def _edges(self, tx: Transaction, images: Sequence[Sequence[str]]) -> Counter[tuple[str, str, str]]:
        pairs = {(image[a], image[b]) for image in images for a, b, _ in self.pattern.edges}
        directed = self.result.table.directed
        if not directed:
            pairs |= {(b, a) for a, b in pairs}
        counts: Counter[tuple[str, str, str]] = Counter()
        for a, b, stored in tx.run(_EDGES, pairs=list(map(list, pairs))).value()[0]:
            counts[a, b, label := self.aliases.get(stored, stored)] += 1
            if not directed and a != b:
                counts[b, a, label] += 1
        return counts
