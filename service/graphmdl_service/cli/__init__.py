"""The command line. Command modules import heavy libraries inside their functions, to keep --help quick."""

import atexit
import gc
import io
import logging
import sys

import typer

from graphmdl.errors import GraphMDLError, InputError
from graphmdl_service.cli import (
    candidates,
    check,
    classify,
    database,
    diff,
    exceptions,
    exporting,
    mining,
    reading,
    results,
    schedule,
    schema,
    stack,
)
from graphmdl_service.cli.terminal import tell

app = typer.Typer(
    help="Find the few patterns that describe a labelled graph best.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(schema.schema)
app.command()(check.check)
app.command()(mining.mine)
app.command()(candidates.candidates)
app.command()(classify.classify)
app.command()(reading.info)
app.command()(results.show)
app.command()(results.report)
app.command()(exceptions.exceptions)
app.command()(diff.diff)
app.command()(exporting.decode)
app.command()(exporting.export)
app.command()(stack.up)
app.command()(stack.down)
app.command()(stack.status)
app.command()(stack.serve)
app.command()(database.load)
app.command()(database.attach)
app.command()(database.graphs)
app.command()(database.runs)
app.command()(database.query)
app.command()(database.cancel)
app.command()(database.drop)
app.add_typer(schedule.app, name="schedule")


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
        app()
    except (GraphMDLError, OSError) as error:
        tell(f"error: {error}")
        sys.exit(2 if isinstance(error, InputError) else 1)
