"""Celery beat's one entry: a tick over the stored schedules.

Beat carries the tick out itself. As a message it would wait behind long runs, and pile up while no worker
is idle.
"""

import logging
from contextlib import suppress
from functools import cache, partial

from celery import Celery, Task

from graphmdl_cypher.database import Database, UnavailableError
from graphmdl_cypher.schedules.catalog import due_schedules, queue_if_due
from graphmdl_workers.broker import RUN_TASK, Broker
from graphmdl_workers.repeating import Chore, log
from graphmdl_workers.settings import Settings

TICK_TASK = "graphmdl.tick"
TICK_SECONDS = 0.5


class Scheduler:
    """Any number may run: Neo4j decides which of them gets a time."""

    def __init__(self, database: Database, broker: Broker) -> None:
        self.database, self.broker = database, broker
        self._chores = Chore(broker.announce_scheduler), Chore(self._queue_all)
        self._queueing: dict[str, Chore] = {}

    def tick(self) -> None:
        for chore in self._chores:
            chore()

    def _queue_all(self) -> None:
        """Each schedule is a chore of its own, so that one that fails holds up no other."""
        self._queueing = {
            id: self._queueing.get(id) or Chore(partial(self._queue, id))
            for id in due_schedules(self.database)
        }
        for chore in self._queueing.values():
            chore()

    def _queue(self, schedule: str) -> None:
        if run := queue_if_due(self.database, schedule):
            log.info("schedule %s: queued the run %s", schedule, run)
            with suppress(UnavailableError):  # Then a worker sends it once Redis is back.
                self.broker.send(RUN_TASK, run)


class _InPlace(Task):  # type: ignore[misc]
    """A task that its sender carries out."""

    def apply_async(self, *_: object, **__: object) -> None:
        self.run()


@cache
def _scheduler() -> Scheduler:
    settings = Settings()
    return Scheduler(settings.neo4j().connect(), Broker(settings))


def _tick() -> None:
    _scheduler().tick()


def _is_worth_logging(record: logging.LogRecord) -> bool:
    return record.levelno > logging.INFO or TICK_TASK not in record.getMessage()


def add_tick(app: Celery) -> None:
    app.task(name=TICK_TASK, base=_InPlace, shared=False)(_tick)
    entry = {"task": TICK_TASK, "schedule": TICK_SECONDS}
    # The plain scheduler keeps no file, and needs none.
    app.add_defaults(lambda: {"beat_schedule": {TICK_TASK: entry}, "beat_scheduler": "celery.beat:Scheduler"})
    logging.getLogger("celery.beat").addFilter(_is_worth_logging)
