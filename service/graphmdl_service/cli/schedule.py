"""The `schedule` commands."""

import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from graphmdl.errors import InputError
from graphmdl.text import plain
from graphmdl_service.cli.database import AsJson, GraphName
from graphmdl_service.cli.groups import with_options
from graphmdl_service.cli.requests import run_request
from graphmdl_service.cli.terminal import print_table, tell

if TYPE_CHECKING:
    from graphmdl_cypher.records import RunRequest, Schedule
    from graphmdl_service.client import Client

app = typer.Typer(
    help="Mine a graph in Neo4j again at set times.", no_args_is_help=True, rich_markup_mode=None
)


@app.command("add")
@with_options(request=run_request)
def add(
    graph: GraphName,
    request: "RunRequest",
    cron: Annotated[
        str | None, typer.Option(metavar='"0 3 * * *"', help="Minute, hour, day, month and weekday.")
    ] = None,
    timezone: Annotated[
        str | None, typer.Option(metavar="ZONE", help="Of --cron, such as Europe/Berlin. Default: UTC.")
    ] = None,
    every: Annotated[
        str | None, typer.Option(metavar="1h", help="In place of --cron: 30s, 15m, 1h30m, 1d and so on.")
    ] = None,
    keep: Annotated[int, typer.Option(metavar="N", help="Keep this many of its results.")] = 10,
    against: Annotated[
        Path | None,
        typer.Option(metavar="SCHEMA.json", help="Check against this. Default: the schema before."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Add a schedule, and print its id."""
    from graphmdl_cypher.schedules.timing import Timing
    from graphmdl_service.client import Client

    with Client() as client:
        added = client.add_schedule(
            graph, replace(request, against=against), Timing.of(cron, timezone, every), keep
        )
        tell(f"Scheduled {graph!r} in {client.target}: {added.when}, first at {_next_time(added)}")
        _warn_without_scheduler(client)
    print(_as_json(asdict(added)) if as_json else added.id)


@app.command("list")
def list_(
    graph: Annotated[str | None, typer.Option(metavar="NAME", help="Default: of every graph.")] = None,
    as_json: AsJson = False,
) -> None:
    """List schedules, with their next time and their last run."""
    from graphmdl_service.client import Client

    with Client() as client:
        if found := client.schedules(graph):
            _warn_without_scheduler(client)
    if as_json:
        print(_as_json([asdict(each) for each in found]))
        return
    print_table(
        ["id", "graph", "when", "next", "keep", "checks against", "last run"],
        (
            [
                each.id,
                each.graph,
                each.when,
                _next_time(each),
                each.keep,
                "pinned" if each.is_pinned else "previous",
                each.last_status or "",
            ]
            for each in found
        ),
    )


@app.command("remove")
def remove(
    schedule: Annotated[str | None, typer.Argument(metavar="[ID]", help="A schedule's id.")] = None,
    graph: Annotated[str | None, typer.Option(metavar="NAME", help="All of this graph's schedules.")] = None,
) -> None:
    """Remove a schedule. Its results stay."""
    from graphmdl_service.client import Client

    if schedule is None and graph is None:
        raise InputError("name a schedule, or a graph with --graph")
    with Client() as client:
        ids = [schedule] if schedule is not None else [each.id for each in client.schedules(graph)]
        for id in ids:
            removed = client.unschedule(id, graph)
            print(plain(f"Removed the schedule {id} of {removed.graph!r} from {client.target}"))
    if not ids:
        tell(f"The graph {graph!r} has no schedule")


def _next_time(schedule: "Schedule") -> str:
    """In the schedule's zone, or for an interval in this machine's."""
    from zoneinfo import ZoneInfo

    zone = ZoneInfo(schedule.timezone) if schedule.timezone else None
    return f"{schedule.next_at.astimezone(zone):%Y-%m-%d %H:%M:%S %Z}"


def _warn_without_scheduler(client: "Client") -> None:
    if not client.has_scheduler():
        tell("No scheduler is running, so nothing is mined on schedule: start one with `graphmdl up`")


def _as_json(value: object) -> str:
    return json.dumps(value, indent=2, default=lambda moment: moment.isoformat())
