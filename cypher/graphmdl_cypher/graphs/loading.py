"""Writing a graph as an ordinary property graph."""

import json
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace
from functools import partial
from itertools import zip_longest
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphmdl.arrays import Int64s
from graphmdl.errors import ConflictError, InputError
from graphmdl.model.graph import Graph, Properties
from graphmdl.model.values import storable
from graphmdl.model.view import View
from graphmdl.options import Progress, Watch
from graphmdl.spelling import option
from graphmdl_cypher.database import BATCH, Database, Transaction, lock
from graphmdl_cypher.disk import BULK_RESERVE_BYTES, require_room
from graphmdl_cypher.drafts import Draft, abandon_loads, delete_abandoned, drafting
from graphmdl_cypher.graphs.catalog import check_kind, find_graph, has_own_data, put_graph
from graphmdl_cypher.graphs.constraints import StandIns
from graphmdl_cypher.graphs.sizing import Sizes, check_types
from graphmdl_cypher.names import new_id, stored_name, stored_type

# Labels and types travel as parameters: any text is safe there, and one plan serves them all.
_CREATE_NODES = """
    UNWIND range(0, size($labels) - 1) AS at
    CREATE (n:MdlVertex:$($labels[at])
            {{_mdl_version: $version, _mdl_graph: $graph, _mdl_id: $ids[at]{more}}})
    {properties}
    RETURN collect(elementId(n))"""
_OF_A_MEMBER = ", _mdl_member: $members[at], _mdl_class: $classes[at]"
_CREATE_RELATIONSHIPS = """
    UNWIND range(0, size($types) - 1) AS at
    MATCH (a) WHERE elementId(a) = $sources[at]
    MATCH (b) WHERE elementId(b) = $targets[at]
    CREATE (a)-[r:$($types[at])]->(b)"""
_BATCH_BYTES = 4 << 20  # By `Sizes`. In Neo4j's heap a batch takes several times as much.


def load_graph(database: Database, name: str, graph: Graph, view: View, shared: bool, watch: Watch) -> None:
    """Write the view's part of a graph as a new version, then switch to it, then delete the earlier one."""
    view.apply(graph)  # Refuses a view that no run could use.
    graph = view.part_of(graph)
    if not graph.vertex_count:
        raise InputError("the graph is empty")
    check_kind(earlier := find_graph(database, name), attached=False)
    database = database.outlasting_elections()  # Only now, so that a wrong address fails soon.
    if not shared and has_own_data(database):
        raise ConflictError(
            f"the Neo4j at {database.uri} holds other data, and loaded nodes would show up in its queries: "
            f"pass {option('shared_database', True)} to load all the same"
        )
    types, sizes = set(map(stored_type, graph.edge_labels.values)), Sizes.of(graph)
    check_types(database, types)
    require_room(database.folder, sizes.on_disk + BULK_RESERVE_BYTES)
    database.ensure_schema()
    labels = set(map(stored_name, graph.label_names))
    stand_ins = StandIns.needed(database, labels, types) if earlier else StandIns()
    abandon_loads(database, name)
    with drafting(database, new_id(), name, deletion_batch=sizes.deletion_batch) as draft:
        loader = _Loader(draft, name, graph, sizes, stand_ins, watch)
        loader.write()
        database.writing(partial(loader.publish, replace(view, labels=(), types=())))
    watch.on_progress(Progress("deleting the earlier version"))
    delete_abandoned(database, name)


class _Loader:
    def __init__(
        self, draft: Draft, name: str, graph: Graph, sizes: Sizes, stand_ins: StandIns, watch: Watch
    ) -> None:
        self.draft, self.name, self.graph, self.watch = draft, name, graph, watch
        self.sizes, self.stand_ins = sizes, stand_ins
        self.stored: dict[str, str] = {}  # Labels and keys, by their real names.
        self.stored_types = {label: stored_type(label) for label in graph.edge_labels.values}
        self.label_sets = [
            [stand_ins.labels.get(label, label) for label in map(self._name, labels)]
            for labels in graph.labels.values
        ]

    def write(self) -> None:
        """Two transactions are open at a time, so that one is executed while the other commits."""
        graph, handles, done = self.graph, [], 0
        lanes = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        try:
            self._report("nodes", 0, graph.vertex_count)
            batches = enumerate(_batches(np.arange(graph.vertex_count), self.sizes.vertices))
            for written in [lanes[at % 2].submit(self._write_nodes, rows) for at, rows in batches]:
                handles += written.result()
                self._report("nodes", len(handles), graph.vertex_count)
            write = partial(self._write_relationships, np.array(handles, object))
            for batches_of_round in _side_by_side(graph, self.sizes.edges):
                for count in [lanes[lane].submit(write, rows) for lane, rows in batches_of_round]:
                    self._report("relationships", done, graph.edge_count)
                    done += count.result()
        finally:
            for lane in lanes:
                lane.shutdown(wait=False, cancel_futures=True)
            for lane in lanes:
                lane.shutdown()

    def _write_nodes(self, batch: Int64s) -> list[str]:
        """Return each vertex's element id."""
        graph, rows = self.graph, slice(batch[0], batch[-1] + 1)
        properties = self._maps(graph.properties[rows]) if graph.properties else []
        members = list(graph.members.take(rows)) if graph.members else []
        handles: list[str] = self._write(
            _CREATE_NODES.format(
                more=_OF_A_MEMBER if members else "",
                properties="SET n += $properties[at]" if any(properties) else "",
            ),
            version=self.draft.id,
            graph=self.name,
            labels=[self.label_sets[code] for code in graph.labels.codes[rows].tolist()],
            ids=graph.ids[rows],
            members=members,
            classes=list(map(graph.classes.get, members)),
            properties=properties,
        )[0]
        return handles

    def _write_relationships(self, handles: NDArray[Any], rows: Int64s) -> int:
        graph, held = self.graph, self.graph.edge_properties
        types = [self.stored_types[label] for label in graph.edge_labels.take(rows)]
        properties = self._maps([held[row] for row in rows.tolist()]) if held else []
        self._write(
            _CREATE_RELATIONSHIPS + (" SET r = $properties[at]" if held else ""),
            sources=handles[graph.sources[rows]].tolist(),
            targets=handles[graph.targets[rows]].tolist(),
            types=types,
            properties=self.stand_ins.put_in(types, properties),
        )
        return len(rows)

    def publish(self, view: View, tx: Transaction) -> None:
        lock(tx, "MdlGraph", "name", self.name)
        if tx.run("MATCH (graph:MdlGraph {version: $id}) RETURN true", id=self.draft.id).value():
            return  # It was committed before, and the answer was lost.
        graph, names = self.graph, [*self.stored.items(), *self.stored_types.items()]
        put_graph(
            tx,
            self.name,
            False,
            view,
            directed=graph.directed,
            version=self.draft.id,
            vertices=graph.vertex_count,
            edges=graph.edge_count,
            vocabulary=graph.vocabulary and json.dumps(asdict(graph.vocabulary)),
            deletionBatch=self.sizes.deletion_batch,
            aliases=json.dumps({stored: real for real, stored in names if stored != real}),
        )
        self.draft.hold(tx)
        self.stand_ins.hand_over(tx, self.name, self.draft.id)
        tx.run("MATCH (draft:MdlDraft {id: $id}) DELETE draft", id=self.draft.id).consume()

    def _report(self, what: str, done: int, count: int) -> None:
        self.watch.on_progress(Progress(f"writing {what}", detail=f"{done:,} of {count:,}"))

    def _write(self, query: str, **parameters: Any) -> list[Any]:
        require_room(self.draft.database.folder, BULK_RESERVE_BYTES)  # Others may be filling the disk too.
        return self.draft.writing_once(lambda tx: tx.run(query, parameters).value())

    def _name(self, name: str) -> str:
        if name not in self.stored:
            self.stored[name] = stored_name(name)
        return self.stored[name]

    def _maps(self, column: Sequence[Properties]) -> list[dict[str, Any]]:
        name = self._name
        return [
            {
                name(key): value if type(value) in (str, float) else storable(value)
                for key, value in held.items()
            }
            for held in column
        ]


def _batches(rows: Int64s, sizes: Int64s) -> list[Int64s]:
    """The rows in order, cut so that no batch has too many of them or too many bytes. None is empty."""
    ends = np.cumsum(np.maximum(sizes[rows], _BATCH_BYTES // BATCH))
    return np.split(rows, np.flatnonzero(np.diff(ends // _BATCH_BYTES)) + 1) if len(rows) else []


def _side_by_side(graph: Graph, sizes: Int64s) -> Iterator[list[tuple[int, Int64s]]]:
    """Rounds of batches of edges, each with its lane. The two lanes share no vertex, so they cannot deadlock.

    The vertices fall into four groups, which meet two by two in three rounds, as teams do in a league.
    """
    if len(in_one_lane := _batches(np.arange(graph.edge_count), sizes)) <= 1:
        yield [(0, rows) for rows in in_one_lane]
        return
    first, second = graph.sources % 4, graph.targets % 4
    rounds = np.maximum(first ^ second, 1)  # Edges within a group join the first round.
    for round in 1, 2, 3:
        meets_group_0 = (first == 0) | (first == round)
        lanes = [np.flatnonzero((rounds == round) & side) for side in (meets_group_0, ~meets_group_0)]
        pairs = zip_longest(*(_batches(lane, sizes) for lane in lanes))
        yield [(lane, rows) for pair in pairs for lane, rows in enumerate(pair) if rows is not None]
