"""Small inputs in every format, and a graph as plain values to compare."""

import io

GRAPHML = """<?xml version="1.0" encoding="UTF-8"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="k" for="node" attr.name="kind" attr.type="string"><default>Café</default></key>
<key id="a" for="node" attr.name="age" attr.type="int"/>
<key id="r" for="edge" attr.name="label" attr.type="string"/>
<graph edgedefault="directed">
<node id="Zoë"><data key="k">Person</data><data key="a">31</data></node>
<node id="b"><data key="k">Person</data></node>
<node id="c"/>
<edge source="Zoë" target="b"><data key="r">knows</data></edge>
<edge source="b" target="c"><data key="r">likes</data></edge>
</graph>
</graphml>
"""
GEXF = """<gexf xmlns="http://gexf.net/1.3"><graph defaultedgetype="directed">
<attributes class="node"><attribute id="0" title="type" type="string"><default>Café</default></attribute>
<attribute id="1" title="tags" type="liststring"/></attributes>
<nodes>
<node id="a" label="Ann"><attvalues><attvalue for="0" value="Person"/><attvalue for="1" value="[x, y]"/>
</attvalues></node>
<node id="b" label="Corner"/>
</nodes>
<edges><edge source="a" target="b" kind="likes" weight="2"/></edges>
</graph></gexf>
"""
TURTLE = """@prefix : <http://e.org/> .
:a a :Person ; :knows :b, [ :age 3 ] ; :name "Zoë", "Zoe"@en .
:b :list (1 2) .
"""
RDF_XML = """<?xml version="1.0"?>
<!DOCTYPE rdf:RDF [<!ENTITY e 'http://e.org/'>]>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://e.org/">
<Person rdf:about="&e;a">
<knows rdf:resource="&e;b"/>
<name>Zoë</name>
</Person>
</rdf:RDF>
"""
JSON_LD = """{"@context": {"@vocab": "http://e.org/"},
"@id": "http://e.org/a", "@type": "Person", "knows": {"@id": "http://e.org/b"}, "name": "Zoë"}
"""
N_TRIPLES = """<http://e.org/a> <http://www.w3.org/1999/02/22-rdf-syntax-ns#type> <http://e.org/Person> .
<http://e.org/a> <http://e.org/knows> <http://e.org/b> .
<http://e.org/a> <http://e.org/name> "Zoë" .
"""
CONLLU = """# text = Zoë's here
1-2\tZoë's\t_\t_\t_\t_\t_\t_\t_\t_
1\tZoë\tZoë\tPROPN\tNNP\tNumber=Sing\t3\tnsubj\t_\t_
2\t's\tbe\tAUX\t_\t_\t3\tcop\t_\t_
2.1\tjust\t_\t_\t_\t_\t_\t_\t_\t_
3\there\there\tADV\t_\t_\t0\troot\t_\t_

1\tGo\tgo\tVERB\t_\t_\t0\troot\t_\t_
"""
APOC = """{"type":"relationship","id":"0","label":"KNOWS","start":{"id":"1"},"end":{"id":2}}
{"type":"node","id":"1","labels":["A","B"],"properties":{"no":null,"at":{"x":1},"mixed":[1,"a"],"n":2}}
{"type":"node","id":2}
"""
SUBDUE_JSON = """[{"vertex": {"id": "1", "attributes": {"label": "a", "foo": "x"}}},
{"vertex": {"id": "2", "attributes": {"label": "b"}}},
{"edge": {"id": "1", "source": "1", "target": "2", "attributes": {"label": "on"}, "directed": "true"}}]
"""
SDF = """methanol


  3  2  0  0  0  0  0  0  0  0999 V2000
    0.0000    0.0000    0.0000 H   0  0
    0.0000    0.0000    0.0000 O   0  0
    0.0000    0.0000    0.0000 C   0  0
  1  2  1  0
  2  3  1  0
M  END
> <Activity>
high

$$$$
"""
GML = """Creator "a program"
graph [
  directed 1
  node [ id 1 label "Zoë" type "Person" ]
  node [ id 2 label "Zoë" type "Place" ]
  edge [ source 1 target 2 label "visits" ]
  edge [ source 1 target 2 label "visits" ]
]
"""
PAJEK = """% Two relations
*Vertices 4
1 "Zoë's" 0.1 0.2 box
2 "the mill"
3 quay
*Arcs :1 "owns"
1 2 1
*Arcs :2 "rents"
2 3 0.5
*Edges
"""
NODE_LINK = """{"directed": true, "nodes": [{"id": 1, "type": "pump"}, {"id": "Zoë", "type": "tank"}],
"links": [{"source": 1, "target": "Zoë", "label": "fills"}, {"source": 1, "target": "Zoë", "label": "fills"}]}
"""
GSPAN = "t # 0\nv 0 Café\nv 1 B C\ne 0 1 x\nt # 1\nv 0 B\nv 1\ne 1 0 é\n"
TRIPLES = "Zoë,knows,b\nb,knows,c\nc,likes,Zoë\n"
NODES = "id:ID,name,age:int,:LABEL\na,Zoë,31,Person;Baker\nb,Café,,Place\n"
RELATIONSHIPS = ":START_ID,:END_ID,:TYPE,since:int\na,b,LIKES,2001\nb,a,PAYS,\n"

# Each input, as `name, content, name, content...`.
INPUTS = {
    "gspan": ("a.gspan", GSPAN),
    "triples": ("a.csv", TRIPLES),
    "tsv": ("a.tsv", "head\trelation\ttail\n" + TRIPLES.replace(",", "\t")),
    "admin": ("nodes.csv", NODES, "edges.csv", RELATIONSHIPS),
    "gremlin": ("v.csv", "~id,~label,n:Int\n1,A,3\n2,B,\n", "e.csv", "~id,~from,~to,~label\n9,1,2,r\n"),
    "gephi": ("v.csv", "Id,Label,Kind\n1,Ann,A\n2,Bo,A\n", "e.csv", "Source,Target,Type\n1,2,Undirected\n"),
    "apoc": ("a.jsonl", APOC),
    "apoc array": ("a.json", "[" + ",\n".join(APOC.splitlines()) + "]\n"),
    "kgx": (
        *("n.jsonl", '{"id":"a","category":["biolink:Gene","biolink:Entity"]}\n{"id":"b","n":2}\n'),
        *("e.jsonl", '{"subject":"a","predicate":"biolink:causes","object":"b"}\n'),
    ),
    "gml": ("a.gml", GML),
    "pajek": ("a.net", PAJEK),
    "node-link": ("a.json", NODE_LINK),
    "sif": ("a.sif", "Zoë pp b c\nb pd c\nalone\n"),
    "graphml": ("a.graphml", GRAPHML),
    "gexf": ("a.gexf", GEXF),
    "turtle": ("a.ttl", TURTLE),
    "ntriples": ("a.nt", N_TRIPLES),
    "rdfxml": ("a.owl", RDF_XML),
    "jsonld": ("a.jsonld", JSON_LD),
    "conllu": ("a.conllu", CONLLU),
    "subdue": ("a.g", 'XP\nv 1 "a b" % note\nv 2 c\nd 1 2 on\nXN\nv 1 c\n'),
    "subdue-json": ("a.json", SUBDUE_JSON),
    "smiles": ("a.smi", "c1ccccc1 benzene\n[2H]OC methanol\n"),
    "smiles-table": ("a.csv", "smiles,class\nCC=O,a\nC#N,b\n"),
    "sdf": ("a.sdf", SDF),
    "tudataset": (
        *("S_A.txt", "1, 2\n2, 1\n3, 3\n", "S_graph_indicator.txt", "1\n1\n2\n"),
        *("S_node_labels.txt", "0\n1\n0\n", "S_edge_labels.txt", "5\n5\n6\n"),
        *("S_graph_labels.txt", "1\n-1\n", "S_node_attributes.txt", "0.5, 1\n2, 3\n4, 5\n"),
    ),
}


def labels(graph):
    return dict(zip(graph.ids, graph.labels, strict=True))


def edges(graph):
    return [(graph.ids[source], label, graph.ids[target]) for source, target, label in graph.edges()]


def properties(graph):
    return {id: held for id, held in zip(graph.ids, graph.properties or (), strict=False) if held}


def structure(graph):
    return graph.directed, labels(graph), edges(graph)


def everything(graph):
    members = graph.members and list(graph.members)
    return structure(graph), members, graph.classes, properties(graph), graph.edge_properties


def workbook(**sheets):
    import openpyxl

    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(saved := io.BytesIO())
    return saved.getvalue()
