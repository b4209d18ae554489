"""From a graph to its schema."""

from dataclasses import replace

from graphmdl.model.graph import Graph
from graphmdl.schema.inferred import inferred_kinds
from graphmdl.schema.kinds import Membership, labelled_kinds
from graphmdl.schema.links import links_of
from graphmdl.schema.properties import properties_of
from graphmdl.schema.rdf import rdf_terms
from graphmdl.schema.records import Kind, Schema
from graphmdl.schema.rules import rules_of
from graphmdl.schema.totals import totals_of


def kinds_of(graph: Graph) -> list[Kind]:
    """The kinds of a graph's schema, without their properties."""
    kinds = labelled_kinds(graph)
    return kinds + inferred_kinds(graph, [kind.name for kind in kinds])


def schema_of(graph: Graph) -> Schema:
    """The kinds, links and rules of a graph. Time and memory grow about as the number of edges does."""
    kinds = kinds_of(graph)
    membership = Membership(graph, kinds)
    links, edge_bits = links_of(membership)
    rules = rules_of(membership, edge_bits) if graph.directed and graph.edge_count else []
    properties = properties_of(graph.properties, membership.sets)
    kinds = [
        replace(kind, properties=own) if own else kind for kind, own in zip(kinds, properties, strict=True)
    ]
    sizes = graph.vertex_count, graph.edge_count
    terms, totals = rdf_terms(membership), tuple(totals_of(membership, links))
    return Schema(graph.directed, *sizes, tuple(kinds), tuple(links), tuple(rules), terms, totals)
