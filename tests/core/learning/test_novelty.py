import pytest

import graphmdl
from graphmdl.learning.novelty import novelty
from graphmdl.learning.samples import read_samples

KNOWN = [f"{'C' * n}c1ccccc1{end}" for n in range(1, 7) for end in ("C(=O)O", "O", "")]


def test_what_a_summary_never_saw_scores_high_and_is_named():
    summary = graphmdl.mine(read_samples(KNOWN))
    usual, odd, respelt = novelty(summary, [KNOWN[4], "CCc1ccccc1P(F)F", "FP(c1c(CC)cccc1)F"])
    assert usual.score < odd.score == respelt.score and usual.rank < odd.rank == 1
    assert odd.bits == pytest.approx(odd.score * 22)
    assert not usual.unexplained and {"1:8", "1:9", "1:10"} <= set(odd.unexplained[0].vertices)
    assert "P(F)" in odd.unexplained[0].description
