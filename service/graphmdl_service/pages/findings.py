"""What a graph's page shows of the current result: its violations, its last changes and its schema."""

from threading import Condition

from cachetools import TTLCache, cached
from markupsafe import Markup

from graphmdl.insight.diff import diff_in_words
from graphmdl_cypher.records import Run
from graphmdl_service.client import Client
from graphmdl_service.pages.rendering import render_part
from graphmdl_service.report.schema_section import render_schema

_MOST_EDGES_COMPARED = 200_000  # Two larger results take too long to read while the page waits.
_SHOWN_VIOLATIONS = 50
_SECONDS, _LETTERS = 3600, 16 << 20


def result_before(current: Run, runs: list[Run]) -> str | None:
    """The run that the current one is compared with. `runs` has the newest first."""
    earlier = (run.id for run in runs if run.has_result and run.queued_at < current.queued_at)
    return current.diff_since or next(earlier, None)


@cached(TTLCache(_LETTERS, _SECONDS, getsizeof=len), condition=Condition())
def findings_html(client: Client, graph: str, run: str, since: str | None) -> Markup:
    """A result never changes, so this is made once."""
    violations, changes = client.violations(graph, run), None
    if since and (client.run(run).diff_since or client.code_table(graph, run).edges <= _MOST_EDGES_COMPARED):
        changes = diff_in_words(client.diff(graph, run, since))
    return render_part(
        "findings.html",
        graph=graph,
        run=run,
        since=since,
        violations=violations[:_SHOWN_VIOLATIONS],
        count=len(violations),
        changes=changes,
        schema=render_schema(client.schema(graph, run), client.scope(graph, run)),
    )
