"""How messages name an option: as a keyword in Python, a flag in the shell, and a field over HTTP.

A message asks `option` for the name while it is being written. So no finished message is searched for flags,
and whatever it quotes of the user's own text stays as it is.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

# A worker cannot know who will read its error. It stores marks, which `for_reader` spells out later.
Interface = Literal["python", "shell", "http", "worker"]

_FLAGS = {("directed", False): "--undirected", ("previous", None): "--from or --resume"}
_MARK = re.compile(r"⟦([a-z_]+)(?:=(True|False))?⟧")

_interface: Interface = "python"  # Of the whole process, so that it holds in every thread.


def set_interface(interface: Interface) -> None:
    global _interface
    _interface = interface


@contextmanager
def using_interface(interface: Interface) -> Iterator[None]:
    before = _interface
    set_interface(interface)
    try:
        yield
    finally:
        set_interface(before)


def option(keyword: str, value: bool | None = None) -> str:
    """The option with this Python keyword, or its setting to true or false, as the reader would type it."""
    return _spelled(_interface, keyword, value)


def flag(keyword: str, value: bool | None = None) -> str:
    """What the command line calls the same."""
    return _FLAGS.get((keyword, value)) or f"--{'no-' * (value is False)}{keyword.replace('_', '-')}"


def for_reader(stored: str) -> str:
    """A worker's message for the present interface. Where a worker passes it on, it has Python's keywords."""
    interface = "python" if _interface == "worker" else _interface
    return _MARK.sub(
        lambda mark: _spelled(interface, mark[1], mark[2] == "True" if mark[2] else None), stored
    )


def _spelled(interface: Interface, keyword: str, value: bool | None) -> str:
    if interface == "shell":
        return flag(keyword, value)
    text = keyword if value is None else f"{keyword}={value}"
    return f"⟦{text}⟧" if interface == "worker" else f"`{text.lower() if interface == 'http' else text}`"
