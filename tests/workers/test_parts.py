"""Parts over real Redis. The owner and its helpers run in this process, where parts can be made small."""

import secrets
import threading

import pytest

from graphmdl import MiningOptions, Watch
from graphmdl.mining import mine_graph
from graphmdl_cypher.records import RunRequest
from graphmdl_cypher.runs import Attempt
from graphmdl_workers import parts
from graphmdl_workers.parts import SharedParts
from random_graphs import contents, cut_small_graphs, random_graph

GRAPH = random_graph(3)


@pytest.fixture
def attempt(monkeypatch):
    cut_small_graphs(monkeypatch, part_edges=GRAPH.edge_count // 10)
    monkeypatch.setattr(parts, "_PARTS_ON_OFFER", 8)
    return Attempt("no run", secrets.token_hex(8), "no graph", RunRequest(), 0.3, None)


def table(summary):
    return [(row.key, row.embeddings) for row in summary.patterns], summary.bits


def mined_with(helping, client, attempt, monkeypatch):
    """Mine with a helper that gets its turn whenever the owner begins a batch. Return the owner too."""
    owner, invite = SharedParts(client.broker, attempt), SharedParts._invite

    def invite_and_wait(self, *arguments):
        invite(self, *arguments)
        helper = threading.Thread(target=helping, args=[SharedParts(client.broker, attempt)])
        helper.start()
        helper.join()

    monkeypatch.setattr(SharedParts, "_invite", invite_and_wait)
    summary = mine_graph(GRAPH, MiningOptions(jobs=2), runner=owner)
    assert table(summary) == table(mine_graph(GRAPH))
    return owner


def test_helpers_give_the_result_of_one_process(client, attempt, monkeypatch):
    owner = mined_with(lambda helper: helper.help_on_threads(Watch(), 2), client, attempt, monkeypatch)
    assert owner.searched > owner.by_helpers > owner.searched / 2
    with client.broker.redis() as redis:
        assert not redis.keys(f"graphmdl:{attempt.owner}:*")


def test_a_lost_helper_costs_only_its_part(client, attempt, monkeypatch):
    def vanish_with_a_part(helper):
        assert helper._take(1, otherwise=False)
        helper.help_on_threads(Watch(), 1)

    assert mined_with(vanish_with_a_part, client, attempt, monkeypatch).by_helpers


def test_a_late_outcome_and_a_lost_assignment_are_made_up_for(client, attempt, monkeypatch):
    def misbehave(helper):
        helper._hand_in(1, parts.packed_outcome(parts.Outcome(10**6, [])))
        with client.broker.redis() as redis:
            redis.delete(helper._assignments)
        helper.help_on_threads(Watch(), 1)

    assert not mined_with(misbehave, client, attempt, monkeypatch).by_helpers


def test_a_time_limit_leaves_a_whole_result(client, attempt):
    summary = mine_graph(GRAPH, MiningOptions(time_limit=0), runner=SharedParts(client.broker, attempt))
    assert summary.run["stopped_early"]
    assert contents(summary.decoded_graph()) == contents(GRAPH)
