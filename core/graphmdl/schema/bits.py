"""The lengths by which links and rules are chosen."""

import math
from functools import lru_cache


@lru_cache(maxsize=4096)
def choice_bits(among: int, chosen: int) -> float:
    """The bits to tell which `chosen` of `among` things are meant: the logarithm of the binomial."""
    chosen = min(chosen, among)  # Parallel edges can outnumber the pairs of vertices.
    nats = math.lgamma(among + 1) - math.lgamma(chosen + 1) - math.lgamma(among - chosen + 1)
    return nats / math.log(2)
