"""What an edit did to the schema. Each schema's statements are counted again in the other graph, since two
schemas may tell the same facts by different kinds, links and rules.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from graphmdl.checking.checker import check_graph
from graphmdl.checking.rules import LEAST_CONFIDENCE
from graphmdl.checking.statements import Evidence, Statement
from graphmdl.checking.survey import Survey
from graphmdl.insight.wording import listed
from graphmdl.model.description import Description
from graphmdl.model.graph import Graph
from graphmdl.schema.records import Property, Rule, Schema
from graphmdl.schema.results import result_schema
from graphmdl.schema.wording import evidence_in_words, kind_name, link_in_words, rule_in_words
from graphmdl.text import counted

Record = dict[str, Any]

_BROKEN = ("missing_link", "surplus_link", "duplicate_edge", "missing_label")
_CLEAR_RISE = 0.1  # In confidence. A rule that only just passed the bar for being chosen is no news.


def schema_changes(old: Description, new: Description, new_names: Mapping[int, str]) -> list[Record]:
    """Each has a `change`, what it is `of`, that thing's `name`, and a sentence as its `text`."""
    if old.graph.directed != new.graph.directed:
        return []
    before, now = result_schema(old), result_schema(new)
    in_new, in_old = Survey(new.graph, before.kinds), Survey(old.graph, now.kinds)
    gone = {link.type for link in before.links} - set(new.graph.edge_labels.values)
    return [
        *_absent(before, in_new, "vanished"),
        *_broken(before, new.graph, new_names, gone),
        *_rules(before, in_new, now, in_old),
        *_absent(now, in_old, "appeared"),
        *_properties(before, now),
    ]


def _record(change: str, of: str, name: str, text: str) -> Record:
    return {"change": change, "of": of, "name": name, "text": text}


def _absent(schema: Schema, other: Survey, change: str) -> Iterator[Record]:
    """The kinds and links of a schema that the other graph lacks."""
    verb = "it had" if change == "vanished" else "it has"
    for kind, size in zip(schema.kinds, other.membership.sets.sizes.tolist(), strict=True):
        if not size:
            vertices = counted(kind.count, "vertex", "vertices")
            yield _record(
                change, "kind", kind.name, f"The kind {kind_name(kind)} {change}: {verb} {vertices}."
            )
    for link in schema.links:
        if not len(other.arcs_of(Statement("new_link", *link[:3]))):
            name = link_in_words(schema, link)
            yield _record(
                change, "link", name, f"The link {name} {change}: {verb} {counted(link.edges, 'edge')}."
            )


def _broken(before: Schema, graph: Graph, names: Mapping[int, str], gone: set[str]) -> Iterator[Record]:
    for each in check_graph(graph, replace(before, rules=()), names=names, knows_properties=False).violations:
        if each.check in _BROKEN and each.about.type not in gone:
            of = "kind" if each.check == "missing_label" else "cardinality"
            yield _record(
                "broke", of, each.statement, f"A {'nesting' if of == 'kind' else of} broke: {each.text}"
            )


def _rules(before: Schema, in_new: Survey, now: Schema, in_old: Survey) -> Iterator[Record]:
    for rule in before.rules:
        recounted, name = _recounted(rule, in_new), rule_in_words(rule)
        was, misses = rule.cases - rule.holds, recounted.cases - recounted.holds
        counts = f"it held in {evidence_in_words(rule)} cases, and now in {evidence_in_words(recounted)}"
        if misses > was + Evidence(rule.cases, was).further_exceptions(recounted.cases):
            yield _record("weakened", "rule", name, f"The rule {name} weakened: {counts}.")
        elif misses < was and recounted.confidence > rule.confidence:
            yield _record("strengthened", "rule", name, f"The rule {name} strengthened: {counts}.")
    for rule in now.rules:
        if _recounted(rule, in_old).confidence < min(LEAST_CONFIDENCE, rule.confidence - _CLEAR_RISE):
            name = rule_in_words(rule)
            yield _record(
                "appeared",
                "rule",
                name,
                f"The rule {name} appeared: it holds in {evidence_in_words(rule)} cases.",
            )


def _recounted(rule: Rule, survey: Survey) -> Rule:
    cases = survey.cases_of(rule)
    return replace(rule, cases=len(cases.sources), holds=int(cases.holds.sum()))


def _properties(before: Schema, now: Schema) -> Iterator[Record]:
    """A result from before schemas were stored knows no properties, so nothing is said of them."""
    if not all(any(kind.properties for kind in schema.kinds) for schema in (before, now)):
        return
    for kind in now.kinds:
        if kind.label is None or kind.name not in before.kind:
            continue
        earlier = before.kind[kind.name]
        olds, news = ({each.key: each for each in version.properties} for version in (earlier, kind))
        keys_of = defaultdict(list)
        for key in sorted(olds.keys() | news.keys()):
            for fate in _fates(olds.get(key), earlier.count, news.get(key), kind.count):
                keys_of[fate].append(key)
        for (change, words), keys in keys_of.items():
            subject = f"The {'properties' if keys[1:] else 'property'} {listed(keys)} of {kind.name}"
            yield _record(change, "property", kind.name, f"{subject} {words}.") | {"keys": keys}


def _fates(
    old: Property | None, old_count: int, new: Property | None, count: int
) -> Iterator[tuple[str, str]]:
    """What became of one property of a kind: each change, and its words."""
    if not new:
        yield "vanished", "vanished"
    elif not old:
        yield "appeared", f"appeared, on {new.holders:,} of {count:,}"
    elif Evidence(old.holders).is_enough:
        if old.holders == old_count and new.holders < count:
            yield "broke", f"went missing from {count - new.holders:,} of {count:,}"
        if old.unique and new.unique is False:
            yield "broke", "stopped being unique"
        if types := [type for type in new.types if type not in old.types]:
            yield "broke", f"got {listed(types)} values"
