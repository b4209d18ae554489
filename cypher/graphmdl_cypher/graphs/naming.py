"""The ids by which results refer to nodes."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from typing import Any, NamedTuple

from graphmdl.errors import GraphMDLError, InputError
from graphmdl.model.graph import Properties
from graphmdl.model.naming import name_keys, plain_spelling
from graphmdl.spelling import option
from graphmdl_cypher.database import Database, UnavailableError
from graphmdl_cypher.names import OWN_LABELS

_ID_WORDS = ("id", "uuid", "guid", "uri", "iri")
# Credentials are kept unique too, and ids are shown in every report.
_CREDENTIAL = re.compile(
    r"pass(?:word|code|phrase|key)|pwd|secret|token|credential|session|cookie|^(?:pin|otp|ssn)$"
    r"|(?:api|access|private|licen[cs]e)key"
    r"|(?:reset|access|auth|login|pin|otp|security|recovery|invit|verif|activation|confirm).*(?:code|key|hash)"
)


class Node(NamedTuple):
    handle: str  # Its element id.
    labels: Sequence[str]
    properties: Properties


@dataclass(frozen=True)
class Naming:
    """A node's id is its `key`, or else the key that a constraint gives its label, or else its element id."""

    key: str | None = None
    unique: tuple[tuple[str, str], ...] = ()  # Labels, and the property that is the key of each.
    qualified: bool = False  # Values repeat between labels, so an id is `Label:value`.

    @classmethod
    def of_attached(cls, database: Database, key: str | None) -> "Naming":
        try:
            constraints = database.read(
                """SHOW CONSTRAINTS YIELD type, entityType, labelsOrTypes, properties
                   WHERE entityType = 'NODE' AND size(properties) = 1 AND type =~ '.*(UNIQUENESS|KEY)'
                   RETURN labelsOrTypes[0], properties[0], type ENDS WITH 'KEY'"""
            )
        except UnavailableError:
            raise
        except GraphMDLError:  # An account that may read the data need not be allowed to list these.
            constraints = []
        constrained: defaultdict[str, dict[str, bool]] = defaultdict(dict)
        for label, name, is_node_key in sorted(map(tuple, constraints)):
            if label not in OWN_LABELS:
                constrained[label][name] = is_node_key
        keys = ((label, key_among(label, names)) for label, names in constrained.items())
        return cls(key, tuple((label, name) for label, name in keys if name is not None))

    @classmethod
    def of_json(cls, text: str) -> "Naming":
        given = json.loads(text)
        return cls(given["key"], tuple(map(tuple, given["unique"])), given["qualified"])

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @property
    def keys(self) -> list[str]:
        """The properties that an id may come from."""
        return [key for key in (self.key, *(key for _, key in self.unique)) if key is not None]

    def id_of(self, node: Node) -> str:
        if self.key is not None and _is_id(value := node.properties.get(self.key)):
            return f"{min(node.labels, default='')}:{value}" if self.qualified else str(value)
        for label, key in self.unique:
            if label in node.labels and _is_id(value := node.properties.get(key)):
                return f"{label}:{value}" if self.qualified else str(value)
        return node.handle

    def settled_on(self, nodes: Sequence[Node]) -> tuple["Naming", list[str]]:
        """A naming that tells these nodes apart, and their ids."""
        if self.key is not None and not any(_is_id(node.properties.get(self.key)) for node in nodes):
            raise InputError(
                f"no node has a text or a whole number as its {self.key!r}, the graph's {option('key')}"
            )
        for naming in self, replace(self, qualified=True):
            ids = list(map(naming.id_of, nodes))
            if len(set(ids)) == len(ids):
                return naming, ids
        counts = Counter(ids)
        for at, node in enumerate(nodes):
            if counts[ids[at]] > 1:
                if self.key is not None and self.key in node.properties:
                    raise InputError(
                        f"the {option('key')} {self.key!r} is not unique: "
                        f"several nodes have {node.properties[self.key]!r}"
                    )
                ids[at] = node.handle  # Such as 1 and "1", or a value that moved while we read.
        return naming, ids

    def values_behind(self, ids: Iterable[str]) -> list[str | int]:
        """All the property values that could have given these ids."""
        texts = set(ids)
        if self.qualified:
            texts = {id[at + 1 :] for id in texts for at, character in enumerate(id) if character == ":"}
        values: list[str | int] = list(texts)
        for text in texts:
            with suppress(ValueError):
                if abs(number := int(text)) < 1 << 63:
                    values.append(number)
        return values


LOADED = Naming("_mdl_id")


def key_among(label: str, unique: Mapping[str, bool]) -> str | None:
    """Which of a label's unique properties is its key. Each comes with whether it is declared a NODE KEY.

    Of several, it is the declared one, an id or a name. The others may be anything, so none is guessed.
    """
    names = [name for name in unique if not _CREDENTIAL.search(plain_spelling(name))]
    ids = {prefix + word for prefix in ("", plain_spelling(label)) for word in _ID_WORDS}
    choices = (
        *(name for name in names if unique[name]),
        *(name for name in names if plain_spelling(name) in ids),
        *name_keys(tuple(names), (label,)),
        *(names if len(names) == 1 else ()),
    )
    return choices[0] if choices else None


def _is_id(value: Any) -> bool:
    return type(value) in (str, int)
