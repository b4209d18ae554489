import random

import networkx
import pytest

from core.formats.samples import INPUTS, everything, structure
from graphmdl.errors import InputError
from graphmdl.formats.reading import read
from graphmdl.formats.writing import patterns_graph, write_graph
from graphmdl.model.builder import GraphBuilder
from graphmdl.model.pattern import Pattern

AWKWARD = [
    "a b",
    " a",
    "é",
    "a;b",
    'say "x"',
    '"',
    "<&>",
    "a\nb",
    "a\rb",
    "a\tb",
    "\x01",
    "=1+1",
    "#",
    "-1",
    ":a",
]


@pytest.mark.parametrize("name", INPUTS)
def test_graphml_keeps_everything(name, read_text, tmp_path):
    graph = read_text(*INPUTS[name])
    (path,) = write_graph(graph, tmp_path / "out.graphml.gz")
    again = read(path)
    assert structure(again) == structure(graph) and everything(again)[1:3] == everything(graph)[1:3]
    assert name in ("gexf", "gephi", "gml") or everything(again) == everything(
        graph
    )  # These have a property `label`.
    assert networkx.read_graphml(path).number_of_edges() == graph.edge_count


def test_a_gspan_collection_is_written_as_it_was_read(read_text, tmp_path):
    vertices = "".join(f"v {id} A\n" for id in range(12))
    text = "t # 0\n" + "".join(f"t # {n}\n{vertices}e 0 11 x\ne 2 2\n" for n in range(1, 12))
    write_graph(read_text("a.gspan", text), tmp_path / "out.gspan")
    assert (tmp_path / "out.gspan").read_text() == text


@pytest.mark.parametrize("ending", ["gspan", "graphml", "jsonl", "csv", "tsv"])
def test_awkward_text_comes_back_the_same_or_is_refused(ending, tmp_path):
    chance, written = random.Random(0), 0
    for text in [*AWKWARD, "[1]", "a,b", "a|b"] * 6:
        id, label, edge_label = chance.sample([text, "x", ""], 3)
        builder = GraphBuilder()
        first = builder.add_vertex(
            f"0:{id}" if ending == "gspan" else id, [label] if label and ending != "tsv" else []
        )
        builder.add_edge(first, builder.add_vertex("0:z"), edge_label)
        builder.members = ["0", "0"]
        graph = builder.build(directed=True)
        try:
            paths = write_graph(graph, tmp_path / f"out.{ending}")
        except InputError as error:
            assert "instead" in str(error)
            continue
        written += 1
        assert structure(read(paths, directed=True)) == structure(graph)
    assert written >= 20


def test_a_refusal_leaves_the_earlier_file(read_text, tmp_path):
    (path := tmp_path / "out.gspan").write_text("earlier")
    with pytest.raises(InputError, match=r"the label 'a b'.*GraphML"):
        write_graph(read_text(*INPUTS["subdue"]), path)
    assert path.read_text() == "earlier"
    with pytest.raises(InputError, match=r"end the name in \.gspan"):
        write_graph(read_text(*INPUTS["subdue"]), tmp_path / "out.ttl")
    with pytest.raises(InputError, match="triples cannot hold vertex labels"):
        write_graph(read_text(*INPUTS["subdue"]), tmp_path / "out.tsv")


def test_patterns_are_a_collection(tmp_path):
    patterns = [Pattern.of([["A"], []], [(0, 1, "x")], True), Pattern.of([["B"]], [], True)]
    graph = patterns_graph(patterns)
    assert graph.directed and list(graph.members) == ["0", "0", "1"]
    assert graph.properties[2] == {"pattern": patterns[1].key}
    assert structure(read(write_graph(graph, tmp_path / "p.gspan"), directed=True)) == structure(graph)
