"""Cytoscape's SIF: on each line a vertex, and then perhaps a relation and any number of targets."""

from graphmdl.formats.files import File, Reading, excess
from graphmdl.model.builder import GraphBuilder
from graphmdl.model.graph import Graph


def read_sif(file: File, reading: Reading) -> Graph:
    """As in Cytoscape, names may hold spaces if the file has a tab anywhere."""
    builder, separator = GraphBuilder(), "\t" if b"\t" in file.content else None
    for line, text in file.lines():
        name, *rest = filter(None, map(str.strip, text.split(separator)))
        if len(rest) == 1:
            reading.reject(file.place(line), "a relation without a target")
            continue
        source = builder.add_vertex(name)
        for target in rest[1:]:
            reading.swell(file, excess(name) + excess(rest[0]), "names")
            builder.add_edge(source, builder.add_vertex(target), rest[0])
    return builder.build(reading.directed(True))
