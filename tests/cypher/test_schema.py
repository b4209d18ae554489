"""A schema's queries, script and nodes, on a real Neo4j."""

from dataclasses import replace

import pytest

import graphmdl
from graphmdl.arrays import Coded
from graphmdl.schema.records import Rule, Step
from graphmdl_cypher.schema.queries import SchemaQueries
from graphmdl_service.schema_formats import format_schema
from schema_graphs import cases_of, degrees_of, members_of, tangled, towns


def ids_in(client, query, columns):
    """The user's ids in the first columns of each row."""
    return [tuple(node["_mdl_id"] for node in row[:columns]) for row in client.database.read(query)]


@pytest.mark.parametrize("odd", ["", "` \\u0060'"])
def test_queries_list_just_the_failures_of_their_own_graph(client, odd):
    graph = tangled(3)
    graph = replace(
        graph,
        labels=Coded(
            [tuple(name + odd for name in names) for names in graph.labels.values], graph.labels.codes
        ),
        edge_labels=Coded(
            [name and name + odd for name in graph.edge_labels.values], graph.edge_labels.codes
        ),
    )
    client.load("other", tangled(4))
    client.load("tangle", graph)
    schema = client.schema("tangle")
    assert schema == graphmdl.schema_of(graph)
    queries, members = SchemaQueries(schema, client.scope("tangle")), members_of(schema, graph)
    p, q = f"p{odd}", f"q{odd}"
    paths = [Step(p, False)], [Step(p, True, f"A{odd}"), Step("", False), Step(q, True, f"B{odd}")]
    for rule in (Rule(None, q, tuple(path)) for path in paths):
        misses = [(graph.ids[x], graph.ids[y]) for x, y in cases_of(rule, members, graph)[1]]
        assert sorted(ids_in(client, queries.rule_failures(rule), 2)) == sorted(misses) != []
    inferred = [link for link in schema.links if schema.kind[link.source].label is None]
    for link, outgoing in zip([*schema.links[:2], *inferred[:2]], [True, False] * 2, strict=True):
        degrees = degrees_of(link, outgoing, members, graph)[0]
        wrong = [(graph.ids[vertex],) for vertex, degree in degrees.items() if not 1 <= degree <= 2]
        assert sorted(ids_in(client, queries.degree_failures(link, outgoing, 1, 2), 1)) == sorted(wrong)


def test_the_script_runs_on_community_and_a_reload_still_works(client):
    client.load("towns", towns())
    script = format_schema(client.schema("towns"), "cypher", client.scope("towns"))
    code = "\n".join(line for line in script.split("\n") if not line.startswith("//"))
    statements = [each.strip() for each in code.split(";") if each.strip()]
    found = [len(client.database.write(statement)) for statement in statements]
    assert (statements[0].endswith("n.number) IS UNIQUE"), [rows for rows in found if rows]) == (True, [3])
    assert "// CREATE CONSTRAINT IF NOT EXISTS FOR (n:Person) REQUIRE n.number IS NOT NULL;" in script
    assert client.load("towns", towns(misplaced=0)).vertices == 248


def test_a_result_stores_its_schema_as_a_data_model(client):
    client.load("towns", towns())
    summary = client.mine("towns")
    assert summary.schema() == graphmdl.schema_of(towns())
    table = "MATCH (:MdlGraph {name: 'towns'})-[:MDL_CURRENT]->(table)"
    links = client.database.read(
        f"{table}-[:MDL_HAS_KIND]->(a)-[r:MDL_LINK]->(b) RETURN a.name, r.type, b.name, r.edges"
    )
    assert sorted(map(tuple, links)) == [
        ("Person", "lives", "Town", 200),
        ("Person", "pays", "Land", 200),
        ("Town", "in", "Land", 40),
    ]
    ((query,),) = client.database.read(f"{table}-[:MDL_HAS_RULE]->(rule) RETURN rule.cypher")
    assert {x for x, _ in ids_in(client, query, 2)} == {"person0", "person1", "person2"}

    run = client.graph("towns").current_run
    client.load("towns", towns(misplaced=0))
    assert (client.schema("towns").rules[0].holds, client.schema("towns", run).rules[0].holds) == (200, 197)
    client.drop("towns")
    assert not client.database.read("MATCH (n:MdlKind|MdlRule) RETURN n")


def test_the_text2cypher_retriever_takes_the_text(client):
    from neo4j import GraphDatabase
    from neo4j_graphrag.llm import LLMInterface, LLMResponse
    from neo4j_graphrag.retrievers import Text2CypherRetriever

    prompts = []

    class Scripted(LLMInterface):
        def invoke(self, input, *_, **__):
            prompts.append(input)
            return LLMResponse(content="MATCH (n:Town) RETURN count(n) AS towns")

        async def ainvoke(self, *_, **__):
            raise NotImplementedError

    client.load("towns", towns())
    text, access = client.schema("towns").to_graphrag(), client.settings.neo4j()
    with GraphDatabase.driver(access.uri, auth=access.auth, telemetry_disabled=True) as driver:
        found = Text2CypherRetriever(driver, Scripted("scripted"), neo4j_schema=text).search(
            "How many towns?"
        )
    assert text in prompts[0]
    assert "towns=40" in found.items[0].content


def test_a_graph_is_checked_in_the_view_that_its_schema_was_made_in(client):
    client.load("towns", towns())
    schema = client.schema("towns", view=graphmdl.View(types=("in",)))
    assert client.check("towns", schema)["violations"] == []
    assert client.schedule("towns", every="100d", against=schema).view.types == ("in",)
