"""Findings: the little that a report takes from properties, which a stored result does not hold.

    {"format": 1,
     "filled": {shape key: [for each of its vertices, {property: fraction of vertices that have it}]},
     "among": {shape key: [for each of its vertices, on how many those were counted, where not on all]},
     "names": {vertex id: name},
     "violations": what `graphmdl check` finds, without Cypher}

A later diff may have to name any vertex, so all names are kept. In a collection or a very large graph, only
those of the vertices that a report shows are kept. All else in a report comes from the cover.
"""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np

from graphmdl.arrays import Coded
from graphmdl.errors import InputError
from graphmdl.insight.earlier_shapes import carried_over
from graphmdl.insight.exceptions import Exceptions
from graphmdl.insight.excerpt import excerpt_of, member_excerpts
from graphmdl.insight.profiles import example_matches, profiles_of
from graphmdl.insight.sentences import worded_vertices
from graphmdl.insight.shapes import Shape, shapes_of
from graphmdl.insight.violations import violations_of, violations_of_document
from graphmdl.model.description import Description, once_per_description
from graphmdl.model.naming import vertex_names
from graphmdl.model.view import View

FORMAT = 1
NAMED_EXCEPTIONS, SHOWN_EXCEPTIONS = 200, 40  # Of each kind.
MOST_SHOWN_VERTICES = 80  # Of a member that is an exception.
MOST_PROFILED = 1000  # Shapes.
_MOST_NAMED_IN_FULL = 100_000  # Vertices.


@once_per_description
def findings_of(summary: Description) -> dict[str, Any]:
    """Plain JSON: the stored findings if the summary has them, and none for a graph without properties."""
    if summary.findings:
        if summary.findings["format"] != FORMAT:
            raise InputError("its findings were stored by a later release: upgrade graphmdl")
        return dict(summary.findings) if "among" in summary.findings else _for_present_shapes(summary)
    graph = summary.graph
    if not graph.properties:
        return {}
    key_sets, shapes = Coded.of(list(map(tuple, graph.properties))), shapes_of(summary)[:MOST_PROFILED]
    is_named_in_full = graph.members is None and graph.vertex_count <= _MOST_NAMED_IN_FULL
    named = range(graph.vertex_count) if is_named_in_full else _shown_vertices(summary)
    names = vertex_names(graph, named, View.of_run(summary.run).name_by)
    return {
        "format": FORMAT,
        "filled": {shape.key: _filled(shape, key_sets) for shape in shapes},
        "among": {},
        "violations": violations_of(summary),
        "names": {graph.ids[vertex]: name for vertex, name in names.items()},
    }


def findings_of_document(stored: Mapping[str, Any]) -> dict[str, Any]:
    """Findings from a file, with each value of the type that reports count on."""
    if not stored or stored["format"] != FORMAT:
        return dict(stored)
    filled = {
        key: [{name: float(share) for name, share in place.items()} for place in places]
        for key, places in stored["filled"].items()
    }
    findings = {"format": FORMAT, "filled": filled}
    if "among" in stored:
        findings["among"] = {key: list(map(int, counts)) for key, counts in stored["among"].items()}
    if "violations" in stored:
        findings["violations"] = violations_of_document(stored["violations"])
    return findings | {"names": {id: str(name) for id, name in stored["names"].items()}}


def _for_present_shapes(summary: Description) -> dict[str, Any]:
    """Findings without `among` were stored for the shapes of an earlier release."""
    carried = carried_over(summary, shapes_of(summary)[:MOST_PROFILED], summary.findings["filled"])
    return {
        "format": FORMAT,
        "filled": {key: [place.filled for place in places] for key, places in carried.items()},
        "among": {key: [place.among for place in places] for key, places in carried.items()},
        "names": summary.findings["names"],
    }


def names_of(summary: Description, findings: Mapping[str, Any]) -> dict[int, str]:
    """The names that findings hold, by vertex number."""
    names = findings.get("names")
    return {v: names[id] for v, id in enumerate(summary.graph.ids) if id in names} if names else {}


def _filled(shape: Shape, key_sets: Coded[tuple[str, ...]]) -> list[dict[str, float]]:
    filled = []
    for place in range(len(shape.vertices)):
        vertices, having = np.unique(shape.images_at(place)), Counter[str]()
        for code, count in Counter(key_sets.codes[vertices].tolist()).items():
            having.update(dict.fromkeys(key_sets.values[code], count))
        filled.append({key: round(count / len(vertices), 7) for key, count in sorted(having.items())})
    return filled


def _shown_vertices(summary: Description) -> list[int]:
    graph, exceptions = summary.graph, Exceptions(summary)
    edges = exceptions.ranked("edges")[:NAMED_EXCEPTIONS]
    ends = graph.sources[edges], graph.targets[edges], exceptions.ranked("vertices")[:NAMED_EXCEPTIONS]
    shown = {*np.concatenate(ends).tolist(), *excerpt_of(summary).vertices, *worded_vertices(summary)}
    for excerpt in member_excerpts(summary, exceptions.ranked("members")[:SHOWN_EXCEPTIONS]):
        shown.update(excerpt.vertices if len(excerpt.vertices) <= MOST_SHOWN_VERTICES else ())
    for shape in shapes_of(summary)[:MOST_PROFILED]:
        shown.update(v for profile in profiles_of(shape) for v in profile.examples)
        shown.update(*example_matches(shape))
    return sorted(shown)
