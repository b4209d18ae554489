"""The description length, kept as running sums.

The total splits into one term for each pattern in use, which depends on that pattern's counts alone, and
`(embeddings + patterns)·log(embeddings) + port edges·log(port vertices) + U(port vertices)`.
"""

import math
from collections.abc import Sequence
from functools import cache
from typing import Annotated, Any, NamedTuple

import numpy as np

from graphmdl.arrays import Floats, Int32s, Int64s
from graphmdl.jit import Bundle, entry, kernel, slicer
from graphmdl.jit.hashing import ABSENT, HashIndex, has_room, look_up, mix, store
from graphmdl.model.codes import GraphCodes, codes_of
from graphmdl.model.graph import Graph
from graphmdl.model.items import unpack

LEAST_GAIN = 1e-6  # Smaller changes of the total are rounding errors.

PATTERN = np.dtype(
    [
        ("vertex_count", np.int32),
        ("item_count", np.int32),
        ("edge_count", np.int32),
        ("usage", np.int32),
        ("ports", np.int32),  # This, `port_edges` and `term` are as of the last `total_bits`.
        ("port_edges", np.int32),
        ("first_item", np.int64),
        ("first_role", np.int64),  # A role is one vertex of one pattern.
        ("structure_bits", np.float64),
        ("term", np.float64),
        ("stale", np.bool_),  # Its counts have changed since.
        ("counted", np.bool_),
    ],
    align=True,
)


class TableCounts(NamedTuple):
    """A code table as plain arrays: patterns, laid end to end, with the counts that give their codes."""

    vertex_counts: Int64s
    item_counts: Int64s
    items: Int64s
    usages: Int64s
    port_usages: Int64s  # Of each vertex of each pattern.
    port_vertices: int


class Ledger(Bundle):
    """The patterns met so far, and how a cover uses them."""

    directed: int
    code_bits: Floats  # Of each item code.
    most_parallel: int
    has_loop: int
    logarithms: Floats

    patterns: Annotated[Any, PATTERN]
    items: Int64s
    port_usage: Int32s  # Of each role.
    index: HashIndex
    pattern_count: int
    item_count: int
    role_count: int

    embeddings: int
    port_vertices: int
    port_edges: int
    patterns_in_use: int
    terms: float
    stale: Int32s
    stale_count: int

    def __init__(self, source: Graph | GraphCodes) -> None:
        """An empty ledger, which prices patterns by a graph's codes."""
        codes = codes_of(source) if isinstance(source, Graph) else source
        self.directed, self.code_bits = codes.directed, codes.code_bits
        self.most_parallel, self.has_loop = codes.most_parallel, codes.has_loop
        self.logarithms = _logarithms(min(20, codes.item_count.bit_length() + 1))
        self.index = HashIndex()

    def make_room(self, patterns: int, items: int) -> None:
        """For this many more patterns, with this many items together."""
        self.reserve(self.pattern_count + patterns, "patterns", "stale")
        self.reserve(self.item_count + items, "items")
        self.reserve(self.role_count + items + patterns, "port_usage")
        self.index.make_room(patterns)

    def add_pattern(self, vertex_count: int, items: Sequence[int] | Int64s) -> int:
        """The number of the connected pattern with these sorted items."""
        if not has_room_for(self, 1, len(items)):
            self.make_room(64, 2 * len(items) + 1024)
        return intern(self, vertex_count, np.asarray(items, np.int64))

    def raise_to(self, table: TableCounts) -> None:
        """Raise each count that is lower than the table's."""
        self.make_room(len(table.usages), len(table.items))
        _raise_counts(self, *table[:-1])
        self.port_vertices = max(self.port_vertices, table.port_vertices)

    def items_of(self, pattern: int) -> Int64s:
        start = self.patterns["first_item"][pattern]
        return self.items[start : start + self.patterns["item_count"][pattern]]


@cache
def _logarithms(bits: int) -> Floats:
    table: Floats = np.log2(np.arange(1 << bits).clip(1))
    return table


@kernel
def log2(ledger: Ledger, count: int) -> float:
    """Zero for a count of zero."""
    bits: float = ledger.logarithms[count] if count < len(ledger.logarithms) else math.log2(count)
    return bits


@kernel
def universal_bits(number: int) -> int:
    """Elias delta, shifted to take 0."""
    length = length_of_length = 0
    while number + 1 >> length + 1:
        length += 1
    while length + 1 >> length_of_length + 1:
        length_of_length += 1
    return length + 2 * length_of_length + 1


@kernel
def structure_bits(ledger: Ledger, vertex_count: int, items: Int64s) -> float:
    """What it costs to write a pattern down. Its items must be grouped by first vertex."""
    slots = ledger.most_parallel * (vertex_count - 1 + ledger.has_loop) + 1
    bits = universal_bits(vertex_count) + vertex_count * (log2(ledger, slots) + universal_bits(0))
    vertex = labels = 0
    for index in range(len(items)):
        first, _, code = unpack(items[index])
        bits += ledger.code_bits[code]
        if code & 1:
            labels = labels + 1 if first == vertex else 1
            vertex = first
            bits += universal_bits(labels) - universal_bits(labels - 1)
        else:
            bits += log2(ledger, vertex_count)
    return bits


@kernel
def pattern_code_bits(ledger: Ledger, usage: int) -> float:
    """The length of the code of a pattern with this usage."""
    return log2(ledger, ledger.embeddings) - log2(ledger, usage)


@kernel
def port_count_bits(ledger: Ledger, ports: int) -> float:
    """What each embedding of a pattern with so many ports pays to tell its number of port edges."""
    return log2(ledger, ports + 1)


@kernel
def port_vertex_bits(ledger: Ledger) -> float:
    """What a port edge pays to name its port vertex."""
    return log2(ledger, ledger.port_vertices)


@kernel
def port_edge_bits(ledger: Ledger, port_edges: int, usage: int) -> float:
    """What a port edge pays in all, at a port with this usage among its pattern's `port_edges`."""
    return port_vertex_bits(ledger) + log2(ledger, port_edges) - log2(ledger, usage)


def row_bits(ledger: Ledger, pattern: int, code_bits: float, port_bits: Sequence[float]) -> float:
    """A pattern's bits in the model, given the lengths of its own code and of its ports' codes."""
    count = int(ledger.patterns["vertex_count"][pattern])
    choice = math.log2(count + 1) + math.log2(math.comb(count, len(port_bits)))
    return float(ledger.patterns["structure_bits"][pattern]) + code_bits + (choice + sum(port_bits))


@kernel
def usage_bits(ledger: Ledger, pattern: int) -> tuple[float, float]:
    """A pattern's bits in the model and in the data, without the logarithms that all patterns share."""
    record = ledger.patterns[pattern]
    ports = port_edges = 0
    model = record.structure_bits + log2(ledger, record.vertex_count + 1) - log2(ledger, record.usage)
    data = 0.0
    for role in range(record.first_role, record.first_role + record.vertex_count):
        usage = ledger.port_usage[role]
        if usage:
            ports += 1
            port_edges += usage
            choice = log2(ledger, record.vertex_count - ports + 1) - log2(ledger, ports)
            model += choice - log2(ledger, usage)
            data -= usage * log2(ledger, usage)
    record.ports, record.port_edges = ports, port_edges
    model += ports * log2(ledger, port_edges)
    data += port_edges * log2(ledger, port_edges)
    return model, data + record.usage * (port_count_bits(ledger, ports) - log2(ledger, record.usage))


@entry
def total_bits(ledger: Ledger) -> float:
    for index in range(ledger.stale_count):
        record = ledger.patterns[ledger.stale[index]]
        ledger.terms -= record.term
        ledger.patterns_in_use += (record.usage > 0) - record.counted
        record.stale, record.counted, record.term = False, record.usage > 0, 0.0
        record.ports = record.port_edges = 0
        if record.usage:
            model, data = usage_bits(ledger, ledger.stale[index])
            record.term = model + data
            ledger.terms += record.term
    ledger.stale_count = 0
    return (
        ledger.terms
        + (ledger.embeddings + ledger.patterns_in_use) * log2(ledger, ledger.embeddings)
        + ledger.port_edges * port_vertex_bits(ledger)
        + universal_bits(ledger.port_vertices)
    )


@entry
def model_bits(ledger: Ledger) -> float:
    bits = 0.0
    for pattern in range(ledger.pattern_count):
        if ledger.patterns[pattern].usage:
            bits += usage_bits(ledger, pattern)[0] + log2(ledger, ledger.embeddings)
    return bits


@slicer
def pattern_items(ledger: Ledger, pattern: int) -> Int64s:
    record = ledger.patterns[pattern]
    return ledger.items[record.first_item : record.first_item + record.item_count]


@entry
def count_usage(ledger: Ledger, pattern: int, change: int) -> None:
    record = ledger.patterns[pattern]
    record.usage += change
    ledger.embeddings += change
    if not record.stale:
        record.stale = True
        ledger.stale[ledger.stale_count] = pattern
        ledger.stale_count += 1


@kernel
def count_port(ledger: Ledger, pattern: int, vertex: int, change: int) -> None:
    count_usage(ledger, pattern, 0)
    ledger.port_usage[ledger.patterns[pattern].first_role + vertex] += change
    ledger.port_edges += change


@entry
def has_room_for(ledger: Ledger, patterns: int, items: int) -> bool:
    return (
        ledger.pattern_count + patterns <= len(ledger.patterns)
        and ledger.item_count + items <= len(ledger.items)
        and ledger.role_count + items + patterns <= len(ledger.port_usage)
        and has_room(ledger.index, patterns)
    )


@entry
def intern(ledger: Ledger, vertex_count: int, items: Int64s) -> int:
    """The number of the pattern with these sorted items, which is added if it is new."""
    key = mix(vertex_count)
    for index in range(len(items)):
        key = mix(key + items[index])
    pattern = look_up(ledger.index, key)
    if pattern != ABSENT:
        return pattern
    pattern = ledger.pattern_count
    store(ledger.index, key, pattern)
    record = ledger.patterns[pattern]
    record.vertex_count, record.item_count = vertex_count, len(items)
    record.first_item, record.first_role = ledger.item_count, ledger.role_count
    record.structure_bits = structure_bits(ledger, vertex_count, items)
    for index in range(len(items)):
        ledger.items[record.first_item + index] = items[index]
        record.edge_count += 1 - (items[index] & 1)
    ledger.pattern_count += 1
    ledger.item_count += len(items)
    ledger.role_count += vertex_count
    return pattern


@entry
def _raise_counts(
    ledger: Ledger,
    vertex_counts: Int64s,
    item_counts: Int64s,
    items: Int64s,
    usages: Int64s,
    port_usages: Int64s,
) -> None:
    first_item = first_role = 0
    for row in range(len(usages)):
        pattern = intern(ledger, vertex_counts[row], items[first_item : first_item + item_counts[row]])
        record = ledger.patterns[pattern]
        count_usage(ledger, pattern, max(0, usages[row] - record.usage))
        for vertex in range(vertex_counts[row]):
            lacking = port_usages[first_role + vertex] - ledger.port_usage[record.first_role + vertex]
            count_port(ledger, pattern, vertex, max(0, lacking))
        first_item, first_role = first_item + item_counts[row], first_role + vertex_counts[row]
