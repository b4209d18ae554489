"""Checks in scheduled runs, the webhook, and mining a second, read-only Neo4j."""

import json
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer

import psutil
import pytest

from databases import ORPHAN, SHOP, assert_nothing_stray, fire, label_counts, next_time, until
from graphmdl import GraphMDLError, InputError
from graphmdl_cypher import runs
from graphmdl_cypher.alerts import count_alerts
from graphmdl_cypher.records import RunRequest
from graphmdl_cypher.schedules.catalog import queue_if_due
from graphmdl_service import Client
from graphmdl_service.stack import Stack
from graphmdl_workers.running import carry_out
from graphmdl_workers.settings import Settings
from graphmdl_workers.webhook import post_alerts
from graphmdl_workers.worker import Worker

RARELY = "100d"
ADOPT = "MATCH (p:Product {id: $id}), (c:Category {id: 'c0'}) CREATE (p)-[:PART_OF]->(c)"


@pytest.fixture
def shop(client):
    client.database.write(SHOP)
    client.attach("shop", key="id")
    return client


def new_in(client, run):
    """The check and the number of new cases of each new violation."""
    found = [(each["check"], each["new"]) for each in client.violations(run.graph, run.id) if each["new"]]
    assert run.new_violations == len(found)
    return found


def test_each_error_is_new_once_even_after_the_schema_has_absorbed_another(shop):
    schedule = shop.schedule("shop", every=RARELY, keep=1)
    assert new_in(shop, fire(shop, schedule)) == []
    shop.database.write(ORPHAN, id="p1")
    shop.mine("shop")  # Its schema has the error in it, which must not hide it from the schedule.
    assert new_in(shop, fire(shop, schedule)) == [("missing_link", 1)]
    assert fire(shop, schedule).status == "unchanged"
    shop.database.write(ORPHAN, id="p2")
    assert new_in(shop, fire(shop, schedule)) == [("missing_link", 1)]

    query = "MATCH (:MdlGraph)-[:MDL_CURRENT]->()-[:MDL_HAS_VIOLATION]->(v) RETURN v.count, v.ids, v.cypher"
    ((count, ids, cypher),) = shop.database.read(query)
    assert (count, ids) == (2, ["p1", "p2"])
    assert sorted(record[0]["id"] for record in shop.database.read(cypher)) == ids
    shop.unschedule(schedule.id)
    until(lambda: not label_counts(shop)["MdlDraft"] and label_counts(shop)["MdlCodeTable"] == 2)
    assert_nothing_stray(shop)


def test_properties_are_watched_but_a_harmless_change_is_not_mined(shop):
    schedule = shop.schedule("shop", every=RARELY)
    fire(shop, schedule)
    shop.database.write("MATCH (p:Product {id: 'p3'}) SET p.price = 4")
    assert fire(shop, schedule).status == "unchanged"
    for _ in range(2):
        shop.database.write("MATCH (p:Product {id: 'p3'}) SET p.price = 'dear'")
        assert new_in(shop, fire(shop, schedule)) == [("mistyped_property", 1)]
        shop.database.write("MATCH (p:Product {id: 'p3'}) SET p.price = 3")
        assert fire(shop, schedule).status == "finished"
        assert shop.violations("shop") == []


def test_a_pinned_schema_holds_until_the_data_is_mended(shop, tmp_path):
    (tmp_path / "schema.json").write_text(shop.schema("shop").to_json())
    shop.database.write(ORPHAN, id="p1")
    assert [each["ids"] for each in shop.check("shop", tmp_path / "schema.json")["violations"]] == [["p1"]]
    schedule = shop.schedule("shop", every=RARELY, against=tmp_path / "schema.json")
    assert schedule.is_pinned
    assert new_in(shop, fire(shop, schedule)) == [("missing_link", 1)]
    shop.database.write("CREATE (:Coupon {id: 'x'})")
    assert new_in(shop, fire(shop, schedule)) == [("new_kind", 1)]
    assert (shop.graph("shop").violations, shop.graph("shop").new_violations) == (2, 1)
    shop.database.write(ADOPT, id="p1")
    fire(shop, schedule)
    assert [(each["check"], each["against"]) for each in shop.violations("shop")] == [("new_kind", "pinned")]
    with pytest.raises(InputError, match="not a schema"):
        shop.schedule("shop", every=RARELY, against={"shapes": []})


class Receiver(BaseHTTPRequestHandler):
    """Answers with the server's `statuses` in turn, and then with 200."""

    def do_POST(self):
        status = self.server.statuses.pop(0) if self.server.statuses else 200
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if status == 200:
            self.server.messages.append(message)
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def webhook(stack, monkeypatch):
    """A receiver on loopback. The stack's workers, which know of none, are paused meanwhile."""
    parents = [psutil.Process(stack.process(name).pid) for name in stack.running() if "worker" in name]
    workers = [each for parent in parents for each in (parent, *parent.children())]
    with HTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.statuses, server.messages = [], []
        monkeypatch.setenv("GRAPHMDL_WEBHOOK_URL", f"http://127.0.0.1:{server.server_port}/secret-path")
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        for worker in workers:
            worker.suspend()
        yield server
        for worker in workers:
            worker.resume()
        server.shutdown()


@pytest.fixture
def production(stack, tmp_path, monkeypatch):
    """A second Neo4j, which the environment names as the source server `prod`."""
    second = Stack(Settings(home=tmp_path))
    second._update_state(workers=0)
    second.start("neo4j")
    access = second.settings.neo4j()
    monkeypatch.setenv("GRAPHMDL_SOURCE_PROD_URI", access.uri)
    monkeypatch.setenv("GRAPHMDL_SOURCE_PROD_PASSWORD", access.password)
    with closing(access.connect()) as database:
        yield database
    second.kill("neo4j")


def carry_out_here(client, run):
    carry_out(Worker(client.database, client.broker, client.sources, threading.Thread()), run)
    post_alerts(client.database, client.settings)
    return client.run(run)


def census(database):
    queries = (
        "CALL db.labels()",
        "CALL db.relationshipTypes()",
        "CALL db.propertyKeys()",
        "MATCH (n) RETURN labels(n), count(*), sum(COUNT { (n)-->() })",
        "SHOW INDEXES YIELD name",
        "SHOW CONSTRAINTS YIELD name",
    )
    return [sorted(map(repr, database.read(query))) for query in queries]


def test_a_source_server_is_watched_and_left_as_it_was(client, production, webhook):
    production.write(SHOP)
    before = census(production)
    with Client() as client:
        with pytest.raises(InputError, match="there are prod"):
            client.attach("shop", server=production.uri)
        assert client.attach("shop", key="id", server="PROD").server == "prod"
        with pytest.raises(InputError, match="only read"):
            client.submit("shop", link=True)
        schedule = client.schedule("shop", every=RARELY)

        def fire_here():
            return carry_out_here(
                client, queue_if_due(client.database, schedule.id, next_time(client, schedule))
            )

        assert fire_here().status == "finished"
        production.write(ORPHAN, id="p7")
        row = next(row for row in client.patterns("shop") if row.edges)
        assert sum(not each.is_current for each in client.query("shop", row.key)) == 1
        assert next(client.matches("shop", row.key, limit=1))
        assert [fire_here().status for _ in range(2)] == ["finished", "unchanged"]
        production.write(ADOPT, id="p7")
        assert fire_here().status == "finished"
        with pytest.raises(GraphMDLError, match="reading only"):
            client.sources.database("prod").write("CREATE ()")
    (message,) = webhook.messages
    assert (message["event"], message["graph"], message["violations"][0]["ids"]) == (
        "violations",
        "shop",
        ["p7"],
    )
    assert "Product 7" in message["text"]
    assert census(production) == before


def test_a_failed_run_is_posted_once_the_receiver_takes_it(shop, webhook, caplog):
    webhook.statuses += [500, 302]
    with Client() as client:
        run = runs.queue_run(client.database, "shop", RunRequest.of(None, None, labels=["Gone"]), 30)
        assert carry_out_here(client, run.id).status == "failed"
        for _ in range(2):
            post_alerts(client.database, client.settings)  # It is not due yet.
            assert (webhook.messages, count_alerts(client.database)) == ([], 1)
            client.database.write("MATCH (run:MdlRun) SET run.alertAt = 0")
            post_alerts(client.database, client.settings)
        assert count_alerts(client.database) == 0
    (message,) = webhook.messages
    assert (message["event"], message["run"]) == ("failed", run.id)
    assert "no label 'Gone'" in message["text"]
    assert "status 302" in caplog.text
    assert "secret-path" not in caplog.text
