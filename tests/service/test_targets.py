"""No command replaces a file that it did not write itself."""

import shutil

import pytest

from summaries import acids

WRITES = [
    ("decode s.json --out x.csv", "x.nodes.csv"),
    ("decode s.json --out x.csv", "x.relationships.csv"),
    ("decode s.json --out x.graphml.gz", "x.graphml.gz"),
    ("export s.json --out x.csv", "x.csv"),
    ("export s.json --what patterns --out x.csv", "x.nodes.csv"),
    ("export s.json --format gspan --out notes.txt", "notes.txt"),
    ("report s.json", "s.html"),
    ("diff s.json s.json --report d.html", "d.html"),
]


@pytest.fixture
def run(monkeypatch, tmp_path, command_line):
    monkeypatch.chdir(tmp_path)
    acids().save("s.json")
    return command_line


@pytest.mark.parametrize(("line", "name"), WRITES)
def test_only_our_own_output_is_replaced(line, name, run, tmp_path):
    file = tmp_path / name
    run(line)
    run(line)
    file.write_text("The user's own work.")
    assert f"{name} exists" in run(line, status=2)
    assert file.read_text() == "The user's own work."
    run(f"{line} --force")
    assert file.read_bytes() != b"The user's own work."


def test_a_summary_replaces_any_summary_and_nothing_else_does(run, tmp_path):
    run("decode s.json --out g.gspan")
    shutil.copy(tmp_path / "s.json", tmp_path / "copy.json")
    assert "copy.json exists" in run("decode s.json --format gspan --out copy.json", status=2)
    assert "copy.json exists" in run("report s.json --out copy.json", status=2)
    assert "g.gspan exists" in run("report s.json --out g.gspan", status=2)
    for _ in range(2):
        run("mine g.gspan --out copy.json --report r.html.gz")


def test_not_even_force_replaces_an_input(run):
    assert "already an input" in run("decode s.json --format gspan --out s.json --force", status=2)
