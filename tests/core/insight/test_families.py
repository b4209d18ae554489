"""Shapes say only what is true of the graph, and each says something of its own."""

import random
from collections import Counter
from dataclasses import replace

import pytest

import graphmdl
from graphmdl.insight.documents import shape_documents
from graphmdl.insight.earlier_shapes import folded_by_labels
from graphmdl.insight.neighbours import neighbour_counts
from graphmdl.summary import Summary
from summaries import films, mixed_graph


def labelled(label, ids):
    return [label.split(":")], [], [[id] for id in ids]


def lines_of(*table):
    return [shape.outline.lines for shape in Summary.of_embeddings(True, table).shapes]


def test_a_vertex_with_no_label_in_its_pattern_is_named_by_those_found_there():
    assert films().shapes[1].outline.lines == ["Studio", "  -[MADE]-> Movie"]


@pytest.mark.parametrize("general", ["", "Area:"])
def test_a_town_is_not_folded_onto_a_state(general):
    """Each writer lives in a town and in a state, which governs another town. Only states govern."""
    edges = [(0, 1, "lives"), (0, 2, "lives"), (2, 3, "governs")]
    uses = [[f"w{n}", f"t{n}", f"s{n}", f"t{(3 * n + 1) % 20}"] for n in range(20)]
    table = [
        ([["Writer"], [], [], []], edges, uses),
        labelled(f"{general}Town", (f"t{n}" for n in range(20))),
        labelled(f"{general}State", (f"s{n}" for n in range(20))),
    ]
    (shape,) = Summary.of_embeddings(True, table).shapes
    told = {(shape.places[a].name, label, shape.places[b].name) for a, b, label in shape.edges}
    assert told == {("Writer", "lives", "Town"), ("Writer", "lives", "State"), ("State", "governs", "Town")}


def test_patterns_that_differ_in_a_narrower_kind_are_one_shape():
    table = [
        ([["Work", kind], ["Person"]], [(0, 1, "by")], [[f"{kind}{n}", f"p{kind}{n}"] for n in range(4)])
        for kind in ("Essay", "Poem")
    ]
    assert lines_of(*table) == [["Work", "  -[by]-> Person"]]


def test_a_mixture_is_spelled_out_and_takes_in_its_pure_cases():
    mixed = [[], ["Region"]], [(0, 1, "in")], [[id, "r"] for id in ("l0", "l1", "r0", "r1")]
    pure = [["Lake"], []], [(0, 1, "in")], [[f"l{n}", "r"] for n in range(2, 9)]
    table = mixed, pure, labelled("Lake", ["l0", "l1"]), labelled("River", ["r0", "r1"])
    assert lines_of(*table) == [["Lake|River", "  -[in]-> Region"]]


def test_an_edge_that_a_rule_implies_is_left_out():
    uses = [[f"b{n}", f"p{n}"] for n in range(60)]
    summary = Summary.of_embeddings(True, [([["Book"], ["Person"]], [(0, 1, "by"), (1, 0, "wrote")], uses)])
    (shape,) = summary.shapes
    ((edge, rule),) = shape.implied.items()
    assert {shape.edges[0][2], edge[2]} == {"by", "wrote"}
    assert (len(shape.edges), shape.share, summary.schema().rules[rule].type) == (1, 1, edge[2])


def test_a_head_that_mostly_repeats_another_is_grafted_onto_it():
    def orders(extra, numbers):
        vertices = [["Order"], ["Shop"], ["Item"], ["Maker"], [extra]]
        edges = [(0, 1, "at"), (0, 2, "of"), (2, 3, "by"), (1, 4, extra.lower())]
        return vertices, edges, [[f"o{n}", f"s{n % 5}", f"i{n}", f"m{n}", f"x{n}"] for n in numbers]

    (shape,) = Summary.of_embeddings(True, [orders("Clerk", range(9)), orders("Till", range(9, 14))]).shapes
    assert sorted(label for *_, label in shape.edges) == ["at", "by", "clerk", "of", "till"]


def test_counts_beside_edges_are_those_of_the_graph():
    shape = films().shapes[0]
    assert neighbour_counts(shape) == ["every Movie has 2 to 4", "every Movie has exactly 1"]


@pytest.mark.parametrize("seed", range(6))
def test_all_that_a_shape_says_is_true(seed):
    summary = graphmdl.mine(mixed_graph(random.Random(seed)), jobs=1)
    edges = Counter(summary.graph.edges())
    assert sorted(row.key for shape in summary.shapes for row in shape.rows) == sorted(summary.by_key)
    assert len({shape.description for shape in summary.shapes}) == len(summary.shapes)
    for shape in summary.shapes:
        assert len(shape.matches)
        for match in shape.matches.tolist():
            assert len(set(match)) == len(match)
            assert all(edges[match[a], match[b], label] for a, b, label in shape.edges)
        for vertex, place in enumerate(shape.places):
            assert shape.occupants.fitting(place)[shape.images_at(vertex)].all()
        assert set(shape.edges) <= set(shape.covered) <= {*shape.edges, *shape.implied}


def test_property_counts_stored_for_earlier_shapes_are_carried_over():
    summary = films()
    core, _ = folded_by_labels(summary.patterns[0].pattern)
    filled = [{"title": 1.0, "year": 0.25} if labels == ("Movie",) else {} for labels in core.vertices]
    earlier = replace(summary, findings={"format": 1, "filled": {core.key: filled}, "names": {}})
    first = shape_documents(earlier)[0]
    movie = first["profiles"][first["vertices"].index(("Movie",))]
    assert (movie["filled"], movie["filled_among"]) == ({"title": 1, "year": 0.25}, 40)
