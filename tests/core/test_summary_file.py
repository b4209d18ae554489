import gzip
import json

import networkx
import pytest

import graphmdl
from graphmdl.summary_file import summary_document
from summaries import films


def test_a_name_that_ends_in_gz_is_gzipped(tmp_path):
    films().save(path := tmp_path / "films.json.gz")
    assert json.loads(gzip.decompress(path.read_bytes()))["format"] == 1
    assert graphmdl.read_summary(path).bits == films().bits


def test_what_cannot_be_saved_is_refused_and_the_earlier_file_stays(tmp_path):
    (path := tmp_path / "summary.json").write_text("earlier")
    with pytest.raises(graphmdl.InputError, match="not valid UTF-8"):
        graphmdl.mine(networkx.Graph([("\udc80", "a")])).save(path)
    assert path.read_text() == "earlier"
    with pytest.raises(graphmdl.InputError, match=r"missing/summary\.json: No such file"):
        films().save(tmp_path / "missing/summary.json")


def films_with(path, **changed):
    path.write_text(json.dumps(summary_document(films()) | changed))
    return graphmdl.read_summary(path)


@pytest.mark.parametrize(
    "damage",
    [
        {"run": "x"},
        {"run": {"view": None}},
        {"run": {"view": {"labels": 1}}},
        {"patterns": [{"vertices": [[], []], "edges": [[1]], "embeddings": [["a", "b"]]}]},
        {"patterns": [{"vertices": [[], []], "edges": [[0, 1, "r"]], "embeddings": [[1, 2]]}]},
        {"patterns": [{"vertices": [[], []], "edges": [[0, 1, 7]], "embeddings": [["a", "b"]]}]},
    ],
)
def test_a_damaged_file_is_refused(damage, tmp_path):
    with pytest.raises(graphmdl.InputError, match="not a summary file"):
        films_with(tmp_path / "films.json", **damage)


def test_unknown_keys_of_a_view_are_ignored(tmp_path):
    summary = films_with(tmp_path / "films.json", run={"view": {"keys": True, "later": 1}})
    assert graphmdl.View.of_run(summary.run) == graphmdl.View(keys=True)


def test_labels_are_united_and_vertices_ordered_by_member():
    labels = [([[name]], [], [["a"]]) for name in "XYZ"]
    table = [([["X", "W"], []], [(0, 1, "r")], [["a", "c"], ["b", "d"]]), *labels]
    graph = graphmdl.Summary.of_embeddings(True, table, {"a": "2", "c": "2", "b": "1", "d": "1"}).graph
    assert list(zip(graph.ids, graph.labels, strict=True)) == [
        ("b", ("W", "X")),
        ("d", ()),
        ("a", ("W", "X", "Y", "Z")),
        ("c", ()),
    ]
    assert list(graph.edges()) == [(0, 1, "r"), (2, 3, "r")]
