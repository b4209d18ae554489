"""What earlier releases stored opens whole. Each folder of `stored` was made by `stored/record.py`."""

import gzip
import json
from datetime import datetime
from pathlib import Path

import pytest

import graphmdl
from databases import fire
from graphmdl_service.report import render_report

FOLDERS = sorted((Path(__file__).parent / "stored").glob("format-*"))


@pytest.fixture(params=FOLDERS, ids=lambda folder: folder.name)
def folder(request):
    return request.param


@pytest.fixture
def recorded(folder):
    def revived(value):
        return datetime.fromisoformat(value["datetime"]) if list(value) == ["datetime"] else value

    return json.loads(gzip.decompress((folder / "recorded.json.gz").read_bytes()), object_hook=revived)


@pytest.fixture
def restored(client, recorded):
    """A client of a database that holds the recorded nodes. No schedule is due until a test fires it."""
    for _, properties in recorded["nodes"]:
        if "nextAt" in properties:
            properties["nextAt"] = datetime.fromisoformat("2999-01-01T00:00Z")
    client.database.write(
        """UNWIND $nodes AS given CREATE (n:$(given[0])) SET n = given[1] WITH collect(n) AS nodes
           UNWIND $relationships AS given WITH nodes[given[0]] AS a, nodes[given[1]] AS b, given
           CREATE (a)-[r:$(given[2])]->(b) SET r = given[3]""",
        nodes=recorded["nodes"],
        relationships=recorded["relationships"],
    )
    return client


def assert_whole(summary, expected):
    graph = summary.decoded_graph()
    assert summary.ratio == pytest.approx(expected["ratio"])
    assert {row.key: row.usage for row in summary.patterns} == expected["usages"]
    assert dict(zip(graph.ids, map(list, graph.labels), strict=True)) == expected["labels"]
    assert sorted([graph.ids[a], graph.ids[b], label] for a, b, label in graph.edges()) == expected["edges"]


def test_summary_files_open_whole(folder, recorded, tmp_path, command_line):
    for name, expected in recorded["files"].items():
        summary = graphmdl.read_summary(folder / name)
        assert_whole(summary, expected)
        assert summary.shapes[0].key in render_report(summary)
        assert command_line(f"show {folder / name}")
        summary.save(tmp_path / name)
        assert_whole(graphmdl.read_summary(tmp_path / name), expected)


def test_graphs_runs_results_and_diffs_open_whole(restored, recorded, api, command_line):
    assert {run.id: [run.graph, run.status] for run in restored.runs()} == recorded["runs"]
    assert {each.graph: each.when for each in restored.schedules()} == recorded["schedules"]
    for run, expected in recorded["results"].items():
        graph = recorded["runs"][run][0]
        assert_whole(restored.summary(graph, run), expected)
        assert {row.key: row.usage for row in restored.patterns(graph, run)} == expected["usages"]
        assert sum(shape.share for shape in restored.shapes(graph, run)) == pytest.approx(1)
    for run, expected in recorded["diffs"].items():
        graph = recorded["runs"][run][0]
        assert restored.diff(graph, run) == expected
        assert command_line(f"diff --graph {graph} --run {run}")
    for graph in restored.graphs():
        row = restored.patterns(graph.name)[0]
        assert [each.is_current for each in restored.query(graph.name, row.key)] == [True] * row.usage
        assert list(restored.matches(graph.name, row.key))
        for page in f"/graphs/{graph.name}", f"/graphs/{graph.name}/report", "/metrics", "/":
            assert api.get(page).status_code == 200
    assert [graph.name for graph in restored.graphs() if graph.is_outdated] == ["sentences"]
    assert [run.graph for run in restored.runs() if run.stopped_early] == ["sentences"]


def test_schedules_still_run(restored):
    before = {graph.name: graph.current_run for graph in restored.graphs()}
    schedules = restored.schedules()
    assert [fire(restored, each).same_as for each in schedules] == [before["festival"], before["shop"]]
    restored.database.write("MATCH (:Invoice {id: 'i0'})-[r:BILLS]->() DELETE r")
    restored.database.write("MATCH (:Concert {_mdl_graph: 'festival'})-[r]->() WITH r LIMIT 1 DELETE r")
    for schedule in schedules:
        run = fire(restored, schedule)
        assert (run.status, run.diff_since) == ("finished", before[schedule.graph])
        assert restored.diff(schedule.graph)["edges"]["removed"] == 1
