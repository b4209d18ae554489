"""Queries that list where a statement of a schema fails. They need no parameters."""

from collections.abc import Sequence
from itertools import combinations

from graphmdl.model.view import PropertyTest
from graphmdl.schema.records import EdgeTest, Kind, Link, Rule, Schema
from graphmdl_cypher.matching import Scope, has_label
from graphmdl_cypher.names import ANY_OWN_LABEL, identifier, literal, property_of


class SchemaQueries:
    """Cypher about the kinds of one schema, within one graph of a database."""

    def __init__(self, schema: Schema, scope: Scope | None = None) -> None:
        self.schema, self.scope = schema, scope or Scope()

    def rule_failures(self, rule: Rule) -> str:
        """One row for each pair `x`, `y` that the rule's path joins and that lacks the rule's edge."""
        return f"{self.rule_cases(rule, [f'NOT {self.has_edge(rule.type)}'])}\nRETURN DISTINCT x, y"

    def rule_cases(self, rule: Rule, conditions: Sequence[str] = ()) -> str:
        """The clauses that bind `x` and `y` to the ends of each walk along a rule's path."""
        variables = ["x", *"ab"[: len(rule.path) - 1], "y"]
        nodes = [self.node(variable, kind) for variable, kind in zip(variables, rule.kinds, strict=True)]
        arrows = ["", *(self.arrow(step.type, step.forward, f"r{at}") for at, step in enumerate(rule.path))]
        path = "".join(arrow + node for arrow, (node, _) in zip(arrows, nodes, strict=True))
        apart = [
            f"{one} <> {other}"
            for (one, kind), (other, other_kind) in combinations(zip(variables, rule.kinds, strict=True), 2)
            if kind is None or other_kind is None or self.schema.may_share(kind, other_kind)
        ]
        return self.match(path, [*(test for _, tests in nodes for test in tests), *apart, *conditions])

    def has_edge(self, type: str) -> str:
        return f"EXISTS {{ (x){self.arrow(type)}(y) }}"

    def degree_failures(self, link: Link, outgoing: bool, least: int, most: int | None) -> str:
        """The vertices `n` at one end of a link that have too few or too many of its `edges`."""
        node, tests = self.node("n", link.source if outgoing else link.target)
        if least == most:
            wrong = f"edges <> {least}"
        else:
            wrong = " OR ".join([f"edges < {least}"] * bool(least) + [f"edges > {most}"] * (most is not None))
        counted = f"WITH n, {self.degree(link, outgoing)} AS edges WHERE {wrong}"
        return f"{self.match(node, tests)}\n{counted}\nRETURN n, edges"

    def degree(self, link: Link, outgoing: bool) -> str:
        """An expression for the number of a link's edges at the vertex `n`."""
        other, tests = self.node("m", link.target if outgoing else link.source)
        return f"COUNT {{ (n){self.arrow(link.type, outgoing)}{other}{_where(tests)} }}"

    def missing_property(self, kind: Kind, key: str) -> str:
        node, tests = self.node("n", kind.name)
        return f"{self.match(node, [*tests, f'{self.property(key)} IS NULL'])}\nRETURN n"

    def property(self, key: str, variable: str = "n") -> str:
        return property_of(variable, self.scope.name(key))

    def match(self, pattern: str, conditions: Sequence[str]) -> str:
        """A MATCH, after the clause that finds a loaded graph's present version."""
        lines = [f"MATCH {pattern}", _where(conditions).strip()]
        if self.scope.loaded is not None:
            name = literal(self.scope.loaded)
            lines.insert(0, f"MATCH (graph:MdlGraph {{name: {name}}}) WITH graph.version AS version")
        return "\n".join(filter(None, lines))

    def node(self, variable: str, kind: str | None) -> tuple[str, list[str]]:
        """A node pattern, and the conditions that make it a vertex of the kind. None is any kind."""
        scope, label = self.scope, None if kind is None else self.schema.kind[kind].label
        meaning = None if label is None else scope.view.meaning(label)
        shown, tests = "", []
        if isinstance(meaning, PropertyTest):
            tests.append(f"{literal(meaning.value)} IN [] + {self.property(meaning.key, variable)}")
        elif meaning is not None and (name := identifier(scope.name(meaning))):
            shown = f":{name}"
        elif meaning is not None:
            tests.append(has_label(variable, scope.name(meaning)))
        elif kind is not None:
            tests += self._inferred(variable, self.schema.kind[kind])
        has_real_label = isinstance(meaning, str)
        if scope.view.labels and not (has_real_label and meaning in scope.view.labels):
            tests.append(
                f"({' OR '.join(has_label(variable, scope.name(each)) for each in scope.view.labels)})"
            )
        if scope.loaded is not None:
            return f"({variable}{shown or ':MdlVertex'} {{_mdl_version: version}})", tests
        if scope.attached and not (kind is not None and label is None):
            tests.append(f"NOT {variable}:{'MdlVertex' if has_real_label else ANY_OWN_LABEL}")
        return f"({variable}{shown})", tests

    def arrow(self, type: str, forward: bool = True, variable: str = "r") -> str:
        stored = self.scope.type(type)
        name = identifier(stored)
        body = f"[:{name}]" if name else f"[{variable} WHERE type({variable}) = {literal(stored)}]"
        return f"-{body}-" if not self.schema.directed else f"-{body}->" if forward else f"<-{body}-"

    def _inferred(self, variable: str, kind: Kind) -> list[str]:
        """It has no label, meets the kind's test, and meets no earlier one."""
        own = "[]" if self.scope.attached else "['MdlVertex']"
        tests = [f"all(label IN labels({variable}) WHERE label IN {own})"]
        tests += (f"{self.property(key, variable)} IS NULL" for key in self.scope.view.values)
        for other in self.schema.kinds:
            if other.test and other is kind:
                return [*tests, self._meets(variable, other.test)]
            if other.test:
                tests.append(f"NOT {self._meets(variable, other.test)}")
        return tests

    def _meets(self, variable: str, test: EdgeTest) -> str:
        return f"EXISTS {{ ({variable}){self.arrow(test.type, test.forward, 'test')}() }}"


def _where(conditions: Sequence[str]) -> str:
    return f" WHERE {' AND '.join(conditions)}" if conditions else ""
