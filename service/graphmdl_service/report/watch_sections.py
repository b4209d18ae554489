"""What the report's sections on changes and on exceptions are filled with."""

from typing import Any

from graphmdl.insight.changes import wording
from graphmdl.insight.violations import violations_of
from graphmdl.model.description import Description
from graphmdl_cypher.checking.queries import with_queries
from graphmdl_cypher.matching import Scope


def watch_context(summary: Description) -> dict[str, Any]:
    """The variables of `changes.html` and `exceptions.html`."""
    return {"diff_words": wording, "verdict": with_queries(violations_of(summary), Scope.of_run(summary.run))}
