import json
import re

import pyshacl
import pytest
import rdflib

import graphmdl
from graphmdl import InputError
from graphmdl.schema import wording
from graphmdl.schema.records import Degrees
from schema_graphs import built, tangled, towns

EX = rdflib.Namespace("http://example.org/")


@pytest.mark.parametrize(
    ("degrees", "count", "words"),
    [
        (Degrees(50, 1, 1, 1, 50), 50, "exactly 1"),
        (Degrees(97, 0, 1, 1, 97), 100, "exactly 1, but for 3"),
        (Degrees(99, 0, 2, 1, 97), 100, "exactly 1, but for 3"),
        (Degrees(50, 14, 50, 20, 9), 50, "14 to 50"),
        (Degrees(99, 0, 7, 2, 40), 100, "1 to 7, but for 1"),
        (Degrees(89, 0, 166, 1, 40), 100, "89% have 1 to 166"),
        (Degrees(50, 0, 9, 3, 20), 100, "50% have up to 9"),
        (Degrees(60, 0, 4, 1, 58), 100, "60% have 1, but 2 of them have more"),
        (Degrees(1, 0, 2, 2, 1), 5000, "1 of 5,000 has 2"),
        (Degrees(3, 0, 1, 1, 3), 4, "3 of 4 have 1"),
    ],
)
def test_degrees_are_put_into_true_words(degrees, count, words):
    assert wording.degrees_in_words(degrees, count) == words


def test_the_text_is_a_page_of_statements():
    text = re.sub(" +", " ", str(graphmdl.schema_of(towns())))
    assert text.startswith("248 vertices of 4 kinds, and 440 edges in 3 links\n")
    assert "\nPerson 200\n number INTEGER unique, pet STRING (on 50%)\n" in text
    assert "\nTown 40, within Place\n -[in]-> Land 40 exactly 1 every Land has exactly 5\n" in text
    assert "197 of 200 x:Person -[lives]-> Town -[in]-> y:Land implies x -[pays]-> y" in text
    assert "cat" not in text


def test_a_long_text_says_what_it_leaves_out():
    vertices = {str(n): [f"K{n}"] for n in range(300)}
    schema = graphmdl.schema_of(built(vertices, [(str(n), f"t{n % 70}", str(n + 1)) for n in range(299)]))
    assert str(schema).count("\n") < 160
    assert "60 of 299 links" in str(schema)
    assert all(f"t{n}" in str(schema) for n in range(70))
    assert schema.to_text(whole=True).count("]->") == 299


def test_the_file_reads_back_and_holds_no_value(tmp_path):
    schema = graphmdl.schema_of(towns())
    (tmp_path / "schema.json").write_text(schema.to_json())
    assert graphmdl.read_schema(tmp_path / "schema.json") == schema
    assert "cat" not in schema.to_json()


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda d: d.update(format=2), "upgrade graphmdl"),
        (lambda d: d["links"][0].update(to="Twon"), "'Twon', which is not among its kinds"),
        (lambda d: d["links"][0]["out"].update(max="1"), "'max' must be a whole number"),
        (lambda d: d["kinds"][0].pop("name"), "lacks 'name'"),
        (lambda d: d["kinds"][0].update(count=-1), "'count' must be 0 or more"),
        (lambda d: d["kinds"][0].update(label="Town"), "the same label"),
        (lambda d: d["kinds"].append(7), "where an object"),
        (lambda d: d["rules"][0].update(path=[]), "1 to 3 steps"),
    ],
)
def test_a_mistake_in_the_file_is_named(tmp_path, edit, message):
    document = graphmdl.schema_of(towns()).as_json()
    edit(document)
    (tmp_path / "schema.json").write_text(json.dumps(document))
    with pytest.raises(InputError, match=message):
        graphmdl.read_schema(tmp_path / "schema.json")


def as_rdf(graph):
    triples = rdflib.Graph()
    for id, labels in zip(graph.ids, graph.labels, strict=True):
        for label in labels:
            triples.add((EX[id], rdflib.RDF.type, EX[label]))
    for source, target, type in graph.edges():
        triples.add((EX[graph.ids[source]], EX[type or "plain"], EX[graph.ids[target]]))
    return triples


def shapes_of(triples, tmp_path):
    triples.serialize(tmp_path / "data.nt", "nt", encoding="utf-8")
    return rdflib.Graph().parse(data=graphmdl.schema_of(tmp_path / "data.nt").to_shacl(), format="turtle")


def conforms(triples, shapes):
    return pyshacl.validate(triples, shacl_graph=shapes)[0]


@pytest.mark.parametrize("seed", range(3))
def test_a_graph_conforms_to_its_shapes_despite_subclasses_and_mixed_predicates(seed, tmp_path):
    triples = as_rdf(tangled(seed))
    triples.add((EX.C, rdflib.RDFS.subClassOf, EX.D))
    for subject in list(triples.subjects(rdflib.RDF.type, EX.D)):
        triples.add((subject, EX.p, rdflib.Literal("a literal among links")))
        triples.add((subject, EX.day, rdflib.Literal("soon", datatype=rdflib.XSD.integer)))
        triples.add((subject, EX.only, EX.target))
    assert conforms(triples, shapes_of(triples, tmp_path))


@pytest.mark.parametrize("labelled", [True, False])
def test_shapes_reject_a_missing_a_second_and_a_wrong_link(labelled, tmp_path):
    triples = as_rdf(towns(labelled=labelled))
    triples.add((EX.person0, EX.pays, EX.land7))  # Now "exactly one" is only nearly true.
    shapes = shapes_of(triples, tmp_path)
    assert conforms(triples, shapes)
    assert (None, rdflib.SH.deactivated, None) in shapes
    kept = (
        "lives"
        if labelled
        else {"has lives": "pays", "has pays": "lives"}[
            graphmdl.schema_of(tmp_path / "data.nt").kinds[0].name
        ]
    )
    assert not conforms(triples - _only(triples.triples((EX.person5, EX[kept], None))), shapes)
    assert not conforms(triples + _only([(EX.town0, EX["in"], EX.land1)]), shapes)
    assert not conforms(triples + _only([(EX.person5, EX.pays, EX.person6)]), shapes)


def _only(triples):
    graph = rdflib.Graph()
    for triple in triples:
        graph.add(triple)
    return graph


def test_the_graphrag_text_starts_as_the_library_writes_it():
    format_schema = pytest.importorskip("neo4j_graphrag.schema").format_schema  # Not on every Python.

    theirs = {
        "node_props": {
            "Person": [{"property": "number", "type": "INTEGER"}, {"property": "pet", "type": "STRING"}]
        },
        "rel_props": {"lives": [{"property": "since", "type": "INTEGER"}]},
        "relationships": [
            {"start": "Person", "type": "lives", "end": "Town"},
            {"start": "Person", "type": "pays", "end": "Land"},
            {"start": "Town", "type": "in", "end": "Land"},
        ],
    }
    text = graphmdl.schema_of(towns()).to_graphrag()
    ours, _, added = text.partition("\nNode counts and keys:")
    assert sorted(ours.split("\n")) == sorted(format_schema(theirs, is_enhanced=False).split("\n"))
    assert "Where (x:Person)-[:lives]->(:Town)-[:in]->(y:Land), also (x)-[:pays]->(y), in 197 of 200" in added


def test_crows_feet_stand_at_the_right_ends():
    text = graphmdl.schema_of(towns()).to_mermaid()
    entity = {name: id for id, name in re.findall(r'(kind\d)\["(\w+)', text)}
    assert f'{entity["Town"]} }}|--|| {entity["Land"]} : "in → 40"' in text


def test_names_stay_text():
    odd = 'a"<b>\n`%%\\'
    schema = graphmdl.schema_of(built({"a": ([odd], {odd: 1}), "b": [odd]}, [("a", odd, "b")]))
    assert all(line.count('"') in (0, 2) and "<" not in line for line in schema.to_mermaid().split("\n"))
    assert schema.to_graphrag().count("\n") == 9
    assert len(rdflib.Graph().parse(data=schema.to_shacl(), format="turtle")) > 3
    assert "<b>" not in schema._repr_html_()


def threads():
    """Each note answers exactly one post or note."""
    vertices = {f"post{n}": ["Post"] for n in range(10)} | {f"note{n}": ["Note"] for n in range(20)}
    edges = [(f"note{n}", "answers", f"post{n}" if n < 10 else f"note{n - 10}") for n in range(20)]
    return built(vertices, edges)


def test_an_edge_that_is_needed_to_any_of_several_kinds_is_stated_and_enforced(tmp_path):
    schema, triples = graphmdl.schema_of(threads()), as_rdf(threads())
    assert "\n -[answers]-> any kind exactly 1\n" in re.sub(" +", " ", str(schema))
    assert "(:Note)-[:answers]->(): every Note has exactly 1\n" in schema.to_graphrag()
    shapes = shapes_of(triples, tmp_path)
    assert conforms(triples, shapes)
    assert not conforms(triples - _only([(EX.note15, EX.answers, EX.note5)]), shapes)


def test_the_text_tells_labels_from_counts_and_names_loops_and_repeats():
    edges = [("a", "p", "a"), ("a", "p", "b"), ("a", "p", "b")]
    text = str(graphmdl.schema_of(built({"a": ["7"], "b": ["7"]}, edges)))
    assert "\n'7' 2\n" in text
    assert "every '7' has 1 to 2\n      among them 1 loop, 1 edge that repeats another\n" in text


def test_a_kind_within_another_shows_a_key_that_is_unique_only_there():
    vertices = {str(n): (["Thing", *["Book"] * (n < 3)], {"code": n % 3, "size": 1}) for n in range(6)}
    assert "within Thing\n    code INTEGER unique\n" in str(graphmdl.schema_of(built(vertices, [])))


def test_a_schema_remembers_its_view():
    schema = graphmdl.schema_of(towns(), values="pet")
    assert type(schema).of_json(json.loads(schema.to_json())) == schema
    assert '\n({pet: "cat"}): 100; within Person' in schema.to_graphrag()
    assert not graphmdl.check(towns(), schema).violations
    with pytest.raises(InputError, match="shapes of a view"):
        schema.to_shacl()
