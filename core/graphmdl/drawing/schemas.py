"""A schema as one diagram of kinds and links, thinned out until it can be read."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from graphmdl.drawing import svg
from graphmdl.drawing.diagram import Line, Node, diagram
from graphmdl.drawing.layout import Size
from graphmdl.insight.wording import percent
from graphmdl.schema import wording
from graphmdl.schema.records import Kind, Link, Schema
from graphmdl.text import counted

_MOST_BOXES, _FEWEST_BOXES, _MOST_LINES = 40, 8, 34
_FEWEST_CYCLES = 4  # So many lines are drawn beyond those that join up the boxes, however many these are.
_MOST_NOTES, _MOST_LABELS = 4, 2
_SMALLEST_SCALE = 0.8  # A diagram that would have to shrink further loses its smallest kinds.
_NEARLY_ALL = 0.9
_LINE = "#98a2b3"

SCREEN, PAGE = (1110, 620), (690, 800)  # The room for a diagram.

Bundles = dict[tuple[str, str], list[Link]]  # The links from one kind to another, the largest first.


class SchemaPicture(NamedTuple):
    picture: svg.Picture
    caption: str  # What it leaves out, if anything.


def kind_palette(schema: Schema) -> svg.Palette:
    """A colour for each kind, which the kinds inside it share. Shapes are drawn with the same ones."""
    palette, outer = svg.Palette(), _outer_kinds(schema)
    for place, kind in enumerate(kind for kind in schema.kinds if kind.name not in outer):
        palette[wording.kind_name(kind)] = svg.COLOURS[place % len(svg.COLOURS)]
    for inner, around in outer.items():
        palette[inner] = palette[around]
    return palette


def schema_picture(schema: Schema, room: Size = SCREEN, has_links: bool = True) -> SchemaPicture:
    """A box for each kind at an end of a link, and a line for each two boxes that links join.

    With `has_links`, a click on a box leads to the element `kind-N`, by the kind's place in the schema.
    """
    links = telling_links(schema)
    bundles: Bundles = defaultdict(list)
    for link in links:
        bundles[link.source, link.target].append(link)
    kinds = _kinds_by_edges(schema, bundles)
    boxes = kinds[:_MOST_BOXES]
    while True:
        picture, drawn = _drawn(schema, boxes, bundles, room, has_links)
        if _SMALLEST_SCALE * picture.width <= room[0] or len(boxes) <= _FEWEST_BOXES:
            break
        boxes = boxes[: max(int(0.85 * len(boxes)), _FEWEST_BOXES)]
    sentences = []
    if repeated := len(schema.links) - len(links):
        sentences.append(f"Left out as narrower or reverse forms of others: {counted(repeated, 'link')}.")
    if len(drawn) < len(links):
        some = f"{len(drawn):,} of the {len(links):,}{' other' * bool(repeated)} links"
        sentences.append(f"Drawn are {some}, with {percent(_size(drawn) / _size(links))} of their edges.")
    return SchemaPicture(picture, " ".join(sentences))


def _outer_kinds(schema: Schema) -> dict[str, str]:
    """For each kind that lies within a larger one, or nearly so, the name of that one. Outer ones lead."""
    outer = {}
    for kind in schema.kinds:
        nearly = [
            name
            for name, shared in kind.overlaps.items()
            if shared >= _NEARLY_ALL * kind.count and schema.kind[name].count > kind.count
        ]
        if around := [*kind.within, *nearly]:
            outer[kind.name] = around[0]
    return outer


def telling_links(schema: Schema) -> list[Link]:
    """Without those that repeat a link for kinds inside its own, or that a rule gives as its reverse."""
    outer = _outer_kinds(schema)
    sizes = {(link.source, link.type, link.target): link.edges for link in schema.links}
    reverse_types = defaultdict(list)
    for rule in schema.rules:
        if len(rule.path) == 1 and not rule.path[0].forward and rule.path[0].type != rule.type:
            reverse_types[rule.type].append(rule.path[0].type)

    def is_told(link: Link) -> bool:
        sources, targets = ({name, outer.get(name, name)} for name in (link.source, link.target))
        others = {(source, link.type, target) for source in sources for target in targets}
        others |= {(b, type, a) for type in reverse_types[link.type] for a in sources for b in targets}
        others.remove((link.source, link.type, link.target))
        return any(sizes.get(other, 0) >= _NEARLY_ALL * link.edges for other in others)

    return [link for link in schema.links if not is_told(link)]


def _kinds_by_edges(schema: Schema, bundles: Bundles) -> list[Kind]:
    """Those that may get a box. One without links of its own is only named in the box around it."""
    edges, outer = Counter[str](), _outer_kinds(schema)
    for ends, links in bundles.items():
        edges.update(dict.fromkeys(ends, _size(links)))
    kinds = [kind for kind in schema.kinds if kind.name in edges or kind.name not in outer]
    if len(kinds) > _MOST_BOXES // 2 and edges:
        kinds = [kind for kind in kinds if kind.name in edges]
    return sorted(kinds, key=lambda kind: -edges[kind.name])


def _drawn(
    schema: Schema, boxes: Sequence[Kind], bundles: Bundles, room: Size, has_links: bool
) -> tuple[svg.Picture, list[Link]]:
    place = {kind.name: index for index, kind in enumerate(boxes)}
    bundles = {ends: links for ends, links in bundles.items() if place.keys() >= set(ends)}
    palette, largest = kind_palette(schema), max(map(_size, bundles.values()), default=1)
    inner: defaultdict[str, list[Kind]] = defaultdict(list)
    for name, around in _outer_kinds(schema).items():
        inner[around] += [schema.kind[name]] * (name not in place)
    nodes, lines, drawn = [], [], []
    for kind in boxes:
        drawn += (loops := bundles.get((kind.name, kind.name), []))
        title, notes = _box_text(kind, inner[kind.name], loops)
        colour = palette[wording.kind_name(kind)]
        target = f"kind-{list(schema.kind).index(kind.name)}" if has_links else ""
        nodes.append(Node(title, notes, colour, is_bold=True, is_round=False, target=target))
    for source, target in _strongest(bundles):
        drawn += (links := bundles[source, target])
        width, tooltip = 1 + 2.6 * math.sqrt(_size(links) / largest), _told(schema, links)
        labels = _first_few([link.type for link in links], _MOST_LABELS)
        lines += [Line(place[source], place[target], label, _LINE, width, tooltip) for label in labels]
    return diagram(nodes, lines, schema.directed, *room), drawn


def _strongest(bundles: Bundles) -> list[tuple[str, str]]:
    """The largest bundles that join up the boxes, and then the largest others while there is room."""
    part_of = {name: name for ends in bundles for name in ends}
    joining, others = [], []
    for source, target in sorted(bundles, key=lambda ends: -_size(bundles[ends])):
        if (old := part_of[source]) != (new := part_of[target]):
            part_of = {name: new if part == old else part for name, part in part_of.items()}
            joining.append((source, target))
        elif source != target:
            others.append((source, target))
    return joining + others[: max(min(_MOST_LINES - len(joining), _MOST_LINES // 3), _FEWEST_CYCLES)]


def _box_text(kind: Kind, inner: Sequence[Kind], loops: Sequence[Link]) -> tuple[str, list[str]]:
    twins = [each for each in inner if each.count == kind.count][:1]
    notes = [f"{kind.count:,}" + (f" · within {kind.within[0]}" if kind.within else "")]
    notes += _first_few([f"{each.name} {each.count:,}" for each in inner if each not in twins], _MOST_NOTES)
    notes += [f"↻ {label}" for label in _first_few([link.type or "edge" for link in loops], _MOST_NOTES)]
    return " = ".join(map(wording.kind_name, (kind, *twins))), notes


def _first_few(words: list[str], most: int) -> list[str]:
    return words if len(words) <= most + 1 else [*words[:most], f"and {len(words) - most:,} more"]


def _size(links: Sequence[Link]) -> int:
    return sum(link.edges for link in links)


def _told(schema: Schema, links: Sequence[Link]) -> str:
    return "; ".join(
        f"{link.type}: {counted(link.edges, 'edge')}, "
        f"{wording.end_in_words(schema.kind[link.source], link.outgoing)}, "
        f"{wording.end_in_words(schema.kind[link.target], link.incoming)}"
        for link in links[: 2 * _MOST_LABELS]
    )
