"""What a schema states, and its JSON. It holds names and counts, and none of the data's values."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self, TypeVar

from graphmdl.errors import InputError
from graphmdl.model.view import View

FORMAT = 1
MOST_COMPARED_KINDS = 64  # Overlaps are stated among this many of the largest kinds.
LEAST_CONFIDENCE = 0.8  # Of a rule.
KEY_TYPES = frozenset({"STRING", "INTEGER"})  # Other values, such as measurements and times, differ by luck.

Json = Mapping[str, Any]
Value = TypeVar("Value")
_VIEW_LISTS = "values", "labels", "types"
_NOUNS = {int: "a whole number", str: "a text", bool: "true or false", list: "a list", dict: "an object"}


class Property(NamedTuple):
    """One key of a kind's vertices, or of a link's edges."""

    key: str
    holders: int  # How many have it. In the file this is `count`.
    types: Mapping[str, int]  # How many of its values have each type, by the names that Cypher uses.
    unique: bool | None  # None where some value is a list or a long text, which are not compared.
    distinct: int | None = None

    def as_json(self) -> dict[str, Any]:
        return {"count" if name == "holders" else name: value for name, value in self._asdict().items()}

    @classmethod
    def of_json(cls, given: Json) -> Self:
        types = _required(given, "types", dict)
        return cls(
            _required(given, "key", str),
            _required(given, "count", int),
            {name: _required(types, name, int) for name in types},
            _optional(given, "unique", bool),
            _optional(given, "distinct", int),
        )


class EdgeTest(NamedTuple):
    """A vertex meets this test if it has an outgoing (`forward`) or else an incoming edge of the type."""

    type: str
    forward: bool


@dataclass(frozen=True)
class Kind:
    """The vertices that have one label, or else the unlabelled ones that meet this test and no earlier one.

    A kind with neither label nor test takes the unlabelled vertices that are left.
    """

    name: str
    label: str | None
    test: EdgeTest | None
    count: int
    within: tuple[str, ...] = ()  # The smallest kinds that hold all of its vertices.
    overlaps: Mapping[str, int] = field(default_factory=dict)  # Vertices shared with kinds that do not nest.
    properties: tuple[Property, ...] = ()

    def as_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "label": self.label,
            **({"test": self.test._asdict()} if self.test else {}),
            "count": self.count,
            "within": list(self.within),
            "overlaps": dict(self.overlaps),
            "properties": [each.as_json() for each in self.properties],
        }

    @classmethod
    def of_json(cls, given: Json) -> Self:
        test, overlaps = _optional(given, "test", dict), _optional(given, "overlaps", dict) or {}
        return cls(
            _required(given, "name", str),
            _optional(given, "label", str),
            EdgeTest(_required(test, "type", str), _required(test, "forward", bool)) if test else None,
            _required(given, "count", int),
            tuple(map(str, _optional(given, "within", list) or ())),
            {name: _required(overlaps, name, int) for name in overlaps},
            _properties(given),
        )


class Degrees(NamedTuple):
    """How many edges of a link the vertices of the kind at one end have. Parallel edges count."""

    having: int  # The vertices with at least one.
    min: int  # Over all vertices of the kind, so 0 unless all have one.
    max: int
    mode: int = 0  # The commonest number among those that have any.
    at_mode: int = 0  # The vertices with just that number.

    def as_json(self) -> dict[str, Any]:
        """`seen` repeats the bounds, so that a check can tell where a person has edited them."""
        return {**self._asdict(), "seen": [self.min, self.max]}

    @classmethod
    def of_json(cls, given: Json) -> Self:
        stated = (_required(given, name, int) for name in ("having", "min", "max"))
        return cls(*stated, *(_optional(given, name, int) or 0 for name in ("mode", "at_mode")))


class Link(NamedTuple):
    """The edges of one type from one kind to another. Where kinds overlap, an edge may be in several."""

    source: str
    type: str
    target: str
    edges: int
    outgoing: Degrees
    incoming: Degrees
    parallel: int = 0  # The edges that repeat another between the same two vertices.
    loops: int = 0
    properties: tuple[Property, ...] = ()

    def as_json(self) -> dict[str, Any]:
        return {
            "from": self.source,
            "type": self.type,
            "to": self.target,
            "edges": self.edges,
            "out": self.outgoing.as_json(),
            "in": self.incoming.as_json(),
            "parallel": self.parallel,
            "loops": self.loops,
            "properties": [each.as_json() for each in self.properties],
        }

    @classmethod
    def of_json(cls, given: Json) -> Self:
        return cls(
            _required(given, "from", str),
            _required(given, "type", str),
            _required(given, "to", str),
            _required(given, "edges", int),
            Degrees.of_json(_required(given, "out", dict)),
            Degrees.of_json(_required(given, "in", dict)),
            _optional(given, "parallel", int) or 0,
            _optional(given, "loops", int) or 0,
            _properties(given),
        )


class Total(NamedTuple):
    """The outgoing (`forward`) or else the incoming edges of one type at a kind, to whichever other kinds."""

    kind: str
    type: str
    forward: bool
    degrees: Degrees

    def as_json(self) -> dict[str, Any]:
        return {"kind": self.kind, "type": self.type, "forward": self.forward, **self.degrees.as_json()}

    @classmethod
    def of_json(cls, given: Json) -> Self:
        names = _required(given, "kind", str), _required(given, "type", str)
        return cls(*names, _required(given, "forward", bool), Degrees.of_json(given))


class Step(NamedTuple):
    """Along an edge of this type, or against it, to a vertex of a kind. None stands for any vertex."""

    type: str
    forward: bool
    to: str | None = None


MOST_STEPS = 3


@dataclass(frozen=True)
class Rule:
    """Where the path leads from x to y through distinct vertices, x has an edge of the type to y."""

    source: str | None  # The kind of x.
    type: str
    path: tuple[Step, ...]
    cases: int = 0  # The distinct pairs that the path joins.
    holds: int = 0  # The pairs among them that have the edge.
    bits: int = 0  # What it takes off the description, beyond the rules before it.
    implies: int = 0  # The edges that it could rebuild, beyond those of the rules before it.

    @property
    def kinds(self) -> tuple[str | None, ...]:
        """The kind of each vertex of the path."""
        return (self.source, *(step.to for step in self.path))

    @property
    def confidence(self) -> float:
        return self.holds / max(self.cases, 1)

    def as_json(self) -> dict[str, Any]:
        return {
            "from": self.source,
            "type": self.type,
            "path": [step._asdict() for step in self.path],
            "cases": self.cases,
            "holds": self.holds,
            "bits": self.bits,
            "implies": self.implies,
        }

    @classmethod
    def of_json(cls, given: Json) -> Self:
        path = tuple(
            Step(_required(step, "type", str), _required(step, "forward", bool), _optional(step, "to", str))
            for step in _required(given, "path", list)
        )
        if not 1 <= len(path) <= MOST_STEPS:
            raise InputError(f"a rule's path has 1 to {MOST_STEPS} steps, not {len(path)}")
        counts = (_optional(given, name, int) or 0 for name in ("cases", "holds", "bits", "implies"))
        return cls(_optional(given, "from", str), _required(given, "type", str), path, *counts)


class RdfTerms(NamedTuple):
    """What the names in the schema of an RDF graph stand for."""

    iris: Mapping[str, str]  # Of each label, type and key.
    literal_kinds: Mapping[str, list[str]]  # Of each key: its datatype IRIs, and its language tags as `@en`.
    type_predicate: str  # The IRI that gave the labels, or nothing.
    wider_classes: list[str]  # The kinds whose subclasses have instances that lack the label.

    @classmethod
    def of_json(cls, given: Json) -> Self:
        iris, literals = _required(given, "iris", dict), _required(given, "literal_kinds", dict)
        return cls(
            {name: _required(iris, name, str) for name in iris},
            {key: list(map(str, _required(literals, key, list))) for key in literals},
            _required(given, "type_predicate", str),
            _required(given, "wider_classes", list),
        )


@dataclass(frozen=True, repr=False)
class Schema:
    """Statements that are true of a whole graph, each with an exact count.

    Labelled kinds come first, the largest leading, and then the inferred ones in the order of their tests.
    Links come by size, and rules by the bits that they save. An undirected graph has no rules.
    """

    directed: bool
    vertices: int
    edges: int
    kinds: tuple[Kind, ...]
    links: tuple[Link, ...]
    rules: tuple[Rule, ...]
    rdf: RdfTerms | None = None
    totals: tuple[Total, ...] = ()
    view: View = field(default_factory=View)  # Through which the graph was seen.

    def seen_through(self, view: View) -> Self:
        """The schema, noting the view of its graph. How vertices are named is of no concern to it."""
        return replace(self, view=replace(view, name_by=()))

    @cached_property
    def kind(self) -> Mapping[str, Kind]:
        """The kinds by name."""
        return {kind.name: kind for kind in self.kinds}

    def around(self, name: str) -> set[str]:
        """A kind, and all kinds that it lies within."""
        found, waiting = set(), [name]
        while waiting:
            found.add(name := waiting.pop())
            waiting += set(self.kind[name].within) - found
        return found

    def own_properties(self, kind: Kind) -> list[Property]:
        """The properties of a kind, without those of which a kind around it already says the same."""

        def claims(owner: Kind, each: Property) -> tuple[object, ...]:
            is_unique = bool(each.unique and each.holders > 1)
            return each.key, each.holders == owner.count, is_unique, frozenset(each.types)

        parents = map(self.kind.__getitem__, kind.within)
        stated = {claims(parent, each) for parent in parents for each in parent.properties}
        return [each for each in kind.properties if claims(kind, each) not in stated]

    def may_share(self, one: str, other: str) -> bool:
        """Whether two kinds can have a vertex in common. Where the schema does not tell, they can."""
        if self.kind[one].label is None or self.kind[other].label is None:
            return one == other
        around_one, around_other = self.around(one), self.around(other)
        if one in around_other or other in around_one or not self._compared.issuperset((one, other)):
            return True
        twins = (name for name in around_one if self.kind[name].count == self.kind[one].count)
        other_twins = {name for name in around_other if self.kind[name].count == self.kind[other].count}
        return any(name in other_twins or other_twins & self.kind[name].overlaps.keys() for name in twins)

    @cached_property
    def _compared(self) -> set[str]:
        return {kind.name for kind in self.kinds[:MOST_COMPARED_KINDS]}

    @property
    def implied_share(self) -> float:
        """The fraction of the edges that the rules could rebuild from the others."""
        return sum(rule.implies for rule in self.rules) / max(self.edges, 1)

    def as_json(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "directed": self.directed,
            "vertices": self.vertices,
            "edges": self.edges,
            **({"view": _view_as_json(self.view)} if self.view != View() else {}),
            "kinds": [kind.as_json() for kind in self.kinds],
            "links": [link.as_json() for link in self.links],
            "totals": [total.as_json() for total in self.totals],
            "rules": [rule.as_json() for rule in self.rules],
            **({"rdf": self.rdf._asdict()} if self.rdf else {}),
        }

    @classmethod
    def of_json(cls, given: Json) -> Self:
        """Read what `as_json` wrote. People edit these files, so each mistake gets a message."""
        if (format := _required(given, "format", int)) != FORMAT:
            raise InputError(
                f"the schema has format {format} and this release reads {FORMAT}: upgrade graphmdl"
            )
        schema = cls(
            _optional(given, "directed", bool) is not False,
            _optional(given, "vertices", int) or 0,
            _optional(given, "edges", int) or 0,
            tuple(map(Kind.of_json, _required(given, "kinds", list))),
            tuple(map(Link.of_json, _required(given, "links", list))),
            tuple(map(Rule.of_json, _optional(given, "rules", list) or ())),
            RdfTerms.of_json(given["rdf"]) if given.get("rdf") else None,
            tuple(map(Total.of_json, _optional(given, "totals", list) or ())),
            _view_of_json(_optional(given, "view", dict) or {}),
        )
        if len(schema.kind) < len(schema.kinds):
            raise InputError("two kinds of the schema have the same name")
        labels = [kind.label for kind in schema.kinds if kind.label is not None]
        if len(set(labels)) < len(labels):
            raise InputError("two kinds of the schema have the same label")
        named = {name for link in schema.links for name in (link.source, link.target)}
        named.update(name for rule in schema.rules for name in rule.kinds if name is not None)
        named.update(name for kind in schema.kinds for name in kind.within)
        named.update(total.kind for total in schema.totals)
        if unknown := sorted(named - schema.kind.keys()):
            raise InputError(f"the schema refers to {unknown[0]!r}, which is not among its kinds")
        return schema

    def __repr__(self) -> str:
        return f"<Schema: {len(self.kinds):,} kinds, {len(self.links):,} links, {len(self.rules):,} rules>"


def _view_as_json(view: View) -> dict[str, Any]:
    return {"keys": view.keys, **{name: list(getattr(view, name)) for name in _VIEW_LISTS}}


def _view_of_json(given: Json) -> View:
    lists = (tuple(_optional(given, name, list) or ()) for name in _VIEW_LISTS)
    return View(bool(_optional(given, "keys", bool)), *lists)


def _properties(given: Json) -> tuple[Property, ...]:
    return tuple(map(Property.of_json, _optional(given, "properties", list) or ()))


def _optional(given: Json, key: str, wanted: type[Value]) -> Value | None:
    if not isinstance(given, Mapping):
        raise InputError(f"the schema has {str(given)[:60]} where an object with {key!r} belongs")
    value = given.get(key)
    if value is not None and type(value) is not wanted:
        raise InputError(f"{key!r} must be {_NOUNS[wanted]} in a schema, not {str(value)[:60]!r}")
    if isinstance(value, int) and value < 0:
        raise InputError(f"{key!r} must be 0 or more in a schema, not {value}")
    return value


def _required(given: Json, key: str, wanted: type[Value]) -> Value:
    if (value := _optional(given, key, wanted)) is None:
        raise InputError(f"the schema lacks {key!r} in {str(dict(given))[:60]}")
    return value
