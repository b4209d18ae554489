"""What a graph has and its schema lacks: new kinds of vertex, new kinds of link, and reversed edges.

A graph's own schema lacks nothing. There, a kind or link counts as new if it is a lone stray.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from graphmdl.checking.standard import Standard
from graphmdl.checking.statements import Check, Claim, Evidence, Statement
from graphmdl.checking.survey import Block, Ends, Survey
from graphmdl.model.graph import Graph
from graphmdl.schema.kinds import labelled_kinds, unlabelled
from graphmdl.schema.records import Degrees, Kind, Link, Schema

Strays = dict[tuple[str, str, str], Evidence]  # By source, type and target: how rare such edges are.

_NO_LABEL = "no label"
_MOST_TINY = 5


def further_kinds(graph: Graph, schema: Schema) -> list[Kind]:
    """The kinds that a schema needs besides its own, for each label and vertex of a graph to have one."""
    known = {kind.label for kind in schema.kinds}
    kinds = [kind for kind in labelled_kinds(graph) if kind.label not in known]
    has_rest = any(kind.label is None and kind.test is None for kind in schema.kinds)
    if not has_rest and (count := int(unlabelled(graph, schema.kinds).sum())):
        kinds.append(Kind(_NO_LABEL, None, None, count))
    return [
        Kind(kind.name + " (new)" * (kind.name in schema.kind), kind.label, None, kind.count)
        for kind in kinds
    ]


def new_kinds(standard: Standard, further: Sequence[Kind]) -> list[Claim]:
    schema = standard.schema
    if standard.is_own:
        further, evidence = _stray_kinds(schema), Evidence(schema.vertices, 1)
    else:
        evidence = Evidence(schema.vertices)
    claims = [Claim(Statement("new_kind", kind.name), evidence, not schema.vertices) for kind in further]
    return [claim for claim in claims if not standard.is_open and (claim.is_demanded or evidence.is_enough)]


def _stray_kinds(schema: Schema) -> list[Kind]:
    """The kinds that have one vertex, where that is unusual, unless the vertex is a hub for another kind."""
    small = [kind for kind in schema.kinds if kind.count <= 2]
    if not _are_few(len(small), len(schema.kinds)):
        return []
    hubs = {
        link.target for link in schema.links if link.outgoing.having > 2 and _is_habit(schema, link, True)
    }
    hubs |= {
        link.source for link in schema.links if link.incoming.having > 2 and _is_habit(schema, link, False)
    }
    return [kind for kind in small if kind.count == 1 and kind.name not in hubs]


def _are_few(tiny: int, among: int) -> bool:
    """Where many kinds or types are tiny, being tiny is no sign of an error."""
    return tiny <= min(max(among // 10, 1), _MOST_TINY)


def _is_habit(schema: Schema, link: Link, forward: bool) -> bool:
    """Whether more than a stray few of the vertices at one end have a link."""
    degrees: Degrees = link.outgoing if forward else link.incoming
    count = schema.kind[link.source if forward else link.target].count
    return not (Evidence(count, degrees.having).is_enough or degrees.having == 1 < count - 1)


def stray_links(schema: Schema) -> Strays:
    """The links that are rare for their type and at both their ends."""
    of_type: defaultdict[str, list[Link]] = defaultdict(list)
    for link in schema.links:
        of_type[link.type].append(link)
    strays: Strays = {}
    lone_types = [links[0] for links in of_type.values() if len(links) == 1 and links[0].edges == 1]
    for links in of_type.values():
        edges = sum(link.edges for link in links)
        small = [link for link in links if Evidence(edges, link.edges).is_enough]
        rare = [link for link in small if not _has_habit(schema, link) and _is_labelled(schema, link)]
        # Where a type has many small links, the smallest are only their tail, and one more is no surprise.
        alike = small if len(small) > _MOST_TINY else rare
        if rare and (evidence := Evidence(edges, sum(link.edges for link in alike))).is_enough:
            strays |= {link[:3]: evidence for link in rare}
    if _are_few(len(lone_types), len(of_type)):
        for link in lone_types:
            smaller = min(schema.kind[link.source].count, schema.kind[link.target].count)
            if Evidence(schema.edges, 1).is_enough and not _has_habit(schema, link):
                strays[link[:3]] = Evidence(smaller, 1)
    return strays


def _has_habit(schema: Schema, link: Link) -> bool:
    return _is_habit(schema, link, True) or _is_habit(schema, link, False)


def _is_labelled(schema: Schema, link: Link) -> bool:
    """Inferred kinds are rough, so a rare link between them says more about the inference than the data."""
    return None not in (schema.kind[link.source].label, schema.kind[link.target].label)


def new_links(standard: Standard, survey: Survey, strays: Strays) -> Iterator[Claim]:
    schema = standard.schema
    known: defaultdict[str, set[Ends]] = defaultdict(set)
    edges_of_type = Counter[str]()
    for link in schema.links:
        edges_of_type[link.type] += link.edges
        if link[:3] not in strays:
            known[link.type].add((link.source, link.target))
    is_demanded = not schema.edges
    if standard.is_open or not (is_demanded or Evidence(schema.edges).is_enough):
        return
    evidence_of_type = {type: evidence for (_, type, _), evidence in strays.items()}
    for type in evidence_of_type if standard.is_own else survey.blocks:
        evidence = evidence_of_type.get(type) or Evidence(edges_of_type[type] or schema.edges)
        for statement in _unknown_links(survey, type, known[type]):
            yield Claim(statement, evidence, is_demanded)


def _unknown_links(survey: Survey, type: str, known: set[Ends]) -> Iterator[Statement]:
    """Each is told by the smallest kinds at its ends. General kinds go first, since they may hold others."""
    kinds, number = survey.membership.kinds, survey.membership.number

    def smallest(names: frozenset[str]) -> str:
        return min(names, key=lambda name: (kinds[number[name]].count, name))

    told: set[Ends] = set()
    for block in sorted(
        survey.blocks[type], key=lambda each: len(each.source_kinds) + len(each.target_kinds)
    ):
        if survey.links_of(block, known) or survey.links_of(block, told):
            continue
        source, target = smallest(block.source_kinds), smallest(block.target_kinds)
        told.add((source, target))
        inside = [
            (each, survey.links_of(each, known)) for each in survey.blocks_between(source, type, target)
        ]
        turned = (
            Block(each.target_kinds, each.source_kinds, each.arcs) for each, links in inside if not links
        )
        check: Check = "reversed_edge" if all(survey.links_of(each, known) for each in turned) else "new_link"
        overlapped = sorted({ends for _, links in inside for ends in links})
        yield Statement(check, source, type, target, known=tuple(overlapped))
