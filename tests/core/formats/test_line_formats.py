"""gSpan text, CoNLL-U, SUBDUE, TUDataset and molecules."""

import random

import pytest

from core.formats.samples import CONLLU, INPUTS, SDF, SUBDUE_JSON, edges, labels, properties
from graphmdl.errors import InputError
from graphmdl.formats.reading import read


def test_gspan_ids_with_gaps_or_out_of_order_and_string_labels_are_read_as_they_are(read_text):
    graph = read_text("a.gspan", "t # 5\ne 70 x near\nv 70 Town Port\nv x\nv 007 Town\ne 007 007\nt # -1\n")
    assert labels(graph) == {"0:007": ("Town",), "0:70": ("Port", "Town"), "0:x": ()}
    assert edges(graph) == [("0:007", "", "0:007"), ("0:70", "near", "0:x")]


def test_gspan_keeps_a_directed_path_and_cycle_whatever_the_label_order(read_text):
    graph = read_text("a.gspan", "v 0 1\nv 1 2\nv 2 3\ne 2 1 r\ne 1 0 r\ne 0 2 r\n", directed=True)
    assert edges(graph) == [("0:0", "r", "0:2"), ("0:1", "r", "0:0"), ("0:2", "r", "0:1")]


def test_gspan_counts_empty_graphs_and_passes_over_remarks(read_text):
    graph = read_text("a.gspan", "# v 1\nt # 0\nt # 1 * 4\nt # 2\nv 7 #A\nx: 0 1\nSupport: 4\n-----\n")
    assert labels(graph) == {"2:7": ("#A",)} and list(graph.members) == ["2"]


@pytest.mark.parametrize(("graph_count", "size"), [(1, 9000), (900, 10)])
def test_gspan_agrees_with_reading_line_by_line(graph_count, size, read_text):
    chance, lines, expected_labels, expected_edges = random.Random(0), [], {}, []
    for graph in range(graph_count):
        lines.append(f"t # {graph}")
        ids = chance.sample(range(10**6), size)
        for id in ids:
            names = chance.sample("ABCDE", chance.randrange(4))
            lines.append(" ".join(["v", str(id), *names]))
            expected_labels[f"{graph}:{id}"] = tuple(sorted(names))
        for _ in ids:
            source, target, label = chance.choice(ids), chance.choice(ids), chance.choice("evt")
            lines.append(f"e\t{source}  {target} {label}")
            expected_edges.append((f"{graph}:{source}", label, f"{graph}:{target}"))
    graph = read_text("a.gspan", "\n".join(lines), directed=True)
    assert labels(graph) == expected_labels and sorted(edges(graph)) == sorted(expected_edges)


@pytest.mark.parametrize(
    ("name", "text", "message", "vertices_left"),
    [
        ("a.gspan", "t # 0\nv 0 A\nt # 1\nv 1 A\ne 1 0 x\n", "line 5: 'e 1 0 x': an edge to a vertex", 2),
        ("a.gspan", "t # 0\nv 0 A\n\nv 0 B\n", "line 4: .*already has a vertex", 1),
        ("a.gspan", "t # 0\nv 0 A\ne 0 0 two words\n", "line 3: .*one-word label", 1),
        ("a.gspan", "t # 0\nv\nv 1\n", "line 2: .*a vertex is written", 1),
        ("a.conllu", CONLLU.replace("\t3\tcop", "\t9\tcop"), "line 4: an edge to the unknown node '9'", 4),
        ("a.conllu", CONLLU.replace("\tGo\t", " Go "), "line 8: a word has 10 columns", 3),
        ("a.g", "v 1 a\nd 1 2 x\n", "line 2: an edge to the unknown node '2'", 1),
        ("a.json", SUBDUE_JSON.replace('"target": "2"', '"target": "5"'), "line 3: .*unknown node '5'", 2),
        ("a.smi", "CC\nC(C\n", r"line 2: the bad SMILES 'C\(C'", 2),
        ("a.smi", "CC\nFF(F)F\n", "line 2: .*valence", 2),
        ("a.smi", "CC\nCCé\n", "line 2: .*a character that SMILES lacks", 2),
        ("a.csv", "SMILES,n\nCC,1\nC O,2\n", "line 3: .*a space", 2),
        ("a.sdf", SDF + SDF.replace("  2  3  1", "  2  9  1"), "line 15: a bad molecule", 2),
    ],
)
def test_an_unusable_record_stops_the_run_unless_skipped(name, text, message, vertices_left, read_text):
    with pytest.raises(InputError, match=f"{name}, {message}.*`skip_invalid=True`"):
        read_text(name, text)
    graph = read_text(name, text, skip_invalid=True)
    assert graph.vertex_count == vertices_left and "1 invalid record skipped" in graph.notes


def test_a_line_of_another_format_is_never_skipped(read_text):
    with pytest.raises(InputError, match=r"line 2: .*not 'a,b'"):
        read_text("a.gspan", "v 0 A\na,b\n", skip_invalid=True)


def test_conllu(read_text):
    graph = read_text(*INPUTS["conllu"])
    assert labels(graph) == {"0:1": ("PROPN",), "0:2": ("AUX",), "0:3": ("ADV",), "1:1": ("VERB",)}
    assert edges(graph) == [("0:3", "nsubj", "0:1"), ("0:3", "cop", "0:2")] and graph.directed
    assert properties(graph)["0:1"] == {"form": "Zoë", "lemma": "Zoë", "xpos": "NNP", "Number": "Sing"}
    assert read_text(*INPUTS["conllu"], vertex_label="LEMMA").label_names == ["Zoë", "be", "go", "here"]


def test_subdue(read_text):
    graph = read_text(*INPUTS["subdue"])
    assert labels(graph) == {"0:1": ("a b",), "0:2": ("c",), "1:1": ("c",)}
    assert graph.classes == {"0": "positive", "1": "negative"} and graph.directed
    assert not read_text("a.g", "v 1 a\nu 1 1 x\n").directed
    with pytest.raises(InputError, match=r"line 2: this edge is undirected.*line 3 is directed"):
        read_text("a.g", "v 1 a\nu 1 1 x\nd 1 1 x\n")
    graph = read_text(*INPUTS["subdue-json"])
    assert edges(graph) == [("1", "on", "2")] and properties(graph) == {"1": {"foo": "x"}}


def test_tudataset_from_its_files_its_folder_or_one_file(read_text, tmp_path):
    for graph in read_text(*INPUTS["tudataset"]), read(tmp_path), read(tmp_path / "S_A.txt"):
        assert labels(graph) == {"0:1": ("0",), "0:2": ("1",), "1:3": ("0",)}
        assert edges(graph) == [("0:1", "5", "0:2"), ("1:3", "6", "1:3")] and not graph.directed
        assert graph.classes == {"0": "1", "1": "-1"}
        assert properties(graph)["0:1"] == {"attributes": [0.5, 1.0]}


def test_tudataset_with_one_way_edges(read_text):
    files = "S_A.txt", "2, 1\n2, 3\n3, 2\n", "S_graph_indicator.txt", "1\n1\n1\n"
    assert read_text(*files).directed and read_text(*files).edge_count == 3
    assert edges(read_text(*files, directed=False)) == [("0:1", "", "0:2"), ("0:2", "", "0:3")]


@pytest.mark.parametrize(
    ("part", "text", "message"),
    [
        ("A", "1, 2\n2, x\n3, 3\n", "A.txt, line 2: expected two node numbers"),
        ("A", "1, 2\n\n2, 3\n3, 3\n", "A.txt, line 3: .*joins two graphs"),
        ("A", "1, 2\n2, 0\n3, 3\n", "A.txt, line 2: .*unknown node"),
        ("node_labels", "0\n1\n", "node_labels.txt: it has 2 lines for 3 nodes"),
        ("node_labels", "", "node_labels.txt: it has 0 lines for 3 nodes"),
    ],
)
def test_tudataset_faults(part, text, message, read_text):
    with pytest.raises(InputError, match=message):
        read_text(*INPUTS["tudataset"], f"S_{part}.txt", text)


def test_a_tudataset_graph_without_nodes_does_not_shift_the_classes(read_text):
    graph = read_text("S_A.txt", "", "S_graph_indicator.txt", "1\n3\n", "S_graph_labels.txt", "a\nb\nc\n")
    assert graph.classes == {"0": "a", "2": "c"}
