"""The properties and labels that files give, as plain values."""

from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any

from graphmdl.model.graph import Labels
from graphmdl.model.values import storable


def storable_properties(properties: Mapping[Any, Any]) -> dict[str, Any]:
    """Without those that have no name or no value."""
    converted = ((str(key), storable(value)) for key, value in properties.items())
    return {key: value for key, value in converted if value is not None and key}


def labels_of(value: Any) -> Labels:
    """The labels that an attribute's value stands for."""
    value = storable(value)
    items = value if isinstance(value, list) else [value]
    return tuple(str(item) for item in items if item is not None and item != "")


def distinct_names(name_of: Mapping[str, str]) -> dict[str, str]:
    """Each code's name. Codes that would share one become `bank (Q22687)` and `bank (Q468756)`."""
    uses = Counter(name_of.values())
    return {
        code: name if uses[name] == 1 or name == code else f"{name} ({code})"
        for code, name in name_of.items()
    }


def parser_of(type_name: str) -> Callable[[str], Any]:
    """What turns text into a value of a type that a file declares. It raises ValueError on other text.

    Dates and all other types stay text.
    """
    return _PARSERS.get(type_name.lower(), str)


def _integer(text: str) -> Any:
    whole, _, zeros = text.strip().partition(".")  # Data frames write 3.0 in a column with blanks.
    if zeros.strip("0") or "_" in whole:
        raise ValueError(text)
    return storable(int(whole))


def _truth(text: str) -> bool:
    word = text.strip().lower()
    if word not in ("true", "false", "1", "0"):
        raise ValueError(text)
    return word in ("true", "1")


_PARSERS: dict[str, Callable[[str], Any]] = {
    **dict.fromkeys(("byte", "short", "int", "integer", "long", "biginteger"), _integer),
    **dict.fromkeys(("float", "double", "decimal", "bigdecimal"), lambda text: storable(float(text))),
    **dict.fromkeys(("bool", "boolean"), _truth),
}
