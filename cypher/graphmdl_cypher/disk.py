"""Keeping Neo4j's disk from filling, after which it answers nothing until it is restarted."""

import shutil
from pathlib import Path

from graphmdl.errors import GraphMDLError

# Neo4j's files grow by 32 MiB at a time. Bulk writes stop first, so that there is room to clear them away.
LEAST_FREE_BYTES, BULK_RESERVE_BYTES = 64 << 20, 64 << 20


class DiskFullError(GraphMDLError):
    """A write that the disk has no room for."""


def require_room(folder: Path | None, wanted: int = 0) -> None:
    """Raise unless the folder's disk can take so many bytes. The disk of another machine cannot be seen."""
    if folder and folder.exists():
        free, needed = shutil.disk_usage(folder).free, wanted + LEAST_FREE_BYTES
        if free < needed:
            raise DiskFullError(
                f"the disk of {folder} has {free >> 20:,} MiB free, and Neo4j needs about {needed >> 20:,} "
                "for this: make room, and try again"
            )
