import gzip
import json
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from core.formats.samples import GSPAN, INPUTS, NODES, RELATIONSHIPS, TRIPLES, edges, everything, labels
from graphmdl.errors import InputError
from graphmdl.formats.reading import read
from graphmdl_service.cli import app

EXAMPLES = Path(__file__).parents[3] / "examples"
WAYS_TO_SAVE = {
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "blank lines around": lambda text: f"\n{text}\n\n",
    "no last line end": lambda text: text.rstrip("\n"),
    "spaces at line ends": lambda text: text.replace("\n", "  \n"),
    "gzipped": lambda text: gzip.compress(text.encode()),
}


def changed(pairs, change):
    return [change(item) if index % 2 else item for index, item in enumerate(pairs)]


@pytest.mark.parametrize("way", WAYS_TO_SAVE)
@pytest.mark.parametrize("name", INPUTS)
def test_a_file_as_people_save_it_gives_the_same_graph(name, way, read_text):
    clean = everything(read_text(*INPUTS[name]))
    assert everything(read_text(*changed(INPUTS[name], WAYS_TO_SAVE[way]))) == clean


@pytest.mark.parametrize("name", ["gspan", "triples", "admin", "graphml", "turtle", "conllu"])
def test_another_encoding_is_named_as_the_cause(name, read_text):
    with pytest.raises(InputError, match=r"line \d+: .*UTF-8"):
        read_text(*changed(INPUTS[name], lambda text: text.encode("cp1252")))


@pytest.mark.parametrize("name", INPUTS)
def test_an_empty_file_gets_a_message(name, read_text):
    with pytest.raises(InputError, match="empty"):
        read_text(*changed(INPUTS[name], lambda _: ""))


def test_the_format_can_be_given(read_text):
    assert read_text("a.csv", GSPAN, format="gSpan").member_count == 2
    assert read_text("a.dat", TRIPLES, format="tsv").edge_count == 3
    with pytest.raises(InputError, match="give `format`"):
        read_text("a.dat", "Dear all,\nhere is the graph.\n")
    with pytest.raises(InputError, match="unknown format 'dot'"):
        read_text("a.csv", TRIPLES, format="dot")


def test_a_name_that_tells_nothing_is_helped_by_the_first_lines(read_text):
    assert read_text("graphs.txt", GSPAN).member_count == 2
    assert read_text("train.txt", TRIPLES.replace(",", "\t")).edge_count == 3
    assert read_text("export.json", INPUTS["apoc"][1]).edge_count == 1


def test_what_cannot_be_read(tmp_path, read_text):
    with pytest.raises(InputError, match=r"none\.csv: No such file"):
        read(tmp_path / "none.csv")
    with pytest.raises(InputError, match="no file whose name tells a format"):
        read(tmp_path)
    with pytest.raises(InputError, match="cannot read a dict"):
        read({1: 2})
    with pytest.raises(InputError, match="empty"):
        read([])
    with pytest.raises(InputError, match="damaged gzip"):
        read_text("a.gspan.gz", gzip.compress(GSPAN.encode())[:-9])


def test_the_size_limit_counts_all_files_decompressed(read_text):
    with pytest.raises(InputError, match="over the limit of 100,000 bytes"):
        read_text("a.gspan.gz", gzip.compress(b"\n" * 1_000_000), max_bytes=100_000)
    with pytest.raises(InputError, match=r"b\.gspan: .* over the limit"):
        read_text("a.gspan", GSPAN, "b.gspan", GSPAN, max_bytes=len(GSPAN) + 10)


def test_a_gzipped_file_that_swells_out_of_all_proportion_is_refused(read_text):
    with pytest.raises(InputError, match="over the limit of 200 times its size"):
        read_text("a.gspan.gz", gzip.compress(b"\n" * 1_000_000) * 1500)


def test_a_folder_is_read_once_and_other_files_are_named(tmp_path):
    for name, text in ("n.csv", NODES), ("r.csv", RELATIONSHIPS), ("notes.md", "x"), ("r.xlsx", "x"):
        (tmp_path / name).write_text(text, "utf-8")
    graph = read([tmp_path, tmp_path / "r.csv"])
    assert graph.edge_count == 2
    assert "not read: 'notes.md'" in graph.notes[0] and "given twice" in graph.notes[1]


def test_members_and_classes_are_numbered_on_across_files(read_text):
    graph = read_text("a.gspan", GSPAN, "b.csv", "smiles,class\nO,wet\n")
    assert list(labels(graph)) == ["0:0", "0:1", "1:0", "1:1", "2:0"]
    assert graph.classes == {"2": "wet"}


def test_directions_must_agree(read_text):
    with pytest.raises(InputError, match="`directed=False`"):
        read_text("a.gspan", GSPAN, "b.csv", TRIPLES)
    assert read_text("a.gspan", GSPAN, "b.csv", TRIPLES, directed=False).edge_count == 5


def test_a_graph_can_lose_its_direction_but_not_gain_one(read_text):
    graph = read_text("a.csv", TRIPLES)
    assert read(graph) is graph
    assert ("Zoë", "likes", "c") in edges(read(graph, directed=False))
    with pytest.raises(InputError, match="no direction"):
        read(read(graph, directed=False), directed=True)


def test_skipped_records_are_all_counted_and_the_first_listed(read_text):
    graph = read_text("a.gspan", "v 0 A\n" + "e 0 9 x\n" * 150, skip_invalid=True)
    assert graph.notes[0] == "150 invalid records skipped; the first 100 follow"
    assert len(graph.notes) == 101 and "a.gspan, line 2: " in graph.notes[1]
    with pytest.raises(InputError, match="empty; 1 invalid record skipped"):
        read_text("a.smi", "C(\n", skip_invalid=True)


def test_gspan_text_is_read_without_other_libraries():
    code = f"import graphmdl, sys; graphmdl.read({str(EXAMPLES / 'library.gspan')!r}); print(*sys.modules)"
    imported = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.split()
    assert "numpy" in imported and not {"numba", "networkx", "pyoxigraph", "rdkit"} & set(imported)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("molecules.csv", {"graphs": 20, "directed": False, "class_counts": {"acid": 10, "nitro": 10}}),
        ("sentences.conllu --undirected", {"graphs": 8, "directed": False}),
        ("festival.ttl --values plays", {"vertices": 26, "edges": 24, "vertex_labels": 7}),
        ("shop.nodes.csv shop.relationships.csv --keys", {"vertices": 29, "edges": 40, "vertex_labels": 6}),
        ("shop.nodes.csv shop.relationships.csv --labels Order,Invoice", {"vertices": 20, "edges": 10}),
        ("shop.nodes.csv shop.relationships.csv --types BILLS --types PLACED", {"edges": 20}),
    ],
)
def test_info_on_the_examples(arguments, expected, monkeypatch):
    monkeypatch.chdir(EXAMPLES)
    facts = json.loads(CliRunner().invoke(app, ["info", *arguments.split(), "--json"]).stdout)
    assert {name: facts[name] for name in expected} == expected


def test_info_does_not_let_a_label_steer_the_terminal(tmp_path):
    (tmp_path / "a.gspan").write_text("v 0 \x1b[2J\n")
    assert (
        "vertex labels  1  (\\x1b[2J 1)"
        in CliRunner().invoke(app, ["info", str(tmp_path / "a.gspan")]).stdout
    )
