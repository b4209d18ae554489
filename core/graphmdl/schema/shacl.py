"""A schema as SHACL shapes in Turtle. The graph that it came from conforms to them.

Only what holds without exception is active. A statement that a few vertices spoil is there too, deactivated.
"""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from urllib.parse import quote

from graphmdl.errors import InputError
from graphmdl.schema import wording
from graphmdl.schema.records import EdgeTest, Kind, Link, Property, RdfTerms, Schema, Total
from graphmdl.spelling import option

_RDF, _XSD = "http://www.w3.org/1999/02/22-rdf-syntax-ns#", "http://www.w3.org/2001/XMLSchema#"
_PROPERTY_GRAPH = "neo4j://graph.schema#"  # Where neosemantics puts the names of a property graph.
_PREFIXES = "@prefix sh: <http://www.w3.org/ns/shacl#> .\n"
_RESOURCE = "sh:nodeKind sh:BlankNodeOrIRI"
# A validator also tests whether a literal is well formed. Of these types, reading it has shown that.
_PARSED_AS = {
    "string": "STRING",
    "integer": "INTEGER",
    "double": "FLOAT",
    "decimal": "FLOAT",
    "boolean": "BOOLEAN",
}

Constraints = list[str]  # Pairs of a predicate and an object, as Turtle.


def schema_shacl(schema: Schema) -> str:
    if not schema.directed:
        raise InputError("SHACL is for directed graphs, and this one is undirected")
    if schema.view.labels or schema.view.types or schema.view.values:
        raise InputError(
            "a validator sees the whole graph, which would not conform to the shapes of a view: "
            f"for SHACL, go without {option('labels')}, {option('types')} and {option('values')}"
        )
    writer = _Writer(schema)
    return "\n".join([_PREFIXES, *(shape for kind in schema.kinds for shape in writer.shapes_of(kind))])


class _Writer:
    def __init__(self, schema: Schema) -> None:
        self.schema, self.terms = schema, schema.rdf or RdfTerms({}, {}, _RDF + "type", [])
        self.links_at: defaultdict[tuple[str, bool], list[Link]] = defaultdict(list)
        self.links_of: defaultdict[str, list[Link]] = defaultdict(list)
        for link in schema.links:
            self.links_at[link.source, True].append(link)
            self.links_at[link.target, False].append(link)
            self.links_of[link.type].append(link)
        self.holders_of: defaultdict[str, list[str]] = defaultdict(list)
        for kind in schema.kinds:
            for each in kind.properties:
                self.holders_of[each.key].append(kind.name)

    def shapes_of(self, kind: Kind) -> Iterator[str]:
        """The shape of a kind, and where `sh:class` does not say who is of it, a shape that does."""
        if not self._is_nameable(kind):
            return
        if not self._is_class(kind):
            yield _statement(_own_iri("kind", kind), ["a sh:NodeShape", *self._definition(kind)])
        constraints = [
            *(shape for each in kind.properties for shape in self._of_property(kind, each)),
            *(
                shape
                for outgoing in (True, False)
                for link in self.links_at[kind.name, outgoing]
                for shape in self._of_link(link, outgoing)
            ),
            *(
                shape
                for each in self.schema.totals
                if each.kind == kind.name
                for shape in self._of_total(each)
            ),
        ]
        if not constraints or not (target := self._target(kind)):
            return
        if not self._is_class(kind):
            body = " ;\n        ".join(constraints)
            constraints = [f"sh:or ( [ sh:not {_own_iri('kind', kind)} ] [\n        {body} ] )"]
        yield _statement(_own_iri("shape", kind), ["a sh:NodeShape", target, *constraints])

    def _iri(self, name: str) -> str:
        return _bracketed(self.terms.iris.get(name, _PROPERTY_GRAPH + quote(name, safe="")))

    def _is_nameable(self, kind: Kind) -> bool:
        """A class that is a blank node has no IRI."""
        return kind.label is None or not self.schema.rdf or kind.label in self.terms.iris

    def _is_class(self, kind: Kind) -> bool:
        """Whether SHACL's instances of its class are just its vertices."""
        is_typed = kind.label is not None and self.terms.type_predicate == _RDF + "type"
        return is_typed and kind.name not in self.terms.wider_classes

    def _target(self, kind: Kind) -> str | None:
        if kind.test:
            return f"sh:target{'Subjects' if kind.test.forward else 'Objects'}Of {self._iri(kind.test.type)}"
        if kind.label is None:
            return None
        if self.terms.type_predicate == _RDF + "type":
            return f"sh:targetClass {self._iri(kind.label)}"
        return f"sh:targetSubjectsOf {_bracketed(self.terms.type_predicate)}"

    def _definition(self, kind: Kind) -> Constraints:
        typed = f"sh:path {_bracketed(self.terms.type_predicate)}"
        if kind.label is not None:
            return [_property([typed, f"sh:hasValue {self._iri(kind.label)}"])]
        constraints = [_RESOURCE, *[_property([typed, "sh:maxCount 0"])] * bool(self.terms.type_predicate)]
        for other in self.schema.kinds:
            if other.test:
                count = "sh:qualifiedMinCount 1" if other is kind else "sh:qualifiedMaxCount 0"
                constraints.append(_property([self._path(other.test), _qualified(_RESOURCE), count]))
            if other is kind:
                break
        return constraints

    def _path(self, test: EdgeTest) -> str:
        iri = self._iri(test.type)
        return f"sh:path {iri}" if test.forward else f"sh:path [ sh:inversePath {iri} ]"

    def _is_of(self, kind: Kind) -> str:
        return (
            f"sh:class {self._iri(kind.name)}"
            if self._is_class(kind)
            else f"sh:node {_own_iri('kind', kind)}"
        )

    def _of_property(self, kind: Kind, held: Property) -> Iterator[str]:
        constraints = ["sh:minCount 1"] * (held.holders == kind.count)
        if not any(self.schema.may_share(kind.name, link.source) for link in self.links_of[held.key]):
            constraints += ["sh:maxCount 1"] * ("LIST" not in held.types)
            constraints.append(self._datatype(held) or "sh:nodeKind sh:Literal")
        if constraints:
            yield _property([f"sh:path {self._iri(held.key)}", *constraints])

    def _datatype(self, held: Property) -> str | None:
        kinds = self.terms.literal_kinds.get(held.key, ())
        if kinds and all(each.startswith("@") for each in kinds):
            return f"sh:datatype <{_RDF}langString>"
        if len(kinds) == 1 and _PARSED_AS.get(kinds[0].removeprefix(_XSD)) == wording.type_in_words(held):
            return f"sh:datatype <{kinds[0]}>"
        return None

    def _of_link(self, link: Link, outgoing: bool) -> Iterator[str]:
        ends = (link.source, link.target) if outgoing else (link.target, link.source)
        kind, other = map(self.schema.kind.__getitem__, ends)
        if not self._is_nameable(other):
            return
        degrees, path = (
            link.outgoing if outgoing else link.incoming,
            self._path(EdgeTest(link.type, outgoing)),
        )
        rivals = [
            each
            for each in self.links_of[link.type]
            if self.schema.may_share(kind.name, each.source if outgoing else each.target)
        ]
        has_literals = outgoing and kind.name in self.holders_of[link.type]
        is_alone = len(rivals) == 1 and not has_literals

        def counted(bounds: wording.Cardinality) -> Constraints:
            return _counted(path, bounds, None if is_alone else self._is_of(other))

        if exact := wording.firm_bounds(degrees, kind.count, exactly=True):
            yield _property(counted(exact) + [self._is_of(other)] * is_alone)
        elif is_alone and outgoing:
            yield _property([path, self._is_of(other)])
        if outgoing and not (is_alone or has_literals) and link is self._first_from(kind, rivals):
            yield from self._range(path, rivals)
        if (nearly := wording.firm_bounds(degrees, kind.count)) and nearly.exceptions:
            yield _deactivated(counted(nearly), nearly)

    def _of_total(self, total: Total) -> Iterator[str]:
        count, path = self.schema.kind[total.kind].count, self._path(EdgeTest(total.type, total.forward))
        if exact := wording.firm_bounds(total.degrees, count, exactly=True):
            yield _property(_counted(path, exact, _RESOURCE))
        if (nearly := wording.firm_bounds(total.degrees, count)) and nearly.exceptions:
            yield _deactivated(_counted(path, nearly, _RESOURCE), nearly)

    @staticmethod
    def _first_from(kind: Kind, links: Sequence[Link]) -> Link:
        return next(link for link in links if link.source == kind.name)

    def _range(self, path: str, links: Sequence[Link]) -> Iterator[str]:
        """Each value is of a kind that one of these links leads to."""
        kinds = [self.schema.kind[name] for name in dict.fromkeys(link.target for link in links)]
        if all(map(self._is_nameable, kinds)):
            yield _property([path, f"sh:or ( {' '.join(f'[ {self._is_of(kind)} ]' for kind in kinds)} )"])


def _bracketed(iri: str) -> str:
    return "<" + "".join(quote(c) if c <= " " or c in '<>"{}|^`\\' else c for c in iri) + ">"


def _own_iri(role: str, kind: Kind) -> str:
    return f"<urn:graphmdl:{role}:{quote(kind.name, safe='')}>"


def _qualified(constraint: str) -> str:
    return f"sh:qualifiedValueShape [ {constraint} ]"


def _counted(path: str, bounds: wording.Cardinality, only: str | None) -> Constraints:
    """Bounds on the number of a path's values, or of those that meet the constraint `only`."""
    least, most = ("qualifiedMin", "qualifiedMax") if only else ("min", "max")
    counts = [f"sh:{least}Count {bounds.least}"] * bool(bounds.least)
    counts += [f"sh:{most}Count {bounds.most}"] * (bounds.most is not None)
    return [path, *([_qualified(only)] if only else []), *counts]


def _deactivated(constraints: Constraints, bounds: wording.Cardinality) -> str:
    note = f"sh:description {json.dumps(f'In the graph that was read: {bounds}.')}"
    return _property([*constraints, "sh:deactivated true", "sh:severity sh:Warning", note])


def _property(constraints: Constraints) -> str:
    return f"sh:property [ {' ; '.join(constraints)} ]"


def _statement(subject: str, constraints: Constraints) -> str:
    return f"{subject}\n    " + " ;\n    ".join(constraints) + " .\n"
