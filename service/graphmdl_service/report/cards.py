"""What a shape's card shows."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from graphmdl.drawing.patterns import port_numbers, shape_picture, shape_svg
from graphmdl.drawing.svg import Palette
from graphmdl.insight.findings import findings_of, names_of
from graphmdl.insight.profiles import Profile, example_matches, profiles_of
from graphmdl.insight.shapes import Shape
from graphmdl.insight.wording import name_of_id
from graphmdl.model.alphabet import Edge
from graphmdl.model.description import Row
from graphmdl.model.graph import Labels
from graphmdl.summary import Summary
from graphmdl_cypher.matching import Scope, pattern_query, shape_query

_DRAWN_PATTERNS, _DETAILED_SHAPES = 8, 50  # So many patterns are drawn, of each of the first so many shapes.


class Named(NamedTuple):
    name: str
    id: str


class Place(NamedTuple):
    """One line of a profile."""

    name: str
    way: str  # The label of the edge that leads to it.
    profile: Profile
    filled: list[tuple[str, float]]
    examples: list[Named]


class Variant(NamedTuple):
    row: Row
    parts: str
    picture: Markup  # Empty where the card's own picture shows it.
    query: str


class Card(NamedTuple):
    picture: Markup
    width: float  # The picture's.
    labels: list[Labels]  # That the shape has, or that are found in it.
    places: list[Place]
    examples: list[dict[str, list[Named]]]  # Each one's vertices, by what the shape calls them.
    members: list[str]  # Of a collection: those that hold the shape.
    classes: list[tuple[str, int]]
    variants: list[Variant]
    query: str


class Cards:
    def __init__(self, summary: Summary, queries: Mapping[str, str]) -> None:
        self.summary, self._queries = summary, queries
        findings = findings_of(summary)
        self.names, self._filled = names_of(summary, findings), findings.get("filled", {})
        self._scope, self._palette = Scope.of_run(summary.run).fitted_to(summary.graph), Palette()

    def of(self, shape: Shape, rank: int) -> Card:
        graph, profiles, members = self.summary.graph, profiles_of(shape), []
        if graph.members is not None and graph.is_collection:
            members = [
                graph.members.values[code] for code in np.unique(graph.members.codes[shape.images_at(0)])
            ]
        examples = [] if shape.outline.molecular else example_matches(shape)
        picture = shape_picture(shape, self._palette)
        drawn = shape.rows[:_DRAWN_PATTERNS] if rank <= _DETAILED_SHAPES else ()
        return Card(
            picture=Markup(picture.whole(shape.outline.title)),
            width=picture.width,
            labels=[labels for profile in profiles for labels, _ in profile.labels],
            places=self._places(shape, profiles),
            examples=[self._example(shape, image) for image in examples],
            members=members,
            classes=Counter(graph.classes[name] for name in members if name in graph.classes).most_common(),
            variants=[self._variant(*pair, pair[0] in drawn) for pair in shape.variants.items()],
            query=self._queries.get(shape.key) or shape_query(shape, self._scope),
        )

    def _places(self, shape: Shape, profiles: list[Profile]) -> list[Place]:
        """Of a molecule, only the ports: its other atoms are just as the picture shows them."""
        outline = shape.outline
        roles = outline.roles
        if outline.molecular:
            roles = {v: (f"Port {number}", "") for v, number in port_numbers(shape.port_shares).items()}
        filled = self._filled.get(shape.key) or [{}] * len(profiles)
        return [
            Place(
                *role,
                profiles[vertex],
                sorted(filled[vertex].items(), key=lambda pair: (-pair[1], pair[0])),
                [self._name(example) for example in profiles[vertex].examples],
            )
            for vertex, role in roles.items()
        ]

    def _variant(self, row: Row, variant: Shape, is_drawn: bool) -> Variant:
        if not is_drawn or len(variant.rows) > 1:
            return Variant(row, variant.description, Markup(), "")
        picture = Markup(shape_svg(Shape.unfolded(row, self.summary.graph), self._palette))
        query = self._queries.get(row.key) or pattern_query(row.pattern, self._scope)
        return Variant(row, variant.description, picture, query)

    def _example(self, shape: Shape, image: list[int]) -> dict[str, list[Named]]:
        names = shape.outline.names
        example: dict[str, list[Named]] = {names[place]: [] for place in shape.outline.roles}
        for place, vertex in enumerate(image):
            example[names[place]].append(self._name(vertex))
        return example

    def _name(self, vertex: int) -> Named:
        id = self.summary.graph.ids[vertex]
        return Named(self.names.get(vertex) or name_of_id(id), id)


def search_words(label_sets: Iterable[Labels], edges: Sequence[Edge]) -> str:
    return " ".join(
        sorted({label for labels in label_sets for label in labels} | {edge[2] for edge in edges})
    )
