"""Violations and exceptions as text for the terminal."""

from collections.abc import Mapping, Sequence
from typing import Any

from graphmdl.insight.exceptions import Outlier
from graphmdl.insight.wording import percent
from graphmdl.text import counted, plain

Json = Mapping[str, Any]

_MOST_CASES = 5


def print_verdict(verdict: Json, top: int) -> None:
    violations = verdict["violations"]
    source = "of the schema" if verdict["against"] == "schema" else "that the graph itself suggests"
    checked = f"{counted(verdict['statements'], 'statement')} {source}"
    if violations:
        print(f"Broken: {len(violations):,} of {checked}.\n")
    else:
        print(f"Nothing stands out: no {'new ' * bool(verdict['accepted'])}violation of {checked}.")
    print_violations(violations, top, "--top")
    if verdict["accepted"]:
        print(f"Passed over: {counted(verdict['accepted'], 'accepted violation')}.")
    for note in verdict["notes"]:
        print(f"Note: {plain(note)}")


def print_violations(violations: Sequence[Json], top: int, option: str) -> None:
    """The first few, each with its cases, the edges to add, and its query."""
    for number, each in enumerate(violations[:top], 1):
        lines = [f"Expected: {each['statement']}."]
        cases = each["cases"][:_MOST_CASES]
        confidence = {(edge["from"], edge["to"]): edge["confidence"] for edge in each["suggestions"]}
        for case in cases:
            suggested = confidence.get(tuple(case["ids"]))
            advice = "" if suggested is None else f"  suggested, with a confidence of {percent(suggested)}"
            lines.append(f"  {case['text']}{_ids(case['ids'], case['text'])}{advice}")
        if (rest := each["count"] - len(cases)) > 0:
            lines.append(f"  and {rest:,} more")
        lines.append(each["cypher"].replace("\n", " "))
        indent = " " * len(f"{number}. ")
        print(f"{number}. {plain(each['text'])}", *(indent + plain(line) for line in lines), "", sep="\n")
    if len(violations) > top:
        print(f"And {len(violations) - top:,} more: {option} shows them.\n")


def print_outliers(worst: Mapping[str, Sequence[Outlier]]) -> None:
    for kind, outliers in worst.items():
        print(f"Unusual {kind} that the patterns explain worst:\n")
        for each in outliers:
            bits = f"{each.bits:.0f} bits{' per edge' * (kind != 'edges')}, usually {each.usual_bits:.0f}"
            ids = _ids(each.ids, each.subject)
            print(f"  {plain(each.subject)}{plain(ids)}\n      {plain(each.reason)} It takes {bits}.")
        print()


def _ids(ids: Sequence[str], text: str) -> str:
    """The ids in brackets, unless the text shows them already."""
    return "" if set(ids) <= set(text.split()) else f"  (id{'s' * (len(ids) > 1)} {', '.join(ids)})"
