import networkx
import pytest

from core.formats.samples import GEXF, GRAPHML, edges, labels, properties
from graphmdl.errors import InputError
from graphmdl.formats.reading import read

YED = """<graphml xmlns:y="http://www.yworks.com/xml/graphml">
<key for="node" id="d" yfiles.type="nodegraphics"/><key for="edge" id="e" yfiles.type="edgegraphics"/>
<graph edgedefault="directed">
<node id="g"><data key="d"><y:Group><y:NodeLabel>Team<y:LabelModel/></y:NodeLabel>
<y:NodeLabel>Folder</y:NodeLabel></y:Group></data>
<graph><node id="g::a"><data key="d"><y:Shape><y:NodeLabel>Team</y:NodeLabel></y:Shape></data></node></graph>
</node>
<edge source="g" target="g::a"><data key="e"><y:Line><y:EdgeLabel>has</y:EdgeLabel></y:Line></data></edge>
</graph></graphml>"""


def test_graphml(read_text):
    graph = read_text("a.graphml", GRAPHML)
    assert labels(graph) == {"Zoë": ("Person",), "b": ("Person",), "c": ("Café",)}
    assert edges(graph) == [("Zoë", "knows", "b"), ("b", "likes", "c")]
    assert properties(graph) == {"Zoë": {"age": 31}}
    assert graph.notes[0] == "vertex labels: the attribute 'kind' (`vertex_label` can name 'age')"


def test_gexf(read_text):
    graph = read_text("a.gexf", GEXF)
    assert labels(graph) == {"a": ("Person",), "b": ("Café",)} and edges(graph) == [("a", "likes", "b")]
    assert properties(graph)["a"] == {"label": "Ann", "tags": ["x", "y"]}
    assert graph.edge_properties == [{"weight": 2.0}]


def test_yed_labels_and_groups(read_text):
    graph = read_text("a.graphml", YED)
    assert labels(graph) == {"g": ("Team",), "g::a": ("Team",)} and edges(graph) == [("g", "has", "g::a")]


def test_apoc_labels(read_text):
    graph = read_text("a.graphml", '<graphml><graph><node id="n" labels=":A:B"/></graph></graphml>')
    assert labels(graph) == {"n": ("A", "B")}


@pytest.mark.parametrize(
    ("attributes", "chosen"),
    [
        ({"label": str}, None),
        ({"label": lambda n: str(max(n, 2))}, None),
        ({"label": str, "team": lambda n: n % 3}, "team"),
        ({"label": lambda n: n % 5, "team": lambda n: n % 3}, "label"),
        ({"Node Type": lambda n: n % 5, "team": lambda n: n % 3}, "Node Type"),
        ({"labelV": lambda n: n % 5, "type": lambda n: n % 3}, "labelV"),
        ({"score": lambda n: n % 2 / 2, "r": lambda n: n % 2, "same": lambda n: "x"}, None),
    ],
)
@pytest.mark.parametrize("write", [networkx.write_graphml, networkx.write_gexf])
def test_the_label_is_a_kind_and_not_a_name_or_measure(attributes, chosen, write, tmp_path):
    given = networkx.Graph()
    given.add_nodes_from((n, {name: value(n) for name, value in attributes.items()}) for n in range(20))
    write(given, path := tmp_path / "a.xml")
    assert read(path).label_names == sorted({str(attributes[chosen](n)) for n in range(20) if chosen})


def test_the_user_names_another_attribute(read_text):
    graph = read_text("a.graphml", GRAPHML, vertex_label="Age", edge_label="")
    assert graph.label_names == ["31"] and set(graph.edge_labels) == {""}
    with pytest.raises(InputError, match="no vertex has the attribute 'colour'; there are: 'age', 'kind'"):
        read_text("a.graphml", GRAPHML, vertex_label="colour")


def test_several_graphs_or_files_are_a_collection(read_text):
    twice = GRAPHML.replace("</graphml>", GRAPHML[GRAPHML.index("<graph ") :])
    assert read_text("a.graphml", twice).ids == ["0:Zoë", "0:b", "0:c", "1:Zoë", "1:b", "1:c"]
    assert read_text("a.graphml", twice, "b.gexf", GEXF).member_count == 3


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('target="c"', 'target="z"', "line 11: an edge to the unknown node 'z'"),
        ('<node id="c"/>', '<node id="b"/>', "line 9: a second node with the id 'b'"),
        ('<node id="c"/>', "<node/>", "line 9: a node without `id`"),
        (">31<", ">old<", "line 7: the attribute 'age' is declared int, but is 'old'"),
        ('target="c"', 'target="c" directed="false"', "line 11: this edge is undirected.*`directed=False`"),
        ("</graph>", "<hyperedge/></graph>", "line 12: a hyperedge"),
        ("</graph>", "", "line 13: bad XML"),
        ("UTF-8", "Shift_JIS", "line 1: .*encoding"),
    ],
)
def test_errors_name_the_line_and_cause(old, new, message, read_text):
    with pytest.raises(InputError, match=message):
        read_text("a.graphml", GRAPHML.replace(old, new))


def test_ports_selection_and_apoc_types(read_text):
    nodes = "".join(f'<node id="{n}"><data key="selected">{n > 1}</data></node>' for n in range(4))
    assert not read_text("a.graphml", f"<graphml><graph>{nodes}</graph></graphml>").label_names
    port = '<port name="p"><port name="q"/><data key="labels">:Pin</data></port>'
    links = "".join(
        f'<edge source="a" target="a" label="R"><data key="role">{n % 2}</data></edge>' for n in range(4)
    )
    graph = read_text(
        "a.graphml", f'<graphml><graph><node id="a" labels=":Chip">{port}</node>{links}</graph></graphml>'
    )
    assert (graph.label_names, set(graph.edge_labels)) == (["Chip"], {"R"})
