"""The `exceptions` command."""

from typing import Annotated, Literal

import typer

from graphmdl_service.cli.groups import with_options
from graphmdl_service.cli.sources import AsJson, Source
from graphmdl_service.cli.terminal import print_json


@with_options(source=Source)
def exceptions(
    source: Source,
    kind: Annotated[
        Literal["violations", "edges", "vertices", "members"] | None, typer.Option(help="Default: all.")
    ] = None,
    limit: Annotated[int, typer.Option(min=1, metavar="N", help="Of each kind.")] = 10,
    as_json: AsJson = False,
) -> None:
    """List a result's violations, and then the unusual edges, vertices and members that cost most bits."""
    from graphmdl.insight.documents import worst_of
    from graphmdl.insight.violations import violations_of
    from graphmdl_cypher.checking.queries import with_queries
    from graphmdl_cypher.matching import Scope
    from graphmdl_service.cli.printing_violations import print_outliers, print_violations

    summary = source.summary
    worst = {} if kind == "violations" else worst_of(summary, limit, kind)
    violations = {}
    if kind in (None, "violations"):
        violations["violations"] = with_queries(violations_of(summary), Scope.of_run(summary.run))[
            "violations"
        ]
    if as_json:
        outliers = {name: [each._asdict() for each in some] for name, some in worst.items()}
        print_json({name: some[:limit] for name, some in violations.items()} | outliers)
        return
    print_violations(violations.get("violations", ()), limit, "--limit")
    print_outliers({name: some for name, some in worst.items() if some})
    if not any((*violations.values(), *worst.values())):
        print("Nothing stands out.")
