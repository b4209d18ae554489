"""Schedules on real servers. Most tests bring a far-off time forward, and so need not wait for it."""

import json
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from itertools import pairwise

import pytest
from typer.testing import CliRunner

from databases import assert_nothing_stray, chains, fire, graph_of, label_counts, next_time, tangle, until
from graphmdl import GraphMDLError, InputError, MiningOptions
from graphmdl.insight.diff import diff
from graphmdl.mining import mine_graph
from graphmdl.model.view import View
from graphmdl_cypher.schedules.catalog import due_schedules, queue_if_due
from graphmdl_cypher.schedules.history import prune
from graphmdl_service.cli import app
from graphmdl_workers.broker import QUEUE, RUN_TASK

RARELY = timedelta(days=100)
ENDLESS = MiningOptions(improve_for=600, jobs=1)
SHOP = """
    UNWIND range(0, 299) AS i
    CREATE (:Customer {n: i})-[:PLACED]->(order:Order {n: i})-[:PAID_BY]->(:Card),
           (order)-[:SENT_TO]->(:Address)"""
REWIRING = """
    MATCH (a:Customer {n: 0})-[first]->(x), (b:Customer {n: 1})-[second]->(y)
    DELETE first, second CREATE (a)-[:PLACED]->(y), (b)-[:PLACED]->(x)"""
RINGS = """
    MATCH (customer:Customer) WHERE customer.n < 200
    CREATE (customer)-[:OWNS]->(a:Shell)-[:WIRES]->(:Mule)-[:WIRES]->(:Offshore)-[:WIRES]->(a)"""


def command(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


def with_status(client, status):
    return [run for run in client.runs() if run.status == status]


def test_a_schedule_on_attached_data_notices_changes_and_only_changes(client, tmp_path):
    client.database.write(SHOP)
    client.attach("shop")
    added = command("schedule", "add", "--graph", "shop", "--every", "1s", "--keep", 1, "--seed", 7)

    def result_after(change):
        before = client.graph("shop").current_run
        client.database.write(change)
        until(lambda: client.graph("shop").current_run != before)
        return client.run(client.graph("shop").current_run)

    until(lambda: with_status(client, "unchanged"))
    (first,), unchanged = with_status(client, "finished"), with_status(client, "unchanged")[0]
    assert (first.schedule, first.options.seed, first.diff_since) == (added.stdout.strip(), 7, None)
    assert (unchanged.same_as, unchanged.ratio) == (first.id, first.ratio)
    assert list(unchanged.seconds) == ["read"]
    assert client.outcome(unchanged).run["id"] == first.id

    rewired = result_after(REWIRING)
    assert client.diff("shop", rewired.id)["edges"] == {"old": 900, "new": 900, "added": 2, "removed": 2}

    result_after(RINGS)
    until(lambda: client.code_table("shop").edges == 1700 and label_counts(client)["MdlCodeTable"] == 1)
    assert not client.run(rewired.id).has_result
    top = json.loads(command("diff", "--graph", "shop", "--json").stdout)["shapes"][0]
    assert (top["change"], top["usage"]["new"]) == ("appeared", 200)
    assert all(label in top["description"] for label in ("Shell", "Mule", "Offshore"))
    assert top["key"] in command("diff", "--graph", "shop").stdout
    command("report", "--graph", "shop", "--out", tmp_path / "report.html")
    assert 'id="changes"' in (tmp_path / "report.html").read_text()

    client.drop("shop")
    until(lambda: not label_counts(client))
    assert client.database.read("MATCH (n) RETURN count(n)")[0][0] == 1800


def test_many_schedulers_turn_missed_times_into_one_run(client):
    client.load("g", chains(3))
    schedule = client.schedule("g", every=RARELY)
    assert queue_if_due(client.database, schedule.id) is None
    late = schedule.next_at + 9.5 * RARELY
    assert due_schedules(client.database, late) == [schedule.id]
    with ThreadPoolExecutor(8) as schedulers:
        queued = list(schedulers.map(lambda _: queue_if_due(client.database, schedule.id, late), range(8)))
    (id,) = filter(None, queued)
    assert next_time(client, schedule) == schedule.next_at + 10 * RARELY
    assert client.wait(id, timeout=120).status == "finished"  # Nobody sent it.
    assert queue_if_due(client.database, schedule.id, late) is None
    assert [run.id for run in client.runs()] == [id]


def test_times_are_kept_while_every_worker_is_busy_and_runs_never_overlap(client, stack):
    for graph in "g", "other":
        client.load(graph, chains(3))
    long_runs = [client.submit(graph, ENDLESS).id for graph in ("g", "other")]
    until(lambda: len(with_status(client, "running")) == 2)
    schedule = client.schedule("g", every=1)
    until(lambda: next_time(client, schedule) >= schedule.next_at + timedelta(seconds=3))
    (waiting,) = with_status(client, "queued")
    with client.broker.redis() as redis:
        assert all(RUN_TASK.encode() in message for message in redis.lrange(QUEUE, 0, -1))
        assert redis.llen(QUEUE) <= 2  # From the scheduler, and from a worker's sweep.
    assert "tick" not in stack.process("scheduler").log_file.read_text()
    for id in long_runs:
        client.cancel(id)
    assert client.wait(waiting.id, timeout=120).status == "finished"
    client.unschedule(schedule.id)
    until(lambda: all(run.is_over for run in client.runs()))
    begun = [run for run in reversed(client.runs("g")) if run.started_at]
    assert all(earlier.finished_at <= later.started_at for earlier, later in pairwise(begun))


def test_older_results_go_but_not_their_diffs_nor_results_mined_by_hand(client):
    client.load("g", chains(10))
    by_hand = client.mine("g")
    schedule, made = client.schedule("g", every=RARELY, keep=2), []
    assert fire(client, schedule).same_as == by_hand.run["id"]
    for count in 11, 12, 13:
        client.load("g", chains(count))
        made.append(fire(client, schedule).id)
    until(lambda: not client.run(made[0]).has_result and not label_counts(client)["MdlDraft"])
    assert [run.id for run in client.runs() if run.has_result] == [made[2], made[1], by_hand.run["id"]]
    assert client.diff("g") == diff(client.summary("g", made[1]), client.summary("g"))
    assert client.diff("g", made[0])["edges"] == {"old": 30, "new": 33, "added": 3, "removed": 0}
    assert client.diff("g", made[1], since=made[0])["edges"]["new"] == 36
    assert client.diff("g", since=by_hand.run["id"])["edges"]["added"] == 9

    newest = [fire(client, schedule).id for _ in range(2)][-1]
    prune(client.database, schedule.id, records=1)
    assert [run.id for run in with_status(client, "unchanged")] == [newest]
    client.unschedule(schedule.id)
    assert label_counts(client)["MdlCodeTable"] == 3
    assert_nothing_stray(client)


def test_nodes_that_were_replaced_by_equal_ones_are_linked_again(client):
    def statuses_after(replace_nodes, schedule):
        statuses = []
        for _ in range(2):
            replace_nodes()
            statuses += [fire(client, schedule).status, fire(client, schedule).status]
        return statuses

    def import_anew():
        client.database.write("MATCH (n:Own) DETACH DELETE n")
        client.database.write("CREATE (:Own {id: 1})-[:x]->(:Own {id: 2})")

    def load_anew():
        client.load("g", chains(3), shared_database=True)

    load_anew()
    assert statuses_after(load_anew, client.schedule("g", every=RARELY)) == ["finished", "unchanged"] * 2
    import_anew()
    client.attach("own", key="id")
    assert statuses_after(import_anew, client.schedule("own", every=RARELY))[1:] == ["unchanged"] * 3
    linking = client.schedule("own", every=RARELY, link=True)
    assert statuses_after(import_anew, linking) == ["finished", "unchanged"] * 2
    covered = "MATCH (:MdlGraph)-[:MDL_CURRENT]->()-->()<--()-[:MDL_COVERS]->(n) RETURN count(DISTINCT n)"
    assert client.database.read(covered)[0][0] == 10 + 2


def test_a_scheduled_run_starts_from_the_result_before(client):
    graph, options = tangle(60), MiningOptions(seed=1)
    client.load("g", graph)
    before = client.mine("g")
    run = fire(client, client.schedule("g", options, every=RARELY))
    assert run.status == "finished"  # The graph is the same, but the options are not.
    assert run.ratio == mine_graph(graph, options, previous=before).ratio != mine_graph(graph, options).ratio


def test_a_schedule_outlives_a_change_of_direction(client):
    client.load("g", chains())
    client.mine("g")
    client.load("g", graph_of([["A"], ["B"]], [(0, 1, "x")], directed=False))
    assert fire(client, client.schedule("g", every=RARELY)).status == "finished"
    assert not client.summary("g").graph.directed


def test_schedules_of_one_graph_leave_each_other_alone(client):
    client.load("g", chains(10))
    schedules = [
        client.schedule("g", every=RARELY, keep=1),
        client.schedule("g", view=View(types=("x", "y")), every=RARELY, keep=1),
        client.schedule("g", MiningOptions(min_support="5"), every=RARELY, keep=1),
    ]
    first = [fire(client, schedule) for schedule in schedules]
    assert [client.code_table("g", run.id).edges for run in first] == [30, 20, 30]
    assert [run.diff_since for run in first] == [None, None, first[0].id]
    assert [fire(client, schedule).same_as for schedule in schedules] == [run.id for run in first]


def test_the_commands_and_a_missing_scheduler(client, stack):
    client.load("g", chains(3))
    add = ["schedule", "add", "--graph", "g", "--cron", "0 3 29 2 *", "--timezone", "Asia/Tokyo"]
    until(client.has_scheduler)
    added = command(*add, "--types", "x")
    assert "02-29 03:00:00 JST" in added.stderr
    assert "No scheduler" not in added.stderr
    (listed,) = json.loads(command("schedule", "list", "--json").stdout)
    assert (listed["id"], listed["keep"], listed["view"]["types"]) == (added.stdout.strip(), 10, ["x"])
    assert "0 3 29 2 * (Asia/Tokyo)" in command("schedule", "list", "--graph", "g").stdout

    stack.kill("scheduler")
    try:
        with client.broker.redis() as redis:
            redis.flushall()  # Its last sign of life need not expire by itself.
        assert "No scheduler is running" in command(*add).stderr
        often = client.schedule("g", every=1)
    finally:
        stack.start("scheduler")
    until(client.runs)
    command("schedule", "remove", often.id)
    assert len(client.schedules()) == 2
    for arguments, message in (
        (["schedule", "remove", often.id], "no schedule"),
        (["schedule", "remove", listed["id"], "--graph", "other"], "no schedule"),
        (["schedule", "remove"], "name a schedule"),
        (["schedule", "add", "--graph", "other", "--every", "1h"], "no graph"),
        ([*add, "--types", "x", "--keep", 3], "already has this schedule"),
        ([*add, "--keep", 0], "to keep"),
        ([*add, "--min-support", 2, "--improve-for", 1], "for growing"),
    ):
        with pytest.raises(InputError, match=message):
            command(*arguments)
    command("schedule", "remove", "--graph", "g")
    assert not client.schedules()


def test_a_newer_or_broken_schedule_holds_up_no_other(client):
    client.load("g", chains(3))
    newer, broken = (client.schedule("g", cron=f"0 {hour} 29 2 *") for hour in range(2))
    change = "MATCH (s:MdlSchedule {id: $id}) SET s += $change, s.nextAt = datetime('2020-01-01T00:00Z')"
    client.database.write(change, id=newer.id, change={"format": 2})
    client.database.write(change, id=broken.id, change={"timezone": "Mars/Base"})
    with pytest.raises(GraphMDLError, match="upgrade"):
        client.schedules()
    sound = client.schedule("g", every=1)
    until(client.runs)
    assert {run.schedule for run in client.runs()} == {sound.id}


def test_nothing_builds_on_a_run_that_was_stopped_early(client):
    graph = tangle(60)
    client.load("g", graph)
    schedule = client.schedule("g", every=RARELY)
    for build_on_it in lambda: fire(client, schedule), lambda: client.mine("g", previous=True):
        poor = client.mine("g", time_limit=0)
        assert client.run(poor.run["id"]).stopped_early
        assert client.graph("g").stopped_early
        assert "stopped early" in command("runs").stdout
        build_on_it()
        assert client.graph("g").ratio == mine_graph(graph).ratio < poor.ratio
        assert not client.graph("g").stopped_early
