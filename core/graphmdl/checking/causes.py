"""Telling each fault once: by its cause, and for the widest kind."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from graphmdl.arrays import Int64s
from graphmdl.checking.statements import CHECKS, Check, Statement
from graphmdl.checking.survey import Survey, among
from graphmdl.checking.verdict import Finding

# Each check, and those whose violations it may bring about.
CONSEQUENCES: dict[Check, set[Check]] = {
    "mislabelled": {*CHECKS} - {"mislabelled", "duplicate_edge"},
    "new_kind": {"new_link"},
    "reversed_edge": {"missing_link"},
    "duplicate_edge": {"surplus_link"},
}


def without_consequences(survey: Survey, findings: list[Finding]) -> list[Finding]:
    """Leave out each statement whose violations all follow from those of another check."""
    for check, consequences in CONSEQUENCES.items():
        if causes := [each for each in findings if each.statement.check == check]:
            findings = [
                each
                for each in findings
                if each.statement.check not in consequences or not _follows(survey, each, causes)
            ]
    return findings


def _follows(survey: Survey, finding: Finding, causes: Sequence[Finding]) -> bool:
    statement = finding.statement
    is_affected = np.zeros(survey.graph.vertex_count, bool)
    for cause in causes:
        if cause.statement.type in (None, statement.type):
            is_affected[cause.breach.cases] = True
    if causes[0].statement.check == "mislabelled" and statement.check == "missing_link":
        is_affected[_neighbours(survey, np.flatnonzero(is_affected), str(statement.type))] = True
    if causes[0].statement.check == "duplicate_edge":  # It does not explain a second neighbour.
        arcs = survey.arcs_of(statement)
        pairs = np.c_[survey.tails[arcs], survey.heads[arcs]][:, :: 1 if statement.forward else -1]
        distinct = np.unique(pairs[is_affected[pairs[:, 0]]], axis=0)
        is_affected[np.flatnonzero(np.bincount(distinct[:, 0]) > statement.bound)] = False
    is_explained = is_affected[finding.breach.cases].any(axis=1)
    if statement.check == "repeated_value":
        values = np.array(finding.breach.details)[~is_explained]
        return len(np.unique(values)) == len(values)
    return bool(is_explained.all())


def _neighbours(survey: Survey, vertices: Int64s, type: str) -> Int64s:
    arcs = np.concatenate([np.zeros(0, np.int64), *(each.arcs for each in survey.blocks.get(type, ()))])
    tails, heads = survey.tails[arcs], survey.heads[arcs]
    neighbours: Int64s = np.r_[heads[np.isin(tails, vertices)], tails[np.isin(heads, vertices)]]
    return neighbours


def without_repeats(findings: Iterable[Finding]) -> list[Finding]:
    """Leave out what a statement about a wider kind has said of the same vertices."""
    told: defaultdict[Statement, list[Finding]] = defaultdict(list)
    for finding in sorted(findings, key=lambda each: (-len(each.breach.cases), -each.bits)):
        statement = finding.statement
        is_for_any_kind = statement.check not in ("new_kind", "mislabelled", "new_link", "reversed_edge")
        alike = told[statement._replace(kind=None, types=()) if is_for_any_kind else statement]
        if not any(_is_within(finding, wider) for wider in alike):
            alike.append(finding)
    return [finding for alike in told.values() for finding in alike]


def _is_within(finding: Finding, wider: Finding) -> bool:
    if finding.is_beyond_the_schema and not wider.is_beyond_the_schema:
        return False
    return bool(among(finding.breach.cases, wider.breach.cases).all())
