import csv
import io
import json

import pytest

import graphmdl
from graphmdl.insight.code_table import code_table, code_table_csv
from graphmdl.insight.documents import shape_documents
from graphmdl.insight.excerpt import excerpt_of
from graphmdl.insight.findings import findings_of
from graphmdl.insight.outline import Outline
from graphmdl.insight.overview import overview_of
from graphmdl.insight.shapes import shapes_holding
from graphmdl.insight.wording import name_of_labels, percent
from graphmdl.model.pattern import Pattern
from summaries import acids, films, hostile, named_films


def test_patterns_that_differ_in_a_count_are_one_shape():
    summary = films()
    first = summary.shapes[0]
    assert first.description == "a Movie with a Person (incoming ACTED_IN) and a Person (incoming DIRECTED)"
    assert (len(first.rows), first.usage, first.share) == (3, 41, 140 / 171)
    assert sum(shape.share for shape in summary.shapes) == pytest.approx(1)
    assert sorted(row.key for shape in summary.shapes for row in shape.rows) == sorted(summary.by_key)
    assert [shapes_holding(summary.shapes, share) for share in (0.8, 0.9, 1)] == [1, 2, 3]


def test_a_pattern_that_repeats_a_part_is_told_as_a_piece_of_the_cover():
    described = {record["description"] for record in code_table(films())}
    assert "a piece of a Movie and 5 Person, joined by ACTED_IN and DIRECTED" in described
    assert "a Studio with a Movie (MADE)" in described


def test_profiles_give_labels_properties_ports_and_names():
    shape = shape_documents(named_films())[0]
    movie = shape["profiles"][shape["vertices"].index(("Movie",))]
    assert movie["filled"] == {"title": 1, "year": 0.25}
    assert (movie["distinct"], movie["port_share"]) == (40, 0.75)
    actors = shape["profiles"][next(a for a, _, label in shape["edges"] if label == "ACTED_IN")]
    assert actors["labels"] == [{"labels": ("Person",), "share": 1}]
    assert (actors["distinct"], actors["port_share"]) == (61, 0.4)
    assert actors["examples"][0] == {"id": "ann", "name": "Ann Lee"}


def test_the_file_holds_shapes_and_gives_the_same_findings(tmp_path):
    summary = named_films()
    summary.save(tmp_path / "s.json")
    stored = json.loads((tmp_path / "s.json").read_text())["shapes"][0]
    assert stored["patterns"] == [row.key for row in summary.shapes[0].rows]
    assert (len(stored["vertices"]), len(stored["edges"]), stored["share"]) == (3, 2, 140 / 171)
    again = graphmdl.read_summary(tmp_path / "s.json")
    assert again.graph.properties is None
    assert shape_documents(again) == shape_documents(summary)
    again.save(tmp_path / "again.json")
    assert (tmp_path / "again.json").read_bytes() == (tmp_path / "s.json").read_bytes()
    assert findings_of(films()) == {}


@pytest.mark.parametrize("findings", [[1], {"format": 1}, {"format": 1, "filled": {"k": 3}, "names": {}}])
def test_damaged_findings_are_refused(tmp_path, findings):
    path = tmp_path / "s.json"
    films().save(path)
    path.write_text(json.dumps(json.loads(path.read_text()) | {"findings": findings}))
    with pytest.raises(graphmdl.InputError, match="not a summary file"):
        graphmdl.read_summary(path)


@pytest.mark.parametrize(
    ("labels", "edges", "directed", "text"),
    [
        ("AAA", ["01r", "12r", "20r"], False, "a ring of 3 A (r)"),
        ("AAAA", ["01", "02", "03"], False, "a star of 4 A"),
        ("AB", ["00r", "01s", "10s"], True, "an A with a B (s, both ways) and itself (r)"),
        ("ABC", ["01r", "12s", "02t"], True, "an A with a B (r) and a C (t); the B with the C (s)"),
        ("A", [], True, "an A"),
        ("AB", ["01", "01"], False, "an A with a B (edge, edge)"),
        ("ABC", ["01r", "20r"], True, "an A with a C (incoming r) and a B (r)"),
    ],
)
def test_descriptions(labels, edges, directed, text):
    pattern = Pattern(
        tuple(map(tuple, labels)), tuple((int(e[0]), int(e[1]), e[2:]) for e in edges), directed
    )
    assert Outline(pattern).description == text


def test_a_pattern_goes_to_networkx():
    graph = Pattern((("A",), ("B", "C")), ((1, 0, "r"), (1, 0, "r")), True).to_networkx()
    assert dict(graph.nodes(data="labels")) == {"0": ("A",), "1": ("B", "C")}
    assert list(graph.edges(data="label")) == [("1", "0", "r")] * 2


def test_an_undirected_path_is_written_from_end_to_end():
    path = Pattern((("X",), ("Z",), ("Y",)), ((0, 2, "a"), (1, 2, "b")), False)
    assert Outline(path).lines == ["X -[a]- Y -[b]- Z"]


def test_words_for_labels_and_fractions():
    assert name_of_labels((".born", "7", "Person")) == "'7':Person {born}"
    assert name_of_labels(("vertex",)) != name_of_labels(())
    assert list(map(percent, (0, 1e-5, 0.126, 0.99999, 1))) == ["0%", "<0.1%", "12.6%", ">99.9%", "100%"]


def test_the_overview_counts_the_ports_that_shapes_share():
    ranks, links = overview_of(films())
    assert ranks == [0, 1, 2]
    assert {link[:4] for link in links} == {
        (0, 1, 30, "Movie"),
        (0, 2, 2, "Movie"),
        (1, 2, 2, "Movie"),
    }


def test_an_excerpt_is_a_whole_member_or_embeddings_that_meet():
    member = excerpt_of(acids())
    assert (len(member.vertices), len(member.joints), member.member) == (9, 1, "0")
    around = excerpt_of(films())
    assert around.member is None
    assert len(around.embeddings) == 4
    assert all(set(image) & set(around.joints) for _, image in around.embeddings)


@pytest.mark.parametrize("directed", [True, False])
def test_the_csv_table_keeps_labels_and_holds_no_formula(directed):
    summary = hostile(directed)
    records = list(csv.DictReader(io.StringIO(code_table_csv(summary))))
    assert not any(cell.startswith(tuple("=+-@")) for record in records for cell in record.values())
    for record, row in zip(records, summary.patterns, strict=True):
        assert (
            Pattern.of(json.loads(record["vertex_labels"]), json.loads(record["edge_list"]), directed)
            == row.pattern
        )
