"""From a graph and a schema to a verdict."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from itertools import islice
from typing import Any

import numpy as np

from graphmdl.checking.accepting import Accepted
from graphmdl.checking.causes import CONSEQUENCES, without_consequences, without_repeats
from graphmdl.checking.claims import claims_of
from graphmdl.checking.labels import mislabellings
from graphmdl.checking.novelties import further_kinds, new_kinds, new_links, stray_links
from graphmdl.checking.rules import is_enforced, missing_edges, rule_claims
from graphmdl.checking.standard import Standard
from graphmdl.checking.statements import (
    CHANCE_IF_ALWAYS_TRUE,
    CHECKS,
    DEVIATIONS,
    FEWEST_CASES,
    Claim,
    Evidence,
    Statement,
)
from graphmdl.checking.survey import Breach, Survey
from graphmdl.checking.verdict import Finding, Verdict
from graphmdl.errors import InputError
from graphmdl.model.graph import Graph
from graphmdl.model.naming import vertex_names
from graphmdl.schema.inference import schema_of
from graphmdl.schema.records import Schema

_MOST_NOVELTIES = 1000


def check_graph(
    graph: Graph,
    against: Standard | Schema | Mapping[str, Any] | None = None,
    *,
    accepted: Mapping[str, Any] | None = None,
    own: Schema | None = None,
    name_by: Sequence[str] = (),
    names: Mapping[int, str] | None = None,
    knows_properties: bool = True,
) -> Verdict:
    """Hold a graph to a schema or the JSON of one, or else to what is nearly always true of the graph itself.

    `accepted` is what `Verdict.as_accepted` gave earlier. `own` is the graph's schema, if it is at hand.
    The graph of a stored result has lost its properties: then `knows_properties` is false, and `names` holds
    its names by vertex number.
    """
    known = Accepted(accepted)
    standard = Standard(own or schema_of(graph), is_own=True) if against is None else Standard.of(against)
    if standard.schema.directed != graph.directed:
        wanted = "directed" if standard.schema.directed else "undirected"
        raise InputError(f"the schema is of a graph that is {wanted}, and this one is not")

    @cache
    def name_of(vertex: int) -> str | None:
        return (names or vertex_names(graph, [vertex], name_by)).get(vertex)

    return _Checker(graph, standard, known).verdict(name_of, knows_properties)


class _Checker:
    def __init__(self, graph: Graph, standard: Standard, accepted: Accepted) -> None:
        self.graph, self.standard, self.accepted = graph, standard, accepted
        self.further = [] if standard.is_own else further_kinds(graph, standard.schema)
        self.strays = stray_links(standard.schema) if standard.is_own else {}
        self.survey = Survey(graph, [*standard.schema.kinds, *self.further])
        self.notes: list[str] = []

    def verdict(self, name_of: Callable[[int], str | None], knows_properties: bool) -> Verdict:
        standard, survey = self.standard, self.survey
        rules = list(rule_claims(standard, survey))
        claims = [*claims_of(standard), *filter(is_enforced, rules)]
        if not knows_properties and any(claim.statement.property is not None for claim in claims):
            self.notes.append("A result holds no values of properties, so those were not checked.")
            claims = [claim for claim in claims if claim.statement.property is None]
        novelties = [
            *self._first_of(new_kinds(standard, self.further), "kinds"),
            *self._first_of(new_links(standard, survey, self.strays), "links"),
        ]
        failures = [found for claim in (*novelties, *claims) if (found := self._failure(claim))]
        failures = without_repeats(without_consequences(survey, [*self._mislabelled(failures), *failures]))
        judged = list(map(self._without_accepted, failures))
        findings = [each for each in judged if each.is_beyond_the_schema]
        findings.sort(key=lambda each: (-round(each.bits, 6), CHECKS.index(each.statement.check)))
        suggesting = (claim for claim in rules if claim.evidence.exceptions or not standard.is_own)
        return Verdict(
            self.graph,
            {kind.name: kind for kind in survey.membership.kinds},
            standard.is_own,
            len({claim.statement for claim in claims} | {each.statement for each in findings}),
            name_of,
            findings,
            failures,
            [missing_edges(survey, each.rule, claims) for each, *_ in suggesting if each.rule],
            self.accepted,
            sum(each.accepted for each in judged),
            self.notes,
        )

    def _first_of(self, novelties: Iterable[Claim], noun: str) -> list[Claim]:
        """Held to the schema of quite another graph, everything is new, and a full list helps nobody."""
        first = list(islice(novelties, _MOST_NOVELTIES + 1))
        if len(first) > _MOST_NOVELTIES:
            self.notes.append(f"More than {_MOST_NOVELTIES:,} {noun} are new, and only so many are listed.")
        return first[:_MOST_NOVELTIES]

    def _failure(self, claim: Claim) -> Finding | None:
        statement, evidence, is_demanded = claim
        if self.standard.is_own and not evidence.exceptions:
            return None
        breach = self.survey.breach_of(statement)
        if not len(breach.cases):
            return None
        if is_demanded:
            return Finding(claim, breach, max(evidence.bits, Evidence(breach.tested).bits))
        if evidence.exceptions and self._is_by_chance(statement, len(breach.cases)):
            return None
        if statement.check == "missing_property" and _is_filled_in_later(evidence, breach):
            self.notes.append(
                f"{statement.property} looks optional for {statement.type or statement.kind}: all "
                f"{evidence.cases:,} had it, but {len(breach.cases):,} lack it now that there are "
                f'{breach.tested:,}. To enforce it, give it "required": true in the schema.'
            )
            return None
        return Finding(claim, breach, evidence.bits, self._allowance(claim, breach))

    def _is_by_chance(self, statement: Statement, count: int) -> bool:
        """Whether the vertices beyond a bound are the tail of a spread, as customers without orders are."""
        if statement.check not in ("missing_link", "surplus_link") or statement.bound != 1:
            return False
        _, degrees = self.survey.degrees(statement)
        mean, variance = float(degrees.mean()), float(degrees.var())
        if statement.check == "surplus_link":
            expected = len(degrees) * (1 - math.exp(-mean) * (1 + mean))  # Under a Poisson distribution.
            return count >= expected - DEVIATIONS * math.sqrt(expected)
        is_overdispersed = variance > mean * 1.001  # Then a negative binomial distribution fits better.
        none = (mean / variance) ** (mean**2 / (variance - mean)) if is_overdispersed else math.exp(-mean)
        return abs(count - len(degrees) * none) <= DEVIATIONS * math.sqrt(len(degrees) * none)

    def _allowance(self, claim: Claim, breach: Breach) -> int:
        """How many exceptions the schema knows of, with those that their rate would have added since."""
        if self.standard.is_own:
            return 0
        # Of values that repeat, the schema counts the repeats, and a breach all that share a value.
        known = claim.evidence.exceptions * (2 if claim.statement.check == "repeated_value" else 1)
        are_listed = claim.statement.key() in self.accepted
        return (0 if are_listed else known) + claim.evidence.further_exceptions(breach.tested)

    def _mislabelled(self, findings: Sequence[Finding]) -> list[Finding]:
        """The vertices that break statements because they are of another kind than their label says."""
        telling = [
            each
            for each in findings
            if each.is_beyond_the_schema
            and each.statement.check in CONSEQUENCES["mislabelled"] - {"broken_rule"}
        ]
        if not telling:
            return []
        bits, mentions = np.zeros(self.graph.vertex_count), np.zeros(self.graph.vertex_count, np.int64)
        for each in telling:
            bits[each.breach.cases] = np.maximum(bits[each.breach.cases], each.bits)
            mentions[each.breach.cases] += 1
        suspects = np.flatnonzero(mentions)
        suspects = suspects[np.argsort(-mentions[suspects], kind="stable")]
        new = {str(each.statement.kind) for each in telling if each.statement.check == "new_kind"}
        found = []
        for statement in mislabellings(self.survey, self.standard.schema, self.strays, new, suspects):
            breach = self.survey.breach_of(statement)
            if mentions[breach.cases].all():
                found.append(Finding(Claim(statement, Evidence(0)), breach, float(bits[breach.cases].max())))
        return found

    def _without_accepted(self, finding: Finding) -> Finding:
        cases, tested, details = finding.breach
        are_new = self.accepted.are_new(finding.statement.key(), cases, self.graph.ids)
        if are_new.all():
            return finding
        details = details and [detail for detail, is_new in zip(details, are_new, strict=True) if is_new]
        return finding._replace(
            breach=Breach(cases[are_new], tested, details), accepted=int((~are_new).sum())
        )


def _is_filled_in_later(evidence: Evidence, breach: Breach) -> bool:
    """Whether a property is only absent from new vertices, as the date of a delivery is until it is made.

    None need have lost it, most new ones have it, and the rest are too many for slips: they are as many as
    it takes to establish a statement.
    """
    count, growth = len(breach.cases), breach.tested - evidence.cases
    return not evidence.exceptions and max(FEWEST_CASES, CHANCE_IF_ALWAYS_TRUE * growth) <= count < growth / 2
