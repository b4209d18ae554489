"""The description length, shared out among the graph's edges and vertices."""

import math
from typing import NamedTuple

import numpy as np

from graphmdl.arrays import Floats, Int32s
from graphmdl.model.alphabet import Alphabet
from graphmdl.model.cover import Block, spelled_keys
from graphmdl.model.description import Description
from graphmdl.model.ledger import Ledger, row_bits


class Costs(NamedTuple):
    """Together the bits are the summary's total, but for the few that give the number of port vertices."""

    edge_bits: Floats
    vertex_bits: Floats  # Of embeddings that have no edge.
    edge_rows: Int32s  # The row of the code table that covers each edge.


def costs_of(summary: Description) -> Costs:
    """An embedding's edges share its code, and its part of its row in the table. A port is paid for by
    the embedding's edges that end there.
    """
    graph = summary.graph
    alphabet, ledger = Alphabet.of_graph(graph), Ledger(graph)
    naming_a_port = math.log2(max(summary.is_port.sum(), 1))
    vertex_bits = np.zeros(graph.vertex_count)
    keys, edge_bits = [np.zeros(0, np.int64)], [np.zeros(0)]
    for row in summary.patterns:
        items = np.array(alphabet.encode(row.vertices, row.edges), np.int64)
        number = ledger.add_pattern(len(row.vertices), items)
        in_model = row_bits(ledger, number, row.code_bits, [port.bits for port in row.ports])
        shared = row.code_bits + math.log2(len(row.ports) + 1) + in_model / row.usage
        port_bits = np.zeros(len(row.vertices))
        for port in row.ports:
            port_bits[port.vertex] = naming_a_port + port.bits
        paid = summary.is_port[row.images] * port_bits
        if not row.edges:
            np.add.at(vertex_bits, row.images[:, 0], shared + paid[:, 0])
            continue
        ends = np.array([edge[:2] for edge in row.edges])
        paid /= np.bincount(ends.ravel())
        edge_bits.append((shared / len(ends) + paid[:, ends[:, 0]] + paid[:, ends[:, 1]]).ravel())
        keys.append(spelled_keys(graph, Block(items, row.images))[0].ravel())
    order = np.argsort(np.concatenate(keys), kind="stable")
    covered = [row.usage * len(row.edges) for row in summary.patterns]
    edge_rows = np.repeat(np.arange(len(covered), dtype=np.int32), covered)
    return Costs(np.concatenate(edge_bits)[order], vertex_bits, edge_rows[order])
