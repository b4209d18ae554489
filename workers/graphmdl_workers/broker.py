"""Redis, as Celery's broker and as the workers' notice board. Nothing in it is needed to recover a run."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from celery import Celery
from celery.loaders.app import AppLoader
from kombu.exceptions import OperationalError
from redis import Redis, RedisError

from graphmdl_cypher.database import UnavailableError
from graphmdl_workers.redis_address import RedisAddress
from graphmdl_workers.settings import Settings

QUEUE = "graphmdl"
RUN_TASK, HELP_TASK = "graphmdl.run", "graphmdl.help"
_PRESENCE_KEY, _PRESENCE_SECONDS = "graphmdl:a-worker-is-alive", 15
_SCHEDULER_KEY = "graphmdl:a-scheduler-is-alive"
_CONFIGURATION = {
    "broker_connection_retry_on_startup": True,
    "broker_connection_max_retries": None,
    "task_default_queue": QUEUE,
    "task_ignore_result": True,
    # A busy worker then reserves nothing that an idle one could do.
    "task_acks_late": True,
    "worker_prefetch_multiplier": 1,
    "worker_cancel_long_running_tasks_on_connection_loss": False,
    # Or a worker that was busy when Redis restarted may never take a task again.
    "worker_enable_prefetch_count_reduction": False,
}


class _Loader(AppLoader):  # type: ignore[misc]
    def read_configuration(self, env: str = "") -> None:
        """Leave CELERY_CONFIG_MODULE to the project that set it."""


class _App(Celery):  # type: ignore[misc]
    """Celery lets its environment variables override any configuration, but those are another project's."""

    backend_cls = "disabled"

    def connection_for_read(self, url: str | None = None, **options: Any) -> Any:
        return super().connection_for_read(self.conf.get("broker_url"), **options)

    def connection_for_write(self, url: str | None = None, **options: Any) -> Any:
        return super().connection_for_write(self.conf.get("broker_url"), **options)


def create_app(settings: Settings) -> Celery:
    """An application on the settings' Redis, which is looked up on first use."""

    def configuration() -> dict[str, object]:
        address = RedisAddress(settings.broker_url())
        return _CONFIGURATION | {
            "broker_url": address.plain_url,
            "broker_use_ssl": address.tls,
            "broker_transport_options": address.transport_options,
        }

    celery = _App("graphmdl", loader=_Loader, fixups=[], set_as_current=False)
    celery.add_defaults(configuration)
    return celery


class Broker:
    def __init__(self, settings: Settings) -> None:
        self._address = RedisAddress(settings.broker_url())
        self._app = create_app(settings)

    @cached_property
    def _redis(self) -> Redis:
        return self._address.client()

    @contextmanager
    def redis(self) -> Iterator[Redis]:
        try:
            yield self._redis
        except (RedisError, OperationalError) as error:
            raise UnavailableError(f"Redis does not answer: {error}") from error

    def send(self, task: str, *arguments: str) -> None:
        with self.redis() as redis:
            redis.ping()  # Celery would take far longer to give up.
            self._app.send_task(task, arguments, retry_policy={"max_retries": 1})

    def is_empty(self) -> bool:
        with self.redis() as redis:
            return not redis.llen(QUEUE)

    def announce_worker(self) -> None:
        with self.redis() as redis:
            redis.set(_PRESENCE_KEY, 1, ex=_PRESENCE_SECONDS)

    def has_worker(self) -> bool:
        with self.redis() as redis:
            return bool(redis.exists(_PRESENCE_KEY))

    def announce_scheduler(self) -> None:
        with self.redis() as redis:
            redis.set(_SCHEDULER_KEY, 1, ex=_PRESENCE_SECONDS)

    def has_scheduler(self) -> bool:
        with self.redis() as redis:
            return bool(redis.exists(_SCHEDULER_KEY))

    def close(self) -> None:
        self._redis.close()
        self._app.close()
