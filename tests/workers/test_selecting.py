"""A selection on the workers gives the table that the same selection gives in memory."""

import random
import threading
from dataclasses import replace

import pytest
from typer.testing import CliRunner

from databases import chains, content, graph_of, until
from graphmdl import InputError, MiningOptions, Watch
from graphmdl.mining import mine_graph
from graphmdl.model.pattern import Pattern
from graphmdl.model.view import View
from graphmdl_cypher import runs
from graphmdl_cypher.graphs.reading import read_graph
from graphmdl_cypher.names import new_id
from graphmdl_cypher.records import RunRequest
from graphmdl_service.cli import app
from graphmdl_workers.selecting import select_on_workers
from graphmdl_workers.worker import Worker

FREQUENT = MiningOptions(min_support=2, max_vertices=4)


def mixed():
    """It has several batches of frequent subgraphs."""
    rng = random.Random(1)
    labels = [[rng.choice("ABC")] for _ in range(40)]
    edges = [(rng.randrange(40), rng.randrange(40), rng.choice("xy")) for _ in range(45)]
    return graph_of(labels * 2, edges + [(a + 40, b + 40, label) for a, b, label in edges])


def table(summary):
    rows = [(row.key, list(row.embeddings)) for row in summary.patterns]
    return rows, summary.bits.total, summary.run["candidates"]


class Owner:
    """Leads a selection in this process, as a run's own worker does."""

    def __init__(self, client, options=FREQUENT, has_helpers=False):
        self.client, self.stored = client, client.graph("g")
        self.snapshot = read_graph(client.database, self.stored, View())
        self.attempt = runs.Attempt("run", new_id(), "g", RunRequest(options), 30, None)
        if has_helpers:  # The stack's workers help only with an attempt that Neo4j knows.
            client.database.write(
                """CREATE (:MdlRun {id: 'run', owner: $owner, graph: 'g', request: $request, inputs: '{}',
                                    leaseSeconds: 30})""",
                owner=self.attempt.owner,
                request=self.attempt.request.stored()["request"],
            )

    def key(self, name):
        return f"graphmdl:{self.attempt.owner}:{name}"

    def select(self, after_first_batch):
        def follow(progress):
            if progress.phase == "matching in Neo4j" and progress.detail.startswith("1 of"):
                with self.client.broker.redis() as redis:
                    after_first_batch(redis)

        self.watch = Watch(follow)
        worker = Worker(self.client.database, self.client.broker, self.client.sources, threading.Thread())
        scope = self.stored.scope(View())
        summary = select_on_workers(worker, self.attempt, self.snapshot, scope, self.watch, None)
        assert content(summary.decoded_graph()) == content(self.snapshot.graph)
        with self.client.broker.redis() as redis:
            assert not redis.exists(*map(self.key, ("instructions", "open", "outcomes")))
        return summary

    def facts_of_the_usual_table(self, after_first_batch):
        summary = self.select(after_first_batch)
        assert table(summary) == table(mine_graph(self.snapshot.graph, FREQUENT))
        return summary.run["matcher"]


def test_both_matchers_give_the_table_of_a_run_in_memory(client):
    client.load("g", mixed())
    expected = table(mine_graph(mixed(), FREQUENT))
    by_cypher, by_memory = client.mine("g", FREQUENT), client.mine("g", FREQUENT, matcher="memory")
    assert table(by_cypher) == table(by_memory) == expected
    facts = by_cypher.run["matcher"]
    assert (facts["answered"], facts["in_memory"]) == (expected[2]["given"], 0)
    assert facts["batches"] > 2
    assert by_memory.run["matcher"] == {"name": "memory"}
    with pytest.raises(InputError, match="`matcher` must be"):
        client.submit("g", FREQUENT, matcher="other")


def test_given_candidates_at_a_hub_of_attached_data(client):
    client.database.write("CREATE (hub:Hub) WITH hub UNWIND range(1, 500) AS _ CREATE (hub)-[:x]->(:Leaf)")
    client.attach("g")
    stars = [
        Pattern.of([["Hub"], *[["Leaf"]] * count], [(0, leaf + 1, "x") for leaf in range(count)], True)
        for count in (1, 3, 12)
    ]
    summary = client.mine("g", candidates=stars)
    assert table(summary) == table(mine_graph(summary.decoded_graph(), candidates=stars))
    assert (summary.run["matcher"]["answered"], summary.run["matcher"]["in_memory"]) == (1, 2)


def test_other_workers_take_batches(client):
    client.load("g", mixed())
    owner = Owner(client, has_helpers=True)

    def wait_for_helpers(redis):
        until(lambda: not redis.exists(owner.key("open")))

    facts = owner.facts_of_the_usual_table(wait_for_helpers)
    assert (facts["batches_by_helpers"], facts["in_memory"]) == (facts["batches"] - 1, 0)


def test_batches_that_redis_loses_are_done_again(client):
    client.load("g", mixed())
    owner = Owner(client, has_helpers=True)

    def lose_outcomes(redis):
        until(lambda: not redis.exists(owner.key("open")) and not redis.keys(owner.key("held:*")))
        assert redis.delete(owner.key("outcomes"))

    facts = owner.facts_of_the_usual_table(lose_outcomes)
    assert (facts["batches_by_helpers"], facts["in_memory"]) == (0, 0)


def test_a_lone_worker_does_every_batch_even_one_that_a_killed_helper_held(client):
    client.load("g", mixed())
    owner = Owner(client)
    facts = owner.facts_of_the_usual_table(lambda redis: redis.set(owner.key("held:1"), 1, px=500))
    assert (facts["batches_by_helpers"], facts["in_memory"]) == (0, 0)


def test_data_that_changes_meanwhile_gives_the_table_of_the_graph_that_was_read(client):
    client.load("g", mixed())
    facts = Owner(client).facts_of_the_usual_table(
        lambda _: client.database.write("MATCH (a:A)-[r:x]->(b) DELETE r CREATE (b)-[:y]->(a)")
    )
    assert (facts["data_changed"], facts["answered"]) == (True, 0)


def test_helpers_keep_out_of_data_that_is_not_the_owner_s(client):
    client.load("g", mixed())
    owner = Owner(client, has_helpers=True)
    client.database.write("MATCH (:A)-[r:x]->() DELETE r")
    facts = owner.facts_of_the_usual_table(lambda redis: until(lambda: not redis.exists(owner.key("open"))))
    assert (facts["data_changed"], facts["batches_by_helpers"]) == (True, 0)


def test_a_graph_that_is_loaded_anew_meanwhile(client):
    client.load("g", mixed())
    assert Owner(client).facts_of_the_usual_table(lambda _: client.load("g", mixed()))["data_changed"]


def test_a_stop_waits_for_no_helper(client):
    client.load("g", mixed())
    owner = Owner(client)

    def stop(redis):
        redis.set(owner.key("held:1"), 1, ex=3600)
        owner.watch.stop.set()

    summary = owner.select(stop)
    assert summary.run["stopped_early"]
    assert summary.run["matcher"]["answered"] < summary.run["candidates"]["given"]


def test_a_time_limit_ends_the_wait_for_a_helper(client):
    client.load("g", mixed())
    owner = Owner(client, replace(FREQUENT, time_limit=2))
    summary = owner.select(lambda redis: redis.set(owner.key("held:1"), 1, ex=3600))
    assert summary.run["matcher"]["in_memory"]


def test_the_command(client):
    def mine(*arguments):
        return CliRunner().invoke(app, ["mine", *arguments], catch_exceptions=False)

    client.load("g", chains(5))
    by_cypher = mine("--graph", "g", "--min-support", "5")
    by_memory = mine("--graph", "g", "--min-support", "5", "--matcher", "memory")
    assert "Candidates matched: 3 by Cypher" in by_cypher.stderr
    assert "Cypher" not in by_memory.stderr
    assert by_cypher.stdout == by_memory.stdout != ""
    with pytest.raises(InputError, match="goes with --graph"):
        mine("graph.gspan", "--min-support", "5", "--matcher", "cypher")
    with pytest.raises(InputError, match="growing is done in memory"):
        mine("--graph", "g", "--matcher", "cypher")
