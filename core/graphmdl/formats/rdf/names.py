"""Names for IRIs. They depend on the IRIs alone, so every syntax of one graph gives the same names."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from urllib.parse import quote

from graphmdl.formats.properties import distinct_names

# Relative IRIs are resolved against a made-up place, so that a result does not depend on where a file lies.
_ROOT, _FOLDER, _DEPTH = "http://relative.invalid/", "~/", 8
_USUAL_PREFIXES = {
    "http://www.w3.org/1999/02/22-rdf-syntax-ns#": "rdf",
    "http://www.w3.org/2000/01/rdf-schema#": "rdfs",
    "http://www.w3.org/2001/XMLSchema#": "xsd",
    "http://www.w3.org/2004/02/skos/core#": "skos",
    "http://purl.org/dc/elements/1.1/": "dc",
    "http://purl.org/dc/terms/": "dcterms",
    "http://dbpedia.org/ontology/": "dbo",
    "http://dbpedia.org/property/": "dbp",
}
_WIKIDATA_DIRECT, _WIKIDATA_ENTITY = "http://www.wikidata.org/prop/direct/", "http://www.wikidata.org/entity/"
_LABEL = "http://www.w3.org/2000/01/rdf-schema#label"
_LONGEST_LABEL = 200
# Such as Q5, GO_0008150, NCIT_C25, 300025103 or a UUID, perhaps after a prefix; but not `address2`.
_CODE = re.compile(r"(.*:)?([A-Z]*\d+|[A-Za-z]+[-_][A-Z]*\d+|[a-z]+\d{3,}|[0-9a-f]{8}(-[0-9a-f]+){4})")
_SAYS_NOTHING = re.compile(r"https?|urn|www|org|com|net|ns|v?\d*")


def base_iri(file_name: str) -> str:
    return _ROOT + _FOLDER * _DEPTH + quote(file_name, errors="replace")


def vertex_id(iri: str) -> str:
    """The IRI; a relative one is relative again."""
    if not iri.startswith(_ROOT):
        return iri
    rest, steps_up = iri.removeprefix(_ROOT), _DEPTH
    while steps_up and rest.startswith(_FOLDER):
        rest, steps_up = rest.removeprefix(_FOLDER), steps_up - 1
    if steps_up:
        return "/" + rest if steps_up == _DEPTH else "../" * steps_up + rest
    return rest if re.match(r"[^:/]+(/|$)", rest) else f"./{rest}"


def readable_names(
    names: Mapping[str, str], literals: Iterable[tuple[str, str, tuple[str, str]]]
) -> dict[str, str]:
    """These IRIs' names, with the `rdfs:label` in place of each that is a code. English is preferred."""
    # Wikidata labels a property as an entity, and not as the predicate that triples use.
    coded = {
        iri: iri.replace(_WIKIDATA_DIRECT, _WIKIDATA_ENTITY)
        for iri, name in names.items()
        if _CODE.fullmatch(name)
    }
    wanted = {*coded, *coded.values()}
    labels: defaultdict[str, list[tuple[bool, bool, str, str]]] = defaultdict(list)
    for subject, predicate, (text, kind) in literals if coded else ():
        if predicate == _LABEL and subject in wanted and 0 < len(text.strip()) <= _LONGEST_LABEL:
            labels[subject].append(
                (kind.partition("-")[0] != "en", ":" not in kind, kind, " ".join(text.split()))
            )
    chosen = {
        names[iri]: min(found)[-1]
        for iri, entity in coded.items()
        if (found := labels[iri] or labels[entity])
    }
    name_of = distinct_names({name: chosen.get(name, name) for name in names.values()})
    return {iri: name_of[name] for iri, name in names.items()}


def short_names(iris: Iterable[str]) -> dict[str, str]:
    """Each IRI's last part. Where two would share a name, both get more of their namespace in front."""
    choices = {iri: _choices(iri) for iri in iris}
    while True:
        uses = Counter(names[-1] for names in choices.values())
        clashing = [names for names in choices.values() if uses[names[-1]] > 1 and len(names) > 1]
        if not clashing:
            return {iri: names[-1] for iri, names in choices.items()}
        for names in clashing:
            names.pop()


def _choices(iri: str) -> list[str]:
    """From the whole IRI down to the shortest name."""
    whole = vertex_id(iri)
    trimmed = whole.rstrip("/#:")
    cut = max(map(trimmed.rfind, "/#")) + 1 or trimmed.rfind(":") + 1
    namespace, local = whole[:cut], trimmed[cut:] or whole
    words = [word for word in re.split(r"[/#:.]", namespace) if not _SAYS_NOTHING.fullmatch(word)][-3:]
    prefixes = [".".join(words[start:]) for start in range(len(words))]
    if namespace in _USUAL_PREFIXES:
        prefixes.append(_USUAL_PREFIXES[namespace])
    return [whole, *(f"{prefix}:{local}" for prefix in prefixes), local]
