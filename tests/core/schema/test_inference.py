import random
from collections import Counter
from dataclasses import replace

import pytest

import graphmdl
from graphmdl.model.values import TypedText
from graphmdl.model.view import View
from graphmdl.schema.inference import schema_of
from graphmdl.schema.properties import Withheld
from graphmdl.schema.records import Degrees, Step
from schema_graphs import built, cases_of, degrees_of, members_of, tangled, towns


def ends(schema):
    return {(link.source, link.type, link.target) for link in schema.links}


@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize("seed", range(12))
def test_every_count_is_that_of_a_plain_recount(seed, directed):
    graph = tangled(seed, directed)
    schema, told = schema_of(graph), set()
    members = members_of(schema, graph)
    assert set().union(*(members[kind.name] for kind in schema.kinds)) == members[None]
    for kind in schema.kinds:
        assert kind.count == len(members[kind.name]) > 0
        assert all(members[kind.name] <= members[name] for name in kind.within)
        assert all(len(members[kind.name] & members[name]) == count for name, count in kind.overlaps.items())
        for other in schema.kinds:
            assert schema.may_share(kind.name, other.name) == bool(members[kind.name] & members[other.name])
    edges = list(graph.edges())
    for link in schema.links:
        for outgoing, stated in (True, link.outgoing), (False, link.incoming):
            degrees, own = degrees_of(link, outgoing, members, graph)
            some = Counter(filter(None, degrees.values()))
            assert stated[:3] == (some.total(), min(degrees.values()), max(degrees.values()))
            assert stated.at_mode == some[stated.mode] == max(some.values())
        assert link.edges == len(own)
        assert link.parallel == len(own) - len({edges[edge] for edge in own})
        assert link.loops == sum(edges[edge][0] == edges[edge][1] for edge in own)
        told |= own
    assert len(told) == graph.edge_count
    assert bool(schema.rules) == directed
    for rule in schema.rules:
        cases, misses = cases_of(rule, members, graph)
        assert (rule.cases, rule.holds) == (len(cases), len(cases - misses))
        assert rule.confidence >= 0.8


def test_a_cycle_is_told_once_with_its_misses():
    (rule,) = schema_of(towns(misplaced=3)).rules
    assert (rule.source, rule.type) == ("Person", "pays")
    assert rule.path == (Step("lives", True, "Town"), Step("in", True, "Land"))
    assert (rule.cases, rule.holds, rule.implies) == (200, 197, 197)


def test_a_symmetric_type_implies_half_of_its_edges():
    rng = random.Random(0)
    pairs = {tuple(sorted(rng.sample(range(100), 2))) for _ in range(80)}
    edges = [(str(a), "knows", str(b)) for pair in pairs for a, b in (pair, pair[::-1])]
    schema = schema_of(built({str(n): ["P"] for n in range(100)}, edges))
    assert [(rule.path, rule.holds) for rule in schema.rules] == [((Step("knows", False, "P"),), len(edges))]
    assert schema.implied_share == 0.5


def test_a_rule_is_found_through_ends_that_both_fan_out():
    pairs = random.Random(0).sample([(a, b) for a in range(60) for b in range(150)], 3000)
    vertices = {f"c{n}": ["Country"] for n in range(60)} | {f"o{n}": ["Body"] for n in range(150)}
    vertices |= {f"m{a},{b}": ["Seat"] for a, b in pairs}
    edges = [
        edge
        for a, b in pairs
        for edge in ((f"m{a},{b}", "of", f"c{a}"), (f"m{a},{b}", "in", f"o{b}"), (f"c{a}", "member", f"o{b}"))
    ]
    assert [(rule.type, rule.holds) for rule in schema_of(built(vertices, edges)).rules] == [("member", 3000)]


@pytest.mark.parametrize(("vertices", "edges"), [(30, 700), (100, 1500), (3000, 9000)])
@pytest.mark.parametrize("labels", ["", "ABC"])
def test_a_random_graph_has_no_rule(vertices, edges, labels):
    rng = random.Random(vertices)
    own = {str(n): rng.sample(labels, bool(labels)) for n in range(vertices)}
    drawn = [
        (str(rng.randrange(vertices)), rng.choice("xyz"), str(rng.randrange(vertices))) for _ in range(edges)
    ]
    schema = schema_of(built(own, drawn))
    assert (schema.rules, len(schema.kinds)) == ((), len(labels) or 1)


def test_a_value_that_nearly_all_have_makes_no_rule():
    rng = random.Random(0)
    vertices = {f"p{n}": ["Person"] for n in range(600)} | {f"l{n}": ["Language"] for n in range(200)}
    edges = [(f"p{n}", "speaks", f"l{0 if n % 20 else rng.randrange(200)}") for n in range(600)]
    edges += [(f"p{n}", "met", f"p{rng.randrange(600)}") for n in range(600)]
    assert schema_of(built(vertices, edges)).rules == ()


def test_a_link_is_stated_at_the_most_general_kind_that_says_as_much():
    vertices = {f"{name}{n}": ["Thing", "Text", name] for name in ("Post", "Reply") for n in range(100)}
    vertices |= {
        f"{name}{n}": ["Thing", "Place", name] for name in ("Town", "Land", "Part") for n in range(40)
    }
    edges = [(f"{name}{n}", "from", f"Town{n % 40}") for name in ("Post", "Reply") for n in range(100)]
    edges += [
        (f"{a}{n}", "in", f"{b}{n // 2}") for a, b in (("Town", "Land"), ("Land", "Part")) for n in range(40)
    ]
    vertices |= {f"Town{n}": ["Thing", "Place", "Town"] for n in range(40, 400)}
    edges += [(f"Town{n}", "in", f"Land{n % 40}") for n in range(40, 400)]
    schema = schema_of(built(vertices, edges))
    assert ends(schema) == {("Text", "from", "Town"), ("Town", "in", "Land"), ("Land", "in", "Part")}
    assert (schema.kind["Town"].within, schema.kind["Place"].within) == (("Place",), ("Thing",))


def test_kinds_are_inferred_where_labels_are_missing():
    schema = schema_of(towns(labelled=False))
    assert sorted(kind.count for kind in schema.kinds) == [8, 40, 200]
    assert schema.kinds[0].name in ("has lives", "has pays")
    assert [link.outgoing[1:3] for link in schema.links] == [(1, 1)] * 3
    assert [rule.holds for rule in schema.rules] == [197]


def test_an_inferred_kind_takes_no_labels_name():
    schema = schema_of(built({"a": ["unlabelled"], "b": []}, [("a", "x", "b")]))
    assert [kind.name for kind in schema.kinds] == ["unlabelled", "unlabelled'"]


def test_properties_have_their_fill_types_and_uniqueness():
    values = {
        "whole": [1, 2, 3],
        "equal": [1, 1.0, 2],
        "truth": [1, True, "1"],
        "day": [TypedText.of("date", "2020-01-01"), "2020-01-01", None],
        "vector": [[1.0], Withheld("LIST"), [2.0]],
        "essay": ["x" * 201, Withheld("STRING"), "x"],
    }
    vertices = {str(n): (["A"], {key: column[n] for key, column in values.items()}) for n in range(3)}
    found = {each.key: each[1:] for each in schema_of(built(vertices, [])).kinds[0].properties}
    assert found == {
        "whole": (3, {"INTEGER": 3}, True, 3),
        "equal": (3, {"INTEGER": 2, "FLOAT": 1}, False, 2),
        "truth": (3, {"BOOLEAN": 1, "INTEGER": 1, "STRING": 1}, True, 3),
        "day": (2, {"DATE": 1, "STRING": 1}, True, 2),
        "vector": (3, {"LIST": 3}, None, None),
        "essay": (3, {"STRING": 3}, None, None),
    }


def test_a_link_has_its_own_properties():
    lives = next(link for link in schema_of(towns()).links if link.type == "lives")
    assert lives.properties == (("since", 200, {"INTEGER": 200}, False, 9),)
    assert lives.outgoing == Degrees(having=200, min=1, max=1, mode=1, at_mode=200)


def test_labels_made_from_keys_are_no_kinds_and_those_from_values_are():
    graph = towns()
    assert schema_of(View(keys=True).apply(graph)) == schema_of(graph)
    assert schema_of(View(values=("pet",)).apply(graph)).kind[".pet=cat"].within == ("Person",)


def test_thousands_of_labels_on_one_vertex_nest_in_one():
    schema = schema_of(built({"a": [f"L{n:05}" for n in range(10_000)], "b": ["B"]}, [("a", "x", "b")]))
    assert ends(schema) == {("L00000", "x", "B")}
    assert schema.kind["L09999"].within == ("L00000",)


@pytest.mark.parametrize("edges", [[], [("a", "x", "a")] * 30])
def test_a_graph_without_proper_edges_has_a_schema(edges):
    schema = schema_of(built({"a": []}, edges))
    assert ([kind.name for kind in schema.kinds], len(schema.links)) == (["vertex"], bool(edges))


def test_a_result_keeps_its_schema_with_the_properties(tmp_path):
    graph = towns()
    graphmdl.mine(graph).save(tmp_path / "towns.json.gz")
    wanted = graphmdl.schema_of(graph)
    assert graphmdl.read_summary(tmp_path / "towns.json.gz").schema() == wanted
    assert graphmdl.read_schema(tmp_path / "towns.json.gz") == wanted
    assert wanted != graphmdl.schema_of(replace(graph, properties=None))


def test_the_postcode_fault_of_pole_is_found(data):
    schema = graphmdl.schema_of(data / "bench/pole.gspan.gz", directed=True)
    assert (schema.rules[0].type, schema.rules[0].holds, schema.rules[0].cases) == (
        "LOCATION_IN_AREA",
        13_080,
        14_904,
    )


@pytest.mark.parametrize(
    ("name", "most_rules", "least_share"), [("nobel", 9, 0.491), ("aifb", 9, 0.421), ("mondial", 20, 0.237)]
)
def test_few_rules_imply_many_edges_of_public_graphs(data, name, most_rules, least_share):
    schema = graphmdl.schema_of(data / f"bench/{name}.gspan.gz", directed=True)
    assert len(schema.rules) <= most_rules
    assert sum(rule.implies for rule in schema.rules[:10]) >= least_share * schema.edges


@pytest.mark.parametrize(("view", "name"), [(View(), ".NET"), (View(keys=True), "..NET")])
def test_a_real_label_that_starts_with_a_dot_is_a_kind(view, name):
    graph = built({"a": ([".NET"], {"year": 2002}), "b": ([], {"year": 1995})}, [("a", "after", "b")])
    assert ends(schema_of(view.apply(graph))) == {(name, "after", "unlabelled")}
