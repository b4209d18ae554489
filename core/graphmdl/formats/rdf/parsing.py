"""Triples from files, through pyoxigraph, which never fetches anything."""

import io
import re
from contextlib import suppress
from typing import Any

import pyoxigraph
from pyoxigraph import BlankNode, NamedNode, RdfFormat

from graphmdl.formats.files import USUAL_LENGTH, File, Reading, excess, quoted
from graphmdl.formats.markup import check_depth
from graphmdl.formats.rdf.names import base_iri
from graphmdl.formats.rdf.preparing import prepared

BLANK = "_"  # What a blank node's name starts with, and no IRI does.
Literal = tuple[str, str]  # The text, and its language or datatype.

_SYNTAXES = {
    "turtle": RdfFormat.TURTLE,
    "ntriples": RdfFormat.TURTLE,  # Which also allows relative IRIs.
    "nquads": RdfFormat.N_QUADS,
    "trig": RdfFormat.TRIG,
    "rdfxml": RdfFormat.RDF_XML,
    "jsonld": RdfFormat.JSON_LD,
}
_POSITION = re.compile(r"^Parser error (at|between) line [^:]*: ")
_ONE_IRI = re.compile(r"[a-zA-Z][-+.a-zA-Z0-9]*:[^<\n]*")


class Statements:
    """Sets of triples, as dictionaries so that they keep their order."""

    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.links: dict[tuple[str, str, str], None] = {}
        self.literals: dict[tuple[str, str, Literal], None] = {}
        self._iris: dict[str, str] = {}  # So that each is held once.
        self._files: list[File] = []

    def add(self, file: File, format: str, is_alone: bool) -> None:
        """An odd IRI or language tag is taken as it is, since it still tells one thing from another."""
        self._files.append(file)
        content, base = (
            prepared(file, format, self.reading),
            base_iri("" if is_alone else file.plain_path.name),
        )
        may_skip = self.reading.options.skip_invalid
        if may_skip and format in ("ntriples", "nquads"):
            for line, text in enumerate(content.split(b"\n"), 1):
                check_depth(file, line, text.count(b"<<("))
                try:
                    self._add_quads(list(_parse(text, format, base)))
                except SyntaxError as error:
                    self.reading.reject(file.place(line), _cause(error))
            return
        # After an error in Turtle the parser goes on at the next statement, where its nesting is not known.
        can_go_on = format in ("turtle", "trig", "ntriples", "nquads") and b"<<(" not in content
        quads, last_place = _parse(content, format, base), None
        while True:
            try:
                self._add_quads(quads)
                return
            except SyntaxError as error:
                line = error.lineno or _failing_line(content, format, base)
                if not (can_go_on and error.lineno) or (line, error.offset) == last_place:
                    raise file.error(line, _cause(error)) from None
                last_place = line, error.offset
                self.reading.reject(
                    file.place(line), _cause(error) + "; the statement's rest is lost" * may_skip
                )

    def _add_quads(self, quads: Any) -> None:
        for quad in quads:
            subject, predicate, value = self._name(quad.subject), self._name(quad.predicate), quad.object
            if isinstance(value, NamedNode | BlankNode):
                self.links[subject, predicate, self._name(value)] = None
            elif isinstance(value, pyoxigraph.Literal):
                kind = value.language or self._name(value.datatype)
                self.literals[subject, predicate, (value.value, kind)] = None
            else:  # A triple as a term.
                text = re.sub(r"(?<!\S)_:\S+", "[]", str(value))
                self.reading.swell(self._files[-1], excess(text), "quoted triples")
                self.literals[subject, predicate, (text, "")] = None

    def _name(self, term: Any) -> str:
        name: str = term.value if type(term) is NamedNode else f"{BLANK}{len(self._files)}:{term.value}"
        if len(name) > USUAL_LENGTH:
            self.reading.swell(self._files[-1], excess(name), "IRIs")
        if (known := self._iris.get(name)) is None:
            if type(term) is NamedNode and not _ONE_IRI.fullmatch(name):
                raise SyntaxError(f"{quoted(name)} is not one whole IRI")
            known = self._iris[name] = name
        return known


def _parse(source: bytes | io.BytesIO, format: str, base: str) -> Any:
    return pyoxigraph.parse(source, _SYNTAXES[format], base_iri=base, lenient=format != "jsonld")


class _LineByLine(io.BytesIO):
    def read(self, size: int | None = -1, /) -> bytes:
        return self.readline(size)


def _failing_line(content: bytes, format: str, base: str) -> int:
    """For errors that come without a line: feed the parser one line at a time, and see where it stops."""
    stream = _LineByLine(content)
    with suppress(SyntaxError):
        for _ in pyoxigraph.parse(stream, _SYNTAXES[format], base_iri=base):
            pass
    return content.count(b"\n", 0, max(0, stream.tell() - 1)) + 1


def _cause(error: SyntaxError) -> str:
    if "LoadDocumentCallback" in error.msg:
        return "its @context is a link, and reading never fetches anything: put the context into the file"
    return "bad RDF: " + _POSITION.sub("", error.msg)[:300]
