"""What a graph has and its schema lacks: new kinds of vertex, new kinds of link, and reversed edges.

A graph's own schema lacks nothing. There, a kind or link counts as new if it is a lone stray.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from graphmdl.checking.standard import Standard
from graphmdl.checking.statements import Claim, Evidence, Statement
from graphmdl.checking.survey import Block, Survey
from graphmdl.model.graph import Graph
from graphmdl.schema.kinds import labelled_kinds, unlabelled
from graphmdl.schema.records import Degrees, Kind, Link, Schema

Strays = dict[tuple[str, str, str], Evidence]  # By source, type and target: how rare such edges are.

_NO_LABEL = "no label"


def further_kinds(graph: Graph, schema: Schema) -> list[Kind]:
    """The kinds that a schema needs besides its own, for each label and vertex of a graph to have one."""
    known = {kind.label for kind in schema.kinds}
    kinds = [kind for kind in labelled_kinds(graph) if kind.label not in known]
    has_rest = any(kind.label is None and kind.test is None for kind in schema.kinds)
    if not has_rest and (count := int(unlabelled(graph).sum())):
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
    if len(small) > max(len(schema.kinds) // 10, 1):
        return []
    hubs = {
        link.target for link in schema.links if link.outgoing.having > 2 and _is_habit(schema, link, True)
    }
    hubs |= {
        link.source for link in schema.links if link.incoming.having > 2 and _is_habit(schema, link, False)
    }
    return [kind for kind in small if kind.count == 1 and kind.name not in hubs]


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
        rare = [
            link
            for link in links
            if Evidence(edges, link.edges).is_enough
            and not _has_habit(schema, link)
            and _is_labelled(schema, link)
        ]
        # Where a type has many rare links, one more is no surprise.
        if rare and (evidence := Evidence(edges, sum(link.edges for link in rare))).is_enough:
            strays |= {link[:3]: evidence for link in rare}
    if len(lone_types) <= max(len(of_type) // 10, 1):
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
    known: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
    edges_of_type = Counter[str]()
    for link in schema.links:
        edges_of_type[link.type] += link.edges
        if link[:3] not in strays:
            known[link.type].append((link.source, link.target))
    is_demanded = not schema.edges
    if standard.is_open or not (is_demanded or Evidence(schema.edges).is_enough):
        return
    evidence_of_type = {type: evidence for (_, type, _), evidence in strays.items()}
    for type in evidence_of_type if standard.is_own else survey.blocks:
        evidence = evidence_of_type.get(type) or Evidence(edges_of_type[type] or schema.edges)
        for statement in _unknown_links(survey, type, known[type]):
            yield Claim(statement, evidence, is_demanded)


def _unknown_links(survey: Survey, type: str, known: Sequence[tuple[str, str]]) -> Iterator[Statement]:
    """Each is told by the smallest kinds at its ends."""
    kinds, number = survey.membership.kinds, survey.membership.number

    def smallest(names: frozenset[str]) -> str:
        return min(names, key=lambda name: (kinds[number[name]].count, name))

    blocks = survey.blocks[type]
    left = [block for block in blocks if not survey.is_in(block, known)]
    while left:
        first = min(left, key=lambda block: len(block.source_kinds) + len(block.target_kinds))
        ends = [(smallest(first.source_kinds), smallest(first.target_kinds))]
        inside = [block for block in blocks if survey.is_in(block, ends)]
        overlapped = tuple(link for link in known if any(survey.is_in(block, [link]) for block in inside))
        is_reversed = all(
            survey.is_in(Block(block.target_kinds, block.source_kinds, block.arcs), known)
            for block in left
            if survey.is_in(block, ends)
        )
        yield Statement(
            "reversed_edge" if is_reversed else "new_link", ends[0][0], type, ends[0][1], known=overlapped
        )
        left = [block for block in left if not survey.is_in(block, ends)]
