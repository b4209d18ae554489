import os
import time

import numba
import pytest
from numba.core.caching import FunctionCache
from numba.experimental import structref

from graphmdl.jit import caching
from graphmdl.jit.hashing import HashIndex


@structref.register
class PointType(numba.types.StructRef):
    pass


class Point(structref.StructRefProxy):
    pass


def test_other_programs_compile_and_cache_as_without_us(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    HashIndex().make_room(1000)  # One of our entries is loaded or compiled.
    structref.define_proxy(Point, PointType, ["x"])  # Its constructor is a function without a module.
    assert isinstance(Point(1), Point)

    theirs = numba.njit(cache=True)(lambda: 1)
    assert theirs._cache.load_overload.__func__ is FunctionCache.load_overload
    assert theirs.stats.cache_path.startswith(str(tmp_path))


@pytest.mark.parametrize(
    ("path", "source", "counts"),
    [
        ("jit/hashing.py", "", True),
        ("search/moves.py", "from graphmdl.jit import hashing", True),
        ("search/moves.py", "def late():\n    import graphmdl.jit.hashing", True),
        ("formats/words.py", "import re", False),
    ],
)
def test_an_edit_of_any_kernel_source_gives_another_folder(tmp_path, path, source, counts):
    file = tmp_path / path
    file.parent.mkdir()
    file.write_text(source)
    before = caching.source_digest(tmp_path)
    file.write_text(f"{source}\nLIMIT = 2")
    assert (caching.source_digest(tmp_path) != before) == counts


def test_only_caches_that_have_long_been_unused_are_removed(tmp_path):
    for name, days in {"aa": 100, "bb": 100, "cc": caching.KEPT_DAYS - 1, "notes": 100}.items():
        (tmp_path / name / "growing").mkdir(parents=True)
        os.utime(tmp_path / name, (time.time() - days * 86400,) * 2)
    caching.claim_folder(tmp_path / "aa")
    assert sorted(folder.name for folder in tmp_path.iterdir()) == ["aa", "cc", "notes"]
