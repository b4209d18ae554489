"""The routes of runs."""

from dataclasses import fields
from io import BytesIO
from typing import Annotated

from fastapi import APIRouter, Response
from pydantic import Field, field_validator

from graphmdl.model.view import View
from graphmdl.options import Matcher, MiningOptions
from graphmdl_cypher.records import MOST_STARTS, Run, RunRequest
from graphmdl_service.api.parameters import PAGE, Body, GraphName, Limit, TheClient
from graphmdl_service.api.uploads import read_upload
from graphmdl_service.client import Client

router = APIRouter(prefix="/api", tags=["runs"])

_MOST_JOBS = 256


class Mining(Body):
    options: MiningOptions = Field(default_factory=MiningOptions)
    view: View = Field(default_factory=View)
    """What it leaves open is as the graph was loaded or attached."""
    link: bool = False
    """Write MDL_COVERS to attached nodes too."""
    starts: Annotated[int, Field(ge=1, le=MOST_STARTS)] = 1
    """Search so many times, and publish the best."""
    candidates: str | None = None
    """Patterns to select among, as gSpan text. It is the text itself, never a file's name."""
    matcher: Matcher = "cypher"
    """Who finds the embeddings of candidates. The table is the same."""

    @field_validator("options")
    @classmethod
    def _check_jobs(cls, options: MiningOptions) -> MiningOptions:
        if (options.jobs or 0) > _MOST_JOBS:
            raise ValueError(f"jobs must be at most {_MOST_JOBS}")
        return options

    def request(self, client: Client, graph: str) -> RunRequest:
        """The candidates are read here, since the client would take their text for a path."""
        given = {
            each.name: getattr(self, each.name) for each in fields(RunRequest) if hasattr(self, each.name)
        }
        if self.candidates is not None:
            files = [("candidates", BytesIO(self.candidates.encode()))]
            given["candidates"] = read_upload(
                files, client.settings.max_upload, format="gspan", directed=client.graph(graph).directed
            )
        return RunRequest(**given)


class NewRun(Mining):
    previous: bool = False
    """Start from the current result."""


@router.post("/graphs/{graph}/runs", status_code=202)
def start_run(client: TheClient, graph: GraphName, response: Response, body: NewRun | None = None) -> Run:
    """Queue a run. `Location` is where to follow it."""
    run = client.queue(graph, (body or NewRun()).request(client, graph))
    response.headers["Location"] = f"/api/runs/{run.id}"
    return run


@router.get("/graphs/{graph}/runs")
def list_runs_of_graph(client: TheClient, graph: GraphName, limit: Limit = PAGE) -> list[Run]:
    """The newest first."""
    return client.runs(graph, limit)


@router.get("/runs")
def list_runs(client: TheClient, limit: Limit = PAGE) -> list[Run]:
    """Of every graph, the newest first."""
    return client.runs(None, limit)


@router.get("/runs/{run}")
def get_run(client: TheClient, run: str) -> Run:
    """While it runs, `phase`, `detail` and `ratio` tell its progress."""
    return client.run(run)


@router.post("/runs/{run}/cancel", status_code=202)
def cancel_run(client: TheClient, run: str, keep_best: bool = False) -> Run:
    """Stop a run within seconds. With `keep_best`, one that has begun publishes its best result so far."""
    return client.cancel(run, keep_best=keep_best)


@router.delete("/runs/{run}", status_code=204)
def drop_run(client: TheClient, run: str) -> None:
    """Delete a run that is over, with its result. The newest result that is left is the current one."""
    client.drop(client.run(run).graph, run=run)
