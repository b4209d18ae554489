"""A diff as text for the terminal."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

from graphmdl.insight.changes import wording
from graphmdl.text import plain

Json = Mapping[str, Any]


def print_diff(changes: Json, top: int) -> None:
    """The data, the schema and the shapes, with the first `top` of each list."""
    print(*wording.totals_in_words(changes), sep="\n")
    if "data" in changes:
        _print_data(changes, top)
    if schema := changes.get("schema"):
        _print_list("\nThe schema", [each["text"] for each in schema], 4 * top)
    print("", " ".join(wording.cover_in_words(changes)), sep="\n")
    for change, group in groupby(changes["shapes"], itemgetter("change")):
        lines = [
            f"{each['key']}  {each['description']}: {wording.shape_edits_in_words(each)}" for each in group
        ]
        _print_list(f"Shapes that {wording.CHANGES[change]}", lines, top)


def _print_data(changes: Json, top: int) -> None:
    data, relabelled = changes["data"], changes["vertices"]["relabelled"]
    members = data["members"] or {}
    for change in wording.MEMBER_CHANGES:
        if members.get(change):
            _print_list(f"\nGraphs {change}", members[f"{change}_names"], top, members[change])
    for noun, records in ("vertices", data["kinds"]), ("edges", data["links"]):
        if records:
            print(f"\n{noun.capitalize()}, by {'kind' if noun == 'vertices' else 'link'}:")
        for each in records[: 4 * top]:
            counts = f"{each['old']:,} -> {each['new']:,} ({wording.edits_in_words(each)})"
            print(f"  {plain(each['name'])}: {counts}")
            for sign, change in ("-", "removed"), ("+", "added"):
                texts = [edit["text"] for edit in each[f"{change}_{noun}"]]
                _print_lines(f"    {sign} ", texts, top, each[change])
        if len(records) > 4 * top:
            print(f"  and {len(records) - 4 * top:,} more")
    if relabelled:
        _print_list("\nRelabelled", wording.relabellings_in_words(changes), top, relabelled)


def _print_list(heading: str, lines: Sequence[str], top: int, count: int | None = None) -> None:
    print(f"{heading}:")
    _print_lines("  ", lines, top, len(lines) if count is None else count)


def _print_lines(prefix: str, lines: Sequence[str], top: int, count: int) -> None:
    for line in lines[:top]:
        print(f"{prefix}{plain(line)}")
    if (rest := count - len(lines[:top])) > 0:
        print(f"{prefix}and {rest:,} more")
