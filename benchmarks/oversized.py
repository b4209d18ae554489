"""Give each oversized input of the tests to `graphmdl info` under a 2 GB cap, and time its refusal."""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from core.formats.oversized import OVERSIZED

CAP = 2_000_000_000


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for name, make in OVERSIZED.items():
            content = make()
            size = Path(folder, name).write_bytes(content.encode() if isinstance(content, str) else content)
            before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
            done = subprocess.run(
                ["graphmdl", "info", name],
                cwd=folder,
                capture_output=True,
                text=True,
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP)),
            )
            after, wall = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter() - start
            processor = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
            print(
                f"{name:<20}{size:>10,} B{wall:6.1f} s{processor:6.1f} s CPU  exit {done.returncode}",
                flush=True,
            )


if __name__ == "__main__":
    main()
