"""Does `graphmdl check` name planted errors, and only those?

    python benchmarks/planted_errors.py plant [--trials 5] INPUT ...
    python benchmarks/planted_errors.py grow --kind Order --by orderDate [--share 0.8] INPUT
    python benchmarks/planted_errors.py hide [--share 0.1] INPUT ...

`plant` makes one error at a time. It counts the trials in which the vertex is named against the clean graph's
schema, and among the first five entries without a schema. Errors are planted in links and kinds that have
at least 30 vertices, each link or kind being as likely as any other.
`grow` takes the first vertices of one kind as the baseline, and counts the later ones that are flagged.
`hide` removes edges that rules imply, and gives the suggestions' precision and recall by confidence.
"""

import argparse
import random
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import graphmdl
from graphmdl.arrays import Coded
from graphmdl.checking.checker import check_graph
from graphmdl.checking.statements import Statement
from graphmdl.checking.survey import Survey
from graphmdl.model.graph import Graph
from graphmdl.schema.inference import schema_of
from graphmdl.schema.records import Link, Schema

FEWEST = 30
CONFIDENCES = (0.99, 0.95, 0.9, 0.0)


class Planter:
    """Each method edits a copy of the graph, and returns the vertex that a check should name."""

    def __init__(self, graph: Graph, schema: Schema, survey: Survey, seed: int) -> None:
        self.graph, self.schema, self.survey, self.rng = graph, schema, survey, random.Random(seed)
        self.labels, self.edges = list(graph.labels), list(graph.edges())
        self.properties = list(graph.properties or [{}] * graph.vertex_count)
        self.edge_properties = list(graph.edge_properties or [{}] * graph.edge_count)
        self.kinds = [kind for kind in schema.kinds if kind.count >= FEWEST]

    def missing_link(self) -> int:
        edge, forward = self._edge_at_an_end(lambda degrees: degrees.min == degrees.max == 1)
        del self.edge_properties[edge]
        return self.edges.pop(edge)[not forward]

    def second_link(self) -> int:
        edge, forward = self._edge_at_an_end(lambda degrees: degrees.min == degrees.max == 1)
        ends = list(self.edges[edge])
        far = ends[forward]
        ends[forward] = self._vertex(lambda v: v not in ends and self.labels[v] == self.labels[far])
        self._add(edge, (ends[0], ends[1], ends[2]))
        return ends[not forward]

    def reversed_edge(self) -> int:
        """Between vertices of one kind, no schema can tell a reversed edge."""
        edge = self._edge(lambda link: link.source != link.target)
        source, target, type = self.edges[edge]
        self.edges[edge] = target, source, type
        return source

    def duplicate(self) -> int:
        edge = self._edge(lambda link: True)
        self._add(edge, self.edges[edge])
        return self.edges[edge][0]

    def wrong_end(self) -> int:
        edge = self._edge(lambda link: True)
        source, _, type = self.edges[edge]
        usual = {name for a, b, own in self.edges if own == type for name in self.labels[b]}
        self.edges[edge] = source, self._vertex(lambda v: usual.isdisjoint(self.labels[v])), type
        return source

    def wrong_label(self) -> int:
        kind = self.rng.choice(self.kinds)
        vertex = self._vertex(lambda v: kind.label in self.labels[v])
        others = [each for each in self.graph.labels.values if set(each).isdisjoint(self.labels[vertex])]
        self.labels[vertex] = self.rng.choice(others)
        return vertex

    def missing_property(self) -> int:
        kind, key = self.rng.choice(
            [
                (kind, each.key)
                for kind in self.kinds
                for each in kind.properties
                if each.holders == kind.count
            ]
        )
        vertex = self._vertex(lambda v: kind.label in self.labels[v])
        self.properties[vertex] = {
            name: value for name, value in self.properties[vertex].items() if name != key
        }
        return vertex

    def new_kind(self) -> int:
        self.labels.append(("Gadget",))
        self.properties.append({})
        self.edges.append((len(self.labels) - 1, self._vertex(lambda v: True), "FITS"))
        self.edge_properties.append({})
        return len(self.labels) - 1

    def planted(self) -> Graph:
        sources, targets, types = zip(*self.edges, strict=True)
        return Graph.build(
            directed=True,
            ids=[*self.graph.ids, "gadget"][: len(self.labels)],
            labels=Coded.of(self.labels),
            sources=np.array(sources),
            targets=np.array(targets),
            edge_labels=Coded.of(types),
            properties=self.properties,
            edge_properties=self.edge_properties if self.graph.edge_properties else None,
        )

    def _add(self, model: int, edge: Any) -> None:
        self.edges.append(edge)
        self.edge_properties.append(self.edge_properties[model])

    def _vertex(self, fits: Callable[[int], bool]) -> int:
        return self.rng.choice(list(filter(fits, range(self.graph.vertex_count))))

    def _edge(self, fits: Callable[[Link], bool]) -> int:
        link = self.rng.choice([link for link in self.schema.links if link.edges >= FEWEST and fits(link)])
        return int(self.rng.choice(self.survey.edges_of(Statement("new_link", *link[:3]))))

    def _edge_at_an_end(self, fits: Callable[[Any], bool]) -> tuple[int, bool]:
        ends = [
            (link, forward)
            for link in self.schema.links
            for forward, degrees in ((True, link.outgoing), (False, link.incoming))
            if degrees.having >= FEWEST and fits(degrees)
        ]
        link, forward = self.rng.choice(ends)
        return self._edge(link.__eq__), forward


ERRORS = (
    Planter.missing_link,
    Planter.second_link,
    Planter.reversed_edge,
    Planter.duplicate,
    Planter.wrong_end,
    Planter.wrong_label,
    Planter.missing_property,
    Planter.new_kind,
)


def plant(graph: Graph, options: argparse.Namespace) -> None:
    schema = schema_of(graph)
    survey, stored = Survey(graph, schema.kinds), schema.as_json()
    own, alarms = (len(check_graph(graph, against, own=schema).violations) for against in (None, stored))
    print(f"  clean: {own} entries of its own, {alarms} against its schema")
    print(f"  {'error':18}{'against':>8}{'first 5':>9}{'entries':>9}")
    for error in ERRORS:
        found = Counter[str]()
        for trial in range(options.trials):
            planter = Planter(graph, schema, survey, options.seed + trial)
            id = [*graph.ids, "gadget"][error(planter)]
            planted = planter.planted()
            against = check_graph(planted, stored).violations
            found["against"] += any(id in each.ids for each in against)
            found["own"] += any(id in each.ids for each in check_graph(planted).violations[:5])
            found["entries"] += len(against)
        print(
            f"  {error.__name__:18}{found['against']:8}{found['own']:9}"
            f"{found['entries'] / options.trials:9.1f}"
        )


def grow(graph: Graph, options: argparse.Namespace) -> None:
    assert graph.properties
    vertices = [vertex for vertex, labels in enumerate(graph.labels) if options.kind in labels]
    values = {vertex: graph.properties[vertex][options.by] for vertex in vertices}
    later = sorted(vertices, key=values.__getitem__)[int((options.share or 0.8) * len(vertices)) :]
    verdict = check_graph(
        graph, schema_of(graph.part(~np.isin(np.arange(graph.vertex_count), later))).as_json()
    )
    flagged = {graph.ids[vertex] for vertex in later} & {id for each in verdict.violations for id in each.ids}
    print(f"  {len(flagged)} of {len(later)} later vertices are flagged")
    for line in (*(each.text for each in verdict.violations), *verdict.notes):
        print(f"    {line}")


def hide(graph: Graph, options: argparse.Namespace) -> None:
    schema = schema_of(graph)
    survey, edges = Survey(graph, schema.kinds), list(graph.edges())
    implied = set()
    for rule in schema.rules:
        cases = survey.cases_of(rule)
        pairs = zip(cases.sources[cases.holds].tolist(), cases.targets[cases.holds].tolist(), strict=True)
        implied |= {(x, y, rule.type) for x, y in pairs}
    hidden = set(
        random.Random(options.seed).sample(sorted(implied), int((options.share or 0.1) * len(implied)))
    )
    rest = graph.part(np.ones(graph.vertex_count, bool), np.array([edge not in hidden for edge in edges]))
    wanted = {(graph.ids[x], type, graph.ids[y]) for x, y, type in hidden}
    print(f"  {len(wanted):,} hidden")
    print(f"  {'schema':8}{'confidence':>11}{'suggested':>11}{'precision':>11}{'recall':>8}")
    for name, against in ("clean", schema.as_json()), ("own", None):
        suggestions = check_graph(rest, against).suggestions
        for least in CONFIDENCES:
            made = {each[:3] for each in suggestions if each.confidence >= least}
            right = len(made & wanted)
            precision = f"{right / len(made):.1%}" if made else "-"
            print(f"  {name:8}{least:11.2f}{len(made):11,}{precision:>11}{right / len(wanted):8.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("trial", choices=["plant", "grow", "hide"])
    parser.add_argument("inputs", nargs="+", type=Path)
    parser.add_argument("--trials", type=int, default=5)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--share", type=float)
    parser.add_argument("--kind")
    parser.add_argument("--by")
    options = parser.parse_intermixed_args()
    for path in options.inputs:
        print(path.name, flush=True)
        {"plant": plant, "grow": grow, "hide": hide}[options.trial](graphmdl.read(path), options)


if __name__ == "__main__":
    main()
