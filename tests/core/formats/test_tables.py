import re

import pytest

from core.formats.samples import INPUTS, NODES, RELATIONSHIPS, TRIPLES, edges, everything, labels, properties
from graphmdl.errors import InputError

WAYS_TO_SAVE = {
    "semicolons": lambda text: re.sub(r"\w+;\w+", r'"\g<0>"', text).replace(",", ";"),
    "tabs": lambda text: text.replace(",", "\t"),
    "bars": lambda text: text.replace(",", "|"),
    "blank rows": lambda text: text.replace("\n", "\n\n,,\n"),
    "blank columns": lambda text: text.replace("\n", ",,\n"),
    "spaces": lambda text: text.replace(",", " , "),
    "quotes": lambda text: re.sub(r"[^,\n]+", r'"\g<0>"', text),
    "Excel's delimiter line": lambda text: f"sep=,\n{text}",
    "a title": lambda text: f"Our data,\n\n{text}",
    "short rows": lambda text: re.sub("(?m),+$", "", text),
    "spaces before quotes": lambda text: re.sub(r"[^,\n]+", r' "\g<0>" ', text),
    "a comment": lambda text: f"# exported today, by us\n{text}",
}


@pytest.mark.parametrize("way", WAYS_TO_SAVE)
@pytest.mark.parametrize("name", ["triples", "admin", "gremlin", "gephi", "smiles-table"])
def test_a_table_as_people_save_it_gives_the_same_graph(name, way, read_text):
    saved = [WAYS_TO_SAVE[way](item) if at % 2 else item for at, item in enumerate(INPUTS[name])]
    assert everything(read_text(*saved)) == everything(read_text(*INPUTS[name]))


@pytest.mark.parametrize(
    "header",
    [
        *("head,relation,tail", "Subject,Predicate,Object", "S,P,O", "SOURCE,Type,TARGET", "from,label,to"),
        *("head_id,relation_id,tail_id", "node1,relation,node2", "Source Node,Edge Type,Target Node"),
    ],
)
def test_headers_of_triples_are_known(header, read_text):
    assert edges(read_text("a.csv", f"{header}\n{TRIPLES}")) == edges(read_text("a.csv", TRIPLES))


def test_a_header_gives_the_order_of_columns_and_further_ones_are_properties(read_text):
    graph = read_text("a.csv", "target,source,weight,relation\nb,a,2,knows\n")
    assert edges(graph) == [("a", "knows", "b")] and graph.edge_properties == [{"weight": "2"}]


def test_edges_without_labels_just_work(read_text):
    expected = [("1", "", "2"), ("2", "", "3")]
    for text in "1,2\n2,3\n", "# Nodes: 3\n1  2\n2 3\n", "Source,Target\n1,2\n2,3\n", "1,,2\n2,,3\n":
        assert edges(read_text("a.tsv", text)) == expected


def test_quotes_in_unquoted_triples_are_text(read_text):
    graph = read_text("a.tsv", '"Al" Y\tplays\t12" single\n"b\tplays\tc, d"\n')
    assert edges(graph) == [('"Al" Y', "plays", '12" single'), ('"b', "plays", 'c, d"')]


def test_several_files_of_triples_share_their_vertices(read_text):
    graph = read_text("train.csv", TRIPLES, "test.tsv", "b\tknows\tc\n")
    assert (graph.member_count, graph.vertex_count, graph.edge_count) == (1, 3, 4)


def test_neo4j_admin_headers(read_text):
    graph = read_text("r.csv", RELATIONSHIPS.replace(":START_ID", ":start_id"), "n.csv", NODES)
    assert labels(graph) == {"a": ("Baker", "Person"), "b": ("Place",)}
    assert properties(graph) == {"a": {"id": "a", "name": "Zoë", "age": 31}, "b": {"id": "b", "name": "Café"}}
    assert edges(graph) == [("a", "LIKES", "b"), ("b", "PAYS", "a")]
    assert graph.edge_properties == [{"since": 2001}, {}]


def test_id_spaces_and_labels_from_file_names(read_text):
    graph = read_text(
        *("person.csv", ":ID(Person)|tags:int[]|x:IGNORE|ok:boolean\n1|2;3|x|TRUE\n"),
        *("place.csv", ":ID(Place)|:LABEL\n1|city\n"),
        *("person_livesIn_place.csv", ":START_ID(Person)|:END_ID(Place)\n1|1\n"),
    )
    assert labels(graph) == {"Person:1": ("Person",), "Place:1": ("Place", "city")}
    assert edges(graph) == [("Person:1", "livesIn", "Place:1")]
    assert properties(graph) == {"Person:1": {"tags": [2, 3], "ok": True}}


def test_a_header_in_a_file_of_its_own(read_text):
    graph = read_text(
        "Film-header.csv", ":ID,year:int\n", "Film-part1.csv", "a,1\n", "Film-part2.csv", "b,\n"
    )
    assert labels(graph) == {"a": ("Film",), "b": ("Film",)} and properties(graph) == {"a": {"year": 1}}


def test_gremlin_gephi_and_apoc_tables(read_text):
    graph = read_text(*INPUTS["gremlin"])
    assert (edges(graph), properties(graph)) == ([("1", "r", "2")], {"1": {"n": 3}})
    graph = read_text(*INPUTS["gephi"])
    assert (graph.directed, graph.label_names, edges(graph)) == (False, ["A"], [("1", "", "2")])
    graph = read_text("a.csv", "_id,_labels,n,_start,_end,_type\n1,:A:B,x,,,\n2,,,,,\n,,,1,2,R\n")
    assert (labels(graph), edges(graph)) == ({"1": ("A", "B"), "2": ()}, [("1", "R", "2")])


def test_the_user_names_the_label_columns(read_text):
    graph = read_text(*INPUTS["admin"], vertex_label="name", edge_label="")
    assert graph.label_names == ["Café", "Zoë"] and set(graph.edge_labels) == {""}


def test_apoc_json_lines_hold_only_what_neo4j_stores(read_text):
    graph = read_text(*INPUTS["apoc"])
    assert labels(graph) == {"1": ("A", "B"), "2": ()} and edges(graph) == [("1", "KNOWS", "2")]
    assert properties(graph) == {"1": {"at": '{"x": 1}', "mixed": ["1", "a"], "n": 2}}


@pytest.mark.parametrize(
    ("nodes", "relationships", "message"),
    [
        ("", "a,z,R,\n", "r.csv, line 4: an edge to the unknown node 'z'"),
        ("", "a,,R,\n", "r.csv, line 4: an edge with a blank end"),
        ("", "a,b,R,soon\n", "r.csv, line 4: 'since' is declared int, but is 'soon'"),
        ("", "a,b,R,1,2\n", "r.csv, line 4: the row has more cells than the table's 4"),
        ('c,"two\nlines",,\na,,,\n', "", "n.csv, line 6: a second node with the id 'a'"),
        (",x,,\n", "", "n.csv, line 4: a node without an id"),
    ],
)
def test_an_unusable_row_stops_the_run_unless_skipped(nodes, relationships, message, read_text):
    files = "n.csv", NODES + nodes, "r.csv", RELATIONSHIPS + relationships
    with pytest.raises(InputError, match=message):
        read_text(*files)
    graph = read_text(*files, skip_invalid=True)
    assert graph.edge_count == 2 and "1 invalid record skipped" in graph.notes


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (RELATIONSHIPS, "give the node files too"),
        (NODES + 'c,"open,,\nd,,,\n', "line 4: a quote is not closed"),
        (f"Made, by, us\nhead,relation,tail\n{TRIPLES}", "line 2: the header must be the first row"),
        (",x,y\na,0,1\nb,1,0\n", "adjacency matrix"),
        ("Made,today\nwho,does,what\na,r,b\n", "line 1: the first row has fewer cells than the others"),
        (";P;Q\nP;0;1\nQ;1;0\n", "adjacency matrix"),
        ("n,r,m\n(:A {n: 1}),[:R],(:B)\n", "as Neo4j Browser prints them"),
        ("id,name,type\n1,Ann,A\n2,Bo,B\n", "this is a table of nodes"),
        ("gene,score\na,0.5\nb,0.7\n", "no two of the columns"),
        (":START_ID,:TYPE\na,b\n", "needs one target column"),
        (":ID,a,a:int\n1,2,3\n", "two columns are called 'a'"),
    ],
)
def test_a_table_that_cannot_be_read_names_the_cause(text, message, read_text):
    with pytest.raises(InputError, match=message):
        read_text("a.csv", text, skip_invalid=True)


def test_commas_in_a_table_with_semicolons_are_text(read_text):
    assert edges(read_text("a.csv", "Doe, J;knows;Roe, A\n")) == [("Doe, J", "knows", "Roe, A")]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"type":"node"', "not one whole JSON object"),
        ('{"type":"node"}', "the record lacks 'id'"),
        ('{"type":"node","id":9,"properties":{"a":' + "[" * 1010 + "]" * 1010 + "}}", "nested more"),
    ],
    ids=["cut", "no id", "deep"],
)
def test_an_unusable_json_line(line, cause, read_text):
    with pytest.raises(InputError, match=f"line 4: {cause}"):
        read_text("a.jsonl", INPUTS["apoc"][1] + line)


def test_a_plain_table_of_nodes_may_list_several_labels(read_text):
    graph = read_text("n.csv", "ID,Labels\n1,A;B\n2,\n", "e.csv", "source,target\n1,2\n")
    assert labels(graph) == {"1": ("A", "B"), "2": ()}


def test_three_columns_of_numbers_are_triples_if_the_format_says_so(read_text):
    assert edges(read_text("a.triples", "7,0,8\n8,1,9\n")) == [("7", "0", "8"), ("8", "1", "9")]


def test_a_closing_total_is_kept_and_pointed_out(read_text):
    graph = read_text("n.csv", "id,n\na,1\nb,2\nTotal,3\n", "e.csv", "source,target\na,b\n")
    assert graph.vertex_count == 3 and "n.csv, line 4: 'Total' was read as data" in graph.notes[0]


def test_names_of_molecules_may_have_spaces_under_a_header(read_text):
    assert read_text("a.smi", "SMILES Name\nCC(=O)O acetic acid\nCC ethane\nC\n").member_count == 3


@pytest.mark.parametrize(
    ("name", "text", "advice"),
    [
        ("a.ods", "PK", "only .xlsx is read"),
        ("a.json", '{"format":1}', "this is a summary"),
        ("a.mtx", "%%MatrixMarket\n2 2 1\n1 2 1\n", "save the graph as GraphML"),
        ("a.txt", "1 2 3\n2 3\n3\n", "neither its name nor its start tells its format"),
    ],
)
def test_a_file_of_another_kind_gets_advice(name, text, advice, read_text):
    with pytest.raises(InputError, match=advice):
        read_text(name, text)
