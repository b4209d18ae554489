"""The outcome of a check, and its JSON."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from graphmdl.checking import accepting
from graphmdl.checking.rules import Missing
from graphmdl.checking.statements import Claim, Statement
from graphmdl.checking.survey import Breach, among
from graphmdl.checking.wording import Wording
from graphmdl.model.graph import Graph
from graphmdl.model.naming import vertex_in_words
from graphmdl.schema.records import Kind
from graphmdl.schema.wording import arrow

FORMAT = 1
_NAMED_CASES = 20


class Finding(NamedTuple):
    """A claim, and where it fails."""

    claim: Claim
    breach: Breach
    bits: float  # How surprising one such violation is.
    allowance: int = 0  # So many cases are no news, since the schema has exceptions itself.
    accepted: int = 0  # The cases that are left out of the breach.

    @property
    def statement(self) -> Statement:
        return self.claim.statement

    @property
    def is_beyond_the_schema(self) -> bool:
        return len(self.breach.cases) > self.allowance


class Case(NamedTuple):
    ids: list[str]  # Of a vertex, or of the two ends of an edge.
    text: str


class Suggestion(NamedTuple):
    """An edge that a rule says is missing."""

    source: str
    type: str
    target: str
    confidence: float
    text: str

    def as_json(self) -> dict[str, Any]:
        return dict(zip(("from", "type", "to", "confidence", "text"), self, strict=True))


@dataclass(frozen=True, repr=False)
class Violation:
    """All violations of one statement."""

    about: Statement
    statement: str
    text: str  # One line: who breaks it, and the evidence.
    count: int
    unit: str  # What is counted: "vertex", "edge", or a rule's "pair".
    accepted: int
    bits: float
    ids: list[str]  # Of every vertex involved.
    cases: list[Case]  # The first few.
    suggestions: list[Suggestion]

    @property
    def check(self) -> str:
        return self.about.check

    def as_json(self) -> dict[str, Any]:
        return {
            "key": self.about.key(),
            "check": self.check,
            **{
                name: getattr(self, name)
                for name in ("statement", "text", "count", "unit", "accepted", "bits")
            },
            "ids": self.ids,
            "cases": [case._asdict() for case in self.cases],
            "suggestions": [each.as_json() for each in self.suggestions],
            "about": self.about.as_json(),
        }

    def __repr__(self) -> str:
        return f"<Violation: {self.text}>"


@dataclass(frozen=True, repr=False, eq=False)
class Verdict:
    """What a check found. `violations` holds the most surprising first, and is empty if the graph passed."""

    graph: Graph
    kinds: Mapping[str, Kind]
    is_own: bool
    statements: int  # How many were checked.
    name_of: Callable[[int], str | None]
    findings: Sequence[Finding] = ()
    failures: Sequence[Finding] = ()  # Whole, with the cases that are accepted or that the schema knows of.
    missing: Sequence[Missing] = ()
    accepted: accepting.Accepted = field(default_factory=accepting.Accepted)
    accepted_count: int = 0
    notes: Sequence[str] = ()

    @cached_property
    def violations(self) -> tuple[Violation, ...]:
        return tuple(map(self._violation, self.findings))

    @cached_property
    def suggestions(self) -> list[Suggestion]:
        """The missing edges of all rules, enforced or not, the most confident first."""
        return self._suggestions(None)

    def as_json(self, most: int | None = None) -> dict[str, Any]:
        """`most` limits each list of ids and of suggestions. Counts stay whole."""
        return {
            "format": FORMAT,
            "against": "itself" if self.is_own else "schema",
            "statements": self.statements,
            "accepted": self.accepted_count,
            "notes": list(self.notes),
            "violations": [self._violation(each, most).as_json() for each in self.findings],
            "suggestions": [each.as_json() for each in self._suggestions(most)],
            "directed": self.graph.directed,
            "kinds": [
                {
                    key: value
                    for key, value in kind.as_json().items()
                    if key in ("name", "label", "test", "count")
                }
                for kind in (self.kinds.values() if self.findings else ())
            ],
        }

    def as_accepted(self) -> dict[str, Any]:
        """All that fails now, in the form that a later check takes as `accepted`."""
        entries: list[dict[str, Any]] = []
        for claim, breach, *_ in self.failures:
            key = claim.statement.key()
            entries.append({"key": key, "statement": self._wording(claim).statement()})
            if not self.accepted.is_whole(key):
                entries[-1] |= {"cases": accepting.ids_of(breach.cases, self.graph.ids)}
        return {"format": accepting.FORMAT, "accepted": sorted(entries, key=lambda entry: entry["statement"])}

    def __repr__(self) -> str:
        return f"<Verdict: {len(self.findings):,} of {self.statements:,} statements are broken>"

    def _wording(self, claim: Claim) -> Wording:
        return Wording(claim.statement, self.kinds, self.graph.directed)

    def _violation(self, finding: Finding, most: int | None = None) -> Violation:
        claim, breach, bits, _, accepted = finding
        about, ids, wording = claim.statement, self.graph.ids, self._wording(claim)
        type = about.rule.type if about.rule else about.type
        cases = [
            Case([ids[vertex] for vertex in case], self._in_words(case, type))
            for case in breach.cases[:_NAMED_CASES].tolist()
        ]
        suggestions = [
            suggestion
            for each in self.missing
            if each.rule == about.rule
            for suggestion in self._suggested(
                each._replace(pairs=each.pairs[among(each.pairs, breach.cases)]), most
            )
        ]
        count, vertices = len(breach.cases), breach.cases.ravel()
        return Violation(
            about,
            wording.statement(),
            wording.violation(claim, breach, count + accepted, [case.text for case in cases], self.is_own),
            count,
            "pair" if about.rule else ("vertex", "edge")[breach.cases.shape[1] - 1],
            accepted,
            round(bits, 1),
            [
                ids[vertex]
                for vertex in vertices[np.sort(np.unique(vertices, return_index=True)[1])[:most]].tolist()
            ],
            cases,
            suggestions,
        )

    def _suggested(self, missing: Missing, most: int | None) -> list[Suggestion]:
        ids, type, confidence = self.graph.ids, missing.rule.type, math.floor(1e4 * missing.confidence) / 1e4
        return [
            Suggestion(ids[x], type, ids[y], confidence, self._in_words((x, y), type))
            for x, y in missing.pairs[:most].tolist()
        ]

    def _suggestions(self, most: int | None) -> list[Suggestion]:
        distinct: dict[tuple[str, str, str], Suggestion] = {}
        for missing in sorted(self.missing, key=lambda each: -each.confidence):
            for suggestion in self._suggested(missing, most):
                distinct.setdefault(suggestion[:3], suggestion)
        return list(distinct.values())[:most]

    def _in_words(self, case: Sequence[int], type: str | None) -> str:
        link = arrow(type or "", directed=self.graph.directed)
        return f" {link} ".join(vertex_in_words(self.graph, vertex, self.name_of(vertex)) for vertex in case)
