"""The API, as the stack serves it."""

import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from typing import get_args
from urllib.parse import quote

import pytest
from prometheus_client.parser import text_string_to_metric_families

import graphmdl
from databases import chains, content
from graphmdl.summary import read_summary
from graphmdl_service import Client
from graphmdl_service.api.downloads import Download
from graphmdl_workers.settings import Settings

NAME = 'a/b %2F?#"é'
GRAPH = f"/api/graphs/{quote(NAME, safe='')}"
FUZZING = """
headers = {{ Authorization = "Bearer ${{TOKEN}}" }}
parameters = {{ "path.graph" = "g", "path.run" = "{run}", "path.key" = "{key}", "query.run" = "{run}" }}

[[operations]]
include-operation-id = "drop_graph"
parameters = {{ "path.graph" = "absent" }}
"""


def get(api, path, **query):
    return api.get(path, params=query).raise_for_status().json()


def mined(api, client, **request):
    queued = api.post(f"{GRAPH}/runs", json=request)
    assert queued.status_code == 202, queued.text
    client.wait(queued.json()["id"])
    return get(api, queued.headers["location"])


def metrics(api):
    families = text_string_to_metric_families(api.get("/metrics").raise_for_status().text)
    return {(each.name, *each.labels.values()): each.value for family in families for each in family.samples}


@pytest.mark.parametrize("support", [5, 0.1, "10%"])
def test_a_support_keeps_its_kind_on_the_way_to_a_worker(api, client, support):
    client.load(NAME, chains())
    run = mined(api, client, options={"min_support": support, "max_vertices": 3}, matcher="memory")
    assert (run["status"], repr(run["options"]["min_support"])) == ("finished", repr(support))


def test_a_graph_is_mined_read_compared_downloaded_and_dropped(api, client, tmp_path):
    client.load(NAME, chains())
    assert api.get(f"{GRAPH}/shapes").status_code == 404
    first = mined(api, client, options={"seed": 3})
    assert (first["status"], first["options"]["seed"]) == ("finished", 3)
    summary = client.summary(NAME)
    assert get(api, f"{GRAPH}/code-table")["ratio"] == get(api, GRAPH)["ratio"] == summary.ratio

    patterns = get(api, f"{GRAPH}/patterns")
    assert [each["key"] for each in patterns["items"]] == [row.key for row in summary.patterns]
    assert get(api, f"{GRAPH}/patterns", offset=1, limit=1) == patterns | {
        "offset": 1,
        "items": patterns["items"][1:2],
    }
    row = max(summary.patterns, key=lambda row: row.usage)
    pattern = get(api, f"{GRAPH}/patterns/{row.key}")
    assert len(client.database.read(pattern["cypher"])[0]) == len(row.vertices)
    pages = [get(api, f"{GRAPH}/patterns/{row.key}/embeddings", offset=at, limit=20) for at in (0, 20, 40)]
    assert sorted(each["vertices"] for page in pages for each in page["items"]) == sorted(row.embeddings)
    assert {page["total"] for page in pages} == {row.usage}
    shape = get(api, f"{GRAPH}/shapes/{pattern['shape']}")
    assert shape in get(api, f"{GRAPH}/shapes")["items"]
    assert len(get(api, f"{GRAPH}/shapes/{shape['key']}/embeddings")["items"]) == shape["usage"]
    assert get(api, f"{GRAPH}/patterns", shape=shape["key"])["total"] == len(shape["patterns"])
    assert list(get(api, f"{GRAPH}/exceptions", kind="vertices")) == ["vertices"]

    for file in get_args(Download):
        response = api.get(f"{GRAPH}/downloads/{file}").raise_for_status()
        assert response.headers["content-disposition"].startswith("attachment;")
        (tmp_path / file).write_bytes(response.content)
    assert content(read_summary(tmp_path / "summary.json").graph) == content(summary.graph)
    assert graphmdl.read(tmp_path / "decoded.graphml").edge_count == 90
    assert row.key in (tmp_path / "code-table.csv").read_text()

    assert api.get(f"{GRAPH}/diff").status_code == 404
    client.load(NAME, chains(31))
    second = mined(api, client, candidates="t # 0\nv 0 A\nv 1 B\ne 0 1 x\n")
    assert get(api, f"{GRAPH}/diff")["edges"] == {"old": 90, "new": 93, "added": 3, "removed": 0}
    assert get(api, f"{GRAPH}/diff", run=first["id"], since=second["id"])["edges"]["removed"] == 3
    assert [run["id"] for run in get(api, f"{GRAPH}/runs")] == [second["id"], first["id"]]
    assert api.post(f"/api/runs/{first['id']}/cancel").status_code == 409

    added = api.post(f"{GRAPH}/schedules", json={"every": 86400, "keep": 3, "options": {"seed": 5}}).json()
    assert (added["when"], added["keep"], added["options"]["seed"]) == ("every 1d", 3, 5)
    assert get(api, f"{GRAPH}/schedules") == get(api, "/api/schedules") == [added]
    assert [api.delete(f"/api/schedules/{added['id']}").status_code for _ in range(2)] == [204, 404]

    found = metrics(api)
    assert found["graphmdl_runs", NAME, "finished"] == 2
    assert found["graphmdl_graph_ratio", NAME] == second["ratio"]
    assert (
        found["graphmdl_http_request_duration_seconds_count", "GET", "/api/graphs/{graph}/diff", "404"] >= 1
    )

    assert api.delete(GRAPH).status_code == 204
    assert get(api, "/api/graphs") == get(api, "/api/runs") == []
    assert api.get(f"{GRAPH}/downloads/summary.json", params={"run": first["id"]}).status_code == 404


def test_each_refusal_has_its_status_and_one_message(api, client):
    client.load("g", chains())
    client.database.write("CREATE (:Own {name: 'a'})-[:KNOWS]->(:Own {name: 'b'})")
    attached = api.post("/api/graphs/own/attach", json={"key": "name", "view": {"labels": ["Own"]}}).json()
    assert (attached["attached"], attached["key"], attached["view"]["labels"]) == (True, "name", ["Own"])
    as_json = {"headers": {"Content-Type": "application/json"}}
    for method, path, request, status, words in (
        ("GET", "absent", {}, 404, "there is no graph 'absent'"),
        ("GET", "%00", {}, 400, "printable characters"),
        ("GET", "g/runs?limit=0", {}, 400, "limit: "),
        ("GET", "g/downloads/..%2Fstack.json", {}, 404, "no result yet"),
        ("POST", "g/attach", {}, 409, "is loaded"),
        ("POST", "new/attach", {"json": {"key": "x}) DETACH DELETE n //"}}, 400, "no property"),
        ("PUT", "new", {"files": {"files": ("a.gspan", b"t # 0\nv 0 A\n")}}, 409, "holds other data"),
        ("POST", "g/runs", {"json": {"options": {"sed": 1}}}, 400, "options.sed: "),
        ("POST", "g/runs", {"json": {"options": {"max_vertices": 1}}}, 400, "`max_vertices` must be from 2"),
        ("POST", "g/runs", {"json": {"options": {"jobs": 10**9}}}, 400, "jobs must be at most"),
        ("POST", "g/runs", {"content": "{", **as_json}, 400, "not JSON"),
        ("POST", "g/runs", {"content": r'{"view": {"labels": ["\ud800"]}}', **as_json}, 400, "view.labels"),
        ("POST", "%2E%2E/attach", {}, 400, "no web address"),
        ("POST", "g/schedules", {"json": {"cron": "0 3"}}, 400, "no cron expression"),
        ("POST", "g/schedules", {"json": {"cron": "@daily", "timezone": "../UTC"}}, 400, "no time zone"),
        ("POST", "g/schedules", {"content": '{"every": NaN}', **as_json}, 400, "an interval"),
        ("POST", "g/schedules", {"json": {"every": True}}, 400, "every"),
        ("POST", "g/runs", {"content": "{}"}, 400, "Content-Type"),
    ):
        response = api.request(method, f"/api/graphs/{path}", **request)
        assert (response.status_code, words in response.json()["detail"]) == (status, True), response.text
    assert client.runs() == []


@pytest.fixture
def closed_port():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield reserved.getsockname()[1]


def test_without_neo4j_all_is_503_and_no_password_shows(serving, closed_port):
    settings = Settings(
        neo4j_uri=f"bolt://127.0.0.1:{closed_port}", neo4j_password="secret", api_token="token"
    )
    with Client(settings) as client, serving(client) as api, ThreadPoolExecutor(40) as pool:
        names = dict.fromkeys(("graph", "run", "key", "schedule"), "x") | {"file": "summary.json"}
        requests = [("get", "/"), ("get", "/graphs/x")] + [
            (method, path.format(**names))
            for path, methods in get(api, "/openapi.json")["paths"].items()
            for method in methods
            if path not in ("/metrics", "/api/preview", "/api/servers")
        ]
        bodies = {"put /api/graphs/x": {"files": {"files": ("a.gspan", b"t # 0\nv 0 A\n")}}}
        bodies["post /api/graphs/x/schedules"] = {"json": {"every": "1h"}}
        bodies["delete /api/graphs/x/results"] = {"params": {"keep": 1}}
        for response in pool.map(lambda each: api.request(*each, **bodies.get(" ".join(each), {})), requests):
            assert response.status_code == 503, response.url
            assert "secret" not in response.text
        assert metrics(api)["graphmdl_up", "neo4j"] == 0


def test_without_redis_health_says_so_and_a_run_is_not_lost(client, serving, closed_port):
    client.load("g", chains())
    settings = Settings(redis_url=f"redis://:secret@127.0.0.1:{closed_port}")
    with Client(settings) as cut_off, serving(cut_off) as api:
        health = api.get("/health")
        assert (health.status_code, health.json()["neo4j"], health.json()["redis"]) == (503, True, False)
        assert "Redis does not answer" in api.get("/graphs/g").text
        assert client.wait(api.post("/api/graphs/g/runs").json()["id"]).status == "finished"


def test_schemathesis_finds_no_server_error(client, tmp_path):
    client.load("g", chains())
    key = client.mine("g").patterns[0].key
    (tmp_path / "schemathesis.toml").write_text(FUZZING.format(run=client.graph("g").current_run, key=key))
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    result = subprocess.run(
        [
            *(
                sys.executable,
                "-m",
                "schemathesis.cli",
                "run",
                f"{client.settings.api_address()}/openapi.json",
            ),
            *("--seed=1", "--max-examples=4", "--phases=fuzzing", f"--checks={checks}"),
            *("--suppress-health-check=all", "--request-timeout=120"),
        ],
        env=os.environ | {"TOKEN": client.settings.token(), "NO_PROXY": "127.0.0.1"},
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stdout + result.stderr
    assert "passed" in result.stdout
