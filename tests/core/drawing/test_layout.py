import re
import sys
from pathlib import Path

import pytest

from graphmdl import GraphMDLError
from graphmdl.drawing.layout import lay_out


def test_a_graphviz_that_does_not_load_gets_one_line_with_the_packages_of_the_image(monkeypatch):
    monkeypatch.setitem(sys.modules, "pygraphviz", None)
    with pytest.raises(GraphMDLError, match="cannot draw pictures") as error:
        lay_out([(10, 10)], [])
    (packages,) = re.fullmatch(".*`apt install (.*)`", str(error.value)).groups()
    assert packages in (Path(__file__).parents[3] / "Dockerfile").read_text()
