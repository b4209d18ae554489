"""What takes seconds to make. Requests that ask at the same time share the work."""

from threading import Condition

from cachetools import TTLCache, cached

from graphmdl.summary import Summary
from graphmdl_service.client import Client
from graphmdl_service.report import render_report
from graphmdl_service.report.stored import report_diff, stored_queries

_SECONDS = 3600
_REPORT_LETTERS = 64 << 20


def _key(client: Client, graph: str, run: str, *others: str | None) -> tuple[object, ...]:
    """A result says of itself whether its graph was loaded anew, which is the one way that it can change."""
    return client, graph, run, client.code_table(graph, run).is_outdated, *others


@cached(TTLCache(2, _SECONDS), _key, condition=Condition())
def summary(client: Client, graph: str, run: str) -> Summary:
    return client.summary(graph, run)


@cached(TTLCache(_REPORT_LETTERS, _SECONDS, getsizeof=len), _key, condition=Condition())
def report(client: Client, graph: str, run: str, since: str | None, back: str | None) -> str:
    return render_report(
        summary(client, graph, run),
        diff=report_diff(client, graph, run, since),
        queries=stored_queries(client, graph, run),
        title=graph,
        back=back,
    )
