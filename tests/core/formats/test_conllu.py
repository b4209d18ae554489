import pytest

from graphmdl import InputError

WORDS = "1\tBees\tbee\tNOUN\t_\t_\t2\tnsubj\t_\t_\n2\thum\thum\tVERB\t_\t_\t0\troot\t_\t_\n\n"
PLUS = "# global.columns = FORM ID HEAD UPOS OWN:SENSE\nBees\t1\t2\tNOUN\tinsect\n#\t2\t0\tSYM\t_\n"


def test_a_sentence_is_named_by_its_id(read_text):
    graph = read_text("a.conllu", f"# sent_id = w-9\n# text = Bees hum\n{WORDS}{WORDS}#sent_id=b\n{WORDS}")
    assert graph.member_order == ("w-9", "1", "b") and graph.ids[-2:] == ["w-9:1", "w-9:2"]


def test_words_keep_their_form_when_it_is_their_label(read_text):
    graph = read_text("a.conllu", WORDS, vertex_label="form")
    assert graph.labels[0] == ("Bees",) and graph.properties[0]["form"] == "Bees"


def test_conllu_plus_declares_its_columns(read_text):
    graph = read_text("a.conllu", PLUS)
    assert list(graph.labels) == [("NOUN",), ("SYM",)] and list(graph.edges()) == [(1, 0, "")]
    assert graph.properties[0] == {"form": "Bees", "own:sense": "insect"}
    assert read_text("a.conllu", PLUS, vertex_label="OWN:SENSE").label_names == ["insect"]
    with pytest.raises(InputError, match=r"line 1: global\.columns has no HEAD"):
        read_text("a.conllu", "# global.columns = ID FORM\n1\tBees\n")
