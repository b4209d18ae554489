import json

from graphmdl.insight.diff import diff, diff_in_words
from graphmdl.summary import Summary
from summaries import acids, films

TICKETS = [["Ticket"], ["Seat"]], [(0, 1, "FOR")], [[f"t{n}", f"seat{n}"] for n in range(5)]


def changes_of(records):
    return [(each["change"], each["edges"]["old"], each["edges"]["new"]) for each in records]


def test_equal_summaries_have_no_changes():
    changes = diff(acids(), acids())
    assert changes["shapes"] == changes["patterns"] == []
    assert diff_in_words(changes)[1:] == [
        "Edges: 84 before, 84 now; 0 added, 0 removed.",
        "No shape changed.",
    ]


def test_shapes_and_patterns_appear_grow_shrink_and_vanish():
    old, new = films(small=20), films([TICKETS])
    changes = diff(old, new)
    assert changes_of(changes["shapes"]) == [("appeared", 0, 5), ("grew", 110, 140), ("grew", 20, 30)]
    assert changes_of(changes["patterns"])[1] == ("grew", 60, 90)
    assert changes["shapes"][0]["description"] == "a Ticket with a Seat (FOR)"
    assert changes["ratio"] == {"old": old.ratio, "new": new.ratio}
    assert changes["edges"] == {"old": 131, "new": 176, "added": 45, "removed": 0}
    assert json.loads(json.dumps(changes)) == changes
    assert changes_of(diff(new, old)["shapes"]) == [
        ("shrank", 140, 110),
        ("shrank", 30, 20),
        ("vanished", 5, 0),
    ]


def test_new_structure_ranks_above_old_edges_in_a_new_shape():
    pairs = [[f"a{n}", f"b{n}"] for n in range(50)]
    labels = [([["A"]], [], [[a] for a, _ in pairs])]
    old = Summary.of_embeddings(True, [([[], []], [(0, 1, "r")], pairs), *labels])
    new = Summary.of_embeddings(True, [([["A"], []], [(0, 1, "r")], pairs), TICKETS])
    first, second = diff(old, new)["patterns"][:2]
    assert (first["edges"], second["edges"]) == (
        {"old": 0, "new": 5, "added": 5},
        {"old": 0, "new": 50, "added": 0},
    )


def test_rewired_and_parallel_edges_are_counted():
    def graph(*pairs):
        return Summary.of_embeddings(False, [([[], []], [(0, 1, "r")], pairs)])

    changes = diff(graph("ab", "cd", "bc"), graph("ba", "ab", "ce"))
    assert changes["edges"] == {"old": 3, "new": 3, "added": 2, "removed": 2}
