"""gSpan text: `t` starts a graph, `v id label...` is a vertex and `e from to label` an edge.

The file is parsed in pieces, on threads, and all work is done on the numbers of words.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, chain

import numpy as np
from numpy.typing import NDArray

from graphmdl.arrays import Coded, Int32s, Int64s, T, groups, offsets
from graphmdl.formats.files import File, Reading, quoted
from graphmdl.formats.words import LINE_END, Lexicon, pieces_of
from graphmdl.model.graph import NO_LABEL, Graph, Labels
from graphmdl.model.ids import NumberedIds
from graphmdl.threads import spread

PACKED_FROM = 500_000  # Vertices. From here on, ids that are numbers are not made into strings.

_UNKNOWN, _IGNORED, _GRAPH, _VERTEX, _EDGE, _BAD_VERTEX, _BAD_EDGE = range(7)
_KINDS = {LINE_END: _IGNORED, "t": _GRAPH, "v": _VERTEX, "e": _EDGE}
# Comments, and what gSpan's implementations print about each pattern that they find.
_REMARK = re.compile(r"#.*|x:?|parent:?|support:?|where:?|-+")
_ABSENT = -1


@dataclass
class _Piece:
    """Some whole lines of the file."""

    text: memoryview
    kinds: NDArray[np.int8]  # Of each line.
    ids: Int32s  # Of the vertices, as words.
    labels: Coded[Labels]
    ends: Int32s  # Of the edges, in two rows: at first as words, and then as places among the vertices.
    edge_labels: Coded[str]
    first_line: int = 1
    open_graph: int = 0  # The graph that its lines belong to until its first `t`.

    def lines(self, kind: int) -> Int64s:
        return np.flatnonzero(self.kinds == kind)

    def graphs(self, kind: int) -> Int32s:
        """The graph of each line of this kind."""
        opened: Int32s = np.cumsum(self.kinds == _GRAPH, dtype=np.int32)[self.kinds == kind]
        return self.open_graph + opened


class _VertexIndex:
    """Finds the first vertex with a graph and an id: by a table if ids are dense, and else by bisection."""

    def __init__(self, graphs: Int32s, ids: Int32s) -> None:
        self._lowest, self._highest = int(ids.min(initial=0)), int(ids.max(initial=0))
        keys, self._sorted_keys = self._keys(graphs, ids), None
        if (most := int(keys.max(initial=0))) <= 16 * len(keys):
            self._places = np.full(most + 2, _ABSENT, np.int32)
            self._places[keys[::-1]] = np.arange(len(keys), dtype=np.int32)[::-1]
        else:
            distinct, firsts = np.unique(keys, return_index=True)
            self._sorted_keys, self._places = distinct, firsts.astype(np.int32)

    def find(self, graphs: Int32s, ids: Int32s) -> Int32s:
        keys, is_known = self._keys(graphs, ids), (self._lowest <= ids) & (ids <= self._highest)
        if self._sorted_keys is not None:
            found = np.searchsorted(self._sorted_keys, keys)
            is_known &= self._sorted_keys.take(found, mode="clip") == keys
            keys = found
        return np.where(is_known, self._places.take(keys, mode="clip"), np.int32(_ABSENT))

    def _keys(self, graphs: Int32s, ids: Int32s) -> Int64s:
        return graphs.astype(np.int64) * (self._highest - self._lowest + 1) + (self._highest - ids)


def read_gspan(file: File, reading: Reading) -> Graph:
    return _Parser(file, reading).graph()


class _Parser:
    def __init__(self, file: File, reading: Reading) -> None:
        self.file, self.reading, self.lexicon = file, reading, Lexicon()
        self.pieces = list(spread(self._parsed, pieces_of(file) or [memoryview(b"")]))

    def graph(self) -> Graph:
        self._place_pieces()
        for kind, cause in (
            (_BAD_VERTEX, "a vertex is written `v id label...`"),
            (_BAD_EDGE, "an edge is written `e from to label`, with a one-word label"),
        ):
            for piece in self.pieces:
                self._reject(piece, piece.lines(kind), cause)
        graphs, ids, labels, index = self._vertices()
        ends, edge_labels = self._edges(index)
        del self.pieces, index
        members = Coded([str(graph) for graph in range(int(graphs.max(initial=0)) + 1)], graphs)
        return Graph.build(
            directed=self.reading.directed(False),
            ids=self._named(members, ids),
            labels=labels,
            sources=ends[0],
            targets=ends[1],
            edge_labels=edge_labels,
            members=members,
        )

    def _parsed(self, text: memoryview) -> _Piece:
        words = self.lexicon.words(text)
        ends = np.flatnonzero(words == 0)
        starts = np.concatenate(([0], ends[:-1] + 1))
        first_words, lengths = self.lexicon.spelled(words[starts]), ends - starts
        kinds = np.array([_kind(word.lower()) for word in first_words.values], np.int8)[first_words.codes]
        kinds[(kinds == _VERTEX) & (lengths < 2)] = _BAD_VERTEX
        kinds[(kinds == _EDGE) & ((lengths < 3) | (lengths > 4))] = _BAD_EDGE
        vertices, edges = starts[kinds == _VERTEX], starts[kinds == _EDGE]
        names = self.lexicon.spelled(words[edges + 3])
        return _Piece(
            text,
            kinds,
            ids=words[vertices + 1],
            labels=self._labels(words, vertices, lengths[kinds == _VERTEX]),
            ends=np.array([words[edges + 1], words[edges + 2]]),
            edge_labels=Coded([NO_LABEL if name == LINE_END else name for name in names.values], names.codes),
        )

    def _labels(self, words: Int32s, starts: Int64s, lengths: Int64s) -> Coded[Labels]:
        first = self.lexicon.spelled(words[starts + 2])
        sets: list[Labels] = [() if name == LINE_END else (name,) for name in first.values]
        several = np.flatnonzero(lengths > 3)
        for length, rows in groups(lengths[several]):
            table = words[starts[several[rows], None] + np.arange(2, length)]
            distinct = Coded.of(map(tuple, table.tolist()))
            first.codes[several[rows]] = len(sets) + distinct.codes
            sets += [tuple(map(self.lexicon.spelling, each)) for each in distinct.values]
        return Coded(sets, first.codes)

    def _place_pieces(self) -> None:
        """Give each piece its first line and its graph, and refuse a line of no known kind."""
        kinds = np.concatenate([piece.kinds for piece in self.pieces])
        # The first `t` may be left out.
        line, graph = 1, 0 if kinds[np.argmax(kinds >= _GRAPH)] > _GRAPH else -1
        for piece in self.pieces:
            piece.first_line, piece.open_graph = line, graph
            for unknown in piece.lines(_UNKNOWN)[:1].tolist():
                word = _lines_of(piece)[unknown].split()[0]
                cause = f"a line of gSpan text starts with t, v, e or #, not {quoted(word)}"
                raise self.file.error(line + unknown, cause)
            line, graph = line + len(piece.kinds), graph + len(piece.lines(_GRAPH))

    def _vertices(self) -> tuple[Int32s, Int32s, Coded[Labels], _VertexIndex]:
        """The graph, the id and the labels of each vertex, without repeats."""
        graphs = np.concatenate([piece.graphs(_VERTEX) for piece in self.pieces])
        ids = np.concatenate([piece.ids for piece in self.pieces])
        labels, index = _joined([piece.labels for piece in self.pieces]), _VertexIndex(graphs, ids)
        is_first = index.find(graphs, ids) == np.arange(len(ids), dtype=np.int32)
        if is_first.all():
            return graphs, ids, labels, index
        bounds = offsets(np.array([len(piece.ids) for piece in self.pieces]))
        for piece, is_repeat in zip(self.pieces, np.split(~is_first, bounds[1:-1]), strict=True):
            self._reject(
                piece, piece.lines(_VERTEX)[is_repeat], "its graph already has a vertex with this id"
            )
        graphs, ids = graphs[is_first], ids[is_first]
        return graphs, ids, labels.take(is_first), _VertexIndex(graphs, ids)

    def _edges(self, index: _VertexIndex) -> tuple[Int32s, Coded[str]]:
        """The ends of the edges as places among the vertices, and their labels."""

        def resolve(piece: _Piece) -> Int64s:
            piece.ends[:] = index.find(piece.graphs(_EDGE), piece.ends)
            is_known = (piece.ends != _ABSENT).all(axis=0)
            if is_known.all():
                return np.zeros(0, np.int64)
            piece.ends, piece.edge_labels = piece.ends[:, is_known], piece.edge_labels.take(is_known)
            return piece.lines(_EDGE).compress(~is_known)

        for piece, loose in zip(self.pieces, list(spread(resolve, self.pieces)), strict=True):
            self._reject(piece, loose, "an edge to a vertex that its graph does not have")
        ends = np.concatenate([piece.ends for piece in self.pieces], axis=1)
        return ends, _joined([piece.edge_labels for piece in self.pieces])

    def _named(self, members: Coded[str], ids: Int32s) -> Sequence[str]:
        if len(ids) >= PACKED_FROM and (ids < 0).all():
            return NumberedIds(members, -1 - ids)
        own = self.lexicon.spelled(ids)
        prefixes = np.array([f"{name}:" for name in members.values], object)
        names: list[str] = (prefixes[members.codes] + np.array(own.values, object)[own.codes]).tolist()
        return names

    def _reject(self, piece: _Piece, lines: Int64s, cause: str) -> None:
        texts = _lines_of(piece) if len(lines) else []
        for line in lines.tolist():
            text = quoted(" ".join(texts[line].split(maxsplit=20)[:20]))
            self.reading.reject(self.file.place(piece.first_line + line), f"{text}: {cause}")


def _kind(word: str) -> int:
    return _KINDS.get(word) or (_IGNORED if _REMARK.fullmatch(word) else _UNKNOWN)


def _lines_of(piece: _Piece) -> list[str]:
    return str(piece.text, "utf-8").split("\n")


def _joined(columns: Sequence[Coded[T]]) -> Coded[T]:
    """The columns end to end."""
    values = Coded.of(chain.from_iterable(column.values for column in columns))
    firsts = accumulate((len(column.values) for column in columns), initial=0)
    codes, start = np.empty(sum(map(len, columns)), np.int32), 0
    for column, first in zip(columns, firsts, strict=False):
        codes[start : start + len(column)] = values.codes[first:][column.codes]
        start += len(column)
    return Coded(values.values, codes)
