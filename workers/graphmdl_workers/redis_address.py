"""One reading of a Redis URL, for both of its clients: redis-py, and Celery's kombu.

Left to themselves, the two disagree on the case of the scheme, on the options that a URL may carry, and on
whether a certificate is checked.
"""

from typing import Any
from urllib.parse import quote

from redis import ConnectionPool, Redis, RedisError
from redis.connection import parse_url

from graphmdl.errors import InputError

_VERIFIED = {"ssl_cert_reqs": "required", "ssl_check_hostname": True}
_KOMBUS_OPTIONS = (
    "client_name",
    "health_check_interval",
    "max_connections",
    "retry_on_timeout",
    "socket_connect_timeout",
    "socket_keepalive",
    "socket_timeout",
)


class RedisAddress:
    """A URL with redis-py's options, such as `rediss://:PASSWORD@HOST/0?socket_timeout=5`."""

    def __init__(self, url: str) -> None:
        self._is_encrypted = url.lower().startswith("rediss:")
        self._options: dict[str, Any] = {"port": 6379, "db": 0, "socket_connect_timeout": 3}
        try:
            self._options |= (_VERIFIED if self._is_encrypted else {}) | parse_url(url)  # type: ignore[no-untyped-call]
            if demand := self._options.get("ssl_cert_reqs"):  # Celery's manual spells it CERT_REQUIRED.
                self._options["ssl_cert_reqs"] = demand.lower().removeprefix("cert_")
            ConnectionPool(**self._options).make_connection()  # Checks the options, and does not connect.
        except (RedisError, TypeError, ValueError) as error:
            reason = str(error).rpartition("got an ")[2].replace("keyword argument", "option")
            raise InputError(f"GRAPHMDL_REDIS_URL: {reason}") from None

    def client(self) -> Redis:
        """A client that gives up soon, and leaves it to its caller to try again."""
        defaults: dict[str, Any] = {"socket_timeout": 10, "retry": None}
        return Redis.from_pool(ConnectionPool(**defaults | self._options))

    @property
    def plain_url(self) -> str:
        """The login, the server and the database's number, without options."""
        host, port, number = (self._options[name] for name in ("host", "port", "db"))
        login = ":".join(quote(self._options.get(name, ""), safe="") for name in ("username", "password"))
        server = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
        return f"{'rediss' if self._is_encrypted else 'redis'}://{login}@{server}/{number}"

    @property
    def tls(self) -> dict[str, Any]:
        """The options of TLS, or none without it."""
        return {name: value for name, value in self._options.items() if name.startswith("ssl_")}

    @property
    def transport_options(self) -> dict[str, Any]:
        """The other options that kombu knows."""
        return {name: value for name, value in self._options.items() if name in _KOMBUS_OPTIONS}
