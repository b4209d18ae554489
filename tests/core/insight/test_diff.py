import json
import random

import networkx
import pytest

import graphmdl
from graphmdl.insight.changes.edits import Edits
from graphmdl.insight.diff import diff, diff_in_words
from graphmdl.model.builder import GraphBuilder
from graphmdl.model.cover import singleton_cover
from graphmdl.summary import Summary
from graphmdl_service.report import render_report
from shops import Shop
from summaries import acids, films

TICKETS = [["Ticket"], ["Seat"]], [(0, 1, "FOR")], [[f"t{n}", f"seat{n}"] for n in range(5)]


def summary_of(graph):
    return Summary.of_blocks(graph, singleton_cover(graph))


def counts(old, new):
    """Vertices added, removed and relabelled, and edges added and removed."""
    edits = Edits(old, new, {}, {})
    return tuple(list(edits.vertex_counts().values())[2:] + list(edits.edge_counts().values())[2:])


def changes_of(records):
    return [(each["change"], each["edges"]["added"], each["edges"]["removed"]) for each in records]


def test_equal_summaries_have_no_changes():
    changes = diff(acids(), acids())
    assert changes["shapes"] == changes["patterns"] == changes["schema"] == changes["data"]["links"] == []
    assert diff_in_words(changes)[2] == "Edges: 84 before, 84 now; 0 added, 0 removed."


def test_an_edit_is_named_also_between_summary_files(tmp_path):
    shop = Shop()
    summary_of(shop.graph()).save(tmp_path / "old.json")
    shop.cut("product1", "PART_OF")
    shop.join("product1", "PART_OF", "category2")
    summary_of(shop.graph()).save(tmp_path / "new.json")
    changes = diff(*(graphmdl.read_summary(tmp_path / name) for name in ("old.json", "new.json")))
    [link] = changes["data"]["links"]
    assert [link[key] for key in ("name", "old", "new", "added", "removed")] == [
        "Product -[PART_OF]-> Category", 60, 60, 1, 1,
    ]  # fmt: skip
    text = 'Product "Product no. 1" -[PART_OF]-> Category "Category no. 2"'
    assert link["added_edges"] == [{"from": "product1", "to": "category2", "text": text}]
    assert f"Added: {text}." in diff_in_words(changes)
    assert changes_of(changes["shapes"]) == [("rewired", 1, 1)]
    assert json.loads(json.dumps(changes)) == changes


def test_the_schema_tells_what_vanished_appeared_broke_and_weakened():
    shop = Shop()
    old = summary_of(shop.graph())
    shop.edges = [edge for edge in shop.edges if edge[1] != "SUPPLIES"]
    shop.cut("order3", "SENT_TO")
    shop.add("gadget", "Gadget")
    del shop.vertices["product1"][1]["price"]
    records = diff(old, summary_of(shop.graph()))["schema"]
    assert [(each["of"], each["change"]) for each in records] == [
        ("link", "vanished"),
        ("cardinality", "broke"),
        ("rule", "weakened"),
        ("kind", "appeared"),
        ("property", "broke"),
    ]
    assert records[0]["text"] == "The link Supplier -[SUPPLIES]-> Product vanished: it had 60 edges."


def test_only_shapes_whose_edges_changed_are_listed():
    old, new = films(small=20), films([TICKETS])
    assert changes_of(diff(old, new)["patterns"]) == [("appeared", 5, 0), ("grew", 30, 0), ("grew", 10, 0)]
    assert changes_of(diff(new, old)["patterns"]) == [
        ("shrank", 0, 30),
        ("shrank", 0, 10),
        ("vanished", 0, 5),
    ]
    recut = diff(old, summary_of(old.graph))
    assert recut["shapes"] == recut["patterns"] == []


def test_rewired_and_parallel_edges_are_counted():
    def graph(*pairs):
        return Summary.of_embeddings(False, [([[], []], [(0, 1, "r")], pairs)])

    changes = diff(graph("ab", "cd", "bc"), graph("ba", "ab", "ce"))
    assert changes["edges"] == {"old": 3, "new": 3, "added": 2, "removed": 2}


PEOPLE = "".join(
    f":p{n} :at [ a :Address; :street '{n}'; :in [ a :Town; :of :c{n % 2} ] ] .\n" for n in range(6)
)
PEOPLE += ":p0 :owns [ a :Cat; :name 'Tom' ], [ a :Cat; :name 'Zoe' ]; :likes ( :p1 :p2 :p3 :p4 ) .\n"


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        (("", ":p3 :owns [ a :Cat ] ."), (1, 0, 0, 1, 0)),
        (("", ":p0 :at [ a :Address; :in [ a :Town; :of :c0 ] ] ."), (2, 0, 0, 3, 0)),
        ((":street '2'", ":street '99'"), (0, 0, 0, 0, 0)),
        (("'2'; :in [ a :Town; :of :c0", "'2'; :in [ a :Town; :of :c1"), (0, 0, 0, 1, 1)),
        (("a :Address; :street '4'", "a :Office; :street '4'"), (0, 0, 1, 0, 0)),
        ((":p4 )", ":p5 )"), (0, 0, 0, 1, 1)),
    ],
)
def test_blank_nodes_are_matched_by_content(tmp_path, edit, expected):
    def graph(text):
        (tmp_path / "g.ttl").write_text(f"@prefix : <http://example.org/> .\n{text}")
        return graphmdl.read(tmp_path / "g.ttl")

    assert counts(graph(PEOPLE), graph(PEOPLE.replace(*edit, 1))) == expected


def test_of_blank_nodes_that_differ_only_in_name_the_new_one_is_named(tmp_path):
    def summary(*names):
        cats = ", ".join(f"[ <urn:x:name> '{name}' ]" for name in names)
        (tmp_path / "g.ttl").write_text(f"<urn:x:ann> <urn:x:owns> {cats} .")
        return summary_of(graphmdl.read(tmp_path / "g.ttl"))

    [kind] = diff(summary("Tom", "Zoe"), summary("Abe", "Tom", "Zoe"))["data"]["kinds"]
    assert [each["text"] for each in kind["added_vertices"]] == ['"Abe"']


def collection(members, seed=None):
    """Of NetworkX graphs by name. With a seed, each one's vertices are numbered at random."""
    builder = GraphBuilder()
    for name, member in members.items():
        places = list(range(len(member)))
        if seed is not None:
            random.Random(seed).shuffle(places)
        number = {
            vertex: builder.add_vertex(f"{name}:{place}", [label or "C"], member=name)
            for (vertex, label), place in zip(member.nodes("label"), places, strict=True)
        }
        for first, second in member.edges:
            builder.add_edge(number[first], number[second], "1")
    return builder.build(False)


SKELETONS = [
    networkx.cycle_graph(6),
    networkx.ladder_graph(4),
    networkx.balanced_tree(2, 3),
    networkx.cubical_graph(),
    networkx.hexagonal_lattice_graph(2, 2),
    networkx.lollipop_graph(3, 14),
]


@pytest.mark.parametrize("seed", range(5))
def test_members_are_matched_by_content_however_they_are_numbered(seed):
    def numbered(members):
        return dict(zip(map(str, range(len(members))), members, strict=True))

    old, edited = collection(numbered(SKELETONS)), SKELETONS[-1].copy()
    edited.nodes[9]["label"] = "N"
    edited.add_edge(16, 17)
    assert counts(old, collection(numbered(SKELETONS), seed)) == (0, 0, 0, 0, 0)
    new = collection(numbered([*SKELETONS[1:-1], edited]), seed)
    assert counts(old, new) == (1, 6, 1, 1, 6)
    members = Edits(old, new, {}, {}).as_json()["members"]
    assert (members["removed_names"], members["changed_names"], members["renamed"]) == (["0"], ["4"], 0)


def test_members_with_names_are_matched_by_those():
    old = collection({"ring": SKELETONS[0], "cube": SKELETONS[3], "tree": SKELETONS[2]})
    new = collection({"ring": networkx.path_graph(6), "box": SKELETONS[3], "ladder": SKELETONS[1]})
    members = Edits(old, new, {}, {}).as_json()["members"]
    assert [members[f"{change}_names"] for change in ("added", "removed", "changed", "renamed")] == [
        ["ladder"], ["tree"], ["ring"], ["cube to box"],
    ]  # fmt: skip
    assert counts(old, new) == (8, 15, 0, 10, 15)


@pytest.mark.parametrize(
    ("label", "id"), [("Archived", "Archived:1"), ("Item", f"4:{'0' * 8}-0000-0000-0000-{'0' * 12}:77")]
)
def test_a_node_whose_id_follows_its_labels_keeps_its_identity(label, id):
    def graph(label, id):
        builder = GraphBuilder()
        product = builder.add_vertex(id, [label])
        for n in range(3):
            builder.add_edge(builder.add_vertex(f"Order:{n}", ["Order"]), product, "HOLDS")
        return builder.build(True)

    assert counts(graph("Product", "Product:1"), graph(label, id)) == (0, 0, 1, 0, 0)
    assert counts(graph("Product", "Product:1"), graph("Product", "Product:2")) == (1, 1, 0, 3, 3)


def test_a_diff_that_the_first_release_stored_still_shows():
    record = {"key": "k", "change": "grew", "description": "a Film", "usage": {"old": 1, "new": 2}}
    stored = {
        "format": 1,
        "ratio": {"old": 0.5, "new": 0.5},
        "vertices": {"old": 2, "new": 4},
        "edges": {"old": 1, "new": 2, "added": 1, "removed": 0},
        "shapes": [record | {"edges": {"old": 1, "new": 2, "added": 1}}],
        "patterns": [],
    }
    assert diff_in_words(stored)[0] == "Vertices: 2 before, 4 now."
    assert "1 shape grew." in render_report(films(), diff=stored)


def test_the_vertices_of_a_single_graph_go_by_their_ids_even_if_it_is_a_member():
    old = collection({"0": networkx.path_graph(3)})
    turned = collection({"0": networkx.star_graph(2)})
    assert counts(old, turned) == (0, 0, 0, 1, 1)
