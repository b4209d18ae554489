"""The statements of a schema, in words."""

from collections.abc import Iterable
from typing import NamedTuple

from graphmdl.model.naming import told_from_a_count
from graphmdl.schema.records import Degrees, Kind, Link, Property, Rule, Schema
from graphmdl.text import counted, plain

_FEW = 0.05  # Up to this share of the vertices may spoil a plain statement, and are counted beside it.
_MOST_OVERLAPS = 3


class Cardinality(NamedTuple):
    """From `least` to `most` edges for each vertex of a kind, but for `exceptions` of them."""

    least: int
    most: int | None
    exceptions: int = 0

    def __str__(self) -> str:
        if self.least == self.most:
            bounds = f"exactly {self.least:,}"
        elif self.most is None:
            bounds = f"at least {self.least:,}"
        else:
            bounds = f"{self.least:,} to {self.most:,}" if self.least else f"at most {self.most:,}"
        return f"{bounds}, but for {self.exceptions:,}" if self.exceptions else bounds


def cardinality(degrees: Degrees, count: int) -> Cardinality:
    """The plainest statement about one end of a link, whose kind has `count` vertices."""
    if degrees.min != degrees.max:
        if (others := count - degrees.at_mode) <= _FEW * count:
            return Cardinality(degrees.mode, degrees.mode, others)
        if 0 < (without := count - degrees.having) <= _FEW * count:
            return Cardinality(1, None, without)
        if degrees.mode == 1 and 0 < (several := degrees.having - degrees.at_mode) <= _FEW * degrees.having:
            return Cardinality(0, 1, several)
    return Cardinality(degrees.min, degrees.max)


def firm_bounds(degrees: Degrees, count: int, exactly: bool = False) -> Cardinality | None:
    """The bounds that are worth enforcing, if any. With `exactly`, only those that hold without exception.

    The widest degrees that happen to occur are no such bounds: of "14 to 50", only "at least 1" is.
    """
    stated = Cardinality(degrees.min, degrees.max) if exactly else cardinality(degrees, count)
    if stated.exceptions or stated.least == stated.most or stated.most == 1:
        return stated
    return Cardinality(1, None) if stated.least else None


def degrees_in_words(degrees: Degrees, count: int) -> str:
    """Such as `exactly 1`, `exactly 1, but for 3`, `14 to 50` or `89% have 1 to 166`."""
    stated = cardinality(degrees, count)
    if stated.least:
        return str(stated._replace(most=stated.most or degrees.max))
    some = f"{share_in_words(degrees.having, count)} {'has' if degrees.having == 1 else 'have'}"
    if stated.exceptions:
        return (
            f"{some} 1, but {stated.exceptions:,} of them {'has' if stated.exceptions == 1 else 'have'} more"
        )
    if degrees.at_mode == degrees.having:
        return f"{some} {degrees.max:,}"
    return f"{some} {'1 to' if degrees.mode == 1 else 'up to'} {degrees.max:,}"


def end_in_words(kind: Kind, degrees: Degrees) -> str:
    """A clause that names the kind: `every Officer has 14 to 50`, or `89% of Location have 1 to 166`."""
    words, name = degrees_in_words(degrees, kind.count), kind_in_words(kind)
    if (stated := cardinality(degrees, kind.count)).least:
        return (
            f"{'the one' if kind.count == 1 else 'each' if stated.exceptions else 'every'} {name} has {words}"
        )
    share, _, rest = words.partition(" ha")
    return f"{share}{' of' * share.endswith('%')} {name} ha{rest}"


def share_in_words(part: int, whole: int) -> str:
    """A percentage where that is telling, and otherwise the two counts."""
    percent = round(100 * part / max(whole, 1))
    return f"{percent}%" if whole >= 100 and part > 1 and 0 < percent < 100 else f"{part:,} of {whole:,}"


def kind_name(kind: Kind) -> str:
    """An inferred kind is put in parentheses, since its name is a description and not a label."""
    return kind.name if kind.label is not None else f"({kind.name})"


def kind_in_words(kind: Kind) -> str:
    """Its name for a place beside a count, where a label such as 7 needs quotes."""
    return told_from_a_count(kind_name(kind))


def arrow(type: str, forward: bool = True, directed: bool = True) -> str:
    shaft = f"-[{type}]-" if type else "--"
    return shaft if not directed else f"{shaft}>" if forward else f"<{shaft}"


def link_in_words(schema: Schema, link: Link) -> str:
    """Such as `Crime -[OCCURRED_AT]-> Location`."""
    source, target = kind_name(schema.kind[link.source]), kind_name(schema.kind[link.target])
    return f"{source} {arrow(link.type, directed=schema.directed)} {target}"


def rule_in_words(rule: Rule) -> str:
    """Such as `x:City <-[hasCity]- y:Country implies x -[cityIn]-> y`."""
    variables = ["x", *[""] * (len(rule.path) - 1), "y"]
    vertices = [
        ":".join(filter(None, (variable, kind))) or "()"
        for variable, kind in zip(variables, rule.kinds, strict=True)
    ]
    steps = (
        f"{arrow(step.type, step.forward)} {vertex}"
        for step, vertex in zip(rule.path, vertices[1:], strict=True)
    )
    return f"{vertices[0]} {' '.join(steps)} implies x {arrow(rule.type)} y"


def evidence_in_words(rule: Rule) -> str:
    return f"{rule.holds:,} of {rule.cases:,}"


def type_in_words(property: Property) -> str:
    return "|".join(property.types)


def property_in_words(property: Property, count: int) -> str:
    """Such as `id STRING unique`, or `note STRING (on 12%)`."""
    unique = " unique" if property.unique and property.holders > 1 else ""
    fill = f" (on {share_in_words(property.holders, count)})" if property.holders < count else ""
    return f"{property.key} {type_in_words(property)}{unique}{fill}"


def nesting_in_words(schema: Schema, kind: Kind) -> str:
    """Such as `within Publication`, or nothing."""
    twins = [name for name in kind.within if schema.kind[name].count == kind.count]
    if twins:
        return f"the same vertices as {told_from_a_count(twins[0])}"
    parts = [f"within {' and '.join(map(told_from_a_count, kind.within))}"] if kind.within else []
    shared = [f"{count:,} also {told_from_a_count(name)}" for name, count in kind.overlaps.items()]
    if len(shared) > _MOST_OVERLAPS:
        shared[_MOST_OVERLAPS:] = [
            f"and some also of {counted(len(shared) - _MOST_OVERLAPS, 'further kind')}"
        ]
    return ", ".join(parts + shared)


def repeats_in_words(link: Link) -> str:
    """Such as `2 loops, 1 edge that repeats another`, or nothing."""
    loops = counted(link.loops, "loop")
    repeats = counted(link.parallel, "edge that repeats another", "edges that repeat another")
    return ", ".join([loops] * bool(link.loops) + [repeats] * bool(link.parallel))


def size_in_words(schema: Schema) -> str:
    """Such as `61,521 vertices of 11 kinds, and 105,840 edges in 18 links`."""
    vertices = f"{counted(schema.vertices, 'vertex', 'vertices')} of {counted(len(schema.kinds), 'kind')}"
    return f"{vertices}, and {counted(schema.edges, 'edge')} in {counted(len(schema.links), 'link')}"


def rules_in_words(schema: Schema) -> str:
    if not schema.rules:
        return "No rule was found by which edges follow from others"
    share = f"{schema.implied_share:.1%}" if schema.implied_share >= 0.0005 else "<0.1%"
    return f"{counted(len(schema.rules), 'rule')}: {share} of the edges follow from the others"


def page_of(lines: Iterable[str]) -> str:
    """The lines as one text. A control character in a name is spelt out, so that it stays on its line."""
    return "".join(f"{line if line.isprintable() else plain(line)}\n" for line in lines)
