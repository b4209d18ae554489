"""Sharing the pieces of one attempt's work among workers.

The run's own worker does every piece that no helper holds. So it never waits for an idle worker, and a
helper that dies, or a Redis that is emptied or down, costs time and nothing else.
"""

import time
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from redis import Redis

from graphmdl.options import Watch
from graphmdl_cypher.database import Database, UnavailableError
from graphmdl_cypher.runs import Attempt, asked_to_stop
from graphmdl_workers.broker import HELP_TASK, Broker
from graphmdl_workers.repeating import repeating

T = TypeVar("T")

_POLL_SECONDS, _CHECK_SECONDS = 0.05, 0.5
KEPT_SECONDS = 86400  # For what a killed worker leaves in Redis.
_MOST_HELPERS = 255
_MOST_BYTES_WAITING = 1 << 26  # Helpers pause while the owner has more than this to collect.


def wants_help(broker: Broker, owner: str) -> bool:
    """A cheap first look: most of the tasks that call for help come too late."""
    with suppress(UnavailableError), broker.redis() as redis:
        return bool(redis.exists(_key(owner, "open")))
    return False


@contextmanager
def helping(database: Database, attempt: Attempt, ends_at: float | None) -> Iterator[Watch]:
    """A helper's watch: it stops when the run does, or at `ends_at` on the wall clock."""
    watch = Watch()
    watch.limit_to(ends_at and ends_at - time.time())

    def check() -> None:
        if asked_to_stop(database, attempt):
            watch.stop.set()

    with repeating(_CHECK_SECONDS, check):
        yield watch


class SharedWork:
    """Pieces are numbered from 0, and the first is always the owner's.

    Redis holds the `instructions`, the set of `open` pieces, a lease on each piece that is `held`, and the
    `outcomes` that the owner has yet to collect.
    """

    def __init__(self, broker: Broker, attempt: Attempt) -> None:
        self.broker, self.attempt = broker, attempt
        self._instructions, self._open, self._outcomes = map(self._key, ("instructions", "open", "outcomes"))

    def lead(
        self,
        count: int,
        instructions: bytes,
        do: Callable[[int], T],
        unpack: Callable[[bytes], T],
        has_ended: Callable[[], bool],
        awaits_helpers: bool = True,
    ) -> Generator[tuple[int, T], None, None]:
        """Each piece's outcome, as it comes. Once `has_ended`, no piece is begun but the first.

        Those that helpers hold by then are still waited for, if it `awaits_helpers`.
        """
        left = list(range(1, count))
        try:
            if left:
                self._invite(instructions, left)
            yield 0, do(0)
            while left:
                for piece, outcome in self._collect():
                    if piece in left:
                        left.remove(piece)
                        yield piece, unpack(outcome)
                if has_ended() and not awaits_helpers:
                    return
                taken = next((piece for piece in left if self._take(piece, otherwise=True)), None)
                if taken is None:
                    time.sleep(_POLL_SECONDS * bool(left))
                    continue
                with self._holding(taken):
                    # A helper lets go of a piece only after it has handed in the outcome.
                    if not self._ask(Redis.hexists, self._outcomes, taken):
                        self._ask(Redis.srem, self._open, taken)
                        left.remove(taken)
                        if not has_ended():
                            yield taken, do(taken)
        finally:
            self._ask(Redis.delete, self._instructions, self._open, self._outcomes)

    def instructions(self) -> bytes | None:
        """What the owner tells its helpers, as long as a piece may be left for them."""
        is_free = (not self._ask(Redis.exists, self._key(f"held:{piece}")) for piece in self._open_pieces())
        return self._ask(Redis.get, self._instructions) if any(is_free) else None

    def decline(self) -> None:
        """Spare the other helpers from finding out too that the data has changed."""
        self._ask(Redis.delete, self._open)

    def help(self, do: Callable[[int], bytes], has_ended: Callable[[], bool]) -> None:
        for piece in reversed(self._open_pieces()):
            while self._bytes_waiting() > _MOST_BYTES_WAITING and not has_ended():
                time.sleep(_POLL_SECONDS)
            if not has_ended() and self._take(piece, otherwise=False):
                with self._holding(piece):
                    if self._ask(Redis.sismember, self._open, piece):
                        self._hand_in(piece, do(piece))

    def _invite(self, instructions: bytes, pieces: list[int]) -> None:
        with suppress(UnavailableError), self.broker.redis() as redis:
            redis.set(self._instructions, instructions, ex=KEPT_SECONDS)
            redis.sadd(self._open, *pieces)
            redis.expire(self._open, KEPT_SECONDS)
            for _ in pieces[:_MOST_HELPERS]:
                self.broker.send(HELP_TASK, self.attempt.run, self.attempt.owner)

    def _hand_in(self, piece: int, outcome: bytes) -> None:
        with suppress(UnavailableError), self.broker.redis() as redis:
            if redis.srem(self._open, piece):  # Or else nobody waits for it.
                with redis.pipeline() as both:
                    both.hset(self._outcomes, mapping={piece: outcome})
                    both.expire(self._outcomes, KEPT_SECONDS)
                    both.execute()

    def _collect(self) -> Iterator[tuple[int, bytes]]:
        for piece in self._ask(Redis.hkeys, self._outcomes) or ():
            if (outcome := self._ask(Redis.hget, self._outcomes, piece)) is not None:
                self._ask(Redis.hdel, self._outcomes, piece)
                yield int(piece), outcome

    def _open_pieces(self) -> list[int]:
        return sorted(map(int, self._ask(Redis.smembers, self._open) or ()))

    def _bytes_waiting(self) -> int:
        pieces = self._ask(Redis.hkeys, self._outcomes) or ()
        return sum(self._ask(Redis.hstrlen, self._outcomes, piece) or 0 for piece in pieces)

    def _key(self, name: str) -> str:
        return _key(self.attempt.owner, name)

    def _ask(self, command: Callable[..., Any], *arguments: object) -> Any:
        """None while Redis is down."""
        with suppress(UnavailableError), self.broker.redis() as redis:
            return command(redis, *arguments)
        return None

    def _take(self, piece: int, otherwise: bool) -> bool:
        """`otherwise` is the answer while Redis is down."""
        with suppress(UnavailableError), self.broker.redis() as redis:
            return bool(redis.set(self._key(f"held:{piece}"), 1, nx=True, px=self._lease_ms))
        return otherwise

    @contextmanager
    def _holding(self, piece: int) -> Iterator[None]:
        key = self._key(f"held:{piece}")

        def renew() -> None:
            with self.broker.redis() as redis:
                redis.pexpire(key, self._lease_ms)

        try:
            with repeating(self.attempt.lease_seconds / 4, renew):
                yield
        finally:
            self._ask(Redis.delete, key)

    @property
    def _lease_ms(self) -> int:
        return round(1000 * self.attempt.lease_seconds)


def _key(owner: str, name: str) -> str:
    return f"graphmdl:{owner}:{name}"
