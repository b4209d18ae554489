"""Where a command finds a result: in a summary file, or in Neo4j."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from graphmdl.errors import InputError
from graphmdl_service.cli.terminal import tell

if TYPE_CHECKING:
    from graphmdl.summary import Summary

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
GraphName = Annotated[str | None, typer.Option(metavar="NAME", help="A graph in Neo4j, in place of a file.")]
RunId = Annotated[str | None, typer.Option(metavar="ID", help="With --graph. Default: the current result.")]
Format = Annotated[str | None, typer.Option(metavar="NAME", help="Default: by the ending of --out.")]


@dataclass(frozen=True)
class Source:
    """Where a result is kept."""

    file: Annotated[Path | None, typer.Argument(metavar="SUMMARY.json", help="From `mine --out`.")] = None
    graph: GraphName = None
    run: RunId = None

    def __post_init__(self) -> None:
        if (self.file is None) == (self.graph is None):
            raise InputError("give either a summary file or --graph NAME")
        if self.run and self.file:
            raise InputError("--run goes with --graph")

    @property
    def title(self) -> str:
        return Path(self.file.name.removesuffix(".gz")).stem if self.file else str(self.graph)

    @cached_property
    def summary(self) -> "Summary":
        if self.file:
            from graphmdl.summary import read_summary

            return read_summary(self.file)
        from graphmdl_service import Client

        with Client() as client:
            return client.summary(str(self.graph), self.run)

    def queries(self) -> dict[str, str] | None:
        if self.graph is None:
            return None
        from graphmdl_service import Client
        from graphmdl_service.report.stored import stored_queries

        with Client() as client:
            return stored_queries(client, self.graph, self.run)

    def changes(self, since: str | None) -> dict[str, Any]:
        """Since an older file, or for a graph since an older run."""
        if self.graph is None:
            from graphmdl.insight.diff import diff

            return diff(Source(Path(str(since))).summary, self.summary)
        from graphmdl_service import Client

        with Client() as client:
            return client.diff(self.graph, self.run, since)

    def reported_changes(self, since: str | None) -> dict[str, Any] | None:
        """Without `since`, those that a scheduled run stored, if any."""
        if self.graph is None:
            return self.changes(since) if since else None
        from graphmdl_service import Client
        from graphmdl_service.report.stored import report_diff

        with Client() as client:
            return report_diff(client, self.graph, self.run, since)

    def write_report(self, out: Path, title: str | None, changes: Mapping[str, Any] | None) -> None:
        write_report(self.summary, out, title=title or self.title, diff=changes, queries=self.queries())
        tell(f"wrote the report to {out}")


def write_report(
    summary: "Summary",
    path: Path,
    *,
    title: str | None = None,
    diff: Mapping[str, Any] | None = None,
    queries: Mapping[str, str] | None = None,
) -> None:
    from graphmdl.formats.writing import write_text
    from graphmdl_service.report import render_report

    write_text(path, render_report(summary, diff=diff, queries=queries, title=title or "Graph summary"))
