"""A selection whose embeddings Cypher finds. Batches of candidates are spread over the workers.

The run's own worker plans the routes, gathers the embeddings, and selects. Whatever Cypher has not answered
by then is matched in memory, with the same outcome.
"""

import hashlib
import math
import time
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import takewhile

import numpy as np
import orjson

from graphmdl.arrays import Int32s
from graphmdl.errors import InputError
from graphmdl.mining import mine_graph
from graphmdl.options import Progress, Watch
from graphmdl.search.selection.candidates import Candidates
from graphmdl.summary import Summary
from graphmdl_cypher import runs
from graphmdl_cypher.embeddings.finding import Finder
from graphmdl_cypher.embeddings.routes import Route, Router
from graphmdl_cypher.graphs.catalog import get_graph
from graphmdl_cypher.graphs.reading import Snapshot
from graphmdl_cypher.matching import Scope
from graphmdl_workers.candidates import unpacked_candidates
from graphmdl_workers.content import content_hash
from graphmdl_workers.sharing import SharedWork, helping
from graphmdl_workers.worker import Worker

_CANDIDATES_A_BATCH = 128
_MOST_BYTES_A_BATCH, _MOST_BYTES = 1 << 25, 1 << 30  # Of embeddings.
_CYPHER_SHARE = 0.5  # Of the time left, so that a run that is cut short still selects something.

Embeddings = dict[int, Int32s]  # By the candidate's number.


def select_on_workers(
    worker: Worker,
    attempt: runs.Attempt,
    snapshot: Snapshot,
    scope: Scope,
    watch: Watch,
    previous: Summary | None,
) -> Summary:
    request, graph = attempt.request, snapshot.graph
    candidates = request.candidates and unpacked_candidates(request.candidates, graph.directed)
    matcher = request.matcher or "cypher"
    source = CypherSource(worker, attempt, snapshot, scope) if matcher == "cypher" else None
    summary = mine_graph(graph, request.options, watch, previous, candidates, source)
    facts = {"name": matcher, **(source.facts if source else {})}
    return replace(summary, run={**summary.run, "matcher": facts})


@dataclass
class CypherSource:
    """An `EmbeddingSource`."""

    worker: Worker
    attempt: runs.Attempt
    snapshot: Snapshot
    scope: Scope

    def __post_init__(self) -> None:
        self.facts = {"batches_by_helpers": 0, "data_changed": False}

    def __call__(self, candidates: Candidates, watch: Watch) -> Iterator[tuple[int, Int32s]]:
        own_watch = replace(watch)
        own_watch.limit_to(_CYPHER_SHARE * (watch.deadline - time.monotonic()))
        batches = _batches(candidates, own_watch)
        found = self._gather(batches, own_watch) if batches else {}
        if found and not watch.stop.is_set() and self._has_changed():
            # Each of them is true, but some may be missing.
            found, self.facts["data_changed"] = {}, True
        self.facts.update(answered=len(found), in_memory=len(candidates) - len(found), batches=len(batches))
        while found:
            yield found.popitem()

    def _gather(self, batches: list[dict[int, Route]], watch: Watch) -> Embeddings:
        finder, found, size = _finder(self.worker, self.attempt, self.snapshot, self.scope), {}, 0

        def has_ended() -> bool:
            return watch.should_stop or size > _MOST_BYTES

        def receive(packed: bytes) -> Embeddings:
            self.facts["batches_by_helpers"] += 1
            return _unpacked(packed)

        def report(done: int) -> None:
            watch.on_progress(Progress("matching in Neo4j", detail=f"{done:,} of {len(batches):,} batches"))

        report(0)
        seconds = watch.deadline - time.monotonic()
        instructions = {
            "fingerprint": _fingerprint(self.snapshot),
            "ends_at": time.time() + seconds if math.isfinite(seconds) else None,
            # As texts, so that a helper decodes only those that it takes.
            "batches": [orjson.dumps(list(batch.items()), default=list).decode() for batch in batches],
        }
        outcomes = SharedWork(self.worker.broker, self.attempt).lead(
            len(batches),
            zlib.compress(orjson.dumps(instructions), 1),
            lambda number: _match(finder, batches[number], has_ended),
            receive,
            has_ended,
            awaits_helpers=False,
        )
        with closing(outcomes):
            for done, (_, embeddings) in enumerate(outcomes, 1):
                found.update(embeddings)
                size += sum(tuples.nbytes for tuples in embeddings.values())
                report(done)
        return found

    def _has_changed(self) -> bool:
        now = _read_again(self.worker, self.attempt)
        return now is None or _fingerprint(now[0]) != _fingerprint(self.snapshot)


def help_to_match(worker: Worker, attempt: runs.Attempt) -> None:
    """Match the batches that nobody has taken."""
    shared = SharedWork(worker.broker, attempt)
    if (instructions := shared.instructions()) is None:
        return
    told, now = orjson.loads(zlib.decompress(instructions)), _read_again(worker, attempt)
    if now is None or _fingerprint(now[0]) != told["fingerprint"]:
        shared.decline()
        return
    finder = _finder(worker, attempt, *now)
    with helping(worker.database, attempt, told["ends_at"]) as watch:

        def match(number: int) -> bytes:
            routes = {key: Route.of_lists(route) for key, route in orjson.loads(told["batches"][number])}
            return _packed(_match(finder, routes, lambda: watch.should_stop))

        shared.help(match, lambda: watch.should_stop)


def _finder(worker: Worker, attempt: runs.Attempt, snapshot: Snapshot, scope: Scope) -> Finder:
    return Finder(worker.sources.database(get_graph(worker.database, attempt.graph).server), snapshot, scope)


def _batches(candidates: Candidates, watch: Watch) -> list[dict[int, Route]]:
    """Routes that begin alike go into one batch."""
    router, numbers = (
        Router(candidates.graph),
        takewhile(lambda _: not watch.should_stop, range(len(candidates))),
    )
    routes = sorted((route, number) for number in numbers if (route := router.route(candidates[number])))
    return [
        {number: route for route, number in routes[start : start + _CANDIDATES_A_BATCH]}
        for start in range(0, len(routes), _CANDIDATES_A_BATCH)
    ]


def _match(finder: Finder, routes: Mapping[int, Route], has_ended: Callable[[], bool]) -> Embeddings:
    """As many answers as a batch may hold, the smallest first."""
    kept, size = {}, 0
    for number, tuples in sorted(finder.find(routes, has_ended).items(), key=lambda pair: pair[1].nbytes):
        if (size := size + tuples.nbytes) <= _MOST_BYTES_A_BATCH:
            kept[number] = tuples
    return kept


def _read_again(worker: Worker, attempt: runs.Attempt) -> tuple[Snapshot, Scope] | None:
    """None if the graph is gone, or no longer has what the view names."""
    try:
        graph = get_graph(worker.database, attempt.graph)
        view = attempt.request.view
        return worker.sources.read(graph, view, values=False), graph.scope(view)
    except InputError:
        return None


def _fingerprint(snapshot: Snapshot) -> str:
    """Equal only for the same graph in the same nodes."""
    identity = [content_hash(snapshot.graph), snapshot.version, snapshot.handles]
    return hashlib.blake2b(orjson.dumps(identity), digest_size=16).hexdigest()


def _packed(embeddings: Embeddings) -> bytes:
    shapes = orjson.dumps([(number, *tuples.shape) for number, tuples in embeddings.items()])
    cells = (tuples.astype("<i4").tobytes() for tuples in embeddings.values())
    return zlib.compress(b"".join((shapes, b"\n", *cells)), 1)


def _unpacked(packed: bytes) -> Embeddings:
    shapes, _, cells = zlib.decompress(packed).partition(b"\n")
    embeddings, left = {}, np.frombuffer(cells, "<i4")
    for number, rows, columns in orjson.loads(shapes):
        embeddings[number], left = left[: rows * columns].reshape(rows, columns), left[rows * columns :]
    return embeddings
