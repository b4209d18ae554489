"""The constants that the growing search is tuned by. None of them bears on whether a result is lossless.

Kernels read them as they are compiled. Since this file names `graphmdl.jit`, an edit of it recompiles them.
"""

from typing import NamedTuple


class Tuning(NamedTuple):
    """Work is counted in steps of about 10 ns, so that a result repeats however fast the machine is."""

    # Starting.
    common_label_set: int = 5000  # A set of labels that so many vertices share is one pattern at once.
    most_labels_copied: int = 256  # The labelled start copies no more from a vertex to each of its edges.
    sample_edges: int = 50_000  # On a large graph, a sample of this size picks one of the two starts.
    least_sample_stride: int = 8  # A collection is sampled only if it is so many times that size.

    # Ranking merges. A group of merges is ranked by its gain over a power of its size, because at hubs the
    # most frequent merge is often a poor one that blocks better ones. No one power always gives the fewest
    # bits, so each start has its own.
    labelled_power: float = 0.5
    singletons_power: float = 0.9
    collection_power: float = 0.25
    nearly_best: float = 0.9  # A group whose fresh estimate has this share of the best rank is tried at once.
    row_bits: float = 20.0  # About what a pattern's code and its ports add to the model.
    # These two exceed the exact bits, so that merges finish a vertex's surroundings before they join at hubs.
    port_weight: float = 2.0  # The factor on the bits of port codes.
    closing_bits: float = 10.0  # The bonus for a vertex that ceases to be a port.

    # Merging at hubs.
    hub_uses: int = 8  # A vertex in more embeddings is a hub.
    kinds_paired: int = 5  # Each kind of embedding at a hub is paired with so many of the next most common.
    hub_refreshes: int = 4  # A hub is paired anew once one in so many of its embeddings is new.
    stale_hubs: int = 20  # After one in so many embeddings has merged, all pairs are looked for again.

    # Re-covering and pruning.
    neighbours_seen: int = 12  # A region takes in at most so many embeddings at one vertex.
    least_region_edges: int = 4  # A region shrinks where matches are too many, but not below this.
    steps_per_edge: int = 1000  # The matcher's budget in a region.
    beam_width: int = 6  # How many partial tilings are kept for each lowest uncovered edge.
    most_usage_pruned: int = 30  # Only a pattern with at most so many embeddings is tried for removal.
    pruning_margin: int = 16  # So many edges around a banned pattern's embedding are tiled anew with it.

    # Rounds, and their budget of work.
    most_rounds: int = 10
    cooling_rounds: int = 4  # Over so many rounds the heat falls from full to none.
    least_work: float = 40e6  # Any graph gets this much.
    collection_work_per_edge: int = 4000
    ample_work: float = 1e9  # No graph gets more than this beyond its first merging.
    work_per_pattern: int = 10_000  # What a round spends outside kernels.
    far_behind: float = 1.08  # A lane whose total exceeds the best by this factor takes up the best cover.

    # Hot rounds, and `improve_for`.
    merge_allowance: float = 300.0  # At full heat, a new pattern may raise the total by so many bits,
    prune_allowance: float = 30.0  # and the loss of a rare one by so many.
    share_split: float = 0.3  # Of a pattern's embeddings. The others keep the whole pattern in the table.
    most_improving_lanes: int = 4
    epochs: int = 12  # So often, all improving lanes go on from the best one.

    # Starting from an earlier result.
    resuming_gain_per_vertex: float = 3.0  # Keeps a slight gain from moving many intact embeddings.
    mending_work: float = 4e6  # Up to this, re-covering looks further than the loose embeddings' neighbours.


class PartSizes(NamedTuple):
    """How a large graph is mined in parts."""

    least_edges: int  # A smaller graph is mined whole.
    first_part_edges: int
    second_part_edges: int
    least_shared_usage: int  # A pattern with fewer embeddings overall is not in the table that parts share.
    work_per_edge: float  # For re-covering and pruning, in the second pass.


TUNING = Tuning()
# A collection is cut between its members, which costs little. A single graph loses more, and is cut later.
PARTS = {
    "single graph": PartSizes(2_000_000, 250_000, 500_000, 31, 50),
    "collection": PartSizes(1_000_000, 300_000, 300_000, 8, 700),
}
