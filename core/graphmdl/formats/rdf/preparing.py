"""RDF as the parser can take it: within its stack and memory, and without slips that it would stop at."""

import re
from typing import Any
from xml.sax.saxutils import escape, quoteattr

from graphmdl.errors import TooLargeError
from graphmdl.formats.files import File, Reading, line_at
from graphmdl.formats.markup import check_depth, json_objects, parse_json, parse_xml, xml_parser

_DEEPEST_XML = 2000
_LONGEST_DEFINITION = 50
_LONGEST_PREFIX = 1000
_COPYING_IS_CHEAPER = 2  # Than holding, since each copy of a context is dropped again.
_SOUND_TAG = re.compile(r"[a-zA-Z]+(-[a-zA-Z0-9]+)*(--(ltr|rtl))?")
# Only a text that has one of these is gone through token by token, which takes as long as parsing it.
_SIGNS = (
    r"<<\(",
    r'<[^<>\\\s]*+\\[^uU"]',
    rf"<[^<>]{{{_LONGEST_PREFIX - 2}}}",
    r"""@(?<=["']@)(?![a-zA-Z][-a-zA-Z0-9]*+(?!_))""",
)
_TOKEN = re.compile(
    r"""\\.|\#[^\n]*
    |(?P<text>"{3}(?:[^"\\]++|\\.|"(?!""))*+"{0,3}|'{3}(?:[^'\\]++|\\.|'(?!''))*+'{0,3}
        |"(?:[^"\\]++|\\.)*+"?|'(?:[^'\\]++|\\.)*+'?)(?:@(?P<tag>[-\w]*))?
    |(?P<open><<\()|(?P<close>\)>>)|<<|(?P<iri><[^>]*+>?)
    |(?:@|(?<![-\w:]))(?P<directive>(?i:prefix|base))(?![-\w:])""",
    re.VERBOSE | re.DOTALL,
)


def prepared(file: File, format: str, reading: Reading) -> bytes:
    """The file's content in UTF-8, with everything on the line where it was."""
    if format == "rdfxml":
        return _plain_xml(file)
    if format == "jsonld":
        _check_contexts(file, reading)
        return file.text().encode()
    text = file.text()
    has_many_bases = len(re.findall(rb"base\s*[<#]", file.content.lower())) > 1
    is_suspect = has_many_bases or any(re.search(sign, text) for sign in _SIGNS)
    return (_checked_turtle(file, text) if is_suspect else text).encode()


def _checked_turtle(file: File, text: str) -> str:
    """Limit nesting and prefixes, and mend tags such as `@en_US` and backslashes in IRIs."""
    depth, base_length, directive = 0, 0, ""

    def checked(token: re.Match[str]) -> str:
        nonlocal depth, base_length, directive
        if token["open"] or token["close"]:
            check_depth(file, None, depth := max(0, depth + (1 if token["open"] else -1)))
        elif token["directive"]:
            directive = token["directive"].lower()
        elif token["tag"] is not None:
            tag = token["tag"].replace("_", "-")
            return f"{token['text']}@{tag if _SOUND_TAG.fullmatch(tag) else 'und'}"
        elif iri := token["iri"]:
            if directive:
                length = len(iri) + (0 if re.match(r"<[a-zA-Z][-+.a-zA-Z0-9]*:", iri) else base_length)
                if length > _LONGEST_PREFIX:
                    raise _too_long(file, line_at(text, token.start()))
                base_length, directive = length if directive == "base" else base_length, ""
            return re.sub(r"\\(?!u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8})", "%5C", iri) if "\\" in iri else iri
        return token[0]

    return _TOKEN.sub(checked, text)


def _too_long(file: File, line: int | None) -> TooLargeError:
    return TooLargeError(
        f"{file.place(line)}: a prefix or base is over the limit of {_LONGEST_PREFIX:,} characters"
    )


def _check_contexts(file: File, reading: Reading) -> None:
    """The parser copies all the terms in force for each `@context`, and for each use of one within a term."""
    objects = json_objects(file, parse_json(file))
    given = [holder["@context"] for holder in objects if "@context" in holder]
    contexts = [
        each for one in given for each in (one if isinstance(one, list) else [one]) if isinstance(each, dict)
    ]
    sizes: dict[str, int] = {}
    for context in contexts:
        _check_definitions(file, context, sizes)
    scoped = {
        term
        for c in contexts
        for term, meaning in c.items()
        if isinstance(meaning, dict) and "@context" in meaning
    }
    uses = sum(not scoped.isdisjoint(_words(holder)) for holder in objects) if scoped else 0
    reading.swell(file, (len(contexts) + uses) * sum(sizes.values()) // _COPYING_IS_CHEAPER, "contexts")


def _words(holder: dict[str, Any]) -> list[str]:
    items = (item for value in holder.values() for item in (value if isinstance(value, list) else [value]))
    return [*holder, *(item for item in items if isinstance(item, str))]


def _check_definitions(file: File, context: dict[str, Any], sizes: dict[str, int]) -> None:
    """A term may be defined by another, which the parser follows by recursion and then spells out.

    `sizes` has the lengths of the earlier contexts' terms, and gains those of this one.
    """
    own: dict[str, int] = {}

    def size(term: str, depth: int) -> int:
        if depth > _LONGEST_DEFINITION:
            cause = "terms of its @context are defined by each other in a circle, or too deeply"
            raise file.error(None, cause)
        if term not in own:
            meaning = context[term] if isinstance(context[term], dict) else {"@id": context[term]}
            words = [word for word in (term, *_words(meaning)) if word[:1] != "@"]
            used = {name for word in words if "://" not in word for name in (word, word.partition(":")[0])}
            parts = [
                size(name, depth + 1) if name in context else sizes.get(name, 0) for name in used - {term}
            ]
            if term in ("@vocab", "@base") and ":" not in "".join(words):  # It extends the earlier one.
                parts.append(sizes.get(term, 0))
            own[term] = max(map(len, words), default=0) + max(parts, default=0)
            if own[term] > _LONGEST_PREFIX:
                raise _too_long(file, None)
        return own[term]

    sizes |= {term: size(term, 0) for term in context}


def _plain_xml(file: File) -> bytes:
    """The same elements on the same lines, in UTF-8, with entities expanded by a parser that limits them."""
    parser = xml_parser(file)
    parts: list[str] = []
    line, depth = 1, 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal line, depth
        check_depth(file, line, depth := depth + 1, _DEEPEST_XML)
        if any(len(value) > _LONGEST_PREFIX and name.startswith("xml") for name, value in attributes.items()):
            raise _too_long(file, parser.CurrentLineNumber)
        behind = max(0, parser.CurrentLineNumber - line)
        line += behind
        written = "".join(f" {name}={quoteattr(value)}" for name, value in attributes.items())
        parts.append(f"<{tag}" + "\n" * behind + f"{written}>")

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        parts.append(f"</{tag}>")

    def text(content: str) -> None:
        nonlocal line
        line += content.count("\n")
        parts.append(escape(content))

    parser.StartElementHandler, parser.CharacterDataHandler = start, text
    parser.EndElementHandler = end
    parse_xml(file, parser)
    if re.match(r"<(\w+:)?Ontology\s", parts[0]) and "rdf:about" not in parts[0]:
        raise file.error(None, "this is OWL/XML, which is not RDF: save it as RDF/XML or Turtle")
    return "".join(parts).encode()
