import networkx
import numpy as np
import pytest

import graphmdl
from graphmdl.options import MiningOptions


@pytest.mark.parametrize(
    ("name", "given", "plain"),
    [
        ("seed", np.int64(3), 3),
        ("jobs", np.int32(1), 1),
        ("max_vertices", np.float64(3), 3),
        ("time_limit", np.float32(60), 60),
        ("min_support", np.int64(2), 2),
        ("min_support", np.float32(0.2), 0.2),
        ("min_support", np.float64(0.2), 0.2),
        ("directed", np.False_, False),
        ("keys", np.True_, True),
        ("labels", np.array([7]), ["7"]),
        ("labels", None, []),
    ],
)
def test_numpy_values_are_options_like_any_other(name, given, plain, tmp_path):
    ring = networkx.cycle_graph(5, networkx.DiGraph)
    networkx.set_node_attributes(ring, 7, "label")
    graphmdl.mine([ring] * 5, **{name: given}).save(tmp_path / "summary.json")
    assert (
        graphmdl.read_summary(tmp_path / "summary.json").bits
        == graphmdl.mine([ring] * 5, **{name: plain}).bits
    )


@pytest.mark.parametrize(
    ("name", "given"), [("seed", None), ("seed", "1"), ("jobs", 1.5), ("seed", np.nan), ("improve_for", None)]
)
def test_what_is_no_number_is_refused_by_name(name, given):
    with pytest.raises(graphmdl.InputError, match=f"`{name}` must be a"):
        MiningOptions(**{name: given})
