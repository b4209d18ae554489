"""Which column of a table is taken for what, and when the user is asked."""

import shlex
import sys

import pytest
from typer.testing import CliRunner

from core.formats.samples import INPUTS, TRIPLES, edges, labels, properties
from graphmdl.errors import InputError
from graphmdl.formats.doubts import AmbiguousTable
from graphmdl_service.cli import app


def rows(text):
    return text.replace(" / ", "\n") + "\n"


@pytest.mark.parametrize(
    ("text", "first_edge"),
    [
        ("id,subject,predicate,object,relation / 1,a,treats,b,", ("a", "treats", "b")),
        ("source,target,relation,type / a,b,,treats", ("a", "treats", "b")),
        ("source_name,target_name,source_id,target_id / Ely,Ely,1,2", ("1", "", "2")),
        ("source,target,start,end / a,b,2001,2005", ("a", "", "b")),
        (",from,to,weight / 0,a,b,0.5", ("a", "", "b")),
        ("date,source,target,edge_id / 2020-01-02,a,b,7", ("a", "", "b")),
        ("source,verb,target / a,eats,b", ("a", "eats", "b")),
        ("source,target,label / a,b,0.53 / b,c,0.7", ("a", "", "b")),
        ("source,target,relation / a,b / b,c,r", ("a", "", "b")),
        ("# Nodes: 3 / # FromNodeId\tToNodeId\tSign / 1\t2\t-1 / 2\t3\t1", ("1", "", "2")),
        ("#node1\tnode2\tscore / a\tb\t0.5", ("a", "", "b")),
        ('"from","to" / "1","a","b" / "2","b","c"', ("a", "", "b")),
        ("source,target / 1,2.0", ("1", "", "2")),
        ("since,weight,target,source / 2020-01-02,3,b,a", ("a", "", "b")),
        ("# SNAP / 1,2 / # part 2 / 2,3", ("1", "", "2")),
        ("source,target / 1.0,1.5 / 2.0,1.0", ("1.0", "", "1.5")),
        ("n1,n2 / n3,n4", ("n1", "", "n2")),
        ("Title / Made on,Monday / source,label,target / a,r,b", ("a", "r", "b")),
        ("source,target / source,target / target,x", ("source", "", "target")),
        ("a,b,0.5 / b,c,1e-3", ("a", "", "b")),
        ("ex:a,is,ex:b / ex:c,has,ex:d", ("ex:a", "is", "ex:b")),
        ("oak,elm,3 / elm,oak,4", ("elm", "", "oak")),
        ("07,_part_of,31 / 31,_part_of,52 / 11,_kind_of,40 / 12,_kind_of,41", ("07", "_part_of", "31")),
        ("ann,lives,ely / bo,lives,ely / ann,works,kiln", ("ann", "lives", "ely")),
        ("from,to,colour / 1,2,red / 2,3,blue", ("1", "", "2")),
        ("source,target / ---,--- / a,b", ("a", "", "b")),
        ('"from","to","type" / "a","b",NA / "b","NA","r"', ("a", "", "b")),
    ],
)
def test_a_known_layout_needs_no_option(text, first_edge, read_text):
    assert edges(read_text("a.csv", rows(text)))[0] == first_edge


@pytest.mark.parametrize(
    ("text", "first_edges"),
    [
        ("person,firm,start,end / a,x,2001,2005 / b,x,2003,2004", [("a", "", "x")]),
        ("start,end,person,firm / 2001,2005,a,x / 2003,2004,b,x", [("a", "", "x")]),
        ("drug,target,source / a,x,db / b,y,db", [("db", "", "x"), ("a", "", "x")]),
        ("from,to / went,to", [("went", "", "to"), ("from", "", "to")]),
        ("start,end,who,firm / 1,5,a,x", [("1", "", "5"), ("a", "", "x")]),
        ("user,item,stars / 1,7,5 / 1,8,4", [("1", "", "7")]),
        (",plant,visitor / 0,sage,bee / 1,sage,fly / 2,thyme,bee", [("sage", "", "bee")]),
        ("V1,V2 / oak,elm / elm,ash", [("elm", "", "ash"), ("V1", "", "V2")]),
        ("0,1 / oak,elm", [("oak", "", "elm"), ("0", "", "1")]),
        ("a,b,knows / b,c,knows / c,a,likes", [("a", "knows", "b")]),
        ("word,related / cat,word / word,term", [("cat", "", "word"), ("cat", "", "word")]),
        (
            "al,ely,left / bo,ely,saw / cy,ayr,left / di,ayr,saw",
            [("al", "left", "ely"), ("al", "ely", "left")],
        ),
        ("start,end,name / 100,250,a / 300,420,b", [("100", "", "250")]),
        ("relation,x_type,x_index,y_type,y_index / r,A,1,B,2", [("1", "r", "2")]),
        ("#Row,Gene A,Gene B,System / 7,a,b,x / 9,c,d,x", [("a", "", "b")]),
        ("a.name,type(r),b.name / Ann,SAW,Up / Bo,MADE,Up", [("Ann", "SAW", "Up")]),
        ("3,oak,elm / 7,elm,ash / 8,ash,oak", [("ash", "", "oak")]),
        (",0,1,2 / 0,a,r,b / 1,b,r,c / 2,c,s,a", [("a", "", "b")]),
        ("a,x,2020-01-01 / b,x,2020-01-02", [("a", "", "x"), ("a", "x", "2020-01-01")]),
        ("1,7,5 / 1,8,5 / 2,9,1", [("1", "", "7"), ("1", "7", "5")]),
        ("source,target,type,label / a,b,r,s", [("a", "r", "b"), ("a", "s", "b")]),
        (
            "source,source_type,target,target_type / 1,User,1,Film",
            [("User:1", "", "Film:1"), ("1", "", "1")],
        ),
        ("mol,active / CCO,1 / CC=N,1", [("0:0", "1", "0:1")]),
        ("CCO,1 / CC=N,1", [("0:0", "1", "0:1")]),
    ],
)
def test_each_offered_reading_gives_its_graph(text, first_edges, read_text):
    with pytest.raises(AmbiguousTable) as doubt:
        read_text("a.csv", rows(text))
    assert doubt.value.rows[0] == rows(text).splitlines()[0].split(",")
    graphs = [read_text("a.csv", rows(text), **choice.options) for choice in doubt.value.choices]
    assert [edges(graph)[0] for graph in graphs] == first_edges


def test_the_command_line_gives_a_whole_command_for_each_reading(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a b.csv").write_text(rows("who is,whom,since,until / a,x,1,2"))
    monkeypatch.setattr(sys, "argv", ["graphmdl", "info", "a b.csv"])
    asked = CliRunner().invoke(app, sys.argv[1:])
    command = next(line for line in asked.stderr.splitlines() if "graphmdl info" in line)
    assert asked.exit_code == 2 and "    who is  whom  since  until\n" in asked.stderr
    answered = CliRunner().invoke(app, shlex.split(command)[1:])
    assert answered.stderr.startswith("a b.csv: source = 'who is', target = 'whom', no edge label")


def test_options_give_columns_by_name_or_number(read_text):
    text = rows("how,x,x_sort,y,y_sort,note / eats,a,Cat,b,Bird|Pet,often")
    by_name = {"source_column": "X", "target_column": "y", "source_label": "x_sort", "target_label": "y_sort"}
    by_number = {"source_column": 2, "target_column": 4, "source_label": 3, "target_label": 5, "header": True}
    for options in by_name | {"edge_label": "how"}, by_number | {"edge_label": 1}:
        graph = read_text("a.csv", text, **options)
        assert (edges(graph), labels(graph)) == ([("a", "eats", "b")], {"a": ("Cat",), "b": ("Bird", "Pet")})
        assert graph.edge_properties == [{"note": "often"}]


@pytest.mark.parametrize(
    ("input", "options", "message"),
    [
        ("turtle", {"edge_label": "x"}, "`edge_label` does not apply to turtle"),
        ("gspan", {"vertex_label": "x"}, "`vertex_label` does not apply to gspan"),
        ("graphml", {"header": False}, "`header` does not apply to graphml"),
        ("tsv", {"class_column": "x"}, "`class_column` does not apply to a table of edges"),
        ("tsv", {"vertex_label": "x"}, "no table of nodes has the column 'x'"),
        ("tsv", {"source_column": "head"}, "go together"),
        ("tsv", {"source_column": "x", "target_column": "y"}, "it has no column 'x'"),
        ("tsv", {"source_column": "head", "target_column": "1"}, "two roles"),
        ("admin", {"source_column": "1", "target_column": "2"}, "no table of plain edges"),
    ],
)
def test_an_option_that_cannot_apply_is_an_error(input, options, message, read_text):
    with pytest.raises(InputError, match=message):
        read_text(*INPUTS[input], **options)


def test_every_table_says_what_its_columns_were_taken_for(read_text):
    (note,) = read_text("a.csv", TRIPLES).notes
    assert note.endswith("a.csv: source = column 1, edge label = column 2, target = column 3; no header")


def test_a_repeated_header_is_neither_dropped_nor_kept_silently(read_text):
    text = f"head,relation,tail\n{TRIPLES}" * 2
    with pytest.raises(InputError, match="line 5: the row repeats the header"):
        read_text("a.csv", text)
    assert read_text("a.csv", text, skip_invalid=True).edge_count == 6


def test_texts_that_only_look_alike_are_pointed_out(read_text):
    _, ids, names = read_text("a.csv", rows("source,type,target / a b,knows,c / a\xa0b,Knows,c")).notes
    assert "'a b' and 'a\\xa0b'" in ids and "'Knows' and 'knows'" in names


def test_snap_lists_are_read_under_any_name(read_text):
    graph = read_text("com.txt", rows("# Undirected graph: com.txt / # FromNodeId\tToNodeId / 0\t1 / 0\t2"))
    assert (graph.directed, graph.edge_count) == (False, 2)
    assert read_text("a.txt", rows("0 1 / 1 2")).directed


def test_numbered_headers_serve_their_own_files(read_text):
    graph = read_text(
        *("n1-header.csv", ":ID;name;:LABEL", "n1.csv", "a;Ann;P|Q\n", "n1-part2.csv", "b;Bo\n"),
        *("n10-header.csv", ":ID,:LABEL,title\n", "n10.csv", "m,F;G,Up\n"),
    )
    assert labels(graph) == {"a": ("P", "Q"), "b": (), "m": ("F", "G")}


def test_apoc_tables_with_types_and_with_one_key_on_both_sides(read_text):
    text = "_id:id,_labels:label,n:long,_start:id,_end:id,_type:label,n / 1,:A,5 / 2,:A / ,,,1,2,R,x"
    graph = read_text("a.csv", rows(text))
    assert (properties(graph), graph.edge_properties) == ({"1": {"n": 5}}, [{"n": "x"}])


def test_tables_of_nodes(read_text):
    links = "e.csv", rows("source,target / a,b")
    graph = read_text(
        "n.csv", rows("People / id,type,category,smiles / a,x,biolink:A|biolink:B,C / b"), *links
    )
    assert labels(graph) == {"a": ("biolink:A", "biolink:B"), "b": ()}
    own = "n.csv", rows("who,kind / a,A / b,B")
    with pytest.raises(AmbiguousTable) as doubt:
        read_text(*own, *links)
    assert labels(read_text(*own, *links, **doubt.value.choices[-1].options)) == {"a": ("A",), "b": ("B",)}


def test_types_and_names_accompany_triples(read_text, tmp_path):
    triples = "t.tsv", rows("Q1\tP19\tQ2 / Q3\tP19\tQ2")
    (tmp_path / "names.csv").write_text(rows("Q5,human / Q6,city / Q7,city / P19,born in / Q1,Ada"))
    types = "types.tsv", rows("Q1\tQ5 / Q2\tQ6 / Q2\tQ7 / Q99\tQ5")
    with pytest.raises(AmbiguousTable) as doubt:
        read_text(*triples, *types)
    graph = read_text(*triples, *types, **doubt.value.choices[0].options, name_table=tmp_path / "names.csv")
    assert labels(graph) == {"Q1": ("human",), "Q2": ("city (Q6)", "city (Q7)"), "Q3": ()}
    assert edges(graph)[0] == ("Q1", "born in", "Q2") and properties(graph) == {"Q1": {"name": "Ada"}}


def test_a_relation_of_triples_can_give_the_types(read_text):
    graph = read_text("t.csv", rows("Q1,P31,Q5 / Q1,P19,Q2 / Q3,P31,Q5"), vertex_label="P31")
    assert labels(graph) == {"Q1": ("Q5",), "Q2": (), "Q3": ("Q5",)} and graph.edge_count == 1


def test_konect_says_its_direction_and_numbers_each_side_apart(read_text):
    graph = read_text("out.a", rows("% bip posweighted / % 2 2 1 / 1 1 5 / 2 1 3"))
    assert not graph.directed and edges(graph) == [("left:1", "", "right:1"), ("left:2", "", "right:1")]
    assert graph.edge_properties == [{"weight": "5"}, {"weight": "3"}]
    assert read_text("out.a", rows("% asym unweighted / 1 2")).directed


@pytest.mark.parametrize(
    ("name", "text", "edge"),
    [
        ("a.edgelist", "1 2 {'weight': 4, 'note': \"x y\"} / 2 1 {}", ("1", "", "2")),
        ("a.sif", "source\tmetaedge\ttarget / a\tGiG\tb", ("a", "GiG", "b")),
        ("a.txt", '"from" "to" / "1" "a" "b" / "2" "b" "c"', ("a", "", "b")),
        ("a.json", '{"nodes":[{},{}],"links":[{"source":0,"target":1,"value":1}]}', ("0", "", "1")),
    ],
)
def test_edge_lists_as_other_programs_write_them(name, text, edge, read_text):
    assert edges(read_text(name, rows(text)))[0] == edge


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.csv", "Our links,2024 / who,whom / ann,bo", "if the first row is a title, remove it"),
        ("a.csv", "source,target / 1,2,5 / 2,3,1", "more cells"),
        ("a.csv", "SUID,name,shared interaction / 1,a (pp) b,pp", "lacks the ends"),
        ("a.edges", "%%MatrixMarket matrix / 2 2 1 / 1 2 0.5", "this format is not read"),
        ("a.json", '{"nodes":[{"key":"a"}],"edges":[{"source":"a","target":"a"}]}', "has an `id`"),
    ],
)
def test_what_would_give_a_wrong_graph_stops(name, text, cause, read_text):
    with pytest.raises(InputError, match=cause):
        read_text(name, rows(text))


def test_nodes_are_not_taken_for_edges_nor_joined_by_the_wrong_id(read_text):
    with pytest.raises(InputError, match="if it lists nodes, rename 'source', 'target'"):
        read_text("n.csv", rows("id,source,target / a,db,x / b,db,y"), "e.csv", rows("source,target / a,b"))
    files = "n.csv", rows("node_index,node_id,type / 0,1,A / 1,0,B"), "e.csv", rows("source,target / 0,1")
    with pytest.raises(AmbiguousTable) as doubt:
        read_text(*files)
    assert labels(read_text(*files, **doubt.value.choices[0].options)) == {"0": ("A",), "1": ("B",)}


def test_labels_as_neo4j_browser_lists_them_and_words_for_blanks(read_text):
    graph = read_text("a.csv", rows('source,source_labels,target / a,"[P, Q]",NULL'))
    assert labels(graph)["a"] == ("P", "Q") and "'NULL' was read as an id" in graph.notes[-1]


def test_tables_that_each_number_their_nodes_are_not_told_to_skip_them(read_text):
    nodes = "people.csv", rows("id,name / 1,Ann"), "films.csv", rows("id,title / 1,Up")
    with pytest.raises(InputError, match=r"the id '1' is also in .*people\.csv: make the ids distinct"):
        read_text(*nodes, "e.csv", rows("source,target / 1,1"))
