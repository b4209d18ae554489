"""The Python client, the command line, the HTTP API and the local stack."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from graphmdl_cypher.checking.queries import with_queries
    from graphmdl_cypher.matching import pattern_query
    from graphmdl_service.client import Client
    from graphmdl_service.schema_formats import format_schema
    from graphmdl_service.stack import Stack
    from graphmdl_workers.settings import Settings

__all__ = ["Client", "Settings", "Stack", "format_schema", "pattern_query", "with_queries"]

_MODULE_OF = {
    "Client": "graphmdl_service.client",
    "Settings": "graphmdl_workers.settings",
    "Stack": "graphmdl_service.stack",
    "format_schema": "graphmdl_service.schema_formats",
    "pattern_query": "graphmdl_cypher.matching",
    "with_queries": "graphmdl_cypher.checking.queries",
}


def __getattr__(name: str) -> Any:
    """Each name is imported on first use, so that the command line starts without NumPy and the driver."""
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'graphmdl_service' has no attribute {name!r}")
    return getattr(import_module(_MODULE_OF[name]), name)


def __dir__() -> list[str]:
    return __all__
