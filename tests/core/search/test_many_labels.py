import pytest

import graphmdl
from databases import content, graph_of
from graphmdl.errors import TooLargeError


@pytest.mark.parametrize("start", ["labelled", "singletons"])
def test_thousands_of_labels_on_a_hub_are_spelled_once(start):
    labels = [f"L{number}" for number in range(3000)]
    graph = graph_of([labels, *[["Leaf"]] * 50], [(0, leaf, f"r{leaf % 5}") for leaf in range(1, 51)])
    summary = graphmdl.mine(graph, start=start)
    assert [row.usage for row in summary.patterns if len(max(row.vertices, key=len)) > 1] == [1]
    assert content(summary.decoded_graph()) == content(graph)


def test_a_time_limit_that_the_labels_alone_would_pass_is_refused():
    graph = graph_of([[f"L{number}"] for number in range(12_000)], [(0, 1, "r")])
    with pytest.raises(TooLargeError, match=r"12,001 distinct labels .* under 13 s"):
        graphmdl.mine(graph, time_limit=2)
