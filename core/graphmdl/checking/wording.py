"""Statements and their violations, in words."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from graphmdl.checking.statements import Claim, Statement, Trait
from graphmdl.checking.survey import Breach
from graphmdl.model.naming import told_from_a_count
from graphmdl.schema.records import Kind
from graphmdl.schema.wording import kind_in_words, rule_in_words

_STARTS_WITH_A_VOWEL = re.compile(r"\(?(?:[aeio]|u[^aeiou]{2})", re.IGNORECASE)


class Wording:
    """The words for one statement."""

    def __init__(self, statement: Statement, kinds: Mapping[str, Kind], directed: bool) -> None:
        self.about, self.directed = statement, directed
        self.kind, self.other = (
            "" if name is None else kind_in_words(kinds[name]) for name in (statement.kind, statement.other)
        )
        self.edge = f"{told_from_a_count(statement.type)} edge" if statement.type else "edge"
        way = "with" if not directed else "to" if statement.forward else "from"
        self.far_end = f"{way} {_a(self.other) if self.other else 'any vertex'}"
        self.route = f"from {_a(self.kind)} to " if directed else f"between {_a(self.kind)} and "
        self.route += _a(self.other)
        self.owner = self.kind if statement.type is None else f"{self.edge} {self.route}"

    def statement(self) -> str:
        about, kind, key = self.about, self.kind, self.about.property
        if about.rule:
            return rule_in_words(about.rule)
        return {
            "mislabelled": f"No {kind} has the traits of {_a(self.other)} in place of its own",
            "new_kind": f"There is no kind {kind}",
            "reversed_edge": f"No {self.edge} runs {self.route}",
            "new_link": f"No {self.edge} runs {self.route}",
            "duplicate_edge": f"No {self.edge} {self.route} is repeated",
            "missing_link": f"Every {kind} has {self._edges('at least')} {self.far_end}",
            "surplus_link": f"No {kind} has {self._edges('more than')} {self.far_end}",
            "missing_label": f"Every {kind} is {_a(self.other)} too",
            "missing_property": f"Every {self.owner} has the property {key}",
            "mistyped_property": f"The {key} of {_a(self.owner)} is {' or '.join(about.types)}",
            "repeated_value": f"The {key} of {_a(self.owner)} is unique",
        }[about.check]

    def violation(
        self, claim: Claim, breach: Breach, failing: int, first: Sequence[str], is_own: bool
    ) -> str:
        """What is wrong with the breach's cases, the first of which are named, and the evidence.

        `failing` also counts the cases that were accepted.
        """
        count = len(breach.cases)
        shown = first[: 2 if count == 2 else 1]
        subject = " and ".join(shown) + (f" and {count - 1:,} more" if count > 2 else "")
        detail = breach.details[0] if breach.details and len(set(breach.details)) == 1 else None
        evidence = self._evidence(breach.tested - failing, breach.tested, is_own)
        before = claim.evidence
        if not (is_own or claim.is_demanded) and before.exceptions:
            evidence += f", and the schema knows of {before.exceptions:,} of {before.cases:,} that did not"
        elif not (is_own or claim.is_demanded) and 2 * failing > breach.tested and self._is_counted:
            evidence += f", where all {before.cases:,} did when the schema was made"
        return f"{subject} {self._fault(count > 1, detail)}; {evidence}."

    @property
    def _is_counted(self) -> bool:
        return self.about.check not in ("mislabelled", "new_kind", "reversed_edge", "new_link")

    def _fault(self, is_plural: bool, detail: Any) -> str:
        about, key = self.about, self.about.property
        has, are, s = ("have", "are", "") if is_plural else ("has", "is", "s")
        if about.check in ("missing_link", "surplus_link"):
            beyond = "fewer than" if about.check == "missing_link" else "more than"
            number = self._edges(beyond) if detail is None else _counted(detail, self.edge)
            return f"{has} {number} {self.far_end}"
        return {
            "mislabelled": f"look{s} like {_a(self.other)}",
            "new_kind": f"{are} of a new kind, {self.kind}",
            "reversed_edge": f"point{s} the wrong way",
            "new_link": f"{are} of a new kind of link",
            "duplicate_edge": f"{are} there more than once",
            "missing_label": f"{are} not labelled {self.other}",
            "missing_property": f"{has} no {key}",
            "mistyped_property": f"{has} {key} as {detail or 'another type'}",
            "repeated_value": f"{'share' if is_plural else 'shares'} {'their' if is_plural else 'its'} {key}",
            "broken_rule": f"{are} expected by a rule, and absent",
        }[about.check]

    def _evidence(self, holding: int, tested: int, is_own: bool) -> str:
        about, most = self.about, f"{holding:,} of {tested:,}"
        if about.check == "mislabelled":
            lacking = f", and no {self._traits(about.lacks, 'or')}" if about.lacks else ""
            return f"such a vertex has {self._traits(about.has, 'and')}{lacking}"
        if about.check == "new_kind":
            return "no other vertex is" if is_own else "the schema has no such kind"
        if about.check == "reversed_edge":
            usual = f"{self.edge}s run from {self.other} to {self.kind}"
            return f"{usual}, and only {tested - holding:,} of {tested:,} the other way" if holding else usual
        if about.check == "new_link":
            if not holding:
                return f"the graph has no other {self.edge}" if is_own else f"the schema has no {self.owner}"
            verb = "runs" if tested - holding == 1 else "run"
            return f"only {tested - holding:,} of {tested:,} {self.edge}s {verb} {self.route}"
        return {
            "duplicate_edge": f"{most} such edges repeat no other",
            "missing_link": f"{most} have {'one' if about.bound == 1 else f'{about.bound:,} or more'}",
            "surplus_link": f"{most} have no more than {'one' if about.bound == 1 else f'{about.bound:,}'}",
            "missing_label": f"{most} are",
            "missing_property": f"{most} have it",
            "mistyped_property": f"{most} have it as {' or '.join(about.types)}",
            "repeated_value": f"{most} have one of their own",
            "broken_rule": f"the rule holds in {most} cases",
        }[about.check]

    def _edges(self, relation: str) -> str:
        if self.about.bound == 1 and relation == "at least":
            return _a(self.edge)
        return f"{relation} {_counted(self.about.bound, self.edge, 'one', '0')}"

    def _traits(self, traits: Sequence[Trait], joint: str) -> str:
        ways = {"out": "outgoing " * self.directed, "in": "incoming ", "property": ""}
        words = [f"{ways[sort]}{name}{' edges' * (sort != 'property')}" for sort, name in traits]
        return f" {joint} ".join(filter(None, (", ".join(words[:-1]), words[-1])))


def _a(noun: str) -> str:
    return f"{'an' if _STARTS_WITH_A_VOWEL.match(noun) else 'a'} {noun}"


def _counted(number: int, noun: str, one: str = "only 1", none: str = "no") -> str:
    return f"{one if number else none} {noun}" if number <= 1 else f"{number:,} {noun}s"
