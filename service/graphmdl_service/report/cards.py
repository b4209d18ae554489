"""What a shape's card shows."""

from collections.abc import Mapping
from typing import NamedTuple

from markupsafe import Markup

from graphmdl.drawing.patterns import port_numbers, shape_picture, shape_svg
from graphmdl.drawing.schemas import kind_palette
from graphmdl.drawing.svg import Palette
from graphmdl.insight.findings import findings_of, names_of
from graphmdl.insight.neighbours import neighbour_counts
from graphmdl.insight.profiles import Profile, example_matches, profiles_of
from graphmdl.insight.shapes import Shape, leading_schema
from graphmdl.model.alphabet import Edge
from graphmdl.model.description import Row
from graphmdl.model.graph import Labels
from graphmdl.model.naming import name_of_id
from graphmdl.summary import Summary
from graphmdl_cypher.matching import Scope, pattern_query, shape_query
from graphmdl_service.report.collection import Collection, Held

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
    filled_among: int  # How many of the vertices here `filled` was counted on.
    examples: list[Named]


class Branch(NamedTuple):
    """One edge of a family, as a line of text."""

    depth: int
    words: str
    neighbours: str  # How many such edges a vertex has in the whole graph.
    is_new: bool  # Whether no card above has such an edge.


class Variant(NamedTuple):
    row: Row
    parts: str
    picture: Markup  # Empty where the card's own picture shows it.
    query: str


class Card(NamedTuple):
    picture: Markup
    width: float  # The picture's.
    labels: list[Labels]  # That the shape has, or that are found in it.
    branches: list[Branch]
    kinds: set[str]  # Those of the vertices that are found in it.
    places: list[Place]
    examples: list[dict[str, list[Named]]]  # Each one's vertices, by what the shape calls them.
    held: Held | None  # In a collection.
    variants: list[Variant]
    query: str


class Cards:
    """Ask for the cards in the order of their ranks, since each tells what it adds to those before."""

    def __init__(self, summary: Summary, queries: Mapping[str, str]) -> None:
        self.summary, self._queries = summary, queries
        findings = findings_of(summary)
        self.names, self._filled = names_of(summary, findings), findings.get("filled", {})
        self._among, schema = findings.get("among", {}), leading_schema(summary)
        self.scope = Scope.of_run(summary.run).fitted_to(summary.graph)
        self._palette = kind_palette(schema) if schema else Palette()
        self.collection = Collection(summary, self.names) if summary.graph.is_collection else None
        self._shown: set[tuple[str, str, str]] = set()  # The edges of earlier cards, by their ends' names.

    def of(self, shape: Shape, rank: int) -> Card:
        profiles, held = profiles_of(shape), self.collection.held(shape) if self.collection else None
        examples = [] if shape.outline.molecular or (held and held.sentences) else example_matches(shape)
        repeated = self._repeated_edges(shape)
        picture = shape_picture(shape, self._palette, repeated)
        drawn = shape.rows[:_DRAWN_PATTERNS] if rank <= _DETAILED_SHAPES else ()
        return Card(
            picture=Markup(picture.whole(shape.outline.title)),
            width=picture.width,
            labels=[labels for profile in profiles for labels, _ in profile.labels],
            branches=_branches(shape, repeated) if shape.is_family else [],
            kinds=shape.kinds_found(),
            places=self._places(shape, profiles),
            examples=[self._example(shape, image) for image in examples],
            held=held,
            variants=[
                self._variant(*pair, pair[0] in drawn and pair[0].key != shape.key)
                for pair in shape.variants.items()
            ],
            query=self._queries.get(shape.key) or shape_query(shape, self.scope),
        )

    def _repeated_edges(self, shape: Shape) -> set[Edge]:
        names = shape.outline.names
        named = {(a, b, label): (names[a], names[b], label) for a, b, label in shape.edges}
        repeated = {edge for edge in named if named[edge] in self._shown}
        self._shown.update(named.values())
        return repeated

    def _places(self, shape: Shape, profiles: list[Profile]) -> list[Place]:
        """Of a molecule, only the ports: its other atoms are just as the picture shows them."""
        outline = shape.outline
        roles = outline.roles
        if outline.molecular:
            roles = {v: (f"Port {number}", "") for v, number in port_numbers(shape.port_shares).items()}
        filled = self._filled.get(shape.key) or [{}] * len(profiles)
        among = self._among.get(shape.key) or [profile.distinct for profile in profiles]
        return [
            Place(
                *role,
                profiles[vertex],
                sorted(filled[vertex].items(), key=lambda pair: (-pair[1], pair[0])),
                among[vertex],
                [self._name(example) for example in profiles[vertex].examples],
            )
            for vertex, role in roles.items()
        ]

    def _variant(self, row: Row, variant: Shape, is_drawn: bool) -> Variant:
        if not is_drawn:
            return Variant(row, variant.description, Markup(), "")
        picture = Markup(shape_svg(Shape.unfolded(row, self.summary.graph), self._palette))
        query = self._queries.get(row.key) or pattern_query(row.pattern, self.scope)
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


def _branches(shape: Shape, repeated: set[Edge]) -> list[Branch]:
    return [
        Branch(branch.depth, branch.words, count, branch.edge not in repeated)
        for branch, count in zip(shape.outline.branches, neighbour_counts(shape), strict=True)
    ]
