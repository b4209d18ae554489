from functools import partial
from itertools import pairwise
from pathlib import Path

import pytest

import graphmdl
from databases import assert_nothing_stray, chains, content, graph_of, tangle
from graphmdl import GraphMDLError, InputError, MiningOptions, View
from graphmdl.mining import mine_graph
from graphmdl_workers.starts import options_of_start

LIBRARY = Path(__file__).parents[2] / "examples" / "library.gspan"


def test_a_result_through_neo4j_is_the_one_in_process(client):
    expected = graphmdl.mine(LIBRARY, directed=True)
    client.load("g", LIBRARY, directed=True)
    summary = client.mine("g")
    assert summary.bits == expected.bits
    assert [row.embeddings for row in summary.patterns] == [row.embeddings for row in expected.patterns]
    assert [(each.key, each.usage, len(each.ports)) for each in client.patterns("g")] == [
        (row.key, row.usage, len(row.ports)) for row in expected.patterns
    ]
    assert [(each.key, each.share) for each in client.shapes("g", offset=1, limit=2)] == [
        (shape.key, shape.share) for shape in expected.shapes[1:3]
    ]
    assert client.code_table("g").total_bits == expected.bits.total
    assert {"read", "search", "write"} <= set(client.runs("g")[0].seconds)
    for row in expected.patterns:
        page = list(client.query("g", row.key, offset=1, limit=3))
        assert [each.vertices for each in page] == row.embeddings[1:4]
        assert all(each.is_current for each in page)
        assert len(client.database.read(client.cypher("g", row.key))[0]) == len(row.vertices)
    shape = expected.shapes[0]
    found = [each.vertices for each in client.query("g", shape.key, offset=1, as_shape=True)]
    assert found == [ids for row in shape.rows for ids in row.embeddings][1:]


def test_ports_and_covers_lead_to_the_right_nodes(client):
    client.load("g", chains())
    summary = client.mine("g")
    for type, id, count in (
        ("MDL_PORT", "vertex", sum(port.usage for row in summary.patterns for port in row.ports)),
        ("MDL_COVERS", "_mdl_id", sum(row.images.size for row in summary.patterns)),
    ):
        query = f"MATCH (e:MdlEmbedding)-[r:{type}]->(n) RETURN e.vertices[r.index] = n.{id}"
        assert [right for (right,) in client.database.read(query)] == [True] * count


def test_a_result_outlives_its_version_and_its_cypher_follows_the_graph(client):
    client.load("g", chains(30))
    row = client.mine("g").patterns[0]
    client.load("g", chains(10))
    assert content(client.summary("g").decoded_graph()) == content(chains(30))
    matches = len(list(client.matches("g", row.key)))
    assert matches >= sum(each.is_current for each in client.query("g", row.key)) < row.usage
    assert matches
    earlier = client.code_table("g")
    assert content(client.mine("g", previous=True).graph) == content(chains(10))
    assert client.code_table("g").content_hash != earlier.content_hash
    assert not client.code_table("g", earlier.run).is_current
    assert_nothing_stray(client)


def test_the_view_of_a_load_is_the_default_of_its_runs(client):
    properties = [{"size": vertex % 2, "mixed": ["a", vertex % 3]} for vertex in range(12)]
    graph = graph_of([["A"]] * 12, [(at, at + 1, "r") for at in range(11)], properties=properties)
    client.load("g", graph, View(keys=True))
    summary = client.mine("g", view=View(values=["size", "mixed"]))
    assert summary.bits == graphmdl.mine(graph, keys=True, values=["size", "mixed"]).bits


def test_runs_of_one_graph_take_turns(client):
    for name in "a", "b":
        client.load(name, chains())
    ids = [client.submit(name).id for name in "aaabbb"]
    assert {client.wait(id).status for id in ids} == {"finished"}
    for name in "a", "b":
        runs = client.runs(name)
        assert all(later.started_at >= earlier.finished_at for later, earlier in pairwise(runs))
        assert client.graph(name).current_run == runs[0].id
    assert_nothing_stray(client)


def test_the_best_of_several_starts_is_published(client):
    graph = graphmdl.read(LIBRARY)
    client.load("g", graph)
    summary = client.mine("g", starts=4)
    ratios = [mine_graph(graph, options_of_start(MiningOptions(), number)).ratio for number in range(4)]
    assert summary.run["starts"] == ratios
    assert summary.ratio == min(ratios)


def test_starts_are_spread_over_the_workers(client):
    client.load("g", tangle())
    summary = client.mine("g", MiningOptions(time_limit=4, jobs=1), starts=256)
    assert summary.run["starts_by_helpers"]
    assert summary.ratio == min(filter(None, summary.run["starts"]))


def test_a_failed_run_says_why_and_changes_nothing(client):
    client.load("g", chains())
    current = client.mine("g").run["id"]
    client.database.write("MATCH (n:Hub) SET n.place = point({x: 1, y: 2})")
    with pytest.raises(InputError, match="failed: the property 'place' holds point values"):
        client.mine("g", view=View(values=["place"]))
    assert client.graph("g").current_run == current
    assert_nothing_stray(client)


def test_a_name_that_the_graph_lacks_is_refused_before_anything_is_stored(client):
    client.database.write("CREATE (:Own {colour: 1})-[:OWNS]->(:Own)")
    graph = graph_of([["A"], ["MdlRun"]], [(0, 1, "")], properties=[{"size": 1}, {"": 2}])
    client.load("g", graph, shared_database=True)
    client.attach("own")
    for name, view, message in (
        ("g", View(labels=["A", "Own"]), "no label 'Own'; it has 'A', 'MdlRun'$"),
        ("g", View(labels=["MdlVertex"]), "no label 'MdlVertex'"),
        ("g", View(types=["OWNS"]), "no edge type 'OWNS'; it has ''$"),
        ("g", View(values=["_mdl_id"]), "no property '_mdl_id'; it has '', 'size'$"),
        ("g", View(labels=["MdlRun"], values=["size"]), "no property 'size'; it has ''$"),
        ("own", View(labels=["Own", "A"]), "no label 'A'"),
        ("own", View(types=["MDL_EDGE"]), "no edge type 'MDL_EDGE'; it has 'OWNS'$"),
        ("own", View(values=["size"]), "no property 'size'; it has 'colour'$"),
    ):
        for store in client.submit, partial(client.schedule, every="1d"):
            with pytest.raises(InputError, match=message):
                store(name, view=view)
    with pytest.raises(InputError, match="no property 'size'"):
        client.attach("other", key="size")
    assert client.runs() == client.schedules() == []
    client.schedule("g", view=View(labels=["MdlRun"], types=[""], values=[""]), every="1d")


def test_a_newer_format_is_refused(client):
    client.load("g", chains(2))
    client.mine("g")
    for label, use in ("MdlCodeTable", client.summary), ("MdlRun", client.runs), ("MdlGraph", client.drop):
        client.database.write(f"MATCH (n:{label}) SET n.format = 2")
        with pytest.raises(GraphMDLError, match=r"format 2 .* upgrade"):
            use("g")
        client.database.write(f"MATCH (n:{label}) SET n.format = 1")


def test_candidates_travel_to_the_worker(client, tmp_path):
    (file := tmp_path / "candidates.gspan").write_text(
        "t # 0\nv 0 A\nv 1 B\ne 0 1 x\nt # 1\nv 0 B\nv 1 C\ne 0 1 y"
    )
    client.load("g", chains())
    for candidates in file, [graphmdl.Pattern.of([["A"], ["B"]], [(0, 1, "x")], True)]:
        summary = client.mine("g", candidates=candidates)
        assert summary.bits == graphmdl.mine(chains(), candidates=candidates).bits
        assert summary.ratio < 1


def test_a_graph_of_several_batches_comes_back_whole(client):
    client.load("g", graph := chains(4000))
    assert content(client.mine("g").decoded_graph()) == content(graph)
    assert_nothing_stray(client)


def test_a_result_says_everywhere_that_its_graph_was_loaded_anew(client, api, command_line, caplog):
    def mentions():
        pages = [api.get(path).text for path in ("/", "/graphs/g")]
        return ["earlier version" in text for text in (command_line("graphs"), *pages)] + [
            client.graph("g").is_outdated,
            client.code_table("g").is_outdated,
            client.summary("g").run.get("is_outdated", False),
            api.get("/api/graphs/g").json()["is_outdated"],
            api.get("/api/graphs/g/shapes").json()["is_outdated"],
            "is_outdated" in api.get("/api/graphs/g/downloads/summary.json").json()["run"],
            "earlier version" in caplog.text,
        ]

    client.load("g", chains(3))
    first = client.mine("g").run["id"]
    assert not any(mentions())
    client.load("g", chains(4))
    assert all(mentions())
    client.mine("g")
    caplog.clear()
    assert not any(mentions())
    assert client.code_table("g", first).is_outdated


def test_single_runs_and_older_results_can_be_dropped(client, api, command_line):
    client.load("g", chains(3))
    ids = [client.mine("g").run["id"] for _ in range(4)]
    command_line(f"drop --run {ids[3]}")
    assert client.graph("g").current_run == ids[2]
    assert "1 of the results" in command_line("drop --graph g --keep 2")
    assert [(run.id, run.has_result) for run in client.runs()] == [
        (ids[2], True),
        (ids[1], True),
        (ids[0], False),
    ]
    assert api.delete(f"/api/runs/{ids[1]}").status_code == 204
    assert_nothing_stray(client)
    assert "has no run" in command_line(f"drop --graph g --run {ids[1]}", status=2)
    assert "either" in command_line(f"drop --run {ids[2]} --keep 1", status=2)
    assert api.delete("/api/graphs/g/results?keep=0").json() == [ids[2]]
    assert (client.graph("g").current_run, client.graph("g").vertices) == (None, 10)
    assert_nothing_stray(client)
