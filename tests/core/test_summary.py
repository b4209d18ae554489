"""The methods of a summary."""

from pathlib import Path

import networkx as nx
import pandas as pd
import pytest

import graphmdl
from graphmdl import InputError
from graphmdl.insight import matches

RAILWAY = Path(__file__).parents[2] / "examples" / "railway.ttl"


@pytest.fixture(scope="module")
def railway():
    return graphmdl.mine(RAILWAY)


@pytest.fixture(scope="module")
def visits():
    """People visit lakes and rivers, while dogs visit trees, so that a shape offers a choice of kinds."""
    graph = nx.DiGraph()
    for n in range(60):
        graph.add_nodes_from([(f"p{n}", {"label": "Person"}), (f"t{n}", {"label": "Ticket"})])
        graph.add_edge(f"p{n}", f"t{n}", label="HOLDS")
        graph.add_edge(f"t{n}", f"w{n % 6}", label="FOR")
    graph.add_nodes_from((f"w{n}", {"label": ("Lake", "River")[n % 2]}) for n in range(6))
    return graphmdl.mine(graph)


def test_shapes_and_patterns_make_data_frames_of_their_own_attributes(railway):
    shapes, patterns = pd.DataFrame(railway.shapes), pd.DataFrame(railway.patterns)
    assert list(shapes["description"]) == [shape.description for shape in railway.shapes]
    assert list(patterns["usage"]) == [row.usage for row in railway.patterns]
    assert len({*railway.shapes, *railway.patterns}) == len(shapes) + len(patterns)


def test_frames_hold_the_whole_result(railway):
    assert railway.to_frame()["share"].sum() == pytest.approx(1)
    assert list(railway.to_frame("patterns")["key"]) == [row.key for row in railway.patterns]
    cover, row = railway.to_frame("embeddings"), railway.patterns[0]
    own = cover[cover["pattern"] == row.key].pivot(index="embedding", columns="position", values="id")
    assert own.values.tolist() == row.embeddings
    assert set(cover["id"]) == set(railway.graph.ids)
    schema = railway.schema()
    assert list(schema.to_frame()["edges"]) == [link.edges for link in schema.links]
    assert list(schema.to_frame("kinds")["name"]) == list(schema.kind)


def test_matches_are_those_that_networkx_finds(railway):
    graph = railway.decode()
    for row in railway.patterns:
        matcher = nx.isomorphism.MultiDiGraphMatcher(
            graph,
            row.pattern.to_networkx(),
            lambda own, wanted: set(wanted["labels"]) <= set(own["labels"]),
            lambda own, wanted: {e["label"] for e in wanted.values()} <= {e["label"] for e in own.values()},
        )
        if len(row.vertices) <= 4:
            expected = {frozenset(found) for found in matcher.subgraph_monomorphisms_iter()}
            assert set(map(frozenset, railway.matches(row.key))) == expected
        assert set(map(frozenset, row.embeddings)) <= set(map(frozenset, railway.matches(row)))


def test_a_shapes_matches_keep_to_its_choice_of_kinds(visits):
    shape = next(shape for shape in visits.shapes if ["Lake", "River"] in shape.one_of)
    water = shape.one_of.index(["Lake", "River"])
    assert {match[water] for match in visits.matches(shape)} == {f"w{n}" for n in range(6)}
    places = [place._replace(choices=place.choices[:1]) for place in shape.places]
    lakes = visits.matches(shape.replaced(places=tuple(places)))
    assert {match[water] for match in lakes} == {"w0", "w2", "w4"}


def test_too_many_matches_need_a_limit(railway, monkeypatch):
    monkeypatch.setattr(matches, "MOST_LISTED", 2)
    with pytest.raises(InputError, match="more than 2 matches: give a `limit`"):
        railway.matches(railway.shapes[0])
    assert [len(railway.matches(railway.shapes[0], limit)) for limit in (0, 3)] == [0, 3]


def test_exceptions_come_by_kind(railway):
    every = railway.exceptions()
    assert list(every) == ["violations", "edges", "vertices", "members"]
    assert railway.exceptions("violations", 1) == {"violations": every["violations"][:1]}


def test_a_diff_and_a_report_look_back_to_a_summary_or_its_file(railway, tmp_path):
    older = graphmdl.mine(railway.graph, types=railway.graph.edge_labels.values[1:])
    older.save(tmp_path / "older.json")
    edges = railway.diff(tmp_path / "older.json")["edges"]
    assert (edges["added"], edges["removed"]) == (railway.graph.edge_count - older.graph.edge_count, 0)
    railway.report(tmp_path / "report.html", since=older, title="Trains & lines")
    html = (tmp_path / "report.html").read_text("utf-8")
    assert "Trains &amp; lines" in html
    assert 'id="changes"' in html
    assert 'id="changes"' not in railway.report()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda summary: summary.to_frame("rows"), "`table` must be one of shapes, patterns, embeddings"),
        (lambda summary: summary.exceptions("nodes"), "`kind` must be one of violations, edges"),
        (lambda summary: summary.exceptions(limit=-1), "`limit` must be 0 or more"),
        (lambda summary: summary.matches("nothing"), "no pattern or shape with the key 'nothing'"),
    ],
)
def test_bad_arguments_are_named(railway, call, message):
    with pytest.raises(InputError, match=message):
        call(railway)
