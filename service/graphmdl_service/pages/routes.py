"""The routes of the pages. They only read: buttons and forms call the API."""

from datetime import UTC, datetime
from itertools import groupby, pairwise

from fastapi import APIRouter
from fastapi.responses import HTMLResponse
from markupsafe import Markup

from graphmdl.formats.options import FORMATS
from graphmdl_cypher.records import KEPT_RESULTS, Run
from graphmdl_service.api import remembered
from graphmdl_service.api.monitoring import health_of
from graphmdl_service.api.parameters import LARGEST_PAGE, GraphName, Limit, Since, Table, TheClient
from graphmdl_service.pages.findings import findings_html, result_before
from graphmdl_service.pages.history import history_svg
from graphmdl_service.pages.rendering import page_of, render_page

router = APIRouter(include_in_schema=False)

_SHOWN_RUNS, _READ_RUNS = 15, 250


@router.get("/")
def graphs_page(client: TheClient) -> HTMLResponse:
    counts = client.run_counts()
    # Open runs say more than the last one.
    last = {each.graph: each for each in sorted(counts, key=lambda each: each.status == "running")}
    return render_page(
        "graphs.html",
        graphs=client.graphs(),
        last=last,
        servers=client.servers(),
        health=health_of(client),
        formats=FORMATS,
        max_upload=client.settings.max_upload,
    )


@router.get("/graphs/{graph}")
def graph_page(
    client: TheClient, graph: GraphName, runs: Limit = _SHOWN_RUNS, shown: str | None = None
) -> HTMLResponse:
    """`shown` names the findings that the browser has already, which are then left out."""
    stored, found = client.graph(graph), client.runs(graph, runs + _READ_RUNS)
    over = _folded([run for run in found if run.is_over])
    ratios = [(run.finished_at, run.ratio) for run, _ in over if run.finished_at and run.ratio is not None]
    results = [run for run in reversed(found) if run.has_result]
    version, findings = "", Markup()
    if stored.current_run:
        since = result_before(client.run(stored.current_run), found)
        if (version := f"{stored.current_run}-{since}") != shown:
            findings = findings_html(client, graph, stored.current_run, since)
    return render_page(
        "graph.html",
        formats=FORMATS,
        max_upload=client.settings.max_upload,
        findings=findings,
        findings_version=version,
        graph=stored,
        table=client.code_table(graph, stored.current_run) if stored.current_run else None,
        open_runs=[run for run in reversed(found) if not run.is_over],
        runs=over[:runs],
        more=min(4 * runs, LARGEST_PAGE) if len(over) > runs else None,
        before={new.id: old.id for old, new in pairwise(results)},
        kept_results=KEPT_RESULTS,
        schedules=client.schedules(graph),
        history=Markup(history_svg(sorted(ratios)) if ratios else ""),
        health=health_of(client),
        now=datetime.now(UTC),
    )


def _folded(runs: list[Run]) -> list[tuple[Run, int]]:
    """Unchanged runs in a row become the first of them, with their number."""
    rows = (list(row) for _, row in groupby(runs, lambda run: run.status == "unchanged" or run.id))
    return [(row[0], len(row)) for row in rows]


@router.get("/graphs/{graph}/report")
def report_page(client: TheClient, table: Table, since: Since = None) -> HTMLResponse:
    return HTMLResponse(remembered.report(client, table.graph, table.run, since, page_of(table.graph)))


@router.get("/sign-in")
async def sign_in_page() -> HTMLResponse:
    """For a browser that has kept its cookie but lost its key."""
    return render_page("sign-in.html")
