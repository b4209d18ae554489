"""What changed between two summaries: first the data, then the schema, and last the shapes."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from graphmdl.arrays import Flags
from graphmdl.insight.changes.edits import Edits
from graphmdl.insight.changes.statements import schema_changes
from graphmdl.insight.changes.wording import CHANGES
from graphmdl.insight.changes.wording import diff_in_words as diff_in_words
from graphmdl.insight.costs import costs_of
from graphmdl.insight.findings import findings_of, names_of
from graphmdl.insight.shapes import Shape, shapes_of
from graphmdl.model.description import Description

FORMAT = 1


class _Extent(NamedTuple):
    """How much of one summary a shape or pattern is."""

    usage: int = 0
    edges: int = 0
    edited_edges: int = 0  # Those of its edges that the other graph lacks.
    shape: Shape | None = None


def diff(old: Description, new: Description) -> dict[str, Any]:
    """The changes as plain JSON, which `docs/checking.md` describes.

    A shape or pattern is listed only if it covers an edge that was added or removed. Another search may cut
    the same edges up in another way, and that is no change in the graph.
    """
    old_names, new_names = (names_of(summary, findings_of(summary)) for summary in (old, new))
    edits = Edits(old.graph, new.graph, old_names, new_names)
    shapes, patterns = zip(_extents(old, edits.is_removed), _extents(new, edits.is_added), strict=True)
    return {
        "format": FORMAT,
        "ratio": {"old": old.ratio, "new": new.ratio},
        "vertices": edits.vertex_counts(),
        "edges": edits.edge_counts(),
        "data": edits.as_json(),
        "schema": schema_changes(old, new, new_names),
        "shapes": _changes(*shapes),
        "patterns": _changes(*patterns),
    }


def _extents(summary: Description, is_edited: Flags) -> tuple[dict[str, _Extent], dict[str, _Extent]]:
    """Of shapes and of patterns, by key."""
    rows = costs_of(summary).edge_rows[is_edited] if is_edited.any() else np.zeros(0, np.int32)
    edited = dict(
        zip(summary.patterns, np.bincount(rows, minlength=len(summary.patterns)).tolist(), strict=True)
    )

    def extent(shape: Shape) -> _Extent:
        return _Extent(shape.usage, shape.edge_count, sum(edited[row] for row in shape.rows), shape)

    return (
        {shape.key: extent(shape) for shape in shapes_of(summary)},
        {row.key: extent(variant) for shape in shapes_of(summary) for row, variant in shape.variants.items()},
    )


def _changes(old: Mapping[str, _Extent], new: Mapping[str, _Extent]) -> list[dict[str, Any]]:
    ranked = []
    for key in {**old, **new}:
        before, now = old.get(key, _Extent()), new.get(key, _Extent())
        added, removed, shape = now.edited_edges, before.edited_edges, now.shape or before.shape
        if not (added or removed) or not shape:
            continue
        if key in old and key in new:
            change = "grew" if added > removed else "shrank" if added < removed else "rewired"
        else:
            change = "appeared" if key in new else "vanished"
        record = {
            "key": key,
            "change": change,
            "description": shape.description,
            "usage": {"old": before.usage, "new": now.usage},
            "edges": {"old": before.edges, "new": now.edges, "added": added, "removed": removed},
        }
        ranked.append(((list(CHANGES).index(change), -added - removed, key), record))
    return [record for _, record in sorted(ranked, key=lambda pair: pair[0])]
