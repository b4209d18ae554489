"""The code table as records, and as CSV."""

import csv
import io
import json
from typing import Any

from graphmdl.insight.holders import holder_facts
from graphmdl.insight.shapes import shapes_of
from graphmdl.model.description import Description


def code_table(summary: Description) -> list[dict[str, Any]]:
    """One record for each pattern, in the order of `summary.patterns`."""
    shape_of = {row: shape for shape in shapes_of(summary) for row in shape.rows}
    variants = {row: variant for shape in shapes_of(summary) for row, variant in shape.variants.items()}
    return [
        {
            "key": row.key,
            "shape": shape_of[row].key,
            "usage": row.usage,
            "share": row.usage * len(row.edges) / max(summary.graph.edge_count, 1),
            "code_bits": row.code_bits,
            "vertices": len(row.vertices),
            "edges": len(row.edges),
            "ports": len(row.ports),
            "description": variants[row].description,
            "vertex_labels": row.vertices,
            "edge_list": row.edges,
        }
        | holder_facts(summary, row.key)
        for row in summary.patterns
    ]


def code_table_csv(summary: Description) -> str:
    records, text = code_table(summary), io.StringIO()
    writer = csv.writer(text)
    writer.writerow(records[0])
    writer.writerows(map(_cell, record.values()) for record in records)
    return text.getvalue()


def _cell(value: Any) -> Any:
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{value}"  # Or a spreadsheet would take it for a formula.
    return json.dumps(value, ensure_ascii=False) if isinstance(value, tuple) else value
