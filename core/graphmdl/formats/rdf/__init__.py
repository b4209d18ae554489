"""RDF as a labelled graph: types are labels, links between resources edges, and literals properties."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from graphmdl.errors import InputError
from graphmdl.formats.files import File, Reading, listed, quoted
from graphmdl.formats.numbering import order_by_content
from graphmdl.formats.properties import parser_of
from graphmdl.formats.rdf.names import readable_names, short_names, vertex_id
from graphmdl.formats.rdf.parsing import BLANK, Literal, Statements
from graphmdl.model.builder import GraphBuilder
from graphmdl.model.graph import Graph, Vocabulary
from graphmdl.model.values import storable
from graphmdl.spelling import option

_TYPE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"
_INSTANCE_OF = "http://www.wikidata.org/prop/direct/P31"
_XSD = "http://www.w3.org/2001/XMLSchema#"


def read_rdf(files: Sequence[tuple[File, str]], reading: Reading) -> Graph:
    """All files and all named graphs are merged into one set of triples."""
    statements = Statements(reading)
    for file, format in files:
        statements.add(file, format, is_alone=len(files) == 1)
    blank_ids = _blank_ids(statements)
    typing = _type_predicate(statements, reading)
    types, links, literals = _sorted_out(statements, typing)
    classes = {target for _, target in types if target not in blank_ids}
    predicates = {predicate for triples in (links, literals) for _, predicate, _ in triples} - {typing}
    name = readable_names(short_names(classes | predicates), literals) | blank_ids
    builder = GraphBuilder()
    numbers: dict[str, int] = {}

    def number(resource: str) -> int:
        if resource not in numbers:
            numbers[resource] = builder.add_vertex(blank_ids.get(resource) or vertex_id(resource))
        return numbers[resource]

    labels: defaultdict[int, list[str]] = defaultdict(list)
    for subject, target in types:
        labels[number(subject)].append(name[target])
    for subject, predicate, target in links:
        builder.add_edge(number(subject), number(target), name[predicate])
    held: defaultdict[int, dict[str, list[Literal]]] = defaultdict(dict)
    for subject, predicate, literal in literals:
        if predicate != typing:
            held[number(subject)].setdefault(name[predicate], []).append(literal)
        elif literal[0]:
            labels[number(subject)].append(literal[0])
    for vertex, names in labels.items():
        builder.labels[vertex] = tuple(names)
    for vertex, values in held.items():
        builder.properties[vertex] = {key: _property(values[key]) for key in sorted(values)}
    # A class that `rdf:type` gave in place of the type predicate cannot be found through that predicate.
    classes -= {target for subject, target in types if (subject, typing, target) not in statements.links}
    vocabulary = Vocabulary(
        iris={name[iri]: vertex_id(iri) for iri in sorted(classes | predicates)},
        literal_kinds={
            name[iri]: kinds for iri, kinds in _literal_kinds(statements).items() if iri != typing
        },
        type_predicate=vertex_id(typing),
    )
    return replace(builder.build(reading.directed(True)), vocabulary=vocabulary)


def _type_predicate(statements: Statements, reading: Reading) -> str:
    """The one that the user names, or else Wikidata's "instance of" if it is used, or else `rdf:type`."""
    named = reading.options.vertex_label
    used = {predicate for triples in (statements.links, statements.literals) for _, predicate, _ in triples}
    if named is None and _INSTANCE_OF in used:
        reading.note(
            f"vertex labels: Wikidata's P31, instance of ({option('vertex_label')} names another predicate)"
        )
    if not named:
        return "" if named == "" else _INSTANCE_OF if _INSTANCE_OF in used else _TYPE
    short = short_names(used)
    name = readable_names(short, statements.literals)
    whole = [iri for iri in used if named.strip("<>") in (vertex_id(iri), short[iri], name[iri])]
    local = named.rpartition(":")[2]
    fitting = whole or sorted(iri for iri in used if short[iri].rpartition(":")[2] == local)
    if len(fitting) == 1 or _INSTANCE_OF in fitting:
        return _INSTANCE_OF if _INSTANCE_OF in fitting else fitting[0]
    cause = "several predicates are" if fitting else "no predicate is"
    there = listed(sorted(name[iri] for iri in fitting or used))
    raise InputError(f"{option('vertex_label')}: {cause} called {quoted(named)}; there are: {there}")


def _sorted_out(
    statements: Statements, typing: str
) -> tuple[list[tuple[str, str]], list[tuple[str, str, str]], list[tuple[str, str, Literal]]]:
    """The types, the other links, and the literals. An `rdf:type` that gives way becomes a literal."""
    types = [(subject, target) for subject, predicate, target in statements.links if predicate == typing]
    links = [link for link in statements.links if link[1] != typing and link[1] != _TYPE]
    literals = list(statements.literals)
    if typing != _TYPE:
        typed = {
            s
            for triples in (statements.links, literals)
            for s, predicate, _ in triples
            if predicate == typing
        }
        for subject, _, target in (link for link in statements.links if link[1] == _TYPE):
            if typing and subject not in typed:
                types.append((subject, target))
            else:
                literals.append((subject, _TYPE, ("[]" if target[0] == BLANK else vertex_id(target), "")))
    return types, links, literals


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
