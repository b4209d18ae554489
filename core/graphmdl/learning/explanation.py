"""Why one graph gets its class: its cover and its bits under each class's table."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from graphmdl.errors import InputError
from graphmdl.insight.holders import description_of
from graphmdl.learning.classifier import Classifier, ClassTable
from graphmdl.learning.codes import Covered, port_count_bits
from graphmdl.model.graph import Graph
from graphmdl.model.pattern import Pattern


class Embedding(NamedTuple):
    pattern: Pattern
    description: str
    vertices: tuple[str, ...]  # The user's ids, in the order of the pattern's vertices.
    ports: tuple[str, ...]  # Those of them that are port vertices.
    usage: int  # Of the pattern in the class's training graphs.
    bits: float


class ClassCover(NamedTuple):
    """`bits` is the sum of the other three and of the embeddings' bits."""

    bits: float
    class_bits: float
    size_bits: float
    port_count_bits: float
    embeddings: list[Embedding]


@dataclass(frozen=True)
class Explanation:
    covers: dict[Any, ClassCover]  # By class.

    @property
    def predicted(self) -> Any:
        return min(self.covers, key=lambda name: self.covers[name].bits)

    @property
    def margin(self) -> float:
        """How many bits more the second best class takes."""
        best, second, *_ = sorted(cover.bits for cover in self.covers.values())
        return second - best

    def as_json(self) -> dict[str, Any]:
        covers = {
            name: cover._asdict() | {"embeddings": list(map(_record, cover.embeddings))}
            for name, cover in self.covers.items()
        }
        return {"predicted": self.predicted, "margin": self.margin, "covers": covers}

    def __repr__(self) -> str:
        bits = ", ".join(f"{cover.bits:.1f} bits as {name!r}" for name, cover in self.covers.items())
        return f"<Explanation of {self.predicted!r}: {bits}>"


def explain(classifier: Classifier, graph: Graph, jobs: int | None = None) -> Explanation:
    if graph.is_collection:
        raise InputError(f"an explanation is of one graph, and these are {graph.member_count:,}")
    covers = [_class_cover(table, covered) for table, covered in classifier.covers(graph, jobs)]
    return Explanation(dict(zip(classifier.classes.tolist(), covers, strict=True)))


def _class_cover(table: ClassTable, covered: Covered) -> ClassCover:
    graph, embeddings = covered.graph, []
    for pattern in sorted(covered.cover, key=lambda each: (-each.size, each)):
        description = description_of(pattern, graph)
        each_bits = table.code.embedding_bits(covered, pattern).tolist()
        for image, bits in zip(covered.cover[pattern].tolist(), each_bits, strict=True):
            ids = tuple(graph.ids[vertex] for vertex in image)
            ports = tuple(graph.ids[vertex] for vertex in image if covered.is_port[vertex])
            embeddings.append(
                Embedding(pattern, description, ids, ports, table.code.usage.get(pattern, 0), bits)
            )
    size_bits, count_bits = table.size_bits(graph).item(), port_count_bits(covered).item()
    return ClassCover(table.bits(covered).item(), table.class_bits, size_bits, count_bits, embeddings)


def _record(embedding: Embedding) -> dict[str, Any]:
    pattern = embedding.pattern
    return embedding._asdict() | {
        "pattern": {"key": pattern.key, "vertices": pattern.vertices, "edges": pattern.edges}
    }
