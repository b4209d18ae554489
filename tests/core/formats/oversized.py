"""What makes files of about a megabyte that stand for gigabytes, or are nested very deeply."""

import io
import json
import zipfile

from core.formats.samples import workbook

LONG = "x" * 200_000
USES = range(20_000)
RDF = 'xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"'


def each(template, numbers=USES):
    return "".join(template.replace("@N", str(number)) for number in numbers)


def graphml(before, keys=""):
    nodes = each('<node id="@N"/>')
    return f"{before}<graphml>{keys}<graph>{nodes}</graph></graphml>"


def json_ld(context, node):
    return json.dumps({"@context": context, "@graph": [{"@id": f"p:{n}", **node} for n in USES]})


def parquet_of(source):
    import pyarrow
    from pyarrow import parquet

    parquet.write_table(
        pyarrow.table({"source": source(pyarrow), "target": source(pyarrow)}), stream := io.BytesIO()
    )
    return stream.getvalue()


def workbook_with(cells):
    """Its first shared text is long."""
    given, changed = zipfile.ZipFile(io.BytesIO(workbook(S=[["first"]]))), io.BytesIO()
    with zipfile.ZipFile(changed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in set(given.namelist()) - {"xl/sharedStrings.xml"}:
            archive.writestr(name, given.read(name).decode().replace("</sheetData>", f"{cells}</sheetData>"))
        archive.writestr("xl/sharedStrings.xml", f"<sst><si><t>{LONG}</t></si></sst>")
    return changed.getvalue()


OVERSIZED = {
    "nested.ttl": lambda: "<a> <p> " + "<<( <a> <p> # )>>\n" * 30_000 + "<b>" + " )>>" * 30_000 + " .",
    "nested-texts.nt": lambda: "<a> <p> " + '<<( <a> <p> ")>>" ' * 30_000,
    "prefix.ttl": lambda: f"@prefix p: # <a>\n<http://e.org/{LONG}/> .\n" + each("p:@N p:p p:o .\n"),
    "bases.trig": lambda: "BASE <abcdefgh/>\n<a> <p> <b> .\n" * 20_000,
    "subject.ttl": lambda: f"<{LONG}> <p> {each('@N, ')} 0 .",
    "namespace.rdf": lambda: f'<rdf:RDF {RDF} xmlns:p="e:{LONG}">{each("<p:C@N/>")}</rdf:RDF>',
    "entity.rdf": lambda: (
        f'<!DOCTYPE r [<!ENTITY e "e:{LONG}">]><rdf:RDF {RDF}>'
        + each('<rdf:Description rdf:about="&e;@N"/>')
        + "</rdf:RDF>"
    ),
    "prefix.jsonld": lambda: json_ld({"p": f"http://e.org/{LONG}/"}, {"p:p": 1}),
    "vocabularies.jsonld": lambda: json_ld([{"@vocab": "e:"}, *[{"@vocab": "abcdefgh/"}] * 20_000], {"p": 1}),
    "contexts.jsonld": lambda: json_ld({f"t{n}": f"e:{n}" for n in USES}, {"@context": {"a": "e:a"}}),
    "defaults.graphml": lambda: graphml("", each('<key id="@N"><default>1</default></key>', range(8000))),
    "default.graphml": lambda: graphml("", f'<key id="a" for="node"><default>{LONG}</default></key>'),
    "key.graphml": lambda: graphml("", f'<key id="a" attr.name="{LONG}"/>'),
    "dtd.graphml": lambda: graphml(f'<!DOCTYPE graphml [<!ATTLIST node label CDATA "{LONG}">]>'),
    "space.csv": lambda: f":ID({LONG})\n" + each("@N\n"),
    "columns.csv": lambda: f":ID{each(',c@N', range(10_000))}\n" + each("@N\n"),
    "labels.csv": lambda: f":ID{each(',c@N{label:L@N}', range(4000))}\n" + each("@N\n"),
    "keys.jsonl": lambda: each('{"subject":"a","object":"b","k@N":1}\n'),
    "nested.gml": lambda: "graph [ " + "a [ " * 30_000,
    "vertices.net": lambda: "*Vertices 2000000000\n*Edges\n",
    "name.net": lambda: f'*Vertices 2\n1 "{LONG}"\n*Edges\n' + "1 2\n" * 20_000,
    "name.sif": lambda: f"{LONG} pp{each(' @N')}",
    "corner.xlsx": lambda: workbook_with('<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>'),
    "texts.xlsx": lambda: workbook_with(each('<row r="1@N"><c r="A1@N" t="s"><v>0</v></c></row>')),
    "rows.parquet": lambda: parquet_of(lambda arrow: arrow.chunked_array([arrow.repeat(1, 500_000)] * 10)),
    "texts.parquet": lambda: parquet_of(
        lambda arrow: arrow.DictionaryArray.from_arrays([0] * 20_000, [LONG])
    ),
}
