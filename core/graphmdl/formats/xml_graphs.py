"""GraphML and GEXF, as Gephi, yEd, TinkerPop, APOC and NetworkX write them."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from graphmdl.formats.attributes import label_edges, label_vertices
from graphmdl.formats.files import USUAL_LENGTH, File, Reading, excess, quoted
from graphmdl.formats.markup import parse_xml, xml_parser
from graphmdl.formats.properties import parser_of
from graphmdl.formats.records import EdgeRecord, Records
from graphmdl.model.attributes import CLASSES
from graphmdl.model.graph import Graph
from graphmdl.model.values import storable

_IS_DIRECTED = {"directed": True, "true": True, "1": True}
_IS_DIRECTED |= {"undirected": False, "mutual": False, "false": False, "0": False}
_YED_LABELS = ("NodeLabel", "EdgeLabel", "Label.Text")
_BYTES_A_PROPERTY = 30
_GRAPH_TAG = re.compile(rb"<(?:\w+:)?graph[\s>/]")


class _Key(NamedTuple):
    """A declared attribute."""

    name: str
    type: str
    is_list: bool

    def value(self, text: str) -> Any:
        parse: Callable[[str], Any] = parser_of(self.type)
        if not self.is_list:
            return parse(text)
        try:
            items = json.loads(text)
        except (ValueError, RecursionError):
            items = None
        if isinstance(items, list):
            return storable(items)
        return storable([parse(item.strip()) for item in re.split(r"[|,;]", text.strip("[]"))])


@dataclass(slots=True)
class _Item:
    """An open graph, node or edge element."""

    tag: str
    line: int
    given: dict[str, str]
    attributes: dict[str, Any] = field(default_factory=dict)
    fault: str | None = None


def read_xml_graphs(files: Sequence[tuple[File, str]], reading: Reading) -> Graph:
    """Several files, or several graphs in one, are a collection. Nested graphs are made flat."""
    records = Records(reading)
    is_collection = len(files) > 1 or _outer_graph_count(files[0][0]) > 1
    documents = []
    graph_count = 0
    for file, format in files:
        documents.append(_Document(file, format, records, graph_count if is_collection else None))
        graph_count += documents[-1].graph_count
    directed = records.finish(any(document.directed for document in documents))
    is_ours = all(document.is_ours for document in documents)
    if is_ours:
        _restore_members(records, documents[0].classes, is_collection)
    label_vertices(records.builder, reading, trust_label=is_ours)
    # In APOC's GraphML, `label` is always the relationship's type.
    label_edges(records.builder, reading, trust_label=is_ours or any(each.is_apoc for each in documents))
    return records.builder.build(directed)


def _outer_graph_count(file: File) -> int:
    if len(_GRAPH_TAG.findall(file.content)) == 1:
        return 1
    depth = count = 0

    def start(tag: str, _: Any) -> None:
        nonlocal depth, count
        depth += 1
        count += depth == 2 and tag.rpartition(":")[2] == "graph"

    def end(_: str) -> None:
        nonlocal depth
        depth -= 1

    parser = xml_parser(file)
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parse_xml(file, parser)
    return count


def _restore_members(records: Records, classes: dict[str, str], is_collection: bool) -> None:
    builder = records.builder
    members = [str(held.get("member", "")) for held in builder.properties]
    builder.properties = [{k: v for k, v in held.items() if k != "member"} for held in builder.properties]
    if not is_collection:
        builder.members, builder.classes = members, classes


class _Document:
    """Reads one file into the records. The two formats name their elements alike, but for attributes."""

    def __init__(self, file: File, format: str, records: Records, first_member: int | None) -> None:
        self.file, self.format, self.records, self.first_member = file, format, records, first_member
        self.graph_count = 0
        self.directed = self.is_ours = self.is_apoc = False
        self.classes: dict[str, str] = {}
        self._keys: dict[tuple[str, str], _Key] = {}  # By what they are for, and id.
        self._defaults: dict[str, dict[str, Any]] = {"graph": {}, "node": {}, "edge": {}}
        self._default_size = dict.fromkeys(self._defaults, 0)  # In bytes, as each holder has them.
        self._domains: Sequence[str] = ()  # Of the attributes being declared.
        self._key: _Key | None = None  # Of the text being collected.
        self._text: list[str] = []
        self._tags: list[str] = []
        self._items: list[_Item] = []
        self._directions: list[bool] = []  # The default of each open graph.
        self._parser = xml_parser(file)
        self._parser.StartElementHandler, self._parser.EndElementHandler = self._start, self._end
        self._parser.CharacterDataHandler = self._text.append
        parse_xml(file, self._parser)

    def _start(self, tag: str, given: dict[str, str]) -> None:
        tag, line = tag.rpartition(":")[2], self._parser.CurrentLineNumber
        if not self._tags and tag != self.format:
            raise self.file.error(line, f"the outermost element is {quoted(tag)}, not {self.format!r}")
        is_drawing = self._key is not None and tag not in _YED_LABELS  # What a program keeps in `data`.
        if is_drawing or self._tags[-1:] == ["port"]:  # What is said of a port is not said of its node.
            self._tags.append("" if is_drawing else "port")
            return
        self._tags.append(tag)
        self._text.clear()
        if tag in ("data", "attvalue") and self._items:
            self._start_value(tag, given)
        elif tag in ("node", "edge", "graph"):
            if self._default_size[tag]:
                self.records.reading.swell(self.file, self._default_size[tag], "defaults")
            self._start_item(_Item(tag, line, given, dict(self._defaults[tag])))
        elif tag == "attributes":
            self._domains = [name for name in self._defaults if name == given.get("class")]
        elif tag in ("key", "attribute"):
            self._declare(tag, given)
        elif tag == "hyperedge":
            self.records.reading.reject(self.file.place(line), "a hyperedge: edges have two ends")

    def _end(self, _: str) -> None:
        if not (tag := self._tags.pop()):
            return
        if tag == "data" and self._key is not None:
            self._set(self._items[-1], self._key, "".join(self._text))
            self._key = None
        elif tag in _YED_LABELS and self._items:
            if text := "".join(self._text).strip():
                self._items[-1].attributes.setdefault("label", text)
        elif tag in ("node", "edge", "graph"):
            self._end_item(self._items.pop())
        elif tag == "default" and self._keys:
            for domain in self._domains:
                holder = _Item(domain, self._parser.CurrentLineNumber, {}, self._defaults[domain])
                key, text = next(reversed(self._keys.values())), "".join(self._text)
                self._set(holder, key, text)
                size = _BYTES_A_PROPERTY + len(key.name) + len(text)
                self._default_size[domain] += size * (key.name in holder.attributes)
                if holder.fault:
                    raise self.file.error(holder.line, holder.fault)
        self._text.clear()

    def _declare(self, tag: str, given: dict[str, str]) -> None:
        id = given.get("id", "")
        if tag == "key":
            self._domains = [name for name in self._defaults if given.get("for", "all") in (name, "all")]
            name = "" if "yfiles.type" in given else given.get("attr.name", id)
            key = _Key(name, given.get("attr.list") or given.get("attr.type", ""), "attr.list" in given)
        else:
            type = given.get("type", "")
            key = _Key(given.get("title", id), type.removeprefix("list"), type.startswith("list"))
        if excess(key.name):
            cause = f"the name of an attribute is over the limit of {USUAL_LENGTH} characters"
            raise self.file.error(self._parser.CurrentLineNumber, cause)
        for domain in self._domains:
            self._keys[domain, id] = key

    def _start_value(self, tag: str, given: dict[str, str]) -> None:
        item, id = self._items[-1], given.get("key") or given.get("for") or given.get("id", "")
        key = self._keys.get((item.tag, id)) or _Key(id, "string", False)
        if tag == "data":
            self._key = key
        else:
            self._set(item, key, given.get("value", ""))

    def _set(self, item: _Item, key: _Key, text: str) -> None:
        text = text if self.is_ours else text.strip()
        if key.name and (text or self.is_ours):
            try:
                if (value := key.value(text)) is not None:
                    item.attributes[key.name] = value
            except (ValueError, RecursionError):
                item.fault = f"the attribute {quoted(key.name)} is declared {key.type}, but is {quoted(text)}"
        if item.tag == "graph" and key.name == CLASSES:
            self.is_ours = True

    def _start_item(self, item: _Item) -> None:
        if item.tag == "graph":
            outer = self._directions[-1] if self._directions else self.format == "graphml"
            word = item.given.get("edgedefault") or item.given.get("defaultedgetype", "")
            if not self._directions:
                if self.first_member is not None:
                    self.records.start_member(str(self.first_member + self.graph_count))
                self.graph_count += 1
                self.directed = _IS_DIRECTED.get(word.lower(), outer)
            self._directions.append(_IS_DIRECTED.get(word.lower(), outer))
        elif not self._directions:
            raise self.file.error(item.line, f"a {item.tag} outside of any graph")
        self._items.append(item)

    def _end_item(self, item: _Item) -> None:
        given, attributes = item.given, item.attributes
        if item.tag == "graph":
            self._directions.pop()
            if CLASSES in attributes:
                self.classes = self._classes(item)
            return
        for name in "label", "labels", "kind", "weight":
            if given.get(name) and name not in attributes:
                self._set(item, _Key(name, "double" if name == "weight" else "string", False), given[name])
        if isinstance(labels := attributes.get("labels"), str) and labels.startswith(":"):  # APOC's form.
            attributes["labels"] = labels[1:].split(":")
            self.is_apoc = True
        needed = ("id",) if item.tag == "node" else ("source", "target")
        missing = next((f"a {item.tag} without `{name}`" for name in needed if name not in given), None)
        if fault := missing or item.fault:
            self.records.reading.reject(self.file.place(item.line), fault)
        elif item.tag == "node":
            self.records.add_vertex(self.file, item.line, given["id"], (), attributes)
        else:
            word = given.get("directed") or given.get("type", "")
            directed = _IS_DIRECTED.get(word.lower(), self._directions[-1])
            self.is_apoc |= self.format == "graphml" and "label" in given
            ends = given["source"], given["target"]
            self.records.add_edge(EdgeRecord(self.file, item.line, *ends, "", attributes, directed))

    def _classes(self, graph: _Item) -> dict[str, str]:
        try:
            return {member: str(name) for member, name in json.loads(graph.attributes[CLASSES]).items()}
        except (ValueError, TypeError, AttributeError, RecursionError):
            raise self.file.error(graph.line, f"{CLASSES} is not a JSON object") from None
