"""What changed between two summaries."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from graphmdl.arrays import Flags
from graphmdl.insight.costs import costs_of
from graphmdl.insight.shapes import Shape, shapes_of
from graphmdl.insight.wording import counted
from graphmdl.model.description import Description
from graphmdl.model.graph import Graph, edge_keys

FORMAT = 1
CHANGES = ("appeared", "grew", "shrank", "vanished")


class _Extent(NamedTuple):
    """How much of one summary a shape or pattern is."""

    usage: int = 0
    edges: int = 0
    added_edges: int = 0
    shape: Shape | None = None


def diff(old: Description, new: Description) -> dict[str, Any]:
    """The changes as plain JSON, which `docs/reading-results.md` describes.

    What appeared comes first, by the number of edges it covers that the old graph lacked: so new structure
    in the data ranks above old edges that are merely described in a new way.
    """
    is_added = _added_edges(old.graph, new.graph)
    added = np.bincount(costs_of(new).edge_rows[is_added], minlength=len(new.patterns))
    shapes, patterns = zip(_extents(old, [0] * len(old.patterns)), _extents(new, added.tolist()), strict=True)
    return {
        "format": FORMAT,
        "ratio": {"old": old.ratio, "new": new.ratio},
        "vertices": {"old": old.graph.vertex_count, "new": new.graph.vertex_count},
        "edges": {
            "old": old.graph.edge_count,
            "new": new.graph.edge_count,
            "added": int(added.sum()),
            "removed": old.graph.edge_count + int(added.sum()) - new.graph.edge_count,
        },
        "shapes": _changes(*shapes),
        "patterns": _changes(*patterns),
    }


def nouns_of(changes: Mapping[str, Any]) -> list[str]:
    """What is worth telling of: patterns only where they are not just the shapes again."""
    return ["shape"] if changes["patterns"] == changes["shapes"] else ["shape", "pattern"]


def diff_in_words(changes: Mapping[str, Any]) -> list[str]:
    ratio, edges = changes["ratio"], changes["edges"]
    points = 100 * (ratio["new"] - ratio["old"])
    sentences = [
        f"The ratio went from {ratio['old']:.2%} to {ratio['new']:.2%} ({points:+.2f} points)."
        if round(points, 2)
        else f"The ratio stayed at {ratio['new']:.2%}.",
        f"Edges: {edges['old']:,} before, {edges['new']:,} now; "
        f"{edges['added']:,} added, {edges['removed']:,} removed.",
    ]
    for noun in nouns_of(changes):
        counts = {change: sum(each["change"] == change for each in changes[f"{noun}s"]) for change in CHANGES}
        told = ", ".join(f"{counted(count, noun)} {change}" for change, count in counts.items() if count)
        sentences.append(f"{told}." if told else f"No {noun} changed.")
    return sentences


def _added_edges(old: Graph, new: Graph) -> Flags:
    """Of each edge of the new graph: whether the old one lacks it, going by ids and labels."""
    vertex_of = {id: vertex for vertex, id in enumerate(new.ids)}
    label_of = {label: code for code, label in enumerate(new.edge_labels.values)}
    vertices = np.array([vertex_of.get(id, -1) for id in old.ids], np.int64)
    labels = np.array([label_of.get(label, -1) for label in old.edge_labels.values], np.int64)
    columns = np.stack((vertices[old.sources], vertices[old.targets], labels[old.edge_labels.codes]))
    if not new.directed:
        columns[:2].sort(axis=0)
    sources, targets, labels = columns[:, (columns >= 0).all(axis=0)]
    sizes = new.vertex_count, len(label_of)
    before = np.sort(edge_keys(sources, targets, labels, *sizes))
    now = edge_keys(new.sources, new.targets, new.edge_labels.codes, *sizes)
    earlier_equals = np.arange(len(now)) - now.searchsorted(now)
    is_added: Flags = earlier_equals >= before.searchsorted(now, "right") - before.searchsorted(now)
    return is_added


def _extents(summary: Description, added: list[int]) -> tuple[dict[str, _Extent], dict[str, _Extent]]:
    """Of shapes and of patterns, by key."""
    added_to = dict(zip(summary.patterns, added, strict=True))

    def extent(shape: Shape) -> _Extent:
        return _Extent(shape.usage, shape.edge_count, sum(added_to[row] for row in shape.rows), shape)

    return (
        {shape.key: extent(shape) for shape in shapes_of(summary)},
        {row.key: extent(variant) for shape in shapes_of(summary) for row, variant in shape.variants.items()},
    )


def _changes(old: Mapping[str, _Extent], new: Mapping[str, _Extent]) -> list[dict[str, Any]]:
    ranked = []
    for key in {**old, **new}:
        before, now = old.get(key, _Extent()), new.get(key, _Extent())
        gain = now.edges - before.edges if now.edges or before.edges else now.usage - before.usage
        shape = now.shape or before.shape
        if not gain or not shape:
            continue
        change = (
            "appeared"
            if key not in old
            else "vanished"
            if key not in new
            else "grew"
            if gain > 0
            else "shrank"
        )
        record = {
            "key": key,
            "change": change,
            "description": shape.description,
            "usage": {"old": before.usage, "new": now.usage},
            "edges": {"old": before.edges, "new": now.edges, "added": now.added_edges},
        }
        fresh = now.added_edges if change == "appeared" else 0
        ranked.append(((CHANGES.index(change), -fresh, -abs(gain), key), record))
    return [record for _, record in sorted(ranked, key=lambda pair: pair[0])]
