"""What a schema keeps of an RDF graph, so that shapes can be written with the data's own IRIs."""

from collections import defaultdict

import numpy as np

from graphmdl.model.graph import Graph
from graphmdl.schema.kinds import Membership
from graphmdl.schema.records import RdfTerms

SUBCLASS_OF = "http://www.w3.org/2000/01/rdf-schema#subClassOf"


def rdf_terms(membership: Membership) -> RdfTerms | None:
    vocabulary = membership.graph.vocabulary
    if vocabulary is None:
        return None
    subclasses = _subclasses(membership.graph)
    kinds = [kind for kind in membership.kinds if kind.label in vocabulary.iris]
    name_of = {vocabulary.iris[kind.name]: kind.name for kind in kinds}
    wider = []
    for iri, name in name_of.items():
        below = (name_of[each] for each in _reached(iri, subclasses) if each in name_of)
        if any((membership.cells_of(other) & ~membership.cells_of(name)).any() for other in below):
            wider.append(name)
    literals = {key: list(kinds) for key, kinds in vocabulary.literal_kinds.items()}
    return RdfTerms(dict(vocabulary.iris), literals, vocabulary.type_predicate, wider)


def _subclasses(graph: Graph) -> dict[str, list[str]]:
    iris = graph.vocabulary.iris if graph.vocabulary else {}
    is_subclass_of = np.array([iris.get(type) == SUBCLASS_OF for type in graph.edge_labels.values], bool)
    edges = np.flatnonzero(is_subclass_of[graph.edge_labels.codes])
    subclasses = defaultdict(list)
    for source, target in zip(graph.sources[edges].tolist(), graph.targets[edges].tolist(), strict=True):
        subclasses[graph.ids[target]].append(graph.ids[source])
    return subclasses


def _reached(start: str, successors: dict[str, list[str]]) -> set[str]:
    reached, frontier = set[str](), {start}
    while frontier := {other for each in frontier for other in successors.get(each, ())} - reached:
        reached |= frontier
    return reached
