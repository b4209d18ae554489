"""Queries that list a statement's violations, as `graphmdl.checking.survey` finds them in memory.

Each returns one row for each vertex involved, as the node `n`. It needs no parameter, and it states the
condition and not the vertices, so it lists what is wrong when it is run.
"""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any

from graphmdl.checking.statements import Statement, Trait
from graphmdl.schema.properties import LONGEST_COMPARED
from graphmdl.schema.records import Kind, Rule, Schema
from graphmdl_cypher.matching import Scope, has_label
from graphmdl_cypher.names import ANY_OWN_LABEL, literal
from graphmdl_cypher.schema.queries import SchemaQueries

# How `valueType` begins for the types that a schema names differently.
_VALUE_TYPES = {
    "DATE_TIME": "ZONED DATETIME",
    "LOCAL_DATE_TIME": "LOCAL DATETIME",
    "TIME": "ZONED TIME",
    "LOCAL_TIME": "LOCAL TIME",
}


def with_queries(verdict: Mapping[str, Any], scope: Scope | None = None) -> dict[str, Any]:
    """The JSON of a verdict, with the `cypher` that lists the vertices of each of its violations.

    Parameters
    ----------
    verdict : what `as_json()` gives of the result of `graphmdl.check`.
    scope : where the queries look, as `Client.scope` gives it. By default, at a whole database.

    Examples
    --------
    >>> verdict = graphmdl_service.with_queries(graphmdl.check("examples/railway.ttl").as_json())
    >>> verdict["violations"][0]["cypher"].startswith("MATCH")
    True
    """
    kinds = tuple(map(Kind.of_json, verdict["kinds"]))
    queries = _ViolationQueries(Schema(verdict["directed"], 0, 0, kinds, (), ()), scope)
    violations = [
        {**each, "cypher": queries.of(Statement.of_json(each["about"]))} for each in verdict["violations"]
    ]
    return {**verdict, "violations": violations}


class _ViolationQueries(SchemaQueries):
    def of(self, statement: Statement) -> str:
        if statement.rule:
            return self._of_rule(statement.rule)
        if statement.type is None or statement.check in ("missing_link", "surplus_link"):
            return self._of_vertices(statement)
        return self._of_edges(statement)

    def _of_rule(self, rule: Rule) -> str:
        # Kinds that had no vertex in common when the schema was made may have one now.
        places = combinations(zip(["x", *"ab"[: len(rule.path) - 1], "y"], rule.kinds, strict=True), 2)
        apart = [
            f"{a} <> {b}" for (a, one), (b, other) in places if one != other and None not in (one, other)
        ]
        cases = self.rule_cases(rule, [*apart, f"NOT {self.has_edge(rule.type)}"])
        return f"{cases}\nUNWIND [x, y] AS n RETURN DISTINCT n"

    def _of_vertices(self, statement: Statement) -> str:
        node, tests = self.node("n", statement.kind)
        if statement.type is not None:
            far, far_tests = self._far_end(statement.other)
            edges = _pattern(f"(n){self.arrow(statement.type, statement.forward)}{far}", far_tests)
            if statement.check == "missing_link" and statement.bound == 1:
                tests.append(f"NOT EXISTS {edges}")
            else:
                tests.append(
                    f"COUNT {edges} {'<' if statement.check == 'missing_link' else '>'} {statement.bound}"
                )
        elif statement.other is not None:
            tests.append(f"NOT {self._is_of('n', statement.other)}")
        tests += (self._having(trait, True) for trait in statement.has)
        tests += (self._having(trait, False) for trait in statement.lacks)
        match = self.match(node, [*tests, *self._property_tests(statement, "n")])
        if statement.check == "repeated_value":
            return f"{match}\n{self._sharers(statement, 'n', 'n')} AS n RETURN n"
        return f"{match}\nRETURN n"

    def _of_edges(self, statement: Statement) -> str:
        (source, tests), (target, more) = self.node("a", statement.kind), self.node("b", statement.other)
        arrow = self.arrow(str(statement.type))
        if arrow.startswith("-[:"):  # Any other already binds `r`.
            arrow = f"-[r{arrow[2:]}"
        for ends in statement.known:
            for one, other in [ends] if self.schema.directed else [ends, ends[::-1]]:
                more.append(f"NOT ({self._is_of('a', one)} AND {self._is_of('b', other)})")
        lines = [self.match(source + arrow + target, [*tests, *more, *self._property_tests(statement, "r")])]
        if statement.check == "duplicate_edge":
            lines.append("WITH a, b, count(DISTINCT r) AS copies WHERE copies > 1")
        if statement.check == "repeated_value":
            lines.append(f"{self._sharers(statement, 'r', 'DISTINCT r')} AS r")
            lines.append("WITH startNode(r) AS a, endNode(r) AS b")
        return "\n".join([*lines, "UNWIND [a, b] AS n RETURN DISTINCT n"])

    def _property_tests(self, statement: Statement, owner: str) -> list[str]:
        if statement.property is None:
            return []
        value = self.property(statement.property, owner)
        if statement.check == "missing_property":
            return [f"{value} IS NULL"]
        if statement.check == "mistyped_property":
            # Unlike `IS ::`, `valueType` also works for the types that Cypher 5 cannot name.
            starts = (
                _VALUE_TYPES.get(name, name) + ("<" if name in ("LIST", "VECTOR") else " ")
                for name in statement.types
            )
            tests = (f"NOT valueType({value}) STARTS WITH {literal(start)}" for start in starts)
            return [f"{value} IS NOT NULL", *tests]
        return [f"NOT {value} IS :: LIST<ANY>", f"size(toStringOrNull({value})) <= {LONGEST_COMPARED}"]

    def _sharers(self, statement: Statement, owner: str, collected: str) -> str:
        """Clauses that end in `UNWIND sharers`: the owners whose value another one has too."""
        value = self.property(str(statement.property), owner)
        return (
            f"WITH {value} AS value, collect({collected}) AS sharers WHERE size(sharers) > 1\nUNWIND sharers"
        )

    def _is_of(self, variable: str, kind: str) -> str:
        label = self.schema.kind[kind].label
        if label is not None and isinstance(real := self.scope.view.meaning(label), str):
            return has_label(variable, self.scope.name(real))
        return f"EXISTS {_pattern(*self.node(variable, kind))}"

    def _far_end(self, kind: str | None) -> tuple[str, list[str]]:
        """Of our own nodes, only a loaded one can be at the end of a user's type of edge."""
        node, tests = self.node("m", kind)
        return node, ["NOT m:MdlVertex" if test == f"NOT m:{ANY_OWN_LABEL}" else test for test in tests]

    def _having(self, trait: Trait, wanted: bool) -> str:
        if trait.sort == "property":
            return f"{self.property(trait.name)} IS {'NOT ' * wanted}NULL"
        far, tests = self._far_end(None)
        edge = f"(n){self.arrow(trait.name, trait.sort == 'out')}{far}"
        return f"{'NOT ' * (not wanted)}EXISTS {_pattern(edge, tests)}"


def _pattern(path: str, conditions: Sequence[str]) -> str:
    """The braces of an EXISTS or a COUNT."""
    return f"{{ {path} WHERE {' AND '.join(conditions)} }}" if conditions else f"{{ {path} }}"
