"""The Python client, the command line, the HTTP API and the local stack."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from graphmdl_service.client import Client
    from graphmdl_service.schema_formats import format_schema

__all__ = ["Client", "format_schema"]

_MODULE_OF = {"Client": "client", "format_schema": "schema_formats"}


def __getattr__(name: str) -> Any:
    """Each name is imported on first use, so that the command line starts without NumPy and the driver."""
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'graphmdl_service' has no attribute {name!r}")
    return getattr(import_module(f"graphmdl_service.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
