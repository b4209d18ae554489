import csv
import html
import json
import subprocess
import sys

import networkx
import pytest

import graphmdl
from graphmdl_service import Client
from summaries import HOSTILE, acids, films, hostile, named_films


@pytest.fixture
def run(monkeypatch, tmp_path, command_line):
    """Runs the command line in a folder of summaries, and returns its output, or its error where it fails."""
    monkeypatch.chdir(tmp_path)
    summaries = {"films": named_films(), "old": films(small=20), "acids": acids(), "hostile": hostile()}
    for name, summary in summaries.items():
        summary.save(f"{name}.json")
    return command_line


def test_show_leads_with_the_schema(run):
    lines = run("show films.json").splitlines()
    assert lines[0] == "143 vertices of 3 kinds, and 171 edges in 4 links"
    first = lines.index("    Movie")
    assert lines[first + 2] == "      <-[DIRECTED]- Person  every Movie has exactly 1"
    assert "2 more shapes, with 18.1% of the edges" in run("show films.json --top 1")
    assert "C#N" in run("show acids.json")
    assert len(run("show films.json --patterns").splitlines()) == 6
    shown = json.loads(run("show films.json --json --top 2"))
    assert (shown["ratio"], len(shown["shapes"]), len(shown["patterns"])) == (films().ratio, 2, 2)


def test_exceptions(run):
    assert 'Movie "Film 1" -[ACTED_IN]-> Movie "Film 2"  (ids m1, m2)' in run("exceptions films.json")
    assert json.loads(run("exceptions acids.json --json --kind members --limit 1"))["members"][0]["ids"] == [
        "9"
    ]


def test_diff(run, tmp_path):
    printed = run("diff old.json films.json")
    assert "  Studio -[MADE]-> Movie: 20 -> 30 (10 added, 0 removed)" in printed
    assert '    + Studio s0 -[MADE]-> Movie "Film 20"' in printed
    assert "a Studio with a Movie (MADE): 10 added" in printed
    assert json.loads(run("diff old.json films.json --json --report d.html"))["edges"]["added"] == 40
    run("report films.json --since old.json")
    assert "What changed" in (tmp_path / "d.html").read_text()
    assert (tmp_path / "films.html").read_text() == (tmp_path / "d.html").read_text()


def test_decode_gives_the_graph_back(run):
    run("decode films.json --out back.graphml")
    back, graph = graphmdl.read("back.graphml"), films().graph
    assert (back.ids, list(back.labels), list(back.edges())) == (
        graph.ids,
        list(graph.labels),
        list(graph.edges()),
    )
    assert run("decode acids.json").count("t # ") == 10


def test_exports(run, tmp_path):
    summary = films()
    run("export films.json --out rewritten.graphml")
    rewritten = networkx.read_graphml("rewritten.graphml")
    assert len(rewritten) == sum(row.usage for row in summary.patterns) + summary.is_port.sum()
    assert rewritten.size() == sum(port.usage for row in summary.patterns for port in row.ports)
    run("export films.json --what patterns --out patterns.gspan")
    assert graphmdl.read("patterns.gspan", directed=True).member_count == 5
    run("export films.json --out table.csv")
    records = csv.DictReader((tmp_path / "table.csv").read_text().splitlines())
    assert {record["key"]: int(record["usage"]) for record in records} == {
        r.key: r.usage for r in summary.patterns
    }


@pytest.mark.parametrize(
    "line", ["show {} --top 9", "show {} --patterns", "exceptions {}", "diff films.json {} --top 9"]
)
def test_labels_cannot_steer_the_terminal(run, line):
    out = run(line.format("hostile.json"))
    assert HOSTILE[0] in out
    assert out.replace("\n", "").isprintable()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("show", "either a summary file or --graph"),
        ("show films.json --graph g", "either a summary file or --graph"),
        ("show films.json --run 1", "--run goes with --graph"),
        ("show missing.json", "No such file"),
        ("diff films.json", "two summary files"),
        ("report films.json --out films.json", "choose another name"),
        ("report films.json --since old.json --out old.json", "choose another name"),
        ("report films.json --out nowhere/r.html", "cannot write"),
        ("export films.json --what table --out t.graphml", "written as CSV"),
        ("decode films.json --out g.docx", "end the name in"),
    ],
)
def test_bad_usage_gets_one_line(run, line, cause):
    error = run(line, status=2)
    assert cause in error
    assert error.count("\n") == 1


def test_printing_and_saving_import_nothing_heavy(run):
    script = (
        "import sys, graphmdl; from graphmdl_service.cli.results import print_summary;"
        "summary = graphmdl.read_summary('acids.json'); print_summary(summary); summary.save('again.json');"
        "sys.exit(', '.join({'networkx', 'pygraphviz', 'jinja2', 'rdkit', 'neo4j'} & set(sys.modules)) or 0)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_results_in_neo4j_read_like_files(stack, run, tmp_path):
    with Client() as client:
        client.load("reading", films(small=20).graph, shared_database=True)
        client.mine("reading")
        assert "no result before" in run("diff --graph reading", status=2)
        first = client.graph("reading").current_run
        client.load("reading", named_films().graph, shared_database=True)
        client.mine("reading").save("stored.json")
        try:
            for command in "show {}", "exceptions {} --json", "decode {}":
                assert run(command.format("--graph reading")) == run(command.format("stored.json"))
            assert '"Film 1"' in run("exceptions --graph reading")
            assert "131 edges" in run(f"show --graph reading --run {first}")
            changes = json.loads(run("diff --graph reading --json"))
            assert changes["edges"] == {"old": 131, "new": 171, "added": 40, "removed": 0}
            run(f"report --graph reading --since {first}")
            report = html.unescape((tmp_path / "reading.html").read_text())
            assert client.shapes("reading")[0].cypher in report
            assert "What changed" in report
        finally:
            client.drop("reading")


def test_a_report_is_named_after_its_summary(run, tmp_path):
    films().save("packed.json.gz")
    run("report packed.json.gz")
    assert (tmp_path / "packed.html").exists()
    assert "Is a directory" in run("report .", 2)
