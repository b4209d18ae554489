import json
import random
import socket

import pytest

from core.formats.samples import JSON_LD, N_TRIPLES, RDF_XML, TURTLE, edges, everything, labels, properties
from graphmdl.errors import InputError
from graphmdl.formats.rdf.names import short_names

PREFIX = "@prefix : <http://e.org/> .\n"
A, B = "http://e.org/a", "http://e.org/b"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.nt", N_TRIPLES * 2),
        ("a.n3", N_TRIPLES),
        ("a.nq", N_TRIPLES + N_TRIPLES.replace(" .", " <http://e.org/g> .")),
        ("a.trig", f"<g> {{ {N_TRIPLES} }}"),
        ("a.rdf", RDF_XML),
        ("a.owl", RDF_XML.replace('"1.0"', '"1.0" encoding="ISO-8859-1"').encode("latin-1")),
        ("a.owl", PREFIX + N_TRIPLES),
        ("a.jsonld", JSON_LD),
        ("a.json", JSON_LD),
    ],
)
def test_every_syntax_gives_the_same_graph(name, text, read_text):
    graph = read_text(name, text)
    assert labels(graph) == {A: ("Person",), B: ()}
    assert edges(graph) == [(A, "knows", B)] and properties(graph) == {A: {"name": "Zoë"}}


def test_one_property_with_literal_and_iri_objects_and_custom_datatypes(read_text):
    graph = read_text(
        "a.ttl", PREFIX + ':a :p :b, "5 m"^^:length, "7"^^:int ; :n 10, 2 ; :ok true ; :x 1.5 .'
    )
    assert edges(graph) == [(A, "p", B)]
    assert properties(graph) == {A: {"p": ["5 m", "7"], "n": [10, 2], "ok": True, "x": 1.5}}


def test_a_class_is_a_vertex_only_if_it_is_also_met_otherwise(read_text):
    assert read_text("a.ttl", PREFIX + ":a a :b, :c . :b :note 1 .").ids == [A, B]


def test_names_are_short_and_never_shared():
    names = {
        "http://xmlns.com/foaf/0.1/name": "foaf:name",
        "http://schema.org/name": "http://schema.org/name",
        "https://schema.org/name": "https://schema.org/name",
        "http://www.w3.org/2000/01/rdf-schema#label": "rdfs:label",
        "http://e.org/shop#label": "shop:label",
        "http://e.org/shop/Item/": "Item",
        "urn:thing:size": "size",
    }
    assert short_names(names) == names
    chance = random.Random(0)
    iris = {"a:" + "".join(chance.choices("ab/#:.", k=chance.randrange(7))) for _ in range(3000)}
    assert len(set(short_names(iris).values()) - {""}) == len(iris)


def test_relative_iris_stay_relative_and_apart(read_text):
    graph = read_text("a.ttl", "<x> <p> <../x>, </x>, <#x>, <>, <./a:b> .")
    assert set(graph.ids) == {"x", "../x", "/x", "#x", "./", "./a:b"} and set(graph.edge_labels) == {"p"}


def test_files_share_iris_but_not_blank_nodes(read_text):
    text = "<x> <p> _:n, <#me> ."
    assert set(read_text("a.ttl", text, "b.ttl", text).ids) == {"x", "a.ttl#me", "b.ttl#me", "_:b0", "_:b1"}


def test_blank_nodes_get_the_same_ids_however_they_are_written(read_text):
    assert everything(read_text("a.ttl", TURTLE)) == everything(read_text("a.ttl", TURTLE))
    chance = random.Random(0)
    for _ in range(40):
        tree = [(chance.randrange(node), node) for node in range(1, 15)]
        rings = [(20 + node, 20 + (node + step) % 6) for node in range(6) for step in (1, 5)]
        links = [*tree, *rings, *((chance.randrange(15), 3) for _ in range(chance.randrange(3)))]
        results = []
        for _ in range(3):
            name = chance.sample(range(30), 30)
            lines = [f"_:n{name[a]} <p> _:n{name[b]} ." for a, b in links] + [f"_:n{name[9]} <q> 1 ."]
            results.append(everything(read_text("a.nt", "\n".join(chance.sample(lines, len(lines))))))
        assert results[0] == results[1] == results[2]


def test_a_long_list_of_equal_items(read_text):
    assert read_text("a.ttl", f"<a> <p> ({'1 ' * 5000}) .").vertex_count == 5002


def test_nothing_is_fetched(read_text, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        link = f"http://127.0.0.1:{server.getsockname()[1]}/x"
        with pytest.raises(InputError, match="never fetches"):
            read_text("a.jsonld", f'{{"@context": "{link}", "@id": "a", "name": "b"}}')
        for place in link, (tmp_path / "a.jsonld").as_uri():
            text = RDF_XML.replace("]>", f'<!ENTITY x SYSTEM "{place}">]>').replace("Zoë", "&x;")
            with pytest.raises(InputError, match="line 6: it refers to an external entity"):
                read_text("a.rdf", text)
        with pytest.raises(BlockingIOError):
            server.accept()


SWELLING = "".join(f'<!ENTITY x{n + 1} "{f"&x{n};" * 10}">' for n in range(10))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.ttl", PREFIX + ":a :b :c .\n:a :b ; .\n", "line 3: bad RDF"),
        ("a.rdf", RDF_XML.replace("</name>", "</nam>"), "line 6: bad XML: mismatched tag"),
        ("a.rdf", RDF_XML.replace('&e;b"', 'b" rdf:nodeID="b"'), "line 5: bad RDF"),
        ("a.rdf", RDF_XML.removesuffix("</rdf:RDF>\n"), "line 8: bad XML"),
        (
            "a.rdf",
            RDF_XML.replace("]>", f'<!ENTITY x0 "ha">{SWELLING}]>').replace("Zoë", "&x10;"),
            "amplification",
        ),
        ("a.jsonld", JSON_LD.replace('"Person"', "Person"), "line 2: bad JSON"),
        ("a.jsonld", json.dumps({"@context": {f"t{n}": f"t{n + 1}:x/" for n in range(9000)}}), "too deeply"),
        ("a.rdf", RDF_XML.replace("<name>", "<p><A>" * 2000), "line 6: nested more than"),
        ("a.jsonld", '{"http://p":' * 900 + "1" + "}" * 900, "levels deep"),
        ("a.ttl", "<a> <p> " + "<<( <a> <p> " * 9000 + "1" + " )>>" * 9000 + " .", "levels deep"),
    ],
    ids=lambda value: value[:30],
)
def test_errors_name_the_line_and_cause(name, text, message, read_text):
    with pytest.raises(InputError, match=message):
        read_text(name, text)


def test_bad_lines_of_n_triples_can_be_skipped(read_text):
    graph = read_text("a.nt", "<a> <b> .\n" + N_TRIPLES, skip_invalid=True)
    assert graph.edge_count == 1 and "a.nt, line 1: bad RDF" in graph.notes[1]


def test_the_vocabulary_keeps_what_short_names_leave_out(read_text):
    graph = read_text("a.ttl", PREFIX + ':a a :Lake ; :feeds :b ; :name "tarn"@en, "x", 3 .')
    xsd = "http://www.w3.org/2001/XMLSchema#"
    assert graph.vocabulary.iris == {name: f"http://e.org/{name}" for name in ("Lake", "feeds", "name")}
    assert graph.vocabulary.literal_kinds == {"name": ("@en", f"{xsd}integer", f"{xsd}string")}
    assert graph.part(graph.degrees > 0).vocabulary is graph.vocabulary


@pytest.mark.parametrize("doctype", ['SYSTEM "e.dtd"', '[<!ENTITY % more SYSTEM "e.dtd"> %more;]'])
def test_an_entity_of_an_external_dtd_is_not_taken_for_nothing(doctype, read_text):
    text = RDF_XML.replace("[<!ENTITY e 'http://e.org/'>]", doctype)
    with pytest.raises(InputError, match="line 4: the entity '&e;' is declared in an external DTD"):
        read_text("a.rdf", text)
    assert read_text("a.rdf", text.replace("&e;", "http://e.org/")).edge_count == 1


@pytest.mark.parametrize("odd", ['"x"@en_US', '"x"@waytoolongatag', '"x"@', "<a b|c>", r"<file:C:\x>"])
def test_an_odd_tag_or_iri_loses_nothing(odd, read_text):
    graph = read_text("a.ttl", f"{PREFIX}:a :has {odd} ; :feeds :b .")
    assert (A, "feeds", B) in edges(graph) and (
        graph.edge_count == 2 or properties(graph) == {A: {"has": "x"}}
    )


def test_a_broken_statement_of_turtle_can_be_skipped(read_text):
    text = f"{PREFIX}:a :feeds nowhere:c .\n:a :feeds :b ."
    with pytest.raises(InputError, match=r"line 2: bad RDF.*`skip_invalid=True`"):
        read_text("a.ttl", text)
    assert edges(read_text("a.ttl", text, skip_invalid=True)) == [(A, "feeds", B)]


def test_wikidata_has_its_types_in_p31_and_its_names_in_labels(read_text):
    text = """@prefix wd: <http://www.wikidata.org/entity/> .
    @prefix wdt: <http://www.wikidata.org/prop/direct/> .
    @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
    wd:Q1 a <Item> ; wdt:P31 wd:Q5 ; wdt:P19 wd:Q2 . wd:Q2 wdt:P31 wd:Q6 .
    wd:Q5 rdfs:label "Mensch"@de, "human"@en . wd:P19 rdfs:label "born in"@en . wd:Q7 a <Item> ."""
    for options in {}, {"vertex_label": "P31"}, {"vertex_label": "wdt:P31"}:
        graph = read_text("a.ttl", text, **options)
        assert (graph.label_names, list(graph.edge_labels)) == (["Item", "Q6", "human"], ["born in"])
        assert graph.vocabulary.iris["born in"] == "http://www.wikidata.org/prop/direct/P19"
        assert "Item" not in graph.vocabulary.iris  # Shapes would look for it through P31.


def test_any_predicate_can_label_vertices(read_text):
    text = f'{PREFIX}:a a :Lake ; :state "dry" ; :feeds :b .'
    assert labels(read_text("a.ttl", text, vertex_label="state")) == {A: ("dry",), B: ()}
    assert not read_text("a.ttl", text, vertex_label="").label_names
    with pytest.raises(InputError, match="no predicate is called 'P31'"):
        read_text("a.ttl", text, vertex_label="P31")
