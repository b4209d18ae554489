"""APOC's JSON exports: JSON lines, an array, or one object with `nodes` and `rels`."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import orjson

from graphmdl.formats.files import File, Reading
from graphmdl.formats.markup import json_objects, parse_json
from graphmdl.formats.properties import labels_of, storable_properties
from graphmdl.formats.records import EdgeRecord, Records


def add_apoc_json(file: File, records: Records) -> None:
    for place, line, record in _records(file, records.reading):
        properties = record.get("properties") if isinstance(record, dict) else None
        if isinstance(properties, dict) and not {dict, list}.isdisjoint(map(type, properties.values())):
            json_objects(place, properties, line)  # This refuses what is nested too deep.
        try:
            _add(records, place, line, record)
        except KeyError as error:
            records.reading.reject(place.place(line), f"the record lacks {error}")
        except (TypeError, AttributeError, RecursionError):
            records.reading.reject(place.place(line), "not a node or relationship as APOC writes them")


def _records(file: File, reading: Reading) -> Iterator[tuple[File, int, Any]]:
    """Each record, with its line, or with its number if the file is one JSON value."""
    start = file.content[:1000].removeprefix(b"\xef\xbb\xbf").translate(None, b" \t\r\n")
    if not start.startswith((b"[", b'{"nodes":', b'{"rels":', b'{"relationships":')):
        for line, text in file.lines():
            try:
                yield file, line, orjson.loads(text)
            except orjson.JSONDecodeError as error:
                reading.reject(file.place(line), f"not one whole JSON object: {error.msg}")
        return
    document = parse_json(file)
    lists = document.values() if isinstance(document, dict) else [document]
    listed = (
        each.values() if isinstance(each, dict) else each for each in lists if isinstance(each, dict | list)
    )
    file = replace(file, unit="record")
    for number, record in enumerate((record for each in listed for record in each), 1):
        yield file, number, record


def _add(records: Records, file: File, line: int, record: Any) -> None:
    properties = storable_properties(record.get("properties") or {})
    if record["type"] == "node":
        records.add_vertex(file, line, _id(record), labels_of(record.get("labels")), properties)
    elif record["type"] == "relationship":
        label = ";".join(labels_of(record["label"]))
        records.add_edge(EdgeRecord(file, line, _id(record["start"]), _id(record["end"]), label, properties))
    else:
        raise TypeError


def _id(node: Any) -> str:
    if not isinstance(node["id"], str | int):
        raise TypeError
    return str(node["id"])
