"""Parts, plans and covers as bytes, on their way between workers. They are arrays and JSON, never pickles."""

import io
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import orjson
from numpy.typing import NDArray

from graphmdl.model.codes import GraphCodes
from graphmdl.model.cover import Block
from graphmdl.model.ledger import TableCounts
from graphmdl.search.parts.cutting import Part
from graphmdl.search.parts.searching import Plan

_Arrays = Mapping[str, NDArray[Any]]
_TABLE_ARRAYS = TableCounts._fields[:-1]


class Assignment(NamedTuple):
    """All that a helper is told."""

    ticket: int  # Distinct among all assignments of an attempt.
    ends_at: float | None  # The time limit, on the wall clock.
    plan: Plan
    part: Part


class Outcome(NamedTuple):
    ticket: int
    cover: list[Block]


def packed_assignment(assignment: Assignment) -> bytes:
    ticket, ends_at, plan, part = assignment
    facts = plan._asdict() | {"codes": plan.codes._asdict() | {"code_bits": None}, "table": None}
    header = {"ticket": ticket, "ends_at": ends_at, "plan": facts, "port_vertices": plan.table.port_vertices}
    arrays = {f"table_{name}": getattr(plan.table, name) for name in _TABLE_ARRAYS}
    arrays |= {"vertices": part.vertices, "label_sets": part.label_sets, "border": part.border}
    return _packed(header, {"code_bits": plan.codes.code_bits, **arrays, **_arrays_of(part.cover)})


def unpacked_assignment(packed: bytes) -> Assignment:
    header, arrays = _unpacked(packed)
    facts = header["plan"]
    facts["codes"] = GraphCodes(**facts["codes"] | {"code_bits": arrays["code_bits"]})
    columns = {name: arrays[f"table_{name}"] for name in _TABLE_ARRAYS}
    facts["table"] = TableCounts(**columns | {"port_vertices": header["port_vertices"]})
    facts["label_sets"] = [*map(tuple, facts["label_sets"])]
    part = Part(arrays["vertices"], arrays["label_sets"], arrays["border"], _cover_of(arrays))
    return Assignment(header["ticket"], header["ends_at"], Plan(**facts), part)


def packed_outcome(outcome: Outcome) -> bytes:
    return _packed({"ticket": outcome.ticket}, _arrays_of(outcome.cover))


def unpacked_outcome(packed: bytes) -> Outcome:
    header, arrays = _unpacked(packed)
    return Outcome(header["ticket"], _cover_of(arrays))


def _arrays_of(cover: Sequence[Block]) -> _Arrays:
    return {
        "sizes": np.array([(len(items), *images.shape) for items, images in cover], np.int64).reshape(-1, 3),
        "items": np.concatenate([np.zeros(0, np.int64), *(items for items, _ in cover)]),
        "images": np.concatenate([np.zeros(0, np.int32), *(images for _, images in cover)], axis=None),
    }


def _cover_of(arrays: _Arrays) -> list[Block]:
    item_counts, usages, vertex_counts = arrays["sizes"].T
    items = np.split(arrays["items"], np.cumsum(item_counts))
    images = np.split(arrays["images"], np.cumsum(usages * vertex_counts))
    return [Block(items[row], images[row].reshape(usage, -1)) for row, usage in enumerate(usages.tolist())]


def _packed(header: Mapping[str, Any], arrays: _Arrays) -> bytes:
    buffer = io.BytesIO()
    named: dict[str, Any] = {"header": np.frombuffer(orjson.dumps(header), np.uint8), **arrays}
    np.savez(buffer, **named)
    return buffer.getvalue()


def _unpacked(packed: bytes) -> tuple[Any, dict[str, Any]]:
    with np.load(io.BytesIO(packed), allow_pickle=False) as stored:
        arrays = dict(stored)
    return orjson.loads(arrays.pop("header").tobytes()), arrays
