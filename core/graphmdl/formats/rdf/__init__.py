"""RDF as a labelled graph: types are labels, links between resources edges, and literals properties."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from graphmdl.formats.files import File, Reading
from graphmdl.formats.numbering import order_by_content
from graphmdl.formats.properties import parser_of
from graphmdl.formats.rdf.names import short_names, vertex_id
from graphmdl.formats.rdf.parsing import BLANK, Literal, Statements
from graphmdl.model.builder import GraphBuilder
from graphmdl.model.graph import Graph, Vocabulary
from graphmdl.model.values import storable

_TYPE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"
_XSD = "http://www.w3.org/2001/XMLSchema#"


def read_rdf(files: Sequence[tuple[File, str]], reading: Reading) -> Graph:
    """All files and all named graphs are merged into one set of triples."""
    statements = Statements(reading)
    for file, format in files:
        statements.add(file, format, is_alone=len(files) == 1)
    links, literals = statements.links, statements.literals
    blank_ids = _blank_ids(statements)
    classes = {target for _, predicate, target in links if predicate == _TYPE and target not in blank_ids}
    predicates = {link[1] for link in links if link[1] != _TYPE} | {predicate for _, predicate, _ in literals}
    name = short_names(classes | predicates) | blank_ids
    builder = GraphBuilder()
    numbers: dict[str, int] = {}

    def number(resource: str) -> int:
        if resource not in numbers:
            numbers[resource] = builder.add_vertex(blank_ids.get(resource) or vertex_id(resource))
        return numbers[resource]

    labels: defaultdict[int, list[str]] = defaultdict(list)
    for subject, predicate, target in links:
        if predicate == _TYPE:
            labels[number(subject)].append(name[target])
        else:
            builder.add_edge(number(subject), number(target), name[predicate])
    held: defaultdict[int, dict[str, list[Literal]]] = defaultdict(dict)
    for subject, predicate, literal in literals:
        held[number(subject)].setdefault(name[predicate], []).append(literal)
    for vertex, names in labels.items():
        builder.labels[vertex] = tuple(names)
    for vertex, values in held.items():
        builder.properties[vertex] = {key: _property(values[key]) for key in sorted(values)}
    vocabulary = Vocabulary(
        iris={name[iri]: vertex_id(iri) for iri in sorted(classes | predicates)},
        literal_kinds={name[iri]: kinds for iri, kinds in _literal_kinds(statements).items()},
        type_predicate=_TYPE,
    )
    return replace(builder.build(reading.directed(True)), vocabulary=vocabulary)


def _literal_kinds(statements: Statements) -> dict[str, tuple[str, ...]]:
    kinds: defaultdict[str, list[str]] = defaultdict(list)
    for predicate, kind in {(predicate, kind) for _, predicate, (_, kind) in statements.literals}:
        if kind:  # A triple as a term has none.
            kinds[predicate].append(vertex_id(kind) if ":" in kind else f"@{kind}")
    return {predicate: tuple(sorted(kinds[predicate])) for predicate in sorted(kinds)}


def _property(literals: list[Literal]) -> Any:
    values = [_value(text, kind) for text, kind in sorted(literals)]
    return values[0] if len(values) == 1 else storable(values)


def _value(text: str, kind: str) -> Any:
    """Numbers and truth values of XML Schema become such; all else stays text."""
    if not kind.startswith(_XSD):
        return text
    name = kind.removeprefix(_XSD)
    try:
        value = parser_of("integer" if name.endswith("Integer") or name.startswith("unsigned") else name)(
            text
        )
    except ValueError:
        return text
    return text if value is None else value


def _blank_ids(statements: Statements) -> dict[str, str]:
    """Name blank nodes `_:b0`, `_:b1`... by what is said about them, since parsers name them at random."""
    number: dict[str, int] = {}
    facts: defaultdict[int, list[tuple[str, ...]]] = defaultdict(list)
    between = []
    for subject, predicate, target in statements.links:
        first, second = (
            number.setdefault(end, len(number)) if end[0] == BLANK else None for end in (subject, target)
        )
        if first is not None and second is not None:
            between.append((first, second, predicate))
        elif first is not None:
            facts[first].append((predicate, "to", target))
        elif second is not None:
            facts[second].append((predicate, "from", subject))
    for subject, predicate, literal in statements.literals:
        if subject[0] == BLANK:
            facts[number.setdefault(subject, len(number))].append((predicate, "is", *literal))
    blanks = list(number)
    order = order_by_content([tuple(sorted(facts[blank])) for blank in range(len(blanks))], between)
    return {blanks[blank]: f"_:b{index}" for index, blank in enumerate(order)}
