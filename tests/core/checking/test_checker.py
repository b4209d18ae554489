import json
from dataclasses import replace

import pytest

import graphmdl
from graphmdl.checking.checker import check_graph
from graphmdl.schema.inference import schema_of
from schema_graphs import built
from shops import ERRORS, Shop

CLEAN = json.dumps(schema_of(Shop().graph()).as_json())


def stored():
    return json.loads(CLEAN)


def link_of(schema, type):
    return next(link for link in schema["links"] if link["type"] == type)


def property_of(schema, kind, key):
    [properties] = (each["properties"] for each in schema["kinds"] if each["name"] == kind)
    return next(each for each in properties if each["key"] == key)


def told(shop, against=None, **options):
    return [(each.check, each.ids) for each in check_graph(shop.graph(), against, **options).violations]


def planted(*errors):
    shop = Shop()
    for error in errors:
        ERRORS[error][0](shop)
    return shop


@pytest.mark.parametrize("directed", [True, False])
def test_a_clean_graph_passes(directed):
    graph = Shop().graph(directed)
    assert check_graph(graph).violations == check_graph(graph, schema_of(graph)).violations == ()


@pytest.mark.parametrize("against", [stored(), None], ids=["schema", "itself"])
@pytest.mark.parametrize("error", ERRORS)
def test_each_error_is_one_entry_that_names_its_vertices(error, against):
    _, check, ids = ERRORS[error]
    [(found, named)] = told(planted(error), against)
    assert found == check
    assert set(ids) <= set(named)
    assert len(named) <= 2


def test_a_graph_with_errors_passes_its_own_schema_until_it_gets_one_more():
    shop = planted(*ERRORS)
    schema = schema_of(shop.graph())
    assert told(shop, schema) == []
    shop.vertices["order1"][1].update(orderId=2)
    assert told(shop, schema) == [("repeated_value", ["order1", "order2", "order8", "order9"])]


def test_an_entry_has_its_evidence_and_names():
    shop = planted("missing link")
    [entry] = check_graph(shop.graph(), stored()).as_json()["violations"]
    assert entry["statement"] == "Every Product has a PART_OF edge to a Category"
    assert entry["text"] == 'Product "Product no. 1" has no PART_OF edge to a Category; 59 of 60 have one.'
    for n in range(10, 15):
        shop.cut(f"product{n}", "PART_OF")
    [more] = check_graph(shop.graph(), stored()).as_json(most=2)["violations"]
    assert (more["key"], more["count"], more["ids"]) == (entry["key"], 6, ["product1", "product10"])


def test_a_rule_suggests_a_missing_edge_but_not_a_second_one():
    shop = planted("broken rule")
    _, _, city, _ = shop.cut("order60", "SENT_TO")
    [suggestion] = check_graph(shop.graph(), stored()).suggestions
    assert suggestion[:3] == ("order60", "SENT_TO", city)
    assert suggestion.confidence == pytest.approx(121 / 122, abs=1e-4)


def test_either_of_two_inverse_edges_is_missed():
    def shop_without(*cuts):
        shop = Shop()
        shop.edges += [(b, "HELD_BY", a, {}) for a, type, b, _ in shop.edges if type == "HOLDS"]
        return shop, [shop.cut(*cut)[:3] for cut in cuts]

    schema = schema_of(shop_without()[0].graph())
    for cut in ("order5", "HOLDS"), ("product5", "HELD_BY"):
        shop, edges = shop_without(cut)
        for against in schema, None:
            assert [each[:3] for each in check_graph(shop.graph(), against).suggestions] == edges


def test_little_evidence_is_not_enforced():
    shop = Shop()
    del shop.vertices["category0"][1]["name"]  # Six categories do not establish that all have one.
    assert told(shop, stored()) == []


def test_growth_is_no_violation_and_neither_is_the_tail_of_a_spread():
    assert told(Shop(orders=400), stored()) == []
    shop = Shop()
    for n in range(40, 80):
        shop.add(f"customer{n}", "Customer", name=f"New {n}", customerId=n)
        shop.join(f"customer{n}", "LIVES_IN", "city0")
    for n in range(120, 700):  # All but one of the customers place some.
        shop.add(f"order{n}", "Order")
        shop.join(f"customer{n * n % 997 % 79 if n % 3 else n % 20}", "PLACED", f"order{n}")
    assert not any("customer79" in ids for _, ids in told(shop))


@pytest.mark.parametrize(("lacking", "is_flagged"), [(2, True), (20, False), (90, True)])
def test_a_property_that_new_vertices_get_later_is_only_noted(lacking, is_flagged):
    shop, schema = Shop(orders=220), stored()
    for n in range(220 - lacking, 220):
        del shop.vertices[f"order{n}"][1]["shipped"]
    verdict = check_graph(shop.graph(), schema)
    assert (len(verdict.violations), len(verdict.notes)) == (is_flagged, not is_flagged)
    property_of(schema, "Order", "shipped")["required"] = True
    assert [len(ids) for _, ids in told(shop, schema)] == [lacking]


def test_an_edited_bound_is_enforced_as_written():
    schema = stored()
    link_of(schema, "HOLDS")["out"]["max"] = 3
    link_of(schema, "PART_OF")["out"] |= {"min": 0, "max": None}
    property_of(schema, "Product", "price")["enforce"] = False
    shop = planted("missing link", "second link", "missing property", "mistyped property")
    sizes = [sum(edge[:2] == (f"order{n}", "HOLDS") for edge in shop.edges) for n in range(120)]
    assert told(shop, schema) == [("surplus_link", sorted(f"order{n}" for n in range(120) if sizes[n] > 3))]


def test_a_schema_may_be_written_by_hand_without_counts():
    schema = {
        "open": True,
        "kinds": [
            {"name": "Category", "properties": [{"key": "name", "required": True, "unique": True}]},
            {"name": "Product", "properties": [{"key": "price", "types": ["FLOAT"]}]},
        ],
        "links": [{"from": "Product", "type": "PART_OF", "to": "Category", "out": {"min": 1, "max": 1}}],
    }
    shop = planted("missing link", "mistyped property", "missing property", "new kind")
    del shop.vertices["category0"][1]["name"]
    assert sorted(told(shop, schema)) == [
        ("missing_link", ["product1"]),
        ("missing_property", ["category0"]),
        ("mistyped_property", ["product7"]),
    ]
    assert ("new_kind", ["gadget"]) in told(shop, schema | {"open": False})


@pytest.mark.parametrize(
    ("schema", "message"),
    [
        ([], "not a schema"),
        ({"kinds": 3}, "list of objects"),
        ({"kinds": [], "format": 2}, "upgrade"),
        ({"kinds": [], "directed": False}, "undirected"),
        ({"kinds": [{"name": "A", "properties": [{"key": "k", "requried": True}]}]}, "'required' meant"),
        ({"kinds": [{"name": "A", "properties": [{"key": "k", "types": ["TEXT"]}]}]}, "no type 'TEXT'"),
        ({"kinds": [{"name": "A"}], "links": [{"from": "A", "type": "r", "to": "B"}]}, "not among its kinds"),
        (
            {"kinds": [], "links": [{"from": "A", "type": "r", "to": "A", "in": {"min": 2, "max": 1}}]},
            "above",
        ),
    ],
)
def test_a_faulty_schema_gets_a_message(schema, message):
    with pytest.raises(graphmdl.InputError, match=message):
        check_graph(Shop(orders=1).graph(), schema)


@pytest.mark.parametrize("against", [stored(), None], ids=["schema", "itself"])
def test_only_violations_that_were_not_accepted_are_told(against):
    shop = planted("wrong end", "new kind")
    known = json.loads(json.dumps(check_graph(shop.graph(), against).as_accepted()))
    assert told(shop, against, accepted=known) == []
    shop.join("order4", "HOLDS", "customer9", quantity=1)
    [entry] = check_graph(shop.graph(), against, accepted=known).violations
    assert (entry.ids, entry.count, entry.accepted) == (["order4", "customer9"], 1, 1)
    for each in known["accepted"]:
        del each["cases"]
    assert told(shop, against, accepted=known) == []


def test_with_the_schema_before_it_each_error_is_new_once():
    shop, schema, known, news = Shop(), stored(), None, []
    for order in 1, None, 2, None:
        if order:
            del shop.vertices[f"order{order}"][1]["shipped"]
        verdict = check_graph(shop.graph(), schema, accepted=known)
        news.append([id for each in verdict.violations for id in each.ids])
        schema, known = schema_of(shop.graph()), verdict.as_accepted()
    assert news == [["order1"], [], ["order2"], []]


def test_properties_that_were_all_lost_are_missing():
    graph = replace(Shop().graph(), edge_properties=None)
    assert [each.about.property for each in check_graph(graph, stored()).violations] == ["quantity"]


@pytest.mark.parametrize("has_schema", [True, False])
def test_an_edge_that_may_lead_to_either_of_two_kinds_is_still_needed_once(has_schema):
    shop = Shop()
    for n in range(100):
        shop.add(f"review{n}", "Review")
        shop.join(f"review{n}", "ABOUT", f"{'product' if n % 2 else 'supplier'}{n % 30}")
    schema = schema_of(shop.graph()).as_json() if has_schema else None
    shop.cut("review1", "ABOUT")
    shop.join("review2", "ABOUT", "product0")
    assert sorted(told(shop, schema)) == [("missing_link", ["review1"]), ("surplus_link", ["review2"])]


def test_the_smallest_of_many_small_links_is_no_violation():
    vertices = {f"{team}.{n}": [f"Team{team}"] for team in range(9) for n in range(9)}
    edges = [(a, "plays", b) for a in vertices for b in vertices if a < b and a[0] == b[0]]
    edges += [(f"{team}.{n}", "plays", f"{team + 1}.{n}") for team in range(8) for n in range(4)]
    graph = built(vertices, [*edges, ("0.0", "plays", "5.5")])
    assert "new_link" not in {each.check for each in check_graph(graph).violations}
