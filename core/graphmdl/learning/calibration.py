"""From bits to probabilities.

Margins overstate the evidence, since embeddings count as independent. So a logistic regression learns what
margins are worth, from the bits of training graphs under tables that were learned without them.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression

from graphmdl.arrays import Floats, Int64s
from graphmdl.errors import InputError
from graphmdl.learning.validation import held_out_bits, stratified_folds
from graphmdl.model.graph import Graph
from graphmdl.options import MiningOptions

_FOLDS = 5
_USUAL_MARGIN = 4  # In bits. Beyond it, more bits count for less and less.


@dataclass(frozen=True, eq=False, repr=False)
class Calibration:
    """It is learned on first use, since that takes several times as long as the tables do."""

    graph: Graph
    truth: Int64s  # The number of each member's class.
    options: MiningOptions
    published: bool

    def probabilities(self, bits: Floats) -> Floats:
        probabilities: Floats = self._regression.predict_proba(_margins(bits))
        return probabilities

    @cached_property
    def _regression(self) -> Any:
        sizes = np.bincount(self.truth)
        if sizes.min() < 2:
            raise InputError("probabilities take at least two training graphs of each class")
        folds = min(_FOLDS, sizes.min())
        fold_of = stratified_folds(self.truth, folds, np.random.default_rng(self.options.seed % (1 << 63)))
        bits = np.zeros((len(self.truth), len(sizes)))
        for is_tested in (fold_of == fold for fold in range(folds)):
            bits[is_tested] = held_out_bits(self.graph, self.truth, self.options, self.published, is_tested)
        return LogisticRegression().fit(_margins(bits), self.truth)


def _margins(bits: Floats) -> Floats:
    margins: Floats = np.arcsinh((bits.mean(axis=1, keepdims=True) - bits) / _USUAL_MARGIN)
    return margins
