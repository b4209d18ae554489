"""The command line. Command modules import heavy libraries inside their functions, to keep --help quick."""

import atexit
import gc
import io
import logging
import sys
from collections.abc import Callable

import typer

from graphmdl.errors import GraphMDLError, InputError
from graphmdl.spelling import using_interface
from graphmdl_service.cli import (
    candidates,
    check,
    classify,
    contrast,
    database,
    diff,
    exceptions,
    exporting,
    members,
    mining,
    reading,
    results,
    schedule,
    schema,
    stack,
)
from graphmdl_service.cli.listing import CommandsByTask
from graphmdl_service.cli.terminal import tell

_COMMANDS: dict[str, list[Callable[..., None]]] = {
    "Understand a graph": [schema.schema, mining.mine, reading.info],
    "Read a result": [
        results.show,
        results.report,
        exceptions.exceptions,
        exporting.decode,
        exporting.export,
    ],
    "Watch a graph": [check.check, diff.diff],
    "Compare molecules or sentences": [
        contrast.contrast,
        members.holders,
        classify.classify,
        members.novelty,
        candidates.candidates,
    ],
    "Keep graphs in Neo4j": [
        database.load,
        database.attach,
        database.graphs,
        database.runs,
        database.query,
        database.cancel,
        database.drop,
    ],
    "Run the local stack": [stack.up, stack.down, stack.status, stack.serve],
}

app = typer.Typer(
    cls=CommandsByTask,
    help="Say what is in a labelled graph: its schema, its faults, and the patterns that describe it best.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for task, commands in _COMMANDS.items():
    for command in commands:
        app.command(rich_help_panel=task)(command)
app.add_typer(schedule.app, name="schedule", cls=CommandsByTask, rich_help_panel="Watch a graph")


def main() -> None:
    # Searching a large graph's objects for cycles, and Numba's at the exit, would take a third of the time.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):  # A caller may have put a buffer there.
        sys.stdout.reconfigure(encoding="utf-8")
    notices = logging.getLogger("graphmdl")
    notices.setLevel(logging.INFO)
    notices.addHandler(logging.StreamHandler())
    try:
        with using_interface("shell"):
            app()
    except (GraphMDLError, OSError) as error:
        tell(f"error: {error}")
        sys.exit(2 if isinstance(error, InputError) else 1)
