"""The routes of schedules."""

from typing import Annotated, Any

from fastapi import APIRouter
from pydantic import Field, StrictFloat

from graphmdl_cypher.records import KEPT_RESULTS, MOST_KEPT, Schedule
from graphmdl_cypher.schedules.timing import Timing
from graphmdl_service.api.parameters import GraphName, TheClient
from graphmdl_service.api.runs import Mining

router = APIRouter(prefix="/api", tags=["schedules"])


class NewSchedule(Mining):
    """Give either `cron` or `every`."""

    cron: Annotated[str | None, Field(max_length=1000, examples=["0 3 * * *"])] = None
    timezone: Annotated[str | None, Field(examples=["Europe/Berlin"])] = None
    """Of `cron`. Default: UTC."""
    every: str | StrictFloat | None = None
    """Such as "30s" or "1h30m", or a number of seconds."""
    keep: Annotated[int, Field(ge=1, le=MOST_KEPT)] = KEPT_RESULTS
    """How many of its results stay."""
    against: dict[str, Any] | None = None
    """The JSON of a schema that each run checks against. Default: the schema of the run before."""


@router.post("/graphs/{graph}/schedules", status_code=201)
def add_schedule(client: TheClient, graph: GraphName, body: NewSchedule) -> Schedule:
    """Mine a graph again at set times, if it has changed."""
    timing = Timing.of(body.cron, body.timezone, body.every)
    return client.add_schedule(graph, body.request(client, graph), timing, body.keep)


@router.get("/graphs/{graph}/schedules")
def list_schedules_of_graph(client: TheClient, graph: GraphName) -> list[Schedule]:
    return client.schedules(graph)


@router.get("/schedules")
def list_schedules(client: TheClient) -> list[Schedule]:
    return client.schedules()


@router.delete("/schedules/{schedule}", status_code=204)
def remove_schedule(client: TheClient, schedule: str) -> None:
    """Its queued run is cancelled. Its results stay."""
    client.unschedule(schedule)
