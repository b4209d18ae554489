"""Labels, counts and fractions in words."""

from collections.abc import Sequence

from graphmdl.model.graph import Labels
from graphmdl.model.naming import told_from_a_count

ANY = "vertex"  # The name of a vertex that labels say nothing about.
PROPERTIES = " {"  # Starts the part of a name that tells of properties.
_NAMED_LABELS = 3


def name_of_labels(labels: Labels, most: int | None = _NAMED_LABELS) -> str:
    """Such as `Actor:Person {born}`. In braces are the labels that a view made from properties."""
    own = [label_name(label) for label in labels if not label.startswith(".")]
    made = [label[1:] for label in labels if label.startswith(".")]
    name = _first_few(own, " & " if any(":" in label for label in own) else ":", most) or ANY
    return f"{name}{PROPERTIES}{_first_few(made, ', ', most)}}}" if made else name


def label_name(label: str) -> str:
    """In quotes if it could be taken for a count, or for a vertex without labels."""
    return f"'{label}'" if label == ANY else told_from_a_count(label)


def _first_few(labels: list[str], joint: str, most: int | None) -> str:
    rest = len(labels) - len(labels[:most])
    return joint.join(labels[:most]) + (f" +{rest}" if rest else "")


def arrow(label: str, directed: bool, forward: bool = True) -> str:
    shaft = f"-[{label}]-" if label else "--"
    return shaft if not directed else f"{shaft}>" if forward else f"<{shaft}"


def repeated(name: str, count: int = 1) -> str:
    """Such as `a Movie` or `6 Person`. Labels get no plural: they may be in any language."""
    if count == 1:
        return f"{'an' if name[0] in 'AEIOaeio' else 'a'} {name}"
    return f"{count} {name.replace(ANY, 'vertices', 1) if name.partition(' ')[0] == ANY else name}"


def listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(words[:-1]), words[-1])))


def times(number: int) -> str:
    return {1: "once", 2: "twice"}.get(number, f"{number:,} times")


def percent(fraction: float) -> str:
    """To one decimal, but never 0% for something or 100% for less than all."""
    if 0 < fraction < 0.0005 or 0.9995 <= fraction < 1:
        return "<0.1%" if fraction < 0.5 else ">99.9%"
    return f"{fraction:.1%}".replace(".0%", "%")
