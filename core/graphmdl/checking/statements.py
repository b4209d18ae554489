"""The statements that a graph can break, and the evidence behind each."""

import hashlib
import json
import math
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple, Self, get_args

from graphmdl.schema.records import Rule

Check = Literal[
    "mislabelled",
    "new_kind",
    "reversed_edge",
    "new_link",
    "duplicate_edge",
    "missing_link",
    "surplus_link",
    "missing_label",
    "missing_property",
    "mistyped_property",
    "repeated_value",
    "broken_rule",
]
CHECKS: tuple[Check, ...] = get_args(Check)  # Causes come before what they may cause.

# A statement is enforced if, going by the counts, a further case breaks it with no more than this chance.
# One that already has exceptions must do better, since among hundreds of statements some nearly hold by luck.
CHANCE_IF_ALWAYS_TRUE, CHANCE_IF_NEARLY_TRUE = 1 / 20, 1 / 50
FEWEST_CASES = round(0.5 / CHANCE_IF_ALWAYS_TRUE)  # So many cases without an exception establish a statement.
DEVIATIONS = 3  # A count that is so many standard deviations from what chance gives is not due to chance.


class Trait(NamedTuple):
    """Having an outgoing or an incoming edge of a type, or having a property."""

    sort: Literal["out", "in", "property"]
    name: str


class Statement(NamedTuple):
    """What is checked: enough to find its violations in memory, and to write the Cypher that lists them.

    It is about the vertices of `kind`, or else about the edges of `type` between `kind` and `other`.
    """

    check: Check
    kind: str | None = None
    type: str | None = None
    other: str | None = None  # The kind at a link's far end, or the kind that a vertex should have.
    forward: bool = True  # Whether the link leads away from `kind`.
    bound: int = 0  # The fewest or the most edges of the link that a vertex may have.
    property: str | None = None
    types: tuple[str, ...] = ()  # Those that the property's values may have.
    known: tuple[tuple[str, str], ...] = ()  # The ends of the known links that a new one overlaps.
    has: tuple[Trait, ...] = ()  # The traits that give a mislabelled vertex away.
    lacks: tuple[Trait, ...] = ()
    rule: Rule | None = None

    def as_json(self) -> dict[str, Any]:
        stated = {
            name: value for name, value in self._asdict().items() if value != self._field_defaults.get(name)
        }
        if self.rule:
            stated["rule"] = {name: self.rule.as_json()[name] for name in ("from", "type", "path")}
        plain: dict[str, Any] = json.loads(json.dumps(stated))
        return plain

    @classmethod
    def of_json(cls, given: Mapping[str, Any]) -> Self:
        stated = cls(**given)
        return stated._replace(
            types=tuple(stated.types),
            known=tuple((source, target) for source, target in stated.known),
            has=tuple(Trait(*each) for each in stated.has),
            lacks=tuple(Trait(*each) for each in stated.lacks),
            rule=Rule.of_json(given["rule"]) if "rule" in given else None,
        )

    def key(self) -> str:
        """A short hash that stays the same when the counts behind the statement change."""
        stated = self._replace(types=(), known=(), has=(), lacks=()).as_json()
        return hashlib.blake2b(json.dumps(stated, sort_keys=True).encode(), digest_size=6).hexdigest()


class Evidence(NamedTuple):
    """How often a statement was put to the test when the schema was made, and how often it failed."""

    cases: int
    exceptions: int = 0

    @property
    def chance(self) -> float:
        """How likely an exception is, going by all other cases (the Krichevsky-Trofimov estimate)."""
        if not self.exceptions:
            return 0.5 / (self.cases + 1)
        return min((self.exceptions - 0.5) / max(self.cases, 1), 1)

    @property
    def bits(self) -> float:
        """How surprising one exception is."""
        return -math.log2(self.chance)

    @property
    def is_enough(self) -> bool:
        return self.chance <= (CHANCE_IF_NEARLY_TRUE if self.exceptions else CHANCE_IF_ALWAYS_TRUE)

    def further_exceptions(self, cases_now: int) -> int:
        """The most new exceptions that the cases added since would bring at the old rate."""
        growth = max(cases_now - self.cases, 0)
        expected = growth * self.exceptions / max(self.cases, 1)
        return int(expected + DEVIATIONS * math.sqrt(expected * (1 + growth / max(self.cases, 1))))


class Claim(NamedTuple):
    """A statement that the graph is held to."""

    statement: Statement
    evidence: Evidence
    is_demanded: bool = False  # The user wrote it, so it needs no evidence and allows no exception.
