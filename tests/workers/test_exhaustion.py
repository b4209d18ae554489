import resource
import sys

import psutil
import pytest

from databases import chains, until
from graphmdl_workers.exhaustion import is_exhaustion


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits another process's address space")
def test_a_worker_out_of_address_space_makes_way_for_one_that_takes_runs(client, stack):
    client.load("g", chains(3))
    workers = [psutil.Process(stack.process(name).pid) for name in ("worker-1", "worker-2")]
    until(lambda: all(worker.children() for worker in workers))
    exhausted = [child for worker in workers for child in worker.children()]
    for child in exhausted:
        child.rlimit(resource.RLIMIT_AS, (child.memory_info().vms,) * 2)
    until(lambda: not any(child.is_running() for child in exhausted))
    assert client.wait(client.submit("g").id, timeout=120).status == "finished"


def test_a_lack_of_memory_is_recognized_behind_other_errors():
    wrapped = ValueError()
    wrapped.__context__ = MemoryError()
    errors = wrapped, RuntimeError("can't start new thread"), ValueError(), None
    assert list(map(is_exhaustion, errors)) == [True, True, False, False]
