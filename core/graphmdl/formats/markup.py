"""Parsing XML and JSON, with errors that name the line. Nothing outside the file is ever opened."""

import re
from typing import Any
from xml.parsers import expat

import orjson

from graphmdl.formats.files import File, quoted

_DEEPEST = 200
_MOST_DEFAULTS = 1000  # Characters in all the defaults of a DTD's attributes, with their names.
_ENTITY = re.compile(
    rb"(?s)<!--.*?(?:-->|\Z)|<!\[CDATA\[.*?(?:]]>|\Z)|&(?!#|(?:amp|lt|gt|quot|apos);)([^\s;&<]+);"
)


def xml_parser(file: File) -> expat.XMLParserType:
    """Expat refuses entities that swell a document out of proportion."""
    parser = expat.ParserCreate()
    parser.buffer_text = True
    entities: set[bytes] = set()
    default_size = 0

    def refuse_external(*_: Any) -> int:
        raise file.error(parser.CurrentLineNumber, "it refers to an external entity, which is never fetched")

    def note_entity(name: str, is_parameter: bool, *_: Any) -> None:
        if not is_parameter:
            entities.add(name.encode())

    def count_default(_: str, name: str, __: str, default: str | None, ___: bool) -> None:
        nonlocal default_size
        if default is not None and (default_size := default_size + len(name) + len(default)) > _MOST_DEFAULTS:
            raise file.error(
                parser.CurrentLineNumber, f"its DTD has over {_MOST_DEFAULTS:,} characters of defaults"
            )

    def note_unread_dtd() -> int:
        parser.EndDoctypeDeclHandler = lambda: _refuse_undeclared(file, entities)
        return 1

    parser.ExternalEntityRefHandler = refuse_external
    parser.EntityDeclHandler, parser.AttlistDeclHandler = note_entity, count_default
    parser.NotStandaloneHandler = note_unread_dtd
    return parser


def _refuse_undeclared(file: File, declared: set[bytes]) -> None:
    """Where part of the DTD is in another file, expat silently drops the entities that it does not know."""
    content = file.content.replace(b"\0", b"")  # Which leaves the markup of UTF-16 as ASCII.
    for use in _ENTITY.finditer(content):
        if use[1] and use[1] not in declared:
            raise file.error(
                content.count(b"\n", 0, use.start()) + 1,
                f"the entity {quoted(use[0].decode(errors='replace'))} is declared in an external DTD, "
                "which is never fetched: copy its declarations into the file's DOCTYPE",
            )


def parse_xml(file: File, parser: expat.XMLParserType) -> None:
    content = file.content.lstrip()
    # A blank line before the XML declaration is a common slip.
    blank_lines = file.content.count(b"\n", 0, len(file.content) - len(content))
    if blank_lines and content.startswith(b"<?xml"):
        content = content.replace(b"?>", b"?>" + b"\n" * blank_lines, 1)
    else:
        content = file.content
    try:
        parser.Parse(content, True)
    except expat.ExpatError as error:
        cause = expat.ErrorString(error.code)
        if "\ufffd" in content[parser.ErrorByteIndex :][:4].decode(errors="replace")[:1]:
            cause += ": a character is not in the encoding that the file declares; save it as UTF-8"
        raise file.error(error.lineno, f"bad XML: {cause}") from None
    except (LookupError, ValueError):
        if parser.ErrorCode != expat.errors.codes[expat.errors.XML_ERROR_UNKNOWN_ENCODING]:
            raise
        raise file.error(1, "the XML declares an encoding that cannot be read: save it as UTF-8") from None


def check_depth(file: File, line: int | None, depth: int, deepest: int = _DEEPEST) -> None:
    if depth > deepest:
        raise file.error(line, f"nested more than {deepest:,} levels deep")


def parse_json(file: File) -> Any:
    try:
        return orjson.loads(file.text())
    except orjson.JSONDecodeError as error:
        raise file.error(error.lineno, f"bad JSON: {error.msg}") from None


def json_objects(file: File, document: Any, line: int | None = None) -> list[dict[str, Any]]:
    """All objects in a document, which must not be nested too deep."""
    objects, level, depth = [], [document], 0
    while level:
        check_depth(file, line, depth := depth + 1)
        objects += [item for item in level if isinstance(item, dict)]
        nested = (
            item.values() if isinstance(item, dict) else item
            for item in level
            if isinstance(item, dict | list)
        )
        level = [inner for items in nested for inner in items]
    return objects
