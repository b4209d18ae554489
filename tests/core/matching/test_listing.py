from random import Random

import numpy as np
import pytest

import naive_selection as naive
from graphmdl import Pattern
from graphmdl.matching.halting import Halt
from graphmdl.matching.indexed_graph import IndexedGraph
from graphmdl.matching.listing import Lister
from graphmdl.matching.support import Tally
from graphmdl.search.selection.candidates import Candidates


def lister_for(graph, patterns):
    candidates = Candidates.of(graph, patterns)
    return candidates, Lister(candidates.catalogue, IndexedGraph(graph), Halt())


def assert_as_the_twin(graph, patterns):
    candidates, lister = lister_for(graph, patterns)
    together = [found.tuples for found in lister.each(np.arange(len(candidates), dtype=np.int32))]
    tally = Tally(lister.walker)
    for pattern, number in zip(patterns, candidates.numbers.tolist(), strict=True):
        if number >= 0:
            assert candidates[number] == pattern
            tuples, support = naive.smallest_tuples(graph, pattern), naive.support(graph, pattern)
            assert list(map(tuple, together[number].tolist())) == tuples
            assert list(map(tuple, lister.alone(number).tuples.tolist())) == tuples
            assert tally.of_embeddings(number, together[number]) == support
            assert tally.by_walking(number) == support


@pytest.mark.parametrize("seed", range(30))
def test_both_ways_of_matching_give_the_smallest_tuples_and_the_support(seed):
    random = Random(seed)
    graph = naive.random_graph(random, 5)
    assert_as_the_twin(graph, naive.random_candidates(random, graph, 15))


@pytest.mark.parametrize("seed", range(15))
def test_jumping_back_loses_no_embedding_in_a_dense_graph(seed):
    random = Random(seed)
    member = naive.random_member(random, 8, 15, random.choice((["A"], ["A", "A", "AB", ""])), "x")
    graph = naive.graph_of(member, directed=seed % 3 == 0)
    assert_as_the_twin(graph, naive.random_candidates(random, graph, 8))


def test_a_pattern_of_a_hundred_vertices_is_found():
    def ring(count):
        return ["B", *"A" * (count - 1)], [(vertex, (vertex + 1) % count, "x") for vertex in range(count)]

    _, lister = lister_for(naive.graph_of(ring(100), ring(101)), [Pattern.of(*ring(100), False)])
    assert [sorted(row) for row in lister.alone(0).tuples.tolist()] == [list(range(100))]


def test_a_pattern_is_crowded_in_the_same_members_whoever_lists_it():
    graph = naive.graph_of(naive.star(5), naive.star(50), naive.star(4))
    _, lister = lister_for(graph, [Pattern.of(*naive.star(3), False)])
    walked, [sifted] = lister.alone(0), lister.each(np.zeros(1, np.int32))
    assert lister.logged == 5 * (10 + 19_600 + 4)
    assert walked.crowded.tolist() == sifted.crowded.tolist() == [1]
    assert len(walked.tuples) == 14
    assert np.array_equal(walked.tuples, sifted.tuples)
