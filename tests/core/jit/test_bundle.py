import copy
import pickle

import numba
import numpy as np
import pytest

from graphmdl.arrays import Floats, Int32s
from graphmdl.jit import Bundle
from graphmdl.jit.bundle import kernel_type


class Inner(Bundle):
    weights: Floats


class Outer(Bundle):
    inner: Inner
    counts: Int32s
    calls: int
    total: float


def test_python_and_kernels_see_each_others_changes():
    @numba.njit(_nrt=False)
    def add_up(outer):
        outer.calls += 1
        for at in range(len(outer.counts)):
            outer.total += outer.counts[at] * outer.inner.weights[at]
            outer.counts[at] += 1

    outer = Outer()
    outer.inner = Inner()
    add_up(outer)
    assert (outer.calls, outer.total, len(outer.counts)) == (1, 0, 0)
    outer.counts, outer.inner.weights = [1, 2], [0.5, 0.25, 8, 8]
    outer.reserve(3, "counts")
    add_up(outer)
    assert (outer.calls, outer.total, outer.counts.tolist()) == (2, 1, [2, 3, 1, 1])


def test_this_numpys_array_annotation_is_understood():
    assert kernel_type(np.typing.NDArray[np.uint8]) == numba.uint8[::1]


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, pickle.dumps])
def test_a_bundle_is_never_copied(duplicate):
    with pytest.raises(TypeError, match="cannot be copied"):
        duplicate(Outer())
