"""The Celery application. Workers start as `celery --app graphmdl_workers.app worker`, and the
scheduler with `beat` in place of `worker`.

Messages carry ids only. A task that is lost, late or delivered twice does no harm, since Neo4j decides
who works on a run.
"""

import gc
from functools import cache

from celery.signals import task_failure, task_postrun, worker_process_init

from graphmdl.spelling import set_interface
from graphmdl_workers import exhaustion
from graphmdl_workers.broker import HELP_TASK, RUN_TASK, create_app
from graphmdl_workers.repeating import repeat
from graphmdl_workers.running import carry_out, help_with
from graphmdl_workers.scheduler import add_tick
from graphmdl_workers.settings import Settings
from graphmdl_workers.worker import SWEEP_SECONDS, Worker

app = create_app(Settings())


@cache
def _worker() -> Worker:
    """Made after the fork: connections and threads do not survive one."""
    return Worker.started(Settings())


def _start(**_: object) -> None:
    set_interface("worker")
    gc.set_threshold(200_000)  # Searching a large graph's objects for cycles would double the time of a read.
    gc.freeze()  # Or the search for cycles after each task would go through all that was imported.
    exhaustion.watch_threads()
    try:
        repeat(SWEEP_SECONDS, exhaustion.check_room)
        _worker()
    except Exception as error:  # Celery would log it, and go on with half a worker.
        exhaustion.end_if_exhausted(error)
        raise


def _after_failure(exception: BaseException, **_: object) -> None:
    exhaustion.end_if_exhausted(exception)


def _free_cycles(**_: object) -> None:
    gc.collect()


def _run(run: str) -> None:
    carry_out(_worker(), run)


def _help(run: str, owner: str) -> None:
    help_with(_worker(), run, owner)


worker_process_init.connect(_start)
task_failure.connect(_after_failure)
task_postrun.connect(_free_cycles)
app.task(name=RUN_TASK, shared=False)(_run)
app.task(name=HELP_TASK, shared=False)(_help)
add_tick(app)
