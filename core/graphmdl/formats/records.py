"""Collecting vertex and edge records that refer to each other by id, in any order."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from graphmdl.errors import InputError
from graphmdl.formats.files import File, Reading, quoted
from graphmdl.model.builder import GraphBuilder
from graphmdl.model.graph import NO_LABEL, Labels, Properties
from graphmdl.spelling import option


class EdgeRecord(NamedTuple):
    file: File
    line: int
    source: str
    target: str
    label: str = NO_LABEL
    properties: Properties | None = None
    directed: bool | None = None  # If the file says so.


class Records:
    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.builder = GraphBuilder()
        self.member = ""  # Ids are given within this member.
        self._edges: list[EdgeRecord] = []
        self._first_places: dict[bool, str] = {}

    def add_vertex(
        self, file: File, line: int, id: str, labels: Iterable[str] = (), properties: Properties | None = None
    ) -> None:
        if self._whole_id(id) in self.builder.numbers:
            self.reading.reject(file.place(line), f"a second node with the id {quoted(id)}")
        else:
            self.builder.add_vertex(self._whole_id(id), labels, properties, self.member)

    def add_vertices(
        self,
        file: File,
        lines: Sequence[int],
        ids: Sequence[str],
        labels: Sequence[Labels],
        properties: Sequence[Properties] | None,
    ) -> None:
        """The rows of a table. Unless an id is repeated, they are added in one step."""
        held = properties or [{}] * len(ids)
        if len(set(ids)) == len(ids) and self.builder.numbers.keys().isdisjoint(ids):
            self.builder.add_vertices(ids, labels, held)
            return
        for row in zip(lines, ids, labels, held, strict=True):
            self.add_vertex(file, *row)

    def add_edge(self, edge: EdgeRecord) -> None:
        self._edges.append(edge)

    def note_direction(self, directed: bool, file: File, line: int) -> None:
        if directed not in self._first_places:
            self._first_places[directed] = file.place(line)

    def start_member(self, member: str) -> None:
        self.join_edges()
        self.member = member

    def join_edges(self) -> None:
        """Add the waiting edges, now that the vertices are there."""
        for edge in self._edges:
            source = self.builder.numbers.get(self._whole_id(edge.source))
            target = self.builder.numbers.get(self._whole_id(edge.target))
            if source is None or target is None:
                self.reject_unknown(edge.file, edge.line, edge.source if source is None else edge.target)
                continue
            self.builder.add_edge(source, target, edge.label, edge.properties)
            if edge.directed is not None:
                self.note_direction(edge.directed, edge.file, edge.line)
        self._edges.clear()

    def reject_unknown(self, file: File, line: int, id: str) -> None:
        self.reading.reject(file.place(line), f"an edge to the unknown node {quoted(id)}")

    def finish(self, directed_by_default: bool) -> bool:
        """Add the last edges, and tell whether the graph is directed."""
        self.join_edges()
        places = self._first_places
        if len(places) > 1 and self.reading.options.directed is None:
            raise InputError(
                f"{places[False]}: this edge is undirected, but the one at {places[True]} is directed: "
                f"choose {option('directed', True)} or {option('directed', False)}"
            )
        return self.reading.directed(next(iter(places), directed_by_default))

    def _whole_id(self, id: str) -> str:
        return f"{self.member}:{id}" if self.member else id
