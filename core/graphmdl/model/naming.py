"""What a vertex is called wherever it is shown.

Names reach reports and summary files, which people pass on. So a value is shown only if its key says that
it is the vertex's name, title or label, or if the user chose that key. Any other vertex goes by its id.
"""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from urllib.parse import unquote

from graphmdl.model.graph import Graph, Labels, Properties

ELEMENT_ID = re.compile(r"\d+:[0-9a-f-]{36}:\d+")

_WHOLE_NAMES = ("name", "title", "label", "preflabel", "fullname", "displayname")
_GIVEN_NAMES = ("givenname", "firstname")
_SURNAMES = ("surname", "familyname", "lastname")
_NAME_ENDINGS = ("name", "title", "label")
_WORD_FORM = "form"  # What CoNLL-U calls a word's text.
_LONGEST_NAME = 80
_MOST_LABELS = 3


def vertex_names(graph: Graph, vertices: Iterable[int], name_by: Sequence[str] = ()) -> dict[int, str]:
    """The names of those of these vertices that have one. The keys `name_by` are tried first."""
    if not graph.properties:
        return {}
    chosen = (*name_by, _WORD_FORM) if graph.members is not None else tuple(name_by)
    names = ((v, name_of(graph.properties[v], graph.labels[v], chosen)) for v in vertices)
    return {vertex: name for vertex, name in names if name}


def name_of(properties: Properties, labels: Labels = (), name_by: tuple[str, ...] = ()) -> str:
    """What a person would call a vertex with these properties and labels, or nothing."""
    values = (properties[key] for key in name_keys(tuple(properties), labels, name_by))
    firsts = (value[0] if isinstance(value, list) and value else value for value in values)
    words = [str(value).strip() for value in firsts if value is not None and value != []]
    if len(words) == 2 and words[1] in words[0]:  # The name already holds the surname.
        del words[1]
    return " ".join(words).strip()[:_LONGEST_NAME]


@lru_cache(maxsize=4096)
def name_keys(keys: tuple[str, ...], labels: Labels = (), name_by: tuple[str, ...] = ()) -> tuple[str, ...]:
    """Which of a vertex's keys make up its name: none, one, or a name and a surname."""
    if chosen := [key for key in name_by if key in keys]:
        return (chosen[0],)
    spelled = {plain_spelling(key): key for key in sorted(keys)}

    def first_of(spellings: Iterable[str]) -> tuple[str, ...]:
        return tuple(spelled[spelling] for spelling in spellings if spelling in spelled)[:1]

    surname = first_of(_SURNAMES)
    # Beside a surname, a title is "Dr." or a job, so the given name goes before it.
    personal = first_of(("name", *_GIVEN_NAMES)) if surname else ()
    # `productName` names a Product. On another kind it is a name of something else, as `maidenName` is.
    of_its_kind = (plain_spelling(label) + ending for label in labels for ending in _NAME_ENDINGS)
    if personal:
        return personal + surname
    return first_of((*_WHOLE_NAMES, *of_its_kind, *_GIVEN_NAMES, *_SURNAMES))


def possible_name_keys(keys: Iterable[str], labels: Iterable[str], name_by: Sequence[str] = ()) -> list[str]:
    """Those of a database's keys that could name one of its vertices, given all the labels that it has."""
    spellings = {*_WHOLE_NAMES, *_GIVEN_NAMES, *_SURNAMES}
    spellings.update(plain_spelling(label) + ending for label in labels for ending in _NAME_ENDINGS)
    return [key for key in keys if key in (*name_by, _WORD_FORM) or plain_spelling(key) in spellings]


def plain_spelling(name: str) -> str:
    """A key or label without its namespace, case and separators: `foaf:given_name` is `givenname`."""
    return "".join(filter(str.isalnum, name.rpartition(":")[2])).lower()


def vertex_in_words(graph: Graph, vertex: int, name: str | None = None) -> str:
    """Such as `Product "Chai"`, or `Product 54` for a vertex without a name."""
    labels, id = [label for label in graph.labels[vertex] if not label.startswith(".")], graph.ids[vertex]
    own_id = next((id.removeprefix(f"{label}:") for label in labels if id.startswith(f"{label}:")), id)
    called = f'"{name}"' if name else name_of_id(own_id)
    joint = " & " if any(":" in label for label in labels) else ":"
    return f"{joint.join(map(told_from_a_count, labels[:_MOST_LABELS]))} {called}" if labels else called


def told_from_a_count(label: str) -> str:
    """A label that starts with a digit is quoted, so that it is not read as a number."""
    return f"'{label}'" if label[:1].isdigit() else label


def name_of_id(id: str) -> str:
    """Of an IRI or an element id of Neo4j, the end is the part that people read."""
    if ELEMENT_ID.fullmatch(id):
        return f"#{id.rpartition(':')[2]}"
    return (unquote(id.rstrip("/#").replace("#", "/").rpartition("/")[2]) if "://" in id else "") or id
