"""What one worker process holds, and the upkeep that every worker does. No scheduler is needed for it."""

import threading
from collections.abc import Iterable
from dataclasses import dataclass

from graphmdl.search.growing.driver import warm_up
from graphmdl_cypher import drafts, runs
from graphmdl_cypher.database import Database
from graphmdl_workers.broker import RUN_TASK, Broker
from graphmdl_workers.repeating import repeat
from graphmdl_workers.settings import Settings
from graphmdl_workers.sources import Sources
from graphmdl_workers.webhook import post_alerts

SWEEP_SECONDS = 2
_RETRY_SECONDS = 30  # A run rides out a restart of Neo4j that takes no longer.


@dataclass(frozen=True)
class Worker:
    database: Database
    broker: Broker
    sources: Sources
    warm_up: threading.Thread  # Compiles or loads the kernels, so that the first run need not.

    @classmethod
    def started(cls, settings: Settings) -> "Worker":
        database = settings.neo4j().connect(_RETRY_SECONDS)
        sources = Sources(settings, database)
        worker = cls(database, Broker(settings), sources, threading.Thread(target=warm_up, daemon=True))
        worker.warm_up.start()
        repeat(SWEEP_SECONDS, worker.broker.announce_worker)
        repeat(SWEEP_SECONDS, worker.sweep_runs)
        repeat(SWEEP_SECONDS, worker.sweep_drafts)  # Apart, as it may take minutes.
        repeat(SWEEP_SECONDS, lambda: post_alerts(database, settings))
        return worker

    def sweep_runs(self) -> None:
        """Queue lost runs again, and send the runs whose message was lost."""
        runs.recover_lost(self.database)
        # While messages wait, no worker is idle, and more of them would only pile up.
        if self.broker.is_empty():
            self.send(runs.next_runs(self.database))

    def sweep_drafts(self) -> None:
        drafts.abandon_loads(self.database)
        drafts.delete_abandoned(self.database)

    def send(self, ids: Iterable[str]) -> None:
        for id in ids:
            self.broker.send(RUN_TASK, id)
