"""Looking for patterns in any collection, with no summary of it."""

from typing import Any

from graphmdl.insight.holders import Holders, holders_of, pattern_of
from graphmdl.learning.samples import read_samples


def holders(patterns: Any, source: Any, *, jobs: int | None = None, **reading: Any) -> list[Holders]:
    """For each of these patterns, the members of a collection that contain it.

    Parameters
    ----------
    patterns : each is a `Pattern`, a summary's row or shape, a NetworkX graph, a molecule or a SMILES.
    source : a file, a `Graph`, or a list of graphs, molecules or SMILES.
    jobs : the number of threads. By default, one for each core.
    reading : the keywords of `read`.

    Examples
    --------
    >>> [found.classes for found in graphmdl.holders(["C(=O)O", "[N+]=O"], "examples/molecules.csv")]
    [{'acid': 10}, {'nitro': 10}]
    """
    graph = read_samples(source, **reading)
    listed = patterns if isinstance(patterns, list | tuple) else [patterns]
    return holders_of(
        graph, [pattern_of(getattr(each, "pattern", each), graph.directed) for each in listed], jobs
    )
