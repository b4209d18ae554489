"""The rules that a graph is held to, and the edges that they say are missing, which are only suggested."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from graphmdl.arrays import Flags, Int32s
from graphmdl.checking.standard import Standard
from graphmdl.checking.statements import DEVIATIONS, Claim, Evidence, Statement
from graphmdl.checking.survey import Survey
from graphmdl.schema.records import LEAST_CONFIDENCE as LEAST_CONFIDENCE
from graphmdl.schema.records import Rule, Step


class Missing(NamedTuple):
    """The edges that one rule suggests."""

    rule: Rule
    pairs: Int32s  # A row for each, with its source and its target.
    confidence: float


def rule_claims(standard: Standard, survey: Survey) -> Iterator[Claim]:
    """The schema's rules that are not turned off, and their converses where those hold too."""
    rules = standard.schema.rules
    stated = {(rule.source, rule.type, rule.path) for rule in rules}
    for number, rule in enumerate(rules):
        if (enforce := standard.edits_at(number).enforce) is not False:
            yield _claim(rule, bool(enforce))
            converse = _converse(standard, survey, rule) if len(rule.path) == 1 and rule.cases else None
            if converse and (converse.source, converse.type, converse.path) not in stated:
                stated.add((converse.source, converse.type, converse.path))
                yield _claim(converse, False)


def _claim(rule: Rule, is_demanded: bool) -> Claim:
    evidence = Evidence(rule.cases, max(rule.cases - rule.holds, 0))
    return Claim(Statement("broken_rule", rule=rule), evidence, is_demanded)


def _converse(standard: Standard, survey: Survey, rule: Rule) -> Rule | None:
    """A schema tells of two inverse types only one way round, but either edge may go missing."""
    (step,) = rule.path
    start, end = (rule.source, step.to) if step.forward else (step.to, rule.source)
    converse = Rule(start, step.type, (Step(rule.type, step.forward, end),), holds=rule.holds)
    if standard.is_own:
        converse = replace(converse, cases=len(survey.cases_of(converse).sources))
        return converse if converse.confidence >= LEAST_CONFIDENCE else None
    # A stored schema tells that the converse held only if the rule gave every edge of its type.
    links = [link for link in standard.schema.links if link.type == rule.type]
    edges = sum(link.edges - link.parallel - link.loops for link in links)
    return replace(converse, cases=edges) if edges == rule.holds else None


def is_enforced(claim: Claim) -> bool:
    """A rule has paid for its exceptions in bits, so it may have more of them than other statements."""
    cases, exceptions = claim.evidence
    surely_holding = cases - exceptions - DEVIATIONS * math.sqrt(exceptions)
    is_established = exceptions > 0 and surely_holding >= LEAST_CONFIDENCE * cases
    return claim.is_demanded or claim.evidence.is_enough or is_established


def missing_edges(survey: Survey, rule: Rule, claims: Iterable[Claim]) -> Missing:
    """An edge that would break a cardinality is not missing: there the rule's path, or an edge, is wrong."""
    cases = survey.cases_of(rule)
    sources, targets = cases.sources[~cases.holds], cases.targets[~cases.holds]
    for statement, *_ in claims if len(sources) else ():
        if statement.check == "surplus_link" and statement.type == rule.type:
            near, far = (sources, targets) if statement.forward else (targets, sources)
            has_room = ~(
                _is_full(survey, statement)[near] & survey.membership.vertices_of(statement.other)[far]
            )
            sources, targets = sources[has_room], targets[has_room]
    holds, count = (rule.holds, rule.cases) if rule.cases else (int(cases.holds.sum()), len(cases.sources))
    confidence = (holds + 1) / (count + 2)  # Laplace's rule: few cases promise less.
    return Missing(rule, np.c_[sources, targets], confidence)


def _is_full(survey: Survey, end: Statement) -> Flags:
    vertices, degrees = survey.degrees(end)
    is_full = np.zeros(survey.graph.vertex_count, bool)
    is_full[vertices[degrees >= end.bound]] = True
    return is_full
