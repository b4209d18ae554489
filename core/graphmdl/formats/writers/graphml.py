"""A graph as GraphML, with all that it holds. Lists are JSON, as APOC writes them."""

import json
from collections.abc import Mapping
from functools import lru_cache
from typing import Any
from xml.sax.saxutils import escape, quoteattr

from graphmdl.formats.writers.refusing import refuse
from graphmdl.model.attributes import CLASSES, edge_attributes, vertex_attributes
from graphmdl.model.graph import Graph

_TYPES = {bool: "boolean", int: "long", float: "double"}
_NOT_IN_XML = r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"


def graphml_text(graph: Graph) -> str:
    keys: dict[tuple[str, str, str], str] = {}

    def element(domain: str, name: str, value: Any) -> str:
        key = keys.setdefault((domain, name, _declared_type(value)), f"d{len(keys)}")
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        return f'<data key="{key}">{_escaped(text)}</data>'

    remembered = lru_cache(4096)(element)  # For texts and sets of labels, which repeat.

    def data(domain: str, attributes: Mapping[str, Any]) -> str:
        return "".join(
            (remembered if isinstance(value, (str, tuple)) else element)(domain, name, value)
            for name, value in attributes.items()
        )

    ids = [quoteattr(id) for id in graph.ids]
    body = [
        f'<graph edgedefault="{"directed" if graph.directed else "undirected"}">',
        data("graph", {CLASSES: json.dumps(dict(graph.classes))}),
    ]
    for id, attributes in zip(ids, vertex_attributes(graph), strict=True):
        body.append(f"<node id={id}>{data('node', attributes)}</node>")
    for (source, target, _), attributes in zip(graph.edges(), edge_attributes(graph), strict=True):
        body.append(f"<edge source={ids[source]} target={ids[target]}>{data('edge', attributes)}</edge>")
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">',
        *(
            f'<key id="{key}" for="{domain}" attr.name={quoteattr(name)} {declared}/>'
            for (domain, name, declared), key in keys.items()
        ),
        *body,
        "</graph>",
        "</graphml>\n",
    ]
    refuse(lines, _NOT_IN_XML, "element", "XML has no control characters; write JSON lines (.jsonl) instead")
    return "\n".join(lines)


def _declared_type(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f'attr.type="string" attr.list="{_TYPES.get(type(value[0]), "string") if value else "string"}"'
    return f'attr.type="{_TYPES.get(type(value), "string")}"'


def _escaped(text: str) -> str:
    return escape(text, {"\r": "&#13;"})
