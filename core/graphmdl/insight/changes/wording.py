"""A diff in words. One that an earlier release stored has neither `data` nor `schema`."""

from collections.abc import Mapping
from typing import Any

from graphmdl.insight.wording import name_of_labels
from graphmdl.text import counted

# What may become of a shape, in the order of a diff, and the words for it.
CHANGES = {
    "appeared": "appeared",
    "grew": "grew",
    "rewired": "got other edges",
    "shrank": "shrank",
    "vanished": "vanished",
}
MEMBER_CHANGES = ("added", "removed", "changed", "renamed")

Json = Mapping[str, Any]


def totals_in_words(changes: Json) -> list[str]:
    """A sentence each for members, vertices and edges."""
    totals = {
        "Graphs": (changes.get("data") or {}).get("members"),
        "Vertices": changes["vertices"],
        "Edges": changes["edges"],
    }
    return [
        f"{noun}: {counts['old']:,} before, {counts['new']:,} now"
        + (f"; {edits_in_words(counts)}." if "added" in counts else ".")
        for noun, counts in totals.items()
        if counts
    ]


def edits_in_words(counts: Json) -> str:
    """Such as `2 added, 0 removed, 1 relabelled`."""
    others = (f"{counts[key]:,} {key}" for key in ("relabelled", "changed", "renamed") if counts.get(key))
    words = [f"{counts['added']:,} added", f"{counts['removed']:,} removed", *others]
    if moved := counts["new"] - counts["old"] - counts["added"] + counts["removed"]:
        words.append(f"{abs(moved):,} {'more' if moved > 0 else 'fewer'} by relabelling")
    return ", ".join(words)


def relabellings_in_words(changes: Json) -> list[str]:
    return [
        f"{each['text']} was {name_of_labels(tuple(each['old'])) if each['old'] else 'unlabelled'}"
        for each in changes.get("data", {}).get("relabelled", ())
    ]


def shape_edits_in_words(record: Json) -> str:
    """How many of the edges of a shape or pattern were added to the graph, or removed from it."""
    counts = ((record["edges"].get(change), change) for change in ("added", "removed"))
    return ", ".join(f"{count:,} {change}" for count, change in counts if count) or "none added"


def nouns_of(changes: Json) -> list[str]:
    """What is worth telling of: patterns only where they are not just the shapes again."""
    return ["shape"] if changes["patterns"] == changes["shapes"] else ["shape", "pattern"]


def cover_in_words(changes: Json) -> list[str]:
    """The ratio, and how many shapes changed."""
    ratio = changes["ratio"]
    points = 100 * (ratio["new"] - ratio["old"])
    counts = {change: sum(each["change"] == change for each in changes["shapes"]) for change in CHANGES}
    told = ", ".join(
        f"{counted(count, 'shape')} {CHANGES[change]}" for change, count in counts.items() if count
    )
    return [
        f"The ratio went from {ratio['old']:.2%} to {ratio['new']:.2%} ({points:+.2f} points)."
        if round(points, 2)
        else f"The ratio stayed at {ratio['new']:.2%}.",
        f"{told}." if told else "No shape changed.",
    ]


def diff_in_words(changes: Json, most: int = 3) -> list[str]:
    """The totals, the first few edits and changes of the schema, and then the ratio and the shapes."""
    edits = [f"Relabelled: {each}." for each in relabellings_in_words(changes)[:most]]
    edits += [
        f"{change.capitalize()}: {edge['text']}."
        for link in changes.get("data", {}).get("links", ())
        for change in ("removed", "added")
        for edge in link[f"{change}_edges"][:1]
    ]
    schema = [each["text"] for each in changes.get("schema", ())[:most]]
    return [*totals_in_words(changes), *edits[:most], *schema, *cover_in_words(changes)]
