"""A schema as something to hold a graph to, with what its user has written into the file.

A bound that differs from the counts beside it, and anything that stands without counts, is the user's own
word. It is enforced as written, whatever the evidence.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cache
from typing import Any, Self

from graphmdl.errors import InputError
from graphmdl.schema.records import FORMAT, Schema

Json = Mapping[str, Any]
Place = tuple[Any, ...]  # The names that lead to a part of a schema: a kind's, then a property's key.

_TYPES = (
    *("STRING", "INTEGER", "FLOAT", "BOOLEAN", "LIST", "VECTOR", "POINT"),
    *("DURATION", "DATE", "TIME", "LOCAL_TIME", "DATE_TIME", "LOCAL_DATE_TIME"),
)
_WORDS = ("enforce", "required", "unique", "types", "min", "max", "open", "properties", "within")


@dataclass(frozen=True)
class Edits:
    """What the user says of one part of a schema. None leaves a matter to the evidence."""

    enforce: bool | None = None
    required: bool | None = None
    unique: bool | None = None
    types_are_stated: bool = False
    least: int | None = None
    most: float | None = None  # Infinite for no bound.
    duplicates: bool | None = None  # Whether they are allowed.


@dataclass(frozen=True)
class Standard:
    schema: Schema
    is_own: bool = False  # The schema is that of the very graph that is checked.
    is_open: bool = False  # Kinds and links that the schema lacks are allowed.
    edits: Mapping[Place, Edits] = field(default_factory=dict)

    def edits_at(self, *place: Any) -> Edits:
        return self.edits.get(place, _UNEDITED)

    @classmethod
    def of(cls, given: "Standard | Schema | Json") -> "Standard":
        """From a schema, or from the JSON of a schema file."""
        if isinstance(given, Standard):
            return given
        return cls(given) if isinstance(given, Schema) else cls.of_json(given)

    @classmethod
    def of_json(cls, given: Any) -> Self:
        """Read a schema file, in which every count may be absent."""
        if not isinstance(given, Mapping) or "kinds" not in given:
            raise InputError(
                "it is not a schema, as `graphmdl schema --format json` writes: it has no 'kinds'"
            )
        reader = _Reader()
        schema = Schema.of_json(reader.completed(given))
        return cls(schema, is_open=bool(_flag(given, "open")), edits=reader.edits)


_UNEDITED = Edits()


class _Reader:
    """Fills in the counts that a person leaves out, and notes their edits on the way."""

    def __init__(self) -> None:
        self.edits: dict[Place, Edits] = {}
        self._sizes: dict[str, Any] = {}

    def completed(self, given: Json) -> Json:
        _refuse_misspelt(given)
        return {
            "format": FORMAT,
            **given,
            "kinds": _each(given, "kinds", self._kind),
            "links": _each(given, "links", self._link),
            "totals": _each(given, "totals", self._total),
            "rules": _each(given, "rules", self._rule),
        }

    def _kind(self, kind: Json) -> Json:
        name = str(kind.get("name", kind.get("label")))
        self._sizes[name] = kind.get("count")
        self.edits[name,] = Edits(_flag(kind, "enforce", "count"))
        named = {"name": kind.get("label"), "label": None if "test" in kind else kind.get("name")}
        return {**named, "count": 0, **kind, "properties": self._properties(kind, (name,))}

    def _link(self, link: Json) -> Json:
        source, _, target = place = tuple(str(link.get(key)) for key in ("from", "type", "to"))
        self.edits[place] = Edits(_flag(link, "enforce"), duplicates=_flag(link, "allow_duplicates"))
        return {
            "edges": 0,
            **link,
            "out": self._degrees(link.get("out") or {}, (*place, True), self._sizes.get(source)),
            "in": self._degrees(link.get("in") or {}, (*place, False), self._sizes.get(target)),
            "properties": self._properties(link, place),
        }

    def _total(self, total: Json) -> Json:
        kind, forward = str(total.get("kind")), _flag(total, "forward") is not False
        place = kind, str(total.get("type")), None, forward
        return {**self._degrees(total, place, self._sizes.get(kind)), "forward": forward}

    def _degrees(self, given: Any, place: Place, kind_size: Any) -> Json:
        if not isinstance(given, Mapping):
            raise InputError(f'a link\'s end is an object such as {{"min": 1, "max": 1}}, not {given!r:.60}')
        _refuse_misspelt(given)
        least, most = _number(given, "min") or 0, _number(given, "max")
        if most is not None and least > most:
            raise InputError(
                f"{' '.join(filter(None, place[:3]))} has a 'min' of {least} above its 'max' of {most}"
            )
        having, seen = given.get("having"), given.get("seen")
        if _flag(given, "enforce", "having"):
            is_edited = True, True
        elif isinstance(seen, list) and len(seen) == 2:
            is_edited = least != seen[0], most != seen[1]
        else:
            is_edited = (least > 0) != (having == kind_size), most is None
        self.edits[place] = Edits(
            _flag(given, "enforce"),
            least=least if is_edited[0] else None,
            most=(float("inf") if most is None else most) if is_edited[1] else None,
        )
        return {"having": 0, **given, "min": least, "max": most or 0}

    def _properties(self, owner: Json, place: Place) -> list[Json]:
        def completed(given: Json) -> Json:
            types, count = given.get("types") or {}, _number(given, "count")
            if isinstance(types, str | list):
                types = dict.fromkeys(map(str, [types] if isinstance(types, str) else types), 0)
            if not isinstance(types, Mapping):
                raise InputError(f"'types' lists a property's types, such as [\"STRING\"], not {types!r:.60}")
            if unknown := [name for name in types if name.upper() not in _TYPES and not types[name]]:
                raise InputError(f"there is no type {unknown[0]!r}; there are: {', '.join(_TYPES)}")
            unique, distinct = _flag(given, "unique"), given.get("distinct")
            is_counted = count is not None and distinct is not None
            unique_is_stated = unique != (distinct == count) if is_counted else count is None
            self.edits[*place, str(given.get("key"))] = Edits(
                _flag(given, "enforce"),
                _flag(given, "required"),
                unique if unique_is_stated else None,
                sum(_number(types, name) or 0 for name in types) != count,
            )
            return {"count": 0, **given, "types": {name.upper(): number for name, number in types.items()}}

        return _each(owner, "properties", completed)

    def _rule(self, rule: Json) -> Json:
        number = sum(isinstance(place[0], int) for place in self.edits)
        self.edits[number,] = Edits(_flag(rule, "enforce", "cases"))
        return {**rule, "path": _each(rule, "path", lambda step: {"forward": True, **step})}


def _each(owner: Json, key: str, complete: Callable[[Json], Json]) -> list[Json]:
    parts = owner.get(key) or []
    if not isinstance(parts, list) or not all(isinstance(part, Mapping) for part in parts):
        raise InputError(f"{key!r} must be a list of objects in a schema")
    for part in parts:
        _refuse_misspelt(part)
    return list(map(complete, parts))


def _flag(given: Json, key: str, true_without: str | None = None) -> bool | None:
    value = given.get(key)
    if value is not None and not isinstance(value, bool):
        raise InputError(f"{key!r} must be true or false in a schema, not {value!r:.60}")
    return True if value is None and true_without and true_without not in given else value


def _number(given: Json, key: str) -> int | None:
    value = given.get(key)
    if value is not None and (type(value) is not int or value < 0):
        raise InputError(f"{key!r} must be a whole number, 0 or more, in a schema, not {value!r:.60}")
    return value


def _refuse_misspelt(given: Json) -> None:
    """A demand that is silently ignored would let a check pass."""
    for key in given.keys() - {*_WORDS, "type"}:
        if meant := _nearest_word(str(key)):
            raise InputError(f"the schema has {key!r}: is {meant!r} meant?")


@cache
def _nearest_word(key: str) -> str | None:
    return next(iter(get_close_matches(key.lower(), _WORDS, 1, 0.82)), None)
