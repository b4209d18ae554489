"""Exceptions and changes as text for the terminal."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

from graphmdl.insight.diff import diff_in_words, nouns_of
from graphmdl.insight.exceptions import Outlier
from graphmdl_service.cli.terminal import plain

_FROM_TO = "{old:,} -> {new:,}"


def print_exceptions(worst: Mapping[str, Sequence[Outlier]]) -> None:
    for kind, outliers in worst.items():
        print(f"The {kind} that the table explains worst:\n")
        for each in outliers:
            bits = f"{each.bits:.0f} bits{' per edge' * (kind != 'edges')}, usually {each.usual_bits:.0f}"
            ids = f"  (id{'s' * (len(each.ids) > 1)} {', '.join(each.ids)})" * ('"' in each.subject)
            print(f"  {plain(each.subject)}{plain(ids)}\n      {bits}. {plain(each.reason)}")
        print()
    if not worst:
        print("Nothing stands out: no part of the graph takes more bits than is usual in it.")


def print_diff(changes: Mapping[str, Any], top: int) -> None:
    """Of each kind of change, the first few."""
    print(*diff_in_words(changes), sep="\n")
    for noun in nouns_of(changes):
        for change, group in groupby(changes[f"{noun}s"], itemgetter("change")):
            records = list(group)
            print(f"\n{noun.capitalize()}s that {change}:")
            for record in records[:top]:
                edges, usage = record["edges"], record["usage"]
                added = f" ({edges['added']:,} new to the graph)" if edges["added"] else ""
                counts = f"edges {_FROM_TO.format(**edges)}{added}, uses {_FROM_TO.format(**usage)}"
                print(f"  {record['key']}  {counts}\n      {plain(record['description'])}")
            if len(records) > top:
                print(f"  and {len(records) - top:,} more")
