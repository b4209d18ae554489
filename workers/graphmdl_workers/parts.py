"""The parts of one large graph, spread over the workers. A helper reads no graph: it is sent parts."""

import math
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from itertools import count

from redis import Redis

from graphmdl.model.cover import Block
from graphmdl.options import Watch, thread_count
from graphmdl.search.parts.cutting import Cut, Part
from graphmdl.search.parts.searching import Plan, search_part
from graphmdl.threads import spread
from graphmdl_cypher.runs import Attempt
from graphmdl_workers.broker import Broker
from graphmdl_workers.part_messages import (
    Assignment,
    Outcome,
    packed_assignment,
    packed_outcome,
    unpacked_assignment,
    unpacked_outcome,
)
from graphmdl_workers.sharing import KEPT_SECONDS, SharedWork, helping
from graphmdl_workers.worker import Worker

_PARTS_ON_OFFER = 64  # At a time. Each takes some 3 MB of Redis.
_MOST_HELPING_THREADS = 4  # Each holds a part under search, so this bounds a helper's memory.


class SharedParts(SharedWork):
    """The `Runner` of a run's own worker. A cover is the same whoever finds it, and so is the result."""

    def __init__(self, broker: Broker, attempt: Attempt) -> None:
        super().__init__(broker, attempt)
        self.searched = self.by_helpers = 0  # Parts, over all passes.
        self._assignments, self._tickets = self._key("assignments"), count()
        self._own_tickets: set[int] = set()  # Of the parts that this process has searched.

    def __call__(
        self, plan: Plan, cut: Cut, watch: Watch, jobs: int, done: Callable[[int, list[Block]], None]
    ) -> None:
        batch_count = math.ceil(cut.count / _PARTS_ON_OFFER)
        for batch in range(batch_count):
            numbers = range(batch, cut.count, batch_count)
            parts = list(spread(cut.part, numbers))
            left = dict(enumerate(parts))
            if not watch.should_stop:
                for piece, cover in self._share(plan, parts, watch, jobs):
                    del left[piece]
                    done(numbers[piece], cover)
            for piece, part in left.items():  # The search was stopped before it came to these.
                done(numbers[piece], part.in_whole_graph(part.cover))

    def help_on_threads(self, watch: Watch, threads: int) -> None:
        """Search the parts that nobody has taken."""

        def search(piece: int) -> bytes:
            if (packed := self._ask(Redis.hget, self._assignments, piece)) is None:
                return b""  # Redis has lost it, and the run's own worker will search it.
            ticket, ends_at, plan, part = unpacked_assignment(packed)
            self._own_tickets.add(ticket)
            own_watch = replace(watch)
            own_watch.limit_to(ends_at and ends_at - time.time())
            return packed_outcome(Outcome(ticket, search_part(plan, part, own_watch)))

        with ThreadPoolExecutor(threads) as pool:
            for helper in [pool.submit(self.help, search, lambda: watch.should_stop) for _ in range(threads)]:
                helper.result()

    def _share(
        self, plan: Plan, parts: list[Part], watch: Watch, jobs: int
    ) -> Iterator[tuple[int, list[Block]]]:
        """This thread leads. The worker's other threads take parts just as helpers do."""
        tickets = [next(self._tickets) for _ in parts]
        ends_at = None if watch.deadline == math.inf else time.time() + watch.deadline - time.monotonic()
        others: list[Future[None]] = []

        def search(piece: int) -> Outcome:
            if piece == 0 and jobs > 1:  # The other pieces are on offer by now.
                others.append(pool.submit(self.help_on_threads, watch, jobs - 1))
            self._own_tickets.add(tickets[piece])
            return Outcome(tickets[piece], search_part(plan, parts[piece], watch))

        def receive(packed: bytes) -> Outcome:
            return unpacked_outcome(packed) if packed else Outcome(-1, [])

        try:
            for piece in range(1, len(parts)):
                packed = packed_assignment(Assignment(tickets[piece], ends_at, plan, parts[piece]))
                self._ask(Redis.hset, self._assignments, piece, packed)
                self._ask(Redis.expire, self._assignments, KEPT_SECONDS)
            with ThreadPoolExecutor(1) as pool:
                for piece, outcome in self.lead(
                    len(parts), b"parts", search, receive, lambda: watch.should_stop
                ):
                    # A helper that was long cut off may hand in a part of an earlier batch.
                    ticket, cover = outcome if outcome.ticket == tickets[piece] else search(piece)
                    self.searched += 1
                    self.by_helpers += ticket not in self._own_tickets
                    yield piece, cover
                for other in others:
                    other.result()
        finally:
            self._ask(Redis.delete, self._assignments)


def help_with_parts(worker: Worker, attempt: Attempt) -> None:
    """Search those parts of another worker's graph that nobody has taken."""
    worker.warm_up.join()
    threads = min(thread_count(attempt.request.options.jobs), _MOST_HELPING_THREADS)
    with helping(worker.database, attempt, None) as watch:
        SharedParts(worker.broker, attempt).help_on_threads(watch, threads)
