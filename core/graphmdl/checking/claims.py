"""What a schema claims: its statements that have enough evidence, and those that its user demands."""

import math
import re
from collections.abc import Iterator, Sequence

from graphmdl.checking.standard import Edits, Place, Standard
from graphmdl.checking.statements import Claim, Evidence, Statement
from graphmdl.schema.records import KEY_TYPES, Degrees, Link, Property

_KEY_WORDS = ("id", "uuid", "guid", "key", "code", "number", "no", "uri", "iri", "email")


def claims_of(standard: Standard) -> list[Claim]:
    """The claims about the schema's kinds and links, and their properties."""
    schema, claims = standard.schema, list[Claim]()
    for kind in sorted(schema.kinds, key=lambda kind: -kind.count):
        if (enforce := standard.edits_at(kind.name).enforce) is not False:
            for wider in kind.within:
                if kind.label is not None and schema.kind[wider].label is not None:
                    statement = Statement("missing_label", kind.name, other=wider)
                    claims.append(Claim(statement, Evidence(kind.count), bool(enforce)))
            about = Statement("missing_property", kind.name)
            claims += _of_properties(standard, (kind.name,), about, kind.properties, kind.count)
    for link in schema.links:
        claims += _of_link(standard, link)
    for name, type, forward, degrees in schema.totals:
        if (edits := standard.edits_at(name, type, None, forward)).enforce is not False:
            end = Statement("missing_link", name, type, forward=forward)
            claims += _of_end(end, degrees, schema.kind[name].count, edits)
    return [claim for claim in claims if claim.is_demanded or claim.evidence.is_enough]


def _of_link(standard: Standard, link: Link) -> Iterator[Claim]:
    schema, place = standard.schema, (link.source, link.type, link.target)
    edits = standard.edits_at(*place)
    if edits.enforce is False:
        return
    about = Statement("duplicate_edge", *place)
    if not edits.duplicates:
        is_demanded = edits.duplicates is False or bool(edits.enforce and not link.parallel)
        yield Claim(about, Evidence(link.edges, link.parallel), is_demanded)
    ends = [(about, link.outgoing)]
    if schema.directed or link.source != link.target:
        ends.append((about._replace(kind=link.target, other=link.source, forward=False), link.incoming))
    for end, degrees in ends:
        own = standard.edits_at(*place, end.forward)
        if edits.enforce and own.enforce is None:
            own = Edits(least=degrees.min, most=degrees.max if own.most is None else own.most)
        if own.enforce is not False:
            yield from _of_end(end, degrees, schema.kind[str(end.kind)].count, own)
    yield from _of_properties(standard, place, about, link.properties, link.edges)


def _of_end(end: Statement, degrees: Degrees, count: int, edits: Edits) -> Iterator[Claim]:
    """A bound is claimed only if nearly all vertices stand at it: the largest count so far is no limit."""
    missing, surplus = end._replace(check="missing_link"), end._replace(check="surplus_link")
    usual = degrees.mode or degrees.max
    at_usual = degrees.at_mode or degrees.having * (degrees.max in (1, degrees.min))
    regularity = Evidence(degrees.having, degrees.having - at_usual)
    if edits.least is None:
        if usual > 1 and Evidence(count, count - at_usual).is_enough:
            yield Claim(
                missing._replace(bound=usual), Evidence(count, (count - at_usual) * (degrees.min < usual))
            )
        else:
            yield Claim(missing._replace(bound=1), Evidence(count, max(count - degrees.having, 0)))
    elif edits.least:
        yield Claim(missing._replace(bound=edits.least), Evidence(0), True)
    if edits.most is None:
        if regularity.is_enough:
            exceptions = regularity.exceptions * (degrees.max > usual)
            yield Claim(surplus._replace(bound=usual), Evidence(degrees.having, exceptions))
    elif math.isfinite(edits.most):
        yield Claim(surplus._replace(bound=int(edits.most)), Evidence(0), True)


def _of_properties(
    standard: Standard, place: Place, owner: Statement, properties: Sequence[Property], count: int
) -> Iterator[Claim]:
    for each in properties:
        edits, about = standard.edits_at(*place, each.key), owner._replace(property=each.key)
        if edits.enforce is False:
            continue
        if edits.required is not False:
            evidence = Evidence(count, max(count - each.holders, 0))
            is_demanded = bool(edits.required or (edits.enforce and each.holders >= count))
            yield Claim(about._replace(check="missing_property"), evidence, is_demanded)
        if each.types:
            yield _of_types(about, each, edits)
        repeats = each.holders - (each.distinct or each.holders * bool(each.unique))
        is_key = each.types.keys() <= KEY_TYPES and (not repeats or _is_called_a_key(each.key))
        if edits.unique or (edits.unique is None and is_key):
            is_demanded = bool(edits.unique or (edits.enforce and not repeats))
            yield Claim(about._replace(check="repeated_value"), Evidence(each.holders, repeats), is_demanded)


def _of_types(about: Statement, found: Property, edits: Edits) -> Claim:
    is_demanded = bool(edits.types_are_stated or edits.enforce)
    usual = {
        name
        for name, count in found.types.items()
        if is_demanded or not Evidence(found.holders, count).is_enough
    } or set(found.types)
    if "FLOAT" in usual or ("FLOAT" in found.types and "INTEGER" in usual):  # Many writers store 2.0 as 2.
        usual |= {"FLOAT", "INTEGER"}
    odd = sum(count for name, count in found.types.items() if name not in usual)
    statement = about._replace(check="mistyped_property", types=tuple(sorted(usual)))
    return Claim(statement, Evidence(found.holders, odd), is_demanded)


def _is_called_a_key(key: str) -> bool:
    """Counts cannot tell a key with a repeat from a name that two people share, so its last word must."""
    words = re.findall("[A-Z]?[a-z]+|[A-Z]+", key)
    return bool(words) and words[-1].lower() in _KEY_WORDS
