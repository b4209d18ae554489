"""Our own names in Neo4j, and the one way that users' text gets into Cypher."""

import hashlib
import math
import re
import secrets
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from graphmdl.errors import GraphMDLError
from graphmdl.model.graph import NO_LABEL
from graphmdl.model.values import TypedText
from graphmdl.model.view import OWN_PREFIX

FORMAT = 1

OWN_LABELS = (
    "MdlVertex",
    "MdlEmbedding",
    "MdlPort",
    "MdlPatternVertex",
    "MdlPattern",
    "MdlShape",
    "MdlKind",
    "MdlRule",
    "MdlViolation",
    "MdlCodeTable",
    "MdlDraft",
    "MdlRun",
    "MdlSchedule",
    "MdlGraph",
)
ANY_OWN_LABEL = "|".join(OWN_LABELS)
UNLABELLED_TYPE = "MDL_EDGE"

_LONGEST_NAME = 4000  # Characters; Neo4j's smallest limit is 16,383 bytes.
_WORD = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
# Words that Cypher can misread as variables, and the variables that our queries have of their own.
_TAKEN = re.compile(
    "all|an[dy]|as|by|case|collect|contains|count|distinct|else|ends?|exists|false|i[ns]|inf|infinity|limit"
    "|match|nan|no(ne|t)|null|x?or|return|single|skip|starts|then|true|union|when|where|with"
    "|graph|leaf|n|value|version",
    re.IGNORECASE,
)
_ESCAPES = {"\\": "\\\\", "'": "\\'", "\n": "\\n", "\r": "\\r", "\t": "\\t"}


def new_id() -> str:
    return secrets.token_hex(6)


def check_format(what: str, stored: int) -> None:
    if stored > FORMAT:
        raise GraphMDLError(f"{what} has format {stored} and this release reads {FORMAT}: upgrade graphmdl")


def stored_name(name: str) -> str:
    """A loaded label or key in Neo4j: itself, unless Neo4j refuses it or it could be taken for ours."""
    is_ours = name in OWN_LABELS or name.startswith((OWN_PREFIX, "MDL_"))
    if 0 < len(name) <= _LONGEST_NAME and not is_ours and not _UNSTORABLE.search(name):
        return name
    digest = hashlib.blake2b(name.encode(errors="surrogatepass"), digest_size=8).hexdigest()
    return f"{OWN_PREFIX}{'_'.join(_WORD.findall(name[:40]))}_{digest}"


def stored_type(label: str) -> str:
    return UNLABELLED_TYPE if label == NO_LABEL else stored_name(label)


def identifier(name: str) -> str | None:
    """A name as query text, or None for one that is only safe as a string.

    Neo4j decodes Unicode escapes before it parses, so a backslash could end a quoted name.
    """
    if _WORD.fullmatch(name) and name.upper() not in ("WHERE", "IS", "NOT"):
        return name
    if not name or "\\" in name or not name.isprintable():
        return None
    return "`" + name.replace("`", "``") + "`"


def variables(label_sets: Sequence[Iterable[str]]) -> list[str]:
    """A variable for each node, from its first label: `postCode`, or `person1` and `person2`."""
    words = [next(filter(None, map(_camel_case, labels)), "n") for labels in label_sets]
    in_all, so_far = Counter(words), Counter[str]()
    names = []
    for word in words:
        so_far[word] += 1
        names.append(f"{word}{so_far[word]}" if in_all[word] > 1 or _TAKEN.fullmatch(word) else word)
    return names


def _camel_case(label: str) -> str:
    """Of an IRI or a prefixed name, only the last part counts."""
    words = re.findall("[A-Z]?[a-z]+|[A-Z]+(?![a-z])", re.split("[/#:]", label)[-1])[:3]
    return "".join(word.title() if at else word.lower() for at, word in enumerate(words))[:24]


def property_of(variable: str, key: str) -> str:
    return f"{variable}.{name}" if (name := identifier(key)) else f"{variable}[{literal(key)}]"


def literal(value: Any) -> str:
    """A text, a number or a truth value as query text."""
    if isinstance(value, TypedText):
        return f"{value.function}({literal(value[:])})"
    if isinstance(value, str):
        # Cut where a backslash meets a "u", so that no text of the user's reads as a Unicode escape.
        pieces = [f"'{''.join(map(_escaped, piece))}'" for piece in re.split(r"(?<=\\)(?=[uU])", value)]
        return pieces[0] if len(pieces) == 1 else f"({' + '.join(pieces)})"
    if isinstance(value, float) and math.isinf(value):
        return "Infinity" if value > 0 else "-Infinity"
    return repr(value).lower().replace("e+", "e")


def _escaped(character: str) -> str:
    if character.isprintable() or character in _ESCAPES or ord(character) > 0xFFFF:
        return _ESCAPES.get(character, character)
    return f"\\u{ord(character):04x}"
