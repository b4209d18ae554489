"""The check that a run makes of its graph: which statements are broken, and which of that is new."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from graphmdl.checking import accepting
from graphmdl.checking.checker import check_graph
from graphmdl.checking.verdict import Verdict
from graphmdl.model.graph import Graph
from graphmdl.schema.records import Schema
from graphmdl_cypher.checking.queries import with_queries
from graphmdl_cypher.matching import Scope
from graphmdl_cypher.records import Inspection

_MOST_IDS = 1000  # Of one stored violation. Its count stays whole, and its Cypher lists them all.

Json = Mapping[str, Any]


class Baseline(NamedTuple):
    """What a scheduled run compares its graph with."""

    schema: Schema | None = None  # That of the result before.
    known: Json | None = None  # What that result broke already, if it was checked.


@dataclass(frozen=True)
class Inspector:
    graph: Graph
    own: Schema
    scope: Scope

    def inspect(self, pinned: Json | None, before: Baseline) -> Inspection:
        """Hold the graph to the pinned schema alone, or else to the schema before and to itself.

        A schema absorbs each error that it was inferred with. The check against the graph itself keeps such
        an error in view, and finds a second one of its kind.
        """
        if pinned is not None:
            return self._against({"pinned": pinned}, before.known)
        standards: dict[str, Schema | Json | None] = {}
        if before.schema and before.schema.directed == self.graph.directed:
            standards["previous"] = before.schema
        if not self.graph.is_collection:  # What is rare in a molecule or a sentence is seldom an error.
            standards["itself"] = None
        return self._against(standards, before.known)

    def _against(self, standards: Mapping[str, Schema | Json | None], known: Json | None) -> Inspection:
        """Where two standards have the same statement, the first one's entry counts."""
        whole: dict[str, Json] = {}
        new: dict[str, Json] = {}
        failures: dict[str, Json] = {}
        for name, standard in standards.items():
            verdict = self._verdict(standard, known)
            found = list(self._entries(verdict, name))
            if standard is not None or known is not None:  # A graph's first look at itself finds no news.
                new = _by_key(found) | new
            if verdict.accepted_count:
                found += self._entries(self._verdict(standard, None), name)
            whole |= {key: entry for key, entry in _by_key(found).items() if key not in whole}
            failures = _by_key(verdict.as_accepted()["accepted"]) | failures
        violations = [
            {**entry, "new": new[key]["count"] if key in new else 0} for key, entry in whole.items()
        ]
        violations.sort(key=lambda entry: not entry["new"])
        news = [new[key] for key in whole if key in new]
        return Inspection(violations, news, {"format": accepting.FORMAT, "accepted": list(failures.values())})

    def _verdict(self, standard: Schema | Json | None, known: Json | None) -> Verdict:
        return check_graph(
            self.graph, standard, accepted=known, own=self.own, name_by=self.scope.view.name_by
        )

    def _entries(self, verdict: Verdict, against: str) -> Iterator[Json]:
        for entry in with_queries(verdict.as_json(_MOST_IDS), self.scope)["violations"]:
            yield {**entry, "against": against}


def has_mended(known: Json | None, inspection: Inspection) -> bool:
    """Whether something that was broken before is not broken now."""

    def cases(document: Json) -> set[tuple[str, ...]]:
        return {(entry["key"], *case) for entry in document["accepted"] for case in entry["cases"]}

    return known is not None and not cases(known) <= cases(inspection.failures)


def _by_key(entries: Iterable[Json]) -> dict[str, Json]:
    """Of entries with one key, the last counts."""
    return {entry["key"]: entry for entry in entries}
